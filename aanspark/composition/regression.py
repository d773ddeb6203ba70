"""Fit linear maps by least squares or ridge regression.

Ridge regression finds the matrix B that minimises |Y - X B|² + penalty |B|², where X has a row of
inputs for each example and Y a row of targets. One eigendecomposition of X'X (`Spectrum`) gives the
solution and its score for every penalty. `Regression` chooses the penalty and returns the map as a
`Linear`.

There are two differences from scikit-learn's `RidgeCV`. The penalty is chosen by generalised
cross-validation (Golub, Heath and Wahba 1979) instead of leave-one-out, and a map that is fitted to
few rows is kept as two thin factors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aanspark.base.threads import in_turn, pieces

Arrays = Mapping[str, np.ndarray]
"""Named arrays: a dictionary, or an open `.npz` file that reads each one on demand."""

_GRID = np.logspace(-4, 4, 33)
"""The default penalties, as multiples of the mean eigenvalue of X'X."""
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Linear:
    """An affine map, `inputs @ left @ right + intercept`. Call it on a matrix of input rows.

    Attributes:
        left: The matrix of the map, as inputs by outputs; or its first factor.
        right: The second factor, or None. A map fitted to few rows is far smaller as two factors.
        intercept: The vector that is added to every output.
        penalty: The ridge penalty with which the map was fitted.

    >>> double_plus_one = Linear(np.array([[2.0]]), None, np.array([1.0]), penalty=0.0)
    >>> double_plus_one(np.array([[3.0]])).tolist()
    [[7.0]]
    """

    left: np.ndarray
    right: np.ndarray | None
    intercept: np.ndarray
    penalty: float

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self.left
        return (outputs if self.right is None else outputs @ self.right) + self.intercept

    @property
    def matrix(self) -> np.ndarray:
        """The map as one matrix of outputs by inputs, which multiplies column vectors."""
        return (self.left if self.right is None else self.left @ self.right).T

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the fields as arrays, under keys such as `prefix.left`."""
        parts = {name: value for name, value in vars(self).items() if value is not None}
        return {f"{prefix}.{name}": np.asarray(value) for name, value in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> "Linear":
        """Rebuild a map from the `arrays` that `to_arrays` returned for this `prefix`."""
        return cls(
            arrays[f"{prefix}.left"],
            arrays.get(f"{prefix}.right"),
            arrays[f"{prefix}.intercept"],
            float(arrays[f"{prefix}.penalty"]),
        )


@dataclass(frozen=True)
class Regression:
    """The settings of a ridge regression.

    Attributes:
        penalties: The penalties among which generalised cross-validation chooses. By default they
            run from 1e-4 to 1e4 times the mean eigenvalue of X'X, so the choice does not depend on
            the scale of the vectors. `[0]` means plain least squares. If that has many solutions it
            takes the one of least norm, and this norm includes the intercept.
        intercept: Whether to fit an intercept. It is never penalised.

    >>> inputs = np.array([[0.0], [1.0], [2.0]])
    >>> line = Regression().fit(inputs, 2 * inputs + 1)
    >>> line(np.array([[3.0]])).round(2).tolist()
    [[7.0]]
    """

    penalties: Sequence[float] | None = None
    intercept: bool = True

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> Linear:
        """Return the map from `inputs` to `targets`, two matrices with a row for each example."""
        if inputs.ndim != 2 or targets.ndim != 2 or not 0 < len(inputs) == len(targets):
            raise ValueError(
                f"expected a target for each input row, got {inputs.shape} and {targets.shape}"
            )
        is_least_squares = self.penalties is not None and list(self.penalties) == [0]
        dtype = np.result_type(inputs, targets, np.float32)
        if is_least_squares and self.intercept:
            # Fit the intercept as the weight of a constant input. Of several exact solutions, the
            # shortest is chosen, and in this way the intercept counts towards its length.
            ones = np.ones((len(inputs), 1), inputs.dtype)
            fitted = Regression([0], intercept=False).fit(np.hstack([inputs, ones]), targets)
            intercept = fitted.left[-1] if fitted.right is None else fitted.left[-1] @ fitted.right
            return Linear(fitted.left[:-1], fitted.right, intercept, 0.0)
        spectrum = Spectrum.of(inputs, targets, self.intercept)
        penalty = self._choose_penalty(spectrum)
        # With X'X = V diag(values) V', the solution is V diag(1 / (values + penalty)) V'X'Y.
        left, right = spectrum.basis, spectrum.loadings / (spectrum.values + penalty)[:, None]
        intercept = (spectrum.target_mean - spectrum.input_mean @ left @ right).astype(dtype)
        # Keep the two factors only if they are smaller than their product.
        if left.size + right.size < len(left) * right.shape[1]:
            return Linear(left.astype(dtype), right.astype(dtype), intercept, penalty)
        return Linear((left @ right).astype(dtype), None, intercept, penalty)

    def _choose_penalty(self, spectrum: "Spectrum") -> float:
        if self.penalties is not None:
            grid = np.asarray(self.penalties, np.float64)
        else:
            grid = _GRID * (spectrum.values.mean() if len(spectrum.values) else 1.0)
        return float(grid[np.argmin(spectrum.cross_validation(grid))])


@dataclass(frozen=True)
class Spectrum:
    """The eigendecomposition of X'X, from which the fit at any penalty follows cheaply.

    Attributes:
        values: The eigenvalues that are not zero.
        basis: Their eigenvectors V, as columns.
        loadings: V'X'Y, with a row for each eigenvalue and a column for each target.
        unexplained: The residual sum of squares of least squares, which no penalty can lower.
        rows: The number of examples.
        centred: Whether the column means were subtracted from X and Y, to fit an intercept.
        input_mean: The means that were subtracted from X, or zeros.
        target_mean: The means that were subtracted from Y, or zeros.

    >>> inputs = np.array([[1.0], [2.0], [2.0]])
    >>> spectrum = Spectrum.of(inputs, 2 * inputs, centred=False)
    >>> spectrum.values.tolist()
    [9.0]
    >>> int(spectrum.cross_validation(np.array([10.0, 0.1])).argmin())  # There is no noise.
    1
    """

    values: np.ndarray
    basis: np.ndarray
    loadings: np.ndarray
    unexplained: float
    rows: int
    centred: bool
    input_mean: np.ndarray
    target_mean: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, targets: np.ndarray, centred: bool) -> "Spectrum":
        """Decompose X (`inputs`) and project Y (`targets`), less their means if `centred`."""
        rows, width = inputs.shape
        if centred:
            x_mean = inputs.mean(axis=0, dtype=np.float64)
            y_mean = targets.mean(axis=0, dtype=np.float64)
        else:
            x_mean, y_mean = np.zeros(width), np.zeros(targets.shape[1])
        if rows <= width:
            # XX' is the smaller matrix, and has the same non-zero eigenvalues as X'X. Each of its
            # eigenvectors u gives one of X'X, as X'u / sqrt(value).
            x, y = inputs - x_mean, targets - y_mean
            values, vectors = _nonzero_eigenpairs(x @ x.T, x_mean)
            basis = x.T @ (vectors / np.sqrt(values))
            loadings, total = (vectors * np.sqrt(values)).T @ y, np.vdot(y, y)
        else:
            # Add up X'X, X'Y and |Y|² in batches, so that X is never copied whole into float64.
            gram, cross, total = np.zeros((width, width)), np.zeros((width, targets.shape[1])), 0.0

            def products(part: slice) -> tuple[np.ndarray, np.ndarray, float]:
                x, y = inputs[part] - x_mean, targets[part] - y_mean
                return x.T @ x, x.T @ y, np.vdot(y, y)

            for xx, xy, yy in in_turn(products, pieces(rows, _ROWS_AT_ONCE)):
                gram, cross, total = gram + xx, cross + xy, total + yy
            values, basis = _nonzero_eigenpairs(gram, x_mean)
            loadings = basis.T @ cross
        # With a parameter for every row the fit is exact, and subtracting would leave only noise.
        exact = len(values) + centred >= rows
        unexplained = 0.0 if exact else max(total - np.vecdot(loadings, loadings) @ (1 / values), 0)
        return cls(values, basis, loadings, float(unexplained), rows, centred, x_mean, y_mean)

    def cross_validation(self, penalties: np.ndarray) -> np.ndarray:
        """Return the generalised cross-validation (GCV) score of each of `penalties`.

        GCV approximates the error of leave-one-out prediction without refitting, so lower is
        better. For n rows it is n RSS / (n - df)². RSS is the residual sum of squares, and df is
        the effective number of parameters: 1 for an intercept, plus value / (value + penalty) for
        each eigenvalue. A penalty that leaves no degree of freedom gets an infinite score.
        """
        # For each penalty and eigenvector, the share of the least-squares fit that is given up.
        shrinkage = penalties[:, None] / (self.values + penalties[:, None])
        explained = np.vecdot(self.loadings, self.loadings) / self.values
        residual = self.unexplained + shrinkage**2 @ explained
        freedom = self.rows - self.centred - len(self.values) + shrinkage.sum(axis=1)
        scores = np.full(len(penalties), np.inf)
        return np.divide(self.rows * residual, freedom**2, out=scores, where=freedom > 0)


def _nonzero_eigenpairs(gram: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues of `gram` that exceed rounding noise, and their eigenvectors."""
    values, vectors = np.linalg.eigh(gram)
    # If all rows were equal, centring has left nothing but noise, and even the largest eigenvalue
    # is no yardstick. The size of that noise follows from the `mean` that was subtracted.
    eps = np.finfo(np.float64).eps
    above_noise = values > 10 * len(values) * eps * max(values[-1], eps * (mean @ mean))
    return values[above_noise], vectors[:, above_noise]

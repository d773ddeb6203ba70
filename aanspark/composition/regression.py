"""Linear maps fitted by least squares or ridge regression.

Unlike scikit-learn's `RidgeCV`, which leaves one out, it chooses the penalty by generalised
cross-validation, and keeps a map of few rows as two factors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aanspark.base.threads import in_turn, pieces

Arrays = Mapping[str, np.ndarray]

_GRID = np.logspace(-4, 4, 33)
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Linear:
    """x @ left @ right + intercept. A map fitted to few rows is far smaller as two factors."""

    left: np.ndarray
    right: np.ndarray | None
    intercept: np.ndarray
    penalty: float

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self.left
        return (outputs if self.right is None else outputs @ self.right) + self.intercept

    @property
    def matrix(self) -> np.ndarray:
        """Outputs by inputs, as it multiplies column vectors."""
        return (self.left if self.right is None else self.left @ self.right).T

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        parts = {name: value for name, value in vars(self).items() if value is not None}
        return {f"{prefix}.{name}": np.asarray(value) for name, value in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> "Linear":
        return cls(
            arrays[f"{prefix}.left"],
            arrays.get(f"{prefix}.right"),
            arrays[f"{prefix}.intercept"],
            float(arrays[f"{prefix}.penalty"]),
        )


@dataclass(frozen=True)
class Regression:
    """How to fit a map."""

    penalties: Sequence[float] | None = None
    """Generalised cross-validation chooses among them. By default they run from 1e-4 to 1e4 times
    the inputs' mean eigenvalue, so the choice does not depend on the scale of the vectors. The
    single penalty 0 is plain least squares, whose minimum-norm solution counts the intercept."""
    intercept: bool = True
    """It is never penalised."""

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> Linear:
        if inputs.ndim != 2 or targets.ndim != 2 or not 0 < len(inputs) == len(targets):
            raise ValueError(
                f"expected a target for each input row, got {inputs.shape} and {targets.shape}"
            )
        plain = self.penalties is not None and list(self.penalties) == [0]
        dtype = np.result_type(inputs, targets, np.float32)
        if plain and self.intercept:
            ones = np.ones((len(inputs), 1), inputs.dtype)
            fitted = Regression([0], intercept=False).fit(np.hstack([inputs, ones]), targets)
            last = fitted.left[-1] if fitted.right is None else fitted.left[-1] @ fitted.right
            return Linear(fitted.left[:-1], fitted.right, last, 0.0)
        spectrum = Spectrum.of(inputs, targets, self.intercept)
        penalty = self._choose(spectrum)
        left, right = spectrum.basis, spectrum.loadings / (spectrum.values + penalty)[:, None]
        intercept = (spectrum.target_mean - spectrum.input_mean @ left @ right).astype(dtype)
        if left.size + right.size < len(left) * right.shape[1]:
            return Linear(left.astype(dtype), right.astype(dtype), intercept, penalty)
        return Linear((left @ right).astype(dtype), None, intercept, penalty)

    def _choose(self, spectrum: "Spectrum") -> float:
        if self.penalties is not None:
            grid = np.asarray(self.penalties, np.float64)
        else:
            grid = _GRID * (spectrum.values.mean() if len(spectrum.values) else 1.0)
        return float(grid[np.argmin(spectrum.cross_validation(grid))])


@dataclass(frozen=True)
class Spectrum:
    """The eigendecomposition of X'X, from which the fit at any penalty follows cheaply."""

    values: np.ndarray
    """The eigenvalues that are not zero."""
    basis: np.ndarray
    loadings: np.ndarray
    """basis' X' Y."""
    unexplained: float
    """The sum of squares that no linear map can account for."""
    rows: int
    centred: bool
    input_mean: np.ndarray
    target_mean: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, targets: np.ndarray, centred: bool) -> "Spectrum":
        rows, width = inputs.shape
        x_mean, y_mean = (a.mean(axis=0, dtype=np.float64) * centred for a in (inputs, targets))
        if rows <= width:  # XX' has the same eigenvalues, and is the smaller.
            x, y = inputs - x_mean, targets - y_mean
            values, vectors = _eigen(x @ x.T, x_mean)
            basis = x.T @ (vectors / np.sqrt(values))
            loadings, total = (vectors * np.sqrt(values)).T @ y, np.vdot(y, y)
        else:
            gram, cross, total = np.zeros((width, width)), np.zeros((width, targets.shape[1])), 0.0

            def products(part: slice) -> tuple[np.ndarray, np.ndarray, float]:
                x, y = inputs[part] - x_mean, targets[part] - y_mean
                return x.T @ x, x.T @ y, np.vdot(y, y)

            for own in in_turn(products, pieces(rows, _ROWS_AT_ONCE)):
                gram, cross, total = gram + own[0], cross + own[1], total + own[2]
            values, basis = _eigen(gram, x_mean)
            loadings = basis.T @ cross
        exact = len(values) + centred >= rows
        unexplained = 0.0 if exact else max(total - np.vecdot(loadings, loadings) @ (1 / values), 0)
        return cls(values, basis, loadings, float(unexplained), rows, centred, x_mean, y_mean)

    def cross_validation(self, penalties: np.ndarray) -> np.ndarray:
        """The generalised cross-validation score of each penalty; infinite if it fits exactly."""
        shrinkage = penalties[:, None] / (self.values + penalties[:, None])
        explained = np.vecdot(self.loadings, self.loadings) / self.values
        residual = self.unexplained + shrinkage**2 @ explained
        freedom = self.rows - self.centred - len(self.values) + shrinkage.sum(axis=1)
        scores = np.full(len(penalties), np.inf)
        return np.divide(self.rows * residual, freedom**2, out=scores, where=freedom > 0)


def _eigen(gram: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(gram)
    # Centring equal rows leaves only rounding noise, whose size follows from their mean.
    eps = np.finfo(np.float64).eps
    real = values > 10 * len(values) * eps * max(values[-1], eps * (mean @ mean))
    return values[real], vectors[:, real]

"""Logistic regression: the one fit behind the joint model, calibration and Bradley-Terry scales.

scikit-learn would not do: its penalty can only be centred on zero, and it has no conditional logit.
"""

from typing import NamedTuple, overload

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

_STEPS_WITHOUT_PRIOR = 30
"""A fit that has not converged after this many Newton steps is taken to have no finite estimate."""
_STEPS_WITH_PRIOR = 200
_SAFE_CHANGE = 0.5
"""A Newton step that changes no log odds by more than this cannot raise the loss."""


@overload
def fit(
    x: np.ndarray | sparse.csr_array,
    y: np.ndarray | float,
    *,
    prior: np.ndarray,
    importance: np.ndarray | float = 1.0,
) -> np.ndarray: ...


@overload
def fit(
    x: np.ndarray, y: np.ndarray, *, start: np.ndarray | None = None, tolerance: float = 1e-9
) -> np.ndarray | None: ...


def fit(
    x: np.ndarray | sparse.csr_array,
    y: np.ndarray | float,
    *,
    prior: np.ndarray | None = None,
    importance: np.ndarray | float = 1.0,
    start: np.ndarray | None = None,
    tolerance: float = 1e-9,
) -> np.ndarray | None:
    """Return the coefficients of a logistic regression of `y` on `x`. No intercept is added.

    Args:
        x: A matrix of shape (cases, features), which may be sparse if there is a `prior`. An array
            of shape (cases, alternatives, features) gives a conditional logit.
        y: The outcome of each case, from 0 to 1. Pass 1 if every row is written from the side of
            the outcome that happened. For a conditional logit, the index of the chosen alternative.
        prior: The mean of a Gaussian prior of unit variance on the coefficients, which keeps them
            finite however few the cases. Without it, the fit is by maximum likelihood.
        importance: The weight of each case.
        start: A guess at the coefficients, which saves steps. It is dropped if it does not work.
        tolerance: The fit stops when a step changes no log odds by this much.

    Returns:
        The coefficients, or None if there is no finite estimate, as when `x` separates the
        outcomes and there is no prior.

    >>> fit(np.ones((4, 1)), np.array([1, 1, 1, 0])).round(3)  # The log of odds of 3 to 1.
    array([1.099])
    """
    model = (_Conditional if x.ndim == 3 else _Binary)(x, np.asarray(y), importance)
    if prior is not None:
        if sparse.issparse(x):
            return _lbfgs(model, prior)
        return _damped_newton(model, prior, tolerance)
    coefficients = None if start is None else _newton(model, start, tolerance)
    if coefficients is None:
        coefficients = _newton(model, np.zeros(x.shape[-1]), tolerance)
    return coefficients


class _Binary(NamedTuple):
    """The negative log likelihood of two outcomes, and its derivatives, given the log odds."""

    x: np.ndarray | sparse.csr_array
    y: np.ndarray
    importance: np.ndarray | float

    def loss(self, odds: np.ndarray) -> float:
        return np.sum(self.importance * (np.logaddexp(0, -odds) + (1 - self.y) * odds))

    def gradient(self, odds: np.ndarray) -> np.ndarray:
        return self.x.T @ (self.importance * (1 - self.y - expit(-odds)))

    def hessian(self, odds: np.ndarray) -> np.ndarray:
        p = expit(odds)
        return (self.x.T * (self.importance * p * (1 - p))) @ self.x


class _Conditional(NamedTuple):
    """The same for a choice among alternatives, whose probabilities are the softmax of `scores`."""

    x: np.ndarray
    y: np.ndarray
    importance: np.ndarray | float

    def loss(self, scores: np.ndarray) -> float:
        chosen = scores[np.arange(len(scores)), self.y]
        return np.sum(self.importance * (logsumexp(scores, axis=1) - chosen))

    def gradient(self, scores: np.ndarray) -> np.ndarray:
        errors = softmax(scores, axis=1)
        errors[np.arange(len(scores)), self.y] -= 1
        return np.einsum("ac,caf->f", self.importance * errors.T, self.x)

    def hessian(self, scores: np.ndarray) -> np.ndarray:
        p = softmax(scores, axis=1)
        centred = self.x - np.einsum("ca,caf->cf", p, self.x)[:, None]
        return np.einsum("ac,caf,cag->fg", self.importance * p.T, centred, centred)


_Model = _Binary | _Conditional


def _newton(model: _Model, coefficients: np.ndarray, tolerance: float) -> np.ndarray | None:
    """Maximise the likelihood by Newton's method, or return None if that does not converge."""
    for _ in range(_STEPS_WITHOUT_PRIOR):
        odds = model.x @ coefficients
        try:
            step = np.linalg.solve(model.hessian(odds), model.gradient(odds))
        except np.linalg.LinAlgError:
            return None
        coefficients = coefficients - step
        if np.abs(model.x @ step).max() < tolerance:
            return coefficients
    return None


def _penalised(
    coefficients: np.ndarray, model: _Model, prior: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the negative log posterior and its gradient."""
    odds, offset = model.x @ coefficients, coefficients - prior
    return model.loss(odds) + offset @ offset / 2, model.gradient(odds) + offset


def _damped_newton(model: _Model, prior: np.ndarray, tolerance: float) -> np.ndarray:
    """Find the posterior mode by Newton's method, halving any step that overshoots."""
    coefficients = prior.astype(np.float64)
    for _ in range(_STEPS_WITH_PRIOR):
        loss, gradient = _penalised(coefficients, model, prior)
        hessian = model.hessian(model.x @ coefficients) + np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        change = np.abs(model.x @ step).max(initial=0)
        while change > _SAFE_CHANGE and _penalised(coefficients - step, model, prior)[0] > loss:
            step, change = step / 2, change / 2
        coefficients = coefficients - step
        if change < tolerance:
            break
    return coefficients


def _lbfgs(model: _Model, prior: np.ndarray) -> np.ndarray:
    """Find the posterior mode by L-BFGS, for more features than a Hessian could be held for."""
    from scipy.optimize import minimize  # It is slow to import, and only this solver needs it.

    options = {"ftol": 1e-12, "maxiter": 2000}
    return minimize(
        _penalised, prior, (model, prior), jac=True, method="L-BFGS-B", options=options
    ).x

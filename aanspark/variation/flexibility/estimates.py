"""Estimates of proportions, with intervals from a jackknife over texts.

Uses in one text are not independent. So variances come from the delete-one jackknife over texts,
which leaves out each text in turn and adds up the squared changes in the estimate.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

Z = 1.959963984540054
"""The normal quantile for a two-sided 95% interval."""
LEAST_TEXTS = 5
"""An estimate to which fewer texts contribute gets no interval."""


@dataclass(frozen=True)
class Estimate:
    """An estimated proportion, with what is needed for its confidence interval."""

    value: float | None = None
    """None if there is nothing to estimate it from."""
    variance: float | None = None
    """None if the texts are too few for an interval."""
    step: float = 0
    """How much one more event, such as a reversed use, would add to the value."""
    freedom: float = 1
    """The degrees of freedom of the variance."""

    def bounds(self) -> tuple[float, float]:
        """Return the lower and upper bound of the 95% interval.

        The bounds are quantiles of a beta distribution with the estimate's mean and variance (the
        method of moments), because that distribution is skewed as rare events are. As in Jeffreys's
        interval, half an event is added, since texts that show no event do not prove that there
        are none. The constants were chosen on corpora simulated as in `benchmarks/flexibility.py`.
        """
        assert self.value is not None and self.variance is not None  # noqa: PT018
        value, tail = self.value, special.ndtr(-Z)
        # A variance too large for single events shows that they come in clumps. Add half a clump.
        step = min(max(self.step, self.variance / max(value * (1 - value), 1e-9)), 0.5)
        mean = value + step * (0.5 - value)
        # Some variance follows from counting alone. The rest is estimated from a limited number of
        # texts, so it is widened by the ratio of Student's t quantile to the normal one. The part
        # from counting is Poisson's, `step * value`, scaled down to nothing as the value nears 0.5.
        estimated = max(self.variance - self.step * value * max(0.5 - value, 0), 0)
        widening = (special.stdtrit(self.freedom, tail) / Z) ** 2 - 1
        variance = self.variance + widening * estimated + step**2 / 4
        size = np.maximum(mean * (1 - mean) / variance - 1, 1)  # The sum of the two parameters.
        low = special.betaincinv(mean * size, (1 - mean) * size, tail)
        high = 1 - special.betaincinv((1 - mean) * size, mean * size, tail)
        return min(float(low), value), max(float(high), value)

    def columns(self, name: str) -> dict[str, float | None]:
        """Return the value and its 95% interval as the columns NAME, NAME_low and NAME_high."""
        low, high = (None, None) if self.variance is None else map(float, self.bounds())
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


def degrees_of_freedom(weights: np.ndarray, fraction: float) -> float:
    """Return a fraction of Kish's effective sample size for texts with these weights.

    The full size would be too confident, because the texts' contributions have heavy tails.
    """
    return max(fraction * float(weights.sum() ** 2 / np.sum(weights**2)), 1.5)


def rate(uses: np.ndarray, tokens: np.ndarray) -> Estimate:
    """Estimate the uses per token, from the numbers of uses and of tokens in each text."""
    total = tokens.sum()
    value = float(uses.sum() / total)
    if len(tokens) < LEAST_TEXTS or value >= 1:
        return Estimate(value)
    text_changes = (uses - value * tokens) / (total - tokens)
    variance = np.sum(text_changes**2) * (1 - 1 / len(tokens))
    return Estimate(value, float(variance), 1 / total, degrees_of_freedom(tokens, 0.6))

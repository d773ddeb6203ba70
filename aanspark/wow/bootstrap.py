"""Paired bootstrap intervals for ratios of sums over sentences, such as F or a rate."""

from dataclasses import dataclass

import numpy as np

SAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A value, and what it is in each resample of the sentences."""

    value: float
    resampled: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.resampled - other.resampled)

    def columns(self, name: str) -> dict[str, float]:
        """The value and its 95% percentile interval."""
        low, high = np.percentile(self.resampled, [2.5, 97.5]).tolist()
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


class Bootstrap:
    """Every estimate uses the same resamples, which pairs the differences between them."""

    def __init__(self, sentences: int) -> None:
        chances = np.full(sentences, 1 / sentences)
        self._draws = np.random.default_rng(0).multinomial(sentences, chances, SAMPLES)

    def percent(self, parts: np.ndarray, wholes: np.ndarray | None = None) -> Estimate:
        """The sum of the sentences' parts over the sum of their wholes, by default 1 each."""
        wholes = np.ones(len(parts)) if wholes is None else wholes
        return Estimate(
            float(100 * parts.sum() / max(wholes.sum(), 1)),
            100 * (self._draws @ parts) / np.maximum(self._draws @ wholes, 1),
        )

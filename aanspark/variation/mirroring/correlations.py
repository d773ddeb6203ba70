"""Rank correlations over adjectives."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import spearmanr

Row = dict[str, Any]

FEWEST_ADJECTIVES = 10


def correlation(one: Mapping[str, float], other: Mapping[str, float]) -> Row:
    """Spearman's, with the 95% interval of Bonett and Wright (2000)."""
    words = sorted(one.keys() & other.keys())
    values = np.array([(one[word], other[word]) for word in words])
    row = {"adjectives": len(words)} | dict.fromkeys(["rho", "low", "high", "p"])
    if len(words) < FEWEST_ADJECTIVES or not np.ptp(values, axis=0).all():
        return row
    rho, p = map(float, spearmanr(*values.T))
    margin = 1.96 * np.sqrt((1 + rho**2 / 2) / (len(words) - 3))
    centre = np.arctanh(np.clip(rho, -0.999, 0.999))
    low, high = min(np.tanh(centre - margin), rho), max(np.tanh(centre + margin), rho)
    return row | {"rho": rho, "low": float(low), "high": float(high), "p": p}

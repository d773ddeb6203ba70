"""What the interval of an order's share allows one to say."""

VERDICTS = (
    "the counts cannot tell which order is preferred",
    "this order is preferred",
    "the reverse is preferred",
    "this order is all but fixed",
    "the reverse is all but fixed",
    "both orders are common",
)
_FIXED, _COMMON = 0.95, 0.25


def verdict(low: float, high: float) -> str:
    if low > 0.5:
        return VERDICTS[3 if low > _FIXED else 1]
    if high < 0.5:
        return VERDICTS[4 if high < 1 - _FIXED else 2]
    return VERDICTS[5 if low > _COMMON and high < 1 - _COMMON else 0]

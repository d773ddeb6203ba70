"""Dates and times, written as text or counted in seconds (or smaller units) since 1970."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Literal

Point = tuple[float, ...]
"""A number, or a date as far as it is known: year, month, day and microsecond of the day (UTC)."""

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_MONTH, _DAY = r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"([12]\d{3})[-/](0?[1-9]|1[0-2])(?:[-/](0?[1-9]|[12]\d|3[01])(?:[T ].*)?)?",
        r"([12]\d{3})\.(0?[1-9]|1[0-2])\.(0?[1-9]|[12]\d|3[01])",
        rf"((?:1[5-9]|20)\d\d){_MONTH}{_DAY}(?:T?\d{{6}}Z?)?",
        r"([12]\d{3})-00(?:-00)?",
        r"\d\d?[-/.]\d\d?[-/.]([12]\d{3})(?: .*)?",  # Either may be the month, so neither is read.
    )
]
_COMPACT = re.compile(rf"((?:19|20)\d\d){_MONTH}(?:{_DAY}(?:[01]\d|2[0-3])(?:[0-5]\d)?)?", re.ASCII)
"""A month, or a day with its hour or minute, in digits alone: 201503 or 201503011200."""
_CLOCK = re.compile(r"(?:T|\s)\d|\d{14}", re.ASCII)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = (1, 10**3, 10**6, 10**9)
"""The counts per second of timestamps in seconds, milliseconds, microseconds and nanoseconds."""
_YEAR_1973, _YEAR_2100, _THOUSAND_YEARS = 10**8, 4_102_444_800, 32 * 10**9
"""In seconds since 1970."""

_TIME_WORDS = re.compile(
    r"\w*(?:time|stamp|date|epoch)|utc|ts|unix|millis|when"
    r"|created|creation|updated|modified|edited|published|posted|retrieved|crawled|sent"
)
_NUMBER_WORDS = re.compile(
    r"[gptu]?u?ids?|(?:user|doc|post)id|key|number|num|no|code|hash|isbn|phone"
    r"|score|count|views|likes|votes|size|bytes|length|amount|price|population|duration"
)


def named_as(name: str) -> Literal["time", "number"] | None:
    """Return what a field's name says that it holds, or None if the name does not say.

    Values alone cannot tell a timestamp from a large identifier. The last telling word decides,
    so `created_by_id` is a number and `score_updated` is a time.
    """
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if words[1:] and words[-1] in ("at", "on"):
        return "time"
    for word in reversed(words):
        if _NUMBER_WORDS.fullmatch(word):
            return "number"
        if _TIME_WORDS.fullmatch(word):
            return "time"
    return None


def written_date(text: str) -> Point | None:
    """Return the year, month and day of a date such as `2019-03-31`, as far as it gives them."""
    return _parts(next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None))


def compact_date(text: str) -> Point | None:
    """Return the date of digits such as `201503`, which in another field would be a number."""
    return _parts(_COMPACT.fullmatch(text))


def _parts(match: re.Match[str] | None) -> Point | None:
    return match and tuple(int(part) for part in match.groups() if part)


def written_instant(text: str) -> Point | None:
    """Return the instant of a date with a time of day. One with no time zone is taken as UTC."""
    if not (_CLOCK.search(text) and written_date(text)):
        return None
    text = re.sub(r"^(\d{8})(?=\d)", r"\1T", text.replace("/", "-").removesuffix(" UTC"))
    try:
        moment = datetime.fromisoformat(text)
        return _point(moment.astimezone(UTC) if moment.tzinfo else moment)
    except (ValueError, OverflowError):
        return None


def timestamp_unit(texts: Sequence[str]) -> int | None:
    """Return the counts per second of a field's timestamps, judged by their median size.

    The result is None if the values are too small or too large to be timestamps.
    """
    sizes = sorted(filter(None, (abs(float(text)) for text in texts if NUMBER.fullmatch(text))))
    if not sizes or (median := sizes[len(sizes) // 2]) < _YEAR_1973:
        return None
    return next((unit for unit in _UNITS if median < _THOUSAND_YEARS * unit), None)


def timestamp_instant(text: str, usual_unit: int) -> Point | None:
    """Return the instant of a timestamp, or None if the text is no number.

    A merged table may mix units. So a timestamp is read in the one unit that puts it between 1973
    and 2100, and in `usual_unit` if there is no such unit.
    """
    if not NUMBER.fullmatch(text):
        return None
    count = Decimal(text)
    unit = next((u for u in _UNITS if _YEAR_1973 * u <= count < _YEAR_2100 * u), usual_unit)
    try:
        return _point(_EPOCH + timedelta(microseconds=int(count * 10**6 / unit)))
    except OverflowError:
        return (9999 if count > 0 else 1,)


def _point(moment: datetime) -> Point:
    seconds = 3600 * moment.hour + 60 * moment.minute + moment.second
    return moment.year, moment.month, moment.day, seconds * 10**6 + moment.microsecond

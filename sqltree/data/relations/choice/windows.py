"""The windows of a history: spans that a person would say, from its usual gap to its reach."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sqltree.core.derivations import DAY, UNITS, Link
from sqltree.data.relations.choice.past import Rhythm
from sqltree.data.relations.declared import Span
from sqltree.data.relations.steps import ticks

_HOUR, _MINUTE = UNITS["hour"], UNITS["minute"]
_FEWEST, _MOST = 4, 5
# The roundest spans, and those that fill in where these are too few.
_ROUND = [1.0, 10.0, _MINUTE, 10 * _MINUTE, _HOUR, 6 * _HOUR]
_ROUND += [days * DAY for days in (1, 7, 30, 90, 365, 1095, 3650)]
_FILLING = [5.0, 30.0, 5 * _MINUTE, 30 * _MINUTE, 3 * _HOUR, 12 * _HOUR]
_FILLING += [days * DAY for days in (3, 14, 60, 180, 730, 1825, 7300)]
_LONGEST = 0.8  # of the reach, beyond which a window says what the whole history does
_LEAST_RANGE = 40  # from the shortest to the reach, since a burst of rare events tells much
_ROUNDING = 1.5  # by which the shortest may fall short


def chosen_windows(link: Link, rhythm: Rhythm) -> list[float]:
    assert link.times
    if rhythm.gap is None:
        return []
    gap, reach, wait = (x / ticks(link, 1.0) for x in (rhythm.gap, rhythm.reach, rhythm.wait))
    low, high = min(2 * gap, reach / _LEAST_RANGE) / _ROUNDING, reach * _LONGEST
    low = max(low, wait * (1 - 1e-9))  # a shorter one would be empty
    if link.has_clock:
        low = max(low, DAY if link.is_dated else min(_HOUR, reach / 1000))
    ladders = (_ROUND, _FILLING) if link.has_clock else (_numbers("13", high), _numbers("25", high))
    found, spare = ([span for span in ladder if low <= span <= high] for ladder in ladders)
    while spare and len(found) < _FEWEST:
        found.append(max(spare, key=lambda span: _distance(span, [*found, reach])))
        spare.remove(found[-1])
    found.sort()
    while len(found) > _MOST:
        ends = [*found, reach]
        del found[min(range(1, len(found)), key=lambda i: ends[i + 1] / ends[i - 1])]
    return found


def for_extremes(link: Link, windows: Sequence[float]) -> Sequence[float]:
    """Two of the chosen windows, since each of a greatest or least value costs two more sorts."""
    roundest = [window for window in windows if link.has_clock and window in _ROUND]
    return (roundest if len(roundest) > 1 else windows)[:3][-2:]


def fits(link: Link, span: Span) -> bool:
    """Whether the history can have this window."""
    is_whole = not (link.is_dated and span.length % DAY)
    return span.length > 0 and span.has_clock == link.has_clock and is_whole


def unit_of(link: Link, windows: Sequence[float]) -> float:
    """In which to count the time since an event."""
    if not link.has_clock:
        return 1.0
    shortest = min(windows, default=DAY)
    return next((size for size in UNITS.values() if size <= shortest), 1.0)


def _numbers(digits: str, high: float) -> list[float]:
    top = math.ceil(math.log10(high))
    return [float(f"{digit}e{power}") for power in range(top - 6, top + 1) for digit in digits]


def _distance(span: float, others: Sequence[float]) -> float:
    return min(max(span / other, other / span) for other in others)

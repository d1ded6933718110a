"""What a user says of related tables."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from numbers import Real
from typing import NamedTuple

from sqltree.core.columns import folded
from sqltree.core.derivations import DAY, UNITS
from sqltree.core.errors import UsageError
from sqltree.core.option_types import one_or_many

Keys = str | Iterable[str] | Mapping[str, str]
GivenSpan = str | float | timedelta

_MOST_WINDOWS = 12
_SPELLINGS = {
    **{spelling: size for name, size in UNITS.items() for spelling in (name, f"{name}s")},
    **{"s": 1.0, "sec": 1.0, "min": 60.0, "h": 3600.0, "d": DAY},
    **dict.fromkeys(("w", "week", "weeks"), 7 * DAY),
    **dict.fromkeys(("y", "year", "years"), 365 * DAY),
}


class Span(NamedTuple):
    length: float
    has_clock: bool  # whether that is in seconds


@dataclass(frozen=True)
class Table:
    """Without `on`, it is known by its name alone, and a model says how it is related."""

    source: object = field(repr=False)
    on: tuple[tuple[str, str], ...] = ()  # the subjects' name of each key, and the table's
    is_history: bool = False
    time: str | None = None
    windows: tuple[Span, ...] | None = None
    delay: Span | None = None
    columns: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Related:
    source: object = field(repr=False)
    time: str | None
    tables: Mapping[str, Table]


def related(source: object, /, *, time: str | None = None, **tables: object) -> Related:
    """The rows of `source`, with features from other tables as they were at each row's `time`.

    Each keyword names a `lookup` or a `history`. To score with a model, which knows the keys and
    times, a table's plain source is enough. All parts must be on one engine.
    """
    if not tables:
        raise UsageError("Name a table, as in related(source, orders=sqltree.history(...)).")
    if len(set(map(folded, tables))) < len(tables):
        raise UsageError("The names of related tables must differ by more than their case.")
    named = {name: t if isinstance(t, Table) else Table(t) for name, t in tables.items()}
    if any(
        isinstance(part, Related | Table) for part in (source, *(t.source for t in named.values()))
    ):
        raise UsageError(
            "Related tables do not nest. Give each as a keyword of one related(...), and join a "
            "table to a further one with sqltree.query."
        )
    return Related(source, time, named)


def lookup(source: object, on: Keys) -> Table:
    """A table with at most one row for a key. Its columns become features.

    `on` is the key's name, a list of names, or a mapping of the subjects' names to the table's.
    """
    return Table(source, _keys(on))


def history(
    source: object,
    on: Keys,
    time: str | None = None,
    *,
    windows: GivenSpan | Iterable[GivenSpan] | None = None,
    delay: GivenSpan | None = None,
    columns: str | Iterable[str] | None = None,
) -> Table:
    """A table of events, summed up over those strictly before a subject's time less `delay`.

    `windows` and `delay` are spans such as "90d" or "6h", or numbers where the times are numbers.
    By default the windows are chosen from the data, and all `columns` are summed up.
    """
    if time is None and (windows is not None or delay is not None):
        raise UsageError("windows and delay need the events' time. Give the history a time.")
    spans = None
    if windows is not None:
        spans = tuple(sorted({read_span("windows", window) for window in one_or_many(windows)}))
        if len(spans) > _MOST_WINDOWS or not all(span.length for span in spans):
            raise UsageError(f"Give at most {_MOST_WINDOWS} windows, each longer than 0.")
    names = None if columns is None else tuple(map(str, one_or_many(columns)))
    wait = None if delay is None else read_span("delay", delay)
    return Table(source, _keys(on), True, time, spans, wait, names)


def _keys(on: Keys) -> tuple[tuple[str, str], ...]:
    pairs = tuple(on.items() if isinstance(on, Mapping) else ((n, n) for n in one_or_many(on)))
    if not pairs or not all(isinstance(name, str) and name for pair in pairs for name in pair):
        raise UsageError(
            "on must be the key's name, a list of names, or a mapping of the subjects' names to "
            f"the table's, not {on!r}."
        )
    return pairs


def read_span(option: str, given: object) -> Span:
    span = None
    if isinstance(given, timedelta):
        span = Span(given.total_seconds(), True)
    elif isinstance(given, Real) and not isinstance(given, bool):
        span = Span(float(given), False)
    elif found := re.fullmatch(r"\s*(\d+\.?\d*)\s*([a-z]*)\s*", str(given).lower()):
        number, unit = float(found[1]), found[2]
        if not unit or unit in _SPELLINGS:
            span = Span(number * _SPELLINGS.get(unit, 1.0), bool(unit))
    if span is None or not 0 <= span.length < math.inf:
        raise UsageError(
            f"{option} takes spans such as '90d', '2w', '6h' or '30min', or numbers where the "
            f"times are numbers, not {given!r}. None can be negative, and months vary: use days."
        )
    return span

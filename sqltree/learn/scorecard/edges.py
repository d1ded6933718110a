"""Boosting's edges, each moved to the roundest number that is near."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator

import numpy as np

from sqltree.core.columns import Column
from sqltree.core.values import as_single
from sqltree.learn.boosting.bins import edges_of
from sqltree.learn.ensembles.census import Census

_LEEWAY = 0.45  # an edge may pass this share of the rows of the smaller bin beside it
_LEAST_EXPONENT = -300
# NumPy's units of time, from the coarsest. A value counts the last of them.
_CALENDAR = {
    "date": ("Y", "M", "D"),
    "timestamp": ("Y", "M", "D", "h", "m", "s", "us"),
    "time": ("h", "m", "s", "us"),
}


def round_edges(column: Column, census: Census, n_bins: int) -> list[float]:
    values, through = census.values, np.cumsum(census.counts)
    if not (edges := edges_of(census, n_bins)):
        return []
    after = np.searchsorted(values, edges, side="right") - 1
    sizes = np.diff(np.r_[0, through[after], through[-1]])
    leeway = _LEEWAY * np.minimum(sizes[:-1], sizes[1:])
    spikes = census.spikes()
    leeway[spikes[after] | spikes[after + 1] | np.isin(after, census.wide_gaps())] = 0
    first = np.searchsorted(through, through[after] - leeway)
    last = np.searchsorted(through, through[after] + leeway, side="right")
    spans = zip(values[first].tolist(), values[last].tolist(), strict=True)
    known = frozenset(values.tolist())
    return [_roundest(column, low, high, known) for low, high in spans]


def fineness(column: Column, edge: float) -> float:
    """About how many more digits it takes to write than the roundest edges."""
    if column.order:
        return 0.0
    if units := _CALENDAR.get(column.kind):
        return next((n for n, each in enumerate(_starts(units, edge)) if each == edge), 0)
    digits = f"{abs(edge):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return max(len(digits) - 0.5 * digits.endswith("5"), 1) - 1


def _roundest(column: Column, low: float, high: float, known: Container[float]) -> float:
    """From `low` to just below `high`; of several, that nearest the middle."""
    if units := _CALENDAR.get(column.kind):
        near = _starts(units, math.nextafter(high, low))
    else:
        near = _multiples(low, high)
    return next((each for each in near if low <= each < high and not _misleads(each, known)), low)


def _misleads(edge: float, known: Container[float]) -> bool:
    """A 32-bit 0.6 lies above 0.6, so a band "up to 0.6" would leave it out."""
    return as_single(edge) > edge and as_single(edge) in known


def _multiples(low: float, high: float) -> Iterator[float]:
    """Those around the middle, of ever smaller units: ..., 50, 10, 5, 1, 0.5, ..."""
    yield 0.0
    middle, power = low / 2 + high / 2, math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(power, max(power - 15, _LEAST_EXPONENT), -1):
        units = middle / 10.0**exponent
        for size in (5, 1):
            nearest = round(units / size) * size
            for multiple in (nearest, nearest - size):  # the first may be `high` itself
                yield float(f"{multiple}e{exponent}")


def _starts(units: tuple[str, ...], moment: float) -> Iterator[float]:
    """The latest turn of the year, of the month and so on. A date is the last day before it."""
    is_date, own = units[-1] == "D", f"datetime64[{units[-1]}]"
    counted = np.array(math.floor(moment) + is_date).astype(own)
    for unit in units:
        yield float(counted.astype(f"datetime64[{unit}]").astype(own).astype(np.int64) - is_date)

"""What each column of a history holds, and so how it can be summed up."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from sqltree.core.columns import Column, Value
from sqltree.data.limits import FEW_VALUES, MAX_LEVELS, in_batches
from sqltree.data.relations.choice.past import Past
from sqltree.data.schema import doubts, levels
from sqltree.data.schema.extremes import find_extremes, may_hold_code
from sqltree.data.schema.features import KEY_NAME
from sqltree.engines.base import Row

IDENTIFIER = "an identifier"
_COMMONEST = 8  # levels that have a share, of a column with more than a few
_LEAST_SHARE = 0.01  # of those
_MOST_LEVELS_FOR_LAST = 50  # a tree would find chance patterns among more
# As powers of ten, the scaled values that sums hold. The greatest leaves room for later data.
_GREATEST, _SMALL, _SMALLEST = 15, -4, -8
_MOST_PLACES = 290


@dataclass(frozen=True)
class Numbers:
    column: Column
    places: int | None  # None where its sums cannot be held
    is_flag: bool  # whether it has only 0 and 1


@dataclass(frozen=True)
class Categories:
    column: Column
    common: tuple[Value, ...]  # the levels whose shares are offered
    every: tuple[Value, ...]
    has_last: bool


Surveyed = Numbers | Categories


def survey(past: Past, asked_for: Collection[str]) -> dict[str, Surveyed | str]:
    """By each column's name, what it holds or why it is left out. Categories have `levels`."""
    engine, columns = past.engine, dict(enumerate(past.columns))
    ends: Row = {}
    for batch in in_batches([(place, c.kind == "boolean") for place, c in columns.items()], 400):
        ends |= engine.run("data/relations/choice/ranges", seen=past.seen, columns=batch)[0]
    found: dict[int, Surveyed | str] = {}
    for place, column in columns.items():
        is_even = ends[f"low_{place}"] == ends[f"high_{place}"] and ends[f"n_{place}"] == ends["n"]
        if not ends[f"n_{place}"]:
            found[place] = "empty"
        elif is_even and column.name not in asked_for:
            found[place] = "constant"
    numeric = {p: c for p, c in columns.items() if p not in found and not c.is_categorical}
    sizes = {
        row["place"]: row
        for batch in in_batches(list(numeric))
        for row in engine.run("data/relations/choice/sizes", sample=past.sample, places=batch)
    }
    for place, column in numeric.items():
        low, high, size = ends[f"low_{place}"], ends[f"high_{place}"], sizes.get(place, {})
        is_whole, largest = not size.get("fractions"), max(-low, high)
        if not (is_whole and KEY_NAME.fullmatch(column.name) and column.name not in asked_for):
            places = _places(size.get("small", largest), largest)
            found[place] = Numbers(column, places, is_whole and low >= 0 and high <= 1)
    _tell_doubts(past, {place: c for place, c in numeric.items() if place in found}, ends)
    found |= _categories(past, {p: c for p, c in columns.items() if p not in found}, asked_for)
    return {column.name: found[place] for place, column in columns.items()}


def _places(small: float, largest: float) -> int | None:
    if not largest:
        return 0
    low, high = (math.floor(math.log10(size)) for size in (small, largest))
    places = min(-low if low < _SMALL else 0, _GREATEST - 1 - high, _MOST_PLACES)
    return places if low + places >= _SMALLEST else None


def _categories(
    past: Past, columns: Mapping[int, Column], asked_for: Collection[str]
) -> Iterator[tuple[int, Categories | str]]:
    """Numbers among the `columns` are named like keys."""
    engine, rows = past.engine, past.engine.render("engine/union", tables=[past.sample])
    spreads = levels.measure_spread(engine, rows, [f"v{place}" for place in columns])
    counted = {}
    for (place, column), spread in zip(columns.items(), spreads, strict=True):
        is_unique = column.name not in asked_for and spread.distinct > 0.9 * spread.present
        if spread.distinct > FEW_VALUES and (is_unique or not column.is_categorical):
            yield place, IDENTIFIER
        elif spread.distinct > MAX_LEVELS:
            yield place, "too many values"
        else:
            counted[place] = column
    slots = {f"v{place}": (column, MAX_LEVELS) for place, column in counted.items()}
    counts = levels.count_values(engine, rows, slots)
    for place, column in counted.items():
        own = counts[f"v{place}"]
        every = tuple(sorted(levels.sorted_levels(own), key=lambda level: -own[level]))
        if column.kind == "integer":
            every = tuple(map(int, every))
        common = every
        if len(every) > FEW_VALUES:
            least = _LEAST_SHARE * sum(own.values())
            common = tuple(level for level in every[:_COMMONEST] if own[level] >= least)
        elif len(own) == 2 == len(every):  # one share tells the other
            common = (True,) if column.kind == "boolean" else every[1:]
        has_last = 0 < len(every) <= _MOST_LEVELS_FOR_LAST or column.name in asked_for
        read = replace(column, levels=tuple(sorted(common)))
        is_useful = common or has_last
        yield place, Categories(read, common, every, has_last) if is_useful else "too many values"


def _tell_doubts(past: Past, columns: Mapping[int, Column], ends: Row) -> None:
    """Once for a column, and not for each of its summaries."""
    named = {place: replace(c, name=f"{past.link.table}.{c.name}") for place, c in columns.items()}
    said = {column.name: list(doubts.about_unit(column)) for column in named.values()}
    suspects = {
        f"v{place}": column
        for place, column in named.items()
        if may_hold_code(column, ends[f"low_{place}"], ends[f"high_{place}"], is_target=False)
    }
    rows = past.engine.render("engine/union", tables=[past.sample])
    for slot, extremes in find_extremes(past.engine, rows, suspects).items():
        said[suspects[slot].name] += doubts.about_codes(suspects[slot], extremes)
    doubts.tell(said)

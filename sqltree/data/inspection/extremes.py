"""The least, greatest and commonest values of columns, and the codes for missing among them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sqltree.core.columns import Column, Value
from sqltree.core.values import as_text
from sqltree.data.limits import FEW_VALUES, in_batches
from sqltree.data.schema.levels import Spread, slot_of
from sqltree.engines.base import Engine
from sqltree.sql import Sql

_AT_EACH_END = 5
_COLUMNS_PER_STATEMENT = 25
_ORDINARY_VALUES = 3  # that it takes for a code to stand out
_CODE = re.compile(
    r"-1|-9[78]?|-?(9+[789]|77+|88+)(\.9+)?|(9999-12-31|1900-01-01|1899-12-3.|0001-01-01)( .*)?"
)

Counted = list[tuple[Value, int]]


@dataclass(frozen=True)
class Extremes:
    """A few values with their counts, the most extreme first."""

    least: Counted
    greatest: Counted
    commonest: Counted


def find_extremes(engine: Engine, rows: Sql, columns: Mapping[str, Column]) -> dict[str, Extremes]:
    found = {name: Extremes([], [], []) for name in columns}
    slots = [(name, slot_of(column)) for name, column in columns.items()]
    for batch in in_batches(slots, _COLUMNS_PER_STATEMENT):
        for row in engine.run(
            "data/inspection/extremes", rows=rows, columns=batch, most=_AT_EACH_END
        ):
            name, slot = batch[row["place"]]
            getattr(found[name], row["side"]).append((row[f"as_{slot}"], row["n"]))
    for each in found.values():
        each.least.sort()
        each.greatest.sort(reverse=True)
        each.commonest.sort(key=lambda pair: (-pair[1], pair[0]))
    return found


def likely_codes(column: Column, extremes: Extremes, spread: Spread) -> list[float]:
    """Values that lie apart from all others, and are made of nines or else are frequent."""
    if column.kind in ("text", "boolean", "time") or column.order or not extremes.least:
        return []
    counts = {float(value): n for value, n in (*extremes.least, *extremes.greatest)}
    many = spread.distinct > FEW_VALUES

    def is_typical(value: float) -> bool:
        return bool(_CODE.fullmatch(as_text(column.kind, value)))

    ends = min(counts), max(counts)
    frequent = max(5, spread.present / 100)
    suspects = {
        v for v in counts if is_typical(v) or (many and v in ends and v and counts[v] >= frequent)
    }
    ordinary = sorted(counts.keys() - suspects)
    if len(ordinary) < _ORDINARY_VALUES:
        return []
    low, high = ordinary[0], ordinary[-1]
    codes = []
    for value in sorted(suspects):
        gap = max(low - value, value - high) / (high - low)
        if not is_typical(value):
            stands_out = gap > 3
        elif value < 0 <= low:
            stands_out = value < -1 or (many and counts[value] > 1)
        else:
            stands_out = gap > (0.5 if counts[value] > 1 or abs(value) > 900 else 3)
        codes += [value] * stands_out
    (top, n), (_, next_n), *_ = extremes.commonest
    is_spike = many and abs(float(top)) > 900 and n >= 5 * next_n and is_typical(float(top))
    return codes + [float(top)] * (is_spike and top not in codes)

"""Counting the values of columns, and what their spellings give away."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqltree.columns import Column, Value
from sqltree.data.cells import MISSING_MARKERS, PLAIN_NUMBER
from sqltree.data.limits import COLUMNS_PER_STATEMENT, FEW_VALUES
from sqltree.engines.base import Engine
from sqltree.errors import notice
from sqltree.sql import Sql

_ROWS_TO_JUDGE_IDENTIFIERS = 100

Counts = dict[Value | None, int]


@dataclass(frozen=True)
class Spread:
    rows: int
    present: int
    distinct: int

    @property
    def varies(self) -> bool:
        """Whether any two rows differ, if only in being missing."""
        return self.distinct + (self.present < self.rows) > 1

    @property
    def identifies_rows(self) -> bool:
        return (
            self.rows >= _ROWS_TO_JUDGE_IDENTIFIERS
            and self.distinct > _ROWS_TO_JUDGE_IDENTIFIERS / 2
            and self.distinct > 0.9 * self.present
        )


def spread_of(counts: Counts) -> Spread:
    rows = sum(counts.values())
    return Spread(rows, rows - counts.get(None, 0), len(counts) - (None in counts))


def measure_spread(
    engine: Engine, rows: Sql, names: Sequence[str], *, first: int | None = None
) -> list[Spread]:
    spreads = []
    for start in range(0, len(names), COLUMNS_PER_STATEMENT):
        batch = names[start : start + COLUMNS_PER_STATEMENT]
        (row,) = engine.run("read/spread", rows=rows, names=batch, first=first)
        spreads += [
            Spread(row["n"], row[f"present_{place}"], row[f"distinct_{place}"])
            for place in range(len(batch))
        ]
    return spreads


def count_values(
    engine: Engine, rows: Sql, columns: Mapping[str, tuple[Column, int]]
) -> dict[str, Counts]:
    """The rows per value of the named columns. Past its limit, a column's counts are cut short."""
    counts: dict[str, Counts] = {name: {} for name in columns}
    wanted = [(name, _slot(column), limit + 2) for name, (column, limit) in columns.items()]
    for start in range(0, len(wanted), COLUMNS_PER_STATEMENT):
        batch = wanted[start : start + COLUMNS_PER_STATEMENT]
        for row in engine.run("read/levels", rows=rows, columns=batch):
            name, slot, _ = batch[row["place"]]
            value = row[f"as_{slot}"]
            counts[name][value + 0.0 if isinstance(value, float) else value] = row["n"]  # -0.0
    return counts


def _slot(column: Column) -> str:
    if column.kind in ("text", "boolean") or (column.kind == "integer" and column.is_categorical):
        return column.kind
    return "number"


def sorted_levels(counts: Counts) -> tuple[Value, ...]:
    return tuple(sorted(value for value in counts if value is not None))


def report_spellings(column: Column, *, chosen_as_categories: bool) -> None:
    """Tell of text levels that are probably not what their author meant."""
    levels = [level for level in column.levels or () if isinstance(level, str)]
    alike = defaultdict(list)
    for level in levels:
        alike[level.strip().casefold()].append(level)
    if twins := next((group for group in alike.values() if len(group) > 1), None):
        notice(
            f"Column {column.name!r} has values that differ only in case or padding, such as "
            f"{twins[0]!r} and {twins[1]!r}. They are kept apart."
        )
    if chosen_as_categories:
        return
    if column.reading:
        markers = [level for level in levels if level.casefold() in MISSING_MARKERS]
        if marker := next((m for m in markers if m.casefold() not in ("none", "nil")), None):
            notice(
                f"Column {column.name!r} is text, so {marker!r} is one of its values. "
                f"If it means missing, give the CSV option missing={marker!r}."
            )
    elif len(levels) > FEW_VALUES:
        words = [level for level in levels if not re.fullmatch(PLAIN_NUMBER, level.strip())]
        if len(words) <= len(levels) / 10 and not any(re.match(r"0\d", v) for v in levels):
            apart = f" apart from values such as {words[0]!r}" if words else ""
            notice(
                f"Column {column.name!r} is text that holds numbers{apart}, and became "
                f"{len(levels):,} categories. Convert it to numbers, or name it in categorical."
            )

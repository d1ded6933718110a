"""Finds the columns in which different cells become one value, as doubles or microseconds."""

from __future__ import annotations

import re
from collections.abc import Mapping

from sqltree.data.limits import in_batches
from sqltree.data.parsing.cells import Cell
from sqltree.engines.base import Engine
from sqltree.sql import Sql

_WIDE_INTEGER = re.compile(r"(?i)u?(big|huge)int")
_FINER = re.compile(r"(?i)bignum|numeric|(decimal|numeric)\((1[6-9]|[2-9]\d|\d{3,}),.*|.*_ns")
_ROWS_TO_COMPARE = 1_000_000


def merged_cells(
    engine: Engine, relation: Sql, columns: Mapping[str, tuple[Cell, str]]
) -> dict[str, tuple[str, str]]:
    """Two such cells for each column that has any, given its plan and its type."""
    wide = {name: cell for name, (cell, type_) in columns.items() if _WIDE_INTEGER.fullmatch(type_)}
    doubtful = [
        name for name, (cell, type_) in columns.items() if cell.spelling or _FINER.fullmatch(type_)
    ]
    if wide:
        (row,) = engine.run("data/parsing/huge", relation=relation, cells=list(wide.values()))
        doubtful += [name for place, name in enumerate(wide) if row[f"huge_{place}"]]
    merged = {}
    for batch in in_batches(doubtful):
        cells = [columns[name][0] for name in batch]
        for row in engine.run(
            "data/parsing/merged", relation=relation, cells=cells, first=_ROWS_TO_COMPARE
        ):
            merged[batch[row["place"]]] = row["one"], row["other"]
    return merged


def lost_precision(name: str, one: object, other: object) -> str:
    return (
        f"Column {name!r} loses precision: {one} and {other} count as equal, since numbers are "
        "compared to about 16 digits and times to the microsecond. To tell them apart, subtract "
        "a constant from the column, or give it as text."
    )

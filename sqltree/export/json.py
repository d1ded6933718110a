"""A model as one JSON document: its stored tables, as lists of rows."""

from __future__ import annotations

import json

from sqltree.core.fit import AnyFit
from sqltree.core.sketch import without_sketches
from sqltree.store.table_columns import Row, json_row
from sqltree.store.tables import model_tables

_HOLD_JSON = ("options", "reading", "target_reading", "oob", "known_levels", "share_of")


def to_json(fit: AnyFit) -> str:
    """The model's own row is the top level; each other table is a list under its short name."""
    tables = {name: [_plain(row) for row in rows] for name, rows in model_tables(fit).items()}
    (model,) = tables.pop("models")
    # Without its times, so that the same training gives the same document.
    items = sorted(without_sketches(fit.provenance).items())
    if origin := {item: x for item, x in items if item[-3:] != "_at"}:
        model["provenance"] = origin
    return json.dumps(model | tables, indent=2, ensure_ascii=False, allow_nan=False)


def _plain(row: Row) -> Row:
    return json_row(row) | {name: json.loads(row[name]) for name in _HOLD_JSON if row.get(name)}

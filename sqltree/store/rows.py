"""Reading and writing the rows of the stored tables through an engine."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.core.errors import DataError
from sqltree.engines.base import Engine
from sqltree.sql import identifier
from sqltree.store.table_columns import MODELS, Field, Row, Table, json_row

_ROWS_PER_INSERT = 20_000


@dataclass(frozen=True)
class Home:
    """The schema that holds the stored tables, and those of them that exist."""

    schema: tuple[str, ...] = ()
    tables: frozenset[str] = frozenset()


def find_home(engine: Engine, *, saving: bool = False) -> Home:
    """Where a SELECT would find the tables or, for `saving`, where a CREATE would put them."""
    found: dict[tuple[str, ...], set[str]] = {}
    for row in engine.run("store/tables"):
        if row["namespace"] and (row.get("is_current", True) or not saving):
            schema = tuple(filter(None, [row.get("catalog"), row["namespace"]]))
            found.setdefault(schema, set()).add(row["tableName"].lower())
    homes = [Home(schema, frozenset(tables)) for schema, tables in found.items()]
    return max(homes, key=lambda home: MODELS.stored_name in home.tables, default=Home())


def check_columns(engine: Engine, table: Table, fields: Sequence[Field]) -> None:
    """Name a missing column before a statement fails on it and aborts the caller's transaction."""
    whole = engine.render("engine/table", parts=[identifier(table.stored_name, engine.dialect)])
    present = {name.lower() for name, _ in engine.describe(whole)}
    for name in ("model", *(field.name for field in fields)):
        if name not in present:
            raise DataError(
                f"The table {table.stored_name} lacks the column {name!r}: it was altered, or "
                "sqltree did not make it. Restore it, or use another database."
            )


def read(engine: Engine, table: Table, model: str, fields: Sequence[Field]) -> list[Row]:
    check_columns(engine, table, fields)
    return engine.run("store/select", table=table.stored_name, model=model, fields=fields)


def write(engine: Engine, table: Table, model: str, rows: Sequence[Row]) -> None:
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        batch = [json_row(row) for row in rows[start : start + _ROWS_PER_INSERT]]
        engine.run(
            "store/insert",
            table=table.stored_name,
            model=model,
            fields=table.fields,
            rows=json.dumps(batch, separators=(",", ":")),
        )

"""Finding what is wrong with a model's rows before they are trusted."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqltree.store.formats import Format
from sqltree.store.table_columns import CHECKSUMS, NODES, Field, Row, Table

Tables = Mapping[str, Sequence[Row]]


def checksum_rows(format: Format, tables: Tables) -> list[Row]:
    """One row per column that loading reads. Neither row order nor the engine changes them."""
    checksums = []
    for table in format.tables:
        rows = in_key_order(table, tables[table.name])
        for field in table.loaded_fields if rows or not table.is_optional else ():
            cells = [_canonical(field, row[field.name]) for row in rows]
            checksums.append(
                {
                    "table_name": table.stored_name,
                    "column_name": field.name,
                    "n_rows": len(rows),
                    "checksum": _digest(cells),
                }
            )
    return checksums


def overall_checksum(checksums: Sequence[Row]) -> str:
    return _digest([row["checksum"] for row in in_key_order(CHECKSUMS, checksums)])


def grouped(rows: Sequence[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def in_key_order(table: Table, rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: _key(table, row))


def first_fault(format: Format, tables: Tables) -> str | None:
    """What is wrong, as a clause. Each check relies on those before it, so only one is named."""
    return next(_faults(format, tables), None)


def _faults(format: Format, tables: Tables) -> Iterator[str]:
    for table in (*format.tables, CHECKSUMS):
        yield from _empty_cells(table, tables[table.name])
        yield from _repeated_rows(table, tables[table.name])
    for tree_id, rows in (grouped(tables[NODES.name], "tree_id") or {0: []}).items():
        yield from (fault + f" in tree {tree_id}" * bool(tree_id) for fault in _broken_links(rows))
    yield from _changes(format, tables)


def _digest(cells: list[Any]) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def _key(table: Table, row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in table.key)


def _place(table: Table, row: Row) -> str:
    named = [f"{name} {row[name]!r}" for name in table.key if name != "tree_id" or row[name]]
    return ", ".join(named) or "the model"


def _canonical(field: Field, cell: Any) -> Any:
    if cell is None or field.type != "double":
        return cell
    # Adding 0.0 makes one value of 3 and 3.0, and of 0.0 and -0.0.
    return [None if x is None else x + 0.0 for x in cell] if field.is_list else cell + 0.0


def _empty_cells(table: Table, rows: Sequence[Row]) -> Iterator[str]:
    for name in (field.name for field in table.loaded_fields if not field.nullable):
        for row in rows:
            if row[name] is None:
                yield f"{table.stored_name}.{name} is NULL for {_place(table, row)}"


def _repeated_rows(table: Table, rows: Sequence[Row]) -> Iterator[str]:
    for key, count in Counter(_key(table, row) for row in rows).items():
        if count > 1:
            place = _place(table, dict(zip(table.key, key, strict=True)))
            yield f"{table.stored_name} has {count} rows for {place}"


def _broken_links(rows: Sequence[Row]) -> Iterator[str]:
    node_ids = {row["node_id"] for row in rows}
    for node_id in range(max(len(rows), 1)):
        if node_id not in node_ids:
            yield f"{NODES.stored_name} lacks node {node_id}"
    for row in rows:
        node_id, parent = row["node_id"], row["parent_id"]
        if parent not in (range(node_id) if node_id else [None]):
            yield f"in {NODES.stored_name}, node {node_id} cannot have parent_id {parent}"


def _changes(format: Format, tables: Tables) -> Iterator[str]:
    saved = {_key(CHECKSUMS, row): row for row in tables[CHECKSUMS.name]}
    emptied = {t.stored_name for t in format.tables if t.is_optional and not tables[t.name]}
    for (table, _), row in saved.items():
        if table in emptied:
            yield f"{table} has 0 of its rows, not {row['n_rows']:,}"
    for found in checksum_rows(format, tables):
        table, column = key = _key(CHECKSUMS, found)
        if key not in saved:
            yield f"{CHECKSUMS.stored_name} lacks the row for {table}.{column}"
        elif saved[key]["n_rows"] != found["n_rows"]:
            yield f"{table} has {found['n_rows']:,} of its rows, not {saved[key]['n_rows']:,}"
        elif saved[key]["checksum"] != found["checksum"]:
            yield f"{table}.{column} was changed after it was saved"

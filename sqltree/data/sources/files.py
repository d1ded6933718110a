"""Files of each format, as datasets."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from sqltree.core.columns import Column
from sqltree.core.errors import UsageError
from sqltree.core.secrecy import shown
from sqltree.data.flat import FlatDataset
from sqltree.data.sources.delimited import read_tables
from sqltree.data.sources.formats import read_json, read_parquet
from sqltree.data.sources.given import Files
from sqltree.data.sources.lakes import delta_rows
from sqltree.data.sources.paths import find_files
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.system.origin import Origin


def open_files(
    engine: DuckDBEngine, source: Files, scratch: Path, expected: Sequence[Column]
) -> FlatDataset:
    files = find_files(source.paths, scratch)
    label = f"{len(files)} files" if source.paths[1:] else shown(os.fspath(source.paths[0]))
    first, has_types = files[0], files[0].format in ("parquet", "delta")
    kind = first.format.title()
    if has_types and not source.shares_options and source != Files(source.paths):
        raise UsageError(f"{label} is {kind}, which takes no CSV options. Drop them.")
    if first.format in ("delta", "arff") and files[1:]:
        raise UsageError(f"Give one {kind} source at a time, not {label}.")
    rules = None if has_types else source.rules
    names: list[str] | None = None
    categories: Sequence[str] = []
    oddity = ""
    if first.format == "delta":
        rows = engine.register(delta_rows(first.store, first.path))
        query = engine.render("engine/table", parts=[rows])
    elif first.format == "parquet":
        query, names = read_parquet(engine, files)
    elif first.format == "json":
        query, names = read_json(engine, files, label)
    else:
        known = [column.name for column in expected]
        query, names, rules, categories, oddity = read_tables(
            engine, files, source.layout, source.rules, scratch, known
        )
    places = tuple(file.label for file in files)
    origin = Origin(label, places, oddity=oddity)
    if first.format == "delta":
        origin = Origin(label, tables=places)
    table = FlatDataset(
        engine, query, origin, names=names, rules=rules, categories=categories, expected=expected
    )
    table.slow_to_scan |= first.format == "delta" or any(file.store.filesystem for file in files)
    return table

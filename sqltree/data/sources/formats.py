"""Files of each format, as datasets."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from sqltree.core.columns import Column, folded
from sqltree.core.errors import DataError, EngineError, UsageError
from sqltree.data.dataset import Dataset
from sqltree.data.sources.delimited import read_arff, read_tables
from sqltree.data.sources.given import Files
from sqltree.data.sources.lakes import DeltaRows
from sqltree.data.sources.paths import DataFile, find_files, report_lacking
from sqltree.data.sources.stores import shown
from sqltree.engines.base import Engine
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.sql import Sql


def open_files(
    engine: DuckDBEngine, source: Files, scratch: Path, expected: Sequence[Column]
) -> Dataset:
    files = find_files(source.paths, scratch)
    label = f"{len(files)} files" if source.paths[1:] else shown(os.fspath(source.paths[0]))
    first, has_types = files[0], files[0].format in ("parquet", "delta")
    if has_types and source != Files(source.paths):
        raise UsageError(
            f"{label} is {first.format.title()}, which takes no CSV options. Drop them."
        )
    if first.format in ("delta", "arff") and files[1:]:
        raise UsageError(f"Give one {first.format.title()} source at a time, not {label}.")
    rules = None if has_types else source.rules
    names: list[str] | None = None
    categories: list[str] = []
    if first.format == "delta":
        rows = engine.register(DeltaRows(first.store.address(first.path)))
        query = engine.render("engine/table", parts=[rows])
    elif first.format == "parquet":
        query, names = _parquet(engine, files)
    elif first.format == "json":
        query = _json(engine, files, label)
    elif first.format == "arff":
        query, names, categories = read_arff(engine, first, source.layout, scratch)
    else:
        known = [column.name for column in expected]
        query, names, rules = read_tables(
            engine, files, source.layout, source.rules, scratch, known
        )
    paths = [file.path for file in files if file.store.is_local]
    table = Dataset(
        engine,
        query,
        label,
        names=names,
        files=paths,
        rules=rules,
        categories=categories,
        expected=expected,
    )
    table.slow_to_scan |= first.format == "delta" or len(paths) < len(files)
    return table


def _parquet(engine: DuckDBEngine, files: Sequence[DataFile]) -> tuple[Sql, list[str]]:
    for filesystem in {file.store.filesystem for file in files} - {None}:
        engine.connection.register_filesystem(filesystem)
    paths = [file.for_duckdb for file in files]
    partitioned = any(file.partitions for file in files)
    if odd := [file for file in files if file.partitions.keys() != files[0].partitions.keys()]:
        raise DataError(
            f"{files[0].label} and {odd[0].label} are not partitioned by the same columns. "
            "Give a pattern that matches one layout."
        )
    if partitioned:
        _check_outer_folders(engine, files[0], paths)
    query = engine.render("data/sources/parquet", paths=paths, partitioned=partitioned)
    names = [name for name, _ in engine.describe(query)]
    # DuckDB shows the second of Score and score as score_1, and a nameless column as C0.
    if files[1:] or any(re.search(r"_\d+$|^C0$", name) for name in names):
        own = _top_level_names(engine, paths)
        names[: len(own[0])] = own[0]
        report_lacking(files, own)
    return query, names


def _check_outer_folders(engine: Engine, file: DataFile, paths: Sequence[str]) -> None:
    """DuckDB lets a folder such as a=9 replace the column a, even above the folder given."""
    for folder in file.path.absolute().parts[:-1]:
        name, is_pair, _ = folder.partition("=")
        if is_pair and unquote(name) not in file.partitions:
            stored = engine.describe(
                engine.render("data/sources/parquet", paths=paths, partitioned=False)
            )
            if any(folded(own) == folded(name) for own, _ in stored):
                raise DataError(
                    f"The folder {folder} hides the column {name!r}. Rename the folder."
                )


def _top_level_names(engine: Engine, paths: Sequence[str]) -> list[list[str]]:
    names: list[list[str]] = []
    unread = nested = 0
    for field in engine.run("data/sources/parquet_names", paths=paths):
        if not unread and not nested:
            names.append([])
            unread = field["children"]
            continue
        if not nested:
            names[-1].append(field["name"])
            unread -= 1
        nested += field["children"] - (nested > 0)
    return names


def _json(engine: Engine, files: Sequence[DataFile], label: str) -> Sql:
    """Numbers and booleans keep their types. Strings, and mixtures, are read as CSV cells are."""

    def described(paths: list[str]) -> list[tuple[str, str]]:
        return engine.describe(engine.render("data/sources/json", paths=paths, columns=None))

    paths = [file.for_duckdb for file in files]
    try:
        found = described(paths)
    except EngineError as error:
        raise DataError(f"{label} is not a file of JSON records: {error}") from error
    if files[1:]:
        filled = [file for file in files if file.path.stat().st_size]
        with suppress(EngineError):  # a file without records has no columns to lack
            report_lacking(
                filled, [[name for name, _ in described([f.for_duckdb])] for f in filled]
            )
    columns = []
    for name, type_name in found:
        kind = engine.storage(type_name).kind
        as_text = type_name == "JSON" or kind in ("text", "date", "timestamp", "time")
        columns.append((name, "VARCHAR" if as_text else type_name))
    return engine.render("data/sources/json", paths=paths, columns=columns)

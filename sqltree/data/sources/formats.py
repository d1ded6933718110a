"""Parquet and JSON files, which DuckDB reads in place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb

from sqltree.core.errors import DataError, EngineError, SqltreeError
from sqltree.data.dataset import NUMERIC
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.spellings import TextRules
from sqltree.data.sources.paths import DataFile, report_lacking
from sqltree.engines.base import Engine, Row
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.sql import Sql
from sqltree.system.origin import Origin

_DECODING_ERRORS = (duckdb.Error, duckdb.InvalidInputException, duckdb.ConversionException)


def read_parquet(engine: DuckDBEngine, files: Sequence[DataFile]) -> tuple[Sql, list[str]]:
    for filesystem in {file.store.filesystem for file in files} - {None}:
        engine.connection.register_filesystem(filesystem)
    paths = [file.for_duckdb for file in files]
    scan = engine.render("data/sources/parquet", paths=paths)
    described = engine.describe(scan)
    own = [names := [name for name, _ in described]]
    # DuckDB shows the second of Score and score as score_1, and a nameless column as C0.
    if files[1:] or any(re.search(r"_\d+$|^C0$", name) for name in names):
        own = _top_level_names(iter(engine.run("data/sources/parquet_names", paths=paths)))
        names[: len(own[0])] = own[0]
    binary = [place for place, (_, type_name) in enumerate(described) if type_name == "BLOB"]
    texts = engine.run("data/sources/byte_texts", scan=scan, places=binary) if binary else []
    return _with_folders(engine, files, scan, names, own, [row["place"] for row in texts])


def _top_level_names(fields: Iterator[Row]) -> list[list[str]]:
    def children(field: Row) -> list[str]:
        names = []
        for _ in range(field["children"]):
            names.append((child := next(fields))["name"])
            children(child)
        return names

    return [children(root) for root in fields]


def read_json(engine: Engine, files: Sequence[DataFile], label: str) -> tuple[Sql, list[str]]:
    """Numbers and booleans keep their types. Strings, and mixtures, are read as CSV cells are."""

    def scan(files: Sequence[DataFile], columns: Mapping[str, str] | None = None) -> Sql:
        paths = [file.for_duckdb for file in files]
        return engine.render("data/sources/json", paths=paths, columns=columns)

    try:
        files = [f for f in files if engine.run("data/sources/first_json_value", path=f.for_duckdb)]
        if not files:
            raise DataError(f"There is no table in {label}: it is empty.")
        columns = dict(engine.describe(scan(files)))
        own = [list(dict(engine.describe(scan([f]))) if files[1:] else columns) for f in files]
    except EngineError as error:
        found = re.search(r'Malformed JSON in file ".*?([^/"]*)", .*?: ([^.]*)', str(error))
        cause = f"{found[1]} is malformed or cut short ({found[2]})" if found else str(error)
        cause = "it holds other values" if "non-record" in cause else cause.split(" Try ")[0]
        raise DataError(f"{label} is not a file of JSON records: {cause}") from error
    for name, type_name in columns.items():
        if type_name == "JSON" or engine.storage(type_name).kind not in (*NUMERIC, "boolean", None):
            columns[name] = "VARCHAR"
    return _with_folders(engine, files, scan(files, columns), list(columns), own)


def _with_folders(
    engine: Engine,
    files: Sequence[DataFile],
    scan: Sql,
    names: list[str],
    own: Sequence[Sequence[str]],
    decoded: Sequence[int] = (),
) -> tuple[Sql, list[str]]:
    """Adds the columns of folders such as dose=0.5, typed as the cells of a CSV file would be."""
    report_lacking(files, own)
    in_all = set.intersection(*({name.casefold() for name in held} for held in own))
    every = dict.fromkeys(name for file in files for name in file.partitions)
    added, folders = [name for name in every if name.casefold() not in in_all], []
    if mixed := [name for name in added if name.casefold() in map(str.casefold, names)]:
        raise DataError(f"{mixed[0]!r} is a folder, and a column of only some files. Rename one.")
    if added:
        cells = engine.render("data/sources/folders", files=files, names=added)
        table = FlatDataset(engine, cells, Origin("the folders"), names=added, rules=TextRules())
        rows = engine.fetch(typed := table.with_own_types())
        for name, type_name in engine.describe(typed):
            folders.append((type_name, [None if r[name] is None else str(r[name]) for r in rows]))
    columns = {"width": len(names), "decoded": decoded, "folders": folders}
    return engine.render("data/sources/scanned", scan=scan, **columns), names + added


@contextmanager
def naming_undecodable(dataset: FlatDataset) -> Iterator[None]:
    """DuckDB names no column that it cannot decode, so try each."""
    try:
        yield
    except SqltreeError as error:
        suspects = dataset.names if type(error.__context__) in _DECODING_ERRORS else ()
        for place, name in enumerate(suspects):
            try:
                rows = dataset.read([], with_inputs=True)
                dataset.engine.run("data/sources/every_cell", rows=rows, place=place)
            except SqltreeError as own:
                if str(own)[:40] == str(error)[:40]:
                    raise DataError(
                        f"Column {name!r} of {dataset.label} cannot be decoded. Exclude it, or "
                        f"write the file again with the default encodings and UTF-8 text. ({own})"
                    ) from error
        raise

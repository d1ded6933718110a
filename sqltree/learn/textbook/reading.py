"""How the short query reads the user's source, checked against how training reads it."""

from __future__ import annotations

import codecs
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import duckdb

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, EngineError, UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import NUMERIC, Dataset, TrainingData
from sqltree.data.parsing.cells import Cell
from sqltree.data.parsing.where import named_in
from sqltree.data.sources import Files, Stored
from sqltree.data.sources.given import as_paths
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.sql import Sql, literal, trusted

_EFFORTS = range(3)  # see `typed` in textbook/cells.sql
_JSON = {".json", ".jsonl", ".ndjson"}
_REMEDY = "Save the table as Parquet or as a plain UTF-8 CSV file, or give a pandas frame."


@dataclass(frozen=True)
class Origin:
    kind: str  # csv, json, parquet, table, query or frame
    parts: Sequence[Sql] = ()  # paths, or the parts of a table's name
    settings: Mapping[Sql, str | int | bool] = field(default_factory=dict)
    finds_numbers: bool = False  # or else all of a CSV file's columns are read as text


@dataclass(frozen=True)
class Reading:
    origin: Origin
    query: str | None  # the user's own, if that is the source
    retyped: Sequence[tuple[str, Cell, int]]  # the columns that cannot be taken as they are
    target: str
    amounts: Sequence[str]  # the weight and the frequency
    frequency: str | None
    others: Sequence[str] | None  # all but the features, if leaving them out gives their order


def enclosable(sql: str) -> Sql:
    """The user's SQL, safe to follow with a bracket."""
    return trusted(sql.strip() + "\n" * ("--" in sql))


def reading_of(source: object, table: Dataset, data: TrainingData, options: Options) -> Reading:
    engine = table.engine
    if not isinstance(engine, DuckDBEngine):
        raise UsageError(
            f"The short query is DuckDB's, and {table.label} is on a server. "
            "Give its rows as a file or a frame."
        )
    query = source.select if isinstance(source, Stored) and source.is_query else None
    features = [feature.name for feature in data.features]
    others = [name for name in table.names if name not in features]
    in_order = features == [name for name in table.names if name not in others]
    try:
        origin, retyped = _plainest(table, _origin(source, table, engine), query, data, options)
        reading = Reading(
            origin,
            query,
            retyped,
            data.target.name,
            [name for name in (options.weight, options.frequency) if name],
            options.frequency,
            others if in_order and not table.row_labels else None,
        )
        (picked,) = engine.run(
            "learn/textbook/picked",
            reading=reading,
            query=query and enclosable(query),
            where=options.where and enclosable(options.where),
        )
    except (EngineError, duckdb.Error) as error:
        raise DataError(
            f"A short query cannot read {table.label} as training does. {_REMEDY}"
        ) from error
    if picked["n"] != data.n_rows:
        raise DataError(
            f"A short query would find {picked['n']:,} rows in {table.label}, "
            f"not {data.n_rows:,}. {_REMEDY}"
        )
    return reading


def _origin(source: object, table: Dataset, engine: DuckDBEngine) -> Origin:
    if isinstance(source, str | os.PathLike | list | tuple):
        source = Files(as_paths(source))
    if isinstance(source, Stored):
        return Origin("query") if source.is_query else Origin("table", source.name_parts("duckdb"))
    if not isinstance(source, Files):
        engine.connection.register("frame", source)
        return Origin("frame")
    given = [os.path.expanduser(path) for path in source.paths]
    if not table.files or any("://" in path for path in given):
        raise UsageError(f"A short query reads local files, and not {table.label}. {_REMEDY}")
    first = table.files[0]
    paths = [
        literal(
            str(Path(path, "**", f"*{first.suffix}")) if Path(path).is_dir() else path, "duckdb"
        )
        for path in given
    ]
    if table.rules is None or _JSON.intersection(first.suffixes):
        return Origin("json" if table.rules else "parquet", paths)
    layout, delimiter = source.layout, table.rules.delimiter
    encoding = layout.encoding and codecs.lookup(layout.encoding).name
    settings = {
        "delim": None if delimiter == "," else delimiter,
        "skip": layout.skip,
        "header": None if layout.header else False,
        "encoding": {"iso8859-1": "latin-1", "cp1252": "latin-1", "utf-16": "utf-16"}.get(
            encoding or ""
        ),
    }
    return Origin("csv", paths, {Sql(k): v for k, v in settings.items() if v is not None})


def _plainest(
    table: Dataset, origin: Origin, query: str | None, data: TrainingData, options: Options
) -> tuple[Origin, list[tuple[str, Cell, int]]]:
    """The plainest way to read each column that gives the values that training has."""
    amounts = [Column(name, "number") for name in (options.weight, options.frequency) if name]
    filtered = table.columns(named_in(options.where or "", table.names)) if table.rules else []
    used = {c.name: c for c in (*filtered, *amounts, *data.features, data.target) if c}
    # Features pass through text anyway, but these are compared or added up as they are.
    need_types = {c.name for c in (*filtered, *amounts) if c and c.kind != "text"}
    need_types.update([data.target.name] * (data.target.kind in NUMERIC))
    expected = table.read([replace(column, levels=None) for column in used.values()])
    checks = [
        (place, column, table.cell_by_name(column), table.is_single_precision(column.name))
        for place, column in enumerate(used.values())
    ]

    def agreeing(origin: Origin, effort: int) -> set[int]:
        (same,) = table.engine.run(
            "learn/textbook/fingerprints",
            checks=checks,
            need_types={c.name for _, c, cell, _ in checks if cell.spelling} & need_types,
            source=origin,
            query=query and enclosable(query),
            expected=expected,
            effort=effort,
        )
        return {place for place, *_ in checks if same[f"same{place}"]}

    # Where DuckDB finds the numbers itself, a reader can add any threshold to the WHERE.
    if origin.kind == "csv" and any(column.kind in NUMERIC for column in used.values()):
        guessing = replace(origin, finds_numbers=True)
        with suppress(EngineError):  # it guesses from the first rows only
            if len(agreeing(guessing, 0)) == len(checks):
                return guessing, []
    retyped = []
    for effort in _EFFORTS:
        done = agreeing(origin, effort)
        retyped += [(c.name, cell, effort) for at, c, cell, _ in checks if effort and at in done]
        if not (checks := [check for check in checks if check[0] not in done]):
            return origin, retyped
    raise DataError(
        f"A short query would not read the column {checks[0][1].name!r} of {table.label} "
        f"as training does. {_REMEDY}"
    )

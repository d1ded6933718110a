"""What a user may give as data, and how each is opened."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sqltree.columns import Column
from sqltree.data.dataset import Dataset
from sqltree.data.typed import TypedTable
from sqltree.engines.connect import open_engine
from sqltree.errors import DataError
from sqltree.options import Resources
from sqltree.sql import identifier, trusted


@dataclass(frozen=True)
class Stored:
    text: str
    connection: object
    is_query: bool


def table(name, connection):
    return Stored(name, connection, False)


def query(sql, connection):
    return Stored(sql, connection, True)


def csv(path, *, delimiter=None, encoding=None, header=None, skip=None, decimal=None, thousands=None, date_format=None, missing=None):
    return path


@contextmanager
def open_source(source, resources=Resources(), *, expected: Sequence[Column] = ()) -> Iterator[Dataset]:
    with open_engine(source.connection if isinstance(source, Stored) else None, resources) as engine:
        if isinstance(source, Stored):
            parts = [identifier(p, engine.dialect) for p in source.text.split(".")]
            rows = trusted(source.text) if source.is_query else engine.render("read/table", parts=parts)
            yield TypedTable(engine, rows, "the query" if source.is_query else source.text)
        elif isinstance(source, str | os.PathLike):
            paths = sorted(glob.glob(str(source)))
            if not paths:
                raise DataError(f"There is no file {source}.")
            kind = "parquet" if paths[0].endswith("parquet") else "csv"
            rows = engine.render(f"read/{kind}", paths=paths, partitioned=False)
            yield TypedTable(engine, rows, str(source), files=[Path(p) for p in paths])
        else:
            if isinstance(source, duckdb.DuckDBPyRelation):
                source = source.to_arrow_table()
            yield TypedTable(engine, engine.render("read/table", parts=[engine.register(source)]), "the frame")

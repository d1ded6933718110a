"""Where a source lives. One of related tables lives where its parts do."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

import duckdb

from sqltree.core.errors import UsageError
from sqltree.data.relations.declared import Related
from sqltree.data.sources.given import Files, Stored
from sqltree.engines.addresses import is_address, is_postgres
from sqltree.engines.connect import comes_from


def subjects_of(source: object) -> Any:
    """The part of a source that gives its rows, their order and their own columns."""
    return source.source if isinstance(source, Related) else source


def parts_of(source: object) -> list[object]:
    tables = source.tables.values() if isinstance(source, Related) else ()
    return [subjects_of(source), *(table.source for table in tables)]


def is_spark_frame(source: object) -> bool:
    return comes_from(source, "pyspark") and hasattr(type(source), "sparkSession")


def home_of(source: object) -> object:
    """The database in which a source is read; None for a DuckDB of our own."""
    parts = parts_of(source)
    homes = [home for home in map(_own_home, parts) if home is not None]
    if not homes:
        return None
    guests = [part for part in parts if _own_home(part) is None]
    if not all(is_same_database(homes[0], home) for home in homes) or (
        guests and not (_is_duckdb(homes[0]) and all(map(_can_be_guest, guests)))
    ):
        raise UsageError(
            "Related tables must all be on one engine: files and frames, or the tables and queries "
            "of one connection. DuckDB's may be mixed with local files and frames in memory. Copy "
            "the smaller ones to where the others are."
        )
    return homes[0]


def on_connection(source: object, connection: object) -> object:
    """The source, with its tables and queries read through an open connection to their home."""
    if isinstance(source, Related):
        tables = {
            name: replace(table, source=on_connection(table.source, connection))
            for name, table in source.tables.items()
        }
        return replace(source, source=on_connection(source.source, connection), tables=tables)
    if isinstance(source, Stored) and source.connection is not None:
        return replace(source, connection=connection)
    return source


def is_same_database(one: object, other: object) -> bool:
    if isinstance(one, str | os.PathLike) and isinstance(other, str | os.PathLike):
        return os.path.realpath(one) == os.path.realpath(other)
    return one is other


def _own_home(part: Any) -> object:
    if is_spark_frame(part):
        return part.sparkSession
    return part.connection if isinstance(part, Stored) else None


def _is_duckdb(home: object) -> bool:
    is_file = isinstance(home, str | os.PathLike) and not (is_address(home) or is_postgres(home))
    return is_file or isinstance(home, duckdb.DuckDBPyConnection)


def _can_be_guest(part: object) -> bool:
    """A remote file would change the connection's settings, and a stream may be its own result."""
    paths = part.paths if isinstance(part, Files) else part
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    if isinstance(paths, list | tuple):
        return not any("://" in str(path) for path in paths)
    return not isinstance(part, duckdb.DuckDBPyRelation) and hasattr(part, "shape")

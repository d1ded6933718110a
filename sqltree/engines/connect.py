"""From what a user calls a database to an open engine."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

import duckdb

from sqltree.core.errors import UsageError
from sqltree.core.options import Resources
from sqltree.engines.addresses import is_address, is_postgres, unusable
from sqltree.engines.base import Engine
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.engines.duckdb_files import open_file
from sqltree.engines.duckdb_settings import scratch_settings, tuned

DEFAULT_RESOURCES = Resources()


def comes_from(thing: object, library: str) -> bool:
    """Tells without importing the library, which may be absent."""
    return any(kind.__module__.partition(".")[0] == library for kind in type(thing).__mro__)


@contextmanager
def open_engine(
    database: object, resources: Resources = DEFAULT_RESOURCES, *, write: bool = False
) -> Iterator[Engine]:
    """An engine on a connection, session, URL or database file, or in memory for None."""
    opened: AbstractContextManager[Engine]
    if comes_from(database, "psycopg") or is_postgres(database):
        from sqltree.engines.postgres import open_postgres

        opened = open_postgres(database, resources)
    elif comes_from(database, "pyspark"):
        from sqltree.engines.spark import open_spark

        opened = open_spark(database, resources)
    elif is_address(database):
        raise unusable(database)
    else:
        opened = open_duckdb(database, resources, write=write)
    with opened as engine:
        yield engine


@contextmanager
def open_duckdb(
    database: object, resources: Resources = DEFAULT_RESOURCES, *, write: bool = False
) -> Iterator[DuckDBEngine]:
    with ExitStack() as stack:
        if isinstance(database, duckdb.DuckDBPyConnection):
            connection = database
        elif database is None:
            connection = stack.enter_context(duckdb.connect(config=scratch_settings()))
        elif isinstance(database, str | os.PathLike):
            connection = stack.enter_context(open_file(Path(database).expanduser(), write))
        else:
            raise UsageError(
                "A database is a DuckDB file or connection, a PostgreSQL URL or connection, or a "
                f"Spark session, not a {type(database).__module__}.{type(database).__name__}."
            )
        engine = DuckDBEngine(connection)
        stack.enter_context(tuned(engine, resources))
        stack.callback(engine.close)
        yield engine

"""From what a user calls a database to an open engine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from sqltree.engines.base import Engine
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.options import Resources


@contextmanager
def open_engine(
    database: object,
    resources: Resources = Resources(),  # noqa: B008
    *,
    write: bool = False,
) -> Iterator[Engine]:
    """An engine on a connection, on a database file, or in memory for None."""
    with ExitStack() as stack:
        if isinstance(database, duckdb.DuckDBPyConnection):
            connection = database
        else:
            connection = stack.enter_context(
                duckdb.connect(str(database or ":memory:"), read_only=bool(database) and not write)
            )
            connection.execute("SET perfect_ht_threshold=20; SET enable_progress_bar=false")
            if resources.threads:
                connection.execute(f"SET threads={resources.threads}")
        engine = DuckDBEngine(connection)
        stack.callback(engine.close)
        yield engine

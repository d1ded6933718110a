"""DuckDB, in this process."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import duckdb

from sqltree.engines.base import Engine
from sqltree.errors import EngineError
from sqltree.sql import Sql


class DuckDBEngine(Engine):
    dialect = "duckdb"
    updates_in_place = True

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__()
        self.connection = connection

    def _run(self, statement: Sql) -> tuple[Sequence[str], Sequence[Sequence[Any]]]:
        try:
            result = self.connection.execute(statement)
            return [column[0] for column in result.description or ()], result.fetchall()
        except duckdb.Error as error:
            raise EngineError(str(error)) from error

    def describe(self, query: Sql) -> list[tuple[str, str]]:
        rows = self.run("engine/describe", query=query)
        return [(row["column_name"], row["column_type"]) for row in rows]

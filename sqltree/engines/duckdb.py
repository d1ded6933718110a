"""DuckDB, in this process."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from sqltree.engines.base import Engine, Storage
from sqltree.errors import EngineError
from sqltree.sql import Sql

_STORAGE = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+,0\)": Storage("integer"),
    r'DECIMAL\(\d+,\d+\)|BIGNUM|"?NULL"?': Storage("number"),
    r"FLOAT": Storage("number", 32),
    r"DOUBLE": Storage("number", 64),
    r"BOOLEAN": Storage("boolean"),
    r"VARCHAR( COLLATE \S+)?|UUID|ENUM\(.*\)": Storage("text"),
    r"DATE": Storage("date"),
    r"TIMESTAMP(TZ)?(_S|_MS|_NS| WITH TIME ZONE)?": Storage("timestamp"),
    r"TIME(_NS)?": Storage("time"),
}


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

    def storage(self, type_name: str) -> Storage:
        for pattern, storage in _STORAGE.items():
            if re.fullmatch(pattern, type_name, re.DOTALL):
                return storage
        return Storage(None)

    def register(self, frame: object) -> Sql:
        """Let queries read a frame in place, until `close`; return its name."""
        view = self.temporary_name("frame")
        self.connection.register(view.strip('"'), frame)
        return view

    @contextmanager
    def transaction(self) -> Iterator[None]:
        first, second = (self.run("engine/transaction_id") for _ in range(2))
        if first == second:
            yield
            return
        self.connection.begin()
        try:
            yield
        except BaseException:
            self.connection.rollback()
            raise
        self.connection.commit()

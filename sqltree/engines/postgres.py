"""PostgreSQL, through psycopg."""

from __future__ import annotations

import re
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from decimal import Decimal
from typing import Any
from weakref import WeakKeyDictionary

from sqltree.core.errors import EngineError, UsageError, missing_library
from sqltree.core.options import Resources
from sqltree.engines.addresses import POSTGRES_URL
from sqltree.engines.base import SQL_LOG, Storage, limit_in_bytes
from sqltree.engines.server import Server
from sqltree.sql import Sql

try:
    import psycopg
    from psycopg.pq import TransactionStatus
    from psycopg.rows import tuple_row
except ImportError:
    raise missing_library("'psycopg[binary]'", "PostgreSQL") from None

Connection = psycopg.Connection[Any]

# These hold for one statement at a time, so the connection is never left with them.
_SETTINGS = {
    "jit": "off",  # compiling a large CASE takes far longer than running it
    "enable_nestloop": "off",  # the planner takes the steps of a search for a row or two each
    "enable_mergejoin": "off",  # it would sort a work table
    "default_statistics_target": "5",  # ANALYZE then reads 1,500 rows
    "synchronize_seqscans": "off",  # predictions come in the table's own order
    "standard_conforming_strings": "on",
    "extra_float_digits": "3",
    "client_encoding": "UTF8",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "bytea_output": "hex",
    "array_nulls": "on",
    "quote_all_identifiers": "off",  # it would quote the names of types too
}
_WORK_MEMORY = "64MB"
_WORK_KILOBYTES = (64, 2**31 - 1)  # the least and the most that PostgreSQL accepts

_STORAGE = {
    r"smallint|integer|bigint": Storage("integer"),
    r"numeric\(\d+,0\)": Storage("integer", 64),  # it can hold NaN
    r"real": Storage("number", 32),
    r"double precision|numeric(\(.*\))?": Storage("number", 64),
    r"interval[^\[]*": Storage("number", is_duration=True),
    r"boolean": Storage("boolean"),
    r"text|uuid": Storage("text"),
    r"date": Storage("date"),
    r"timestamp(\(\d\))? without time zone": Storage("timestamp"),
    r"timestamp(\(\d\))? with time zone": Storage("timestamp", has_zone=True),
    r"time(\(\d\))? without time zone": Storage("time"),
}
# By SQLSTATE.
_REMEDIES = {
    "25006": (
        "PostgreSQL is read-only here, as a replica is. Training and evaluating need temporary "
        "tables and saving needs to write: connect to the primary."
    ),
    "25P02": "The connection's transaction has failed. Roll it back.",
    "42501": "The PostgreSQL user lacks a right. Have it granted, or connect as another user.",
    "54011": "That is more columns than PostgreSQL allows. Choose fewer with features or exclude.",
    "54000": "The rows are wider than PostgreSQL allows. Choose fewer with features or exclude.",
    "53100": "The PostgreSQL server's disk is full. Free some space, or read fewer rows.",
    "53200": "PostgreSQL ran out of memory or locks. Lower memory_limit, or commit first.",
    "57014": "PostgreSQL cancelled a statement. If it timed out, raise statement_timeout.",
    "22003": "A value is too large or small for PostgreSQL's arithmetic. Rescale its column.",
}

# A connection runs one transaction at a time, so the engines that share one take turns.
_TURNS: WeakKeyDictionary[Connection, threading.RLock] = WeakKeyDictionary()


@contextmanager
def open_postgres(database: object, resources: Resources) -> Iterator[PostgresEngine]:
    with ExitStack() as stack:
        if isinstance(database, str):
            database = stack.enter_context(_connect(database))
        if not isinstance(database, psycopg.Connection):
            raise UsageError(
                f"A {type(database).__name__} cannot be used. Give a URL or what "
                "psycopg.connect returns."
            )
        engine = PostgresEngine(database, resources)
        stack.callback(engine.close)
        yield engine


def _connect(address: str) -> Connection:
    """The library quotes an address that it cannot parse, so that error is never passed on."""
    address = re.sub(POSTGRES_URL, "postgresql://", address.strip())
    is_url = address.startswith("postgresql://")
    malformed = UsageError(
        "The PostgreSQL URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % in the password as %40, %2F or %25."
        if is_url
        else "The PostgreSQL connection string is malformed. Write host=HOST dbname=DATABASE "
        "user=USER password='PASSWORD', with quotes around any value that holds a space."
    )
    if re.match(r"\w+://[^/@]*[/@][^?]*@", address):
        raise malformed  # part of the password would be taken for the host
    try:
        return psycopg.connect(address, autocommit=True, fallback_application_name="sqltree")
    except psycopg.OperationalError as error:
        reason = str(error).splitlines()[0].removeprefix("connection failed: ")
    except (psycopg.Error, UnicodeError):
        reason = None
    if reason is None:
        raise malformed
    raise EngineError(f"Cannot connect to PostgreSQL. Check the URL and the server. ({reason})")


class PostgresEngine(Server):
    dialect = "postgres"
    stores_by_row = True

    def __init__(self, connection: Connection, resources: Resources) -> None:
        super().__init__()
        self.connection = connection
        self._turn = _TURNS.setdefault(connection, threading.RLock())
        least, most = _WORK_KILOBYTES
        kilobytes = limit_in_bytes(resources.memory_limit or _WORK_MEMORY) // 1024
        settings = _SETTINGS | {
            "work_mem": str(min(max(kilobytes, least), most)),
            "max_parallel_workers_per_gather": str((resources.threads or 1) - 1),
        }
        self._settings = settings
        self._spares: dict[Sql, Sql] = {}  # an empty twin of each table that is refilled
        self._first_reading = ExitStack()
        self._tune = self.render("engine/postgres_settings", settings=settings)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside the caller's transaction this is a savepoint, so a failure costs them nothing."""
        try:
            with self._turn:
                if self.connection.info.transaction_status == TransactionStatus.INERROR:
                    raise EngineError(_REMEDIES["25P02"])
                with self.connection.transaction():
                    yield
        except psycopg.Error as error:
            raise self._explained(error) from error

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        # At a stricter level, it would not see what those did for whom it waited.
        with self._isolated(repeatable=False):
            self.run("engine/postgres_lock")
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        return self._isolated(repeatable=True)

    @contextmanager
    def one_state(self) -> Iterator[None]:
        """Until the rows are in a temporary table. A longer transaction would keep the locks and
        the files of every work table. In the caller's own, it is their isolation level that holds.
        """
        with self._first_reading:
            with self._turn:
                if self.connection.info.transaction_status == TransactionStatus.IDLE:
                    self._first_reading.enter_context(self.snapshot())
            yield

    @property
    def keeps_state(self) -> bool:
        return bool(self.run("engine/postgres_read_only")[0]["is_read_only"])

    @contextmanager
    def _isolated(self, *, repeatable: bool) -> Iterator[None]:
        with self._turn:
            is_own = self.connection.info.transaction_status == TransactionStatus.IDLE
            with self.transaction():
                if is_own:
                    level = self.render("engine/postgres_isolation", repeatable=repeatable)
                    self.connection.execute(level.encode())
                yield

    @contextmanager
    def _cursor(self) -> Iterator[psycopg.Cursor[tuple[Any, ...]]]:
        """psycopg itself cancels a statement on the server at Ctrl-C."""
        with self._turn:
            is_nested = self.connection.info.transaction_status != TransactionStatus.IDLE
            with self.transaction(), psycopg.Cursor(self.connection, row_factory=tuple_row) as own:
                (found,) = own.execute(self._tune.encode(), prepare=False).fetchall()
                yield own
                if is_nested:  # else they end with the transaction
                    before = dict(zip(self._settings, found, strict=False))
                    restore = self.render("engine/postgres_settings", settings=before)
                    own.execute(restore.encode(), prepare=False)

    def _run(self, statement: Sql) -> tuple[Sequence[str], Sequence[Sequence[Any]]]:
        if "\0" in statement:
            raise EngineError("PostgreSQL cannot hold text with a NUL character. Remove it.")
        with self._cursor() as cursor:
            cursor.execute(statement.encode(), prepare=False)
            names = [column.name for column in cursor.description or ()]
            return names, [list(map(_plain, row)) for row in cursor] if names else []

    def _arrays(self, query: Sql) -> dict[str, Any]:
        import numpy as np

        with self._cursor() as cursor:
            rows = cursor.execute(query.encode(), prepare=False, binary=True).fetchall()
            names = [column.name for column in cursor.description or ()]
        columns = list(zip(*rows, strict=True)) or [()] * len(names)
        return {name: np.array(column) for name, column in zip(names, columns, strict=True)}

    def batches(self, query: Sql, size: int) -> Generator[Sequence[Sequence[Any]], None, None]:
        SQL_LOG.debug("%s", query)
        with self._cursor(), self.connection.cursor(self._prefix, row_factory=tuple_row) as cursor:
            cursor.execute(query.encode())
            while batch := cursor.fetchmany(size):
                yield batch

    def describe(self, query: Sql) -> list[tuple[str, str]]:
        with self._cursor() as cursor:
            cursor.execute(self.render("engine/first", rows=query, count=0).encode(), prepare=False)
            names, result = [column.name for column in cursor.description or ()], cursor.pgresult
            assert result is not None
            types = [(result.ftype(place), result.fmod(place)) for place in range(len(names))]
        if not names:
            raise EngineError("it has no columns")
        rows = self.run("engine/postgres_types", types=types)
        return [(name, row["type_name"]) for name, row in zip(names, rows, strict=True)]

    def storage(self, type_name: str) -> Storage:
        fitting = (found for pattern, found in _STORAGE.items() if re.fullmatch(pattern, type_name))
        return next(fitting, Storage(None))

    def materialise(self, query: Sql, purpose: str) -> Sql:
        table = super().materialise(query, purpose)
        self._first_reading.close()
        self.run("engine/analyze", table=table)  # nothing else ever measures a temporary table
        return table

    def refill(self, table: Sql, query: Sql) -> Sql:
        """Two tables take turns. In an open transaction, every new one would keep its locks."""
        if spare := self._spares.pop(table, None):
            self.run("engine/insert", table=spare, query=query)
        else:
            spare = self.materialise(query, "spare")
        self._spares[spare] = table
        self._empty(table)
        return spare

    def drop(self, *tables: Sql) -> None:
        spares = [self._spares.pop(table) for table in tables if table in self._spares]
        super().drop(*dict.fromkeys([*tables, *spares]))

    def _empty(self, table: Sql) -> None:
        """Under a savepoint, the rows would stay on disk until the caller's transaction ends."""
        statement = self.render("engine/truncate", table=table)
        if self.connection.info.transaction_status != TransactionStatus.INTRANS:
            self.fetch(statement)
            return
        SQL_LOG.debug("%s", statement)
        try:
            with self._turn:
                self.connection.execute(statement.encode(), prepare=False)
        except psycopg.Error as error:
            raise self._explained(error) from error

    def close(self) -> None:
        # The server itself removes what a lost connection or a failed transaction made.
        with suppress(EngineError):
            super().close()

    def _explained(self, error: psycopg.Error) -> EngineError:
        gist = " ".join((error.diag.message_primary or str(error)).split())[:300]
        if self.connection.closed:
            return EngineError(
                f"The connection to PostgreSQL is closed or was lost. Connect again. ({gist})"
            )
        remedy = _REMEDIES.get(error.sqlstate or "")
        return EngineError(f"{remedy} ({gist})" if remedy else gist)


def _plain(value: object) -> object:
    """A sum of integers arrives as a Decimal."""
    return int(value) if isinstance(value, Decimal) and value.as_tuple().exponent == 0 else value

"""DuckDB, in this process."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import duckdb

from sqltree.core.errors import DataError, EngineError, SqltreeError
from sqltree.engines.base import SQL_LOG, Engine, Storage
from sqltree.engines.duckdb_plans import files_in, query_origin
from sqltree.sql import Sql, identifier, render
from sqltree.system.files import cannot_write, cannot_write_scratch
from sqltree.system.origin import Origin

_STORAGE = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+,0\)": Storage("integer"),
    r'DECIMAL\(\d+,\d+\)|BIGNUM|"?NULL"?': Storage("number"),
    r"FLOAT": Storage("number", 32),
    r"DOUBLE": Storage("number", 64),
    r"INTERVAL": Storage("number", is_duration=True),
    r"BOOLEAN": Storage("boolean"),
    r"VARCHAR( COLLATE \S+)?|UUID|ENUM\(.*\)": Storage("text"),
    r"DATE": Storage("date"),
    r"TIMESTAMP(_S|_MS|_NS)?": Storage("timestamp"),
    r"TIMESTAMP(TZ)?(_S|_MS|_NS| WITH TIME ZONE)?": Storage("timestamp", has_zone=True),
    r"TIME(_NS)?": Storage("time"),
}
_VECTORS = 64  # of 2,048 rows each, to fetch at once
LOCKED = "Could not set lock|being used by another process"
_REMEDIES = {
    "max_temp_directory_size|failed to offload": (
        "DuckDB ran out of room for its spill files. Free some disk space, point TMPDIR at a "
        "larger disk, or raise memory_limit."
    ),
    "^Out of Memory": "DuckDB ran out of memory. Raise memory_limit, or use fewer threads.",
    LOCKED: "The database is locked by another program. Close it there, and try again.",
    "No space left": "The disk is full. Free some space, and try again.",
    "read-only mode": "The database is open read-only. Use a connection that can write.",
    "Current transaction is aborted": "The connection's transaction has failed. Roll it back.",
}
# A write in the background reports its failure as JSON, with the quotes escaped.
_FAILED_WRITE = r'Could not (write|fsync|truncate) file \\?"(?P<path>.*?)\\?": (?P<reason>[\w /-]+)'
_DAMAGED_PARQUET = (
    "magic bytes|too small to be a Parquet|TProtocolException|Footer length|bytes outside file"
)

# A connection holds one result at a time, so the engines that share one take turns.
_TURNS: WeakKeyDictionary[duckdb.DuckDBPyConnection, threading.RLock] = WeakKeyDictionary()


def turn_on(connection: duckdb.DuckDBPyConnection) -> threading.RLock:
    return _TURNS.setdefault(connection, threading.RLock())


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what DuckDB raises into a one-line error, and Ctrl-C back into KeyboardInterrupt."""
    try:
        yield
    except duckdb.InterruptException as error:
        if "execution time" in str(error):
            raise EngineError("DuckDB stopped a statement. Raise max_execution_time.") from error
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        if "KeyboardInterrupt" in str(error):  # raised inside a scan of a Python object
            raise KeyboardInterrupt from None
        raise _explained(error) from None  # it quotes the statement, with any secret in it
    except RuntimeError as error:
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def _explained(error: duckdb.Error) -> SqltreeError:
    whole = re.sub(r"^.*reading the stream registered as '\w+' failed: ", "", str(error))
    if failed := re.search(_FAILED_WRITE, whole):
        return _write_failure(failed["path"], failed["reason"])
    gist = " ".join(re.split(r"\n\n|\nLINE \d", whole)[0].split())
    if "sqltree_c" in gist:  # our own names for the columns mean nothing to the user
        gist = re.split(r" Candidate bindings", gist)[0]
    for pattern, remedy in _REMEDIES.items():
        if re.search(pattern, whole):
            holder = gist.partition(". However")[0].partition(". See also")[0]
            return EngineError(f"{remedy} ({holder})" if "lock" in pattern else remedy)
    if cut := re.search(r'not read enough bytes from file "(.*?)"', gist):
        return DataError(f"{cut[1]} is cut short or damaged. Restore it, or write it again.")
    if other := re.search(r'"(.*?)" exists, but it is not a valid DuckDB', gist):
        return DataError(f"{other[1]} is not a valid DuckDB database. Choose another file.")
    if taken := re.search(r'(Table|View) with name "(.*)" already exists', gist):
        return EngineError(
            f"{taken[1]} {taken[2]!r} already exists. Choose another name, or drop it."
        )
    if re.search(_DAMAGED_PARQUET, whole):
        return DataError(f"A Parquet file is cut short or damaged; write it again. ({gist[:300]})")
    return EngineError(gist[:500])


def _write_failure(path: str, reason: str) -> EngineError:
    if "duckdb_temp_" in path:
        return cannot_write_scratch(reason)
    return cannot_write(path.removesuffix(".wal"), reason)


def relation_origin(relation: duckdb.DuckDBPyRelation, label: str) -> Origin:
    with plain_errors():
        sql, plan = relation.sql_query(), relation.explain(format="json")
    ask = partial(_ask, relation)
    return query_origin(ask, sql, plan, label, has_own_streams=False, trusts_sorts=True)


@contextmanager
def on_one_thread(relation: duckdb.DuckDBPyRelation) -> Iterator[None]:
    threads = partial(render, "engine/set", "duckdb", name=Sql("threads"), session=False)
    before = _ask(relation, render("engine/settings", "duckdb", names=["threads"]))
    _ask(relation, threads(value=1))
    try:
        yield
    finally:
        _ask(relation, threads(value=before))


def _ask(relation: duckdb.DuckDBPyRelation, statement: Sql) -> Any:
    """A statement's one cell, if any. A relation does not give away its connection."""
    with plain_errors():
        answer: Any = relation.query("sqltree_relation", statement)
        return next((row[0] for row in answer.fetchall()), None)


class DuckDBEngine(Engine):
    dialect = "duckdb"
    updates_in_place = True

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__()
        self.connection = connection
        self._turn = turn_on(connection)
        self._frames: list[str] = []
        self.may_reorder = False  # whether the session's setting for row order is ours to change

    def _run(self, statement: Sql) -> tuple[Sequence[str], Sequence[Sequence[Any]]]:
        with self._turn, plain_errors():
            result = self.connection.execute(statement)
            return [column[0] for column in result.description or ()], result.fetchall()

    def _arrays(self, query: Sql) -> dict[str, Any]:
        with self._turn, plain_errors():
            return self.connection.execute(query).fetchnumpy()

    def frames(self, query: Sql, names: Sequence[str]) -> Generator[Any]:
        SQL_LOG.debug("%s", query)
        with self._turn, plain_errors():
            rows = self.connection.execute(query)
            yield rows.fetch_df_chunk(_VECTORS)
            while len(frame := rows.fetch_df_chunk(_VECTORS)):
                yield frame

    @property
    def embedded(self) -> DuckDBEngine:
        return self

    def describe(self, query: Sql) -> list[tuple[str, str]]:
        rows = self.run("engine/describe", query=query)
        return [(row["column_name"], row["column_type"]) for row in rows]

    def value(self, query: Sql) -> Any:
        """The one cell of a query."""
        return self.run("engine/value", query=query)[0]["value"]

    def origin(self, query: Sql, label: str) -> Origin:
        plan = self.run("engine/plan", query=query)[-1]["explain_value"]
        origin = query_origin(
            self.value, query, plan, label, has_own_streams=bool(self._frames), trusts_sorts=False
        )
        return replace(origin, files_in=self._files_in)

    def _files_in(self, folder: str) -> list[str]:
        with self.connection.cursor() as side:  # a refusal would end our transaction
            return files_in(DuckDBEngine(side).value, folder)

    def has_table(self, parts: Sequence[Sql]) -> bool:
        """Asks the catalog, since any error would end an open transaction."""
        return bool(self.run("engine/duckdb_table", parts=parts))

    def storage(self, type_name: str) -> Storage:
        for pattern, storage in _STORAGE.items():
            if re.fullmatch(pattern, type_name, re.DOTALL):
                return storage
        return Storage(None)

    @property
    def memory_bytes(self) -> int | None:
        (settings,) = self.run("engine/settings", names=["memory_limit"])
        size = re.fullmatch(r"([\d.]+) ([KMGT]?)(iB|bytes?)", settings["memory_limit"])
        return size and int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " "))

    def materialise_in_any_order(self, query: Sql, purpose: str) -> Sql:
        if not self.may_reorder:
            return self.materialise(query, purpose)
        with self._turn:
            try:
                self._keep_order(False)
                return self.materialise(query, purpose)
            finally:
                with suppress(EngineError):  # in a failed transaction, it is left to `one_state`
                    self._keep_order(None)

    def _keep_order(self, value: bool | None) -> None:
        self.run("engine/set", name=Sql("preserve_insertion_order"), value=value, session=True)

    def rewrite(self, table: Sql, query: Sql) -> Sql:
        self.run("engine/materialise", table=table, query=query, replaces=True)
        return table

    def revise(
        self, table: Sql, changes: Sequence[Mapping[Sql, Sql]], are_light: bool = False
    ) -> Sql:
        for change in changes:
            self.run("engine/update", table=table, change=change)
        return table

    def register(self, frame: object, name: str | None = None) -> Sql:
        """Let queries read a frame in place, until `close`; return its name."""
        name = name or f"{self._prefix}_frame_{next(self._serial)}"
        with self._turn, plain_errors():
            self.connection.register(name, frame)
        self._frames.append(name)
        return identifier(name, self.dialect)

    def release_frames(self) -> None:
        with self._turn:
            while self._frames:
                self.connection.unregister(self._frames.pop())

    @contextmanager
    def counter(self) -> Iterator[tuple[str, Callable[[], int]]]:
        """The name of a sequence for `nextval`, and what tells, once, how often that was called."""
        name = f"{self._prefix}_counter_{next(self._serial)}"
        step = partial(self.run, "engine/counter", name=name)
        step(step="create")
        try:
            yield name, lambda: step(step="read")[0]["next"] - 1
        finally:
            with suppress(EngineError):
                step(step="drop")

    def in_transaction(self) -> bool:
        with self._turn:
            return self.run("engine/transaction_id") == self.run("engine/transaction_id")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._turn, plain_errors():
            if self.in_transaction():
                yield
                return
            self.connection.begin()
            try:
                yield
            except BaseException:
                self.connection.rollback()
                raise
            self.connection.commit()

    def snapshot(self) -> AbstractContextManager[None]:
        return self.transaction()

    @contextmanager
    def one_state(self) -> Iterator[None]:
        with self._turn:
            try:
                with self.transaction():
                    yield
            finally:
                if self.may_reorder:
                    self._keep_order(None)

    @property
    def keeps_state(self) -> bool:
        return True

    def drop(self, *tables: Sql) -> None:
        with suppress(EngineError):  # a failed transaction's refusal would hide what made it fail
            super().drop(*tables)

    def close(self) -> None:
        # Only a failed transaction refuses, and its rollback removes all of this.
        with self._turn, suppress(EngineError, duckdb.Error):
            super().close()
            self.release_frames()

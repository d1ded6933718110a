"""What every engine does: run statements, and keep track of its temporary tables."""

from __future__ import annotations

import logging
import re
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from sqltree.core.columns import Kind
from sqltree.core.errors import EngineError, UsageError, notice
from sqltree.core.secrecy import without_secrets
from sqltree.sql import Dialect, Sql, identifier, render, render_often, trusted
from sqltree.system.origin import Origin

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from sqltree.engines.duckdb import DuckDBEngine

# Every statement is logged here at DEBUG level; `--show-sql` listens.
SQL_LOG = logging.getLogger("sqltree.sql")


def _mask(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_secrets(record.getMessage()), None
    return True


SQL_LOG.addFilter(_mask)

Row = dict[str, Any]
Numbers = Mapping[str, float | None]  # a row of a small table that the driver makes

_WRITERS = threading.RLock()


def limit_in_bytes(limit: str) -> int:
    size = re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:B|BYTES|([KMGT])(I?B)?)\s*", str(limit).upper())
    if not size:
        raise UsageError(f"memory_limit must be a size such as '4GB', not {limit!r}.")
    step = 1024 if size[3] == "IB" else 1000
    return int(float(size[1]) * step ** " KMGT".index(size[2] or " "))


@dataclass(frozen=True)
class Storage:
    """What one of an engine's column types means."""

    kind: Kind | None  # None for what no tree can split on: lists, structs, bytes
    float_bits: int = 0  # 32 or 64 for the types that can hold NaN and infinities
    is_duration: bool = False
    has_zone: bool = False


class Engine(ABC):
    dialect: ClassVar[Dialect]
    # Whether changing one column in place is cheaper than writing the table again.
    updates_in_place: ClassVar[bool] = False
    # Whether a scan reads whole rows, whichever columns it needs.
    stores_by_row: ClassVar[bool] = False
    # Whether every statement costs so much that all columns are best counted in one GROUP BY.
    counts_in_one_pass: ClassVar[bool] = False
    # Up to here, joining a narrow table to a wide one is cheaper than keeping them as one.
    most_rows_to_join: ClassVar[int] = 30_000

    def __init__(self) -> None:
        self._prefix = f"sqltree_{secrets.token_hex(4)}"
        self._serial = count()
        self._temporary: list[Sql] = []
        self._columns: dict[Sql, list[Sql]] = {}  # of the tables that are being revised
        self.set_aside: dict[str, str] = {}  # settings, each with a pattern of the SQL it affects

    @abstractmethod
    def _run(self, statement: Sql) -> tuple[Sequence[str], Sequence[Sequence[Any]]]:
        """Run one statement; return the column names and all rows, or raise a SqltreeError."""

    @abstractmethod
    def describe(self, query: Sql) -> list[tuple[str, str]]:
        """The name and the engine's type of each column, without running the query."""

    def has_table(self, parts: Sequence[Sql]) -> bool:
        """Whether a table or view of this qualified name can be read."""
        try:
            self.describe(self.render("engine/table", parts=parts))
        except EngineError:
            return False
        return True

    @abstractmethod
    def storage(self, type_name: str) -> Storage:
        """The meaning of a type that `describe` gave."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Keep all of the block's changes or none. It joins a transaction that is open."""

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """A transaction for which others of its kind wait, where they would conflict."""
        with _WRITERS, self.transaction():
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        """The block's queries see no change that an `exclusive` block makes meanwhile."""
        return self.exclusive()

    def one_state(self) -> AbstractContextManager[None]:
        """The block reads its sources as they were at its start, as far as the engine can."""
        return nullcontext()

    @property
    def keeps_state(self) -> bool:
        """Whether `one_state` lasts to the end. If not, rows that are read often need a copy."""
        return False

    def callers_sql(self, text: str) -> Sql:
        """SQL that the user wrote, with a notice if their session would read it otherwise."""
        for setting, sign in self.set_aside.items():
            if re.search(sign, text, re.IGNORECASE):
                notice(
                    f"The connection's {setting} is set aside while sqltree works, also in your "
                    "own SQL. If that relies on it, put the rows in a table first."
                )
        return trusted(text)

    def origin(self, query: Sql, label: str) -> Origin:
        """What the engine can tell of a query's files and order, without running it."""
        return Origin(label)

    def batches(self, query: Sql, size: int) -> Generator[Sequence[Sequence[Any]], None, None]:
        """The rows of a query in order. A server sends only `size` of them at a time."""
        if rows := self._run(query)[1]:
            yield rows

    def frames(self, query: Sql, names: Sequence[str]) -> Generator[pd.DataFrame]:
        """The rows of a query that has these columns, in one pandas frame or more."""
        import pandas as pd

        yield pd.DataFrame(self.fetch(query), columns=list(names))

    def frame(self, query: Sql) -> Any:
        """The query, yet to be run, as one of the frames that the engine takes for a source."""
        raise NotImplementedError

    @property
    def embedded(self) -> DuckDBEngine | None:
        """Itself, if it runs in this process, and so can write files and hand over rows cheaply."""
        return None

    @property
    def memory_bytes(self) -> int | None:
        """The memory that one statement may use, where the engine states a limit."""
        return None

    def render(self, template: str, /, **context: object) -> Sql:
        return render(template, self.dialect, **context)

    def render_often(self, template: str, /, **context: Hashable) -> Sql:
        """As `render`, for a template that only places the `Sql` that it is given."""
        return render_often(template, self.dialect, **context)

    def staged(
        self, folder: str, stages: Sequence[str], result: str = "", /, **context: Hashable
    ) -> Sql:
        """One query of the templates `stages`. It yields `result`, by default the last stage."""
        paths = tuple(f"{folder}/{stage}.sql" for stage in stages)
        name = identifier(result or stages[-1].partition("/")[0], self.dialect)
        return self.render_often("engine/stages", stages=paths, result=name, **context)

    def subquery(self, query: Sql) -> Sql:
        return self.render("engine/subquery", query=query)

    def inline(self, rows: Sequence[Numbers], doubles: Collection[str] = ()) -> Sql:
        """A query for `rows`. Its columns are integers, but for those named in `doubles`."""
        columns: list[tuple[Sql, bool, list[float | None], bool]] = []
        for name in rows[0]:
            values = [row[name] for row in rows]
            is_constant = bool(columns) and values.count(values[0]) == len(values)
            columns.append(
                (identifier(name, self.dialect), name not in doubles, values, is_constant)
            )
        return self.render("engine/inline", columns=columns)

    def lookup(self, rows: Sequence[Numbers], doubles: Collection[str] = ()) -> Sql:
        """`rows` for the macro `look_up`, which finds them by their `address`, a small number."""
        return self.inline(rows, doubles)

    @property
    def scorer(self) -> Engine:
        """The DuckDB that scores what this engine counts."""
        return self

    def to_scorer(self, query: Sql, undo: ExitStack) -> Sql:
        """The scorer's query for the rows of this one, which are numbers. It holds until `undo`."""
        return query

    def from_scorer(self, query: Sql) -> Sql:
        """A `lookup` of the rows of the scorer's query."""
        return query

    def fetch(self, statement: Sql) -> list[Row]:
        SQL_LOG.debug("%s", statement)
        names, rows = self._run(statement)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def arrays(self, query: Sql) -> dict[str, NDArray[Any]]:
        """Many rows of numbers, none of them NULL, by column."""
        SQL_LOG.debug("%s", query)
        return self._arrays(query)

    @abstractmethod
    def _arrays(self, query: Sql) -> dict[str, NDArray[Any]]: ...

    def run(self, template: str, /, **context: object) -> list[Row]:
        return self.fetch(self.render(template, **context))

    def temporary_name(self, purpose: str) -> Sql:
        return identifier(f"{self._prefix}_{purpose}_{next(self._serial)}", self.dialect)

    def materialise(self, query: Sql, purpose: str) -> Sql:
        """Keep a query's rows in a temporary table until `drop` or `close`; return its name."""
        table = self.temporary_name(purpose)
        self._temporary.append(table)
        self.run("engine/materialise", table=table, query=query)
        return table

    def materialise_in_any_order(self, query: Sql, purpose: str) -> Sql:
        """Quicker for many rows, on an engine that would take trouble to keep their order."""
        return self.materialise(query, purpose)

    def set_by(self, query: Sql, undo: ExitStack) -> Sql:
        """A table of many rows that the next statement reads, and others may, until `undo`."""
        table = self.materialise_in_any_order(query, "rows")
        undo.callback(self.drop, table)
        return table

    def rewrite(self, table: Sql, query: Sql) -> Sql:
        """Keep a query's rows in place of a temporary table that it may read; return the name."""
        new = self.materialise(query, "rewritten")
        self.drop(table)
        return new

    def refill(self, table: Sql, query: Sql) -> Sql:
        """As `rewrite`, for rows of the same columns, and cheap however often it is done."""
        return self.rewrite(table, query)

    def revise(
        self, table: Sql, changes: Sequence[Mapping[Sql, Sql]], are_light: bool = False
    ) -> Sql:
        """Set columns of a temporary table to expressions, change after change; return its name.

        Light changes may be worked out anew whenever the table is read.
        """
        if table not in self._columns:
            described = self.describe(self.render("engine/union", tables=[table]))
            self._columns[table] = [Sql(name) for name, _ in described]
        columns = self._columns.pop(table)
        query = self.render("engine/revised", table=table, columns=columns, changes=changes)
        table = (self._overlay if are_light else self.refill)(table, query)
        self._columns[table] = columns
        return table

    def _overlay(self, table: Sql, query: Sql) -> Sql:
        """As `refill`, for a query that only changes columns, at little cost."""
        return self.refill(table, query)

    def drop(self, *tables: Sql) -> None:
        for table in tables:
            self.run("engine/drop", table=table)
            self._temporary.remove(table)

    def drop_all_but(self, *kept: Sql) -> None:
        self.drop(*(table for table in self._temporary if table not in kept))

    def close(self) -> None:
        """Leave the database as it was found, even if Ctrl-C comes only now."""
        try:
            self.drop(*self._temporary)
        except KeyboardInterrupt:
            self.drop(*self._temporary)
            raise

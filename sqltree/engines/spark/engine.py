"""What both kinds of session do alike, through pyspark's public interface."""

from __future__ import annotations

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from itertools import islice
from typing import Any, ClassVar, TypeVar

from pyspark.sql import DataFrame, SparkSession

from sqltree.core.errors import EngineError
from sqltree.engines.base import SQL_LOG, Numbers, Storage
from sqltree.engines.server import Server
from sqltree.engines.spark.errors import plain_errors
from sqltree.engines.spark.settings import FEW_ROWS, MISREADING, SETTINGS, borrowed, for_few_rows
from sqltree.sql import Sql

T = TypeVar("T")

_MOST_OVERLAYS = 6  # of a table of few rows, before it is written again
_STORAGE = {
    r"(tiny|small|big)?int|decimal\(\d+,0\)": Storage("integer"),
    r"decimal\(\d+,\d+\)|void": Storage("number"),
    r"float": Storage("number", 32),
    r"double": Storage("number", 64),
    r"interval (day|hour|minute|second).*": Storage("number", is_duration=True),
    r"boolean": Storage("boolean"),
    r"(string|(var)?char\(\d+\))( collate \w+)?": Storage("text"),
    r"date": Storage("date"),
    r"timestamp": Storage("timestamp", has_zone=True),
    r"timestamp_ntz": Storage("timestamp"),
}


class SparkEngine(Server):
    dialect = "spark"
    counts_in_one_pass = True
    most_rows_to_join = 0
    settings: ClassVar[Mapping[str, str]] = SETTINGS

    def __init__(self, spark: SparkSession) -> None:
        super().__init__()
        self.spark = spark
        self._frames: dict[Sql, DataFrame] = {}  # the caller's, by the names of their views
        self._sizes: dict[Sql, int] = {}
        self._releases: dict[Sql, ExitStack] = {}  # what frees each temporary table's blocks
        self._n_overlays: dict[Sql, int] = {}

    @abstractmethod
    def frame(self, query: Sql) -> DataFrame:
        """The query, yet to be run. It outlives the engine if it reads no materialised table."""

    @abstractmethod
    def _count_cores(self) -> int: ...

    @abstractmethod
    def _cancellable(self, action: Callable[[], T]) -> T:
        """The action's result. Ctrl-C ends its jobs."""

    @abstractmethod
    def _checkpoint(self, frame: DataFrame, release: ExitStack) -> tuple[DataFrame, int]:
        """Keep the frame's rows until `release`, and count them."""

    @contextmanager
    def tuned(self) -> Iterator[None]:
        with borrowed(self.spark, self.settings, self._count_cores) as found:
            self.set_aside = {
                name: sign
                for name, sign in MISREADING.items()
                if str(found.get(name)).lower() == "true"
            }
            yield

    def _run(self, statement: Sql) -> tuple[Sequence[str], Sequence[Sequence[Any]]]:
        rows = self._act_on(statement, lambda frame: frame.collect())
        return rows[0].__fields__ if rows else (), rows

    def _act_on(self, statement: Sql, action: Callable[[DataFrame], T]) -> T:
        sizes = [size for table, size in self._sizes.items() if table in statement]
        are_few = sizes and sum(sizes) <= FEW_ROWS
        with for_few_rows(self.spark) if are_few else nullcontext(), plain_errors():
            return self._cancellable(lambda: action(self.spark.sql(statement)))

    def batches(self, query: Sql, size: int) -> Generator[Sequence[Sequence[Any]], None, None]:
        SQL_LOG.debug("%s", query)
        with plain_errors():
            rows = self.spark.sql(
                query
            ).toLocalIterator()  # the driver holds one partition at a time
            while batch := list(map(tuple, islice(rows, size))):
                yield batch

    def describe(self, query: Sql) -> list[tuple[str, str]]:
        with plain_errors():
            return self.spark.sql(self.render("engine/first", rows=query, count=0)).dtypes

    def storage(self, type_name: str) -> Storage:
        fitting = (found for pattern, found in _STORAGE.items() if re.fullmatch(pattern, type_name))
        return next(fitting, Storage(None))

    def transaction(self) -> AbstractContextManager[None]:
        """Spark has none: its callers order their changes so that half of them show nothing."""
        return nullcontext()

    def register(self, frame: DataFrame) -> Sql:
        """Let queries read the caller's frame, until `close`; return its name."""
        # A view's names must differ, and a frame's need not. The filter makes it a plan of its
        # own: dropping a view uncaches every frame that has the same plan.
        renamed = frame.toDF(*(f"c{n}" for n in range(len(frame.columns)))).where("true")
        view = self._new_table("frame")
        self._frames[view] = renamed
        renamed.createTempView(view.strip("`"))
        return view

    def _new_table(self, purpose: str) -> Sql:
        """Noted before it exists, so that a failure or Ctrl-C leaves nothing behind."""
        table = self.temporary_name(purpose)
        self._temporary.append(table)
        self._releases[table] = ExitStack()
        return table

    def materialise(self, query: Sql, purpose: str) -> Sql:
        """A checkpoint: unlike a cache it forgets its query, so plans do not grow with the tree."""
        SQL_LOG.debug("%s", query)
        table = self._new_table(purpose)

        def keep(frame: DataFrame) -> None:
            kept, self._sizes[table] = self._checkpoint(frame, self._releases[table])
            kept.createTempView(table.strip("`"))

        self._act_on(query, keep)
        return table

    def _overlay(self, table: Sql, query: Sql) -> Sql:
        """A view, which spares a job. It keeps its plan, so it takes over the table's blocks."""
        n_overlays = self._n_overlays.get(table, 0) + 1
        if n_overlays > _MOST_OVERLAYS or self._sizes[table] > FEW_ROWS:
            return self.refill(table, query)
        SQL_LOG.debug("%s", query)
        view = self._new_table("overlay")
        with plain_errors():
            self.spark.sql(query).createTempView(view.strip("`"))
        self._releases[view] = self._releases[table].pop_all()
        self._sizes[view], self._n_overlays[view] = self._sizes[table], n_overlays
        self.drop(table)
        return view

    def lookup(self, rows: Sequence[Numbers], doubles: Collection[str] = ()) -> Sql:
        """A constant array: a join would take a job of its own, and new code at every level."""
        found: dict[float | None, list[Numbers]] = {}
        for row in rows:
            found.setdefault(row["address"], []).append(row)
        listed = [
            found.get(place) for place in range(int(max(row["address"] or 0 for row in rows)) + 1)
        ]
        fields = [(name, name in doubles) for name in rows[0] if name != "address"]
        text = json.dumps(listed, separators=(",", ":"))
        return self.render("engine/spark_lookup", json=text, fields=fields)

    def drop(self, *tables: Sql) -> None:
        with plain_errors():
            for table in tables:
                self.spark.catalog.dropTempView(table.strip("`"))
                self._temporary.remove(table)
                self._sizes.pop(table, None)
                self._n_overlays.pop(table, None)
                self._releases.pop(table).close()

    def close(self) -> None:
        with suppress(EngineError):  # a stopped session holds nothing
            super().close()

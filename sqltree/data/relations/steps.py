"""A query in named steps, and those with which every related table starts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from sqltree.core.columns import Column
from sqltree.core.derivations import DAY, Link, table_column
from sqltree.sql import Dialect, Sql, identifier, literal
from sqltree.sql.rendering import Macros

_MICROSECONDS = 1e6
_LONGEST_STEM = 40
_MANY_CELLS = 50  # DuckDB plans a join of 90 in a second, and of 200 in 18, unless they are apart
SUBJECTS, GIVEN = Sql("subjects"), Sql("given")  # the aliases of the rows that are `Read`
_TAKEN = (
    "moment",
    "cutoff",
    "edge",
    "back",
    "is_event",
    "latest",
    "slot",
    "is_latest",
    "edge_moment",
)

Named = list[tuple[Sql, Sql]]  # names with their expressions
Join = tuple[Sql, Sql, list[tuple[Sql, Sql]]]  # a table, its alias, and the columns that are equal


class Cells(NamedTuple):
    rows: Sql  # what can stand after FROM
    values: Sequence[Sql]  # a `Value` for each column that was asked for


# Reads columns of a related table, or for None those of the subjects.
Read = Callable[[Link | None, Sequence[Column]], Cells]


class Step(NamedTuple):
    name: Sql
    remark: str
    query: Sql
    cutoffs: Sequence[Sql] = ()  # those of its columns that are NULL for a subject without a time
    added: Sequence[Sql] = ()  # those that are not the subjects' own


def ticks(link: Link, span: float) -> float:
    """A span in the unit in which the events' times are held."""
    if not link.has_clock:
        return span
    return span / DAY if link.is_dated else span * _MICROSECONDS


def _cutoff_in_words(link: Link) -> str:
    if not link.times:
        return f" {link.table} has no time, so all its events count."
    unit = {"date": " in days since 1970", "timestamp": " in microseconds since 1970"}
    delay = f", less the {link.in_words(link.delay)} of its delay" if link.delay else ""
    return (
        f" For {link.table} that is {link.times[0].name}{unit.get(link.times[1].kind, '')}{delay}."
    )


class Names:
    """Short, plain and distinct, which every engine takes."""

    def __init__(self, dialect: Dialect, taken: Iterable[str] = ()) -> None:
        self._dialect, self._taken = dialect, set(taken)

    def new(self, *words: str) -> Sql:
        plain = (re.sub(r"\W+", "_", word, flags=re.ASCII)[:_LONGEST_STEM] for word in words)
        stem = "_".join(filter(None, plain)).lower()[:58]
        stem = stem if stem[:1].isalpha() else f"c{stem}"
        options = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        self._taken.add(name := next(name for name in options if name not in self._taken))
        return identifier(name, self._dialect)


class Query:
    """Starts with the subjects, and what ties each to the tables: its keys and cut-offs."""

    def __init__(
        self, dialect: Dialect, read: Read, links: Sequence[Link], taken: Iterable[str] = ()
    ) -> None:
        self.dialect, self.read = dialect, read
        self.names = Names(dialect, [SUBJECTS, *map(str.lower, taken)])
        self.write = Macros("data/relations/summaries", dialect)
        self.steps: list[Step] = []
        self.joins: list[Join] = []
        keys = list(dict.fromkeys(ours for link in links for ours, _ in link.keys))
        times = list(dict.fromkeys(link.times[0] for link in links if link.times))
        rows, values = read(None, [*keys, *times])
        self.keys = {key: self.names.new("sqltree_key", key.name) for key in keys}
        columns = list(zip(self.keys.values(), values, strict=False))
        self.cutoffs = {
            link: self.names.new("sqltree", link.table, "cutoff")
            for link in links
            if link.is_history
        }
        for link, name in self.cutoffs.items():
            time = link.times and values[len(keys) + times.index(link.times[0])]
            columns.append((name, self._cutoff(link, time) if time else literal(1, dialect)))
        remark = "The rows to score, with their keys, and the time before which events count."
        remark += "".join(map(_cutoff_in_words, self.cutoffs))
        select = self.write.select(columns, self.write.aliased(rows, SUBJECTS), SUBJECTS)
        self.subjects = self.add("subjects", remark, select)

    def _cutoff(self, link: Link, time: Sql) -> Sql:
        assert link.times
        ours, theirs = (column.kind for column in link.times)
        day, is_dated = DAY * _MICROSECONDS, theirs == "date"
        factor = day if (ours, theirs) == ("date", "timestamp") else 1.0
        divisor = day if (ours, theirs) == ("timestamp", "date") else 1.0
        delay = link.delay * _MICROSECONDS if divisor > 1 else ticks(link, link.delay)
        return self.write.cutoff(
            time, factor, delay, divisor, is_dated and (divisor > 1 or delay % 1)
        )

    def add(self, name: str, remark: str, query: Sql) -> Sql:
        self.steps.append(Step(self.names.new("sqltree", name), remark, query))
        return self.steps[-1].name


class TableSteps:
    """Adds the step that reads a table, with its keys and any time."""

    def __init__(self, query: Query, link: Link, features: Sequence[Column]) -> None:
        self.query, self.link, self.write = query, link, query.write
        self.names = Names(query.dialect, _TAKEN)
        self.keys = [self.names.new(theirs.name) for _, theirs in link.keys]
        wanted = dict.fromkeys(filter(None, map(table_column, features)))
        self.cells = {column: self.names.new(column.name) for column in wanted}
        times = link.times[1:] if link.times else ()
        rows, values = query.read(link, [*(key for _, key in link.keys), *wanted, *times])
        columns = list(zip([*self.keys, *self.cells.values()], values, strict=False))
        if link.is_history:
            columns.append((Sql("moment"), values[-1] if times else literal(0, query.dialect)))
        select = self.write.select(columns, self.write.aliased(rows, GIVEN), None)
        select = self.write.planned_apart(select) if len(wanted) > _MANY_CELLS else select
        self.rows = query.add(link.table, f"The table {link.table}, as training read it.", select)

    def join(self, table: Sql, alias: Sql, *others: tuple[Sql, Sql]) -> None:
        of = self.write.of
        pairs = [
            (of(alias, key), of(SUBJECTS, self.query.keys[ours]))
            for key, (ours, _) in zip(self.keys, self.link.keys, strict=True)
        ]
        self.query.joins.append((table, alias, [*pairs, *others]))

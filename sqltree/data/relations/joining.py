"""The steps from raw tables to derived features: one query for training, scoring and export."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from sqltree.core.columns import Column
from sqltree.core.derivations import DAY, Derivation, Link, table_column
from sqltree.sql import Dialect, Sql, identifier, literal
from sqltree.sql.rendering import Macros

_MICROSECONDS = 1e6
_LONGEST_STEM = 40
_SUBJECTS = Sql("subjects")
_TAKEN = ("moment", "cutoff", "edge", "back", "is_event", "latest", "so_far")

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


def steps_to(features: Mapping[Sql, Column], dialect: Dialect, read: Read) -> list[Step]:
    """The last step has the subjects' rows, in any order, with each feature under its name."""
    by_link: dict[Link, dict[Sql, Column]] = defaultdict(dict)
    for name, feature in features.items():
        assert feature.derivation
        by_link[feature.derivation.link][name] = feature
    query = _Query(dialect, read, list(by_link))
    columns: Named = []
    for link, own in by_link.items():
        table = (_History if link.is_history else _Lookup)(query, link, list(own.values()))
        columns += zip(own, table.values, strict=True)
    subjects = query.write.aliased(query.subjects, _SUBJECTS)
    query.add(
        "features", "The features.", query.write.select(columns, subjects, _SUBJECTS, query.joins)
    )
    return query.steps


def ticks(link: Link, span: float) -> float:
    """A span in the unit in which the events' times are held."""
    if not (link.times and link.has_clock):
        return span
    return span / DAY if link.times[1].kind == "date" else span * _MICROSECONDS


class _Names:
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


class _Query:
    """Starts with the subjects, and what ties each to the tables: its keys and cut-offs."""

    def __init__(self, dialect: Dialect, read: Read, links: Sequence[Link]) -> None:
        self.dialect, self.read, self.names = dialect, read, _Names(dialect, ["subjects", "e", "c"])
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
        select = self.write.select(columns, self.write.aliased(rows, _SUBJECTS), _SUBJECTS)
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


class _Table:
    """Adds the step that reads a table, with its keys and any time."""

    def __init__(self, query: _Query, link: Link, features: Sequence[Column]) -> None:
        self.query, self.link, self.write = query, link, query.write
        self.names = _Names(query.dialect, _TAKEN)
        self.keys = [self.names.new(theirs.name) for _, theirs in link.keys]
        wanted = dict.fromkeys(filter(None, map(table_column, features)))
        self.cells = {column: self.names.new(column.name) for column in wanted}
        times = link.times[1:] if link.times else ()
        rows, values = query.read(link, [*(key for _, key in link.keys), *wanted, *times])
        columns = list(zip([*self.keys, *self.cells.values()], values, strict=False))
        if link.is_history:
            columns.append((Sql("moment"), values[-1] if times else literal(0, query.dialect)))
        select = self.write.select(columns, self.write.aliased(rows, Sql("given")), None)
        self.rows = query.add(link.table, f"The table {link.table}, as training read it.", select)

    def join(self, table: Sql, alias: Sql, *others: tuple[Sql, Sql]) -> None:
        of = self.write.of
        pairs = [
            (of(alias, key), of(_SUBJECTS, self.query.keys[ours]))
            for key, (ours, _) in zip(self.keys, self.link.keys, strict=True)
        ]
        self.query.joins.append((table, alias, [*pairs, *others]))


class _Lookup(_Table):
    def __init__(self, query: _Query, link: Link, features: Sequence[Column]) -> None:
        super().__init__(query, link, features)
        self.join(self.rows, alias := query.names.new(link.table))
        cells = filter(None, map(table_column, features))
        self.values = [self.write.of(alias, self.cells[column]) for column in cells]


class _History(_Table):
    """Each feature asks for what it needs of the steps, and they hold nothing else."""

    def __init__(self, query: _Query, link: Link, features: Sequence[Column]) -> None:
        super().__init__(query, link, features)
        self._steps = Macros("data/relations/history", query.dialect)
        self._alias, self._last = query.names.new(link.table), query.names.new(link.table, "last")
        windows = {f.derivation.window for f in features if f.derivation}
        self._edges = [0.0, *sorted(filter(None, windows))]
        self._measures: dict[Sql, Sql] = {}  # by aggregate
        self._totals: dict[Sql, None] = {}
        self._extremes: dict[Sql, None] = {}
        self._frames: dict[Sql, Sql] = {self._steps.so_far(): Sql("so_far")}  # by definition
        self._running: dict[Sql, Sql] = {}  # by expression, as is the next
        self._sums: dict[Sql, Sql] = {}
        self._reads_last = False
        self.values = [self._value(feature) for feature in features]
        self._add_steps()

    def _value(self, feature: Column) -> Sql:
        derivation, column, write = feature.derivation, table_column(feature), self.write
        assert derivation
        summary, window = derivation.summary, derivation.window
        if summary == "count":
            return write.count(self._events(window))
        if summary == "times":
            return write.count(self._total(write.call(Sql("max"), 1), window, "times"))
        if column is None:
            spans = (ticks(self.link, span) for span in (self.link.delay, derivation.unit))
            cutoff = write.of(self._alias, Sql("cutoff"))
            return write.since(cutoff, self._moment(summary == "since_last"), *spans)
        cell, name = self.cells[column], column.name
        if summary == "last":
            self._reads_last = True
            is_text = column.kind == "text"
            aggregate = write.agreed(cell) if is_text else write.call(Sql("max"), cell)
            return write.of(
                self._last, self._measure(aggregate, name, "last" if is_text else "max")
            )
        if summary in ("max", "min"):
            return self._extreme(Sql(summary), cell, window, name)
        if summary == "share":
            matching = write.matching(cell, literal(derivation.level, self.query.dialect))
            total = self._total(matching, window, name, str(derivation.level))
            return write.ratio(total, self._events(window))
        return self._sum_or_mean(derivation, cell, name)

    def _sum_or_mean(self, derivation: Derivation, cell: Sql, name: str) -> Sql:
        write, window = self.write, derivation.window
        scaled = write.scaled(cell, derivation.places)
        whole = self._total(write.whole(scaled), window, name, "whole")
        rest = self._total(write.rest(scaled), window, name, "rest")
        total = write.total(whole, rest, derivation.places)
        if derivation.summary == "sum":
            return total
        return write.ratio(
            total, self._total(write.call(Sql("count"), cell), window, name, "count")
        )

    def _events(self, window: float | None) -> Sql:
        return self._total(self.write.call(Sql("count"), Sql("*")), window, "events")

    def _total(self, aggregate: Sql, window: float | None, *words: str) -> Sql:
        self._totals[measure := self._measure(aggregate, *words)] = None
        running = self._run(Sql("sum"), measure, self._steps.so_far(), *words, "so_far")
        return self._at_edges(Sql("sum"), running, window, self._steps.negated(running), *words)

    def _extreme(self, function: Sql, cell: Sql, window: float | None, name: str) -> Sql:
        words = name, function
        self._extremes[measure := self._measure(self.write.call(function, cell), *words)] = None
        if window is None:
            now = then = self._run(function, measure, self._steps.so_far(), *words, "so_far")
        else:
            back, span = self._back(window), self.link.in_words(window)
            now = self._run(function, measure, self._steps.block_start(back), *words, span, "start")
            then = self._run(function, measure, self._steps.block_end(back), *words, span, "end")
        return self._at_edges(function, now, window, then, *words)

    def _moment(self, is_last: bool) -> Sql:
        function, word = (Sql("max"), "last") if is_last else (Sql("min"), "first")
        moment = self._steps.event_moment()
        running = self._run(function, moment, self._steps.so_far(), word, "so_far")
        return self._at_edges(function, running, None, running, word, "moment")

    def _measure(self, aggregate: Sql, *words: str) -> Sql:
        return self._named(self._measures, aggregate, words)

    def _run(self, function: Sql, measure: Sql, frame: Sql, *words: str) -> Sql:
        over = self._named(self._frames, frame, ("block", *words[-2:]))
        return self._named(self._running, self._steps.over(function, measure, over), words)

    def _at_edges(
        self, function: Sql, now: Sql, window: float | None, then: Sql, *words: str
    ) -> Sql:
        expression = self._steps.at_edges(function, now, self._edges.index(window or 0.0), then)
        span = "ever" if window is None else self.link.in_words(window)
        name = self._named(
            self._sums, expression, words if "moment" in words[1:] else (*words, span)
        )
        return self.write.of(self._alias, name)

    def _named(self, known: dict[Sql, Sql], expression: Sql, words: Sequence[str]) -> Sql:
        if expression not in known:
            known[expression] = self.names.new(*words)
        return known[expression]

    def _back(self, window: float) -> Sql:
        return literal(ticks(self.link, window), self.query.dialect)

    def _add_steps(self) -> None:
        query, link, keys, steps = self.query, self.link, self.keys, self._steps
        last = self._moment(is_last=True) if self._reads_last else None

        def add(name: str, remark: str, select: Sql) -> Sql:
            return query.add(f"{link.table}_{name}", remark, select)

        def by_name(known: Mapping[Sql, Sql]) -> Named:
            return [(name, expression) for expression, name in known.items()]

        own_keys, cutoff = [query.keys[ours] for ours, _ in link.keys], query.cutoffs[link]
        select = steps.cutoffs(query.subjects, keys, own_keys, cutoff)
        cutoffs = add("cutoffs", "Each key, and each time for which its past is wanted.", select)
        select = steps.moments(self.rows, cutoffs, keys, by_name(self._measures))
        remark = "The events by key and moment. Sums are kept exact, as wholes and trillionths."
        moments = add("moments", remark, select)
        backs = list(map(self._back, self._edges))
        select = steps.timeline(moments, cutoffs, keys, [*self._totals], [*self._extremes], backs)
        spans = "".join(f", {n} {link.in_words(w)} before" for n, w in enumerate(self._edges) if n)
        timeline = add(
            "timeline", f"Among them, the edges of windows: 0 is the cut-off{spans}.", select
        )
        select = steps.running(timeline, keys, by_name(self._running), by_name(self._frames))
        running = add(
            "running", "Running totals. An edge sees only strictly earlier events.", select
        )
        select = steps.windows(running, keys, by_name(self._sums))
        windows = add(
            "windows", "A window's total is that at the cut-off less that at its edge.", select
        )
        of = self.write.of
        self.join(windows, self._alias, (of(self._alias, Sql("cutoff")), of(_SUBJECTS, cutoff)))
        if last:
            self.join(moments, self._last, (of(self._last, Sql("moment")), last))

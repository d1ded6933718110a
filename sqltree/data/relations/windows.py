"""The steps that sum up a history. `data/relations/history.sql` tells the method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqltree.core.columns import Column
from sqltree.core.derivations import Derivation, Link, table_column
from sqltree.data.relations.steps import SUBJECTS, Named, Query, TableSteps, ticks
from sqltree.sql import Sql, literal
from sqltree.sql.quoting import comment
from sqltree.sql.rendering import Macros

_SUM, _COUNT, _MAX, _MIN = map(Sql, ("sum", "count", "max", "min"))
_REMARKS = {
    "cutoffs": "Each key, with each time for which its past is wanted.",
    "moments": "The events by key and moment. Sums are kept exact, as wholes and trillionths.",
    "timeline": "Among them, the edges of the windows.",
    "slots": "Each edge, with the events since the edge before it, and strictly before its own.",
    "running": "Running totals at each edge.",
    "totals": "A window's total is that at the cut-off, less that at the window's edge.",
    "blocks": "In blocks of time as long as a window: the extremes up to each edge, and after it.",
    "peaks": "A window is the end of one block and the start of the next.",
}

Known = dict[Sql, Sql]  # the name of each expression


@dataclass
class _Sweep:
    """Window functions over the slots, and what each cut-off reads from them at its edges."""

    step_names: tuple[str, str]
    alias: Sql
    frames: Known = field(default_factory=dict)
    running: Known = field(default_factory=dict)
    readings: Known = field(default_factory=dict)


class History(TableSteps):
    """Each feature asks for what it needs of the steps, and they hold nothing else."""

    def __init__(self, query: Query, link: Link, features: Sequence[Column]) -> None:
        super().__init__(query, link, features)
        self._steps = Macros("data/relations/history", query.dialect)
        # Each block sorts all the columns of its sweep, so blocks have a narrow one of their own.
        self._totals = _Sweep(("running", "totals"), query.names.new(link.table))
        self._peaks = _Sweep(("blocks", "peaks"), query.names.new(link.table, "peaks"))
        self._last = query.names.new(link.table, "last")
        windows = {feature.derivation.window for feature in features if feature.derivation}
        self._edges = [0.0, *sorted(filter(None, windows))]
        self._measures: Known = {}  # of the events at one moment
        self._slots: Known = {}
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
            return write.count(self._total(write.call(_MAX, 1), window, "times"))
        if column is None:
            spans = (ticks(self.link, span) for span in (self.link.delay, derivation.unit))
            cutoff = write.of(self._totals.alias, Sql("cutoff"))
            return write.since(cutoff, self._moment(_MAX if "last" in summary else _MIN)[0], *spans)
        cell, name = self.cells[column], column.name
        if summary == "last":
            return self._latest(cell, column)
        if summary in ("max", "min"):
            return self._extreme(_MAX if summary == "max" else _MIN, cell, window, name)
        if summary == "share":
            matching = write.matching(cell, literal(derivation.level, self.query.dialect))
            total = self._total(matching, window, name, str(derivation.level))
            return write.ratio(total, self._events(window))
        return self._sum_or_mean(derivation, cell, name)

    def _sum_or_mean(self, derivation: Derivation, cell: Sql, name: str) -> Sql:
        write, window = self.write, derivation.window
        scaled = write.scaled(cell, derivation.places)
        whole = self._total(write.whole(scaled), window, name, "whole", is_count=False)
        rest = self._total(write.rest(scaled), window, name, "rest", is_count=False)
        total = write.total(whole, rest, derivation.places)
        if derivation.summary == "sum":
            return total
        return write.ratio(total, self._total(write.call(_COUNT, cell), window, name, "count"))

    def _events(self, window: float | None) -> Sql:
        return self._total(self.write.call(_COUNT, Sql("*")), window, "events")

    def _total(
        self, aggregate: Sql, window: float | None, *words: str, is_count: bool = True
    ) -> Sql:
        measure = self._named(self._measures, aggregate, *words)
        slot = self._named(self._slots, self._steps.slot_total(measure, is_count), "slot", *words)
        running = self._so_far(_SUM, slot, *words)
        return self._read(self._totals, _SUM, running, window, self._steps.negated(running), *words)

    def _extreme(self, function: Sql, cell: Sql, window: float | None, name: str) -> Sql:
        words, steps = (name, function), self._steps
        measure = self._named(self._measures, self.write.call(function, cell), *words)
        slot = self._named(self._slots, self.write.call(function, measure), "slot", *words)
        if window is None:
            running = self._so_far(function, slot, *words)
            return self._read(self._totals, function, running, None, None, *words)
        block = steps.block(self._edges.index(window), self._back(window))
        span = self.link.in_words(window)
        now, then = (
            self._run(self._peaks, function, slot, frame, f"{part} {span}", *words)
            for frame, part in (
                (steps.block_start(block), "up to"),
                (steps.block_end(block), "after"),
            )
        )
        return self._read(self._peaks, function, now, window, then, *words)

    def _moment(self, function: Sql) -> tuple[Sql, Sql]:
        """When a subject's last or first event was, and the slots' column of the same."""
        word = "last" if function == _MAX else "first"
        slot = self._named(self._slots, self._steps.slot_moment(function), word, "moment")
        running = self._so_far(function, slot, word)
        return self._read(self._totals, function, running, None, None, word), slot

    def _latest(self, cell: Sql, column: Column) -> Sql:
        self._reads_last, is_text = True, column.kind == "text"
        is_truth = column.kind == "boolean"  # which PostgreSQL has no max of
        cell = self.write.swapped(cell, [(True, 1), (False, 0)]) if is_truth else cell
        aggregate = self.write.agreed(cell) if is_text else self.write.call(_MAX, cell)
        measure = self._named(
            self._measures, aggregate, column.name, "agreed" if is_text else "max"
        )
        slot = self._named(self._slots, self._steps.slot_latest(measure), column.name, "last")
        value = self.write.of(self._last, slot)
        return self.write.swapped(value, [(1, True), (0, False)]) if is_truth else value

    def _so_far(self, function: Sql, slot: Sql, *words: str) -> Sql:
        return self._run(self._totals, function, slot, self._steps.so_far(), "so far", *words)

    def _run(
        self, sweep: _Sweep, function: Sql, slot: Sql, frame: Sql, how: str, *words: str
    ) -> Sql:
        name = self._named(sweep.frames, frame, how)
        over = self._steps.over(function, slot, name, self.keys, frame)
        return self._named(sweep.running, over, *words, how)

    def _read(
        self,
        sweep: _Sweep,
        function: Sql,
        now: Sql,
        window: float | None,
        then: Sql | None,
        *words: str,
    ) -> Sql:
        expression = self._steps.at_edges(function, now, self._edges.index(window or 0.0), then)
        span = "ever" if window is None else self.link.in_words(window)
        return self.write.of(sweep.alias, self._named(sweep.readings, expression, *words, span))

    def _named(self, known: Known, expression: Sql, *words: str) -> Sql:
        if expression not in known:
            known[expression] = self.names.new(*words)
        return known[expression]

    def _back(self, window: float) -> Sql:
        return literal(ticks(self.link, window), self.query.dialect)

    def _add_steps(self) -> None:
        query, link, keys, steps, of = self.query, self.link, self.keys, self._steps, self.write.of
        last = self._moment(_MAX) if self._reads_last else None

        def add(name: str, select: Sql) -> Sql:
            return query.add(f"{link.table}_{name}", _REMARKS[name], select)

        own_keys, cutoff = [query.keys[ours] for ours, _ in link.keys], query.cutoffs[link]
        cutoffs = add("cutoffs", steps.cutoffs(query.subjects, keys, own_keys, cutoff))
        moments = add("moments", steps.moments(self.rows, cutoffs, keys, _listed(self._measures)))
        measures = list(self._measures.values())
        backs = [
            (self._back(span), comment(f"last {link.in_words(span)}" if span else "the cut-off"))
            for span in self._edges
        ]
        timeline = add("timeline", steps.timeline(moments, cutoffs, keys, measures, backs))
        slots = add("slots", steps.slots(timeline, keys, _listed(self._slots), bool(last)))
        for sweep in filter(lambda sweep: sweep.readings, (self._totals, self._peaks)):
            first, then = sweep.step_names
            swept = add(
                first, steps.running(slots, keys, _listed(sweep.running), _listed(sweep.frames))
            )
            read = add(then, steps.readings(swept, keys, _listed(sweep.readings)))
            self.join(read, sweep.alias, (of(sweep.alias, Sql("cutoff")), of(SUBJECTS, cutoff)))
        if last:
            self.join(slots, self._last, (of(self._last, last[1]), last[0]))


def _listed(known: Mapping[Sql, Sql]) -> Named:
    return [(name, expression) for expression, name in known.items()]

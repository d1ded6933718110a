"""The events that some subject can see. All that is chosen for a history is chosen from these."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from sqltree.core.columns import Column
from sqltree.core.derivations import Derivation, Link
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.steps import Cells, Query, TableSteps
from sqltree.engines.base import Engine
from sqltree.sql import Sql

# A sample has about so many events, enough to find a level of one in 10,000, or so many cells.
_SAMPLE_EVENTS = 300_000
_SAMPLE_CELLS = 3_000_000
_FEWEST_KEYS = 200
_HEAVY = 4  # times its even part of the sample, which a key may have before it is thinned


def ties(links: Iterable[Link]) -> list[Column]:
    """The subjects' columns by which they reach the tables."""
    return list(dict.fromkeys(ours for link in links for ours, _ in link.pairs))


@dataclass(frozen=True)
class Subjects:
    """Some subjects, as joining.py reads them with their `tables`."""

    rows: Sql  # what can stand after FROM
    columns: Sequence[Column]  # of its v0, v1, ...
    tables: Mapping[str, FlatDataset]

    def read(self, link: Link | None, wanted: Sequence[Column]) -> Cells:
        if link is None:
            return Cells(self.rows, [Sql(f"v{self.columns.index(column)}") for column in wanted])
        table = self.tables[link.table]
        values = [Sql(f"v{place}") for place in range(len(wanted))]
        return Cells(table.engine.subquery(table.read(wanted)), values)


class Rhythm(NamedTuple):
    """Spans in the unit in which the times are held."""

    gap: float | None  # the usual one between a key's moments; None if no key has two
    reach: float  # of the longer histories
    wait: float  # from a key's last event to its last cut-off, where that is short
    repeats: float  # the events at the moment of another


class Past:
    """Its queries have the `columns` as v0, v1, ... Its tables last until `undo`."""

    def __init__(
        self, link: Link, subjects: Subjects, columns: Sequence[Column], undo: ExitStack
    ) -> None:
        self.link, self.columns, self._subjects = link, columns, subjects
        self.engine: Engine = subjects.tables[link.table].engine
        self.seen = self._seen(columns)
        is_text = [theirs.kind == "text" for _, theirs in link.keys]
        self._keyed = self._keep("keyed", undo, seen=self._seen([]), is_text=is_text)
        (totals,) = self.engine.run("data/relations/choice/totals", keyed=self._keyed)
        self.n_events: int = totals["n_events"]
        self.most_events: int = totals["most_events"] or 0  # of one key
        room = min(_SAMPLE_EVENTS, _SAMPLE_CELLS // (len(columns) + 1))
        share, most = 1.0, 0
        if self.n_events > room:
            share = min(max(room / self.n_events, _FEWEST_KEYS / totals["n_keys"]), 1.0)
            most = int(_HEAVY * room / min(share * totals["n_keys"], _FEWEST_KEYS)) + 1
        context = {"keyed": self._keyed, "n_keys": len(link.keys), "share": share, "most": most}
        self.sample = self._keep("sample", undo, seen=self.seen, **context)

    def rhythm(self) -> Rhythm:
        context = {"sample": self.sample, "keyed": self._keyed, "n_keys": len(self.link.keys)}
        (row,) = self.engine.run("data/relations/choice/rhythm", **context)
        return Rhythm(**row)

    def _seen(self, columns: Sequence[Column]) -> Sql:
        link = self.link
        query = Query(self.engine.dialect, self._subjects.read, [link])
        table = TableSteps(query, link, [Derivation(link, "max", own).feature for own in columns])
        return self.engine.render(
            "data/relations/choice/seen",
            query=query,
            table=table,
            own_keys=[query.keys[ours] for ours, _ in link.keys],
            cells=[table.cells[column] for column in columns],
        )

    def _keep(self, template: str, undo: ExitStack, **context: object) -> Sql:
        query = self.engine.render(f"data/relations/choice/{template}", **context)
        table = self.engine.materialise_in_any_order(query, template)
        undo.callback(self.engine.drop, table)
        return table

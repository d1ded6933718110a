"""Exact thresholds without sorting: count by bin, bound each bin, refine those that can win."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.learn.prepare import Prepared
from sqltree.learn.scoring import Scoring
from sqltree.learn.search.request import Request, keys
from sqltree.learn.worktable import View
from sqltree.sql import Sql

N_BINS = 256
_FINER_BINS = 32
# With fewer live rows than this, sorting them is quicker than another round of bounds.
_FEWEST_ROWS_TO_NARROW = 60_000
# Scoring a bin costs as much as counting dozens of rows, so smaller nodes merge their bins.
_ROWS_PER_BIN = 100
_MOST_SHIFT = 3


@dataclass(frozen=True)
class _Histogram:
    table: Sql
    shift: int  # 2**shift stored bins make one
    nodes: frozenset[int]


def shift_for(rows_per_node: float) -> int:
    shifts = range(_MOST_SHIFT)
    return next((s for s in shifts if rows_per_node >= _ROWS_PER_BIN * N_BINS >> s), _MOST_SHIFT)


class BinnedSearch:
    def __init__(self, prepared: Prepared, scoring: Scoring) -> None:
        self._prepared = prepared
        self._engine = prepared.engine
        self._scoring = scoring
        self._last: _Histogram | None = None

    def candidates(
        self,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        features: Sequence[int],
        finished: Sql | None,
    ) -> tuple[Sql, list[Sql]]:
        """A query for the best cuts of all `features` that could rank, and the tables it reads."""
        engine, p = self._engine, self._scoring
        histogram = self.count(view, requests, features)
        bound = {"p": p, "nodes": nodes, "finished": finished}
        cells = engine.render("search/union", queries=[], tables=[histogram.table])
        marked = engine.materialise(
            engine.render("search/bound", cells=cells, reopened=False, **bound), "marked"
        )
        tables, pulled, narrowed = [marked], None, False
        if live := engine.run("search/live_features", p=p, marked=marked):
            query = engine.render(
                "search/pull",
                p=p,
                table=view,
                marked=marked,
                keys=keys(engine, requests, self._prepared.layout.n_labels),
                squashes=[(r["feature"], self._prepared.squashes[r["feature"]]) for r in live],
                shift=histogram.shift,
                fineness=max(_FINER_BINS >> histogram.shift, 1),
            )
            pulled = engine.materialise(query, "pulled")
            tables.append(pulled)
            if narrowed := sum(row["size"] for row in live) >= _FEWEST_ROWS_TO_NARROW:
                cells = engine.render(
                    "search/refine",
                    p=p,
                    marked=marked,
                    pulled=pulled,
                    to_values=False,
                    narrowed=False,
                )
                marked = engine.materialise(
                    engine.render("search/bound", cells=cells, reopened=True, **bound), "marked"
                )
                tables.append(marked)
        cells = engine.render(
            "search/refine", p=p, marked=marked, pulled=pulled, to_values=True, narrowed=narrowed
        )
        query = engine.render(
            "search/thresholds", p=p, nodes=nodes, cells=cells, refined=True, every=False
        )
        return query, tables

    def count(self, view: View, requests: Sequence[Request], features: Sequence[int]) -> _Histogram:
        """A node that kept its parent's number is the parent's histogram less its siblings'."""
        last = self._last
        heirs = frozenset(r.node for r in requests if r.siblings and last and r.node in last.nodes)
        shift = shift_for(sum(request.n_stored for request in requests) / len(requests))
        if last and heirs:
            shift = max(shift, last.shift)
        query = self._engine.render(
            "search/count",
            p=self._scoring,
            table=view,
            keys=keys(self._engine, requests, self._prepared.layout.n_labels, heirs),
            features=features,
            shift=shift,
            stacked=False,
            inherited=last if heirs else None,
        )
        table = self._engine.materialise(query, "histogram")
        self.forget()
        self._last = _Histogram(table, shift, frozenset(request.node for request in requests))
        return self._last

    def forget(self) -> None:
        if self._last:
            self._engine.drop(self._last.table)
        self._last = None

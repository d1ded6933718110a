"""Exact thresholds without sorting: count by bin, bound each bin, refine those that can win."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.learn.prepare import Prepared, power_of_two
from sqltree.learn.scoring import Scoring
from sqltree.learn.search.request import Request, keys
from sqltree.learn.worktable import View
from sqltree.sql import Sql

N_BINS = 256
_MOST_FINER_BINS = 64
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


@dataclass(frozen=True)
class _Grain:
    fineness: int  # finer bins per stored bin; a power of two, so that it scales exactly
    room: int  # the slots that the finer bins of one counted bin may take


def _grain(rows_per_bin: float, shift: int) -> _Grain:
    """Each finer bin costs about as much as each row that is left to sort."""
    n_finer = min(power_of_two(math.sqrt(rows_per_bin) / 2), _MOST_FINER_BINS)
    fineness = max(int(n_finer) >> shift, 1)
    return _Grain(fineness, (fineness << shift) + fineness // 2 + 2)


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
        tables, refine = [marked], {"p": p, "pulled": None, "narrowed": False}
        if live := engine.run("search/live_features", p=p, marked=marked):
            n_rows, n_bins = (sum(row[name] for row in live) for name in ("size", "n_bins"))
            squashes = [(r["feature"], self._prepared.squashes[r["feature"]]) for r in live]
            plain = p.measures == ["w"] and not view.weighted
            refine["measured"] = not plain or any(squash.repeats for _, squash in squashes)
            refine["grain"] = _grain(n_rows / n_bins, histogram.shift)
            query = engine.render(
                "search/pull",
                table=view,
                marked=marked,
                keys=keys(engine, requests, self._prepared.layout.n_labels),
                squashes=squashes,
                shift=histogram.shift,
                **refine,
            )
            tables.append(engine.materialise(query, "pulled"))
            refine["pulled"] = tables[-1]
            if n_rows >= _FEWEST_ROWS_TO_NARROW:
                cells = engine.render("search/refine", marked=marked, to_values=False, **refine)
                marked = engine.materialise(
                    engine.render("search/bound", cells=cells, reopened=True, **bound), "marked"
                )
                tables.append(marked)
                refine["narrowed"] = True
        cells = engine.render("search/refine", marked=marked, to_values=True, **refine)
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

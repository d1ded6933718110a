"""Exact thresholds without sorting: count by bin, bound each bin, refine those that can win."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqltree.learn.bins import Squash
from sqltree.learn.inline import inline
from sqltree.learn.prepare import Prepared, power_of_two
from sqltree.learn.scoring import Scoring
from sqltree.learn.search.request import Request, keys
from sqltree.learn.worktable import View
from sqltree.sql import Sql

_STORED_BINS = 256
_FEWEST_BINS = 8
# A bound is useful when a bin's rows are few beside the square root of the node's.
_BINS_PER_ROOT = 0.8
# On a short table, planning a scan for each feature takes longer than the scans.
_MOST_SCANS, _ROWS_PER_PLANNED_SCAN = 12, 2500
# Counting a feature alone sets a place aside for every key and bin, which few rows do not repay.
_PLACES_PER_ROW = 3
_MOST_FINER_BINS = 64
# With fewer live rows than this, sorting them is quicker than another round of bounds.
_FEWEST_ROWS_TO_NARROW = 60_000


@dataclass(frozen=True)
class _Histogram:
    table: Sql
    widths: Mapping[int, int]  # by node: the stored bins that make one of its bins

    @property
    def shift(self) -> int:
        return _shift(self.widths)


def n_bins(n_rows: int, p: Scoring) -> int:
    n_refined = 3 if p.c45 else min(p.n_candidates, 3)  # the more, the more finer bins repay
    wanted = power_of_two(_BINS_PER_ROOT * math.sqrt(n_rows * n_refined))
    return int(min(max(wanted, _FEWEST_BINS), _STORED_BINS))


class BinnedSearch:
    def __init__(self, prepared: Prepared) -> None:
        self._prepared = prepared
        self._engine = prepared.engine
        self._last: _Histogram | None = None

    def candidates(
        self,
        p: Scoring,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        features: Sequence[int],
        finished: Sql | None,
    ) -> tuple[Sql, list[Sql], list[Sql]]:
        """A query for the best cuts of all `features` that could rank, and the tables behind it:
        the bins as each round marked them, and any rows that were pulled."""
        engine = self._engine
        histogram = self._count(p, view, requests, features)
        bound = {"p": p, "nodes": nodes, "finished": finished}
        cells = engine.render("search/union", queries=[], tables=[histogram.table])
        marked = engine.materialise(
            engine.render("search/bound", cells=cells, reopened=False, **bound), "marked"
        )
        rounds, pulled = [marked], []
        refine: dict[str, object] = {"p": p, "pulled": None, "narrowed": False}
        if live := engine.run("search/live_features", p=p, marked=marked):
            n_rows, n_live = (sum(row[name] for row in live) for name in ("size", "n_bins"))
            squashes = [(r["feature"], self._prepared.squashes[r["feature"]]) for r in live]
            most_scans = max(
                _MOST_SCANS, sum(r.n_stored for r in requests) / _ROWS_PER_PLANNED_SCAN
            )
            plain = p.measures == ["w"] and not view.weighted
            # A finer bin costs a few times as much as a row that is left to sort.
            n_finer = min(power_of_two(math.sqrt(n_rows / n_live) / 2), _MOST_FINER_BINS)
            refine["n_finer"] = max(int(n_finer), 2)
            refine["measured"] = not plain or any(squash.repeats for _, squash in squashes)
            query = engine.render(
                "search/pull",
                table=view,
                marked=marked,
                keys=keys(engine, requests, self._prepared.layout.n_labels, histogram.widths),
                squashes=squashes,
                settings=self._settings(squashes),
                in_one_pass=len(live) > most_scans,
                shift=histogram.shift,
                **refine,
            )
            pulled.append(engine.materialise_in_any_order(query, "pulled"))
            refine["pulled"] = pulled[0]
            if n_rows >= _FEWEST_ROWS_TO_NARROW:
                cells = engine.render("search/refine", marked=marked, to_values=False, **refine)
                marked = engine.materialise(
                    engine.render("search/bound", cells=cells, reopened=True, **bound), "marked"
                )
                rounds.append(marked)
                refine["narrowed"] = True
        cells = engine.render("search/refine", marked=marked, to_values=True, **refine)
        query = engine.render(
            "search/thresholds", p=p, nodes=nodes, cells=cells, refined=True, every=False
        )
        return query, rounds, pulled

    def forget(self) -> None:
        if self._last:
            self._engine.drop(self._last.table)
        self._last = None

    def _settings(self, squashes: Sequence[tuple[int, Squash]]) -> Sql:
        rows = [
            {"feature": feature, "place": place, "centre": squash.centre, "spread": squash.spread}
            for place, (feature, squash) in enumerate(squashes)
        ]
        return inline(self._engine, rows, doubles=["centre", "spread"])

    def _count(
        self, p: Scoring, view: View, requests: Sequence[Request], features: Sequence[int]
    ) -> _Histogram:
        """A node that kept its parent's number is the parent's histogram less its siblings'."""
        last = self._last
        heirs = frozenset(r.node for r in requests if r.siblings and last and r.node in last.widths)
        widths = {r.node: _STORED_BINS // n_bins(r.n_stored, p) for r in requests}
        node_keys = keys(self._engine, requests, self._prepared.layout.n_labels, widths, heirs)
        n_places = (node_keys.last - node_keys.first) * _STORED_BINS // min(widths.values())
        n_counted = sum(r.n_stored for r in requests if r.node not in heirs)
        query = self._engine.render(
            "search/count",
            p=p,
            table=view,
            keys=node_keys,
            features=features,
            shift=_shift(widths),
            stacked=n_places > _PLACES_PER_ROW * n_counted,
            is_minority=bool(heirs),
            inherited=last if heirs else None,
        )
        table = self._engine.materialise(query, "histogram")
        self.forget()
        self._last = _Histogram(table, widths)
        return self._last


def _shift(widths: Mapping[int, int]) -> int:
    """The low bits of a stored bin that no node needs."""
    return min(widths.values()).bit_length() - 1

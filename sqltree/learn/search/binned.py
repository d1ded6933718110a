"""Exact thresholds without sorting: count by bin, bound each bin, refine those that can win."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.learn.search.histogram import STORED_BINS, Histogram, shift_for
from sqltree.learn.search.request import Request, sources_query
from sqltree.learn.search.rules import SplitRules
from sqltree.learn.work.inline import subquery
from sqltree.learn.work.partition import View
from sqltree.learn.work.table import WorkTable
from sqltree.learn.work.weights import power_of_two
from sqltree.sql import Sql

_FEWEST_BINS = 8
# A bound is useful when a bin's rows are few beside the square root of the node's.
_BINS_PER_ROOT = 1.6
# On a short table, planning a scan for each feature takes longer than the scans.
_MOST_SCANS, _ROWS_PER_PLANNED_SCAN = 4, 10_000
_MOST_FINER_BINS = 64
# With fewer live rows than this, sorting them is quicker than another round of bounds.
_FEWEST_ROWS_TO_NARROW = 200_000


@dataclass(frozen=True)
class Narrowed:
    cells: Sql  # a query: the values in the live bins, and a cell for each run of dead ones
    marked: list[Sql]  # the bins, as each round marked them
    tables: list[Sql]  # all that is to be dropped afterwards


def n_bins(rules: SplitRules, request: Request) -> int:
    # The more features are refined, the more finer bins repay.
    n_refined = 3 if rules.policy.charges_for_cuts else min(request.terms["n_wanted"], 3)
    wanted = power_of_two(_BINS_PER_ROOT * math.sqrt(request.n_stored * n_refined))
    return int(min(max(wanted, _FEWEST_BINS), STORED_BINS))


class BinnedSearch:
    def __init__(self, work: WorkTable, features_table: Sql) -> None:
        self._work, self._features_table = work, features_table
        self.histogram = Histogram(work)

    def narrow(
        self,
        rules: SplitRules,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        features: Sequence[int],
        others: Sql | None,
    ) -> Narrowed:
        """The cells that hold every cut of `features` that could rank, and those of `others`."""
        engine = self._work.engine

        def mark(cells: Sql, reopened: bool) -> Sql:
            query = engine.render_often(
                "learn/search/bound", rules=rules, nodes=nodes, cells=cells, reopened=reopened
            )
            return engine.materialise(query, "marked")

        def refined(to_values: bool) -> Sql:
            return engine.render(
                "learn/search/refine",
                marked=marked[-1],
                narrowed=len(marked) > 1,
                pulled=pulled,
                to_values=to_values,
                others=others if to_values else None,
                **shared,
            )

        widths = {request.node: STORED_BINS // n_bins(rules, request) for request in requests}
        marked = [mark(self.histogram.count(rules, view, requests, features, 0, widths), False)]
        shared: dict[str, object] = {"rules": rules, "layout": view.layout}
        pulled, tables = None, []
        if live := engine.run("learn/search/live_features", rules=rules, marked=marked[0]):
            n_rows, n_live = (sum(row[name] for row in live) for name in ("size", "n_bins"))
            # A finer bin costs a few times as much as a row that is left to sort.
            n_finer = min(power_of_two(math.sqrt(n_rows / n_live) / 2), _MOST_FINER_BINS)
            shared["n_finer"] = max(int(n_finer), 2)
            sources, read = sources_query(engine, rules, requests, widths)
            most_scans = sum(request.n_stored for request in requests) / _ROWS_PER_PLANNED_SCAN
            query = engine.render(
                "learn/search/pull",
                rows=view.rows,
                marked=marked[0],
                sources=sources,
                last_node=max(read),
                binnings=sorted((r["feature"], self._work.binnings[r["feature"]]) for r in live),
                features=self._features_table,
                in_one_pass=len(live) > max(_MOST_SCANS, most_scans)
                or not (engine.updates_in_place and view.layout.holds_features),
                shift=shift_for(widths),
                **shared,
            )
            pulled = subquery(engine, query)
            if n_rows >= _FEWEST_ROWS_TO_NARROW:
                pulled = engine.materialise_in_any_order(query, "pulled")
                tables.append(pulled)
                marked.append(mark(refined(to_values=False), reopened=True))
        return Narrowed(refined(to_values=True), marked, [*tables, *marked])

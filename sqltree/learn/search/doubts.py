"""C4.5 by bins: sorts a whole feature only at the nodes where the outcome could depend on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from sqltree.engines.base import Engine
from sqltree.learn.inline import inline
from sqltree.learn.scoring import Scoring
from sqltree.sql import Sql


def settle(
    engine: Engine,
    p: Scoring,
    rough: Sql,
    finished: Sequence[Sql],
    sort: Callable[[int, set[int]], list[Sql]],
    **context: Sql,
) -> tuple[Sql, list[Sql]]:
    """The `rough` candidates that may stand, as a query, and tables of those that replace the rest.

    `sort(feature, nodes)` makes such tables; `context` is the rest of search/doubts.sql's.
    """
    pairs = [{"node": -1, "feature": -1}]  # an inline table cannot be empty
    exact: list[Sql] = []
    while True:
        done, settled = inline(engine, pairs), [*finished, *exact]
        doubts = engine.run(
            "search/doubts",
            p=p,
            rough=rough,
            sorted=done,
            settled=settled and engine.render("search/union", queries=[], tables=settled),
            **context,
        )
        if not doubts:
            return engine.render("search/unsorted", rough=rough, sorted=done), exact
        pairs += doubts
        nodes: dict[int, set[int]] = defaultdict(set)
        for row in doubts:
            nodes[row["feature"]].add(row["node"])
        exact += [table for feature in nodes for table in sort(feature, nodes[feature])]

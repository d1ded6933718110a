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
    sort: Callable[[int, set[int], Sql | None], list[Sql]],
    **context: object,
) -> tuple[Sql, list[Sql]]:
    """The `rough` candidates that may stand, as a query, and tables of those that replace the rest.

    `sort(feature, nodes, rough)` makes such tables, and is given `rough` if only the number of cuts
    is lacking there. `context` is the rest of search/doubts.sql's.
    """
    # Under other rules, which cuts count depends on more than the weight on each side.
    countable = not p.class_minimums and (p.missing == "known" or not p.has_missing)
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
        nodes: dict[tuple[int, Sql | None], set[int]] = defaultdict(set)
        for row in doubts:
            pairs.append({"node": row["node"], "feature": row["feature"]})
            nodes[row["feature"], rough if countable and row["is_best"] else None].add(row["node"])
        for (feature, best), at in nodes.items():
            exact += sort(feature, at, best)

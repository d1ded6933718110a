"""What a search is asked, and the small tables that tell the engine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.inline import inline
from sqltree.sql import Sql

_INTEGER_TERMS = ("node", "mimicked")


@dataclass(frozen=True)
class Request:
    """One node whose best splits are wanted."""

    node: int
    sums: Sequence[float]
    n_stored: int
    terms: Mapping[str, float]  # further columns of `nodes`: min_size, tolerance, ...
    # For surrogates: the work table's nodes that hold the rows, each acting as one class.
    sides: Sequence[int] = ()
    # If the node kept its parent's number: the nodes that took the parent's other rows.
    siblings: Sequence[int] = ()


@dataclass(frozen=True)
class Keys:
    query: Sql
    first: int
    last: int
    has_gaps: bool  # whether keys between those two belong to other nodes


def nodes_query(engine: Engine, requests: Sequence[Request]) -> Sql:
    rows = [
        {"node": request.node, **request.terms}
        | {f"all_s{position}": value for position, value in enumerate(request.sums)}
        for request in requests
    ]
    return inline(engine, rows, doubles=[name for name in rows[0] if name not in _INTEGER_TERMS])


def keys(
    engine: Engine,
    requests: Sequence[Request],
    n_labels: int,
    widths: Mapping[int, int] | None = None,
    by_subtraction: frozenset[int] = frozenset(),
) -> Keys:
    """Which keys of the work table count towards which node, as which class, in what bins."""
    rows = [
        {
            "k": source * n_labels + label,
            "node": request.node,
            "label": label if side is None else side,
            "sign": sign,
        }
        | ({"width": widths[request.node]} if widths else {})
        for request in requests
        for source, side, sign in _sources(request, request.node in by_subtraction)
        for label in range(n_labels)
    ]
    used = {row["k"] for row in rows}
    return Keys(inline(engine, rows), min(used), max(used), len(used) <= max(used) - min(used))


def _sources(request: Request, by_subtraction: bool) -> Iterator[tuple[int, int | None, int]]:
    if request.sides:
        yield from ((source, side, 1) for side, source in enumerate(request.sides))
    elif by_subtraction:
        yield from ((source, None, -1) for source in request.siblings)
    else:
        yield request.node, None, 1

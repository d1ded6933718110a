"""The units in which the engine sees each node's regression targets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.inline import inline
from sqltree.sql import Sql


@dataclass(frozen=True)
class Scale:
    """A target y stands as (y - centre) / span, rounded to whole `quantum`s."""

    centre: float = 0.0
    span: float = 1.0
    quantum: float = 1.0


UNSCALED = Scale()


def scales_query(
    engine: Engine, scales: Mapping[int, Scale], kept: Mapping[int, Scale] | None = None
) -> Sql:
    """Columns node, centre, span and quantum; with `kept`, the same again as kept_centre, ..."""
    rows = [{"node": node, **vars(scale)} for node, scale in scales.items()]
    if kept:
        for row, (node, scale) in zip(rows, scales.items(), strict=True):
            row |= {f"kept_{name}": value for name, value in vars(kept.get(node, scale)).items()}
    return inline(engine, rows, doubles=list(rows[0])[1:])

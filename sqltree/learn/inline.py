"""Small tables of numbers that the driver hands to the engine inside a statement."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from sqltree.engines.base import Engine
from sqltree.sql import Sql, identifier


def inline(
    engine: Engine, rows: Sequence[Mapping[str, float]], doubles: Collection[str] = ()
) -> Sql:
    """A query that yields `rows`. Its columns are integers, but for those named in `doubles`."""
    columns = [
        (identifier(name, engine.dialect), name not in doubles, [row[name] for row in rows])
        for name in rows[0]
    ]
    return engine.render("engine/inline", columns=columns)


def subquery(engine: Engine, query: Sql) -> Sql:
    return engine.render("prepare/subquery", query=query)

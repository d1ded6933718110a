"""A scorecard's points in SQL: the base points, and a CASE of whole numbers for each feature."""

from __future__ import annotations

from collections import defaultdict

from sqltree.core.scorecard import Card
from sqltree.predict.answers import with_columns
from sqltree.predict.expressions import Part, summed
from sqltree.predict.formulas import Formulas
from sqltree.sql import Dialect, Sql

POINTS = Sql("sqltree_points")


def points_sum(card: Card, formulas: Formulas) -> Part:
    write = formulas.write
    terms: list[Part] = [write.constant(card.base_points)]
    for each in card.characteristics:
        # A leaf that no row can reach has no entry.
        points = defaultdict(int, {entry.leaf: entry.points for entry in each.entries})
        terms.append(formulas.by_node(points.__getitem__, each.tree_id))
    return summed(write, terms, 0)


def with_points(card: Card, dialect: Dialect, rows: Sql) -> Sql:
    """Adds the column `POINTS` to rows that are prepared for scoring."""
    points = points_sum(card, Formulas(card.predictor, dialect, "prepared"))
    return with_columns(dialect, rows, {POINTS: points})

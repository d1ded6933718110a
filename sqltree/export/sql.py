"""A model as SQL that runs without Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sqltree.core.decisions import class_asked_for
from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit
from sqltree.core.predictor import Predictor
from sqltree.core.quantiles import quantile_place
from sqltree.core.scorecard import require_points
from sqltree.core.tree import Tree
from sqltree.export.dialects import Destination, check_readable, destination, with_case
from sqltree.predict.exported import by_name
from sqltree.predict.expressions import Expressions, Part
from sqltree.predict.formulas import Formulas
from sqltree.predict.points import points_sum
from sqltree.sql import Sql

_ENSEMBLE_NESTING = 4  # what the sums, the link and the choice of a label take of that
_SORTING_NESTING = 3  # and what putting quantiles in order takes
_MOST_ENSEMBLE_NODES = 500_000
_OUTPUTS = ("prediction", "probability", "node_id", "points")


def to_sql(
    fit: AnyFit, dialect: str, output: str, label: Any, flat: bool, name_case: str | None
) -> str:
    """One expression for a row's prediction, its probability or quantile `label`, or its node."""
    if output not in _OUTPUTS:
        raise UsageError(f"output must be one of {', '.join(_OUTPUTS)}, not {output!r}.")
    predictor = fit.predictor
    if label is not None and output != "probability" and not predictor.quantiles:
        raise UsageError("label picks the class of output='probability'. Give that, or drop label.")
    place = destination(dialect)
    check_readable(place, predictor.inputs, name_case)
    formulas = formulas_for(predictor, place, flat, name_case)

    def finish(expression: Part) -> str:
        return place.finish(by_name(expression, predictor.used_columns, place.dialect))

    if output == "points":
        return finish(points_sum(require_points(fit), formulas))
    if output == "node_id":
        if not predictor.only_tree:
            raise UsageError("A row has a node in each tree of an ensemble. Pick one with tree(i).")
        return finish(formulas.by_node(int))
    if output == "prediction" and predictor.quantiles:
        is_plain = label is None and not predictor.quantiles[1:]
        position = 0 if is_plain else quantile_place(predictor, label)
        _check_repeats(predictor, formulas, position)
        return finish(formulas.quantile(position))
    if output == "prediction":
        return finish(formulas.prediction())
    if predictor.is_regression:
        raise UsageError("A regression model has no probabilities. Export its prediction.")
    if (code := class_asked_for(fit, label)) is None:
        raise UsageError("Say which class's probability you want, with label.")
    return finish(formulas.output(code))


def formulas_for(
    predictor: Predictor, place: Destination, flat: bool, name_case: str | None, around: int = 0
) -> Formulas:
    """They leave room for so many more CASEs `around` them."""
    predictor = with_case(predictor, name_case)
    nesting = place.nesting(predictor.used_columns) - around
    if not predictor.only_tree:
        _check_ensemble_size(predictor)
        nesting -= _ENSEMBLE_NESTING + _SORTING_NESTING * bool(predictor.quantiles)
    return Formulas(predictor, place.dialect, "exported", -1 if flat else nesting)


def predicates(tree: Tree, node_ids: Iterable[int], dialect: str = "duckdb") -> list[str]:
    """For each node, a condition that is true for exactly the rows that reach it whole."""
    place = destination(dialect)
    expressions = Expressions(tree, place.dialect, "exported")
    return [place.finish(expressions.predicate(node_id)) for node_id in node_ids]


def _check_ensemble_size(predictor: Predictor) -> None:
    if (nodes := sum(len(tree.nodes) for tree in predictor.trees)) > _MOST_ENSEMBLE_NODES:
        raise UsageError(
            f"The ensemble has {nodes:,} nodes, and the limit for SQL is {_MOST_ENSEMBLE_NODES:,}. "
            "Train fewer or smaller trees, or score with predict_to or the saved macro."
        )


def _check_repeats(predictor: Predictor, formulas: Formulas, position: int) -> None:
    """A dialect that cannot sort within an expression repeats each quantile's trees."""
    copies = formulas.quantile(position, [Sql("?")] * predictor.turns).count("?") / predictor.turns
    if copies * sum(len(tree.nodes) for tree in predictor.trees) > _MOST_ENSEMBLE_NODES:
        raise UsageError(
            f"To keep the quantiles in order, one expression would repeat the trees {copies:.0f} "
            "times in this dialect. Give table, for a SELECT that has each tree once."
        )

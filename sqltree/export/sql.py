"""A model as SQL that runs without Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqltree.core.decisions import class_asked_for
from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit
from sqltree.core.predictor import Predictor
from sqltree.core.quantiles import quantile_place
from sqltree.core.scorecard import require_points
from sqltree.core.tree import Tree
from sqltree.export import limits
from sqltree.export.dialects import Destination, check_readable, destination, with_case
from sqltree.export.stages import Stages
from sqltree.predict.answers import Answers
from sqltree.predict.exported import by_name
from sqltree.predict.expressions import Expressions, Part
from sqltree.predict.formulas import Formulas
from sqltree.predict.points import points_sum

_ENSEMBLE_NESTING = 4  # what the sums, the link and the choice of a label take of that
_SORTING_NESTING = 3  # and what putting quantiles in order takes
# An expression may repeat the trees as a forest of four classes does, or more while it is short.
_MOST_COPIES, _SHORT = 5, 100_000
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
    predictor = with_case(predictor, name_case)
    formulas = formulas_for(predictor, place, flat)

    if output == "node_id" and not predictor.only_tree:
        raise UsageError("A row has a node in each tree of an ensemble. Pick one with tree(i).")
    forms: Iterable[Part]
    if output == "points":
        forms = [points_sum(require_points(fit), formulas)]
    elif output == "node_id":
        fits = limits.may_fit_as_cases(place, predictor, limits.size_as_cases(predictor, formulas))
        forms = [formulas.by_node(int)] if fits else []
    else:
        forms = _forms(place, predictor, formulas, _answer(fit, formulas, output, label))
    for expression in forms:
        exposed = formulas.exposed(expression) if output == "prediction" else expression
        sql = place.finish(by_name(exposed, predictor.used_columns, place.dialect))
        if limits.fits(place, sql):
            return sql
    raise limits.too_large(place, predictor)


def _answer(fit: AnyFit, formulas: Formulas, output: str, label: Any) -> Callable[[Answers], Part]:
    predictor = fit.predictor
    if output == "prediction" and predictor.quantiles:
        is_plain = label is None and not predictor.quantiles[1:]
        position = 0 if is_plain else quantile_place(predictor, label)
        return lambda answers: answers.quantile(position)
    if output == "prediction" and predictor.is_regression:
        return lambda answers: answers.output(0)
    if output == "prediction":
        return lambda answers: answers.label(formulas.labels)
    if predictor.is_regression:
        raise UsageError("A regression model has no probabilities. Export its prediction.")
    if (code := class_asked_for(fit, label)) is None:
        raise UsageError("Say which class's probability you want, with label.")
    return lambda answers: answers.output(code)


def _forms(
    place: Destination, predictor: Predictor, formulas: Formulas, answer: Callable[[Answers], Part]
) -> Iterator[Part]:
    """The expressions that may fit, the most readable first."""
    size, copies = (
        limits.size_as_cases(predictor, formulas),
        limits.copies(predictor, place.dialect, answer),
    )
    work = copies
    if copies > 1 and predictor.n_classes > _MOST_COPIES and place.can.binds_values:
        work += predictor.n_classes  # DuckDB and Spark work out the best merit for each class
    is_wasteful = work > _MOST_COPIES and work * size > _SHORT
    if not is_wasteful and limits.may_fit_as_cases(place, predictor, size, copies):
        yield answer(formulas)
    may_fit_once = limits.may_fit_as_cases(place, predictor, size)
    if may_fit_once and copies > 1 and place.can.binds_values:
        (stages := Stages(predictor, place.dialect, in_select=False)).add_cases(formulas)
        yield stages.expression(answer)
    if limits.may_fit_packed(place, predictor):
        (stages := Stages(predictor, place.dialect, in_select=False)).add_lookups()
        yield stages.expression(answer)
    elif may_fit_once and copies > 1 and not place.can.binds_values:
        raise UsageError(
            f"One expression for {place.name} would repeat the trees, and be too large. "
            "Give table, for a SELECT that has each tree once."
        )


def formulas_for(predictor: Predictor, place: Destination, flat: bool, around: int = 0) -> Formulas:
    """They leave room for so many more CASEs `around` them."""
    nesting = place.nesting(predictor.used_columns) - around
    if not predictor.only_tree:
        nesting -= _ENSEMBLE_NESTING + _SORTING_NESTING * bool(predictor.quantiles)
    return Formulas(predictor, place.dialect, "exported", -1 if flat else nesting)


def predicates(tree: Tree, node_ids: Iterable[int], dialect: str = "duckdb") -> list[str]:
    """For each node, a condition that is true for exactly the rows that reach it whole."""
    place = destination(dialect)
    expressions = Expressions(tree, place.dialect, "exported")
    return [place.finish(expressions.predicate(node_id)) for node_id in node_ids]

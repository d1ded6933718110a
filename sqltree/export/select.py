"""A model as a whole SELECT, commented so that a reviewer can read it against the rules."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from sqltree.core.decisions import class_asked_for
from sqltree.core.errors import UsageError
from sqltree.core.figures import counted
from sqltree.core.fit import AnyFit
from sqltree.core.predictor import Predictor
from sqltree.core.quantiles import prediction_names
from sqltree.core.rules import rule
from sqltree.core.scorecard import card_with_points
from sqltree.core.sketch import without_sketches
from sqltree.core.tree import Tree
from sqltree.core.values import as_text
from sqltree.export.dialects import Destination, check_readable, destination
from sqltree.export.sql import formulas_for
from sqltree.export.tables import MODEL_STEPS, related_steps, table_name
from sqltree.predict.expressions import Part
from sqltree.predict.formulas import Formulas
from sqltree.predict.points import points_sum
from sqltree.predict.raw_tables import as_worked_out, raw_columns
from sqltree.sql import Dialect, Sql, identifier, literal
from sqltree.sql.quoting import comment
from sqltree.sql.rendering import Macros

Columns = list[tuple[str, Part]]

_READING = "Each feature as training read it, whatever the column's type. NULL is missing."
_RULES = "The tree. Beside each leaf is its rule, with its training rows."
_LONGEST_NAME = 50
_REMARK_WIDTH = 96


def to_select(
    fit: AnyFit,
    table: str,
    tables: Mapping[str, str] | None,
    dialect: str,
    label: Any,
    flat: bool,
    name_case: str | None,
) -> str:
    """`prediction`, the `probability` of `label`, a tree's `node_id`, and what they come from."""
    predictor, place = fit.predictor, destination(dialect)
    check_readable(place, raw_columns(predictor), name_case)
    rows = table_name(table, "table", place)
    related = related_steps(predictor, rows, tables, place, name_case)
    worked_out = as_worked_out(predictor, place.dialect)
    formulas = formulas_for(worked_out, place, flat, name_case, around=bool(related))
    if predictor.quantiles and label is not None:
        raise UsageError("With table, the SELECT has every quantile. Drop label.")
    code = class_asked_for(fit, label)
    write, tree = Macros("export/select", place.dialect), predictor.only_tree
    names = {feature: _read_name(worked_out, feature) for feature in predictor.used_features}
    values = formulas.read_once({f: identifier(name, place.dialect) for f, name in names.items()})
    first: Columns = []
    if tree:
        first = [("node_id", formulas.by_node(lambda n: write.remarked(n, _remark(tree, n))))]
    if tree and not tree.spreads:
        then = _by_leaf(tree, formulas, code, place.dialect, write.by)
    elif predictor.quantiles:
        first, then = _quantiles(predictor, formulas, place)
    else:
        own, then = _computed(predictor, formulas, code, write.by)
        first = own + first
    if card := card_with_points(fit):
        first = [("points", points_sum(card, formulas)), *first]
    if related:
        first = [(name, write.if_timed(x, related[-1].cutoffs)) for name, x in first]
    read = zip(predictor.used_columns, names.values(), values, strict=True)
    steps = [
        (_READING, [(name, x) for c, name, x in read if not c.derivation]),
        (_RULES if tree else "The trees, combined.", first),
        ("The answers.", then),
    ]
    named = zip(MODEL_STEPS, steps, strict=True)
    written = [(name, comment(remark), columns) for name, (remark, columns) in named if columns]
    heading = list(map(comment, _heading(fit, code)))
    before = [
        (s.name, map(comment, textwrap.wrap(s.remark, _REMARK_WIDTH)), s.query) for s in related
    ]
    return place.finish(write.select(heading, rows, before, written))


def _read_name(predictor: Predictor, feature: int) -> str:
    """Some engines take only short, plain names, so the others are respelled and numbered."""
    name = predictor.features[feature].name
    if predictor.features[feature].derivation:  # it is read already
        return name
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
    return f"read_{name}" if plain == name else f"read{feature}_{plain}"


def _by_leaf(
    tree: Tree, formulas: Formulas, code: int | None, dialect: Dialect, by: Callable[..., Sql]
) -> Columns:
    ends = [
        n for n, node in enumerate(tree.nodes) if not node.split or node.split.missing == "stop"
    ]

    def column(result: Callable[[int], Part]) -> Sql:
        return by("node_id", [(node_id, result(node_id)) for node_id in ends])

    def value(node_id: int) -> Sql:
        is_chosen = code is None and not tree.is_regression
        place = tree.predicted_class(node_id) if is_chosen else code or 0
        return literal(tree.values(node_id)[place], dialect)

    if tree.is_regression:
        return [("prediction", formulas.exposed(column(value)))]
    label = column(lambda node_id: formulas.labels[tree.predicted_class(node_id)])
    return [("prediction", label), ("probability", column(value))]


def _computed(
    predictor: Predictor, formulas: Formulas, code: int | None, by: Callable[..., Sql]
) -> tuple[Columns, Columns]:
    """Where no leaf gives the answer: the columns made from the table, and those made from them."""
    first: Columns = [("prediction", formulas.prediction())]
    if code is not None:
        return [*first, ("probability", formulas.output(code))], []
    arms = [(label, formulas.output(place)) for place, label in enumerate(formulas.labels)]
    return first, [("probability", by("prediction", arms))] if arms else []


def _quantiles(
    predictor: Predictor, formulas: Formulas, place: Destination
) -> tuple[Columns, Columns]:
    """Each quantile's score, and then the scores in order."""
    scores: Columns = [(f"score_{n}", formulas.score(n)) for n in range(predictor.n_outputs)]
    columns = [identifier(name, place.dialect) for name, _ in scores]
    names = map(place.column_name, prediction_names(predictor))
    return scores, [(name, formulas.quantile(n, columns)) for n, name in enumerate(names)]


def _remark(tree: Tree, node_id: int) -> Sql:
    node = tree.nodes[node_id]
    rest = "" if node.is_leaf else "any other value, after: "
    return comment(f"{rest}{rule(tree, node_id)} ({counted(node.stats.n)})")


def _heading(fit: AnyFit, code: int | None) -> list[str]:
    target = fit.predictor.target
    origin = without_sketches(fit.provenance)
    lines = [*fit.summary, *(f"{item}: {value}" for item, value in sorted(origin.items()))]
    if target.levels is not None:
        event = "the prediction"
        if code is not None:
            event = f"{target.name} = {as_text(target.kind, target.levels[code])}"
        lines.append(f"probability is that of {event}.")
    if card := card_with_points(fit):
        lines.append(f"points fall as {card.subject} grows likelier. {card.scale_in_words}")
    return lines

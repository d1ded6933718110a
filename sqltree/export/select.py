"""A model as a whole SELECT, commented so that a reviewer can read it against the rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from sqltree.core.columns import folded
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
from sqltree.data.relations.steps import Step
from sqltree.export import limits
from sqltree.export.dialects import Destination, check_readable, destination, with_case
from sqltree.export.model_table import NODE, ModelTable
from sqltree.export.sql import formulas_for
from sqltree.export.stages import Stages
from sqltree.export.tables import MODEL_STEPS, OWN_ROWS, Stage, related_steps, table_name
from sqltree.predict.exported import is_plain, word_for_missing
from sqltree.predict.expressions import Part
from sqltree.predict.formulas import Formulas
from sqltree.predict.operands import read_into
from sqltree.predict.points import points_sum
from sqltree.predict.raw_tables import as_worked_out, raw_columns
from sqltree.sql import Dialect, Sql, identifier
from sqltree.sql.layout import indented
from sqltree.sql.quoting import comment, outcome
from sqltree.sql.rendering import Macros

Columns = list[tuple[str, Part]]

_READING = "Each feature as training read it. NULL is missing."
_CARRYING = "Each row is kept whole, so that the result can leave out the working columns."
_RULES = "The tree. Beside each leaf is its rule, with its training rows."
_FIRST, _ROUTED, _LAST = MODEL_STEPS
_LONGEST_NAME = 50
_MOST_GUARDS = 3  # for each feature, before a step that reads it once is easier to follow
_ANSWERS = ("prediction", "probability", "node_id", "points")


def to_select(
    fit: AnyFit,
    table: str,
    tables: Mapping[str, str] | None,
    dialect: str,
    label: Any,
    flat: bool,
    name_case: str | None,
    model_table: str | None = None,
) -> list[str]:
    """Any statements that make the `model_table`, and then the SELECT.

    That has `prediction`, the `probability` of `label`, a tree's `node_id` and the table's columns.
    """
    predictor, place = fit.predictor, destination(dialect)
    check_readable(place, raw_columns(predictor), name_case)
    rows = table_name(table, "table", place)
    subjects = identifier(OWN_ROWS, place.dialect) if place.can.carries_rows else rows
    related = related_steps(predictor, subjects, tables, place, name_case)
    worked_out = with_case(as_worked_out(predictor, place.dialect), name_case)
    formulas = formulas_for(worked_out, place, flat, around=bool(related))
    if predictor.quantiles and label is not None:
        raise UsageError("With table, the SELECT has every quantile. Drop label.")
    code = class_asked_for(fit, label)
    known = related[-1].cutoffs if related else ()
    stored = None
    if model_table is not None:
        stored = ModelTable(worked_out, place, table_name(model_table, "model_table", place))
    for stages in _forms(fit, worked_out, formulas, place, code, known, stored):
        n_columns = sum(len(stage.columns) for stage in stages) + len(predictor.features)
        sql = place.finish(_laid_out(_heading(fit, code), rows, related, stages, place))
        if limits.fits(place, sql) and n_columns <= place.can.most_columns:
            return [*map(place.finish, stored.statements() if stored else ()), sql]
    raise limits.too_large(place, predictor, is_in_table=stored is not None)


def _forms(
    fit: AnyFit,
    worked_out: Predictor,
    formulas: Formulas,
    place: Destination,
    code: int | None,
    known: Sequence[Sql],
    stored: ModelTable | None,
) -> Iterator[list[Stage]]:
    """The SELECTs that may fit, the most readable first. A row needs the `known` columns."""
    predictor, card = fit.predictor, card_with_points(fit)
    dialect, tree = place.dialect, predictor.only_tree
    write = Macros("export/select", dialect)

    def last(stages: Stages, node_id: Part | None, known: Sequence[Part] = known) -> list[Stage]:
        columns = _answers(predictor, stages, formulas, place, code)
        columns += [("points", points_sum(card, formulas))] if card else []
        columns += [] if node_id is None else [("node_id", node_id)]
        columns = [(name, write.if_timed(x, known)) for name, x in columns]
        return [*stages.stages, Stage(_LAST, "The answers.", columns)]

    if stored:
        (stages := Stages(worked_out, dialect, in_select=True)).add_joins(stored)
        node = identifier(NODE, dialect) if tree else None
        yield last(stages, node, [*known, stages.scores[0]])
        return
    read = Stage(_FIRST, _READING, _read(worked_out, formulas, place))
    copies = predictor.width + 1 if predictor.spreads else 1
    if limits.may_fit_as_cases(
        place, predictor, limits.size_as_cases(worked_out, formulas), copies
    ):
        node_id = formulas.by_node(lambda n: write.remarked(n, _remark(tree, n))) if tree else None
        if tree and not tree.spreads:
            routed = Stage(_ROUTED, _RULES, [("node_id", write.if_timed(node_id, known))])
            answers = _by_leaf(tree, formulas, code, dialect, write.by)
            yield [read, routed, Stage(_LAST, "The answers.", answers)]
        else:
            (stages := Stages(worked_out, dialect, in_select=True)).add_cases(formulas)
            yield [read, *last(stages, node_id)]
    if not tree and limits.may_fit_packed(place, predictor):
        (stages := Stages(worked_out, dialect, in_select=True)).add_lookups()
        yield [read, *last(stages, None)] if card else last(stages, None)


def _laid_out(
    heading: list[str],
    table: Sql,
    related: list[Step],
    stages: list[Stage],
    place: Destination,
) -> Sql:
    """Each of the `stages` adds its columns to the one before. The last drops the working ones."""
    dialect, write = place.dialect, Macros("export/select", place.dialect)
    *earlier, answers = [
        stage._replace(columns=[(name, indented(x, dialect)) for name, x in stage.columns])
        for stage in stages
        if stage.columns or stage.query
    ]
    added = [name for stage in reversed(earlier) for name, _ in stage.columns]
    kept = [identifier(name, dialect) for name in added if name in _ANSWERS]
    working = [identifier(name, dialect) for name in added if name not in _ANSWERS]
    working += related[-1].added if related else ()
    written = list(related)
    if working and place.can.carries_rows:
        written.insert(0, Step(identifier(OWN_ROWS, dialect), _CARRYING, write.carrying(table)))
    for stage in earlier:
        rows = written[-1].name if written else table
        query = stage.query or write.adding(stage.columns, rows, [], [])
        query = write.kept_apart(query) if stage.is_reused else query
        written.append(Step(identifier(stage.name, dialect), stage.remark, query))
    last = write.adding(answers.columns, written[-1].name if written else table, kept, working)
    before = [(step.name, comment(step.remark), indented(step.query, dialect)) for step in written]
    return write.select(map(comment, heading), before, comment(answers.remark), last)


def _read(predictor: Predictor, formulas: Formulas, place: Destination) -> Columns:
    """The columns of the reading step, which the `formulas` then test."""
    dialect = place.dialect
    columns: Columns = []
    saves_guards = _repeats_guards(predictor, place)
    answers = {*_ANSWERS, *prediction_names(predictor)}
    for feature, column in zip(predictor.used_features, predictor.used_columns, strict=True):
        name = _read_name(predictor, feature)
        value, operand = read_into(column, dialect, identifier(name, dialect))
        if not column.derivation:
            is_short = is_plain(column, dialect) and not word_for_missing(column, dialect)
            is_bare = value == identifier(column.name, dialect) or (is_short and not saves_guards)
            # ClickHouse would take the name for the answer's, and not for the column's.
            if is_bare and column.name not in answers:
                continue
            columns.append((name, value))
        formulas.compare({feature: operand})
    return columns


def _repeats_guards(predictor: Predictor, place: Destination) -> bool:
    """Whether plain columns are better read once. One tree leaves no working column for that."""
    tested = [
        [test.feature for node in tree.nodes if node.split for test in node.split.tests]
        for tree in predictor.trees
    ]
    if predictor.only_tree and not (place.can.excluding or place.can.carries_rows):
        return False
    guards = len(tested[0]) if predictor.only_tree else sum(len(set(own)) for own in tested)
    return guards > _MOST_GUARDS * len(predictor.used_features)


def _read_name(predictor: Predictor, feature: int) -> str:
    """Some engines take only short, plain names, so the others are respelled and numbered."""
    name = predictor.features[feature].name
    if predictor.features[feature].derivation:  # it is read already
        return name
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
    is_taken = any(folded(other.name) == folded(f"read_{name}") for other in predictor.features)
    return f"read_{name}" if plain == name and not is_taken else f"read{feature}_{plain}"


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
        return outcome(float(tree.values(node_id)[place]), dialect, sets_type=node_id == ends[0])

    if tree.is_regression:
        return [("prediction", formulas.exposed(column(value)))]
    label = column(lambda node_id: formulas.labels[tree.predicted_class(node_id)])
    return [("prediction", label), ("probability", column(value))]


def _answers(
    predictor: Predictor, stages: Stages, formulas: Formulas, place: Destination, code: int | None
) -> Columns:
    """Where no one leaf gives them."""
    if predictor.quantiles:
        names = map(place.column_name, prediction_names(predictor))
        return [(name, stages.quantile(n)) for n, name in enumerate(names)]
    if predictor.is_regression:
        return [("prediction", formulas.exposed(stages.output(0)))]
    if code is not None:
        return [
            ("prediction", stages.chosen(formulas.labels)),
            ("probability", stages.output(code)),
        ]
    codes = range(predictor.n_classes)
    (chosen,) = stages.held("class", [stages.chosen(codes)])
    results: dict[str, Sequence[Part]] = {
        "prediction": formulas.labels,
        "probability": list(map(stages.output, codes)),
    }
    return [
        (name, stages.write.matching(chosen, list(enumerate(x)))) for name, x in results.items()
    ]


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

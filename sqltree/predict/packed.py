"""A predictor's scores as one expression that looks up its `Steps` in lists of constants."""

from __future__ import annotations

import math
from functools import partial

from sqltree.core.predictor import Predictor
from sqltree.core.steps import Steps
from sqltree.predict.exported import exported_constant, exported_value
from sqltree.predict.expressions import Inputs
from sqltree.sql import Dialect, Sql, capabilities, render
from sqltree.sql.rendering import Macros


def packed_scores(predictor: Predictor, dialect: Dialect, inputs: Inputs) -> Sql:
    """An array of them all."""
    width, parts = predictor.width, []
    for turn in range(predictor.turns):
        steps = Steps(predictor.trees[turn :: predictor.turns], predictor.used_features)
        ends = [column == steps.n_columns for column in steps.column]
        columns = (zip(ends, steps.values[at::width], strict=True) for at in range(width))
        parts.append((steps, [[v if is_end and v else 0 for is_end, v in c] for c in columns]))
    values = stepped_values(predictor, dialect) if inputs == "exported" else None
    return render("predict/packed", dialect, predictor=predictor, values=values, parts=parts)


def stepped_values(predictor: Predictor, dialect: Dialect) -> dict[int, Sql]:
    """The used features of a user's table as `Steps` takes them: categories or numbers."""
    can, read = capabilities(dialect), Macros("predict/exported", dialect)
    values = {}
    for feature, column in zip(predictor.used_features, predictor.used_columns, strict=True):
        value = exported_value(column, dialect)
        if column.kind not in ("date", "timestamp", "time"):
            values[feature] = value
        elif can.needs_translating or (column.kind == "time" and not can.counts_microseconds):
            values[feature] = _by_comparing(predictor, dialect, feature, value)
        else:
            values[feature] = (read.days if column.kind == "date" else read.microseconds)(value)
    return values


def _by_comparing(predictor: Predictor, dialect: Dialect, feature: int, value: Sql) -> Sql:
    """For a moment that the dialect cannot count: a number that every test treats alike."""
    column, write = predictor.features[feature], Macros("predict/expressions", dialect)
    typed = partial(exported_constant, column.kind, dialect=dialect)
    if column.levels:
        return write.matching(value, [(typed(x), write.constant(x)) for x in column.levels])
    steps, place = predictor.steps, predictor.used_features.index(feature)
    tests = zip(steps.column, steps.threshold, strict=True)
    cuts = sorted({cut for own, cut in tests if own == place and math.isfinite(cut)})
    arms = [(write.at_most(value, typed(cut)), write.constant(cut)) for cut in cuts]
    arms.append((write.is_known(value), write.constant(max(cuts, default=0.0) + 1)))
    return write.matching(Sql(""), arms)

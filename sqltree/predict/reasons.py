"""A row's largest contributions, in words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from sqltree.core.columns import Column
from sqltree.core.conditions import Span, ancestry, describe_span
from sqltree.core.figures import number
from sqltree.core.members import SCALES
from sqltree.core.predictor import Predictor
from sqltree.core.rules import merged
from sqltree.core.values import as_text
from sqltree.predict.arrays import Array

_NEGLIGIBLE = 1e-12  # of the score: what rounding leaves of steps that cancel
_LISTED_LEVELS, _DIGITS = 5, 6


def reasons(
    predictor: Predictor,
    top: int,
    node_ids: Array,
    codes: Array,
    scores: Array,
    credits: Array,
    cells: Array,
) -> dict[str, list[str | None]]:
    """`reason_1` and so on, by size of contribution. A row may have fewer than `top`."""
    tree = predictor.only_tree

    @cache
    def spans(node_id: int) -> dict[int, Span]:
        return merged(list(ancestry(tree, node_id))[::-1]) if tree else {}

    @cache
    def test(node_id: int, feature: int) -> str:
        return describe_span(
            predictor.features[feature], spans(node_id)[feature], False, _LISTED_LEVELS
        )

    def reason(node_id: int, code: int, place: int, cell: float, credit: float) -> str:
        feature = predictor.used_features[place]
        passes = _holds(spans(node_id).get(feature), cell)
        fact = test(node_id, feature) if passes else _fact(predictor.features[feature], cell)
        return f"{fact} {_effect(predictor, code, credit)}"

    order = np.argsort(-abs(credits), axis=1, kind="stable")
    found: dict[str, list[str | None]] = {}
    for rank in range(top):
        texts: list[str | None] = [None] * len(order)
        if rank < order.shape[1]:
            places = order[:, rank]
            own = np.arange(len(order)), places
            parts: Sequence[Array] = node_ids, codes, places, cells[own], credits[own]
            for row in np.flatnonzero(abs(credits[own]) > _NEGLIGIBLE * abs(scores)).tolist():
                texts[row] = reason(*(part.item(row) for part in parts))
        found[f"reason_{rank + 1}"] = texts
    return found


def _holds(span: Span | None, cell: float) -> bool:
    """A missing value or a new category takes a branch without passing its test."""
    if span is None or not math.isfinite(cell):
        return False
    return span.lower < cell <= span.upper if span.codes is None else cell in span.codes


def _fact(column: Column, cell: float) -> str:
    if column.levels is not None and cell >= 0:
        value = as_text(column.kind, column.levels[int(cell)])
    elif column.levels is not None or not math.isfinite(cell):
        return f"a missing {'or new ' * (column.is_categorical or bool(column.order))}{column.name}"
    elif column.order:
        value = column.order[int(cell) - 1]
    else:
        value = number(cell, _DIGITS) if column.kind == "number" else as_text(column.kind, cell)
    return f"{column.name} = {value}"


def _effect(predictor: Predictor, code: int, credit: float) -> str:
    target, verb = predictor.target, "raises" if credit > 0 else "lowers"
    name = target.name
    if target.levels is not None:
        label = as_text(target.kind, target.levels[code])
        name = f"{target.name} = {label}"
    if predictor.link != "identity":
        return f"{verb} the {SCALES[predictor.link]} of {name} by {number(abs(credit), 3)}"
    if target.levels is None:
        return f"{verb} {name} by {number(abs(credit), 3)}"
    return f"{verb} the chance of {name} by {number(abs(credit) * 100, 3)} points"

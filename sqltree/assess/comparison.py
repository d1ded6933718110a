"""Compares two trees: their nodes, and their answers for the rows of a source."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from sqltree.assess.differences import differences, label_text
from sqltree.assess.results import Diff
from sqltree.assess.rows import check_amounts, check_found, rounding, total, weighted, whole
from sqltree.core.columns import Column
from sqltree.core.errors import UsageError
from sqltree.core.fit import Fit
from sqltree.core.options import Resources
from sqltree.core.predictor import Predictor
from sqltree.core.runtime import CLASS_TIE
from sqltree.core.tree import Tree
from sqltree.core.values import labels, positive_class
from sqltree.core.weighting import Shares
from sqltree.data.dataset import Dataset
from sqltree.data.exposure import check_exposure
from sqltree.data.sources import open_source
from sqltree.engines.base import Row
from sqltree.engines.connect import DEFAULT_RESOURCES
from sqltree.predict.answers import with_columns
from sqltree.predict.query import input_names, scored, scoring_query
from sqltree.sql import Sql, identifier

_COLUMNS = ["node_a", "node_b", "rule", "change", "a", "b"]
_Amount = Sql | int  # a column of probabilities, or 0 for a class that a tree does not have


def diff(
    a: Fit,
    b: Fit,
    source: Any,
    where: str | None,
    positive: Any,
    resources: Resources = DEFAULT_RESOURCES,
) -> Diff:
    if a.tree.is_regression != b.tree.is_regression:
        raise UsageError("One model predicts classes and the other a number. Give two of a kind.")
    nodes = pd.DataFrame(differences(a.tree, b.tree), columns=_COLUMNS)
    event, name = _event(a, b, positive)
    for side, fit in (("a", a), ("b", b)):
        rates = _rates(fit, name, list(nodes[f"node_{side}"]))
        nodes[f"rate_{side}"] = pd.Series(rates, dtype=float)
    if source is None:
        if where is not None:
            raise UsageError("where picks rows of the source. Give a source too.")
        return Diff(nodes, positive=event)
    expected = (*b.tree.features, *b.predictor.inputs, *a.tree.features, *a.predictor.inputs)
    with open_source(source, resources, expected=expected) as dataset:
        groups = _changes(dataset, a, b.predictor, _compared(a.tree, b.tree, name), where)
        check_found(groups, dataset, where)
    check_amounts(groups, a, "frequency")
    n = whole(total(groups, "n"))
    moved, mean = total(groups, "moved") / n, total(groups, "total_change") / n
    if a.tree.is_regression:
        return Diff(nodes, n, moved, mean_change=mean)
    before, after = labels(a.tree.target), labels(b.tree.target)
    changed = [
        (before[group["earlier"]], after[group["predicted"]], whole(group["n"]))
        for group in sorted(groups, key=lambda g: (-g["n"], g["earlier"], g["predicted"]))
        if label_text(a.tree, group["earlier"]) != label_text(b.tree, group["predicted"])
    ]
    share = sum(rows for _, _, rows in changed) / n
    means = total(groups, "total_before") / n, total(groups, "total_after") / n
    return Diff(
        nodes,
        n,
        share,
        transitions=pd.DataFrame(changed, columns=["a", "b", "n"]),
        positive=event,
        rescored_share=moved,
        probability_change=mean,
        mean_probabilities=None if name is None else means,
    )


def _event(a: Fit, b: Fit, positive: Any) -> tuple[Any, str | None]:
    """The positive class and its text: as given, else as either tree names it."""
    named = ((a, positive), (a, a.options.positive), (b, b.options.positive))
    fit, label = next((pair for pair in named if pair[1] is not None), (a, None))
    code = positive_class(fit.tree.target, label)
    if code is None:
        return None, None
    return labels(fit.tree.target)[code], label_text(fit.tree, code)


def _rates(fit: Fit, name: str | None, node_ids: Sequence[int]) -> list[float]:
    if name is None:
        return [math.nan] * len(node_ids)
    code, shares = _codes(fit.tree).get(name), Shares(fit)
    return [0.0 if code is None else shares.foremost(node_id)[code] for node_id in node_ids]


def _compared(a: Tree, b: Tree, event: str | None) -> list[tuple[_Amount, _Amount]]:
    """The columns with each tree's value, probability of the event, or all probabilities."""
    if a.is_regression:
        return [(Sql("earlier"), Sql("predicted"))]
    before = {name: Sql(f"q{code}") for name, code in _codes(a).items()}
    after = {name: Sql(f"p{code}") for name, code in _codes(b).items()}
    names = before | after if event is None else [event]
    return [(before.get(name, 0), after.get(name, 0)) for name in names]


def _changes(
    dataset: Dataset,
    a: Fit,
    b: Predictor,
    compared: Sequence[tuple[_Amount, _Amount]],
    where: str | None,
) -> list[Row]:
    """One scan: the rows scored by `a` carry the columns that `b` needs."""
    engine, extra = dataset.engine, list(b.inputs)
    pairs = [(f"e{place}", name) for place, name in enumerate(input_names(b))]
    for exposure in a.exposure, b.exposure:
        check_exposure(dataset, exposure, where)
    carried, roles = {"predicted": "earlier"}, []
    carried |= {f"p{code}": f"q{code}" for code in range(a.predictor.n_classes)}
    if a.options.frequency is not None and dataset.has(a.options.frequency):
        carried[f"e{len(extra)}"], roles = "e0", ["frequency"]
        extra.append(Column(a.options.frequency, "number"))
    rows = scored(dataset, a.predictor, extra, where=where)
    renamed = {new: identifier(old, engine.dialect) for old, new in (*pairs, *carried.items())}
    rows = with_columns(engine.dialect, rows, renamed, kept=[])
    names = [identifier(name, engine.dialect) for name in carried.values()]
    rows = scoring_query(b, engine.dialect, rows, names)
    return engine.run(
        "assess/changes",
        rows=weighted(engine, rows, roles),
        regression=b.is_regression,
        pairs=compared,
        rounding=rounding(a.tree) if b.is_regression else CLASS_TIE,
    )


def _codes(tree: Tree) -> dict[str, int]:
    return {label_text(tree, code): code for code in range(len(tree.target.levels or ()))}

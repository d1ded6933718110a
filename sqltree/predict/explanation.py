"""Why a row got its prediction: how much each feature moved the answer, and a tree's path."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from sqltree.core.decisions import class_asked_for
from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit, Fit
from sqltree.core.options import whole_number
from sqltree.core.predictor import Predictor
from sqltree.core.quantiles import quantile_place
from sqltree.core.rules import rule
from sqltree.core.scorecard import card_of
from sqltree.core.steps import NO_PARENT
from sqltree.predict.arrays import Array, Batch, decided, linked
from sqltree.predict.band_reasons import band_reasons
from sqltree.predict.frames import as_predictions, in_arrays, index_of
from sqltree.predict.reasons import reasons
from sqltree.predict.shapley import Shapley
from sqltree.predict.single import RowPredictor


class Paths:
    """Explains one score by crediting each step of a row's paths to its split's feature."""

    def __init__(self, predictor: Predictor, place: int) -> None:
        self._steps = steps = predictor.steps
        self._turn, own = divmod(place, predictor.width)
        self._values = np.asarray(steps.values)[own :: predictor.width] / predictor.divisor
        roots = steps.roots[self._turn :: predictor.turns]
        self.baseline = float(predictor.baseline[place] + self._values[roots].sum())

    def contributions(self, batch: Batch, rows: Array) -> Array:
        parents, columns = np.asarray(self._steps.parent), np.asarray(self._steps.column)
        credit = np.zeros((batch.n_rows, self._steps.n_columns))
        for going, at, shares in batch.ends(self._turn):
            while (below := parents[at] != NO_PARENT).any():
                going, at, shares = going[below], at[below], shares[below]
                above = parents[at]
                change = self._values[at] - self._values[above]
                np.add.at(credit, (going, columns[above]), shares * change)
                at = above
        return np.asarray(credit[rows])


_METHODS = ("path", "shap")
_MOST_REASONS = 100


def explain(
    fit: AnyFit, source: Any, label: Any, method: str | None, top: int | None, keep: Sequence[str]
) -> pd.DataFrame:
    """The baseline and the contributions add up to the answer; under a link, to its `score`.

    The baseline is that for the row's own exposure.
    """
    predictor, card = fit.predictor, card_of(fit)
    method = ("path" if isinstance(fit, Fit) else "shap") if method is None else method
    if method not in _METHODS:
        raise UsageError(f"method must be one of {', '.join(_METHODS)}, not {method!r}.")
    top = 0 if top is None else whole_number("top", top, 1, _MOST_REASONS)
    code: int | None
    if predictor.quantiles:
        code = predictor.central if label is None else quantile_place(predictor, label)
    else:
        code = class_asked_for(fit, label)

    @cache
    def explainer(place: int) -> Paths | Shapley:
        return Paths(predictor, place) if method == "path" else Shapley(predictor, place)

    def answer(batch: Batch) -> Array:
        scores, rows = batch.scores(), np.arange(batch.n_rows)
        outputs = linked(predictor, scores)
        predicted = decided(predictor, outputs)
        codes = np.full(len(rows), code or 0)
        codes = predicted if code is None and predictor.n_classes else codes
        if predictor.quantiles:  # where scores cross, the one that sorting puts in this place
            predicted, codes = outputs[rows, codes], scores.argsort(kind="stable")[rows, codes]
        parts = np.empty((len(rows), 2 + len(predictor.used_features)))
        for explained in np.unique(codes).tolist():
            # The one score of the logistic link speaks for the second class, and against the first.
            place, sign = (0, explained * 2 - 1) if predictor.link == "logistic" else (explained, 1)
            some, by = np.flatnonzero(codes == explained), explainer(place)
            credit = by.contributions(batch, some)
            baseline = np.full(len(some), by.baseline)
            parts[some] = sign * np.column_stack([scores[some, place], baseline, credit])
        if batch.exposure is not None and predictor.link == "exp":
            parts[:, :2] += np.log(batch.exposure, dtype=float)[:, None]
        elif batch.exposure is not None:
            parts *= batch.exposure[:, None]
        outcome = [batch.node_ids(), batch.exposed(predicted), codes, outputs[rows, codes]]
        return np.column_stack([*outcome, parts, *[batch.cells] * bool(top or card)])

    keep = [keep] if isinstance(keep, str) else list(keep)
    if isinstance(source, Mapping | pd.Series):
        answers, kept = _of_one_row(predictor, source, answer, keep)
    else:
        answers, kept = in_arrays(predictor, source, answer, keep)
    frame, index = _table(fit, answers, top), index_of(source)
    if predictor.quantiles:
        frame.insert(1, "quantile", predictor.quantiles[code or 0])
    if taken := [name for name in kept if name in frame]:
        raise UsageError(f"The explanation has its own column {taken[0]!r}. Drop it from keep.")
    frame = pd.concat([kept, frame], axis="columns") if keep else frame
    return frame if index is None else frame.set_axis(index)


def _of_one_row(
    predictor: Predictor, row: Any, answer: Callable[[Batch], Array], keep: Sequence[str]
) -> tuple[Array, pd.DataFrame]:
    """It is read as `predict_one` reads it."""
    if absent := [name for name in keep if name not in row]:
        raise UsageError(f"The row has no {absent[0]!r} to keep.")
    reader = RowPredictor(predictor)
    cells = zip(predictor.used_columns, *reader.cells(row), strict=True)
    columns = [np.array([slot - 1 if each.is_categorical else x]) for each, x, slot in cells]
    columns += [np.array([reader.exposure(row)])] if predictor.exposure else []
    return answer(Batch(predictor, columns, 1)), pd.DataFrame({name: [row[name]] for name in keep})


def _table(fit: AnyFit, answers: Array, top: int) -> pd.DataFrame:
    predictor, n_used = fit.predictor, len(fit.predictor.used_features)
    node_ids, predicted, codes, probabilities, scores, baselines = answers.T[:6]
    node_ids, codes = node_ids.astype(np.int64), codes.astype(np.int64)
    credits, cells = answers[:, 6:][:, :n_used], answers[:, 6:][:, n_used:]
    table: dict[str, Any] = {"prediction": as_predictions(predictor, predicted)}
    if isinstance(fit, Fit):
        reached, places = np.unique(node_ids, return_inverse=True)
        rules = pd.Series([rule(fit.tree, node_id) for node_id in reached.tolist()])
        table = {"node_id": reached[places], **table, "path": rules.array.take(places)}
    if not predictor.is_regression:
        table |= {"class": as_predictions(predictor, codes), "probability": probabilities}
    if predictor.link != "identity":
        table["score"] = scores
    table["baseline"] = baselines
    split_on = {n.split.test.feature for tree in predictor.trees for n in tree.nodes if n.split}
    for feature, credit in zip(predictor.used_features, credits.T, strict=True):
        if feature in split_on:
            table[f"contribution_{predictor.features[feature].name}"] = credit
    if card := card_of(fit):
        table |= band_reasons(card, top, cells)
    elif top:
        table |= reasons(predictor, top, node_ids, codes, scores, credits, cells)
    return pd.DataFrame(table)

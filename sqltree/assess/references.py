"""What a model's scores are set beside: its own in training, and those of a constant."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from sqltree.assess.results import Evaluation
from sqltree.assess.training import SAMPLE, steady_measure
from sqltree.core.columns import Column
from sqltree.core.decisions import with_positive
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.loss import Loss, poisson_deviance
from sqltree.core.predictor import Predictor
from sqltree.core.separation import separation
from sqltree.core.sketch import Sketch
from sqltree.core.tree import Node, Tree
from sqltree.core.values import positive_class
from sqltree.core.weighting import Shares, class_factors, given_factors, without_factors
from sqltree.predict.arrays import linked

_HELD_SHARE, _MOST_ROWS_VALIDATED = 0.2, 50_000
_MOST_ROWS_IN_FOLDS = 10_000  # up to here a tree validates on every row by default


@dataclass(frozen=True)
class Reference:
    """The loss that training found, by the `measure` that it used."""

    measure: Loss
    training: float | None  # on the rows that the model was fitted to
    held_out: float | None = None
    setting: str = "in training"  # where `expected` was measured
    n: float = 0.0  # on about so many rows

    @property
    def expected(self) -> float | None:
        return self.training if self.held_out is None else self.held_out


def constant_outputs(fit: AnyFit, here: Evaluation) -> tuple[tuple[float, ...], str]:
    """The best for the model's loss on the training rows, and what they are in words.

    `class_weight` is undone. Where balancing left no trace of the shares, those `here` stand in.
    """
    predictor, class_weight = fit.predictor, fit.options.class_weight
    if isinstance(fit, Fit):
        outputs = fit.tree.values(0) if predictor.is_regression else Shares(fit).foremost(0)
        is_weighted = bool(class_weight) and "counted" not in Shares(fit).of(0)
    else:
        outputs, is_weighted = _first_answer(predictor), bool(class_weight)
    if not is_weighted:
        return tuple(outputs), f"the training rows' {_summary_name(fit)}"
    weights, rows = here["confusion"].sum(axis=1).tolist()[: predictor.n_classes], "these rows'"
    if isinstance(class_weight, Mapping) and all(class_weight.values()):
        weights = without_factors(outputs, given_factors(predictor.target, class_weight))
        rows = "the training rows'"
    return tuple(weight / math.fsum(weights) for weight in weights), f"{rows} class shares"


def _summary_name(fit: AnyFit) -> str:
    if quantiles := fit.loss.quantiles:
        return f"quantile{'s' * bool(quantiles[1:])} {', '.join(map(repr, quantiles))}"
    if fit.predictor.exposure:
        return "rate, times its exposure"
    return "mean" if fit.predictor.is_regression else "class shares"


def constant_model(fit: AnyFit, outputs: tuple[float, ...]) -> EnsembleFit:
    predictor = fit.predictor
    leaf = Node(None, 0, predictor.trees[0].nodes[0].stats, values=(0.0,))
    nothing = Tree(predictor.features, Column(predictor.target.name, "number"), (leaf,))
    trees = (nothing,) * len(outputs)
    constant = replace(predictor, trees=trees, baseline=outputs, combine="sum", link="identity")
    return EnsembleFit(constant, fit.options, fit.n_rows)


def reference(fit: AnyFit) -> Reference:
    if isinstance(fit, Fit):
        return _of_a_tree(fit)
    if fit.options.class_weight:  # which `evaluate` does not apply
        return Reference(fit.loss, None)
    if fit.oob and (sample := fit.oob.get(SAMPLE)):
        measure = steady_measure(fit)
        if isinstance(fit.options.sample, float) and fit.options.sample == 1:  # none is left out
            return Reference(measure, sample["loss"], n=sample["n"])
        return Reference(measure, None, sample["loss"], "out of bag", sample["n"])
    if fit.oob:  # as stored before forests kept that sample
        loss = fit.oob["brier"] if "brier" in fit.oob else fit.oob["rmse"] ** 2
        measure = Loss("brier" if "brier" in fit.oob else "squared_error")
        return Reference(measure, None, loss, "out of bag", fit.oob["n"])
    if not fit.history[: fit.kept_rounds]:
        return Reference(fit.loss, None)
    last = fit.history[: fit.kept_rounds][-1]
    if last.validation is None:
        return Reference(fit.loss, last.training, n=fit.n_rows)
    n = _rows_validated(fit, _HELD_SHARE * fit.n_rows)
    return Reference(fit.loss, last.training, last.validation, "in validation", n)


def training_scores(fit: AnyFit, positive: Any = None) -> tuple[str, dict[str, float]]:
    """Where training measured the model, and those scores of `evaluate` that the model keeps."""
    if isinstance(fit, Fit):
        setting, scores = "in training", _from_leaves(with_positive(fit, positive))
    elif fit.oob and "n" in fit.oob and not fit.options.class_weight:
        stale = {"accuracy", "expected_cost"} if fit.predictor.cutoff else set()
        if with_positive(fit, positive).first_positive is not None and fit.predictor.n_classes > 2:
            stale |= {"auc", "ks"}
        kept = {name: x for name, x in fit.oob.items() if isinstance(x, float)}
        setting, scores = "out of bag", {name: kept[name] for name in kept.keys() - stale}
    else:
        found = reference(fit)
        setting, scores = found.setting, _as_scores(found.measure, found.expected)
    if fit.predictor.exposure and (isinstance(fit, Fit) or fit.options.weight):
        # The others are about rates, and those of `evaluate` about amounts.
        scores = {name: score for name, score in scores.items() if name == "loss"}
    return setting, scores


def _as_scores(measure: Loss, loss: float | None) -> dict[str, float]:
    if loss is None:
        return {}
    if measure.name == "squared_error":
        return {"rmse": math.sqrt(loss)}
    return {measure.name if measure.name in ("brier", "log_loss") else "loss": loss}


def _of_a_tree(fit: Fit) -> Reference:
    scores = _from_leaves(fit)
    if "rmse" in scores:
        scores |= {"squared_error": scores["rmse"] ** 2, "poisson_deviance": scores.get("loss", 0)}
    validated = fit.pruning and not fit.options.class_weight and fit.pruning.validated_measure
    if fit.pruning and validated in scores:
        n_leaves = sum(fit.tree.nodes[leaf].stats.weight > 0 for leaf in fit.tree.leaves)
        measure = fit.loss if validated == fit.loss.name else Loss(str(validated))
        for step in fit.pruning.steps:
            if step.leaves == n_leaves and step.validated_error is not None:
                n = _rows_validated(
                    fit,
                    fit.n_rows if fit.n_rows <= _MOST_ROWS_IN_FOLDS else _HELD_SHARE * fit.n_rows,
                )
                training = scores[measure.name]
                return Reference(measure, training, step.validated_error, "in validation", n)
    measure = steady_measure(fit)
    return Reference(measure, scores.get(measure.name), n=fit.n_rows)


def _rows_validated(fit: AnyFit, by_default: float) -> float:
    """The model does not keep their number, so this errs on the low side."""
    if text := fit.provenance.get("validation_sketch"):
        return Sketch.of_text(text).n
    share = fit.options.validation or (_HELD_SHARE if fit.options.time else None)
    return min(share * fit.n_rows if share else by_default, _MOST_ROWS_VALIDATED)


def _first_answer(predictor: Predictor) -> tuple[float, ...]:
    """Boosting starts from the best constant, and a forest's roots hold all the rows."""
    scores = np.array([predictor.baseline])
    if predictor.combine == "mean":
        scores += np.mean([tree.values(0) for tree in predictor.trees], axis=0)
    return tuple(linked(predictor, scores)[0].tolist())


def _from_leaves(fit: Fit) -> dict[str, float]:
    tree = fit.tree
    leaves = [leaf for leaf in tree.leaves if tree.nodes[leaf].stats.weight > 0]
    if tree.is_regression:
        return _regression(fit, leaves)
    factors = class_factors(fit)
    if factors is None or not all(factors):
        return {}
    weights = [without_factors(tree.nodes[leaf].stats.class_weights, factors) for leaf in leaves]
    scores = _losses(fit, leaves, weights)
    positive = positive_class(tree.target, fit.options.positive)
    present = [k for k in range(len(factors)) if any(own[k] for own in weights)]
    separations = [
        separation([tree.values(leaf)[code] for leaf in leaves], weights, code)
        for code in present
        if present[1:] and positive in (None, code)
    ]
    if separations:
        scores["auc"] = fmean(auc for auc, _ in separations)
        scores["ks"] = separations[0][1]
    return scores


def _regression(fit: Fit, leaves: Sequence[int]) -> dict[str, float]:
    tree, root = fit.tree, fit.tree.nodes[0].stats
    error = 0.0
    for leaf in leaves:
        stats = tree.nodes[leaf].stats
        bias = stats.mean - tree.values(leaf)[0]
        error += stats.weight / root.weight * (stats.variance + bias * bias)
    scores = {"rmse": math.sqrt(error)} | (
        {"r2": 1 - error / root.variance} if root.variance else {}
    )
    if fit.loss.power:
        own = (poisson_deviance(tree.nodes[leaf].stats, tree.values(leaf)[0]) for leaf in leaves)
        scores["loss"] = math.fsum(own) / root.weight
    return scores


def _losses(fit: Fit, leaves: Sequence[int], weights: Sequence[list[float]]) -> dict[str, float]:
    tree = fit.tree
    sums: dict[str, float] = defaultdict(float)
    for leaf, own in zip(leaves, weights, strict=True):
        shares, predicted = tree.values(leaf), tree.predicted_class(leaf)
        squares = sum(share * share for share in shares)
        for actual, (weight, share) in enumerate(zip(own, shares, strict=True)):
            cost = tree.costs[actual][predicted] if tree.costs else actual != predicted
            sums["accuracy"] += weight * (actual == predicted)
            sums["expected_cost"] += weight * cost
            sums["log_loss"] -= weight * math.log(share or 1)
            sums["brier"] += weight * (1 - 2 * share + squares) / (2 if len(own) == 2 else 1)
    total = math.fsum(map(sum, weights))
    return {name: amount / total for name, amount in sums.items()}

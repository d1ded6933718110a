"""One tree of an ensemble, as a model of its own."""

from __future__ import annotations

from dataclasses import replace
from numbers import Integral

from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.tree import Tree
from sqltree.core.values import as_text, positive_class

SCALES = {"identity": "value", "logistic": "log-odds", "softmax": "score", "exp": "logarithm"}


def member(fit: EnsembleFit, tree_id: int) -> Fit:
    """Its summary says which tree it is and, if it is boosted, what its values add to."""
    predictor, options, n_trees = fit.predictor, fit.options, len(fit.predictor.trees)
    if not isinstance(tree_id, Integral) or not -n_trees <= tree_id < n_trees:
        raise UsageError(f"The trees are numbered from 0 to {n_trees - 1}, not {tree_id!r}.")
    tree_id %= n_trees
    tree, summary = predictor.trees[tree_id], [f"Tree {tree_id} of {n_trees:,}."]
    if predictor.combine == "sum":
        summary.append(f"Its values add to {_what_it_adds_to(fit, tree_id)}.")
        if predictor.link == "logistic" and _output(fit, tree_id) == 0:
            tree = _negated(tree)  # the one score is that of the other class
        options = replace(options, task="regression", positive=None)
        options = replace(options, class_weight=None, priors=None, costs=None, min_class_leaf={})
        predictor = predictor.per_unit  # no exposure multiplies a step
    return Fit(tree, options, None, tuple(summary), {}, predictor.exposure, fit.profiles)


def member_name(fit: EnsembleFit, tree_id: int) -> str:
    """Its number and, if it is boosted, its round and any class or quantile."""
    predictor, target = fit.predictor, fit.predictor.target
    if predictor.combine != "sum":
        return f"Tree {tree_id}"
    outputs = [f"quantile {quantile}" for quantile in predictor.quantiles]
    outputs += [as_text(target.kind, level) for level in target.levels or ()]
    own = f", {outputs[_output(fit, tree_id)]}" if outputs else ""
    return f"Tree {tree_id}: round {tree_id // predictor.turns + 1}{own}"


def holds_steps(fit: Fit) -> bool:
    """Whether its values are added to a score, and so are no predictions."""
    return fit.options.ensemble in ("boost", "scorecard")


def check_predicts_target(fit: AnyFit) -> None:
    """The constant that boosting is set against has its options too, but no member's summary."""
    if isinstance(fit, Fit) and holds_steps(fit) and fit.summary:
        raise UsageError(
            "One tree of a boosted model gives steps to add to a score, not predictions, so it "
            "cannot be judged on data. Give the data to the whole model, or show the tree without."
        )


def _output(fit: EnsembleFit, tree_id: int) -> int:
    """The class or quantile that a boosted tree speaks of."""
    if fit.predictor.link == "logistic":
        return positive_class(fit.predictor.target, fit.options.positive) or 0
    return tree_id % fit.predictor.turns


def _what_it_adds_to(fit: EnsembleFit, tree_id: int) -> str:
    predictor, target, code = fit.predictor, fit.predictor.target, _output(fit, tree_id)
    if predictor.quantiles:
        return f"the {predictor.quantiles[code]} quantile of {target.name!r}"
    name = as_text(target.kind, target.levels[code]) if target.levels else target.name
    per_unit = f" per unit of {predictor.exposure.name!r}" if predictor.exposure else ""
    return f"the {SCALES[predictor.link]} of {name!r}{per_unit}"


def _negated(tree: Tree) -> Tree:
    nodes = tuple(
        replace(
            node,
            stats=replace(node.stats, mean=-node.stats.mean),
            values=tuple(-value for value in node.values),
        )
        for node in tree.nodes
    )
    return replace(tree, nodes=nodes)

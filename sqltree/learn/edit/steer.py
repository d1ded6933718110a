"""Edits of a fitted tree. Each returns a new fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING, Any

from sqltree.core.columns import folded
from sqltree.core.errors import UsageError, notice, suggestion
from sqltree.core.fit import Fit
from sqltree.core.options import Options, Resources, amend, separate, whole_number
from sqltree.core.tree import Draft, Tree, thaw
from sqltree.data.dataset import TrainingData
from sqltree.learn.edit import forcing
from sqltree.learn.edit.node_rows import NodeRows, checked_node, rows_for
from sqltree.learn.edit.regrow import Regrowth
from sqltree.learn.growth.branching import branch
from sqltree.learn.growth.monotone import disordered_features
from sqltree.learn.methods import METHODS
from sqltree.learn.missing import with_missing_counts
from sqltree.learn.problem import Problem, pose
from sqltree.learn.profile import profiles
from sqltree.learn.provenance import of_edit
from sqltree.learn.prune.smoothing import smooth_again
from sqltree.learn.prune.table import unvalidated_pruning
from sqltree.learn.search.rules import cost_matrix
from sqltree.learn.single import pose_for_routing, pose_with_plan
from sqltree.learn.textbook.table import node_table
from sqltree.learn.training import validation_source
from sqltree.learn.work.partition import Root
from sqltree.learn.work.replay import recount, replay, tested_features
from sqltree.learn.work.table import WorkTable
from sqltree.system.progress import reporting

if TYPE_CHECKING:
    import pandas as pd


def prune_to(fit: Fit, leaves: int) -> Fit:
    leaves = whole_number("leaves", leaves, 1)
    pruning = fit.pruning or unvalidated_pruning(thaw(fit.tree.nodes)[0], "impurity", None)
    step = max(place for place, each in enumerate(pruning.steps) if each.leaves <= leaves)
    tree = replace(fit.tree, nodes=pruning.member(step))
    sentence = (
        f"Pruned by hand to {pruning.steps[step].leaves:,} of {pruning.steps[-1].leaves:,} leaves."
    )
    return replace(fit, tree=tree, pruning=pruning, summary=(*fit.summary, sentence))


def snip(fit: Fit, node_id: int) -> Fit:
    drafts = thaw(fit.tree.nodes)
    node = drafts[checked_node(fit.tree, node_id)]
    if node.split is None:
        return fit
    node.make_leaf()
    return _edited(fit, drafts[0], fit.options, f"Snipped node {node_id}.")


def refit(fit: Fit, source: object, where: str | None = None) -> Fit:
    options, root = _on_rows(fit.options, where), thaw(fit.tree.nodes)[0]
    used = sorted(tested_features([root]))
    with rows_for(fit, source, options.at_random, Resources(), used) as data:
        problem = pose_for_routing(data, options, [root])
        fit = _noted(fit, source, data, options, problem.work)
        recount(problem.work, problem.statistics, root)
        _warn_of_policy(root, problem)
        sentence = f"Refitted on {root.stats.n:,.0f} rows."
        edited = with_missing_counts(_edited(fit, root, options, sentence), data)
    if where is None and options.where and round(root.stats.n) != fit.n_rows:
        notice(
            f"Training's filter ({' '.join(options.where.split())}) was applied to the source too. "
            "Give where to pick other rows, or where='true' for all."
        )
    return edited


def node_splits(
    fit: Fit, node_id: int, source: object, every: bool = False, where: str | None = None
) -> pd.DataFrame:
    node_id, options = checked_node(fit.tree, node_id), _on_rows(fit.options, where)
    with rows_for(fit, source, options.at_random, Resources()) as data:
        rows = _rows_at(fit.tree, node_id, data, options)
        return node_table(rows.problem, *rows.opened(), every)


def force_split(
    fit: Fit, node_id: int, source: object, feature: str, at: Any = None, where: str | None = None
) -> Fit:
    tree, options = fit.tree, _on_rows(fit.options, where)
    node_id, (position,) = checked_node(tree, node_id), _positions(tree, [feature])
    tests = [] if at is None else forcing.stated_tests(position, tree.features[position], at)
    with rows_for(fit, source, options.at_random, Resources()) as data:
        rows = _rows_at(tree, node_id, data, options)
        problem, (partition, node) = rows.problem, rows.opened()
        if tests:
            forcing.split_in_turn(problem, partition, node, tests)
        else:
            choice = forcing.best_on(problem, partition, node, position)
            branch(partition, problem.rules, problem.statistics, [choice])
            for step in problem.method.after_splitting:
                step(rows.origin.problem, [node.tree])
        made, earlier = rows.node.split, tree.nodes[node_id]
        assert made is not None
        before = earlier.split and (earlier.split.test, earlier.split.missing)
        if before == (made.test, made.missing) and not tests[1:]:
            return fit
        rows.node.split = replace(made, manual=True)
        rivals = [each for each in earlier.candidates if each.split.test != made.test]
        rows.node.candidates += tuple(rivals[: options.rivals])
        rows.make_counts_agree()
        _warn_of_policy(rows.root, rows.origin.problem)
        fit = _noted(fit, source, data, options, rows.origin.problem.work)
        sentence = f"Split node {node_id} on {tree.features[position].name!r} by hand."
        return with_missing_counts(_edited(fit, rows.root, options, sentence), data)


def grow_from(fit: Fit, node_id: int, source: object, **given: Any) -> Fit:
    tree, node_id = fit.tree, checked_node(fit.tree, node_id)
    given, resources, validation = separate(given)
    allowed = _allowed_features(tree, given.pop("features", None), given.pop("exclude", None))
    options = amend(fit.options, given, validation_source=validation is not None)
    with (
        reporting(resources, "Growing") as update,
        rows_for(fit, source, options, resources) as data,
        validation_source(validation, data, options, resources) as held_out,
    ):
        problem, plan = pose_with_plan(data, _for_all_groups(tree, options), held_out is not None)
        root = Regrowth(tree, problem, plan, allowed, held_out).grow_from(node_id, update)
        _warn_of_policy(root, problem)
        fit = _noted(fit, source, data, options, problem.work)
        sentence = f"Grew on from node {node_id}."
        return with_missing_counts(_edited(fit, root, options, sentence), data)


def _for_all_groups(tree: Tree, options: Options) -> Options:
    """The limits of a model with `by` were those of each group."""
    if options.by is None or tree.nodes[0].is_leaf:
        return options
    depth, leaves = options.max_depth, options.max_leaves
    return replace(
        options,
        max_depth=None if depth is None else depth + 1,
        max_leaves=leaves and leaves * len(tree.nodes[0].children),
    )


def _noted(fit: Fit, source: object, data: TrainingData, options: Options, work: WorkTable) -> Fit:
    """The tree's counts are now those of these rows, so drift is measured from them."""
    origin = of_edit(fit.provenance, source, data, options, work.layout.features)
    return replace(fit, provenance=origin, profiles=profiles(work, options) or fit.profiles)


def _rows_at(tree: Tree, node_id: int, data: TrainingData, options: Options) -> NodeRows:
    return NodeRows.at(tree, node_id, pose(data, METHODS[options.algorithm], options))


def _on_rows(options: Options, where: str | None) -> Options:
    return options if where is None else amend(options, {"where": where})


def _positions(tree: Tree, names: Sequence[str]) -> list[int]:
    known = [feature.name for feature in tree.features]
    positions = []
    for name in names:
        alike = [place for place, own in enumerate(known) if folded(own) == folded(str(name))]
        if name not in known and len(alike) != 1:
            raise UsageError(f"The model has no feature {name!r}.{suggestion(str(name), known)}")
        positions.append(known.index(name) if name in known else alike[0])
    return positions


def _allowed_features(tree: Tree, features: Any, exclude: Any) -> list[int]:
    def positions(names: Any) -> set[int]:
        return set(_positions(tree, [names] if isinstance(names, str) else list(names)))

    allowed = set(range(len(tree.features))) if features is None else positions(features)
    return sorted(allowed - positions(exclude or ()))


def _warn_of_policy(root: Draft, problem: Problem) -> None:
    work, rules = problem.work, problem.rules
    for feature in sorted(set(disordered_features(root, rules))):
        notice(f"The tree is no longer monotonic in {work.features[feature].name!r}.")
    if not rules.least_of_class or not root.children:
        return
    # Nodes keep the classes' weights, and the limit is on their rows.
    reached = replay(work, problem.statistics, [(root, Root())]).reached
    for label, (code, asked) in zip(
        problem.options.min_class_leaf, rules.least_of_class, strict=True
    ):
        short = [
            str(node_id)
            for node_id, node in enumerate(root.walk())
            if not node.children and node.stats.weight and reached[node].counts[code] < asked - 1e-6
        ]
        if short:
            notice(
                f"min_class_leaf asks for {asked:,g} rows of class {label!r}, "
                f"but there are fewer in {'leaves' if short[1:] else 'leaf'} {', '.join(short)}."
            )


def _edited(fit: Fit, root: Draft, options: Options, sentence: str) -> Fit:
    if options.by is not None and (root.split is None or root.split != fit.tree.nodes[0].split):
        several = isinstance(options.smoothing, tuple)  # the groups are gone
        smoothing = median(options.smoothing) if several else options.smoothing
        options = replace(options, by=None, smoothing=smoothing)
    if options.ensemble != "boost":  # a boosted tree's values are steps, which no count gives
        smooth_again(root, options.smoothing, by_group=options.by is not None)
    costs = cost_matrix(options, fit.tree.target)
    pruning = unvalidated_pruning(root, fit.pruning.measure if fit.pruning else "impurity", costs)
    tree = replace(fit.tree, nodes=pruning.grown, costs=costs)
    return replace(
        fit, tree=tree, options=options, pruning=pruning, summary=(*fit.summary, sentence)
    )

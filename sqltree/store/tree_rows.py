"""One tree as the rows of the stored tables that have a `tree_id`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqltree.core import conditions, rules, values
from sqltree.core.columns import Column
from sqltree.core.fit import Pruning
from sqltree.core.tree import Node, Split, Test, Tree
from sqltree.predict.exported import by_name
from sqltree.predict.expressions import Expressions
from sqltree.sql import Dialect
from sqltree.sql.layout import wrapped
from sqltree.store.table_columns import Row


def tree_rows(
    name: str, tree: Tree, pruning: Pruning | None, dialect: Dialect | None
) -> Iterable[Row]:
    tables: dict[str, Iterable[Row]] = {  # generators, of which only one is run
        "nodes": _nodes(tree, worded=dialect is not None),
        "classes": _classes(tree),
        "candidates": _candidates(tree) if dialect else (),
        "rules": _rules(tree, dialect) if dialect else (),
        "splits": _splits(tree, pruning),
        "node_values": _node_values(tree, pruning),
        "missing_counts": _missing_counts(tree, pruning),
        "pruning": _pruning(tree, pruning) if pruning else (),
        "grown_nodes": _grown_nodes(tree, pruning) if pruning else (),
    }
    return tables[name]


def level_texts(column: Column) -> list[str]:
    return [values.as_text(column.kind, level) for level in column.levels or ()]


def filled_leaves(nodes: Sequence[Node]) -> int:
    return sum(node.is_leaf and node.stats.weight > 0 for node in nodes)


def _answer(tree: Tree, node_id: int, labels: Sequence[str]) -> tuple[str, Any, Any]:
    """A node's prediction as text, then its probability or its value."""
    if tree.is_regression:
        mean = tree.values(node_id)[0]
        return values.as_text("number", mean), None, mean
    code = tree.predicted_class(node_id)
    return labels[code], tree.probabilities(node_id)[code], None


def _nodes(tree: Tree, worded: bool) -> Iterator[Row]:
    labels = level_texts(tree.target)
    entrances: dict[int, Row] = {}
    for node_id, node in enumerate(tree.nodes):
        prediction, probability, value = _answer(tree, node_id, labels)
        split = node.split
        yield {
            "node_id": node_id,
            "parent_id": node.parent,
            "depth": node.depth,
            "is_leaf": node.is_leaf,
            "condition": conditions.condition(tree, node_id) if node_id and worded else None,
            "split_feature": tree.features[split.test.feature].name if split else None,
            "gain": tree.gain(node_id) if split else None,
            "n": node.stats.n,
            "weight": node.stats.weight,
            "impurity": node.stats.impurity,
            "prediction": prediction,
            "probability": probability,
            "value": value,
            "variance": tree.evidence(node_id).variance if tree.is_regression else None,
            "manual": bool(split and split.manual),
            **entrances.pop(node_id, {}),
        }
        if split:
            column = tree.features[split.test.feature]
            for branch, child in enumerate(node.children):
                entrances[child] = {
                    "branch": branch,
                    "feature": column.name,
                    "takes_missing": split.missing == branch,
                    **_comparison(column, split.test, branch),
                }


def _comparison(column: Column, test: Test, branch: int) -> Row:
    """Which known values take a branch."""
    if branch >= test.n_branches or (test.threshold is None and not test.groups[branch]):
        return {"operator": "is null"}
    if test.threshold is None:
        levels = column.levels or ()
        texts = [values.as_text(column.kind, levels[code]) for code in test.groups[branch]]
        return {"operator": "in", "categories": texts}
    if test.threshold == math.inf:
        return {"operator": "is null" if branch else "is not null"}
    return {"operator": ">" if branch else "<=", "threshold": test.threshold}


def _classes(tree: Tree) -> Iterator[Row]:
    labels = level_texts(tree.target)
    for node_id, node in enumerate(tree.nodes):
        for code, probability in enumerate(tree.probabilities(node_id)):
            yield {
                "node_id": node_id,
                "code": code,
                "class": labels[code],
                "weight": node.stats.class_weights[code],
                "probability": probability,
            }


def _candidates(tree: Tree) -> Iterator[Row]:
    features = tree.features
    for node_id, node in enumerate(tree.nodes):
        for rank, candidate in enumerate(node.candidates, 1):
            yield {
                "node_id": node_id,
                "rank": rank,
                "feature": features[candidate.split.test.feature].name,
                "split": conditions.describe_split(features, candidate.split),
                "gain": candidate.gain,
                "gain_ratio": candidate.gain_ratio,
            }


def _rules(tree: Tree, dialect: Dialect) -> Iterator[Row]:
    labels = level_texts(tree.target)
    expressions = Expressions(tree, dialect, "exported")
    for node_id in tree.leaves:
        prediction, probability, value = _answer(tree, node_id, labels)
        n, tested = tree.nodes[node_id].stats.n, conditions.tested_above(tree, node_id)
        predicate = by_name(expressions.predicate(node_id), tested, dialect)
        yield {
            "node_id": node_id,
            "rule": rules.rule(tree, node_id),
            "prediction": prediction,
            "n": n,
            "support": n / tree.nodes[0].stats.n,
            "confidence": probability,
            "value": value,
            "predicate": str(wrapped(predicate, dialect)),
        }


def _stages(tree: Tree, pruning: Pruning | None) -> list[tuple[str, Sequence[Node]]]:
    return [("final", tree.nodes), ("grown", pruning.grown if pruning else ())]


def _node_values(tree: Tree, pruning: Pruning | None) -> Iterator[Row]:
    for stage, nodes in _stages(tree, pruning):
        for node_id, node in enumerate(nodes):
            if node.values:
                outputs, mean = list(node.values), node.stats.mean
                yield {"stage": stage, "node_id": node_id, "outputs": outputs, "mean": mean}


def _missing_counts(tree: Tree, pruning: Pruning | None) -> Iterator[Row]:
    for stage, nodes in _stages(tree, pruning):
        for node_id, node in enumerate(nodes):
            for feature, n in node.stats.missing:
                own = {"feature_id": feature, "feature": tree.features[feature].name, "n": n}
                yield {"stage": stage, "node_id": node_id} | own


def _splits(tree: Tree, pruning: Pruning | None) -> Iterator[Row]:
    for stage, nodes in _stages(tree, pruning):
        for node_id, node in enumerate(nodes):
            ranked: list[tuple[Split | None, Row]] = [(node.split, {})]
            ranked += [
                (rival.split, {"gain": rival.gain, "gain_ratio": rival.gain_ratio})
                for rival in node.candidates
            ]
            for rank, (split, scores) in enumerate(ranked):
                for row in _split_rows(tree.features, split, scores) if split else ():
                    yield {"stage": stage, "node_id": node_id, "rank": rank} | row


def _split_rows(features: Sequence[Column], split: Split, scores: Row) -> Iterator[Row]:
    by_branch = isinstance(split.missing, int)
    yield _test_row(features, split.test) | {
        "surrogate": 0,
        "missing": "branch" if by_branch else split.missing,
        "missing_branch": split.missing if by_branch else None,
        "saw_missing": split.saw_missing,
        "manual": split.manual,
        **scores,
    }
    for position, surrogate in enumerate(split.surrogates, 1):
        yield _test_row(features, surrogate.test) | {
            "surrogate": position,
            "agreement": surrogate.agreement,
            "adjusted_agreement": surrogate.adjusted,
        }


def _test_row(features: Sequence[Column], test: Test) -> Row:
    return {
        "feature_id": test.feature,
        "feature": features[test.feature].name,
        "threshold": test.threshold,
        "reversed": test.reversed,
        "n_branches": test.n_branches,
        "level_codes": [code for group in test.groups for code in group],
        "level_branches": [branch for branch, group in enumerate(test.groups) for _ in group],
    }


def _pruning(tree: Tree, pruning: Pruning) -> Iterator[Row]:
    leaves = filled_leaves(tree.nodes)
    for number, step in enumerate(pruning.steps):
        yield {
            "step": number,
            "leaves": step.leaves,
            "alpha": step.alpha,
            "cp": step.cp,
            "error": step.error,
            "validated_error": step.validated_error,
            "standard_error": step.standard_error,
            "chosen": step.leaves == leaves,
        }


def _grown_nodes(tree: Tree, pruning: Pruning) -> Iterator[Row]:
    for node_id, node in enumerate(pruning.grown):
        yield {
            "node_id": node_id,
            "parent_id": node.parent,
            "n": node.stats.n,
            "weight": node.stats.weight,
            "impurity": node.stats.impurity,
            "first_step": pruning.first_step[node_id],
            "class_weights": list(node.stats.class_weights),
            "value": node.stats.mean if tree.is_regression else None,
            "variance": node.stats.variance if tree.is_regression else None,
        }

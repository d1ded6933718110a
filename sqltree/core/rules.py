"""A node's whole path as one readable rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from sqltree.core.conditions import Span, ancestry, branch_span, describe_span
from sqltree.core.figures import percent
from sqltree.core.tree import Split, Tree

EVERY_ROW = "all rows"


def rule(tree: Tree, node_id: int, max_levels: int | None = None) -> str:
    """The tests from the root to a node, merged to one per feature: `30 < age <= 45`."""
    path = list(ancestry(tree, node_id))[::-1]
    saw_missing = {split.test.feature for split, _ in path if split.saw_missing}
    spans = merged(path)
    parts = []
    for feature, span in spans.items():
        mention = feature in saw_missing
        text = describe_span(tree.features[feature], span, mention, max_levels)
        either = mention and span.missing and span.has_values
        parts.append(f"({text})" if either and len(spans) > 1 else text)
    return " and ".join(parts) or EVERY_ROW


def missing_shares(tree: Tree, node_id: int) -> str:
    """How much of a node is there by its rule's "or IS NULL"."""
    missing = tree.nodes[node_id].stats.missing
    return ", ".join(missing_share(tree, node_id, feature, n) for feature, n in missing)


def missing_share(tree: Tree, node_id: int, feature: int, n: float) -> str:
    return f"{tree.features[feature].name} missing in {percent(n / tree.nodes[node_id].stats.n)}"


def merged(
    path: Iterable[tuple[Split, int]], span_of: Callable[[Split, int], Span] = branch_span
) -> dict[int, Span]:
    """By feature, in order of first use: the values that take all of the path's branches."""
    # Only the tightest cut counts of those that agree in all else. A deep path has very many.
    deciding: dict[object, tuple[float, Split, int]] = {}
    for place, (split, branch) in enumerate(path):
        test = split.test
        if test.threshold is None or split.surrogates:
            deciding[place] = 0.0, split, branch
            continue
        looseness = test.threshold if branch == test.reversed else -test.threshold
        kind = test.feature, branch, test.reversed, split.missing
        if kind not in deciding or looseness < deciding[kind][0]:
            deciding[kind] = looseness, split, branch
    spans: dict[int, Span] = {}
    for _, split, branch in deciding.values():
        feature, span = split.test.feature, span_of(split, branch)
        spans[feature] = spans[feature] & span if feature in spans else span
    return spans

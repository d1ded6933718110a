"""A node's whole path as one readable rule."""

from __future__ import annotations

from collections.abc import Iterable

from sqltree.export.conditions import Span, ancestry, branch_span, describe_span
from sqltree.tree import Split, Tree

EVERY_ROW = "all rows"


def rule(tree: Tree, node_id: int, max_levels: int | None = None) -> str:
    """The tests from the root to a node, merged to one per feature: `30 < age <= 45`."""
    path = list(ancestry(tree, node_id))[::-1]
    saw_missing = {split.test.feature for split, _ in path if split.saw_missing}
    spans = merged((split, branch_span(split, branch)) for split, branch in path)
    parts = []
    for feature, span in spans.items():
        mention = feature in saw_missing
        text = describe_span(tree.features[feature], span, mention, max_levels)
        either = mention and span.missing and span.has_values
        parts.append(f"({text})" if either and len(spans) > 1 else text)
    return " and ".join(parts) or EVERY_ROW


def merged(tests: Iterable[tuple[Split, Span]]) -> dict[int, Span]:
    """By feature, in order of first use: the values that pass all of its tests."""
    spans: dict[int, Span] = {}
    for split, span in tests:
        feature = split.test.feature
        spans[feature] = spans[feature] & span if feature in spans else span
    return spans

"""What every predictor needs to know of a tree, beyond the rules in `tree.py`."""

from __future__ import annotations

from sqltree.tree import Tree


def used_features(tree: Tree) -> list[int]:
    """The features that a split or a surrogate reads: a source needs no others."""
    splits = (node.split for node in tree.nodes if node.split is not None)
    return sorted({test.feature for split in splits for test in split.tests})


def spreads(tree: Tree) -> bool:
    """Whether a row can be shared out between several leaves."""
    return any(node.split is not None and node.split.missing == "spread" for node in tree.nodes)


def amounts(tree: Tree, node_id: int) -> tuple[float, ...]:
    """What is averaged over a spread row's leaves: the probabilities, or the one value."""
    return (tree.evidence(node_id).mean,) if tree.is_regression else tree.probabilities(node_id)

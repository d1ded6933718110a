"""The tree as text, and the wording that every other display shares with it."""

from __future__ import annotations

import math
import re

from sqltree.errors import UsageError
from sqltree.export.conditions import condition
from sqltree.tree import Tree
from sqltree.values import as_text

_BLOCK_DEPTH = 12  # deeper nodes continue in a block of their own, so that lines stay short
_LISTED_CLASSES = 5
_CONDITION_LENGTH = 120

# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """Spell out, as Python would, the characters that could steer a terminal or break a line."""
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def to_text(tree: Tree, max_depth: int | None = None) -> str:
    """One line per node: its id, the test into it, what a leaf predicts, and its rows."""
    check_depth(max_depth)
    lines: list[str] = []
    blocks = [0]
    for top in blocks:
        if top:
            lines.append("")
        stack = [(top, "", "")]
        while stack:
            node_id, lead, indent = stack.pop()
            depth = tree.nodes[node_id].depth
            children = shown_children(tree, node_id)
            line = lead + _line(tree, node_id)
            if children and depth == max_depth:
                line += f"  … {counted(leaves_below(tree, node_id), 'leaf', 'leaves')} below"
            elif children and depth == tree.nodes[top].depth + _BLOCK_DEPTH:
                line += "  … continued below"
                blocks.append(node_id)
            else:
                for child in reversed(children):
                    fork, rail = ("└─ ", "   ") if child == children[-1] else ("├─ ", "│  ")
                    stack.append((child, indent + fork, indent + rail))
            lines.append(line)
    return "\n".join(lines)


def check_depth(max_depth: int | None) -> None:
    if max_depth is not None and not (hasattr(max_depth, "__index__") and max_depth >= 0):
        raise UsageError(f"max_depth must be a whole number of at least 0, not {max_depth!r}.")


def shown_children(tree: Tree, node_id: int) -> list[int]:
    """A node's children, less the branches that no training row took."""
    return [child for child in tree.nodes[node_id].children if tree.nodes[child].stats.weight > 0]


def leaves_below(tree: Tree, node_id: int) -> int:
    queue, leaves = [node_id], 0
    for current in queue:
        children = shown_children(tree, current)
        queue.extend(children)
        leaves += not children
    return leaves


def is_manual(tree: Tree, node_id: int) -> bool:
    split = tree.nodes[node_id].split
    return split is not None and split.manual


def branch(tree: Tree, node_id: int) -> str:
    """The test into a node, short enough for a line."""
    if node_id == 0:
        return "all rows"
    text = visible(condition(tree, node_id))
    return text if len(text) <= _CONDITION_LENGTH else text[: _CONDITION_LENGTH - 1] + "…"


def class_name(tree: Tree, code: int) -> str:
    assert tree.target.levels is not None
    return visible(as_text(tree.target.kind, tree.target.levels[code]))


def prediction(tree: Tree, node_id: int) -> str:
    if tree.is_regression:
        return target_value(tree, tree.evidence(node_id).mean)
    return class_name(tree, tree.predicted_class(node_id))


def target_value(tree: Tree, value: float) -> str:
    """Four digits, or more where the target varies little for its size."""
    spread = math.sqrt(tree.nodes[0].stats.variance)
    if value and 0 < spread < abs(value) < math.inf:
        return number(value, min(max(4, 3 + int(math.log10(abs(value) / spread))), 16))
    return number(value)


def number(value: float, digits: int = 4) -> str:
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.{max(digits - 1 - int(math.log10(abs(value))), 0)}f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    """Only none shows as 0%, and only all as 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def counted(amount: float, one: str = "row", many: str = "rows") -> str:
    text = f"{amount:,.1f}".removesuffix(".0") if amount >= 1 else f"{amount:.2g}"
    return f"{text} {one if text == '1' else many}"


def distribution(tree: Tree, node_id: int) -> str:
    """The class shares, largest first, or the mean and the standard deviation."""
    if tree.is_regression:
        stats = tree.evidence(node_id)
        return f"mean {target_value(tree, stats.mean)}, sd {number(math.sqrt(stats.variance), 3)}"
    shares = tree.probabilities(node_id)
    present = sorted((k for k, share in enumerate(shares) if share > 0), key=lambda k: -shares[k])
    listed = present if len(present) <= _LISTED_CLASSES else present[: _LISTED_CLASSES - 2]
    parts = [f"{class_name(tree, k)} {percent(shares[k])}" for k in listed]
    if rest := present[len(listed) :]:
        parts.append(f"{len(rest)} other classes {percent(sum(shares[k] for k in rest))}")
    return ", ".join(parts)


def _line(tree: Tree, node_id: int) -> str:
    line = f"[{node_id}] {branch(tree, node_id)}"
    if tree.nodes[node_id].is_leaf:
        line += f" → {prediction(tree, node_id)}"
    line += f"  ({counted(tree.nodes[node_id].stats.n)}: {distribution(tree, node_id)})"
    return line + "  split by hand" * is_manual(tree, node_id)

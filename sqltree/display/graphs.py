"""The tree as source for Graphviz and Mermaid."""

from __future__ import annotations

import re
import textwrap

from sqltree.core.figures import counted
from sqltree.core.fit import Fit
from sqltree.display.outline import outline
from sqltree.display.wording import Wording
from sqltree.drawing.shapes import INK, MUTED, PAPER, tint

_LINE_LENGTH = 40
# Mermaid reads labels as HTML and Markdown, so all that either might act on becomes an entity.
_MERMAID_SPECIAL = re.compile(r"[^\w ,.=()-]|(?<![^\W_])_|_(?![^\W_])|^[-= ]|(?<=\d)[.)](?= |$)")


def to_dot(fit: Fit, max_depth: int | None = None) -> str:
    tree, say = fit.tree, Wording(fit)
    lines = [
        "digraph tree {",
        f'  node [shape=box, style="rounded,filled", fontname=Helvetica, color="{MUTED}"];',
        f'  edge [fontname=Helvetica, fontsize=12, color="{MUTED}"];',
    ]
    for node_id, children in outline(tree, max_depth).items():
        label = _dot_label(_node_lines(say, node_id, not children))
        lines.append(f'  n{node_id} [label={label}, fillcolor="{_fill(say, node_id)}"];')
        lines += [
            f"  n{node_id} -> n{child} [label={_dot_label([say.branch(child)])}];"
            for child in children
        ]
    return "\n".join([*lines, "}\n"])


def to_mermaid(fit: Fit, max_depth: int | None = None) -> str:
    tree, say = fit.tree, Wording(fit)
    lines = ["flowchart TD"]
    for node_id, children in outline(tree, max_depth).items():
        lines.append(f"  n{node_id}[{_mermaid_label(_node_lines(say, node_id, not children))}]")
        lines.append(f"  style n{node_id} fill:{_fill(say, node_id)},stroke:{MUTED},color:{INK}")
        lines += [
            f"  n{node_id} -->|{_mermaid_label([say.branch(child)])}| n{child}"
            for child in children
        ]
    return "\n".join(lines) + "\n"


def _node_lines(say: Wording, node_id: int, is_last: bool) -> list[str]:
    node = say.tree.nodes[node_id]
    lines = [
        say.prediction(node_id) if node.is_leaf else "",
        f"node {node_id}, {counted(node.stats.n)}",
        say.distribution(node_id),
        say.remark(node_id, is_last),
    ]
    return [line for line in lines if line]


def _fill(say: Wording, node_id: int) -> str:
    return tint(say.leaf_colour(node_id), 0.25) if say.tree.nodes[node_id].is_leaf else PAPER


def _wrapped(lines: list[str]) -> list[str]:
    return [
        part for line in lines for part in textwrap.wrap(line, _LINE_LENGTH, break_on_hyphens=False)
    ]


def _dot_label(lines: list[str]) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in _wrapped(lines)) + '"'


def _mermaid_label(lines: list[str]) -> str:
    escaped = [
        _MERMAID_SPECIAL.sub(lambda found: f"#{ord(found[0])};", line) for line in _wrapped(lines)
    ]
    return '"' + "<br/>".join(escaped) + '"'

"""The tree as text: its tests on rails at the left, and their figures in columns at the right."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import zip_longest

from sqltree.core.figures import count, number, percent
from sqltree.core.fit import Fit
from sqltree.display.outline import Outline, outline
from sqltree.display.wording import Wording
from sqltree.system.text_tables import WIDTH, aligned, widest, wrapped

_RAIL = 3
_ARROW = "→ "  # to what a leaf predicts, among its figures if it is one of them
_TEST_LENGTH = 500  # a list of categories is whole up to this, which holds the states of the USA
_MOST_ACROSS = 5  # classes with a column each
_SCREEN = 40  # lines, past which the headings have scrolled away, and come again at the foot
_BETWEEN_PHRASES = re.compile(r" (?=[<>=]=? |in \(|or )")

Row = list[str]


def to_text(fit: Fit, max_depth: int | None = None, width: int = WIDTH) -> str:
    say, shown = Wording(fit), outline(fit.tree, max_depth)
    headings, figures, are_words = _figures(say, shown, width // 3)
    left = (0, len(headings)) if are_words else (0,)
    every_figure = [row for rows in figures.values() for row in rows]
    room = width - widest(aligned([headings, *every_figure], left=())) - 2
    # A test keeps a third of the width: deeper nodes continue in a block of their own.
    deepest = max((room - width // 3) // _RAIL, 2)

    table: list[Row] = []

    def add(lines: list[str], cells: list[Row]) -> None:
        for line, row in zip_longest(lines, cells):
            table.append([line or "", *(row or [""] * len(headings))])

    add(wrapped([_caption(say)], room), [headings])
    blocks, start = [0], 0
    for top in blocks:
        if top:
            add([""], [])
            start = len(table)
            add([f"[{top}] continued"], [headings])
        for node_id, lead, rails, depth in _walk(shown, top, deepest):
            remark = say.remark(node_id, not shown[node_id])
            if shown[node_id] and depth == deepest:
                remark = ", ".join(filter(None, [remark, "continued below"]))
                blocks.append(node_id)
            if depth or not top:
                label = f"{lead}[{node_id}] "
                goes_on = shown[node_id] and depth < deepest
                hanging = (rails + "│" * bool(goes_on)).ljust(len(label))
                phrases = _phrases(say, node_id, remark, figures[node_id][0])
                first, *rest = wrapped(phrases, max(room - len(label), 2))
                rest += [""] * (len(figures[node_id]) - 1 - len(rest))
                add([label + first, *(hanging + line for line in rest)], figures[node_id])
    if len(table) - start > _SCREEN:
        add([""], [headings])
    return aligned(table, left)


def _walk(shown: Outline, top: int, deepest: int) -> Iterator[tuple[int, str, str, int]]:
    """Each node of a block, the rails that lead to it, those that pass it, and its depth."""
    stack = [(top, "", "", 0)]
    while stack:
        yield stack[-1]
        node_id, _, rails, depth = stack.pop()
        children = shown[node_id] if depth < deepest else []
        for child in reversed(children):
            fork, rail = ("└─ ", "   ") if child == children[-1] else ("├─ ", "│  ")
            stack.append((child, rails + fork, rails + rail, depth + 1))


def _phrases(say: Wording, node_id: int, remark: str, cells: Row) -> list[str]:
    phrases = []
    for part in _BETWEEN_PHRASES.split(say.branch(node_id, _TEST_LENGTH)):
        phrases += re.split("(?<=,) ", part) if part.startswith("in (") else [part]
    if say.tree.nodes[node_id].is_leaf and not cells[1].startswith(_ARROW):
        phrases.append(_ARROW + say.prediction(node_id))
    return [*phrases, f"({remark})"] if remark else phrases


def _caption(say: Wording) -> str:
    """What the figures are of, and why they may not be those of the rows as counted."""
    if say.is_boosted:
        return ""
    options = say.fit.options
    is_smoothed = any(node.values for node in say.tree.nodes)
    ways = {"weighted": say.shares.is_weighted, "smoothed": is_smoothed}
    ways["under the priors"] = bool(options.priors)
    subject = f"{'Mean' if say.tree.is_regression else 'Shares of'} {say.target}{say.per_unit}"
    return ", ".join([subject, *(way for way, applies in ways.items() if applies)])


def _figures(say: Wording, shown: Outline, room: int) -> tuple[Row, dict[int, list[Row]], bool]:
    """The headings, each node's rows of cells, and whether the last column holds words."""
    tree = say.tree
    sizes = {i: count(tree.nodes[i].stats.n) for i in shown}
    if tree.is_regression:
        headings = ["rows", "adds"] if say.is_boosted else ["rows", "mean", "sd"]
        return headings, {i: [[sizes[i], *_value(say, i)]] for i in shown}, False
    codes = range(len(say.classes)) if say.named is None else [say.named]
    if len(codes) <= _MOST_ACROSS:
        names = [say.classes[code] for code in codes]
        columns = [_on_the_point([percent(tree.values(i)[k]) for i in shown]) for k in codes]
        rows = list(zip(*columns, strict=True))
        if widest(aligned([names, *rows], left=())) <= room + room // 6:
            cells = {i: [[sizes[i], *row]] for i, row in zip(shown, rows, strict=True)}
            return ["rows", *names], cells, False
    cells = {}
    for node_id in shown:
        first, *rest = _likeliest(say, node_id, room)
        cells[node_id] = [[sizes[node_id], first], *(["", line] for line in rest)]
    return ["rows", "likeliest classes" if say.named is None else "share"], cells, True


def _on_the_point(shares: Row) -> Row:
    """Padded so that, kept to the right, their decimal points line up."""
    tails = [len(share.lstrip("<>0123456789")) for share in shares]
    most = max(tails)
    return [share + " " * (most - tail) for share, tail in zip(shares, tails, strict=True)]


def _value(say: Wording, node_id: int) -> Row:
    value = _ARROW * say.tree.nodes[node_id].is_leaf + say.prediction(node_id)
    spread = math.sqrt(say.tree.evidence(node_id).variance)
    return [value] if say.is_boosted else [value, number(spread, 3)]


def _likeliest(say: Wording, node_id: int, room: int) -> list[str]:
    """As many classes as fit one line, or else the lines of the first."""
    tree, ranked = say.tree, say.ranked(node_id)[:room]
    shares = tree.values(node_id)
    first, *others = (f"{say.classes[code]} {percent(shares[code])}" for code in ranked)
    if tree.nodes[node_id].is_leaf and tree.predicted_class(node_id) == ranked[0]:
        first = _ARROW + first
    for other in others:
        if widest(longer := f"{first}, {other}") > room:
            break
        first = longer
    return wrapped([first], room)

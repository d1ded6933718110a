"""A node as a card in a picture."""

from __future__ import annotations

from dataclasses import dataclass

from sqltree.core.figures import counted, percent, visible
from sqltree.display.wording import OTHER_CLASSES, Wording
from sqltree.drawing.lettering import clip, clip_apart, text_width, wrap
from sqltree.drawing.shapes import (
    FAINT,
    FONT_SIZE,
    INK,
    MUTED,
    PAPER,
    RULE,
    Box,
    Label,
    Shape,
    colour,
)

_PADDING = 9.0
_LINE_HEIGHT = 15.0
_SMALL = 11.0
_NARROWEST, _WIDEST = 120.0, 230.0  # of the text in a card
_CLASS_WIDTH = 160.0
_CONDITION_LINES, _CONDITION_LENGTH = 8, 92
_REMARK_LINES = 4
_CLASS_TINT = 0.14


@dataclass(frozen=True)
class Words:
    """What a card says."""

    number: str
    condition: str
    outcome: str
    size: str
    remarks: list[str]

    @property
    def number_width(self) -> float:
        return text_width(self.number, _SMALL) + 6

    @property
    def figures_width(self) -> float:
        return text_width(self.outcome, bold=True) + text_width(self.size, _SMALL) + 8

    @property
    def width(self) -> float:
        """Of the card that would suit them."""
        wanted = 1 + max(
            text_width(self.condition) + self.number_width,
            self.figures_width,
            *(text_width(remark, _SMALL) for remark in self.remarks),
        )
        return min(max(wanted, _NARROWEST), _WIDEST) + 2 * _PADDING


class Cards:
    """The cards of one tree. A bar has the class shares, or one figure: a value or a rate."""

    def __init__(self, say: Wording) -> None:
        self.say, self.tree = say, say.tree
        self._names = clip_apart(say.classes, _CLASS_WIDTH, bold=True)
        self._span: tuple[float, float] | None = None
        if self.tree.is_regression or say.event is not None:
            figures = [self._figure(i) for i, n in enumerate(self.tree.nodes) if n.stats.weight]
            self._span = min(figures) if self.tree.is_regression else 0.0, max(figures)

    def legend(self) -> list[tuple[str, str | None]]:
        say = self.say
        if say.is_boosted:
            sentences = map(visible, say.fit.summary)
            return [*((text, None) for text in sentences), ("up", colour(1)), ("down", colour(0))]
        if self._span and say.event is None:
            low, high = map(say.value, self._span)
            return [
                (f"{say.target}{say.per_unit}:", None),
                (f"bars run from {low} to {high}", colour(0)),
            ]
        entries = [(f"{say.target}:", None), *((say.classes[k], c) for k, c in say.colours.items())]
        if unnamed := len(say.classes) - len(say.colours):
            entries.append((f"{unnamed:,} others", OTHER_CLASSES))
        if self._span and say.event is not None:
            full = percent(self._span[1])
            entries.append((f"A full bar is {full} {self._names[say.event]}", None))
        return entries

    def words(self, node_id: int, remark: str) -> Words:
        say, node = self.say, self.tree.nodes[node_id]
        remarks = []
        if self.tree.is_regression:
            outcome = say.prediction(node_id)
        else:
            predicted = self.tree.predicted_class(node_id)
            code = predicted if say.event is None else say.event
            outcome = f"{self._names[code]} {say.rate(node_id, code)}"
            if node.is_leaf and say.event is not None:
                remarks = [f"predicts {self._names[predicted]}"]
        return Words(
            f"#{node_id}",
            say.branch(node_id, _CONDITION_LENGTH),
            outcome,
            counted(node.stats.n),
            list(filter(None, [*remarks, remark])),
        )

    def draw(self, node_id: int, words: Words, card_width: float) -> tuple[Box, list[Shape]]:
        """The frame and what is in it, from the card's corner."""
        is_leaf = self.tree.nodes[node_id].is_leaf
        width = card_width - 2 * _PADDING
        left, right, y = _PADDING, _PADDING + width, 2.0
        shapes: list[Shape] = [
            Label(right, y + _LINE_HEIGHT, words.number, MUTED, _SMALL, anchor="end")
        ]
        for line in wrap(words.condition, width - words.number_width, _CONDITION_LINES):
            y += _LINE_HEIGHT
            shapes.append(Label(left, y, line))

        parts, opacity = self._bar(node_id)
        shapes.append(Box(left, y + 6, width, 7, PAPER if is_leaf else FAINT))
        x = left
        for fill, share in parts:
            if share * width >= 0.1:
                shapes.append(Box(x, y + 6, share * width, 7, fill))
            x += share * width

        y += 27
        outcome = clip(words.outcome, width, bold=True)
        shapes.append(Label(left, y, outcome, INK if is_leaf else MUTED, bold=is_leaf))
        y += _LINE_HEIGHT * (words.figures_width > width)
        shapes.append(Label(right, y, words.size, MUTED, _SMALL, anchor="end"))
        for remark in words.remarks:
            for line in wrap(remark, width * FONT_SIZE / _SMALL, _REMARK_LINES):
                y += _LINE_HEIGHT
                shapes.append(Label(left, y, line, INK, _SMALL))
        if not is_leaf:
            return Box(0, 0, card_width, y + 8, PAPER, RULE, radius=6), shapes
        own = self.say.leaf_colour(node_id)
        return Box(0, 0, card_width, y + 8, own, own, radius=6, opacity=opacity), shapes

    def _figure(self, node_id: int) -> float:
        return self.tree.values(node_id)[self.say.event or 0]

    def _bar(self, node_id: int) -> tuple[list[tuple[str, float]], float]:
        """Its colours and their lengths, and how strongly a leaf is tinted."""
        say = self.say
        if self._span is None:
            shares = self.tree.values(node_id)
            parts = [(fill, shares[code]) for code, fill in say.colours.items()]
            return [*parts, (OTHER_CLASSES, 1 - sum(share for _, share in parts))], _CLASS_TINT
        low, high = self._span
        if say.is_boosted:
            step = abs(self._figure(node_id)) / (max(-low, high) or 1)
            return [(say.leaf_colour(node_id), step)], 0.04 + 0.26 * step
        level = (self._figure(node_id) - low) / (high - low) if high > low else float(high != 0)
        if say.event is not None:
            return [(say.class_colour(say.event), level)], _CLASS_TINT
        return [(colour(0), max(level, 0.02))], 0.04 + 0.26 * level

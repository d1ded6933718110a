"""A scorecard as one table for people: its words and figures, as text, HTML and a picture."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

from sqltree.core.figures import count, visible
from sqltree.core.scorecard import Card, Characteristic, Entry
from sqltree.drawing.lettering import clip, clip_apart, text_width, wrap
from sqltree.drawing.notebook import Table, notebook_html
from sqltree.drawing.shapes import (
    FAINT,
    INK,
    MARGIN,
    MUTED,
    RULE,
    Box,
    Drawing,
    Group,
    Label,
    Line,
    Shape,
    colour,
)
from sqltree.system.text_tables import WIDTH, aligned, paragraphs, widest, wrapped

_COLUMN_GAP = 2  # that of `aligned`
_FEATURE_WIDTH, _BAND_WIDTH, _BAR_WIDTH, _GAP, _LINE = 240, 400, 140, 20, 17  # in pixels
_TITLE_SIZE, _INDENT = 14, 8
_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Row:
    band: str
    figures: tuple[str, str, str]  # the rows, what was observed, and the band's effect
    start: float = 0.0  # of its bar, as a share of the room for bars
    length: float = 0.0
    colour: str = ""


class Sheet:
    """`blocks` has each feature's name and rows, after one for the base."""

    def __init__(self, card: Card, brief: bool = False) -> None:
        self._card, self._brief = card, brief
        entries = [entry for each in card.characteristics for entry in each.entries]
        lengths = [0.0, *map(self._length, entries)]
        self._low, self._range = min(lengths), max(lengths) - min(lengths) or 1.0
        self._observed = _observed_style(card, [card.whole, *entries])
        if card.has_points:
            self.kind, base, effect = "Scorecard", "base points", "points"
            self.note = f"Points add up. {card.scale_in_words}"
            self._effect: Callable[[Entry], str] = lambda e: f"{e.points:+}" if e.points else "0"
            total = str(card.base_points)
        elif card.has_factors:
            self.kind, base, effect = "Rating table", "base rate", "factor"
            self.note = "Multiply the base rate by each feature's factor."
            self._effect = lambda entry: f"{math.exp(entry.value):.3f}"
            rate = math.exp(card.baseline)
            total = f"{rate:,.{_decimals([rate], 4)}f}"
        else:
            self.kind, base, effect = "Scorecard", "base value", "adds"
            self.note = "Add each feature's amount to the base value."
            decimals = _decimals([entry.value for entry in entries] or [card.baseline], 3)
            self._effect = lambda entry: f"{entry.value:+z,.{decimals}f}"
            total = f"{card.baseline:z,.{decimals}f}"
        self.title = f"{self.kind} for {visible(card.subject)}"
        options = card.fit.options
        is_weighted = options.weight is not None or options.class_weight or options.priors
        self.headings = (
            "feature",
            "band",
            "rows",
            "weighted" if is_weighted else "observed",
            effect,
        )
        whole = Row("all rows", (count(card.whole.n), self._observed(card.whole), total))
        self.blocks = [(base, [whole])] + [
            (visible(each.name), [self._row(each, entry) for entry in each.entries])
            for each in card.characteristics
        ]

    def _length(self, entry: Entry) -> float:
        return entry.points if self._card.has_points else entry.value

    def _row(self, feature: Characteristic, entry: Entry) -> Row:
        length = self._length(entry)
        return Row(
            visible(feature.names.name(entry.leaf, self._brief)),
            (count(entry.n), self._observed(entry), self._effect(entry)),
            (min(length, 0) - self._low) / self._range,
            abs(length) / self._range,
            colour(int(entry.value > 0)),
        )


def _observed_style(card: Card, entries: Sequence[Entry]) -> Callable[[Entry], str]:
    """One count of decimals for the column, enough to tell the bands apart."""
    known = [entry.observed for entry in entries if math.isfinite(entry.observed)]
    if card.has_points:
        rate = card.whole.observed
        style = f".{max(_decimals([100 * min(rate, 1 - rate)], 2), 1)}%"
    else:
        spread = max(known) - min(known)
        style = f"z,.{max(_decimals(known, 3), _decimals([spread], 2))}f"
    return lambda entry: format(entry.observed, style) if math.isfinite(entry.observed) else ""


def _decimals(values: Sequence[float], digits: int) -> int:
    """As many as give the largest so many digits."""
    largest = max(map(abs, values))
    wanted = digits - 1 - math.floor(math.log10(largest)) if largest else 0
    return min(max(wanted, 0), _MOST_DECIMALS)


def card_text(card: Card, width: int = WIDTH) -> str:
    """Long names go on in the next line."""
    sheet = Sheet(card, brief=True)
    rows = [row for _, own in sheet.blocks for row in own]
    figures = aligned([sheet.headings[2:], *(row.figures for row in rows)], left=())
    room = max(width - widest(figures) - 2 * _COLUMN_GAP, width // 4)
    name_room = max(room - max(widest(row.band) for row in rows), room // 2)
    names = [wrapped([name], name_room) for name, _ in sheet.blocks]
    room -= max(map(widest, chain(*names)))
    lines: list[Sequence[str]] = [sheet.headings]
    for name, (_, own) in zip(names, sheet.blocks, strict=True):
        bands: list[Sequence[str]] = []
        for row in own:
            first, *rest = wrapped([row.band], room - 2 * (widest(row.band) > room))
            bands += [(first, *row.figures), *((f"  {line}", "", "", "") for line in rest)]
        lines += [(part or "", *(band or [""] * 4)) for part, band in zip_longest(name, bands)]
    return f"{paragraphs([sheet.title, sheet.note], width)}\n\n{aligned(lines, left=(0, 1))}"


def card_html(card: Card) -> str:
    sheet = Sheet(card, brief=True)
    rows = [
        ("" if place else name, row.band, *row.figures)
        for name, own in sheet.blocks
        for place, row in enumerate(own)
    ]
    return notebook_html(sheet.title, sheet.note, Table([sheet.headings, *rows], left=(0, 1)))


def draw_card(card: Card) -> Drawing:
    sheet = Sheet(card, brief=True)
    rows = [row for _, own in sheet.blocks for row in own]
    names = clip_apart([name for name, _ in sheet.blocks], _FEATURE_WIDTH, bold=True)
    bold_width = partial(text_width, bold=True)
    band_x = MARGIN + max(map(bold_width, names)) + _GAP
    ends = [band_x + min(max(text_width(row.band) for row in rows), _BAND_WIDTH)]
    for column in zip(sheet.headings[2:], *(row.figures for row in rows), strict=True):
        ends.append(ends[-1] + _GAP + max(map(bold_width, column)))
    bar_x = ends[-1] + _GAP
    width = max(bar_x + _BAR_WIDTH, MARGIN + text_width(sheet.note)) + MARGIN

    def figures(texts: Sequence[str], y: float, ink: str | None = None) -> list[Shape]:
        n, observed, effect = (partial(Label, end, y, anchor="end") for end in ends[1:])
        last = effect(texts[2], ink) if ink else effect(texts[2], bold=True)
        return [n(texts[0], MUTED), observed(texts[1], ink or INK), last]

    title = clip(sheet.title, width - 2 * MARGIN, _TITLE_SIZE, bold=True)
    y = 72.0
    shapes: list[Shape] = [
        Label(MARGIN, 28, title, size=_TITLE_SIZE, bold=True),
        Label(MARGIN, 46, sheet.note, MUTED),
        Label(MARGIN, y, sheet.headings[0], MUTED),
        Label(band_x, y, sheet.headings[1], MUTED),
        *figures(sheet.headings[2:], y, MUTED),
    ]
    for place, (label, (name, own)) in enumerate(zip(names, sheet.blocks, strict=True)):
        y += 7
        shapes.append(Line(((MARGIN, y), (width - MARGIN, y)), FAINT if place else RULE))
        shapes.append(Label(MARGIN, y + _LINE, label, bold=True, tooltip=name * (label != name)))
        for row in own:
            shapes += figures(row.figures, y + _LINE)
            if row.length:
                x, length = bar_x + row.start * _BAR_WIDTH, max(row.length * _BAR_WIDTH, 1)
                shapes.append(Box(x, y + _LINE - 10, length, 11, row.colour))
            for later, line in enumerate(wrap(row.band, _BAND_WIDTH, most_lines=8)):
                shapes.append(Label(band_x + _INDENT * bool(later), y := y + _LINE, line))
    return Drawing(sheet.title, width, y + MARGIN, [Group(0, 0, shapes)])

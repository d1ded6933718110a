"""The bands of a tree that splits on one feature: their order, and their names in plain words."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect
from collections.abc import Mapping
from datetime import timedelta
from itertools import accumulate

from sqltree.core.cell_reader import unit_forms
from sqltree.core.columns import Column
from sqltree.core.conditions import Span, ancestry, cut_text, delimited, shortened
from sqltree.core.figures import are_years
from sqltree.core.rules import merged
from sqltree.core.tree import Tree
from sqltree.core.values import as_text

_MISSING, _OTHER, _ALL_OTHERS = "missing", "other", "all others"
_LISTED, _LISTED_REST = 160, 30  # characters of categories
_NUMBERS = ("number", "integer")
_LEAST_AMOUNT = 1000  # from here, people group digits, and write "over 5,000" for 5,001 and over
_LISTED_RANKS = 3
_LONGEST_SYMBOL = 3  # such as "kg" or "mph", which take no plural; but "day" does
_LONGEST_DURATION = 1e13  # in seconds: what a timedelta holds


class BandNames:
    """Missing values and new categories always fall in one band, whose name says so."""

    def __init__(self, tree: Tree, feature: int) -> None:
        self._column = tree.features[feature]
        spans = {leaf: merged(ancestry(tree, leaf))[feature] for leaf in tree.leaves}
        self._saw_missing = any(node.split and node.split.saw_missing for node in tree.nodes)
        cuts = [cut for _, cut in tree.thresholds if math.isfinite(cut)]
        self._are_amounts = not are_years(cuts) and max(map(abs, cuts)) >= _LEAST_AMOUNT
        self._is_exact = len({cut_text("number", cut, False)[0] for cut in cuts}) < len(set(cuts))
        if self._column.is_categorical:
            spans = _with_routed_levels(tree, spans)
        self._spans = {leaf: s for leaf, s in spans.items() if s.has_values or s.missing}

    def in_order(self, values: Mapping[int, float]) -> list[int]:
        """The leaves by rising range, or by the `values` of categories; missing values last."""
        spans = self._spans
        return sorted(spans, key=lambda n: (not spans[n].has_values, spans[n].lower, values[n]))

    def name(self, leaf: int, brief: bool = False) -> str:
        """If `brief`, a long list is cut short, or is not needed since it holds all the rest."""
        column, span = self._column, self._spans[leaf]
        if span.codes is None:
            known = [self._range(span)] if span.has_values else []
        else:
            levels = column.levels or ()
            known = [_level(as_text(column.kind, levels[code])) for code in sorted(span.codes)]
        if span.codes is not None and column.kind != "boolean":
            missing, ends = [_MISSING] * self._saw_missing, list(accumulate(map(len, known)))
            if brief and span.missing and known[1:] and ends[-1] > _LISTED_REST:
                return ", ".join([*missing, _ALL_OTHERS])
            known = shortened(known, max(bisect(ends, _LISTED), 1) if brief else None)
            return ", ".join(known + [*missing, _OTHER] * span.missing)
        takes_missing = span.missing and not (
            column.derivation and column.derivation.is_never_missing
        )
        return " or ".join(filter(None, [", ".join(known), _MISSING * takes_missing]))

    def _range(self, span: Span) -> str:
        column = self._column
        if (span.lower, span.upper) == (-math.inf, math.inf):
            return "any value"
        if order := column.order:
            inside = [
                _level(x) for rank, x in enumerate(order, 1) if span.lower < rank <= span.upper
            ]
            return f"{inside[0]} to {inside[-1]}" if inside[_LISTED_RANKS:] else ", ".join(inside)
        if column.kind == "date" or (column.kind == "integer" and not self._are_amounts):
            return self._whole_range(span)
        over, under = ("over", "under") if column.kind in _NUMBERS else ("after", "before")
        words = []
        if span.lower > -math.inf:
            edge, is_outside = self._edge(span.lower)
            words.append(f"{over if is_outside else 'from'} {edge}")
        if span.upper < math.inf:
            edge, is_inside = self._edge(span.upper)
            words.append(f"{'up to' if is_inside else ('to ' * len(words)) + under} {edge}")
        return " ".join(words)

    def _whole_range(self, span: Span) -> str:
        """Counts, years and days need no word for the side of an edge: both ends are inside."""
        if span.lower == -math.inf:
            return f"up to {self._edge(span.upper)[0]}"
        first = self._edge(span.lower + 1)[0]
        if span.upper == math.inf:
            return f"{first} and {'later' if self._column.kind == 'date' else 'over'}"
        last = self._edge(span.upper)[0]
        return first if first == last else f"{first} to {last}"

    def _edge(self, threshold: float) -> tuple[str, bool]:
        """Its text, and whether the value so written lies below the cut."""
        column = self._column
        threshold = threshold // 1 if column.kind in ("integer", "date") else threshold
        text, is_below = cut_text(column.kind, threshold, self._is_exact)
        if column.reading.is_duration and 0 <= threshold < _LONGEST_DURATION:
            return str(timedelta(seconds=float(text))).removesuffix(", 0:00:00"), is_below
        if column.kind in _NUMBERS:
            whole, point, fraction = text.partition(".")
            if self._are_amounts and "e" not in text and abs(threshold) >= _LEAST_AMOUNT:
                text = f"{int(whole):,}{point}{fraction}"
            text = _with_unit(text, column)
        return text, is_below


def _with_routed_levels(tree: Tree, spans: dict[int, Span]) -> dict[int, Span]:
    """A split sends a level that it never saw with the missing values. At the root, that level is
    among the "other" ones; further down, it has a name."""
    found, root = dict(spans), tree.nodes[0].split
    assert root is not None
    codes = {0: frozenset().union(*root.test.groups)}
    for node_id, node in enumerate(tree.nodes):
        if node.split is None:
            found[node_id] = Span(codes=codes[node_id], missing=spans[node_id].missing)
            continue
        groups = node.split.test.groups
        for branch, child in enumerate(node.children):
            codes[child] = codes[node_id].intersection(*groups[branch : branch + 1] or [()])
            if branch == node.split.missing:
                codes[child] |= codes[node_id].difference(*groups)
    return found


def _level(text: str) -> str:
    return (
        f'"{text}"'
        if text in (_MISSING, _OTHER, _ALL_OTHERS) or " to " in text
        else delimited(text)
    )


def _with_unit(amount: str, column: Column) -> str:
    if not (unit := column.reading.unit):
        return amount
    if unicodedata.category(unit[-1]) == "Sc":
        return f"{'-' * amount.startswith('-')}{unit}{amount.removeprefix('-')}"
    if not unit[0].isalpha():
        return amount + unit
    is_word = unit.islower() and (len(unit) > _LONGEST_SYMBOL or unit == "day")
    return f"{amount} {unit_forms(unit)[0] if is_word and amount != '1' else unit}"

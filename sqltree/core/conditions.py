"""The tests of a tree in words. The text is for people; `export.sql` has the exact form."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import lru_cache

from sqltree.core.columns import Column, Kind
from sqltree.core.tree import Split, Test, Tree
from sqltree.core.values import as_single, as_text

_BRIEF_DIGITS = 6
_WRITTEN_DIGITS = 12  # a number with no more digits than this was probably written by a person
_SINGLE_NOISE = 2.0**-23
_CROWDED = 10.0 ** (2 - _BRIEF_DIGITS)


@dataclass(frozen=True)
class Span:
    """Some values of one feature: `lower < x <= upper`, or the level `codes`."""

    lower: float = -math.inf
    upper: float = math.inf
    codes: frozenset[int] | None = None
    missing: bool = False  # missing values belong to it too

    def __and__(self, other: Span) -> Span:
        return Span(
            max(self.lower, other.lower),
            min(self.upper, other.upper),
            None if self.codes is None or other.codes is None else self.codes & other.codes,
            self.missing and other.missing,
        )

    @property
    def has_values(self) -> bool:
        return self.lower < self.upper if self.codes is None else bool(self.codes)


def branch_span(split: Split, branch: int) -> Span:
    """The values that a split sends down a branch, surrogates and unseen categories apart."""
    return placed(split.test, branch, split.missing == branch and not split.surrogates)


def placed(test: Test, branch: int, missing: bool = False) -> Span:
    """The values that a test sends down a branch."""
    if test.threshold is None:
        codes = test.groups[branch] if branch < len(test.groups) else ()
        return Span(codes=frozenset(codes), missing=missing)
    if branch > 1:
        return Span(lower=math.inf, missing=missing)
    if branch == test.reversed:
        return Span(upper=test.threshold, missing=missing)
    return Span(lower=test.threshold, missing=missing)


def ancestry(tree: Tree, node_id: int) -> Iterator[tuple[Split, int]]:
    """Each split above a node, nearest first, with the branch that leads to the node."""
    while (parent_id := tree.nodes[node_id].parent) is not None:
        parent = tree.nodes[parent_id]
        assert parent.split is not None
        yield parent.split, node_id - parent.children[0]
        node_id = parent_id


def tested_above(tree: Tree, node_id: int) -> list[Column]:
    """The features that lead a row to a node, from the root down and with surrogates."""
    splits = [split for split, _ in ancestry(tree, node_id)][::-1]
    return [tree.features[test.feature] for split in splits for test in split.tests]


def condition(tree: Tree, node_id: int, max_levels: int | None = None) -> str:
    """The test that leads into a node, or nothing for the root."""
    above = ancestry(tree, node_id)
    for split, branch in above:
        test = split.test
        exact = (
            test.threshold is not None
            and _has_near_cut(tree, test.feature, test.threshold)
            and any(
                other.test.feature == test.feature
                and _crowded(test.threshold, other.test.threshold)
                for other, _ in above
            )
        )
        return describe_branch(tree.features, split, branch, max_levels, exact=exact)
    return ""


def _has_near_cut(tree: Tree, feature: int, threshold: float) -> bool:
    """Anywhere in the tree. Few have, which spares the others a walk to the root."""
    own = bisect_left(tree.thresholds, (feature, threshold))
    beside = tree.thresholds[max(own - 1, 0) : own] + tree.thresholds[own + 1 : own + 2]
    return any(other == feature and _crowded(threshold, cut) for other, cut in beside)


def describe_branch(
    features: Sequence[Column],
    split: Split,
    branch: int,
    max_levels: int | None = None,
    *,
    exact: bool = False,
) -> str:
    column = features[split.test.feature]
    return describe_span(column, branch_span(split, branch), split.saw_missing, max_levels, exact)


def describe_split(features: Sequence[Column], split: Split, max_levels: int | None = None) -> str:
    """A split in one line: the first of two branches, or the values of each of many."""
    if split.test.n_branches <= 2:
        text = describe_branch(features, split, 0, max_levels)
        if split.n_branches <= 2:
            return text
        return f"{text} | other values | NULL"
    column = features[split.test.feature]
    branches = [_listed(column, group, max_levels) or "NULL" for group in split.test.groups]
    branches += ["NULL"] * (split.n_branches - len(branches))
    return f"{column.name} = {' | '.join(shortened(branches, max_levels))}"


def describe_span(
    column: Column,
    span: Span,
    mention_missing: bool,
    max_levels: int | None = None,
    exact: bool = False,
) -> str:
    name = column.name
    if not span.has_values:
        return f"{name} IS NULL" if span.missing else f"{name} in ()"
    missing = span.missing and mention_missing
    if span.codes is None:
        known = _interval(column, span, exact or _crowded(span.lower, span.upper))
    elif len(span.codes) == len(column.levels or ()) > 1:
        known = None
    elif len(span.codes) == 1:
        known = f"{name} = {_listed(column, sorted(span.codes), None)}"
    else:
        known = f"{name} in ({_listed(column, sorted(span.codes), max_levels)})"
    known = known or f"{name} IS NOT NULL"
    return f"{known} or {name} IS NULL" if missing else known


def _interval(column: Column, span: Span, exact: bool) -> str | None:
    name = column.name
    if span.upper < math.inf:
        upper, included = _bound(column, span.upper, exact)
        name = f"{name} {'<=' if included else '<'} {upper}"
    if span.lower == -math.inf:
        return name if span.upper < math.inf else None
    lower, excluded = _bound(column, span.lower, exact)
    if span.upper < math.inf:
        return f"{lower} {'<' if excluded else '<='} {name}"
    return f"{name} {'>' if excluded else '>='} {lower}"


def _bound(column: Column, threshold: float, exact: bool) -> tuple[str, bool]:
    if order := column.order:
        return delimited(order[math.floor(threshold) - 1]), True
    return cut_text(column.kind, threshold, exact)


def _crowded(one: float, other: float | None) -> bool:
    """Whether two thresholds might look alike when printed briefly."""
    return other is not None and math.isclose(one, other, rel_tol=_CROWDED)


@lru_cache(maxsize=4096)
def cut_text(kind: Kind, threshold: float, exact: bool) -> tuple[str, bool]:
    """A threshold's text, and whether the number so written goes left.

    Any value with no more digits than the text goes the way that the text says: a cut at
    42.349999999999994 reads `< 42.35`, because 42.35 goes right.
    """
    full = as_text(kind, threshold)
    if kind not in ("number", "integer") or threshold.is_integer():
        return full, True
    written = float(f"{threshold:.{_WRITTEN_DIGITS}g}")
    if abs(written - threshold) <= 2 * math.ulp(threshold) and not written.is_integer():
        if not exact or written == threshold:
            return as_text(kind, written), written <= threshold
        return full, True
    digits = max(_BRIEF_DIGITS, len(f"{abs(threshold):.0f}") + 3)
    nearest = float(f"{threshold:.{digits}g}")
    if exact or nearest.is_integer():
        return full, True
    # Perhaps a column of 32-bit floats, where the number so written is itself rounded.
    if abs(nearest - threshold) <= _SINGLE_NOISE * abs(threshold) and abs(threshold) > 1e-37:
        return as_text(kind, nearest), as_single(nearest) <= threshold
    below = Context(prec=digits, rounding=ROUND_FLOOR).create_decimal_from_float(threshold)
    return as_text(kind, float(below)), True


def _listed(column: Column, codes: Sequence[int], max_levels: int | None) -> str:
    levels = column.levels or ()
    texts = [delimited(as_text(column.kind, levels[code])) for code in codes]
    return ", ".join(shortened(texts, max_levels))


def shortened(texts: list[str], most: int | None) -> list[str]:
    if most is None or len(texts) <= most + 1:
        return texts
    return [*texts[:most], f"… {len(texts) - most} more"]


def delimited(text: str) -> str:
    """Quote a category only where it could be taken for part of the rule."""
    unclear = any(mark in text for mark in (",", "|", " and ", " or "))
    return f'"{text}"' if unclear or text in ("", "NULL") or text != text.strip() else text

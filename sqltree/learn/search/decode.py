"""From a candidate's row in a search result to a `Split`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from sqltree.core.columns import Column
from sqltree.core.tree import Split, Test
from sqltree.engines.base import Row
from sqltree.learn.search.rules import MISSING_CODE, SplitRules

_Side = TypeVar("_Side")


def midpoint(below: float, above: float) -> float:
    middle = below / 2 + above / 2
    return middle if below <= middle < above else below


def groups(codes: Sequence[int] | None) -> tuple[list[int], list[int]]:
    """The levels on the two sides, from their `sided_code`s (see search/macros/levels.sql)."""
    sided = sorted(codes or ())
    return [n // 2 for n in sided if n % 2 == 0], [n // 2 for n in sided if n % 2]


def in_order(row: Row, pair: Sequence[_Side]) -> list[_Side]:
    """A cut's left and right as branches. Of two groups, that with the first level comes first."""
    left, right = groups(row.get("codes"))
    return list(pair[::-1] if right and (not left or right[0] < left[0]) else pair)


def sides(row: Row, rules: SplitRules) -> list[list[float]]:
    """The weights that a cut's two branches have, by class if the row tells them apart."""
    names = _weight_names(rules.n_classes if "left_w1" in row else 1)
    return in_order(row, [[row[name] for name in side] for side in names])


def decode(row: Row, features: Sequence[Column], rules: SplitRules) -> tuple[Split, int]:
    """The split, and its heavier branch. Surrogates are found later."""
    feature, is_alone = row["feature"], row.get("above") == math.inf
    saw_missing, learned_side = row["missing_left"] is not None, int(not row["missing_left"])
    levels = features[feature].levels
    if levels is None:
        test = Test(feature, math.inf if is_alone else midpoint(row["below"], row["above"]))
    elif rules.policy.multiway:
        test = Test(feature, groups=_one_branch_each(len(levels)))
    else:
        left, right = in_order(row, groups(row["codes"]))
        for side, group in enumerate((left, right)):
            if MISSING_CODE in group:
                group.pop()
                saw_missing, learned_side = True, side
        test = Test(feature, groups=(tuple(left), tuple(right)))

    first, second = (0, 0) if levels and rules.policy.multiway else map(sum, sides(row, rules))
    heavier, unseen = int(first < second), rules.policy.unseen
    if rules.missing_mode == "fractional":
        return Split(test, "spread", saw_missing), heavier
    if not saw_missing or rules.missing_mode == "surrogate":
        return Split(test, heavier if unseen == "heavier" else unseen), heavier
    if rules.missing_mode == "branch" and not is_alone:
        return Split(test, test.n_branches, saw_missing), heavier
    return Split(test, learned_side, saw_missing), heavier


@cache
def _one_branch_each(n_levels: int) -> tuple[tuple[int, ...], ...]:
    return tuple((code,) for code in range(n_levels))


@cache
def _weight_names(n_weights: int) -> list[list[str]]:
    return [[f"{side}_w{label}" for label in range(n_weights)] for side in ("left", "right")]

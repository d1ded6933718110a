"""A scorecard's trees as bands, and the whole points that they are worth."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

from sqltree.core.band_names import BandNames
from sqltree.core.columns import Column
from sqltree.core.declared_options import OPTIONS
from sqltree.core.errors import UsageError
from sqltree.core.figures import counted, number
from sqltree.core.fit import AnyFit, EnsembleFit
from sqltree.core.predictor import Predictor
from sqltree.core.values import as_text, positive_class

SomeFit = TypeVar("SomeFit", bound=AnyFit)


@dataclass(frozen=True)
class Entry:
    """One band of a feature."""

    leaf: int
    n: float
    observed: float  # the event's share or the target's mean; NaN without rows
    value: float  # what it adds to the score
    points: int  # 0 on a card without points


@dataclass(frozen=True)
class Characteristic:
    """A feature on the card."""

    name: str
    tree_id: int
    names: BandNames
    entries: tuple[Entry, ...]

    @property
    def best_points(self) -> int:
        return max(entry.points for entry in self.entries if entry.n)


class Card:
    """With two classes, everything speaks of the positive one: the event."""

    def __init__(self, fit: EnsembleFit) -> None:
        self.fit, self.predictor = fit, fit.predictor
        self._event = positive_class(fit.predictor.target, fit.options.positive)
        self._sign = -1 if self._event == 0 else 1  # the one score is that of the second class
        self.has_points = self._event is not None
        self.has_factors = fit.predictor.link == "exp"
        self.baseline = self._sign * fit.predictor.baseline[0]
        points, odds, doubling = fit.options.scale
        self._per_log_odds = doubling / math.log(2) if self.has_points else 0.0
        self.base_points = round(points - self._per_log_odds * (self.baseline + math.log(odds)))

    @property
    def subject(self) -> str:
        """The event, or the target."""
        target, exposure = self.predictor.target, self.predictor.exposure
        if target.levels is None or self._event is None:
            return target.name + (f" per unit of {exposure.name}" if exposure else "")
        return f"{target.name} = {as_text(target.kind, target.levels[self._event])}"

    @property
    def scale_in_words(self) -> str:
        points, odds, doubling = (number(each, 12) for each in self.fit.options.scale)
        at = f"At {points} the odds against are {odds} to 1"
        return f"{at}, and they double with every {doubling} more."

    @property
    def size_in_words(self) -> tuple[str, str]:
        bands = sum(len(each.entries) for each in self.characteristics)
        features = counted(len(self.characteristics), "feature", "features")
        return features, counted(bands, "band", "bands")

    @cached_property
    def whole(self) -> Entry:
        """All rows, with the baseline."""
        return replace(self._entry(0, 0), value=self.baseline, points=self.base_points)

    @cached_property
    def characteristics(self) -> list[Characteristic]:
        """The most important first."""
        predictor, found = self.predictor, []
        for tree_id, tree in enumerate(predictor.trees):
            if split := tree.nodes[0].split:
                feature = split.test.feature
                names = BandNames(tree, feature)
                by_leaf = {leaf: self._entry(tree_id, leaf) for leaf in tree.leaves}
                order = names.in_order({leaf: entry.value for leaf, entry in by_leaf.items()})
                entries = tuple(by_leaf[leaf] for leaf in order)
                own = Characteristic(tree.features[feature].name, tree_id, names, entries)
                found.append((-predictor.importance[feature], tree_id, own))
        return [own for _, _, own in sorted(found)]

    def rows(self, with_base: bool = False) -> Iterator[dict[str, Any]]:
        """The table: a row for each band, after one for the baseline if that is wanted."""
        named = [("", "base", self.whole)] * with_base
        for each in self.characteristics:
            named += [(each.name, each.names.name(entry.leaf), entry) for entry in each.entries]
        for feature, band, entry in named:
            points = entry.points if self.has_points else None
            n = int(entry.n) if entry.n % 1 == 0 else entry.n
            cells = [feature, band, n, entry.observed, entry.value, points]
            cells += [math.exp(entry.value)] if self.has_factors else []
            yield dict(zip(self.columns, cells, strict=True))

    @property
    def columns(self) -> list[str]:
        return [
            "feature",
            "band",
            "n",
            "observed",
            "value",
            "points",
            *["factor"] * self.has_factors,
        ]

    @cached_property
    def points_predictor(self) -> Predictor:
        """The same trees, adding up points. Whole numbers add exactly in any order."""
        target = Column("points", "number")
        trees = tuple(
            replace(
                tree,
                target=target,
                nodes=tuple(
                    replace(node, values=(float(self._entry(tree_id, node_id).points),))
                    for node_id, node in enumerate(tree.nodes)
                ),
            )
            for tree_id, tree in enumerate(self.predictor.trees)
        )
        return Predictor(self.predictor.features, target, trees, (float(self.base_points),))

    def _entry(self, tree_id: int, node_id: int) -> Entry:
        tree = self.predictor.trees[tree_id]
        stats, value = tree.nodes[node_id].stats, self._sign * tree.values(node_id)[0]
        observed = 1 - stats.mean if self._sign < 0 else stats.mean
        points = round(-self._per_log_odds * value)
        return Entry(node_id, stats.n, observed if stats.weight else math.nan, value + 0.0, points)


def card_of(fit: AnyFit) -> Card | None:
    is_card = isinstance(fit, EnsembleFit) and fit.options.ensemble == "scorecard"
    return Card(cast(EnsembleFit, fit)) if is_card else None


def card_with_points(fit: AnyFit) -> Card | None:
    card = card_of(fit)
    return card if card and card.has_points else None


def require_points(fit: AnyFit) -> Card:
    if card := card_with_points(fit):
        return card
    if card_of(fit):
        raise UsageError(
            f"Points measure the odds of an event, and {fit.predictor.target.name!r} is a number. "
            "Use the prediction."
        )
    raise UsageError("Only a scorecard has points. Train one, or use the probability.")


def with_scale(fit: SomeFit, scale: Any) -> SomeFit:
    """Only the points change."""
    if scale is None:
        return fit
    require_points(fit)
    checked = OPTIONS["scale"].type.checked("scale", scale)
    either: AnyFit = fit
    return cast(SomeFit, replace(either, options=replace(fit.options, scale=checked)))

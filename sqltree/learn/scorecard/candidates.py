"""The steps that a histogram speaks for. Each parts one band of a feature in two."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqltree.learn.boosting.sample import Ints
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.steps import Card, Mask, Ridge, Step, bands_of

# In what chance gains: the price of a cut's further digit, and the least gain of a small band.
_PER_DIGIT, _DECISIVE = 0.7, 16
_ENOUGH_MISSING = 50  # rows for a band of their own, even in a table whose others are larger
# The luck of a grouping, for each level, and of a threshold, for each e-fold of places to cut.
_LUCK_PER_LEVEL, _LUCK_OF_CUTS = 0.4, 0.5
_TINY = 1e-300
_TIE = 1e-9  # gains that differ by a smaller share are tied, and the first wins


@dataclass(frozen=True)
class Offer:
    step: Step
    value: float
    merit: float  # its gain, less its luck
    is_paired: bool = False  # it gains only together with another


@dataclass(frozen=True)
class Feature:
    number: int
    rows: Floats  # of the whole table, by cell
    fineness: Floats | None  # of the edge after each bin; None for categories
    direction: int
    least: float  # rows in a band that is decisive
    usual: float  # and in any other

    @cached_property
    def anchor(self) -> int:
        """The cell that no step has."""
        known = self.rows[:-1]
        if self.fineness is None:
            return int(np.argmax(known))
        return int(np.searchsorted(np.cumsum(known), known.sum() / 2))

    @cached_property
    def missing(self) -> Step | None:
        fewer = min(self.rows[-1], self.rows[:-1].sum())
        if fewer < self.least:
            return None
        is_enough = fewer >= max(self.least, min(self.usual, _ENOUGH_MISSING))
        cells = np.arange(len(self.rows)) == len(self.rows) - 1
        return Step(self.number, cells, is_required=bool(is_enough))

    def best(self, steps: Sequence[Step], sums: Floats, ridge: Ridge) -> list[Offer]:
        """One step, two or none. `steps` are its own so far, and `sums` are g and h by cell."""
        cuts = self._cuts(steps, sums, ridge) if len(self.rows) > 2 else []
        if not self.missing or self.missing in steps:
            return cuts
        value, gain = _parted(sums[:, -1:], sums.sum(axis=1, keepdims=True), ridge)
        merit = max([gain[0], *(cut.merit for cut in cuts)])
        if self.missing.is_required or (merit == gain[0] and _is_decisive(value, gain, ridge)[0]):
            return [Offer(self.missing, value[0], merit)]
        return cuts

    def _cuts(self, steps: Sequence[Step], sums: Floats, ridge: Ridge) -> list[Offer]:
        bands = bands_of(steps, len(self.rows))[:-1]
        order = np.arange(len(bands))
        if self.fineness is None:
            order = np.lexsort((sums[0, :-1] / (sums[1, :-1] + ridge.l2 + _TINY), bands))
        # A run is the cells of one band, in the order in which they are cut apart.
        is_first = np.ones(len(order), bool)
        is_first[1:] = bands[order[1:]] != bands[order[:-1]]
        starts, run = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        cells = np.array([*sums[:, order], self.rows[order], np.ones(len(order))])
        through = np.cumsum(cells, axis=1)
        left = through - (through - cells)[:, starts[run]]
        whole = np.add.reduceat(cells, starts, axis=1)[:, run]
        if self.fineness is None:
            return self._grouping(order, run, left, whole, ridge)
        cut = self._threshold(left, whole, ridge)
        island = [] if self.direction else self._island(cells, left, whole, ridge)
        return max(cut, island, key=_merit)

    def _grouping(
        self, order: Ints, run: Ints, left: Floats, whole: Floats, ridge: Ridge
    ) -> list[Offer]:
        value, gain = self._allowed(left, whole, ridge)
        n_levels, n_apart = whole[3], np.maximum(np.minimum(left[3], whole[3] - left[3]), 1)
        luck = np.minimum(
            _LUCK_PER_LEVEL * (n_levels - 2), 2 * n_apart * np.log(n_levels / n_apart)
        )
        merits = gain - ridge.noise * luck
        if merits.max() == -math.inf:
            return []
        place, cells = first_best(merits), np.zeros(len(self.rows), bool)
        is_left, is_within = np.arange(len(order)) <= place, run == run[place]
        anchored = is_left[is_within & (order == self.anchor)]
        takes_left = not anchored[0] if len(anchored) else 2 * left[2, place] <= whole[2, place]
        cells[order] = is_within & (is_left == takes_left)
        step = Step(self.number, cells, luck=float(luck[place]))
        return [Offer(step, value[place] * (1 if takes_left else -1), merits[place])]

    def _threshold(self, left: Floats, whole: Floats, ridge: Ridge) -> list[Offer]:
        assert self.fineness is not None
        value, gain = self._allowed(left, whole, ridge)
        luck = _LUCK_OF_CUTS * np.log(np.maximum(whole[3] - 1, 1))
        merits = np.where(value * self.direction > 0, -math.inf, gain - ridge.noise * luck)
        if merits.max() == -math.inf:
            return []
        place = first_best(merits - ridge.noise * _PER_DIGIT * self.fineness)
        return [self._after(place, value[place], merits[place], float(luck[place]))]

    def _island(self, cells: Floats, left: Floats, whole: Floats, ridge: Ridge) -> list[Offer]:
        """A decisive bin amid others takes two cuts, of which one alone gains little."""
        beside = np.minimum(left[2] - cells[2], whole[2] - left[2])
        value, gain = _parted(cells, whole, ridge)
        has_room = (cells[2] >= self.least) & (beside >= max(self.least, self.usual))
        if not (allowed := has_room & _is_decisive(value, gain / 2, ridge)).any():
            return []
        place = first_best(gain * allowed)
        sides = ((place - 1, -value[place]), (place, value[place]))
        return [replace(self._after(*side, gain[place] / 2), is_paired=True) for side in sides]

    def _after(self, place: int, value: float, merit: float, luck: float = 0.0) -> Offer:
        """The cut after a bin, whose left lies higher by `value`."""
        cells, side = np.zeros(len(self.rows), bool), 1 if place < self.anchor else -1
        cells[:-1] = (np.arange(len(cells) - 1) <= place) == (side == 1)
        return Offer(Step(self.number, cells, -side * self.direction, luck), side * value, merit)

    def _allowed(self, left: Floats, whole: Floats, ridge: Ridge) -> tuple[Floats, Floats]:
        """As `_parted`, where a cut that leaves too small a band gains minus infinity."""
        value, gain = _parted(left, whole, ridge)
        fewer = np.minimum(left[2], whole[2] - left[2])
        is_large = (fewer >= self.usual) | _is_decisive(value, gain, ridge)
        return value, np.where(is_large & (fewer >= self.least), gain, -math.inf)


def candidates(
    card: Card,
    features: Sequence[Feature],
    sums: Sequence[Floats],
    ridge: Ridge,
    count: int,
    least_merit: float,
) -> list[Offer]:
    """About `count` of the best. However many of them are taken, no band is too small."""
    steps: list[list[Step]] = [[] for _ in features]
    for step in card.steps:
        steps[step.feature].append(step)
    offers = [each.best(steps[f], sums[f], ridge) for f, each in enumerate(features)]
    merits, found = np.array(list(map(_merit, offers))), list[Offer]()
    while len(found) < count and merits.max() > least_merit:
        f = first_best(merits)
        found += offers[f]
        count += offers[f][0].step.is_required
        steps[f] += [offer.step for offer in offers[f]]
        offers[f] = features[f].best(steps[f], sums[f], ridge)
        merits[f] = _merit(offers[f])
    return found


def _merit(offers: Sequence[Offer]) -> float:
    return offers[0].merit if offers else -math.inf


def first_best(merits: Floats) -> int:
    best = merits.max()
    return int(np.argmax(merits >= best - _TIE * abs(best)))


def _parted(left: Floats, whole: Floats, ridge: Ridge) -> tuple[Floats, Floats]:
    """How far the left lies above the rest, and the gain. Both start with g and h."""
    share = left[1] / np.maximum(whole[1], _TINY)
    h = left[1] * (1 - share)
    has_both = h > _TIE * whole[1]
    return ridge.lone_step((left[0] - share * whole[0]) * has_both, np.where(has_both, h, 1.0))


def _is_decisive(value: Floats, gain: Floats, ridge: Ridge) -> Mask:
    return (gain >= _DECISIVE * ridge.noise) & (np.abs(value) >= ridge.scale)

"""The steps that a histogram speaks for. Each parts one band of a feature in two."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.steps import Card, Mask, Ridge, Step, bands_of

# In what chance gains: the price of a cut's further digit, and the least gain of a small band.
_PER_DIGIT, _DECISIVE = 0.7, 16
_ENOUGH_MISSING = 50  # rows for a band of their own, even in a table whose others are larger
_LUCK_PER_LEVEL = 0.4
_LUCK_OF_CUTS = 0.5
_TINY = 1e-300
TIE = 1e-9  # gains that differ by a smaller share are tied, and the first wins


@dataclass(frozen=True)
class Offer:
    step: Step
    value: float
    merit: float  # its gain, less its luck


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

    def part_missing(self, sums: Floats, ridge: Ridge) -> Offer | None:
        if not self.missing:
            return None
        value, gain = _parted(sums[:, -1:], sums.sum(axis=1, keepdims=True), ridge)
        if self.missing.is_required or _is_decisive(value, gain, ridge)[0]:
            return Offer(self.missing, value[0], gain[0])
        return None

    def best_cut(self, steps: Sequence[Step], sums: Floats, ridge: Ridge) -> Offer | None:
        """`steps` are its own so far, and `sums` are g and h by cell."""
        if len(self.rows) < 3:
            return None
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
        fewer = np.minimum(left[2], whole[2] - left[2])
        value, gain = _parted(left, whole, ridge)
        is_large = (fewer >= self.usual) | _is_decisive(value, gain, ridge)
        allowed = (fewer >= self.least) & is_large & (value * self.direction <= 0)
        if not allowed.any():
            return None

        if self.fineness is None:
            n_levels, n_apart = whole[3], np.maximum(np.minimum(left[3], whole[3] - left[3]), 1)
            luck = np.minimum(
                _LUCK_PER_LEVEL * (n_levels - 2), 2 * n_apart * np.log(n_levels / n_apart)
            )
            merits = gain - ridge.noise * luck
        else:
            luck = _LUCK_OF_CUTS * np.log(np.maximum(whole[3] - 1, 1))
            merits = gain - ridge.noise * (luck + _PER_DIGIT * self.fineness)
        place = first_best(np.where(allowed, merits, -math.inf))

        is_left: Mask = np.arange(len(order)) <= place
        within = run == run[place] if self.fineness is None else True
        is_anchor = order == self.anchor
        if (is_anchor & within).any():
            takes_left = not is_left[is_anchor][0]
        else:
            takes_left = left[2, place] == fewer[place]
        mask, side = np.zeros(len(self.rows), bool), 1 if takes_left else -1
        mask[order] = within & (is_left == takes_left)
        step = Step(self.number, mask, -side * self.direction, float(luck[place]))
        return Offer(step, side * value[place], gain[place] - ridge.noise * step.luck)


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

    def next_of(feature: Feature) -> Offer | None:
        own = steps[feature.number]
        cut = feature.best_cut(own, sums[feature.number], ridge)
        if feature.missing not in own:
            missing = feature.part_missing(sums[feature.number], ridge)
            if missing and (not cut or missing.step.is_required or missing.merit > cut.merit):
                return Offer(
                    missing.step, missing.value, max(missing.merit, (cut or missing).merit)
                )
        return cut

    offers, found = list(map(next_of, features)), list[Offer]()
    merits = np.array([offer.merit if offer else -math.inf for offer in offers])
    while len(found) < count and merits.max() > least_merit:
        number = first_best(merits)
        offer = offers[number]
        assert offer
        found.append(offer)
        count += offer.step.is_required
        steps[number].append(offer.step)
        offers[number] = offer = next_of(features[number])
        merits[number] = offer.merit if offer else -math.inf
    return found


def first_best(merits: Floats) -> int:
    best = merits.max()
    return int(np.argmax(merits >= best - TIE * abs(best)))


def _parted(left: Floats, whole: Floats, ridge: Ridge) -> tuple[Floats, Floats]:
    """How far the left lies above the rest, and the gain. Both start with g and h."""
    share = left[1] / np.maximum(whole[1], _TINY)
    h = left[1] * (1 - share)
    has_both = h > TIE * whole[1]
    return ridge.lone_step((left[0] - share * whole[0]) * has_both, np.where(has_both, h, 1.0))


def _is_decisive(value: Floats, gain: Floats, ridge: Ridge) -> Mask:
    return (gain >= _DECISIVE * ridge.noise) & (np.abs(value) >= ridge.scale)

"""The passes that choose a card's steps, for all slots in the same statements, and its last fit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.core.fit import Round
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.boosting.sample import Totals
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.candidates import Feature, candidates
from sqltree.learn.scorecard.counting import Tally
from sqltree.learn.scorecard.newton import Quadratic
from sqltree.learn.scorecard.steps import Card, Ridge

# Each pass allows more steps, and asks less of each: this multiple of what chance gains.
_PASSES = ((4, 20), (9, 12), (16, 8), (25, 5), (34, 3), (40, 2), (40, 1), (40, 0.5))
_SAFE_PRICE = 5.0  # the least without validation
_GROWTH = 1.3  # in steps, of any further passes
_SPARE = 24  # candidates beyond twice the room
# By default a step is expected within its scale over the root of `_L2`. But with few rows or
# events, the ridge is only a share of their Hessian, or it would hide all that they say.
_L2, _MOST_L2 = 12.0, 0.07
_LEAST_NOISE = 1e-6  # as a share of the constant's
_FAR = 1.0  # under a link, Newton's method may overshoot with a longer move
_MOST_ITERATIONS, _NEAR, _CONVERGED = 30, 0.05, 1e-3


def schedule(steps: int, validates: bool) -> list[tuple[int, float]]:
    """The most steps, and their price, in each pass."""
    passes = list(_PASSES)
    while passes[-1][0] < steps:
        passes.append((math.ceil(passes[-1][0] * _GROWTH), passes[-1][1]))
    return [
        (min(most, steps), price) for most, price in passes if validates or price >= _SAFE_PRICE
    ]


@dataclass(frozen=True, eq=False)
class Stage:
    """The first slot after a pass."""

    card: Card
    ridge: Ridge
    losses: Round


class Search:
    def __init__(
        self,
        tally: Tally,
        judges: Sequence[Tally],
        objective: Objective,
        features: Sequence[Feature],
        l2: float | None,
    ) -> None:
        self._tally, self._judges, self._objective = tally, judges, objective
        self._features, self._l2 = features, l2
        self._cards = [Card()] * tally.n_slots
        self._first = self._totals = tally.end_round()

    def stages(self, passes: Sequence[tuple[int, float]]) -> Iterator[Stage]:
        """The constant, and then the outcome of each pass that changes anything."""
        yield self._stage()
        sums = None
        for most, price in passes if self._features else ():
            sums = sums or self._tally.gradients(range(len(self._features)))
            if self._improve(sums, most, price):
                self._totals, sums = self._tally.score(self._cards), None
                yield self._stage()

    def _improve(self, sums: Sequence[Sequence[Floats]], most: int, price: float) -> bool:
        cards, ridges = self._cards, list(map(self._ridge, range(len(sums))))
        offers = [
            candidates(
                card,
                self._features,
                own,
                ridge,
                2 * (most - len(card.steps)) + _SPARE,
                price * ridge.noise / 2,
            )
            for card, own, ridge in zip(cards, sums, ridges, strict=True)
        ]
        if not any(offers):
            return False
        hessians = self._tally.hessians(
            [[*c.steps, *(o.step for o in own)] for c, own in zip(cards, offers, strict=True)]
        )
        for slot, hessian in enumerate(hessians):
            if hessian[0, 0]:  # or else a scout has no rows
                near = Quadratic(cards[slot], offers[slot], sums[slot], hessian, ridges[slot])
                near.choose(most, price)
                cards[slot] = _damped(*near.minimum(), self._objective)
        return True

    def _ridge(self, slot: int) -> Ridge:
        objective, (first, weight, h) = self._objective, _moments(self._first, slot)
        noise = first if objective.n_classes else _moments(self._totals, slot)[0]
        noise = max(noise, _LEAST_NOISE * first)
        scale = math.sqrt(first / weight) if objective.link == "identity" else 1.0
        l2 = min(_L2 * noise / scale**2, _MOST_L2 * h) if self._l2 is None else self._l2
        return Ridge(*(float(f"{each:.6g}") for each in (l2, noise, scale)))

    def _stage(self) -> Stage:
        objective, totals = self._objective, self._totals
        training = totals.mean_loss(totals.slot == 0, objective)
        judged = self._judges[0].score(self._cards[:1]) if self._judges else totals
        losses = Round(objective.measure, training, judged.mean_loss(judged.held, objective))
        return Stage(self._cards[0], self._ridge(0), losses)


def refit(tally: Tally, card: Card, ridge: Ridge, objective: Objective) -> Card:
    """Newton's method on all rows. Once it is near the end, the last Hessian serves again."""

    def penalised(card: Card) -> float:
        loss = float(tally.score([card]).loss.sum())
        return loss / (1 if objective.n_classes else 2) + ridge.penalty(card.values[1:])

    loss, hessian = penalised(card), None
    for _ in range(_MOST_ITERATIONS):
        (sums,) = tally.gradients(sorted({step.feature for step in card.steps}))
        hessian = tally.hessians([card.steps])[0] if hessian is None else hessian
        best, move = Quadratic(card, [], sums, hessian, ridge).minimum()
        better, distance = _damped(best, move, objective), np.abs(move).max()
        is_whole = len(better.steps) == len(card.steps)
        if objective.link == "identity" or not better.steps or (is_whole and distance < _CONVERGED):
            return better
        before, loss = loss, penalised(better)
        while is_whole and loss > before and np.abs(better.values - card.values).max() > _NEAR:
            better = _rounded(Card(card.steps, (better.values + card.values) / 2), objective)
            loss = penalised(better)
        card, hessian = better, hessian if is_whole and distance < _NEAR else None
    return card


def _moments(totals: Totals, slot: int) -> tuple[float, float, float]:
    """What one step gains by chance, a row's mean weight, and the Hessian of all rows."""
    own = (totals.slot == slot) & ~totals.held
    square, h, w, n = (
        math.fsum(sums[own]) for sums in (totals.square, totals.h, totals.w, totals.n)
    )
    return (square / h, w / n, h) if square and h and w else (1.0, 1.0, 1.0)


def _damped(card: Card, move: Floats, objective: Objective) -> Card:
    if objective.link != "identity":
        beyond = np.maximum(np.abs(move) - _FAR, 0)
        card = Card(card.steps, card.values - np.sign(move) * (beyond - np.log1p(beyond)))
    return _rounded(card, objective)


def _rounded(card: Card, objective: Objective) -> Card:
    return Card(card.steps, np.array(list(map(objective.rounded, card.values.tolist()))))

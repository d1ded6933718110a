"""The passes that choose a card's steps, for all slots in the same statements."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqltree.core.fit import Round
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.boosting.sample import Totals
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.candidates import Feature, candidates
from sqltree.learn.scorecard.counting import Tally
from sqltree.learn.scorecard.descent import FAR, Descent, Minimum
from sqltree.learn.scorecard.quadratic import Quadratic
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
        self._descent = Descent(tally, objective, Card())
        self._first = self._descent.totals

    def fit_constants(self) -> None:
        """Groups and periods differ in level, which no slot must know of those it holds out."""
        if self._features:
            self._descent.refit(list(map(self._ridge, range(self._tally.n_slots))))

    def stages(self, passes: Sequence[tuple[int, float]]) -> Iterator[Stage]:
        """The constant, and then the outcome of each pass that changes any steps."""
        yield self._stage()
        descent, sums = self._descent, None
        for most, price in passes if self._features else ():
            sums = sums or self._tally.gradients(range(len(self._features)))
            ridges = list(map(self._ridge, range(len(sums))))
            minima = self._choose(sums, ridges, most, price)
            if minima and [c.steps for c, _ in minima] != [c.steps for c in descent.cards]:
                descent.settle(minima, ridges, FAR)
                sums = None
                yield self._stage()
            elif all(len(card.steps) == passes[-1][0] for card in descent.cards):
                return  # a lower price would find no room

    def _choose(
        self, sums: Sequence[Sequence[Floats]], ridges: Sequence[Ridge], most: int, price: float
    ) -> list[Minimum]:
        cards, offers, minima = self._descent.cards, [], []
        for card, own, ridge in zip(cards, sums, ridges, strict=True):
            count, least = 2 * (most - len(card.steps)) + _SPARE, price * ridge.noise / 2
            offers.append(candidates(card, self._features, own, ridge, count, least))
        if not any(offers):
            return []
        hessians = self._tally.hessians(
            [[*c.steps, *(o.step for o in own)] for c, own in zip(cards, offers, strict=True)]
        )
        for given in zip(cards, offers, sums, hessians, ridges, strict=True):
            near = Quadratic(*given)
            near.choose(most, price)
            minima.append(near.minimum())
        return minima

    def _ridge(self, slot: int) -> Ridge:
        objective, (first, weight, h) = self._objective, _moments(self._first, slot)
        noise = first if objective.n_classes else _moments(self._descent.totals, slot)[0]
        noise = max(noise, _LEAST_NOISE * first)
        scale = math.sqrt(first / weight) if objective.link == "identity" else 1.0
        l2 = min(_L2 * noise / scale**2, _MOST_L2 * h) if self._l2 is None else self._l2
        return Ridge(*(float(f"{each:.6g}") for each in (l2, noise, scale)))

    def _stage(self) -> Stage:
        objective, totals, card = self._objective, self._descent.totals, self._descent.cards[0]
        training = totals.mean_loss(totals.slot == 0, objective)
        judged = self._judges[0].score([card]) if self._judges else totals
        losses = Round(objective.measure, training, judged.mean_loss(judged.held, objective))
        return Stage(card, self._ridge(0), losses)


def _moments(totals: Totals, slot: int) -> tuple[float, float, float]:
    """What one step gains by chance, a row's mean weight, and the Hessian of all rows."""
    own = (totals.slot == slot) & ~totals.held
    square, h, w, n = (
        math.fsum(sums[own]) for sums in (totals.square, totals.h, totals.w, totals.n)
    )
    return (square / h, w / n, h) if square and h and w else (1.0, 1.0, 1.0)

"""Newton's method on the rows, for the cards of all slots in the same statements."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.counting import Tally
from sqltree.learn.scorecard.quadratic import Quadratic
from sqltree.learn.scorecard.steps import Card, Ridge

# Under a link, a move may overshoot if it is longer than this. One that is, or that leaves less
# than this share of the loss, has not come near the minimum.
FAR, _STEEP = 1.0, 0.9
_NEAR = 0.05  # after a shorter move, the last Hessian serves again
_MOST_ITERATIONS, _CONVERGED = 30, 1e-3

Minimum = tuple[Card, Floats]  # as `Quadratic.minimum` gives it


class Descent:
    def __init__(self, tally: Tally, objective: Objective, card: Card) -> None:
        self._tally, self._objective = tally, objective
        self.cards = [card] * tally.n_slots
        self.totals = tally.score(self.cards) if card.steps else tally.end_round()

    def refit(self, ridges: Sequence[Ridge]) -> list[Card]:
        """The best values for the steps that the cards have."""
        self.settle(self._minima(ridges, self._hessians()), ridges, _CONVERGED)
        return self.cards

    def settle(self, minima: Sequence[Minimum], ridges: Sequence[Ridge], within: float) -> None:
        """Go to the minima, and on from there until the moves are `within` a length."""
        hessians: list[Floats] = []
        for _ in range(_MOST_ITERATIONS):
            before, steps = self._losses().sum(), [card.steps for card in self.cards]
            length = self._move(minima)
            is_steep = self._losses().sum() < _STEEP * before
            if self._objective.link == "identity" or (length <= within and not is_steep):
                return
            if length > _NEAR or not hessians or steps != [card.steps for card in self.cards]:
                hessians = self._hessians()
            minima = self._minima(ridges, hessians)

    def _minima(self, ridges: Sequence[Ridge], hessians: Sequence[Floats]) -> list[Minimum]:
        used = {step.feature for card in self.cards for step in card.steps}
        sums = self._tally.gradients(sorted(used) or [0])
        given = zip(self.cards, sums, hessians, ridges, strict=True)
        return [Quadratic(card, [], own, h, ridge).minimum() for card, own, h, ridge in given]

    def _hessians(self) -> list[Floats]:
        return self._tally.hessians([card.steps for card in self.cards])

    def _move(self, minima: Sequence[Minimum]) -> float:
        """A long move is shortened, and halved while it does harm. Returns the longest asked."""
        objective, before = self._objective, self._losses()
        lengths = np.array([np.abs(move).max() for _, move in minima])
        beyond = (
            np.maximum(lengths / FAR, 1) if objective.link != "identity" else np.ones(len(minima))
        )
        shares = (1 + np.log(beyond)) / beyond
        while True:
            self.cards = [
                Card(card.steps, np.vectorize(objective.rounded)(card.values - (1 - share) * move))
                for (card, move), share in zip(minima, shares, strict=True)
            ]
            self.totals = self._tally.score(self.cards)
            overshot = (self._losses() > before) & (shares * beyond > 1)
            if not overshot.any():
                return float(lengths.max())
            shares[overshot] /= 2

    def _losses(self) -> Floats:
        return self.totals.by_slot(self.totals.loss, len(self.cards))

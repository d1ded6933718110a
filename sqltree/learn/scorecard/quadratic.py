"""The loss near a card, to second order. In it, steps are tried, dropped and fitted together."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.candidates import Offer, first_best
from sqltree.learn.scorecard.steps import Card, Ridge

_JITTER = 1e-10  # of the diagonal, so that steps that say the same can be solved for
_NOVELTY = 1e-6  # the least share of a step that the others must leave unexplained
_MOST_REWEIGHINGS, _SETTLED = 100, 1e-10


class Quadratic:
    """Place 0 is the intercept. The card's steps follow, and then those on offer."""

    def __init__(
        self,
        card: Card,
        offers: Sequence[Offer],
        sums: Sequence[Floats],
        hessian: Floats,
        ridge: Ridge,
    ) -> None:
        self._steps = steps = (*card.steps, *(offer.step for offer in offers))
        self._ridge, self._start = ridge, np.r_[card.values, np.zeros(len(offers))]
        total = next((own[0].sum() for own in sums if own[1].any()), 0.0)
        slopes = np.array([total, *(sums[step.feature][0, step.cells].sum() for step in steps)])
        least = _JITTER * (hessian[0, 0] or 1.0)  # a scout may have no rows, or none of a step
        self._hessian = hessian + np.diag(_JITTER * (np.diag(hessian) + least))
        self._pull = slopes + self._hessian @ self._start
        self._guess = np.r_[card.values, [offer.value for offer in offers]]
        self._is_in = np.array([True] * len(card.values) + [offer.is_paired for offer in offers])
        self._signs = np.array([0, *(step.sign for step in steps)])

    def choose(self, most: int, price: float) -> None:
        """Take the best steps that gain the `price` and their luck, and drop those that do not."""
        steps, is_in, system = self._steps, self._is_in, self._system(self._guess)
        prices = self._ridge.noise * np.array([0, *(price + step.luck for step in steps)])
        required = {step.feature: place for place, step in enumerate(steps, 1) if step.is_required}
        needs = np.array([0, *(required.get(step.feature, 0) * (most > 1) for step in steps)])
        needs[needs == np.arange(len(needs))] = 0
        is_in[needs[is_in]] = True
        is_untried = ~is_in
        while True:
            inverse = np.linalg.inv(system[np.ix_(is_in, is_in)])
            values, worth = np.zeros(len(is_in)), np.full(len(is_in), math.inf)
            values[is_in] = inverse @ self._pull[is_in]
            worth[is_in] = values[is_in] ** 2 / np.diag(inverse) - prices[is_in]
            worth[values * self._signs < 0] = -1 - prices.max()
            worth[0] = worth[needs[is_in]] = math.inf
            room, least = most + 1 - is_in.sum(), worth.min()
            if least < 0 or room < 0:
                is_in[len(worth) - 1 - first_best(-worth[::-1])] = False
                continue

            shared = system[:, is_in]
            own = np.diag(system) - ((shared @ inverse) * shared).sum(axis=1)
            slopes = self._pull - system @ values
            is_open = is_untried & (own > _NOVELTY * np.diag(system)) & (slopes * self._signs >= 0)
            merits = slopes**2 / np.where(is_open, own, 1.0) - prices
            n_displaced = np.maximum(1 + ~is_in[needs] - room, 0)
            is_open &= merits > n_displaced * min(least, 1e300)
            if not is_open.any():
                return
            best = first_best(np.where(is_open, merits, -math.inf))
            taken = [best, needs[best]]
            is_in[taken], is_untried[taken] = True, False

    def minimum(self) -> tuple[Card, Floats]:
        """The best card of the chosen steps, and how far each of its values has moved."""
        is_in, values = self._is_in, self._guess
        for _ in range(_MOST_REWEIGHINGS):
            before, values = values, np.zeros(len(is_in))
            system = self._system(before)[np.ix_(is_in, is_in)]
            values[is_in] = np.linalg.solve(system, self._pull[is_in])
            if np.abs(values - before).max() <= _SETTLED * self._ridge.scale:
                break
        if (wrong := values * self._signs).min() < 0:
            is_in[first_best(-wrong)] = False
            return self.minimum()
        steps = tuple(step for step, kept in zip(self._steps, is_in[1:], strict=True) if kept)
        return Card(steps, values[is_in]), (values - self._start)[is_in]

    def _system(self, values: Floats) -> Floats:
        system: Floats = self._hessian + np.diag(np.r_[0, self._ridge.at(values[1:])])
        return system

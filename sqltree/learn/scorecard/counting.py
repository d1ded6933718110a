"""What a scorecard asks of boosting's sample: scores by cell, sums by cell and pair of bands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.boosting.sample import Sample, Totals
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.steps import Card, Step, bands_of
from sqltree.sql import Sql


@dataclass(frozen=True)
class Lookup:
    feature: int
    entries: list[float]  # by slot and then by cell


class Tally(Sample):
    """A slot has one card."""

    def score(self, cards: Sequence[Card]) -> Totals:
        score = self._engine.render(
            "learn/scorecard/score",
            objective=self._objective,
            layout=self._layout,
            intercepts=[float(card.values[0]) for card in cards],
            lookups=_lookups([card.by_cell() for card in cards], 0.0),
        )
        return self.rescore(score)

    def cells(self) -> tuple[Floats, list[Floats]]:
        """Rows, weight and the weighted target's total: of all, and by feature and cell."""
        layout, engine = self._layout, self._engine
        context = {"rows": self._table, "layout": layout, "quantum": self.quantum}
        found = engine.arrays(engine.render("learn/scorecard/cells", **context))
        sums = np.zeros((3, layout.origins[-1] + 1))
        sums[:, found["cell"].astype(int)] = found["n"], found["w"], found["total"]
        return sums[:, -1], np.split(sums, layout.origins[1:], axis=1)[:-1]

    def gradients(self, features: Sequence[int]) -> list[list[Floats]]:
        """By slot and feature: minus the gradient and the Hessian, each by cell."""
        origins, found = np.array(self._layout.origins), self.histogram(features)
        sums = np.zeros((self.n_slots, 2, origins[-1]))
        sums[found.node, :, origins[found.feature] + found.bin] = np.c_[found.g, found.h]
        return [np.split(own * self.quantum, origins[1:-1], axis=1) for own in sums]

    def hessians(self, steps: Sequence[Sequence[Step]]) -> list[Floats]:
        """By slot, of the intercept and its steps."""
        bands, designs = zip(*map(_banded, steps), strict=True)
        query = self._engine.render(
            "learn/scorecard/pairs",
            rows=self._table,
            layout=self._layout,
            lookups=_lookups(bands, -1),
            hessian=Sql("h") if self._stores_gradients else self._derivatives(Sql("s"))[Sql("h")],
        )
        found, size = self._engine.arrays(query), max(map(len, designs))
        slot, one, other = (found[name].astype(int) for name in ("slot", "one", "other"))
        pairs = np.zeros((self.n_slots, size, size))
        pairs[slot, one, other] = pairs[slot, other, one] = found["h"].astype(float)
        return [
            design.T @ own[: len(design), : len(design)] @ design * self.quantum
            for design, own in zip(designs, pairs, strict=True)
        ]


def _banded(steps: Sequence[Step]) -> tuple[dict[int, NDArray[np.int64]], Floats]:
    """Each feature's band by cell, as pairs.sql takes it; and which steps each band is in."""
    by_feature, design = {}, [np.eye(1, len(steps) + 1)]
    for feature in sorted({step.feature for step in steps}):
        own = {place: step for place, step in enumerate(steps, 1) if step.feature == feature}
        masks = np.array([step.cells for step in own.values()])
        bands = bands_of(list(own.values()), masks.shape[1])
        by_feature[feature] = np.where(bands, bands + sum(map(len, design)) - 1, -1)
        rows = np.zeros((bands.max() + 1, len(steps) + 1))
        rows[bands[:, None], list(own)] = masks.T
        design.append(rows[1:])
    return by_feature, np.concatenate(design)


def _lookups(by_slot: Sequence[Mapping[int, NDArray[Any]]], default: float) -> list[Lookup]:
    sizes = {feature: len(entries) for own in by_slot for feature, entries in own.items()}
    return [
        Lookup(f, np.concatenate([own.get(f, [default] * size) for own in by_slot]).tolist())
        for f, size in sorted(sizes.items())
    ]

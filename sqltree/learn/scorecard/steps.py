"""A scorecard while it is learnt: a sum of steps, each for some cells of one feature.

A feature's cells are its bins or categories, and last its missing values. No step has the cell of
the median, or of the commonest category. So what is too rare to learn from scores as that does.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.boosting.sample import Ints
from sqltree.learn.ensembles.census import Floats

Mask = NDArray[np.bool_]

_KNEE = 0.3  # in scales


@dataclass(frozen=True, eq=False)
class Step:
    feature: int
    cells: Mask
    sign: int = 0  # that its value must have, to keep `monotonic`
    luck: float = 0.0  # what picking the best of many gains by chance, in `Ridge.noise`
    is_required: bool = False  # by any other step of its feature


@dataclass(frozen=True)
class Card:
    steps: tuple[Step, ...] = ()
    values: Floats = field(default_factory=lambda: np.zeros(1))  # the intercept, then by step

    def by_cell(self) -> dict[int, Floats]:
        """What each feature that has steps adds to the score."""
        added: dict[int, Floats] = {}
        for step, value in zip(self.steps, self.values[1:], strict=True):
            added[step.feature] = added.get(step.feature, 0.0) + value * step.cells
        return added


@dataclass(frozen=True)
class Ridge:
    """The penalty on a step: `l2` times half its square, which goes on in a line past the `knee`.

    A plain ridge would flatten a rare but decisive step, and call up others to make good the loss.
    """

    l2: float
    noise: float  # what one given step gains by chance
    scale: float  # of a large step

    @property
    def knee(self) -> float:
        return _KNEE * self.scale

    def at(self, values: Floats) -> Floats:
        """The plain ridges that pull as hard on these values."""
        return self.l2 / np.maximum(np.abs(values) / self.knee, 1)

    def lone_step(self, g: Floats, h: Floats) -> tuple[Floats, Floats]:
        """Its value, and its gain: twice the fall in loss and penalty."""
        size = np.maximum(np.abs(g) / (h + self.l2), (np.abs(g) - self.l2 * self.knee) / h)
        inside = np.minimum(size, self.knee)
        return np.sign(g) * size, h * size * size + self.l2 * inside * inside


def bands_of(steps: Sequence[Step], n_cells: int) -> Ints:
    """By cell, for steps of one feature. Band 0 is in no step."""
    bands = np.zeros(n_cells, np.int64)
    for step in steps:
        halves = 2 * bands + step.cells
        bands = (np.cumsum(np.bincount(halves) > 0) - 1)[halves]
    return bands

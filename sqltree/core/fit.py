"""Everything that training leaves behind: the state of a model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sqltree.core.columns import Column
from sqltree.core.loss import Loss, own_loss
from sqltree.core.options import Options
from sqltree.core.predictor import Predictor
from sqltree.core.profile import Profile
from sqltree.core.tree import Node, Tree, freeze, thaw

NO_CLASS = -1


@dataclass(frozen=True)
class PruningStep:
    """One member of the weakest-link sequence. Errors are per unit of weight."""

    leaves: int  # leaves that hold rows
    alpha: float  # the least price per leaf at which this member is the best
    cp: float  # alpha over the root's error
    error: float  # on the training rows
    validated_error: float | None = None
    standard_error: float | None = None


@dataclass(frozen=True)
class Pruning:
    """The tree before pruning, and its sequence from the root alone to the largest member."""

    measure: str  # what `error` measures: "risk" or "impurity"
    validated_measure: str | None  # a key of MEASURE_NAMES
    steps: tuple[PruningStep, ...]
    grown: tuple[Node, ...]
    # By node id in `grown`: the first step in which the node is split; None if in none.
    first_step: tuple[int | None, ...]

    def member(self, step: int) -> tuple[Node, ...]:
        if step == len(self.steps) - 1:
            return self.grown
        drafts = thaw(self.grown)
        for draft, first in zip(drafts, self.first_step, strict=True):
            if first is None or first > step:
                draft.make_leaf()
        return freeze(drafts[0])


@dataclass(frozen=True)
class Fit:
    tree: Tree
    options: Options
    pruning: Pruning | None = None
    summary: tuple[str, ...] = ()  # sentences on what was inferred and chosen
    provenance: Mapping[str, str] = field(default_factory=dict, compare=False)
    exposure: Column | None = None  # the tree's values are per unit of it
    profiles: tuple[Profile, ...] = ()  # what `feature_drift` compares with

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor.averaging([self.tree], self.exposure)

    @property
    def n_rows(self) -> int:
        return round(self.tree.nodes[0].stats.n)

    @property
    def loss(self) -> Loss:
        """A tree out of a boosted model holds steps, to which the objective does not apply."""
        return own_loss(replace(self.options, objective=None, quantile=None), self.tree.target)


@dataclass(frozen=True)
class Round:
    """The losses after one round of boosting, per unit of weight."""

    measure: str
    training: float | None
    validation: float | None


@dataclass(frozen=True)
class Band:
    """The training rows whose score is at most `upper`, and above that of the band before."""

    upper: float
    n: float


@dataclass(frozen=True)
class EnsembleFit:
    predictor: Predictor
    options: Options
    n_rows: int  # counting frequencies
    summary: tuple[str, ...] = ()
    history: tuple[Round, ...] = ()  # rounds past the best one too
    bands: tuple[Band, ...] = ()  # what `drift` compares with
    oob: Mapping[str, Any] | None = None  # the out-of-bag scores, as plain JSON values
    provenance: Mapping[str, str] = field(default_factory=dict, compare=False)
    profiles: tuple[Profile, ...] = ()  # what `feature_drift` compares with
    # Once the positive class has been changed: the code of training's, or NO_CLASS if it had none.
    # The `bands` and `oob` remain about that.
    first_positive: int | None = None

    @property
    def loss(self) -> Loss:
        return own_loss(self.options, self.predictor.target)

    @property
    def kept_rounds(self) -> int:
        """How much of the `history` led to this model. A scorecard's rounds are its passes."""
        if self.options.ensemble != "scorecard":
            return len(self.predictor.trees) // self.predictor.turns
        if not self.predictor.used_features:
            return 0
        losses = [each.validation for each in self.history if each.validation is not None]
        return losses.index(min(losses)) + 1 if losses else len(self.history)


AnyFit = Fit | EnsembleFit

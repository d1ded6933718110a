"""Gathers what a report shows of a source."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqltree.assess.evaluation import evaluate
from sqltree.assess.evidence import Evidence, gather
from sqltree.assess.feature_shifts import FeatureShifts, feature_shifts
from sqltree.assess.leaves import check_leaves
from sqltree.assess.monitoring import Drift, drift
from sqltree.assess.overlap import Overlap, overlap
from sqltree.assess.references import (
    Reference,
    constant_model,
    constant_outputs,
    reference,
    training_scores,
)
from sqltree.assess.results import Evaluation
from sqltree.core.decisions import with_positive
from sqltree.core.errors import DataError, SqltreeWarning, notice
from sqltree.core.fit import AnyFit, Fit
from sqltree.data.sources import open_source
from sqltree.data.sources.homes import home_of, is_spark_frame, on_connection, subjects_of
from sqltree.engines.connect import DEFAULT_RESOURCES, open_engine

if TYPE_CHECKING:
    import pandas as pd

_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Scores:
    here: Evaluation
    constant: Evaluation  # of a model without splits, on the same rows
    guess: str  # what that gives every row
    setting: str  # where training measured the model, such as "in training" or "out of bag"
    training: Mapping[str, float]  # the scores that it keeps from there
    reference: Reference
    evidence: Evidence
    overlap: Overlap | None


@dataclass(frozen=True)
class Measurements:
    """A model on a source. Without the target there is only drift."""

    label: str
    where: str | None
    by: str | None
    notices: Sequence[str]
    drift: Drift
    features: FeatureShifts | None  # none without a profile
    scores: Scores | None
    leaf_checks: pd.DataFrame | None


@contextmanager
def _in_one_state(source: Any) -> Iterator[Any]:
    """The source, on a connection where several scans see the same rows."""
    if (home := home_of(source)) is None or is_spark_frame(subjects_of(source)):
        yield source
        return
    with open_engine(home) as engine, engine.one_state():
        yield on_connection(source, getattr(engine, "connection", home))


def _features(fit: AnyFit, source: Any, by: str | None, where: str | None) -> FeatureShifts | None:
    """A column that the model does not use is read only here, and must not cost the report."""
    if not fit.profiles:
        return None
    try:
        return feature_shifts(fit, source, by, None, where, DEFAULT_RESOURCES)
    except DataError as error:
        notice(f"The features were not compared with training's. {error}")
        return None


def _scores(fit: AnyFit, source: Any, where: str | None, positive: Any) -> Scores:
    shown, scan = with_positive(fit, positive), (source, where, DEFAULT_RESOURCES)
    here, expected = evaluate(shown, *scan), reference(fit)
    outputs, guess = constant_outputs(fit, here)
    return Scores(
        here,
        evaluate(constant_model(shown, outputs), *scan),
        guess,
        *training_scores(fit, positive),
        expected,
        gather(shown, outputs, expected, *scan),
        overlap(fit, *scan),
    )


class Survey:
    """A source for a report, looked at but not yet scanned."""

    def __init__(self, fit: AnyFit, source: Any, where: str | None) -> None:
        self._fit, self._source = fit, source
        self._notices: list[str] = []
        target = fit.predictor.target
        with self._keeping_notices():
            with open_source(source, expected=(*fit.predictor.features, target)) as dataset:
                dataset.read([], where=where)  # which may name further files
                self.origin = dataset.origin
                self._has_target = dataset.has(target.name)
            if not self._has_target:
                notice(f"The source has no {target.name!r}, so the report has no validation.")

    def measure(self, by: str | None, where: str | None, positive: Any) -> Measurements:
        fit, scores, checks = self._fit, None, None
        shown = with_positive(fit, positive)
        with self._keeping_notices(), _in_one_state(self._source) as source:
            periods = drift(fit, source, by, None, where, DEFAULT_RESOURCES)
            features = _features(fit, source, by, where)
            if self._has_target:
                scores = _scores(fit, source, where, positive)
            if self._has_target and isinstance(shown, Fit):
                checks = check_leaves(shown, source, where, _CONFIDENCE, DEFAULT_RESOURCES)
        label, notices = self.origin.label, self._notices
        return Measurements(label, where, by, notices, periods, features, scores, checks)

    @contextmanager
    def _keeping_notices(self) -> Iterator[None]:
        """Each is passed on too, but only once, though every scan may repeat it."""
        caught: list[warnings.WarningMessage] = []
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", SqltreeWarning)
                yield
        finally:
            for one in caught:
                if str(one.message) not in self._notices:
                    self._notices += [str(one.message)] * (one.category is SqltreeWarning)
                    warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)

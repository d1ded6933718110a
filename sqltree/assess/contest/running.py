"""Fits every entrant in every fold, and scores it on the rows that were held out."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqltree.assess.contest import scores
from sqltree.assess.contest.entrants import Contest, Entrant, Method, contest_of
from sqltree.assess.contest.folded import Folded, folded
from sqltree.core.errors import DataError, UsageError
from sqltree.core.figures import counted, visible
from sqltree.core.loss import LEAST_PREDICTION, Loss
from sqltree.core.options import Options, separate
from sqltree.core.predictor import Predictor
from sqltree.data.dataset import Dataset, TrainingData
from sqltree.data.schema import training_data
from sqltree.data.schema.roles import apply_options
from sqltree.data.schema.target import for_task
from sqltree.data.sources import open_source
from sqltree.learn.groups import grouped_tree
from sqltree.learn.methods.boosting import boost_trees
from sqltree.learn.methods.random_forest import grow_forest
from sqltree.learn.methods.scorecard import check_target, fit_scorecard
from sqltree.learn.single import pose_with_plan, sized_tree
from sqltree.predict.query import scoring_query
from sqltree.sql import Sql
from sqltree.system.progress import Bar, part_of, reporting

if TYPE_CHECKING:
    import pandas as pd

N_FOLDS = 5


def compare(
    source: object, target: str, methods: Mapping[str, Method] | None, keywords: Mapping[str, Any]
) -> pd.DataFrame:
    import pandas as pd

    given, resources, validation = separate(keywords)
    if validation is not None:
        raise UsageError("compare judges on folds of its source. Drop the validation source.")
    contest = contest_of(methods, given)
    with reporting(resources, "Comparing") as bar, open_source(source, resources) as dataset:
        rows, entrants = _read(dataset, target, contest)
        engine, loss = dataset.engine, contest.loss_for(rows.data.target)
        trial, seconds = _Trial(rows, loss, contest.reading, bar, entrants), {}
        for entrant in entrants:
            started = time.monotonic()
            trial.run(entrant)
            seconds[entrant.name] = time.monotonic() - started
        judged = trial.judged
        found = {
            n: scores.measures(engine, own, rows.data.target, loss) for n, own in judged.items()
        }
        frame = pd.DataFrame.from_dict(found, orient="index", dtype=float).rename_axis("model")
        best = str(frame["loss"].idxmin())
        errors = [
            0.0 if name == best else scores.standard_error(engine, judged[name], judged[best], gap)
            for name, gap in zip(judged, frame["loss"] - frame["loss"].min(), strict=True)
        ]
    frame.insert(1, "loss_se", errors)
    frame["seconds"] = list(seconds.values())
    how = rows.holdout.sentence(in_folds=True)
    folds = counted(len(rows.folds), "fold", "folds")
    frame.attrs = {
        "loss_name": loss.name,
        "summary": f"{how} The loss is {loss.words}, over {folds}.",
    }
    return frame


def _read(dataset: Dataset, target: str, contest: Contest) -> tuple[Folded, list[Entrant]]:
    """The rows in their folds, and the entrants with what the data settles."""
    dataset.slow_to_scan = True  # so that it is scanned once
    data, reading, _ = training_data(dataset, contest.reading, target, holds_out=True)
    assert reading.task
    entrants = []
    for entrant in contest.entrants_for(data.target):
        with _speaking_of(entrant):
            if entrant.options.ensemble == "scorecard":
                check_target(data.target)
            options = for_task(
                apply_options(dataset, entrant.options, data.target.name), reading.task
            )
        options = replace(
            options, rivals=0, features=() if entrant.is_constant else options.features
        )
        entrants.append(replace(entrant, options=options))
    n_folds = reading.folds if isinstance(reading.folds, int) else N_FOLDS
    return folded(data, reading, n_folds), entrants


@contextmanager
def _speaking_of(entrant: Entrant) -> Iterator[None]:
    try:
        yield
    except (DataError, UsageError) as error:
        raise type(error)(f"The model {entrant.name!r}: {error}") from error


class _Trial:
    def __init__(
        self, rows: Folded, loss: Loss, reading: Options, bar: Bar, entrants: Sequence[Entrant]
    ) -> None:
        self._rows, self._loss, self._bar = rows, loss, bar
        self._by_exposure = reading.exposure is not None and reading.weight is None
        self._features = {}
        for entrant in entrants:  # all are checked before any is fitted
            with _speaking_of(entrant):
                self._features[entrant.name] = rows.features_for(entrant.options)
        self._n_fits = len(rows.folds) * sum(not each.is_constant for each in entrants)
        self._n_done = 0
        self.judged: dict[str, list[Sql]] = {}  # by entrant, a table for each fold

    def run(self, entrant: Entrant) -> None:
        rows, features, folds = self._rows, self._features[entrant.name], self._rows.folds
        engine, tables = rows.data.engine, self.judged.setdefault(entrant.name, [])
        for number, fold in enumerate(folds, 1):
            self._bar(0.0, f"{visible(entrant.name)}, fold {number} of {len(folds)}")
            update = part_of(self._bar, self._n_done, self._n_fits)
            data = rows.learnt_from(fold, features, entrant.options)
            with _speaking_of(entrant):
                predictor = _fitted(
                    data, entrant.options, _quiet if entrant.is_constant else update
                )
            self._n_done += not entrant.is_constant
            tables.append(self._judge(predictor, rows.side(fold, list(features), is_held=True)))
            engine.drop_all_but(rows.data.rows, *chain.from_iterable(self.judged.values()))

    def _judge(self, predictor: Predictor, held: Sql) -> Sql:
        engine = self._rows.data.engine
        names = [
            "id",
            "kin",
            "frequency",
            "weight",
            "target" if predictor.is_regression else "label",
        ]
        query = engine.render(
            "assess/contest/judged",
            rows=scoring_query(predictor, engine.dialect, held, list(map(Sql, names))),
            predictor=predictor,
            loss=self._loss,
            least=LEAST_PREDICTION,
            by_exposure=self._by_exposure,
        )
        return engine.materialise_in_any_order(query, "judged")


def _quiet(done: float) -> None:
    """The constant takes no time to speak of."""


def _fitted(data: TrainingData, options: Options, update: Callable[[float], None]) -> Predictor:
    deadline = time.monotonic() + (options.time_limit or math.inf)
    if options.ensemble == "forest":
        return grow_forest(data, options, deadline, update)[0].predictor
    if options.ensemble == "boost":
        return boost_trees(data, options, None, deadline, lambda done, _: update(done))[0].predictor
    if options.ensemble == "scorecard":
        return fit_scorecard(data, options, None, lambda done, _: update(done))[0].predictor
    if options.by is not None:
        return grouped_tree(data, options, None, update).predictor
    return sized_tree(*pose_with_plan(data, options, False), None, update).predictor

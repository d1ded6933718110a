"""What a tree and an ensemble share. Each method loads its machinery only when it is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, cast, overload

from sqltree.core.decisions import with_positive, with_threshold
from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit
from sqltree.core.options import Resources, Task
from sqltree.core.scorecard import card_with_points, require_points, with_scale
from sqltree.core.sketch import without_sketches
from sqltree.core.values import labels

if TYPE_CHECKING:
    import pandas as pd

    from sqltree.assess.results import Evaluation
    from sqltree.predict.single import RowPredictor

State = TypeVar("State", bound=AnyFit)


class Trained(Generic[State]):
    def __init__(self, fit: State) -> None:
        self._fit = fit

    def __getstate__(self) -> dict[str, Any]:
        from sqltree.store.pickled import to_state

        return to_state(self._fit)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from sqltree.store.pickled import from_state

        self._fit = cast(State, from_state(state))

    @property
    def summary(self) -> str:
        """What training read, inferred and chose."""
        return "\n".join(self._fit.summary)

    @property
    def provenance(self) -> dict[str, str]:
        """When, from what rows and with which release it was trained, and their fingerprint."""
        return without_sketches(self._fit.provenance)

    @property
    def target(self) -> str:
        """The name of the predicted column."""
        return self._fit.predictor.target.name

    @property
    def task(self) -> Task:
        """Classification or regression."""
        return "regression" if self._fit.predictor.is_regression else "classification"

    @property
    def classes(self) -> list[Any]:
        """The labels in sorted order; empty for regression."""
        return labels(self._fit.predictor.target)

    @property
    def features(self) -> list[str]:
        """The columns that training could split on."""
        return [feature.name for feature in self._fit.predictor.features]

    @property
    def options(self) -> dict[str, Any]:
        """A copy of the options of training, with the defaults filled in."""
        options = self._fit.options
        listed = deepcopy(options.listed())
        if options.ensemble:  # None, where a rule stands in for the number
            listed |= {n: getattr(options, n) or None for n in ("max_features", "min_samples_leaf")}
        return listed

    @property
    def nodes(self) -> pd.DataFrame:
        """One row per node: tree by tree, and breadth first in each."""
        return self._table("nodes")

    @property
    def importance(self) -> pd.Series[float]:
        """Each feature's share of the impurity removed, largest first."""
        import pandas as pd

        names = pd.Index(self.features, name="feature")
        shares = pd.Series(self._fit.predictor.importance, names, dtype=float, name="importance")
        return shares.sort_values(ascending=False, kind="stable")

    def predict(self, source: Any) -> Any:
        """A Series of labels or values in input order, with a pandas frame's index.

        A model of a list of quantiles gives a DataFrame, with a column for each.
        A Spark frame comes back as a Spark frame, with `prediction` after its own columns. So it
        does from `predict_proba`, which also adds `probability_LABEL`, and `apply` (`node_id`).
        """
        from sqltree.predict.frames import predict

        return predict(self._fit.predictor, source)

    def predict_proba(self, source: Any) -> Any:
        """A DataFrame of probabilities in input order, with one column per label."""
        from sqltree.predict.frames import predict_proba

        return predict_proba(self._fit.predictor, source)

    def predict_one(self, row: Mapping[str, Any]) -> Any:
        """The prediction for one row, in plain Python. An absent key is a missing value.

        Features from related tables are not worked out: the row holds them by name.
        A model of a list of quantiles gives a dict, with a value for each.
        """
        return self._row_predictor.predict(row)

    def predict_to(
        self,
        source: Any,
        output: Any,
        *,
        proba: bool = False,
        leaf: bool = False,
        keep: str | Sequence[str] | None = None,
        view: bool = False,
        if_exists: Literal["fail", "append", "replace"] | None = None,
        escape_formulas: bool = False,
        scale: tuple[float, float, float] | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Stream the input columns and `prediction` to a CSV or Parquet file, or a table.

        `output` is a path, an open file for CSV, or `sqltree.table(name, connection)` in the
        source's database, where `view=True` makes a view. `proba=True` adds probabilities,
        and `leaf=True` a tree's `node_id`. `keep` names the only input columns to write.
        `if_exists` is by default "fail" for a table, and "replace" for a file.
        A scorecard of two classes adds `points`, on its own `scale` or this one.
        In CSV, `escape_formulas=True` puts an apostrophe before text that a spreadsheet would run.
        """
        from sqltree.predict.output import predict_to

        predict_to(
            self._fit.predictor,
            source,
            output,
            Resources(memory_limit, threads),
            proba=proba,
            leaf=leaf,
            keep=keep,
            view=view,
            if_exists=if_exists,
            escape_formulas=escape_formulas,
            card=card_with_points(with_scale(self._fit, scale)),
        )

    def explain(
        self,
        source: Any,
        label: Any = None,
        *,
        method: Literal["path", "shap"] | None = None,
        top: int | None = None,
        keep: Sequence[str] = (),
    ) -> pd.DataFrame:
        """Per row, each feature's contribution to the prediction, and a tree's path.

        `source` may be one row, as for `predict_one`. `top=3` puts the three largest in words, as
        `reason_1` to `reason_3`. `keep` names columns of the source to put first, or features of
        its related tables, whose values it then shows.
        `method` is "path", a tree's default, or "shap", an ensemble's. For classes, what is
        explained is `label`: by default the positive class, or with more than two the predicted.
        A scorecard's reasons are the bands that lose most points against their feature's best.
        Of several quantiles it is `label` too: by default that nearest the median.
        """
        from sqltree.predict.explanation import explain

        return explain(self._fit, source, label, method, top, keep)

    @overload
    def evaluate(
        self,
        source: Any,
        *,
        by: None = None,
        period: str | None = ...,
        where: str | None = ...,
        positive: Any = ...,
        memory_limit: str | None = ...,
        threads: int | None = ...,
    ) -> Evaluation: ...

    @overload
    def evaluate(
        self,
        source: Any,
        *,
        by: str,
        period: str | None = ...,
        where: str | None = ...,
        positive: Any = ...,
        memory_limit: str | None = ...,
        threads: int | None = ...,
    ) -> pd.DataFrame: ...

    def evaluate(
        self,
        source: Any,
        *,
        by: str | None = None,
        period: str | None = None,
        where: str | None = None,
        positive: Any = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> Evaluation | pd.DataFrame:
        """Measure the predictions on rows that hold the target.

        With `by`, a frame of the scores for each value of that column, or each `period` of dates.
        """
        from sqltree.assess.evaluation import evaluate

        fit, resources = with_positive(self._fit, positive), Resources(memory_limit, threads)
        if by is None and period is None:
            return evaluate(fit, source, where, resources)
        from sqltree.assess.breakdown import evaluate_by

        return evaluate_by(fit, source, by, period, where, resources)

    def permutation_importance(
        self,
        source: Any,
        *,
        metric: str | None = None,
        repeats: int = 3,
        sample: int | None = 10_000,
        seed: int = 0,
        where: str | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """How much the loss rises when each feature is shuffled among at most `sample` rows.

        The loss is the model's own, or `metric`: "brier" or "error"; for regression,
        "squared_error" or "absolute_error". `sample=None` takes all rows.
        """
        from sqltree.assess.permutation import permutation_importance

        resources = Resources(memory_limit, threads)
        return permutation_importance(
            self._fit, source, metric, repeats, sample, seed, where, resources
        )

    def drift(
        self,
        source: Any,
        by: str | None = None,
        *,
        period: str | None = None,
        where: str | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """How far rows have moved between leaves, or bands of an ensemble's score, per `by`."""
        from sqltree.assess.monitoring import drift

        resources = Resources(memory_limit, threads)
        return drift(self._fit, source, by, period, where, resources).as_frame()

    def feature_drift(
        self,
        source: Any,
        by: str | None = None,
        *,
        period: str | None = None,
        where: str | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """How far each feature has moved since training, per `by`, with the largest moves first.

        `flag` marks a moderate or large shift that chance does not explain. The `verdict` may
        also be "stable", "too few rows to tell" or, for a group that training had too while all
        rows together are stable, "differs as a group".
        """
        from sqltree.assess.feature_shifts import as_frame, feature_shifts

        resources = Resources(memory_limit, threads)
        return as_frame(feature_shifts(self._fit, source, by, period, where, resources))

    def to_sql(
        self,
        dialect: str = "duckdb",
        output: Literal["prediction", "probability", "node_id", "points"] = "prediction",
        label: Any = None,
        flat: bool = False,
        *,
        name_case: Literal["exact", "upper", "lower"] | None = None,
        table: str | None = None,
        tables: Mapping[str, str] | None = None,
        scale: tuple[float, float, float] | None = None,
    ) -> str:
        """One SQL expression over the feature columns or, given a `table`, a whole SELECT.

        That has `prediction`, `probability` and a tree's `node_id`, with each rule as a comment.
        `output="probability"` is that of `label`, by default the positive class. `flat=True`
        writes one WHEN per leaf, for trees too deep to nest. `name_case` is the case in which
        the database holds the names of columns that were created without quotes.
        A scorecard has `output="points"`, and `points` in the SELECT, on its `scale` or this one.
        Of several quantiles, `label` picks one, and the SELECT has them all.
        The SELECT works out features from related tables, which have their declared names or
        those in `tables`, such as {"payments": "core.payments"}. The expression takes them by name.
        """
        from sqltree.export.select import to_select
        from sqltree.export.sql import to_sql

        fit = with_scale(self._fit, scale)
        if table is not None:
            if output == "points":
                require_points(fit)
            elif output not in ("prediction", "probability"):
                raise UsageError("With table, the SELECT has every output. Drop output.")
            return to_select(fit, table, tables, dialect, label, flat, name_case)[0]
        if tables is not None:
            raise UsageError("tables are for a whole SELECT. Give table too: the rows to score.")
        return to_sql(fit, dialect, output, label, flat, name_case)

    def to_sql_statements(
        self,
        dialect: str = "duckdb",
        *,
        table: str,
        model_table: str,
        label: Any = None,
        name_case: Literal["exact", "upper", "lower"] | None = None,
        tables: Mapping[str, str] | None = None,
    ) -> list[str]:
        """For a model too large for `to_sql`: statements that create and fill `model_table`.

        The last is a short SELECT that joins it, and gives what that of `to_sql` does.
        """
        from sqltree.export.select import to_select

        if model_table is None:
            raise UsageError("model_table must be a name, such as 'models.risk', not None.")
        return to_select(self._fit, table, tables, dialect, label, False, name_case, model_table)

    def to_python(self) -> str:
        """The source of a Python module that predicts with if and else, and needs no library."""
        from sqltree.export.python import to_python

        return to_python(self._fit.predictor)

    def to_json(self) -> str:
        """The stored tables as one JSON document."""
        from sqltree.export.json import to_json

        return to_json(self._fit)

    def with_threshold(self, threshold: float, *, positive: Any = None) -> Self:
        """A model that predicts the positive class from this probability up.

        Below it, the best of the other classes wins. No probability changes. The class becomes
        the new model's positive one.
        """
        return type(self)(cast(State, with_threshold(self._fit, threshold, positive)))

    def report(
        self,
        path: str | PathLike[str],
        source: Any = None,
        by: str | None = None,
        *,
        where: str | None = None,
        positive: Any = None,
    ) -> None:
        """Write one self-contained HTML page.

        A `source` adds drift, per value of `by`, and a verdict and scores if it holds the target.
        """
        from sqltree.display.report.page import write_report

        write_report(self._fit, Path(path), source, by, where, positive)

    def save(self, db: Any, name: str, replace: bool = False) -> None:
        """Store the model as tables in a database, given as a path or a connection."""
        from sqltree.store import save

        save(self._fit, db, name, replace=replace)

    def _table(self, name: Any) -> pd.DataFrame:
        from sqltree.store.tables import table_frame

        return table_frame(self._fit, name)

    @cached_property
    def _row_predictor(self) -> RowPredictor:
        from sqltree.predict.single import RowPredictor

        return RowPredictor(self._fit.predictor)

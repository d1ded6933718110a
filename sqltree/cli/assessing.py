"""The commands that measure a stored model on data."""

from typing import Annotated, Literal

import typer

from sqltree import store
from sqltree.cli import terminal
from sqltree.cli.declaring import flag
from sqltree.cli.flags import Data, Database, Limits, Positive, StoredModel, Where
from sqltree.cli.tabular import Format, print_frame, print_json
from sqltree.core.errors import UsageError

By = Annotated[str | None, flag(None, "COLUMN", "Measure each value of this column apart.")]
Period = Annotated[
    str | None, flag(None, "UNIT", "Group dates by day, week, month, quarter or year.")
]


def evaluate(
    *,
    by: By = None,
    period: Period = None,
    show: Annotated[
        Literal["thresholds", "calibration", "gains"] | None,
        flag(None, "TABLE", "Only this table, whole: thresholds, calibration or gains.", "--show"),
    ] = None,
    details: Annotated[
        bool, flag(None, None, "Print the tables below the scores.", "--details")
    ] = False,
    format: Format = "text",
    plot: Annotated[str | None, flag(None, "FILE", "Also draw a chart, as .svg or .png.")] = None,
    kind: Annotated[
        Literal["roc", "gains", "calibration"] | None,
        flag(None, "NAME", "Which chart: roc (default), gains or calibration.", "--kind"),
    ] = None,
    stored: StoredModel,
    where: Where = None,
    positive: Positive = None,
    data: Data,
    limits: Limits,
) -> None:
    """Measure a model on rows that hold the target.

    \b
    sqltree evaluate 2026.parquet --db models.duckdb --name risk --by month
    sqltree evaluate 2026.parquet --db models.duckdb --show thresholds --plot roc.svg
    """
    from sqltree.assess.results import cutoff_text  # which no other command should wait for

    given = {"period": period, "where": where, "positive": positive, **limits.given()}
    if details and (by or show or format != "text"):
        raise UsageError("--details prints every table as text. Drop --by, --show and --format.")
    if by is not None:
        if show or plot or kind:
            raise UsageError("--by gives one table of scores. Drop it, or --show and --plot.")
        print_frame(stored.model().evaluate(data.source(), by=by, **given), format)
        return
    if format == "csv" and show is None:
        raise UsageError("CSV holds one table. Pick it with --show, or give --format json.")
    if kind is not None and plot is None:
        raise UsageError("--kind picks a chart. Give --plot FILE too.")
    scores = stored.model().evaluate(data.source(), **given)
    if plot is not None:
        scores.plot(plot, kind=kind or "roc")
    if show == "thresholds" and format == "text":
        terminal.show(cutoff_text(scores._of_the_event(show), every=True))
    elif show is not None:
        print_frame(scores._of_the_event(show), format)
    elif format == "json":
        print_json(scores.to_dict())
    else:
        terminal.show(scores.details() if details else scores._brief("add --details"))


def check_leaves(
    *,
    confidence: Annotated[float, flag(None, "X", "The level of the intervals and flags.")] = 0.95,
    format: Format = "text",
    stored: StoredModel,
    where: Where = None,
    positive: Positive = None,
    data: Data,
    limits: Limits,
) -> None:
    """Compare each leaf's rate or mean on new rows with that in training.

    \b
    sqltree check-leaves loans.parquet --db models.duckdb --where 'month > 9'
    """
    leaves = stored.tree().check_leaves(
        data.source(), where=where, positive=positive, confidence=confidence, **limits.given()
    )
    print_frame(leaves, format, last="rule")


def importance(
    *,
    metric: Annotated[
        str | None,
        flag(
            None,
            "NAME",
            "In place of the model's own loss: brier, error, squared_error or absolute_error.",
            "--metric",
        ),
    ] = None,
    repeats: Annotated[int, flag(None, "N", "How often to shuffle each feature.")] = 3,
    sample: Annotated[int, flag(None, "N", "The most rows to use; 0 takes all.")] = 10_000,
    seed: Annotated[int, flag(None, "N", "Varies the sample and the shuffles.")] = 0,
    format: Format = "text",
    stored: StoredModel,
    where: Where = None,
    data: Data,
    limits: Limits,
) -> None:
    """Measure how much the loss rises when each feature is shuffled.

    \b
    sqltree importance 2026.parquet --db models.duckdb --name risk
    """
    rises = stored.model().permutation_importance(
        data.source(),
        metric=metric,
        repeats=repeats,
        sample=sample or None,
        seed=seed,
        where=where,
        **limits.given(),
    )
    print_frame(rises, format)


def drift(
    *,
    by: By = None,
    period: Period = None,
    format: Format = "text",
    stored: StoredModel,
    where: Where = None,
    data: Data,
    limits: Limits,
) -> None:
    """Measure how far rows have moved between leaves (PSI). It needs no target.

    \b
    sqltree drift scored.parquet --db models.duckdb --by month
    """
    periods = stored.model().drift(data.source(), by, period=period, where=where, **limits.given())
    print_frame(periods, format)


def feature_drift(
    *,
    by: By = None,
    period: Period = None,
    format: Format = "text",
    stored: StoredModel,
    where: Where = None,
    data: Data,
    limits: Limits,
) -> None:
    """Measure how far each feature has moved since training. It needs no target.

    \b
    sqltree feature-drift scored.parquet --db models.duckdb --by month
    """
    features = stored.model().feature_drift(
        data.source(), by, period=period, where=where, **limits.given()
    )
    print_frame(features, format)


def diff(
    a: Annotated[str, typer.Argument(metavar="A", help="The first model's name.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The second model's name.")],
    *,
    db: Database,
    other_db: Annotated[str | None, flag(None, "FILE|URL", "Where B is, if not in --db.")] = None,
    where: Where = None,
    positive: Positive = None,
    data: Data,
    limits: Limits,
) -> None:
    """Show where two trees differ and, given data, which rows change label or probability.

    \b
    sqltree diff risk risk_v2 --db models.duckdb
    sqltree diff risk risk_v2 loans.parquet --db models.duckdb
    """
    from sqltree.assess import comparison  # which no other command should wait for

    fits = store.load_tree(db, a), store.load_tree(other_db or db, b)
    found = comparison.diff(
        *fits, data.optional_source(), where=where, positive=positive, resources=limits.resources()
    )
    terminal.show(str(found))

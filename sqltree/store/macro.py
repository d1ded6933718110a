"""The table macro with which any DuckDB client scores rows by a stored model."""

from __future__ import annotations

from sqltree.core.fit import AnyFit, Fit
from sqltree.core.quantiles import prediction_names
from sqltree.core.scorecard import card_with_points
from sqltree.core.values import positive_class
from sqltree.predict.exported import exported_value, typed_labels
from sqltree.predict.points import POINTS, with_points
from sqltree.predict.query import scoring_query
from sqltree.predict.raw_tables import as_worked_out, feature_steps, table_names
from sqltree.sql import Sql, identifier, render


def macro_name(model: str) -> str:
    return f"{model}_predict"


def macro_statement(fit: AnyFit, model: str) -> Sql:
    names = table_names(fit.predictor)
    tables = {name: Sql(f"sqltree__{place}") for place, name in enumerate(names)}
    subjects = render("store/macro_subjects", "duckdb")
    steps = feature_steps(fit.predictor, "duckdb", subjects, tables, guarded=True)
    predictor = as_worked_out(fit.predictor, "duckdb")
    values = [
        (feature, identifier(column.name, "duckdb"), False)
        if column.derivation
        else (feature, exported_value(column, "duckdb", guarded=True), column.kind == "date")
        for feature, column in zip(predictor.used_features, predictor.used_columns, strict=True)
    ]
    exposure = predictor.exposure and exported_value(predictor.exposure, "duckdb", guarded=True)
    context = {"values": values, "exposure": exposure, "steps": steps, "is_related": bool(tables)}
    rows = render("store/macro_rows", "duckdb", subjects=subjects, **context)
    carried = [Sql("sqltree_inputs")]
    carried += [Sql("sqltree_place"), Sql("sqltree_is_timed")] if tables else []
    if card := card_with_points(fit):
        rows, carried = with_points(card, "duckdb", rows), [*carried, POINTS]
    select = render(
        "store/macro_select",
        "duckdb",
        is_related=bool(tables),
        scored=scoring_query(predictor, "duckdb", rows, carried),
        points=card and POINTS,
        has_nodes=isinstance(fit, Fit),
        labels=typed_labels(predictor.target, "duckdb"),
        quantiles=prediction_names(predictor) if predictor.quantiles else [],
        positive=positive_class(predictor.target, fit.options.positive),
    )
    return render("store/macro", "duckdb", macro=macro_name(model), select=select, tables=tables)

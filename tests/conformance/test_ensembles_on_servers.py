"""A server scores, assesses and stores an ensemble as Python and DuckDB do."""

import random
from dataclasses import astuple

import pandas as pd
import pytest
from derived_features import with_derivations
from random_ensembles import YEARS, check_exported, expected_outputs, random_ensemble, same
from scoring import FEATURES, awkward_rows
from servers import same_frame

import sqltree
from benchmarks.verdicts import rows as simulated
from sqltree.assess.evidence import gather
from sqltree.assess.overlap import overlap
from sqltree.assess.references import reference
from sqltree.core.options import Resources

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


def put(server, model, n_rows):
    import pyarrow as pa

    rows = awkward_rows(model, random.Random(0), n_rows)
    table = pa.Table.from_pylist([{"id": i, "y": "ab"[i % 2], **r} for i, r in enumerate(rows)])
    return table, server.put(table), expected_outputs(model._fit.predictor, rows)


@pytest.mark.parametrize(
    ("kind", "n_splits"), [("softmax", 4), ("softmax", 42), ("votes", 42)], ids=str
)
def test_scoring_by_case_and_by_lookups(server, kind, n_splits):
    model = random_ensemble(kind, n_splits=n_splits, chain=True)
    _, source, outputs = put(server, model, 50)
    model.predict_to(source, sqltree.table("scored", server.connection), proba=True)
    found = server.sql("SELECT id, probability_a, probability_b, probability_c FROM scored")
    same((row[1:] for row in sorted(found)), outputs)


def test_the_sql_of_five_hundred_trees_runs(server):
    model = random_ensemble("logistic", n_trees=500, n_splits=3, features=FEATURES[:8])
    _, _, outputs = put(server, model, 10)

    def select(expression):
        return [value for _, value in sorted(server.sql(f"SELECT id, {expression} FROM t"))]

    check_exported(model, server.dialect, select, outputs)


def test_assessing_and_storing_an_ensemble(server):
    model = random_ensemble("logistic", n_trees=3, n_splits=2, features=FEATURES[:4])
    table, source, _ = put(server, model, 50)
    assert model.evaluate(source).log_loss == pytest.approx(model.evaluate(table).log_loss)
    same_frame(model.drift(source), model.drift(table))
    same_frame(*(model.permutation_importance(rows, sample=30) for rows in (source, table)))
    model = with_derivations(model)
    model.save(server.connection, "m")
    assert sqltree.load(server.connection)._fit == model._fit


def test_a_report_and_scores_by_group_are_those_of_duckdb(server):
    import pyarrow as pa

    old, new = (simulated("count", [seed], n=100).drop(columns=["c", "d"]) for seed in (0, 1))
    model = sqltree.train(old, "y", exposure="years", max_depth=1, prune="none")
    rows = pd.concat([old, new[:20]], ignore_index=True)
    source = server.put(pa.Table.from_pandas(rows))
    same_frame(*(model.evaluate(each, by="kind") for each in (source, rows)))
    fit, guess = model._fit, [1.0]
    there, here = (
        (overlap(fit, *scan), gather(fit, guess, reference(fit), *scan).lead)
        for scan in ((each, None, Resources()) for each in (source, rows))
    )
    assert there[0] == here[0] is not None
    assert astuple(there[1]) == pytest.approx(astuple(here[1]))


@pytest.mark.parametrize(
    ("kind", "rule"),
    [("exp", {"exposure": YEARS}), ("quantiles", {})],
    ids=["exposure", "quantiles"],
)
def test_exposure_and_quantiles(server, kind, rule):
    model = random_ensemble(kind, n_trees=3, n_splits=2, features=FEATURES[:4], **rule)
    _, source, outputs = put(server, model, 30)

    def select(expression, rows="t"):
        return [row[1:] for row in sorted(server.sql(f"SELECT id, {expression} FROM {rows}"))]

    check_exported(model, server.dialect, lambda sql: [x for (x,) in select(sql)], outputs)
    model.predict_to(source, sqltree.table("scored", server.connection))
    same((row[-outputs.shape[1] :] for row in select("scored.*", "scored")), outputs)
    whole = select("whole.*", f"({model.to_sql(server.dialect, table='t')}) AS whole")
    same((row[: outputs.shape[1]] for row in whole), outputs)
    if server.dialect == "spark":
        frame = model.predict(server.connection.table("t")).toPandas().sort_values("id")
        same(frame.filter(like="prediction"), outputs)
    model.save(server.connection, "m")
    assert sqltree.load(server.connection)._fit == model._fit


def test_training_and_assessing_with_an_exposure(server):
    import pyarrow as pa

    rows = pd.DataFrame({"x": [0, 1] * 10, "years": [1, 2, 4, 8] * 5, "claims": range(20)})
    source = server.put(pa.Table.from_pandas(rows))
    model = sqltree.train(source, "claims", exposure="years", prune="none")
    same(model.predict(rows[:2]), [90 / 25, 2 * 100 / 50])
    assert model.evaluate(source).rmse == pytest.approx(model.evaluate(rows).rmse)
    same_frame(model.check_leaves(source), model.check_leaves(rows))
    with pytest.raises(sqltree.DataError, match=r"'x' must be above 0.* in 10 rows"):
        sqltree.train(source, "claims", exposure="x")

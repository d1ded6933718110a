"""Exported SQL fits each engine's limit on a statement, and grows in proportion to the model."""

import random
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from command import run
from derived_features import TABLES, awkward_case
from destinations import DuckDB, SQLite
from random_ensembles import (
    YEARS,
    check_exported,
    ensemble_of,
    expected_outputs,
    expected_predictions,
    random_ensemble,
    same,
    with_values,
)
from scoring import FEATURES, awkward_rows, expected_answers, load_rows, random_model

import sqltree
from sqltree.core.columns import Column
from sqltree.core.predictor import Predictor

pytestmark = pytest.mark.filterwarnings("ignore:.*must be in UTC")

PENGUINS = "examples/penguins.csv"
LIMITS = {
    "athena": 262_144,
    "clickhouse": 262_144,
    "bigquery": 1_024_000,
    "snowflake": 1_000_000,
}


@cache
def of_penguins(method):
    return getattr(sqltree, method)(PENGUINS, "species")


def grown(model, times):
    """The same answers from so many times the trees."""
    predictor = model._fit.predictor
    trees = predictor.trees
    if predictor.combine == "sum":
        trees = tuple(with_values(t, lambda node: (node.values[0] / times,)) for t in trees)
    return ensemble_of(replace(predictor, trees=trees * times))


def many_classes(kind, n_classes, n_splits):
    rng, target = random.Random(0), Column("y", "text", tuple(f"c{n:02}" for n in range(n_classes)))
    tree = random_model(rng, "learned", n_splits, 0, features=FEATURES[:3])._fit.tree
    if kind == "boost":
        trees = tuple(with_values(tree, lambda _: (rng.random(),)) for _ in range(n_classes))
        return ensemble_of(
            Predictor(tree.features, target, trees, (0.0,) * n_classes, link="softmax")
        )

    def vote(node):
        weights = np.bincount(rng.choices(range(n_classes), k=2), minlength=n_classes) / 2
        return tuple(weights.tolist())

    trees = [replace(with_values(tree, vote), target=target) for _ in range(3)]
    return ensemble_of(Predictor.averaging(trees))


@pytest.fixture
def db(request):
    if request.param in ("duckdb", "sqlite"):
        made = DuckDB() if request.param == "duckdb" else SQLite(as_text=False)
        yield made
        made.connection.close()
    else:
        yield (made := request.getfixturevalue(request.param))
        made.sql("DROP TABLE IF EXISTS nodes")


def load(db, model, n_rows=40):
    tree = model.tree(0) if isinstance(model, sqltree.Ensemble) else model
    rows = awkward_rows(tree, random.Random(0), n_rows)
    rows = [{"id": n, **row, YEARS.name: 1 + n / 8} for n, row in enumerate(rows + rows[:3])]
    if db.dialect in ("duckdb", "sqlite"):
        predictor = model._fit.predictor
        features = (*predictor.features, Column("id", "integer"))
        load_rows(db.connection, replace(predictor, features=features), rows)
    else:
        db.put(pytest.importorskip("pyarrow").Table.from_pylist(rows))
    return rows


def answers(db, select, *names):
    listed = ", ".join(str(sqltree.sql.identifier(name, db.dialect)) for name in ("id", *names))
    return list(zip(*sorted(db.sql(f"SELECT {listed} FROM (\n{select}\n) scored")), strict=True))[
        1:
    ]


def check_select(db, model, select, outputs):
    if quantiles := model._fit.predictor.quantiles:
        same(np.transpose(answers(db, select, *(f"prediction_{q}" for q in quantiles))), outputs)
        return
    predictions = expected_predictions(model, outputs)
    found = answers(db, select, "prediction", *["probability"] * bool(model.classes))
    same(found[0], predictions)
    if model.classes:
        codes = [1 if len(model.classes) == 2 else model.classes.index(p) for p in predictions]
        same(found[1], outputs[range(len(codes)), codes])


def stored(db, model):
    *setup, select = model.to_sql_statements(db.dialect, table="t", model_table="nodes")
    for statement in setup:
        db.sql(statement)
    return select


@pytest.mark.parametrize("method", ["forest", "boost"])
def test_a_default_ensemble_of_the_penguins_runs_on_clickhouse(clickhouse, method):
    pa = pytest.importorskip("pyarrow")
    model, frame = of_penguins(method), pd.read_csv(PENGUINS)
    clickhouse.put(pa.Table.from_pandas(frame.assign(id=frame.index)))
    outputs = model.predict_proba(frame).to_numpy()
    same(clickhouse.select(model.to_sql("clickhouse")), expected_predictions(model, outputs))
    check_select(clickhouse, model, model.to_sql("clickhouse", table="t"), outputs)


@pytest.mark.parametrize("dialect", ["athena", "bigquery", "snowflake"])
def test_it_fits_elsewhere(dialect):
    for method in "forest", "boost":
        for table in None, "t":
            sql = of_penguins(method).to_sql(dialect, table=table, name_case="exact")
            assert len(sql.encode()) < LIMITS[dialect]
            assert ("reduce(" in sql) == (dialect == "athena")  # it cannot compile so many CASEs


RULES = {"exp": {"exposure": YEARS}, "softmax": {"costs": ((0, 1, 5), (2, 0, 1), (1, 1, 0))}}


@pytest.mark.parametrize("kind", ["votes", "exp", "softmax", "quantiles"])
def test_packed_trees_give_the_same_answers(clickhouse, kind):
    small = random_ensemble(kind, 6, 6, FEATURES, **RULES.get(kind, {}))
    model = grown(small, 30)
    outputs = expected_outputs(small._fit.predictor, load(clickhouse, model))
    select = model.to_sql("clickhouse", table="t")
    assert "arrayFold" in select
    check_select(clickhouse, model, select, outputs)
    if kind == "exp":
        check_exported(model, "clickhouse", clickhouse.select, outputs)


@pytest.mark.parametrize(
    ("db", "kind"),
    [
        *(("duckdb", kind) for kind in ("votes", "exp", "logistic", "softmax", "quantiles")),
        ("sqlite", "votes"),
        ("postgres", "softmax"),
        ("clickhouse", "votes"),
        ("mariadb", "softmax"),
    ],
    indirect=["db"],
)
def test_a_select_gives_the_same_answers_with_and_without_a_model_table(db, kind):
    model = random_ensemble(kind, 6, 3, FEATURES, **RULES.get(kind, {}))
    outputs = expected_outputs(model._fit.predictor, load(db, model))
    check_select(db, model, model.to_sql(db.dialect, table="t"), outputs)
    check_select(db, model, stored(db, model), outputs)


@pytest.mark.xdist_group("spark")
def test_a_model_table_on_spark(spark):
    model = random_ensemble("votes", 2, 1, FEATURES[:2])
    outputs = expected_outputs(model._fit.predictor, load(spark, model))
    check_select(spark, model, stored(spark, model), outputs)
    spark.sql("DROP TABLE nodes")


def test_a_single_tree_keeps_its_nodes_in_a_model_table():
    model = random_model(random.Random(1), "stop", 12, 3)
    node_ids, _ = expected_answers(model._fit.tree, rows := load(db := DuckDB(), model))
    found = answers(db, stored(db, model), "node_id", "prediction")
    assert found == [tuple(node_ids), tuple(map(model.predict_one, rows))]


@pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")
def test_related_tables_feed_a_model_table():
    (tables, model, expected), db = awkward_case(), DuckDB()
    for name, table in tables.items():
        db.connection.from_arrow(table).create(name)
    script = model.to_sql_statements(table="t", tables=TABLES, model_table="nodes")
    found = db.connection.execute(";".join(script)).df().sort_values(["id", "slot"])
    assert found["prediction"].tolist() == pytest.approx(expected["prediction"].tolist())


@pytest.mark.parametrize("fault", ["half filled", "another model's"])
def test_a_wrong_model_table_gives_no_answers(fault):
    model = random_ensemble("softmax")
    rows, select = load(db := DuckDB(), model), stored(db, model)
    if fault == "half filled":
        db.sql("DELETE FROM nodes WHERE step = 7")
    else:
        db.sql("DROP TABLE nodes")
        predictor = model._fit.predictor
        stored(db, ensemble_of(replace(predictor, trees=predictor.trees[::-1])))
    assert answers(db, select, "prediction", "probability") == [(None,) * len(rows)] * 2


def test_what_cannot_fit_is_refused_with_the_way_that_works(clickhouse):
    model = grown(small := random_ensemble("means", 6, 8), 120)
    for dialect in "clickhouse", "athena":
        for table in None, "t":
            with pytest.raises(sqltree.UsageError, match=r"262,144 bytes.*to_sql_statements"):
                model.to_sql(dialect, table=table)
    statements = model.to_sql_statements("clickhouse", table="t", model_table="nodes")
    assert sum(map(len, statements)) > LIMITS["clickhouse"] > max(map(len, statements))
    outputs = expected_outputs(small._fit.predictor, load(clickhouse, model))
    for statement in statements[:-1]:
        clickhouse.sql(statement)
    check_select(clickhouse, model, statements[-1], outputs)


@pytest.mark.parametrize(
    "dialect", ["athena", "bigquery", "oracle", "redshift", "snowflake", "tsql"]
)
def test_the_statements_parse_in_a_dialect_that_is_not_run(dialect):
    sqlglot = pytest.importorskip("sqlglot")
    model = random_ensemble("softmax", 3, 2)
    statements = model.to_sql_statements(dialect, table="t", model_table="m", name_case="exact")
    kinds = [sqlglot.parse_one(statement, read=dialect).key for statement in statements]
    assert kinds == ["create", "insert", "select"]


@pytest.mark.parametrize("kind", ["forest", "boost"])
def test_a_hundred_classes_repeat_no_tree(kind):
    model = many_classes(kind, 100, 100 if kind == "forest" else 2)
    outputs = expected_outputs(model._fit.predictor, load(db := DuckDB(), model))
    load(lite := SQLite(as_text=False), model)
    for each in db, lite:
        select = model.to_sql(each.dialect, table="t")
        assert len(select) < 200_000
        assert select.count("exp(") == (100 if kind == "boost" else 0)
        check_select(each, model, select, outputs)
    lite.connection.close()
    assert len(model.to_sql()) < 200_000
    assert model.to_sql().count("exp(") == (100 if kind == "boost" else 0)
    check_exported(model, "duckdb", db.select, outputs)
    if kind == "forest":
        with pytest.raises(sqltree.UsageError, match=r"repeat the trees.*Give table"):
            model.to_sql("sqlite")


def test_postgres_works_out_each_exponential_once(postgres):
    model = many_classes("boost", 40, 1)
    load(postgres, model)
    rows, view = (sqltree.table(name, postgres.connection) for name in ("t", "v"))
    model.predict_to(rows, view, proba=True, view=True)
    for query in "SELECT * FROM v", model.to_sql("postgres", table="t"):
        plan = str(postgres.sql(f"EXPLAIN VERBOSE {query}"))
        assert len(re.findall(r"\bexp\(", plan)) == 40
    postgres.sql("DROP TABLE t CASCADE")
    forest = many_classes("forest", 40, 20)
    outputs = expected_outputs(forest._fit.predictor, load(postgres, forest))
    check_exported(forest, "postgres", postgres.select, outputs)


def test_the_command_writes_a_script(tmp_path):
    model = sqltree.forest(PENGUINS, "species", trees=3)
    model.save(path := tmp_path / "m.duckdb", "m")
    script = run("export", "--db", path, "--table", "birds", "--model-table", "nodes").out
    (db := DuckDB()).sql(f"CREATE TABLE birds AS FROM '{PENGUINS}'")
    found = db.connection.execute(script).df()
    assert list(found["prediction"]) == list(model.predict(found.drop(columns="prediction")))
    assert list(found)[2:] == list(pd.read_csv(PENGUINS))

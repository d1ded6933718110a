"""Exported SQL on ClickHouse and MariaDB, and what the manuals of the other engines demand."""

import random
import re
import sqlite3
import warnings
from contextlib import closing
from datetime import date, datetime

import pandas as pd
import pytest
from destinations import DuckDB
from random_ensembles import YEARS, check_exported, expected_outputs, random_ensemble
from scoring import FEATURES, awkward_rows, check_sql, expected_answers, random_model

import sqltree
from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column

UNRUN = ["bigquery", "oracle", "redshift", "snowflake", "trino", "tsql"]
SIGNS = ("a\\", "a\\\nb", "O'Neil", 'x"`]y', "red", "Red", "réd", "red ", "東京", "${a} {b} %s")
HOSTILE = (Column("a\\b \"`]'", "number"), Column("select", "text", SIGNS))


def stump(values, labels=("a", "b")):
    return sqltree.train(pd.DataFrame({"x": values, "y": labels}), "y", prune="none")


def put(destination, rows):
    pa = pytest.importorskip("pyarrow")
    destination.put(pa.Table.from_pylist([{"id": place, **row} for place, row in enumerate(rows)]))


@pytest.fixture(params=["clickhouse", "mariadb"])
def destination(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("missing", "n_classes", "features"),
    [("mixed", 3, FEATURES), ("surrogate", 0, FEATURES), ("learned", 3, HOSTILE)],
    ids=["mixed", "surrogate", "hostile"],
)
def test_exported_sql_agrees_with_python_row_by_row(destination, missing, n_classes, features):
    rng = random.Random(missing)
    model = random_model(rng, missing, 12, n_classes, features=features, labels=SIGNS)
    put(destination, rows := awkward_rows(model, rng, 150))
    node_ids, amounts = expected_answers(model._fit.tree, rows)
    predictions = [model.predict_one(row) for row in rows]
    for flat in (False, True):
        check_sql(
            model, destination.dialect, destination.select, node_ids, amounts, predictions, flat
        )


@pytest.mark.parametrize("kind", ["votes", "exp", "logistic", "softmax"])
def test_an_ensemble_agrees_with_python(destination, kind):
    model = random_ensemble(kind, n_trees=3, n_splits=3, features=FEATURES)
    put(destination, rows := awkward_rows(model, random.Random(0), 60))
    outputs = expected_outputs(model._fit.predictor, rows)
    check_exported(model, destination.dialect, destination.select, outputs)


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("exp", {"exposure": YEARS}),
        ("quantiles", {}),
        ("quantiles", {"quantiles": (0.1, 0.2, 0.5, 0.9)}),
    ],
    ids=["exposure", "3 quantiles", "4 quantiles"],
)
def test_exposure_and_quantiles_agree_with_python(destination, kind, rule):
    model = random_ensemble(kind, n_trees=len(rule.get("quantiles", "abc")), n_splits=2, **rule)
    put(destination, rows := awkward_rows(model, random.Random(0), 30))
    outputs = expected_outputs(model._fit.predictor, rows)
    check_exported(model, destination.dialect, destination.select, outputs)


def test_the_deepest_tree_of_respelled_columns_that_sqlite_is_given():
    comma = Column("price", "number", reading=Reading("decimal comma", unit="euro"))
    codes = Column("code", "text", ("0", "1", "NA"), Reading("text"))
    zips = Column("zip", "text", (*(f"{n:02}" for n in range(20)), "none of them"))
    features = [comma, codes, zips]
    models = [random_model(random.Random(1), "mixed", 10, features=features, chain=True)]
    models += [random_ensemble(kind, features=features) for kind in ("votes", "softmax")]
    with closing(sqlite3.connect(":memory:")) as db:
        for model in models:
            row = "SELECT '1.200,5 euros' AS price, 1.0 AS code, 7 AS zip"
            found = db.execute(f"SELECT {model.to_sql('sqlite')} FROM ({row})").fetchall()
            assert found == [(model.predict_one({"price": 1200.5, "code": "1", "zip": "07"}),)]


def test_a_day_is_taken_in_utc_whatever_the_sessions_zone(postgres):
    model = stump([date(2026, 1, 1), date(2026, 1, 2)])
    postgres.set_oddly()
    (duck := DuckDB()).sql("SET TimeZone = 'Pacific/Kiritimati'")
    for db in postgres, duck:
        db.sql("CREATE TABLE t AS SELECT 0 AS id, TIMESTAMPTZ '2026-01-01 23:00:00+00' AS x")
        assert db.select(model.to_sql(db.dialect)) == ["a"]
        assert model.predict(sqltree.table("t", db.connection)).tolist() == ["a"]


def test_fractions_of_a_second_count(destination):
    moments = [datetime(2026, 1, 1, microsecond=n) for n in (100_000, 100_002)]
    for values in moments, [moment.time() for moment in moments]:
        put(destination, [{"x": value} for value in values])
        assert destination.select(stump(values).to_sql(destination.dialect)) == ["a", "b"]


def test_sqlite_refuses_a_table_that_lacks_the_column():
    sql = stump(["p", "q"]).to_sql("sqlite")
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(sqlite3.Error, match="no such"):
        db.execute(f"SELECT {sql} FROM (SELECT 1 AS other)")


@pytest.mark.parametrize("dialect", UNRUN)
def test_a_dialect_that_is_not_run_parses_with_its_names_and_texts_intact(dialect):
    sqlglot = pytest.importorskip("sqlglot")
    signs = tuple(sign for sign in SIGNS if sign != "red ")  # which two of them refuse
    features = (*FEATURES, HOSTILE[0], Column("select", "text", signs))
    models = [random_model(random.Random(0), "stop", 1, features=[f]) for f in features]
    models += [random_model(random.Random(0), "mixed", 4), random_ensemble("softmax", 3, 1)]
    models += [stump(range(len(SIGNS)), SIGNS)]
    names, texts = set(), set()
    for model in models:
        parsed = sqlglot.parse_one(model.to_sql(dialect, name_case="exact"), read=dialect)
        names |= {column.name for column in parsed.find_all(sqlglot.exp.Column)}
        texts |= {text.name for text in parsed.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert names - {"BINARY_DOUBLE_INFINITY", "v"} == {column.name for column in FEATURES + HOSTILE}
    assert texts >= set(SIGNS) - {"a\\\nb" if dialect == "tsql" else None}


@pytest.mark.parametrize("dialect", ["redshift", "tsql"])
def test_categories_that_differ_in_trailing_spaces_are_refused_where_those_are_ignored(dialect):
    with pytest.raises(sqltree.UsageError, match="cannot tell the category 'red ' of 'x'"):
        stump(["red", "red "]).to_sql(dialect)
    assert "'red '" in stump(["red ", "white"], ["red ", "b"]).to_sql(dialect)


@pytest.mark.parametrize("dialect", UNRUN)
def test_a_dialect_that_only_casts_says_so(dialect):
    with pytest.warns(sqltree.SqltreeWarning, match="must be a column of numbers"):
        stump(["1.200,5 €", "3,5 €"]).to_sql(dialect, name_case="exact")


def test_oracle_gets_binary_doubles_and_literals_that_no_session_format_affects():
    for values, bound in [
        ([1, 2], 'CAST("X" AS BINARY_DOUBLE) > 1.5'),
        ([2.0**500, 3 * 2.0**500], "to_binary_double('65467812157922837e134')"),
        (
            [datetime(2026, 1, 1, hour) for hour in (10, 12)],
            "TIMESTAMP '2026-01-01 11:00:00'",
        ),
    ]:
        sql = stump(values).to_sql("oracle", name_case="upper")
        assert bound in sql
        assert "e308" not in sql


def test_oracle_gets_no_list_of_more_than_a_thousand():
    levels = tuple(f"v{n:04}" for n in range(9000))
    model = random_model(random.Random(2), "surrogate", 1, features=[Column("X", "text", levels)])
    lengths = [
        text.count(",") + 1 for text in re.findall(r"IN\s+\(([^)]*)", model.to_sql("oracle"))
    ]
    assert max(lengths) == 1000


def test_sql_server_gets_bits_and_unicode():
    sql = stump(["東京", "a\\\nb"], [True, False]).to_sql("tsql")
    assert set(re.findall(r"(?:THEN|ELSE) (.*)", sql)) == {"0", "1"}
    assert "N'東京'" in stump(["東京", "大阪"], ["東京", "a\\\nb"]).to_sql("tsql")
    assert "N'a\\' + N'\nb'" in stump([1, 2], ["a\\\nb", "c"]).to_sql("tsql")


def test_trino_keeps_microseconds():
    sql = stump([datetime(2026, 1, 1, microsecond=n) for n in (100, 900)]).to_sql("trino")
    assert """CAST("x" AS TIMESTAMP(6)) END > CAST('2026-01-01 00:00:00.000500' AS TIMES""" in sql


def test_the_case_of_names_is_a_choice():
    model = stump([1, 2])
    with pytest.warns(sqltree.SqltreeWarning, match="calls it 'X'.*name_case='upper'"):
        assert '"x"' in model.to_sql("snowflake")
    with warnings.catch_warnings(action="error"):
        assert '"x"' in model.to_sql("snowflake", name_case="exact")
        assert '"x"' not in (upper := model.to_sql("snowflake", name_case="upper"))
    assert '"X"' in upper
    with pytest.raises(sqltree.UsageError, match="name_case must be"):
        model.to_sql(name_case="title")


def test_a_translated_dialect_says_that_it_is_unchecked():
    pytest.importorskip("sqlglot")
    with pytest.warns(sqltree.SqltreeWarning, match="teradata .* has not been checked"):
        assert "DOUBLE PRECISION" in stump([1, 2]).to_sql("teradata")

"""Exported SQL, the macro and exported Python, beyond their agreement with the model."""

import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from scoring import FEATURES, awkward_rows, check_tree_routes, load_rows, random_model

import sqltree
from sqltree.core.columns import Column
from sqltree.core.errors import UsageError

PIECES = [
    *"'\"`\\\n\r\t%$?:;#[]{}() é漢",
    "--",
    "/*",
    "*/",
    "{{ x }}",
    "${x}",
    "'''",
    '"""',
    "NULL",
]


@pytest.mark.parametrize("seed", range(4))
def test_hostile_names_and_values_stay_text(seed):
    rng = random.Random(seed)

    def hostile(prefix):
        return prefix + "".join(rng.choices(PIECES, k=8)) + "z"

    features = [
        Column(hostile("a"), "number"),
        Column(hostile("b"), "text", tuple(hostile(prefix) for prefix in "abcd")),
        Column(rng.choice(["v0", "node_id", "p0", "source", "select", "row_id"]), "number"),
    ]
    labels = tuple(hostile(prefix) for prefix in "abc")
    model = random_model(rng, "mixed", 8, features=features, labels=labels)
    assert set(check_tree_routes(model, awkward_rows(model, rng, 60))) <= set(labels)


@pytest.mark.parametrize("n_splits", [5, 700], ids=["nested", "joined"])
def test_the_macro_keeps_every_input_column_under_any_database_name(tmp_path, n_splits):
    model = random_model(random.Random(0), "learned", n_splits, features=FEATURES[:2])
    model.save(tmp_path / "models.duckdb", "my model")
    frame = pd.DataFrame({"v0": ["p", "q"], "x": [0.5, -2], "V1": [1.0, 0], "prediction": [1, 2]})
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{tmp_path / 'models.duckdb'}' AS other (READ_ONLY)")
        connection.from_df(frame).create_view("recent")
        scored = connection.sql("""FROM other."my model_predict"('recent')""").df()
    assert list(scored) == [*frame, "node_id", "prediction_1", "probability"]
    pd.testing.assert_frame_equal(scored[list(frame)], frame)
    assert scored["prediction_1"].tolist() == model.predict(frame).tolist()


def test_nan_in_parquet_is_missing(tmp_path):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    model = random_model(random.Random(3), "learned", 6, features=FEATURES[:1])
    values = [1.0, np.nan, 1.0]
    parquet.write_table(arrow.table({"x": values}), tmp_path / "nan.parquet")
    expected = model.apply(pd.DataFrame({"x": values})).tolist()
    assert expected[0] != expected[1]
    found = duckdb.sql(f"SELECT {model.to_sql(output='node_id')} FROM '{tmp_path}/nan.parquet'")
    assert [node_id for (node_id,) in found.fetchall()] == expected


@pytest.mark.parametrize("spelling", ["%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y-%m-%d %I:%M %p"])
@pytest.mark.parametrize("n_iso", [0, 2500])
def test_a_year_first_date_that_is_not_iso_is_read_or_told_of(spelling, n_iso, tmp_path):
    days = pd.Series(pd.to_datetime(["2024-03-05", "2024-11-20"] * 1300))
    frame = pd.DataFrame({"day": days.dt.strftime(spelling), "y": ["a", "b"] * 1300})
    frame.loc[frame.index < n_iso, "day"] = days.dt.strftime("%Y-%m-%d")
    frame.to_csv(tmp_path / "days.csv", index=False)
    model = sqltree.train(tmp_path / "days.csv", "y", prune="none")
    assert frame["y"].tolist() == [
        y for (y,) in duckdb.from_df(frame).select(model.to_sql()).fetchall()
    ]
    with pytest.warns(sqltree.SqltreeWarning, match="'day' .* must be a date column"):
        model.to_sql("sqlite")


@pytest.mark.parametrize("times", [("10:00:00+02:00", "10:00:00+00:00"), ("08:00:00", "10:00:00")])
def test_exported_sql_reads_timestamps_from_text(times):
    frame = pd.DataFrame({"at": [f"2024-03-05 {time}" for time in times]})
    model = sqltree.train(frame.assign(y=["a", "b"]), "y", prune="none")
    assert duckdb.from_df(frame).select(model.to_sql()).fetchall() == [("a",), ("b",)]


def test_sqlite_reads_numbers_stored_as_text():
    model = random_model(random.Random(3), "learned", 6, features=FEATURES[:1])
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (x TEXT)")
        connection.executemany("INSERT INTO t VALUES (?)", [["-0.5"], ["2"], [""], ["NA"]])
        found = connection.execute(f"SELECT {model.to_sql('sqlite', 'node_id')} FROM t").fetchall()
    expected = model.apply(pd.DataFrame({"x": [-0.5, 2, None, None]})).tolist()
    assert [node_id for (node_id,) in found] == expected


@pytest.mark.parametrize(("missing", "depth"), [("surrogate", 10), ("spread", 3), ("mixed", 12)])
def test_the_deepest_nesting_that_sqlite_is_given(missing, depth):
    rng = random.Random(depth)
    model = random_model(rng, missing, depth, features=FEATURES[6:], chain=True)
    check_tree_routes(model, awkward_rows(model, rng, 40))


def test_an_export_too_large_names_its_limit():
    model = random_model(random.Random(0), "spread", 900, features=FEATURES[:1], chain=True)
    with pytest.raises(UsageError, match="limit is 300,000"):
        model.to_sql()


@pytest.mark.parametrize("dialect", ["bigquery", "mysql", "snowflake", "trino", "redshift"])
def test_translated_sql_means_the_same_when_translated_back(dialect):
    sqlglot = pytest.importorskip("sqlglot")
    rng = random.Random(5)
    model = random_model(rng, "mixed", 8, features=[*FEATURES[:5], FEATURES[6]])
    rows = awkward_rows(model, rng, 100)
    (back,) = sqlglot.transpile(model.to_sql(dialect), read=dialect, write="duckdb")
    with duckdb.connect() as connection:
        load_rows(connection, model._fit.tree, rows)
        # MySQL's way to tell text from other types, which SQLGlot leaves as it is.
        connection.sql("CREATE MACRO charset(x) AS if(typeof(x) = 'VARCHAR', 'utf8mb4', 'binary')")
        back = re.sub(r'(?<=REGEXP_MATCHES\()"\w+"', r"\g<0>::TEXT", back)  # MySQL casts by itself
        found = connection.sql(f"SELECT {back} FROM t").fetchall()
    assert [label for (label,) in found] == [model.predict_one(row) for row in rows]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"output": "leaf"}, "prediction, probability, node_id"),
        ({"output": "probability"}, "which class"),
        ({"output": "probability", "label": "z"}, "not a class"),
        ({"label": "a"}, "output='probability'"),
        ({"dialect": "postgress"}, "postgres"),
    ],
)
def test_to_sql_refuses(arguments, message):
    with pytest.raises(UsageError, match=message):
        random_model(random.Random(0), "learned", 2).to_sql(**arguments)


def test_spark_cannot_name_a_column_like_a_variable():
    model = random_model(random.Random(0), "learned", 1, features=[Column("${x}", "number")])
    with pytest.raises(UsageError, match="variable"):
        model.to_sql("spark")


def test_exported_python_runs_with_the_standard_library_alone(tmp_path):
    frame = pd.DataFrame({"x": ["1,5 kg", "2,5 kg"], "y": ["a", "b"]})
    with pytest.warns(sqltree.SqltreeWarning, match="without their unit"):
        model = sqltree.train(frame, "y", preset="sklearn")
    (tmp_path / "model.py").write_text(model.to_python(), encoding="utf-8")
    script = "import model; print([model.predict({'x': x}) for x in ('1,9 kg', 2.1)])"
    command = [sys.executable, "-E", "-S", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.strip() == "['a', 'b']", done.stderr


def test_a_code_for_missing_leaves_the_sql_plain():
    rows = pd.DataFrame({"x": [1, 2, -999, 8, 9, -999.0] * 5, "y": list("aabbbb") * 5})
    model = sqltree.train(rows, "y", missing_values={"x": [-999]}, prune="none")
    assert "typeof" not in model.to_sql("postgres")
    assert duckdb.sql(f"SELECT {model.to_sql()} AS y FROM rows").df()["y"].equals(rows["y"])

"""predict and its kin, as users call them."""

import datetime
import io
import pickle
import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from scoring import FEATURES, awkward_rows, random_model, typed_frame

import sqltree
from sqltree.core.errors import DataError, SqltreeWarning, UsageError

LOANS = pd.DataFrame(
    {
        "income": [10.0, 20, 30, 40, 50, 60],
        "region": ["north", "south", "north", "south", "north", "south"],
        "noise": [1, 1, 2, 2, 1, 2],
        "y": ["bad", "bad", "bad", "good", "good", "good"],
    }
)
NEW = pd.DataFrame({"id": [7, 8, 9], "income": [55.0, 5, 45]}, index=["c", "a", "c"])


def write_parquet(frame, path, **options):
    """By DuckDB, as pandas would need pyarrow."""
    with duckdb.connect() as db:
        db.from_df(frame).write_parquet(str(path), **options)


@pytest.fixture(scope="module")
def model():
    return sqltree.train(LOANS, "y", prune="none", min_samples_split=2, min_samples_leaf=1)


@pytest.mark.parametrize("frame", [NEW, NEW.rename(columns={"income": " Income"})])
def test_a_frame_keeps_its_index_and_needs_only_the_features_used(model, frame):
    expected = pd.Series(["good", "bad", "good"], NEW.index, name="prediction")
    pd.testing.assert_series_equal(model.predict(frame), expected)
    assert model.apply(frame).to_dict() == {"c": 2, "a": 1}
    assert model.predict_proba(frame).loc["a"].to_dict() == {"bad": 1, "good": 0}


def test_no_rows_give_no_predictions(model, tmp_path):
    write_parquet(NEW[:0], tmp_path / "none.parquet")
    for source in (NEW[:0], tmp_path / "none.parquet"):
        assert model.predict(source).tolist() == []
        assert model.predict_proba(source).shape == (0, 2)
        assert len(model.explain(source)) == 0


def test_a_used_feature_must_be_there(model):
    with pytest.raises(DataError, match="Did you mean 'incme'"):
        model.predict(NEW.rename(columns={"income": "incme"}))


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        [-3, 2**60],
        ["007", "7.0"],
        [datetime.date(1960, 1, 2), datetime.date(2024, 2, 29)],
    ],
    ids=str,
)
def test_labels_come_back_in_their_own_type(labels):
    frame = pd.DataFrame({"x": [1, 2], "y": labels})
    model = sqltree.train(frame, "y", task="classification", preset="sklearn")
    in_sql = duckdb.from_df(frame).select(model.to_sql()).fetchall()
    for found in (
        model.classes,
        model.predict(frame).tolist(),
        [model.predict_one({"x": x}) for x in (1, 2)],
        [label for (label,) in in_sql],
    ):
        assert [(type(label), label) for label in found] == [(type(x), x) for x in labels]


def test_predict_one_reads_cells_as_services_send_them(model):
    assert model.predict_one({"income": "52", "unknown": 1}) == "good"
    assert model.predict_one({"INCOME": np.float32(52)}) == "good"
    assert model.predict_one(NEW.iloc[1]) == "bad"
    gaps = [{}, {"income": None}, {"income": pd.NA}, {"income": ""}, {"income": np.nan}]
    assert {model.predict_one(row) for row in gaps} == {model.predict(NEW * np.nan).iloc[0]}
    with pytest.raises(DataError, match="'incme'"):
        model.predict_one({"incme": 52})
    with pytest.raises(DataError, match="'lots'"):
        model.predict_one({"income": "lots"})
    with pytest.raises(UsageError, match="mapping"):
        model.predict_one([52])


def test_a_model_pickles_after_use(model):
    model.predict_one({"income": 1})
    assert pickle.loads(pickle.dumps(model)).predict_one({"income": 52}) == "good"


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "OUT.tsv.gz"])
def test_predict_to_a_file(model, tmp_path, name):
    model.predict_to(NEW, tmp_path / name, proba=True)
    written = duckdb.sql(f"FROM '{tmp_path / name}'")
    assert written.columns == ["id", "income", "prediction", "probability_bad", "probability_good"]
    assert written.fetchall() == [(7, 55, "good", 0, 1), (8, 5, "bad", 1, 0), (9, 45, "good", 0, 1)]


def test_predict_to_an_open_file_keeps_the_input_text(model, tmp_path):
    (tmp_path / "in.csv").write_text("code,income\n007,55.50\nZürich,5\n", encoding="utf-8")
    text, binary = io.StringIO(), io.BytesIO()
    model.predict_to(tmp_path / "in.csv", text)
    model.predict_to(tmp_path / "in.csv", binary)
    expected = "code,income,prediction\n007,55.50,good\nZürich,5,bad\n"
    assert text.getvalue() == binary.getvalue().decode() == expected


def test_an_added_column_never_replaces_an_input_column(model, tmp_path):
    with pytest.warns(SqltreeWarning, match="prediction_1"):
        model.predict_to(NEW.assign(Prediction="mine"), tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert written.iloc[0, -2:].to_dict() == {"Prediction": "mine", "prediction_1": "good"}


def test_a_failed_output_loses_nothing(model, tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("income\n5\n")
    bad.write_text("income\n5\nlots\n")
    with pytest.raises(UsageError, match="is an input"):
        model.predict_to(good, good)
    with pytest.raises(sqltree.SqltreeError, match="lots"):
        model.predict_to(bad, good)
    with pytest.raises(UsageError, match="parquet"):
        model.predict_to(good, tmp_path / "out.xlsx")
    assert good.read_text() == "income\n5\n"
    assert sorted(tmp_path.iterdir()) == [bad, good]


def test_predict_to_a_table_and_a_view(model, tmp_path):
    database = tmp_path / "bank.duckdb"
    with duckdb.connect(database) as connection:
        connection.execute("CREATE TABLE loans AS SELECT 55.0::DOUBLE AS income")
    source = sqltree.table("loans", database)
    model.predict_to(source, sqltree.table("fixed", database))
    model.predict_to(source, sqltree.table("live", database), view=True)
    with pytest.raises(sqltree.SqltreeError, match=r"already exists\. Give if_exists"):
        model.predict_to(source, sqltree.table("loans", database))
    with duckdb.connect(database) as connection:
        connection.execute("UPDATE loans SET income = 5")
        assert connection.sql("FROM fixed").fetchall() == [(55, "good")]
        assert connection.sql("FROM live").fetchall() == [(5, "bad")]


@pytest.mark.parametrize("n_splits", [10, 700], ids=["nested", "joined"])
def test_row_order_holds_across_threads(tmp_path, n_splits):
    model = random_model(random.Random(0), "learned", n_splits, features=FEATURES[:2])
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150_000, 2)), columns=["x", "v1"])
    write_parquet(frame, tmp_path / "in.parquet", row_group_size=10_000)
    assert model.apply(tmp_path / "in.parquet").equals(model.apply(frame))
    model.predict_to(tmp_path / "in.parquet", tmp_path / "out.parquet", threads=3)
    expected = frame.assign(prediction=model.predict(frame))
    pd.testing.assert_frame_equal(duckdb.read_parquet(str(tmp_path / "out.parquet")).df(), expected)


@pytest.mark.parametrize("missing", ["learned", "surrogate", "stop"])
def test_a_file_of_labels_skips_no_test_that_matters(missing):
    rng = random.Random(1)
    model = random_model(rng, missing, 60, 2, ((0, 1), (2, 0)), features=FEATURES[:3])
    frame = typed_frame(model._fit.tree, awkward_rows(model, rng, 2000))
    model.predict_to(frame, written := io.StringIO())
    found = pd.read_csv(io.StringIO(written.getvalue()))["prediction"]
    assert found.tolist() == model.predict(frame).tolist()


def test_twenty_thousand_leaves(tmp_path):
    rng = random.Random(0)
    model = random_model(rng, "spread", 20_000, 2, features=FEATURES[:2])
    frame = typed_frame(model._fit.tree, awkward_rows(model, rng, 200, missing_share=0.02))
    write_parquet(frame, tmp_path / "in.parquet")
    in_engine = model.predict_proba(tmp_path / "in.parquet")
    np.testing.assert_allclose(in_engine, model.predict_proba(frame), atol=1e-12)


def test_explain(model):
    explained = model.explain(NEW)
    assert explained.index.equals(NEW.index)
    assert explained.loc["a"].to_dict() == {
        "node_id": 1,
        "prediction": "bad",
        "path": "income <= 35",
        "class": "good",
        "probability": 0,
        "baseline": 0.5,
        "contribution_income": -0.5,
    }
    assert model.explain(NEW, label="bad").loc["a", "contribution_income"] == 0.5


@pytest.mark.parametrize("n_classes", [0, 3])
def test_contributions_add_up_even_for_spread_rows(n_classes):
    rng = random.Random(n_classes)
    model = random_model(rng, "mixed", 25, n_classes)
    frame = typed_frame(model._fit.tree, awkward_rows(model, rng, 300))
    explained = model.explain(frame)
    total = explained["baseline"] + explained.filter(like="contribution_").sum(axis=1)
    answer = model.predict_proba(frame).max(axis=1) if n_classes else model.predict(frame)
    np.testing.assert_allclose(total, answer, atol=1e-9)
    assert explained["node_id"].equals(model.apply(frame))


def test_a_scored_file_keeps_the_types_of_its_input(model, tmp_path):
    cells = "5 AS income, uuid() AS id, '[1]'::JSON AS doc, {'a': [1.5]} AS nested, now() AS seen"
    duckdb.sql(f"SELECT {cells}").write_parquet(str(tmp_path / "in.parquet"))
    model.predict_to(tmp_path / "in.parquet", tmp_path / "out.parquet")
    given, written = (duckdb.read_parquet(str(tmp_path / f"{n}.parquet")) for n in ("in", "out"))
    assert written.types[:-1] == given.types
    assert written.select(*given.columns).except_(given).fetchall() == []

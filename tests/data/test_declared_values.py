"""`ordinal` and `missing_values`: what the user declares of a column holds on every route."""

import sqlite3
from contextlib import closing
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest
from command import run
from reading import UNPRUNED, written

import sqltree
from sqltree import DataError, UsageError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

SIZES = ["XS", "S", "L", "XL"]
SHIRTS = pd.DataFrame({"x": ["S", "L", "XL"], "y": list("abb")})


def on_every_route(model, frame, tmp_path):
    """The predictions, which must be the same on each."""
    rows = frame.to_dict("records")
    with duckdb.connect() as db:
        model.save(db, "m")
        model = sqltree.load(db, "m")
        db.from_df(frame).create("t")
        queries = [f"SELECT {model.to_sql()} FROM t", "SELECT prediction FROM m_predict('t')"]
        answers = [[row[0] for row in db.sql(query).fetchall()] for query in queries]
        answers.append(model.predict(sqltree.table("t", db)).tolist())
    with closing(sqlite3.connect(":memory:")) as db:
        frame.map(lambda x: str(x) if isinstance(x, date) else x).to_sql("t", db)
        answers.append([row[0] for row in db.execute(f"SELECT {model.to_sql('sqlite')} FROM t")])
    exec(model.to_python(), module := {})
    answers += [
        model.predict(frame).tolist(),
        model.predict(written(tmp_path, frame.to_csv(), "later.csv")).tolist(),
        [model.predict_one(row) for row in rows],
        [module["predict"](row) for row in rows],
    ]
    assert answers == [answers[0]] * len(answers)
    return "".join(answers[0])


def test_a_level_that_training_never_saw_takes_its_place(tmp_path):
    ordered = SHIRTS.astype({"x": pd.CategoricalDtype(SIZES, ordered=True)})
    later = pd.DataFrame({"x": [*SIZES, None, "XXL"]})
    for source, options in [
        (SHIRTS, {"ordinal": {"X": SIZES}}),
        (written(tmp_path, SHIRTS.to_csv(index=False)), {"ordinal": {"x": SIZES}}),
        (ordered, {}),
    ]:
        model = sqltree.train(source, "y", **options, **UNPRUNED)
        assert on_every_route(model, later, tmp_path) == "aabbbb"
        assert list(model.nodes.condition[1:]) == ["x <= S", "x > S"]
        assert "IN ('XS', 'S')" in model.to_sql()
    for options in {"categorical": "x"}, {"algorithm": "id3"}:
        assert "x = S" in str(sqltree.train(ordered, "y", **options, **UNPRUNED))


def test_numbers_can_be_given_another_order(tmp_path):
    frame = pd.DataFrame({"x": [5.0, 1.0, 3.0], "y": list("abb")})
    model = sqltree.train(frame, "y", ordinal={"x": [2, 5, 1, 3]}, **UNPRUNED)
    assert on_every_route(model, pd.DataFrame({"x": [1.0, 2.0, 3.0, 5.0]}), tmp_path) == "baba"


def test_an_ordinal_feature_can_be_steered():
    model = sqltree.train(SHIRTS, "y", ordinal={"x": SIZES}, monotonic={"x": 1}, **UNPRUNED)
    assert list(model.drift(SHIRTS, by="x").period) == ["S", "L", "XL"]
    forced = model.force_split(0, SHIRTS, "x", at="L")
    assert forced.nodes.condition[1] == "x <= L"
    with pytest.raises(DataError, match="Give one of: XS, S, L, XL"):
        model.force_split(0, SHIRTS, "x", at="M")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": {"x": ["S", "L"]}}, "holds 'XL', which ordinal does not list. Give every"),
        ({"ordinal": {"x": ["S", "L", "S"]}}, "'S' twice"),
        ({"ordinal": {"x": set(SIZES)}}, "from the lowest"),
        ({"ordinal": {"x": "S,L,XL"}}, "a list"),
        ({"ordinal": ["x"]}, "mapping"),
        ({"ordinal": {"y": ["a", "b"]}}, "both in ordinal and the target"),
        ({"ordinal": {"x": SIZES}, "categorical": "x"}, "both in ordinal and in categorical"),
        ({"ordinal": {"x": SIZES}, "algorithm": "id3"}, "c45"),
        ({"missing_values": [-999]}, "mapping"),
        ({"missing_values": {"n": "none"}}, "'none' for 'n', whose type is"),
    ],
)
def test_wrong_declarations_say_what_to_give(options, message):
    with pytest.raises(UsageError, match=message):
        sqltree.train(SHIRTS.assign(n=1), "y", **options)


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([1, 2, 9, -999], -999),
        (np.array([1, 2, 9, -999.9], "float32"), -999.9),
        (["$1", "$2", "$9", "-$999"], -999),
        (["p", "p", "q", "unknown"], "unknown"),
        ([date(2023, 1, 1), date(2023, 1, 2), date(2023, 1, 9), date(1900, 1, 1)], "1900-01-01"),
    ],
    ids=["integer", "single", "unit", "text", "date"],
)
def test_a_code_is_missing_on_every_route(tmp_path, values, code):
    frame = pd.DataFrame({"x": values, "y": list("aabb")})
    for source in frame, written(tmp_path, frame.to_csv(index=False)):
        model = sqltree.train(source, "y", missing_values={"x": [code]}, **UNPRUNED)
        assert len(model.nodes) == 3
        assert model.nodes.condition[2].endswith("or x IS NULL")
        assert on_every_route(model, frame[["x"]], tmp_path) == "aabb"


def test_a_code_belongs_to_its_own_column(tmp_path):
    path = written(tmp_path, "x,z,y\n1,-1,a\ntbd,5,b\n-1,5,?\n2,5,b\n")
    codes = {"x": ["tbd", -1], "y": "?"}
    table = sqltree.inspect(path, missing_values=codes)
    assert (list(table.missing), list(table.least)) == ([0.5, 0, 0.25], [1, -1, "a"])
    model = sqltree.train(path, "y", missing_values=codes, features=["x"], **UNPRUNED)
    assert model.classes == ["a", "b"]
    assert model.evaluate(sqltree.csv(path, missing="none")).n == 3
    assert sqltree.train(path, "y", missing_values=codes, where="x IS NULL").classes == ["b"]


def test_the_flags(tmp_path):
    path = written(tmp_path, 'x,y\nS,a\n"L, tall",b\nXL,b\n?,b\n')
    declared = ["--ordinal", 'x=XS,S,"L, tall",XL', "--missing-values", "x=?"]
    assert (
        "x > S or missing" in run("train", path, "--target", "y", *declared, "--prune", "none").out
    )

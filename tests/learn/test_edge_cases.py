"""Faults that tree tools are known for. Python, exported SQL and a reloaded model must agree."""

import html
import inspect
import math
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
from drawn_trees import chain, fit_of
from scoring import check_tree_routes

import sqltree
from sqltree.core.errors import SqltreeWarning

UNLIMITED = {"prune": "none", "min_samples_split": 2, "min_samples_leaf": 1}


@pytest.fixture
def csv(tmp_path):
    """Writes a file whose lines are separated by ` / `."""

    def write(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join(text.split(" / ")) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def query():
    with duckdb.connect() as connection:
        yield lambda text: sqltree.query(text, connection)


def grow(source, **options):
    return sqltree.train(source, "y", **{**UNLIMITED, **options})


def answers(model, name, values):
    return check_tree_routes(model, [{name: value} for value in values])


def test_a_value_at_the_threshold(csv):
    model = grow(csv("x,y / 0.1,a / 0.5,b"))
    near = [math.nextafter(0.3, 0), 0.3, math.nextafter(0.3, 1)]
    assert answers(model, "x", near) == ["a", "a", "b"]


def test_a_midpoint_that_does_not_separate(csv):
    path = csv("x,y / 1.0000000000000002,b / 1.0000000000000004,a / 1e308,b / 1.7e308,a")
    model = grow(path)
    assert len(model.rules) == 4
    assert model.predict(path).tolist() == list("baba")
    values = [1.0000000000000002, 1.0000000000000004, 1e308, 1.7e308]
    assert answers(model, "x", values) == list("baba")
    assert "x <= 1.0000000000000002" in model.rules["rule"].tolist()


def test_neighbouring_single_precision_floats():
    low = np.float32(0.1)
    frame = pd.DataFrame({"x": np.array([low, np.nextafter(low, np.float32(1))]), "y": ["a", "b"]})
    model = grow(frame)
    assert model.predict(frame).tolist() == ["a", "b"]
    with duckdb.connect() as connection:
        found = connection.from_df(frame).select(f"typeof(x), {model.to_sql()}").fetchall()
    assert found == [("FLOAT", "a"), ("FLOAT", "b")]
    assert answers(model, "x", frame["x"].tolist()) == ["a", "b"]


def test_missing_values_in_exported_sql(csv):
    model = grow(csv("x,y / 1,a / 2,a / 3,a / ,a / 9.5,b"))
    assert answers(model, "x", [None, math.nan, math.inf, 9.5]) == ["a", "a", "a", "b"]
    model = grow(csv("x,y / 1,a / 2,a / 3,a / ,a / 9,b"))
    assert answers(model, "x", [None, 9]) == ["a", "b"]
    assert duckdb.sql(f"SELECT {model.to_sql()} FROM (SELECT 'NaN'::DOUBLE AS x)").fetchall() == [
        ("a",)
    ]
    assert model.predict(pd.DataFrame({"x": [math.nan]})).tolist() == ["a"]


def test_missingness_is_the_signal(csv):
    model = grow(csv("x,y / 1,a / 2,a / ,b / ,b"))
    assert model.rules["rule"].tolist() == ["x IS NOT NULL", "x IS NULL"]
    assert answers(model, "x", [1, 99, None]) == ["a", "a", "b"]


def test_an_unseen_category(csv):
    model = grow(csv("c,y / red,a / red,a / red,a / blue,b / blue,b"))
    assert answers(model, "c", ["green", None, "blue"]) == ["a", "a", "b"]
    assert model.predict(csv("c / green / blue")).tolist() == ["a", "b"]


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
@pytest.mark.filterwarnings("ignore:.*one of its values")
def test_punctuation(algorithm, tmp_path):
    name = 'order "id"'
    values = ["O'Neil", "x,y", "{{ z }}", "50%\\", "${a}", "<b>", "Zürich", "NULL"]
    labels = [f"is {value}" for value in values]
    frame = pd.DataFrame({name: values, "y": labels})
    frame.to_csv(tmp_path / "marks.csv", index=False)
    for source in (frame, tmp_path / "marks.csv"):
        model = grow(source, algorithm=algorithm)
        assert model.predict(source).tolist() == labels
    assert answers(model, name, values) == labels

    model.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    picture = str(model.plot())
    assert "is <b>" not in page + picture
    for text in (" ".join(model.rules["rule"]), html.unescape(picture), html.unescape(page)):
        assert [value for value in [name, *values] if value not in text] == []


def test_ties_go_to_the_earlier_column(csv):
    path = csv("p,q,y / 0,0,a / 0,0,a / 1,1,b / 1,1,b")
    for options in ({"threads": 1}, {"threads": 2}, {"algorithm": "c45"}, {"algorithm": "id3"}):
        assert grow(path, **options).nodes["split_feature"][0] == "p"


def test_the_order_of_float_sums(query):
    source = query("SELECT i%4 AS x, sin(i)*1000 AS y FROM range(2000000) t(i)")
    first, *others = [grow(source, threads=threads).nodes for threads in (1, 2, 4)]
    for other in others:
        pd.testing.assert_frame_equal(other, first, check_exact=True)


def test_counts_as_a_column(csv):
    path = csv("x,y,w / 1,a,300 / 1,b,20 / 2,a,40 / 2,b,500 / 1.2,b,0")
    counted = grow(path, frequency="w", min_samples_split=10)
    frame = pd.read_csv(path)
    expanded = grow(frame.loc[frame.index.repeat(frame["w"]), ["x", "y"]], min_samples_split=10)
    pd.testing.assert_frame_equal(counted.nodes, expanded.nodes)
    assert counted.nodes["n"].tolist() == [860, 320, 540]
    assert counted.rules["rule"].tolist() == ["x <= 1.5", "x > 1.5"]
    with pytest.raises(sqltree.SqltreeError, match="negative"):
        grow(csv("x,y,w / 1,a,3 / 2,b,-1"), frequency="w")


def test_many_levels(query):
    source = query(
        "SELECT 'u'||i AS id, 'z'||(i%999) AS zip, 'k'||(i%3) AS y FROM range(20000) t(i)"
    )
    with pytest.warns(SqltreeWarning, match="'id'"):
        model = grow(source)
    leaves = model.nodes[model.nodes["is_leaf"]]
    assert sorted(leaves["prediction"]) == ["k0", "k1", "k2"]
    assert leaves["probability"].tolist() == [1, 1, 1]
    assert answers(model, "zip", [f"z{i}" for i in range(999)]) == ["k0", "k1", "k2"] * 333


def test_a_tree_grows_deeper_than_python_can_recurse(query):
    """Each level costs a few queries, so the stack is made short in place of the tree deep."""
    grow(query("SELECT i AS x, i%2 AS y FROM range(4) t(i)"))  # imports and compiles
    source = query("SELECT i AS x, i%2 AS y FROM range(130) t(i)")
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 120)
    try:
        model = grow(source)
    finally:
        sys.setrecursionlimit(usual)
    assert str(model) == str(sqltree.Model(fit_of(chain(129))))


def test_a_very_deep_tree(query):
    """The tree that the test above would grow on 1,500 rows."""
    source = query("SELECT i AS x, i%2 AS y FROM range(1500) t(i)")
    model = sqltree.Model(fit_of(chain(1499)))
    assert "x <= 1498.5" in str(model)
    assert model.predict(source).tolist() == [0, 1] * 750
    rows = [{"x": x} for x in (0, 1, 700, 701, 1498, 1499)]
    assert check_tree_routes(model, rows, exports=False) == [0, 1] * 3
    found = duckdb.sql(f"SELECT {model.to_sql()} FROM range(1500) t(x)").fetchall()
    assert found == [(0,), (1,)] * 750


def test_types_are_not_guessed_anew(csv):
    model = grow(csv("zip,sex,amt,y / 02134,F,1.5,no / 10001,F,NA,yes"))
    assert model.predict(csv("zip,sex,amt / 10001,M,2")).tolist() == ["yes"]
    rows = [{"zip": "10001", "sex": "M", "amt": 2.0}, {"zip": "02134", "sex": "M", "amt": 2.0}]
    rows = [{name: row[name] for name in model.features} for row in rows]
    assert check_tree_routes(model, rows) == ["yes", "no"]


@pytest.mark.parametrize("text", ["x,y / 1,a / 2,a", "x,y / 1,a"], ids=["one class", "one row"])
@pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")
def test_nothing_to_tell_apart(csv, text):
    model = grow(csv(text))
    assert len(model.nodes) == 1
    assert model.predict(csv("x / 1 / 5")).tolist() == ["a", "a"]


def test_only_constant_or_empty_features(csv):
    path = csv("same,empty,y / 1,,a / 1,,b / 1,,b")
    with pytest.warns(SqltreeWarning):
        model = grow(path)
    assert len(model.nodes) == 1
    assert model.predict(path).tolist() == ["b", "b", "b"]


def test_a_header_alone(csv):
    with pytest.raises(sqltree.SqltreeError, match="no rows"):
        grow(csv("x,y"))

"""Which columns and rows a tree learns from, and what `inspect` says of them."""

import numpy as np
import pandas as pd
import pytest
from reading import UNPRUNED, notices, written

import sqltree
from sqltree import DataError, UsageError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (["yes", "no"], {}, ["no", "yes"]),
        (["TRUE", "FALSE"], {}, ["FALSE", "TRUE"]),
        (["é", "b", "Z"], {}, ["Z", "b", "é"]),
        (["10", "9", "-1"], {}, [-1, 9, 10]),
        (["1", "0"], {"categorical": ["y"]}, ["0", "1"]),
        (["0.5", "1.5"], {"task": "classification"}, [0.5, 1.5]),
        (range(20), {}, list(range(20))),
        (range(21), {}, None),
        (["0.5", "1"], {}, None),
        (["0", "1"], {"task": "regression"}, None),
    ],
)
def test_task_and_classes(tmp_path, labels, options, classes):
    path = written(tmp_path, "x,y\n" + "".join(f"{i},{y}\n" for i, y in enumerate(labels)))
    model = sqltree.train(path, "y", max_depth=1, **options, **UNPRUNED)
    assert repr(model.classes or None) == repr(classes)


def test_choosing_columns():
    frame = pd.DataFrame({"Age ": [1, 2], "b": [1, 2], "c": [1, 2], "w": [1, 1], "Y": ["p", "q"]})
    assert sqltree.train(frame, "y", weight="W", exclude="B").features == ["Age ", "c"]
    assert sqltree.train(frame, "y", features=["c", "age"]).features == ["c", "Age "]
    with pytest.raises(DataError, match="Did you mean 'Age '"):
        sqltree.train(frame, "y", exclude=["agee"])
    for options in {"features": ["y"]}, {"weight": "y"}, {"features": ["b"], "exclude": ["B"]}:
        with pytest.raises(UsageError, match="both"):
            sqltree.train(frame, "y", **options)


def test_where_sees_typed_columns_and_hides_levels(tmp_path):
    path = written(tmp_path, "the n;day;v0;y\n9,5;13.01.2023;1;a\n10,5;01.02.2023;2;b\nNA;;3;c\n")
    for where in '"the n" > 10', "month(DAY) = 2 -- February", "v0 % 2 = 0":
        assert sqltree.train(path, "y", where=where, features=["v0"]).classes == ["b"]
    with pytest.raises(UsageError, match="Did you mean 'day'"):
        sqltree.train(path, "y", where="dayy > 1")
    with pytest.raises(DataError, match=r"no rows .* where v0 > 3"):
        sqltree.train(path, "y", where="v0 > 3")


def test_identifiers_are_left_out_from_100_rows_unless_asked_for():
    frame = pd.DataFrame({"id": [f"u{i}" for i in range(100)], "x": range(100), "y": [0, 1] * 50})
    with pytest.warns(sqltree.SqltreeWarning, match="'id' is left out: it looks like an ident"):
        assert sqltree.train(frame, "y", max_depth=1).features == ["x"]
    assert sqltree.train(frame[:99], "y", max_depth=1).features == ["id", "x"]
    for options in {"features": ["id", "x"]}, {"preset": "sklearn"}, {"categorical": "id"}:
        assert sqltree.train(frame, "y", max_depth=1, **options).features == ["id", "x"]


@pytest.mark.parametrize("options", [{}, {"preset": "sklearn"}, {"algorithm": "id3"}])
def test_nothing_to_split_on(tmp_path, options):
    for text in "c,e,n,y\nk,,1,a\nk,,1,b\n", "y\na\nb\n":
        with pytest.warns(sqltree.SqltreeWarning, match="same prediction"):
            assert len(sqltree.train(written(tmp_path, text), "y", **options).nodes) == 1


def test_a_constant_with_gaps_is_informative():
    with notices() as told:
        frame = pd.DataFrame({"x": [1] * 2000 + [None], "y": ["a"] * 2000 + ["b"]})
        assert len(sqltree.train(frame, "y", **UNPRUNED).nodes) == 3
    assert not told


def test_rows_without_a_target_or_weight_give_no_class():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "w": [1, 1, 0, None], "y": ["a", "b", "c", None]})
    with pytest.warns(sqltree.SqltreeWarning, match="Left out 1 row without a value for 'y'"):
        assert sqltree.train(frame, "y", weight="w").classes == ["a", "b"]


@pytest.mark.parametrize(
    ("w", "options", "message"),
    [
        ([1, -1], {"weight": "w"}, "cannot be negative"),
        ([1, None], {"weight": "w"}, "missing in 1 row"),
        ([0, 0], {"weight": "w"}, "Every row"),
        (["a", "b"], {"weight": "w"}, "must hold numbers"),
        ([1, 1.5], {"frequency": "w"}, "whole numbers, not 1.5"),
        (["a", "a"], {"folds": "w"}, "at least 2 values"),
        ([1, 1], {"criterion": "poisson"}, "at least 0"),
    ],
)
def test_refused_rows(w, options, message):
    with pytest.raises(DataError, match=message):
        sqltree.train(pd.DataFrame({"x": [1, 2], "w": w, "y": [-1, 1]}), "y", **options)


def test_a_fold_column_of_any_kind_is_no_feature():
    frame = pd.DataFrame({"x": range(40), "part": list("pq") * 20, "y": [0] * 20 + [1] * 20})
    for part in frame.part, frame.part == "p", frame.x % 4:
        model = sqltree.train(frame.assign(part=part), "y", folds="part")
        assert (model.features, len(model.nodes)) == (["x"], 3)


def test_limits():
    frame = pd.DataFrame({"x": np.arange(110_000), "y": np.arange(110_000) % 2})
    with pytest.raises(DataError, match=r"more than 400 classes.*task='regression'"):
        sqltree.train(frame, "x", task="classification")
    with pytest.raises(DataError, match="more than 50,000 categories"):
        sqltree.train(frame.assign(x="k" + (frame.x // 2).astype(str)), "y")
    assert sqltree.train(frame.assign(x="k" + frame.x.astype(str)), "y").features == []
    with pytest.raises(DataError, match=r"Use C4\.5"):
        sqltree.train(frame[:21], "y", algorithm="id3")
    assert len(sqltree.train(frame[:20], "y", algorithm="id3").nodes) == 21


@pytest.mark.parametrize("prices", [np.arange(120) % 25 + 0.99, np.arange(120) * 7])
def test_a_price_is_not_taken_for_classes_unless_asked(prices):
    frame = pd.DataFrame({"x": np.arange(120), "price": prices})
    with pytest.raises(DataError, match=r"amounts rather than classes.*task='regression'"):
        sqltree.train(frame, "price", algorithm="c45")
    model = sqltree.train(frame, "price", algorithm="c45", categorical=["price"], max_depth=0)
    assert model.classes == sorted(set(prices))


def test_more_features_than_a_parser_can_nest_are_dealt_into_folds():
    frame = pd.DataFrame(np.arange(0.5, 6 * 1010).reshape(6, -1)).assign(y=list("aaabbb"))
    model = sqltree.train(frame, "y", max_depth=0, folds=2)
    assert len(model.features) == 1010
    assert model.pruning_table["validated_error"].notna().all()


def test_inspect(tmp_path):
    random = np.random.default_rng(0)
    y = np.sort(random.integers(0, 2, 200))
    frame = pd.DataFrame(
        {
            "id": [f"u{i}" for i in range(200)],
            "useful": (y + random.normal(size=200)).round(1),
            "coarse": random.integers(0, 2, 200),
            "refund": y * 10 + random.random(200),
            "status": np.where(y, "closed", None),
            "stray": [*range(199), "tbd"],
            "empty": None,
            "y": y,
        }
    )
    frame.to_csv(path := tmp_path / "t.csv", sep=";", decimal=",")
    with notices() as told:
        table = sqltree.inspect(path, "y").set_index("column")
    assert table.role.to_dict() == {
        **dict.fromkeys(["column0", "id", "empty"], "left out"),
        **dict.fromkeys(["useful", "coarse", "refund", "status"], "feature"),
        "stray": "refused",
        "y": "target",
    }
    assert list(table.index[table.note == "it gives the target away"]) == ["refund", "status"]
    assert [message.endswith("The same goes for 'status'.") for message in told] == [True]
    assert "'tbd'" in table.note["stray"]
    assert list(table.loc["useful", ["kind", "read_as"]]) == ["number", "decimal comma"]
    assert table.distinct["useful"] == frame.useful.nunique()
    assert table.missing["status"] == pytest.approx(1 - y.mean())


def test_inspect_finds_a_copy_of_a_regression_target():
    y = np.random.default_rng(0).normal(size=(2, 500))
    frame = pd.DataFrame({"cents": (y[0] * 100).round(), "near": y[0] + y[1] / 2, "y": y[0]})
    assert list(sqltree.inspect(frame, "y").note) == ["it gives the target away", "", ""]
    assert set(sqltree.inspect(frame).role) == {"feature"}


def test_the_index_that_pandas_writes_to_parquet_is_no_feature(tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"x": [1, 2, 1, 2], "y": list("aabb")}, index=[3, 4, 9, 20])
    frame.to_parquet(tmp_path / "t.parquet")
    with pytest.warns(sqltree.SqltreeWarning, match="like an index"):
        assert sqltree.train(tmp_path / "t.parquet", "y", prune="none").features == ["x"]


@pytest.mark.parametrize("name", ["id", "rownames", "PassengerId", "Customer ID", "Unnamed: 0"])
def test_a_numeric_key_is_pointed_out(name):
    rows = np.arange(120)
    frame = pd.DataFrame({name: rows, "paid": rows * 3, "shop_id": rows % 4, "y": rows % 2})
    with pytest.warns(sqltree.SqltreeWarning) as caught:
        model = sqltree.train(frame, "y", max_depth=0)
    assert [str(warning.message) for warning in caught] == [
        f"Column {name!r} is a feature, but it looks like an identifier. If it is one, exclude it."
    ]
    assert name in model.features
    assert sqltree.inspect(frame)["note"].tolist() == ["it looks like an identifier", "", "", ""]


def test_values_in_place_of_a_name_or_a_row_are_refused():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("aabb")})
    for target in frame["y"], ["y"]:
        with pytest.raises(UsageError, match="name of one column"):
            sqltree.train(frame, target)
    model = sqltree.train(frame, "y", prune="none")
    with pytest.raises(UsageError, match="use predict_one"):
        model.predict({"x": 1})
    with pytest.raises(UsageError, match="For a frame, use predict"):
        model.predict_one(frame.head(1))


def test_a_file_that_cannot_tell_padded_categories_apart_says_so(tmp_path):
    frame = pd.DataFrame({"code": ["A", "A  ", "B  "], "y": ["p", "q", "r"]})
    model = sqltree.train(frame, "y", **UNPRUNED)
    with notices() as told:
        predicted = model.predict(written(tmp_path, frame.to_csv(index=False)))
    assert predicted.tolist() == ["p", "p", "r"]
    (message,) = told
    assert "tells 'A' from 'A  '" in message


def test_another_feature_is_not_offered_for_one_that_is_absent():
    frame = pd.DataFrame({"home": [1, 1, 2, 2], "income": [1, 2, 1, 1], "y": list("abcc")})
    model = sqltree.train(frame, "y", **UNPRUNED)
    with pytest.raises(DataError, match=r"no column 'home' in the frame\. Its columns are"):
        model.predict(frame.drop(columns="home"))
    with pytest.raises(DataError, match="Did you mean 'homes'"):
        model.predict(frame.rename(columns={"home": "homes"}))

"""Every way of scoring sends a row to the same node and gives it the same answer."""

import datetime
import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from scoring import FEATURES, awkward_rows, check_tree_routes, random_model

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

COSTS = ((0.0, 1.0, 2.0), (5.0, 0.0, 1.0), (1.0, 1.0, 0.0))
IN_MEMORY = FEATURES[:6]  # the kinds that a pandas frame scores without the engine


@pytest.mark.parametrize(
    ("missing", "n_classes", "costs", "features"),
    [
        ("learned", 2, None, FEATURES),
        ("learned", 3, COSTS, IN_MEMORY),
        ("surrogate", 0, None, IN_MEMORY),
        ("stop", 3, None, IN_MEMORY),
        ("spread", 2, None, FEATURES),
        ("spread", 3, COSTS, IN_MEMORY),
        ("mixed", 4, None, IN_MEMORY),
        ("mixed", 0, None, FEATURES),
    ],
    ids=lambda value: str(value) if isinstance(value, str | int) else "",
)
def test_random_trees(missing, n_classes, costs, features):
    rng = random.Random(f"{missing}{n_classes}")
    model = random_model(rng, missing, 12, n_classes, costs, features)
    check_tree_routes(model, awkward_rows(model, rng, 300))


@pytest.mark.parametrize(
    ("missing", "n_classes", "n_splits", "chain"),
    [("learned", 2, 500, False), ("mixed", 3, 300, False), ("mixed", 0, 45, True)],
)
def test_trees_that_are_scored_by_joins(missing, n_classes, n_splits, chain):
    rng = random.Random(n_splits)
    model = random_model(rng, missing, n_splits, n_classes, features=IN_MEMORY, chain=chain)
    check_tree_routes(model, awkward_rows(model, rng, 300), exports=False)


def test_a_single_leaf():
    model = random_model(random.Random(0), "learned", 0)
    assert len(set(check_tree_routes(model, awkward_rows(model, random.Random(0), 5)))) == 1


def training_frame(seed, holes):
    rng = np.random.default_rng(seed)
    n = 300
    x = rng.normal(size=n)
    frame = pd.DataFrame(
        {
            "x": x,
            "near_x": (x + rng.normal(size=n) / 2).round(1),
            "colour": rng.choice(["red", "green", "blue", "O'Neil"], n),
            "size": np.where(x + rng.normal(size=n) > 0, "large", "small"),
            "flag": pd.array(rng.random(n) < 0.5, "boolean"),
            "day": pd.to_datetime(rng.integers(19_000, 19_400, n), unit="D").date,
        }
    )
    late = frame["day"] > frame["day"].sort_values().iloc[n // 2]
    z = x + (frame["colour"] == "red") * 2 - frame["flag"].astype(int) + late + rng.normal(size=n)
    frame = frame.mask(rng.random(frame.shape) < holes)
    return frame.assign(amount=z, y=np.array(["a", "b", "c"])[np.digitize(z, [0, 1])])


@pytest.mark.parametrize(
    ("holes", "options"),
    [
        (0, {}),
        (0.15, {"missing": "learned", "costs": {("a", "b"): 4}}),
        (0.15, {"missing": "surrogate"}),
        (0.15, {"missing": "fractional"}),
        (0.15, {"missing": "branch"}),
        (0.15, {"missing": "surrogate", "task": "regression"}),
        (0.15, {"algorithm": "c45"}),
        (0.15, {"algorithm": "c45", "missing": "branch"}),
        (0, {"algorithm": "id3"}),
        (0.15, {"algorithm": "id3"}),
        (0.15, {"algorithm": "id3", "missing": "fractional"}),
    ],
    ids=str,
)
def test_trained_trees(holes, options):
    frame = training_frame(len(str(options)), holes)
    target = "amount" if "task" in options else "y"
    features = ["colour", "size", "flag"]
    if options.get("algorithm") != "id3":
        features += ["x", "near_x", "day"]
    model = sqltree.train(frame, target, features=features, max_depth=3, prune="none", **options)
    nodes = model.nodes
    assert len(nodes) > 5
    check_tree_routes(model, awkward_rows(model, random.Random(1), 200))

    # Training put its own rows where prediction puts them.
    if model.options["missing"] != "fractional":
        counted = nodes[nodes["is_leaf"] & (nodes["n"] > 0)].set_index("node_id")["n"]
        assert model.apply(frame).value_counts().to_dict() == counted.to_dict()


def test_cells_are_read_as_the_training_file_was(tmp_path):
    path = tmp_path / "train.csv"
    path.write_text(
        "x;code;day;y\n" + "1,5;007;13/01/2024;a\n2.400,5;007;13/01/2024;b\n-999;007;13/01/2024;b\n"
        "1,5;010;13/01/2024;c\n1,5;010;20/03/2024;d\n"
    )
    model = sqltree.train(sqltree.csv(path, missing=-999), "y", preset="sklearn")
    day = datetime.date(2024, 1, 13)
    typed = [{"x": x, "code": " 007", "day": day} for x in (1.5, -999.0, None)]
    module = {}
    exec(model.to_python(), module)
    frame = pd.DataFrame(typed)
    for found in (
        model.predict(frame),
        map(model.predict_one, typed),
        map(module["predict"], typed),
        duckdb.from_df(frame).select(model.to_sql()).df().iloc[:, 0],
    ):
        assert list(found) == ["a", "b", "b"]
    for row, label in [
        ({"x": "2.400", "code": 7, "day": "13/01/2024"}, "b"),
        ({"x": "1,5", "code": "10", "day": "01/04/2024"}, "d"),
        ({"x": "NA", "code": "007", "day": "2024-01-13"}, "b"),
    ]:
        assert model.predict_one(row) == model.predict(pd.DataFrame([row]))[0] == label

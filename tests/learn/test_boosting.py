"""Gradient boosting."""

import numpy as np
import pandas as pd
import pytest
from made_up import awkward_table
from naive_booster import naive_boost
from random_ensembles import check_ensemble_routes

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

STUMP = {"trees": 1, "max_depth": 1, "l2": 0, "min_samples_leaf": 1}


def outputs(model, frame):
    return (model.predict_proba(frame) if model.classes else model.predict(frame)).to_numpy()


@pytest.mark.parametrize(
    ("objective", "kind"),
    [
        ("log_loss", 2),
        ("log_loss", 3),
        ("squared_error", "number"),
        ("poisson", "count"),
        ("quantile", "number"),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_it_matches_a_naive_booster(objective, kind, weighted):
    frame = awkward_table(weighted, 150, kind)[["normal", "skewed", "few", "y"]]
    weights = np.random.default_rng(0).choice([0.5, 1.25, 3], len(frame)) ** weighted
    y = frame["y"].factorize(sort=True)[0] if objective == "log_loss" else frame["y"].to_numpy()
    quantile = 0.8125 if objective == "quantile" else None
    model = sqltree.boost(
        frame.assign(w=weights),
        "y",
        **({"weight": "w"} if weighted else {"exclude": ["w"]}),
        objective=objective,
        quantile=quantile,
        trees=3,
        max_depth=2,
        learning_rate=0.5,
        l2=1.5,
        min_samples_leaf=6,
        max_features=1.0,
    )
    limits = {"rounds": 3, "rate": 0.5, "l2": 1.5, "depth": 2, "least": 6}
    X = frame.drop(columns="y").to_numpy()
    expected = naive_boost(X, y, objective, weights=weights, quantile=quantile, **limits)
    np.testing.assert_allclose(outputs(model, frame), expected, rtol=1e-7)


def test_the_first_score_is_on_every_route():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [10, 10, 20, 20]})
    model = sqltree.boost(frame, "y", task="regression", learning_rate=0.5, **STUMP)
    assert model.predict(frame).tolist() == [12.5, 12.5, 17.5, 17.5]
    check_ensemble_routes(model, frame[["x"]].to_dict("records"))


def test_it_keeps_the_rounds_up_to_the_best():
    frame, later = awkward_table(1, 200), awkward_table(2, 200)
    options = {"learning_rate": 1, "l2": 0, "max_depth": 3, "min_samples_leaf": 3}
    model = sqltree.boost(frame, "y", validation=later, patience=2, **options)
    losses = model.history["validation"]
    assert model.n_trees == losses.idxmin() + 1 == len(losses) - 2
    assert model.evaluate(later).log_loss == pytest.approx(losses.min(), rel=1e-6)
    assert model.evaluate(frame).log_loss == pytest.approx(
        model.history["training"][losses.idxmin()], rel=1e-6
    )


def test_by_default_a_second_model_decides_and_the_first_has_all_rows():
    frame = awkward_table(3, 200)
    model = sqltree.boost(frame, "y", max_depth=1, learning_rate=1)
    assert model.n_trees == model.history["validation"].idxmin() + 1 < len(model.history)
    again = sqltree.boost(frame, "y", max_depth=1, learning_rate=1, trees=model.n_trees)
    pd.testing.assert_frame_equal(model.nodes, again.nodes)
    assert model.nodes["n"][0] == len(frame)


def test_a_validation_share_is_not_learnt_from():
    frame = awkward_table(3, 1000)
    model = sqltree.boost(frame, "y", validation=0.3, trees=1)
    assert model.nodes["n"][0] == pytest.approx(0.7 * len(frame), abs=45)


@pytest.mark.parametrize(("kind", "n"), [(3, 300), ("number", 12_000)])
def test_the_seed_alone_decides(kind, n):
    frame = awkward_table(4, n, kind)
    options = {"trees": 2, "max_depth": 2, "sample": 0.4}
    first = sqltree.boost(frame, "y", threads=1, **options)
    again = sqltree.boost(frame.sample(frac=1, random_state=0), "y", threads=2, **options)
    pd.testing.assert_frame_equal(first.nodes, again.nodes, check_exact=True)
    assert not first.nodes.equals(sqltree.boost(frame, "y", seed=1, **options).nodes)
    assert "drawn by gradient" in first.summary
    assert ("bins" in first.summary) == (n > 2000)
    root = first.nodes.iloc[0]
    assert root["n"] == pytest.approx(0.4 * len(frame), rel=0.25)
    assert root["weight"] == pytest.approx(len(frame), rel=0.25)


def test_edges_send_rows_where_their_bins_went():
    frame = awkward_table(5, 3000, "number", decimals=6)
    model = sqltree.boost(frame, "y", trees=2, max_depth=3)
    error = ((model.predict(frame) - frame["y"]) ** 2).mean()
    assert error == pytest.approx(model.history["training"].iloc[-1], rel=1e-6)


def test_a_large_table_is_learnt_pool_by_pool(monkeypatch):
    monkeypatch.setattr("sqltree.learn.methods.boosting._LEAST_POOL", 0)
    monkeypatch.setattr("sqltree.learn.ensembles.rounds._FEWEST_ROUNDS_PER_POOL", 2)
    frame = awkward_table(6, 3000, "number")
    model = sqltree.boost(frame, "y", trees=7, patience=7, max_depth=2, sample=200)
    history = model.history
    assert history["validation"].iloc[-1] < 0.8 * history["validation"][0]
    error = ((model.predict(frame) - frame["y"]) ** 2).mean()
    assert error == pytest.approx(history["training"][model.n_trees - 1], rel=0.15)


@pytest.mark.parametrize("positive", ["c0", "c1"])
def test_monotone_constraints_hold(positive):
    frame = awkward_table(7, 400)
    options = {"monotonic": {"normal": 1}, "positive": positive, "max_features": 1.0}
    model = sqltree.boost(frame, "y", trees=4, max_depth=3, **options)
    grid = (
        frame.head(20)
        .drop(columns="normal")
        .merge(pd.DataFrame({"normal": np.linspace(-3, 3, 40)}), how="cross")
    )
    steps = np.diff(model.predict_proba(grid)[positive].to_numpy().reshape(20, 40))
    assert steps.min() >= 0


def test_many_levels_do_not_win_by_chance():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"noise": rng.integers(0, 200, 1500).astype(str), "x": rng.random(1500)})
    frame["y"] = rng.random(1500) < 0.4 + 0.2 * (frame["x"] > 0.5)
    assert sqltree.train(frame, "y", max_depth=1, prune="none").importance["noise"] == 1
    assert sqltree.boost(frame, "y", max_features=1.0, **STUMP).importance["x"] == 1


@pytest.mark.parametrize("y", [["a"] * 3, ["a", "b", "a"], [2.5] * 3])
def test_degenerate_tables_give_the_best_constant(y):
    frame = pd.DataFrame({"x": [1, 1, 1], "y": y})
    assert sqltree.boost(frame, "y", trees=2).predict(frame).tolist() == [y[0]] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "poisson"}, "objective='poisson' needs a target of at least 0"),
        ({"quantile": 0.5, "monotonic": {"x": 1}}, "monotonic cannot be kept"),
        ({"max_features": 2}, "there are only 1"),
        ({"validation": 0.001}, "No row is held out"),
        ({"validation": 0.9999999}, "leaves no row to learn from"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sqltree.SqltreeError, match=message):
        sqltree.boost(pd.DataFrame({"x": [1, 2], "y": [-1.5, 2]}), "y", **options)


def test_a_common_value_is_cut_from_the_rare_ones_below_it():
    frame = pd.DataFrame({"x": np.minimum(np.arange(8000), 100)})
    frame["y"] = frame["x"] < 100
    model = sqltree.boost(frame, "y", learning_rate=1, **STUMP)
    assert model.predict(frame).tolist() == frame["y"].tolist()


def test_by_default_the_unit_of_the_weights_does_not_matter():
    frame = awkward_table(8, 200)
    weights = 1 + frame["few"]
    plain, tiny = (
        sqltree.boost(frame.assign(w=w), "y", weight="w", trees=2, max_depth=2)
        for w in (weights, weights / weights.sum())
    )
    np.testing.assert_allclose(outputs(tiny, frame), outputs(plain, frame), rtol=1e-6)

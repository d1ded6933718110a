import pickle
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from random_ensembles import frame_for, random_ensemble

import sqltree
from sqltree.core.errors import UsageError

COSTS = {("b", "a"): 5.0, ("a", "b"): 0.5}


def labelled(n_classes, n=400):
    rng = np.random.default_rng(n_classes)
    frame = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(size=n)})
    level = (frame["x"] + frame["z"] / 2 + rng.normal(size=n) + 0.5).clip(0, n_classes - 1)
    frame["y"] = np.array(list("abc"))[level.astype(int)]
    return frame.assign(w=rng.uniform(0.5, 2, n), times=rng.integers(1, 4, n))


def check_tables(result, probability, is_event, weight, n):
    """Against the definitions, row by row."""
    for row in result.thresholds.itertuples():
        flagged = probability >= row.threshold - 1e-12
        assert (row.flagged, row.precision, row.recall, row.false_positive_rate) == pytest.approx(
            (
                np.average(flagged, weights=weight),
                np.average(is_event[flagged], weights=weight[flagged]),
                np.average(flagged[is_event], weights=weight[is_event]),
                np.average(flagged[~is_event], weights=weight[~is_event]),
            )
        )
        assert row.n_flagged == n[flagged].sum()
    bands = np.searchsorted(result.calibration["min_probability"] - 1e-12, probability) - 1
    assert set(bands) == set(range(len(result.calibration)))
    for place, band in enumerate(result.calibration.itertuples()):
        own = bands == place
        means = [np.average(x[own], weights=weight[own]) for x in (probability, is_event)]
        assert (band.predicted, band.observed, band.n) == pytest.approx((*means, n[own].sum()))


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [(2, {}), (2, {"weight": "w", "frequency": "times", "costs": COSTS}), (3, {"costs": COSTS})],
)
def test_a_trees_cutoffs_and_calibration(n_classes, options):
    frame = labelled(n_classes)
    model = sqltree.train(
        frame[:200], "y", features=["x", "z"], max_depth=4, prune="none", positive="b", **options
    )
    later, ones = frame[200:], np.ones(200)
    result, probability = model.evaluate(later), model.predict_proba(later)["b"].to_numpy()
    n = later["times"].to_numpy() if "frequency" in options else ones
    weight = n * (later["w"].to_numpy() if "weight" in options else ones)
    assert list(result.thresholds["threshold"]) == pytest.approx(sorted(set(probability))[::-1])
    check_tables(result, probability, (later["y"] == "b").to_numpy(), weight, n)

    printed = result.details().split("\n\n")[3].splitlines()[1:]
    assert printed[0].split() == ["threshold", "flagged", "precision", "recall", "cost"]
    for line in printed[1::2]:  # each can be typed in, and then does what its line says
        threshold, flagged, _, _, cost, *_ = line.split()
        predicted = model.with_threshold(float(threshold)).predict(later)
        prices = [
            options.get("costs", {}).get(pair, pair[0] != pair[1])
            for pair in zip(later["y"], predicted, strict=True)
        ]
        assert np.average(prices, weights=weight) == pytest.approx(float(cost), rel=1e-3)
        share = np.average(predicted == "b", weights=weight)
        assert share == pytest.approx(float(flagged[:-1]) / 100, abs=1e-3)


def test_an_ensembles_many_cutoffs_are_thinned_and_keep_the_cheapest():
    metrics = pytest.importorskip("sklearn.metrics")
    rng = np.random.default_rng(0)
    features = [sqltree.core.columns.Column(name, "number") for name in "uvw"]
    model = random_ensemble("logistic", n_trees=40, n_splits=9, features=features)
    frame = pd.DataFrame(rng.normal(0, 3, (4000, 3)), columns=list("uvw"))
    probability = model.predict_proba(frame)["b"].to_numpy()
    is_event = rng.random(4000) < probability
    result = model.evaluate(frame.assign(y=np.where(is_event, "b", "a")))
    assert len(result.thresholds) <= 1003 < len(set(probability))
    check_tables(result, probability, is_event, np.ones(4000), np.ones(4000))
    assert list(result.calibration["n"]) == pytest.approx([400] * 10, abs=120)
    false_rate, recall, _ = metrics.roc_curve(is_event, probability, drop_intermediate=False)
    errors = false_rate * (~is_event).mean() + (1 - recall) * is_event.mean()
    assert result.thresholds["cost"].min() == pytest.approx(errors[1:].min())
    assert np.allclose(result.thresholds.eval("cost + saving"), is_event.mean())
    kept = [[0, *result.thresholds[name]] for name in ("false_positive_rate", "recall")]
    assert metrics.auc(*kept) == pytest.approx(result.auc, abs=0.001)


def test_a_threshold_holds_on_every_route_and_is_stored():
    frame = pd.DataFrame({"x": [0] * 10 + [1] * 10, "y": list("bggggggggg" + "bbgggggggg")})
    model = sqltree.train(frame, "y", prune="none").with_threshold(0.9, positive="b")
    model = pickle.loads(pickle.dumps(model.with_threshold(0.2)))
    expected = ["g"] * 10 + ["b"] * 10
    assert model.summary.count("cut-off") == 1
    assert list(model.predict(frame)) == list(model.with_positive("g").predict(frame)) == expected
    with duckdb.connect() as db:
        db.register("rows", frame)
        model.save(db, "m")
        assert list(sqltree.load(db).predict(frame)) == expected
        assert list(db.sql("FROM m_predict('rows')").df()["prediction"]) == expected
        assert list(db.sql(f"SELECT {model.to_sql()} AS y FROM rows").df()["y"]) == expected
    assert model.prune(2).predict_one({"x": 1}) == model.refit(frame).predict_one({"x": 1}) == "b"


def test_an_ensemble_takes_a_threshold():
    model = random_ensemble("softmax")
    frame = frame_for(model, 50)
    shares = model.predict_proba(frame)
    cut = shares["c"].median()
    expected = shares[["a", "b"]].idxmax(axis=1).mask(shares["c"] >= cut, "c")
    assert list(model.with_threshold(cut, positive="c").predict(frame)) == list(expected)
    with pytest.raises(UsageError, match="Name one of several with positive"):
        model.with_threshold(0.2)


@pytest.mark.parametrize("threshold", [-0.1, 20, float("nan"), "0.2", True, None])
def test_a_threshold_must_be_a_probability(threshold):
    with pytest.raises(UsageError, match=r"from 0 to 1, such as 0\.2"):
        random_ensemble("logistic").with_threshold(threshold)


def test_an_evaluation_plots_itself_or_says_why_not(tmp_path):
    frame = labelled(3)
    model = sqltree.train(frame, "y", max_depth=2, prune="none")
    result = model.evaluate(frame, positive="b")
    for kind, title in [("roc", "ROC curve"), ("gains", "Gains"), ("calibration", "Calibration")]:
        result.plot(tmp_path / "chart.svg", kind=kind)
        assert f">{title}<" in (tmp_path / "chart.svg").read_text(encoding="utf-8")
    for other, reason in [
        (model.evaluate(frame), "Name it with positive"),
        (model.evaluate(frame, where="y = 'a'", positive="b"), "No row is of the positive class"),
        (model.evaluate(frame, where="y = 'b'", positive="b"), "needs rows of the other classes"),
        (replace(result, confusion=None, thresholds=None), "the task is regression"),
    ]:
        with pytest.raises(UsageError, match=reason):
            other.plot()
    with pytest.raises(UsageError, match="kind must be one of roc, gains, calibration"):
        result.plot(kind="lift")

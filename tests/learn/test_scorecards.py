"""A scorecard's bands are the plain ones, and its values those of a naive fit to them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from loan_book import LARGEST, declared, loan_book, named
from made_up import statements
from random_ensembles import check_ensemble_routes

import sqltree
from sqltree import DataError, UsageError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")

POWERS = {"squared_error": 0, "poisson": 1, "tweedie": 1.5, "gamma": 2}


def table(n=1500, objective="log_loss"):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(n) * 100, "kind": rng.choice(list("abcd"), n)})
    frame["z"] = np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n))
    score = 1.5 * (frame["x"] > 40) + frame["kind"].isin(["b", "d"]) - (frame["z"] > 0) - 0.5
    draws = {
        "log_loss": rng.logistic(score) > 0,
        "squared_error": rng.normal(1000 + score),
        "gamma": rng.gamma(2, np.exp(score)),
    }
    return frame.assign(y=draws.get(objective, rng.poisson(np.exp(score))) * 1.0)


def scores(card, frame):
    if card.classes:
        shares = card.predict_proba(frame).to_numpy()
        return np.log(shares[:, 1] / shares[:, 0])
    found = card.predict(frame).to_numpy()
    return found if card.options["objective"] == "squared_error" else np.log(found)


def leaves(card, frame):
    return [card.tree(tree).apply(frame).to_numpy() for tree in range(card.n_trees)]


def cuts(card):
    found = card.nodes.query("operator == '<='")
    return {name: sorted(own["threshold"]) for name, own in found.groupby("feature")}


def n_steps(card):
    return (~card.nodes["is_leaf"]).sum()


def naive_scores(design, y, weights, objective, l2=0.0):
    """Newton's method on all rows. Column 0 is the intercept, which has no ridge."""
    power, values = POWERS.get(objective), np.zeros(design.shape[1])
    for _ in range(200):
        score = design @ values
        mean = {None: 1 / (1 + np.exp(-score)), 0: score}.get(power, np.exp(score.clip(max=50)))
        slope = mean * (1 - mean) if power is None else mean if power else np.ones(len(y))
        variance = slope if power is None else mean**power
        ridges = np.r_[0, l2 / np.maximum(np.abs(values[1:]) / 0.3, 1)]
        g = design.T @ (weights * (y - mean) * slope / variance) - ridges * values
        h = (design.T * weights * slope**2 / variance) @ design + np.diag(ridges)
        values += np.linalg.solve(h, g) / 2
    return design @ values


@pytest.mark.parametrize("objective", ["log_loss", *POWERS])
def test_without_a_ridge_it_is_the_naive_fit_to_its_bands(objective):
    frame = table(600, objective)
    frame["w"] = np.random.default_rng(1).choice([0.5, 1, 3], len(frame))
    card = sqltree.scorecard(frame, "y", objective=objective, weight="w", l2=0, steps=6)
    bands = leaves(card, frame)
    columns = [own == leaf for own in bands for leaf in np.unique(own)[1:]]
    design = np.column_stack([np.ones(len(frame)), *columns])
    expected = naive_scores(design, frame["y"].to_numpy(), frame["w"].to_numpy(), objective)
    assert 3 <= len(columns) == n_steps(card) <= 6
    np.testing.assert_allclose(scores(card, frame), expected, atol=2e-4)

    for tree, own in zip(card._fit.predictor.trees, bands, strict=True):
        added = [tree.nodes[leaf].values[0] for leaf in own]
        assert np.average(added, weights=frame["w"]) == pytest.approx(0, abs=1e-7)
        for leaf, rows in frame.groupby(own):
            stats, mean = tree.nodes[leaf].stats, np.average(rows["y"], weights=rows["w"])
            found = stats.n, stats.weight, stats.mean
            assert found == pytest.approx((len(rows), rows["w"].sum(), mean))


def test_by_default_it_is_the_naive_fit_with_a_ridge_on_each_step():
    frame = table().drop(columns="kind")
    card = sqltree.scorecard(frame, "y")
    filled = frame.fillna(frame.median())
    steps = [filled[name] > cut for name, own in cuts(card).items() for cut in own if cut < np.inf]
    design = np.column_stack([np.ones(len(frame)), frame["z"].isna(), *steps])
    expected = naive_scores(design, frame["y"].to_numpy(), 1.0, "log_loss", card.options["l2"])
    assert card.options["l2"] > 1
    np.testing.assert_allclose(scores(card, frame), expected, atol=1e-4)


def test_it_finds_the_true_bands_in_few_statements_and_every_route_agrees():
    frame = table(4000, "squared_error")
    with statements() as seen:
        card = sqltree.scorecard(frame, "y")
    assert cuts(card) == {"x": [40], "z": [0]}
    assert sorted(map(list, card.nodes["categories"].dropna())) == [["a", "c"], ["b", "d"]]
    assert "chose 4 steps of at most 40, on 3 features" in card.summary
    assert card.importance.idxmax() == "x"
    assert sum("AS hessian" in sql for sql in seen) <= 9
    check_ensemble_routes(
        card, frame[:40].drop(columns="y").replace({np.nan: None}).to_dict("records")
    )


def test_one_card_whatever_the_order_threads_or_counting():
    frame = table(300)
    counts = np.random.default_rng(2).integers(1, 3, len(frame))
    repeated = frame.loc[frame.index.repeat(counts)].sample(frac=1, random_state=0)
    one = sqltree.scorecard(frame.assign(n=counts), "y", frequency="n", threads=1)
    other = sqltree.scorecard(repeated, "y", threads=2)
    assert n_steps(one) > 1
    pd.testing.assert_frame_equal(one.nodes, other.nodes, rtol=1e-6)


def test_dates_are_cut_at_the_turn_of_a_month():
    days = pd.Series(pd.date_range("2020-01-01", periods=1500))
    frame = pd.DataFrame({"day": days.dt.date, "y": (days >= "2022-03-01") * 2.5})
    card = sqltree.scorecard(frame, "y", task="regression")
    assert card.nodes["condition"].dropna().tolist() == ["day <= 2022-02-28", "day > 2022-02-28"]


def test_a_cut_does_not_part_a_32_bit_float_from_its_own_digits():
    frame = pd.DataFrame({"x": np.arange(200) % 10 / 10}).assign(y=lambda rows: rows["x"] > 0.55)
    card = sqltree.scorecard(frame.astype({"x": "float32"}).query("x < 0.45 or x > 0.55"), "y")
    assert cuts(card) == {"x": [0.5]}
    card = sqltree.scorecard(
        frame.assign(x=(frame["x"] + 0.05 * (frame["x"] < 0.55)).astype("float32")), "y"
    )
    assert 0.55 < cuts(card)["x"][0] < 0.6


@pytest.mark.parametrize(("objective", "slope"), [("poisson", 1.5), ("gamma", 3)])
def test_means_that_span_many_powers_of_ten_are_learnt(objective, slope):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=800)})
    mean = np.exp(slope * frame["x"])
    frame["y"] = rng.poisson(mean) * 1.0 if objective == "poisson" else rng.gamma(2, mean / 2)
    card = sqltree.scorecard(frame, "y", objective=objective)
    assert np.median(np.abs(np.log(card.predict(frame) / mean))[mean > 1]) < 0.35


def test_what_training_never_saw_goes_to_the_most_neutral_band():
    frame = pd.DataFrame({"kind": list("aaabcc") * 40})
    card = sqltree.scorecard(frame.assign(y=frame["kind"].map({"a": 0.5, "b": 4, "c": 9})), "y")
    found = card.predict(pd.DataFrame({"kind": ["b", "new", None]}))
    assert found.tolist() == pytest.approx([4] * 3, abs=0.01)


@pytest.mark.parametrize(("n", "n_amid"), [(6000, 25), (140_000, 150)])
def test_a_rare_but_decisive_value_gets_a_band_and_nothing_else_so_small(n, n_amid):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=n), "amount": rng.random(n) * 100})
    frame["flag"] = np.arange(n) < 25
    frame.loc[25 : 24 + n_amid, "amount"] = 37.25
    frame["y"] = (rng.logistic(frame["x"] - 3) > 0) | (frame.index < 25 + n_amid)
    card = sqltree.scorecard(frame, "y", steps=8)
    assert card.predict_proba(frame[:50])[True].groupby(frame["flag"]).mean().min() > 0.7
    sizes = card.nodes.query("is_leaf")["n"]
    assert sizes.sum() == 3 * n
    assert sorted(sizes[sizes < n / 100]) == pytest.approx([25, n_amid], rel=0.1)


def test_thirty_rows_are_enough_and_repeated_noise_is_not():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 3)), columns=["a", "b", "c"])
    card = sqltree.scorecard(frame[:30].assign(y=frame["a"] > 0), "y")
    assert np.mean(card.predict(frame) == (frame["a"] > 0)) > 0.9
    noise = pd.concat([frame.assign(y=rng.normal(size=150))] * 5)
    card = sqltree.scorecard(noise, "y")
    assert "chose no step" in card.summary
    assert card.predict(frame).tolist() == pytest.approx([noise["y"].mean()] * 150)


def test_a_mistyped_target_spoils_no_band():
    frame = table(600, "squared_error")
    spoilt = frame.assign(y=frame["y"].mask(frame.index == 0, 1e9))
    with pytest.warns(sqltree.SqltreeWarning, match="1 outlier"):
        card = sqltree.scorecard(spoilt, "y", steps=4)
    assert card.evaluate(frame).rmse < 1.1


@pytest.mark.parametrize("positive", [0.0, 1.0])
def test_monotonic_holds_against_the_data(positive):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": np.linspace(0, 15, 1200)})
    frame["y"] = 1.0 * (rng.logistic(2 * np.sin(frame["x"]) + frame["x"] / 4 - 2) > 0)
    rule = {"monotonic": {"x": 1 if positive else -1}, "positive": positive}
    card = sqltree.scorecard(frame, "y", min_samples_leaf=0.1, **rule)
    rises = np.diff(scores(card, frame))
    assert rises.min() == 0 and np.count_nonzero(rises) >= 2
    assert card.nodes["n"].min() >= 120


def test_an_exposure_gives_rates_and_priors_the_population():
    frame = table(600, "poisson").assign(years=lambda rows: 1 + rows.index % 3)
    card = sqltree.scorecard(frame, "y", exposure="years", steps=2)
    rate = frame["y"].sum() / frame["years"].sum()
    assert card._fit.predictor.trees[0].nodes[0].stats.mean == pytest.approx(rate)
    assert card.predict(frame).sum() == pytest.approx(frame["y"].sum(), rel=1e-5)

    frame = table(600)
    card = sqltree.scorecard(frame, "y", priors={0.0: 0.95, 1.0: 0.05}, steps=2)
    by_class = card.predict_proba(frame)[1.0].groupby(frame["y"]).mean()
    assert n_steps(card) == 2
    assert by_class @ [0.95, 0.05] == pytest.approx(0.05, rel=1e-4)


def test_the_rows_that_judge_decide_the_size():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": np.arange(600) % 30, "when": np.arange(600)})
    frame["name"], frame["x"] = "s" + frame["shop"].astype(str), rng.choice([-1, 1], 600)
    frame["y"] = frame["x"] * np.where(frame["when"] < 480, 1, -1) + rng.normal(size=600) / 3
    early, late, given = frame[:480], frame[480:], {"features": ["x"]}
    assert n_steps(sqltree.scorecard(frame, "y", folds="shop", **given)) == 1
    assert n_steps(sqltree.scorecard(frame, "y", time="when", **given)) == 0
    assert n_steps(sqltree.scorecard(early, "y", validation=late, **given)) == 0
    shared = sqltree.scorecard(frame, "y", validation=0.3, **given)
    assert shared.nodes["n"].tolist()[0] == 600 == shared.nodes["n"][1:].sum()


@pytest.mark.parametrize("options", [{}, {"validation": 0.2}])
def test_a_drift_in_level_does_not_favour_the_constant(options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"when": np.arange(600), "x": np.tile([0, 1], 300)})
    frame["y"] = frame["x"] + 5 * (frame["when"] >= 480) + rng.normal(size=600) / 3
    assert n_steps(sqltree.scorecard(frame, "y", time="when", **options)) == 1


def test_related_tables_give_features():
    tables = loan_book()
    card = sqltree.scorecard(declared(*tables), "y", steps=5)
    assert LARGEST in cuts(card)
    assert card.evaluate(named(*tables)).auc > 0.9
    name = LARGEST.replace("max", "sum", 1)
    bands = sqltree.scorecard(declared(*tables), "y", features=[name], steps=1).table["band"]
    assert [band.split()[0] for band in bands] == ["up", "over"]
    assert not bands.str.contains("missing").any()


@pytest.mark.parametrize(
    ("target", "options", "error", "message"),
    [
        ("kind", {}, UsageError, "4 classes. Make a target of one class against the rest"),
        ("x", {"objective": "quantile"}, UsageError, "Use boost"),
        ("x", {"quantile": 0.9}, UsageError, "quantile cannot be used with scorecard"),
        ("x", {"max_depth": 2}, UsageError, "its steps"),
        ("x", {"scale": (500, 10, 20)}, UsageError, "scale needs classes"),
        ("y", {"scale": (600, 0, 20)}, UsageError, "three numbers"),
        ("y", {"steps": -1}, UsageError, "from 0 to 500"),
        ("y", {"validation": 1e-5}, DataError, "No row is held out"),
        ("y", {"validation": 0.99999}, DataError, "no row to learn from"),
    ],
)
def test_what_is_refused(target, options, error, message):
    with pytest.raises(error, match=message):
        sqltree.scorecard(table(40), target, **options)


def test_a_common_word_as_the_event_is_pointed_out():
    rows = np.arange(200)
    frame = pd.DataFrame({"late": rows % 2, "y": np.where(rows % 4 == 1, "bad", "good")})
    with pytest.warns(sqltree.SqltreeWarning, match="give positive='bad'"):
        assert str(sqltree.scorecard(frame, "y")).startswith("Scorecard for y = good")
    with warnings.catch_warnings(action="error"):
        on_time, late = sqltree.scorecard(frame, "y", positive="bad").points(frame.head(2))
    assert late < on_time

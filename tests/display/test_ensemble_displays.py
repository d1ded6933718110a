import html
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from random_ensembles import KINDS, ensemble_of, frame_for, from_sklearn, random_ensemble
from report_page import Page

import sqltree
from sqltree.assess.dependence import dependence
from sqltree.core.predictor import Predictor
from sqltree.drawing.shapes import RULE


def words(picture):
    return re.findall(r">([^<]+)</text>", str(picture))


def test_partial_dependence_is_scikit_learns():
    inspection = pytest.importorskip("sklearn.inspection")
    from sklearn.ensemble import RandomForestRegressor

    rng = np.random.default_rng(0)
    cells = rng.normal(size=(300, 3))
    target = cells[:, 0] * cells[:, 1] + np.sin(2 * cells[:, 0])
    forest = RandomForestRegressor(5, max_depth=5, random_state=0).fit(cells, target)
    predictor = Predictor.averaging([from_sklearn(tree, "abc") for tree in forest.estimators_])
    expected = inspection.partial_dependence(forest, cells, [0], method="recursion")
    curve = dependence(ensemble_of(predictor)._fit, 0)
    found = curve.outputs[np.searchsorted(curve.edges, expected["grid_values"][0])]
    assert found[:, 0] == pytest.approx(expected["average"][0])
    assert "Dependence on a" in words(ensemble_of(predictor).plot(feature="a"))


def test_on_a_full_grid_partial_dependence_is_the_mean_prediction():
    index = pd.MultiIndex.from_product(
        [list("pqr"), [0, 1, 2, None], range(3)], names=["kind", "x", "z"]
    )
    frame = index.to_frame(index=False)
    frame["y"] = np.random.default_rng(0).choice(list("abc"), len(frame))
    model = sqltree.train(frame, "y", prune="none", max_depth=4)
    for feature, values in enumerate([list("pqr"), [0, 1, 2, np.nan]]):
        name = model.features[feature]
        means = [model.predict_proba(frame.assign(**{name: value})).mean() for value in values]
        curve = dependence(model._fit, feature)
        places = [*np.searchsorted(curve.edges, values[:-1]), -1] if feature else range(3)
        assert curve.outputs[places] == pytest.approx(np.array(means))
    bars = words(model.plot(kind="dependence", feature="kind", positive="c"))
    share = model.predict_proba(frame.assign(kind="q"))["c"].mean()
    height, size = bars[bars.index("q") + 1].split("% ", 1)
    assert float(height) == pytest.approx(100 * share, abs=0.051)
    assert size == "(33.3% of rows)"


def test_boosted_dependence_has_the_level_of_a_rare_event_its_rows_and_its_missing_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"score": rng.uniform(0, 60, 3000), "other": rng.normal(size=3000)})
    frame.loc[:1, "score"], frame.loc[2:301, "score"] = 150, np.nan
    odds = np.exp(-5.5 + 2 * frame["other"] + frame["score"].fillna(120) / 40)
    frame["y"] = (rng.random(3000) < odds / (1 + odds)) | (frame["score"] > 100)
    model = sqltree.boost(frame, "y", trees=8, max_depth=2, learning_rate=0.4)
    curve = dependence(model._fit, 0)
    for value, place in ((30, np.searchsorted(curve.edges, 30)), (np.nan, -1)):
        mean = model.predict_proba(frame.assign(score=value))[True].mean()
        assert curve.outputs[place, 1] == pytest.approx(mean, rel=0.4)  # the mean score gives half

    picture = model.plot(feature="score")
    assert {"missing", "10%", "rows"} <= set(words(picture))
    bars = re.findall(rf'<rect [^>]*height="([\d.]+)" fill="{RULE}"', str(picture))
    assert float(bars[-1]) < float(bars[1]) / 100
    assert str(picture).count('rx="4"') == 1


def test_the_dependence_on_an_ordinal_feature_names_its_levels_in_order():
    frame = pd.DataFrame({"size": ["S", "M", "L"], "y": [1.5, 2.5, 9.5]})
    model = sqltree.train(frame, "y", ordinal={"size": ["S", "M", "L"]}, prune="none")
    assert words(model.plot(kind="dependence"))[-5:] == ["S", "M", "L", "rows", "size"]


def test_a_boosted_tree_says_what_its_values_add_to():
    model = random_ensemble("softmax")
    tree = model.tree(4)
    heading, _, *lines = str(tree).splitlines()
    assert heading == "Tree 4 of 6. Its values add to the score of 'b'."
    steps = [re.search(r"\d +→ ([-+]\S+)$", line) for line in lines if "→" in line]
    values = tree.rules.query("n > 0")["value"]
    assert sorted(float(step[1]) for step in steps) == pytest.approx(sorted(values), rel=0.01)
    assert "Its values add to the score of &#x27;b&#x27;." in words(tree.plot())
    assert str(model.plot(tree=4)) == str(tree.plot())


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_boosted_trees_speak_of_the_positive_class_and_are_not_judged_alone(positive, tmp_path):
    frame = pd.DataFrame({"x": range(60), "y": ["bad"] * 20 + ["good"] * 40})
    model = sqltree.boost(frame, "y", trees=2, max_depth=1, positive=positive)
    assert f"the log-odds of '{positive}'" in model.tree(1).summary
    odds = (chances := model.predict_proba(frame)[positive]) / (1 - chances)
    baseline = np.log(odds) - model.tree(0).predict(frame) - model.tree(1).predict(frame)
    assert baseline.to_numpy() == pytest.approx(np.log(0.5 if positive == "bad" else 2))
    page = Page(model, tmp_path / "report.html")
    assert page.texts("option", "which-tree")[1] == f"Tree 1: round 2, {positive}"

    tree, numbered = model.tree(1), frame.assign(y=1.0)
    for judge in (partial(tree.report, tmp_path / "one.html"), tree.evaluate, tree.check_leaves):
        with pytest.raises(sqltree.UsageError, match="steps to add to a score, not predictions"):
            judge(numbered)
    assert not (tmp_path / "one.html").exists()


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        (range(1905, 2016, 10), ["1900", "1920", "1940", "1960", "1980", "2000", "2020"]),
        ([0, 1, 2], ["0", "1", "2"]),
        ([0.0, 1.0, 2.0], ["0", "1", "2"]),
        (pd.date_range("2024-02-11", periods=6, freq="30D"), ["2024-02", "2024-04", "2024-06"]),
        (pd.date_range("2011-05-06", periods=6, freq="400D").date, ["2011", "2014", "2017"]),
    ],
)
def test_axes_are_written_as_a_person_would(values, ticks):
    frame = pd.DataFrame({"x": values, "y": 100.5 + 100 * np.arange(len(values))})
    said = words(sqltree.train(frame, "y", prune="none").plot(kind="dependence"))
    assert set(ticks) <= set(said)
    assert not any("." in text for text in said)


@pytest.mark.parametrize(
    ("start", "step", "edge"), [(5e8, 1e6, r"5\d\d,\d{3},\d{3}"), (1900, 1, r"19\d\d")]
)
def test_bands_are_written_as_a_person_would(start, step, edge):
    frame = pd.DataFrame({"x": range(90), "y": start + step * np.arange(90.0)})
    model = sqltree.boost(frame, "y", trees=2, max_depth=3, learning_rate=0.5)
    assert re.search(rf"in \({edge}, {edge}\]", model.drift(frame[40:45])["moves"][0])


def test_the_reports_of_trained_ensembles_compare_with_what_training_measured(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=500)})
    frame["y"] = np.where(frame["x"] + rng.normal(size=500) > 1, "bad", "good")
    early, late = frame[:300], frame[300:]

    def scores(model, rows=late):
        page = Page(model, tmp_path / "report.html", rows, positive="bad")
        return page, {row["Measure"]: row for row in page.table("score-table")}

    forest = sqltree.forest(early, "y", trees=5, max_depth=2, oob=True)
    assert scores(forest)[1]["AUC"]["Out of bag"] == f"{forest.oob.auc:.4f}"

    boosted = sqltree.boost(early, "y", trees=2, max_depth=2, validation=late)
    page, table = scores(boosted)
    assert table["Log loss"]["In validation"] == table["Log loss"]["Here"]
    assert page.texts("h2", "verdict")[0] == "No verdict: these seem to be the validation rows"
    shares = late["y"].map(early["y"].value_counts(normalize=True))
    assert table["Log loss"]["Constant model"] == f"{-np.log(shares).mean():.4f}"
    mean_step = float(page.nodes()[0]["title"].removeprefix("Node #0: "))
    assert mean_step == pytest.approx(-boosted.tree(0).predict(early).mean(), rel=0.01)


def test_plot_picks_a_kind_or_says_why_it_cannot():
    boosted, forest = random_ensemble("logistic", n_trees=1), random_ensemble("votes")
    assert words(boosted.plot())[0] == "Feature importance"
    assert {"training", "validation", "this model: 1 round"} < {
        *words(boosted.plot(kind="history"))
    }
    for options, reason in [
        ({"kind": "history"}, "Only boosting keeps one"),
        ({"kind": "pruning"}, "kind must be one of tree, importance, history, dependence"),
        ({"tree": 6}, "numbered from 0 to 5"),
        ({"kind": "importance", "tree": 1}, "tree applies only to kind='tree'"),
        ({"feature": "nothing"}, "no feature 'nothing'"),
    ]:
        with pytest.raises(sqltree.UsageError, match=reason):
            forest.plot(**options)


@pytest.mark.parametrize("kind", KINDS)
def test_the_report_of_each_kind_of_ensemble(kind, tmp_path):
    model = random_ensemble(kind)
    frame = frame_for(model, 60)
    frame["y"] = model.predict(frame)
    page = Page(model, tmp_path / "report.html", frame)
    assert ("Learning curve" in page.charts) == (KINDS[kind][1] is not None)
    assert f"Dependence on {model.importance.idxmax()}" in map(html.unescape, page.charts)
    names = [name.partition(":")[0] for name in page.texts("option", "which-tree")]
    assert names == [f"Tree {k}" for k in range(6)]
    assert page.nodes(5).keys() == set(model.tree(5).nodes.query("weight > 0")["node_id"])
    scores = {row["Measure"]: row["Here"] for row in page.table("score-table")}
    assert scores.get("R²", scores.get("Accuracy")) == "1.0000"
    assert page.table("drift-table")[0]["PSI"] == f"{model.drift(frame)['psi'][0]:.4f}"
    assert not re.search(
        r"\bnan\b|\binf\b", "".join(re.findall("<svg.*?</svg>", page.source, re.S))
    )


def test_the_page_of_a_huge_ensemble_holds_the_top_of_each_tree(tmp_path):
    predictor = random_ensemble("identity", n_trees=1, n_splits=2000)._fit.predictor
    model = ensemble_of(replace(predictor, trees=predictor.trees * 8))
    page = Page(model, tmp_path / "report.html")
    assert len(page.nodes(7)) < 8_000 / 8 < len(predictor.trees[0].nodes)
    assert "the top of each tree" in page.source

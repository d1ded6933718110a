"""Several methods on the same folds."""

import json
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import DataError, UsageError
from sqltree.cli import main

STUMP = partial(sqltree.train, max_depth=1, prune="none")
BOOST = partial(sqltree.boost, trees=2, max_depth=2)


def table(n=240):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=n), "kind": rng.choice(list("abc"), n)})
    frame["y"] = rng.poisson(np.exp(frame["x"] / 2 + (frame["kind"] == "b"))).astype(float)
    return frame.assign(part=np.arange(n) % 3, w=rng.choice([0.5, 1, 2], n))


def by_hand(frame, method, sides, predict=lambda model, rows: model.predict(rows)):
    """Each held-out row's prediction."""
    found = [
        pd.Series(np.asarray(predict(method(frame[learnt], "y"), frame[held])), frame.index[held])
        for learnt, held in sides
    ]
    return pd.concat(found).sort_index()


def test_the_figures_are_those_of_models_trained_fold_by_fold():
    frame, options = table(), {"features": ["x", "kind"], "weight": "w", "task": "regression"}
    methods = {"stump": STUMP, "boost": BOOST, "no x": partial(STUMP, features=["kind"])}
    found = sqltree.compare(frame, "y", methods, folds="part", **options)
    sides = [(frame["part"] != part, frame["part"] == part) for part in range(3)]
    errors = {
        name: frame["y"] - by_hand(frame, partial(own, **options | own.keywords), sides)
        for name, own in methods.items()
    }
    mean = partial(np.average, weights=frame["w"])
    best = errors[found["loss"].idxmin()]
    assert list(found) == ["loss", "loss_se", "rmse", "mae", "r2", "seconds"]
    for name, error in errors.items():
        gaps = error**2 - best**2
        shares = frame["w"] * (gaps - mean(gaps)) / frame["w"].sum()
        by_part = shares.groupby(frame["part"]).sum()
        se = max(each.std() * np.sqrt(len(each)) for each in (shares, by_part))
        r2 = 1 - mean(error**2) / mean((frame["y"] - mean(frame["y"])) ** 2)
        expected = [mean(error**2), se, mean(error**2) ** 0.5, mean(abs(error)), r2]
        np.testing.assert_allclose(found.loc[name][:5], expected, rtol=1e-7)


def test_classes_are_judged_forward_in_time():
    metrics = pytest.importorskip("sklearn.metrics")
    frame = table().assign(y=lambda rows: np.where(rows["y"] > 1, "yes", "no")).drop(columns="w")
    found = sqltree.compare(frame, "y", {"c": "constant", "stump": STUMP}, time="part", folds=2)
    sides = [(frame["part"] < part, frame["part"] == part) for part in (1, 2)]
    stump = partial(STUMP, exclude=["part"])
    p = by_hand(frame, stump, sides, lambda model, rows: model.predict_proba(rows)["yes"])
    y = frame["y"][p.index] == "yes"
    aucs = [metrics.roc_auc_score(y[held], p[held]) for _, held in sides]
    expected = [
        metrics.log_loss(y, p),
        np.mean(y == (p > 0.5)),
        np.mean(aucs),
        np.mean((y - p) ** 2),
    ]
    np.testing.assert_allclose(found.loc["stump", ["loss", "accuracy", "auc", "brier"]], expected)
    assert found.loc["c", "auc"] == 0.5
    assert "later rows, by 'part'" in found.attrs["summary"]


def test_the_random_folds_are_those_of_train_and_keep_copies_together():
    frame = table()[["x", "y"]]
    models, options = {"c": "constant", "stump": STUMP}, {"task": "regression", "folds": 3}
    once, often = (sqltree.compare(pd.concat([frame] * n), "y", models, **options) for n in (1, 4))
    pd.testing.assert_frame_equal(once.iloc[:, :-1], often.iloc[:, :-1])
    root = sqltree.train(frame, "y", max_depth=0, **options).pruning_table
    assert once.loc["c", "loss"] == pytest.approx(root["validated_error"][0])


def test_an_exposure_is_judged_as_evaluate_judges_it():
    frame = table()
    found = sqltree.compare(frame, "y", {"stump": STUMP}, folds="part", exposure="w")
    held = [rows for _, rows in frame.groupby("part")]
    models = [STUMP(frame.drop(rows.index), "y", exposure="w", exclude=["part"]) for rows in held]
    scores = [model.evaluate(rows) for model, rows in zip(models, held, strict=True)]
    loss = np.average([each.loss for each in scores], weights=[rows["w"].sum() for rows in held])
    assert found.attrs["loss_name"] == "poisson_deviance"
    assert found.loc["stump", "loss"] == pytest.approx(loss)
    assert found.loc["stump", "mae"] == pytest.approx(np.mean([each.mae for each in scores]))


def test_a_tree_is_left_out_for_a_quantile():
    frame = table().assign(y=lambda rows: rows["y"] + rows["x"])
    with pytest.warns(sqltree.SqltreeWarning, match="'(tree|scorecard)' is left out: it predicts"):
        found = sqltree.compare(frame, "y", folds="part", quantile=0.9, trees=2, max_depth=2)
    misses = pd.concat(
        rows["y"] - np.quantile(frame["y"].drop(rows.index), 0.9, method="inverted_cdf")
        for _, rows in frame.groupby("part")
    )
    assert list(found.index) == ["constant", "boost"]
    assert found.loc["constant", "loss"] == pytest.approx(np.mean(misses * (0.9 - (misses < 0))))
    assert found.loc["constant", "coverage"] == pytest.approx(np.mean(misses <= 0))


def test_a_scorecard_is_that_of_each_fold():
    frame, card = table(), partial(sqltree.scorecard, steps=2, exclude=["w"], task="regression")
    found = sqltree.compare(frame, "y", {"card": card}, folds="part")
    sides = [(frame["part"] != part, frame["part"] == part) for part in range(3)]
    errors = frame["y"] - by_hand(frame, partial(card, folds="part"), sides)
    assert found.loc["card", "loss"] == pytest.approx(np.mean(errors**2))


def test_a_scorecard_is_left_out_for_three_classes():
    with pytest.warns(sqltree.SqltreeWarning, match="'scorecard' is left out: it takes two"):
        found = sqltree.compare(table(60), "kind", folds=2, trees=1, max_depth=1)
    assert list(found.index) == ["constant", "tree", "boost"]
    with pytest.raises(UsageError, match=r"'scorecard': .*'kind' has 3 classes"):
        sqltree.compare(table(60), "kind", ["tree", "scorecard"])


def test_the_source_is_read_once_and_nothing_is_left_behind():
    with duckdb.connect() as connection:
        connection.from_df(table()[["x", "y"]]).create("t")
        connection.execute("CREATE SEQUENCE reads")
        source = sqltree.query("FROM t WHERE nextval('reads') > 0", connection)
        sqltree.compare(source, "y", {"a": STUMP, "b": BOOST}, folds=2)
        assert connection.execute("SELECT currval('reads')").fetchall() == [(240,)]
        assert connection.execute("SHOW TABLES").fetchall() == [("t",)]


def test_the_command_compares_the_default_models(tmp_path, capsys):
    table(90).to_csv(path := tmp_path / "rows.csv", index=False)
    flags = "--target y --task regression --folds 2 --max-depth 1 --trees 1 --steps 1 --progress"
    assert main(["compare", str(path), *flags.split(), "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert [row["model"] for row in json.loads(out)] == ["constant", "tree", "scorecard", "boost"]
    assert "boost, fold 2 of 2" in err
    assert "held out at random. The loss is squared error, over 2 folds." in err


@pytest.mark.parametrize(
    ("models", "options", "error", "message"),
    [
        (["tre"], {}, UsageError, "Did you mean 'tree'"),
        ([sqltree.train], {}, UsageError, "must map names"),
        ({"a": len}, {}, UsageError, "Give sqltree.train"),
        (["constant"], {}, UsageError, "no model to compare"),
        (["tree"], {"trees": 3}, UsageError, "has a use for trees"),
        (["tree"], {"quantile": 0.5}, UsageError, "'tree' does not apply"),
        ({"a": partial(STUMP, weight="w")}, {}, UsageError, "Give it to compare"),
        ({"a": STUMP, "b": partial(BOOST, quantile=0.5)}, {}, UsageError, "no one loss"),
        ({"a": partial(STUMP, features=["x"])}, {"exclude": ["x"]}, UsageError, "'a'.*'x'"),
        ({"a": partial(BOOST, objective="gamma")}, {}, DataError, "above 0"),
        (None, {"folds": 1}, UsageError, "folds"),
        (None, {"folds": "prat"}, DataError, "For folds, give"),
    ],
)
def test_what_cannot_be_compared(models, options, error, message):
    with pytest.raises(error, match=message):
        sqltree.compare(table(30), "y", models, **options)

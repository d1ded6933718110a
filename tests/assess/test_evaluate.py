import json

import numpy as np
import pandas as pd
import pytest
from labelled_frames import frame, grown
from pytest import approx

import sqltree
from sqltree.core.errors import DataError, SqltreeWarning, UsageError

metrics = pytest.importorskip("sklearn.metrics")


@pytest.fixture(scope="module")
def model():
    return grown(frame(0))


@pytest.fixture(scope="module")
def weighted():
    return grown(frame(0), weight="w")


@pytest.mark.parametrize("target", ["two", "three"])
@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "w", "frequency": "times"}, {"algorithm": "c45"}, {"class_weight": "balanced"}],
    ids=str,
)
def test_classification_matches_scikit_learn(target, options):
    model = grown(frame(0, target, holes=0.1), **options)
    new = frame(1, target, holes=0.1)
    result = model.evaluate(new)
    predicted, proba = model.predict(new), model.predict_proba(new)
    weights = {"sample_weight": new.w * new.times if "weight" in options else None}
    scores = proba.iloc[:, 1] if target == "two" else proba
    assert result.n == (new.times.sum() if "frequency" in options else len(new))
    assert result.accuracy == approx(metrics.accuracy_score(new.y, predicted, **weights))
    assert result.expected_cost == approx(1 - result.accuracy)
    assert result.log_loss == approx(metrics.log_loss(new.y, proba, **weights))
    assert result.auc == approx(metrics.roc_auc_score(new.y, scores, multi_class="ovr", **weights))
    assert result.brier == approx(metrics.brier_score_loss(new.y, proba, **weights))
    assert result.confusion.to_numpy() == approx(
        metrics.confusion_matrix(new.y, predicted, **weights)
    )
    for name, score in ("precision", metrics.precision_score), ("recall", metrics.recall_score):
        expected = score(new.y, predicted, average=None, **weights)
        assert result[name] == approx(dict(zip(model.classes, expected, strict=True)))


@pytest.mark.parametrize(("target", "positive"), [("two", "bad"), ("two", "good"), ("three", "b")])
def test_ranking_speaks_of_the_positive_class(target, positive):
    from scipy.stats import ks_2samp

    model, new = grown(frame(0, target), positive=positive), frame(1, target)
    score, hit = model.predict_proba(new)[positive], new.y == positive
    result = model.evaluate(new)
    assert result == grown(frame(0, target)).evaluate(new, positive=positive)
    assert result.positive == positive
    assert result.auc == approx(metrics.roc_auc_score(hit, score))
    assert result.ks == approx(ks_2samp(score[hit], score[~hit]).statistic)
    ranked = pd.DataFrame({"score": score, "rate": hit.groupby(score).transform("mean")})
    tenths = ranked.sort_values("score", ascending=False).groupby(np.arange(600) // 60)
    assert list(result.gains.decile) == list(range(1, 11))
    assert list(result.gains.min_probability) == approx(list(tenths.score.min()))
    assert list(result.gains.rate) == approx(list(tenths.rate.mean()))
    assert list(result.gains.lift) == approx(list(tenths.rate.mean() / hit.mean()))
    assert list(result.gains.captured) == approx(list(tenths.rate.sum().cumsum() / hit.sum()))


def test_expected_cost_uses_the_loss_matrix():
    model, new = grown(frame(0), costs={("bad", "good"): 7}), frame(1)
    wrong = model.predict(new) != new.y
    result = model.evaluate(new)
    assert result.expected_cost == approx((wrong * np.where(new.y == "bad", 7, 1)).mean())
    assert "expected cost" in str(result)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(("trained_shift", "shift"), [(0, 0), (1e9, 1e9), (0, 1e9)])
def test_regression_matches_scikit_learn_however_shifted(weight, trained_shift, shift):
    old, new = frame(0, "number"), frame(1, "number")
    old["y"] += trained_shift
    new["y"] += shift
    model = grown(old, weight=weight)
    result, predicted = model.evaluate(new), model.predict(new)
    weights = {"sample_weight": new.get(weight)}
    assert result.rmse == approx(metrics.root_mean_squared_error(new.y, predicted, **weights))
    assert result.mae == approx(metrics.mean_absolute_error(new.y, predicted, **weights))
    assert result.r2 == approx(metrics.r2_score(new.y, predicted, **weights))
    assert list(result) == ["n", "n_without_target", "rmse", "mae", "r2", "loss", "loss_name"]


def test_scores_that_the_rows_leave_undefined_are_absent(model):
    result = model.evaluate(frame(1), where="y = 'good'")
    assert (result.auc, result.ks, result.recall["bad"]) == (None, None, None)
    with pytest.raises(KeyError):
        result["auc"]
    constant = frame(1, "number").assign(y=0.1)
    assert grown(frame(0, "number")).evaluate(constant).r2 is None


def test_where_picks_rows_and_the_training_filter_is_not_run_again():
    model, new = grown(frame(0), where="month = 1"), frame(1)
    assert model.evaluate(new).n == 600
    assert model.evaluate(new, where="month = 3") == model.evaluate(new[new.month == 3])


@pytest.mark.parametrize("target", ["two", "number"])
def test_rows_without_a_target_are_reported(target):
    model, new = grown(frame(0, target)), frame(1, target)
    new.loc[:6, "y"] = None
    with pytest.warns(SqltreeWarning, match="Left out 7 rows"):
        result = model.evaluate(new)
    assert (result.n, result.n_without_target) == (593, 7)
    complete = model.evaluate(new[7:])
    for name in "auc", "log_loss", "rmse", "r2":
        assert result.get(name) == approx(complete.get(name))


def test_an_unseen_label_counts_as_wrong(model):
    new = frame(1)
    new.loc[:9, "y"] = "O'Other"
    with pytest.warns(SqltreeWarning, match="never saw the label of 10 rows"):
        result = model.evaluate(new)
    proba = model.predict_proba(new)
    assert result.accuracy == approx((model.predict(new) == new.y).mean())
    assert result.auc == approx(metrics.roc_auc_score(new.y == "good", proba.good))
    assert result.confusion.sum(axis=1).to_dict() == new.y.value_counts().to_dict()
    assert (result.recall["O'Other"], result.precision["O'Other"]) == (0, None)


def test_a_source_without_the_weights_counts_rows_alike(weighted):
    model, new = weighted, frame(1)
    with pytest.warns(SqltreeWarning, match="no weight column 'w'"):
        assert model.evaluate(new.drop(columns="w")) == model.evaluate(new.assign(w=1.0))


@pytest.mark.filterwarnings("ignore::sqltree.SqltreeWarning")
@pytest.mark.parametrize("method", ["evaluate", "check_leaves"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data.drop(columns="y"), "no column 'y'"),
        (lambda data: data.assign(y=data.y.str[0]), "classes are 'bad', 'good'"),
        (lambda data: data.assign(w=data.w - 1), "'w' has missing or negative"),
        (lambda data: data.assign(w=data.w.mask(data.x > 1)), "'w' has missing or negative"),
        (lambda data: data.assign(w=0.0), "no rows"),
    ],
)
def test_unusable_rows_are_refused(weighted, method, spoil, message):
    with pytest.raises(DataError, match=message):
        getattr(weighted, method)(spoil(frame(1)))


def test_an_unknown_positive_class_is_refused(model):
    with pytest.raises(UsageError, match="Did you mean 'bad'"):
        model.evaluate(frame(1), positive="badd")


@pytest.mark.parametrize("labels", [[False, True], [3, 2**53 + 1], ["no", "it's"]])
def test_labels_keep_their_type(labels):
    data = pd.DataFrame({"x": [1, 2, 3, 4], "y": np.repeat(labels, 2)})
    result = sqltree.train(data, "y", preset="sklearn").evaluate(data)
    assert result.recall == dict.fromkeys(labels, 1)
    assert {type(label) for label in result.recall} == {type(labels[0])}
    assert json.loads(json.dumps(result.to_dict()))["accuracy"] == 1


def test_the_text_names_every_score():
    data = pd.DataFrame({"x": [1, 1, 1, 1, 2, 2, 2, 2], "y": list("aaabbbbb")})
    result = sqltree.train(data, "y", preset="sklearn").evaluate(data)
    scores = (
        "Scores on 8 rows; the positive class is b.\n"
        "accuracy: 0.8750, AUC: 0.9000, KS: 0.8000, log loss: 0.2812, Brier score: 0.0938\n"
    )
    assert str(result) == (
        f"{scores}For the confusion matrix, gains, cut-offs and calibration: "
        "print(evaluation.details())"
    )
    assert result.details().startswith(
        f"{scores}\nConfusion matrix:\n"
        "actual  total  as a  as b  precision  recall\n"
        "a           3     3     0     0.7500  1.0000\n"
        "b           5     1     4     1.0000  0.8000\n"
    )

"""A balanced sample gives probabilities on the population's scale."""

import numpy as np
import pandas as pd
import pytest

import sqltree

PRIORS = {"bad": 0.05, "good": 0.95}
SAMPLE = pd.DataFrame(
    [("late", "bad")] * 80
    + [("late", "good")] * 10
    + [("prompt", "bad")] * 20
    + [("prompt", "good")] * 90,
    columns=["payer", "y"],
)
POPULATION = pd.concat([SAMPLE, *[SAMPLE[SAMPLE["y"] == "good"]] * 18])
NEW = pd.DataFrame({"payer": ["late", "prompt"]})
BAYES = [0.05 * 0.8 / (0.05 * 0.8 + 0.95 * 0.1), 0.05 * 0.2 / (0.05 * 0.2 + 0.95 * 0.9)]


@pytest.mark.parametrize(
    ("function", "options", "tolerance"),
    [
        (sqltree.train, {}, 1e-12),
        (sqltree.train, {"algorithm": "id3"}, 1e-12),
        (sqltree.train, {"by": "payer"}, 1e-12),
        (sqltree.forest, {"trees": 2, "sample": 1.0}, 1e-12),
        (sqltree.boost, {"trees": 10, "learning_rate": 0.5, "l2": 0}, 0.02),
    ],
)
def test_probabilities_follow_bayes_rule(function, options, tolerance):
    model = function(SAMPLE, "y", priors=PRIORS, **options)
    np.testing.assert_allclose(model.predict_proba(NEW)["bad"], BAYES, rtol=tolerance)
    assert list(model.predict(NEW)) == ["good", "good"]
    assert list(model.with_threshold(0.2, positive="bad").predict(NEW)) == ["bad", "good"]


def test_the_populations_rate_is_shown_first_and_checked_against():
    model = sqltree.train(SAMPLE, "y", priors=PRIORS, positive="bad")
    assert " ".join(str(model).split()).startswith(
        "Shares of y, under the priors rows bad [0] all rows 200 5% "
    )
    leaves = model.check_leaves(POPULATION)
    np.testing.assert_allclose(leaves["rate_train"], leaves["rate"])
    np.testing.assert_allclose(model.refit(POPULATION).predict_proba(NEW)["bad"], BAYES)


@pytest.mark.parametrize(
    ("function", "options"), [(sqltree.train, {}), (sqltree.boost, {"trees": 1})]
)
def test_the_population_has_not_drifted_from_its_sample(function, options):
    model = function(SAMPLE, "y", priors=PRIORS, **options)
    assert model.drift(POPULATION)["psi"][0] == pytest.approx(0, abs=1e-9)
    assert model.drift(SAMPLE)["psi"][0] > 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": {"bad": 0.05}}, "Give every class its share"),
        ({"priors": {"bad": 1}}, "no share for the class 'good'"),
        ({"priors": {"bad": 5, "good": 95}}, "such as 0.05"),
        ({"priors": {"bad": 0.05, "god": 0.95}}, "'god'"),
        ({"priors": PRIORS, "class_weight": "balanced"}, "only one"),
    ],
)
def test_bad_priors_are_refused(options, message):
    with pytest.raises(sqltree.SqltreeError, match=message):
        sqltree.train(SAMPLE, "y", **options)

"""What follows from an option's one declaration."""

import pandas as pd
import pytest

import sqltree
from sqltree.core.options import resolve

ROWS = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})


def test_a_model_lists_the_options_of_its_function():
    model = sqltree.train(ROWS, "y", preset="sklearn")
    assert model.options["smoothing"] is None
    assert "learning_rate" not in model.options


def test_the_docstring_of_train_has_its_options():
    assert "\n- max_depth: Most splits" in sqltree.train.__doc__
    assert "learning_rate" not in sqltree.train.__doc__


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        ("train", {"trees": 5}, "trees cannot be used with train: only forests"),
        ("forest", {"cp": 0.1}, "cp cannot be used with forest: .* not pruned"),
        ("forest", {"learning_rate": 0.1}, "only boosting"),
        ("forest", {"validation": 0.2}, "oob=True"),
        ("forest", {"algorithm": "c45"}, "CART"),
        ("forest", {"max_features": "half"}, "a count, a share up to 1 or 'sqrt'"),
        ("forest", {"trees": 0}, "from 1 to 10000"),
        ("boost", {"oob": True}, "only a forest"),
        ("boost", {"criterion": "gini"}, "its objective"),
        ("boost", {"learning_rate": 0}, "above 0 and at most 1"),
        ("boost", {"sample": 1.5}, "a row count or a share"),
        ("boost", {"quantile": 1}, "below 1"),
        ("boost", {"quantile": 0.9, "objective": "poisson"}, "belongs to objective='quantile'"),
        ("boost", {"quantile": [0.5, 1]}, "below 1"),
        ("boost", {"quantile": []}, "at least one"),
        ("boost", {"power": 2}, "above 1 and below 2"),
        ("boost", {"power": 1.2, "objective": "gamma"}, "belongs to objective='tweedie'"),
        ("boost", {"bins": 1}, "from 2 to 4096"),
        ("forest", {"bins": 64}, "only boosting"),
        ("forest", {"time_limit": 0}, "seconds above 0"),
        ("train", {"time_limit": 5}, "best model so far"),
        ("boost", {"exposure": "e", "quantile": 0.9}, "'tweedie' or 'gamma', not 'quantile'"),
        ("forest", {"exposure": "e", "criterion": "squared_error"}, "needs criterion='poisson'"),
        ("train", {"exposure": "e", "algorithm": "c45"}, "needs CART"),
        ("train", {"exposure": "e", "task": "classification"}, "For classes"),
        ("boost", {"objective": "log_loss", "task": "regression"}, "does not apply to regression"),
        ("boost", {"objective": "poisson", "class_weight": "balanced"}, "needs classes"),
    ],
)
def test_an_option_is_refused_with_the_reason(function, given, message):
    with pytest.raises(sqltree.UsageError, match=message):
        resolve(given, function=function)


def test_a_quantile_implies_its_objective_and_task():
    options = resolve({"quantile": 0.9}, function="boost")
    assert (options.objective, options.task) == ("quantile", "regression")
    assert resolve({"objective": "quantile"}, function="boost").quantile == 0.5


def test_a_list_of_quantiles_is_sorted_and_stays_a_list():
    assert resolve({"quantile": [0.9, 0.1, 0.9]}, function="boost").quantile == (0.1, 0.9)
    assert resolve({"quantile": [0.5]}, function="boost").quantile == (0.5,)


def test_power_implies_tweedie_and_exposure_poisson():
    assert resolve({"power": 1.2, "exposure": "e"}, function="boost").objective == "tweedie"
    assert resolve({"objective": "tweedie"}, function="boost").power == 1.5
    assert resolve({"exposure": "e"}, function="boost").objective == "poisson"
    assert resolve({"exposure": "e"}).criterion == "poisson"

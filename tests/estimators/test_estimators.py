import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import TreeClassifier, TreeRegressor

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"


@pytest.fixture(scope="module")
def penguins():
    frame = pd.read_csv(PENGUINS)
    return frame.drop(columns="species"), frame["species"]


@pytest.fixture
def sklearn():
    return pytest.importorskip("sklearn")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [  # small, to be quick
        TreeClassifier(max_depth=2, ccp_alpha=0.001),
        TreeRegressor(max_depth=2, ccp_alpha=0.001),
        sqltree.ForestClassifier(trees=2, max_depth=2, max_features=1.0, min_gain=0.001),
        sqltree.ForestRegressor(trees=2, max_depth=2, max_features=1.0),
        sqltree.BoostedClassifier(trees=1, max_depth=1, max_features=1.0, learning_rate=1),
        sqltree.BoostedRegressor(trees=1, max_depth=2, max_features=1.0, learning_rate=1),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_check_estimator(sklearn, estimator):
    from sklearn.utils.estimator_checks import check_estimator

    results = check_estimator(estimator)
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert "check_sample_weight_equivalence_on_dense_data" in passed


@pytest.mark.parametrize(
    ("estimator", "function"),
    [(sqltree.ForestClassifier, sqltree.forest), (sqltree.BoostedClassifier, sqltree.boost)],
)
def test_an_estimator_holds_the_ensemble_of_its_function(penguins, estimator, function):
    X, y = penguins
    options = {"trees": 2, "max_depth": 2, "seed": 3}
    fitted = pickle.loads(pickle.dumps(estimator(**options).fit(X, y)))
    model = function(X.assign(species=y), "species", **options)
    np.testing.assert_array_equal(fitted.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(fitted.feature_importances_, model.importance[list(X)])
    with pytest.raises(sqltree.UsageError, match="Invalid parameter 'prune'"):
        fitted.set_params(prune="cv")


def test_a_scorecard_estimator_holds_the_card_of_its_function(sklearn, penguins):
    from sklearn.base import clone

    X, species = penguins
    y, amount = species == "Adelie", species.str.len()
    classifier = clone(sqltree.ScorecardClassifier(steps=2)).fit(X, y)
    card = sqltree.scorecard(X.assign(species=y), "species", steps=2)
    np.testing.assert_array_equal(classifier.predict_proba(X), card.predict_proba(X))
    assert sqltree.ScorecardRegressor(steps=4).fit(X, amount).score(X, amount) > 0.6
    with pytest.raises(ValueError, match="Only binary classification is supported"):
        classifier.fit(X, species)


def test_a_frame_with_text_and_nan_gives_the_tree_of_train(penguins):
    X, y = penguins
    fitted = TreeClassifier().fit(X, y)
    model = sqltree.train(X.assign(species=y), "species")
    assert str(fitted.model_) == str(model)
    assert list(fitted.classes_) == model.classes
    assert list(fitted.feature_names_in_) == list(X)
    assert list(fitted.predict(X[X.columns[::-1]])) == list(model.predict(X))
    assert list(fitted.apply(X.to_numpy())) == list(model.apply(X))
    np.testing.assert_array_equal(fitted.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(fitted.feature_importances_, model.importance[list(X)])
    assert pickle.loads(pickle.dumps(fitted)).score(X, y) == np.mean(model.predict(X) == y)


@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes"],
        ["", "NA"],
        ["10", "9"],
        [False, True],
        [-1.0, 2.0],
        np.array([3, 200], dtype=np.uint8),
        np.array(["2024-01-01", "2025-01-01"], dtype="datetime64[ns]"),
    ],
    ids=str,
)
def test_labels_come_back_as_given(labels):
    X, y = [[0], [1], [2], [3]], np.asarray(labels)[[1, 1, 0, 0]]
    fitted = TreeClassifier(prune="none").fit(X, y)
    assert fitted.predict(X).dtype == y.dtype
    assert list(fitted.predict(X)) == list(y)
    assert fitted.predict_proba(X)[:, 1].tolist() == [1, 1, 0, 0]


def test_a_class_without_weight_keeps_its_column():
    fitted = TreeClassifier(prune="none").fit([[0], [1], [2]], ["a", "b", "c"], [1, 0, 1])
    assert fitted.predict_proba([[0], [2]]).tolist() == [[1, 0, 0], [0, 0, 1]]


def test_whole_weights_equal_repeated_rows_under_validated_pruning(penguins):
    X, y = penguins
    counts = np.random.default_rng(0).integers(0, 4, len(X))
    rows = np.repeat(np.arange(len(X)), counts)
    weighted = TreeClassifier().fit(X, y, sample_weight=counts)
    assert str(weighted.model_) == str(TreeClassifier().fit(X.iloc[rows], y.iloc[rows]).model_)


def test_large_whole_weights_prune_as_none_do():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = X[:, 0] + rng.normal(size=200) > 0
    plain, weighted = (TreeClassifier(max_depth=5).fit(X, y, weight) for weight in (None, 50))
    assert list(weighted.apply(X)) == list(plain.apply(X))


def test_scikit_learn_knows_the_kind_and_that_values_may_be_missing(sklearn):
    from sklearn.base import is_classifier, is_regressor
    from sklearn.feature_selection import SelectFromModel

    assert is_classifier(TreeClassifier()) and is_regressor(TreeRegressor())
    X = np.array([[0, np.nan], [0, 1], [1, 1], [1, np.nan]])
    chosen = SelectFromModel(TreeClassifier(prune="none")).fit_transform(X, [0, 0, 1, 1])
    assert chosen.tolist() == X[:, :1].tolist()


def test_columns_named_like_the_target_or_the_weights_stay_features():
    X = pd.DataFrame({"Y": [0, 0, 1, 1], "sample_weight": [0, 1, 0, 1]}, index=[7, 7, 3, 1])
    fitted = TreeRegressor(max_depth=1, prune="none")
    fitted.fit(X, [0, 1, 10, 12], sample_weight=[0.5, 1.5, 0.75, 0.25])
    assert fitted.predict(X) == pytest.approx([0.75, 0.75, 10.5, 10.5])
    assert list(X) == fitted.model_.features == ["Y", "sample_weight"]


@pytest.mark.parametrize("names", [["a", "a"], ["a", " "]])
def test_names_that_cannot_tell_columns_apart_are_refused(names):
    with pytest.raises(sqltree.DataError, match="blank or repeated"):
        TreeClassifier().fit(pd.DataFrame([[0, 0], [1, 1]], columns=names), [0, 1])


def test_lists_keep_numbers_beside_text():
    X = [[1.0, "a"], [2.0, "b"], [None, "a"], [10.0, "a"], [11.0, "b"]]
    fitted = TreeClassifier(prune="none").fit(X, [0, 0, 0, 1, 1])
    assert fitted.predict([[3, "b"], [9.5, "new"]]).tolist() == [0, 1]


def test_weighted_r2_matches_scikit_learn(sklearn, penguins):
    from sklearn.metrics import r2_score

    X = penguins[0].dropna(subset="body_mass_g")
    X, y, weights = X.drop(columns="body_mass_g"), X["body_mass_g"], np.arange(len(X))
    fitted = TreeRegressor(max_depth=2, prune="none").fit(X, y)
    expected = r2_score(y, fitted.predict(X), sample_weight=weights)
    assert fitted.score(X, y, weights) == pytest.approx(expected)


def test_grid_search_over_a_pipeline(sklearn, penguins):
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import FunctionTransformer

    steps = [("same", FunctionTransformer()), ("tree", TreeClassifier(prune="none"))]
    search = GridSearchCV(Pipeline(steps), {"tree__max_depth": [0, 2]}, cv=2, error_score="raise")
    assert search.fit(*penguins).best_params_ == {"tree__max_depth": 2}
    assert search.best_score_ > 0.85


def test_metadata_routing_delivers_the_weights(sklearn):
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    X, y, weights = np.arange(8.0)[:, None], np.array([0.0, 4] * 4), np.array([3, 1] * 4)
    with sklearn.config_context(enable_metadata_routing=True):
        tree = TreeRegressor(max_depth=0, prune="none")
        search = GridSearchCV(make_pipeline(tree), {}, cv=2, error_score="raise")
        assert search.fit(X, y).predict(X[:1]) == pytest.approx([2])
        with pytest.raises(ValueError, match="not explicitly set"):
            search.fit(X, y, sample_weight=weights)
        tree.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        assert search.fit(X, y, sample_weight=weights).predict(X[:1]) == pytest.approx([1])


def test_scikit_learn_is_optional():
    script = """
import sys
sys.modules["sklearn"] = None
import sqltree
tree = sqltree.TreeClassifier(prune="none")
try:
    tree.predict([[1]])
except sqltree.SqltreeError as error:
    print(error)
print(tree.fit([[1], [2]], ["a", "b"]).score([[0], [3]], ["a", "a"]))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "This TreeClassifier is not fitted yet. Call fit first.\n0.5\n", run.stderr

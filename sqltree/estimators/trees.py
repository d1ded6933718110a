"""An estimator for each way of training and each task."""

from __future__ import annotations

from typing import Any

import numpy as np

from sqltree.estimators.arrays import Array
from sqltree.estimators.base import Classifier, Estimator, Regressor


class _OneTree(Estimator):
    def apply(self, X: Any) -> Array:
        """Each row's leaf."""
        return np.array(self._model().apply(self._rows(X)), dtype=np.intp)


class TreeClassifier(_OneTree, Classifier, function="train"):
    """A CART, C4.5 or ID3 classifier for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.train`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Model`.
    """


class TreeRegressor(_OneTree, Regressor, function="train"):
    """A CART regression tree for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.train`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Model`.
    """


class ForestClassifier(Classifier, function="forest"):
    """A random forest of classes for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.forest`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """


class ForestRegressor(Regressor, function="forest"):
    """A random forest for regression for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.forest`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """


class BoostedClassifier(Classifier, function="boost"):
    """Gradient boosting of classes for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.boost`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """


class BoostedRegressor(Regressor, function="boost"):
    """Gradient boosting for regression for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.boost`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """


class ScorecardClassifier(Classifier, function="scorecard"):
    """A scorecard of two classes for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.scorecard`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _more_tags(self) -> dict[str, bool]:
        return super()._more_tags() | {"binary_only": True}


class ScorecardRegressor(Regressor, function="scorecard"):
    """A scorecard for regression for scikit-learn. It takes text columns and missing values.

    The parameters are the options of `sqltree.scorecard`, where None stands for the default.
    After `fit`, `model_` is the `sqltree.Ensemble`.
    """

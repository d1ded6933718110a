"""scikit-learn's interface to the public functions."""

from sqltree.estimators.trees import (
    BoostedClassifier,
    BoostedRegressor,
    ForestClassifier,
    ForestRegressor,
    ScorecardClassifier,
    ScorecardRegressor,
    TreeClassifier,
    TreeRegressor,
)

__all__ = [
    "BoostedClassifier",
    "BoostedRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "ScorecardClassifier",
    "ScorecardRegressor",
    "TreeClassifier",
    "TreeRegressor",
]

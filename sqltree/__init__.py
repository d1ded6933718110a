"""Exact decision trees, grown in SQL where the data lives."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqltree import charts
    from sqltree.api import (
        boost,
        compare,
        delete,
        diff,
        forest,
        list_models,
        load,
        scorecard,
        splits,
        splits_sql,
        train,
    )
    from sqltree.core.errors import DataError, EngineError, SqltreeError, SqltreeWarning, UsageError
    from sqltree.data.inspection import inspect
    from sqltree.data.sources import csv, history, lookup, query, related, table
    from sqltree.ensemble import Ensemble
    from sqltree.estimators import (
        BoostedClassifier,
        BoostedRegressor,
        ForestClassifier,
        ForestRegressor,
        ScorecardClassifier,
        ScorecardRegressor,
        TreeClassifier,
        TreeRegressor,
    )
    from sqltree.model import Model
    from sqltree.scorecards import Scorecard

__all__ = [
    "BoostedClassifier",
    "BoostedRegressor",
    "DataError",
    "EngineError",
    "Ensemble",
    "ForestClassifier",
    "ForestRegressor",
    "Model",
    "Scorecard",
    "ScorecardClassifier",
    "ScorecardRegressor",
    "SqltreeError",
    "SqltreeWarning",
    "TreeClassifier",
    "TreeRegressor",
    "UsageError",
    "boost",
    "charts",
    "compare",
    "csv",
    "delete",
    "diff",
    "forest",
    "history",
    "inspect",
    "list_models",
    "load",
    "lookup",
    "query",
    "related",
    "scorecard",
    "splits",
    "splits_sql",
    "table",
    "train",
]

# Nothing is loaded until it is used, so a command is ready for Ctrl-C at once, and loads NumPy
# only if it needs it. A public name comes from the first of these modules that has it.
_HOMES = ("core.errors", "data.sources", "data.inspection", "api", "estimators")


def __getattr__(name: str) -> Any:
    if name == "charts":
        return import_module("sqltree.charts")
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"sqltree.{home}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module 'sqltree' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


class _PickledModule(ModuleType):
    """Where `pickle` looks for the classes in a model of release 0.1."""

    def __getattr__(self, name: str) -> Any:
        if not name[:1].isupper():  # as when `inspect` asks every module for its file
            raise AttributeError(name)
        return getattr(import_module("sqltree.store.pickles_0_1"), name)


for _name in "sqltree.columns", "sqltree.fit", "sqltree.options", "sqltree.tree":
    sys.modules[_name] = _PickledModule(_name)

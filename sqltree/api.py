"""The functions of the public interface."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from sqltree.core.declared_options import lists_its_options
from sqltree.core.errors import UsageError
from sqltree.core.fit import EnsembleFit, Fit
from sqltree.core.options import resolve, separate
from sqltree.core.scorecard import card_of
from sqltree.ensemble import Ensemble
from sqltree.model import Model
from sqltree.scorecards import Scorecard

if TYPE_CHECKING:
    import pandas as pd

    from sqltree.assess.contest.entrants import Method
    from sqltree.assess.results import Diff


@lists_its_options
def train(source: Any, target: str, **options: Any) -> Model:
    """Grow a tree that predicts the column `target` from the other columns of `source`.

    `source` is a file, folder or glob (or a list of them), a data frame, a DuckDB relation, or
    the result of `csv`, `table` or `query`. With no options, this grows a CART tree and chooses
    its size by validation. docs/options.md describes each option:
    """
    from sqltree.learn.training import fit_tree

    given, resources, validation = separate(options)
    resolved = resolve(given, validation_source=validation is not None)
    return Model(fit_tree(source, target, resolved, resources, validation))


@lists_its_options
def forest(source: Any, target: str, **options: Any) -> Ensemble:
    """Grow a random forest: the mean of CART trees, each on a sample of the rows and features.

    It reads the sources of `train`. docs/ensembles.md describes the defaults, and docs/options.md
    each option:
    """
    return Ensemble(_ensemble_fit("forest", source, target, options))


@lists_its_options
def boost(source: Any, target: str, **options: Any) -> Ensemble:
    """Grow gradient-boosted trees, for as many rounds as improve the score on held-out rows.

    It reads the sources of `train`. docs/ensembles.md describes the defaults, and docs/options.md
    each option:
    """
    return Ensemble(_ensemble_fit("boost", source, target, options))


@lists_its_options
def scorecard(source: Any, target: str, **options: Any) -> Scorecard:
    """Fit a model for one page: each feature is cut into a few bands, and their values add up.

    It makes at most `steps` cuts, as many as validate best, for two classes or a number. It reads
    the sources of `train`. docs/options.md describes each option:
    """
    return Scorecard(_ensemble_fit("scorecard", source, target, options))


def _ensemble_fit(
    function: str, source: Any, target: str, options: Mapping[str, Any]
) -> EnsembleFit:
    from sqltree.assess.training import with_assessment
    from sqltree.learn.ensembles.training import fit_ensemble

    given, resources, validation = separate(options)
    resolved = resolve(given, validation_source=validation is not None, function=function)
    return fit_ensemble(source, target, resolved, resources, validation, with_assessment)


def compare(
    source: Any, target: str, models: Any = None, *, folds: int | str = 5, **options: Any
) -> pd.DataFrame:
    """Cross-validate several methods on the same folds. The frame has a row for each.

    `models` maps names to `train`, `forest`, `boost`, `scorecard` or a `functools.partial` of one.
    It may also use or list the names "constant", "tree" (tuned), "scorecard", "forest" and "boost";
    by default it is all of these that apply, but the forest. `folds` is a column of groups, or a
    count; a time with too few values gives fewer. Each model takes those of the other options that
    it has a use for, unless it has its own.

    `loss_se` is the standard error of a model's difference from the least `loss`. `attrs` has the
    `loss_name`, and a `summary` of the folds.
    """
    from sqltree.assess.contest import running

    if isinstance(models, list | tuple) and all(isinstance(name, str) for name in models):
        models = {name: name for name in models}
    if not isinstance(models, Mapping | None):
        raise UsageError(
            "models must map names to methods, as in {'tree': sqltree.train}, or list names such "
            "as 'tree' and 'boost'."
        )
    methods = None if models is None else {str(n): _method(n, own) for n, own in models.items()}
    return running.compare(source, target, methods, {**options, "folds": folds})


def _method(name: object, model: object) -> Method:
    from sqltree.assess.contest.entrants import Method, named

    if isinstance(model, str):
        return named(model)
    keywords: dict[str, Any] = {}
    while isinstance(model, partial) and not model.args:
        keywords = model.keywords | keywords
        model = model.func
    for function in (train, forest, boost, scorecard):
        if model is function:
            return Method(function.__name__, keywords)
    raise UsageError(
        f"The model {name!r} is a {type(model).__name__}, and compare fits its models itself. Give "
        "sqltree.train, forest, boost or scorecard, or a functools.partial of one with only "
        "keywords."
    )


def splits(
    source: Any, target: str, where: str | None = None, every: bool = False, **options: Any
) -> pd.DataFrame:
    """The textbook's table for the rows that `where` picks: entropy, gain, gain ratio, Gini, error.

    It has each feature's best split, best first, or with `every=True` all candidates. The options
    are those of `train`; `algorithm` decides between binary and multiway splits. `gain` is in
    the measure that `gain_measure` names: entropy for classes, whatever the criterion.
    """
    from sqltree.learn.textbook.table import root_table

    given, resources, _ = separate(options)
    return root_table(source, target, resolve({**given, "where": where}), resources, every)


def splits_sql(
    source: Any, target: str, where: str | None = None, every: bool = False, **options: Any
) -> str:
    """One DuckDB query, in the source's own column names, that gives the table of `splits`.

    It reads the file or table that was given; a frame must be in a variable named `frame`. An
    option that it cannot express is refused. docs/by-hand.md grows a tree with it.
    """
    from sqltree.learn.textbook.query import refuse_unexpressed, root_query

    given, resources, validation = separate(options)
    resolved = resolve({**given, "where": where})
    refuse_unexpressed({**given, "validation": given.get("validation", validation)})
    return root_query(source, target, resolved, resources, every)


def load(db: Any, name: str | None = None) -> Model | Ensemble:
    """A stored model, from a path or a connection. `name` may be left out if there is only one."""
    from sqltree import store

    fit = store.load(db, name)
    if isinstance(fit, Fit):
        return Model(fit)
    return Scorecard(fit) if card_of(fit) else Ensemble(fit)


def list_models(db: Any) -> pd.DataFrame:
    """One row for each model stored in a database."""
    from sqltree import store

    return store.list_models(db)


def delete(db: Any, name: str) -> None:
    """Remove a stored model."""
    from sqltree import store

    store.delete(db, name)


def diff(
    a: Model, b: Model, source: Any = None, *, where: str | None = None, positive: Any = None
) -> Diff:
    """Where two trees differ and, given a source, which rows change label or probability."""
    from sqltree.assess import comparison

    if not (isinstance(a, Model) and isinstance(b, Model)):
        raise UsageError("diff compares two trees. Of an ensemble, pick one with tree(i).")
    return comparison.diff(a._fit, b._fit, source, where=where, positive=positive)

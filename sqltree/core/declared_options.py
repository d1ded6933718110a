"""Every option, declared once. Its check, flag, help, estimator parameter and stored form follow.

A stored model that lacks an option has its default, so that of a new one must change nothing.
"""

# ruff: noqa: RUF009  (the calls in the defaults return fields)

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal, TypeVar, get_args

from sqltree.core import option_types as types

Algorithm = Literal["cart", "c45", "id3"]
Task = Literal["classification", "regression"]
Criterion = Literal[
    "gini", "entropy", "gain_ratio", "misclassification", "squared_error", "poisson"
]
Missing = Literal["learned", "surrogate", "fractional", "branch"]
Prune = Literal["auto", "none", "cost_complexity", "cv", "pessimistic", "reduced_error"]
Metric = Literal["brier", "log_loss", "auc", "error", "cost", "squared_error", "absolute_error"]
Objective = Literal["log_loss", "squared_error", "poisson", "tweedie", "gamma", "quantile"]
_Function = TypeVar("_Function", bound=Callable[..., Any])

MAX_BINS = 4096
MAX_DEPTH = 5000
MAX_FOLDS = 100
MAX_STEPS = 500
MAX_TREES = 10_000


@dataclass(frozen=True)
class Scope:
    """The functions that have a use for an option, and why the others refuse it."""

    functions: tuple[str, ...]
    reason: str = ""


@dataclass(frozen=True)
class Option:
    topic: str  # its heading in the help
    scope: Scope
    type: types.OptionType
    help: str
    flag: str | None = None  # where that is not the option's name
    prunes: tuple[Prune, ...] = ()  # the methods that it belongs to; alone, it implies the first
    needs_classes: bool = False
    in_estimators: bool = True
    in_classifiers: bool = True


def _option(
    topic: str, scope: Scope, default: Any, type: types.OptionType, help: str, **more: Any
) -> Any:
    metadata = {"option": Option(topic, scope, type, help, **more)}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def _choice(literal: Any) -> types.Choice:
    return types.Choice(*get_args(literal))


_LEARNING = Scope(("train", "forest", "boost", "scorecard"))
_GROWING = Scope(("train", "forest", "boost"), "a scorecard's size is its steps")
_SPLITTING = Scope((*_LEARNING.functions, "splits"))
_READING = Scope((*_SPLITTING.functions, "inspect"))
_ONE_TREE = Scope(("train", "splits"), "the trees of an ensemble are all plain CART")
_BY_IMPURITY = Scope(("train", "splits", "forest"), "its objective decides the splits")
_ONE_SEARCH = Scope(("train",), "an ensemble has one search, and keeps no rivals")
_PRUNED = Scope(("train",), "an ensemble's trees are limited in size, not pruned")
_TUNED = Scope(("train",), "it tunes a single tree")
_GROUPED = Scope(("train",), "train one model for each group, with where")
_VALIDATED = Scope(
    ("train", "boost", "scorecard"), "oob=True scores a forest without held-out rows"
)
_ENSEMBLES = Scope(("forest", "boost"), "only forests and boosting grow many trees on samples")
_BOOSTED = Scope(("boost",), "only boosting fits a loss round by round")
_BY_LOSS = Scope(("boost", "scorecard"), "only boosting and scorecards fit a loss")
_BINNED = Scope(("boost", "scorecard"), "only boosting and scorecards cut at the edges of bins")
_CARDED = Scope(("scorecard",), "only a scorecard has steps and points")
_TIMED = Scope(("forest", "boost"), "only forests and boosting have a best model so far")
_BAGGED = Scope(("forest",), "only a forest has out-of-bag rows")

_method = partial(_option, "Method")
_rows = partial(_option, "Columns and rows", _READING)
_size = partial(_option, "Size")
_policy = partial(_option, "Weights, costs and policy")
_pruning = partial(_option, "Pruning", _PRUNED)
_pessimistic = partial(
    _option, "Pessimistic pruning", _PRUNED, prunes=("pessimistic",), needs_classes=True
)
_held_out = partial(_option, "Validation")
_ensemble = partial(_option, "Trees")
_resource = partial(_option, "Resources", _LEARNING, None)

_COLUMN = types.Text("COLUMN", "the name of a column")
_BY_PRICE = ("cost_complexity", "cv")


# fmt: off
@dataclass(frozen=True)
class Options:
    """What shapes a model. A stored model keeps all of it, so it holds only plain values.

    What depends on the data, such as the task and criterion, is None until training sets it.
    """

    algorithm: Algorithm = _method(_ONE_TREE, "cart", _choice(Algorithm),
        "cart (default), c45 or id3.", needs_classes=True)
    preset: str | None = _method(_ONE_TREE, None, types.Choice("tuned", "sklearn", "rpart"),
        "tuned: the most accurate single tree. sklearn, rpart: that tool's defaults.")
    task: Task | None = _method(_SPLITTING, None, _choice(Task),
        "classification or regression; by default as the target suggests.", in_estimators=False)
    positive: Any = _policy(_READING, None, types.Label(),
        "The class that rates speak of; by default the later of two.", needs_classes=True)
    features: tuple[str, ...] | None = _rows(None, types.Names(), "Split only on these columns.")
    exclude: tuple[str, ...] = _rows((), types.Names(), "Leave these columns out.")
    categorical: tuple[str, ...] = _rows((), types.Names(), "Treat these columns as categories.")
    where: str | None = _rows(None, types.Text("SQL", "a SQL predicate"),
        "Use only the rows that pass this predicate.", in_estimators=False)
    criterion: Criterion | None = _method(_BY_IMPURITY, None, _choice(Criterion),
        "gini, entropy, gain_ratio or misclassification; squared_error or poisson.")
    max_depth: int | None = _size(_GROWING, None, types.Whole(0, MAX_DEPTH),
        "Most splits from root to leaf.")
    max_leaves: int | None = _size(_GROWING, None, types.Whole(1),
        "Most leaves; the best splits come first.")
    min_samples_split: float = _size(_GROWING, 2, types.CountOrShare(),
        "Least rows to split a node: a count or a share.")
    min_samples_leaf: float = _size(_SPLITTING, 1, types.CountOrShare(),
        "Least rows in a leaf: a count, or a share such as 0.01.")
    # None demands some gain; 0 keeps splits that gain nothing.
    min_gain: float | None = _size(_GROWING, None, types.Number(),
        "Least gain of a split, times its share of the weight.")
    weight: str | None = _policy(_SPLITTING, None, _COLUMN,
        "Each row's weight.", in_estimators=False)
    frequency: str | None = _policy(_SPLITTING, None, _COLUMN,
        "How many rows each row stands for.", in_estimators=False)
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = _policy(
        _SPLITTING, None, types.ByLabel("balanced"),
        "A weight for each class, or: balanced.", needs_classes=True)
    costs: Mapping[tuple[Any, Any], float] | None = _policy(_SPLITTING, None, types.Costs(),
        "What it costs to predict P for an actual A.", flag="--cost", needs_classes=True)
    missing: Missing = _method(_ONE_TREE, "learned", _choice(Missing),
        "Where missing values go: learned, surrogate, fractional or branch.")
    prune: Prune = _pruning("auto", _choice(Prune),
        "auto (default), none, cost_complexity, cv, pessimistic or reduced_error.")
    cp: float | None = _pruning(None, types.Number(),
        "rpart's complexity parameter.", prunes=_BY_PRICE)
    ccp_alpha: float | None = _pruning(None, types.Number(),
        "scikit-learn's price per leaf.", prunes=_BY_PRICE)
    confidence: float = _pessimistic(
        0.25, types.Number("above 0 and at most 0.5", lambda x: 0 < x <= 0.5),
        "C4.5's confidence factor (0.25); lower prunes more.")
    subtree_raising: bool = _pessimistic(True, types.Switch(),
        "C4.5 may replace a node by its largest branch.")
    folds: int | str | None = _held_out(_LEARNING, None, types.WholeOrColumn(2, MAX_FOLDS),
        "A count of folds, or a column whose groups are held out whole.", prunes=("cv",))
    one_se: bool = _pruning(False, types.Switch(),
        "The smallest tree within one standard error.", flag="--one-se", prunes=("cv",))
    # Only a share is kept here, never a source.
    validation: float | None = _held_out(_VALIDATED, None, types.ShareOrSource(),
        "The rows that decide how much to prune, or when to stop.", prunes=("reduced_error",))
    seed: int = _method(_LEARNING, 0, types.Whole(0),
        "Varies what is drawn: folds, held-out rows and samples.")
    search: Literal["auto", "exhaustive"] = _method(
        _ONE_SEARCH, "auto", types.Choice("auto", "exhaustive"),
        "auto, or exhaustive: slower, and the same tree.", in_estimators=False)
    rivals: int | None = _method(_ONE_SEARCH, None, types.Whole(0),
        "How many runner-up splits to keep per node (2; 0 on big data).", in_estimators=False)
    monotonic: Mapping[str, int] = _policy(_SPLITTING, {}, types.Directions(),
        "Predictions only rise (1) or fall (-1) with a feature.")
    min_class_leaf: Mapping[Any, float] = _policy(_ONE_TREE, {}, types.ByLabel(),
        "Least rows of a class per leaf.", needs_classes=True)

    ensemble: Literal["forest", "boost", "scorecard"] | None = None  # no option: the function
    trees: int | None = _ensemble(_ENSEMBLES, None, types.Whole(1, MAX_TREES),
        "How many trees in a forest (100), or rounds of boosting (validation decides).")
    max_features: float | Literal["sqrt"] | None = _ensemble(
        _ENSEMBLES, None, types.CountOrShare("a count, a share up to 1 or 'sqrt'", ("sqrt",)),
        "Features per node of a forest, or per level of a boosted tree: a count, a share or sqrt.")
    sample: float | None = _ensemble(_ENSEMBLES, None, types.CountOrShare(),
        "Rows per tree: a count, or a share such as 0.5 or 1.0.")
    objective: Objective | None = _method(_BY_LOSS, None, _choice(Objective),
        "log_loss; squared_error, poisson, tweedie, gamma or quantile.")
    quantile: float | tuple[float, ...] | None = _method(_BOOSTED, None, types.Quantiles(),
        "Which quantile to predict (0.5), or several, such as 0.1,0.5,0.9.")
    learning_rate: float | Literal["auto"] | None = _ensemble(_BOOSTED, None,
        types.NumberOrAuto(types.Number("above 0 and at most 1", lambda x: 0 < x <= 1)),
        "How much of each level's step is taken; auto takes more of those beyond chance.")
    l2: float | None = _ensemble(_BY_LOSS, None, types.Number(), "The penalty on leaf values.")
    patience: int | None = _held_out(_BOOSTED, None, types.Whole(1),
        "Rounds without a better validation score before stopping.")
    oob: bool | None = _held_out(_BAGGED, None, types.Switch(),
        "Score each row by the trees that did not see it.")
    ordinal: Mapping[str, Sequence[str]] | None = _rows(None, types.Orders(),
        "A column's categories, from the lowest to the highest.")
    missing_values: Mapping[str, Sequence[str]] | None = _rows(None, types.ValuesByColumn(),
        "Values that mean missing in a column, such as income=-999.")
    # Training puts the chosen number in the place of "auto"; with `by`, one for each group.
    smoothing: Any = _method(_TUNED, None, types.NumberOrAuto(),
        "Shrink leaves towards their ancestors: a number of rows, or auto.")
    metric: Metric | None = _held_out(_TUNED, None, _choice(Metric),
        "What validation picks by: brier, log_loss, auc, error, cost; squared_error, "
        "absolute_error.")
    level_penalty: float | None = _method(_TUNED, None, types.Number(),
        "Keeps categories with many levels from winning by chance; try 1.")
    priors: Mapping[Any, float] | None = _policy(_SPLITTING, None, types.Shares(),
        "Each class's share of the population that the rows were sampled from.",
        needs_classes=True)
    by: str | None = _method(_GROUPED, None, _COLUMN, "Grow a tree for each value of this column.")
    bins: int | None = _ensemble(_BINNED, None, types.Whole(2, MAX_BINS),
        "Most bins of an ordered feature.")
    power: float | None = _method(
        _BY_LOSS, None, types.Number("above 1 and below 2", lambda x: 1 < x < 2),
        "Tweedie's power (1.5): near 1 it is like poisson, and near 2 like gamma.",
        in_classifiers=False)
    time_limit: float | None = _ensemble(
        _TIMED, None, types.Number("a number of seconds above 0", lambda x: 0 < x < math.inf),
        "Stop after so many seconds, and keep the best model so far.")
    exposure: str | None = _policy(_SPLITTING, None, _COLUMN,
        "A column that multiplies the mean, such as years insured. Alone, it implies poisson.",
        in_classifiers=False)
    time: str | None = _held_out(_LEARNING, None, _COLUMN,
        "A column that orders the rows, so that the latest are held out.")
    steps: int = _size(_CARDED, 40, types.Whole(0, MAX_STEPS),
        "Most cuts of a scorecard (40); validation may choose fewer.")
    scale: tuple[float, float, float] = _method(_CARDED, (600.0, 50.0, 20.0), types.Scale(),
        "So many points, at these odds against the event, and so many more for each doubling "
        "(600,50,20).", needs_classes=True)
    # fmt: on

    @property
    def holdout_column(self) -> str | None:
        return self.folds if isinstance(self.folds, str) else self.time

    @property
    def at_random(self) -> Options:
        """For rows that lack the `holdout_column`."""
        return replace(self, time=None, folds=None if isinstance(self.folds, str) else self.folds)

    @property
    def validates(self) -> bool:
        """Whether training judges by rows that it does not learn from."""
        if self.ensemble == "forest":
            return bool(self.oob)
        if self.ensemble:
            return not self.trees or self.asks_when_to_stop
        return self.validates_size or self.tunes

    @property
    def asks_when_to_stop(self) -> bool:
        return bool(self.validation or self.patience or isinstance(self.folds, int))

    @property
    def validates_size(self) -> bool:
        return self.prune in ("auto", "cv", "reduced_error")

    @property
    def tunes(self) -> bool:
        """Whether validation has more to choose than the size."""
        return self.smoothing == "auto" or not self.min_samples_leaf

    @property
    def reweighs_classes(self) -> bool:
        return bool(self.class_weight or self.priors)

    @property
    def splits_only_categories(self) -> bool:
        """Whether the method has no thresholds, and so takes numbers for categories."""
        return self.algorithm == "id3"

    @property
    def keeps_every_feature(self) -> bool:
        """Whether even a column that is empty, or looks like an identifier, stays."""
        return self.features is not None or self.preset == "sklearn"

    def listed(self) -> dict[str, Any]:
        """What a model shows and stores: the options of its function, and any other that is set."""
        usual = options_of(self.ensemble or "train")
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: v for name, v in values.items() if name in usual or self.is_set(name)}

    def is_set(self, name: str) -> bool:
        default = self.__dataclass_fields__[name].default
        return bool(getattr(self, name) != ({} if default is MISSING else default))


@dataclass(frozen=True)
class Resources:
    """What a run may use. It never changes the result."""

    memory_limit: str | None = _resource(
        types.Size(), "Such as 2GB; work beyond it spills to disk."
    )
    threads: int | None = _resource(types.Whole(1), "By default, one per core.")
    progress: bool | None = _resource(
        types.Switch(), "By default, a bar shows on long work in a terminal.", in_estimators=False
    )

    def __post_init__(self) -> None:
        if self.threads is not None:
            RESOURCES["threads"].type.checked("threads", self.threads)


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Options) if f.metadata}
RESOURCES: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Resources)}


def options_of(function: str) -> dict[str, Option]:
    return {name: option for name, option in OPTIONS.items() if function in option.scope.functions}


def lists_its_options(function: _Function) -> _Function:
    """Ends a public function's docstring with the help of each option that it takes."""
    options = (options_of(function.__name__) | RESOURCES).items()
    lines = "".join(f"\n- {name}: {option.help}" for name, option in options)
    function.__doc__ = f"{inspect.getdoc(function)}\n{lines}"
    return function

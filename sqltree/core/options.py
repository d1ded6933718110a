"""From the options that a user gives to those of training: defaults, and checks of the whole."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from sqltree.core.declared_options import MAX_DEPTH as MAX_DEPTH
from sqltree.core.declared_options import OPTIONS, RESOURCES
from sqltree.core.declared_options import Options as Options
from sqltree.core.declared_options import Resources as Resources
from sqltree.core.declared_options import Task as Task
from sqltree.core.errors import UsageError, suggestion
from sqltree.core.option_types import whole_number as whole_number

REGRESSION_CRITERIA = ("squared_error", "poisson")
LOG_LINK_LOSSES = ("poisson", "tweedie", "gamma")

# By algorithm, preset or ensemble.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "cart": {},
    "c45": {
        "criterion": "gain_ratio",
        "min_samples_split": 4,
        "min_samples_leaf": 2,
        "missing": "fractional",
        "prune": "pessimistic",
    },
    "id3": {"criterion": "entropy", "missing": "branch", "prune": "none"},
    "tuned": {"min_samples_leaf": 0, "smoothing": "auto"},
    "sklearn": {"prune": "none", "min_gain": 0.0},
    "rpart": {
        "min_samples_split": 20,
        "min_samples_leaf": 7,
        "max_depth": 30,
        "missing": "surrogate",
        "prune": "cost_complexity",
    },
    # A least leaf of 0 is settled when the size of the data is known.
    "forest": {"trees": 100, "prune": "none", "rivals": 0, "min_samples_leaf": 0},
    "boost": {"prune": "none", "rivals": 0, "min_samples_leaf": 0},
    "scorecard": {"prune": "none", "rivals": 0, "min_samples_leaf": 0},
}
_BY_OBJECTIVE = ("boost", "scorecard")
_RPART_CP = 0.01
# The objectives that have a parameter, with its name and default. Given alone, it implies them.
_PARAMETERS = {"quantile": ("quantile", 0.5), "tweedie": ("power", 1.5)}

_SUPPORTED: dict[str, dict[str, tuple[str, ...]]] = {
    "cart": {"criterion": ("gini", "entropy", "misclassification", *REGRESSION_CRITERIA)},
    "c45": {"criterion": ("gain_ratio", "entropy"), "missing": ("fractional", "branch")},
    "id3": {
        "criterion": ("entropy", "gain_ratio", "gini", "misclassification"),
        "missing": ("branch", "fractional"),
    },
}
_FIXED_WITHIN_A_TREE = (
    *("algorithm", "preset", "task", "criterion"),
    *("categorical", "by", "ordinal", "missing_values", "exposure"),
)
_PRUNING_OPTIONS = {name: option.prunes for name, option in OPTIONS.items() if option.prunes}


def resolve(
    given: Mapping[str, Any], *, validation_source: bool = False, function: str = "train"
) -> Options:
    """Check the options given to `function`, where None means not given, and fill in defaults."""
    for name in given:
        if name not in OPTIONS:
            raise UsageError(f"There is no option {name!r}.{suggestion(name, OPTIONS)}")
    given = {name: value for name, value in given.items() if value is not None}
    for name in [*given, *["validation"] * validation_source]:
        if reason := refusal(name, function):
            raise UsageError(f"{name} {reason}")
    chosen = {name: _checked(name, value) for name, value in given.items()}
    _check_holdout(chosen, validation_source, function)
    if function == "train":
        values = _for_one_tree(chosen, validation_source)
    else:
        values = {**_DEFAULTS[function], **chosen, "ensemble": function}
    for objective, (parameter, default) in _PARAMETERS.items():
        if parameter in values:
            values.setdefault("objective", objective)
        if values.get("objective") == objective:
            values.setdefault(parameter, default)
    if "exposure" in values:
        values.setdefault("objective" if function in _BY_OBJECTIVE else "criterion", "poisson")
    loss = values.get("objective", values.get("criterion", values.get("metric")))
    options = Options(**{"task": loss and _task_of(loss), **values})
    _check_together(options)
    return options


def refusal(name: str, function: str) -> str | None:
    """Why a function that trains has no use for an option, to follow the option's name."""
    if name not in OPTIONS or function in OPTIONS[name].scope.functions:
        return None
    return f"cannot be used with {function}: {OPTIONS[name].scope.reason}. Drop it."


def separate(given: Mapping[str, Any]) -> tuple[dict[str, Any], Resources, Any]:
    """A call's keywords as options, resources, and the validation source if there is one."""
    options = dict(given)
    resources = Resources(**{name: options.pop(name, None) for name in RESOURCES})
    is_source = not isinstance(options.get("validation"), Real | None)
    return options, resources, options.pop("validation") if is_source else None


def amend(base: Options, given: Mapping[str, Any], *, validation_source: bool = False) -> Options:
    """A model's options with some changed, for growing it further. None lifts a limit."""
    for name in _FIXED_WITHIN_A_TREE:
        if name in given and _checked(name, given[name]) != getattr(base, name):
            raise UsageError(f"{name} cannot change within a tree. Train a new model.")
    pruning = ("prune", *_PRUNING_OPTIONS)
    prunes_anew = validation_source or any(name in given for name in pruning)
    fresh = resolve(
        {"algorithm": base.algorithm, "preset": base.preset, **given},
        validation_source=validation_source,
    )
    changed = {*given, *(pruning if prunes_anew else ())}
    if fresh.holdout_column is not None:
        changed |= {"time"} | ({"folds"} if isinstance(base.folds, str) else set())
    options = replace(base, **{name: getattr(fresh, name) for name in changed})
    if options.smoothing == "auto":
        raise UsageError("smoothing is chosen for a whole tree. Give a number, or train anew.")
    if "metric" not in given and not options.validates_size:
        options = replace(options, metric=None)
    _check_together(options)
    return options


def check_for_task(options: Options, task: Task) -> None:
    """Refuse the options that the task has no use for."""
    if task == "regression" and options.algorithm != "cart":
        raise UsageError("Only CART grows regression trees. Use algorithm='cart'.")
    for name in ("criterion", "objective", "metric"):
        if (loss := getattr(options, name)) and _task_of(loss) != task:
            raise UsageError(f"{name}={loss!r} does not apply to {task}.")
    if task == "regression":
        if options.prune == "pessimistic":
            raise UsageError("prune='pessimistic' needs classes. Use prune='cv' for regression.")
        for name, option in OPTIONS.items():
            if option.needs_classes and options.is_set(name):
                raise UsageError(
                    f"{name} needs classes, but the task is regression. "
                    "Drop it, or give task='classification'."
                )


def _check_holdout(chosen: Mapping[str, Any], validation_source: bool, function: str) -> None:
    folds = chosen.get("folds")
    if isinstance(folds, str) and "time" in chosen:
        raise UsageError("Rows are held out by a folds column or by time. Give only one of them.")
    if folds is not None and validation_source:
        raise UsageError("folds and a validation source both say which rows judge. Drop one.")
    if isinstance(folds, int) and function == "forest":
        raise UsageError("A forest is judged out of bag. Give a column as folds, or drop it.")
    if isinstance(folds, int) and function in _BY_OBJECTIVE and "validation" in chosen:
        raise UsageError("A count of folds and a validation share both hold rows out. Drop one.")


def _for_one_tree(chosen: Mapping[str, Any], validation_source: bool) -> dict[str, Any]:
    algorithm = chosen.get("algorithm", "cart")
    if "preset" in chosen and algorithm != "cart":
        raise UsageError(f"preset={chosen['preset']!r} is CART. Drop algorithm={algorithm!r}.")
    defaults = _DEFAULTS[chosen.get("preset", algorithm)]
    values = {**defaults, **chosen}
    values["prune"] = _pruning_method(chosen, defaults.get("prune", "auto"), validation_source)
    if values["prune"] == "cost_complexity" and "ccp_alpha" not in values:
        values.setdefault("cp", _RPART_CP)
    if algorithm == "c45" and "min_samples_split" not in chosen:
        values["min_samples_split"] = 2  # the leaf size then decides, as J48's -M does
    return values


def _task_of(loss: str) -> Task:
    is_numeric = loss in (*REGRESSION_CRITERIA, *LOG_LINK_LOSSES, "quantile", "absolute_error")
    return "regression" if is_numeric else "classification"


def _pruning_method(chosen: Mapping[str, Any], default: str, validation_source: bool) -> str:
    named = [
        name
        for name in sorted(_PRUNING_OPTIONS, key=lambda name: len(_PRUNING_OPTIONS[name]))
        if (name == "validation" and validation_source)
        or (name in chosen and (name, chosen[name]) != ("one_se", False))
    ]
    method: str = chosen.get("prune", "auto")
    holds_a_share = method == "reduced_error" or "validation" in named
    if holds_a_share and isinstance(chosen.get("folds"), str):
        named.remove("folds")  # it is then a share of the groups
    if method == "auto":
        if default == "auto" and named == ["one_se"]:
            return "auto"
        method = _PRUNING_OPTIONS[named[0]][0] if named else default
    for name in named:
        if method not in _PRUNING_OPTIONS[name]:
            raise UsageError(
                f"{name} belongs to prune={_PRUNING_OPTIONS[name][0]!r}, but the other options "
                f"ask for prune={method!r}. Drop one of them."
            )
    return method


def _check_together(options: Options) -> None:
    if options.ensemble == "scorecard" and options.objective == "quantile":
        raise UsageError("A scorecard predicts a mean, not a quantile. Use boost for quantiles.")
    if options.exposure is not None:
        _check_exposure(options)
    for name, supported in _SUPPORTED[options.algorithm].items():
        value = getattr(options, name)
        if value is not None and value not in supported:
            raise UsageError(
                f"algorithm={options.algorithm!r} does not take {name}={value!r}. "
                f"Use one of: {', '.join(supported)}."
            )
    if options.task:
        check_for_task(options, options.task)
    if options.cp is not None and options.ccp_alpha is not None:
        raise UsageError("cp prunes on risk and ccp_alpha on impurity. Give only one of them.")
    if both := [name for name in options.features or () if name in options.exclude]:
        raise UsageError(f"{both[0]!r} is in both features and exclude. Drop it from one.")
    if options.ordinal and options.splits_only_categories:
        raise UsageError("ordinal needs thresholds, which ID3 lacks. Use algorithm='c45'.")
    if options.monotonic and options.algorithm != "cart":
        raise UsageError("monotonic needs binary splits. Use algorithm='cart'.")
    if options.level_penalty and options.algorithm != "cart":
        raise UsageError("level_penalty prices groupings of categories. Use algorithm='cart'.")
    if options.priors and options.class_weight:
        raise UsageError("priors and class_weight both weigh the classes. Give only one of them.")
    if options.metric and not (options.validates_size or options.tunes):
        raise UsageError(
            f"metric is what validation picks by, and prune={options.prune!r} validates nothing. "
            "Give prune='cv' or smoothing='auto', or drop metric."
        )
    for objective, (name, _) in _PARAMETERS.items():
        if options.is_set(name) and options.objective != objective:
            raise UsageError(
                f"{name} belongs to objective={objective!r}, not {options.objective!r}."
            )


def _check_exposure(options: Options) -> None:
    if options.algorithm != "cart" or options.task == "classification":
        raise UsageError(
            "exposure multiplies a predicted number, so it needs CART and regression. "
            "For classes, give the column as weight or leave it a feature."
        )
    name = "objective" if options.objective else "criterion"
    if (loss := getattr(options, name)) not in LOG_LINK_LOSSES:
        remedy = "'poisson', 'tweedie' or 'gamma'" if options.objective else "'poisson'"
        raise UsageError(f"exposure needs {name}={remedy}, not {loss!r}.")


def _checked(name: str, value: Any) -> Any:
    return OPTIONS[name].type.checked(name, value)

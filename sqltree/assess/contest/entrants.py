"""The methods to compare, each with its options, and the one loss that judges them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqltree.core.columns import Column
from sqltree.core.declared_options import OPTIONS, options_of
from sqltree.core.errors import UsageError, notice, suggestion
from sqltree.core.loss import Loss, own_loss
from sqltree.core.options import LOG_LINK_LOSSES, Options, refusal, resolve, separate

# These say which rows there are and how they are read, which is the same for all.
_OF_ALL_ROWS = ("where", "weight", "frequency", "exposure", "ordinal", "missing_values", "time")
_OF_READING = (*_OF_ALL_ROWS, "task", "features", "exclude", "categorical", "priors", "seed")
_OF_LOSS = ("objective", "quantile", "power")
_NUMBER = Column("target", "number")


@dataclass(frozen=True)
class Method:
    function: str  # "train", "forest", "boost" or "scorecard"; or "constant"
    keywords: Mapping[str, Any] = field(default_factory=dict)


NAMED = {
    "constant": Method("constant"),
    "tree": Method("train", {"preset": "tuned"}),
    "forest": Method("forest"),
    "boost": Method("boost"),
    "scorecard": Method("scorecard"),
}
_DEFAULT = ("constant", "tree", "scorecard", "boost")


@dataclass(frozen=True)
class Entrant:
    name: str
    options: Options
    is_constant: bool = False


@dataclass(frozen=True)
class Contest:
    entrants: Sequence[Entrant]
    reading: Options  # of the source, and its folds
    loss: Loss  # if the target is a number
    is_default: bool  # whether the user named no models

    def entrants_for(self, target: Column) -> Sequence[Entrant]:
        """One that was named and does not apply is refused when it is checked."""
        if not self.is_default or len(target.levels or ()) <= 2:
            return self.entrants
        notice("The model 'scorecard' is left out: it takes two classes, and the target has more.")
        return [each for each in self.entrants if each.options.ensemble != "scorecard"]

    def loss_for(self, target: Column) -> Loss:
        return own_loss(self.reading, target) if target.is_categorical else self.loss


def named(name: str) -> Method:
    if name not in NAMED:
        raise UsageError(
            f"There is no model {name!r}.{suggestion(name, NAMED)} Give one of: {', '.join(NAMED)}."
        )
    return NAMED[name]


def contest_of(methods: Mapping[str, Method] | None, given: Mapping[str, Any]) -> Contest:
    """A method takes those of the `given` options that it has a use for, unless it has its own."""
    shared, is_default = _shared(given), methods is None
    if methods is None:
        methods = _applicable({name: NAMED[name] for name in _DEFAULT}, shared)
    entrants = {
        name: _entrant(name, method, shared)
        for name, method in methods.items()
        if method.function != "constant"
    }
    if not entrants:
        raise UsageError("There is no model to compare. Give one besides the constant.")
    functions = {methods[name].function for name in entrants}
    for name in shared:
        if name not in (*_OF_LOSS, "criterion") and all(
            refusal(name, function) for function in functions
        ):
            raise UsageError(f"None of these models has a use for {name}. Drop it.")
    reading = _reading(shared, [each.options for each in entrants.values()])
    loss = _common_loss(shared, list(entrants.values()))
    constant = _constant(shared, loss)
    in_order = [entrants.get(name) or Entrant(name, constant, True) for name in methods]
    return Contest(in_order, reading, loss, is_default)


def _shared(given: Mapping[str, Any]) -> dict[str, Any]:
    shared = {name: value for name, value in given.items() if value is not None}
    for name in shared:
        if name not in OPTIONS:
            raise UsageError(f"There is no option {name!r}.{suggestion(name, OPTIONS)}")
    if shared.get("criterion") == "poisson":
        shared.setdefault("objective", "poisson")
    of_loss = {name: shared[name] for name in (*_OF_LOSS, "exposure") if name in shared}
    objective = resolve(of_loss, function="boost").objective
    return shared | {"objective": objective} if objective else shared


def _applicable(methods: Mapping[str, Method], shared: Mapping[str, Any]) -> dict[str, Method]:
    kept = {}
    for name, method in methods.items():
        if reason := _obstacle(method, shared):
            notice(f"The model {name!r} is left out: {reason}.")
        else:
            kept[name] = method
    return kept


def _obstacle(method: Method, shared: Mapping[str, Any]) -> str | None:
    """Why a method does not apply to the target."""
    if shared.get("objective") == "quantile" and method.function not in ("constant", "boost"):
        return "it predicts a mean, not a quantile"
    return None


def _entrant(name: str, method: Method, shared: Mapping[str, Any]) -> Entrant:
    own, _, validation = separate(method.keywords)
    if validation is not None:
        raise UsageError(f"The model {name!r} has a validation source. Give a share, or drop it.")
    for option, value in own.items():
        is_of_all = option in _OF_ALL_ROWS or (option == "folds" and isinstance(value, str))
        if is_of_all and value != shared.get(option):
            raise UsageError(
                f"The model {name!r} has its own {option}, but all must have the same rows. "
                "Give it to compare."
            )
    if reason := _obstacle(method, shared):
        raise UsageError(f"The model {name!r} does not apply: {reason}. Leave it out.")
    usable = options_of(method.function).keys() - {"folds"}
    taken = {option: value for option, value in shared.items() if option in usable}
    if "criterion" in usable and shared.get("objective") in LOG_LINK_LOSSES:
        taken.setdefault("criterion", "poisson")
    try:
        options = resolve(taken | own, function=method.function)
    except UsageError as error:
        raise UsageError(f"The model {name!r}: {error}") from None
    if options.prune == "auto" and isinstance(shared.get("folds"), str):
        options = replace(options, prune="cv")  # as `train` does, given that column
    return Entrant(name, options)


def _reading(shared: Mapping[str, Any], entered: Sequence[Options]) -> Options:
    """With the strictest of the losses, so that the target is checked for all."""
    given = {name: shared[name] for name in (*_OF_READING, "folds") if name in shared}
    strictest = max(entered, key=lambda options: own_loss(options, _NUMBER).power)
    if shared.get("objective") in LOG_LINK_LOSSES:
        given["objective"] = shared["objective"]
    elif own_loss(strictest, _NUMBER).power:
        given["objective"] = strictest.objective or strictest.criterion
    options = resolve(given, function="boost")
    tasks = (each.task for each in (options, *entered) if each.task)
    return replace(options, task=next(tasks, "regression" if "objective" in shared else None))


def _common_loss(shared: Mapping[str, Any], entrants: Sequence[Entrant]) -> Loss:
    losses = {own_loss(each.options, _NUMBER) for each in entrants}
    if "objective" in shared:
        asked = resolve({n: shared[n] for n in _OF_LOSS if n in shared}, function="boost")
        losses.add(loss := own_loss(asked, _NUMBER))
    else:
        loss = next(iter(losses)) if len(losses) == 1 else Loss("squared_error")
    if len({each.quantiles for each in losses}) > 1:
        raise UsageError(
            "These models predict different quantiles, or some a mean, so no one loss judges "
            "them. Give the same quantile to all."
        )
    return loss


def _constant(shared: Mapping[str, Any], loss: Loss) -> Options:
    """The best one for the loss."""
    given = {name: shared[name] for name in ("costs", "positive") if name in shared}
    if not loss.quantiles:
        return resolve({**given, "max_depth": 0, "prune": "none"})
    given |= {"quantile": loss.quantiles, "trees": 1, "max_depth": 0, "min_samples_leaf": 1}
    return resolve(given, function="boost")

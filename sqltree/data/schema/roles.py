"""Which column the options name for which use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.errors import DataError, UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import Dataset


def apply_options(dataset: Dataset, options: Options, target: str | None) -> Options:
    """Tells the dataset its missing values. Gives each column its exact name, and one role only."""

    def exact(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(dataset.find, names)))

    def keyed(given: Mapping[str, Sequence[str]] | None) -> dict[str, Sequence[str]]:
        return {dataset.find(name): values for name, values in (given or {}).items()}

    options = dataset.prepare(options, target)
    if options.by is not None:
        options = _with_group_feature(dataset, options, dataset.find(options.by))
    ordinal, categorical = keyed(options.ordinal), exact(options.categorical)
    folds = options.folds
    if isinstance(folds, str):
        folds = _holdout_column(dataset, "folds", folds)
    options = replace(
        options,
        features=None if options.features is None else exact(options.features),
        exclude=exact(options.exclude),
        missing_values=keyed(options.missing_values) or None,
        weight=options.weight and dataset.find(options.weight),
        frequency=options.frequency and dataset.find(options.frequency),
        exposure=options.exposure and dataset.find(options.exposure),
        time=None if options.time is None else _holdout_column(dataset, "time", options.time),
        folds=folds,
        monotonic={dataset.find(name): sign for name, sign in options.monotonic.items()},
    )
    for name, markers in (options.missing_values or {}).items():
        dataset.declare_missing(name, markers)
    taken = dict.fromkeys(options.features or (), "a feature")
    for role, own in {"target": target, **role_names(options)}.items():
        if own is not None and own == options.by:
            raise UsageError(f"Column {own!r} cannot be both the {role} and by. Choose another.")
        if own is not None and taken.setdefault(own, f"the {role}") != f"the {role}":
            raise UsageError(f"Column {own!r} cannot be both {taken[own]} and the {role}.")
    if both := [name for name in options.features or () if name in options.exclude]:
        raise UsageError(f"{both[0]!r} is in both features and exclude. Drop it from one.")
    for name in ordinal:
        if name in categorical or taken.get(name, "a feature") != "a feature":
            use = "in categorical" if name in categorical else taken[name]
            raise UsageError(f"Column {name!r} cannot be both in ordinal and {use}.")
    if not options.splits_only_categories:
        free = set(feature_names(dataset, options, target)).difference(categorical)
        ordinal = {name: order for name, order in dataset.orders.items() if name in free} | ordinal
    categorical = exact([*categorical, *sorted(dataset.categories.difference(ordinal))])
    return replace(options, categorical=categorical, ordinal=ordinal or None)


def _holdout_column(dataset: Dataset, option: str, name: str) -> str:
    try:
        return dataset.find(name)
    except DataError as error:
        wanted = "orders the rows" if option == "time" else "groups the rows, or a count"
        raise DataError(f"{error} For {option}, give a column that {wanted}.") from None


def _with_group_feature(dataset: Dataset, options: Options, by: str) -> Options:
    """The root splits on the groups, so their column is a feature of categories."""
    ordinal = {k: order for k, order in (options.ordinal or {}).items() if dataset.find(k) != by}
    return replace(
        options,
        by=by,
        features=None if options.features is None else (*options.features, by),
        exclude=tuple(name for name in options.exclude if dataset.find(name) != by),
        categorical=(*options.categorical, by),
        ordinal=ordinal,
    )


def role_names(options: Options) -> dict[str, str]:
    named = {"weight": options.weight, "frequency": options.frequency, "fold": options.folds}
    named |= {"time": options.time, "exposure": options.exposure}
    return {role: name for role, name in named.items() if isinstance(name, str)}


def feature_names(dataset: Dataset, options: Options, target: str | None) -> list[str]:
    if options.features is not None:
        return list(options.features)
    taken = {target, *role_names(options).values(), *options.exclude, *dataset.keys}
    return [name for name in dataset.names if name not in taken]

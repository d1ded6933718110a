"""From a dataset and the user's options to the rows and columns that a tree learns from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column, Value
from sqltree.core.errors import DataError, notice
from sqltree.core.figures import counted
from sqltree.core.options import Options
from sqltree.data.dataset import NESTED, NUMERIC, Dataset, TrainingData
from sqltree.data.limits import FEW_VALUES, MAX_CLASSES
from sqltree.data.schema import levels
from sqltree.data.schema.columns import read_columns
from sqltree.data.schema.doubts import ROW_LABELS
from sqltree.data.schema.features import as_feature, chosen_features, level_limit
from sqltree.data.schema.holdout_hints import hint_at_holdout, unused_ids
from sqltree.data.schema.roles import apply_options, feature_names, role_names
from sqltree.data.schema.rows import LabelledRows, checked_totals, open_rows
from sqltree.data.schema.target import (
    check_range,
    refuse_unparted_lines,
    stated_task,
    with_classes,
    with_task,
)


def training_data(
    dataset: Dataset, options: Options, target: str, *, holds_out: bool = False
) -> tuple[TrainingData, Options, list[str]]:
    """The rows to learn from, the options with all that the data settles, and what was read.

    If the caller `holds_out` rows, and no column says how, it is told of any that should.
    """
    target = dataset.find(target)
    options = apply_options(dataset, options, target)
    names = feature_names(dataset, options, target)
    *found, label = read_columns(dataset, [*names, target], options, target)
    if label is None:
        raise DataError(f"Column {target!r} cannot be the target: {NESTED}.")
    left_out = {name: NESTED for name, column in zip(names, found, strict=True) if not column}
    if left_out and options.features is not None:
        raise DataError(f"Column {next(iter(left_out))!r} cannot be a feature: {NESTED}.")
    if options.features is None:
        left_out |= {name: ROW_LABELS for name in names if name in dataset.row_labels}
    candidates = [as_feature(c, options) for c in found if c and c.name not in left_out]
    if label.kind not in NUMERIC or (label.kind == "integer" and options.task != "regression"):
        label = replace(label, levels=())
    is_at_random = holds_out and options.holdout_column is None
    used = [*names, target, *role_names(options).values()]
    ids = unused_ids(dataset, used) if is_at_random else []
    rows = open_rows(dataset, candidates, label, options, ids)
    totals = checked_totals(rows, options)
    dataset.report_precision([*candidates, label])

    task = stated_task(label, options, totals)
    limits = {
        f"v{place}": (column, level_limit(column, options))
        for place, column in enumerate(candidates)
        if column.is_categorical
    }
    if task != "regression":
        limits["target"] = (label, MAX_CLASSES if task else FEW_VALUES)
    everything = rows.query(range(len(candidates)))
    counts = levels.count_values(dataset.engine, everything, limits, totals["n_read"])
    refuse_unparted_lines(dataset, label, counts.get("target", {}))
    task = task or ("classification" if len(counts["target"]) <= FEW_VALUES else "regression")
    options = with_task(options, task, label, totals)
    if task != "regression":
        label = with_classes(label, counts["target"], options)
    elif label.is_categorical:  # integers that proved too many for classes
        label, rows = replace(label, levels=None), replace(rows, target_as_double=True)

    features = chosen_features(rows, [*candidates, label], counts, options, left_out, totals)
    if is_at_random:
        hint_at_holdout(rows, features | dict(enumerate(ids, len(candidates) + len(rows.roles))))
    data = _training_data(rows, features, label, totals["n_used"])
    dataset.review(data)
    return data, options, [*_summary(data), *dataset.remarks]


def labelled_data(
    dataset: Dataset, features: Sequence[Column], target: Column, options: Options
) -> TrainingData:
    """The rows of a dataset, read as a model's own features and target."""
    if not (options.holdout_column and dataset.has(options.holdout_column)):
        options = options.at_random
    rows = open_rows(dataset, features, target, options)
    totals = checked_totals(rows, options)
    check_range(options, target, totals)
    n_rows, known = totals["n_used"], target.levels or ()
    if known:
        (kept,) = levels.measure_spread(dataset.engine, rows.query(known=known), ["target"])
        if not kept.rows:
            raise DataError(f"No row of {dataset.label} has one of the model's classes.")
        if kept.rows < n_rows:
            notice(
                f"Left out {counted(n_rows - kept.rows)} of a class that the model does not have."
            )
        n_rows, known = kept.rows, known if kept.rows < n_rows else ()
    return _training_data(rows, dict(enumerate(features)), target, n_rows, known)


def _training_data(
    rows: LabelledRows,
    features: Mapping[int, Column],
    target: Column,
    n_rows: int,
    known: Sequence[Value] = (),
) -> TrainingData:
    is_single = [rows.dataset.is_single_precision(column.name) for column in features.values()]
    return TrainingData(
        engine=rows.dataset.engine,
        label=rows.dataset.label,
        rows=rows.query(list(features), known=known),
        features=tuple(features.values()),
        target=target,
        n_rows=n_rows,
        single_precision=frozenset(index for index, single in enumerate(is_single) if single),
        has_weight="weight" in rows.roles or "exposure" in rows.roles,
        has_frequency="frequency" in rows.roles,
        fold=rows.roles.get("fold"),
        exposure=rows.roles.get("exposure"),
        oddity=rows.dataset.origin.oddity,
        related=rows.dataset.related,
    )


def _summary(data: TrainingData) -> list[str]:
    categorical = sum(column.is_categorical for column in data.features)
    kinds = {"ordered": len(data.features) - categorical, "categorical": categorical}
    mix = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    width = counted(len(data.features), "feature", "features") + (f" ({mix})" if mix else "")
    task = "regression"
    if data.exposure:
        task += f", per unit of {data.exposure.name!r}, which multiplies each prediction"
    if data.target.levels is not None:
        task = f"classification, {counted(len(data.target.levels), 'class', 'classes')}"
    return [
        f"Read {counted(data.n_rows)} from {data.label}, with {width}.",
        f"Target {data.target.name!r}: {task}.",
    ]

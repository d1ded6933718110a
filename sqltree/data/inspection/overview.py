"""The table of `inspect`: how each column is read, what it holds, and what would become of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sqltree.core.columns import Column, Value
from sqltree.core.options import Options, Resources, resolve
from sqltree.core.values import as_text, positive_class, to_python
from sqltree.data.dataset import NESTED, Dataset
from sqltree.data.limits import FEW_VALUES, MAX_CLASSES, MAX_LEVELS, in_batches
from sqltree.data.schema import doubts, levels, strength
from sqltree.data.schema.columns import read_columns
from sqltree.data.schema.extremes import Extremes, find_extremes, likely_codes
from sqltree.data.schema.features import as_feature, may_be_key, reason_to_leave
from sqltree.data.schema.roles import apply_options, feature_names
from sqltree.data.sources import open_source
from sqltree.sql import Sql

if TYPE_CHECKING:
    import pandas as pd

_ROWS_TO_SCORE = 500_000


@dataclass
class _Profile:
    column: Column
    place: int
    extremes: Extremes
    role: str
    notes: list[str]
    scores: Mapping[str, float | None] = field(default_factory=dict)

    @property
    def slot(self) -> str:
        return f"v{self.place}"

    @property
    def magnitude(self) -> float:
        return max((abs(x) for x in self.extremes.counts if isinstance(x, float)), default=0) or 1.0


def inspect(
    source: object,
    target: str | None = None,
    *,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    where: str | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    ordinal: Mapping[str, Sequence[Any]] | None = None,
    missing_values: Mapping[str, Any] | None = None,
    positive: Any = None,
) -> pd.DataFrame:
    """One row per column: its kind, how it was read, and its least, greatest and commonest value.

    `role` says what training would do with it, and `note` why, or what is suspect: a code such as
    -999, or a feature that gives the target away. With a `target`, each feature has its own `auc`
    and `information_value`, or for a number its `r2`.
    """
    import pandas as pd

    given = {"features": features, "exclude": exclude, "categorical": categorical, "where": where}
    given_too = {"ordinal": ordinal, "missing_values": missing_values, "positive": positive}
    options = resolve({**given, **given_too})
    with open_source(source, Resources(memory_limit, threads)) as dataset:
        profiles = _profiles(dataset, options, None if target is None else dataset.find(target))
        rows = [_row(name, profiles.get(name)) for name in dataset.names]
    frame = pd.DataFrame(rows)
    for name in ("least", "greatest", "commonest"):  # each keeps its own type
        frame[name] = pd.Series([row.get(name) for row in rows], dtype=object)
    scores = frame.columns.intersection(["auc", "information_value", "r2"])
    return frame.astype({"distinct": "Int64", **dict.fromkeys(["missing", *scores], "float64")})


def _profiles(dataset: Dataset, options: Options, target: str | None) -> dict[str, _Profile]:
    """Of each column that is not nested."""
    options = apply_options(dataset, options, target)
    stated = {*options.categorical, *(options.ordinal or ())}
    refusals = dataset.refusals([name for name in dataset.names if name not in stated])
    lenient = replace(options, categorical=(*options.categorical, *refusals))
    columns = [column for column in read_columns(dataset, dataset.names, lenient, target) if column]
    rows = dataset.read_often(columns, options.where)
    extremes = find_extremes(dataset.engine, rows, {f"v{i}": c for i, c in enumerate(columns)})

    wanted = set(feature_names(dataset, options, target))
    profiles = {}
    for place, column in enumerate(columns):
        name, ends = column.name, extremes[f"v{place}"]
        if name in refusals and (name in wanted or name == target):
            role, note = "refused", refusals[name]
        elif name == target:
            role, note = "target", ""
        elif name not in wanted and name in dataset.keys:
            role, note = "left out", "it ties the rows to related tables"
        elif name not in wanted:
            role, note = "left out", "it was not asked for"
        else:
            role, note = _use_as_feature(dataset, column, ends.spread, options)
        profiles[name] = _Profile(column, place, ends, role, [note] * bool(note))

    used = [profile for profile in profiles.values() if profile.role in ("feature", "target")]
    dataset.report_precision([profile.column for profile in used])
    _report_doubts(dataset, rows, used, options)
    if label := next((profile for profile in used if profile.role == "target"), None):
        _score(dataset, rows, [profile for profile in used if profile is not label], label, options)
    return profiles


def _use_as_feature(
    dataset: Dataset, column: Column, spread: levels.Spread, options: Options
) -> tuple[str, str]:
    if column.name in dataset.row_labels and options.features is None:
        return "left out", doubts.ROW_LABELS
    if as_feature(column, options).is_categorical:
        if reason := reason_to_leave(column, spread, options):
            return "left out", reason
        if spread.distinct > MAX_LEVELS:
            return "refused", f"it has more than {MAX_LEVELS:,} categories"
    if may_be_key(column, spread, options):
        return "feature", doubts.IDENTIFIER
    return "feature", "" if spread.varies else "it is the same in every row"


def _report_doubts(dataset: Dataset, rows: Sql, used: Sequence[_Profile], options: Options) -> None:
    texts = {p.slot: (p.column, MAX_LEVELS) for p in used if p.column.kind == "text"}
    counts, said = levels.count_values(dataset.engine, rows, texts), {}
    for profile in used:
        column = profile.column
        is_class = profile.role == "target" and not _is_measured(profile, options)
        if profile.slot in counts:
            column = replace(column, levels=levels.sorted_levels(counts[profile.slot]))
            said[column.name] = doubts.about_text(column, options, is_target=is_class)
        elif column.name not in options.categorical and not (is_class or column.is_summary):
            said[column.name] = doubts.about_codes(column, profile.extremes)
            for code in likely_codes(column, profile.extremes):
                profile.notes.append(f"{as_text(column.kind, code)} looks like a code for missing")
    doubts.tell(said)


def _is_measured(target: _Profile, options: Options) -> bool:
    ends = target.extremes
    is_ordered = not as_feature(target.column, options).is_categorical
    return is_ordered and (ends.spread.distinct > FEW_VALUES or any(v % 1 for v in ends.counts))


def _score(
    dataset: Dataset, rows: Sql, profiles: Sequence[_Profile], target: _Profile, options: Options
) -> None:
    engine, is_measured = dataset.engine, _is_measured(target, options)
    if not (present := target.extremes.spread.present):
        return
    classes = None
    if not is_measured:
        counts = levels.count_values(engine, rows, {target.slot: (target.column, MAX_CLASSES)})
        classes = levels.sorted_levels(counts[target.slot])
    positive = positive_class(replace(target.column, levels=classes), options.positive)
    labelled = engine.render(
        "data/schema/labelled",
        rows=rows,
        features=[profile.place for profile in profiles],
        roles={"target": target.place},
        filtered=False,
        target_as_double=is_measured,
    )
    drawn = engine.render(
        "data/schema/strength/sampled", rows=labelled, share=_ROWS_TO_SCORE / present
    )
    sample, said = engine.materialise(drawn, "sample"), {}
    leak = f"predicts {target.column.name!r} almost perfectly on its own."
    for batch in in_batches(list(enumerate(profiles))):
        features = [
            strength.Feature(f"v{place}", as_feature(p.column, options).is_categorical, p.magnitude)
            for place, p in batch
        ]
        if classes is None:
            found = strength.for_numbers(engine, sample, features, target.magnitude)
        else:
            every = classes if len(classes) <= FEW_VALUES else ()
            events = every if positive is None else [classes[positive]]
            found = strength.for_classes(engine, sample, features, events, len(classes))
        for (_, profile), own in zip(batch, found, strict=True):
            profile.scores = own.scores
            if own.leaks:
                profile.notes.append("it gives the target away")
                said[profile.column.name] = [f"{leak} If it is known only afterwards, exclude it."]
    doubts.tell(said)


def _row(name: str, profile: _Profile | None) -> dict[str, object]:
    if profile is None:
        unknown = {"read_as": "stored", "missing": None, "distinct": None}
        return {"column": name, "kind": "nested", **unknown, "role": "left out", "note": NESTED}
    column, spread, reading = profile.column, profile.extremes.spread, profile.column.reading
    values, commonest = sorted(profile.extremes.counts), profile.extremes.commonest
    sides = {"least": values[:1], "greatest": values[-1:], "commonest": commonest}
    spelling = reading.date_format or reading.spelling or "stored"
    unit = "seconds" if reading.is_duration else reading.unit
    return {
        "column": name,
        "kind": "ordinal" if column.order else column.kind,
        "read_as": f"{spelling}, in {unit}" if unit else spelling,
        "missing": 1 - spread.present / spread.rows if spread.rows else None,
        "distinct": spread.distinct,
        "role": profile.role,
        "note": "; ".join(profile.notes),
        **{side: _shown(column, found[0]) if found else None for side, found in sides.items()},
        **profile.scores,
    }


def _shown(column: Column, value: Value) -> object:
    if order := column.order:
        return order[int(value) - 1]
    if column.kind == "integer":
        return int(value)
    with suppress(OverflowError):
        return to_python(column.kind, value)
    return as_text(column.kind, value)

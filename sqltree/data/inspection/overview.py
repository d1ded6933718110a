"""The table of `inspect`: how each column is read, what it holds, and what would become of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sqltree.core.columns import Column, Value
from sqltree.core.errors import notice
from sqltree.core.options import Options, Resources, resolve
from sqltree.core.values import as_text, positive_class, to_python
from sqltree.data.dataset import NESTED, NUMERIC, Dataset
from sqltree.data.inspection import strength
from sqltree.data.inspection.extremes import Extremes, find_extremes, likely_codes
from sqltree.data.limits import FEW_VALUES, MAX_CLASSES, MAX_LEVELS, in_batches
from sqltree.data.parsing.verdicts import missing_advice
from sqltree.data.schema import doubts, levels
from sqltree.data.schema.columns import declare_missing, read_columns
from sqltree.data.schema.features import (
    IDENTIFIER,
    ROW_LABELS,
    as_feature,
    named_like_key,
    reason_to_leave,
)
from sqltree.data.schema.roles import feature_names, with_exact_names
from sqltree.data.sources import open_source
from sqltree.sql import Sql

if TYPE_CHECKING:
    import pandas as pd

_LEAK = "it gives the target away"
_MOST_ROWS_TO_SCORE = 500_000


@dataclass
class _Profile:
    column: Column
    place: int
    spread: levels.Spread
    extremes: Extremes
    role: str
    notes: list[str]
    scores: Mapping[str, float | None] = field(default_factory=dict)

    @property
    def slot(self) -> str:
        return f"v{self.place}"

    @property
    def magnitude(self) -> float:
        ends = self.extremes.least[:1] + self.extremes.greatest[:1]
        return max((abs(x) for x, _ in ends if isinstance(x, float) and x), default=1.0)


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
    engine, options = dataset.engine, with_exact_names(dataset, options, target)
    declare_missing(dataset, options)
    stated = {*options.categorical, *(options.ordinal or ())}
    refusals = dataset.refusals([name for name in dataset.names if name not in stated])
    lenient = replace(options, categorical=(*options.categorical, *refusals))
    columns = [column for column in read_columns(dataset, dataset.names, lenient, target) if column]
    rows = dataset.read_often(columns, options.where)
    slots = {f"v{place}": column for place, column in enumerate(columns)}
    spreads = levels.measure_spread(engine, rows, list(slots))
    extremes = find_extremes(engine, rows, slots).values()

    wanted = set(feature_names(dataset, options, target))
    profiles = {}
    for place, (column, spread, ends) in enumerate(zip(columns, spreads, extremes, strict=True)):
        name = column.name
        if name in refusals and (name in wanted or name == target):
            role, note = "refused", refusals[name]
        elif name == target:
            role, note = "target", ""
        elif name not in wanted:
            role, note = "left out", "it was not asked for"
        else:
            role, note = _use_as_feature(dataset, column, spread, options)
        profiles[name] = _Profile(column, place, spread, ends, role, [note] * bool(note))

    used = [profile for profile in profiles.values() if profile.role in ("feature", "target")]
    dataset.report_precision([profile.column for profile in used])
    _report_spellings(dataset, rows, used, options)
    _report_codes(used, options)
    if label := next((profile for profile in used if profile.role == "target"), None):
        _score(dataset, rows, [profile for profile in used if profile is not label], label, options)
    return profiles


def _use_as_feature(
    dataset: Dataset, column: Column, spread: levels.Spread, options: Options
) -> tuple[str, str]:
    if column.name in dataset.row_labels and options.features is None:
        return "left out", ROW_LABELS
    if as_feature(column, options).is_categorical:
        if reason := reason_to_leave(column, spread, options):
            return "left out", reason
        if spread.distinct > MAX_LEVELS:
            return "refused", f"it has more than {MAX_LEVELS:,} categories"
    if named_like_key(column, options) and spread.identifies_rows:
        return "feature", IDENTIFIER
    return "feature", "" if spread.varies else "it is the same in every row"


def _report_spellings(
    dataset: Dataset, rows: Sql, used: Sequence[_Profile], options: Options
) -> None:
    text = [profile for profile in used if profile.column.kind == "text"]
    counts = levels.count_values(
        dataset.engine, rows, {p.slot: (p.column, MAX_LEVELS) for p in text}
    )
    for profile in text:
        doubts.report_spellings(
            replace(profile.column, levels=levels.sorted_levels(counts[profile.slot])),
            chosen_as_categories=profile.column.name in options.categorical,
            is_target=profile.role == "target",
        )


def _report_codes(used: Sequence[_Profile], options: Options) -> None:
    for profile in used:
        column = profile.column
        if column.name in options.categorical or (
            profile.role == "target" and not _is_measured(profile, options)
        ):
            continue
        for code in likely_codes(column, profile.extremes, profile.spread):
            text = as_text(column.kind, code)
            profile.notes.append(f"{text} looks like a code for missing")
            given = (int(code) if code.is_integer() else code) if column.kind in NUMERIC else text
            advice = missing_advice(column.name, given)
            notice(f"Column {column.name!r} holds {text}, which looks like a code.{advice}")


def _is_measured(target: _Profile, options: Options) -> bool:
    if as_feature(target.column, options).is_categorical:
        return False
    seen = target.extremes.least + target.extremes.greatest
    return target.spread.distinct > FEW_VALUES or any(float(value) % 1 for value, _ in seen)


def _score(
    dataset: Dataset, rows: Sql, profiles: Sequence[_Profile], target: _Profile, options: Options
) -> None:
    engine, is_measured = dataset.engine, _is_measured(target, options)
    if not target.spread.present:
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
    share = _MOST_ROWS_TO_SCORE / target.spread.present
    sample = engine.materialise(
        engine.render("data/inspection/sampled", rows=labelled, share=share), "sample"
    )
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
                profile.notes.append(_LEAK)
                notice(
                    f"Column {profile.column.name!r} predicts {target.column.name!r} almost "
                    "perfectly on its own. If it is known only afterwards, exclude it."
                )


def _row(name: str, profile: _Profile | None) -> dict[str, object]:
    if profile is None:
        unknown = {"read_as": "stored", "missing": None, "distinct": None}
        return {"column": name, "kind": "nested", **unknown, "role": "left out", "note": NESTED}
    column, spread, reading = profile.column, profile.spread, profile.column.reading
    spelling = reading.get("date_format") or reading.get("spelling", "stored")
    unit = reading.get("unit") or reading.get("duration")
    return {
        "column": name,
        "kind": "ordinal" if column.order else column.kind,
        "read_as": f"{spelling}, in {unit}" if unit else spelling,
        "missing": 1 - spread.present / spread.rows if spread.rows else None,
        "distinct": spread.distinct,
        "role": profile.role,
        "note": "; ".join(profile.notes),
        **{
            side: _shown(column, found[0][0]) if found else None
            for side, found in vars(profile.extremes).items()
        },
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

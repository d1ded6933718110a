"""Which columns become features, and with which categories."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, notice
from sqltree.core.options import Options
from sqltree.data.limits import FEW_VALUES, MAX_LEVELS, in_batches
from sqltree.data.parsing.names import listed
from sqltree.data.schema import doubts, levels
from sqltree.data.schema.doubts import EMPTY, IDENTIFIER, ROW_LABELS
from sqltree.data.schema.extremes import find_extremes, may_hold_code
from sqltree.data.schema.rows import LabelledRows
from sqltree.engines.base import Row

_ROWS_TO_BE_SURE = 100  # that distinct text names the rows
_VALUES_TO_DOUBT_IDENTIFIERS = 10
_FIRST_ROWS = 2000  # in which to look for codes and keys
KEY_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|key|nr|no\.?)|index|row[ _]?(names?|num(ber)?)?|unnamed: 0)|.*[a-z]I[dD]"
)


def as_feature(column: Column, options: Options) -> Column:
    """The column, with empty levels standing for those yet to be counted."""
    is_categorical = options.splits_only_categories or level_limit(column, options) == MAX_LEVELS
    return replace(column, levels=()) if is_categorical else column


def level_limit(column: Column, options: Options) -> int:
    """Only ID3 takes numbers for categories unasked, and then only a few."""
    chosen = column.kind in ("text", "boolean") or column.name in options.categorical
    return MAX_LEVELS if chosen else FEW_VALUES


def reason_to_leave(column: Column, spread: levels.Spread, options: Options) -> str | None:
    """Why a categorical column is no feature, unless the user asked for it."""
    if not spread.present and not options.keeps_every_feature:
        return EMPTY
    is_summary = column.derivation and column.derivation.link.is_history
    is_too_varied = spread.distinct > level_limit(column, options) == FEW_VALUES
    if is_summary and is_too_varied and options.features is None:
        return f"it has more than {FEW_VALUES} values, which only C4.5 and CART can split on"
    is_sure = spread.rows >= _ROWS_TO_BE_SURE and spread.distinct > _ROWS_TO_BE_SURE / 2
    is_key = is_sure and column.kind == "text" and may_be_key(column, spread, options)
    return IDENTIFIER if is_key else None


def may_be_key(column: Column, spread: levels.Spread, options: Options) -> bool:
    """Distinct integers may well be amounts, so only their name can cast doubt on them."""
    is_text = column.kind == "text" and column.name not in options.categorical
    is_named = column.kind == "integer" and not column.order and KEY_NAME.fullmatch(column.name)
    is_distinct = spread.distinct > max(_VALUES_TO_DOUBT_IDENTIFIERS, 0.9 * spread.present)
    return bool(is_text or is_named) and is_distinct and not options.keeps_every_feature


def chosen_features(
    rows: LabelledRows,
    columns: Sequence[Column],
    counts: Mapping[str, levels.Counts],
    options: Options,
    left_out: dict[str, str],
    totals: Row,
) -> dict[int, Column]:
    """Of the `columns`, which end with the target, by their places. Tells of all that is odd."""
    spreads, codes = _first_look(rows, columns, totals)
    said = {name: codes.get(name, []) for name in rows.dataset.names}
    features, varies = {}, totals["n_used"] == 1
    for place, column in enumerate(columns[:-1]):
        name, own = column.name, counts.get(f"v{place}", {})
        spread = spreads.get(f"v{place}") or levels.spread_of(own)
        if len(own) > MAX_LEVELS and column.kind == "text":  # the counts were cut short
            (spread,) = rows.spreads([place])
        if column.is_categorical:
            if reason := reason_to_leave(column, spread, options):
                left_out[name] = reason
                said[name] += doubts.about_numbers(column, own)
                continue
            column = replace(column, levels=levels.sorted_levels(own))
        if may_be_key(column, spread, options):
            said[name].append(f"is a feature, but {IDENTIFIER}. If it is one, exclude it.")
        features[place], varies = column, varies or spread.varies
    check_levels(features.values(), options)
    for column in *features.values(), columns[-1]:
        said[column.name] += doubts.about_text(column, options, is_target=column is columns[-1])
    for name, reason in left_out.items():
        remedy = " Name it in features to keep it." if reason in (IDENTIFIER, ROW_LABELS) else ""
        said[name].append(f"is left out: {reason}.{remedy}")
    doubts.tell(said)
    if not varies and not any(spread.varies for spread in rows.spreads(list(features))):
        notice("No feature has two different values, so every row gets the same prediction.")
    return features


def _first_look(
    rows: LabelledRows, columns: Sequence[Column], totals: Row
) -> tuple[dict[str, levels.Spread], dict[str, list[str]]]:
    """How the ordered columns are spread in the first rows, and the doubts about their codes."""
    engine, spreads, suspects = rows.dataset.engine, {}, {}
    ordered = {f"v{place}": c for place, c in enumerate(columns) if not c.is_categorical}
    for batch in in_batches(list(ordered), 500):
        look = {"rows": rows.typed, "names": batch, "first": _FIRST_ROWS}
        has_keys = any(KEY_NAME.fullmatch(ordered[slot].name) for slot in batch)
        for row in engine.run("data/schema/bounds", has_keys=has_keys, **look):
            column = ordered[slot := batch[row["place"]]]
            spreads[slot] = levels.Spread(row["n_rows"], row["present"], row["n_values"])
            bounds = totals if (is_target := column is columns[-1]) else row
            if not column.is_summary and may_hold_code(
                column, bounds["low"], bounds["high"], is_target
            ):
                suspects[slot] = column
    found = find_extremes(engine, rows.typed, suspects)
    return spreads, {c.name: list(doubts.about_codes(c, found[s])) for s, c in suspects.items()}


def check_levels(features: Iterable[Column], options: Options) -> None:
    over = [c for c in features if len(c.levels or ()) > level_limit(c, options)]
    if names := [repr(c.name) for c in over if level_limit(c, options) == FEW_VALUES]:
        verb, them = ("has", "the column") if len(names) == 1 else ("have", "these columns")
        raise DataError(
            f"ID3 splits on categories alone, and {listed(names)} {verb} more than {FEW_VALUES} "
            f"values. Use C4.5 (algorithm='c45'), or exclude {them}."
        )
    if over:
        raise DataError(
            f"Column {over[0].name!r} has more than {MAX_LEVELS:,} categories. "
            "Group the rare ones, or exclude the column."
        )

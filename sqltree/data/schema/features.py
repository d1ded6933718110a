"""Which columns become features, and with which categories."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.errors import DataError
from sqltree.core.options import Options
from sqltree.data.limits import FEW_VALUES, MAX_LEVELS
from sqltree.data.parsing.names import listed
from sqltree.data.schema import doubts, levels
from sqltree.data.schema.rows import LabelledRows

EMPTY = "it has no values"
IDENTIFIER = "it looks like an identifier"
ROW_LABELS = "it has no name of its own, like an index"
FIRST_ROWS = 1000
_KEY_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|key|nr|no\.?)|index|row[ _]?(names?|num(ber)?)?|unnamed: 0)|.*[a-z]I[dD]"
)


def as_feature(column: Column, options: Options) -> Column:
    """The column, with empty levels standing for those yet to be counted."""
    if (
        column.kind in ("text", "boolean")
        or column.name in options.categorical
        or options.splits_only_categories
    ):
        return replace(column, levels=())
    return column


def level_limit(column: Column, options: Options) -> int:
    chosen = column.kind in ("text", "boolean") or column.name in options.categorical
    return MAX_LEVELS if chosen else FEW_VALUES


def reason_to_leave(column: Column, spread: levels.Spread, options: Options) -> str | None:
    """Why a categorical column is no feature, unless the user asked for it."""
    if options.keeps_every_feature:
        return None
    if not spread.present:
        return EMPTY
    if column.kind == "text" and spread.identifies_rows and column.name not in options.categorical:
        return IDENTIFIER
    return None


def named_like_key(column: Column, options: Options) -> bool:
    """Distinct integers may well be amounts, so only their name can cast doubt on them."""
    return (
        not options.keeps_every_feature
        and column.kind == "integer"
        and not column.order
        and bool(_KEY_NAME.fullmatch(column.name))
    )


def check_few_values(
    columns: Sequence[Column], counts: Mapping[str, levels.Counts], options: Options
) -> None:
    """Only ID3 takes numbers for categories unasked."""
    names = [
        repr(column.name)
        for place, column in enumerate(columns)
        if level_limit(column, options) == FEW_VALUES
        and levels.spread_of(counts.get(f"v{place}", {})).distinct > FEW_VALUES
    ]
    if names:
        verb, them = ("has", "the column") if len(names) == 1 else ("have", "these columns")
        raise DataError(
            f"ID3 splits on categories alone, and {listed(names)} {verb} more than {FEW_VALUES} "
            f"values. Use C4.5 (algorithm='c45'), or exclude {them}."
        )


def with_levels(column: Column, counts: levels.Counts, options: Options) -> Column:
    found, limit = levels.sorted_levels(counts), level_limit(column, options)
    if len(found) > limit:
        raise DataError(
            f"Column {column.name!r} has more than {limit:,} categories. "
            "Group the rare ones, or exclude the column."
        )
    column = replace(column, levels=found)
    doubts.report_spellings(column, chosen_as_categories=column.name in options.categorical)
    return column


def any_varies(
    rows: LabelledRows, features: Mapping[int, Column], counts: Mapping[str, levels.Counts]
) -> bool:
    """Whether there is anything to split on. The first rows of one feature usually tell."""
    if any(len(counts.get(f"v{place}", ())) > 1 for place in features):
        return True
    ordered = [place for place, column in features.items() if not column.is_categorical]
    looks = (ordered[:1], FIRST_ROWS), (ordered, FIRST_ROWS), (ordered, None)
    return any(spread.varies for places, first in looks for spread in rows.spreads(places, first))

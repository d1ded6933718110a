"""Notices about categories that are probably not what their author meant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from sqltree.core.cell_reader import MISSING_MARKERS, PLAIN_NUMBER
from sqltree.core.columns import Column
from sqltree.core.errors import notice
from sqltree.data.limits import FEW_VALUES
from sqltree.data.parsing.categories import loosely
from sqltree.data.parsing.verdicts import missing_advice

_EXAMPLES = 3
_TELLTALE_MARKERS = set(MISSING_MARKERS) - {"none", "nil", "missing", "inf", "infinity"}
_AMOUNT_WITH_UNIT = (
    r"[-+(]?([$€£¥₹]\s?-?[\d.,' ]+\)?|\d[\d.,' ]*([%$€£¥₹]|°?[^\W\d]{2,6}|\s\D{1,8}))"
)
_DATE_LIKE = (
    r"(?i).*\b(\d\d?[-/.]\d\d?[-/.](19|20)\d\d|(19|20)\d\d[-/](0[1-9]|1[0-2])"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ]\d+(st|nd|rd|th)?)\b.*"
)


def report_units(columns: Sequence[Column]) -> None:
    for column in columns:
        if unit := column.reading.get("unit"):
            notice(
                f"Column {column.name!r} is read as numbers, without their unit {unit!r}. "
                "To keep it as text, name it in categorical."
            )


def report_spellings(
    column: Column, *, chosen_as_categories: bool, is_target: bool = False
) -> None:
    """Tell of text levels that are probably not what their author meant."""
    levels = [level for level in column.levels or () if isinstance(level, str)]
    alike = defaultdict(list)
    for level in levels:
        alike[loosely(level)].append(level)
    if twins := [f"{group[0]!r} and {group[1]!r}" for group in alike.values() if group[1:]]:
        notice(
            f"Column {column.name!r} has values that differ only in case or typing, such as "
            f"{', or '.join(twins[:_EXAMPLES])}. They are kept apart."
        )
    if chosen_as_categories:
        return
    report_numbers(column, levels)
    if "spelling" in column.reading and not is_target:
        for marker in [level for level in levels if level.casefold() in _TELLTALE_MARKERS]:
            notice(
                f"Column {column.name!r} is text, so {marker!r} is one of its values."
                + missing_advice(column.name, marker)
            )


def report_numbers(column: Column, levels: Sequence[str]) -> None:
    """Tell of many categories that are really amounts or dates."""
    if len(levels) <= FEW_VALUES:
        return
    if all(re.fullmatch(_DATE_LIKE, level) for level in levels):
        remedy = (
            "Give the CSV option date_format"
            if "spelling" in column.reading
            else "Convert it to dates"
        )
        notice(
            f"Column {column.name!r} is text that looks like dates, such as {levels[0]!r}. "
            f"{remedy}, or name it in categorical."
        )
        return
    with_units = [level for level in levels if re.fullmatch(_AMOUNT_WITH_UNIT, level)]
    words = [level for level in levels if not re.fullmatch(PLAIN_NUMBER, level.strip())]
    if len(with_units) > len(levels) / 2:
        what = f"numbers with a unit, such as {with_units[0]!r}"
    elif not words and (code := next((v for v in levels if re.match(r"0\d", v)), None)):
        if "spelling" not in column.reading:
            return  # the source itself says that these are codes
        what = f"digits, some with a leading zero such as {code!r}"
    elif "spelling" in column.reading or len(words) > len(levels) / 10:
        return  # a file's stray words were reported as it was read
    elif any(re.match(r"0\d", level) for level in levels):
        return  # codes
    else:
        what = f"numbers, apart from values such as {words[0]!r}" if words else "numbers"
    notice(
        f"Column {column.name!r} is text that holds {what}. "
        "Convert it to plain numbers, or name it in categorical."
    )

"""What to say of columns that are probably not what their author meant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from sqltree.core.cell_reader import MISSING_MARKERS, PLAIN_NUMBER
from sqltree.core.columns import Column
from sqltree.core.errors import notice
from sqltree.core.options import Options
from sqltree.core.values import as_text
from sqltree.data.dataset import NUMERIC
from sqltree.data.limits import FEW_VALUES
from sqltree.data.parsing.categories import loosely
from sqltree.data.parsing.names import listed
from sqltree.data.parsing.spellings import unit_of
from sqltree.data.parsing.verdicts import missing_advice
from sqltree.data.schema.extremes import Extremes, likely_codes

EMPTY = "it has no values"
IDENTIFIER = "it looks like an identifier"
ROW_LABELS = "it has no name of its own, like an index"
_EXAMPLES = 3
_TELLTALE_MARKERS = set(MISSING_MARKERS) - {"none", "nil", "missing", "inf", "infinity"}
_DATE_LIKE = (
    r"(?i).*\b(\d\d?[-/.]\d\d?[-/.](19|20)\d\d|(19|20)\d\d[-/](0[1-9]|1[0-2])"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ]\d+(st|nd|rd|th)?)\b.*"
)


def tell(doubts: Mapping[str, Iterable[str]]) -> None:
    """The doubts about each named column, in one notice for all that share one."""
    alike = defaultdict(list)
    for name, own in doubts.items():
        for doubt in own:
            alike[doubt.replace(f"{{{name!r}:", "")].append((repr(name), doubt))
    for (name, doubt), *others in alike.values():
        more = f" The same goes for {listed([name for name, _ in others])}." if others else ""
        notice(f"Column {name} {doubt}{more}")


def about_codes(column: Column, extremes: Extremes) -> Iterator[str]:
    for code in likely_codes(column, extremes):
        text = as_text(column.kind, code)
        given = (code if code % 1 else int(code)) if column.kind in NUMERIC else text
        yield f"holds {text}, which looks like a code.{missing_advice(column.name, given)}"


def about_unit(column: Column) -> Iterator[str]:
    if (unit := column.reading.unit) and not column.is_summary:
        yield (
            f"is read as numbers, without their unit {unit!r}. "
            "To keep it as text, name it in categorical."
        )


def about_text(column: Column, options: Options, *, is_target: bool) -> Iterator[str]:
    yield from about_unit(column)
    levels = [level for level in column.levels or () if isinstance(level, str)]
    alike = defaultdict(list)
    for level in levels:
        alike[loosely(level)].append(level)
    if twins := [f"{group[0]!r} and {group[1]!r}" for group in alike.values() if group[1:]]:
        yield (
            "has values that differ only in case or typing, such as "
            f"{', or '.join(twins[:_EXAMPLES])}. They are kept apart."
        )
    if column.name in options.categorical:
        return
    yield from about_numbers(column, levels)
    for level in levels:
        if level.casefold() in _TELLTALE_MARKERS and column.reading.spelling and not is_target:
            yield (
                f"is text, so {level!r} is one of its values.{missing_advice(column.name, level)} "
                f"For every column, give the CSV option missing={level!r} (--missing-value)."
            )


def about_numbers(column: Column, values: Collection[object]) -> Iterator[str]:
    """Of many categories that are really amounts or dates."""
    levels = [v for v in values if isinstance(v, str) and v.casefold() not in MISSING_MARKERS]
    code = next((level for level in levels if re.fullmatch(r"0\d+", level)), None)
    hides_code = code and any(str(v).casefold() in _TELLTALE_MARKERS for v in values)
    if len(levels) <= FEW_VALUES and not hides_code:
        return
    in_file, remedy = bool(column.reading.spelling), "Convert it to plain numbers"
    with_units = list(filter(unit_of, levels))
    words = [level for level in levels if not re.fullmatch(PLAIN_NUMBER, level.strip())]
    if all(re.fullmatch(_DATE_LIKE, level) for level in levels):
        what = f"looks like dates, such as {levels[0]!r}"
        remedy = "Give the CSV option date_format" if in_file else "Convert it to dates"
    elif len(with_units) > len(levels) / 2:
        what = f"holds numbers with a unit, such as {with_units[0]!r}"
    elif len(words) > len(levels) / 10 or in_file != bool(code):
        return  # a file's stray words were told as it was read, and other sources mean their codes
    else:
        what = f"holds digits, with a leading zero such as {code!r}" if code else "holds numbers"
        what += f", apart from values such as {words[0]!r}" if words else ""
    yield f"is text that {what}. {remedy}, or name it in categorical."

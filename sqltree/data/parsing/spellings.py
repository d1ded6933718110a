"""The spellings that a text column may have, and what a model keeps of the one it had."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.core.cell_reader import SPACES, Reading
from sqltree.core.columns import Column
from sqltree.data.parsing.cells import FAMILIES, Spelling

PLAIN = Spelling("plain", "number")
TRUTH = Spelling("truth", "boolean")
_LASTING = Spelling("duration", "number")
# Every engine's cast reads the first. The second also has offsets and other separators.
_ISO, _YEAR_FIRST = "year first", "year first, any form"
_BY_ORDER = ("day first", "month first")
_DATES = [Spelling(style, "date") for style in (_ISO, _YEAR_FIRST, *_BY_ORDER, "month name")]
_CLOCK = Spelling("clock", "time")
# The others need DuckDB's functions.
PORTABLE_STYLES = ("plain", "decimal point", "decimal comma", _ISO)

# An engine's own reader of files types these.
USUAL_STYLES = (PLAIN.style, _ISO, _CLOCK.style)

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TEMPORAL = re.compile(rf"(?i)\d[-/.年]\d+[-/.月]\d|\d:\d\d|\d days?$|({_MONTH})[a-z]*[- ]?\d")
_POINTED = re.compile(r"-?\d*\.(\d\d?|\d{4,})")  # no thousands, so the point is decimal
_SIGNS = "$€£¥₹₩₽₺₪₫₴฿￥"
_CODES = r"USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN|ZAR|Rs\.?|kr\.?"
_CURRENCY = rf"[A-Z]{{0,2}}[{_SIGNS}]|{_CODES}"
_WORD = r"[^\W\d_](?:[^\W\d_]|[./]){0,14}"
_DIGITS = rf"[.,]?\d(?:[\d.,'’{SPACES}]*\d)?"
# A capital that touches the digits mostly makes a code, such as 4WD or 2B.
_AMOUNT = re.compile(
    rf"[-+−(]?(?:({_CURRENCY})[{SPACES}]*[-+−(]?{_DIGITS}|{_DIGITS}(?:"
    rf"[{SPACES}]?([%‰°{_SIGNS}](?:/?{_WORD})?|{_CURRENCY}|[KMGT]i?B|[MG]Hz)"
    rf"|(?![{SPACES}]?(?i:st|nd|rd|th|am|pm|{_MONTH})$)"
    rf"(?:(?![A-Z])|[{SPACES}])({_WORD}(?: {_WORD})?)"
    r"))\)?"
)


@dataclass(frozen=True)
class TextRules:
    """What the user said of a file without types, and what its layout hints."""

    decimal: str | None = None
    thousands: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] | None = None
    delimiter: str = ""  # of a CSV file
    header: bool = False  # whether its first row was taken for the names


def unit_of(text: str) -> str:
    """The unit in a cell such as "8.9%" or "36 months", in the singular, or nothing."""
    amount = _AMOUNT.fullmatch(text)
    unit = next(filter(None, amount.groups())) if amount else ""
    return unit.removesuffix("s") if re.fullmatch(r"[A-Za-z]{2,}s", unit) else unit


def suggested_by(examples: Sequence[str], rules: TextRules | None) -> list[Spelling]:
    """The spellings worth trying on a column with these cells, the likeliest first.

    Where a source has types, and so no `rules`, plain digits were made text on purpose.
    """
    unit = next(filter(None, map(unit_of, examples)), "")
    found = _stated(rules.date_format) + _numbers(rules) if rules else []
    if (
        rules
        and not rules.decimal
        and sum(map(bool, map(_POINTED.fullmatch, examples))) > len(examples) / 2
    ):
        found = [spelling for spelling in found if spelling.decimal == "."] or found
    found += _numbers(rules, unit, bare=False) if unit else []
    if any(map(_TEMPORAL.search, examples)):
        found += [*_dates(rules), _CLOCK, _LASTING]
    return found


def allowed_for(column: Column, rules: TextRules | None) -> list[Spelling]:
    """The spellings in which text may give a column of a model, the likeliest first."""
    reading = column.reading
    if reading.is_duration:
        return [_LASTING]
    found = _stated((rules and rules.date_format) or reading.date_format)
    found += _numbers(rules) + (_numbers(rules, reading.unit) if reading.unit else [])
    found += [*_dates(rules), _CLOCK, TRUTH]
    return [spelling for spelling in found if spelling.family == FAMILIES[column.kind]]


def _stated(date_format: str | None) -> list[Spelling]:
    return [Spelling("date format", "date", date_format=date_format)] if date_format else []


def _numbers(rules: TextRules | None, unit: str = "", *, bare: bool = True) -> list[Spelling]:
    rules = rules or TextRules()
    decimal = rules.decimal or {",": ".", ".": ","}.get(rules.thousands or "")
    styles = ("decimal point", "decimal comma")
    found = [Spelling(style, "number", rules.thousands, unit=unit, bare=bare) for style in styles]
    return [s for s in (found if unit else [PLAIN, *found]) if decimal in (None, s.decimal)]


def _dates(rules: TextRules | None) -> list[Spelling]:
    """A stated format leaves no doubt about the order of day and month."""
    return [s for s in _DATES if not (rules and rules.date_format and s.style in _BY_ORDER)]


def as_reading(spelling: Spelling | None, markers: tuple[str, ...]) -> Reading:
    """What a model keeps of how a column of text was read."""
    if spelling is None:
        return Reading("text", file_markers=markers)
    date_format = spelling.date_format or ""
    return Reading(spelling.style, date_format, spelling.unit, spelling == _LASTING, markers)


def spelling_in(column: Column) -> Spelling | None:
    """How the column was spelled in training, if it was parsed."""
    reading = column.reading
    if column.kind == "text" or column.order or not reading.spelling:
        return None
    # Stored models of the first release have one name for both.
    style = _YEAR_FIRST if reading.spelling == _ISO else reading.spelling
    return Spelling(style, FAMILIES[column.kind], None, reading.date_format, reading.unit)


def uncast_spelling(column: Column) -> Spelling | None:
    """That spelling, if it is of numbers or dates and no engine's cast reads it."""
    reading = column.reading
    is_odd_date = FAMILIES[column.kind] == "date" and reading.spelling != _ISO
    return spelling_in(column) if is_odd_date or reading.decimal else None

"""Turns a Python object into the value that a tree compares, as the engines' reader would.

`to_python` copies this file into the module that it writes, so it uses only the standard library.
"""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

PLAIN_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
# What people and programs write where a number or a date is missing, in lower case.
MISSING_MARKERS = (
    *("na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n"),
    *("?", "-", "--", "–", "—", ".", "..", "(null)", "(blank)"),
    *("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"),
)
EPOCH = datetime.datetime(1970, 1, 1)
MICROSECOND = datetime.timedelta(microseconds=1)
_DAY = 86_400_000_000
SPACES = " \u00a0\u202f\u2009"
# As pandas, Python and spreadsheets write one.
DURATION = r"(-?\d+) days?|(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)"
_SHORT_DATE = r"(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})"
TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0"), False)
_KINDS = {bool: "boolean", datetime.datetime: "timestamp", datetime.date: "date"}
_KINDS |= {datetime.time: "time", object: "number"}


class Reading(NamedTuple):
    """How training read a column's cells, so that later ones are read alike."""

    # A style of `data/parsing/spellings.sql`, or "text" for a file's text that was not parsed.
    spelling: str = ""
    date_format: str = ""
    unit: str = ""
    is_duration: bool = False  # a number, then, of seconds
    file_markers: tuple[str, ...] = ()  # what stands for missing throughout the training file
    declared_markers: tuple[str, ...] = ()  # and in this column alone
    order: tuple[str, ...] = ()  # of an ordinal feature, whose value is a level's rank from 1
    # The cells that held no value in a file's plain numbers or ISO dates: "", and any one word such
    # as "NA". Empty if there were more, or if that is not known.
    gaps: tuple[str, ...] = ()
    has_zoned_nanoseconds: bool = False  # a type that few of DuckDB's functions take

    def __repr__(self) -> str:
        return f"Reading({', '.join(f'{k}={v!r}' for k, v in self._asdict().items() if v)})"

    @property
    def markers(self) -> tuple[str, ...]:
        return self.file_markers + self.declared_markers

    @property
    def is_trimmed(self) -> bool:
        """Whether text lost the spaces around it."""
        return bool(self.spelling or self.markers)

    @property
    def decimal(self) -> str:
        """The decimal mark of numbers that are spelled with more than digits and a point."""
        return {"decimal point": ".", "decimal comma": ","}.get(self.spelling, "")


class CellReader:
    """Reads the cells of one column of a model. Its arguments are plain, and its `repr` runs."""

    def __init__(self, kind: str, levels: Sequence[Any] | None, reading: Reading) -> None:
        self.kind, self.levels, self.reading, self.missing = kind, levels, reading, reading.markers
        self.missing_numbers = marked_values(kind, self.missing)
        is_number = kind in ("number", "integer") and not levels
        self.takes_plain_numbers = is_number and not (reading.is_duration or reading.order)
        self.keeps_floats = self.takes_plain_numbers and not self.missing_numbers
        if reading.order:
            self._level = CellReader("text", reading.order, reading._replace(order=()))
            self._ranks = {level: float(rank) for rank, level in enumerate(reading.order, 1)}
        self._known = set(levels or ())
        self._meanings: dict[str, dict[Any, list[str]]] = {}

    def __repr__(self) -> str:
        return f"CellReader{(self.kind, self.levels, self.reading)!r}"

    def __call__(self, cell: Any) -> Any:
        """The value, or None if it is missing. A ValueError says that it cannot be read here."""
        if self.kind == "text":
            return self._category(cell)
        if self.reading.order:
            return self._ranks.get(self._level(cell))
        if self.reading.is_duration:
            cell = None if isinstance(cell, str) and cell.strip() in self.missing else seconds(cell)
        elif isinstance(cell, str):
            cell = self._as_in_training(cell.strip())
        value = to_value(self.kind, cell, self.levels is not None)
        return None if value in self.missing_numbers else value

    def _as_in_training(self, text: str) -> Any:
        if text in self.missing:
            return None
        style, unit = self.reading.spelling, self.reading.unit
        if decimal := self.reading.decimal:
            groups = group_marks(decimal)
            if re.fullmatch(number_pattern(decimal, groups, unit, bare=True), text):
                for form in unit_forms(unit):
                    text = text.replace(form, "")
                plain = text.translate(str.maketrans(f"{decimal}−(", ".--", f"{groups})"))
                return f"-{plain[:-1]}" if plain.endswith("-") else plain
        if style in ("day first", "month first") and (day := re.fullmatch(_SHORT_DATE, text)):
            order = "%d %m" if style == "day first" else "%m %d"
            year = "%Y" if day[3][2:] else "%y"
            return datetime.datetime.strptime(" ".join(day.groups()), f"{order} {year}")
        if self.reading.date_format:
            with suppress(ValueError):
                return datetime.datetime.strptime(text, self.reading.date_format)
        return text

    def _category(self, cell: Any) -> Any:
        """Besides its own spelling, a level such as "007" or "yes" answers to 7 or True."""
        text = to_value("text", cell)
        if text is None or text in self._known:
            return text
        if text.strip() in self.missing:
            return None
        if self.reading.is_trimmed and text.strip() in self._known:
            return text.strip()
        own = next(kind for held, kind in _KINDS.items() if isinstance(_plain(cell), held))
        for kind in (own, "boolean"):
            meanings = self._by_meaning(kind)
            found = meaning(text, kind)
            if found is None or found not in meanings or (kind == "number" and abs(found) >= 2**53):
                continue
            words = meanings.get(None, [])
            if kind == own and not isinstance(cell, str):
                if meanings[found][1:]:
                    raise ValueError(f"{cell!r} could be any of {meanings[found]}")
                return meanings[found][0]
            distinct = len(meanings) - bool(words) == len(self._known) - len(words)
            if distinct and all(word.casefold() in MISSING_MARKERS for word in words):
                return meanings[found][0]
        return text

    def _by_meaning(self, kind: str) -> dict[Any, list[str]]:
        if kind not in self._meanings:
            grouped: dict[Any, list[str]] = {}
            for level in self.levels or ():
                grouped.setdefault(meaning(level, kind), []).append(level)
            self._meanings[kind] = grouped
        return self._meanings[kind]


def marked_values(kind: str, markers: Sequence[str]) -> list[float]:
    """The values of an ordered column that the user's markers for missing stand for."""
    if kind in ("text", "boolean"):
        return []
    values = (meaning(text, "number" if kind == "integer" else kind) for text in markers)
    return [value for value in values if value is not None]


def group_marks(decimal: str) -> str:
    return ("," if decimal == "." else ".") + SPACES + "'’"


def unit_forms(unit: str) -> list[str]:
    """A word also has a plural, which comes first."""
    return (
        [f"{unit}s", unit]
        if unit[1:] and unit.isalpha() and unit.isascii()
        else [unit][: bool(unit)]
    )


def number_pattern(decimal: str, groups: str, unit: str = "", *, bare: bool = True) -> str:
    """Digits in groups of three (or India's two), signed in front, behind, or by brackets.

    A `unit` stands before or after them; unless `bare`, only a zero may go without it. Python and
    every engine read the pattern alike.
    """
    whole = rf"([1-9]\d{{0,2}}([{groups}]\d{{2,3}})*[{groups}]\d{{3}}|\d+)" if groups else r"\d+"
    digits = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)"
    plain = rf"[-+−]?{digits}([eE][-+]?\d+)?|{digits}-|\({digits}\)"
    if not unit:
        return plain
    word = "({})".format("|".join(re.sub(r"[$.]", r"[\g<0>]", form) for form in unit_forms(unit)))
    before, after = f"{word}[{SPACES}]*", f"[{SPACES}]?{word}"
    amount = f"({before}{digits}|{digits}{after})"
    signed = rf"[-+−]?{amount}|\({amount}\)|{before}([-+−]{digits}|\({digits}\))"
    return f"{signed}|{plain}" if bare else f"{signed}|0([{decimal}]0+)?"


def seconds(cell: Any) -> float | None:
    """The length of a duration. A bare number is refused, as nothing tells its unit."""
    plain = _plain(cell)
    if isinstance(plain, str) and (parts := re.fullmatch(DURATION, plain.strip())):
        days, more_days, hours, minutes, rest = (float(part or 0) for part in parts.groups())
        plain = datetime.timedelta(days + more_days, rest, hours=hours, minutes=minutes)
    if isinstance(plain, datetime.timedelta):
        return plain // MICROSECOND / 1_000_000
    if plain is None or (isinstance(plain, str) and _parsed("number", plain.strip()) is None):
        return None
    raise ValueError(f"Cannot read {cell!r} as a duration.")


def to_value(kind: str, cell: Any, is_category: bool = False) -> Any:
    """A cell as a value of `kind`, None if it is missing, or else a ValueError.

    Dates count days since 1970. Timestamps and times count microseconds, in UTC if zoned.
    """
    try:
        plain = _plain(cell)
        if isinstance(plain, str) and kind != "text":
            plain = _parsed(kind, plain.strip())
        value = None if plain is None else _converted(kind, plain, is_category)
    except (TypeError, ValueError, KeyError, ArithmeticError):
        raise ValueError(f"Cannot read {cell!r} as {kind}.") from None
    return None if isinstance(value, float) and not math.isfinite(value) else value


def meaning(text: str, kind: str) -> Any:
    """The value that a column of `kind` would hold for a text level, if any."""
    if kind == "text":
        return text.strip()
    with suppress(ValueError):
        value = to_value("timestamp" if kind == "date" else kind, text)
        return None if value is None else value / (_DAY if kind == "date" else 1)
    return None


def _plain(cell: Any) -> Any:
    """NumPy's and pandas' scalars as Python's own, and their missing values as None."""
    if type(cell).__module__ == "numpy":
        is_temporal = cell.dtype.kind in "mM"
        cell = (cell.astype(f"{cell.dtype.kind}8[us]") if is_temporal else cell).item()
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, (list, tuple, dict, set)):
        raise TypeError
    if type(cell).__name__ == "NAType" or cell != cell:  # pandas' NA has no truth value
        return None
    return cell.to_timestamp() if type(cell).__name__ == "Period" else cell


def _parsed(kind: str, text: str) -> Any:
    if not text or text.lower() in MISSING_MARKERS:
        return None
    if kind in ("date", "timestamp"):
        return datetime.datetime.fromisoformat(text)
    if kind == "time":
        return datetime.time.fromisoformat(text)
    if re.fullmatch(PLAIN_NUMBER, text):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    if kind != "boolean":
        raise ValueError
    return TRUTHS[text.casefold()]


def _converted(kind: str, cell: Any, is_category: bool) -> Any:
    if kind == "text":
        if isinstance(cell, bool):
            return str(cell).lower()
        return repr(cell + 0.0).removesuffix(".0") if isinstance(cell, float) else str(cell)
    if kind == "boolean":
        return {0: False, 1: True}[cell]
    if kind in ("number", "integer"):
        is_code = kind == "integer" and is_category and math.isfinite(cell) and int(cell) == cell
        return int(cell) if is_code else float(cell)
    if kind == "time":
        since = datetime.datetime.combine(EPOCH, cell, None) - EPOCH
    elif isinstance(cell, datetime.datetime):
        since = datetime.datetime.combine(cell.date(), cell.time()) - EPOCH
        since -= cell.utcoffset() or datetime.timedelta()
    else:
        since = datetime.datetime.combine(cell, datetime.time()) - EPOCH
    return float(since.days if kind == "date" else since // MICROSECOND)

"""How SQL that runs without Python reads a user's column.

Where training saw nothing to respell, the reading is plain: it takes the column for what it was,
and fails on another type that it would misread. The guarded reading asks for the type. An engine's
own reader makes 7 of `007`, and text of numbers that have a unit.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqltree.core.cell_reader import MISSING_MARKERS, TRUTHS
from sqltree.core.columns import Column, Kind, Value
from sqltree.core.values import as_text
from sqltree.data.parsing.cells import by_meaning
from sqltree.data.parsing.spellings import uncast_spelling
from sqltree.sql import Dialect, Sql, capabilities, identifier, literal
from sqltree.sql.rendering import Macros

LARGEST_EXACT_INTEGER = 2**53
_MOST_NUMBERS_LISTED = 12


@dataclass
class _Aliases:
    """What a text category turns into in a typed column, each with the model's own text."""

    texts: list[tuple[list[str], str]] = field(default_factory=list)  # in lower case
    numbers: list[tuple[float, str]] = field(default_factory=list)
    other_whole_numbers: bool = False  # those not listed are their own digits
    only_if_typed: bool = True  # else a text column's other spellings count too


def is_plain(column: Column, dialect: Dialect) -> bool:
    return not column.reader.missing_numbers and _is_plain_but_for_codes(column, dialect)


def _is_plain_but_for_codes(column: Column, dialect: Dialect) -> bool:
    reading, can = column.reading, capabilities(dialect)
    if column.kind == "text" or column.order:
        aliases = _aliases(column.unranked)
        if not aliases.only_if_typed or any(":" in level for _, level in aliases.texts):
            return not is_intricate(column.unranked)
        return can.tells_text_from_numbers or not (aliases.numbers or aliases.other_whole_numbers)
    if reading.has_zoned_nanoseconds:
        return False
    if reading.gaps[1:]:
        return form_of(column) == "number" and can.reads_words != "guarded"
    return bool(reading.gaps) or not reading.spelling


def word_for_missing(column: Column, dialect: Dialect) -> str | None:
    """One that the plain reading of numbers has to name."""
    words = column.reading.gaps[1:]
    return words[0] if words and capabilities(dialect).reads_words == "by nullif" else None


def truth_spellings(column: Column) -> dict[str, list[str]]:
    """If the levels are just a yes and a no, all the spellings of each, in lower case."""
    aliases = _aliases(column)
    if aliases.numbers or len(aliases.texts) != len(column.levels or ()):
        return {}
    spelled = {level: texts for texts, level in aliases.texts if ":" not in level}
    return spelled if len(spelled) == len(aliases.texts) else {}


def exported_value(
    column: Column, dialect: Dialect, table: Sql | None = None, *, guarded: bool = False
) -> Sql:
    """The value that trees compare, NULL if it is missing. A date stays a date."""
    write, name = Macros("predict/exported", dialect), _name(column, dialect, table)
    if column.order:
        level = exported_value(column.unranked, dialect, table, guarded=guarded)
        return Macros("data/parsing/cells", dialect).rank(level, column.order)
    plain, form = not guarded and is_plain(column, dialect), form_of(column)
    if form == "text" and not plain:
        return write.category(name, column.reading.is_trimmed, _aliases(column))
    if form == "text":
        return _plain_value(column, name, dialect)
    if form in ("number", "integer") and not guarded and _is_plain_but_for_codes(column, dialect):
        value = _plain_value(column, name, dialect)
    else:
        value = write.measure(name, form, uncast_spelling(column), plain)
    markers = [exported_constant(column.kind, n, dialect) for n in column.reader.missing_numbers]
    return Macros("data/parsing/typed", dialect).unless(value, markers)


def _plain_value(column: Column, name: Sql, dialect: Dialect) -> Sql:
    write, form = Macros("predict/plain", dialect), form_of(column)
    if form == "text":
        return write.text(name, column.reading.is_trimmed, is_intricate(column))
    if form == "integer":
        return write.integer(name)
    if word := word_for_missing(column, dialect):
        return write.unless_word(name, word)
    number = write.number(name)
    return write.only_if(write.is_finite(name), write.double(name) if number == name else number)


def related_value(column: Column, dialect: Dialect, table: Sql, *, guarded: bool) -> Sql:
    """A cell as `Dataset.read` gives it. A blank key must be NULL, or it would join."""
    write = Macros("predict/exported", dialect)
    plain = not guarded and is_plain(column, dialect)
    if column.kind in ("date", "timestamp") and plain and capabilities(dialect).counts_any_moment:
        return Macros("predict/plain", dialect).counted(column.kind, _name(column, dialect, table))
    value = exported_value(column, dialect, table, guarded=guarded)
    if column.kind == "text" and column.reading.is_trimmed:
        return write.unless_blank(value, column.reading.markers)
    if column.kind == "date":
        return write.days(value)
    return write.microseconds(value) if column.kind == "timestamp" else value


def _name(column: Column, dialect: Dialect, table: Sql | None) -> Sql:
    name = identifier(column.name, dialect)
    return Macros("predict/exported", dialect).of(table, name) if table else name


def exported_constant(kind: Kind, value: Value, dialect: Dialect) -> Sql:
    """As `exported_value` gives it."""
    is_count = kind != "date" and capabilities(dialect).counts_microseconds
    return literal(value, dialect) if is_count else _typed_constant(kind, value, dialect)


def typed_labels(target: Column, dialect: Dialect) -> list[Sql]:
    return [_typed_constant(target.kind, level, dialect) for level in target.levels or ()]


def _typed_constant(kind: Kind, value: Value, dialect: Dialect) -> Sql:
    if kind in ("date", "timestamp", "time"):
        return Macros("predict/expressions", dialect).temporal(kind, as_text(kind, value))
    return literal(value, dialect)


def by_name(expression: Sql | int, columns: Iterable[Column], dialect: Dialect) -> Sql | int:
    """An expression over the `columns`, which says so if a raw table would lack some of them."""
    if any(column.derivation for column in columns):
        return Macros("predict/exported", dialect).by_name(expression)
    return expression


def is_intricate(column: Column) -> bool:
    """Whether reading it takes more than one CASE."""
    if column.kind != "text":
        return bool(column.order or uncast_spelling(column))
    aliases = _aliases(column)
    return bool(aliases.texts or aliases.numbers or aliases.other_whole_numbers)


def form_of(column: Column) -> str:
    """Integers may arrive as doubles, with NaN for missing. A key has no levels, and is exact."""
    if column.reading.is_duration:
        return "duration"
    if column.kind != "integer":
        return column.kind
    exact = all(abs(int(level)) < LARGEST_EXACT_INTEGER for level in column.levels or ())
    return "number" if exact and column.levels != () else "integer"


def _aliases(column: Column) -> _Aliases:
    levels = [str(level) for level in column.levels or ()]
    n_values = sum(level.casefold() not in MISSING_MARKERS for level in levels)
    truths, numbers = _unambiguous(levels, "boolean"), _unambiguous(levels, "number")
    aliases = _Aliases(only_if_typed=n_values not in (len(truths), len(numbers)))
    for truth, level in truths.items():
        spellings = [text for text, value in TRUTHS.items() if value == truth]
        every = [*spellings, f"{truth:.1f}"]
        aliases.texts.append((every if len(truths) == n_values else spellings[:1], level))
    kinds: tuple[Kind, ...] = ("timestamp", "time")
    for kind in kinds:
        for moment, level in _unambiguous(levels, kind).items():
            if ":" in level and (text := as_text(kind, moment)) != level:
                aliases.texts.append(([text, f"{text}.000000"], level))
    aliases.numbers = [pair for pair in numbers.items() if abs(pair[0]) < LARGEST_EXACT_INTEGER]
    if len(aliases.numbers) > _MOST_NUMBERS_LISTED:
        aliases.other_whole_numbers = True
        aliases.numbers = [(n, level) for n, level in aliases.numbers if level != f"{n:.0f}"]
    return aliases


def _unambiguous(levels: list[str], kind: Kind) -> dict[float, str]:
    return {
        float(value): alike[0] for value, alike in by_meaning(levels, kind).items() if not alike[1:]
    }

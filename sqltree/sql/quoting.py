"""The only place where names and values become SQL."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, get_args

from sqltree.core.errors import UsageError
from sqltree.core.figures import visible
from sqltree.core.values import as_single

Dialect = Literal[
    "duckdb", "postgres", "spark", "sqlite", "clickhouse", "mysql",
    "bigquery", "oracle", "redshift", "snowflake", "trino", "tsql",
    "standard",  # which SQLGlot translates for all others
]  # fmt: skip
WRITTEN: dict[str, Dialect] = {name: name for name in get_args(Dialect) if name != "standard"}

# How a name and a text are enclosed, and what must be written otherwise inside them.
_BACKSLASH = {"\\": "\\\\"}
_ONE_LINE = _BACKSLASH | {"\n": "\\n", "\r": "\\r"}
_STANDARD_NAME = ('"{}"', {'"': '""'})
_NAMES: dict[Dialect, tuple[str, dict[str, str]]] = {
    # SQLite takes a name in double quotes for a text, if there is no such column.
    **dict.fromkeys(("spark", "sqlite", "mysql"), ("`{}`", {"`": "``"})),
    **dict.fromkeys(("bigquery", "clickhouse"), ("`{}`", _ONE_LINE | {"`": "\\`"})),
    "tsql": ("[{}]", {"]": "]]"}),
}
_STANDARD_TEXT = ("'{}'", {"'": "''"})
_ESCAPED_TEXT = ("E'{}'", _BACKSLASH | {"'": "''"})
_TEXTS: dict[Dialect, tuple[str, dict[str, str]]] = {
    **dict.fromkeys(("clickhouse", "redshift", "snowflake"), ("'{}'", _BACKSLASH | {"'": "''"})),
    "bigquery": ("'{}'", _ONE_LINE | {"'": "\\'"}),
    # Spark expands ${...} even inside a literal.
    "spark": ("'{}'", _BACKSLASH | {"'": "\\'", "$": "\\u0024"}),
    "tsql": ("N'{}'", {"'": "''"}),
}
# A bare 0.1 is a decimal, which compares differently from the nearest double. The dialects that
# are not here read 0.1e0 as a double.
_SUFFIXES: dict[Dialect, str] = {"postgres": "::float8", "spark": "D"}
_DOUBLE_TYPES: dict[Dialect, str] = {
    **dict.fromkeys(("duckdb", "snowflake", "spark", "standard"), "DOUBLE"),
    **dict.fromkeys(("postgres", "redshift"), "DOUBLE PRECISION"),
    "sqlite": "REAL",
}
_DOUBLE_DIGITS, _SINGLE_DIGITS = 15, 7  # so many come through a conversion, on every engine
_LARGEST_SINGLE_INTEGER = 2**24


class Sql(str):
    """Text that is safe to place in a statement. Templates refuse any other string."""

    __slots__ = ()


class Untrusted(str):
    """SQL read from a stored model. Anyone may have written it, so it is shown but never run."""

    __slots__ = ()


def trusted(user_sql: str) -> Sql:
    """SQL that the user wrote as SQL: a `where` predicate or a source query."""
    if isinstance(user_sql, Untrusted):
        raise UsageError(
            f"The model was trained with where={user_sql!r}, and SQL from a stored model is "
            "never run. Give where again, or where='true' for all rows."
        )
    return Sql(user_sql)


def identifier(name: str, dialect: Dialect) -> Sql:
    return _enclosed(name, *_NAMES.get(dialect, _STANDARD_NAME))


def quoted_pattern(dialect: Dialect) -> str:
    """Matches a name or a text in its quotes."""
    forms = [_NAMES.get(dialect, _STANDARD_NAME), _TEXTS.get(dialect, _STANDARD_TEXT)]
    forms += [_ESCAPED_TEXT] * (dialect == "postgres")
    patterns = []
    for form, escapes in forms:
        start, end = map(re.escape, form.removeprefix("N").split("{}"))
        inside = f"[^{end}]|{end}{end}" if "\\" not in escapes else rf"[^{end}\\]|\\.|{end}{end}"
        patterns.append(f"{start}(?:{inside})*+{end}")
    return "|".join(patterns)


def holds_variable(name: str, dialect: Dialect, translated_to: str) -> bool:
    """Whether the engine would fill in a part of the name, which no quoting prevents."""
    return "${" in name and (dialect == "spark" or translated_to in ("spark2", "hive"))


def comment(text: str) -> Sql:
    """One line. Spark would join the next to a final backslash, and fill in a `${name}`."""
    inert = re.sub(r"\$(?=\{)|\*(?=/)|/(?=\*)|\\$", r"\g<0> ", visible(" ".join(text.split("\n"))))
    return Sql(f"-- {inert}." if inert.endswith(" ") else f"-- {inert}")


def literal(value: str | bool | int | float | None, dialect: Dialect) -> Sql:
    if value is None:
        return Sql("NULL")
    if isinstance(value, bool) and dialect not in ("oracle", "tsql"):
        return Sql("TRUE" if value else "FALSE")
    if isinstance(value, int):
        return _signed(f"{value:d}")
    return _signed(_double(value, dialect)) if isinstance(value, float) else _text(value, dialect)


def is_short(number: float, most_digits: int = _DOUBLE_DIGITS) -> bool:
    """Whether it can be written in so few digits, with no exponent."""
    digits = _digits(abs(number)).removesuffix(".0").replace(".", "")
    return digits.isdecimal() and len(digits.lstrip("0")) <= most_digits


def bound(number: float, dialect: Dialect) -> Sql:
    """To follow a comparison, which then goes as in doubles for a column of any numeric type."""
    if number.is_integer() and abs(number) <= _LARGEST_SINGLE_INTEGER:
        return Sql(f"{int(number)}")
    if dialect in ("duckdb", "trino"):  # they round a decimal to compare it with a 32-bit column
        is_exact = is_short(number, _SINGLE_DIGITS) and as_single(number) == number
    elif dialect == "spark":  # and without ANSI mode, it rounds an integer
        is_exact = is_short(number) and not number.is_integer()
    else:
        is_exact = is_short(number) and dialect != "sqlite"
    return Sql(_digits(number).removesuffix(".0") if is_exact else _double(number, dialect))


def outcome(number: float, dialect: Dialect, *, sets_type: bool) -> Sql:
    """A number to follow THEN or ELSE. On PostgreSQL, one arm `sets_type` for a whole CASE."""
    is_typed = dialect == "postgres" and not sets_type and math.isfinite(number)
    if is_typed or isinstance(number, int):
        return Sql(_digits(number))
    if dialect == "sqlite" and 1e-9 < abs(number) < 1e15:
        spellings = (_digits(number), f"{number:#.18g}")
        return Sql(next(digits for digits in spellings if _is_far_from_a_tie(digits)))
    return Sql(_double(number, dialect))


def _signed(number: str) -> Sql:
    """Bare, a negative number after a minus sign would start a comment."""
    return Sql(f"({number})" if number.startswith("-") else number)


def _double(value: float, dialect: Dialect) -> str:
    digits = _digits(value)
    if math.isfinite(value):
        if dialect == "sqlite":
            return _for_sqlite(value)
        if dialect in _SUFFIXES:
            return digits + _SUFFIXES[dialect]
    if dialect in _DOUBLE_TYPES and not (dialect == "duckdb" and math.isfinite(value)):
        given = digits if is_short(value) else f"'{digits}'"
        return f"CAST({given} AS {_DOUBLE_TYPES[dialect]})"
    if dialect != "oracle":
        return digits if "e" in digits or dialect == "clickhouse" else f"{digits}e0"
    if not value or 1e-100 < abs(value) < 1e125:
        return f"CAST({digits} AS BINARY_DOUBLE)"
    # Beyond a NUMBER's range it must be text, where the decimal mark would be the session's.
    mantissa, exponent = f"{value:.16e}".replace(".", "").split("e")
    return f"to_binary_double('{mantissa}e{int(exponent) - 16}')"


def _text(value: str, dialect: Dialect) -> Sql:
    # On these two, what a backslash means in a plain literal is a setting of the session.
    if dialect == "postgres" and "\\" in value:
        return _enclosed(value, *_ESCAPED_TEXT)
    if dialect == "mysql" and "\\" in value:
        return Sql(f"_utf8mb4 X'{value.encode().hex()}'")
    if dialect == "oracle" and not value:  # '' is NULL there, and no value is NOT IN (NULL)
        return Sql("chr(0)")
    text = _enclosed(value, *_TEXTS.get(dialect, _STANDARD_TEXT))
    if dialect == "tsql":  # it drops a backslash at the end of a line, with the break
        return Sql(re.sub(r"\\(?=[\r\n])", r"\\' + N'", text))
    return text


def _enclosed(text: str, form: str, escapes: dict[str, str]) -> Sql:
    for sign, escaped in escapes.items():
        text = text.replace(sign, escaped)
    return Sql(form.format(text))


def number_list(values: Iterable[float | None]) -> Sql:
    """Numbers and NULLs joined by commas, to stand inside a quoted array."""
    listed = list(values)
    if {*map(type, listed)} <= {int, float, type(None)}:  # as long lists are, and twice as quick
        return Sql(",".join(map(repr, listed)).replace("inf", "Infinity").replace("None", "NULL"))
    return Sql(",".join(map(_digits, listed)))


def _digits(value: float | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, int):
        return f"{value:d}"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return repr(float(value))


def _is_far_from_a_tie(digits: str) -> bool:
    """SQLite rounds twice, and so misreads a decimal that lies about midway between two doubles."""
    nearest = float(digits)
    gap = abs(nearest - math.nextafter(nearest, 0))
    return abs(Fraction(digits) - Fraction(nearest)) <= gap * 0.49


def _for_sqlite(value: float) -> str:
    """Its digits where they are safe, or else arithmetic on numbers that are."""
    digits = _digits(value)
    if value.is_integer() and abs(value) < 2**53:
        return digits
    if is_short(value):
        whole, _, decimals = digits.partition(".")
        quotient = f"({int(whole + decimals)} / {10 ** len(decimals)}.0)"
        return digits if _is_far_from_a_tie(digits) else quotient
    if is_short(near := float(f"{value:.{_DOUBLE_DIGITS}g}")):  # the sum rounds to the very double
        return f"({_for_sqlite(near)} {'+' if value > near else '-'} {abs(value - near):.3g})"
    fraction, exponent = math.frexp(value)
    strides, rest = divmod(abs(exponent - 53), 62)
    operator = " / " if exponent < 53 else " * "
    factors = [f"{int(fraction * 2**53)}.0", *[str(2**62)] * strides, str(2**rest)]
    return f"({operator.join(factors)})"

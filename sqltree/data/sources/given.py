"""What a user may give as data, besides paths and frames."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqltree.core.errors import UsageError
from sqltree.core.option_types import one_or_many
from sqltree.data.parsing.spellings import TextRules
from sqltree.data.sources.layout import Layout
from sqltree.sql import Dialect, Sql, identifier

FilePath = str | os.PathLike[str]
_NAME_PART = r'"((?:[^"]|"")+)"|`([^`]+)`|([^.]+)'
_THOUSANDS = ("", ",", ".", " ", "'", "’", "_", "\u00a0", "\u202f")


@dataclass(frozen=True)
class Files:
    """Files, folders or globs, and how to read them."""

    paths: tuple[FilePath, ...]
    layout: Layout = field(default_factory=Layout)
    rules: TextRules = field(default_factory=TextRules)
    shares_options: bool = False  # with other sources, so that these files may have no use for them


@dataclass(frozen=True)
class Stored:
    """A table or a query in a database."""

    text: str
    connection: object = field(repr=False)  # a URL may hold a password
    is_query: bool

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            what = "query's text" if self.is_query else "table's name"
            raise UsageError(f"Give the {what} first, then the connection.")

    @property
    def select(self) -> str:
        """The query without the semicolon that may end it."""
        return re.sub(r";\s*(--[^\n']*\s*)*$", "", self.text)

    def name_parts(self, dialect: Dialect, *, lowered: bool = False) -> list[Sql]:
        """The table's qualified name. `lowered` is how PostgreSQL reads parts without quotes."""
        return [
            identifier(
                quoted.replace('""', '"') or ticked or (bare.lower() if lowered else bare), dialect
            )
            for quoted, ticked, bare in re.findall(_NAME_PART, self.text)
        ]


def csv(
    path: FilePath | Sequence[FilePath],
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    date_format: str | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    sheet: str | None = None,
    header_rows: int | None = None,
) -> Files:
    """A text file or workbook, with whatever about it should not be left to detection.

    `skip` counts the lines above the header, and `header_rows` its own, of which the first names
    the columns. `date_format` is as for strptime. `missing` gives cells that mean so in any column.
    """
    delimiter = "\t" if delimiter in ("\\t", "tab") else delimiter
    if delimiter is not None and not re.fullmatch(r'[^"\r\n]', str(delimiter)):
        raise UsageError(f"delimiter must be one character, not {delimiter!r}.")
    if decimal not in (None, ".", ","):
        raise UsageError(f"decimal must be '.' or ',', not {decimal!r}.")
    if thousands is not None and (thousands not in _THOUSANDS or thousands == decimal):
        raise UsageError(
            f"thousands must be a mark such as ',' or ' ' that differs from decimal, "
            f"not {thousands!r}."
        )
    for name, lines, least in ("skip", skip, 0), ("header_rows", header_rows, 1):
        if lines is not None and (type(lines) is not int or lines < least):
            raise UsageError(f"{name} must be a whole number of at least {least}, not {lines!r}.")
    if header is not None and type(header) is not bool:
        raise UsageError(f"header must be True or False, not {header!r}. To pass lines, use skip.")
    if date_format is not None and "%" not in str(date_format):
        raise UsageError(f"date_format must be a format such as '%d/%m/%Y', not {date_format!r}.")
    if encoding is not None:
        try:
            "".encode(codecs.lookup(encoding).name)
        except LookupError:
            raise UsageError(f"There is no encoding {encoding!r}. Try 'cp1252'.") from None
    markers = None if missing is None else tuple(str(m).strip() for m in one_or_many(missing))
    return Files(
        as_paths(path),
        Layout(delimiter, encoding, header is not False, skip, sheet, header_rows),
        TextRules(decimal, thousands, date_format, markers),
    )


def table(name: str, connection: object) -> Stored:
    """A table or view, such as "loans" or "sales.loans", on a connection or in a database file."""
    return Stored(name, connection, is_query=False)


def query(sql: str, connection: object = None) -> Stored:
    """The rows of one SELECT statement, on a connection or in a database file.

    Without either, it runs on an embedded DuckDB, and each path after FROM or JOIN is read as any
    source is.
    """
    return Stored(sql, connection, is_query=True)


def as_paths(given: object) -> tuple[FilePath, ...]:
    paths = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise UsageError("A list of sources must hold paths. For rows in memory, give a frame.")
    return paths

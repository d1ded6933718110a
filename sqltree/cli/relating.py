"""Reads a related table as it is typed: NAME=SOURCE,on=KEY,time=COLUMN,windows=7d+90d."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import sqltree
from sqltree.core.errors import UsageError, suggestion

_SETTINGS = {"lookup": ("on",), "history": ("on", "time", "windows", "delay", "columns")}
_LISTS = ("on", "windows", "columns")
_COUNTS = ("skip", "header_rows")
_NEXT_SETTING = re.compile(r",\s*([\w-]+)\s*=")


@dataclass(frozen=True)
class TypedTable:
    kind: str  # the flag, and the function of that name
    name: str
    source: str
    settings: dict[str, Any]
    reading: dict[str, Any]  # options of `sqltree.csv`

    def declared(self, opened: Callable[[str, dict[str, Any]], object]) -> object:
        """Without settings it is the plain source, which is enough for a stored model."""
        source = opened(self.source, self.reading)
        return getattr(sqltree, self.kind)(source, **self.settings) if self.settings else source


def typed_tables(
    lookups: Iterable[str] | None, histories: Iterable[str] | None, csv_options: Collection[str]
) -> list[TypedTable]:
    given = {"lookup": lookups, "history": histories}
    tables = [_table(kind, text, csv_options) for kind in given for text in given[kind] or ()]
    taken = {"time"}
    for table in tables:
        if table.name in taken:
            raise UsageError(
                f"The name {table.name!r} is taken. Give each table its own, as in "
                f"--{table.kind} NAME=SOURCE."
            )
        taken.add(table.name)
    return tables


def _table(kind: str, text: str, csv_options: Collection[str]) -> TypedTable:
    head, *rest = _NEXT_SETTING.split(text)
    named = re.fullmatch(r"\s*(\w[\w -]*?)\s*=\s*(.*\S)\s*", head)
    if not named or named[1] in _SETTINGS[kind]:
        example = "branch=branches.csv,on=id" if kind == "lookup" else "paid=paid.csv,on=id,time=at"
        raise UsageError(
            f"--{kind} starts with a name and a source, as in {example}, not {text!r}."
        )
    settings: dict[str, Any] = {}
    reading: dict[str, Any] = {}
    for spelled, value in zip(rest[::2], rest[1::2], strict=True):
        name = spelled.replace("-", "_")
        if name in settings or name in reading or not value:
            raise UsageError(f"--{kind} {named[1]} needs one value for {spelled!r}.")
        if name in _SETTINGS[kind]:
            settings[name] = _setting(name, value.strip())
        elif name in csv_options:
            reading[name] = int(value) if name in _COUNTS and value.isdecimal() else value
        else:
            raise UsageError(
                f"--{kind} has no setting {spelled!r}. It takes {', '.join(_SETTINGS[kind])}, and "
                f"those for reading CSV.{suggestion(name, [*_SETTINGS[kind], *csv_options])}"
            )
    if settings and "on" not in settings:
        raise UsageError(f"--{kind} {named[1]} needs its key. Add ,on=COLUMN.")
    return TypedTable(kind, named[1], named[2], settings, reading)


def _setting(name: str, value: str) -> object:
    if name not in _LISTS:
        return value
    items = re.split(r"\s*[+,]\s*", value)
    if name != "on":
        return items
    pairs = (item.partition(":") for item in items)
    return {ours: theirs or ours for ours, _, theirs in pairs}

"""How to read a key in two tables, so that equal ids match and no others do."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from sqltree.core.columns import Column, Kind
from sqltree.core.errors import DataError
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.cells import FAMILIES

_PAST_64_BITS = r"(?i)UBIGINT|U?HUGEINT|(DECIMAL|NUMERIC)\((19|[2-9]\d|\d{3,}),0\)"
# What programs write for no number. Read as text, two such cells would match.
_NO_NUMBER = ("NA", "N/A", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None", "\\N", "-", "?")


class _Key(NamedTuple):
    dataset: FlatDataset
    name: str
    kind: Kind
    is_untyped: bool  # so that its kind is only a guess
    is_long: bool  # too long for the engine's integers, or for a way through doubles

    def as_text(self) -> Column:
        if self.is_untyped and self.kind == "integer":
            self.dataset.declare_missing(self.name, _NO_NUMBER)
        (column,) = self.dataset.columns([self.name], as_text=[self.name])
        assert column
        return replace(column, kind="text", levels=())

    def as_typed(self, other: _Key) -> Column:
        (column,) = self.dataset.columns([self.name], as_labels=[self.name])
        assert column
        if other.kind == "timestamp":  # as pandas holds dates
            return replace(column, kind="timestamp")
        return replace(column, levels=()) if column.kind == "integer" else column

    def __str__(self) -> str:
        held = "text" if self.kind == "text" else f"{self.kind}s"
        return f"{held} in column {self.name!r} of {self.dataset.label}"


def key_pair(
    table: str, subjects: FlatDataset, ours: str, part: FlatDataset, theirs: str
) -> tuple[Column, Column]:
    a, b = keys = _key(subjects, ours), _key(part, theirs)
    are_alike = FAMILIES[a.kind] == FAMILIES[b.kind]
    if not (are_alike or a.is_untyped or b.is_untyped) and all(
        key.dataset.example(key.name) is not None for key in keys
    ):
        raise DataError(
            f"The key of {table!r} holds {a}, but {b}. Convert one to the other's type, in the "
            "frame or with CAST in a query."
        )
    is_code = a.is_untyped and b.is_untyped and "number" in (a.kind, b.kind)  # 1.1 is not 1.10
    is_long = (a.is_long or b.is_long) and "number" not in (a.kind, b.kind)
    if not are_alike or a.kind == "text" or is_code or is_long:
        return a.as_text(), b.as_text()
    return a.as_typed(b), b.as_typed(a)


def _key(dataset: FlatDataset, name: str) -> _Key:
    name = dataset.find(name)
    if verdict := dataset.verdict(name):
        spelled = verdict.kind
        if verdict.refusal or verdict.is_amount:
            spelled = "text"
        elif verdict.long and not re.search(r"\d[.,eE]", dataset.example(name) or ""):
            spelled = "integer"
        return _Key(dataset, name, spelled, True, bool(verdict.long))
    type_name = dataset.type_of(name)
    if not (kind := dataset.engine.storage(type_name).kind):
        raise DataError(f"Column {name!r} of {dataset.label} cannot be a key: it is nested.")
    return _Key(dataset, name, kind, False, bool(re.fullmatch(_PAST_64_BITS, type_name)))

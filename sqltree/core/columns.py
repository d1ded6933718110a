"""Columns as a model knows them, and the values that they hold."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from sqltree.core.cell_reader import CellReader, Reading

if TYPE_CHECKING:
    from sqltree.core.derivations import Derivation

MAX_RANKS = 1000

Kind = Literal["number", "integer", "boolean", "text", "date", "timestamp", "time"]

# The form in which SQL and Python compare a cell. Text is a str, a boolean a bool, and an
# integer category or label an int. All else is a float: dates count days since 1970, timestamps
# microseconds since 1970 (UTC where they have a zone), times microseconds since midnight.
Value = str | bool | int | float


def folded(name: str) -> str:
    """A column's name without its case and padding."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()


@dataclass(frozen=True)
class Column:
    """A feature or a target."""

    name: str
    kind: Kind
    # The categories or classes in sorted order; a level's code is its position.
    # None for an ordered feature or a regression target.
    levels: tuple[Value, ...] | None = None
    reading: Reading = Reading()  # noqa: RUF009  (a tuple)
    derivation: Derivation | None = None  # of a feature that comes from a related table

    @cached_property
    def reader(self) -> CellReader:
        return CellReader(self.kind, self.levels, self.reading)

    @cached_property
    def codes(self) -> dict[Value | None, int]:
        return {level: code for code, level in enumerate(self.levels or ())}

    @property
    def is_categorical(self) -> bool:
        return self.levels is not None

    @property
    def is_summary(self) -> bool:
        """Whether it is worked out from a history."""
        return bool(self.derivation and self.derivation.link.is_history)

    @property
    def order(self) -> list[str]:
        """The levels of an ordinal feature, whose value is a level's rank, counted from 1."""
        return list(self.reading.order)

    @property
    def unranked(self) -> Column:
        """An ordinal feature as the categories that are read before they are ranked."""
        if not self.order:
            return self
        reading = self.reading._replace(order=())
        return replace(self, kind="text", levels=tuple(sorted(self.order)), reading=reading)

    def ranked(self, order: Sequence[str]) -> Column:
        reading = self.reading._replace(order=tuple(order))
        return replace(self, kind="integer", levels=None, reading=reading)

"""Columns as a model knows them, and the values that they hold."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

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
    # How text became this kind (decimal mark, date format), to read later files alike.
    reading: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_categorical(self) -> bool:
        return self.levels is not None

    @property
    def order(self) -> list[str]:
        """The levels of an ordinal feature, whose value is a level's rank, counted from 1."""
        return json.loads(self.reading["order"]) if "order" in self.reading else []

    @property
    def unranked(self) -> Column:
        """An ordinal feature as the categories that are read before they are ranked."""
        if "order" not in self.reading:
            return self
        reading = {key: text for key, text in self.reading.items() if key != "order"}
        return Column(self.name, "text", tuple(sorted(self.order)), reading)

    def ranked(self, order: Sequence[str]) -> Column:
        reading = {**self.reading, "order": json.dumps(list(order), ensure_ascii=False)}
        return Column(self.name, "integer", None, reading)

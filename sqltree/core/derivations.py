"""How a feature comes from a related table. A span of time is in seconds, or a plain number."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from sqltree.core.columns import Column, Value
from sqltree.core.values import as_text

Summary = Literal[
    "value",  # of a lookup's row
    "count",
    "times",  # the distinct ones at which there were events
    "since_last",
    "since_first",
    "last",
    "mean",
    "sum",
    "max",
    "min",
    "share",
]

DAY = 86_400.0
UNITS = {"day": DAY, "hour": 3600.0, "minute": 60.0, "second": 1.0}


@dataclass(frozen=True)
class Link:
    """How the subjects reach one table. Each pair has the subjects' column, then the table's."""

    table: str
    keys: tuple[tuple[Column, Column], ...]
    is_history: bool = False
    times: tuple[Column, Column] | None = None
    delay: float = 0.0

    @property
    def pairs(self) -> tuple[tuple[Column, Column], ...]:
        """The keys, and then any times."""
        return (*self.keys, self.times) if self.times else self.keys

    @property
    def has_clock(self) -> bool:
        """Whether the times are dates or timestamps, and not plain numbers."""
        return bool(self.times and self.times[1].kind in ("date", "timestamp"))

    @property
    def is_dated(self) -> bool:
        """Whether the events have a date, and no time of day."""
        return bool(self.times and self.times[1].kind == "date")

    def in_words(self, span: float) -> str:
        """Such as "30 days" or "hour", to follow the word "last"."""
        if not self.has_clock:
            return as_text("number", span)
        unit = next((name for name, size in UNITS.items() if span % size == 0), "second")
        count = span / UNITS[unit]
        return unit if count == 1 else f"{as_text('number', count)} {unit}s"


@dataclass(frozen=True)
class Derivation:
    link: Link
    summary: Summary
    column: Column | None = None  # of the table
    level: Value | None = None  # whose share it is
    window: float | None = None  # how far it looks back from the cut-off; None for all the way
    unit: float = 1.0  # the span in which a time since is counted
    places: int = 0  # sums are of the values times ten to this power, to twelve decimals

    @property
    def name(self) -> str:
        table, clock = self.link.table, self.link.has_clock
        subject = f"{table}.{self.column.name}" if self.column else table
        if self.summary == "value":
            return subject
        if self.summary in ("since_last", "since_first"):
            unit = f"{self.link.in_words(self.unit)}s" if clock else "time"
            return f"{unit} {self.summary.replace('_', ' ')}({subject})"
        if self.column and self.level is not None:
            subject += f" = {as_text(self.column.kind, self.level)}"
        if self.window is not None:
            subject += f", last {self.link.in_words(self.window)}"
        return f"{'distinct times' if self.summary == 'times' else self.summary}({subject})"

    @property
    def copies_cell(self) -> bool:
        """Whether the feature is a cell of the table, of whatever kind, and not a number."""
        return self.summary in ("value", "last")

    @property
    def is_never_missing(self) -> bool:
        return self.summary in ("count", "times", "sum")

    @property
    def feature(self) -> Column:
        if self.column and self.copies_cell:
            return replace(self.column, name=self.name, derivation=self)
        is_whole = self.summary in ("count", "times")
        return Column(self.name, "integer" if is_whole else "number", derivation=self)


def table_column(feature: Column) -> Column | None:
    """What a derived feature reads in its table. A copied cell is read as the feature is."""
    derivation = feature.derivation
    assert derivation
    if derivation.column and derivation.copies_cell:
        return replace(feature, name=derivation.column.name, derivation=None)
    return derivation.column

"""A feature as the conditions of a tree compare it, with the constants that go with it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqltree.core.columns import Column, Kind, Value
from sqltree.core.values import as_single, as_text
from sqltree.predict.exported import (
    LARGEST_EXACT_INTEGER,
    exported_constant,
    exported_value,
    form_of,
    is_plain,
    truth_spellings,
    word_for_missing,
)
from sqltree.sql import Dialect, Sql, capabilities, identifier, literal
from sqltree.sql.quoting import bound, is_short
from sqltree.sql.rendering import Macros

_DAY = 86_400_000_000


class Cut(NamedTuple):
    value: Sql
    constant: Sql
    goes_left: bool  # whether a value that equals the constant does


@dataclass(frozen=True)
class Operand:
    dialect: Dialect
    kind: Kind
    value: Sql
    # Without a guard the value is NULL where it is missing. With one, the `cell` may be NULL too.
    guard: Sql | None = None
    cell: Sql | None = None
    shortened: Sql | None = None  # the value, where that is known not to be missing
    is_bare_moment: bool = False
    spellings: dict[str, list[str]] = field(default_factory=dict)  # of each level

    @property
    def known(self) -> Operand:
        """For the rows that have a value."""
        return replace(self, value=self.shortened or self.value, guard=None)

    def cut(self, threshold: float) -> Cut:
        if self.is_bare_moment:
            write, is_day = Macros("predict/plain", self.dialect), self.kind == "date"
            # The column may hold times of day as well, so the cut lies at the next midnight.
            moment = (math.floor(threshold) + 1.0) * _DAY if is_day else threshold
            text = as_text("timestamp" if is_day else self.kind, moment)
            return Cut(self.value, write.utc(self.kind, text), not is_day)
        if self.kind not in ("number", "integer"):
            return Cut(self.value, exported_constant(self.kind, threshold, self.dialect), True)
        value, above = self.value, math.nextafter(threshold, math.inf)
        if value == self.cell and abs(threshold) >= LARGEST_EXACT_INTEGER:
            value = Macros("predict/plain", self.dialect).double(value)
        if is_short(above):  # a cut at 42.349999999999994 reads `< 42.35`
            return Cut(value, bound(above, self.dialect), False)
        return Cut(value, bound(float(threshold), self.dialect), True)

    def constants(self, level: Value) -> list[Sql]:
        """Those that stand for a category."""
        if self.spellings:
            own = str(level).lower()
            texts = dict.fromkeys([own, *self.spellings[str(level)]])
            return [literal(text, self.dialect) for text in texts]
        is_number = self.kind in ("number", "integer") and not isinstance(level, (str, bool))
        if is_number and abs(number := float(level)) < LARGEST_EXACT_INTEGER and self.cell:
            # PostgreSQL rounds a list of decimals to the type of a 32-bit column.
            is_exact = number.is_integer() or as_single(number) == number
            return [(bound if is_exact else literal)(number, self.dialect)]
        return [exported_constant(self.kind, level, self.dialect)]


def prepared_operand(feature: int, dialect: Dialect) -> Operand:
    """A column of `Dataset.read`, in which dates and times are numbers."""
    return Operand(dialect, "number", Sql(f"v{feature}"))


def exported_operand(column: Column, dialect: Dialect) -> Operand:
    """A user's own column. An ordinal feature is its level, which a reviewer reads more easily."""
    column, write = column.unranked, Macros("predict/plain", dialect)
    name, kind = identifier(column.name, dialect), column.kind
    if kind == "text" and (spellings := truth_spellings(column)):
        text = write.lowered(name, column.reading.is_trimmed)
        return Operand(dialect, kind, text, spellings=spellings)
    whole = Operand(dialect, kind, exported_value(column, dialect))
    if not is_plain(column, dialect):
        return whole
    if form_of(column) == "number" and word_for_missing(column, dialect):
        return replace(whole, shortened=write.double(name))
    if form_of(column) == "number":
        return Operand(dialect, kind, write.number(name), write.is_finite(name), name)
    if kind in capabilities(dialect).bare_moments and not column.is_categorical:
        value, guard = write.moment(kind, name), write.is_moment(kind, name)
        return Operand(dialect, kind, value, guard or None, name, is_bare_moment=True)
    return whole


def read_into(column: Column, dialect: Dialect, name: Sql) -> tuple[Sql, Operand]:
    """What a working column must hold for a feature, and that column as an operand."""
    operand = exported_operand(column, dialect)
    value = exported_value(column.unranked, dialect) if operand.spellings else operand.value
    if operand.guard:
        value = Macros("predict/plain", dialect).only_if(operand.guard, value)
    cell = name if operand.cell else None
    return value, replace(operand, value=name, guard=None, cell=cell, shortened=None, spellings={})

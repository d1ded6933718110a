"""How an input column becomes the values of a model's column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from sqltree.columns import Kind, Value
from sqltree.sql import Sql

Form = Literal[
    "same", "text", "trimmed", "whole", "truth", "measure", "days", "midnight", "missing"
]


@dataclass(frozen=True)
class Cell:
    """The plan that the macros of `read/cells.sql` follow."""

    input: Sql
    kind: Kind | None  # of the input, once its spelling has been parsed
    floating: bool = False  # whether it can hold NaN and infinities
    spelling: Any = None
    form: Form = "same"
    wanted: Kind | None = None
    respelled: tuple[tuple[Value, str], ...] = ()

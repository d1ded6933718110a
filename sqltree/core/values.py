"""Converts between a `Value`, its text for people, and the Python object that it stands for."""

from __future__ import annotations

import math
from array import array
from datetime import timedelta
from typing import Any

from sqltree.core.cell_reader import EPOCH, MICROSECOND, to_value
from sqltree.core.columns import Column, Kind, Value
from sqltree.core.errors import DataError, UsageError, suggestion

_LISTED_CLASSES = 10
_EXAMPLES = {"date": "2026-03-31", "timestamp": "2026-03-31 14:30:00", "time": "14:30:00"}


def to_python(kind: Kind, value: Value) -> Any:
    """A label or category in its own type. A fraction of a day or microsecond is dropped."""
    match kind:
        case "date":
            return EPOCH.date() + timedelta(days=math.floor(float(value)))
        case "timestamp":
            return EPOCH + math.floor(float(value)) * MICROSECOND
        case "time":
            return (EPOCH + math.floor(float(value)) * MICROSECOND).time()
    return value


def as_single(number: float) -> float:
    """The number as a column of 32-bit floats holds it."""
    return array("f", [number])[0]


def labels(column: Column) -> list[Any]:
    """The classes or categories in their own type, in code order."""
    return [to_python(column.kind, level) for level in column.levels or ()]


def as_text(kind: Kind, value: Value) -> str:
    """A value as people write it, with nothing rounded away."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if kind in ("date", "timestamp", "time"):
        try:
            return str(to_python(kind, value))
        except OverflowError:  # engines hold years that Python cannot
            return f"1970-01-01 {value:+.0f} {'days' if kind == 'date' else 'microseconds'}"
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0")
    return str(value)


def from_python(column: Column, obj: Any) -> Value | None:
    """A Python object as a value of the column, or None if it is missing."""
    if order := column.order:
        level = from_python(column.unranked, obj)
        if level is not None and level not in order:
            raise DataError(
                f"{column.name!r} has no level {obj!r}. Give one of: {', '.join(order)}."
            )
        return None if level is None else order.index(level) + 1.0
    try:
        value: Value | None = to_value(column.kind, obj, column.is_categorical)
    except ValueError:
        raise unreadable(column, obj) from None
    return value


def unreadable(column: Column, obj: Any) -> DataError:
    form = f", as in {_EXAMPLES[column.kind]}" if column.kind in _EXAMPLES else ""
    return DataError(
        f"Column {column.name!r} was trained as {column.kind}, and cannot take {obj!r}. "
        f"Correct the value{form}."
    )


def class_code(target: Column, label: Any, option_name: str) -> int:
    """The position of a class, given its label or the label's text."""
    levels = target.levels
    if levels is None:
        raise UsageError(f"{option_name} needs classes, but the task is regression. Drop it.")
    try:
        return levels.index(from_python(target, label))
    except ValueError:
        pass
    texts = [as_text(target.kind, level) for level in levels]
    if label in texts:
        return texts.index(label)
    listed = ", ".join(texts[:_LISTED_CLASSES]) + (", ..." if texts[_LISTED_CLASSES:] else "")
    raise UsageError(
        f"{option_name} names {label!r}, which is not a class of {target.name!r} ({listed})."
        + suggestion(str(label), texts)
    )


def positive_class(target: Column, positive: Any) -> int | None:
    """The class that rates speak of: the chosen one, or else the later of two."""
    if positive is not None:
        return class_code(target, positive, "positive")
    return 1 if len(target.levels or ()) == 2 else None

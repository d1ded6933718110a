"""Scores one row in plain Python, for services."""

from __future__ import annotations

import difflib
import math
from collections.abc import Callable, Mapping
from typing import Any, cast

from sqltree.core.columns import folded
from sqltree.core.errors import DataError, UsageError
from sqltree.core.predictor import Predictor
from sqltree.core.runtime import RowModel
from sqltree.core.steps import MISSING_SLOT, Steps
from sqltree.data.exposure import bad_exposure
from sqltree.predict.memory_rows import NO_CODE, read_cell

_LIKELY_TYPO = 0.8
_COMPILED_LEVELS = 6


class RowPredictor(RowModel):
    """Its trees are the predictor's `Steps`."""

    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor.recipe, predictor.steps.spreading)
        self._predictor, self._steps, self._width = predictor, predictor.steps, predictor.width
        self._columns = [(c, c.name, c.reader.keeps_floats) for c in predictor.used_columns]
        self._trees = _compiled(self._steps, self._values)

    def exposure(self, row: Mapping[str, Any]) -> float:
        if (column := self._predictor.exposure) is None:
            return 1.0
        name = column.name
        value = read_cell(column, row[name] if name in row else self._lookup(row, name))
        if value is None or value <= 0:
            raise bad_exposure(column, 1, value)
        return float(value)

    def _tree_values(self, row: Mapping[str, Any]) -> list[Any]:
        cells = self.cells(row)
        return self._trees(self._below, cells, *cells[0])

    def _descend(self, cells: tuple[list[float], list[int]], step: int) -> int:
        steps, (numbers, slots) = self._steps, cells
        while (column := steps.column[step]) < steps.n_columns:
            side = numbers[column] > steps.threshold[step]
            step = steps.first[step] + steps.jumps[steps.pattern[step] + slots[column] + side]
        return step

    def _values(self, end: int) -> Any:
        values, width = self._steps.values, self._width
        return values[end] if width == 1 else tuple(values[end * width : (end + 1) * width])

    def cells(self, row: Mapping[str, Any]) -> tuple[list[float], list[int]]:
        """Each used feature's number, which is NaN if it is missing or a category, and slot."""
        if not hasattr(row, "keys"):
            raise UsageError(
                f"predict_one takes a mapping of names to values, not a {type(row).__name__}."
            )
        if getattr(row, "ndim", 1) > 1:
            raise UsageError("predict_one takes one row, not a frame. For a frame, use predict.")
        numbers: list[float] = []
        slots = [0] * len(self._columns)
        for column, name, keeps_floats in self._columns:
            cell = row[name] if name in row else self._lookup(row, name)
            if not (keeps_floats and isinstance(cell, float) and math.isfinite(cell)):
                cell = read_cell(column, cell)
                if column.levels is not None:
                    slots[len(numbers)], cell = column.codes.get(cell, NO_CODE) + 1, math.nan
                elif cell is None:
                    slots[len(numbers)], cell = MISSING_SLOT, math.nan
            numbers.append(float(cell))
        return numbers, slots

    def _lookup(self, row: Mapping[str, Any], name: str) -> Any:
        """The cell of a feature that the row spells differently, or None if it is left out."""
        predictor = self._predictor
        own = {c.name for c in (*predictor.features, *predictor.inputs, predictor.target)}
        others = [key for key in row.keys() if key not in own]  # noqa: SIM118  (a Series)
        matches = [key for key in others if folded(str(key)) == folded(name)]
        if len(matches) == 1:
            return row[matches[0]]
        derived = [column.name for column in predictor.inputs if column.derivation]
        if name in derived and {*map(folded, derived)}.isdisjoint(
            map(folded, map(str, row.keys()))
        ):
            raise DataError(
                f"The row has none of the model's features from related tables, such as {name!r}. "
                "One row takes them by name, with None for a missing one. To work them out from "
                "the tables, give sqltree.related(...) to predict or explain."
            )
        near = matches or difflib.get_close_matches(name, map(str, others), 1, _LIKELY_TYPO)
        if near:
            raise DataError(
                f"The row has {near[0]!r} but not the feature {name!r}. "
                f"Rename it, or give {name!r} as None if it is missing."
            )
        return None


def _compiled(steps: Steps, values: Callable[[int], Any]) -> Callable[..., list[Any]]:
    """A function of `below`, a row's cells and its numbers: the row's `values` in each tree.

    Python compares known numbers three times as fast in code as by lookups, so the top levels
    become code. It is made of numbers alone: no name or category of a model enters it.
    """

    def source(step: int, levels: int) -> str:
        column, threshold, first = steps.column[step], steps.threshold[step], steps.first[step]
        if column == steps.n_columns:
            return repr(values(step))
        if not levels or not math.isfinite(threshold):
            return f"below(cells, {step})"
        low, high, cell = source(first, levels - 1), source(first + 1, levels - 1), f"x{column}"
        rest = f"{high} if {cell} > {threshold!r} else below(cells, {step})"
        return f"({low} if {cell} <= {threshold!r} else {rest})"

    numbers = "".join(f", x{column}" for column in range(steps.n_columns))
    trees = ", ".join(source(root, _COMPILED_LEVELS) for root in steps.roots)
    return cast(Callable[..., list[Any]], eval(f"lambda below, cells{numbers}: [{trees}]", {}))

"""The `RowModel` of an exported module, whose trees are functions of if and else.

`to_python` copies this file too, so it uses only the standard library and the other copied files.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sqltree.core.cell_reader import CellReader
from sqltree.core.runtime import Recipe, RowModel


class Branches(RowModel):
    """A tree is a function that gives a node's id, or the function to go on with."""

    def __init__(
        self,
        recipe: Recipe,
        trees: Sequence[Any],
        ends: Mapping[int, tuple[float, ...]],
        spreading: Mapping[int, Sequence[Any]],
        readers: Mapping[str, CellReader],
        exposure: str | None,
        derived: Sequence[str],
    ) -> None:
        super().__init__(recipe, spreading)
        self._derived = derived
        self._trees, self._ends, self._readers, self._exposure = trees, ends, readers, exposure

    def apply(self, row: Mapping[str, Any]) -> int:
        """The id of the deepest node that the row reaches whole."""
        return self._descend(self._cells(row), self._trees[0])

    def exposure(self, row: Mapping[str, Any]) -> float:
        if (name := self._exposure) is None:
            return 1.0
        value = self._readers[name](row.get(name))
        if value is None or value <= 0:
            raise ValueError(f"The exposure {name!r} must be above 0, not {row.get(name)!r}.")
        return float(value)

    def _cells(self, row: Mapping[str, Any]) -> dict[str, Any]:
        if self._derived and not any(name in row for name in self._derived):
            raise ValueError(
                f"The row has none of the features from related tables, such as "
                f"{self._derived[0]!r}. Work them out first, and give None for a missing one."
            )
        values = {name: read(row.get(name)) for name, read in self._readers.items()}
        return {name: math.nan if value is None else value for name, value in values.items()}

    def _tree_values(self, row: Mapping[str, Any]) -> list[Any]:
        cells = self._cells(row)
        return [self._below(cells, tree) for tree in self._trees]

    def _descend(self, cells: Any, start: Any) -> int:
        while callable(start):
            start = start(cells)
        return int(start)

    def _values(self, end: int) -> Any:
        return self._ends[end]

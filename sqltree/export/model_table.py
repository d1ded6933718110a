"""A model too large for a statement, as the rows of a table that a short SELECT walks by joins."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from sqltree.core.errors import UsageError
from sqltree.core.predictor import Predictor
from sqltree.core.steps import MISSING_SLOT
from sqltree.export.dialects import Destination
from sqltree.export.tables import Stage
from sqltree.predict.expressions import Part
from sqltree.predict.packed import stepped_values
from sqltree.sql import Sql, identifier, literal
from sqltree.sql.rendering import Macros

NODE = "sqltree_node"
_MOST_ROWS = 1000  # in one VALUES of SQL Server
_MOST_CELLS = 20_000  # well within ClickHouse's max_ast_elements
_LONGEST_INSERT = 200_000  # bytes: within every dialect's limit, and quick to parse


class ModelTable:
    """One row for each of the predictor's `Steps`."""

    def __init__(self, predictor: Predictor, place: Destination, name: Sql) -> None:
        if predictor.spreads:
            raise UsageError("A tree that spreads rows has no model table. Score with predict_to.")
        self._predictor, self._place, self._name = predictor, place, name
        self._write, steps = Macros("export/model_table", place.dialect), predictor.steps
        splits = (node.children for tree in predictor.trees for node in tree.nodes)
        self._digits = len(str(max(map(len, splits))))
        self._values = [Sql(f"value_{place}") for place in range(predictor.width)]
        lists = steps.column, steps.threshold, steps.first, steps.pattern, steps.jumps, steps.values
        self._checksum = zlib.crc32(b"".join(each.tobytes() for each in lists)) // 2 or 1

    def statements(self) -> list[Sql]:
        """Those that create and fill it."""
        whole = ("step", "root_of", "turn", "node_id", "feature", "first_child", "unplaced")
        fields = [(Sql(name), "integer") for name in whole] + [(Sql("branches"), "text")]
        fields += [(name, "double") for name in (Sql("threshold"), *self._values)]
        batches: list[list[Sql]] = [[]]
        size, most_rows = 0, max(1, min(_MOST_ROWS, _MOST_CELLS // len(fields)))
        for cells in self._rows():
            row = self._write.row([literal(cell, self._place.dialect) for cell in cells])
            if size + len(row) > _LONGEST_INSERT or len(batches[-1]) == most_rows:
                batches.append([])
                size = 0
            batches[-1].append(row)
            size += len(row)
        inserts = (self._write.insert(self._name, rows) for rows in batches if rows)
        return [self._write.create(self._name, fields), *inserts]

    def walk(self, scores: Sequence[str]) -> list[Stage]:
        """The last of them adds the `scores`, and a single tree's `NODE`."""
        predictor, write, table = self._predictor, self._write, self._name
        quoted = partial(identifier, dialect=self._place.dialect)
        cells = [(f"sqltree_cell_{place}", cell) for place, cell in enumerate(self._cells())]
        rows, keys = quoted("sqltree_cells"), [quoted(name) for name, _ in cells]
        stages = [Stage("sqltree_cells", "The features as numbers. NULL is missing.", cells, True)]

        def add(name: str, remark: str, query: Sql) -> Sql:
            stages.append(Stage(f"sqltree_{name}", remark, [], query=query))
            return quoted(stages[-1].name)

        roots = write.at_roots(rows, keys, table, self._checksum, len(predictor.steps.first))
        walkers = add("depth_0", "Each distinct row at the root of each tree.", roots)
        for depth in range(1, max(predictor.steps.lengths)):
            below = write.one_down(walkers, len(keys), table, self._digits)
            walkers = add(f"depth_{depth}", "One step down.", below)
        turns = range(predictor.turns) if predictor.turns > 1 else [None]
        sums = [(value, turn) for turn in turns for value in self._values]
        columns: list[tuple[str, Part]] = [
            (name, write.total(place, predictor.baseline[place], predictor.divisor))
            for place, name in enumerate(scores)
        ]
        if predictor.only_tree:
            columns.append((NODE, write.node(len(sums))))
            sums.append((Sql("node_id"), None))
        summed = write.summed(walkers, len(keys), table, self._digits, sums)
        query = write.rejoined(rows, keys, add("sums", "The leaves, summed.", summed), columns)
        remark = "Each row's scores. They are NULL if the table is not this model's, or not whole."
        return [*stages, Stage("sqltree_score", remark, columns, query=query)]

    def _cells(self) -> list[Part]:
        cells: list[Part] = []
        for feature, value in stepped_values(self._predictor, self._place.dialect).items():
            levels = self._predictor.features[feature].levels or ()
            listed = [literal(level, self._place.dialect) for level in levels]
            cells.append(self._write.number(self._write.code(value, listed) if listed else value))
        return cells or [0]

    def _rows(self) -> Iterator[list[str | float | None]]:
        predictor, steps, width = self._predictor, self._predictor.steps, self._predictor.width
        for tree, (root, stop) in enumerate(pairwise([*steps.roots, len(steps.first)])):
            for step in range(root, stop):
                is_end = steps.column[step] == steps.n_columns
                values = steps.values[step * width : (step + 1) * width]
                yield [
                    step,
                    self._checksum if step == root else 0,
                    tree % predictor.turns,
                    steps.node_id[step],
                    *([steps.n_columns, step, step, "0", None] if is_end else self._test(step)),
                    *(value if is_end and value else 0 for value in values),
                ]

    def _test(self, step: int) -> list[str | float | None]:
        steps = self._predictor.steps
        feature, first, start = steps.column[step], steps.first[step], steps.pattern[step]
        threshold = None
        if (levels := self._predictor.used_columns[feature].levels) is None:
            unplaced, jumps = steps.jumps[start + MISSING_SLOT], steps.jumps[start : start + 2]
            threshold = max(-sys.float_info.max, min(steps.threshold[step], sys.float_info.max))
        else:
            unplaced, jumps = steps.jumps[start], steps.jumps[start + 1 : start + 1 + len(levels)]
        branches = "".join(f"{0 if j == unplaced else j + 1:0{self._digits}}" for j in jumps)
        return [feature, first, first + unplaced, branches, threshold]

"""A dataset over any query whose columns have the engine's own types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqltree.columns import Column
from sqltree.data.cells import Cell
from sqltree.data.dataset import Dataset
from sqltree.engines.base import Engine
from sqltree.errors import DataError, suggestion
from sqltree.sql import Sql, identifier, trusted


class TypedTable(Dataset):
    def __init__(self, engine, query, label, *, files=(), names=None):
        described = engine.describe(query)
        self.engine, self.label, self.files = engine, label, tuple(files)
        self.names = tuple(names or (name for name, _ in described))
        self._storage = [engine.storage(t) for _, t in described]
        self._inputs = [identifier(f"sqltree_c{i}", engine.dialect) for i in range(len(described))]
        self._relation = engine.render("read/renamed", query=query, inputs=self._inputs)

    def find(self, name):
        if name in self.names:
            return name
        for own in self.names:
            if own.strip().casefold() == name.strip().casefold():
                return own
        raise DataError(f"{self.label} has no column {name!r}.{suggestion(name, self.names)}")

    def columns(self, names, *, as_text=()):
        kinds = [self._storage[self.names.index(self.find(n))].kind for n in names]
        return [Column(self.find(n), k) if k else None for n, k in zip(names, kinds)]

    def is_single_precision(self, name):
        return self._storage[self.names.index(self.find(name))].float_bits == 32

    def _cell(self, name):
        i = self.names.index(self.find(name))
        return Cell(self._inputs[i], self._storage[i].kind, self._storage[i].float_bits > 0)

    def read(self, columns, *, where=None, with_inputs=False):
        cells = []
        for c in columns:
            form = {"text": "text", "boolean": "same"}.get(c.kind, "measure")
            if c.kind == "integer" and c.is_categorical:
                form = "whole"
            cells.append(replace(self._cell(c.name), form=form))
        return self.engine.render(
            "read/rows", relation=self._relation, cells=cells, inputs=self._inputs if with_inputs else [],
            where=where and trusted(where), named=[(n, self._cell(n)) for n in self.names],
        )

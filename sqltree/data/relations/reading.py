"""The query that `Dataset.read` promises, from the subjects and the tables that it takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.derivations import Link, table_column
from sqltree.core.errors import UsageError
from sqltree.data.dataset import NUMERIC
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.cells import Cell
from sqltree.data.relations.joining import steps_to
from sqltree.data.relations.steps import Cells
from sqltree.sql import Sql


class Reader:
    """A column that has a derivation comes through its link. Any other is the subjects' own."""

    def __init__(self, subjects: FlatDataset, tables: Mapping[str, FlatDataset]) -> None:
        self._subjects, self._tables, self._engine = subjects, tables, subjects.engine
        self._planned: dict[Column, Column] = {}

    def report_precision(self, columns: Sequence[Column]) -> None:
        """Of the columns that are cells as they stand."""
        by_home: dict[FlatDataset, list[Column]] = defaultdict(list)
        for column in columns:
            if not column.derivation:
                by_home[self._subjects].append(column)
            elif column.derivation.summary == "value" and (cell := table_column(column)):
                by_home[self._tables[column.derivation.link.table]].append(cell)
        for home, own in by_home.items():
            home.report_precision(self._plans(own))

    def read(
        self,
        columns: Sequence[Column],
        where: str | None,
        tested: Sequence[Column],
        *,
        with_inputs: bool,
        in_order: bool,
    ) -> Sql:
        """`tested` are the derived features that `where` names. With none, it filters first."""
        engine, subjects = self._engine, self._subjects
        own = [column for column in columns if not column.derivation]
        if len(own) == len(columns) and not tested:
            return subjects.read(self._plans(own), where=where, with_inputs=with_inputs)
        early, late = (None, where) if tested else (where, None)
        named = subjects.named_in(late) if late else []
        typed: dict[Column, Cell] = {}  # by the column of a lookup that stands for it
        tests = {feature.name: self._as_tested(feature, where or "", typed) for feature in tested}
        derived = dict.fromkeys(c for c in (*columns, *tests.values()) if c.derivation)
        aliases = {feature: Sql(f"f{place}") for place, feature in enumerate(derived)}

        def read(link: Link | None, wanted: Sequence[Column]) -> Cells:
            if link:
                return self._table(self._tables[link.table], wanted, typed)
            plans = self._plans([*own, *wanted])
            rows = subjects.read(plans, where=early, with_inputs=with_inputs or bool(named))
            cells = [_as_input(subjects, name, cell) for name, cell in named]
            part = engine.render("data/relations/part", rows=rows, in_order=in_order, cells=cells)
            return Cells(part, _numbered("v", len(plans))[len(own) :])

        slots = iter(_numbered("v", len(own)))
        values = [self._value(c, aliases[c]) if c.derivation else next(slots) for c in columns]
        inputs = _numbered("i", len(subjects.names) * with_inputs)
        outputs = zip([*_numbered("v", len(values)), *inputs], [*values, *inputs], strict=True)
        return engine.render(
            "data/relations/read",
            steps=steps_to({alias: f for f, alias in aliases.items()}, engine.dialect, read),
            columns=list(outputs) or [(Sql("present"), 1)],
            named=[
                *((name, Sql(f"t{place}")) for place, (name, _) in enumerate(named)),
                *((name, aliases[feature]) for name, feature in tests.items()),
            ],
            where=late and engine.callers_sql(late),
            in_order=in_order,
        )

    def _value(self, feature: Column, alias: Sql) -> Sql:
        """A summary is a double, but a count that is read as categories must be whole."""
        if feature.derivation and feature.derivation.copies_cell:
            return alias
        if feature.order or feature.kind not in NUMERIC:
            raise UsageError(f"{feature.name!r} is a number. Drop it from ordinal.")
        is_whole = feature.kind == "integer" and feature.is_categorical
        return self._engine.render("data/relations/whole", value=alias) if is_whole else alias

    def _as_tested(self, feature: Column, where: str, typed: dict[Column, Cell]) -> Column:
        """A predicate sees a lookup's cell in its own type, such as a date, and not as a number."""
        derivation = feature.derivation
        if not (derivation and derivation.column and derivation.summary == "value"):
            return feature
        table, name = self._tables[derivation.link.table], derivation.column.name
        name = table.find(name)
        stand_in = Column(f"sqltree_typed_{len(typed)}", "text")
        typed[stand_in] = _as_input(table, name, table.as_tested(name, where))
        return replace(derivation, column=stand_in).feature

    def _table(
        self, table: FlatDataset, wanted: Sequence[Column], typed: Mapping[Column, Cell]
    ) -> Cells:
        plain = [column for column in wanted if column not in typed]
        cells = [typed[column] for column in wanted if column in typed]
        rows = table.read(self._plans(plain), with_inputs=bool(cells))
        values, tests = iter(_numbered("v", len(plain))), iter(_numbered("t", len(cells)))
        return Cells(
            self._engine.render("data/relations/part", rows=rows, in_order=False, cells=cells),
            [next(tests if column in typed else values) for column in wanted],
        )

    def _plans(self, columns: Sequence[Column]) -> list[Column]:
        """Equal columns as one object, since a table keeps its plans by identity."""
        return [self._planned.setdefault(column, column) for column in columns]


def _numbered(prefix: str, count: int) -> list[Sql]:
    return [Sql(f"{prefix}{place}") for place in range(count)]


def _as_input(dataset: FlatDataset, name: str, cell: Cell) -> Cell:
    """The cell, as it is found among the inputs that `read` adds."""
    return replace(cell, input=Sql(f"i{dataset.names.index(name)}"))

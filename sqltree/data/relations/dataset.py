"""The dataset of subjects and their related tables. A feature is worked out only if it is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import Derivation, Link
from sqltree.core.errors import DataError, UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.names import Names
from sqltree.data.parsing.where import check_where, named_in
from sqltree.data.relations import catalog
from sqltree.data.relations.declared import Related
from sqltree.data.relations.joining import Cells, steps_to
from sqltree.data.relations.links import declared_link, scoring_link
from sqltree.sql import Sql


class RelatedDataset(Dataset):
    """For a model, whose columns are `expected`, its `names` are only the subjects' own."""

    def __init__(
        self,
        declared: Related,
        subjects: FlatDataset,
        tables: Mapping[str, FlatDataset],
        expected: Sequence[Column] | None,
    ) -> None:
        self._declared, self._subjects, self._tables = declared, subjects, tables
        self._is_for_model = expected is not None
        self.engine, self.label, self.slow_to_scan = subjects.engine, subjects.label, True
        self.origin = subjects.origin.including([table.origin for table in tables.values()])
        self.names, self.row_labels = subjects.names, subjects.row_labels
        self.categories, self.orders = subjects.categories, dict(subjects.orders)
        self._expected = {column.name: column for column in expected or () if column.derivation}
        self._derived: dict[str, Derivation] = {}
        self._planned: dict[Column, Column] = {}
        self._links: dict[str, Link] = {}
        for column in self._expected.values():
            if column.derivation and (name := column.derivation.link.table) in tables:
                table = declared.tables[name]
                self._links[name] = scoring_link(column.derivation.link, table, declared.time)
                self._derived[column.name] = column.derivation
        for name, table in declared.tables.items():
            if name not in self._links:
                self._links[name] = declared_link(
                    name, table, tables[name], subjects, declared.time
                )
            if not self._links[name].is_history:
                self._offer_cells(self._links[name])
        if not self._is_for_model:
            keys = (ours.name for link in self._links.values() for ours, _ in link.keys)
            self.keys = frozenset([*keys, *map(subjects.find, filter(None, [declared.time]))])

    def _offer_cells(self, link: Link) -> None:
        table = self._tables[link.table]
        keys = {table.find(theirs.name) for _, theirs in link.keys}
        for name in table.names:
            if name not in keys and name not in table.row_labels:
                derivation = Derivation(
                    link, "value", Column(name, "text")
                )  # `columns` finds its kind
                self._derived.setdefault(feature := derivation.name, derivation)
                self.categories |= {feature} if name in table.categories else set()
                self.orders = (
                    {**self.orders, feature: table.orders[name]}
                    if name in table.orders
                    else self.orders
                )

    def prepare(self, options: Options, target: str | None) -> Options:
        if self._is_for_model:
            return options
        if self.names == self._subjects.names:
            for name, link in self._links.items():
                if link.is_history:
                    found = catalog.summaries(link, self._declared.tables[name], self._tables[name])
                    self._derived |= {derivation.name: derivation for derivation in found}
            self.names = (*self.names, *self._derived)
        if options.time is None and not isinstance(options.folds, str):
            return replace(options, time=self._declared.time)
        return options

    def find(self, name: str) -> str:
        if name in self._expected and name not in self._derived:
            derivation = self._expected[name].derivation
            assert derivation
            raise DataError(
                f"The model needs the table {derivation.link.table!r}, for {name!r}. Give it to "
                "related under that name."
            )
        if not self._is_derived(name) and (self._subjects.has(name) or not self._derived):
            return self._subjects.find(name)
        return Names(
            [*self._subjects.names, *self._derived], self.label, [], from_first_row=False
        ).find(name)

    def has(self, name: str) -> bool:
        return self._subjects.has(name) or folded(name) in map(folded, self._derived)

    def _is_derived(self, name: str) -> bool:
        return isinstance(name, str) and name in self._derived

    def _home(self, name: str) -> tuple[FlatDataset, str] | None:
        """The table and column of a cell that is read as it stands."""
        derivation = self._derived.get(name := self.find(name))
        if derivation is None:
            return self._subjects, name
        if derivation.column and derivation.summary == "value":
            return self._tables[derivation.link.table], derivation.column.name
        return None

    def _by_home(self, names: Collection[str]) -> dict[FlatDataset, dict[str, str]]:
        """For each table, its own name for each of the `names` that are its cells."""
        homes: dict[FlatDataset, dict[str, str]] = {}
        for name in names:
            if home := self._home(name):
                homes.setdefault(home[0], {})[self.find(name)] = home[1]
        return homes

    def is_single_precision(self, name: str) -> bool:
        return bool((home := self._home(name)) and home[0].is_single_precision(home[1]))

    def holds_amounts(self, name: str) -> bool:
        return bool((home := self._home(name)) and home[0].holds_amounts(home[1]))

    def declare_missing(self, name: str, markers: Sequence[str]) -> None:
        if not (home := self._home(name)):
            raise UsageError(f"{name!r} is worked out, and so has no missing_values.")
        home[0].declare_missing(home[1], markers)

    def refusals(self, names: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for table, own in self._by_home(names).items():
            refused = table.refusals(list(own.values()))
            found |= {name: refused[cell] for name, cell in own.items() if cell in refused}
        return found

    def columns(
        self,
        names: Sequence[str],
        *,
        as_text: Collection[str] = (),
        as_labels: Collection[str] = (),
    ) -> list[Column | None]:
        found: dict[str, Column | None] = {}
        for table, own in self._by_home(names).items():
            texts, labels = ([own[n] for n in own if n in some] for some in (as_text, as_labels))
            cells = table.columns(list(own.values()), as_text=texts, as_labels=labels)
            for name, cell in zip(own, cells, strict=True):
                derivation = self._derived.get(name)
                found[name] = (
                    replace(derivation, column=cell).feature if cell and derivation else cell
                )
        return [found[n] if n in found else self._derived[n].feature for n in map(self.find, names)]

    def report_precision(self, columns: Sequence[Column]) -> None:
        self._subjects.report_precision([self._plan(c) for c in columns if not c.derivation])

    def read(
        self, columns: Sequence[Column], *, where: str | None = None, with_inputs: bool = False
    ) -> Sql:
        return self._read(columns, where, with_inputs, in_order=True)

    def read_often(self, columns: Sequence[Column], where: str | None) -> Sql:
        rows = self._read(columns, where, with_inputs=False, in_order=False)
        table = self.engine.materialise_in_any_order(rows, "rows")
        return self.engine.render("engine/table", parts=[table])

    def _read(
        self, columns: Sequence[Column], where: str | None, with_inputs: bool, in_order: bool
    ) -> Sql:
        engine, subjects = self.engine, self._subjects
        late = [c for c in self.columns(named_in(where, list(self._derived))) if c] if where else []
        own = [column for column in columns if not self._is_derived(self.find(column.name))]
        derived = {
            Sql(f"f{place}"): self._linked(column)
            for place, column in enumerate([*columns, *late])
            if self._is_derived(self.find(column.name))
        }
        if not derived:
            return subjects.read([*map(self._plan, own)], where=where, with_inputs=with_inputs)
        named = subjects.named_in(where) if where and late else []
        typed = [replace(cell, input=Sql(f"i{subjects.names.index(n)}")) for n, cell in named]

        def read(link: Link | None, wanted: Sequence[Column]) -> Cells:
            first = len(own) if link is None else 0
            values = [Sql(f"v{first + place}") for place in range(len(wanted))]
            if link:
                rows = self._tables[link.table].read([*map(self._plan, wanted)])
                return Cells(engine.subquery(rows), values)
            rows = subjects.read(
                [*map(self._plan, [*own, *wanted])],
                where=None if late else where,
                with_inputs=with_inputs or bool(typed),
            )
            context = {"rows": rows, "in_order": in_order, "cells": typed}
            return Cells(engine.render("data/relations/subjects", **context), values)

        places = iter(range(len(own)))
        outputs = [
            (Sql(f"v{place}"), Sql(f"f{place}" if f"f{place}" in derived else f"v{next(places)}"))
            for place in range(len(columns))
        ]
        inputs = [Sql(f"i{place}") for place in range(len(subjects.names)) if with_inputs]
        query = engine.render(
            "data/relations/read",
            steps=steps_to(derived, engine.dialect, read),
            columns=[*outputs, *zip(inputs, inputs, strict=True)] or [(Sql("present"), 1)],
            named=[
                *((name, Sql(f"t{place}")) for place, (name, _) in enumerate(named)),
                *((c.name, Sql(f"f{place}")) for place, c in enumerate(late, len(columns))),
            ],
            where=engine.callers_sql(where) if where and late else None,
            in_order=in_order,
        )
        if late:
            check_where(engine, query, self.label, [*subjects.names, *self._derived])
        self.origin = self.origin.including([subjects.origin])
        return query

    def _linked(self, column: Column) -> Column:
        """The feature, derived through the link as it is now."""
        derivation = column.derivation or self._derived[self.find(column.name)]
        link = self._links[derivation.link.table]
        return replace(column, derivation=replace(derivation, link=link))

    def _plan(self, column: Column) -> Column:
        """Equal columns as one object, since a table keeps its plans by identity."""
        return self._planned.setdefault(column, column)

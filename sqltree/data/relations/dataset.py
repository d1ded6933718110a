"""The dataset of subjects and their related tables. A feature is worked out only if it is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import Derivation, Link
from sqltree.core.errors import SqltreeError, UsageError
from sqltree.data.dataset import Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.names import Names
from sqltree.data.parsing.where import named_in
from sqltree.data.relations.checks import Checks
from sqltree.data.relations.declared import Related
from sqltree.data.relations.reading import Reader
from sqltree.sql import Sql
from sqltree.system.origin import Origin


class RelatedDataset(Dataset):
    """Finds each name among the subjects' own columns and the derived features."""

    def __init__(
        self,
        declared: Related,
        subjects: FlatDataset,
        tables: Mapping[str, FlatDataset],
        checks: Checks,
    ) -> None:
        self._declared, self._subjects, self._tables = declared, subjects, tables
        self._reader, self._checks = Reader(subjects, tables), checks
        self._derived: dict[str, Derivation] = {}
        self._absent: dict[str, SqltreeError] = {}  # the features whose tables are not here
        self.engine, self.label, self.slow_to_scan = subjects.engine, subjects.label, True
        self.origin = self._origin()
        self.names, self.row_labels = subjects.names, subjects.row_labels
        self.categories, self.orders = subjects.categories, dict(subjects.orders)
        self.related = "; ".join(
            name if table.label == f"table {name!r}" else f"{name}: {table.label}"
            for name, table in tables.items()
        )

    def _origin(self) -> Origin:
        others = [table.origin for table in self._tables.values()]
        hides_files = any(each.hides_files for each in (self._subjects.origin, *others))
        hides_files |= len(others) < len(self._declared.tables)  # one did not open
        return replace(self._subjects.origin.including(others), hides_files=hides_files)

    def _offer_cells(self, link: Link) -> None:
        """As text, until `columns` finds their kinds."""
        table, on = self._tables[link.table], self._declared.tables[link.table].on
        keys = [theirs for _, theirs in on] or [theirs.name for _, theirs in link.keys]
        left_out = {*map(folded, keys), *map(folded, table.row_labels)}
        known = set(map(folded, self._derived))  # as a model spells them
        for name in table.names:
            derivation = Derivation(link, "value", Column(name, "text"))
            if folded(name) not in left_out and folded(feature := derivation.name) not in known:
                self._derived[feature] = derivation
                if name in table.categories:
                    self.categories |= {feature}
                if name in table.orders:
                    self.orders = {**self.orders, feature: table.orders[name]}

    def find(self, name: str) -> str:
        if isinstance(name, str) and name in self._absent:
            raise self._absent[name]
        if self._is_derived(name):
            return name
        if self._subjects.has(str(name)) or not self._derived:
            return self._subjects.find(name)
        names = dict.fromkeys([*self._subjects.names, *self._derived])
        return Names(list(names), self.label, [], from_first_row=False).find(name)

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
        self._reader.report_precision([*map(self._linked, columns)])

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
        named = named_in(where, [*self._derived, *self._absent]) if where else []
        names = [name for name in map(self.find, named) if self._is_derived(name)]
        tested = [self._linked(self._derived[name].feature) for name in names]
        linked = [*map(self._linked, columns)]
        derived = [column for column in (*linked, *tested) if column.derivation]
        self._checks.features(derived, None if tested else where)
        query = self._reader.read(linked, where, tested, with_inputs=with_inputs, in_order=in_order)
        if where and tested:
            self._subjects.check_predicate(query, where, names)
        self.origin = self._origin()
        return query

    def _linked(self, column: Column) -> Column:
        """With a derivation if, and only if, it comes from a table here."""
        derivation = self._derived.get(self.find(column.name))
        return replace(column, derivation=derivation and (column.derivation or derivation))

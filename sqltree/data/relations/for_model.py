"""Related tables as a model knows them. It needs only those whose features are read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.derivations import Link
from sqltree.core.errors import DataError, SqltreeError
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.checks import Checks
from sqltree.data.relations.dataset import RelatedDataset
from sqltree.data.relations.declared import Related
from sqltree.data.relations.links import declared_link, scoring_link


class ForModel(RelatedDataset):
    """Its `names` are only the subjects' own. `failures` are of the tables that did not open."""

    def __init__(
        self,
        declared: Related,
        subjects: FlatDataset,
        tables: Mapping[str, FlatDataset],
        expected: Sequence[Column],
        failures: Mapping[str, SqltreeError],
    ) -> None:
        super().__init__(declared, subjects, tables, Checks(subjects, tables, is_for_model=True))
        self._links_now: dict[Link, Link] = {}
        for column in expected:
            if not column.derivation:
                continue
            if (table := column.derivation.link.table) in tables:
                self._derived[column.name] = column.derivation
            elif not subjects.has(column.name):  # else it was worked out before
                self._absent[column.name] = failures.get(table) or DataError(
                    f"The model needs the table {table!r}, for {column.name!r}. Give "
                    f"sqltree.related(source, {table}=...)."
                )
        links = {derivation.link.table: derivation.link for derivation in self._derived.values()}
        for name, part in tables.items():
            given = declared.tables[name]
            if name not in links and given.on and not given.is_history:
                links[name] = declared_link(name, given, part, subjects, declared.time)
        for link in links.values():
            if not link.is_history:
                self._offer_cells(link)

    def has(self, name: str) -> bool:
        """A feature, only if its table has all that it takes."""
        if not super().has(name) or self._subjects.has(name):
            return self._subjects.has(name)
        try:
            derivation = self._derived[self.find(name)]
            self._linked(derivation.feature)
        except DataError:
            return False
        table = self._tables[derivation.link.table]
        return not derivation.column or table.has(derivation.column.name)

    def _linked(self, column: Column) -> Column:
        """Each feature keeps its own link, with the names and kinds that the columns have now."""
        feature = super()._linked(column)
        if not (derivation := feature.derivation):
            return feature
        if (known := derivation.link) not in self._links_now:
            given, part = self._declared.tables[known.table], self._tables[known.table]
            time = self._declared.time
            self._links_now[known] = scoring_link(feature, given, part, self._subjects, time)
        return replace(feature, derivation=replace(derivation, link=self._links_now[known]))

"""From raw tables to derived features: one query for training, scoring and export."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqltree.core.columns import Column
from sqltree.core.derivations import Link, table_column
from sqltree.data.relations.steps import SUBJECTS, Named, Query, Read, Step, TableSteps
from sqltree.data.relations.windows import History
from sqltree.sql import Dialect, Sql
from sqltree.sql.quoting import comment


def steps_to(
    features: Mapping[Sql, Column], dialect: Dialect, read: Read, taken: Iterable[str] = ()
) -> list[Step]:
    """The last step has the subjects' rows, in any order, with each feature under its name.

    No step, and no other column that is added to the subjects, has a name that is `taken`.
    """
    by_link: dict[Link, dict[Sql, Column]] = defaultdict(dict)
    for name, feature in features.items():
        assert feature.derivation
        by_link[feature.derivation.link][name] = feature
    query = Query(dialect, read, list(by_link), taken)
    columns: Named = []
    for link, own in by_link.items():
        table = (History if link.is_history else _Lookup)(query, link, list(own.values()))
        for (name, feature), value in zip(own.items(), table.values, strict=True):
            columns.append((name, query.write.remarked(comment(feature.name), value)))
    ties = [*query.keys.values(), *query.cutoffs.values()]
    select = query.write.joined(columns, query.subjects, SUBJECTS, ties, query.joins)
    query.add("features", "The features.", select)
    *earlier, last = query.steps
    cutoffs = [name for link, name in query.cutoffs.items() if link.times]
    return [*earlier, last._replace(cutoffs=cutoffs, added=[*features, *ties])]


class _Lookup(TableSteps):
    def __init__(self, query: Query, link: Link, features: Sequence[Column]) -> None:
        super().__init__(query, link, features)
        self.join(self.rows, alias := query.names.new(link.table))
        cells = filter(None, map(table_column, features))
        self.values = [self.write.of(alias, self.cells[column]) for column in cells]

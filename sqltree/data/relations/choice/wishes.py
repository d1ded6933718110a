"""What the options say of histories, whose columns they name as "orders.amount"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sqltree.core.columns import folded
from sqltree.core.derivations import Derivation
from sqltree.core.options import Options
from sqltree.data.dataset import NUMERIC, Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.schema.roles import role_names

_Given = TypeVar("_Given")


class Wishes:
    """Other columns of the `dataset` keep their names, even if those are like a history's."""

    def __init__(
        self, options: Options, dataset: Dataset, histories: Mapping[str, FlatDataset]
    ) -> None:
        self.options, self._dataset, self._histories = options, dataset, histories

    def _place(self, name: str) -> tuple[str, str | None] | None:
        """The history and column that a name means, with None for all of it."""
        if not isinstance(name, str) or self._dataset.has(name):
            return None
        for table in sorted(self._histories, key=len, reverse=True):
            if folded(name) == folded(table):
                return table, None
            if folded(name).startswith(f"{folded(table)}."):
                return table, self._histories[table].find(name.strip()[len(table) + 1 :])
        return None

    def columns(self, table: str, names: Iterable[str] | None) -> list[str]:
        return list(self.by_column(table, dict.fromkeys(names or ())))

    def by_column(self, table: str, given: Mapping[str, _Given] | None) -> dict[str, _Given]:
        places = ((self._place(name), value) for name, value in (given or {}).items())
        return {
            place[1]: value for place, value in places if place and place[0] == table and place[1]
        }

    def has_whole(self, table: str, names: Iterable[str] | None) -> bool:
        return (table, None) in map(self._place, names or ())

    def others(self, given: Mapping[str, _Given] | None) -> dict[str, _Given]:
        return {n: v for n, v in (given or {}).items() if not (p := self._place(n)) or not p[1]}

    def names(self) -> list[str]:
        """All that may be the names of features."""
        options = self.options
        found = [*(options.features or ()), *options.exclude, *options.categorical]
        found += [*options.monotonic, *role_names(options).values(), *filter(None, [options.by])]
        quoted = re.findall(r'"((?:[^"]|"")+)"|`([^`]+)`', options.where or "")
        found += [double.replace('""', '"') or back for double, back in quoted]
        return [name for name in found if isinstance(name, str)]

    def needed(self, table: str) -> set[str]:
        """The columns that are to be features, or that those named as such sum up."""
        options = self.options
        names = "\n".join(map(folded, [*(options.features or ()), *options.monotonic]))
        return {*self.columns(table, options.features)} | {
            column
            for column in self._histories[table].names
            if any(f"({folded(table)}.{folded(column)}{end}" in names for end in (",", ")", " ="))
        }

    def is_among(self, feature: Derivation, names: Iterable[str]) -> bool:
        """Whether its column is named, or its table."""
        table = feature.link.table
        own = {(table, None), (table, feature.column and feature.column.name)}
        return not own.isdisjoint(map(self._place, names))

    def for_features(self, features: Sequence[Derivation]) -> Options:
        """The options, with these `features` in place of the columns that they sum up."""

        def spelled_out(names: Iterable[str], among: Sequence[Derivation]) -> tuple[str, ...]:
            found: list[str] = []
            for name in names:
                is_own = self._place(name)
                found += [f.name for f in among if self.is_among(f, [name])] if is_own else [name]
            return tuple(dict.fromkeys(found))

        options = self.options
        lasts = [feature.feature for feature in features if feature.summary == "last"]
        codes = [last.name for last in lasts if last.is_categorical and last.kind in NUMERIC]
        exclude = spelled_out(options.exclude, features)
        wanted = [feature for feature in features if feature.name not in exclude]
        return replace(
            options,
            features=options.features and spelled_out(options.features, wanted),
            exclude=exclude,
            categorical=spelled_out([*options.categorical, *codes], []),
            ordinal=self.others(options.ordinal) or None,
            missing_values=self.others(options.missing_values) or None,
        )

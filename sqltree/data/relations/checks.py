"""Finds what is wrong in the rows of related tables. Each check costs a scan, and is made once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import DAY, Link, table_column
from sqltree.core.errors import DataError, notice
from sqltree.core.figures import counted, percent
from sqltree.core.values import as_text
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.links import needed_column
from sqltree.engines.base import Row
from sqltree.sql import Sql

_FEW = 0.5  # of the subjects with a match
_LARGEST_SUMMED = 9e18  # a 64-bit integer holds it
_NO_EXAMPLE = {"ours": "missing keys", "theirs": "none"}
_MICROSECONDS = {"date": DAY * 1e6}


class Checks:
    """With `is_for_model`, the subjects may be a small batch, of which none need have a match."""

    def __init__(
        self, subjects: FlatDataset, tables: Mapping[str, FlatDataset], is_for_model: bool
    ) -> None:
        self._subjects, self._tables, self._is_for_model = subjects, tables, is_for_model
        self._done: set[object] = set()

    def names(self, derived: Iterable[str]) -> None:
        own = {folded(name): name for name in self._subjects.names}
        if taken := next((name for name in derived if folded(name) in own), None):
            raise DataError(
                f"{own[folded(taken)]!r} is both a column of {self._subjects.label} and a feature "
                "of a related table. Drop the column, or give the table another name."
            )

    def links(self, links: Iterable[Link]) -> None:
        for link in links:
            if self._is_new(link):
                self._keys(link)

    def features(self, features: Collection[Column], where: str | None) -> None:
        """Before they are worked out for the subjects that pass `where`."""
        summed: dict[Link, dict[Column, Column]] = {}
        for feature in features:
            assert feature.derivation
            link, column = feature.derivation.link, table_column(feature)
            own = summed.setdefault(link, {})
            if column:
                needed_column(self._tables[link.table], column.name, feature)
            is_sum = self._is_for_model and feature.derivation.summary in ("sum", "mean")
            if column and is_sum and self._is_new((link, column, feature.derivation.places)):
                own[feature] = column
        self.links(summed)
        for link, columns in summed.items():
            if link.times and self._is_new((link.times[0].name, where)):
                self._subjects_times(link.times[0], where)
            if columns:
                self._sizes(link, columns, where)

    def _is_new(self, check: object) -> bool:
        is_new = check not in self._done
        self._done.add(check)
        return is_new

    def _run(self, check: str, **context: object) -> list[Row]:
        return self._subjects.engine.run(f"data/relations/checks/{check}", **context)

    def _sides(
        self, link: Link, *others: Column, where: str | None = None
    ) -> dict[str, Sql | list[Sql] | None]:
        """Both tables with their keys, then any time, and the related one with the `others`."""
        ours, theirs = zip(*link.pairs, strict=True)
        return {
            "ours": self._subjects.read(ours, where=where),
            "theirs": self._tables[link.table].read([*theirs, *others]),
            "keys": [Sql(f"v{place}") for place in range(len(link.keys))],
            "time": Sql(f"v{len(link.keys)}") if link.times else None,
        }

    def _keys(self, link: Link) -> None:
        sides, kinds = self._sides(link), [{a.kind, b.kind} for a, b in link.keys]
        texts = [Sql(f"v{place}") for place, kind in enumerate(kinds) if "text" in kind]
        floats = [Sql(f"v{place}") for place, kind in enumerate(kinds) if "number" in kind]
        (row,) = self._run("keys", **sides, texts=texts, floats=floats)
        found = {name: int(number or 0) for name, number in row.items()}

        def example(of: str) -> str:
            rows = self._run("example", **sides, of=of)
            return _in_words(link, rows[0], of != "ours") if rows else _NO_EXAMPLE[of]

        self._float_keys(link, found["largest"])
        if found["repeated"] and not link.is_history:
            raise DataError(
                f"The lookup {link.table!r} must have one row for a key, but has several for "
                f"{counted(found['repeated'], 'key', 'keys')}, such as {example('repeated')}. "
                "Keep one row for each, add a column to its key, or make it a history."
            )
        if untimed := found["untimed"]:
            assert link.times
            if untimed == found["theirs"]:
                raise DataError(
                    f"No event of {link.table!r} has a time in {link.times[1].name!r}, so none "
                    "could count. Fill it in, or name another column as its time."
                )
            notice(
                f"{counted(untimed, 'event', 'events')} of {link.table!r} "
                f"({percent(untimed / found['theirs'])}) without a time in "
                f"{link.times[1].name!r} cannot be placed, and so will not count."
            )
        subjects, matched, near = found["ours"], found["matched"], found["near_ours"]
        cause = "differ from the other table's only in case, padding or zeros (007, 7.0)"
        rest = "have no history" if link.is_history else "have missing values"
        if not found["theirs"]:
            notice(f"The table {link.table!r} is empty, so all rows {rest}.")
        elif matched < _FEW * subjects:
            share = f"Only {percent(matched / subjects)}" if matched else "None"
            message = (
                f"{share} of the {counted(subjects)} of {self._subjects.label} found a match in "
                f"{link.table!r}. Keys without one: {example('ours')} in the rows, and "
                f"{example('theirs')} in {link.table!r}."
            )
            message += f" The keys of {counted(near)} {cause}." if near else ""
            if not matched and (not self._is_for_model or near > _FEW * subjects):
                raise DataError(f"{message} Check the key, and spell it alike in both tables.")
            notice(f"{message} Rows without a match {rest}.")
        elif near or found["near_theirs"]:
            notice(
                f"The keys of {counted(near)} of {self._subjects.label} and "
                f"{counted(found['near_theirs'])} of {link.table!r} {cause}, and so do not match. "
                "If they are the same keys, spell them alike."
            )

    def _float_keys(self, link: Link, largest: int) -> None:
        for pair in link.keys:
            for dataset, key in zip((self._subjects, self._tables[link.table]), pair, strict=True):
                bits = 24 if dataset.is_single_precision(key.name) else 53
                if key.kind == "number" and largest >= 2**bits:
                    raise DataError(
                        f"Column {key.name!r} of {dataset.label} holds floats, which cannot keep "
                        f"apart keys as long as {largest}. Load it as integers or text; in pandas, "
                        "as 'Int64'."
                    )

    def _subjects_times(self, time: Column, where: str | None) -> None:
        (row,) = self._run("untimed", rows=self._subjects.read([time], where=where))
        if row["untimed"]:
            raise DataError(
                f"Column {time.name!r} of {self._subjects.label} has no time in "
                f"{counted(row['untimed'])}, so nothing says which events came before. Fill it "
                "in, or leave those rows out."
            )

    def _sizes(self, link: Link, columns: Mapping[Column, Column], where: str | None) -> None:
        limits = [_LARGEST_SUMMED / 10.0**f.derivation.places for f in columns if f.derivation]
        first = len(link.keys) + bool(link.times)
        (row,) = self._run(
            "too_large",
            **self._sides(link, *columns.values(), where=where),
            limits=[(Sql(f"v{place}"), limit) for place, limit in enumerate(limits, first)],
            units=[_MICROSECONDS.get(time.kind, 1.0) for time in link.times or ()],
            is_dated=link.is_dated,
            delay=link.delay * (1e6 if link.has_clock else 1),
        )
        for (feature, column), size, limit in zip(
            columns.items(), row.values(), limits, strict=True
        ):
            if size and size >= limit:
                raise DataError(
                    f"Column {column.name!r} of {link.table!r} holds a value of size {size:.3g}, "
                    f"and {feature.name!r} sums exactly only below {limit:.3g}. Correct the "
                    "value, or train again on values of this size."
                )


def _in_words(link: Link, row: Row, is_theirs: bool) -> str:
    columns: Sequence[Column] = [pair[is_theirs] for pair in link.keys]
    return ", ".join(
        f"{key.name} = {value[:60]!r}"
        if isinstance(value, str)
        else f"{key.name} = {as_text(key.kind, value)}"
        for key, value in zip(columns, row.values(), strict=True)
    )

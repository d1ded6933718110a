"""Ties each related table to the subjects: as declared for training, or as a model knows it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import Link, table_column
from sqltree.core.errors import DataError, UsageError
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.declared import Related, Table


def by_known_names(source: Related, expected: Sequence[Column] | None) -> dict[str, Table]:
    """The tables, each under any name that a model has for it."""
    known = {
        folded(c.derivation.link.table): c.derivation.link.table
        for c in expected or ()
        if c.derivation
    }
    return {known.get(folded(name), name): table for name, table in source.tables.items()}


def columns_in(table: str | None, expected: Sequence[Column]) -> list[Column]:
    """What a model reads in one of its tables, or for None in the subjects."""
    found: list[Column | None] = [c for c in expected if table is None and not c.derivation]
    for column in expected:
        if column.derivation and table in (None, (link := column.derivation.link).table):
            pairs = (*link.keys, *filter(None, [link.times]))
            found += [pair[table is not None] for pair in pairs]
            found.append(table_column(column) if table else None)
    return list(filter(None, found))


def declared_link(
    name: str, table: Table, part: FlatDataset, subjects: FlatDataset, time: str | None
) -> Link:
    if not table.on:
        raise UsageError(f"Say how {name!r} is related: give sqltree.lookup or sqltree.history.")
    keys = tuple((_key(subjects, ours), _key(part, theirs)) for ours, theirs in table.on)
    if not table.is_history:
        return Link(name, keys)
    if (time is None) != (table.time is None):
        raise UsageError(
            f"The subjects and the history {name!r} must both have a time, or neither."
        )
    times = (_time(subjects, time), _time(part, table.time)) if time and table.time else None
    return Link(name, keys, True, times, table.delay.length if table.delay else 0.0)


def scoring_link(known: Link, table: Table, time: str | None) -> Link:
    """The model's link, with the names that the columns have now."""
    keys, times = known.keys, known.times
    if table.on:
        pairs = zip(known.keys, table.on, strict=True)
        keys = tuple(
            (replace(a, name=ours), replace(b, name=theirs)) for (a, b), (ours, theirs) in pairs
        )
    if times:
        ours, theirs = times
        times = (
            replace(ours, name=time or ours.name),
            replace(theirs, name=table.time or theirs.name),
        )
    return replace(known, keys=keys, times=times)


def _key(dataset: FlatDataset, name: str) -> Column:
    (column,) = dataset.columns([name], as_labels=[name])
    if column is None:
        raise DataError(f"Column {name!r} of {dataset.label} cannot be a key: it is nested.")
    return replace(column, levels=()) if column.kind in ("integer", "text") else column


def _time(dataset: FlatDataset, name: str) -> Column:
    (column,) = dataset.columns([name])
    if column is None or column.kind not in ("integer", "number", "date", "timestamp"):
        raise DataError(
            f"Column {name!r} of {dataset.label} must hold dates, timestamps or numbers."
        )
    return column

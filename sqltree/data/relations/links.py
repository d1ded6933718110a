"""Ties each related table to the subjects: as declared for training, or as a model knows it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import DAY, Link, table_column
from sqltree.core.errors import DataError, UsageError
from sqltree.core.figures import counted
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.declared import Related, Table
from sqltree.data.relations.keys import key_pair
from sqltree.data.relations.times import aligned, check_times, time_pair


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
            found += [pair[table is not None] for pair in link.pairs]
            found.append(table_column(column) if table else None)
    return list(filter(None, found))


def declared_link(
    name: str, table: Table, part: FlatDataset, subjects: FlatDataset, time: str | None
) -> Link:
    if not table.on:
        raise UsageError(
            f"Training needs the key of {name!r}. Make it a lookup or a history with on=KEY."
        )
    keys = tuple(key_pair(name, subjects, ours, part, theirs) for ours, theirs in table.on)
    if not table.is_history or not (time or table.time):
        return Link(name, keys, table.is_history)
    if not table.time:
        raise UsageError(
            f"The history {name!r} has no time, though the rows have one, so later events would "
            "count. Name the column that says when each event became known, as its time."
        )
    if not time:
        raise UsageError(
            f"The history {name!r} has a time, but the rows have none, so nothing says which "
            "events came before. Give time, the column that says when each row was decided."
        )
    link = Link(name, keys, True, time_pair(subjects, time, part, table.time), _delay(table))
    link = aligned(link, subjects, part)
    _check_spans(link, table)
    return link


def scoring_link(
    feature: Column, table: Table, part: FlatDataset, subjects: FlatDataset, time: str | None
) -> Link:
    """The link of a model's `feature`, through the columns as they are named and typed now."""
    assert feature.derivation
    known = feature.derivation.link
    _check_as_trained(known, table, time)
    on = table.on or [(ours.name, theirs.name) for ours, theirs in known.keys]

    def found(dataset: FlatDataset, name: str) -> str:
        return needed_column(dataset, name, feature)

    keys = (
        key_pair(known.table, subjects, found(subjects, a), part, found(part, b)) for a, b in on
    )
    link = replace(known, keys=tuple(keys))
    if not known.times:
        return link
    ours, theirs = known.times
    ours = replace(ours, name=found(subjects, time or ours.name))
    theirs = replace(theirs, name=found(part, table.time or theirs.name))
    link = replace(link, times=(ours, theirs))
    check_times(link, subjects, part)
    return link


def needed_column(dataset: FlatDataset, name: str, feature: Column) -> str:
    assert feature.derivation
    try:
        return dataset.find(name)
    except DataError as error:
        raise DataError(
            f"{error} The model needs it for {feature.name!r}, which comes from the table "
            f"{feature.derivation.link.table!r}."
        ) from None


def _delay(table: Table) -> float:
    return table.delay.length if table.delay else 0.0


def _check_spans(link: Link, table: Table) -> None:
    for option, spans in ("windows", table.windows or ()), ("delay", filter(None, [table.delay])):
        if any(span.length and span.has_clock != link.has_clock for span in spans):
            held, remedy = (
                ("dates or timestamps", "a unit, as in '7d' or '6h'")
                if link.has_clock
                else ("numbers", "no unit, as in 7")
            )
            raise UsageError(f"The times of {link.table!r} are {held}: give its {option} {remedy}.")
    if link.is_dated and any(span.length % DAY for span in table.windows or ()):
        raise UsageError(
            f"The times of {link.table!r} are dates, with no time of day: give its windows in "
            "whole days, as in '1d'."
        )


def _check_as_trained(known: Link, table: Table, time: str | None) -> None:
    _check_spans(known, replace(table, windows=None))
    if table.on and table.is_history != known.is_history:
        trained = "as a history, not a lookup" if known.is_history else "as a lookup, not a history"
    elif table.on and len(table.on) != len(known.keys):
        names = ", ".join(repr(ours.name) for ours, _ in known.keys)
        trained = f"by {counted(len(known.keys), 'key', 'keys')} ({names}), not {len(table.on)}"
    elif known.is_history and not known.times and (time or table.time):
        trained = "without times, so that all its events count"
    elif table.delay and table.delay.length != known.delay:
        span = known.in_words(known.delay)
        span = span if span[0].isdigit() else f"1 {span}"
        trained = f"with a delay of {span}" if known.delay else "without a delay"
    else:
        return
    raise UsageError(
        f"The model was trained on {known.table!r} {trained}. Give the table as in training, or "
        "by its source alone."
    )

"""How to read the times of subjects and events, so that "before" is sure."""

from __future__ import annotations

import re
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.derivations import DAY, Link
from sqltree.core.errors import DataError, notice
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.cells import FAMILIES

_OFFSET = r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)\s*$"


def time_pair(
    subjects: FlatDataset, ours: str, events: FlatDataset, theirs: str
) -> tuple[Column, Column]:
    a, b = _time(subjects, ours), _time(events, theirs)
    if FAMILIES[a.kind] != FAMILIES[b.kind]:
        raise DataError(
            f"{_named(subjects, a)} holds {FAMILIES[a.kind]}s, but {_named(events, b, 'c')} holds "
            f"{FAMILIES[b.kind]}s, so neither can be said to come first. Convert the numbers to "
            "dates, or both to one count of time, such as the year."
        )
    return a, b


def aligned(link: Link, subjects: FlatDataset, events: FlatDataset) -> Link:
    """For training: timestamps that are all midnight are dates, where that decides what counts.

    That is how pandas holds dates. The model stores the outcome, and scoring never changes it.
    """
    if _compare(link, subjects, events) == (True, False):
        assert link.times
        ours, theirs = link.times
        link = replace(link, times=(ours, replace(theirs, kind="date")))
        notice(
            f"{_named(events, theirs)} holds dates, and {ours.name!r} has times of day, so only "
            f"events of earlier days count in {link.table!r}: those of the same day may be later."
        )
    return link


def check_times(link: Link, subjects: FlatDataset, events: FlatDataset) -> None:
    """For scoring, which reads times as the model's exported SQL does, whatever the rows hold."""
    if _compare(link, subjects, events) != (True, False) or link.is_dated or link.delay >= DAY:
        return
    assert link.times
    ours, theirs = link.times
    doubt = (
        f"{_named(events, theirs)} has no times of day, but {ours.name!r} has, and the model reads "
        f"both as timestamps. Later events of the same day could pass for earlier ones in "
        f"{link.table!r}. Give the events their times, or the rows only their dates."
    )
    if _time(events, theirs.name).kind == "date":
        raise DataError(doubt)
    notice(doubt)


def _compare(link: Link, subjects: FlatDataset, events: FlatDataset) -> tuple[bool, bool] | None:
    """Whether the subjects, and the events, have times of day. Checks that their zones agree."""
    if not (link.times and link.has_clock):
        return None
    ours, theirs = link.times
    is_ours_timed, is_theirs_timed = _is_timed(subjects, ours), _is_timed(events, theirs)
    if is_ours_timed is None or is_theirs_timed is None:
        return None
    if _has_zone(subjects, ours) != (is_theirs_zoned := _has_zone(events, theirs)):
        sides = [(subjects, ours, is_ours_timed), (events, theirs, is_theirs_timed)]
        zoned, plain = sides[::-1] if is_theirs_zoned else sides
        if plain[2] or link.delay < DAY:  # no zone is a day away from UTC
            raise DataError(
                f"{_named(*zoned[:2])} has a time zone, and {_named(*plain[:2], 'c')} has none, "
                "so later events could pass for earlier ones. Convert the first to local time "
                "without a zone: in pandas with tz_localize(None), in a query with a CAST to "
                "TIMESTAMP, or on Spark to TIMESTAMP_NTZ."
                + ("" if plain[2] else f" Or train with a delay of '1d' for {link.table!r}.")
            )
    if is_theirs_timed and not is_ours_timed and _time(subjects, ours.name).kind == "date":
        notice(
            f"{_named(subjects, ours)} holds dates, and {theirs.name!r} has times of day. A date "
            f"is taken as its first moment, so no event of the same day counts in {link.table!r}."
        )
    return is_ours_timed, is_theirs_timed


def _time(dataset: FlatDataset, name: str) -> Column:
    (column,) = dataset.columns([name])
    if column and FAMILIES[column.kind] in ("number", "date"):
        return column
    example = dataset.example(name)
    raise DataError(
        f"Column {name!r} of {dataset.label} must hold dates, timestamps or numbers to be a time, "
        + ("but it is empty." if example is None else f"not {example[:40]!r}. Convert it.")
    )


def _is_timed(dataset: FlatDataset, time: Column) -> bool | None:
    """Whether any is past midnight; None if there are none."""
    rows = dataset.read([time])
    for is_timed in (True, False) if time.kind == "timestamp" else (False,):
        if dataset.engine.run("data/relations/checks/any_time", rows=rows, is_timed=is_timed):
            return is_timed
    return None


def _has_zone(dataset: FlatDataset, time: Column) -> bool:
    storage = dataset.engine.storage(dataset.type_of(time.name))
    if storage.kind != "text":
        return storage.has_zone
    return bool(re.search(_OFFSET, dataset.example(time.name, read_as=time) or ""))


def _named(dataset: FlatDataset, column: Column, initial: str = "C") -> str:
    return f"{initial}olumn {column.name!r} of {dataset.label}"

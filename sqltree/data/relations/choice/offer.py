"""Settles the features of all histories for one training, and says what it did."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from sqltree.core.columns import Column, folded
from sqltree.core.derivations import Derivation, Link
from sqltree.core.errors import DataError, notice
from sqltree.core.figures import counted
from sqltree.core.options import Options, resolve
from sqltree.data.dataset import NUMERIC, Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.names import listed
from sqltree.data.relations.choice.catalog import Catalog, complexity
from sqltree.data.relations.choice.past import Past, Subjects, ties
from sqltree.data.relations.choice.promise import early_scores, most_promising
from sqltree.data.relations.choice.survey import Numbers, survey
from sqltree.data.relations.choice.windows import chosen_windows
from sqltree.data.relations.choice.wishes import Wishes
from sqltree.data.relations.declared import Table
from sqltree.data.schema.columns import read_columns

MOST_FEATURES = 300
_UNSUMMABLE = {"date": "dates", "timestamp": "timestamps", "time": "times of day"}


class History(NamedTuple):
    link: Link
    declared: Table
    events: FlatDataset


class Offer(NamedTuple):
    features: list[Derivation]  # the simplest first
    remarks: list[str]

    def applied(self, dataset: Dataset, histories: Sequence[History], options: Options) -> Options:
        return _wishes(dataset, histories, options).for_features(self.features)


def offer(
    dataset: Dataset,
    histories: Sequence[History],
    options: Options,
    target: str | None,
    time: str | None,
) -> Offer:
    """The `dataset` has only the subjects' own columns and those of lookups, so far."""
    for name, markers in (
        _wishes(dataset, histories, options).others(options.missing_values).items()
    ):
        if dataset.has(name):
            dataset.declare_missing(dataset.find(name), markers)
    where = _known_where(options, histories)
    wishes = _wishes(dataset, histories, options, time)
    histories = [h for h in histories if not wishes.has_whole(h.link.table, options.exclude)]
    features, remarks = (
        _chosen(dataset, histories, wishes, target, where) if histories else ([], [])
    )
    return Offer(features, remarks)


def _wishes(
    dataset: Dataset, histories: Sequence[History], options: Options, time: str | None = None
) -> Wishes:
    if options.holdout_column is None:
        options = replace(options, time=time)
    return Wishes(options, dataset, {history.link.table: history.events for history in histories})


def _known_where(options: Options, histories: Sequence[History]) -> str | None:
    """The predicate, unless it speaks of features that are yet to be chosen."""
    text = folded(options.where or "")
    starts = (f"({folded(history.link.table)}{end}" for history in histories for end in ".,)")
    return None if any(start in text for start in starts) else options.where


def _chosen(
    dataset: Dataset,
    histories: Sequence[History],
    wishes: Wishes,
    target: str | None,
    where: str | None,
) -> tuple[list[Derivation], list[str]]:
    options, engine = wishes.options, dataset.engine
    tables = {history.link.table: history.events for history in histories}
    own = ties(history.link for history in histories)
    subjects = Subjects(engine.subquery(dataset.read(own, where=where)), own, tables)
    left_out: dict[str, dict[str, str]] = {history.link.table: {} for history in histories}
    catalogs = [_catalog(h, subjects, wishes, target, left_out[h.link.table]) for h in histories]

    named = [f for name in wishes.names() for c in catalogs if (f := c.named(name))]
    basic = [feature for catalog in catalogs for feature in catalog.of_events()]
    families = [family for catalog in catalogs for family in catalog.families()]
    every = [*basic, *(feature for family in families for feature in family)]
    kept, cut = every, []
    if options.features is not None:
        kept = [feature for feature in every if wishes.is_among(feature, options.features)]
    elif len(every) > MOST_FEATURES:
        scores = {}
        if target and options.time and dataset.has(options.time) and where == options.where:
            scores = early_scores(dataset, tables, families, options, target)
        kept = [*basic, *most_promising(families, scores, max(MOST_FEATURES - len(basic), 0))]
        cut = [_about_cap(len(every), len(kept), is_informed=any(scores.values()))]
    places = {feature: place for place, feature in enumerate(every)}
    features = sorted(
        {feature.name: feature for feature in [*named, *kept]}.values(),
        key=lambda feature: (complexity(feature), places.get(feature, len(places))),
    )
    remarks = [_about(catalog, features, left_out[catalog.link.table]) for catalog in catalogs]
    return features, [*remarks, *cut]


def _catalog(
    history: History,
    subjects: Subjects,
    wishes: Wishes,
    target: str | None,
    left_out: dict[str, str],
) -> Catalog:
    link, table, events = history
    windows = [span.length for span in table.windows or ()]
    asked_for = {*map(events.find, table.columns or ()), *wishes.needed(link.table)}
    columns = _columns(history, wishes, target, asked_for, left_out)
    with ExitStack() as undo:
        past = Past(link, subjects, columns, undo)
        if not past.n_events:
            left_out |= {column.name: "no subject has an earlier event" for column in columns}
            return Catalog(link)
        rhythm = past.rhythm() if link.times else None
        found = survey(past, asked_for)
    if rhythm and table.windows is None:
        windows = chosen_windows(link, rhythm)
    left_out |= {name: own for name, own in found.items() if isinstance(own, str)}
    return Catalog(
        link,
        [own for own in found.values() if not isinstance(own, str)],
        windows,
        windows_are_given=table.windows is not None,
        has_several=past.most_events > 1,
        has_repeats=bool(rhythm and rhythm.repeats),
    )


def _columns(
    history: History,
    wishes: Wishes,
    target: str | None,
    asked_for: set[str],
    left_out: dict[str, str],
) -> list[Column]:
    """Those of a kind that can be summed up. Categories have empty levels."""
    link, table, events = history
    name, options = link.table, wishes.options
    for column, markers in wishes.by_column(name, options.missing_values).items():
        events.declare_missing(column, markers)
    used = {events.find(theirs.name) for _, theirs in link.pairs}
    names = [own for own in events.names if own not in used]
    if table.columns is not None:
        names = list(dict.fromkeys(map(events.find, table.columns)))
    coded, orders = (
        wishes.columns(name, options.categorical),
        wishes.by_column(name, options.ordinal),
    )
    left_out |= dict.fromkeys(wishes.columns(name, options.exclude), "excluded")
    unasked = [own for own in names if own not in asked_for and own not in left_out]
    left_out |= {own: "row labels" for own in unasked if own in events.row_labels}
    if target and not link.times and events.has(target) and events.find(target) in unasked:
        left_out[events.find(target)] = "the target"
        notice(
            f"The history {name!r} seems to hold the target: it has a column {target!r}, and no "
            "time that keeps a row from seeing its own outcome. That column is left out. Give "
            "the subjects and the history a time, or if it is something else, name it in columns."
        )
    for own, refusal in events.refusals(
        [n for n in unasked if n not in (*coded, *orders, *left_out)]
    ).items():
        left_out[own] = "unreadable"
        notice(f"A column of the history {name!r} is left out. {refusal}")
    names = [own for own in names if own not in left_out]
    reading = replace(resolve({}), categorical=tuple(coded), ordinal=orders)
    columns = []
    for own, found in zip(names, read_columns(events, names, reading, None), strict=True):
        if found and found.kind not in _UNSUMMABLE:
            is_coded = own in (*coded, *events.categories) and own not in orders
            is_number = found.kind in NUMERIC and not is_coded
            columns.append(found if is_number else replace(found, levels=()))
            continue
        left_out[own] = _UNSUMMABLE[found.kind] if found else "nested"
        if own in asked_for:
            raise DataError(
                f"Column {own!r} of the history {name!r} cannot be summed up: it is of "
                f"{left_out[own] if found else 'a nested type'}. Make a number of it, or drop it."
            )
    return columns


def _about(catalog: Catalog, features: Sequence[Derivation], left_out: Mapping[str, str]) -> str:
    link = catalog.link
    given = counted(sum(feature.link == link for feature in features), "feature", "features")
    spans = listed([link.in_words(window) for window in catalog.windows])
    text = f"History {link.table!r} gave {given}" + (
        f", over all time and the last {spans}." if spans else "."
    )
    by_reason = defaultdict(list)
    for name, reason in left_out.items():
        by_reason[reason].append(repr(name))
    for own in catalog.columns:
        if isinstance(own, Numbers) and own.places is None:
            by_reason["too wide a range"].append(f"the sums and means of {own.column.name!r}")
    reasons = "; ".join(f"{listed(names)} ({reason})" for reason, names in by_reason.items())
    return f"{text} Left out: {reasons}." if reasons else text


def _about_cap(n_possible: int, n_kept: int, *, is_informed: bool) -> str:
    how = (
        "those of the columns that did best in the earliest rows, which are never held out"
        if is_informed
        else "the plainest of each column, for want of outcomes that are never held out"
    )
    return (
        f"Of {n_possible:,} possible summaries, {n_kept:,} were kept: {how}. "
        "To choose for yourself, give a history its columns or windows."
    )

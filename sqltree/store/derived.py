"""The definitions of features from related tables, as stored rows and back."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, get_args

from sqltree.core.columns import Column
from sqltree.core.derivations import Derivation, Link, Summary
from sqltree.core.fit import AnyFit
from sqltree.store.checks import Tables, grouped
from sqltree.store.readings import stored_column, to_stored
from sqltree.store.table_columns import EXPOSURE_ID, Row

_SIDES = ("subjects", "table")


def link_rows(fit: AnyFit) -> Iterator[Row]:
    for link, link_id in _link_ids(fit).items():
        yield {
            "link_id": link_id,
            "related_table": link.table,
            "is_history": link.is_history,
            "delay": link.delay,
        }


def link_column_rows(fit: AnyFit) -> Iterator[Row]:
    for link, link_id in _link_ids(fit).items():
        for role, pairs in ("key", link.keys), ("time", [link.times] if link.times else []):
            for place, pair in enumerate(pairs):
                for side, column in zip(_SIDES, pair, strict=True):
                    where = {"link_id": link_id, "role": role, "place": place, "side": side}
                    yield where | _described(column)


def derivation_rows(fit: AnyFit) -> Iterator[Row]:
    link_ids = _link_ids(fit)
    for feature_id, feature in _columns(fit).items():
        if derivation := feature.derivation:
            yield {
                "feature_id": feature_id,
                "feature": feature.name,
                "link_id": link_ids[derivation.link],
                "summary": derivation.summary,
                **(_described(derivation.column) if derivation.column else {}),
                "share_of": _json(derivation.level),
                "look_back": derivation.window,
                "unit": derivation.unit,
                "places": derivation.places,
            }


def derivations(tables: Tables) -> dict[int, Derivation]:
    """By `feature_id`, from rows that are in the order of their keys."""
    columns = grouped(tables["link_columns"], "link_id")
    links = {row["link_id"]: _link(row, columns[row["link_id"]]) for row in tables["links"]}
    return {
        row["feature_id"]: _derivation(row, links[row["link_id"]]) for row in tables["derivations"]
    }


def _columns(fit: AnyFit) -> dict[int, Column]:
    exposure = fit.predictor.exposure
    return ({EXPOSURE_ID: exposure} if exposure else {}) | dict(enumerate(fit.predictor.features))


def _link_ids(fit: AnyFit) -> dict[Link, int]:
    links = dict.fromkeys(f.derivation.link for f in _columns(fit).values() if f.derivation)
    return {link: link_id for link_id, link in enumerate(links)}


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def _described(column: Column) -> Row:
    return {
        "column_name": column.name,
        "kind": column.kind,
        "reading": _json(to_stored(column.reading)),
        "known_levels": _json(column.levels),
    }


def _column(row: Row) -> Column:
    levels = row["known_levels"] and tuple(json.loads(row["known_levels"]))
    return stored_column(row["column_name"], row["kind"], row["reading"], levels)


def _link(row: Row, columns: list[Row]) -> Link:
    def pairs(role: str) -> tuple[tuple[Column, Column], ...]:
        sides = grouped(grouped(columns, "role")[role], "side")
        ours, theirs = (map(_column, sides[side]) for side in _SIDES)
        return tuple(zip(ours, theirs, strict=True))

    times = next(iter(pairs("time")), None)
    return Link(row["related_table"], pairs("key"), row["is_history"], times, row["delay"])


def _derivation(row: Row, link: Link) -> Derivation:
    if row["summary"] not in get_args(Summary):
        raise ValueError(f"{row['feature']!r} has the unknown summary {row['summary']!r}")
    column = None if row["column_name"] is None else _column(row)
    level = row["share_of"] and json.loads(row["share_of"])
    spans = row["look_back"], row["unit"]
    return Derivation(link, row["summary"], column, level, *spans, row["places"])

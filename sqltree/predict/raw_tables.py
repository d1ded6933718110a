"""How SQL that runs without Python works out a model's features from related tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column
from sqltree.core.derivations import Link, table_column
from sqltree.core.predictor import Predictor
from sqltree.data.relations.joining import steps_to
from sqltree.data.relations.steps import GIVEN, SUBJECTS, Cells, Step
from sqltree.predict.exported import related_value
from sqltree.sql import Dialect, Sql, capabilities, identifier

_LONGEST_NAME = 50


def table_names(predictor: Predictor) -> list[str]:
    """With those that no split needs, so that a caller's list outlasts a new training."""
    columns = filter(None, [*predictor.features, predictor.exposure])
    return list(dict.fromkeys(c.derivation.link.table for c in columns if c.derivation))


def raw_columns(predictor: Predictor) -> list[Column]:
    """All that scoring reads, in the subjects and in the related tables."""
    found: list[Column | None] = []
    for column in predictor.inputs:
        if link := column.derivation and column.derivation.link:
            found += [side for pair in link.pairs for side in pair]
        found.append(table_column(column) if link else column)
    return list(dict.fromkeys(filter(None, found)))


def as_worked_out(predictor: Predictor, dialect: Dialect) -> Predictor:
    """The predictor with each derived feature as the column that `feature_steps` makes of it."""

    def column(place: int, feature: Column) -> Column:
        if not feature.derivation:
            return feature
        is_count = feature.kind == "time" and capabilities(dialect).counts_microseconds
        kind = "number" if is_count or feature.kind in ("date", "timestamp") else feature.kind
        return replace(feature, name=_plain_name(place, feature), kind=kind, reading=Reading())

    features = tuple(column(place, feature) for place, feature in enumerate(predictor.features))
    trees = tuple(replace(tree, features=features) for tree in predictor.trees)
    exposure = predictor.exposure and column(len(features), predictor.exposure)
    return replace(predictor, features=features, trees=trees, exposure=exposure)


def feature_steps(
    predictor: Predictor,
    dialect: Dialect,
    subjects: Sql,
    tables: Mapping[str, Sql],
    in_case: Callable[[str], str] = str,
    taken: Iterable[str] = (),
    guarded: bool = False,
) -> list[Step]:
    """The last has the subjects' rows with the derived features in use. None if there are none."""
    places = [*predictor.used_features, len(predictor.features)]  # the last for any exposure
    features = {
        identifier(_plain_name(place, feature), dialect): _with_comparable_keys(feature)
        for place, feature in zip(places, predictor.inputs, strict=False)
        if feature.derivation
    }

    def read(link: Link | None, columns: Sequence[Column]) -> Cells:
        alias = GIVEN if link else SUBJECTS
        named = [replace(column, name=in_case(column.name)) for column in columns]
        values = [related_value(column, dialect, alias, guarded=guarded) for column in named]
        return Cells(tables[link.table] if link else subjects, values)

    known = (column.name for column in (*predictor.features, *raw_columns(predictor)))
    names = [*taken, *(name for name in known if name.lower().startswith("sqltree"))]
    return steps_to(features, dialect, read, names) if features else []


def _plain_name(place: int, feature: Column) -> str:
    words = re.findall(r"[A-Za-z0-9]+", feature.name)
    return "_".join([f"read{place}", *words])[:_LONGEST_NAME]


def _with_comparable_keys(feature: Column) -> Column:
    """Not every engine joins a whole number to a double."""
    assert feature.derivation
    link = feature.derivation.link
    keys = tuple(
        (replace(ours, kind="number"), replace(theirs, kind="number"))
        if {ours.kind, theirs.kind} == {"integer", "number"}
        else (ours, theirs)
        for ours, theirs in link.keys
    )
    return replace(feature, derivation=replace(feature.derivation, link=replace(link, keys=keys)))

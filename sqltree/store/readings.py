"""A `Reading` as it is stored: texts by name, with lists as JSON, and nothing that is empty."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import get_args

from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column, Kind, Value

_TEXTS = ("spelling", "date_format", "unit")
_LISTS = {"missing": "file_markers", "missing_values": "declared_markers"}
_LISTS |= {"order": "order", "gaps": "gaps"}


def to_stored(reading: Reading) -> dict[str, str]:
    stored = {key: getattr(reading, key) for key in _TEXTS}
    stored["duration"] = "seconds" if reading.is_duration else ""
    stored["precision"] = "zoned nanoseconds" if reading.has_zoned_nanoseconds else ""
    for key, field in _LISTS.items():
        if listed := getattr(reading, field):
            stored[key] = json.dumps(listed, ensure_ascii=False)
    return {key: text for key, text in stored.items() if text}


def from_stored(stored: Mapping[str, str]) -> Reading:
    spelling, date_format, unit = (stored.get(key, "") for key in _TEXTS)
    lists = (tuple(map(str, json.loads(stored.get(key, "[]")))) for key in _LISTS)
    file_markers, declared_markers, order, gaps = lists
    spelled = Reading(spelling, date_format, unit, "duration" in stored, file_markers)
    return spelled._replace(
        declared_markers=declared_markers,
        order=order,
        gaps=gaps,
        has_zoned_nanoseconds="precision" in stored,
    )


def stored_column(name: str, kind: Kind, reading: str, levels: tuple[Value, ...] | None) -> Column:
    if kind not in get_args(Kind):
        raise ValueError(f"{name!r} has the unknown kind {kind!r}")
    return Column(name, kind, levels, from_stored(json.loads(reading)))

"""The versions of the stored format. The latest is written, and the others are migrated to it.

A released version never changes: what is new goes in the next.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqltree.core.errors import DataError
from sqltree.store import table_columns as t


@dataclass(frozen=True)
class Format:
    version: int
    tables: tuple[t.Table, ...]  # sqltree_models comes first


FORMAT_1 = Format(
    1,
    (
        *(t.MODELS, t.FEATURES, t.LEVELS, t.NODES, t.CLASSES, t.CANDIDATES, t.RULES, t.SPLITS),
        *(t.COSTS, t.PRUNING, t.GROWN_NODES),
    ),
)
FORMAT_2 = Format(2, (*FORMAT_1.tables, t.PREDICTORS, t.NODE_VALUES, t.HISTORY, t.BANDS))
FORMAT_3 = Format(
    3,
    (
        *FORMAT_2.tables,
        *(t.QUANTILES, t.EXPOSURES, t.PROFILES, t.MISSING_COUNTS, t.FIRST_POSITIVES),
        *(t.LINKS, t.LINK_COLUMNS, t.DERIVATIONS),
    ),
)
_FORMATS = {1: FORMAT_1, 2: FORMAT_2, 3: FORMAT_3}
LATEST = FORMAT_3


def known_format(version: int, subject: str) -> Format:
    if version not in _FORMATS:
        raise DataError(
            f"{subject} has format version {version}, and this release reads up to "
            f"version {LATEST.version}. Load it with a newer sqltree."
        )
    return _FORMATS[version]


def migrated(format: Format, stored: Mapping[str, Sequence[t.Row]]) -> dict[str, Sequence[t.Row]]:
    """A model's rows as the latest version holds them."""
    tables: dict[str, Sequence[t.Row]] = {table.name: [] for table in LATEST.tables}
    tables |= stored
    if format.version < 2:
        tables["predictors"] = [{"is_ensemble": False, "n_trees": 1, "cutoff": None}]
    return tables

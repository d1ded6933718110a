"""Where a model's rows came from, and a fingerprint that tells whether other rows are the same."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from sqltree.core.options import Options
from sqltree.core.release import VERSION
from sqltree.core.secrecy import without_secrets
from sqltree.core.sketch import N_BUCKETS, Sketch
from sqltree.data.dataset import TrainingData
from sqltree.data.schema.levels import measure_spread
from sqltree.data.sources import Stored, subjects_of
from sqltree.learn.holdout.parts import MOST_NAMED_FOLDS
from sqltree.learn.work.table import WorkTable
from sqltree.learn.work.weights import encoded_rows, weigh
from sqltree.sql import Sql

_FACTOR_BITS, _HASH_BITS = 20, 57  # a hash must stay above 2^53, where doubles are whole
_GOLDEN = 0.6180339887498949  # its multiples give the columns of a sketch unrelated factors


def provenance(
    source: object,
    data: TrainingData,
    options: Options,
    work: WorkTable | None = None,
    only: Sequence[int] | None = None,
    validation: TrainingData | None = None,
) -> dict[str, str]:
    """Given a `work` table that no tree has grown on yet, the source need not be read again."""
    source = subjects_of(source)
    query = source.text if isinstance(source, Stored) and source.is_query else ""
    items = {
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "source": data.label,
        "related": data.related,
        "oddity": data.oddity and f"{data.label} {data.oddity}",
        "query": without_secrets(query),
        "where": without_secrets(options.where or ""),
        "rows": str(data.n_rows),
        "groups": _groups(data, options),
        "fingerprint": fingerprint(data, work, only),
        "sketch": sketch(data, work, only).as_text(),
        "validation_sketch": sketch(validation).as_text() if validation else "",
        "release": VERSION,
    }
    return {item: value for item, value in items.items() if value}


def _groups(data: TrainingData, options: Options) -> str:
    """How many the column `folds` has, unless they are so few that they only name the folds."""
    if not data.fold or options.time is not None:
        return ""
    (spread,) = measure_spread(data.engine, data.rows, ["fold"])
    return str(spread.distinct) if spread.distinct > MOST_NAMED_FOLDS else ""


def of_edit(
    earlier: Mapping[str, str],
    source: object,
    data: TrainingData,
    options: Options,
    only: Sequence[int] | None = None,
) -> dict[str, str]:
    """Training's items, and those that differ for the latest edit that read rows."""
    own = provenance(source, data, options, only=only)
    kept = {item: value for item, value in earlier.items() if not item.startswith("edit")}
    kept["edited_at"] = own.pop("trained_at")
    return kept | {f"edit_{item}": value for item, value in own.items() if value != kept.get(item)}


def sketch(
    data: TrainingData, work: WorkTable | None = None, only: Sequence[int] | None = None
) -> Sketch:
    """Of the features, target and weights. A frequency counts as so many copies."""
    rows, names, unit = _coded(data, work, only)
    factors = [0.25 + place * _GOLDEN % 0.7 for place in range(1, len(names) + 2)]
    found = data.engine.run(
        "learn/sketch",
        rows=rows,
        columns=list(zip(map(Sql, names), factors[1:], strict=True)),
        weight=(unit, factors[0]) if data.has_weight else None,
        has_frequency=data.has_frequency,
        n_buckets=N_BUCKETS,
    )
    totals = {row["bucket"]: int(row["total"]) for row in found}
    listed = [totals.get(bucket, 0) for bucket in range(N_BUCKETS)]
    return Sketch(None if only is None else list(only), sum(int(row["n"]) for row in found), listed)


def _coded(
    data: TrainingData, work: WorkTable | None, only: Sequence[int] | None
) -> tuple[Sql, list[str], float]:
    """The rows, their columns with the target and the features, and the unit of their weights."""
    positions = range(len(data.features)) if only is None else only
    if work and not (work.weights.varies or data.has_frequency):
        rows, label, unit = work.table, "k", 1.0
    else:
        weights = weigh(data, Options())
        rows, label = data.engine.subquery(encoded_rows(data, positions, weights)), "label"
        unit = weights.unit
    names = [label if data.target.is_categorical else "y", *(f"x{place}" for place in positions)]
    return rows, names, unit


def fingerprint(
    data: TrainingData, work: WorkTable | None = None, only: Sequence[int] | None = None
) -> str:
    """Of the features, target, weights and frequencies. Other options do not change it."""
    engine, (rows, names, unit) = data.engine, _coded(data, work, only)
    names += ["w"] * data.has_weight + ["n"] * data.has_frequency
    factors = [(zlib.crc32(b"%d" % place) % 2**_FACTOR_BITS) | 1 for place in range(len(names))]
    (scales,) = engine.run("learn/scales", rows=rows, columns=list(map(Sql, names)))
    divisors = [scale or 1.0 for scale in scales.values()]  # a column of missing cells has none
    (sums,) = engine.run(
        "learn/fingerprint",
        rows=rows,
        columns=list(zip(map(Sql, names), divisors, factors, strict=True)),
        has_missing=not work or rows != work.table or work.has_missing,
        stretch=2 ** (_HASH_BITS - _FACTOR_BITS - len(names).bit_length()),
    )
    columns = [
        (column.name, column.levels, column.order) for column in (*data.features, data.target)
    ]
    summed = (columns, unit, [float(value or 0) for value in (scales | sums).values()])
    return hashlib.sha256(ascii(summed).encode()).hexdigest()[:16]

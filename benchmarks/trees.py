"""Whether sqltree's tree is scikit-learn's, judged on the rows themselves."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

# scikit-learn never cuts between two values that are this close.
_SKLEARN_GAP = np.float32(1e-7)


def compare(ours: list[Any], theirs: list[Any], path: Path, criterion: str) -> Counter[str]:
    """Count the leaves that are the `same`, and the nodes where the trees part, by cause.

    A `tie` is two splits of equal gain, of which scikit-learn takes one at random. A `gap` is a
    better split that scikit-learn may not make. Anything else is `different`. Below such a node
    the trees hold different rows, so they are not compared.
    """
    table = pq.read_table(path)
    columns = {name: table[name].to_numpy() for name in table.column_names}
    target = columns["y"]
    found: Counter[str] = Counter()
    pending = [(ours[0], theirs[0], np.arange(len(target)))]
    while pending:
        our, their, rows = pending.pop()
        if our is None and their is None:
            found["same"] += 1
            continue
        our_left, their_left = (
            columns[node[0]][rows].astype(float) <= node[1] if node else np.ones(len(rows), bool)
            for node in (our, their)
        )
        mirrored = np.array_equal(our_left, ~their_left)
        if our and their and (mirrored or np.array_equal(our_left, their_left)):
            pending.append((ours[our[2]], theirs[their[2 + mirrored]], rows[our_left]))
            pending.append((ours[our[3]], theirs[their[3 - mirrored]], rows[~our_left]))
            continue
        our_loss, their_loss = (
            _loss(target[rows[left]], criterion) + _loss(target[rows[~left]], criterion)
            for left in (our_left, their_left)
        )
        if math.isclose(our_loss, their_loss, rel_tol=1e-12):
            found["tie"] += 1
        elif our and our_loss < their_loss and _within_gap(columns[our[0]][rows], our_left):
            found["gap"] += 1
        else:
            found["different"] += 1
    return found


def _within_gap(values: np.ndarray, left: np.ndarray) -> bool:
    return bool(values[~left].min() <= values[left].max() + _SKLEARN_GAP)


def _loss(target: np.ndarray, criterion: str) -> float:
    """Impurity times rows."""
    if not len(target):
        return 0.0
    if criterion == "squared_error":
        return float(target.var() * len(target))
    counts = np.unique_counts(target).counts
    shares = counts / len(target)
    return float(counts @ (1 - shares if criterion == "gini" else -np.log2(shares)))

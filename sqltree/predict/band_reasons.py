"""A scorecard's reasons: the bands that cost a row most points, or that move a number most."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sqltree.core.figures import counted, number
from sqltree.core.scorecard import Card, Characteristic, Entry
from sqltree.predict.arrays import Array, Batch


def band_reasons(card: Card, top: int, cells: Array) -> dict[str, Any]:
    """Any `points`, and `reason_1` and so on. A feature in its best band is no reason."""
    predictor, n_rows = card.predictor.per_unit, len(cells)
    batch, steps = Batch(predictor, list(cells.T), n_rows), predictor.steps
    points = np.full(n_rows, card.base_points)
    sizes = np.zeros((max(len(card.characteristics), top), n_rows))
    texts = np.full(sizes.shape, None)
    for place, each in enumerate(card.characteristics):
        leaves = np.take(steps.node_id, batch.whole([steps.roots[each.tree_id]]).steps)
        for entry in each.entries:
            inside = leaves == entry.leaf
            points[inside] += entry.points
            size, effect = _effect(card, each, entry)
            if size > 0:
                band = each.names.name(entry.leaf, brief=True)
                sizes[place, inside], texts[place, inside] = size, f"{each.name}: {band} ({effect})"
    ranked = np.take_along_axis(texts, np.argsort(-sizes, axis=0, kind="stable")[:top], axis=0)
    reasons = {f"reason_{rank}": own.tolist() for rank, own in enumerate(ranked, 1)}
    return {"points": points, **reasons} if card.has_points else reasons


def _effect(card: Card, feature: Characteristic, entry: Entry) -> tuple[float, str]:
    if card.has_points:
        lost = feature.best_points - entry.points
        return lost, f"{counted(lost, 'point', 'points')} lost"
    if card.has_factors:
        return abs(entry.value), f"factor {number(math.exp(entry.value), 3)}"
    verb = "adds" if entry.value > 0 else "takes off"
    return abs(entry.value), f"{verb} {number(abs(entry.value), 3)}"

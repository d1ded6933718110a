"""How surely one cut of each feature tells outcomes apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqltree.core.columns import Column
from sqltree.data.dataset import NUMERIC
from sqltree.data.limits import FEW_VALUES, MAX_CLASSES
from sqltree.engines.base import Engine
from sqltree.sql import Sql

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BINS = 16  # as in the template


def evidence(engine: Engine, rows: Sql, places: Sequence[int], target: Column) -> dict[int, float]:
    """For the columns v0, v1, ... at these `places`: the likelihood ratio G of the best cut.

    That is for the class on which it does best, or for the best cut of a numeric `target`.
    """
    import numpy as np

    is_ordered = target.kind in NUMERIC
    few = FEW_VALUES if is_ordered else MAX_CLASSES
    query = engine.render("data/relations/choice/tally", rows=rows, places=places, few=few)
    tally = engine.arrays(query)
    if not len(tally.get("n", ())):
        return {}
    counts = np.zeros((max(places) + 1, _BINS + 1, tally["grade"].max() + 1))
    counts[tally["feature"], tally["bin"] + 1, tally["grade"]] = tally["n"]
    events = counts.cumsum(axis=2) if is_ordered else counts
    sizes = counts.sum(axis=2, keepdims=True)
    all_events, n = events.sum(axis=1, keepdims=True), sizes.sum(axis=1, keepdims=True)
    low_events, low = _below(events), _below(sizes)
    gains = _fit(low_events, low) + _fit(all_events - low_events, n - low) - _fit(all_events, n)
    return {place: round(2 * float(gains[place].max()), 6) for place in places}


def _below(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each cut, with the missing values and then without."""
    import numpy as np

    running = counts.cumsum(axis=1)
    return np.concatenate([running, running - counts[:, :1]], axis=1)


def _fit(events: NDArray[np.float64], n: NDArray[np.float64]) -> NDArray[np.float64]:
    """The log likelihood of so many events at their own rate."""
    import numpy as np

    first, second, whole = (x * np.log(np.maximum(x, 1)) for x in (events, n - events, n))
    return first + second - whole

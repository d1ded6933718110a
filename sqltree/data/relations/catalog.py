"""The features that a history offers, the simplest first."""

from __future__ import annotations

from sqltree.core.derivations import DAY, Derivation, Link
from sqltree.data.dataset import NUMERIC
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.declared import Table


def summaries(link: Link, table: Table, events: FlatDataset) -> list[Derivation]:
    used = {theirs.name for _, theirs in (*link.keys, *filter(None, [link.times]))}
    names = table.columns or [name for name in events.names if name not in used]
    unit = DAY if link.has_clock else 1.0
    spans = [w.length for w in table.windows] if table.windows else [7 * unit, 30 * unit]
    windows = [None, *spans] if link.times else [None]
    found = [Derivation(link, "count", window=window) for window in windows]
    if link.times:
        found += [Derivation(link, s, unit=unit) for s in ("since_last", "since_first")]
        found += [Derivation(link, "times", window=window) for window in windows]
    for column in events.columns(names):
        if column and column.kind in NUMERIC:
            found += [Derivation(link, "last", column)] if link.times else []
            for summary in "mean", "sum", "max":
                found += [Derivation(link, summary, column, window=window) for window in windows]
    return found

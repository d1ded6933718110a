"""Names a related table that seems to hold the target. This only tells, so any row may be read."""

from __future__ import annotations

from contextlib import ExitStack

from sqltree.core.columns import Column
from sqltree.core.errors import notice
from sqltree.data.dataset import TrainingData
from sqltree.data.limits import in_batches
from sqltree.data.relations.choice.evidence import evidence
from sqltree.data.schema.strength import Feature, giving_away

_CELLS, _FEWEST_ROWS, _MOST_ROWS = 300_000, 2000, 20_000  # of the sample
_SUSPECTS = 3  # of each table's ordered features, those with the best cuts get a closer look


def tell_of_leaks(data: TrainingData) -> None:
    engine, target = data.engine, data.target
    derived = {place: column for place, column in enumerate(data.features) if column.derivation}
    if not derived:
        return
    n_rows = min(max(_CELLS / len(derived), _FEWEST_ROWS), _MOST_ROWS)
    drawn = engine.render(
        "data/schema/strength/sampled", rows=data.rows, share=n_rows / data.n_rows
    )
    with ExitStack() as undo:
        undo.callback(engine.drop, sample := engine.materialise(drawn, "sample"))
        rows = engine.render("engine/union", tables=[sample])
        scores: dict[int, float] = {}
        for batch in in_batches([p for p, c in derived.items() if not c.is_categorical], 500):
            scores |= evidence(engine, rows, batch, target)
        by_table: dict[str, list[int]] = {}
        for place in sorted(scores, key=lambda place: (-scores[place], place)):
            by_table.setdefault(_table(derived[place]), []).append(place)
        suspects = [place for own in by_table.values() for place in own[:_SUSPECTS]]
        suspects += [place for place, column in derived.items() if column.is_categorical]
        found: dict[str, Column] = {}
        for batch in in_batches(suspects):
            features = [Feature(f"v{p}", derived[p].is_categorical, 1.0) for p in batch]
            leaks = giving_away(engine, sample, features, target.levels)
            for place in (place for place, does in zip(batch, leaks, strict=True) if does):
                found.setdefault(_table(derived[place]), derived[place])
    for feature in found.values():
        notice(_warning(feature, target))


def _table(feature: Column) -> str:
    assert feature.derivation
    return feature.derivation.link.table


def _warning(feature: Column, target: Column) -> str:
    assert feature.derivation
    link, column = feature.derivation.link, feature.derivation.column
    remedy = f"exclude {f'{link.table}.{column.name}' if column else link.table!r}"
    if link.times:
        remedy = f"If that is known only after the events' time, give a delay, or {remedy}"
    elif link.is_history:
        remedy = (
            f"Give the subjects and the history a time, so that no later event counts, or {remedy}"
        )
    else:
        remedy = f"If that is known only afterwards, {remedy}"
    return (
        f"The {'history' if link.is_history else 'lookup'} {link.table!r} seems to hold the "
        f"target: {feature.name!r} predicts {target.name!r} almost perfectly on its own. "
        f"{remedy}."
    )

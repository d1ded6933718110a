"""Keeps the most promising features, by the outcomes of rows that are never held out."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from statistics import median

from sqltree.core.columns import Column
from sqltree.core.derivations import Derivation, Link
from sqltree.core.options import Options
from sqltree.data.dataset import Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.limits import in_batches
from sqltree.data.relations.choice.evidence import evidence
from sqltree.data.relations.choice.past import Subjects, ties
from sqltree.data.relations.joining import steps_to
from sqltree.data.schema.columns import read_columns
from sqltree.sql import Sql

Family = Sequence[Derivation]

_MOST_SUBJECTS = 4000
_FAMILIES_AT_ONCE = 40  # PostgreSQL takes 1,664 columns
# The folds of validation and of compare, and those of one tree on few rows (learn/prune).
_FOLDS, _FOLDS_OF_FEW, _FEW_ROWS = 5, 10, 2000
_FIRST_TURN = 0.25  # early, so that few families go without
_CHANCE = 12.0  # about the evidence of the best cut in a family of noise


def most_promising(
    families: Sequence[Family], scores: Mapping[Derivation, float], room: int
) -> list[Derivation]:
    """The families take turns to add a feature, and those with evidence get more turns."""
    bests = [max(family, key=lambda feature: scores.get(feature, 0.0)) for family in families]
    # Where the count of events tells something, so does every column of noise.
    usual = max(median([scores.get(best, 0.0) for best in bests] or [0.0]), _CHANCE)
    turns = []
    for family, best in zip(families, bests, strict=True):
        score = scores.get(best, 0.0)
        strength = 1 + max(score - usual, 0.0) / _CHANCE
        pace = min(strength**3, 10 * math.sqrt(strength))
        ranked = dict.fromkeys([best, *family] if score > _CHANCE else family)
        turns += [((nth + _FIRST_TURN) / pace, -score, each) for nth, each in enumerate(ranked)]
    return [feature for *_, feature in sorted(turns, key=lambda turn: turn[:2])[:room]]


def early_scores(
    dataset: Dataset,
    tables: Mapping[str, FlatDataset],
    families: Sequence[Family],
    options: Options,
    target: str,
) -> dict[Derivation, float]:
    """The evidence for a few features of each family, in the earliest rows by `options.time`."""
    engine = dataset.engine
    scores: dict[Derivation, float] = {}
    probes: dict[Link, list[Family]] = defaultdict(list)
    for family in families:
        probes[family[0].link].append([feature for feature in family if _is_probe(feature)])
    own = ties(probes)
    (label,) = read_columns(dataset, [target], options, target)
    (time,) = dataset.columns([options.time or ""])
    if not label or not time:
        return {}
    with ExitStack() as undo:
        table = engine.materialise(_earliest(dataset, own, label, time, options), "earliest")
        undo.callback(engine.drop, table)
        subjects = Subjects(table, own, tables)
        for batch in (b for some in probes.values() for b in in_batches(some, _FAMILIES_AT_ONCE)):
            if not (features := [feature for family in batch for feature in family]):
                continue
            names = {Sql(f"f{place}"): each.feature for place, each in enumerate(features)}
            outputs = [(Sql(f"v{place}"), name) for place, name in enumerate(names)]
            rows = engine.render(
                "data/relations/read",
                steps=steps_to(names, engine.dialect, subjects.read),
                columns=[*outputs, (Sql("target"), Sql(f"v{len(own)}"))],
                named=[],
                where=None,
                in_order=False,
            )
            found = evidence(engine, rows, range(len(features)), label)
            scores |= {features[place]: score for place, score in found.items()}
    return scores


def _is_probe(feature: Derivation) -> bool:
    """The others say much the same, or cost more to work out."""
    if feature.summary in ("max", "min", "sum"):
        return feature.window is None
    return not feature.feature.is_categorical


def _earliest(
    dataset: Dataset, own: Sequence[Column], label: Column, time: Column, options: Options
) -> Sql:
    amounts = [dataset.weights(name) for name in (options.weight, options.frequency) if name]
    columns = [*own, label, time, *amounts]
    folds = options.folds if isinstance(options.folds, int) else 0
    parts = max(folds + 1, _FOLDS + 1, math.ceil(1 / (1 - (options.validation or 0.0))))
    return dataset.engine.render(
        "data/relations/choice/earliest",
        rows=dataset.read(columns, where=options.where),
        n_ties=len(own),
        amounts=range(len(own) + 2, len(columns)),
        frequency=len(columns) - 1 if options.frequency else None,
        parts=parts,
        small_parts=parts if options.ensemble else max(parts, _FOLDS_OF_FEW + 1),
        few=_FEW_ROWS,
        most=_MOST_SUBJECTS,
    )

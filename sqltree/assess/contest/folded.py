"""The source's rows, kept once with their folds, and what each entrant learns from in a fold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import TrainingData
from sqltree.data.schema import levels
from sqltree.data.schema.features import as_feature, check_levels, level_limit
from sqltree.engines.base import Row
from sqltree.learn.holdout.parts import Holdout, parted
from sqltree.learn.work.weights import encoded_rows, weigh
from sqltree.sql import Sql


@dataclass(frozen=True)
class Folded:
    data: TrainingData  # whose `rows` are a table, with `id`, `part` and `kin` too
    holdout: Holdout
    sizes: dict[int, Row]  # by part that has rows: `n_rows`, and `n_values` of the fold column

    @property
    def folds(self) -> list[int]:
        return [f for f in self.holdout.folds_among(max(self.sizes) + 1) if f in self.sizes]

    def side(self, fold: int, positions: Sequence[int], is_held: bool) -> Sql:
        """With only the features at these `positions`."""
        context = {"fold": fold, "positions": positions, "is_held": is_held}
        return self.data.engine.render(
            "assess/contest/side", data=self.data, holdout=self.holdout, **context
        )

    def learnt_from(self, fold: int, features: dict[int, Column], options: Options) -> TrainingData:
        """A method holds rows out of these in the same way, if they have the values for it."""
        data, first = self.data, fold + 1 if self.holdout.walks_forward else 0
        sizes = [size for part, size in self.sizes.items() if first <= part != fold]
        n_values = sum(size["n_values"] for size in sizes)
        return replace(
            data,
            rows=self.side(fold, list(features), is_held=False),
            features=tuple(features.values()),
            n_rows=sum(size["n_rows"] for size in sizes),
            single_precision=frozenset(
                new for new, old in enumerate(features) if old in data.single_precision
            ),
            fold=data.fold if n_values >= Holdout.of(options, data).least_values else None,
        )

    def features_for(self, options: Options) -> dict[int, Column]:
        """By position: those that an entrant picks, as categories where it takes them so."""
        data = self.data
        places = {column.name: place for place, column in enumerate(data.features)}
        picked = [n for n in places if n not in options.exclude]
        if options.features is not None:
            picked = list(options.features)
        if absent := [own for own in picked if own not in places]:
            raise UsageError(
                f"Column {absent[0]!r} is not among the features that all share. "
                "Give it to compare, in features."
            )
        features = {places[own]: data.features[places[own]] for own in picked}
        every = data.engine.render("engine/union", tables=[data.rows])
        for place, column in features.items():
            if not column.is_categorical and as_feature(column, options).is_categorical:
                limit = Column(column.name, "number"), level_limit(column, options)
                (counts,) = levels.count_values(data.engine, every, {f"v{place}": limit}).values()
                features[place] = Column(column.name, "number", levels.sorted_levels(counts))
                check_levels([features[place]], options)
        return features


def folded(data: TrainingData, options: Options, n_folds: int) -> Folded:
    """The folds are those of `train`. Categories become their codes, and priors weights."""
    engine, positions, weights = data.engine, range(len(data.features)), weigh(data, options)
    encoded = engine.subquery(encoded_rows(data, positions, weights))
    holdout = replace(Holdout.of(options, data), n_folds=n_folds, least_values=2)
    rows, holdout, _ = parted(
        data, encoded, positions, holdout, n=weights.n, has_weight=weights.varies
    )
    query = engine.render(
        "assess/contest/folded", rows=rows, data=data, weights=weights, holdout=holdout
    )
    table = engine.materialise_in_any_order(query, "folded")
    engine.drop_all_but(table)
    sizes = engine.run("assess/contest/sizes", rows=table, has_fold=bool(data.fold))
    if len(sizes) < 2:
        raise DataError(f"The rows of {data.label} are too few to make two folds. Give more.")
    features = tuple(
        Column(each.name, "integer", tuple(range(len(each.levels)))) if each.levels else each
        for each in data.features
    )
    data = replace(data, rows=table, features=features, has_weight=weights.varies)
    return Folded(data, holdout, {size["part"]: size for size in sizes})

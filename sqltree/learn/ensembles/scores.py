"""The scores that the rows of a pool have so far, under one or two boosted models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqltree.core.predictor import LARGEST_EXPONENT, Predictor
from sqltree.core.tree import Draft, Node, Stats, freeze
from sqltree.learn.ensembles.objectives import Objective
from sqltree.learn.ensembles.pool import scorer
from sqltree.learn.ensembles.sampling import Tickets
from sqltree.learn.work.partition import Partition
from sqltree.learn.work.table import WorkTable
from sqltree.predict.query import with_scores
from sqltree.sql import Sql

Nodes = tuple[Node, ...]
BLANK = freeze(Draft(Stats(1.0, 1.0, 0.0), values=(0.0,)))  # a tree that adds nothing


@dataclass
class Booster:
    baseline: list[float]
    held_tickets: Tickets | None = None  # training rows that it does not learn from
    trees: list[Nodes] = field(default_factory=list)  # round by round, and score by score


class Scores:
    def __init__(self, pool: WorkTable, objective: Objective, boosters: Sequence[Booster]) -> None:
        self.pool, self._engine, self._objective = pool, pool.engine, objective
        self._n_scores = len(objective.scored_labels)
        names = ("id", "part", "held_out", "k", *pool.layout.measures)
        self._carried = tuple(map(Sql, names))
        self._quantum = objective.quantum(pool.n_stored * 2)
        self._table: Sql | None = None
        self._held_tickets = [booster.held_tickets for booster in boosters]
        so_far = [scorer(pool, b.trees or [BLANK] * self._n_scores, b.baseline) for b in boosters]
        self._table = self._engine.materialise(self._updated(so_far), "scores")
        self._link = replace(so_far[0], link=objective.link)

    def add(self, trees: Sequence[Sequence[Nodes]]) -> None:
        """One round's trees, by model."""
        assert self._table is not None
        query = self._updated([scorer(self.pool, own, [0.0] * self._n_scores) for own in trees])
        self._table = self._engine.rewrite(self._table, query)

    @property
    def predicted(self) -> Sql:
        """A query: the rows under each `model`, with their predictions p0, p1, ..."""
        return self._engine.render(
            "predict/linked",
            rows=self._engine.render("engine/union", tables=[self._table]),
            predictor=self._link,
            carried=[*self._carried, Sql("model")],
            largest=LARGEST_EXPONENT,
        )

    def losses(self) -> dict[tuple[int, bool], float]:
        """The mean loss, by model and whether the rows are held out."""
        query = self._engine.render_often(
            "learn/ensembles/losses",
            predicted=self.predicted,
            objective=self._objective,
            quantum=self._quantum,
        )
        return {
            (row["model"], row["held_out"]): self._objective.mean_loss(row["loss"] / row["weight"])
            for row in self._engine.fetch(query)
        }

    def gradients(self, rate: float | None, seed: int, features: Sequence[int]) -> Partition:
        """A root for each model and score, with all training rows or a share `rate` of them."""
        n_roots = len(self._held_tickets) * self._n_scores
        layout = replace(
            self.pool.layout,
            n_labels=1,
            measures=("t", "w", "n", "cover", "square"),
            holds_features=False,
        )
        query = self._engine.render(
            "learn/ensembles/round_rows",
            predicted=self.predicted,
            carried=[*self._carried, Sql("model")],
            objective=self._objective,
            layout=layout,
            quantum=self._quantum,
            rate=rate,
            seed=seed,
        )
        return Partition.of_query(self.pool, query, layout, n_roots, features)

    def residual_quantiles(self, model: int, tree: Nodes) -> dict[int, float]:
        """By leaf, the objective's quantile of the training rows' residuals."""
        numbered = tuple(replace(node, values=(float(i),)) for i, node in enumerate(tree))
        rows = self._engine.run(
            "learn/ensembles/leaf_quantiles",
            rows=self._scored(model, scorer(self.pool, [numbered], [0.0])),
            quantile=self._objective.quantile,
        )
        return {row["leaf"]: row["residual"] for row in rows}

    def outcomes(self, dropped: Sequence[Nodes]) -> Sql:
        """The first model's predictions without its last trees, as `assess/` reads them."""
        if dropped:
            undone = [tuple(replace(n, values=(-n.values[0],)) for n in tree) for tree in dropped]
            self.add([undone])
        return self._engine.render(
            "learn/ensembles/outcomes",
            rows=self.predicted,
            measures=self.pool.layout.measures,
            n_outputs=self._objective.n_classes or 1,
            unit=self.pool.weights.unit,
            by_votes=False,
        )

    def release(self) -> None:
        assert self._table is not None
        self._engine.drop(self._table)

    def _updated(self, scorers: Sequence[Predictor]) -> Sql:
        return self._engine.render(
            "learn/ensembles/scores",
            updates=[self._scored(model, each) for model, each in enumerate(scorers)],
            carried=self._carried,
            n_scores=self._n_scores,
            adds=self._table is not None,
        )

    def _scored(self, model: int, predictor: Predictor) -> Sql:
        rows = self._engine.render(
            "learn/ensembles/model_rows",
            pool=self.pool.rows,
            scores=self._table,
            model=model,
            held_tickets=self._held_tickets[model],
            used=predictor.used_features,
            carried=self._carried,
            n_scores=self._n_scores,
        )
        return with_scores(
            predictor, self._engine.dialect, rows, [], in_bulk=not self.pool.layout.is_small
        )

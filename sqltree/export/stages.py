"""A model's answers in stages, so that each tree and each score is written once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sqltree.core.predictor import Predictor
from sqltree.export.model_table import ModelTable
from sqltree.export.tables import Stage
from sqltree.predict.answers import Answers
from sqltree.predict.expressions import Part
from sqltree.predict.formulas import Formulas
from sqltree.predict.packed import packed_scores
from sqltree.sql import Dialect, Sql, capabilities, identifier

_MOST_COLUMNS_SHOWN = 12  # more values than these are one array, where there are arrays
_REMARKS = {
    "leaf": "The node in which the row ends, in each tree.",
    "score": "The trees, combined.",
    "power": "The exponential of each score.",
    "total": "Their sum.",
    "best": "The highest merit of any class.",
    "class": "The class that is predicted, counted from 0.",
}


class Stages(Answers):
    """Each stage names values for the later ones: in a SELECT, or within one expression."""

    def __init__(self, predictor: Predictor, dialect: Dialect, in_select: bool) -> None:
        super().__init__(predictor, dialect, predictor.link)
        self.stages: list[Stage] = []
        self.scores: Sequence[Part] = ()
        self._in_select = in_select

    def add_cases(self, formulas: Formulas) -> None:
        """The scores as sums of CASEs. A tree with many values finds its leaf first."""
        predictor = self._predictor
        places = range(len(predictor.baseline))
        if predictor.n_outputs == 1:  # needed once
            self.scores = [formulas.score(0)]
        elif predictor.width == 2:  # the shares of two classes
            (second,) = self.held("score", [formulas.score(1)], first=1)
            self.scores = [self.write.complement(second), second]
        elif predictor.width == 1 or predictor.spreads:
            self.scores = self.held("score", [formulas.score(place) for place in places])
        else:
            trees = range(len(predictor.trees))
            leaves = self.held("leaf", [formulas.by_node(int, tree) for tree in trees])
            self.scores = self.held("score", [formulas.by_leaves(leaves, at) for at in places])

    def add_lookups(self) -> None:
        scores = packed_scores(self._predictor, self._dialect, "exported")
        self.scores = self._elements("score", scores, len(self._predictor.baseline))

    def add_joins(self, table: ModelTable) -> None:
        names = [f"sqltree_score_{place}" for place in range(len(self._predictor.baseline))]
        self.stages += table.walk(names)
        self.scores = [self._reference(name) for name in names]

    def held(self, name: str, values: Sequence[Part], first: int = 0) -> Sequence[Part]:
        """What stands for the `values` from here on."""
        is_long = len(values) > _MOST_COLUMNS_SHOWN and capabilities(self._dialect).binds_values
        if values[1:] and (is_long or not self._in_select):
            return self._elements(name, self.write.array(values), len(values))
        names = [f"sqltree_{name}_{first + place}" for place in range(len(values))]
        self._add(name, list(zip(names, values, strict=True)))
        return [self._reference(each) for each in names]

    def expression(self, answer: Callable[[Answers], Part]) -> Part:
        body = answer(self)
        for stage in reversed(self.stages):
            ((name, value),) = stage.columns
            body = self.write.let(Sql(name), value, body)
        return body

    def _elements(self, name: str, array: Sql, size: int) -> list[Sql]:
        self._add(name, [(column := f"sqltree_{name}_list", array)])
        return [self.write.at(self._reference(column), place) for place in range(size)]

    def _add(self, name: str, columns: list[tuple[str, Part]]) -> None:
        self.stages.append(Stage(f"sqltree_{name}", _REMARKS[name], columns, is_reused=True))

    def _reference(self, name: str) -> Sql:
        return identifier(name, self._dialect) if self._in_select else Sql(name)

    def _once(self, name: str, values: Sequence[Part]) -> Sequence[Part]:
        return self.held(name, values)

    def _weighted_scores(self, factors: Sequence[float]) -> Part:
        return self._weighted(factors, self.scores.__getitem__)

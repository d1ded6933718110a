"""A predictor's answers, each as one SQL expression over its trees."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise

from sqltree.core.predictor import Predictor
from sqltree.core.tree import Tree
from sqltree.predict.answers import Answers
from sqltree.predict.exported import exported_value, typed_labels
from sqltree.predict.expressions import Expressions, Inputs, Part, Result
from sqltree.predict.operands import Operand
from sqltree.sql import Dialect, Sql, capabilities, render

_MIXTURE_NESTING = 3  # a level that spreads rows nests as deep as this many plain ones


def is_slow_as_case(predictor: Predictor, dialect: Dialect) -> bool:
    most = capabilities(dialect).most_summed_nodes_as_case
    nodes = sum(len(tree.nodes) for tree in predictor.trees)
    return most is not None and not predictor.only_tree and nodes > most


class Formulas(Answers):
    def __init__(
        self, predictor: Predictor, dialect: Dialect, inputs: Inputs, nesting: float = math.inf
    ) -> None:
        """A tree that would nest more than `nesting` CASEs is written flat."""
        super().__init__(predictor, dialect, predictor.link)
        self._tested: dict[int, Operand] = {}
        self._trees = [Expressions(t, dialect, inputs, self._tested) for t in predictor.trees]
        self._inputs, self._nesting = inputs, nesting
        self.labels = typed_labels(predictor.target, dialect)

    def compare(self, operands: Mapping[int, Operand]) -> None:
        """Have the trees test these for their features, and not the table's own columns."""
        self._tested.update(operands)

    def by_node(self, result: Callable[[int], Result], position: int = 0) -> Part:
        """The `result` of the deepest node that a row reaches whole, in one of the trees."""
        expressions = self._trees[position]
        is_flat = expressions.tree.depth > self._nesting
        return expressions.flat(result) if is_flat else expressions.nested(result)

    def exposed(self, rate: Part) -> Part:
        """Times any exposure in a user's table; NULL unless that is above 0."""
        exposure = self._predictor.exposure
        if exposure is None:
            return rate
        return self.write.exposed(rate, exported_value(exposure, self._dialect))

    def prediction(self) -> Part:
        """The label, or the value."""
        tree = self._predictor.only_tree
        if self._predictor.is_regression:
            return self.exposed(self.output(0))
        if tree and not tree.spreads:
            return self.by_node(lambda node_id: self.labels[tree.predicted_class(node_id)])
        return self.chosen(self.labels)

    def _weighted_scores(self, factors: Sequence[float]) -> Part:
        predictor, write, width = self._predictor, self.write, self._predictor.width
        amounts = {
            position: partial(_weighted_values, tree, own)
            for position, tree in enumerate(predictor.trees)
            if any(own := factors[position % predictor.turns * width :][:width])
        }
        if amounts and is_slow_as_case(predictor, self._dialect):
            total: Part = self._stepped_sum(amounts)
        else:
            total = self._sum([self._amount(at, amount) for at, amount in amounts.items()])
        if predictor.divisor > 1:
            total = write.quotient(total, write.constant(float(predictor.divisor)))
        baseline = sum(f * score for f, score in zip(factors, predictor.baseline, strict=True))
        return self._sum([write.constant(baseline), total]) if baseline else total

    def _stepped_sum(self, amounts: Mapping[int, Callable[[int], float]]) -> Sql:
        """The sum of the `amounts` by tree and node, by lookups."""
        predictor, steps = self._predictor, self._predictor.steps
        exported = predictor.used_features if self._inputs == "exported" else ()
        spans = pairwise([*steps.roots, len(steps.node_id)])
        return render(
            "predict/stepped_sum",
            self._dialect,
            predictor=predictor,
            values={f: exported_value(predictor.features[f], self._dialect) for f in exported},
            trees=list(amounts),
            amounts=[
                amounts[position](node_id) if position in amounts else 0.0
                for position, (start, stop) in enumerate(spans)
                for node_id in steps.node_id[start:stop]
            ],
        )

    def _amount(self, position: int, amount: Callable[[int], float]) -> Part:
        expressions = self._trees[position]
        if not expressions.tree.spreads:
            return self.by_node(lambda node_id: float(amount(node_id)), position)
        is_flat = expressions.tree.depth * _MIXTURE_NESTING > self._nesting
        mix = expressions.flat_mixed if is_flat else expressions.mixed
        return self.write.bracketed(mix(amount))


def _weighted_values(tree: Tree, factors: Sequence[float], node_id: int) -> float:
    return sum(factor * value for factor, value in zip(factors, tree.values(node_id), strict=True))

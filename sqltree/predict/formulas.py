"""A predictor's answers, each as one SQL expression over its trees."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sqltree.core.predictor import Predictor
from sqltree.core.tree import Tree
from sqltree.predict.answers import Answers
from sqltree.predict.exported import exported_value, typed_labels
from sqltree.predict.expressions import Expressions, Inputs, Part, Result
from sqltree.predict.operands import Operand, exported_operand
from sqltree.predict.packed import packed_scores
from sqltree.sql import Dialect, Sql, capabilities
from sqltree.sql.quoting import outcome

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

    def tested(self, feature: int) -> Sql:
        """The shortest form in which exported trees test a feature."""
        column = self._predictor.features[feature]
        return (self._tested.get(feature) or exported_operand(column, self._dialect)).known.value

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

    def label(self, labels: Sequence[Part]) -> Part:
        if (tree := self._predictor.only_tree) and not tree.spreads:
            return self.by_node(lambda node_id: labels[tree.predicted_class(node_id)])
        return self.chosen(labels)

    def score(self, place: int) -> Part:
        if is_slow_as_case(self._predictor, self._dialect):
            return self.write.at(packed_scores(self._predictor, self._dialect, self._inputs), place)
        return super().score(place)

    def by_leaves(self, leaves: Sequence[Part], place: int) -> Part:
        """A forest's share of a class, given the node in which a row ends in each tree."""
        write, terms = self.write, []
        for tree, leaf in zip(self._predictor.trees, leaves, strict=True):
            arms = [
                (node_id, outcome(share, self._dialect, sets_type=False))
                for node_id, node in enumerate(tree.nodes)
                if (not node.split or node.split.missing == "stop")
                and (share := tree.values(node_id)[place])
            ]
            if arms:
                terms.append(write.matching(leaf, arms, write.constant(0.0)))
        return write.quotient(self._sum(terms), write.constant(float(self._predictor.divisor)))

    def _weighted_scores(self, factors: Sequence[float]) -> Part:
        predictor, write, width = self._predictor, self.write, self._predictor.width
        amounts = {
            position: partial(_weighted_values, tree, own)
            for position, tree in enumerate(predictor.trees)
            if any(own := factors[position % predictor.turns * width :][:width])
        }
        total = self._sum([self._amount(at, amount) for at, amount in amounts.items()])
        if predictor.divisor > 1:
            total = write.quotient(total, write.constant(float(predictor.divisor)))
        baseline = sum(f * score for f, score in zip(factors, predictor.baseline, strict=True))
        return self._sum([write.constant(baseline), total]) if baseline else total

    def _amount(self, position: int, amount: Callable[[int], float]) -> Part:
        expressions = self._trees[position]
        if not expressions.tree.spreads:
            return self.by_node(lambda node_id: float(amount(node_id)), position)
        is_flat = expressions.tree.depth * _MIXTURE_NESTING > self._nesting
        mix = expressions.flat_mixed if is_flat else expressions.mixed
        return self.write.bracketed(mix(amount))


def _weighted_values(tree: Tree, factors: Sequence[float], node_id: int) -> float:
    return sum(factor * value for factor, value in zip(factors, tree.values(node_id), strict=True))

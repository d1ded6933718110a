"""What fits in one statement of a dialect, judged before it is written and again after."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from sqltree.core.errors import UsageError
from sqltree.core.predictor import Predictor
from sqltree.export.dialects import Destination
from sqltree.predict.answers import Answers
from sqltree.predict.expressions import Part
from sqltree.predict.formulas import Formulas, is_slow_as_case
from sqltree.sql import Dialect, Sql

_ROOM = 0.95  # the rest of a statement is for the query that its user puts around ours
# The fewest bytes that a node takes: as a WHEN or an ELSE, and as its entries in the lists.
_BYTES_AS_CASE, _BYTES_PACKED = 18, 16
_SAMPLED_NODES, _LUCK = 1000, 0.7  # the other trees may be so much shorter than those sampled
_LONGEST_TERM = 24  # bytes of CASE for each term, with its share of keywords and indents
_TERM = re.compile(
    r"--.*|\b(?:CASE|WHEN|THEN|ELSE|END|AND|OR|NOT|IN|IS|NULL|AS)\b"
    r"""|('[^']*'|"[^"]*"|`[^`]*`|\[[^][]*]|[\w.]+)"""
)


def fits(place: Destination, sql: str) -> bool:
    if len(sql.encode()) > _ROOM * place.longest_statement:
        return False
    most = place.can.most_terms
    return most is None or sum(map(bool, _TERM.findall(sql))) <= _ROOM * most


def size_as_cases(predictor: Predictor, formulas: Formulas) -> float:
    """About the fewest bytes that one copy of the trees can take, going by a few of them."""
    nodes = [node for tree in predictor.trees for node in tree.nodes]
    tests = Counter(test.feature for node in nodes if node.split for test in node.split.tests)
    least = _BYTES_AS_CASE * len(nodes) + sum(n * len(formulas.tested(f)) for f, n in tests.items())
    sample = range(0, len(predictor.trees), len(nodes) // _SAMPLED_NODES + 1)
    sampled = sum(len(predictor.trees[position].nodes) for position in sample)
    if len(nodes) < _SAMPLED_NODES or sampled > 4 * _SAMPLED_NODES:
        return least
    written = sum(len(str(formulas.by_node(partial(_value, predictor, at), at))) for at in sample)
    return max(least, _LUCK * written * len(nodes) / sampled)


def may_fit_as_cases(
    place: Destination, predictor: Predictor, size: float, copies: float = 1
) -> bool:
    """For so many `copies` of trees that take `size` bytes."""
    terms, tests = place.can.most_terms, place.can.most_compiled_tests
    if terms and copies * size > terms * _LONGEST_TERM:
        return False
    splits = (node.split for tree in predictor.trees for node in tree.nodes if node.split)
    if tests and copies * sum(len(split.tests) for split in splits) > tests:
        return False
    is_short = copies * size <= place.longest_statement
    return is_short and not is_slow_as_case(predictor, place.dialect)


def may_fit_packed(place: Destination, predictor: Predictor) -> bool:
    most, nodes = place.can.most_packed_features, _n_nodes(predictor)
    if most is None or predictor.spreads or len(predictor.used_features) > most:
        return False
    return (_BYTES_PACKED + 2 * predictor.width) * nodes <= place.longest_statement


def copies(predictor: Predictor, dialect: Dialect, answer: Callable[[Answers], Part]) -> float:
    """How often an expression that names no value would repeat the trees for an `answer`."""
    if predictor.only_tree and not predictor.spreads:  # its leaves hold the answer
        return 1
    return str(answer(_Tally(predictor, dialect, predictor.link))).count("\0") / predictor.turns


def too_large(place: Destination, predictor: Predictor, is_in_table: bool = False) -> UsageError:
    what = f"The model's {_n_nodes(predictor):,} nodes do"
    remedy = (
        f"Keep them in a table there, with to_sql_statements({place.name!r}, table='ROWS', "
        "model_table='NAME'), or export --table ROWS --model-table NAME."
    )
    if is_in_table:
        what = "Even with a model table, the SELECT does"
        remedy = "Train with fewer features or a lower max_depth, or score with predict_to."
    elif predictor.spreads:
        remedy = "Prune the tree, or score with predict_to."
    can = place.can
    most = {
        "bytes": place.longest_statement,
        "terms": can.most_terms,
        "tests as CASE": can.most_compiled_tests,
        "columns": can.most_columns,
    }
    listed = ", ".join(f"{n:,} {unit}" for unit, n in most.items() if n)
    return UsageError(f"{what} not fit in one statement for {place.name} ({listed}). {remedy}")


def _value(predictor: Predictor, position: int, node_id: int) -> float:
    return float(predictor.trees[position].values(node_id)[-1])


def _n_nodes(predictor: Predictor) -> int:
    return sum(len(tree.nodes) for tree in predictor.trees)


class _Tally(Answers):
    """Writes a NUL for the trees of each turn."""

    def _weighted_scores(self, factors: Sequence[float]) -> Part:
        width = self._predictor.width
        return Sql("\0" * len({place // width for place, factor in enumerate(factors) if factor}))

"""A tree as SQL expressions: the conditions of its branches, and the CASE that they make."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqltree.core.conditions import Span, ancestry, branch_span, placed
from sqltree.core.errors import UsageError
from sqltree.core.rules import merged
from sqltree.core.tree import Split, Tree
from sqltree.predict.operands import Operand, exported_operand, prepared_operand
from sqltree.sql import Dialect, Sql
from sqltree.sql.quoting import outcome
from sqltree.sql.rendering import Macros

# Where the features come from: `Dataset.read`, or a user's table.
Inputs = Literal["prepared", "exported"]
Part = Sql | int
Result = Part | float

_LONGEST_CHAIN = 64  # engines parse `a + b + c` as a tree as deep as the chain is long
_DEEPEST_INDENT = 20
_MOST_FLAT_TESTS = 300_000
_MOST_BANDS = 50  # a row meets these in turn, so more stay nested
_UNPLACED = -1


@dataclass(frozen=True)
class _Exit:
    """Where rows go from a CASE: on into a node, or no further than one."""

    node_id: int
    known: frozenset[int]  # the features of which all these rows have a value
    stops: bool = False


_Arms = list[tuple[Sql, _Exit]]


class Expressions:
    def __init__(
        self, tree: Tree, dialect: Dialect, inputs: Inputs, tested: dict[int, Operand] | None = None
    ) -> None:
        """The trees of one model share what is `tested`, by feature."""
        self.tree, self._dialect, self._inputs = tree, dialect, inputs
        self.write = Macros("predict/expressions", dialect)
        self._tested = {} if tested is None else tested
        self._conditions: dict[tuple[int, Span, bool], Sql] = {}

    def nested(self, result: Callable[[int], Result]) -> Part:
        """The `result` of the deepest node that a row reaches whole."""
        root = _Exit(0, frozenset())
        pending, cases = [(root, 0)], []
        while pending:
            start, depth = pending.pop()
            arms: _Arms = []
            rest = start
            while not rest.stops and self.tree.nodes[rest.node_id].split:  # no ELSE CASE
                more, rest = self._bands(rest) or self._branches(rest)
                arms += more
            cases.append((start, depth, arms, rest))
            pending += [(end, depth + 1) for _, end in arms]
        built: dict[_Exit, Result] = {}
        for start, depth, arms, rest in reversed(cases):
            results = [(condition, built.pop(end)) for condition, end in arms]
            last = result(rest.node_id)
            built[start] = self._case(results, last, depth) if arms else last
        return self._alone(built[root])

    def mixed(self, amount: Callable[[int], float]) -> Part:
        """The mean `amount` of the leaves that a row reaches, by its share in each."""
        built: dict[int, Part] = {}
        for node_id, node in reversed(list(enumerate(self.tree.nodes))):
            results = [built.pop(child) for child in node.children]
            if node.split is None:
                built[node_id] = self.write.constant(amount(node_id))
            elif node.split.missing == "spread":
                built[node_id] = self._mixture(node_id, node.split, results)
            else:
                arms, rest = self._branches(_Exit(node_id, frozenset()))
                by_node = dict(zip(node.children, results, strict=True))
                last = self.write.constant(amount(node_id)) if rest.stops else by_node[rest.node_id]
                parts = [(condition, by_node[end.node_id]) for condition, end in arms]
                built[node_id] = self._case(parts, last, node.depth)
        return built[0]

    def flat(self, result: Callable[[int], Result]) -> Part:
        """As `nested`, with one WHEN per node in which a row can end."""
        _check_flat_size(self.tree, mixes=False)
        if bands := self._bands(_Exit(0, frozenset())):
            ends = [end for _, end in bands[0]] + [bands[1]]
            if all(end.stops or self.tree.nodes[end.node_id].is_leaf for end in ends):
                return self.nested(result)
        last = [node_id for node_id in reversed(range(len(self.tree.nodes))) if self._ends(node_id)]
        arms = [(self.predicate(node_id), result(node_id)) for node_id in last[:-1]]
        return self._case(arms, result(last[-1]), depth=0)

    def flat_mixed(self, amount: Callable[[int], float]) -> Part:
        """As `mixed`, with one term per leaf."""
        _check_flat_size(self.tree, mixes=True)
        nodes = self.tree.nodes
        paths: dict[int, list[Sql]] = {0: []}
        terms = []
        for node_id, node in enumerate(nodes):
            path = paths.pop(node_id)
            if node.split is None or node.split.missing == "stop":
                factors = [*path, self.write.constant(amount(node_id))]
                if node.split is not None:
                    factors.append(self._indicator(self._placed_in(node.split), 0, 1))
                if amount(node_id):
                    terms.append(_chain(self.write, self.write.product, factors))
            for branch, child in enumerate(node.children):
                paths[child] = [*path, self._share(node_id, branch)]
        return summed(self.write, terms or [self.write.constant(0.0)], depth=0)

    def predicate(self, node_id: int) -> Sql:
        """True for exactly the rows that reach a node whole."""
        path = list(ancestry(self.tree, node_id))[::-1]
        spans = merged((step for step in path if not step[0].surrogates), self._exact_span)
        conditions = [self._holds(feature, span) for feature, span in spans.items()]
        conditions += [self._takes(split, branch) for split, branch in path if split.surrogates]
        return _chain(self.write, self.write.all_of, conditions or [self.write.always()])

    def _operand(self, feature: int) -> Operand:
        if feature not in self._tested:
            self._tested[feature] = (
                prepared_operand(feature, self._dialect)
                if self._inputs == "prepared"
                else exported_operand(self.tree.features[feature], self._dialect)
            )
        return self._tested[feature]

    def _branches(self, at: _Exit) -> tuple[_Arms, _Exit]:
        """The WHENs of one split, and its ELSE."""
        node = self.tree.nodes[at.node_id]
        split = node.split
        assert split is not None
        feature = split.test.feature
        known = at.known if split.surrogates else at.known | {feature}
        arms = [
            (self._takes(split, branch, feature in at.known), _Exit(child, known))
            for branch, child in enumerate(node.children)
            if branch != split.missing
        ]
        if isinstance(split.missing, int):
            return arms, _Exit(node.children[split.missing], at.known)
        return arms, replace(at, stops=True)

    def _bands(self, at: _Exit) -> tuple[_Arms, _Exit] | None:
        """The same for several splits of one feature, so that they read as one list."""
        first = self.tree.nodes[at.node_id].split
        if first is None or self._inputs == "prepared":
            return None
        feature = first.test.feature
        column, is_known = self.tree.features[feature], feature in at.known
        bands, lost = self._ends_of_splits(at, feature)
        sets_missing_apart = first.test.threshold == math.inf
        if len(bands) + sets_missing_apart < 3 or not lost:
            return None
        if column.is_categorical or column.order:
            listed = [(span, end) for span, end in bands if end.node_id != lost.node_id]
            return [(self._holds(feature, span, is_known), end) for span, end in listed], lost
        *lower, (_, highest) = sorted(bands, key=lambda band: band[0].upper)
        arms = [(self._holds(feature, Span(upper=span.upper), True), end) for span, end in lower]
        if is_known:
            return arms, highest
        is_shared = any(end.node_id == lost.node_id for _, end in bands)
        if is_shared and self.tree.nodes[lost.node_id].split:
            return None  # that subtree would be written twice
        missing = self._is_missing(self._operand(feature), self.write.fails)
        return [(missing, lost), *arms], highest

    def _ends_of_splits(
        self, at: _Exit, feature: int
    ) -> tuple[list[tuple[Span, _Exit]], _Exit | None]:
        """Where a run of splits on a feature sends its values, and where it sends missing ones."""
        is_categorical = self.tree.features[feature].is_categorical
        bands: list[tuple[Span, _Exit]] = []
        levels = frozenset(range(len(self.tree.features[feature].levels or ())))
        pending, lost = [(at.node_id, Span(codes=levels or None, missing=True))], None
        while pending:
            if len(bands) + len(pending) > _MOST_BANDS:
                return [], None
            node_id, span = pending.pop()
            split = (node := self.tree.nodes[node_id]).split
            stops = split is not None and isinstance(split.missing, str)
            is_own = split and split.test.feature == feature and not split.surrogates
            if split and is_own and not (stops and is_categorical):  # new levels stop there too
                lost = _Exit(node_id, at.known, stops=True) if span.missing and stops else lost
                for branch, child in reversed(list(enumerate(node.children))):
                    pending.append((child, span & self._exact_span(split, branch)))
                continue
            if span.has_values:
                bands.append((span, _Exit(node_id, at.known | {feature})))
            lost = _Exit(node_id, at.known) if span.missing else lost
        return bands, lost

    def _mixture(self, node_id: int, split: Split, results: Sequence[Part]) -> Sql:
        """One term for the branches that are leaves, and one for each of the others."""
        nodes = self.tree.nodes
        children, depth = nodes[node_id].children, nodes[node_id].depth
        shares = self.tree.branch_shares(node_id)
        inner = [branch for branch, child in enumerate(children) if not nodes[child].is_leaf]
        leaves = [branch for branch, child in enumerate(children) if nodes[child].is_leaf]
        terms = []
        if leaves:
            arms = [(self._takes(split, branch), results[branch]) for branch in leaves]
            if inner:
                arms.append((self._placed_in(split, inner), 0))
            parts = [
                self.write.product([self.write.constant(shares[branch]), results[branch]])
                for branch in leaves
                if shares[branch]
            ]
            terms.append(self._case(arms, summed(self.write, parts or [0], depth + 2), depth))
        for branch in inner:
            share = self._indicator(self._takes(split, branch), 1, shares[branch])
            term = self.write.product([share, results[branch]])
            others = [other for other in range(len(children)) if other != branch]
            terms.append(self._case([(self._placed_in(split, others), 0)], term, depth))
        return self.write.bracketed(summed(self.write, terms, depth)) if terms[1:] else terms[0]

    def _share(self, node_id: int, branch: int) -> Sql:
        """The part of a row that goes down a branch."""
        split = self.tree.nodes[node_id].split
        assert split is not None
        if split.missing != "spread":
            return self._indicator(self._takes(split, branch), 1, 0)
        arms = [(self._takes(split, branch), 1), (self._placed_in(split), 0)]
        share = self.write.constant(self.tree.branch_shares(node_id)[branch])
        return self.write.short_case(arms, share)

    def _ends(self, node_id: int) -> bool:
        split = self.tree.nodes[node_id].split
        return split is None or isinstance(split.missing, str)

    def _takes(self, split: Split, branch: int, is_known: bool = False) -> Sql:
        """Whether a row goes down a branch whole."""
        if split.surrogates:
            return self.write.among(self._chosen_branch(split), [branch])
        return self._holds(split.test.feature, self._exact_span(split, branch), is_known)

    def _placed_in(self, split: Split, branches: Collection[int] | None = None) -> Sql:
        """The same for several branches, or any, of a split that has no branch for missing."""
        test = split.test
        branches = range(test.n_branches) if branches is None else branches
        if split.surrogates:
            return self.write.among(self._chosen_branch(split), list(branches))
        if test.threshold is None:
            span = Span(codes=frozenset(code for b in branches for code in test.groups[b]))
        else:
            span = placed(test, min(branches)) if len(branches) == 1 else Span()
        return self._holds(test.feature, span)

    def _chosen_branch(self, split: Split) -> Sql:
        arms = [
            (self._holds(test.feature, span), branch)
            for test in split.tests
            for branch in range(test.n_branches)
            if (span := placed(test, branch)).has_values
        ]
        rest = split.missing if isinstance(split.missing, int) else _UNPLACED
        return self.write.short_case(arms, rest)

    def _exact_span(self, split: Split, branch: int) -> Span:
        """With the missing values go the categories that the split never saw."""
        span = branch_span(split, branch)
        if span.codes is None or not span.missing:
            return span
        levels = range(len(self.tree.features[split.test.feature].levels or ()))
        return replace(span, codes=span.codes | set(levels).difference(*split.test.groups))

    def _holds(self, feature: int, span: Span, is_known: bool = False) -> Sql:
        """If the value `is_known`, no row that comes here lacks it."""
        if (key := (feature, span, is_known)) not in self._conditions:
            operand = self._operand(feature)
            self._conditions[key] = self._condition(
                feature, operand.known if is_known else operand, span
            )
        return self._conditions[key]

    def _condition(self, feature: int, operand: Operand, span: Span) -> Sql:
        column, write = self.tree.features[feature], self.write
        if column.order and self._inputs != "prepared":  # a reviewer reads levels, not ranks
            ranks = range(len(column.order))
            inside = frozenset(code for code in ranks if span.lower < code + 1 <= span.upper)
            span = Span(codes=inside, missing=span.missing)
        tests = []
        if span.codes is not None:
            levels = column.levels or column.order
            codes = set(range(len(levels))) - span.codes if span.missing else span.codes
            listed = [each for code in sorted(codes) for each in operand.constants(levels[code])]
            if not listed:
                return write.always() if span.missing else write.never()
            tests.append((write.not_among if span.missing else write.among)(operand.value, listed))
        elif not span.has_values:
            missing = self._is_missing(operand, write.lacks)
            alone = write.bracketed(missing) if operand.guard else missing
            return alone if span.missing else write.never()
        if span.lower > -math.inf:
            value, constant, goes_left = operand.cut(span.lower)
            tests.append((write.above if goes_left else write.at_least)(value, constant))
        if span.upper < math.inf:
            value, constant, goes_left = operand.cut(span.upper)
            tests.append((write.at_most if goes_left else write.below)(value, constant))
        if span.missing:
            missing = self._is_missing(operand, write.lacks)
            return write.any_of([write.all_of(tests), missing]) if tests else write.always()
        tests = [operand.guard, *tests] if operand.guard else tests
        return write.all_of(tests) if tests else write.is_known(operand.value)

    def _is_missing(self, operand: Operand, by_guard: Callable[..., Sql]) -> Sql:
        if operand.guard:
            return by_guard(operand.cell, operand.guard)
        return self.write.is_missing(operand.value)

    def _indicator(self, condition: Sql, true: int, false: float) -> Sql:
        return self.write.short_case([(condition, true)], self.write.constant(false))

    def _case(self, arms: Sequence[tuple[Sql, Result]], otherwise: Result, depth: int) -> Sql:
        if not arms:
            return self.write.product([self._alone(otherwise)])
        parts = [(condition, self._part(result, sets_type=False)) for condition, result in arms]
        return self.write.case(parts, self._part(otherwise), _indent(depth))

    def _alone(self, result: Result) -> Part:
        return self.write.constant(result) if isinstance(result, float) else result

    def _part(self, result: Result, sets_type: bool = True) -> Part:
        if isinstance(result, str):
            return result
        return outcome(result, self._dialect, sets_type=sets_type)


def summed(write: Macros, terms: Sequence[Part], depth: int) -> Sql:
    return _chain(write, lambda parts: write.sum(parts, _indent(depth)), terms)


def _chain(write: Macros, join: Callable[[Sequence[Part]], Sql], parts: Sequence[Part]) -> Sql:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [write.bracketed(join(parts[start : start + _LONGEST_CHAIN])) for start in starts]
    return join(parts)


def _indent(depth: int) -> Sql:
    return Sql("  " * min(depth, _DEEPEST_INDENT))


def _check_flat_size(tree: Tree, mixes: bool) -> None:
    """Tests on one feature merge, so only those that cannot merge make a flat form grow."""
    unmerged = [0] * len(tree.nodes)
    for node_id, node in enumerate(tree.nodes):
        for child in node.children:
            assert node.split is not None
            tests = len(node.split.tests) if mixes or node.split.surrogates else 0
            unmerged[child] = unmerged[node_id] + tests
    if (total := sum(unmerged[leaf] for leaf in tree.leaves)) > _MOST_FLAT_TESTS:
        raise UsageError(
            f"As one flat expression this tree takes {total:,} tests, and the limit is "
            f"{_MOST_FLAT_TESTS:,}. Prune it, or score with predict_to or the saved macro."
        )

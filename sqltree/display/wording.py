"""What every display says of a node."""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property

from sqltree.core.conditions import condition
from sqltree.core.figures import counted, number, percent, visible
from sqltree.core.fit import Fit
from sqltree.core.members import holds_steps
from sqltree.core.rules import EVERY_ROW, missing_share
from sqltree.core.values import as_text, positive_class
from sqltree.core.weighting import Shares
from sqltree.display.outline import count_leaves
from sqltree.drawing.shapes import N_COLOURS, colour

_NOTABLE_MISSING = 0.1  # with less, the rule's values describe the node well enough
_LISTED_CLASSES = 5
_LISTED_LEVELS = (100, 20, 12, 8, 6, 4, 3, 2, 1)
OTHER_CLASSES = colour(N_COLOURS - 1)  # grey


class Wording:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.tree = fit, fit.tree
        self.target = visible(fit.tree.target.name)
        self.per_unit = f" per unit of {visible(fit.exposure.name)}" if fit.exposure else ""
        self.positive = positive_class(fit.tree.target, fit.options.positive)
        self.named = None if fit.options.positive is None else self.positive
        self.shares = Shares(fit)
        self.is_boosted = holds_steps(fit)

    @property
    def title(self) -> str:
        kind = {"boost": "Boosted", "scorecard": "Scorecard"}.get(self.fit.options.ensemble or "")
        return f"{kind or 'Decision'} tree for {self.target}{self.per_unit}"

    @cached_property
    def classes(self) -> list[str]:
        target = self.tree.target
        return [visible(as_text(target.kind, level)) for level in target.levels or ()]

    @cached_property
    def event(self) -> int | None:
        """The class whose rate stands for a node: the positive one, if it was named or is rare."""
        if self.positive is None or self.named is not None:
            return self.positive
        return self.positive if self.shares.foremost(0)[self.positive] < 0.5 else None

    @cached_property
    def colours(self) -> dict[int, str]:
        """By class. Of too many to tell apart, those that most rows are predicted to be."""
        codes = list(range(len(self.classes)))
        if len(codes) > N_COLOURS:
            predicted = Counter[int]()
            for leaf in self.tree.leaves:
                predicted[self.tree.predicted_class(leaf)] += math.ceil(
                    self.tree.nodes[leaf].stats.n
                )
            shares = self.tree.values(0)
            codes.sort(key=lambda k: (k != self.event, -predicted[k], -shares[k]))
            codes = sorted(codes[: N_COLOURS - 1])
        return {code: colour(place) for place, code in enumerate(codes)}

    def class_colour(self, code: int) -> str:
        return self.colours.get(code, OTHER_CLASSES)

    def leaf_colour(self, node_id: int) -> str:
        """That of what it predicts: its class, or whether a boosted step goes up."""
        if self.tree.is_regression:
            return colour(self.is_boosted and self.tree.values(node_id)[0] > 0)
        return self.class_colour(self.tree.predicted_class(node_id))

    @cached_property
    def _largest_step(self) -> float:
        return max(abs(self.tree.values(leaf)[0]) for leaf in self.tree.leaves)

    def line(self, node_id: int) -> str:
        node = self.tree.nodes[node_id]
        line = f"[{node_id}] {self.branch(node_id)}"
        if node.is_leaf:
            line += f" → {self.prediction(node_id)}"
        about = filter(None, [counted(node.stats.n), self.distribution(node_id)])
        return f"{line}  ({': '.join(about)})"

    def branch(self, node_id: int, length: int = 100) -> str:
        """The test into a node, listing as many categories as fit in about `length` characters."""
        for levels in _LISTED_LEVELS:
            text = visible(condition(self.tree, node_id, levels)) or EVERY_ROW
            if len(text) <= length:
                break
        if (feature := self._tested(node_id)) is None:
            return text
        column, stats = self.tree.features[feature], self.tree.nodes[node_id].stats
        known = text.removesuffix(visible(f" or {column.name} IS NULL"))
        if known == text:
            return text
        n = dict(stats.missing).get(feature, 0)
        word = "NULL" if "missing" in (column.levels or ()) else "missing"
        return f"{known} or {word}" + f" ({counted(n)})" * (n >= _NOTABLE_MISSING * stats.n > 0)

    def _tested(self, node_id: int) -> int | None:
        """The feature of the test into a node."""
        parent = self.tree.nodes[node_id].parent
        split = None if parent is None else self.tree.nodes[parent].split
        return split.test.feature if split else None

    def remark(self, node_id: int, is_last: bool) -> str:
        """Many rows that a test further up took as missing, a forced split, and what is hidden."""
        split, stats = self.tree.nodes[node_id].split, self.tree.nodes[node_id].stats
        remarks = [
            visible(missing_share(self.tree, node_id, feature, n))
            for feature, n in stats.missing
            if is_last and feature != self._tested(node_id)
            if n > 1 and n >= _NOTABLE_MISSING * stats.n
        ]
        if split and split.manual:
            remarks.append("split by hand")
        if split and is_last:
            hidden = count_leaves(self.tree, node_id)
            remarks.append(f"{counted(hidden, 'leaf', 'leaves')} not shown")
        return ", ".join(remarks)

    def prediction(self, node_id: int) -> str:
        if self.tree.is_regression:
            return self.value(self.tree.values(node_id)[0])
        return self.classes[self.tree.predicted_class(node_id)]

    def value(self, value: float) -> str:
        """Four digits, or more where the target varies little for its size."""
        if self.is_boosted:
            step = value if abs(value) > 1e-6 * self._largest_step else 0.0  # as at the first root
            return "+" * (step > 0) + number(step, 3)
        spread = math.sqrt(self.tree.nodes[0].stats.variance)
        if value and 0 < spread < abs(value) < math.inf:
            return number(value, min(max(4, 3 + int(math.log10(abs(value) / spread))), 16))
        return number(value)

    def distribution(self, node_id: int) -> str:
        """The mean and standard deviation, the named class's rate, or all the class shares."""
        if self.is_boosted:
            return ""
        weighted = "weighted " * self.shares.is_weighted
        if self.tree.is_regression:
            spread = f"sd {number(math.sqrt(self.tree.evidence(node_id).variance), 3)}"
            if node_id and self.tree.nodes[node_id].is_leaf:  # whose prediction is its mean
                return weighted + spread
            amount = self.prediction(node_id) + ("" if node_id else self.per_unit)
            return f"{weighted}mean {amount}, {spread}"
        shares, present = self.tree.values(node_id), self.ranked(node_id)
        listed = present if len(present) <= _LISTED_CLASSES else present[: _LISTED_CLASSES - 2]
        parts = [f"{self.classes[k]} {percent(shares[k])}" for k in listed]
        if rest := present[len(listed) :]:
            parts.append(f"{len(rest)} other classes {percent(sum(shares[k] for k in rest))}")
        return weighted + ", ".join(parts)

    def ranked(self, node_id: int) -> list[int]:
        """The named class, or else those that a node may be, likeliest first."""
        if self.named is not None:
            return [self.named]
        shares = self.tree.values(node_id)
        return sorted((k for k, share in enumerate(shares) if share), key=lambda k: -shares[k])

    def rate(self, node_id: int, code: int) -> str:
        """The probability of a class. The report and `rules` have its share of the rows too."""
        return percent(self.tree.values(node_id)[code]) + " weighted" * self.shares.is_weighted

"""A slow, plain tree to check the real one against: it tries every split on lists of rows."""

import copy
import itertools
import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

TIE = 1e-11


@dataclass
class Node:
    n: float
    errors: float
    feature: str | None = None
    children: list = field(default_factory=list)


def outline(model):
    """A model as (depth, feature, rows) for its nodes that hold rows, whatever their order."""
    nodes = model.nodes[model.nodes["n"] > 0]
    features = nodes["split_feature"].astype(object).where(~nodes["is_leaf"], "")
    return sorted(zip(nodes["depth"], features, nodes["n"].round(5), strict=True))


class NaiveTree:
    def __init__(
        self,
        frame,
        target="y",
        *,
        algorithm="cart",
        criterion="gini",
        missing="learned",
        max_depth=math.inf,
        min_samples_leaf=1,
        weight=None,
        monotonic=None,
        min_class_leaf=None,
    ):
        self.frame, self.algorithm, self.criterion = frame, algorithm, criterion
        self.missing, self.max_depth, self.min_leaf = missing, max_depth, min_samples_leaf
        self.monotonic, self.min_class_leaf = monotonic or {}, min_class_leaf or {}
        self.features = [name for name in frame if name not in (target, weight)]
        self.is_regression = criterion in ("squared_error", "poisson")
        if self.is_regression:
            self.y = frame[target].to_numpy(float)
        else:
            self.classes, self.y = np.unique(frame[target].to_numpy(), return_inverse=True)
        self.row_weight = frame[weight].to_numpy(float) if weight else np.ones(len(frame))
        self.root = self.grow(np.ones(len(frame)), 0, (-math.inf, math.inf))

    def outline(self):
        level, depth, found = [self.root], 0, []
        while level:
            found += [(depth, node.feature or "", round(node.n, 5)) for node in level]
            level, depth = [child for node in level for child in node.children], depth + 1
        return sorted(found)

    # A set of rows is an array that says how much of each row it holds.
    def class_weights(self, rows):
        return np.bincount(self.y, rows * self.row_weight, len(self.classes))

    def mean(self, rows):
        return np.average(self.y, weights=rows * self.row_weight)

    def total_impurity(self, rows):
        weights = rows * self.row_weight
        if not weights.any():
            return 0.0
        if self.criterion == "squared_error":
            return weights @ (self.y - self.mean(rows)) ** 2
        if self.criterion == "poisson":
            held = (self.y > 0) & (rows > 0)
            return weights[held] @ (self.y[held] * np.log(self.y[held] / self.mean(rows)))
        counts = self.class_weights(rows)
        if self.criterion == "gini":
            return counts.sum() - counts @ counts / counts.sum()
        if self.criterion == "misclassification":
            return counts.sum() - counts.max()
        return information(counts)

    def only(self, held):
        """The same learner on some of its rows."""
        part = copy.copy(self)
        part.frame, part.y, part.row_weight = self.frame[held], self.y[held], self.row_weight[held]
        return part

    def grow(self, rows, depth, bounds):
        node = Node(rows.sum(), 0 if self.is_regression else self.leaf_errors(rows))
        if depth >= self.max_depth or len(set(self.y[rows > 0])) < 2:
            return node
        if rows.sum() < 2 * self.min_leaf - 1e-6:
            return node
        weight = rows @ self.row_weight
        tie = 1e-6 if self.algorithm == "c45" else TIE * self.total_impurity(rows) / weight + 1e-13
        bests = [self.best_split(rows, feature, bounds, tie) for feature in self.features]
        chosen = self.choose([best for best in bests if best], tie)
        if chosen is None:
            return node
        node.feature, branches = chosen["feature"], chosen["branches"]
        if self.missing == "fractional":
            known = sum(branches)
            shares = [branch @ self.row_weight / (known @ self.row_weight) for branch in branches]
            branches = [b + (rows - known) * s for b, s in zip(branches, shares, strict=True)]
        limits = [bounds] * len(branches)
        if direction := chosen["direction"]:
            middle = (self.mean(branches[0]) + self.mean(branches[1])) / 2
            limits[:2] = [(bounds[0], middle), (middle, bounds[1])][::direction]
        node.children = [
            self.only(branch > 0).grow(branch[branch > 0], depth + 1, own)
            for branch, own in zip(branches, limits, strict=True)
        ]
        if self.algorithm == "c45" and self.errors(node) >= node.errors - 1e-3:
            node = Node(node.n, node.errors)
        return node

    def leaf_errors(self, rows):
        return rows.sum() - self.class_weights(rows).max()

    def errors(self, node):
        return sum(map(self.errors, node.children)) if node.children else node.errors

    def choose(self, bests, tie):
        if self.criterion == "gain_ratio":
            bests = [best for best in bests if best["is_category"] or best["gain"] > tie]
            average = np.mean([best["gain"] for best in bests]) if bests else 0
            bests = [best for best in bests if best["gain"] >= average - 0.001]
            scores = [best["gain"] / best["split_info"] for best in bests]
        else:
            scores = [best["gain"] for best in bests]
        good = [(score, best) for score, best in zip(scores, bests, strict=True) if score > tie]
        top = max((score for score, _ in good), default=0)
        return next((best for score, best in good if score >= top - tie), None)

    def best_split(self, rows, feature, bounds, tie):
        column = self.frame[feature]
        is_category = not pd.api.types.is_numeric_dtype(column)
        absent = rows * column.isna().to_numpy()
        weight = rows @ self.row_weight
        ways = self.groupings if is_category else self.cuts
        found = []
        for branches, is_ordered in ways(column, rows - absent, absent):
            branches = [branch for branch in branches if branch.any()]
            direction = self.monotonic.get(feature, 0) if is_ordered else 0
            if self.is_allowed(branches, bounds, direction, is_category):
                after = sum(map(self.total_impurity, branches))
                gain = (self.total_impurity(sum(branches)) - after) / weight
                found.append({"gain": gain, "branches": branches, "direction": direction})
        if not found:
            return None
        top = max(each["gain"] for each in found)
        best = next(each for each in found if each["gain"] >= top - tie)
        if self.algorithm == "c45":
            best["gain"] -= math.log2(len(found)) / weight
        sizes = [branch @ self.row_weight for branch in best["branches"]]
        split_info = information(np.array([*sizes, max(weight - sum(sizes), 0)])) / weight
        return best | {"feature": feature, "is_category": is_category, "split_info": split_info}

    def is_allowed(self, branches, bounds, direction, is_category):
        least = self.min_leaf
        if self.algorithm == "c45" and not is_category:
            least = max(least, min(0.1 * sum(branches).sum() / len(self.classes), 25))
        large = [branch.sum() >= least - 1e-6 for branch in branches]
        if self.algorithm == "c45":
            return sum(large) >= 2
        if len(branches) < 2 or not all(large):
            return False
        if self.criterion == "poisson" and not all(branch @ self.y > 0 for branch in branches):
            return False
        for label, count in self.min_class_leaf.items():
            if any(branch @ (self.classes == label)[self.y] < count for branch in branches):
                return False
        if not self.monotonic:
            return True
        means = [self.mean(branch) for branch in branches]
        within = all(bounds[0] <= mean <= bounds[1] for mean in means)
        return within and direction * (means[1] - means[0]) >= 0

    def with_missing(self, left, right, absent):
        if self.missing == "learned" and absent.any():
            return [[left, right + absent], [left + absent, right]]
        return [[left, right, absent] if self.missing == "branch" else [left, right]]

    def cuts(self, column, known, absent):
        x = column.to_numpy(float)
        for below, above in itertools.pairwise(np.unique(x[known > 0])):
            if self.algorithm != "c45" or below + 1e-5 < above:
                left = known * (x <= below)
                for branches in self.with_missing(left, known - left, absent):
                    yield branches, True
        if self.missing != "fractional":
            yield [known, absent], False

    def groupings(self, column, known, absent):
        names = sorted(set(column[known > 0]))
        levels = [known * (column == name).to_numpy(bool, na_value=False) for name in names]
        if self.algorithm != "cart":
            yield ([*levels, absent] if self.missing == "branch" else levels), False
            return
        if self.missing == "learned" and absent.any():
            levels, known, absent = [*levels, absent], known + absent, absent * 0
        if self.is_regression or len(self.classes) == 2:
            sign = 1 if self.is_regression else -1
            levels.sort(key=lambda level: round(sign * self.mean(level), 10))
            lefts = [sum(levels[:size]) for size in range(1, len(levels))]
        else:
            codes = (number ^ (number >> 1) for number in range(1, 2 ** max(len(levels) - 1, 0)))
            lefts = [sum(each for i, each in enumerate(levels) if code >> i & 1) for code in codes]
        for left in lefts:
            yield self.with_missing(left, known - left, absent)[0], False
        if self.missing == "branch":
            yield [known, absent], False


def information(counts):
    counts = counts[counts > 0]
    return -counts @ np.log2(counts / counts.sum())

"""The textbook's table for one node: every measure of every candidate split."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqltree.core.conditions import describe_split
from sqltree.core.options import Options, Resources
from sqltree.core.values import as_text, to_python
from sqltree.data.schema import training_data
from sqltree.data.sources import open_source
from sqltree.engines.base import Row
from sqltree.learn.growth.frontier import OpenNode
from sqltree.learn.growth.limits import ROW_TOLERANCE
from sqltree.learn.growth.trees import open_roots
from sqltree.learn.methods import METHODS
from sqltree.learn.problem import Problem, pose
from sqltree.learn.search.decode import decode, in_order, sides
from sqltree.learn.search.rules import SplitRules
from sqltree.learn.search.search import Search
from sqltree.learn.work.partition import Partition, partition_of
from sqltree.learn.work.statistics import CLASS_IMPURITY

if TYPE_CHECKING:
    import pandas as pd

# For each criterion, the columns of its impurity before and after the split.
_COLUMNS = {
    "entropy": ("entropy", "conditional_entropy"),
    "gini": ("node_gini", "gini"),
    "misclassification": ("node_misclassification", "misclassification"),
    "squared_error": ("node_squared_error", "squared_error"),
    "poisson": ("node_poisson", "poisson"),
}
_OF_CLASSES = (
    *("entropy", "conditional_entropy", "gain", "split_info", "gain_ratio"),
    *("gini", "node_gini", "misclassification", "node_misclassification"),
)
_OF_NUMBERS = ("gain", "squared_error", "node_squared_error")
_TURN = ("ordering", "above", "missing_left")  # in which a feature's cuts are tried
_CORRECTED = ("correction", "corrected_gain", "corrected_gain_ratio", "admitted")


def root_table(
    source: object, target: str, options: Options, resources: Resources, every: bool
) -> pd.DataFrame:
    """With the plain textbook candidates: C4.5's rules for thresholds only set its correction."""
    with open_source(source, resources) as dataset:
        data, options, _ = training_data(dataset, options, target)
        problem = pose(data, METHODS[options.algorithm], options)
        partition = partition_of(problem.work)
        (root,) = open_roots(problem, partition)
        return node_table(problem, partition, root, every, plain=True)


def node_table(
    problem: Problem, partition: Partition, node: OpenNode, every: bool, *, plain: bool = False
) -> pd.DataFrame:
    """Best first; with `every`, feature by feature in that order, and by rising threshold."""
    import pandas as pd

    own = replace(problem.rules, reports_sides=True, keeps_zero_gain=True)
    is_charged = own.policy.charges_for_cuts
    rules = replace(own, policy=own.policy.unrestricted()) if plain and is_charged else own
    search = Search(problem.work, rules)
    rows = _candidates(search, partition, node, every, 1 if rules != own else None)
    levels = _level_weights(search, partition, node)
    branches = [levels.get(row["feature"]) or _sides(rules, row) for row in rows]
    records = [_record(problem, node, *each) for each in zip(rows, branches, strict=True)]
    columns = ["feature", "split", "threshold", *(_OF_CLASSES if rules.n_classes else _OF_NUMBERS)]
    columns += ["poisson", "node_poisson"] if rules.criterion == "poisson" else []
    if is_charged:
        charged = _candidates(Search(problem.work, own), partition, node, every=False)
        corrections = {row["feature"]: row["gain"] - row["net_gain"] for row in charged}
        for record, row, sums in zip(records, rows, branches, strict=True):
            correction = corrections.get(row["feature"], math.nan)
            gain = record["gain"] - correction
            admitted = row["feature"] in corrections and _is_admitted(node, row, sums)
            values = (correction, gain, gain / row["split_info"], admitted)
            record.update(zip(_CORRECTED, values, strict=True))
        columns += _CORRECTED
    columns += ["gain_measure", "class_counts" if rules.n_classes else "branch_means"]
    return pd.DataFrame(records, columns=columns)


def _candidates(
    search: Search, partition: Partition, node: OpenNode, every: bool, min_leaf: int | None = None
) -> Sequence[Row]:
    limits = replace(node.tree.limits, rules=search.rules, n_rivals=len(search.features))
    request = node.request(replace(limits, min_leaf=min_leaf or limits.min_leaf))
    rows = search.best(partition.view, [request], always=True)[node.number]
    if every and rows:
        standing = {row["feature"]: row["standing"] for row in rows}
        rows = search.every(partition.view, request)
        rows.sort(key=lambda row: (standing[row["feature"]], *(row.get(key) for key in _TURN)))
    return rows


def _level_weights(
    search: Search, partition: Partition, node: OpenNode
) -> dict[int, list[list[float]]]:
    """For the features that have a branch per level, each level's class weights."""
    features = [f for f in search.features if search.columns[f].is_categorical]
    if not (features and search.rules.policy.multiway):
        return {}
    classes = range(search.rules.n_classes)
    levels = {f: [[0.0] * len(classes)] * len(search.columns[f].levels or ()) for f in features}
    for cell in search.cells(partition.view, node.request(), features):
        if math.isfinite(cell["x"]):
            levels[cell["feature"]][int(cell["x"])] = [cell[f"w{k}"] for k in classes]
    return levels


def _sides(rules: SplitRules, row: Row) -> list[list[float]]:
    """The sums of a split's two sides: the classes' weights, or the weight and the target's sum."""
    if rules.n_classes:
        return sides(row, rules)
    return in_order(row, [[row[f"{side}_w0"], row[f"{side}_total"]] for side in ("left", "right")])


def _is_admitted(node: OpenNode, row: Row, branches: list[list[float]]) -> bool:
    """Whether C4.5 would try this threshold, as `min_side` in search/macros/cuts.sql decides."""
    limits = node.tree.limits
    policy = limits.rules.policy
    if row.get("below") is None or not policy.least_side:
        return True
    sizes = [sum(side) / limits.row_weight for side in branches]
    n_classes = limits.whole.n_classes_present
    least = min(policy.least_side.share * sum(sizes) / n_classes, policy.least_side.most_rows)
    are_apart: bool = row["below"] + policy.least_gap < row["above"]
    return are_apart and min(sizes) >= max(limits.min_leaf, least) - ROW_TOLERANCE


def _tallies(problem: Problem, node: OpenNode, branches: list[list[float]]) -> str:
    """What each branch holds, and then the rows that lack the feature and are on neither side."""
    totals, target, unit = node.totals, problem.work.target, problem.work.weights.unit

    def tally(sums: Sequence[float]) -> str:
        if target.levels is None:
            mean = totals.scale.centre + totals.scale.span * sums[1] / sums[0]
            return f"n: {sums[0] * unit:.10g}, mean: {mean:.6g}"
        counts = zip(target.levels, sums, strict=True)
        texts = [f"{as_text(target.kind, label)}: {n * unit:.10g}" for label, n in counts if n > 0]
        return ", ".join(texts) or "no rows"

    whole = totals.weights if target.levels else [totals.weight, totals.powers[0]]
    rest = [all_ - sum(sums) for all_, *sums in zip(whole, *branches, strict=True)]
    has_rest = (max(rest) if target.levels else rest[0]) > 0
    return " | ".join([*map(tally, branches), *([f"(NULL) {tally(rest)}"] if has_rest else [])])


def _record(
    problem: Problem, node: OpenNode, row: Row, branches: list[list[float]]
) -> dict[str, Any]:
    features, rules = problem.work.features, problem.rules
    feature, (split, _) = features[row["feature"]], decode(row, features, rules)
    threshold: Any = split.test.threshold
    if threshold is None or math.isinf(threshold):
        threshold = None
    elif feature.kind in ("date", "timestamp", "time"):
        threshold = to_python(feature.kind, threshold)
    record = {
        "feature": feature.name,
        "split": describe_split(features, split),
        "threshold": threshold,
        "gain_measure": "entropy" if rules.n_classes else rules.criterion,
        "class_counts" if rules.n_classes else "branch_means": _tallies(problem, node, branches),
    }
    for criterion in CLASS_IMPURITY if rules.n_classes else {rules.criterion, "squared_error"}:
        measure = _class_measure if rules.n_classes else _target_measure
        impurity, gain = measure(problem, node, criterion, branches)
        if criterion == rules.criterion:
            gain = problem.statistics.in_target_units(row["gain"], node.totals.scale.span)
        gain = min(max(gain, 0.0), impurity)
        record.update(zip(_COLUMNS[criterion], (impurity, impurity - gain), strict=True))
        if criterion == record["gain_measure"]:
            record["gain"] = gain
    return record | {
        "split_info": row["split_info"],
        "gain_ratio": record["gain"] / row["split_info"],
    }


def _with_missing(
    rules: SplitRules, whole: Sequence[float], branches: list[list[float]]
) -> tuple[list[list[float]], list[float]]:
    """The branches that a split is scored on, and their union."""
    known = [sum(sums) for sums in zip(*branches, strict=True)]
    if rules.missing == "known":
        return branches, known
    return [*branches, [all_ - own for all_, own in zip(whole, known, strict=True)]], list(whole)


def _class_measure(
    problem: Problem, node: OpenNode, criterion: str, branches: list[list[float]]
) -> tuple[float, float]:
    """The node's impurity and the split's gain, with classes weighed as the search weighs them."""
    factors = problem.rules.cost_factors or [1.0] * problem.rules.n_classes

    def weighed(weights: Sequence[float]) -> tuple[float, float]:
        costed = [weight * factor for weight, factor in zip(weights, factors, strict=True)]
        whole = sum(costed)
        is_mixed = max(costed) < whole
        return whole, max(CLASS_IMPURITY[criterion](costed, whole), 0.0) if is_mixed else 0.0

    branches, union = _with_missing(problem.rules, node.totals.weights, branches)
    weight, impurity = weighed(node.totals.weights)
    removed = math.prod(weighed(union)) - sum(math.prod(weighed(each)) for each in branches)
    return impurity, removed / weight


def _target_measure(
    problem: Problem, node: OpenNode, criterion: str, branches: list[list[float]]
) -> tuple[float, float]:
    """The node's impurity, and the split's gain in squared error."""
    totals = node.totals
    branches, union = _with_missing(problem.rules, [totals.weight, totals.powers[0]], branches)
    between = sum(total**2 / weight for weight, total in branches if weight)
    gain = (between - union[1] ** 2 / union[0]) / totals.weight * totals.scale.span**2
    is_own = criterion == problem.rules.criterion
    return totals.stats.impurity if is_own else totals.stats.variance, gain

"""Scorecards made without training, and their points worked out from the definition."""

import math
from dataclasses import replace

import numpy as np
from scoring import expected_answers

import sqltree
from sqltree.core.columns import Column
from sqltree.core.fit import EnsembleFit
from sqltree.core.options import Options
from sqltree.core.predictor import Predictor
from sqltree.core.tree import Draft, Split, Stats, Tree, freeze
from sqltree.core.tree import Test as BranchTest

OUTCOME = Column("y", "text", ("bad", "good"))


def band(value, n=100, mean=0.25):
    return Draft(Stats(n, n, 0.0, mean=mean), values=(value,))


def cut(at, low, high, missing=0, saw_missing=False):
    """`at` is a threshold, or the codes on each side."""
    n = low.stats.n + high.stats.n
    mean = sum(side.stats.n * side.stats.mean for side in (low, high)) / n
    test = BranchTest(0, groups=at) if isinstance(at, tuple) else BranchTest(0, float(at))
    split = Split(test, missing, saw_missing)
    return Draft(Stats(n, n, 1.0, mean=mean), split, [low, high], values=(0.0,))


def made_card(roots, baseline=1.0, link="logistic", **options):
    """`roots` has a tree for each column."""
    features, trees = tuple(roots), []
    for feature, root in enumerate(roots.values()):
        for node in root.walk():
            if node.split:
                node.split = replace(node.split, test=replace(node.split.test, feature=feature))
        trees.append(Tree(features, Column("y", "number"), freeze(root)))
    target = OUTCOME if link == "logistic" else Column("y", "number")
    task = "classification" if link == "logistic" else "regression"
    predictor = Predictor(features, target, tuple(trees), (baseline,), "sum", link)
    options = Options(ensemble="scorecard", task=task, **options)
    return sqltree.Scorecard(EnsembleFit(predictor, options, 300, ("Made up.",)))


def mixed_card(**options):
    """Every kind of column, and every place for missing values."""
    known = cut(0.1, band(-0.9), cut(2.5, band(0.2), band(0.7)))
    roots = {
        Column("x", "number"): cut(math.inf, known, band(-1.3, 50), 1, saw_missing=True),
        Column("count", "integer"): cut(-2, band(0.4), cut(3.5, band(0.0), band(-0.5), 0), 1),
        Column("colour", "text", ("O'Neil", "blue", "green", "red", "x,y")): cut(
            ((0, 1, 2), (3,)), cut(((0,), (1,)), band(0.3), band(-0.6)), band(0.1), 1
        ),
        Column("flag", "boolean", (False, True)): cut(((0,), (1,)), band(0.25), band(-0.25)),
        Column("day", "date"): cut(19_000.5, band(-0.15), band(0.15), 1),
    }
    return made_card(roots, **options)


def expected_points(card, rows, scale=(600, 50, 20)):
    predictor, (points, odds, doubling) = card._fit.predictor, scale
    per_log_odds = doubling / math.log(2) * (1 if card.options["positive"] == "bad" else -1)
    base = round(points - doubling * math.log2(odds) + per_log_odds * predictor.baseline[0])
    values = np.array([expected_answers(tree, rows)[1][:, 0] for tree in predictor.trees])
    return (base + np.round(per_log_odds * values).sum(axis=0)).astype(int).tolist()

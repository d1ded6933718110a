"""What the panel beside the tree says of a node. `details.js` shows it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqltree.core.conditions import condition, describe_split
from sqltree.core.figures import count, counted, number, percent, visible
from sqltree.core.rules import EVERY_ROW, missing_shares, rule
from sqltree.core.tree import Candidate, Tree
from sqltree.display.report.queries import counting_queries
from sqltree.display.wording import Wording
from sqltree.drawing.shapes import MUTED, RULE

_LISTED_CLASSES = 25
_RIVAL_LEVELS = 200

Panel = dict[str, Any]


def describe_node(say: Wording, node_id: int) -> Panel:
    tree, node = say.tree, say.tree.nodes[node_id]
    facts, tables = [counted(node.stats.n)], []
    if node.stats.missing:
        facts.append(visible(missing_shares(tree, node_id)))
    if not say.is_boosted:  # where the statistics are those of gradients
        if not math.isclose(node.stats.n, node.stats.weight):
            facts.append(f"weight {number(node.stats.weight)}")
        facts.append(f"impurity {number(node.stats.impurity)}")
        tables.append(_values(say, node_id) if tree.is_regression else _classes(say, node_id))
    if empty := sum(not tree.nodes[child].stats.weight for child in node.children):
        facts.append(f"{counted(empty, 'empty branch', 'empty branches')} not drawn")
    outcome = say.prediction(node_id)
    if say.event is not None:
        facts.insert(0, f"predicts {outcome}")
        outcome = f"{say.classes[say.event]} {say.rate(node_id, say.event)}"
    return {
        "title": f"{'Leaf' if node.is_leaf else 'Node'} #{node_id}: {outcome}",
        "facts": " · ".join(facts),
        "step": visible(condition(tree, node_id)) or EVERY_ROW,
        "tables": tables if node.is_leaf else [*tables, _splits(tree, node_id)],
    }


def trace_nodes(say: Wording, node_ids: Sequence[int]) -> Iterator[Panel]:
    """How to find each node's rows again."""
    for node_id, (query, caveat) in zip(node_ids, counting_queries(say.fit, node_ids), strict=True):
        merges = say.tree.nodes[node_id].depth > 1
        words = visible(rule(say.tree, node_id)) if merges else ""
        yield {"rule": words, "query": query, "caveat": visible(caveat)}


def _values(say: Wording, node_id: int) -> Panel:
    stats = say.tree.evidence(node_id)
    rows = [
        ("mean", say.value(stats.mean)),
        ("standard deviation", number(math.sqrt(stats.variance))),
        ("mean of all rows", say.value(say.tree.nodes[0].stats.mean)),
    ]
    headings = [say.target, "weighted" if say.shares.is_weighted else ""]
    return {"headings": headings, "rows": [{"cells": row} for row in rows]}


def _classes(say: Wording, node_id: int) -> Panel:
    kinds, shares = say.shares.of(node_id), say.shares.foremost(node_id)
    present = [k for k, share in enumerate(shares) if share or k == say.event]
    present.sort(key=lambda k: (k != say.event, -shares[k]))
    groups = [(say.classes[k], [k], say.class_colour(k)) for k in present[:_LISTED_CLASSES]]
    if rest := present[_LISTED_CLASSES:]:
        groups.append((f"{len(rest):,} more", rest, MUTED))
    rows, size = [], say.tree.nodes[node_id].stats.n
    for name, codes, fill in groups:
        totals = {kind: sum(each[k] for k in codes) for kind, each in kinds.items()}
        n = [count(totals["counted"] * size)] if "counted" in kinds else []
        bar = round(sum(shares[k] for k in codes), 3), fill
        rows.append({"cells": [name, *n, *map(percent, totals.values())], "bar": bar})
    named = ["share"] if list(kinds) == ["counted"] else list(kinds)
    return {"headings": ["Class", *["rows"] * ("counted" in kinds), *named], "rows": rows}


def _splits(tree: Tree, node_id: int) -> Panel:
    node = tree.nodes[node_id]
    assert node.split is not None
    own = node.split
    found = next((c for c in node.candidates if c.split.test == own.test), None)
    chosen = replace(found, split=own) if found else Candidate(own, tree.gain(node_id))
    rivals = [candidate for candidate in node.candidates if candidate is not found]
    by_ratio = any(candidate.gain_ratio is not None for candidate in node.candidates)

    def score(candidate: Candidate) -> float:
        return (candidate.gain_ratio or 0.0) if by_ratio else candidate.gain

    best = max(map(score, [chosen, *rivals]))

    def row(candidate: Candidate, note: str, fill: str) -> Panel:
        words = visible(describe_split(tree.features, candidate.split, _RIVAL_LEVELS))
        ratio = "" if candidate.gain_ratio is None else number(candidate.gain_ratio)
        return {
            "cells": [words + note, *[ratio] * by_ratio, number(candidate.gain)],
            "bar": (round(max(score(candidate) / (best or 1), 0), 3), fill),
        }

    rows = [row(chosen, " (chosen by hand)" if own.manual else " (chosen)", MUTED)]
    rows += [row(rival, "", RULE) for rival in rivals]
    note = ""
    if by_ratio and not own.manual and best > score(chosen) * (1 + 1e-9):
        note = "A higher gain ratio lost, as only splits of at least average gain compete."
    headings = ["Split and its rivals" if rivals else "Split", *["gain ratio"] * by_ratio, "gain"]
    return {"headings": headings, "rows": rows, "note": note}

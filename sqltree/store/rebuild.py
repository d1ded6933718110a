"""From checked rows back to a Fit: the inverse of tables.py."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from sqltree.core.columns import Column, Kind, Value
from sqltree.core.errors import DataError
from sqltree.core.fit import AnyFit, Band, EnsembleFit, Fit, Pruning, PruningStep, Round
from sqltree.core.options import Options
from sqltree.core.predictor import Predictor
from sqltree.core.profile import Bin, Profile
from sqltree.core.runtime import Cutoff
from sqltree.core.tree import Candidate, Draft, Node, Split, Stats, Surrogate, Test, Tree, freeze
from sqltree.store.checks import Tables, grouped, in_key_order
from sqltree.store.derived import derivations
from sqltree.store.formats import LATEST, Format, migrated
from sqltree.store.plain_options import from_plain
from sqltree.store.readings import stored_column
from sqltree.store.table_columns import EXPOSURE_ID, TARGET_ID, Row

_OF_NODES = ("nodes", "classes", "splits", "node_values", "missing_counts")


def rebuild(format: Format, stored: Tables, provenance: Mapping[str, str]) -> AnyFit:
    latest = migrated(format, stored)
    tables = {table.name: in_key_order(table, latest[table.name]) for table in LATEST.tables}
    (model,) = tables["models"]
    levels = grouped(tables["levels"], "feature_id")
    features = tuple(
        _column(
            row["feature"],
            row["kind"],
            row["reading"],
            levels[row["feature_id"]] if row["is_categorical"] else None,
        )
        for row in tables["features"]
    )
    derived = derivations(tables)
    features = tuple(replace(f, derivation=derived.get(n)) for n, f in enumerate(features))
    classes = levels[TARGET_ID] if model["task"] == "classification" else None
    target = _column(model["target"], model["target_kind"], model["target_reading"], classes)

    costs = tuple(
        tuple(row["cost"] for row in rows)
        for rows in grouped(tables["costs"], "actual_code").values()
    )
    (own,) = tables["predictors"]
    cutoff = None if own["cutoff"] is None else Cutoff(own["cutoff_code"], own["cutoff"])
    options, summary = _options(model["options"]), tuple(model["summary"])
    quantiles, exposure = tuple(row["quantile"] for row in tables["quantiles"]), None
    for row in tables["exposures"]:
        exposure = _column(row["exposure"], "number", row["reading"], None)
        exposure = replace(exposure, derivation=derived.get(EXPOSURE_ID))
    profiles = tuple(map(_profile, tables["profiles"]))
    by_tree = {name: grouped(tables[name], "tree_id") for name in _OF_NODES}
    nodes = [
        _final_nodes({name: rows[tree_id] for name, rows in by_tree.items()})
        for tree_id in range(own["n_trees"])
    ]
    if not own["is_ensemble"]:
        pruning = _pruning(tables) if model["pruning_measure"] is not None else None
        tree = Tree(features, target, nodes[0], costs or None, cutoff)
        return Fit(tree, options, pruning, summary, provenance, exposure, profiles)
    if own["combine"] == "mean":
        trees = tuple(Tree(features, target, each, costs or None) for each in nodes)
    else:
        trees = tuple(Tree(features, Column(target.name, "number"), each) for each in nodes)
    rule = tuple(own["baseline"]), own["combine"], own["link"], costs or None, cutoff
    return EnsembleFit(
        Predictor(features, target, trees, *rule, quantiles, exposure),
        options,
        model["n_rows"],
        summary,
        tuple(
            Round(row["measure"], row["training"], row["validation"]) for row in tables["history"]
        ),
        tuple(Band(row["upper"], row["n"]) for row in tables["bands"]),
        own["oob"] and json.loads(own["oob"]),
        provenance,
        profiles,
        next((row["code"] for row in tables["first_positives"]), None),
    )


def _profile(row: Row) -> Profile:
    bins = tuple(map(Bin, row["lowest"], row["highest"], row["shares"]))
    return Profile(row["feature_id"], row["n"], row["missing"], bins, row["new_categories"])


def _options(text: str) -> Options:
    plain = json.loads(text)
    if unknown := sorted(plain.keys() - {option.name for option in fields(Options)}):
        raise DataError(f"The model has the option {unknown[0]!r}. Load it with a newer sqltree.")
    return from_plain(plain)


def _column(name: str, kind: Kind, reading: str, levels: Sequence[Row] | None) -> Column:
    values = None if levels is None else tuple(_level(kind, row) for row in levels)
    return stored_column(name, kind, reading, values)


def _level(kind: Kind, row: Row) -> Value:
    match kind:
        case "text":
            return str(row["level"])
        case "integer":
            return int(row["level"])  # a double would round the large ones
        case "boolean":
            return bool(row["value"])
    return float(row["value"])


def _final_nodes(tables: Tables) -> tuple[Node, ...]:
    weights = grouped(tables["classes"], "node_id")
    rows = [
        row | {"class_weights": [share["weight"] for share in weights[row["node_id"]]]}
        for row in tables["nodes"]
    ]
    return _nodes(rows, tables, "final")


def _nodes(rows: Sequence[Row], tables: Tables, stage: str) -> tuple[Node, ...]:
    drafts = [Draft(_stats(row)) for row in rows]
    for row in grouped(tables["node_values"], "stage")[stage]:
        draft = drafts[row["node_id"]]
        draft.values, draft.stats = tuple(row["outputs"]), replace(draft.stats, mean=row["mean"])
    for row in grouped(tables["missing_counts"], "stage")[stage]:
        stats, counted = drafts[row["node_id"]].stats, (row["feature_id"], row["n"])
        drafts[row["node_id"]].stats = replace(stats, missing=(*stats.missing, counted))
    split_rows = grouped(tables["splits"], "stage")[stage]
    for node_id, row in enumerate(rows[1:], 1):
        if row["parent_id"] not in range(node_id):
            raise ValueError(f"node {node_id} comes before its parent")
        drafts[row["parent_id"]].children.append(drafts[node_id])
    for node_id, node_rows in grouped(split_rows, "node_id").items():
        for rank, tests in grouped(node_rows, "rank").items():
            if rank == 0:
                drafts[node_id].split = _split(tests)
            else:
                rival = Candidate(_split(tests), tests[0]["gain"], tests[0]["gain_ratio"])
                drafts[node_id].candidates += (rival,)
    return freeze(drafts[0])


def _stats(row: Row) -> Stats:
    # The `value` of an empty branch is its parent's, not its own.
    moments = (row["value"], row["variance"]) if row["value"] is not None and row["weight"] else ()
    return Stats(row["n"], row["weight"], row["impurity"], tuple(row["class_weights"]), *moments)


def _split(rows: Sequence[Row]) -> Split:
    own, *others = rows
    return Split(
        _test(own),
        own["missing_branch"] if own["missing"] == "branch" else own["missing"],
        own["saw_missing"],
        tuple(Surrogate(_test(row), row["agreement"], row["adjusted_agreement"]) for row in others),
        own["manual"],
    )


def _test(row: Row) -> Test:
    if row["threshold"] is not None:
        return Test(row["feature_id"], row["threshold"], reversed=row["reversed"])
    groups: list[list[int]] = [[] for _ in range(row["n_branches"])]
    for code, branch in zip(row["level_codes"], row["level_branches"], strict=True):
        groups[branch].append(code)
    return Test(row["feature_id"], groups=tuple(map(tuple, groups)), reversed=row["reversed"])


def _pruning(tables: Tables) -> Pruning:
    (model,) = tables["models"]
    return Pruning(
        model["pruning_measure"],
        model["validated_measure"],
        tuple(_step(row) for row in tables["pruning"]),
        _nodes(tables["grown_nodes"], tables, "grown"),
        tuple(row["first_step"] for row in tables["grown_nodes"]),
    )


def _step(row: Row) -> PruningStep:
    errors = row["error"], row["validated_error"], row["standard_error"]
    return PruningStep(row["leaves"], row["alpha"], row["cp"], *errors)

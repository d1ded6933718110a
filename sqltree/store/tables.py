"""A model as the rows of its stored tables."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from sqltree.core import values
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.rules import missing_shares
from sqltree.core.weighting import Shares
from sqltree.sql import Dialect
from sqltree.store import derived
from sqltree.store.formats import LATEST
from sqltree.store.plain_options import to_plain
from sqltree.store.readings import to_stored
from sqltree.store.table_columns import TARGET_ID, Row, Table
from sqltree.store.tree_rows import filled_leaves, level_texts, tree_rows

if TYPE_CHECKING:
    import pandas as pd

_BY_NAME = {table.name: table for table in LATEST.tables}


def model_tables(fit: AnyFit, dialect: Dialect = "duckdb") -> dict[str, list[Row]]:
    """Every table by its short name, without the `model` column."""
    return {table.name: table_rows(fit, table.name, dialect) for table in LATEST.tables}


def table_rows(fit: AnyFit, name: str, dialect: Dialect | None = "duckdb") -> list[Row]:
    """Predicates are in `dialect`. Without one, what only people read is left out."""
    blank = dict.fromkeys(field.name for field in _BY_NAME[name].fields)
    if "tree_id" not in blank:
        return [blank | row for row in _OF_MODEL[name](fit)]
    if name == "rules" and not isinstance(fit, Fit):  # they would outweigh all other tables
        return []
    pruning = fit.pruning if isinstance(fit, Fit) else None
    return [
        blank | {"tree_id": tree_id} | row
        for tree_id, tree in enumerate(fit.predictor.trees)
        for row in tree_rows(name, tree, pruning, dialect)
    ]


def rules_with_rates(fit: Fit) -> list[Row]:
    """The stored rules with any shares of missing values, and any positive class's rate."""
    code, shares = values.positive_class(fit.tree.target, fit.options.positive), Shares(fit)
    rules = table_rows(fit, "rules")
    if any(fit.tree.nodes[leaf].stats.missing for leaf in fit.tree.leaves):
        rules = [rule | {"missing": missing_shares(fit.tree, rule["node_id"])} for rule in rules]
    if code is None:
        return rules
    for rule in rules:
        counted = shares.of(rule["node_id"]).get("counted")
        rule["positive_rate"] = counted[code] if counted else math.nan
        rule["positive_probability"] = fit.tree.values(rule["node_id"])[code]
    return rules


def gain_measure(fit: AnyFit) -> str | None:
    """What the gains of the model's splits are a fall in."""
    if fit.options.algorithm == "c45":
        return "corrected entropy"
    return "entropy" if fit.options.criterion == "gain_ratio" else fit.options.criterion


def table_frame(fit: AnyFit, name: str) -> pd.DataFrame:
    """One table as a frame. Unlike the stored text, its labels have the target's own type."""
    import pandas as pd

    table, trees = _BY_NAME[name], fit.predictor.trees
    rows = (
        rules_with_rates(fit) if isinstance(fit, Fit) and name == "rules" else table_rows(fit, name)
    )
    frame = pd.DataFrame(rows, columns=list(rows[0]) if rows else [f.name for f in table.fields])
    frame = frame.astype(_frame_types(table))
    labels = values.labels(trees[0].target)
    if name == "candidates":
        frame["gain_measure"] = gain_measure(fit)
    elif name == "classes":
        frame["class"] = [labels[row["code"]] for row in rows]
    elif "prediction" in frame:
        frame["prediction"] = [
            labels[trees[row["tree_id"]].predicted_class(row["node_id"])]
            if labels
            else row["value"]
            for row in rows
        ]
    return frame


def _frame_types(table: Table) -> dict[str, str]:
    plain = {"integer": "int64", "double": "float64", "boolean": "bool"}
    nullable = {"integer": "Int64", "double": "float64", "boolean": "boolean"}
    return {
        field.name: (nullable if field.nullable else plain)[field.type]
        for field in table.fields
        if field.type != "text" and not field.is_list
    }


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _models(fit: AnyFit) -> Iterator[Row]:
    trees, target = fit.predictor.trees, fit.predictor.target
    pruning = fit.pruning if isinstance(fit, Fit) else None
    yield {
        "format_version": LATEST.version,
        "algorithm": fit.options.ensemble or fit.options.algorithm,
        "task": "regression" if fit.predictor.is_regression else "classification",
        "target": target.name,
        "target_kind": target.kind,
        "target_reading": _json(to_stored(target.reading)),
        "options": _json(to_plain(fit.options, target)),
        "n_rows": fit.n_rows,
        "n_leaves": sum(filled_leaves(tree.nodes) for tree in trees),
        "depth": max(tree.depth for tree in trees),
        "pruning_measure": pruning.measure if pruning else None,
        "validated_measure": pruning.validated_measure if pruning else None,
        "summary": list(fit.summary),
    }


def _features(fit: AnyFit) -> Iterator[Row]:
    for feature_id, column in enumerate(fit.predictor.features):
        yield {
            "feature_id": feature_id,
            "feature": column.name,
            "kind": column.kind,
            "is_categorical": column.is_categorical,
            "importance": fit.predictor.importance[feature_id],
            "reading": _json(to_stored(column.reading)),
        }


def _levels(fit: AnyFit) -> Iterator[Row]:
    predictor = fit.predictor
    for feature_id, column in [(TARGET_ID, predictor.target), *enumerate(predictor.features)]:
        for code, level in enumerate(column.levels or ()):
            yield {
                "feature_id": feature_id,
                "feature": column.name,
                "code": code,
                "level": values.as_text(column.kind, level),
                "value": None if isinstance(level, str) else float(level),
            }


def _costs(fit: AnyFit) -> Iterator[Row]:
    labels = level_texts(fit.predictor.target)
    for actual, costs in enumerate(fit.predictor.costs or ()):
        for predicted, cost in enumerate(costs):
            yield {
                "actual_code": actual,
                "predicted_code": predicted,
                "actual": labels[actual],
                "predicted": labels[predicted],
                "cost": cost,
            }


def _predictors(fit: AnyFit) -> Iterator[Row]:
    predictor, cutoff = fit.predictor, fit.predictor.cutoff
    yield {
        "is_ensemble": isinstance(fit, EnsembleFit),
        "n_trees": len(predictor.trees),
        "combine": predictor.combine,
        "link": predictor.link,
        "baseline": list(predictor.baseline),
        "cutoff_code": cutoff.code if cutoff else None,
        "cutoff": cutoff.probability if cutoff else None,
        "oob": _json(fit.oob) if isinstance(fit, EnsembleFit) and fit.oob else None,
    }


def _history(fit: AnyFit) -> Iterator[Row]:
    for number, losses in enumerate(fit.history if isinstance(fit, EnsembleFit) else (), 1):
        yield {
            "round": number,
            "measure": losses.measure,
            "training": losses.training,
            "validation": losses.validation,
        }


def _bands(fit: AnyFit) -> Iterator[Row]:
    for number, band in enumerate(fit.bands if isinstance(fit, EnsembleFit) else ()):
        yield {"band": number, "upper": band.upper, "n": band.n}


def _quantiles(fit: AnyFit) -> Iterator[Row]:
    for place, quantile in enumerate(fit.predictor.quantiles):
        yield {"place": place, "quantile": quantile}


def _exposures(fit: AnyFit) -> Iterator[Row]:
    if column := fit.predictor.exposure:
        yield {"exposure": column.name, "reading": _json(to_stored(column.reading))}


def _profiles(fit: AnyFit) -> Iterator[Row]:
    for profile in fit.profiles:
        yield {
            "feature_id": profile.feature,
            "feature": fit.predictor.features[profile.feature].name,
            "n": profile.n,
            "missing": profile.missing,
            "lowest": [each.lowest for each in profile.bins],
            "highest": [each.highest for each in profile.bins],
            "shares": [each.share for each in profile.bins],
            "new_categories": profile.new,
        }


def _first_positives(fit: AnyFit) -> Iterator[Row]:
    if isinstance(fit, EnsembleFit) and fit.first_positive is not None:
        yield {"code": fit.first_positive}


_OF_MODEL: dict[str, Callable[[AnyFit], Iterator[Row]]] = {
    "models": _models,
    "features": _features,
    "levels": _levels,
    "costs": _costs,
    "predictors": _predictors,
    "history": _history,
    "bands": _bands,
    "quantiles": _quantiles,
    "exposures": _exposures,
    "profiles": _profiles,
    "first_positives": _first_positives,
    "links": derived.link_rows,
    "link_columns": derived.link_column_rows,
    "derivations": derived.derivation_rows,
}

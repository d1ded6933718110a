"""The stored tables, and their typed columns. docs/stored-format.md explains them."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any, Literal

TARGET_ID = -1  # the `feature_id` under which the classes stand among the levels
EXPOSURE_ID = -2  # and that of an exposure among the derivations

Row = dict[str, Any]
Type = Literal["text", "integer", "double", "boolean"]


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    is_key: bool = False  # one of those that identify a row within one model
    is_list: bool = False
    nullable: bool = False
    # Written for people and their queries. Loading never reads it, so it cannot be run.
    readable_only: bool = False


class Table:
    """Every table also has `model`, the model's name, as its first column."""

    def __init__(self, name: str, *fields: Field, is_optional: bool = False) -> None:
        self.name, self.stored_name, self.fields = name, f"sqltree_{name}", fields
        self.is_optional = is_optional  # without rows, it needs neither checksums nor to exist
        self.key = tuple(field.name for field in fields if field.is_key)
        self.loaded_fields = tuple(field for field in fields if not field.readable_only)


def json_row(row: Row) -> Row:
    """JSON has no infinity, the threshold of a split on being known, so it is written as text."""
    return {
        name: json.dumps(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
        for name, cell in row.items()
    }


_TREE_ID = Field("tree_id", "integer", is_key=True)
_NODE_ID = Field("node_id", "integer", is_key=True)

MODELS = Table(
    "models",
    Field("format_version", "integer"),
    Field("algorithm", "text"),
    Field("task", "text"),
    Field("target", "text"),
    Field("target_kind", "text"),
    Field("target_reading", "text"),
    Field("options", "text"),
    Field("n_rows", "integer"),
    Field("n_leaves", "integer"),
    Field("depth", "integer"),
    Field("pruning_measure", "text", nullable=True),
    Field("validated_measure", "text", nullable=True),
    Field("summary", "text", is_list=True),
)
FEATURES = Table(
    "features",
    Field("feature_id", "integer", is_key=True),
    Field("feature", "text"),
    Field("kind", "text"),
    Field("is_categorical", "boolean"),
    Field("importance", "double"),
    Field("reading", "text"),
)
LEVELS = Table(
    "levels",
    Field("feature_id", "integer", is_key=True),
    Field("feature", "text"),
    Field("code", "integer", is_key=True),
    Field("level", "text"),
    Field("value", "double", nullable=True),
)
NODES = Table(
    "nodes",
    _TREE_ID,
    _NODE_ID,
    Field("parent_id", "integer", nullable=True),
    Field("depth", "integer"),
    Field("is_leaf", "boolean"),
    Field("condition", "text", nullable=True, readable_only=True),
    Field("split_feature", "text", nullable=True),
    Field("gain", "double", nullable=True),
    Field("n", "double"),
    Field("weight", "double"),
    Field("impurity", "double"),
    Field("prediction", "text"),
    Field("probability", "double", nullable=True),
    Field("value", "double", nullable=True),
    Field("variance", "double", nullable=True),
    Field("manual", "boolean"),
    Field("branch", "integer", nullable=True),
    Field("feature", "text", nullable=True),
    Field("operator", "text", nullable=True),
    Field("threshold", "double", nullable=True),
    Field("categories", "text", is_list=True, nullable=True),
    Field("takes_missing", "boolean", nullable=True),
)
CLASSES = Table(
    "classes",
    _TREE_ID,
    _NODE_ID,
    Field("code", "integer", is_key=True),
    Field("class", "text"),
    Field("weight", "double"),
    Field("probability", "double"),
)
CANDIDATES = Table(
    "candidates",
    _TREE_ID,
    _NODE_ID,
    Field("rank", "integer", is_key=True),
    Field("feature", "text"),
    Field("split", "text", readable_only=True),
    Field("gain", "double"),
    Field("gain_ratio", "double", nullable=True),
)
RULES = Table(
    "rules",
    _TREE_ID,
    _NODE_ID,
    Field("rule", "text", readable_only=True),
    Field("prediction", "text"),
    Field("n", "double"),
    Field("support", "double"),
    Field("confidence", "double", nullable=True),
    Field("value", "double", nullable=True),
    Field("predicate", "text", readable_only=True),
)
SPLITS = Table(
    "splits",
    _TREE_ID,
    Field("stage", "text", is_key=True),
    _NODE_ID,
    Field("rank", "integer", is_key=True),
    Field("surrogate", "integer", is_key=True),
    Field("feature_id", "integer"),
    Field("feature", "text"),
    Field("threshold", "double", nullable=True),
    Field("reversed", "boolean"),
    Field("n_branches", "integer"),
    Field("level_codes", "integer", is_list=True),
    Field("level_branches", "integer", is_list=True),
    Field("missing", "text", nullable=True),
    Field("missing_branch", "integer", nullable=True),
    Field("saw_missing", "boolean", nullable=True),
    Field("manual", "boolean", nullable=True),
    Field("gain", "double", nullable=True),
    Field("gain_ratio", "double", nullable=True),
    Field("agreement", "double", nullable=True),
    Field("adjusted_agreement", "double", nullable=True),
)
COSTS = Table(
    "costs",
    Field("actual_code", "integer", is_key=True),
    Field("predicted_code", "integer", is_key=True),
    Field("actual", "text"),
    Field("predicted", "text"),
    Field("cost", "double"),
)
PRUNING = Table(
    "pruning",
    _TREE_ID,
    Field("step", "integer", is_key=True),
    Field("leaves", "integer"),
    Field("alpha", "double"),
    Field("cp", "double"),
    Field("error", "double"),
    Field("validated_error", "double", nullable=True),
    Field("standard_error", "double", nullable=True),
    Field("chosen", "boolean"),
)
GROWN_NODES = Table(
    "grown_nodes",
    _TREE_ID,
    _NODE_ID,
    Field("parent_id", "integer", nullable=True),
    Field("first_step", "integer", nullable=True),
    Field("n", "double"),
    Field("weight", "double"),
    Field("impurity", "double"),
    Field("class_weights", "double", is_list=True),
    Field("value", "double", nullable=True),
    Field("variance", "double", nullable=True),
)
PREDICTORS = Table(
    "predictors",
    Field("is_ensemble", "boolean"),
    Field("n_trees", "integer"),
    Field("combine", "text"),
    Field("link", "text"),
    Field("baseline", "double", is_list=True),
    Field("cutoff_code", "integer", nullable=True),
    Field("cutoff", "double", nullable=True),
    Field("oob", "text", nullable=True),
)
NODE_VALUES = Table(
    "node_values",
    _TREE_ID,
    Field("stage", "text", is_key=True),
    _NODE_ID,
    Field("outputs", "double", is_list=True),
    Field("mean", "double"),
)
HISTORY = Table(
    "history",
    Field("round", "integer", is_key=True),
    Field("measure", "text"),
    Field("training", "double", nullable=True),
    Field("validation", "double", nullable=True),
)
BANDS = Table(
    "bands",
    Field("band", "integer", is_key=True),
    Field("upper", "double"),
    Field("n", "double"),
)
QUANTILES = Table(
    "quantiles",
    Field("place", "integer", is_key=True),
    Field("quantile", "double"),
)
EXPOSURES = Table(
    "exposures",
    Field("exposure", "text"),
    Field("reading", "text"),
)
PROFILES = Table(
    "profiles",
    Field("feature_id", "integer", is_key=True),
    Field("feature", "text"),
    Field("n", "integer"),
    Field("missing", "double"),
    Field("lowest", "double", is_list=True),
    Field("highest", "double", is_list=True),
    Field("shares", "double", is_list=True),
    Field("new_categories", "double"),
)
MISSING_COUNTS = Table(
    "missing_counts",
    _TREE_ID,
    Field("stage", "text", is_key=True),
    _NODE_ID,
    Field("feature_id", "integer", is_key=True),
    Field("feature", "text"),
    Field("n", "double"),
    is_optional=True,
)
FIRST_POSITIVES = Table("first_positives", Field("code", "integer"), is_optional=True)
LINKS = Table(
    "links",
    Field("link_id", "integer", is_key=True),
    Field("related_table", "text"),
    Field("is_history", "boolean"),
    Field("delay", "double"),
    is_optional=True,
)
LINK_COLUMNS = Table(
    "link_columns",
    Field("link_id", "integer", is_key=True),
    Field("role", "text", is_key=True),
    Field("place", "integer", is_key=True),
    Field("side", "text", is_key=True),
    Field("column_name", "text"),
    Field("kind", "text"),
    Field("reading", "text"),
    Field("known_levels", "text", nullable=True),
    is_optional=True,
)
DERIVATIONS = Table(
    "derivations",
    Field("feature_id", "integer", is_key=True),
    Field("feature", "text"),
    Field("link_id", "integer"),
    Field("summary", "text"),
    Field("column_name", "text", nullable=True),
    Field("kind", "text", nullable=True),
    Field("reading", "text", nullable=True),
    Field("known_levels", "text", nullable=True),
    Field("share_of", "text", nullable=True),
    Field("look_back", "double", nullable=True),
    Field("unit", "double"),
    Field("places", "integer"),
    is_optional=True,
)
CHECKSUMS = Table(
    "checksums",
    Field("table_name", "text", is_key=True),
    Field("column_name", "text", is_key=True),
    Field("n_rows", "integer"),
    Field("checksum", "text"),
)
# Optional in every version. A release that does not know it leaves its rows behind when it
# replaces a model, so they count only while `checksum` is that of the model's checksums.
PROVENANCE = Table(
    "provenance",
    Field("item", "text", is_key=True),
    Field("value", "text"),
    Field("checksum", "text"),
)

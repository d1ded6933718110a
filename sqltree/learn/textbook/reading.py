"""The rows of the short query: the SQL of training's own reader, if it stands alone."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.core.columns import Column, Value, folded
from sqltree.core.errors import DataError, EngineError, UsageError
from sqltree.core.options import Options, Resources
from sqltree.data.dataset import Dataset, TrainingData
from sqltree.data.relations.declared import Related
from sqltree.data.sources import Files, Stored
from sqltree.data.sources.frames import FRAME
from sqltree.data.sources.given import as_paths
from sqltree.engines.base import Engine, Row
from sqltree.engines.connect import open_duckdb
from sqltree.sql import Sql, render


@dataclass(frozen=True)
class Node:
    """What textbook/node.sql is written from."""

    reader: Sql  # a query with `columns` as v0, v1, ...
    is_frame: bool
    columns: Sequence[Column]
    features: Sequence[Column]
    target: Column
    amounts: Sequence[str]  # the names of the weight and the frequency
    frequency: str | None
    class_factors: Sequence[tuple[Value, float]]

    @property
    def is_weighted(self) -> bool:
        return bool(self.amounts or self.class_factors)

    @property
    def alias(self) -> Mapping[str, Sql]:
        """For each role, a name that no column has."""
        taken = {folded(column.name) for column in self.columns if column is not self.target}

        def unused(name: str) -> Sql:
            return unused(f"{name}_") if name in taken else Sql(name)

        target = unused("label" if self.target.is_categorical else "y")
        taken.add(folded(self.target.name))
        return {"target": target, "weight": unused("weight"), "frequency": unused("frequency")}


def in_place(source: object) -> object:
    """The source, to be read where it lies whenever DuckDB can."""
    if isinstance(source, Related):
        raise UsageError(
            "The short query reads one flat table, not related ones. For the splits of a node, "
            "train on them and call model.splits; for the SQL of the features, to_sql(table=...)."
        )
    if isinstance(source, str | os.PathLike | list | tuple):
        source = Files(as_paths(source))
    if not isinstance(source, Files):
        return source
    if any("://" in os.fspath(path) for path in source.paths):
        raise UsageError("The short query reads local files, not URLs. Download the file first.")
    return replace(source, layout=replace(source.layout, in_place=True))


def node_of(
    source: object, table: Dataset, data: TrainingData, options: Options, factors: Sequence[float]
) -> Node:
    amounts = [table.weights(name) for name in (options.weight, options.frequency) if name]
    columns = list({c.name: c for c in (*amounts, *data.features, data.target)}.values())
    twin, count = Counter(folded(column.name) for column in columns).most_common(1)[0]
    if count > 1:
        raise DataError(
            f"The short query cannot tell the columns named {twin!r} apart, since SQL ignores "
            "case. Rename or exclude one of them."
        )
    return Node(
        reader=table.read(columns, where=options.where),
        is_frame=not isinstance(source, Files | Stored),
        columns=columns,
        features=data.features,
        target=data.target,
        amounts=[column.name for column in amounts],
        frequency=options.frequency,
        class_factors=list(zip(data.target.levels or (), factors, strict=False)),
    )


def require_duckdb(table: Dataset) -> None:
    if not table.engine.embedded:
        raise UsageError(
            f"The short query is DuckDB's, and {table.label} is on a server. "
            "Give its rows as a file or a frame."
        )


def summary(engine: Engine, node: Node) -> Row:
    stage, end = (
        render(f"learn/textbook/{name}", "duckdb", node=node) for name in ("node", "root")
    )
    return engine.run("learn/textbook/query", stages=[stage], end=end)[0]


def check_stands_alone(
    source: object, label: str, node: Node, expected: Row, resources: Resources
) -> None:
    """Call it once the source is closed, so that the reader's copies and views are gone."""
    if isinstance(source, Stored) and source.connection is not None:
        return
    refusal = DataError(
        f"A short query cannot read {label}, which sqltree must tidy or convert first. "
        "Save the table as Parquet or as a plain UTF-8 CSV file, and give that file itself."
    )
    try:
        with open_duckdb(None, resources) as engine:
            if node.is_frame:
                engine.register(source, FRAME)
            found = summary(engine, node)
    except EngineError as error:
        raise refusal from error
    if found != expected:
        raise refusal

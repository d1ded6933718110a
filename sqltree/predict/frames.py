"""Predictions as pandas objects in input order or, for a Spark frame, as another one."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sqltree.core.columns import Column
from sqltree.core.errors import UsageError
from sqltree.core.predictor import Predictor
from sqltree.core.scorecard import Card
from sqltree.core.values import labels, to_python
from sqltree.data.dataset import Dataset
from sqltree.data.sources import is_spark_frame, subjects_of
from sqltree.engines.base import Engine
from sqltree.predict.answers import with_columns
from sqltree.predict.arrays import Array, Batch, in_batches
from sqltree.predict.memory_rows import as_array, feature_arrays
from sqltree.predict.order import in_one_order
from sqltree.predict.output import spark_frame
from sqltree.predict.query import scored
from sqltree.sql import Sql, identifier


def predict(predictor: Predictor, source: Any) -> Any:
    if is_spark_frame(subjects_of(source)):
        return spark_frame(predictor, source)
    if predictor.quantiles:
        return _outputs(predictor, source, list(predictor.quantiles))
    predicted = _answers(predictor, source, Batch.predicted, ["predicted"])
    return as_predictions(predictor, predicted.ravel(), index_of(source))


def predict_proba(predictor: Predictor, source: Any) -> Any:
    if predictor.is_regression:
        raise UsageError("A regression model has no probabilities. Use predict.")
    if is_spark_frame(subjects_of(source)):
        return spark_frame(predictor, source, proba=True)
    return _outputs(predictor, source, labels(predictor.target))


def _outputs(predictor: Predictor, source: Any, headings: list[Any]) -> pd.DataFrame:
    names = [f"p{place}" for place in range(len(headings))]
    outputs = _answers(predictor, source, Batch.outputs, names)
    return pd.DataFrame(outputs, index_of(source), headings, dtype=float, copy=False)


def apply(predictor: Predictor, source: Any) -> Any:
    predictor = predictor.per_unit
    if is_spark_frame(subjects_of(source)):
        return spark_frame(predictor, source, node_id=True)
    node_ids = _answers(predictor, source, Batch.node_ids, ["node_id"]).ravel()
    return pd.Series(node_ids.astype(np.int64), index_of(source), name="node_id", copy=False)


def points(card: Card, source: Any) -> Any:
    if is_spark_frame(subjects_of(source)):
        return spark_frame(card.predictor, source, card=card)
    return predict(card.points_predictor, source).astype(np.int64).rename("points")


def index_of(source: Any) -> pd.Index[Any] | None:
    rows = subjects_of(source)
    return rows.index if isinstance(rows, pd.DataFrame) else None


def as_predictions(
    predictor: Predictor, predicted: Array, index: pd.Index[Any] | None = None
) -> pd.Series[Any]:
    """Class codes as labels in their own type; values as they are."""
    if predictor.is_regression:
        return pd.Series(predicted, index, dtype=float, name="prediction")
    classes = pd.Series(labels(predictor.target))
    chosen = classes.array.take(predicted.astype(np.intp, copy=False))
    return pd.Series(chosen, index, dtype=classes.dtype, name="prediction", copy=False)


def in_arrays(
    predictor: Predictor, source: Any, answer: Callable[[Batch], Array], keep: Sequence[str]
) -> tuple[Array, pd.DataFrame]:
    """An answer that only arrays can give, so that the features come here from any source.

    With it come the source's columns to `keep`, from the same reading.
    """
    if not keep:
        return _answers(predictor, source, answer, None), pd.DataFrame()
    with in_one_order(predictor, source) as dataset:
        names = list(dict.fromkeys(map(dataset.find, keep)))
        own = {f"i{dataset.names.index(name)}": name for name in names if name in dataset.names}
        derived = [_derived(predictor, dataset, n) for n in names if n not in dataset.names]
        answers, kept = _fetched(predictor, dataset, answer, list(own), derived)
        return answers, kept.set_axis([*own.values(), *(c.name for c in derived)], axis=1)[names]


def _derived(predictor: Predictor, dataset: Dataset, name: str) -> Column:
    """A feature of a related table, as the model reads it."""
    known = (feature.unranked for feature in predictor.features if feature.name == name)
    if column := next(known, None) or dataset.columns([name])[0]:
        return column
    raise UsageError(f"Column {name!r} cannot be kept, since it is nested.")


def _in_own_type(column: Column, values: pd.Series[Any]) -> pd.Series[Any]:
    if column.kind in ("date", "timestamp", "time"):
        return values.map(partial(to_python, column.kind), na_action="ignore")
    if column.kind == "integer" and not column.is_categorical:  # it was read as a double
        numbers = values.astype(float)
        is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
        return numbers.astype(np.int64) if is_whole else numbers
    return values.astype(float) if column.kind == "number" else values


def _answers(
    predictor: Predictor, source: Any, answer: Callable[[Batch], Array], names: list[str] | None
) -> Array:
    """By arrays, or as the columns `names` of a query: on a server, and for one tree in a file."""
    columns = feature_arrays(predictor.inputs, source)
    if columns is not None:
        exposure = columns[-1] if predictor.exposure else 1
        if np.all(np.isfinite(exposure) & (exposure > 0)):  # the engine reports a bad one
            return in_batches(predictor, columns, len(source), answer)
    with in_one_order(predictor, source) as dataset:
        engine = dataset.engine
        if names is None or (engine.embedded and not predictor.only_tree):
            return _fetched(predictor, dataset, answer)[0]
        frames = _frames(engine, scored(dataset, predictor), names)
        return np.concatenate([frame.to_numpy() for frame in frames])


def _fetched(
    predictor: Predictor,
    dataset: Dataset,
    answer: Callable[[Batch], Array],
    inputs: Sequence[str] = (),
    derived: Sequence[Column] = (),
) -> tuple[Array, pd.DataFrame]:
    needed = predictor.inputs
    names = [f"v{place}" for place in range(len(needed) + len(derived))]
    rows, answers, kept = dataset.read([*needed, *derived], with_inputs=bool(inputs)), [], []
    shown = dict(zip(names[len(needed) :], derived, strict=True))
    with closing(_frames(dataset.engine, rows, [*names, *inputs] or ["present"])) as frames:
        for frame in frames:
            columns = [as_array(column, frame[f"v{place}"]) for place, column in enumerate(needed)]
            answers.append(in_batches(predictor, columns, len(frame), answer))
            typed = {slot: _in_own_type(column, frame[slot]) for slot, column in shown.items()}
            kept.append(pd.DataFrame({**{slot: frame[slot] for slot in inputs}, **typed}))
    return np.concatenate(answers), pd.concat(kept, ignore_index=True)


def _frames(engine: Engine, query: Sql, names: Sequence[str]) -> Generator[pd.DataFrame]:
    """The named columns of a query's rows, in one frame or more."""
    kept = [identifier(name, engine.dialect) for name in names]
    return engine.frames(with_columns(engine.dialect, query, {}, kept), names)

"""Opens a source for predictions that come apart from its rows, and so need one order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb

from sqltree.core.errors import UsageError, notice
from sqltree.core.options import Resources
from sqltree.core.predictor import Predictor
from sqltree.data.dataset import Dataset
from sqltree.data.sources import Stored, subjects_of
from sqltree.engines.duckdb import on_one_thread, relation_origin
from sqltree.engines.duckdb_settings import tuned
from sqltree.predict.query import opened_for


@contextmanager
def in_one_order(predictor: Predictor, source: Any) -> Iterator[Dataset]:
    """Several threads give the rows of a join or a grouping in another order each time."""
    rows = subjects_of(source)
    is_relation = isinstance(rows, duckdb.DuckDBPyRelation)
    with ExitStack() as stack:
        if is_relation and not relation_origin(rows, "").has_order:
            notice(
                "The relation's rows have no fixed order, so they are scored as one thread gives "
                "them. To match the predictions to rows that you fetch, sort it or use predict_to."
            )
            stack.enter_context(on_one_thread(rows))  # its rows are copied on opening
        dataset = stack.enter_context(opened_for(predictor, source))
        if not (is_relation or dataset.origin.has_order):
            if not ((local := dataset.engine.embedded) and isinstance(rows, Stored)):
                raise UsageError(
                    f"The rows of {dataset.label} have no fixed order, so their predictions could "
                    "not be matched to them. Sort or collect the rows, or use predict_to."
                )
            stack.enter_context(tuned(local, Resources(threads=1)))
        yield dataset

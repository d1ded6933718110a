"""From a master, a session or a frame to an open engine.

Each kind of session is imported when it is met, since each has libraries that the other lacks.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from pyspark.sql import SparkSession

from sqltree.core.errors import UsageError, notice
from sqltree.core.options import Resources
from sqltree.engines.spark.engine import SparkEngine
from sqltree.engines.spark.errors import plain_errors
from sqltree.sql import Sql


def session(master: str) -> Any:
    """The session for `--spark MASTER`."""
    if master.startswith("sc:"):
        from sqltree.engines.spark.remote import session_at

        return session_at(master)
    from sqltree.engines.spark.classic import session_on

    return session_on(master)


def read_parquet(master: str, paths: Sequence[str]) -> Any:
    with plain_errors():
        return session(master).read.parquet(*paths)


@contextmanager
def open_spark(spark: object, resources: Resources) -> Iterator[SparkEngine]:
    with closing(_engine(spark, resources)) as engine, engine.tuned():
        yield engine


@contextmanager
def open_spark_frames(
    frames: Sequence[Any], resources: Resources
) -> Iterator[tuple[SparkEngine, list[tuple[Sql, list[str]]]]]:
    """The frames' engine, and for each a query for its rows and its own names for their columns."""
    with closing(_engine(frames[0].sparkSession, resources)) as engine:
        # Spark Connect reads a frame's SQL only now, so the caller's settings must still hold.
        with plain_errors():
            if any(frame.isStreaming for frame in frames):
                raise UsageError(
                    "A streaming frame has no end. Give each batch, with foreachBatch."
                )
            views = [(engine.register(frame), frame.columns) for frame in frames]
        with engine.tuned():
            yield engine, [(engine.render("engine/table", parts=[v]), names) for v, names in views]


def _engine(spark: Any, resources: Resources) -> SparkEngine:
    if resources.memory_limit or resources.threads:
        notice("A Spark session sets its own resources, so threads and memory_limit are unused.")
    if isinstance(spark, SparkSession):
        from sqltree.engines.spark.classic import ClassicEngine

        return ClassicEngine(spark)
    if type(spark).__name__ != "SparkSession":
        raise UsageError(f"A Spark {type(spark).__name__} is no database. Give its SparkSession.")
    from sqltree.engines.spark.remote import RemoteEngine

    return RemoteEngine(spark)

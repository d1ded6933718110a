"""Spark SQL through pyspark, on a session with its own driver or through Spark Connect."""

from sqltree.core.errors import missing_library

try:
    from sqltree.engines.spark.engine import SparkEngine
except ImportError:
    raise missing_library("pyspark", "Spark") from None

from sqltree.engines.spark.opening import open_spark, open_spark_frames, read_parquet, session

__all__ = ["SparkEngine", "open_spark", "open_spark_frames", "read_parquet", "session"]

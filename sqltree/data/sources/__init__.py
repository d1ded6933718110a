"""Finding and opening what a user gives as data."""

from sqltree.data.relations.declared import Related, history, lookup, related
from sqltree.data.sources.given import Files, Stored, csv, query, table
from sqltree.data.sources.homes import is_spark_frame, subjects_of
from sqltree.data.sources.opening import open_source

__all__ = [
    "Files",
    "Related",
    "Stored",
    "csv",
    "history",
    "is_spark_frame",
    "lookup",
    "open_source",
    "query",
    "related",
    "subjects_of",
    "table",
]

"""Opens any source in the engine where it lives."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, EngineError, UsageError
from sqltree.core.options import Resources
from sqltree.data.dataset import Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.dataset import RelatedDataset
from sqltree.data.relations.declared import Related
from sqltree.data.relations.links import columns_in, needed_tables
from sqltree.data.sources.file_queries import with_files_opened
from sqltree.data.sources.files import open_files
from sqltree.data.sources.formats import naming_undecodable
from sqltree.data.sources.frames import open_frame
from sqltree.data.sources.given import Files, Stored, as_paths
from sqltree.data.sources.lakes import checked
from sqltree.engines.base import Engine
from sqltree.engines.connect import DEFAULT_RESOURCES, comes_from, open_engine
from sqltree.sql import Sql, capabilities
from sqltree.system.files import scratch_folder
from sqltree.system.origin import Origin


@contextmanager
def open_source(
    source: object,
    resources: Resources = DEFAULT_RESOURCES,
    *,
    expected: Sequence[Column] | None = None,
) -> Iterator[Dataset]:
    """Open any source in the engine where it lives. `expected` are a model's columns."""
    with ExitStack() as stack:
        if not isinstance(source, Related):
            yield _Opener([source], resources, stack).open(0, expected or ())
            return
        tables = needed_tables(source, expected)
        opener = _Opener([source.source, *(t.source for t in tables.values())], resources, stack)
        subjects = opener.open(0, columns_in(None, expected or ()))
        parts = {
            name: opener.open(place, columns_in(name, expected or ()), f"table {name!r}")
            for place, name in enumerate(tables, 1)
        }
        yield RelatedDataset(replace(source, tables=tables), subjects, parts, expected)


class _Opener:
    """Opens sources on the one engine that they share, until `stack` is closed."""

    def __init__(self, sources: Sequence[object], resources: Resources, stack: ExitStack) -> None:
        self._sources = [
            Files(as_paths(s)) if isinstance(s, str | os.PathLike | list | tuple) else s
            for s in sources
        ]
        self._enter = stack.enter_context
        self._frames: dict[int, tuple[Sql, list[str]]] = {}
        self._engine: Engine
        home, *others = map(_home, self._sources)
        if any(other is not home and other != home for other in others):
            raise UsageError(
                "Related tables must all be on one engine: files and frames, or tables, queries "
                "and frames of one connection. Copy the smaller ones to where the others are."
            )
        frames = {place: s for place, s in enumerate(self._sources) if is_spark_frame(s)}
        if frames:
            from sqltree.engines.spark import open_spark_frames

            self._engine, registered = self._enter(open_spark_frames([*frames.values()], resources))
            self._frames = dict(zip(frames, registered, strict=True))
        else:
            self._engine = self._enter(open_engine(home, resources))
        self._must_hold_state = home is not None and len(frames) < len(sources)

    def open(self, place: int, expected: Sequence[Column], name: str = "") -> FlatDataset:
        """`name` is for a source that has no label of its own."""
        source, engine, enter = self._sources[place], self._engine, self._enter
        if place in self._frames:
            rows, names = self._frames[place]
            origin = checked(engine.origin(rows, name or "the Spark frame"))
            dataset = FlatDataset(engine, rows, origin, names=names, expected=expected)
        elif isinstance(source, Stored) and _home(source) is not None:
            dataset = _open_stored(engine, source, expected, name)
        elif not (local := engine.embedded):
            raise AssertionError("Files and frames are opened in DuckDB.")
        elif isinstance(source, Stored):
            text, opened = source.text, list[Origin]()
            if source.is_query:
                text, opened = with_files_opened(local, text, enter(scratch_folder()))
            dataset = _open_stored(local, replace(source, text=text), expected, name, *opened)
            enter(naming_undecodable(dataset))
        elif isinstance(source, Files):
            dataset = open_files(local, source, enter(scratch_folder()), expected)
            enter(naming_undecodable(dataset))
        else:
            dataset = open_frame(local, source, expected, name)
        if self._must_hold_state and place == len(self._sources) - 1:
            enter(engine.one_state())
        dataset.check_files = checked
        return dataset


def _home(source: Any) -> object:
    """The database that holds a source; None for the embedded DuckDB."""
    if is_spark_frame(source):
        return source.sparkSession
    connection = source.connection if isinstance(source, Stored) else None
    return os.fspath(connection) if isinstance(connection, os.PathLike) else connection


def is_spark_frame(source: object) -> bool:
    return comes_from(source, "pyspark") and hasattr(type(source), "sparkSession")


def _open_stored(
    engine: Engine, source: Stored, expected: Sequence[Column], name: str, *own: Origin
) -> FlatDataset:
    label = (name or "the query") if source.is_query else f"table {source.text}"
    rows = engine.callers_sql(source.select) if source.is_query else _rows_of_table(engine, source)
    try:
        # Nested, anything but one SELECT fails to parse, so no other statement is ever run.
        engine.describe(engine.render("engine/first", rows=rows, count=0))
        dataset = FlatDataset(engine, rows, Origin(label), expected=expected)
    except EngineError as error:
        raise DataError(f"Cannot read {label}: {error}") from None
    dataset.origin = checked(engine.origin(rows, label)).including(own)
    dataset.slow_to_scan = source.is_query  # each run of it may give other rows
    return dataset


def _rows_of_table(engine: Engine, source: Stored) -> Sql:
    rows = engine.render("engine/table", parts=source.name_parts(engine.dialect))
    if capabilities(engine.dialect).unquoted_case == "lower" and source.text != source.text.lower():
        try:
            engine.describe(rows)
        except EngineError:  # a table made as Loans is called loans there
            parts = source.name_parts(engine.dialect, lowered=True)
            return engine.render("engine/table", parts=parts)
    return rows

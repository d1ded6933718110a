"""Opens any source in the engine where it lives."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, EngineError, SqltreeError, UsageError
from sqltree.core.options import Resources
from sqltree.data.dataset import Dataset
from sqltree.data.flat import FlatDataset
from sqltree.data.relations.declared import Related, Table
from sqltree.data.relations.for_model import ForModel
from sqltree.data.relations.for_training import ForTraining
from sqltree.data.relations.links import by_known_names, columns_in
from sqltree.data.sources.file_queries import with_files_opened
from sqltree.data.sources.files import open_files
from sqltree.data.sources.formats import naming_undecodable
from sqltree.data.sources.frames import open_frame
from sqltree.data.sources.given import Files, Stored, as_paths
from sqltree.data.sources.homes import home_of, is_spark_frame, parts_of
from sqltree.data.sources.lakes import checked
from sqltree.engines.base import Engine
from sqltree.engines.connect import DEFAULT_RESOURCES, open_engine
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
        if isinstance(source, Table):
            raise UsageError(
                "A lookup or history is no source on its own. Give it a name in "
                "sqltree.related(source, name=...)."
            )
        opener = _Opener(source, resources, stack)
        if not isinstance(source, Related):
            dataset = opener.open(0, expected or ())
            opener.hold_state()
            yield dataset
            return
        source = replace(source, tables=by_known_names(source, expected))
        subjects = opener.open(0, columns_in(None, expected or ()))
        tables, failures = dict[str, FlatDataset](), dict[str, SqltreeError]()
        for place, name in enumerate(source.tables, 1):
            try:
                tables[name] = opener.open(place, columns_in(name, expected or ()), name)
            except SqltreeError as error:
                if expected is None:
                    raise
                failures[name] = error
        opener.hold_state()
        if expected is None:
            yield ForTraining(source, subjects, tables)
        else:
            yield ForModel(source, subjects, tables, expected, failures)


class _Opener:
    """Opens a source's parts on the one engine that they share, until `stack` is closed."""

    def __init__(self, source: object, resources: Resources, stack: ExitStack) -> None:
        self._parts = [
            Files(as_paths(part)) if isinstance(part, str | os.PathLike | list | tuple) else part
            for part in parts_of(source)
        ]
        self._enter = stack.enter_context
        self._frames: dict[int, tuple[Sql, list[str]]] = {}
        self._engine: Engine
        self._home = home_of(source)
        frames = {place: part for place, part in enumerate(self._parts) if is_spark_frame(part)}
        if frames:
            from sqltree.engines.spark import open_spark_frames

            self._engine, registered = self._enter(open_spark_frames([*frames.values()], resources))
            self._frames = dict(zip(frames, registered, strict=True))
        else:
            self._engine = self._enter(open_engine(self._home, resources))

    def open(self, place: int, expected: Sequence[Column], table: str = "") -> FlatDataset:
        """The name of a related `table` labels a part that has no label of its own."""
        source, engine, enter = self._parts[place], self._engine, self._enter
        name = table and f"table {table!r}"
        if place in self._frames:
            rows, names = self._frames[place]
            origin = checked(engine.origin(rows, name or "the Spark frame"))
            dataset = FlatDataset(engine, rows, origin, names=names, expected=expected)
        elif isinstance(source, Stored) and source.connection is not None:
            dataset = _open_stored(engine, source, expected, name)
        elif not (local := engine.embedded):
            raise AssertionError("Files and frames are opened in DuckDB.")
        elif isinstance(source, Stored):
            text, opened = source.text, list[Origin]()
            if source.is_query:
                text, opened = with_files_opened(local, text, enter(scratch_folder()), place)
            dataset = _open_stored(local, replace(source, text=text), expected, name, *opened)
            enter(naming_undecodable(dataset))
        elif isinstance(source, Files):
            dataset = open_files(local, source, enter(scratch_folder()), expected)
            enter(naming_undecodable(dataset))
        else:
            # On the caller's connection, a frame's usual name might hide one of their tables.
            own = "" if self._home is None else "the frame"
            dataset = open_frame(local, source, expected, name or own)
        dataset.check_files = checked
        return dataset

    def hold_state(self) -> None:
        """From now on, others' changes to the database are not seen."""
        if self._home is not None:
            self._enter(self._engine.one_state())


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
    parts, lowered = (source.name_parts(engine.dialect, lowered=low) for low in (False, True))
    folds = capabilities(engine.dialect).unquoted_case == "lower" and parts != lowered
    if folds and not engine.has_table(parts):  # a table made as Loans is called loans there
        parts = lowered
    return engine.render("engine/table", parts=parts)

"""Streams the input columns and their predictions to a file, a table or standard output."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, get_args

from sqltree.core.columns import folded
from sqltree.core.errors import SqltreeError, UsageError, notice
from sqltree.core.option_types import one_or_many
from sqltree.core.options import Resources
from sqltree.core.predictor import Predictor
from sqltree.core.quantiles import prediction_names
from sqltree.core.scorecard import Card
from sqltree.core.tree import freeze, thaw
from sqltree.core.values import as_text
from sqltree.data.dataset import Dataset
from sqltree.data.sources import Stored
from sqltree.data.sources.homes import home_of, is_same_database, on_connection, parts_of
from sqltree.data.sources.paths import as_literal_path
from sqltree.engines.connect import open_duckdb, open_engine
from sqltree.predict.answers import with_columns
from sqltree.predict.exported import typed_labels
from sqltree.predict.formula_cells import write_watched
from sqltree.predict.points import POINTS
from sqltree.predict.query import opened_for, scored
from sqltree.predict.relay import relayed, streamed
from sqltree.predict.tables import IfExists, OutputTable
from sqltree.sql import Sql, identifier
from sqltree.sql.rendering import Macros
from sqltree.system.files import scratch_folder, whole_or_absent
from sqltree.system.origin import Origin

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t", ".parquet": None}
_OPEN_FILES = Path("/dev/fd")


def predict_to(
    predictor: Predictor,
    source: Any,
    output: Any,
    resources: Resources,
    *,
    proba: bool,
    leaf: bool,
    keep: str | Iterable[str] | None,
    view: bool,
    if_exists: IfExists | None,
    escape_formulas: bool,
    card: Card | None,
) -> None:
    if if_exists not in (None, *get_args(IfExists)):
        raise UsageError(f"if_exists must be 'fail', 'append' or 'replace', not {if_exists!r}.")
    if leaf and not predictor.only_tree:
        raise UsageError("A row has a leaf in each tree of an ensemble. Drop leaf.")
    kept = None if keep is None else list(one_or_many(keep))
    query_for = partial(
        with_predictions, predictor=predictor, proba=proba, leaf=leaf, keep=kept, card=card
    )
    is_table = isinstance(output, Stored) and not output.is_query
    if if_exists == "append" and (view or not is_table):
        raise UsageError(
            "Only a table can be appended to. Give sqltree.table(name, connection) without view, "
            "or write a file for each run."
        )
    if is_table:
        _to_table(predictor, source, output, query_for, view, if_exists or "fail", resources)
        return
    if view:
        raise UsageError("view=True needs sqltree.table(name, connection) as the output.")
    is_open = hasattr(output, "write")
    suffix = ".csv" if is_open else _suffix(output)
    is_lent = home_of(source) is not None
    exists = not is_open and Path(output).expanduser().is_file()
    if exists and if_exists == "fail":
        raise UsageError(f"{output} already exists. Give if_exists='replace', or another name.")
    with opened_for(predictor, source, resources) as dataset:
        origin, query = dataset.origin, query_for(dataset)
        if origin.hides_files and exists and _is_earlier_output(output, _inputs(dataset, kept)):
            origin = replace(origin, hides_files=False)
        streams = not is_lent and bool(origin.files or origin.tables)
        with (_path_into if is_open else whole_or_absent)(output, origin) as path:
            _copy(dataset, query, path, suffix, resources, escape_formulas, streams)


def _is_earlier_output(output: Any, inputs: list[str]) -> bool:
    """Whether it has the source's columns and then a prediction, which an input would lack."""
    with suppress(SqltreeError), open_duckdb(None) as local:
        path, delimiter = as_literal_path(Path(output).expanduser()), _DELIMITERS[_suffix(output)]
        found = local.describe(local.render("predict/written", path=path, delimiter=delimiter))
        names, width = [name for name, _ in found], len(inputs)
        return names[:width] == inputs and "".join(names[width:]).startswith("prediction")
    return False


def spark_frame(
    predictor: Predictor,
    frame: Any,
    *,
    proba: bool = False,
    node_id: bool = False,
    card: Card | None = None,
) -> Any:
    """The frame with the columns that `with_predictions` adds. Its rows are scored when used."""
    with opened_for(predictor, frame) as dataset:
        query = with_predictions(
            dataset, predictor, proba, node_id, not (node_id or card), card=card
        )
        return dataset.engine.frame(query)


def with_predictions(
    dataset: Dataset,
    predictor: Predictor,
    proba: bool,
    leaf: bool,
    prediction: bool = True,
    keep: Sequence[str] | None = None,
    card: Card | None = None,
) -> Sql:
    """The input columns, and any of `prediction`, `probability_LABEL`, `node_id` and `points`."""
    if proba and predictor.is_regression:
        raise UsageError("A regression model has no probabilities. Drop proba.")
    dialect, target = dataset.engine.dialect, predictor.target
    name, added = partial(identifier, dialect=dialect), []
    if prediction and predictor.quantiles:
        added = [(own, name(f"p{at}")) for at, own in enumerate(prediction_names(predictor))]
    elif prediction:
        value, labels = name("predicted"), typed_labels(target, dialect)
        if labels:
            value = Macros("predict/expressions", dialect).matching(value, enumerate(labels))
        added = [("prediction", value)]
    for code, level in enumerate(target.levels or () if proba else ()):
        added.append((f"probability_{as_text(target.kind, level)}", name(f"p{code}")))
    added += [("node_id", name("node_id"))] * leaf + [("points", POINTS)] * bool(card)
    columns = {own: name(f"i{dataset.names.index(own)}") for own in _inputs(dataset, keep)}
    for wanted, value in added:
        columns[_unused_name(wanted, columns)] = value
    predictor = predictor if proba or leaf else _for_labels(predictor)
    rows = scored(dataset, predictor, with_inputs=True, card=card)
    return with_columns(dialect, rows, columns, kept=[])


def _inputs(dataset: Dataset, keep: Sequence[str] | None) -> list[str]:
    names = list(dataset.names if keep is None else dict.fromkeys(map(dataset.find, keep)))
    if derived := [name for name in names if keep and name not in dataset.names]:
        raise UsageError(
            f"keep takes the rows' own columns, and {derived[0]!r} comes from a related table. To "
            "see it, give it as keep to explain."
        )
    return names


def _for_labels(predictor: Predictor) -> Predictor:
    """The same labels by fewer tests: a fifth less time for a rare class. Its nodes differ."""
    tree = predictor.only_tree
    if tree is None or tree.is_regression or tree.spreads:
        return predictor
    drafts = thaw(tree.nodes)
    for node_id in reversed(range(len(drafts))):
        label = tree.predicted_class(node_id)
        children = tree.nodes[node_id].children
        if all(not drafts[c].children and tree.predicted_class(c) == label for c in children):
            drafts[node_id].make_leaf()
    return Predictor.averaging([replace(tree, nodes=freeze(drafts[0]))])


def _unused_name(name: str, others: Iterable[str]) -> str:
    taken, free, serial = set(map(folded, others)), name, 0
    while folded(free) in taken:
        serial += 1
        free = f"{name}_{serial}"
    if serial:
        notice(f"There is already a column {name!r}, so the new one is called {free!r}.")
    return free


def _to_table(
    predictor: Predictor,
    source: Any,
    output: Stored,
    query_for: Callable[[Dataset], Sql],
    view: bool,
    if_exists: IfExists,
    resources: Resources,
) -> None:
    home = home_of(source)
    if home is None or not is_same_database(home, output.connection):
        raise UsageError(
            "A table of predictions is made in the source's own database. Give the source as "
            "sqltree.table or sqltree.query on the same connection, or write a file."
        )
    if view and not all(isinstance(part, Stored) for part in parts_of(source)):
        raise UsageError("A view cannot read a frame or its files. Give the source as a table.")
    with open_engine(output.connection, resources, write=True) as engine:
        if engine.embedded:  # a source's own file would be opened read-only
            source = on_connection(source, engine.embedded.connection)
        with opened_for(predictor, source) as dataset:
            OutputTable(dataset.engine, output, view).write(query_for(dataset), if_exists)


def _suffix(output: object) -> str:
    name = Path(output).name.lower() if isinstance(output, str | os.PathLike) else ""
    for suffix in _DELIMITERS:
        if name.endswith(suffix):
            return suffix
    raise UsageError(
        f"Cannot write predictions to {str(output)!r}. "
        f"Give a file that ends in one of: {', '.join(_DELIMITERS)}."
    )


def _copy(
    dataset: Dataset,
    query: Sql,
    path: Path,
    suffix: str,
    resources: Resources,
    escape: bool,
    streams: bool,
) -> None:
    delimiter, gzip = _DELIMITERS[suffix], suffix.endswith(".gz")
    with ExitStack() as stack:
        if (engine := dataset.engine.embedded) is None:
            local = relayed(dataset.engine, query, resources, for_text=delimiter is not None)
            (engine, query), streams = stack.enter_context(local), False

        def write(rows: Sql) -> None:
            same = nullcontext((engine, rows))
            with streamed(engine, rows, resources) if streams else same as (writer, rows):
                writer.run(
                    "predict/copy", query=rows, path=str(path), delimiter=delimiter, gzip=gzip
                )

        if delimiter is None:
            write(query)
        else:
            write_watched(write, engine, query, escape)


@contextmanager
def _path_into(stream: IO[Any], origin: Origin) -> Iterator[Path]:
    """A path for the engine to write, whose bytes go to `stream`: a pipe, where there are any."""
    with suppress(AttributeError, OSError):  # it need not be a file
        if origin.reads(os.fstat(stream.fileno())):
            raise UsageError("The output is open on a file that is an input. Choose another name.")
    if not _OPEN_FILES.is_dir():
        with scratch_folder() as folder:
            yield (path := folder / "predictions.csv")
            _pour(path, stream)
        return
    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool:
        pumping = pool.submit(_pour, reading, stream)
        try:
            yield _OPEN_FILES / str(writing)
        finally:
            os.close(writing)
            pumping.result()  # a closed stream is the cause of whatever the engine then raised


def _pour(file: Path | int, stream: IO[Any]) -> None:
    with open(file, "rb") as written:
        is_text = isinstance(stream, io.TextIOBase)
        content = io.TextIOWrapper(written, "utf-8", newline="") if is_text else written
        shutil.copyfileobj(content, stream)

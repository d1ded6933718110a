"""The flags that several commands share: where the rows are, where the model is, and resources."""

from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sqltree
from sqltree import store
from sqltree.cli.declaring import OptionFlags, flag, option_flag
from sqltree.cli.relating import typed_tables
from sqltree.core.decisions import with_positive
from sqltree.core.declared_options import OPTIONS, RESOURCES, options_of
from sqltree.core.errors import UsageError
from sqltree.core.options import Resources
from sqltree.core.scorecard import require_points, with_scale
from sqltree.ensemble import Ensemble
from sqltree.model import Model
from sqltree.scorecards import Scorecard

_CSV = "Reading CSV and Excel"
_SERVER = "Reading from a database or Spark"
_RELATED = "Related tables"
_MODEL = "Stored model"

Database = Annotated[
    str, flag(_MODEL, "FILE|URL", "The DuckDB file or PostgreSQL URL that holds the models.")
]
NodeId = Annotated[int, flag(None, "ID", "The node, by the number that `show` prints.")]
ShownDepth = Annotated[int | None, flag(None, "N", "Show only this many levels.")]
if TYPE_CHECKING:
    Where = str | None
    Positive = str | None
else:
    Where, Positive = option_flag("where"), option_flag("positive")


@dataclass(frozen=True)
class _CsvFlags:
    """By the names that `sqltree.csv` gives them."""

    delimiter: Annotated[
        str | None, flag(_CSV, "CHAR", "What separates cells; write tab for a tab.")
    ] = None
    encoding: Annotated[str | None, flag(_CSV, "NAME", "Such as cp1252 or utf-16.")] = None
    header: Annotated[bool | None, flag(_CSV, None, "Whether the first row holds names.")] = None
    skip: Annotated[int | None, flag(_CSV, "N", "Lines to skip at the top.")] = None
    header_rows: Annotated[int | None, flag(_CSV, "N", "Rows of names, units and the like.")] = None
    decimal: Annotated[str | None, flag(_CSV, "CHAR", "The decimal mark.")] = None
    thousands: Annotated[str | None, flag(_CSV, "CHAR", "The thousands separator.")] = None
    date_format: Annotated[str | None, flag(_CSV, "FORMAT", "Such as %d/%m/%Y.")] = None
    missing_value: Annotated[
        list[str] | None,
        flag(_CSV, "TEXT", "Text that means missing (repeat it).", "--missing-value"),
    ] = None
    sheet: Annotated[str | None, flag(_CSV, "NAME", "Which sheet of a workbook.")] = None


_CSV_SETTINGS = [
    "missing" if field.name == "missing_value" else field.name
    for field in fields(_CsvFlags)
    if field.name != "header"
]
_TIME = (
    "The column of each row's time. Only earlier events of a --history count, and in training "
    "the latest rows are held out."
)
_LOOKUP = (
    "A table with one row for a key, as NAME=SOURCE,on=KEY. Repeat it. For a stored model, "
    "NAME=SOURCE is enough."
)
_HISTORY = (
    "A table of events, as NAME=SOURCE,on=KEY,time=COLUMN. Repeat it. After further commas: "
    "windows=7d+90d, delay=1d or columns=a+b. Write on=OURS:THEIRS if the names differ."
)


@dataclass(frozen=True)
class Data(_CsvFlags):
    """Where the rows are, and how to read them."""

    _holds_out = False

    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE", help="Files, folders, globs or URLs: Parquet, CSV and more."
        ),
    ] = None
    connect: Annotated[
        str | None, flag(_SERVER, "FILE|URL", "A DuckDB file or a PostgreSQL URL.")
    ] = None
    table: Annotated[str | None, flag(_SERVER, "NAME", "Read this table or view there.")] = None
    query: Annotated[
        str | None,
        flag(_SERVER, "SQL", "Read this query's rows there, or from the files it names."),
    ] = None
    spark: Annotated[
        str | None,
        flag(_SERVER, "MASTER", "Read Parquet or a table through Spark, or sc://HOST:PORT."),
    ] = None
    time: Annotated[str | None, flag(_RELATED, "COLUMN", _TIME)] = None
    lookup: Annotated[list[str] | None, flag(_RELATED, "SPEC", _LOOKUP)] = None
    history: Annotated[list[str] | None, flag(_RELATED, "SPEC", _HISTORY)] = None

    @property
    def is_related(self) -> bool:
        return bool(self.lookup or self.history)

    def source(self) -> Any:
        source = self.optional_source()
        if source is None:
            raise UsageError("No data was given. Name a file, or give --connect and --table.")
        return source

    def optional_source(self) -> Any:
        self._check()
        if self.table is not None:
            return self._related(sqltree.table(self.table, self.connection()))
        if self.query is not None:
            return self._related(sqltree.query(self.query, self.connection()))
        return self.files(self.paths) if self.paths else None

    def files(self, paths: list[str]) -> Any:
        return self._related(self._files(paths, {}))

    def _related(self, source: object) -> Any:
        tables = typed_tables(self.lookup, self.history, _CSV_SETTINGS)
        declared = {table.name: table.declared(self._beside) for table in tables}
        return sqltree.related(source, time=self.time, **declared) if tables else source

    def _beside(self, name: str, reading: dict[str, Any]) -> Any:
        """A related table is a file where the rows come from files, and else a table there."""
        if self.paths or self.connection() is None:
            if reading and self.spark is not None:
                raise UsageError(f"Spark reads {name} as Parquet. Drop {next(iter(reading))}.")
            return self._files([name], reading)
        if reading:
            raise UsageError(f"{name} is a table, not a CSV file. Drop {next(iter(reading))}.")
        return sqltree.table(name, self.connection())

    def _files(self, paths: list[str], own: dict[str, Any]) -> Any:
        if self.spark is not None:
            return import_module("sqltree.engines.spark").read_parquet(self.spark, paths)
        paths = ["/dev/stdin" if path == "-" else path for path in paths]
        where = paths[0] if len(paths) == 1 else paths
        if not (reading := self._reading() | own):
            return where
        return replace(sqltree.csv(where, **reading), shares_options=self.is_related and not own)

    def connection(self) -> Any:
        if self.spark is None:
            return self.connect
        return import_module("sqltree.engines.spark").session(self.spark)

    def _reading(self) -> dict[str, Any]:
        given = {field.name: getattr(self, field.name) for field in fields(_CsvFlags)}
        given["missing"] = given.pop("missing_value") or None
        return {name: value for name, value in given.items() if value is not None}

    def _check(self) -> None:
        named = [self.table is not None, self.query is not None]
        if sum([*named, bool(self.paths)]) > 1:
            raise UsageError("Give only one source: files, --table or --query.")
        if self.connect is not None and self.spark is not None:
            raise UsageError("Give --connect or --spark, not both.")
        if self.connect is not None and not any(named):
            raise UsageError("--connect needs --table or --query to say which rows to read.")
        if self.table is not None and self.connect is None and self.spark is None:
            raise UsageError("--table needs a database. Give --connect FILE_OR_URL.")
        if self.is_related and not (any(named) or self.paths):
            raise UsageError("--lookup and --history need rows to relate to. Name a source too.")
        if self.time is not None and not (self.is_related or self._holds_out):
            raise UsageError("Here --time is only for related tables. Give --history, or drop it.")
        has_files = self.paths or (self.is_related and self.connect is None)
        if self._reading() and (self.spark is not None or not has_files):
            raise UsageError("The flags for reading CSV need a CSV file as the source. Drop them.")


class LearningData(Data):
    """For commands that have the option `time`, which shares its flag with related tables."""

    _holds_out = True


@dataclass(frozen=True)
class StoredModel:
    db: Database
    name: Annotated[
        str | None, flag(_MODEL, "NAME", "Which model; not needed where there is only one.")
    ] = None

    def model(self) -> Model | Ensemble:
        return sqltree.load(self.db, self.name)

    def tree(self) -> Model:
        return Model(store.load_tree(self.db, self.name))


@dataclass(frozen=True)
class Scaled(StoredModel):
    scale: Annotated[
        str | None, flag(_MODEL, "POINTS,ODDS,DOUBLING", "Another scale for a scorecard's points.")
    ] = None

    def model(self) -> Model | Ensemble:
        model = super().model()
        if self.scale is None:
            return model
        scale = OPTIONS["scale"].type.from_flag("scale", self.scale)
        return Scorecard(require_points(with_scale(model._fit, scale)).fit)


@dataclass(frozen=True)
class Shown(Scaled):
    positive: Positive = None
    tree_id: Annotated[
        int | None, flag(_MODEL, "N", "One tree of an ensemble, from 0.", "--tree")
    ] = None

    def shown(self) -> Model | Ensemble:
        """A tree or a scorecard speaks of `positive`. Other ensembles' methods must be given it."""
        model = self.model()
        if isinstance(model, Model):
            if self.tree_id is not None:
                raise UsageError("--tree picks from an ensemble, and this is one tree. Drop it.")
            return model.with_positive(self.positive)
        turned = type(model)(with_positive(model._fit, self.positive))
        if self.tree_id is None:
            return turned if isinstance(model, Scorecard) else model
        return turned.tree(self.tree_id)


class Limits(OptionFlags, options=["memory_limit", "threads"]):
    def resources(self) -> Resources:
        return Resources(**self.given())


class Running(OptionFlags, options=RESOURCES): ...


class Inspecting(OptionFlags, options=options_of("inspect")): ...


class Splitting(OptionFlags, options=options_of("splits")): ...


class Training(OptionFlags, options=options_of("train")): ...


def training_options(data: Data, flags: OptionFlags) -> dict[str, Any]:
    """The keyword arguments of training. A file to validate on is read as the source is."""
    options = flags.given()
    if data.is_related:
        options.pop("time", None)  # the source has it, and gives way to a folds column
    if isinstance(options.get("validation"), str):
        options["validation"] = data.files([options["validation"]])
    return options

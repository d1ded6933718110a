"""The commands that start from data: train, forest, boost, scorecard, compare and others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import sqltree
from sqltree import store
from sqltree.cli import terminal
from sqltree.cli.declaring import OptionFlags, flag
from sqltree.cli.flags import (
    Data,
    Inspecting,
    LearningData,
    Limits,
    Running,
    Splitting,
    StoredModel,
    Training,
    training_options,
)
from sqltree.cli.tabular import Format, print_frame
from sqltree.cli.using import print_model
from sqltree.core.declared_options import options_of
from sqltree.core.errors import UsageError

_STORING = "Storing the model"
_AT_NODE = "At a node of a stored model"

OptionalTarget = Annotated[str | None, flag(None, "COLUMN", "The column to predict.")]


@dataclass(frozen=True)
class NewModel:
    target: Annotated[str, flag(None, "COLUMN", "The column to predict.")]
    db: Annotated[
        str | None, flag(_STORING, "FILE|URL", "Store it in this DuckDB file or PostgreSQL URL.")
    ] = None
    name: Annotated[str | None, flag(_STORING, "NAME", "By default, the target's name.")] = None
    replace: Annotated[
        bool, flag(_STORING, None, "Overwrite a model of that name.", "--replace")
    ] = False

    def make(
        self, function: Callable[..., Any], flags: OptionFlags, data: LearningData, running: Running
    ) -> None:
        if self.db is None and (self.name is not None or self.replace):
            raise UsageError("--name and --replace say how to store the model. Give --db too.")
        options = training_options(data, flags) | running.given()
        name = self.target if self.name is None else self.name
        if self.db is not None:
            store.check_can_save(self.db, name, self.replace)
        model = function(data.source(), self.target, **options)
        if self.db is not None:
            model.save(self.db, name, self.replace)
        print_model(model._fit)
        if self.db is not None:
            terminal.tell(f"Stored as {name!r} in {self.db}.")


class Bagging(OptionFlags, options=options_of("forest")): ...


class Boosting(OptionFlags, options=options_of("boost")): ...


class Carding(OptionFlags, options=options_of("scorecard")): ...


def train(*, new: NewModel, training: Training, data: LearningData, running: Running) -> None:
    """Grow a tree, print it, and store it if --db is given.

    \b
    sqltree train penguins.csv --target species
    sqltree train 'loans/*.parquet' --target bad --db models.duckdb --name risk
    sqltree train loans.csv --target bad --max-depth 4 --cost yes no 10
    sqltree train --connect postgresql://db/bank --table loans --target bad
    sqltree train loans.csv --target bad --time day --history paid=paid.csv,on=id,time=day
    """
    new.make(sqltree.train, training, data, running)


def forest(*, new: NewModel, bagging: Bagging, data: LearningData, running: Running) -> None:
    """Grow a random forest, describe it, and store it if --db is given.

    \b
    sqltree forest loans.parquet --target bad --oob
    sqltree forest loans.parquet --target bad --trees 300 --db models.duckdb
    """
    new.make(sqltree.forest, bagging, data, running)


def boost(*, new: NewModel, boosting: Boosting, data: LearningData, running: Running) -> None:
    """Boost trees, describe the model, and store it if --db is given.

    \b
    sqltree boost loans.parquet --target bad --db models.duckdb
    sqltree boost 2025.parquet --target bad --validation 2026.parquet
    sqltree boost houses.csv --target price --quantile 0.9
    """
    new.make(sqltree.boost, boosting, data, running)


def scorecard(*, new: NewModel, carding: Carding, data: LearningData, running: Running) -> None:
    """Fit a scorecard, print it, and store it if --db is given.

    \b
    sqltree scorecard loans.csv --target bad --db models.duckdb
    sqltree scorecard loans.csv --target bad --steps 20 --monotonic income=-1
    sqltree scorecard policies.csv --target claims --exposure years
    """
    new.make(sqltree.scorecard, carding, data, running)


_OF_ANY_MODEL = (
    options_of("train") | options_of("forest") | options_of("boost") | options_of("scorecard")
)
_OF_NO_SCORE = ("oob", "scale")


class Comparing(
    OptionFlags, options=[name for name in _OF_ANY_MODEL if name not in _OF_NO_SCORE]
): ...


def compare(
    *,
    target: Annotated[str, flag(None, "COLUMN", "The column to predict.")],
    models: Annotated[
        list[str] | None,
        flag(None, "NAME", "constant, tree, scorecard, forest or boost. Repeat it.", "--model"),
    ] = None,
    format: Format = "text",
    comparing: Comparing,
    data: LearningData,
    running: Running,
) -> None:
    """Cross-validate a constant, the tuned tree, a scorecard and boosting on the same folds.

    Each model takes the flags that it has a use for. loss_se is the standard error of a model's
    difference from the best.

    \b
    sqltree compare loans.csv --target bad
    sqltree compare loans.csv --target bad --time issued --model tree --model forest
    """
    options = training_options(data, comparing) | running.given()
    frame = sqltree.compare(data.source(), target, models or None, **options)
    terminal.tell(frame.attrs["summary"])
    print_frame(frame.reset_index(), format)


def inspect(
    *,
    target: OptionalTarget = None,
    format: Format = "text",
    columns: Inspecting,
    data: Data,
    limits: Limits,
) -> None:
    """Show how each column is read, what it holds, and which would be left out.

    It warns of likely codes for missing, such as -999. With --target, it also scores each column
    on its own, and warns of one that gives the target away.

    \b
    sqltree inspect loans.csv --target bad
    """
    options = columns.given() | limits.given()
    frame = sqltree.inspect(data.source(), target, **options)
    if format == "text":
        frame["note"] = frame.pop("note")  # the widest column goes last
    print_frame(frame, format)


def splits(
    *,
    target: OptionalTarget = None,
    every: Annotated[
        bool, flag(None, None, "List all candidates, not each feature's best.", "--every")
    ] = False,
    sql: Annotated[
        bool, flag(None, None, "Print one short DuckDB query that gives the table.", "--sql")
    ] = False,
    format: Format = "text",
    db: Annotated[str | None, flag(_AT_NODE, "FILE|URL", "Where the model is stored.")] = None,
    name: Annotated[str | None, flag(_AT_NODE, "NAME", "Which model, if several.")] = None,
    node: Annotated[int | None, flag(_AT_NODE, "ID", "Which node; by default the root.")] = None,
    splitting: Splitting,
    data: Data,
    limits: Limits,
) -> None:
    """Rank the candidate splits by gain, gain ratio, Gini and error.

    \b
    sqltree splits weather.csv --target play --algorithm id3
    sqltree splits weather.csv --target play --where "outlook = 'sunny'" --sql
    sqltree splits loans.csv --db models.duckdb --node 4
    """
    options = splitting.given() | limits.given()
    if sql and db is not None:
        raise UsageError("--sql is written for data, not a model. Give --target and --where.")
    if sql and format != "text":
        raise UsageError("--sql prints a query, not a table. Drop --format.")
    if db is None:
        if target is None or node is not None or name is not None:
            raise UsageError("Give --target, or --db for the splits at a stored model's --node.")
        if sql:
            terminal.emit(sqltree.splits_sql(data.source(), target, every=every, **options) + "\n")
            return
        frame = sqltree.splits(data.source(), target, every=every, **options)
    else:
        where = options.pop("where", None)
        if unused := ["target"] * (target is not None) + list(options):
            spelled = "--" + unused[0].replace("_", "-").replace("costs", "cost")
            raise UsageError(f"With --db, the model's own options hold. Drop {spelled}.")
        frame = StoredModel(db, name).tree().splits(node or 0, data.source(), every, where=where)
    if format == "text":  # for people, the label goes beside what it labels
        frame.insert(list(frame).index("gain") + 1, "gain_measure", frame.pop("gain_measure"))
    print_frame(frame, format)

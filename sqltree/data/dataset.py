"""An opened source: the one way in which training, prediction and evaluation read rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqltree.core.columns import Column, folded
from sqltree.core.options import Options
from sqltree.engines.base import Engine
from sqltree.sql import Sql
from sqltree.system.origin import Origin

NUMERIC = ("number", "integer")
NESTED = "its type cannot be split on"


class Dataset(ABC):
    engine: Engine
    origin: Origin
    label: str
    names: tuple[str, ...]
    slow_to_scan: bool  # whether `read_often` makes a copy
    categories: frozenset[str]  # the numeric columns that the source calls categorical
    orders: Mapping[str, Sequence[str]]  # and the levels that it orders
    row_labels: frozenset[str]  # the nameless index that pandas or R wrote
    keys: frozenset[str] = frozenset()  # they tie rows to other tables, and so are no features
    related: str = ""  # the other tables that it reads, in words
    remarks: Sequence[str] = ()  # for a model's summary

    def prepare(self, options: Options, target: str | None) -> Options:
        """Get ready to be learnt from; return the options with the source's own defaults."""
        return options

    def review(self, data: TrainingData) -> None:  # noqa: B027
        """Tell of what only this kind of source can have wrong in the rows to learn from."""

    @abstractmethod
    def find(self, name: str) -> str:
        """The column that a user means by `name`, or a DataError with the nearest one."""

    def has(self, name: str) -> bool:
        return any(folded(own) == folded(name) for own in self.names)

    def weights(self, name: str) -> Column:
        """A column that must hold numbers, which may have a unit."""
        name = self.find(name)
        return (self.holds_amounts(name) and self.columns([name])[0]) or Column(name, "number")

    @abstractmethod
    def is_single_precision(self, name: str) -> bool: ...

    @abstractmethod
    def declare_missing(self, name: str, markers: Sequence[str]) -> None:
        """Take these values of a column for missing. Call it before the column is looked at."""

    @abstractmethod
    def columns(
        self,
        names: Sequence[str],
        *,
        as_text: Collection[str] = (),
        as_labels: Collection[str] = (),
    ) -> list[Column | None]:
        """Each named column with the kind that it holds, and no levels; None if it is nested.

        The columns `as_text` are not searched for numbers or dates. Those `as_labels` stay text
        too, unless they are plain numbers or dates in a file without types.
        """

    @abstractmethod
    def holds_amounts(self, name: str) -> bool:
        """Whether the column is text that spells durations, or numbers with one unit."""

    @abstractmethod
    def report_precision(self, columns: Sequence[Column]) -> None:
        """Tell of the `columns`, found and read here, in which different cells give one value."""

    @abstractmethod
    def refusals(self, names: Sequence[str]) -> dict[str, str]:
        """The reason, for each of these columns that `columns` would refuse."""

    @abstractmethod
    def read(
        self, columns: Sequence[Column], *, where: str | None = None, with_inputs: bool = False
    ) -> Sql:
        """A query with `v0`, `v1`, ...: each column as a `Value` of its kind, NULL if missing.

        Files and frames keep their row order. `with_inputs` adds the input columns as they came,
        as `i0`, `i1`, ... in the order of `names`. Cells that cannot be read as the column's kind
        raise a DataError.
        """

    def read_often(self, columns: Sequence[Column], where: str | None) -> Sql:
        """As `read`, for a query that several statements will run."""
        rows = self.read(columns, where=where)
        if not self.slow_to_scan and self.engine.keeps_state:
            return rows
        return self.engine.render("engine/table", parts=[self.engine.materialise(rows, "rows")])


@dataclass(frozen=True)
class TrainingData:
    """The rows to learn from, and what is known of their columns.

    `rows` is a query with the features as `v0`, `v1`, ..., then `target`, and `weight`,
    `frequency` and `fold` where they are used. Values are as `Dataset.read` gives them. Rows
    without a target, or with a weight or frequency of 0, are gone, and gave no level or class.
    With an `exposure`, the target is already divided by it, and the weight multiplied.
    """

    engine: Engine
    label: str  # the dataset's
    rows: Sql
    features: tuple[Column, ...]
    target: Column
    n_rows: int  # not counting frequencies
    single_precision: frozenset[int]  # the features that are 32-bit floats in the source
    has_weight: bool = False
    has_frequency: bool = False
    fold: Column | None = None  # the group or time by which rows are held out
    exposure: Column | None = None
    oddity: str = ""  # of the dataset's origin
    related: str = ""  # the dataset's

"""The commands that edit a stored model. Each prints the result, and stores it only if told to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import typer

from sqltree import store
from sqltree.cli import terminal
from sqltree.cli.declaring import flag
from sqltree.cli.flags import (
    Data,
    LearningData,
    NodeId,
    Positive,
    Running,
    StoredModel,
    Training,
    Where,
    training_options,
)
from sqltree.core.option_types import comma_separated
from sqltree.ensemble import Ensemble
from sqltree.model import Model

_RESULT = "Storing the result"

Edited = TypeVar("Edited", bound=Model | Ensemble)


@dataclass(frozen=True)
class Edit(StoredModel):
    save_as: Annotated[str | None, flag(_RESULT, "NAME", "Store it under this name.")] = None
    replace: Annotated[
        bool, flag(_RESULT, None, "Overwrite the model, or the one named --save-as.", "--replace")
    ] = False

    def apply(self, change: Callable[[Model], Model]) -> None:
        self.apply_to(self.tree(), change)

    def apply_to(self, model: Edited, change: Callable[[Edited], Edited]) -> None:
        name = store.find_name(self.db, self.name)
        new_name = name if self.save_as is None else self.save_as
        is_kept = self.replace or self.save_as is not None
        if is_kept:
            store.check_can_save(self.db, new_name, self.replace)
        edited = change(model)
        if is_kept:
            edited.save(self.db, new_name, self.replace)
        terminal.show(str(edited))
        if is_kept:
            terminal.tell(f"Stored as {new_name!r} in {self.db}.")
        else:
            terminal.tell("Not stored. To keep this model, add --save-as NAME or --replace.")


def prune(
    *, leaves: Annotated[int, flag(None, "N", "The most leaves to keep.")], edit: Edit
) -> None:
    """Pick another size from the pruning table. It reads no data.

    \b
    sqltree show pruning --db models.duckdb --name risk
    sqltree prune --leaves 8 --db models.duckdb --name risk --save-as risk_small
    """
    edit.apply(lambda model: model.prune(leaves))


def threshold(
    probability: Annotated[float, typer.Argument(help="From 0 to 1, such as 0.2.")],
    *,
    positive: Positive = None,
    edit: Edit,
) -> None:
    """Predict the positive class from this probability up. It reads no data.

    \b
    sqltree evaluate 2026.parquet --db models.duckdb --show thresholds
    sqltree threshold 0.2 --positive bad --db models.duckdb --save-as strict
    """
    edit.apply_to(edit.model(), lambda model: model.with_threshold(probability, positive=positive))


def snip(*, node: NodeId, edit: Edit) -> None:
    """Make a node a leaf. It reads no data.

    \b
    sqltree snip --node 4 --db models.duckdb --replace
    """
    edit.apply(lambda model: model.snip(node))


def force_split(
    *,
    node: NodeId,
    feature: Annotated[str, flag(None, "COLUMN", "The feature to split on.")],
    at: Annotated[
        list[str] | None,
        flag(None, "VALUE", "A threshold; several, or categories, as A,B. By default, the best."),
    ] = None,
    edit: Edit,
    where: Where = None,
    data: Data,
) -> None:
    """Split a node on a feature of your choice.

    \b
    sqltree force-split loans.csv --node 2 --feature age --at 30 --db m.duckdb
    sqltree force-split loans.csv --node 0 --feature area --at N,E --db m.duckdb
    """
    items = comma_separated(at or [])
    place = None if not at else items[0] if len(items) == 1 else items
    edit.apply(lambda model: model.force_split(node, data.source(), feature, place, where=where))


def grow(
    *,
    node: NodeId,
    edit: Edit,
    training: Training,
    data: LearningData,
    running: Running,
) -> None:
    """Grow on from a node. Options that are given override those of training.

    \b
    sqltree grow loans.csv --node 5 --max-depth 4 --db models.duckdb --replace
    """
    options = training_options(data, training) | running.given()
    edit.apply(lambda model: model.grow(node, data.source(), **options))


def refit(*, edit: Edit, where: Where = None, data: Data) -> None:
    """Keep the splits, and take counts and predictions from new data.

    \b
    sqltree refit 2026.parquet --db models.duckdb --save-as risk_2026
    """
    edit.apply(lambda model: model.refit(data.source(), where=where))

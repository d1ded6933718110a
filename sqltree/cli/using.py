"""The commands that use a stored model as it is."""

from math import isclose
from typing import Annotated, Literal

import typer

import sqltree
from sqltree import store
from sqltree.cli import terminal
from sqltree.cli.declaring import flag
from sqltree.cli.flags import Data, Database, Limits, Scaled, Shown, ShownDepth, Where
from sqltree.cli.tabular import Format, print_json, print_rows
from sqltree.core.errors import UsageError
from sqltree.core.figures import visible
from sqltree.core.fit import AnyFit, Fit
from sqltree.core.option_types import comma_separated
from sqltree.core.scorecard import Card, card_of
from sqltree.display.scorecard import card_text
from sqltree.display.text import to_text
from sqltree.ensemble import Ensemble
from sqltree.model import Model
from sqltree.store.tables import gain_measure, rules_with_rates, table_rows
from sqltree.system.text_tables import paragraphs

_RATES = ("positive_rate", "positive_probability")
# The columns of each table that fit a terminal.
_SHOWN = {
    "rules": ["node_id", "prediction", "n", "support", "confidence", *_RATES, "rule", "missing"],
    "nodes": ["node_id", "parent_id", "n", "prediction", "probability", "gain", "condition"],
    "candidates": ["node_id", "rank", "gain", "gain_measure", "gain_ratio", "split"],
    "features": ["feature", "kind", "importance"],
    "pruning": ["leaves", "alpha", "cp", "error", "validated_error", "standard_error", "chosen"],
    "history": ["round", "measure", "training", "validation"],
}
Part = Literal[
    "tree", "rules", "nodes", "candidates", "features", "pruning", "history", "oob", "provenance"
]


def print_model(fit: AnyFit, max_depth: int | None = None) -> None:
    """The summary, and then a tree, a scorecard, or any out-of-bag scores of a forest."""
    if isinstance(fit, Fit):
        body = to_text(fit, max_depth, terminal.width())
    elif card := card_of(fit):
        body = card_text(card, terminal.width())
    else:
        oob = Ensemble(fit).oob
        body = f"Out of bag:\n{oob._brief('sqltree show oob --db FILE')}" if oob else ""
    summary = paragraphs(map(visible, fit.summary), terminal.width())
    terminal.show("\n\n".join(filter(None, [summary, body])))


def predict(
    *,
    output: Annotated[
        str | None, flag(None, "FILE", "A CSV or Parquet file to write.", "--output", "-o")
    ] = None,
    output_table: Annotated[
        str | None, flag(None, "NAME", "A table to write, in the source's database.")
    ] = None,
    view: Annotated[bool, flag(None, None, "Make --output-table a view.", "--view")] = False,
    if_exists: Annotated[
        Literal["fail", "append", "replace"] | None,
        flag(None, None, "What to do with an existing output. A table's default is fail."),
    ] = None,
    keep: Annotated[list[str] | None, flag(None, "A,B", "The only input columns to write.")] = None,
    proba: Annotated[bool, flag(None, None, "Add each class's probability.", "--proba")] = False,
    leaf: Annotated[bool, flag(None, None, "Add the leaf, as node_id.", "--leaf")] = False,
    escape_formulas: Annotated[
        bool, flag(None, None, "In CSV, keep spreadsheets from running text.", "--escape-formulas")
    ] = False,
    stored: Scaled,
    data: Data,
    limits: Limits,
) -> None:
    """Add a prediction to each row. The rows go to standard output as CSV.

    \b
    sqltree predict new.csv --db models.duckdb --proba
    sqltree predict 'new/*.parquet' --db models.duckdb --output scored.parquet
    """
    if output_table is not None and (output is not None or data.connection() is None):
        raise UsageError("--output-table needs --connect or --spark, and no --output.")
    if view and output_table is None:
        raise UsageError("--view needs a name. Give --output-table too.")
    source, model = data.source(), stored.model()
    target: object = terminal.result_bytes() if output in (None, "-") else output
    model.predict_to(
        source,
        target if output_table is None else sqltree.table(output_table, data.connection()),
        proba=proba,
        leaf=leaf,
        keep=None if keep is None else comma_separated(keep),
        view=view,
        if_exists=if_exists,
        escape_formulas=escape_formulas,
        **limits.given(),
    )


def show(
    part: Annotated[Part, typer.Argument(help="The tree, or one of its tables.")] = "tree",
    *,
    max_depth: ShownDepth = None,
    format: Format = "text",
    stored: Shown,
) -> None:
    """Print a stored tree, or its rules, rivals, importance, pruning table, history or provenance.

    \b
    sqltree show --db models.duckdb --name risk --max-depth 3
    sqltree show rules --db models.duckdb --positive bad
    sqltree show --db models.duckdb --name boosted --tree 0
    """
    if part != "tree" and max_depth is not None:
        raise UsageError(f"--max-depth shortens the tree, not its {part}. Drop it.")
    model = stored.shown()
    card = card_of(model._fit)
    if card and part in ("tree", "rules") and max_depth is None:
        _print_card(card, format, with_summary=part == "tree")
    elif part == "tree" and format != "text":
        raise UsageError(f"The tree prints as text. Use: show nodes --format {format}")
    elif isinstance(model, Model) and part == "tree":
        print_model(model._fit, max_depth)
    elif part == "provenance":
        items = [{"item": item, "value": value} for item, value in model.provenance.items()]
        print_rows(["item", "value"], items, format)
    elif part == "oob":
        _print_oob(model, format)
    elif isinstance(model, Ensemble) and (part == "rules" or max_depth is not None):
        raise UsageError(f"The model has {model.n_trees:,} trees. Pick one with --tree.")
    elif part == "tree":
        print_model(model._fit)
        terminal.tell("To see one of its trees, add --tree 0.")
    else:
        _print_table(model._fit, part, format)


def _print_card(card: Card, format: str, with_summary: bool) -> None:
    if format != "text":
        print_rows(card.columns, list(card.rows(with_base=True)), format)
    elif with_summary:
        print_model(card.fit)
    else:
        terminal.show(card_text(card, terminal.width()))


def _print_oob(model: Model | Ensemble, format: str) -> None:
    if not isinstance(model, Ensemble) or not (scores := model.oob):
        raise UsageError("The model has no out-of-bag scores. Train a forest with --oob.")
    if format == "csv":
        raise UsageError("CSV holds one table, and these are several. Give --format json.")
    if format == "json":
        print_json(scores.to_dict())
    else:
        terminal.show(scores.details())


def _print_table(fit: AnyFit, part: str, format: str) -> None:
    is_tree = isinstance(fit, Fit)
    rows = (
        rules_with_rates(fit) if isinstance(fit, Fit) and part == "rules" else table_rows(fit, part)
    )
    if part == "candidates":
        rows = [row | {"gain_measure": gain_measure(fit)} for row in rows]
    if part == "features" and format == "text":
        rows = sorted(rows, key=lambda row: -row["importance"])
    if not rows:
        terminal.tell(f"Notice: The model has no {part} table.")
    names = _SHOWN[part] if format == "text" or not rows else list(rows[0])
    if format == "text":
        names = names if is_tree else ["tree_id", *names]
        names = [name for name in names if any(row.get(name) is not None for row in rows)] or names
        if set(_RATES) <= set(names) and all(
            isclose(*map(row.__getitem__, _RATES)) for row in rows
        ):
            names.remove("positive_probability")  # they differ under weights or smoothing only
    print_rows(names, rows, format)


def report(
    *,
    output: Annotated[str, flag(None, "FILE", "The HTML file to write.", "--output", "-o")],
    by: Annotated[str | None, flag(None, "COLUMN", "Show drift per value of this column.")] = None,
    stored: Shown,
    where: Where = None,
    data: Data,
) -> None:
    """Write one self-contained HTML page. Data adds a verdict, scores and drift.

    \b
    sqltree report --db models.duckdb --output risk.html
    sqltree report 2026.parquet --db models.duckdb --by month --output risk.html
    """
    model = stored.shown()
    positive = stored.positive if isinstance(model, Ensemble) else None
    model.report(output, data.optional_source(), by, where=where, positive=positive)


def list_(*, db: Database, format: Format = "text") -> None:
    """List the models in a database.

    \b
    sqltree list --db models.duckdb
    """
    print_rows(["model", *store.LISTED], store.list_rows(db), format)


def delete(
    *, db: Database, name: Annotated[str, flag(None, "NAME", "The model to delete.")]
) -> None:
    """Delete a stored model and its macro.

    \b
    sqltree delete --db models.duckdb --name risk
    """
    store.delete(db, name)
    terminal.tell(f"Deleted {name!r} from {db}.")

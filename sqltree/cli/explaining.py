"""The command that says why rows get their predictions."""

from typing import Annotated, Literal

from sqltree.cli.declaring import flag
from sqltree.cli.flags import Data, Scaled
from sqltree.cli.tabular import Format, print_frame
from sqltree.core.errors import UsageError
from sqltree.core.option_types import comma_separated

_DETAILS = ("path", "class", "score", "baseline")


def explain(
    *,
    row: Annotated[
        list[str] | None, flag(None, "COLUMN=VALUE", "One row, in place of a source (repeat it).")
    ] = None,
    top: Annotated[int, flag(None, "N", "How many reasons to give.")] = 3,
    keep: Annotated[
        list[str] | None, flag(None, "A,B", "Columns of the source to put first, such as an id.")
    ] = None,
    label: Annotated[
        str | None,
        flag(
            None,
            "LABEL",
            "The class or quantile to explain; else the positive or median.",
            "--label",
        ),
    ] = None,
    method: Annotated[
        Literal["path", "shap"] | None,
        flag(None, "NAME", "path (a tree's default) or shap (an ensemble's).", "--method"),
    ] = None,
    format: Format = "text",
    stored: Scaled,
    data: Data,
) -> None:
    """Give the reasons for each row's prediction. CSV and JSON add every contribution.

    \b
    sqltree explain new.csv --db models.duckdb --keep loan_id --format csv
    sqltree explain --row age=23 --row region=north --db models.duckdb
    """
    if row and data.optional_source() is not None:
        raise UsageError("Give a source or --row, not both.")
    source, kept = _cells(row) if row else data.source(), comma_separated(keep or [])
    table = stored.model().explain(source, label, method=method, top=top, keep=kept)
    if format == "text":
        own = table.columns[len(kept) :]
        table = table.drop(
            columns=[c for c in own if c in _DETAILS or c.startswith("contribution_")]
        )
    print_frame(table, format)


def _cells(typed: list[str]) -> dict[str, str | None]:
    cells = {}
    for each in typed:
        column, sign, value = each.partition("=")
        if not sign or column in cells:
            raise UsageError(f"--row takes COLUMN=VALUE, once for each column, not {each!r}.")
        cells[column] = value or None
    return cells

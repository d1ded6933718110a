"""The command that writes a stored model in another form."""

from pathlib import Path
from typing import Annotated, Literal

from sqltree.cli import terminal
from sqltree.cli.declaring import flag
from sqltree.cli.flags import Shown, ShownDepth
from sqltree.cli.relating import typed_tables
from sqltree.cli.tabular import as_csv
from sqltree.core.decisions import with_positive
from sqltree.core.errors import UsageError
from sqltree.core.scorecard import card_of
from sqltree.ensemble import Ensemble
from sqltree.model import Model
from sqltree.store.tables import rules_with_rates
from sqltree.system.files import whole_or_absent
from sqltree.system.origin import Origin

_SQL = "SQL"
_FORMAT_BY_SUFFIX = {
    ".sql": "sql",
    ".py": "python",
    ".json": "json",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
    ".svg": "svg",
    ".png": "png",
    ".csv": "rules",
}
_PICTURES = ("dot", "mermaid", "svg", "png")

ExportFormat = Literal["sql", "python", "json", "dot", "mermaid", "svg", "png", "rules"]
_Tables = Annotated[
    list[str] | None,
    flag(_SQL, "NAME=TABLE", "With --table, where a related table is, if not under its name."),
]
Kind = Literal["tree", "scorecard", "importance", "pruning", "history", "dependence"]


def export(
    *,
    format: Annotated[
        ExportFormat | None,
        flag(
            None,
            "NAME",
            "sql (default), python, json, dot, mermaid, svg, png or rules.",
            "--format",
        ),
    ] = None,
    output: Annotated[
        str | None, flag(None, "FILE", "Write here, not to standard output.", "--output", "-o")
    ] = None,
    max_depth: ShownDepth = None,
    kind: Annotated[
        Kind | None,
        flag(
            None,
            "NAME",
            "To draw: tree, scorecard, importance, pruning, history or dependence.",
            "--kind",
        ),
    ] = None,
    feature: Annotated[
        str | None, flag(None, "COLUMN", "Draw the partial dependence on this feature.")
    ] = None,
    dialect: Annotated[
        str | None,
        flag(_SQL, "NAME", "duckdb (default), postgres, spark, sqlite, mysql, snowflake, ..."),
    ] = None,
    yields: Annotated[
        Literal["prediction", "probability", "node_id", "points"] | None,
        flag(_SQL, "NAME", "prediction (default), probability, node_id or a scorecard's points."),
    ] = None,
    label: Annotated[
        str | None,
        flag(_SQL, "LABEL", "Yield this class's probability, or this quantile.", "--label"),
    ] = None,
    flat: Annotated[bool, flag(_SQL, None, "One WHEN per leaf, for deep trees.", "--flat")] = False,
    name_case: Annotated[
        Literal["exact", "upper", "lower"] | None,
        flag(_SQL, "CASE", "exact, upper or lower: how the database holds plain column names."),
    ] = None,
    table: Annotated[
        str | None, flag(_SQL, "NAME", "Write a whole, commented SELECT from this table.")
    ] = None,
    model_table: Annotated[
        str | None, flag(_SQL, "NAME", "With --table, first put a large model in this new table.")
    ] = None,
    lookup: _Tables = None,
    history: _Tables = None,
    stored: Shown,
) -> None:
    """Write a model as SQL, Python, JSON, a graph, a picture, or rules in CSV.

    Without --format, the suffix of --output decides.

    \b
    sqltree export --db models.duckdb --format sql --dialect postgres
    sqltree export --db models.duckdb --output tree.svg --max-depth 3
    """
    suffix = Path(output or "").suffix.lower()
    chosen = format or _FORMAT_BY_SUFFIX.get(suffix, None if suffix else "sql")
    if chosen is None:
        raise UsageError(
            f"Cannot tell a format from the suffix {suffix!r}. "
            f"Give --format, or use one of: {', '.join(_FORMAT_BY_SUFFIX)}."
        )
    if chosen != "sql" and (dialect or yields or label is not None or flat or name_case or table):
        raise UsageError(
            f"--dialect, --yields, --label, --flat, --name-case, --table shape SQL, not {chosen}."
        )
    if model_table is not None and (table is None or flat):
        raise UsageError("--model-table needs --table, the rows to score, and takes no --flat.")
    related = typed_tables(lookup, history, ())
    if related and (table is None or any(each.settings for each in related)):
        raise UsageError(
            "Here --lookup and --history take only NAME=TABLE, and need --table: the rows to score."
        )
    if chosen not in _PICTURES and max_depth is not None:
        raise UsageError(f"--max-depth shortens pictures, not {chosen}. Prune the model instead.")
    if chosen not in ("svg", "png") and (kind not in (None, "tree") or feature is not None):
        raise UsageError(f"--kind {kind or 'dependence'} is a chart. Give --format svg or png.")
    if chosen == "png" and suffix != ".png":
        raise UsageError("A PNG needs a file. Give --output NAME.png.")
    model = stored.shown()
    positive = stored.positive if isinstance(model, Ensemble) else None
    if chosen in ("svg", "png"):
        from sqltree.display.plots import plot  # which loads NumPy

        fit = with_positive(model._fit, positive)
        picture = plot(fit, output if chosen == "png" else None, kind, max_depth, feature)
        if chosen == "svg":
            _write(str(picture), output, model)
    elif chosen == "sql":
        is_of_class = label is not None and not model._fit.predictor.quantiles
        wanted = yields or ("probability" if is_of_class else "prediction")
        label = positive if label is None and (wanted == "probability" or table) else label
        tables = {each.name: each.source for each in related} or None
        dialect = dialect or "duckdb"
        if table is not None and model_table is not None:
            statements = model.to_sql_statements(
                dialect,
                table=table,
                model_table=model_table,
                label=label,
                name_case=name_case,
                tables=tables,
            )
            sql = "\n".join(f"{statement};\n" for statement in statements)
        else:
            sql = model.to_sql(
                dialect, wanted, label, flat, name_case=name_case, table=table, tables=tables
            )
        _write(sql, output, model)
    else:
        _write(_as_text(model, chosen, max_depth), output, model)


def _as_text(model: Model | Ensemble, format: str, max_depth: int | None) -> str:
    match format:
        case "python":
            return model.to_python()
        case "json":
            return model.to_json()
    if format == "rules" and (card := card_of(model._fit)):
        return as_csv(card.columns, list(card.rows(with_base=True)))
    if isinstance(model, Ensemble):
        raise UsageError(f"--format {format} writes one tree. Pick it with --tree.")
    match format:
        case "dot":
            return model.to_dot(max_depth)
        case "mermaid":
            return model.to_mermaid(max_depth)
    rules = rules_with_rates(model._fit)
    return as_csv([name for name in rules[0] if name != "tree_id"], rules)


def _write(text: str, output: str | None, model: Model | Ensemble) -> None:
    text = text.removesuffix("\n") + "\n"
    if output in (None, "-"):
        terminal.emit(text)
        return
    with whole_or_absent(output, Origin.of_training(model.provenance)) as draft:
        draft.write_text(text, encoding="utf-8", newline="")

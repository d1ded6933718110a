"""For each node, a DuckDB query that counts its training rows again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from sqltree.core.cell_reader import Reading
from sqltree.core.columns import Column, folded
from sqltree.core.conditions import ancestry, tested_above
from sqltree.core.figures import count
from sqltree.core.fit import Fit
from sqltree.core.secrecy import without_secrets
from sqltree.data.parsing.cells import Cell
from sqltree.data.parsing.spellings import spelling_in
from sqltree.export.sql import predicates
from sqltree.sql import Sql, identifier, render

_TEXT_FILE = re.compile(r".*\.(csv|tsv|txt)(\.gz)?", re.IGNORECASE)
_TYPED_FILE = re.compile(r".*\.parquet", re.IGNORECASE)


def counting_queries(fit: Fit, node_ids: Sequence[int]) -> Iterator[tuple[str, str]]:
    """Each query, and what a reader must know to get the node's count from it."""
    tree, options = fit.tree, fit.options
    is_text = bool(tree.target.reading.spelling)
    where = options.where and Sql(without_secrets(options.where))  # for a reader: never run here
    amounts = [name for name in (options.frequency, options.weight) if name]
    filtered = [c for c in tree.features if folded(c.name) in folded(options.where or "")]
    path, advice = _training_file(fit.provenance, is_text)
    if any(column.derivation for column in (*fit.predictor.used_columns, *filtered, tree.target)):
        path = "training.csv" if is_text else None
        advice = (
            "For DuckDB. It needs the training rows with their features by name, as "
            f"{path or 'the table training_rows'}; explain shows them with keep."
        )
    plain = [Column(name, "number", reading=_like_a_number(fit)) for name in amounts if is_text]
    # The predicate respells text by itself, but the other conditions need their columns parsed.
    parsed = {c.name: _cell(c) for c in (*plain, tree.target, *filtered) if c.reading.spelling}
    for node_id, predicate in zip(node_ids, predicates(tree, node_ids), strict=True):
        above = tested_above(tree, node_id)
        tested = [column.name for column in above]
        usual = {c.name: _cell(c) for c in above if c.reading.gaps and not c.derivation}
        query = render(
            "display/count_rows",
            "duckdb",
            path=path,
            as_text=list(dict.fromkeys([*parsed, *tested])) if is_text else [],
            cells=parsed | usual,
            where=where,
            target=tree.target,
            amounts=amounts,
            frequency=options.frequency,
            predicate=Sql(predicate) if node_id else None,
        )
        yield query, f"{advice} {_spread_rows(fit, node_id)}".strip()


def _training_file(provenance: Mapping[str, str], is_text: bool) -> tuple[str | None, str]:
    edit = "edit_" * ("edit_source" in provenance)  # one that reads rows counts them all anew
    label = provenance.get(f"{edit}source", "")
    oddity = provenance.get(f"{edit}oddity")
    if not oddity and (_TEXT_FILE if is_text else _TYPED_FILE).fullmatch(label):
        return label, "For DuckDB."
    if is_text:
        why = f", which cannot read the file as it is: {oddity}" if oddity else ""
        return "training.csv", (
            f"For DuckDB{why}. Save the training rows as training.csv, in UTF-8 and below one "
            "line of names."
        )
    return None, "For DuckDB, with the training table in place of training_rows."


def _like_a_number(fit: Fit) -> Reading:
    """The model keeps no spelling for weights, but a file has one decimal mark throughout."""
    styles = {column.reading.spelling for column in fit.tree.features}
    return Reading("decimal comma" if "decimal comma" in styles else "plain")


def _cell(column: Column) -> Cell:
    name, missing = identifier(column.name, "duckdb"), column.reading.markers
    spelling = None if column.reading.is_duration else spelling_in(column)
    kind = column.kind if spelling else "text"
    return Cell(name, kind, trimmed=True, missing=missing, spelling=spelling)


def _spread_rows(fit: Fit, node_id: int) -> str:
    tree = fit.tree
    names = {
        tree.features[split.test.feature].name: None
        for split, _ in ancestry(tree, node_id)
        if split.missing == "spread"
    }
    if not names:
        return ""
    return (
        f"It may count fewer than {count(tree.nodes[node_id].stats.n)}: training shares out a row "
        f"with no value for {' or '.join(reversed(names))} between the branches, and the query "
        "finds only whole rows."
    )

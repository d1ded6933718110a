"""The tables that an exported SELECT reads, and its steps from related ones to the features."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from sqltree.core.columns import folded
from sqltree.core.errors import UsageError, suggestion
from sqltree.core.predictor import Predictor
from sqltree.data.relations.steps import Step
from sqltree.data.sources import Stored
from sqltree.export.dialects import Destination, in_case
from sqltree.predict.expressions import Part
from sqltree.predict.raw_tables import feature_steps, raw_columns, table_names
from sqltree.sql import Sql
from sqltree.sql.quoting import holds_variable
from sqltree.sql.rendering import Macros

MODEL_STEPS = ("sqltree_read", "sqltree_scored", "sqltree_answers")
OWN_ROWS = "sqltree_rows"


class Stage(NamedTuple):
    """A step of the SELECT that works on the model."""

    name: str
    remark: str
    columns: list[tuple[str, Part]]
    is_reused: bool = False  # so the engine must not work its columns out at each use
    query: Sql | None = None  # if it does more than add the columns to the stage before


def table_name(name: object, argument: str, place: Destination) -> Sql:
    """A name as a user would write it there, with any schema."""
    if not isinstance(name, str) or not name.strip(" ."):
        raise UsageError(f"{argument} must be a name, such as 'sales.loans', not {name!r}.")
    if holds_variable(name, place.dialect, place.name):
        raise UsageError(f"Spark SQL takes part of the name {name!r} for a variable. Give another.")
    if '"' not in name and (case := place.can.unquoted_case):
        name = name.upper() if case == "upper" else name.lower()
    parts = Stored(name, None, is_query=False).name_parts(place.dialect)
    return Macros("export/select", place.dialect).qualified(parts)


def related_steps(
    predictor: Predictor,
    subjects: Sql,
    tables: Mapping[str, str] | None,
    place: Destination,
    name_case: str | None,
) -> list[Step]:
    names = {
        name: table_name(there, f"tables[{name!r}]", place)
        for name, there in _located(
            table_names(predictor), {} if tables is None else tables
        ).items()
    }
    _check_dialect(predictor, place)
    cased = partial(in_case, case=name_case)
    return feature_steps(predictor, place.dialect, subjects, names, cased, [*MODEL_STEPS, OWN_ROWS])


def _located(declared: list[str], tables: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(tables, Mapping):
        raise UsageError(
            "tables must map the names of related tables to their names in the database, such as "
            f"{{'payments': 'core.payments'}}, not {tables!r}."
        )
    located, known = {name: name for name in declared}, {folded(name): name for name in declared}
    for name, there in tables.items():
        if folded(str(name)) not in known:
            own = f"It has {', '.join(map(repr, declared))}." if declared else "Drop tables."
            hint = suggestion(str(name), declared)
            raise UsageError(f"The model has no related table {name!r}.{hint} {own}")
        located[known[folded(str(name))]] = there
    return located


def _check_dialect(predictor: Predictor, place: Destination) -> None:
    derivations = [column.derivation for column in predictor.inputs if column.derivation]
    own = {column for column in predictor.inputs if not column.derivation}
    moments = [
        c for c in raw_columns(predictor) if c.kind in ("date", "timestamp") and c not in own
    ]
    if place.can.needs_translating and (moments or any(d.link.has_clock for d in derivations)):
        raise UsageError(
            f"The SELECT counts days and microseconds in related tables, which is not written for "
            f"{place.name}. Score with predict_to, or export to a dialect that is not translated."
        )
    keys = [key for d in derivations if d.link.is_history for pair in d.link.keys for key in pair]
    for key in keys if not place.can.partitions_by_doubles else ():
        if key.kind in ("number", "date", "timestamp"):
            raise UsageError(
                f"{place.name} cannot keep running totals by the key {key.name!r}, which was read "
                f"as a {key.kind}. Make it a column of whole numbers or text, and train again."
            )

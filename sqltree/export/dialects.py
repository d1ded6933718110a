"""The dialects of exported SQL: their names and limits, and what their users should be told."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.core.columns import Column
from sqltree.core.errors import UsageError, missing_library, notice, suggestion
from sqltree.core.predictor import Predictor
from sqltree.data.parsing.spellings import uncast_spelling
from sqltree.predict.exported import is_intricate
from sqltree.sql import Dialect, Sql
from sqltree.sql.dialects import Capabilities, capabilities
from sqltree.sql.layout import wrapped
from sqltree.sql.quoting import WRITTEN, holds_variable

_ALIASES: dict[str, Dialect] = {
    "athena": "trino",
    "databricks": "spark",
    "dune": "trino",
    "fabric": "tsql",
    "mariadb": "mysql",
    "mssql": "tsql",
    "postgresql": "postgres",
    "pyspark": "spark",
    "sqlite3": "sqlite",
    "sqlserver": "tsql",
}
# Where it is not that of the dialect. "Service quotas" of Athena: the query string's length.
_LONGEST_STATEMENTS = {"athena": 262_144}
_PLAIN_NAME = r"[A-Za-z_][A-Za-z0-9_$]*"


@dataclass(frozen=True)
class Destination:
    name: str
    dialect: Dialect  # "standard" is then translated

    @property
    def can(self) -> Capabilities:
        return capabilities(self.dialect)

    @property
    def longest_statement(self) -> int:
        """In bytes."""
        return _LONGEST_STATEMENTS.get(self.name, self.can.longest_statement)

    def nesting(self, columns: Sequence[Column]) -> int:
        """Deeper trees are flat."""
        is_used_up = self.can.has_short_parser_stack and any(map(is_intricate, columns))
        return 0 if is_used_up else self.can.deepest_case

    def column_name(self, name: str) -> str:
        return name if self.can.allows_dots_in_names else name.replace(".", "_")

    def finish(self, sql: Sql | int) -> str:
        if self.can.needs_translating:
            return _translated(str(sql), self.name)
        return str(wrapped(sql, self.dialect))


def destination(dialect: str) -> Destination:
    name, direct = str(dialect).lower(), WRITTEN | _ALIASES
    if name in direct:
        return Destination(name, direct[name])
    try:
        import sqlglot
    except ImportError:
        listed = ", ".join(WRITTEN)
        raise missing_library("sqlglot", f"{dialect!r} is not one of {listed}, so it") from None
    known = sorted({*direct, *(other.value for other in sqlglot.Dialects if other.value)})
    if name not in known:
        raise UsageError(
            f"There is no SQL dialect {dialect!r}.{suggestion(name, known)} "
            f"The dialects are {', '.join(known)}."
        )
    notice(
        f"SQL for {name} is translated by SQLGlot and has not been checked. Compare its answers "
        "with those of predict, above all where fractions of a second or the case of text matter."
    )
    return Destination(name, "standard")


def with_case(predictor: Predictor, name_case: str | None) -> Predictor:
    """The predictor with its columns named as the database holds them."""
    if name_case in (None, "exact"):
        return predictor

    def cased(c: Column) -> Column:
        return c if c.derivation else replace(c, name=in_case(c.name, name_case))

    features = tuple(map(cased, predictor.features))
    trees = tuple(replace(tree, features=features) for tree in predictor.trees)
    exposure = predictor.exposure and cased(predictor.exposure)
    return replace(predictor, features=features, trees=trees, exposure=exposure)


def check_readable(place: Destination, columns: Sequence[Column], name_case: str | None) -> None:
    """Refuse, or tell of, what would go wrong when the SQL reads these columns there."""
    if name_case not in (None, "exact", "upper", "lower"):
        raise UsageError(f"name_case must be 'exact', 'upper' or 'lower', not {name_case!r}.")
    _check_columns(place, columns)
    if name_case is None and place.can.unquoted_case == "upper":
        names = (column.name for column in columns)
        if name := next((name for name in names if in_case(name, "upper") != name), None):
            notice(
                f"The SQL names the column {name!r} exactly, but {place.name} calls it "
                f"{name.upper()!r} if it was created without quotes. Give name_case='upper' for "
                "that, or name_case='exact'."
            )


def in_case(name: str, case: str | None) -> str:
    """Any other name can only have been created in quotes."""
    if case in (None, "exact") or not re.fullmatch(_PLAIN_NAME, name):
        return name
    return name.upper() if case == "upper" else name.lower()


def _check_columns(place: Destination, columns: Sequence[Column]) -> None:
    for column in columns:
        if holds_variable(column.name, place.dialect, place.name):
            raise UsageError(
                f"Spark SQL takes part of the column name {column.name!r} for a variable. "
                "Rename the column and train again."
            )
        spelling = uncast_spelling(column)
        if spelling and spelling.family == "date" and not place.can.parses_any_spelling:
            notice(
                f"Column {column.name!r} was read from text in a form that {place.name} would "
                f"misread. There it must be a {column.kind} column, or text such as 2026-03-31."
            )
        if spelling and spelling.family == "number" and not place.can.parses_spelled_numbers:
            notice(
                f"Column {column.name!r} was read from text in a form that {place.name} would "
                "misread. There it must be a column of numbers."
            )
        if column.kind == "timestamp" and place.can.keeps_local_time:
            notice(f"In {place.name}, column {column.name!r} must be in UTC if it has a zone.")
        if place.can.ignores_trailing_spaces and (twin := _padded_twin(column)):
            raise UsageError(
                f"{place.name} ignores trailing spaces, so it cannot tell the category {twin!r} of "
                f"{column.name!r} from another. Trim the column and train again."
            )
        if column.reading.is_duration and not place.can.has_durations:
            notice(f"In {place.name}, column {column.name!r} must hold its durations as seconds.")


def _padded_twin(column: Column) -> str | None:
    levels = [level for level in column.levels or column.order if isinstance(level, str)]
    alike = Counter(level.rstrip(" ") for level in levels)
    return next((x for x in levels if x.endswith(" ") and alike[x.rstrip(" ")] > 1), None)


def _translated(sql: str, name: str) -> str:
    import sqlglot

    try:
        return sqlglot.parse_one(sql).sql(
            name, pretty=True, unsupported_level=sqlglot.ErrorLevel.RAISE
        )
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise UsageError(f"SQLGlot cannot write this model for {name}: {reason}") from error

"""What Python may ask of a dialect. `dialects/default.sql` explains each, and has its default."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, Protocol, cast

from sqltree.sql.quoting import Dialect
from sqltree.sql.rendering import dialect_macros


class Capabilities(Protocol):
    unquoted_case: Literal["", "lower", "upper"]
    has_table_macros: bool
    has_transactions: bool
    parses_any_spelling: bool
    most_nodes_as_case: int
    most_summed_nodes_as_case: int | None
    case_pays_from_rows: int | None
    counts_microseconds: bool
    longest_statement: int
    most_terms: int | None
    most_compiled_tests: int | None
    most_columns: int
    binds_values: bool
    most_packed_features: int | None
    needs_translating: bool
    deepest_case: int
    has_short_parser_stack: bool
    allows_dots_in_names: bool
    parses_spelled_numbers: bool
    has_durations: bool
    keeps_local_time: bool
    ignores_trailing_spaces: bool
    partitions_by_doubles: bool
    reads_words: Literal["as numbers", "by nullif", "guarded"]
    tells_text_from_numbers: bool
    bare_moments: Collection[str]
    counts_any_moment: bool
    excluding: str
    carries_rows: bool


def capabilities(dialect: Dialect) -> Capabilities:
    return cast(Capabilities, dialect_macros(dialect))

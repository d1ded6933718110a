"""The user's predicate on rows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sqltree.core.columns import folded
from sqltree.core.errors import DataError, EngineError, UsageError, suggestion
from sqltree.engines.base import Engine
from sqltree.sql import Sql, identifier


def named_in(where: str, known: Sequence[str]) -> list[str]:
    """The columns that a predicate may speak of."""
    text = folded(where).replace('""', '"')
    names = [n for n in known if re.search(rf"(?<!\w){re.escape(folded(n))}(?!\w)", text)]
    # SQL cannot tell names apart by case, so the predicate must spell just one of them.
    twins = [n for n in names if sum(folded(other) == folded(n) for other in names) > 1]
    spelled = [n for n in twins if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", where)]
    if twins and len({folded(n) for n in twins}) != len(spelled):
        raise DataError(f"where cannot tell the columns {twins} apart. Rename one of them.")
    return [name for name in names if name not in twins or name in spelled]


def is_compared_with_number(where: str, name: str) -> bool:
    column = rf"[\"`]?(?<!\w){re.escape(folded(name))}(?!\w)[\"`]?"
    operator = r" ?([-+*/%]|[<>=!]+|(not )?(between|in ?\()) ?"
    return bool(re.search(rf"{column}{operator}[-.]?\d|\d{operator}{column}", folded(where)))


def check_where(
    engine: Engine, query: Sql, label: str, names: Sequence[str], unquoted: Sequence[str]
) -> None:
    """`unquoted` are the features of related tables that the predicate names without quotes."""
    try:
        engine.describe(query)
    except EngineError as error:
        unknown = re.search(r'column "([^"]+)" (not found|does not exist)', str(error))
        hint = suggestion(unknown[1], names) if unknown else ""
        if unknown and not hint:
            hint = f" If it is a value, write it in single quotes: '{unknown[1]}'."
        if unquoted:
            hint = f" Write a feature's name in quotes: {identifier(unquoted[0], engine.dialect)}."
        raise UsageError(f"where cannot be used on {label}: {error}{hint}") from error

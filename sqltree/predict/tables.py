"""Writes a query's rows to a user's table, all or nothing."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

from sqltree.core.columns import folded
from sqltree.core.errors import EngineError, UsageError
from sqltree.data.parsing.names import listed
from sqltree.data.sources import Stored
from sqltree.engines.base import Engine
from sqltree.sql import Sql, capabilities, identifier
from sqltree.sql.rendering import Macros

IfExists = Literal["fail", "append", "replace"]
Described = list[tuple[str, str]]


class OutputTable:
    def __init__(self, engine: Engine, output: Stored, view: bool) -> None:
        self._engine, self._label, self._view = engine, output.text, view
        self._name = output.name_parts(engine.dialect)
        self._write = Macros("predict/table", engine.dialect)

    def write(self, query: Sql, if_exists: IfExists) -> None:
        engine = self._engine
        if not engine.has_table(self._name):
            engine.fetch(self._write.create(self._name, self._view, query))
            return
        if if_exists == "fail":
            raise EngineError(
                f"The table {self._label} already exists. Give if_exists='append' or 'replace', "
                "or another name."
            )
        held = engine.describe(engine.render("engine/table", parts=self._name))
        new = engine.describe(query)
        difference, columns = self._difference(held, new), [name for name, _ in new]
        if if_exists == "append" and difference:
            raise UsageError(
                f"Cannot append to {self._label}: {difference}. Match its columns with keep, proba "
                "and leaf, or give if_exists='replace'."
            )
        if if_exists == "append":
            engine.fetch(self._write.append(self._name, columns, query))
        elif self._view and held == new:
            with engine.transaction(), self._past_undoing():
                engine.fetch(self._write.create(self._name, True, query, True))
                self._refuse_input(query)
        else:
            can_refill = capabilities(engine.dialect).has_transactions and not self._view
            self._replace(query, columns if can_refill and not difference else None)

    def _difference(self, held: Described, new: Described) -> str:
        """What keeps the new rows from going into the table as they are."""
        ours, theirs = ({folded(name): (name, kind) for name, kind in side} for side in (new, held))
        found = [
            f"{what} {listed([repr(one[key][0]) for key in one if key not in other])}"
            for what, one, other in (
                ("it lacks", ours, theirs),
                ("the new rows lack", theirs, ours),
            )
            if one.keys() - other.keys()
        ]
        found += [
            f"{name!r} is {theirs[key][1]} there, and {kind} in the new rows"
            for key, (name, kind) in ours.items()
            if key in theirs and not self._holds(theirs[key][1], kind)
        ]
        return "; ".join(found)

    def _holds(self, held: str, new: str) -> bool:
        """An engine would round a fraction or drop a time of day without a word."""
        there, here = map(self._engine.storage, (held, new))
        is_wide = there.float_bits == 64 and "(" not in held  # numeric(10,2) is not
        is_widened = is_wide and here.kind == "number" and not here.is_duration
        never_rounds = here.kind in ("integer", "text")  # what does not fit is an error
        return held == new or is_widened or (there == here and never_rounds)

    def _replace(self, query: Sql, refilled: list[str] | None) -> None:
        """By way of a draft. Refilling keeps the table's grants, indexes and dependent views."""
        engine, write, name, view = self._engine, self._write, self._name, self._view
        draft, old = (
            [*name[:-1], identifier(f"sqltree_{stem}_{secrets.token_hex(4)}", engine.dialect)]
            for stem in ("new", "old")
        )
        with engine.transaction(), ExitStack() as undo:  # Spark has no transactions
            undo.callback(self._attempt, write.drop(draft, view))
            engine.fetch(write.create(draft, view, query))
            if refilled:
                rows = engine.render("engine/table", parts=draft)
                with self._past_undoing():
                    engine.fetch(write.empty(name))
                    engine.fetch(write.append(name, refilled, rows))
                    engine.fetch(write.drop(draft, view))
                return
            undo.callback(self._attempt, write.rename(old, name, view))
            engine.fetch(write.rename(name, old, view))
            self._refuse_input(query)
            undo.callback(self._attempt, write.rename(name, draft, view))
            engine.fetch(write.rename(draft, name, view))
            with self._past_undoing():
                undo.pop_all()
                engine.fetch(write.drop(old, view))

    def _refuse_input(self, query: Sql) -> None:
        """Once the old table is out of the way, a query that reads it no longer runs."""
        try:
            self._engine.describe(query)
        except EngineError:
            raise UsageError(
                f"{self._label} is an input and would be replaced. Choose another name."
            ) from None

    @contextmanager
    def _past_undoing(self) -> Iterator[None]:
        """DuckDB has no savepoints, so the caller's transaction is kept from committing a part."""
        try:
            yield
        except BaseException:
            self._attempt(self._write.fail())
            raise

    def _attempt(self, statement: Sql) -> None:
        with suppress(EngineError):  # a failed transaction refuses, and undoes all of it itself
            self._engine.fetch(statement)

"""The settings that sqltree wants of a DuckDB connection, put back when the work is done."""

from __future__ import annotations

import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import duckdb

from sqltree.core.errors import EngineError, UsageError, notice
from sqltree.core.options import Resources
from sqltree.engines.base import Row, limit_in_bytes
from sqltree.engines.duckdb import DuckDBEngine, plain_errors, turn_on
from sqltree.sql import trusted
from sqltree.system.files import new_scratch

Setting = str | int | bool

# What decides the meaning of a statement: a fresh connection's value, and the SQL that it affects.
_MEANING: dict[str, tuple[Setting, str]] = {
    "default_order": ("ASC", r"order\s+by"),
    "default_null_order": ("NULLS_LAST", r"order\s+by"),
    "default_collation": ("", r"'|\b(by|distinct|join)\b"),
    "integer_division": (False, "/"),
    "ieee_floating_point_ops": (True, "/"),
    "dialect_compatibility_mode": ("NONE", ""),
    "Calendar": ("gregorian", "date|time|year"),
}
_SPEED: dict[str, Setting] = {"perfect_ht_threshold": 20}
_SESSION: dict[str, Setting] = {name: value for name, (value, _) in _MEANING.items()} | {
    "preserve_identifier_case": "preserve_case",
    "disable_timestamptz_casts": False,
    "errors_as_json": False,
    "warnings_as_errors": False,
    **_SPEED,
    "enable_progress_bar": False,
}
_ORDER = "preserve_insertion_order"
_DATABASE: dict[str, Setting] = {"autoinstall_known_extensions": False, _ORDER: True}
# With this, a mistyped name in `where` does not cost callers their open transaction.
_POLICY, _LENIENT = "current_transaction_invalidation_policy", "SYNTACTIC_ERRORS_DO_NOT_INVALIDATE"
_OTHERS = ("threads", "memory_limit", "temp_directory", "lock_configuration", _POLICY)


@dataclass
class _Loan:
    """The changes to one connection, undone when the last engine on it closes."""

    engines: int = 0
    undo: ExitStack = field(default_factory=ExitStack)
    set_aside: dict[str, str] = field(default_factory=dict)


_LOANS: WeakKeyDictionary[duckdb.DuckDBPyConnection, _Loan] = WeakKeyDictionary()


def scratch_settings() -> dict[str, Any]:
    """For a database of sqltree's own, which is then spared each change and its undoing."""
    # A checkpoint would compress work tables that are about to change again.
    return {
        **_DATABASE,
        **_SPEED,
        "temp_directory": _spill_folder(),
        "checkpoint_threshold": "100TB",
    }


@contextmanager
def tuned(engine: DuckDBEngine, resources: Resources) -> Iterator[None]:
    """Apply sqltree's settings for the block."""
    connection = engine.connection
    with turn_on(connection):
        loan = _LOANS.setdefault(connection, _Loan())
        loan.engines += 1
    try:
        with turn_on(connection):
            _apply(engine, resources, loan.undo)
            loan.set_aside |= engine.set_aside
            engine.set_aside = loan.set_aside
        yield
    finally:
        with turn_on(connection):
            loan.engines -= 1
            if not loan.engines:
                del _LOANS[connection]
                loan.undo.close()


def _apply(engine: DuckDBEngine, resources: Resources, undo: ExitStack) -> None:
    wanted = dict(_DATABASE)
    if resources.threads is not None:
        wanted["threads"] = int(resources.threads)
    if resources.memory_limit is not None:
        limit_in_bytes(resources.memory_limit)  # refuses what is no size
        wanted["memory_limit"] = resources.memory_limit
    (found,) = engine.run("engine/settings", names=[*_SESSION, *_DATABASE, *_OTHERS])
    found["default_order"] = found["default_order"].removesuffix("ENDING")
    engine.set_aside = {
        name: sign for name, (fresh, sign) in _MEANING.items() if found[name] != fresh
    }
    if found["lock_configuration"]:
        _check_locked(found, list(engine.set_aside), has_resources=wanted != _DATABASE)
        return

    in_transaction = engine.in_transaction()
    if in_transaction and found[_POLICY] != _LENIENT:
        _set(engine, _POLICY, _LENIENT)
        undo.callback(_put_back, engine, _POLICY, found[_POLICY])
    for name, value in _SESSION.items():
        if found[name] != value:
            _set(engine, name, value, session=True)
            undo.callback(_put_back_in_session, engine, name, found[name])

    # A second connection takes any refusal, which would otherwise end the caller's transaction.
    with plain_errors():
        side = DuckDBEngine(undo.enter_context(engine.connection.cursor()))
    (shared,) = side.run("engine/settings", names=list(wanted))
    for name, value in wanted.items():
        if shared[name] != value:
            _set(side, name, value)
            undo.callback(_put_back, side, name, shared[name])
    if found[_ORDER] != shared[_ORDER]:  # the caller set it for this connection alone
        undo.callback(_put_back_in_session, engine, _ORDER, found[_ORDER])
        _set(engine, _ORDER, None, session=True)
    engine.may_reorder = not in_transaction  # a failed one would refuse to change it back
    if found["temp_directory"].endswith(".tmp"):  # the default, among the user's own files
        undo.callback(_put_back, side, "temp_directory", found["temp_directory"])
        with suppress(EngineError):
            _set(side, "temp_directory", _spill_folder())


def _check_locked(found: Row, odd: list[str], *, has_resources: bool) -> None:
    if odd:
        raise UsageError(
            f"The connection has {odd[0]} locked at {found[odd[0]]!r}, which would change the "
            "result. Use a connection that leaves it at its default, or unlocked."
        )
    if not found[_ORDER]:
        notice(f"The connection has {_ORDER} locked off, so rows may come back in any order.")
    if has_resources:
        notice("The connection's settings are locked, so threads and memory_limit are unused.")


def _spill_folder() -> str:
    return os.path.join(_spill_root().name, secrets.token_hex(8))


@cache
def _spill_root() -> tempfile.TemporaryDirectory[str]:
    """A private folder that lasts until exit: DuckDB never leaves a spill folder it has used.

    Each database makes its own folder in here when it first spills, and removes it on closing.
    """
    return new_scratch()


def _set(engine: DuckDBEngine, name: str, value: Setting | None, session: bool = False) -> None:
    engine.run("engine/set", name=trusted(name), value=value, session=session)


def _put_back_in_session(engine: DuckDBEngine, name: str, value: Setting) -> None:
    """A value that came from the database goes on following the database."""
    with suppress(EngineError):
        _set(engine, name, None, session=True)
        (found,) = engine.run("engine/settings", names=[name])
        if found[name] != value:
            _set(engine, name, value, session=True)


def _put_back(engine: DuckDBEngine, name: str, value: Setting) -> None:
    with suppress(EngineError):
        if name == "memory_limit":  # it reads back rounded, so the default is restored by name
            _set(engine, name, None)
            if engine.run("engine/settings", names=[name]) == [{name: value}]:
                return
            # Rounded down, "1.8 GiB" stands for up to 1.9; the middle reads back the same.
            value = re.sub(r"(\.\d) ", r"\g<1>5 ", str(value))
        _set(engine, name, value)

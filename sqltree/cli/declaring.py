"""Lets commands share flags: a parameter whose type is a dataclass stands for all its fields.

Typer reads annotations at run time, so modules that declare flags do not postpone them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any

import typer

from sqltree.cli import terminal

_HELP: dict[str, Any] = {"help_option_names": ["-h", "--help"]}
_SHOW_SQL = inspect.Parameter(
    "show_sql",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[
        bool, typer.Option("--show-sql", help="Print every query to standard error.")
    ],
)


def flag(panel: str | None, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def new_app(root: Callable[..., None]) -> typer.Typer:
    return typer.Typer(add_completion=False, callback=root, context_settings=_HELP)


def add_command(app: typer.Typer, name: str, function: Callable[..., None], panel: str) -> None:
    own = _parameters(function)
    groups = {p.name: _parameters(p.annotation) for p in own if is_dataclass(p.annotation)}

    def command(show_sql: bool, **given: Any) -> None:
        arguments = {
            p.name: p.annotation(**{field.name: given[field.name] for field in groups[p.name]})
            if p.name in groups
            else given[p.name]
            for p in own
        }
        with terminal.sql_log(show_sql):
            function(**arguments)

    flat = [field for p in own for field in groups.get(p.name, [p])] + [_SHOW_SQL]
    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in flat}
    app.command(name, help=inspect.getdoc(function), rich_help_panel=panel)(command)


def finished(app: typer.Typer) -> Any:
    """The program to run. Typer cannot declare a repeated flag of three values: --cost."""
    program: Any = typer.main.get_command(app)
    for command in (program, *program.commands.values()):
        for parameter in command.get_params(typer.Context(command, **_HELP)):
            if parameter.name == "costs":
                parameter.nargs = 3
            elif getattr(parameter, "is_flag", False):
                parameter.metavar = " "  # help would show <bool>, as if it took a value
    return program


def _parameters(function: Any) -> list[inspect.Parameter]:
    signature = inspect.signature(function)
    return [p.replace(kind=p.KEYWORD_ONLY) for p in signature.parameters.values()]

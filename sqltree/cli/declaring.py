"""Lets commands share flags: a parameter whose type is a dataclass stands for all its fields.

Typer reads annotations at run time, so modules that declare flags do not postpone them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any

import typer

from sqltree.cli import terminal
from sqltree.core.declared_options import OPTIONS, RESOURCES
from sqltree.core.option_types import Keyed

Panels = Mapping[str, Sequence[Callable[..., None]]]  # the commands under each heading of the help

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


def option_flag(name: str) -> Any:
    """The annotation of a parameter that is a declared option's flag."""
    option = (OPTIONS | RESOURCES)[name]
    help = option.help + " Repeat it." * isinstance(option.type, Keyed)
    names = filter(None, [option.flag])
    return Annotated[
        option.type.flag_type | None, flag(option.topic, option.type.metavar, help, *names)
    ]


class OptionFlags:
    """A subclass is a dataclass with a flag for each of the `options` in its class statement."""

    def __init_subclass__(cls, options: Iterable[str]) -> None:
        cls.__annotations__ = {name: option_flag(name) for name in options}
        for name in cls.__annotations__:
            setattr(cls, name, None)
        dataclass(cls)

    def given(self) -> dict[str, Any]:
        """The flags that were given, as keyword arguments."""
        return {
            name: (OPTIONS | RESOURCES)[name].type.from_flag(name, typed)
            for name, typed in vars(self).items()
            if typed not in (None, [], ())
        }


def declared(root: Callable[..., None], panels: Panels, first_argument: str) -> Any:
    """The program to run. Flags take time, so a command that is named is the only one declared."""
    commands = {
        function.__name__.rstrip("_").replace("_", "-"): (function, panel)
        for panel, functions in panels.items()
        for function in functions
    }
    app = typer.Typer(add_completion=False, callback=root, context_settings=_HELP)
    for name, (function, panel) in commands.items():
        if name == first_argument or first_argument not in commands:
            app.command(name, help=inspect.getdoc(function), rich_help_panel=panel)(_flat(function))
    program: Any = typer.main.get_command(app)
    for command in (program, *program.commands.values()):
        for parameter in command.get_params(typer.Context(command, **_HELP)):
            if parameter.name == "costs":
                parameter.nargs = 3  # Typer cannot declare a repeated flag of three values
            elif getattr(parameter, "is_flag", False):
                parameter.metavar = " "  # help would show <bool>, as if it took a value
    return program


def _flat(function: Callable[..., None]) -> Callable[..., None]:
    """The command with a parameter for each flag."""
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

    # Groups with a field of one name share the last one's flag.
    by_name = {field.name: field for p in own for field in groups.get(p.name, [p])}
    flat = [*by_name.values(), _SHOW_SQL]
    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in flat}
    return command


def _parameters(function: Any) -> list[inspect.Parameter]:
    signature = inspect.signature(function)
    return [p.replace(kind=p.KEYWORD_ONLY) for p in signature.parameters.values()]

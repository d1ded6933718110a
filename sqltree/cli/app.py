"""Runs one command, and turns whatever happens into an exit status and at most one line."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer

from sqltree.cli import assessing, explaining, exporting, learning, steering, terminal, using
from sqltree.cli.declaring import Panels, declared
from sqltree.core.errors import SqltreeError, UsageError
from sqltree.core.options import refusal
from sqltree.core.release import VERSION
from sqltree.system.files import NO_ROOM, cannot_write
from sqltree.system.signals import Stopped, stoppable

_SUCCESS, _BAD_DATA, _BAD_USAGE, _INTERRUPTED = 0, 1, 2, 130

_PANELS: Panels = {
    "Train": [
        learning.train,
        learning.forest,
        learning.boost,
        learning.scorecard,
        learning.inspect,
        learning.splits,
    ],
    "Use a stored model": [
        using.predict,
        explaining.explain,
        using.show,
        exporting.export,
        using.report,
        using.list_,
        using.delete,
    ],
    "Validate and monitor": [
        learning.compare,
        assessing.evaluate,
        assessing.check_leaves,
        assessing.importance,
        assessing.drift,
        assessing.feature_drift,
        assessing.diff,
    ],
    "Edit": [
        steering.threshold,
        steering.prune,
        steering.force_split,
        steering.grow,
        steering.snip,
        steering.refit,
    ],
}


def run(arguments: Sequence[str] | None) -> int:
    if arguments is None:
        atexit.register(gc.freeze)  # spares the exit a search of every object for cycles
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    terminal.prepare_streams()
    flags: dict[str, str] = {}
    try:
        with stoppable():
            program = _program(arguments[0])
            flags = _flags(program, arguments[0])
            with terminal.notices(flags), program.make_context("sqltree", arguments) as context:
                program.invoke(context)
            sys.stdout.flush()
    except typer.Exit as finish:
        return finish.exit_code
    except KeyboardInterrupt as stop:
        with suppress(OSError):  # the terminal may be what has gone
            terminal.tell("Interrupted.")
        return stop.status if isinstance(stop, Stopped) else _INTERRUPTED
    except BrokenPipeError:
        terminal.flush_or_drop_results()  # the reader has seen enough
    except typer.TyperException as error:
        unknown = getattr(error, "option_name", "")
        reason = refusal(unknown.lstrip("-").replace("-", "_"), arguments[0])
        if reason and arguments[0] in ("train", "forest", "boost", "scorecard"):
            return _fail(f"{unknown} {terminal.with_flags(reason, flags)}", _BAD_USAGE)
        command = f"sqltree {arguments[0]}" if flags else "sqltree"
        message = error.format_message().replace(": Value error, ", ": ").rstrip(".")
        return _fail(f"{message} (see {command} --help)", _BAD_USAGE)
    except SqltreeError as error:
        status = _BAD_USAGE if isinstance(error, UsageError) else _BAD_DATA
        return _fail(terminal.with_flags(str(error), flags), status)
    except MemoryError:
        return _fail("Out of memory. Lower --memory-limit, so that work spills to disk.", _BAD_DATA)
    except OSError as error:
        if error.errno in NO_ROOM:
            name = error.filename or "the output"
            return _fail(str(cannot_write(name, os.strerror(error.errno))), _BAD_DATA)
        return _fail(str(error), _BAD_DATA)
    except Exception as error:
        if os.environ.get("SQLTREE_TRACEBACK"):
            raise
        remedy = "This is a fault in sqltree. Set SQLTREE_TRACEBACK=1 to see where."
        return _fail(f"Unexpected {type(error).__name__}: {error}. {remedy}", _BAD_DATA)
    return _SUCCESS


def _fail(message: str, status: int) -> int:
    terminal.tell(f"Error: {message}", wrap=False)  # a log keeps it as one record
    return status


def _print_version(wanted: bool) -> None:
    if wanted:
        terminal.show(f"sqltree {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Grow decision trees, forests and boosted models in SQL, where the data lives.

    \b
    sqltree train loans.parquet --target defaulted --db models.duckdb
    sqltree predict new.csv --db models.duckdb --output scored.csv
    """


def _program(first_argument: str) -> Any:
    return declared(_root, _PANELS, first_argument)


def _flags(program: Any, name: str) -> dict[str, str]:
    """The flags of a command, by the names that Python gives them."""
    parameters = program.commands[name].params if name in program.commands else ()
    return {p.name: p.opts[0] for p in parameters if p.opts[0].startswith("--")}

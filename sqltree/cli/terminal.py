"""Everything that the command prints. Results go to standard output, the rest to standard error."""

from __future__ import annotations

import ast
import codecs
import io
import logging
import os
import re
import shlex
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from sqltree.core.figures import visible
from sqltree.core.secrecy import without_secrets
from sqltree.system.text_tables import WIDTH, paragraphs

_NARROWEST = 80  # with less, a tree's tests have no room beside its figures

# Quoted text is the user's and is matched only to be left alone. Otherwise: a word, perhaps with
# a value, as in max_depth, replace=True or prune='cv'.
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_MENTION = re.compile(
    rf"(?<!\w)(?:{_QUOTED})"
    rf"|(?<![^\s(])(?P<name>[a-z_]+)"
    rf"(?:=(?P<value>{_QUOTED}|-?\w+(?:\.\d+)?|)|(?=\[))?(?=[\[,.;:)]*(?:\s|$)|\[)"
)
# `missing` is an option of training too, so messages say which one they mean.
_CSV_MISSING = re.compile(rf"the CSV option missing=({_QUOTED}) \(--missing-value\)")
_RELATED = re.compile(r"sqltree\.related\(source, ([^=]+)=\.\.\.\)")
_MISSING_VALUES = re.compile(rf"missing_values=(\{{(?:{_QUOTED}): \[(?:{_QUOTED}|[-+.\w]+)\]\}})")
# An option whose name is a plain word is only known for one by the words around it.
_OPTION_VERBS = re.compile(r" (must|needs|belongs|names|takes|prunes|cannot|again)\b|\[")
_OPTION_LEADS = re.compile(r"\b(with|[Gg]ive|[Uu]se|[Dd]rop|(both|option)( \S+ (and|or))?) $")
_PHRASE_ENDS = re.compile(r"[.,;)]| and | or |$")


def prepare_streams() -> None:
    """Files and pipes get UTF-8, and no terminal's encoding can make printing fail."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def show(text: str) -> None:
    """A result for people."""
    print(_harmless(text), flush=True)


def emit(text: str) -> None:
    """Part of a result for programs: exactly as it is, unless a terminal would act on it."""
    sys.stdout.write(_harmless(text) if sys.stdout.isatty() else text)


def result_bytes() -> BinaryIO:
    """Where to stream a result in UTF-8, under the same rule as `emit`."""
    sys.stdout.flush()
    return cast(BinaryIO, _TerminalBytes()) if sys.stdout.isatty() else sys.stdout.buffer


class _TerminalBytes(io.RawIOBase):
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def write(self, chunk: Any) -> int:
        emit(self._decoder.decode(chunk))
        return len(chunk)


def width() -> int:
    """The columns to fill. Files and pipes always get the same."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    return min(max(columns, _NARROWEST), WIDTH)


def tell(message: str, wrap: bool = True) -> None:
    """One paragraph on standard error."""
    line = " ".join(part.strip() for part in message.split("\n") if part.strip())
    line = visible(without_secrets(line))
    flush_or_drop_results()
    print(paragraphs([line], width()) if wrap else line, file=sys.stderr)


def flush_or_drop_results() -> None:
    """What cannot be written is dropped, or Python would try again at exit and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def with_flags(message: str, flags: Mapping[str, str]) -> str:
    """A message from the library with its options spelled as `flags`: --prune cv."""

    def spelled(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        if name not in flags:
            return found[0]
        if value is None:
            is_option = (
                "_" in name
                or _OPTION_VERBS.match(message, found.end())
                or (
                    _OPTION_LEADS.search(message, 0, found.start())
                    and _PHRASE_ENDS.match(message, found.end())
                )
            )
            return flags[name] if is_option else name
        if value == "False":
            return flags[name].replace("--", "--no-", 1)
        plain = re.sub(r"^'([\w.-]+)'$", r"\1", value)
        return flags[name] if value in ("True", "") else f"{flags[name]} {plain}"

    message = _CSV_MISSING.sub(r"--missing-value \1", message)
    message = _RELATED.sub(r"--lookup or --history \1=SOURCE", message)
    message = _MENTION.sub(spelled, message).replace("the CSV option --", "--")
    return _MISSING_VALUES.sub(_missing_flag, message)


def _missing_flag(found: re.Match[str]) -> str:
    ((column, (value,)),) = ast.literal_eval(found[1]).items()
    cell = f'"{value}"' if "," in str(value) else value
    return f"--missing-values {shlex.quote(f'{column}={cell}')}"


@contextmanager
def notices(flags: Mapping[str, str]) -> Iterator[None]:
    """Print each distinct warning once."""
    seen: set[str] = set()

    def report(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            tell(f"Notice: {with_flags(str(message), flags)}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = report
        yield


@contextmanager
def sql_log(wanted: bool) -> Iterator[None]:
    if not wanted:
        yield
        return
    logger = logging.getLogger("sqltree.sql")
    handler, level = _SqlHandler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _SqlHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(_harmless(record.getMessage()), end=";\n\n", file=sys.stderr)


def _harmless(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))

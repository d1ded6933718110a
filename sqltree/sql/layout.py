"""Lays out finished SQL for a reader. It changes only comments, and spaces outside quotes."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from sqltree.sql.quoting import Dialect, Sql, comment, quoted_pattern

WIDTH = 100
_HANGING = "    "
_LEAST_PART = 16
# A line is broken before the first of these that it has, outside as many brackets as may be.
_JOINTS = ("WHEN ", "ELSE ", "THEN ", "OR ", "AND ", "AS ")
_LANDMARK = re.compile(r"[() ]|\bCASE\b|\bEND\b")


def indented(sql: Sql | int, dialect: Dialect) -> Sql:
    """With all lines but the first moved to the right."""
    return Sql("\n  ".join(line for line, _ in _lines(str(sql), dialect)))


def wrapped(sql: Sql | int, dialect: Dialect) -> Sql:
    """In lines of at most `WIDTH`, unless a single name or text is too long for one."""
    lines: list[str] = []
    for line, masked in _lines(str(sql), dialect):
        if len(line) <= WIDTH:
            lines.append(line)
            continue
        code = masked.partition("--")[0].rstrip()
        indent = line[: len(line) - len(line.lstrip())]
        if code:
            lines += _broken(line, code, indent + _HANGING)
        if remark := line[len(code) :].strip():
            if code and len(lines[-1]) + len(remark) + 2 <= WIDTH:
                lines[-1] += f"  {remark}"
            else:
                lines += _remarks(remark.removeprefix("-- "), indent + _HANGING * bool(code))
    return Sql("\n".join(lines))


def _lines(sql: str, dialect: Dialect) -> Iterator[tuple[str, str]]:
    """Each line, and its copy in which what is quoted is struck out, with any line breaks in it."""
    pattern = rf"(--[^\n]*)|/\*.*?\*/|{quoted_pattern(dialect)}"
    masked = re.sub(pattern, lambda found: found[1] or "_" * len(found[0]), sql, flags=re.DOTALL)
    start = 0
    for line in masked.split("\n"):
        yield sql[start : start + len(line)], line
        start += len(line) + 1


def _broken(line: str, code: str, hanging: str) -> Iterator[str]:
    start, indent = 0, ""
    while len(code) - start > (room := WIDTH - len(indent)):
        first = start + _LEAST_PART + (0 if start else len(hanging) - len(_HANGING))
        if (end := _best_break(code, start, first, start + room)) < 0:
            break
        yield indent + line[start:end]
        start, indent = end + (code[end] == " "), hanging
    yield indent + line[start : len(code)]


def _best_break(code: str, start: int, first: int, last: int) -> int:
    depth, ranked = 0, []
    for found in _LANDMARK.finditer(code, start, last + 1):
        depth += (found[0] in ("(", "CASE")) - (found[0] in (")", "END"))
        if found[0] == " " and code[start : (at := found.start())].strip():
            joint = next((n for n, word in enumerate(_JOINTS) if code.startswith(word, at + 1)), 9)
            is_odd = joint == 9 and code[at - 1] != ","
            ranked.append((at < first, is_odd, depth, joint, -at))
    if ranked:
        return -min(ranked)[-1]
    return code.rfind("(", start, last) + 1 or code.find(" ", last)


def _remarks(text: str, indent: str) -> list[str]:
    room = WIDTH - len(indent) - len("--  .")  # with what `comment` may add
    parts: list[str] = []
    for clause in re.split(r"(?<!,) (?=and )", text):  # a rule's conditions stay whole
        if parts and len(parts[-1]) + len(clause) < room:
            parts[-1] += f" {clause}"
        else:
            parts += textwrap.wrap(clause, room, break_on_hyphens=False)
    return [indent + comment(part) for part in parts]

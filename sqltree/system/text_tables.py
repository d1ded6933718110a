"""Lays out tables and sentences for a terminal."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence

WIDTH = 100

# What a reader may want to copy stays on one line: quoted text, and a flag with its value.
_WORD = re.compile(r"""(?:--[a-z-]+ )?(?:(?<!\w)(?:'[^']{,60}'|"[^"]{,60}")|[^ ])+""")
_NARROW = re.compile("[ -~±²…→│├└─]*")  # most text, which spares a command the import of rich


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> str:
    """The columns numbered in `left` keep to the left, and the others to the right."""
    widths = [max(map(_cells, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        gap = " " * (widths[place] - _cells(cell))
        return cell + gap if place in left else gap + cell

    return "\n".join("  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows)


def widest(text: str) -> int:
    return max(map(_cells, text.split("\n")))


def paragraphs(texts: Iterable[str], width: int = WIDTH) -> str:
    """Each starts a line, and goes on indented. Words stay whole, since one may be a path."""
    return "\n".join(
        text if _cells(text) <= width else "\n  ".join(_filled(_WORD.findall(text), width - 2))
        for text in texts
    )


def wrapped(phrases: Iterable[str], width: int) -> list[str]:
    """Lines that all fit. They break between phrases, or else words, or else characters."""

    def pieces() -> Iterator[str]:
        for phrase in phrases:
            if _cells(phrase) <= width:
                yield phrase
            else:
                words = (part for word in phrase.split() for part in _chopped(word, width))
                yield from _filled(words, width)

    return _filled(pieces(), width)


def _cells(text: str) -> int:
    """A Chinese character fills two places."""
    if _NARROW.fullmatch(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _chopped(word: str, width: int) -> list[str]:
    if _cells(word) <= width:
        return [word]
    from rich.cells import chop_cells

    return chop_cells(word, width)


def _filled(pieces: Iterable[str], width: int) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and _cells(lines[-1]) + 1 + _cells(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines

"""Lays out tables and sentences for a terminal."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells  # a Chinese character fills two places

WIDTH = 100

# What a reader may want to copy stays on one line: quoted text, and a flag with its value.
_WORD = re.compile(r"""(?:--[a-z-]+ )?(?:(?<!\w)(?:'[^']{,60}'|"[^"]{,60}")|[^ ])+""")


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> str:
    """The columns numbered in `left` keep to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        gap = " " * (widths[place] - cell_len(cell))
        return cell + gap if place in left else gap + cell

    return "\n".join("  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows)


def widest(text: str) -> int:
    return max(map(cell_len, text.split("\n")))


def paragraphs(texts: Iterable[str], width: int = WIDTH) -> str:
    """Each starts a line, and goes on indented. Words stay whole, since one may be a path."""
    return "\n".join(
        text if cell_len(text) <= width else "\n  ".join(_filled(_WORD.findall(text), width - 2))
        for text in texts
    )


def wrapped(phrases: Iterable[str], width: int) -> list[str]:
    """Lines that all fit. They break between phrases, or else words, or else characters."""

    def pieces() -> Iterator[str]:
        for phrase in phrases:
            if cell_len(phrase) <= width:
                yield phrase
            else:
                words = (part for word in phrase.split() for part in chop_cells(word, width))
                yield from _filled(words, width)

    return _filled(pieces(), width)


def _filled(pieces: Iterable[str], width: int) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and cell_len(lines[-1]) + 1 + cell_len(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines

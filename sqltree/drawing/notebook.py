"""What a notebook shows of a result. Its text takes the page's colours, to suit any theme."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from html import escape

from sqltree.core.figures import visible
from sqltree.drawing.svg import Picture


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # the first holds the headings
    left: Container[int] = (0,)  # the columns of words; the others keep to the right
    title: str = ""  # with one, it is folded away under that


def notebook_html(title: str, *parts: str | Table | Picture) -> str:
    """A title over paragraphs, tables and pictures. All text is escaped here."""
    body = "".join(map(_part, filter(None, parts)))
    # The classes keep Jupyter from reading the text between two dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
        f"<p><strong>{_text(title)}</strong></p>{body}</div>"
    )


def _part(part: str | Table | Picture) -> str:
    if isinstance(part, Picture):
        return f"<div>{part}</div>"
    if isinstance(part, str):
        return f"<p>{'<br>'.join(map(_text, part.splitlines()))}</p>"
    headings, *rows = part.rows
    body = "".join(_row("td", row, part.left) for row in rows)
    table = (
        '<table style="margin: 0.5em 0; color: inherit">'
        f"<thead>{_row('th', headings, part.left)}</thead>"
        f"<tbody>{body}</tbody></table>"
    )
    if not part.title:
        return table
    summary = f'<summary style="cursor: pointer">{_text(part.title)}</summary>'
    return f"<details>{summary}{table}</details>"


def _row(tag: str, cells: Sequence[str], left: Container[int]) -> str:
    sides = ("left" if place in left else "right" for place in range(len(cells)))
    marked = (
        f'<{tag} style="text-align: {side}; padding: 0.3em 0.6em">{_text(cell)}</{tag}>'
        for side, cell in zip(sides, cells, strict=True)
    )
    return f"<tr>{''.join(marked)}</tr>"


def _text(text: str) -> str:
    return escape(visible(text))

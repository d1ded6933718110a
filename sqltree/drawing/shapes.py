"""The shapes of a picture, in pixels from the top left."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

FONTS = ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans")
FONT_SIZE = 12.0
MARGIN = 16.0
INK, MUTED, RULE, FAINT, PAPER = "#1f2933", "#5b6773", "#c3cad2", "#e8ebef", "#ffffff"
_PALETTE = (
    *("#3274b5", "#ee8a2b", "#3a9e78", "#cf4b55", "#8e6bbf"),
    *("#d9b62c", "#55b7d4", "#d77fb4", "#8c6650", "#7f8c99"),
)
N_COLOURS = len(_PALETTE)  # further ones resemble these

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str
    stroke: str = "none"
    radius: float = 0.0
    opacity: float = 1.0  # of the fill, so that a pale one suits a dark page too


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # of the baseline
    text: str  # already made visible
    colour: str = INK
    size: float = FONT_SIZE
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "start"
    tooltip: str = ""  # the whole of a shortened text


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str
    width: float = 1.0
    dashed: bool = False
    curved: bool = False  # the four points are those of a Bézier curve


Shape = Box | Label | Line


@dataclass(frozen=True)
class Group:
    """Shapes placed relative to a corner."""

    x: float
    y: float
    shapes: Sequence[Shape]
    tooltip: str = ""


@dataclass(frozen=True)
class Drawing:
    title: str
    width: float
    height: float
    groups: Sequence[Group]


def colour(index: int) -> str:
    if index < len(_PALETTE):
        return _PALETTE[index]
    golden_turn = index * 0.618034 % 1
    return _hex(colorsys.hls_to_rgb(golden_turn, 0.4 + 0.1 * (index % 3), 0.5))


def tint(base: str, strength: float) -> str:
    """The colour mixed with white."""
    return _hex([1 - strength * (1 - part / 255) for part in bytes.fromhex(base[1:])])


def _hex(parts: Sequence[float]) -> str:
    return "#" + bytes(round(part * 255) for part in parts).hex()

"""Picks the picture that `plot` is asked for."""

from __future__ import annotations

from os import PathLike

from sqltree.core.errors import UsageError
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.members import member
from sqltree.core.scorecard import card_of
from sqltree.display import charts
from sqltree.display.dependence import dependence_chart, feature_position
from sqltree.display.layout import draw_tree
from sqltree.display.outline import depth_within
from sqltree.display.scorecard import draw_card
from sqltree.drawing.shapes import Drawing
from sqltree.drawing.svg import Picture

_PREVIEW_NODES = 200


def plot(
    fit: AnyFit,
    path: str | PathLike[str] | None,
    kind: str | None,
    max_depth: int | None = None,
    feature: str | None = None,
    tree: int | None = None,
) -> Picture:
    card = card_of(fit)
    if kind is None:
        whole = "scorecard" if card else "importance"
        shows_tree = isinstance(fit, Fit) or tree is not None or max_depth is not None
        kind = "dependence" if feature is not None else "tree" if shows_tree else whole
    kinds = ["tree", "importance", "pruning" if isinstance(fit, Fit) else "history", "dependence"]
    kinds += ["scorecard"] if card else []
    if kind not in kinds:
        raise UsageError(f"kind must be one of {', '.join(kinds)}, not {kind!r}.")
    given = {"max_depth": max_depth, "tree": tree, "feature": feature}
    for name, own_kind in (("max_depth", "tree"), ("tree", "tree"), ("feature", "dependence")):
        if given[name] is not None and kind != own_kind:
            raise UsageError(f"{name} applies only to kind={own_kind!r}. Give that, or drop it.")
    picture = Picture(_draw(fit, kind, max_depth, feature, tree or 0))
    if path is not None:
        picture.save(path)
    return picture


def preview(fit: Fit) -> Picture:
    """The tree, or as many of its levels as a notebook can show at once."""
    return Picture(draw_tree(fit, depth_within(fit.tree, _PREVIEW_NODES)))


def _draw(fit: AnyFit, kind: str, max_depth: int | None, feature: str | None, tree: int) -> Drawing:
    if kind == "scorecard" and (card := card_of(fit)):
        return draw_card(card)
    if kind == "importance":
        return charts.importance(fit).draw()
    if kind == "dependence":
        return dependence_chart(fit, feature_position(fit.predictor, feature)).draw()
    if kind == "tree":
        return draw_tree(member(fit, tree) if isinstance(fit, EnsembleFit) else fit, max_depth)
    return (
        charts.pruning_curve(fit) if isinstance(fit, Fit) else charts.learning_curve(fit)
    ).draw()

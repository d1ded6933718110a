"""The trained tree that users hold. Each method loads its machinery only when it is called."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from sqltree.core.decisions import with_positive
from sqltree.core.figures import counted, visible
from sqltree.core.fit import Fit
from sqltree.core.options import Resources
from sqltree.trained import Trained

if TYPE_CHECKING:
    import pandas as pd

    from sqltree.drawing.svg import Picture
    from sqltree.store import pickles_0_1


class Model(Trained[Fit]):
    """A decision tree. It is immutable, can be pickled, and needs no open connection.

    Get one from `sqltree.train` or `sqltree.load`. A `source` is anything that `train` reads.
    """

    def __init__(self, fit: Fit | pickles_0_1.Fit) -> None:
        super().__init__(fit if isinstance(fit, Fit) else fit.migrated())

    def __str__(self) -> str:
        from sqltree.display.text import to_text
        from sqltree.system.text_tables import paragraphs

        # A tree of an ensemble starts with which it is, and what its values are.
        heading = [visible(" ".join(self._fit.summary))] if self._fit.options.ensemble else []
        return "\n".join(filter(None, [paragraphs(heading), to_text(self._fit)]))

    def __repr__(self) -> str:
        tree = self._fit.tree
        leaves = counted(len(tree.leaves), "leaf", "leaves")
        kind = f"{self._fit.options.algorithm} {self.task}"
        return f"<sqltree.Model: {kind} of {self.target!r}, {leaves}, depth {tree.depth}>"

    def _repr_svg_(self) -> str:
        from sqltree.display.plots import preview

        return str(preview(self._fit))

    def _repr_html_(self) -> str:
        return f'<div style="max-height: 640px; overflow: auto">{self._repr_svg_()}</div>'

    @property
    def rules(self) -> pd.DataFrame:
        """One row per leaf: its readable rule, support, confidence and SQL predicate."""
        return self._table("rules")

    @property
    def candidates(self) -> pd.DataFrame:
        """Each split and the rivals that it beat."""
        return self._table("candidates")

    @property
    def pruning_table(self) -> pd.DataFrame:
        """The subtrees that `prune` can pick from, with their errors.

        `error` is the training impurity or risk; `validated_error` is the summary's score.
        """
        return self._table("pruning")

    def apply(self, source: Any) -> Any:
        """A Series of each row's leaf, or of the deepest node that the row reaches whole."""
        from sqltree.predict.frames import apply

        return apply(self._fit.predictor, source)

    def check_leaves(
        self,
        source: Any,
        *,
        where: str | None = None,
        positive: Any = None,
        confidence: float = 0.95,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Compare each leaf's rate or mean on new rows with that in training."""
        from sqltree.assess.leaves import check_leaves

        fit, resources = with_positive(self._fit, positive), Resources(memory_limit, threads)
        return check_leaves(fit, source, where, confidence, resources)

    def with_positive(self, label: Any) -> Model:
        """The same tree, whose displays, rules and macro give the rate of this class."""
        return Model(with_positive(self._fit, label))

    def to_dot(self, max_depth: int | None = None, *, positive: Any = None) -> str:
        """The tree in Graphviz's language."""
        from sqltree.display.graphs import to_dot

        return to_dot(with_positive(self._fit, positive), max_depth)

    def to_mermaid(self, max_depth: int | None = None, *, positive: Any = None) -> str:
        """The tree as a Mermaid flowchart."""
        from sqltree.display.graphs import to_mermaid

        return to_mermaid(with_positive(self._fit, positive), max_depth)

    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        kind: Literal["tree", "importance", "pruning", "dependence"] = "tree",
        max_depth: int | None = None,
        feature: str | None = None,
        positive: Any = None,
    ) -> Picture:
        """A picture, which a notebook displays. Given a .svg or .png `path`, it is saved too."""
        from sqltree.display.plots import plot

        return plot(with_positive(self._fit, positive), path, kind, max_depth, feature)

    def prune(self, leaves: int) -> Model:
        """The member of `pruning_table` with at most this many leaves. It reads no data."""
        from sqltree.learn.edit.steer import prune_to

        return Model(prune_to(self._fit, leaves))

    def splits(
        self, node_id: int, source: Any, every: bool = False, *, where: str | None = None
    ) -> pd.DataFrame:
        """Each feature's best split of a node's rows, or with `every=True` all candidates.

        Here and in the edits below, `where` picks the rows in place of training's `where`.
        """
        from sqltree.learn.edit.steer import node_splits

        return node_splits(self._fit, node_id, source, every, where)

    def force_split(
        self, node_id: int, source: Any, feature: str, at: Any = None, *, where: str | None = None
    ) -> Model:
        """A model split here on `feature`: at its best, at thresholds or by some categories.

        Several thresholds make bands, each of which includes its upper end.
        """
        from sqltree.learn.edit.steer import force_split

        return Model(force_split(self._fit, node_id, source, feature, at, where))

    def grow(self, node_id: int, source: Any, **options: Any) -> Model:
        """A model grown afresh below this node; `options` override those of training.

        Splits made by hand stay, with those above them, and growth starts from their branches.
        """
        from sqltree.learn.edit.steer import grow_from

        return Model(grow_from(self._fit, node_id, source, **options))

    def snip(self, node_id: int) -> Model:
        """A model in which this node is a leaf."""
        from sqltree.learn.edit.steer import snip

        return Model(snip(self._fit, node_id))

    def refit(self, source: Any, *, where: str | None = None) -> Model:
        """A model with the same splits, and counts and predictions from `source`."""
        from sqltree.learn.edit.steer import refit

        return Model(refit(self._fit, source, where))

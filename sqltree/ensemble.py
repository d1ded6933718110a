"""The trained forest or boosted model that users hold."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from sqltree.core.decisions import with_positive
from sqltree.core.figures import counted, visible
from sqltree.core.fit import EnsembleFit
from sqltree.core.members import member
from sqltree.model import Model
from sqltree.trained import Trained

if TYPE_CHECKING:
    import pandas as pd

    from sqltree.assess.results import Evaluation
    from sqltree.drawing.svg import Picture


class Ensemble(Trained[EnsembleFit]):
    """Many trees that predict together. It is immutable, can be pickled, and needs no connection.

    Get one from `sqltree.forest`, `sqltree.boost` or `sqltree.load`.
    """

    def __str__(self) -> str:
        from sqltree.system.text_tables import paragraphs

        return paragraphs(map(visible, self._fit.summary)) or repr(self)

    def _repr_html_(self) -> str:
        from sqltree.drawing.notebook import notebook_html

        kind = "Random forest" if self._fit.predictor.combine == "mean" else "Boosted trees"
        summary = "\n".join(map(visible, self._fit.summary))
        return notebook_html(f"{kind} for {self.target}", summary, self.plot(kind="importance"))

    def __repr__(self) -> str:
        trees = counted(self.n_trees, "tree", "trees")
        depth = max(tree.depth for tree in self._fit.predictor.trees)
        kind = f"{self._fit.options.ensemble} {self.task}"
        return f"<sqltree.Ensemble: {kind} of {self.target!r}, {trees}, depth {depth}>"

    @property
    def n_trees(self) -> int:
        """Boosting more than two classes takes one tree per class in each round."""
        return len(self._fit.predictor.trees)

    @property
    def history(self) -> pd.DataFrame:
        """The `training` and `validation` loss after each round; empty for a forest."""
        return self._table("history")

    @property
    def oob(self) -> Evaluation | None:
        """A forest's scores on its training rows, each predicted by the trees that left it out."""
        from sqltree.assess.training import as_evaluation

        plain = self._fit.oob
        return None if plain is None else as_evaluation(plain, self._fit.predictor.target)

    def tree(self, tree_id: int) -> Model:
        """One of the trees, to read or draw. A boosted tree predicts what it adds to a score."""
        return Model(member(self._fit, tree_id))

    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        kind: Literal["importance", "history", "dependence", "tree", "scorecard"] | None = None,
        max_depth: int | None = None,
        feature: str | None = None,
        tree: int | None = None,
        positive: Any = None,
    ) -> Picture:
        """A picture, which a notebook displays. Given a .svg or .png `path`, it is saved too.

        By default it shows the `tree` or the dependence on the `feature` given, or else a
        scorecard's table, or importance.
        """
        from sqltree.display.plots import plot

        return plot(with_positive(self._fit, positive), path, kind, max_depth, feature, tree)

"""The trained scorecard that users hold."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from sqltree.core.scorecard import Card, require_points, with_scale
from sqltree.ensemble import Ensemble

if TYPE_CHECKING:
    import pandas as pd


class Scorecard(Ensemble):
    """An ensemble with one tree per feature, whose leaves are the bands of a table.

    Get one from `sqltree.scorecard` or `sqltree.load`. With two classes, it speaks of the positive
    one, and more points make that class less likely.
    """

    def __str__(self) -> str:
        from sqltree.display.scorecard import card_text

        return card_text(self._card)

    def __repr__(self) -> str:
        size = ", ".join(self._card.size_in_words)
        return f"<sqltree.Scorecard: {self.task} of {self.target!r}, {size}>"

    def _repr_html_(self) -> str:
        from sqltree.display.scorecard import card_html

        return card_html(self._card)

    @property
    def table(self) -> pd.DataFrame:
        """A row per band: its training rows, their observed rate or mean, its `value` and `points`.

        A value is what the band adds to the score. Under a log link, `factor` is its exponential.
        Only two classes have points. Any weights or priors apply to `observed`.
        """
        import pandas as pd

        card = self._card
        table = pd.DataFrame(list(card.rows()), columns=card.columns)
        numbers = card.columns[2:] if table.empty else ["points"]
        types = dict.fromkeys(numbers, "float64")
        return table.astype(types | {"points": "int64"} if card.has_points else types)

    @property
    def baseline(self) -> float:
        """The score that the bands' values add to: log-odds, a logarithm or the number itself."""
        return self._card.baseline

    @property
    def base_points(self) -> int:
        """What the bands' points add to."""
        return require_points(self._fit).base_points

    def points(self, source: Any, *, scale: tuple[float, float, float] | None = None) -> Any:
        """A Series of whole points in input order. A Spark frame comes back with `points` added.

        A mapping of names to values is one row, and gives one number.
        """
        from sqltree.predict.frames import points

        card = require_points(with_scale(self._fit, scale))
        if isinstance(source, Mapping):
            return int(type(self)(card.fit).explain(source).loc[:, "points"].iloc[0])
        return points(card, source)

    def with_scale(self, scale: tuple[float, float, float]) -> Self:
        """The same model, with other points: so many, at these odds, and so many per doubling."""
        return type(self)(with_scale(self._fit, scale))

    @cached_property
    def _card(self) -> Card:
        return Card(self._fit)

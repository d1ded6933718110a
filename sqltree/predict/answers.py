"""The link and the choice of a class in SQL, over scores that are expressions or columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from sqltree.core.predictor import Link, Predictor
from sqltree.core.runtime import LARGEST_EXPONENT, merits
from sqltree.predict.expressions import Part, summed
from sqltree.sql import Dialect, Sql, identifier, render
from sqltree.sql.rendering import Macros


def with_columns(
    dialect: Dialect, rows: Sql, columns: Mapping[str, Part], kept: Sequence[Sql] | None = None
) -> Sql:
    """The columns `kept`, by default all, and these. Each is worked out once for a row."""
    return render("predict/columns", dialect, rows=rows, columns=columns, kept=kept)


class Answers(ABC):
    def __init__(self, predictor: Predictor, dialect: Dialect, link: Link) -> None:
        self._predictor, self._dialect, self._link = predictor, dialect, link
        self.write = Macros("predict/expressions", dialect)

    @abstractmethod
    def _weighted_scores(self, factors: Sequence[float]) -> Part: ...

    def _once(self, name: str, values: Sequence[Part]) -> Sequence[Part]:
        """What stands for expressions that are needed many times."""
        return values

    def score(self, place: int) -> Part:
        size = 1 if self._link == "logistic" else self._predictor.n_outputs
        return self._weighted_scores(_unit(place, size))

    def output(self, place: int) -> Part:
        """The probability of a class, or the value, as `runtime.linked` gives it."""
        match self._link:
            case "identity":
                return self.score(place)
            case "logistic":
                against = self._weighted_scores([-1.0 if place else 1.0])
                return self.write.logistic(self.write.power(against, LARGEST_EXPONENT))
            case "exp":
                return self._exponential(place)
        return self.write.quotient(self._power(place), self._total_power)

    def quantile(self, place: int) -> Sql:
        scores = [self.score(each) for each in range(self._predictor.n_outputs)]
        return self.write.nth_smallest(scores, place)

    def label(self, labels: Sequence[Part]) -> Part:
        """As `chosen`, by the shortest way."""
        return self.chosen(labels)

    def chosen(self, labels: Sequence[Part]) -> Part:
        """The one of `labels` that `runtime.best_class` picks."""
        cutoff = self._predictor.cutoff
        codes = [code for code in range(len(labels)) if not cutoff or code != cutoff.code]
        best = self._best(codes, [labels[code] for code in codes])
        if cutoff is None:
            return best
        reached = self.write.at_least(self.output(cutoff.code), self.write.constant(cutoff.least))
        return self.write.short_case([(reached, labels[cutoff.code])], best)

    def _best(self, codes: Sequence[int], labels: Sequence[Part]) -> Part:
        """Where that repeats no tree, merits are measured from the first class's."""
        if not codes[1:]:
            return labels[0]
        write, size, costs = self.write, self._predictor.n_classes, self._predictor.costs
        by_actual = [merits(_unit(actual, size), costs) for actual in range(size)]
        rows = [[parts[code] for parts in by_actual] for code in codes]
        if self._link == "softmax":  # the powers need no scaling to 1
            found: list[Part] = [self._weighted(row, self._power) for row in rows]
        else:
            leads = ([a - b for a, b in zip(row, rows[0], strict=True)] for row in rows[1:])
            found = [0, *map(self._weighted_classes, leads)]
            if not codes[2:]:
                return write.short_case([(write.above(found[1], 0), labels[1])], labels[0])
        *arms, (_, last) = zip(found, labels, strict=True)
        return write.matching(self._once("best", [write.greatest(found)])[0], arms, last)

    def _weighted_classes(self, factors: Sequence[float]) -> Part:
        if self._link == "identity":
            return self._weighted_scores(factors)
        slope = self._weighted([0.0, factors[1] - factors[0]], self.output)
        return self._sum([self.write.constant(factors[0]), slope])

    @cached_property
    def _total_power(self) -> Part:
        powers = [self._power(code) for code in range(self._predictor.n_classes)]
        return self._once("total", [self._sum(powers)])[0]

    @cached_property
    def _powers(self) -> Sequence[Part]:
        places = range(self._predictor.n_classes)
        return self._once("power", [self._exponential(place) for place in places])

    def _power(self, place: int) -> Part:
        return self._powers[place]

    def _exponential(self, place: int) -> Sql:
        return self.write.power(self.score(place), LARGEST_EXPONENT)

    def _weighted(self, factors: Sequence[float], term: Callable[[int], Part]) -> Part:
        def weighted(place: int) -> Part:
            factor = [self.write.constant(factors[place])] * (factors[place] != 1)
            return self.write.product([*factor, term(place)])

        return self._sum([weighted(place) for place, factor in enumerate(factors) if factor])

    def _sum(self, terms: Sequence[Part]) -> Part:
        terms = terms or [self.write.constant(0.0)]
        return self.write.bracketed(summed(self.write, terms, 0)) if terms[1:] else terms[0]


class InColumns(Answers):
    """Over `rows` whose scores are the columns `prefix`0, `prefix`1, ..."""

    def __init__(
        self, predictor: Predictor, dialect: Dialect, link: Link, rows: Sql, prefix: str
    ) -> None:
        super().__init__(predictor, dialect, link)
        self._rows, self._prefix = rows, prefix

    def query(self, kept: Sequence[Sql], columns: Mapping[str, Part]) -> Sql:
        return with_columns(self._dialect, self._rows, columns, kept)

    def _once(self, name: str, values: Sequence[Part]) -> Sequence[Part]:
        columns = {f"{name}{place}": value for place, value in enumerate(values)}
        self._rows = with_columns(self._dialect, self._rows, columns)
        return [identifier(each, self._dialect) for each in columns]

    def _weighted_scores(self, factors: Sequence[float]) -> Part:
        return self._weighted(factors, lambda at: identifier(f"{self._prefix}{at}", self._dialect))


def _unit(place: int, size: int) -> list[float]:
    return [float(other == place) for other in range(size)]

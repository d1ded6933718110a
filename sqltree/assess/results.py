"""What `evaluate` and `diff` return."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from sqltree.assess import curves
from sqltree.core.errors import UsageError
from sqltree.core.figures import number, percent, visible
from sqltree.core.loss import MEASURE_NAMES
from sqltree.drawing.notebook import Table, notebook_html
from sqltree.drawing.svg import Picture
from sqltree.system.text_tables import WIDTH, aligned, paragraphs, widest, wrapped

if TYPE_CHECKING:
    import pandas as pd

Styles = Mapping[str, Callable[[float], str]]  # the columns to show, and how each is written

GAINS: Styles = {"decile": number, "rate": percent, "lift": "{:.2f}".format, "captured": percent}
_HEADLINE = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "ks": "KS",
    "log_loss": "log loss",
    "brier": "Brier score",
    "expected_cost": "expected cost",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
_MOST_DIFFERENCES_PRINTED = 30


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, Any]):
    """A model's scores on labelled rows.

    A score that does not apply, or that these rows leave undefined, is None. Read as a mapping,
    an evaluation holds the others.
    """

    n: float  # rows scored, counting frequencies
    n_without_target: float = 0  # rows left out
    accuracy: float | None = None
    auc: float | None = None  # of `positive`; without one, the mean over the classes
    ks: float | None = None
    log_loss: float | None = None
    brier: float | None = None
    expected_cost: float | None = None  # per row; an error costs 1 unless the model has costs
    positive: Any = None  # the class that `auc`, `ks` and `gains` speak of
    precision: Mapping[Any, float | None] | None = None  # by label
    recall: Mapping[Any, float | None] | None = None
    confusion: pd.DataFrame | None = None  # actual labels down, predicted labels across
    gains: pd.DataFrame | None = None  # decile, min_probability, rate, lift, captured
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None
    # threshold, flagged, precision, recall, cost, saving, false_positive_rate, n_flagged
    thresholds: pd.DataFrame | None = None
    calibration: pd.DataFrame | None = None  # min_probability, predicted, observed, n
    loss: float | None = None  # the model's own
    loss_name: str | None = None
    quantiles: tuple[float, ...] | None = None  # those that the model predicts
    # The share of targets at or under the predicted quantile; by quantile for a list of them.
    coverage: float | Mapping[float, float] | None = None

    def __getitem__(self, name: str) -> Any:
        if name not in list(self):
            raise KeyError(name)
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return (field.name for field in fields(self) if getattr(self, field.name) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evaluation) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Plain values: `confusion` as {actual: {predicted: weight}}, other tables as records."""
        plain = dict(self)
        if self.confusion is not None:
            plain["confusion"] = self.confusion.to_dict("index")
        for name in plain.keys() & {"gains", "thresholds", "calibration"}:
            plain[name] = plain[name].to_dict("records")
        return plain

    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        kind: Literal["roc", "gains", "calibration"] = "roc",
    ) -> Picture:
        """A chart of the positive class's probability. Given a .svg or .png `path`, it is saved."""
        if kind not in curves.CHARTS:
            raise UsageError(f"kind must be one of {', '.join(curves.CHARTS)}, not {kind!r}.")
        table, chart = curves.CHARTS[kind]
        if kind == "roc" and self.auc is None and self.thresholds is not None:
            raise UsageError("A ROC curve needs rows of the other classes too.")
        picture = Picture(chart(self._of_the_event(table), visible(named(self.positive))).draw())
        if path is not None:
            picture.save(path)
        return picture

    def _coverages(self) -> Mapping[float, float]:
        """By quantile, even for one."""
        if isinstance(self.coverage, Mapping):
            return self.coverage
        return {} if self.coverage is None else {self["quantiles"][0]: self.coverage}

    def _of_the_event(self, table: str) -> pd.DataFrame:
        """`gains`, `thresholds` or `calibration`, or an error that says why there is none."""
        found: pd.DataFrame | None = self.get(table)
        if found is not None:
            return found
        if self.confusion is None:
            raise UsageError("That needs class probabilities, but the task is regression.")
        if self.positive is None:
            raise UsageError("That speaks of one class against the rest. Name it with positive.")
        raise UsageError(f"No row is of the positive class, {named(self.positive)!r}.")

    def __repr__(self) -> str:
        return self._brief("print(evaluation.details())")

    def details(self) -> str:
        """The scores and every table, as text."""
        tables = (f"{each.title}:\n{aligned(each.rows, each.left)}" for each in self._tables())
        return "\n\n".join([self._brief(), *tables])

    def _repr_html_(self) -> str:
        scores = Table(list(zip(*self._scores().items(), strict=True)), left=())
        return notebook_html(self._subject(), scores if scores.rows else "", *self._tables())

    def _brief(self, request: str | None = None) -> str:
        """A few lines. The last names the `request` that gives the tables, if there are any."""
        scores = [f"{name}: {score}" for name, score in self._scores().items()]
        phrases = [*(f"{score}," for score in scores[:-1]), *scores[-1:]]
        lines = [paragraphs([self._subject()]), *wrapped(phrases, WIDTH)]
        if request and self.confusion is not None:
            others = ", gains, cut-offs and calibration" * (self.thresholds is not None)
            lines.append(f"For the confusion matrix{others}: {request}")
        return "\n".join(lines)

    def _subject(self) -> str:
        subject = f"Scores on {_amount(self.n)} row{'s' * (self.n != 1)}"
        if self.n_without_target:
            subject += f", leaving out {_amount(self.n_without_target)} without a target"
        if self.positive is not None:
            subject += f"; the positive class is {visible(named(self.positive))}"
        return f"{subject}."

    def _scores(self) -> dict[str, str]:
        style = "{:,.6g}" if self.confusion is None else "{:.4f}"
        scores = {}
        if self.loss is not None and self.loss_name not in ("log_loss", "squared_error"):
            scores[MEASURE_NAMES[self["loss_name"]]] = style.format(self.loss)
        if self.quantiles:  # the other scores judge it as a mean
            coverages = self._coverages().items()
            return scores | {f"coverage of {q!r}": percent(share) for q, share in coverages}
        names = [name for name in _HEADLINE if name in self]
        if self.accuracy is not None and math.isclose(self.accuracy + (self.expected_cost or 0), 1):
            names = [name for name in names if name != "expected_cost"]  # the error rate again
        return scores | {_HEADLINE[name]: style.format(self[name]) for name in names}

    def _tables(self) -> Iterator[Table]:
        if self.confusion is not None:
            yield Table(self._by_class(), title="Confusion matrix")
        if self.gains is not None:
            yield Table([list(GAINS), *_styled(self.gains, GAINS)], title="Gains")
        if self.thresholds is not None:
            yield Table(_cutoffs(self.thresholds), title="Cut-offs")
        if self.calibration is not None:
            styles: Styles = {"predicted": percent, "observed": percent, "n": _amount}
            bands = _styled(self.calibration, styles)
            yield Table([["predicted", "observed", "rows"], *bands], (), "Calibration")

    def _by_class(self) -> list[list[str]]:
        """With a column for each predicted class: by name, by number or not at all, as fits."""
        names = [visible(named(label)) for label in self["confusion"].index]
        across = [visible(named(label)) for label in self["confusion"].columns]
        cells = []
        for label, row in self["confusion"].to_dict("index").items():
            shares = [self["precision"][label], self["recall"][label]]
            figures = ["-" if share is None else f"{share:.4f}" for share in shares]
            cells.append([*map(_amount, [sum(row.values()), *row.values()]), *figures])
        numbers = {name: f"({place})" for place, name in enumerate(names, 1)}
        for labels, headings in (
            (names, [f"as {name}" for name in across]),
            ([f"{numbers[name]} {name}" for name in names], [numbers[name] for name in across]),
            (names, []),
        ):
            rows = [["actual", "total", *headings, "precision", "recall"]]
            for name, row in zip(labels, cells, strict=True):
                rows.append([name, *row[: 1 + len(headings)], *row[-2:]])
            if widest(aligned(rows)) <= WIDTH:
                break
        return rows


@dataclass(frozen=True, eq=False, repr=False)
class Diff:
    """Where two trees differ and, given a source, how many of its rows notice."""

    # One row per difference: node_a, node_b, rule (in a), change, a, b, rate_a, rate_b.
    nodes: pd.DataFrame
    n: float | None = None  # rows compared
    changed_share: float | None = None  # of them, the share whose prediction differs
    transitions: pd.DataFrame | None = None  # classes: a, b, n per pair of differing labels
    mean_change: float | None = None  # regression: the mean absolute difference
    positive: Any = None  # the class that the rates and probabilities speak of
    rescored_share: float | None = None  # classes: the share of rows whose probability differs
    probability_change: float | None = None  # the mean absolute difference in it
    mean_probabilities: tuple[float, float] | None = None  # of `positive`, by each tree

    @property
    def identical(self) -> bool:
        return self.nodes.empty

    def __repr__(self) -> str:
        count = len(self.nodes)
        lines = [
            f"The trees differ in {count:,} place{'s' * (count != 1)}."
            if count
            else "The trees have the same splits and predictions."
        ]
        found = self.nodes.to_dict("records")
        found.sort(key=lambda row: row["change"] == "probabilities")  # the least telling go last
        for row in found[:_MOST_DIFFERENCES_PRINTED]:
            lines += [
                "",
                f"{row['change']} at node {row['node_a']} ({row['rule']})",
                *(f"  {side}: {row[side]}{self._rate(row[f'rate_{side}'])}" for side in "ab"),
            ]
        if count > _MOST_DIFFERENCES_PRINTED:
            lines += ["", f"... and {count - _MOST_DIFFERENCES_PRINTED:,} more."]
        if self.n is not None and self.changed_share is not None:
            lines += ["", *self._effects(self.n, self.changed_share)]
        if self.mean_change:
            lines.append(f"The mean absolute change is {self.mean_change:,.6g}.")
        if self.transitions is not None:
            lines += [
                f"  {named(row['a'])} to {named(row['b'])}: {_amount(row['n'])}"
                for row in self.transitions.head(_MOST_DIFFERENCES_PRINTED).to_dict("records")
            ]
        return "\n".join(lines)

    def _rate(self, rate: float) -> str:
        return "" if math.isnan(rate) else f"; {named(self.positive)} {percent(rate)}"

    def _effects(self, n: float, changed: float) -> Iterator[str]:
        def some(share: float) -> str:
            return f"{_amount(n * share)} of {_amount(n)} rows ({percent(share)})"

        if self.rescored_share and self.probability_change:
            subject = "" if self.positive is None else f" of {named(self.positive)}"
            yield (
                f"{some(self.rescored_share)} get another probability{subject}. Over all rows it "
                f"moves by {100 * self.probability_change:.3g} percentage points on average."
            )
            if self.mean_probabilities:
                before, after = map(percent, self.mean_probabilities)
                yield f"Its mean is {before} under a, and {after} under b."
            if not changed:
                yield "Every row keeps its label."
                return
        yield f"{some(changed)} change prediction."


def cutoff_text(thresholds: pd.DataFrame, every: bool = False) -> str:
    return aligned(_cutoffs(thresholds, every))


def _cutoffs(thresholds: pd.DataFrame, every: bool = False) -> list[list[str]]:
    shares = ("flagged", "precision", "recall")
    rows = [
        [
            row["text"],
            *(percent(row[name]) for name in shares),
            f"{row['cost']:.4g}",
            "least cost" * row["is_cheapest"],
        ]
        for row in curves.readable_cutoffs(thresholds, every)
    ]
    return [["threshold", *shares, "cost", ""], *rows]


def named(label: object) -> str:
    return str(label).lower() if isinstance(label, bool) else str(label)


def _styled(frame: pd.DataFrame, styles: Styles) -> list[list[str]]:
    rows = frame.to_dict("records")
    return [[style(row[name]) for name, style in styles.items()] for row in rows]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if round(value, 6) % 1 == 0 or value >= 1000 else f"{value:.4g}"

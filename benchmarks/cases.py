"""What is timed, and the target that each figure must reach."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import data, trees
from benchmarks.runner import Job, Measurement, Runner

PENGUINS = Path(__file__).parent.parent / "examples" / "penguins.csv"
_TENFOLD_LIMIT = 14  # ten times the work may take this many times as long


@dataclass(frozen=True)
class Check:
    target: str
    measured: str
    met: bool | None  # None where there is no target, or a figure is lacking


@dataclass
class Case:
    """Collects the measurements and checks of one case."""

    runner: Runner
    scale: float
    measurements: dict[str, Measurement] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)

    def scaled(self, rows: int) -> int:
        return max(round(rows * self.scale), 100)

    def table(self, variant: data.Variant = "plain", rows: int = data.ROWS, **shape: int) -> Path:
        return data.table(variant, self.scaled(rows), **shape)

    def flights(self) -> Path:
        return data.flights(rows=self.scaled(data.FLIGHT_ROWS))

    def run(self, label: str, job: Job) -> None:
        self.measurements[label] = self.runner.measure(job)

    def faster(self, label: str, other: str, least: float | None) -> None:
        ratio = self._ratio("seconds", other, label)
        bound = f"at least {least:g}×" if least else "no target"
        met = ratio >= least if ratio and least else None
        self._check(f"speed, {label} over {other}: {bound}", ratio, met)

    def time_within(self, label: str, other: str, most: float) -> None:
        ratio = self._ratio("seconds", label, other)
        met = ratio <= most if ratio else None
        self._check(f"time, {label} over {other}: at most {most:g}×", ratio, met)

    def memory_within(self, label: str, other: str, most: float) -> None:
        ratio = self._ratio("peak_mb", label, other)
        met = ratio < most if ratio else None
        self._check(f"memory, {label} over {other}: under {most:g}×", ratio, met)

    def sklearn_tree(self, path: Path, criterion: str) -> None:
        ours, theirs = self.measurements["sqltree"], self.measurements["scikit-learn"]
        measured, met = "-", None
        if ours.nodes and theirs.nodes:
            found = trees.compare(ours.nodes, theirs.nodes, path, criterion)
            causes = {"tie": "ties", "gap": "1e-7 gaps", "different": "real differences"}
            measured = f"{found['same']:,} of {ours.leaves:,} leaves the same" + "".join(
                f"; {title}: {found[cause]:,}" for cause, title in causes.items() if found[cause]
            )
            met = not found["different"]
        self.checks.append(Check("scikit-learn's tree", measured, met))

    def _ratio(self, figure: str, label: str, other: str) -> float | None:
        top, bottom = (getattr(self.measurements[name], figure) for name in (label, other))
        return top / bottom if top and bottom else None

    def _check(self, target: str, ratio: float | None, met: bool | None) -> None:
        self.checks.append(Check(target, f"{ratio:.2f}×" if ratio else "-", met))


def _sqltree(path: Path, target: str = "y", *, slow: bool = False, **options: Any) -> Job:
    options = {"prune": "none", "max_depth": 8, **options}
    return Job("sqltree", "fit_sqltree", path, target, options, slow)


def _sklearn(path: Path, target: str = "y", *, slow: bool = True, **options: Any) -> Job:
    return Job("sklearn", "fit_sklearn", path, target, {"max_depth": 8, **options}, slow)


def gini(case: Case) -> None:
    path = case.table()
    case.run("sqltree", _sqltree(path))
    case.run("LightGBM", Job("lightgbm", "fit_lightgbm", path))
    case.run("XGBoost", Job("xgboost", "fit_xgboost", path))
    case.run("scikit-learn", _sklearn(path))
    for peer, least in (("LightGBM", 1), ("XGBoost", 1), ("scikit-learn", 8)):
        case.faster("sqltree", peer, least)
        case.memory_within("sqltree", peer, 1)
    case.sklearn_tree(path, "gini")


def _criterion(variant: data.Variant, criterion: str, case: Case) -> None:
    path = case.table(variant)
    case.run("sqltree", _sqltree(path, criterion=criterion))
    case.run("scikit-learn", _sklearn(path, criterion=criterion))
    case.faster("sqltree", "scikit-learn", 10)
    case.sklearn_tree(path, criterion)


def rivals(case: Case) -> None:
    case.run("no rivals", _sqltree(case.table()))
    case.run("2 rivals", _sqltree(case.table(), rivals=2))
    case.faster("no rivals", "2 rivals", None)


def missing(case: Case) -> None:
    case.run("nothing missing", _sqltree(case.table()))
    case.run("C4.5", _sqltree(case.table("missing"), algorithm="c45", slow=True))
    case.run("surrogates", _sqltree(case.table("missing"), missing="surrogate"))
    for label in ("C4.5", "surrogates"):
        case.time_within(label, "nothing missing", 5)


def flights(case: Case) -> None:
    path, native = case.flights(), {"categories": data.FLIGHT_CATEGORIES}
    case.run("sqltree", _sqltree(path, "late"))
    case.run("scikit-learn", _sklearn(path, "late", slow=False))
    case.run("LightGBM", Job("lightgbm", "fit_lightgbm", path, "late", native))
    case.faster("sqltree", "scikit-learn", 3)
    case.faster("sqltree", "LightGBM", None)


def wide(case: Case) -> None:
    path = case.table(rows=100_000, columns=500)
    case.run("sqltree", _sqltree(path))
    case.run("scikit-learn", _sklearn(path))
    case.faster("sqltree", "scikit-learn", 4)
    case.sklearn_tree(path, "gini")


def deep(case: Case) -> None:
    path = case.table(rows=200_000)
    case.run("sqltree", _sqltree(path, max_depth=None, slow=True))
    case.run("scikit-learn", _sklearn(path, max_depth=None))
    case.time_within("sqltree", "scikit-learn", 2)
    case.sklearn_tree(path, "gini")


def penguins(case: Case) -> None:
    case.run("sqltree", Job("sqltree", "train_command", PENGUINS, "species"))
    case.run("scikit-learn", Job("sklearn", "train_command", PENGUINS, "species"))
    case.time_within("sqltree", "scikit-learn", 1)


def large(case: Case) -> None:
    path = case.table(rows=10 * data.ROWS)
    case.run("a tenth of the rows", _sqltree(case.table()))
    case.run("1 GB limit", _sqltree(path, memory_limit="1GB", slow=True))
    case.run("no limit", _sqltree(path, slow=True))
    case.time_within("1 GB limit", "a tenth of the rows", _TENFOLD_LIMIT)
    limited, free = case.measurements["1 GB limit"], case.measurements["no limit"]
    if limited.peak_mb:
        peak = limited.peak_mb
        case.checks.append(Check("process peak under 1,500 MB", f"{peak:,.0f} MB", peak < 1500))
    if limited.nodes and free.nodes:
        same = limited.nodes == free.nodes
        case.checks.append(Check("the unlimited run's tree", "same" if same else "other", same))


def _prediction(task: str, rows: int, most: float, case: Case) -> None:
    path = case.table(rows=rows)
    case.run("sqltree", Job("sqltree", task, path))
    case.run("scikit-learn", Job("sklearn", task, path))
    case.time_within("sqltree", "scikit-learn", most)


def predict_file(case: Case) -> None:
    model = {"training": str(case.table(rows=200_000))}
    longer = case.table(rows=3 * data.ROWS)
    case.run("sqltree", Job("sqltree", "predict_command", case.table(), options=model))
    case.run("DuckDB copy", Job("duckdb", "predict_command", case.table()))
    case.run("3× the rows", Job("sqltree", "predict_command", longer, options=model, slow=True))
    case.time_within("sqltree", "DuckDB copy", 2)
    case.memory_within("3× the rows", "sqltree", 1.25)
    limited = {**model, "flags": ["--memory-limit", "250MB"]}
    for label, path in (("250 MB limit", case.table()), ("250 MB limit, 3× the rows", longer)):
        case.run(label, Job("sqltree", "predict_command", path, options=limited, slow=True))


def defaults(case: Case) -> None:
    for name, path, target in (("table", case.table(), "y"), ("flights", case.flights(), "late")):
        case.run(f"{name} by default", Job("sqltree", "fit_sqltree", path, target))
        case.run(f"{name} at depth 8", _sqltree(path, target))
        case.time_within(f"{name} by default", f"{name} at depth 8", 3)


def growth(case: Case) -> None:
    def leaves(count: int) -> Job:
        return _sqltree(case.table(rows=200_000), max_depth=None, max_leaves=count)

    for unit, size, job in (
        ("rows", case.scaled(200_000), lambda rows: _sqltree(data.table(rows=rows))),
        ("columns", 50, lambda columns: _sqltree(case.table(rows=100_000, columns=columns))),
        ("levels", 100, lambda levels: _sqltree(case.table(rows=200_000, levels=levels))),
        ("leaves", 100, leaves),
    ):
        small, big = f"{size:,} {unit}", f"{10 * size:,} {unit}"
        case.run(small, job(size))
        case.run(big, job(10 * size))
        case.time_within(big, small, _TENFOLD_LIMIT)
        case.memory_within(big, small, 10)


CASES: dict[str, Callable[[Case], None]] = {
    "gini": gini,
    "entropy": partial(_criterion, "plain", "entropy"),
    "regression": partial(_criterion, "regression", "squared_error"),
    "classes": partial(_criterion, "classes", "gini"),
    "rivals": rivals,
    "missing": missing,
    "flights": flights,
    "wide": wide,
    "deep": deep,
    "penguins": penguins,
    "large": large,
    "predict": partial(_prediction, "predict_frame", 1_000_000, 2),
    "predict_one": partial(_prediction, "predict_row", 20_000, 1),
    "predict_file": predict_file,
    "defaults": defaults,
    "growth": growth,
}

"""Runs jobs in fresh processes, and keeps their results in `benchmarks/data/results/`."""

from __future__ import annotations

import hashlib
import json
import os
import signal
import statistics
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from benchmarks import data
from benchmarks.measuring import THREADS

RESULTS = data.FOLDER / "results"
RELEASE = "a57c75b"  # the commit that the tool "release" runs
TOOLS = (
    "sqltree",
    "release",
    "sklearn",
    "lightgbm",
    "catboost",
    "xgboost",
    "duckdb",
    "featuretools",
)
_OWN_FOLDERS = {"release": lambda: data.checkout(RELEASE), "featuretools": data.featuretools}


@dataclass(frozen=True)
class Job:
    tool: str
    task: str  # a function of worker.py
    path: Path
    target: str = "y"
    options: Mapping[str, Any] = field(default_factory=dict)
    slow: bool = False  # run once, however many repeats are asked for
    model: str = "train"  # or forest, boost, or scikit-learn's tuned
    held_out: Path | None = None


@dataclass(frozen=True)
class Measurement:
    times: list[float] = field(default_factory=list)
    peak_mb: float | None = None  # the highest of the runs
    leaves: int | None = None
    nodes: list[Any] | None = None  # per node [feature, threshold, *children]; None for a leaf
    skill: float | None = None  # on held-out rows, as is the AUC
    auc: float | None = None
    failure: str | None = None
    earlier: bool = False  # kept from an earlier run of the benchmarks

    @property
    def seconds(self) -> float | None:
        return statistics.median(self.times) if self.times else None


def together(runs: Sequence[Measurement]) -> Measurement:
    """The total time and mean skill of runs on several tables. One failure fails them all."""
    if failed := [run for run in runs if run.failure]:
        return failed[0]
    return Measurement(
        times=[sum(run.seconds for run in runs)],
        peak_mb=max(run.peak_mb for run in runs),
        skill=statistics.fmean(run.skill for run in runs),
        earlier=any(run.earlier for run in runs),
    )


@dataclass
class Runner:
    repeats: int
    timeout: float
    tools: Collection[str]
    _done: dict[str, Measurement] = field(default_factory=dict)

    def measure(self, job: Job) -> Measurement:
        """Cases that share a job share its result; other tools' results come from disk."""
        request = json.dumps({**asdict(job), "slow": None}, default=str, sort_keys=True)
        digest = hashlib.sha256(request.encode()).hexdigest()[:8]
        tool = RELEASE if job.tool == "release" else job.tool  # never another release's result
        saved = RESULTS / "jobs" / f"{tool}_{job.path.stem}_{digest}.json"
        if job.tool not in self.tools:
            if not saved.exists():
                return Measurement(failure="not run")
            return Measurement(**{**json.loads(saved.read_text()), "earlier": True})
        if request not in self._done:
            print(
                f"{job.tool}: {job.task} {job.model} {job.path.name} {job.options}", file=sys.stderr
            )
            own = _OWN_FOLDERS.get(job.tool)
            arguments = [request, str(own())] if own else [request]
            self._done[request] = self._repeated(arguments, 1 if job.slow else self.repeats)
            save_json(saved, asdict(self._done[request]))
        return self._done[request]

    def _repeated(self, arguments: list[str], repeats: int) -> Measurement:
        runs = []
        for _ in range(repeats):
            try:
                runs.append(self._once(arguments))
            except subprocess.TimeoutExpired:
                return Measurement(failure=f"over {self.timeout:g} s")
            except subprocess.CalledProcessError as error:
                return Measurement(failure=f"failed with status {error.returncode}")
        return Measurement(
            times=[run["seconds"] for run in runs],
            peak_mb=max(run["peak_mb"] for run in runs),
            **{name: runs[0].get(name) for name in ("leaves", "nodes", "skill", "auc")},
        )

    def _once(self, arguments: list[str]) -> dict[str, Any]:
        with subprocess.Popen(
            [sys.executable, "-m", "benchmarks.worker", *arguments],
            cwd=Path(__file__).parent.parent,
            env={**os.environ, "OMP_NUM_THREADS": str(THREADS)},
            stdout=subprocess.PIPE,
            process_group=0,
        ) as worker:
            try:
                output, _ = worker.communicate(timeout=self.timeout)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(worker.pid, signal.SIGKILL)  # with the command that it may be timing
                raise
        if worker.returncode:
            raise subprocess.CalledProcessError(worker.returncode, worker.args)
        return json.loads(output.splitlines()[-1])


def save_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))

"""Time sqltree beside its peers, from file to model, each in a fresh process on two threads."""

from __future__ import annotations

import argparse
import os
import platform
import signal
import sys
from dataclasses import asdict
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

from benchmarks import (
    accuracy,
    data,
    display,
    ensembles,
    gallery,
    histories,
    real,
    servers,
    verdicts,
)
from benchmarks.case import Case, Check
from benchmarks.cases import CASES as TREE_CASES
from benchmarks.runner import RESULTS, TOOLS, Runner, save_json

CASES = TREE_CASES | ensembles.CASES | histories.CASES | servers.CASES | verdicts.CASES
_NAMES = [*CASES, "accuracy"]
_TABLES = [table.name for table in (*real.SEEN, *real.UNSEEN, *gallery.TABLES)]


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends its worker too
    arguments = _arguments()
    runner = Runner(arguments.repeats, arguments.timeout, arguments.tools)
    cases: dict[str, Case] = {}
    checks: dict[str, list[Check]] = {}
    tables = []
    for name in arguments.cases:
        if name == "accuracy":
            results = accuracy.measure(arguments.reference)
            checks[name] = accuracy.checks(results)
            tables.append(display.accuracy_table(results))
        else:
            cases[name] = case = Case(runner, arguments.scale, arguments.tables)
            CASES[name](case)
            checks[name] = case.checks
            results = {
                label: {key: value for key, value in asdict(run).items() if key != "nodes"}
                for label, run in case.measurements.items()
            }
        for check in checks[name]:
            print(f"  {check.target}: {check.measured}", file=sys.stderr)
        save_json(
            RESULTS / f"{name}_scale_{arguments.scale:g}.json",
            {"setup": _setup(), "results": results, "checks": list(map(asdict, checks[name]))},
        )
    if cases:
        tables.insert(0, display.measurements_table(cases))
    scaled = f" Rows scaled by {arguments.scale:g}." if arguments.scale != 1 else ""
    print(_setup() + scaled, *tables, display.checks_table(checks), sep="\n\n")
    if arguments.chart:
        headline = cases["gini"]
        display.save_chart(headline.measurements, headline.scaled(data.ROWS), arguments.chart)
    runs = (run for case in cases.values() for run in case.measurements.values())
    return int(any(run.failure not in (None, "not run") for run in runs))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(_NAMES)} (default: all)")
    add("--repeats", type=int, default=3, metavar="N", help="the slowest jobs always run once")
    add("--scale", type=float, default=1, metavar="F", help="multiply rows, but the gallery's")
    add(
        "--tools",
        type=lambda names: names.split(","),
        default=TOOLS,
        help=f"run only these of {','.join(TOOLS)}; the others show their last results",
    )
    add(
        "--tables",
        type=lambda names: names.split(","),
        default=(),
        help=f"use only these of the real and the gallery's tables: {','.join(_TABLES)}",
    )
    add("--timeout", type=float, default=600, metavar="SECONDS", help="the limit for one run")
    add("--chart", type=Path, metavar="PATH", help="draw the gini case as an SVG bar chart")
    add(
        "--reference",
        type=Path,
        default=accuracy.REFERENCE,
        metavar="FOLDER",
        help="where the accuracy case finds accuracy.json",
    )
    arguments = parser.parse_args()
    for given, known in (
        (arguments.cases, _NAMES),
        (arguments.tools, TOOLS),
        (arguments.tables, _TABLES),
    ):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"{unknown[0]!r} is not one of {', '.join(known)}")
    if arguments.repeats < 1 or arguments.scale <= 0:
        parser.error("--repeats and --scale must be positive")
    has_reference = (arguments.reference / "accuracy.json").exists()
    if "accuracy" in arguments.cases and not has_reference:
        parser.error(f"there is no accuracy.json in {arguments.reference}; give --reference")
    arguments.cases = arguments.cases or (_NAMES if has_reference else list(CASES))
    if arguments.chart and "gini" not in arguments.cases:
        parser.error("--chart draws the gini case; add it")
    return arguments


@cache
def _setup() -> str:
    installed = packages_distributions()
    versions = [f"{tool} {version(installed[tool][0])}" for tool in TOOLS if tool in installed]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs, {memory:.0f} GB; "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


if __name__ == "__main__":
    sys.exit(main())

"""The time and held-out accuracy of forests, boosting, scorecards and the tuned tree."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import data, gallery, real
from benchmarks.case import Case
from benchmarks.cases import default_tree
from benchmarks.runner import RELEASE, Job

# Against each peer, the least lead in mean skill and the most total time.
Peers = Mapping[str, tuple[float | None, float | None]]
_SHOWN = (None, None)  # with no target

_ROUNDS = {"trees": 100, "max_depth": 6}
_LIGHTGBM_ROUNDS = {"num_iterations": 100, "max_depth": 6, "num_leaves": 64}
_LIGHTGBM_HASTY = _LIGHTGBM_ROUNDS | {"num_iterations": 30, "learning_rate": 0.5}
_LADDER, _HASTY_RATE = (15, 20, 30, 50, 100), 0.25
# Each label's tool and task.
_FITS = {
    "sqltree": ("sqltree", "fit_sqltree"),
    RELEASE: ("release", "fit_sqltree"),
    "LightGBM": ("lightgbm", "fit_lightgbm"),
    "CatBoost": ("catboost", "fit_catboost"),
    "scikit-learn": ("sklearn", "fit_sklearn"),
}
_CLEARLY_WORSE = -0.02  # in skill


def boost(case: Case) -> None:
    case.run("sqltree", _long_fit(case, "sqltree", "boost", data.ROWS, _ROUNDS))
    case.run("LightGBM", _long_fit(case, "LightGBM", "boost", data.ROWS, _LIGHTGBM_ROUNDS))
    case.auc_lead("sqltree", "LightGBM", 0)
    case.time_within("sqltree", "LightGBM", 1.5)
    case.memory_within("sqltree", "LightGBM", 1)


def boost_to_auc(case: Case) -> None:
    hasty = "LightGBM, 30 rounds at rate 0.5"
    case.run("LightGBM", _long_fit(case, "LightGBM", "boost", data.ROWS, _LIGHTGBM_ROUNDS))
    case.run(hasty, _long_fit(case, "LightGBM", "boost", data.ROWS, _LIGHTGBM_HASTY))
    for trees in _LADDER:
        ours = f"sqltree, {trees} trees at rate {_HASTY_RATE}"
        options = _ROUNDS | {"trees": trees, "learning_rate": _HASTY_RATE}
        case.run(ours, _long_fit(case, "sqltree", "boost", data.ROWS, options))
        lead = case.lead("auc", ours, "LightGBM")
        if lead is None or lead >= 0:
            break
    for peer, least, most in (("LightGBM", 0, 0.7), (hasty, None, None)):
        case.auc_lead(ours, peer, least)
        case.time_within(ours, peer, most)


def boost_large(case: Case) -> None:
    rows, limited = 10 * data.ROWS, _ROUNDS | {"memory_limit": "1GB"}
    case.run("sqltree", _long_fit(case, "sqltree", "boost", rows, limited))
    case.run("LightGBM", _long_fit(case, "LightGBM", "boost", rows, _LIGHTGBM_ROUNDS))
    case.time_within("sqltree", "LightGBM", 0.5)
    case.peak_within("sqltree", 1300)


def forest(case: Case) -> None:
    for label in ("sqltree", RELEASE, "scikit-learn"):
        case.run(label, _long_fit(case, label, "forest", 200_000, {}))
    case.auc_lead("sqltree", "scikit-learn", -0.01)
    case.time_within("sqltree", RELEASE, 1)


def compare(case: Case) -> None:
    job = partial(Job, "sqltree", path=case.table(rows=20_000), options={"folds": 5}, slow=True)
    case.run("compare", job(task="compare_sqltree"))
    case.run("its fits", job(task="fit_folds"))
    case.time_within("compare", "its fits", 1)


def _long_fit(case: Case, label: str, model: str, rows: int, options: Mapping[str, Any]) -> Job:
    path, held_out = case.table(rows=rows), case.table(rows=300_000, seed=1)
    return Job(*_FITS[label], path, options=options, slow=True, model=model, held_out=held_out)


def _boost_prediction(task: str, rows: int, most: float, case: Case) -> None:
    job = partial(Job, task=task, path=case.table(rows=rows), slow=True, model="boost")
    case.run("sqltree", job("sqltree", options=_ROUNDS))
    case.run("LightGBM", job("lightgbm", options=_LIGHTGBM_ROUNDS))
    case.time_within("sqltree", "LightGBM", most)


def _default_fit(label: str, model: str, task: str, parts: tuple[Path, Path]) -> Job:
    tool, fit = _FITS[label]
    options = {"task": task} if fit == "fit_sqltree" else {}
    return Job(tool, fit, parts[0], options=options, slow=True, model=model, held_out=parts[1])


def _gallery(model: str, peer: str, case: Case) -> None:
    for table in case.chosen(gallery.TABLES):
        draws = [table.parts(seed) for seed in range(table.seeds)]
        for label, row in (("sqltree", table.name), (peer, f"{table.name}: {peer}")):
            case.run(row, *(_default_fit(label, model, table.task, parts) for parts in draws))
        case.skill_lead(table.name, f"{table.name}: {peer}", _CLEARLY_WORSE)


def _skill(model: str, tables: Sequence[real.Table], peers: Peers, case: Case) -> None:
    if not (tables := case.chosen(tables)):
        return
    jobs: dict[str, list[Job]] = {label: [] for label in ("sqltree", *peers)}
    for table in tables:
        for label, listed in jobs.items():
            listed.append(_default_fit(label, model, table.task, table.parts(case.scale)))
            case.run(f"{table.name}: {label}", listed[-1])
    for label, listed in jobs.items():
        case.run(f"all: {label}", *listed)
    for peer, (lead, time) in peers.items():
        case.skill_lead("all: sqltree", f"all: {peer}", lead)
        case.time_within("all: sqltree", f"all: {peer}", time)


def _tuned_skill(tables: Sequence[real.Table], case: Case) -> None:
    least, lead = (0.505, None) if tables is real.KNOWN else (None, 0.02)
    if not (tables := case.chosen(tables)):
        return
    ours, theirs = [], []
    for table in tables:
        tree, name = default_tree(case, table), table.name
        ours.append(replace(tree, options={**tree.options, "preset": "tuned"}))
        theirs.append(_default_fit("scikit-learn", "tuned", table.task, table.parts(case.scale)))
        case.run(name, ours[-1])
        case.run(f"{name}: default", tree)
        case.run(f"{name}: scikit-learn", theirs[-1])
        case.time_within(name, f"{name}: default", 4)
    case.run("all: sqltree", *ours)
    case.run("all: scikit-learn", *theirs)
    leaves = [case.measurements[table.name].leaves or 0 for table in tables]
    case.at_most("most leaves", max(leaves) or None, 64, "{}")
    case.at_least("mean skill", case.measurements["all: sqltree"].skill, least, "{:.3f}")
    case.skill_lead("all: sqltree", "all: scikit-learn", lead)


def _scorecard_skill(
    tables: Sequence[real.Table], least: float | None, lead: float | None, case: Case
) -> None:
    cards, trees = [], []
    for table in case.chosen([each for each in tables if each.name not in real.MANY_CLASSES]):
        tree, name = default_tree(case, table), table.name
        cards.append(replace(tree, model="scorecard"))
        trees.append(replace(tree, options={**tree.options, "preset": "tuned"}))
        case.run(name, cards[-1])
        case.run(f"{name}: tuned tree", trees[-1])
        case.time_within(name, f"{name}: tuned tree", 2)
    if cards:
        case.run("all: scorecard", *cards)
        case.run("all: tuned tree", *trees)
        case.at_least("mean skill", case.measurements["all: scorecard"].skill, least, "{:.3f}")
        case.skill_lead("all: scorecard", "all: tuned tree", lead)


def scorecard(case: Case) -> None:
    case.run("scorecard", _long_fit(case, "sqltree", "scorecard", data.ROWS, {}))
    case.run("tuned tree", _long_fit(case, "sqltree", "train", data.ROWS, {"preset": "tuned"}))
    case.auc_lead("scorecard", "tuned tree", None)
    case.time_within("scorecard", "tuned tree", 2)


CASES: dict[str, Callable[[Case], None]] = {
    "boost": boost,
    "boost_to_auc": boost_to_auc,
    "boost_large": boost_large,
    "forest": forest,
    "compare": compare,
    "boost_predict": partial(_boost_prediction, "predict_frame", 1_000_000, 3),
    "boost_predict_one": partial(_boost_prediction, "predict_row", 20_000, 1),
    "boost_skill": partial(
        _skill, "boost", real.SEEN, {"CatBoost": (0, 1), RELEASE: (None, 1 / 3), "LightGBM": _SHOWN}
    ),
    "forest_skill": partial(
        _skill, "forest", real.SEEN, {"scikit-learn": (None, 3), RELEASE: (0, None)}
    ),
    "boost_skill_unseen": partial(
        _skill, "boost", real.UNSEEN, {"CatBoost": _SHOWN, "LightGBM": _SHOWN}
    ),
    "forest_skill_unseen": partial(_skill, "forest", real.UNSEEN, {"scikit-learn": _SHOWN}),
    "boost_gallery": partial(_gallery, "boost", "LightGBM"),
    "forest_gallery": partial(_gallery, "forest", "scikit-learn"),
    "tuned_skill": partial(_tuned_skill, real.KNOWN),
    "tuned_skill_others": partial(_tuned_skill, real.OTHERS),
    "scorecard": scorecard,
    "scorecard_skill": partial(_scorecard_skill, real.KNOWN, 0.48, None),
    "scorecard_skill_others": partial(_scorecard_skill, real.OTHERS, None, 0.02),
    "scorecard_skill_unseen": partial(_scorecard_skill, real.UNSEEN, None, 0.02),
}

"""The worker's tasks on a folder of related tables, as `histories.py` writes them."""

from __future__ import annotations

import json
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.fitting import load_sqltree
from benchmarks.measuring import THREADS, Job, Result, measured

_PARTS = ("subjects", "held_out")


def source(folder: Path, *parts: str) -> Any:
    import sqltree

    task = json.loads((folder / "task.json").read_text())
    tables = {
        name: sqltree.lookup(folder / f"{name}.parquet", table["on"])
        for name, table in task["lookups"].items()
    } | {
        name: sqltree.history(folder / f"{name}.parquet", table["on"], table["time"])
        for name, table in task["histories"].items()
    }
    return sqltree.related([folder / f"{p}.parquet" for p in parts], time=task["time"], **tables)


def fit_related(job: Job) -> Result:
    folder, fit = Path(job["path"]), getattr(load_sqltree(), job["model"])
    options = {"threads": THREADS, "progress": False, **job["options"]}
    result, model = measured(lambda: fit(source(folder, "subjects"), "y", **options))
    if (folder / "held_out.parquet").exists():
        result["auc"] = model.evaluate(source(folder, "held_out")).auc
    return result


def build_features(job: Job) -> Result:
    """From the files to every subject's features, held where the tool would learn from them."""
    import lightgbm
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    folder = Path(job["path"])
    build = _by_sqltree if job["tool"] == "sqltree" else _by_featuretools
    result, frame = build(folder)
    training, held_out = (pd.read_parquet(folder / f"{part}.parquet")["y"] for part in _PARTS)
    frame = frame.set_axis([f"x{place}" for place in range(frame.shape[1])], axis=1)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    model = lightgbm.LGBMClassifier(verbose=-1).fit(frame[: len(training)], training)
    predicted = model.predict_proba(frame[len(training) :])[:, 1]
    return result | {"auc": roc_auc_score(held_out, predicted)}


def _by_sqltree(folder: Path) -> tuple[Result, Any]:
    load_sqltree()
    from sqltree.core.options import Resources, resolve
    from sqltree.data.schema.roles import apply_options, feature_names
    from sqltree.data.sources import open_source

    def build() -> Any:
        given = source(folder, *_PARTS)
        dataset = stack.enter_context(open_source(given, Resources(threads=THREADS)))
        names = feature_names(dataset, apply_options(dataset, resolve({}), "y"), "y")
        engine = dataset.engine
        return engine, engine.materialise(dataset.read(dataset.columns(names)), "features")

    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        result, (engine, table) = measured(build)
        return result, engine.connection.sql(engine.render("engine/table", parts=[table])).df()


def _by_featuretools(folder: Path) -> tuple[Result, Any]:
    """Its default summaries of one history, and one lookup."""
    import featuretools
    import pandas as pd

    task = json.loads((folder / "task.json").read_text())
    (lookup,), ((name, history),) = task["lookups"], task["histories"].items()
    (key,) = history["on"]

    def build() -> Any:
        subjects = pd.concat(pd.read_parquet(folder / f"{part}.parquet") for part in _PARTS)
        owners = subjects[[key]].drop_duplicates()
        owners = owners.merge(pd.read_parquet(folder / f"{lookup}.parquet"), how="left")
        events = pd.read_parquet(folder / f"{name}.parquet")
        tables = featuretools.EntitySet()
        tables.add_dataframe(owners, lookup, index=key)
        tables.add_dataframe(events, name, "event", make_index=True, time_index=history["time"])
        tables.add_relationship(lookup, key, name, key)
        return featuretools.dfs(
            entityset=tables,
            target_dataframe_name=lookup,
            cutoff_time=subjects[[key, task["time"]]].rename(columns={task["time"]: "time"}),
            include_cutoff_time=False,
            max_depth=1,
        )[0]

    with warnings.catch_warnings(action="ignore"):
        return measured(build)

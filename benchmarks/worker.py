"""One measurement. `python -m benchmarks.worker JOB` takes a job as JSON and prints the result.

Each task imports what it needs before its clock starts, and nothing that another tool needs.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.fitting import (
    compare_sqltree,
    fit_catboost,
    fit_folds,
    fit_lightgbm,
    fit_sklearn,
    fit_sqltree,
    fit_xgboost,
)
from benchmarks.measuring import THREADS, Job, Result, measured, measured_script
from benchmarks.relating import build_features, fit_related

_SINGLE_ROW_CALLS = 2000
_SMALL_FRAME_CALLS = 200
_MODEL_ROWS = {"train": 200_000, "boost": 20_000}  # that the models to predict with are grown on


def predict_frame(job: Job) -> Result:
    model, frame = _model_and_frame(job)
    model.predict(frame.head(1))  # lets it finish its imports
    return measured(lambda: model.predict(frame))[0]


def predict_row(job: Job) -> Result:
    model, frame = _model_and_frame(job)
    if job["tool"] == "sqltree":
        predict, rows = model.predict_one, frame.head(_SINGLE_ROW_CALLS).to_dict("records")
    else:
        vars(model).pop("feature_names_in_", None)  # the fastest input is a bare array
        predict, rows = model.predict, list(frame.head(_SINGLE_ROW_CALLS).to_numpy()[:, None])
    return _per_call(predict, rows)


def predict_small(job: Job) -> Result:
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    model, frame = _model_and_frame({**job, "options": {}})
    row = frame.head(1).to_dict("records")[0]
    forms = {
        "plain": frame.head(1),
        "with None": pd.DataFrame([row | {model.nodes["split_feature"][0]: None}]),
        "objects": frame.head(1).astype(object),
        "Polars": pl.DataFrame([row]),
        "Arrow": pa.Table.from_pylist([row]),
    }
    return _per_call(model.predict, [forms[job["options"]["form"]]] * _SMALL_FRAME_CALLS)


def _per_call(predict: Any, inputs: list[Any]) -> Result:
    predict(inputs[0])
    result, _ = measured(lambda: [predict(each) for each in inputs])
    return {**result, "seconds": result["seconds"] / len(inputs)}


def train_command(job: Job) -> Result:
    if job["tool"] == "sqltree":
        return measured_script(_SQLTREE, "train", job["path"], "--target", job["target"])
    return measured_script(_SKLEARN_SCRIPT, job["path"], job["target"])


def predict_command(job: Job) -> Result:
    with tempfile.TemporaryDirectory(dir=Path(job["path"]).parent) as folder:
        output, db = f"{folder}/scored.parquet", f"{folder}/model.duckdb"
        if job["tool"] == "duckdb":
            return measured_script(_COPY_SCRIPT, job["path"], output)
        # In a process of its own, so that training's memory is not counted.
        measured_script(_SAVE_SCRIPT, job["options"]["training"], job["target"], db)
        return measured_script(_SQLTREE, "predict", job["path"], "--db", db, "--output", output)


_SQLTREE = "import sys; from sqltree.cli import main; sys.exit(main())"
_SAVE_SCRIPT = """
import sys, sqltree
sqltree.train(sys.argv[1], sys.argv[2], prune="none", max_depth=8).save(sys.argv[3], "model")
"""
_SKLEARN_SCRIPT = """
import sys, pandas, sklearn.tree
frame = pandas.read_csv(sys.argv[1])
target = frame.pop(sys.argv[2])
sklearn.tree.DecisionTreeClassifier().fit(pandas.get_dummies(frame), target)
"""
_COPY_SCRIPT = f"""
import sys, duckdb
connection = duckdb.connect(config={{"threads": {THREADS}}})
connection.execute("COPY (FROM read_parquet($1)) TO $2 (FORMAT parquet)", sys.argv[1:])
"""


def _model_and_frame(job: Job) -> tuple[Any, Any]:
    import pandas as pd

    frame = pd.read_parquet(job["path"])
    training = frame.head(_MODEL_ROWS[job["model"]])
    features = frame.drop(columns=job["target"])
    X, y = features.head(len(training)), training[job["target"]]
    if job["tool"] == "sqltree":
        import sqltree

        options = job["options"] or {"prune": "none", "max_depth": 8}
        return getattr(sqltree, job["model"])(training, job["target"], **options), features
    if job["tool"] == "lightgbm":
        import lightgbm

        settings = {"objective": "binary", "verbose": -1, **job["options"]}
        return lightgbm.train(settings, lightgbm.Dataset(X, y)), features
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=8, random_state=0).fit(X, y), features


TASKS = {
    task.__name__: task
    for task in (
        fit_sqltree,
        compare_sqltree,
        fit_folds,
        fit_sklearn,
        fit_lightgbm,
        fit_catboost,
        fit_xgboost,
        fit_related,
        build_features,
        predict_frame,
        predict_row,
        predict_small,
        train_command,
        predict_command,
    )
}

if __name__ == "__main__":
    if sys.platform == "linux":  # holds even the tools that take no thread count
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    asked = json.loads(sys.argv[1])
    if sys.argv[2:]:  # the tool's own folder comes first, here and in the commands timed
        os.chdir(sys.argv[2])
        sys.path.insert(0, sys.argv[2])
    if asked["tool"] == "release":
        asked["tool"] = "sqltree"
    print(json.dumps(TASKS[asked["task"]](asked)))

"""One measurement. `python -m benchmarks.worker JOB` takes a job as JSON and prints the result.

Each task imports what it needs before its clock starts, and nothing that another tool needs.
"""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREADS = 2
_SINGLE_ROW_CALLS = 2000
_MODEL_ROWS = 200_000  # prediction is timed on trees grown from this many rows

Job = dict[str, Any]
Result = dict[str, Any]


def fit_sqltree(job: Job) -> Result:
    import sqltree
    import sqltree.learn.training  # which train would import on its first call

    seconds, model = _timed(
        lambda: sqltree.train(
            job["path"], job["target"], threads=THREADS, progress=False, **job["options"]
        )
    )
    result = {"seconds": seconds, "peak_mb": _own_peak()}
    tree = model._fit.tree
    nodes = [
        [tree.features[node.split.test.feature].name, node.split.test.threshold, *node.children]
        if node.split
        else None
        for node in tree.nodes
    ]
    return {**result, "leaves": len(tree.leaves), "nodes": nodes}


def fit_sklearn(job: Job) -> Result:
    import pandas as pd
    import pyarrow.parquet  # noqa: F401
    from scipy import sparse
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    regression = job["options"].get("criterion") == "squared_error"
    model = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(
        random_state=0, **job["options"]
    )

    def fit() -> list[str]:
        features = pd.read_parquet(job["path"])
        target = features.pop(job["target"])
        names = list(features)
        if text := list(features.select_dtypes(exclude="number")):
            # Sparse one-hot columns fit faster than dense ones.
            numbers, encoder = features.drop(columns=text), OneHotEncoder(dtype="float32")
            blocks = [
                sparse.csc_matrix(numbers, dtype="float32"),
                encoder.fit_transform(features[text]),
            ]
            features = sparse.hstack(blocks, format="csc")
            names = [*numbers, *encoder.get_feature_names_out()]
        model.fit(features, target)
        return names

    seconds, names = _timed(fit)
    result = {"seconds": seconds, "peak_mb": _own_peak()}
    tree = model.tree_
    splits = zip(tree.feature, tree.threshold, tree.children_left, tree.children_right, strict=True)
    nodes = [
        [names[feature], threshold, int(left), int(right)] if left > 0 else None
        for feature, threshold, left, right in splits
    ]
    return {**result, "leaves": int(model.get_n_leaves()), "nodes": nodes}


def fit_lightgbm(job: Job) -> Result:
    import lightgbm
    import pandas as pd
    import pyarrow.parquet as pq

    settings = {
        "objective": "binary",
        "max_depth": 8,
        "num_leaves": 256,
        "force_col_wise": True,  # saves its trial of both layouts
        "num_threads": THREADS,
        "verbose": -1,
    }
    categories = job["options"].get("categories")

    def fit() -> Any:
        if categories:
            frame = pd.read_parquet(job["path"], read_dictionary=categories)
            target, features = frame.pop(job["target"]), frame
        else:
            table = pq.read_table(job["path"])
            target, features = table[job["target"]], table.drop_columns(job["target"])
        return lightgbm.train(settings, lightgbm.Dataset(features, target), num_boost_round=1)

    seconds, model = _timed(fit)
    result = {"seconds": seconds, "peak_mb": _own_peak()}
    return {**result, "leaves": model.dump_model()["tree_info"][0]["num_leaves"]}


def fit_xgboost(job: Job) -> Result:
    import pyarrow.parquet as pq
    import xgboost

    settings = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": 8,
        "nthread": THREADS,
    }

    def fit() -> Any:
        table = pq.read_table(job["path"])
        target, features = table[job["target"]].to_numpy(), table.drop_columns(job["target"])
        matrix = xgboost.QuantileDMatrix(features, target, nthread=THREADS)
        return xgboost.train(settings, matrix, num_boost_round=1)

    seconds, model = _timed(fit)
    result = {"seconds": seconds, "peak_mb": _own_peak()}
    return {**result, "leaves": model.get_dump()[0].count("leaf=")}


def predict_frame(job: Job) -> Result:
    model, frame = _model_and_frame(job)
    model.predict(frame.head(1))  # lets it finish its imports
    return {"seconds": _timed(lambda: model.predict(frame))[0], "peak_mb": _own_peak()}


def predict_row(job: Job) -> Result:
    model, frame = _model_and_frame(job)
    if job["tool"] == "sqltree":
        predict, rows = model.predict_one, frame.head(_SINGLE_ROW_CALLS).to_dict("records")
    else:
        del model.feature_names_in_  # its fastest input is a bare array
        predict, rows = model.predict, list(frame.head(_SINGLE_ROW_CALLS).to_numpy()[:, None])
    predict(rows[0])
    seconds, _ = _timed(lambda: [predict(row) for row in rows])
    return {"seconds": seconds / len(rows), "peak_mb": _own_peak()}


def train_command(job: Job) -> Result:
    if job["tool"] == "sqltree":
        return _command(_SQLTREE, "train", job["path"], "--target", job["target"])
    return _command(_SKLEARN_SCRIPT, job["path"], job["target"])


def predict_command(job: Job) -> Result:
    with tempfile.TemporaryDirectory(dir=Path(job["path"]).parent) as folder:
        output, db = f"{folder}/scored.parquet", f"{folder}/model.duckdb"
        if job["tool"] == "duckdb":
            return _command(_COPY_SCRIPT, job["path"], output)
        # In a process of its own, so that training's memory is not counted.
        _run(_SAVE_SCRIPT, job["options"]["training"], job["target"], db)
        flags = ["--db", db, "--output", output, *job["options"].get("flags", ())]
        return _command(_SQLTREE, "predict", job["path"], *flags)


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
    training = frame.head(_MODEL_ROWS)
    features = frame.drop(columns=job["target"])
    if job["tool"] == "sqltree":
        import sqltree

        return sqltree.train(training, job["target"], prune="none", max_depth=8), features
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(max_depth=8, random_state=0)
    return model.fit(features.head(_MODEL_ROWS), training[job["target"]]), features


def _command(script: str, *arguments: str) -> Result:
    """A whole process, imports included."""
    seconds, peak = _timed(lambda: _run(script, *arguments))
    return {"seconds": seconds, "peak_mb": peak}


def _run(script: str, *arguments: str) -> float:
    """Run a script to its end; return its peak memory."""
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(os.waitstatus_to_exitcode(status))
    return _megabytes(usage.ru_maxrss)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    outcome = work()
    return time.perf_counter() - start, outcome


def _own_peak() -> float:
    if sys.platform == "linux":  # where getrusage starts from the peak of the parent
        status = Path("/proc/self/status").read_text()
        return _megabytes(int(status.split("VmHWM:")[1].split()[0]))
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def _megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


TASKS = {
    task.__name__: task
    for task in (
        fit_sqltree,
        fit_sklearn,
        fit_lightgbm,
        fit_xgboost,
        predict_frame,
        predict_row,
        train_command,
        predict_command,
    )
}

if __name__ == "__main__":
    if sys.platform == "linux":  # holds even the tools that take no thread count
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    asked = json.loads(sys.argv[1])
    print(json.dumps(TASKS[asked["task"]](asked)))

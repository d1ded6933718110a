"""The tasks that fit a model. Given held-out rows, they score it once the clock has stopped."""

from __future__ import annotations

import pkgutil
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from benchmarks.measuring import THREADS, Job, Result, measured


def load_sqltree() -> Any:
    import sqltree.learn

    for module in pkgutil.walk_packages(sqltree.learn.__path__, "sqltree.learn."):
        import_module(module.name)  # which the first call would import
    return sqltree


def compare_sqltree(job: Job) -> Result:
    import pandas  # noqa: F401

    compare, given = load_sqltree().compare, {"threads": THREADS, "progress": False}
    return measured(lambda: compare(job["path"], job["target"], **given, **job["options"]))[0]


def fit_folds(job: Job) -> Result:
    """The fits of a default `compare`, each from a file of its own rows. Nothing is scored."""
    import pandas as pd

    sqltree, frame, n_folds = load_sqltree(), pd.read_parquet(job["path"]), job["options"]["folds"]
    methods = (
        partial(sqltree.train, max_depth=0, prune="none"),
        partial(sqltree.train, preset="tuned"),
        sqltree.scorecard,
        sqltree.boost,
    )
    given = {"target": job["target"], "threads": THREADS, "progress": False}
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{fold}.parquet" for fold in range(n_folds)]
        for fold, path in enumerate(paths):
            frame[frame.index % n_folds != fold].to_parquet(path, index=False)
        return measured(lambda: [fit(path, **given) for fit in methods for path in paths])[0]


def fit_sqltree(job: Job) -> Result:
    sqltree = load_sqltree()
    fit = getattr(sqltree, job["model"])
    result, model = measured(
        lambda: fit(job["path"], job["target"], threads=THREADS, progress=False, **job["options"])
    )
    result |= _score(job, model.predict_proba if model.classes else model.predict)
    if job["model"] != "train":
        return result
    table = model.nodes
    nodes: list[Any] = [None] * len(table)
    for child in table[1:].itertuples():
        nodes[child.parent_id] = nodes[child.parent_id] or [child.feature, child.threshold]
        nodes[child.parent_id].append(child.node_id)
    return {**result, "leaves": nodes.count(None), "nodes": nodes}


def fit_sklearn(job: Job) -> Result:
    import pandas as pd
    import pyarrow.parquet  # noqa: F401
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    model = _sklearn_model(job)
    encoder = make_column_transformer(
        (
            OneHotEncoder(dtype="float32", handle_unknown="ignore"),
            make_column_selector(dtype_exclude=["number", "bool"]),
        ),
        remainder="passthrough",
        # Sparse columns fit faster, but cannot hold the missing values of real tables.
        sparse_threshold=0 if job["held_out"] else 1,
        verbose_feature_names_out=False,
    )

    def fit() -> Any:
        features = pd.read_parquet(job["path"])
        target = features.pop(job["target"])
        has_text = len(features.select_dtypes(exclude="number").columns)
        return make_pipeline(encoder if has_text else None, model).fit(features, target)

    result, pipeline = measured(fit)
    result |= _score(job, getattr(pipeline, "predict_proba", pipeline.predict))
    if job["model"] != "train":
        return result
    names = model.feature_names_in_ if pipeline[0] is None else encoder.get_feature_names_out()
    tree = model.tree_
    splits = zip(tree.feature, tree.threshold, tree.children_left, tree.children_right, strict=True)
    nodes = [
        [names[feature], threshold, int(left), int(right)] if left > 0 else None
        for feature, threshold, left, right in splits
    ]
    return {**result, "leaves": int(model.get_n_leaves()), "nodes": nodes}


def _sklearn_model(job: Job) -> Any:
    from sklearn import ensemble, tree
    from sklearn.model_selection import GridSearchCV, KFold

    kind = "Regressor" if _n_classes(job) == 0 else "Classifier"
    if job["model"] == "forest":
        return getattr(ensemble, f"RandomForest{kind}")(n_jobs=THREADS, random_state=0)
    model = getattr(tree, f"DecisionTree{kind}")(random_state=0, **job["options"])
    if job["model"] == "train":
        return model
    grid = {"max_leaf_nodes": [4, 8, 16, 32, 64], "min_samples_leaf": [1, 5, 20, 50]}
    scoring = "neg_mean_squared_error" if kind == "Regressor" else "neg_brier_score"
    return GridSearchCV(model, grid, scoring=scoring, cv=KFold(5, shuffle=True, random_state=0))


def fit_lightgbm(job: Job) -> Result:
    import lightgbm
    import pandas as pd
    import pyarrow.parquet as pq

    n_classes = _n_classes(job)
    objectives = {0: {"objective": "regression"}, 2: {"objective": "binary"}}
    settings = {
        **objectives.get(n_classes, {"objective": "multiclass", "num_class": n_classes}),
        "force_col_wise": True,  # saves its trial of both layouts
        "num_threads": THREADS,
        "verbose": -1,
        **job["options"],
    }
    text = _text_columns(job)

    def fit() -> Any:
        if text:
            frame = pd.read_parquet(job["path"], read_dictionary=text)
            target, features = frame.pop(job["target"]), frame
        else:
            table = pq.read_table(job["path"])
            target, features = table[job["target"]], table.drop_columns(job["target"])
        return lightgbm.train(settings, lightgbm.Dataset(features, target))

    result, model = measured(fit)
    result |= _score(job, lambda rows: model.predict(rows.astype(dict.fromkeys(text, "category"))))
    if model.num_trees() == 1:
        result["leaves"] = model.dump_model()["tree_info"][0]["num_leaves"]
    return result


def fit_catboost(job: Job) -> Result:
    import catboost
    import pandas as pd

    text, is_regression = _text_columns(job), _n_classes(job) == 0
    kind = catboost.CatBoostRegressor if is_regression else catboost.CatBoostClassifier
    model = kind(cat_features=text, thread_count=THREADS, allow_writing_files=False, verbose=False)
    blanks = dict.fromkeys(text, "")  # it refuses a missing category

    def fit() -> Any:
        features = pd.read_parquet(job["path"]).fillna(blanks)
        target = features.pop(job["target"])
        return model.fit(features, target)

    result, _ = measured(fit)
    predict = model.predict if is_regression else model.predict_proba
    return result | _score(job, lambda rows: predict(rows.fillna(blanks)))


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

    result, model = measured(fit)
    return {**result, "leaves": model.get_dump()[0].count("leaf=")}


def _text_columns(job: Job) -> list[str]:
    import pyarrow.parquet as pq

    return [field.name for field in pq.read_schema(job["path"]) if "string" in str(field.type)]


def _n_classes(job: Job) -> int:
    """The tables number their classes from 0, and hold a regression's target as floats."""
    import numpy as np
    import pyarrow.parquet as pq

    target = np.asarray(pq.read_table(job["path"], columns=[job["target"]])[0])
    return 0 if target.dtype.kind == "f" else int(target.max()) + 1


def _score(job: Job, predict: Callable[[Any], Any]) -> Result:
    """Skill is 1 less the squared error over that of the training mean: R², or Brier skill."""
    if not job["held_out"]:
        return {}
    import numpy as np
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    rows = pd.read_parquet(job["held_out"])
    actual = rows.pop(job["target"]).to_numpy()
    trained = pd.read_parquet(job["path"], columns=[job["target"]]).iloc[:, 0].to_numpy()
    predicted, result = np.asarray(predict(rows), float), {}
    if (n_classes := _n_classes(job)) == 2:
        predicted = predicted.reshape(len(rows), -1)[:, -1]
        result["auc"] = float(roc_auc_score(actual, predicted))
    elif n_classes:
        actual, trained = np.eye(n_classes)[actual], np.eye(n_classes)[trained]
    errors = [np.sum((actual - guess) ** 2) for guess in (predicted, trained.mean(axis=0))]
    return {**result, "skill": float(1 - errors[0] / errors[1])}

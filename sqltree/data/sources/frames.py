"""pandas, Polars and Arrow frames, and DuckDB relations, as datasets."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import duckdb

from sqltree.core.cell_reader import to_value
from sqltree.core.columns import MAX_RANKS, Column
from sqltree.core.errors import DataError, UsageError, notice
from sqltree.data.flat import FlatDataset
from sqltree.data.parsing.precision import lost_precision
from sqltree.data.sources.lakes import checked
from sqltree.engines.duckdb import DuckDBEngine, relation_origin
from sqltree.system.origin import Origin

if TYPE_CHECKING:
    import pandas as pd

FRAME = "frame"  # in SQL, where a user of `splits_sql` has a variable of this name
# DuckDB would type a column of Python objects from a sample, and round what the sample missed.
_OBJECT_TYPES = {
    "integer": "Int64",
    "floating": "float64",
    "mixed-integer-float": "float64",
    "decimal": "float64",
    "boolean": "boolean",
}
_AS_DOUBLES = ("Null", "Float16")  # Polars types that DuckDB refuses


def open_frame(
    engine: DuckDBEngine, frame: Any, expected: Sequence[Column], label: str = ""
) -> FlatDataset:
    """Only one frame of an engine can go without a `label`."""
    variable, label = None if label else FRAME, label or "the frame"
    pandas = sys.modules.get("pandas")
    library = type(frame).__module__.partition(".")[0]
    is_arrow = library in ("polars", "pyarrow")
    origin = checked(Origin.of_frame(frame, label)) if is_arrow else Origin(label)
    if library == "polars" and hasattr(frame, "collect"):
        must_keep_order = origin.has_order and "JOIN:" in frame.explain(optimized=False)
        frame = frame.collect(engine="in-memory" if must_keep_order else "auto")
    categories: list[str] = []
    orders: dict[str, list[str]] = {}
    is_repeatable = True
    if pandas and isinstance(frame, pandas.DataFrame):
        names = [str(name) for name in frame.columns]
        categories = [n for n, t in zip(names, frame.dtypes, strict=True) if _holds_codes(t)]
        orders = {n: o for n, t in zip(names, frame.dtypes, strict=True) if (o := _order(t))}
        readable: object = _plain_frame(frame)
    elif isinstance(frame, duckdb.DuckDBPyRelation):
        # A relation does not give away its connection, and its query may be slow or random.
        names, readable, is_repeatable = frame.columns, _stream(frame), False
        origin = checked(relation_origin(frame, label))
    elif library == "polars" and hasattr(frame, "columns"):
        unreadable = [name for name, dtype in frame.schema.items() if str(dtype) in _AS_DOUBLES]
        names, readable = frame.columns, _stream(frame.cast(dict.fromkeys(unreadable, float)))
    elif library == "pyarrow" and hasattr(frame, "schema"):
        names, is_repeatable = frame.schema.names, not hasattr(frame, "read_next_batch")
        readable = frame if hasattr(frame, "scanner") else _stream(frame)
    else:
        hint = " To score one row, use predict_one." if expected and hasattr(frame, "keys") else ""
        raise UsageError(
            f"A {type(frame).__name__} is not a source. Give a file's path, a pandas, Polars or "
            f"Arrow frame, sqltree.table(...) or sqltree.query(...).{hint}"
        )
    if not names:
        raise DataError(f"{label[0].upper()}{label[1:]} has no columns.")
    query = engine.render("engine/table", parts=[engine.register(readable, variable)])
    if not is_repeatable:
        query = engine.render("engine/table", parts=[engine.materialise(query, "stream")])
    return FlatDataset(
        engine, query, origin, names=names, categories=categories, orders=orders, expected=expected
    )


def _stream(frame: Any) -> object:
    """Shows DuckDB nothing but an object's Arrow stream, which it reads without pyarrow."""
    return SimpleNamespace(__arrow_c_stream__=frame.__arrow_c_stream__)


def _holds_codes(dtype: Any) -> bool:
    """Whether it is a categorical of numbers, which DuckDB shows as plain numbers."""
    return bool(dtype.name == "category" and dtype.categories.dtype.kind in "iuf")


def _order(dtype: Any) -> list[str]:
    if dtype.name != "category" or not dtype.ordered or not 2 <= len(dtype.categories) <= MAX_RANKS:
        return []
    is_period = dtype.categories.inferred_type == "period"  # the engine gets these as their text
    return [to_value("text", str(level) if is_period else level) for level in dtype.categories]


def _plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The same data, uncopied where it can be, with names and types that DuckDB takes."""
    plain = frame.copy(deep=False)
    plain.columns = [f"c{place}" for place in range(frame.shape[1])]
    for place, (name, dtype) in enumerate(plain.dtypes.items()):
        if dtype.kind not in "iubfM" or dtype.name == "float16" or dtype.name.startswith("Sparse"):
            plain[name] = _plain_column(plain[name])
        if dtype.kind in "OmM":
            _report_precision(frame.iloc[:, place], plain[name])
    return plain


def _report_precision(exact: pd.Series[Any], plain: pd.Series[Any]) -> None:
    """Of the values that are rounded before the engine sees them, where it would tell itself."""
    if exact.dtype.name == "object" and plain.dtype.name == "float64":
        rounded = plain
    elif exact.dtype.name.startswith(("timedelta64[ns]", "datetime64[ns,")):
        rounded = plain.dt.as_unit("us")
    else:
        return
    if (rounded != exact)[exact.notna()].any() and rounded.nunique() < exact.nunique():
        seen: dict[object, object] = {}
        for cell, value in zip(exact, rounded, strict=True):
            if value == value and seen.setdefault(value, cell) != cell:
                notice(lost_precision(str(exact.name), seen[value], cell))
                return


def _plain_column(column: pd.Series[Any]) -> pd.Series[Any]:
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _plain_column(column.astype(object).infer_objects())
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.categories.inferred_type == "string":
            return column
        return _plain_column(column.astype(object))
    if isinstance(dtype, pd.PeriodDtype):
        return pd.Series(pd.PeriodIndex(column).to_timestamp(), column.index)
    if dtype.name == "float16":
        return column.astype("float32")
    if dtype.kind == "c" or isinstance(dtype, pd.IntervalDtype):
        return column.map(str, na_action="ignore")
    if dtype.name != "object":
        return column
    held = pd.api.types.infer_dtype(column, skipna=True)
    if held in _OBJECT_TYPES:
        try:
            return column.where(column.notna(), None).astype(_OBJECT_TYPES[held])  # type: ignore[call-overload, no-any-return]
        except (OverflowError, TypeError):  # integers past 64 bits
            return column.astype("float64")
    if held in ("mixed", "mixed-integer", "interval", "period", "complex"):
        return column if _is_nested(column) else column.map(str, na_action="ignore")
    return column


def _is_nested(column: pd.Series[Any]) -> bool:
    return all(hasattr(cell, "__len__") and not isinstance(cell, str) for cell in column.dropna())

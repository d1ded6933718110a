"""Subjects that have a time are held out by it, unless the options say otherwise."""

from __future__ import annotations

from sqltree.core.options import Options
from sqltree.data.dataset import Dataset


def time_to_hold_out_by(
    dataset: Dataset, time: str | None, options: Options, target: str | None
) -> str | None:
    """None for the subjects of one moment, of whom none is later than another."""
    if options.holdout_column is not None or time is None:
        return options.time
    time = dataset.find(time)
    asked_for = (*(options.features or ()), *filter(None, [options.by]))
    if not options.validates and time in map(dataset.find, asked_for):
        return None
    names = [time, *filter(None, [target])]
    columns = [column for column in dataset.columns(names, as_text=names[1:]) if column]
    rows = dataset.read(columns, where=options.where)
    (found,) = dataset.engine.run("data/relations/span", rows=rows, has_target=len(columns) > 1)
    return time if found["earliest"] != found["latest"] else None

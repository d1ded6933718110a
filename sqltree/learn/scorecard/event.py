"""Which class a scorecard counts against a row, where the user named none."""

from __future__ import annotations

from dataclasses import replace

from sqltree.core.cell_reader import TRUTHS
from sqltree.core.errors import UsageError
from sqltree.core.options import Options
from sqltree.data.dataset import TrainingData
from sqltree.learn.work.weights import class_shares

_RARE = 0.45  # short of half, so that balanced classes do not swap from one sample to the next


def with_event(data: TrainingData, options: Options) -> Options:
    """The order of two words means nothing: by it, "good" would lose points and "bad" earn them."""
    target, labels = data.target, data.target.levels or ()
    if options.positive is not None or target.kind != "text" or len(labels) != 2:
        return options
    if TRUTHS.get(str(labels[1]).strip().lower()) or class_shares(data, options)[0] >= _RARE:
        return options
    if options.monotonic:  # trees and boosting would read it the other way round
        raise UsageError(
            f"monotonic could be about the chance of {labels[0]!r} or of {labels[1]!r}. "
            f"Name the event with positive, such as positive={labels[0]!r}."
        )
    return replace(options, positive=labels[0])

"""The models that grow beside the one that is kept. Each holds a fold out, and is judged on it."""

from __future__ import annotations

from dataclasses import dataclass

from sqltree.core.options import Options
from sqltree.learn.boosting.objectives import n_scores
from sqltree.learn.holdout.parts import N_TICKETS
from sqltree.learn.work.table import WorkTable

N_FOLDS = 5
# More folds judge a small table, while its rows in all slots are so few that they cost little.
# Whole groups vary more than rows do, so their score is worth more folds.
_CHEAP_ROWS, _CHEAP_ROWS_IN_GROUPS = 6_000, 120_000
_CHEAP_ROWS_OF_A_SCORECARD = 60_000


@dataclass(frozen=True)
class Scouts:
    """Model 1 holds out the first of `n_blocks` equal ranges of places, and so on."""

    count: int = 0
    n_blocks: int = N_FOLDS
    walk_forward: bool = False  # then none learns from a block before its own, which is later

    @property
    def block_size(self) -> int:
        return N_TICKETS // self.n_blocks + 1

    def learns(self, model: int, block: int) -> bool:
        return block >= model if self.walk_forward else block + 1 != model


def scouts_for(work: WorkTable, options: Options) -> Scouts:
    holdout = work.holdout
    assert holdout
    in_time = holdout.time is not None
    if isinstance(options.folds, int):
        return Scouts(options.folds, options.folds + in_time, in_time)
    if in_time:
        return Scouts(1, walk_forward=True)
    n_cheap = _CHEAP_ROWS_IN_GROUPS if holdout.has_places else _CHEAP_ROWS
    if options.ensemble == "scorecard":  # which reads them only a few times
        n_cheap = max(n_cheap, _CHEAP_ROWS_OF_A_SCORECARD)
    count = n_cheap // (work.n_stored * n_scores(work.target, options)) - 1
    n_blocks = min(holdout.n_values or N_FOLDS, N_FOLDS)
    return Scouts(max(min(count, n_blocks), 1), n_blocks)

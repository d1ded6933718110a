"""The limits on input, set above real use so that a mistake is refused quickly."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

MAX_COLUMNS = 10_000
MAX_CLASSES = 400  # some searches have a column per class, and their sums must stay parsable
MAX_LEVELS = 50_000
MAX_LINE_BYTES = 2_000_000

FEW_VALUES = 20  # a numeric column with no more than these can stand for categories

_Item = TypeVar("_Item")


def in_batches(columns: Sequence[_Item], size: int = 100) -> Iterator[Sequence[_Item]]:
    """As many columns at a time as one statement should examine."""
    return (columns[start : start + size] for start in range(0, len(columns), size))

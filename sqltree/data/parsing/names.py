"""The names of a source's columns, and what a user means by one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import count

from sqltree.core.cell_reader import PLAIN_NUMBER
from sqltree.core.columns import folded
from sqltree.core.errors import DataError, UsageError, notice, suggestion
from sqltree.data.limits import MAX_COLUMNS

_NAMES_TO_LIST = 12


class Names:
    """Distinct names for a source's columns, whose own may be empty or repeated."""

    def __init__(
        self, own: Sequence[str], label: str, expected: Sequence[str], *, from_first_row: bool
    ) -> None:
        if len(own) > MAX_COLUMNS:
            raise DataError(
                f"There are {len(own):,} columns in {label}, and the limit is {MAX_COLUMNS:,}. "
                "Select fewer, or check the delimiter."
            )
        self._label, self._from_first_row = label, from_first_row
        self._expected = set(map(folded, expected))
        self.unique = _made_unique(own)
        self.places = {name: place for place, name in enumerate(self.unique)}
        self._alike: dict[str, list[str]] = defaultdict(list)
        changes = []
        for place, (before, name) in enumerate(zip(own, self.unique, strict=True)):
            self._alike[folded(name)].append(name)
            if before != name:
                self._alike[folded(before)].append(name)
                changes.append(f"{before!r} is {name!r}" if before else f"#{place + 1} is {name!r}")
        # A nameless first column is routine (pandas and R write one), and has its own notice.
        if changes and (len(changes) > 1 or own[0]):
            notice(f"Renamed the nameless or repeated columns of {label}: {listed(changes)}.")

    def find(self, name: str) -> str:
        if not isinstance(name, Hashable):
            raise UsageError(
                f"Give the name of one column of {self._label}, not a {type(name).__name__}."
            )
        if name in self.places:
            return name
        alike = self._alike.get(folded(str(name)), [])
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise DataError(
                f"The name {name!r} is ambiguous in {self._label}. "
                f"Use one of: {listed([repr(own) for own in alike])}."
            )
        # One column of a model is never a misspelling of another.
        taken = self._expected if folded(str(name)) in self._expected else set()
        hint = suggestion(str(name), (own for own in self.unique if folded(own) not in taken))
        has_numbers = any(re.fullmatch(PLAIN_NUMBER, own) for own in self.unique)
        may_be_data = self._from_first_row and (has_numbers or not hint)
        hint = hint or f" Its columns are {listed([repr(own[:40]) for own in self.unique])}."
        if may_be_data and not any(folded(own) in self._expected for own in self.unique):
            hint += (
                " If the first row is data, give the CSV option header=False, "
                "which names the columns column0, column1, ..."
            )
        raise DataError(f"There is no column {name!r} in {self._label}.{hint}")


def _made_unique(own: Sequence[str]) -> tuple[str, ...]:
    uses, taken = Counter(own), set(own)
    unique = []
    for place, name in enumerate(own):
        if not name or uses[name] > 1:
            numbers = count(1) if name else count(place)
            stem = f"{name}_" if name else "column"
            name = next(f"{stem}{n}" for n in numbers if f"{stem}{n}" not in taken)
            taken.add(name)
        unique.append(name)
    return tuple(unique)


def listed(items: Sequence[str]) -> str:
    more = len(items) - _NAMES_TO_LIST
    return ", ".join(items[:_NAMES_TO_LIST]) + (f" and {more:,} more" if more > 0 else "")

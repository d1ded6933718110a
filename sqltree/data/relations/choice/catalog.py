"""The features that a history can give, and their order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import get_args

from sqltree.core.columns import folded
from sqltree.core.derivations import UNITS, Derivation, Link, Summary
from sqltree.core.errors import UsageError
from sqltree.data.relations.choice.survey import Categories, Numbers, Surveyed
from sqltree.data.relations.choice.windows import fits, for_extremes, unit_of
from sqltree.data.relations.declared import read_span

_BY_SIMPLICITY = ["count", "since_last", "since_first"]
_BY_SIMPLICITY += [summary for summary in get_args(Summary) if summary not in _BY_SIMPLICITY]


def complexity(feature: Derivation) -> tuple[bool, int, float]:
    """The order of features, since of those that split equally well the first wins."""
    return feature.window is not None, _BY_SIMPLICITY.index(feature.summary), feature.window or 0.0


@dataclass(frozen=True)
class Catalog:
    link: Link
    columns: Sequence[Surveyed] = ()
    windows: Sequence[float] = ()
    windows_are_given: bool = False
    has_several: bool = True  # whether any key has more than one event
    has_repeats: bool = False  # whether any has them at one moment

    def of_events(self) -> list[Derivation]:
        """Those that read no column."""
        link, spans = self.link, [None, *self.windows]
        found = [Derivation(link, "count", window=window) for window in spans]
        if link.times:
            found.append(Derivation(link, "since_last", unit=unit_of(link, self.windows)))
        if link.times and self.has_several:
            found.append(replace(found[-1], summary="since_first"))
        if link.times and self.has_repeats:
            found += [Derivation(link, "times", window=window) for window in spans]
        return found

    def families(self) -> list[list[Derivation]]:
        """Those of each number and of each level, the likeliest to be of use first."""
        found = []
        for own in self.columns:
            found += [self._of_numbers(own)] if isinstance(own, Numbers) else self._of_levels(own)
        return list(filter(None, found))

    def _of_numbers(self, numbers: Numbers) -> list[Derivation]:
        link, column, places = self.link, numbers.column, numbers.places
        last = [Derivation(link, "last", column)] if link.times else []
        if not self.has_several and not self.windows:
            return last or [Derivation(link, "max", column)]

        def over(summary: Summary, spans: Sequence[float | None]) -> list[Derivation]:
            if summary in ("max", "min"):
                return (
                    []
                    if numbers.is_flag
                    else [Derivation(link, summary, column, window=w) for w in spans]
                )
            if places is None:
                return []
            return [Derivation(link, summary, column, window=w, places=places) for w in spans]

        sorted_in = self.windows if self.windows_are_given else for_extremes(link, self.windows)
        spans = self._spans()
        means, sums = over("mean", spans), over("sum", spans)
        highs, lows = over("max", [None, *sorted_in]), over("min", [None, *sorted_in])
        first = [*means[:2], *last, *sums[:1], *highs[:1], *lows[:1]]
        return list(dict.fromkeys([*first, *means, *sums, *highs, *lows]))

    def _of_levels(self, categories: Categories) -> list[list[Derivation]]:
        link, column = self.link, categories.column
        last = [Derivation(link, "last", column)] if link.times and categories.has_last else []
        if last and not self.has_several and not self.windows:
            return [last]
        shares = (
            [Derivation(link, "share", column, level, window) for window in self._spans()]
            for level in categories.common
        )
        return [last, *shares]

    def _spans(self) -> list[float | None]:
        """A middling window comes first, since it tells something of both the others and of all."""
        middle = for_extremes(self.link, self.windows)[:1]
        return list(dict.fromkeys([*middle, None, *self.windows]))

    def named(self, name: str) -> Derivation | None:
        """The feature of this name, even with a window or level that would not be chosen."""
        windows = []
        if self.link.times and (found := re.fullmatch(r".*, last ([\d.]*) ?(\w*)\)", folded(name))):
            with suppress(UsageError):
                span = read_span("windows", (found[1] or "1") + found[2])
                windows = [span.length] if fits(self.link, span) else []
        alike = [f for f in self._all(name, windows) if folded(f.name) == folded(name)]
        return min(alike, key=lambda f: f.name != name, default=None)  # levels may differ by case

    def _all(self, name: str, windows: Sequence[float]) -> Iterator[Derivation]:
        wide = replace(self, windows=windows, windows_are_given=True)
        wide = replace(wide, has_several=True, has_repeats=True)
        for feature in wide.of_events():
            yield feature
            if feature.summary.startswith("since") and self.link.has_clock:
                yield from (replace(feature, unit=unit) for unit in UNITS.values())
        for own in self.columns:
            if folded(own.column.name) not in folded(name):
                continue
            if isinstance(own, Numbers):
                yield from wide._of_numbers(replace(own, is_flag=False))
            else:
                for family in wide._of_levels(replace(own, common=own.every, has_last=True)):
                    yield from family

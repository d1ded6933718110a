"""The types that an option can have: how each is checked, typed as a flag, and stored."""

from __future__ import annotations

import csv
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from sqltree.core.cell_reader import to_value
from sqltree.core.columns import MAX_RANKS
from sqltree.core.errors import UsageError

Relabel = Callable[[Any], Any]

_MOST_POINTS = 1_000_000  # so that a row's total fits every engine's 32-bit integer


class OptionType:
    metavar: str | None = "N"
    flag_type: Any = str  # what the command line hands to `from_flag`

    def checked(self, name: str, value: Any) -> Any:
        """The value in plain Python types, or a UsageError."""
        return value

    def from_flag(self, name: str, typed: Any) -> Any:
        return typed

    def to_plain(self, value: Any, label: Relabel) -> Any:
        """The value as JSON can hold it, given that `label` does so for a class."""
        return value

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return plain


class NumberOrText(OptionType):
    """Its flag is text, which may spell a number."""

    def from_flag(self, name: str, typed: str) -> Any:
        return number_or_text(typed)


class Choice(OptionType):
    metavar = "NAME"

    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def checked(self, name: str, value: Any) -> str:
        spelling = str(value).lower().replace("-", "_").replace(".", "")
        if spelling not in self.choices:
            raise UsageError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}.")
        return spelling


class Text(OptionType):
    def __init__(self, metavar: str, wanted: str) -> None:
        self.metavar, self.wanted = metavar, wanted

    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise UsageError(f"{name} must be {self.wanted}, not a {type(value).__name__}.")
        return value


class Size(OptionType):
    """An amount of memory, which the engine checks."""

    metavar = "SIZE"


class Switch(OptionType):
    metavar, flag_type = None, bool

    def checked(self, name: str, value: Any) -> bool:
        if value not in (True, False):
            raise UsageError(f"{name} must be True or False, not {value!r}.")
        return bool(value)


@dataclass
class Whole(OptionType):
    least: int
    most: float = math.inf
    flag_type = int

    def checked(self, name: str, value: Any) -> Any:
        return whole_number(name, value, self.least, self.most)


class WholeOrColumn(Whole, NumberOrText):
    metavar, flag_type = "N|COLUMN", str  # type: ignore[assignment]

    def checked(self, name: str, value: Any) -> Any:
        return value if isinstance(value, str) else super().checked(name, value)


@dataclass
class Number(OptionType):
    wanted: str = "a number of at least 0"
    allows: Callable[[float], bool] = lambda number: 0 <= number < math.inf
    metavar, flag_type = "X", float

    def checked(self, name: str, value: Any) -> float:
        if not isinstance(value, Real) or not self.allows(float(value)):
            raise UsageError(f"{name} must be {self.wanted}, not {value!r}.")
        return float(value)


@dataclass
class NumberOrAuto(NumberOrText):
    number: Number = field(default_factory=Number)
    metavar = "X|auto"

    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value == "auto":
            return value
        return Number(f"{self.number.wanted}, or 'auto'", self.number.allows).checked(name, value)

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return tuple(plain) if isinstance(plain, list) else plain


class Quantiles(OptionType):
    """One, or a list of them. A list is kept as a rising tuple, even if it has only one."""

    metavar, flag_type = "X,Y", list[str]

    def checked(self, name: str, value: Any) -> float | tuple[float, ...]:
        each = Number("above 0 and below 1", lambda x: 0 < x < 1)
        if isinstance(value, str) or not isinstance(value, Iterable):
            return each.checked(name, value)
        if not (quantiles := {each.checked(name, item) for item in value}):
            raise UsageError(f"{name} needs at least one number, as in [0.1, 0.5, 0.9].")
        return tuple(sorted(quantiles))

    def from_flag(self, name: str, typed: Sequence[str]) -> Any:
        numbers = [number_or_text(item) for item in comma_separated(typed)]
        return numbers[0] if len(numbers) == 1 else numbers

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return tuple(plain) if isinstance(plain, list) else plain


class Scale(OptionType):
    """A scorecard's points, the odds at which it gives them, and the points that double those."""

    metavar = "POINTS,ODDS,DOUBLING"

    def checked(self, name: str, value: Any) -> tuple[float, ...]:
        numbers = list(one_or_many(value))
        are_finite = all(isinstance(each, Real) and math.isfinite(each) for each in numbers)
        if len(numbers) != 3 or not are_finite or min(numbers[1:]) <= 0:
            raise UsageError(
                f"{name} must be three numbers such as (600, 50, 20), not {value!r}: the points, "
                "their odds, and the points that double the odds. The last two must be above 0."
            )
        if max(abs(numbers[0]), numbers[2]) > _MOST_POINTS:
            raise UsageError(f"{name} may have up to {_MOST_POINTS:,} points, not {value!r}.")
        return tuple(map(float, numbers))

    def from_flag(self, name: str, typed: str) -> Any:
        return [number_or_text(item) for item in comma_separated([typed])]

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return tuple(plain)


class ShareOrSource(NumberOrText):
    """A source never gets here: `separate` sets it aside."""

    metavar = "SHARE|FILE"

    def checked(self, name: str, value: Any) -> float:
        return Number("a source or a share below 1", lambda x: 0 < x < 1).checked(name, value)


@dataclass
class CountOrShare(NumberOrText):
    """An int counts, and a float up to 1 is a share."""

    wanted: str = "a row count or a share up to 1"
    words: tuple[str, ...] = ()

    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value in self.words:
            return value
        if isinstance(value, float) and 0 < value <= 1:
            return float(value)
        if isinstance(value, Real) and float(value).is_integer() and float(value) >= 1:
            return int(float(value))
        raise UsageError(f"{name} must be {self.wanted}, not {value!r}.")


class Names(OptionType):
    metavar, flag_type = "A,B", list[str]

    def checked(self, name: str, value: Any) -> tuple[str, ...]:
        return tuple(map(str, one_or_many(value)))

    def from_flag(self, name: str, typed: Sequence[str]) -> list[str]:
        return comma_separated(typed)

    def from_plain(self, plain: Any, label: Relabel) -> tuple[str, ...]:
        return tuple(plain)


class Label(OptionType):
    metavar = "LABEL"

    def to_plain(self, value: Any, label: Relabel) -> Any:
        return label(value)

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return label(plain)


class Keyed(OptionType):
    """A mapping, which a repeated flag gives as KEY=VALUE."""

    flag_type: Any = list[str]
    example: str
    flag_form: str

    def checked(self, name: str, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise UsageError(f"{name} must be a mapping like {self.example}, not {value!r}.")
        return {key: self.checked_item(name, key, item) for key, item in value.items()}

    def checked_item(self, name: str, key: Any, item: Any) -> Any:
        return Number().checked(f"{name}[{key!r}]", item)

    def from_flag(self, name: str, typed: Sequence[Any]) -> Any:
        mapping = {}
        for key, item in (self.pair(name, each) for each in typed):
            if key in mapping:
                raise UsageError(f"{name} names {key!r} twice. Give it once.")
            mapping[key] = number_or_text(item)
        return mapping

    def pair(self, name: str, typed: Any) -> tuple[Any, str]:
        key, sign, item = typed.rpartition("=")
        if not sign:
            raise UsageError(f"{name} takes {self.flag_form}, not {typed!r}.")
        return key, item


@dataclass
class ByLabel(Keyed):
    """A number for each class, or else the one `word`."""

    word: str | None = None
    metavar, example, flag_form = "LABEL=N", "{label: number}", "LABEL=NUMBER"

    def checked(self, name: str, value: Any) -> Any:
        is_word = isinstance(value, str) and value == self.word
        return value if is_word else super().checked(name, value)

    def from_flag(self, name: str, typed: Sequence[str]) -> Any:
        return self.word if list(typed) == [self.word] else super().from_flag(name, typed)

    def to_plain(self, value: Any, label: Relabel) -> Any:
        return value if value == self.word else [[label(key), x] for key, x in value.items()]

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return plain if plain == self.word else {label(key): x for key, x in plain}


class Shares(ByLabel):
    metavar, example, flag_form = "LABEL=SHARE", "{label: share}", "LABEL=SHARE"

    def checked(self, name: str, value: Any) -> Any:
        shares = super().checked(name, value)
        if not math.isclose(total := sum(shares.values()), 1, abs_tol=0.011):  # thirds, as 0.33
            raise UsageError(f"{name} must add up to 1, not {total:g}. Give every class its share.")
        return shares

    def checked_item(self, name: str, key: Any, item: Any) -> Any:
        share = Number("a share above 0 and at most 1, such as 0.05", lambda x: 0 < x <= 1)
        return share.checked(f"{name}[{key!r}]", item)


class Costs(Keyed):
    metavar, example = "A P N", "{(actual, predicted): cost}"
    flag_type = list[tuple]  # type: ignore[type-arg]  # typer takes no nested types

    def checked_item(self, name: str, key: Any, item: Any) -> Any:
        if not isinstance(key, tuple) or len(key) != 2:
            raise UsageError(f"{name} must be a mapping like {self.example}.")
        return super().checked_item(name, key, item)

    def pair(self, name: str, typed: Any) -> tuple[Any, str]:
        return tuple(typed[:2]), typed[2]

    def to_plain(self, value: Any, label: Relabel) -> Any:
        return [[label(actual), label(said), cost] for (actual, said), cost in value.items()]

    def from_plain(self, plain: Any, label: Relabel) -> Any:
        return {(label(actual), label(said)): cost for actual, said, cost in plain}


class Directions(Keyed):
    metavar, example, flag_form = "COLUMN=1", "{feature: 1 or -1}", "COLUMN=1 or COLUMN=-1"

    def checked(self, name: str, value: Any) -> dict[str, int]:
        return {str(column): sign for column, sign in super().checked(name, value).items() if sign}

    def checked_item(self, name: str, key: Any, item: Any) -> int:
        if item not in (1, 0, -1):
            raise UsageError(f"{name} takes 1 (rising) or -1 (falling) for each feature.")
        return int(item)


class ValuesByColumn(Keyed):
    """Some values of each column, kept as text."""

    metavar, example, flag_form = "COLUMN=A,B", "{column: [value, ...]}", "COLUMN=VALUE,VALUE"

    def checked(self, name: str, value: Any) -> dict[str, list[str]] | None:
        found = super().checked(name, value)
        return {str(column): texts for column, texts in found.items() if texts} or None

    def checked_item(self, name: str, key: Any, item: Any) -> list[str]:
        try:
            texts = [to_value("text", each) for each in one_or_many(item)]
        except ValueError:
            raise UsageError(f"{name} must be a mapping like {self.example}.") from None
        return [text for text in texts if text is not None]

    def from_flag(self, name: str, typed: Sequence[str]) -> dict[str, list[str]]:
        mapping: dict[str, list[str]] = {}
        for each in typed:
            column, sign, values = each.partition("=")
            if not sign:
                raise UsageError(f"{name} takes {self.flag_form}, not {each!r}.")
            mapping.setdefault(column, []).extend(comma_separated([values]) or [""])
        return mapping


class Orders(ValuesByColumn):
    example = "{column: [lowest, ..., highest]}"

    def checked_item(self, name: str, key: Any, item: Any) -> list[str]:
        levels = super().checked_item(name, key, item)
        if isinstance(item, Set | Mapping) or not 2 <= len(levels) <= MAX_RANKS:
            raise UsageError(
                f"{name} needs a list of 2 to {MAX_RANKS:,} levels for {key!r}, from the lowest "
                "to the highest."
            )
        if repeated := [level for level, count in Counter(levels).items() if count > 1]:
            raise UsageError(f"{name} names {repeated[0]!r} twice for {key!r}. Give it once.")
        return levels


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or not least <= int(value) <= most:
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise UsageError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def one_or_many(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def comma_separated(typed: Sequence[str]) -> list[str]:
    """The items of a repeated flag. One that holds a comma stands in double quotes, as in CSV."""
    rows = (row for text in typed for row in csv.reader([text], skipinitialspace=True))
    return [item for row in rows for item in row if item]


def number_or_text(text: str) -> int | float | str:
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        return text

"""Numbers and names as people read them, the same in every display."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ROUNDING, _LEAST_SHARE = 1e-12, 1e-8


def visible(text: str) -> str:
    """Spell out, as Python would, the characters that could steer a terminal or break a line."""
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def number(value: float, digits: int = 4) -> str:
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.{max(digits - 1 - int(math.log10(abs(value))), 0)}f}"
    return f"{value + 0.0:.{digits}g}"


def are_years(values: Sequence[float]) -> bool:
    """Whether they might be, and so are written without a comma."""
    return all(1800 <= value <= 2100 for value in values)


def numbers_apart(values: Sequence[float]) -> list[str]:
    """The edges of bands, with as many digits as tell them apart."""
    for digits in range(4, 18):
        texts = [number(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    finite = [value for value in values if math.isfinite(value)]
    return [text.replace(",", "") for text in texts] if are_years(finite) else texts


def percent(share: float) -> str:
    """One decimal, or as many as give two digits of a rare event, or of its absence."""
    rare = min(share, 1 - share)
    if _ROUNDING < rare < _LEAST_SHARE:
        return f"<{_LEAST_SHARE:.6%}" if share < 0.5 else f">{1 - _LEAST_SHARE:.6%}"
    decimals = max(-1 - math.floor(math.log10(rare)), 1) if rare > _ROUNDING else 1
    return f"{abs(share) * 100:.{decimals}f}".rstrip("0").removesuffix(".") + "%"


def count(amount: float) -> str:
    """A number of rows, which is fractional where C4.5 has spread some."""
    return f"{amount:,.1f}".removesuffix(".0") if amount >= 1 else f"{amount:.2g}"


def counted(amount: float, one: str = "row", many: str = "rows") -> str:
    return f"{count(amount)} {one if count(amount) == '1' else many}"

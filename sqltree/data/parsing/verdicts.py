"""Chooses among the spellings that were tried on a text column, or says why none will do."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.core.columns import Column, Kind
from sqltree.core.figures import counted
from sqltree.data.limits import FEW_VALUES
from sqltree.data.parsing.cells import Cell, Family, Spelling
from sqltree.data.parsing.spellings import PLAIN, TextRules

# Each style that reads some cells otherwise than another does.
RIVALS = {"decimal comma": "decimal point", "month first": "day first"}
_NOUNS = {"number": "numbers", "boolean": "true or false", "date": "dates", "time": "times"}


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    spelling: Spelling | None = None
    doubt: str | None = None  # to be told as a notice
    refusal: str | None = None  # why the column cannot be used as it is
    settled: bool = True  # whether one streaming pass is enough to confirm it
    contested: bool = False  # whether another spelling fits too, so other columns have a say
    long: bool = False  # whether a cell may have more digits than a double holds
    stray: str | None = None  # the cell that would have to be missing for a spelling to fit
    gaps: tuple[str, ...] | None = None  # as in a Reading, once all cells have been looked at

    @property
    def is_amount(self) -> bool:
        """Whether it holds numbers that are spelled with more than digits, as labels may be."""
        return bool(self.spelling and (self.spelling.unit or self.spelling.style == "duration"))


@dataclass(frozen=True)
class Question:
    """A text column, and the model's column that it must be read as, if there is one."""

    name: str
    cell: Cell
    spellings: Sequence[Spelling]
    rules: TextRules | None
    expected: Column | None = None


@dataclass(frozen=True)
class Fit:
    cells: int
    values: int
    stray: str | None
    fractional: bool
    long: bool
    disagrees: bool  # with its rival, on any cell
    far_ahead: str | None  # as a date with a year of two digits


@dataclass(frozen=True)
class Survey:
    question: Question
    cells: int
    example: str
    has_codes: bool
    fits: Mapping[Spelling, Fit]

    @property
    def whole(self) -> list[Spelling]:
        """The spellings that read every cell."""
        return [spelling for spelling, fit in self.fits.items() if fit.cells == self.cells]


def judge(question: Question, surveys: Mapping[str, Survey | None]) -> Verdict:
    """The verdict on one column. The `surveys` of the others may settle a doubt."""
    survey, expected = surveys[question.name], question.expected
    if survey is None:
        if expected:
            return Verdict(expected.kind, question.spellings[0], settled=False)
        return Verdict("text", settled=False)
    whole = survey.whole
    if survey.has_codes and not expected:
        whole = [spelling for spelling in whole if spelling.family != "number"]
    if not whole:
        return Verdict("text") if survey.has_codes and not expected else _with_strays(survey)
    best = whole[0]
    rival = next((s for s in whole[1:] if _are_rivals(best, s, survey)), None)
    if not rival:
        return _accept(best, survey)
    proven = set()
    for other in filter(None, surveys.values()):
        styles = {spelling.style for spelling in other.whole} & {rival.style, RIVALS[rival.style]}
        proven |= styles if len(styles) == 1 else set()
    if len(proven) == 1:
        verdict = _accept(rival if rival.style in proven else best, survey)
    else:
        choose = _day_or_month if best.family == "date" else _point_or_comma
        verdict = choose(survey, best, rival)
    return replace(verdict, contested=True)


def missing_advice(name: str, cell: str | float) -> str:
    return f" If {cell!r} means missing, give missing_values={ {name: [cell]} }."


def _as_trained(question: Question, *spellings: Spelling) -> Spelling | None:
    trained = question.expected.reading.spelling if question.expected else None
    return next((spelling for spelling in spellings if spelling.style == trained), None)


def _day_or_month(survey: Survey, day: Spelling, month: Spelling) -> Verdict:
    question, rules = survey.question, survey.question.rules
    if trained := _as_trained(question, day, month):
        return _accept(trained, survey)
    holds = (
        f"Column {question.name!r} holds values such as {survey.example!r}, with either the day "
        "or the month first"
    )
    if not rules and not question.expected:
        doubt = f"{holds}, so it is read as text. Convert it to dates, or name it in categorical."
        return Verdict("text", doubt=doubt, settled=False)
    mark = "/" if "/" in survey.example else "-"
    year = "%Y" if re.search(r"\d{4}", survey.example.split()[0]) else "%y"
    formats = [mark.join((*order, year)) for order in (("%d", "%m"), ("%m", "%d"))]
    remedy = f"Give the CSV option date_format={formats[0]!r} or {formats[1]!r}"
    refusal = f"{holds}. {remedy if rules else 'Convert it to dates'}."
    return replace(_accept(day, survey), refusal=refusal, settled=False)


def _point_or_comma(survey: Survey, point: Spelling, comma: Spelling) -> Verdict:
    """Files with semicolons tend to have decimal commas, and files with commas do not."""
    question, rules = survey.question, survey.question.rules
    trained, delimiter = _as_trained(question, point, comma), rules and rules.delimiter
    if trained and delimiter not in ((",", "") if trained == comma else (";",)):
        return _accept(trained, survey)
    is_plain = point == PLAIN or (point.unit and "," not in survey.example)
    # Without a delimiter, a program wrote the numbers. A few rows to score seldom prove the mark.
    is_usual = is_plain and (not delimiter or (question.expected and delimiter == ","))
    if not trained and (point.unit in ("$", "£", "¥") or is_usual):
        return _accept(point, survey)
    chosen = trained or (comma if delimiter == ";" and not is_plain else point)
    other = point if chosen == comma else comma
    remedy = f"give the CSV option decimal={other.decimal!r}" if rules else "convert the column"
    doubt = (
        f"Column {question.name!r} holds values such as {survey.example!r}, which were read with "
        f"{chosen.decimal!r} as the decimal mark. If that is wrong, {remedy}."
    )
    return replace(_accept(chosen, survey), doubt=doubt, settled=False)


def kind_of(family: Family, fractional: bool) -> Kind:
    if family == "number" and not fractional:
        return "integer"
    return "timestamp" if family == "date" and fractional else family


def _accept(spelling: Spelling, survey: Survey) -> Verdict:
    fit = survey.fits[spelling]
    doubt = None
    if spelling.family == "date" and fit.far_ahead:
        doubt = (
            f"Column {survey.question.name!r} holds dates far ahead, such as {fit.far_ahead!r}: a "
            "year of two digits is read as 1969 to 2068. If these are past, write it with four."
        )
    return Verdict(kind_of(spelling.family, fit.fractional), spelling, doubt, long=fit.long)


def _are_rivals(first: Spelling, second: Spelling, survey: Survey) -> bool:
    return first.style in ("plain", RIVALS.get(second.style)) and survey.fits[second].disagrees


def _with_strays(survey: Survey) -> Verdict:
    """The verdict on a column that no spelling reads in full."""
    question, rules = survey.question, survey.question.rules
    spelling, fit = max(survey.fits.items(), key=lambda item: item[1].cells)
    noun, strays = _NOUNS[spelling.family], survey.cells - fit.cells
    if spelling.style == "duration" or spelling.unit:
        noun = "numbers with one unit" if spelling.unit else "durations"
    count = f"{counted(strays, 'cell', 'cells')} such as {fit.stray!r}"
    assert fit.stray
    if question.expected:
        remedy = f", or give the CSV option missing={fit.stray!r} (--missing-value)"
        remedy += " if that means missing"
        if spelling.family == "date":
            remedy = f", give a date_format{remedy}"
        refusal = (
            f"Column {question.name!r} must hold {noun}, but has values such as {fit.stray!r}. "
            f"Correct them{remedy if rules else ''}."
        )
        return Verdict("text", refusal=refusal)
    if strays > survey.cells / 2:
        return Verdict("text")
    holds = f"Column {question.name!r} holds {noun}, apart from {count}"
    is_firm = rules and not spelling.unit and spelling.style != "duration"
    if is_firm and fit.values > FEW_VALUES and strays <= survey.cells / 10:
        other = "give a date_format" if spelling.family == "date" else "correct the cells"
        refusal = (
            f"{holds}.{missing_advice(question.name, fit.stray)} "
            f"Otherwise {other}, or name the column in categorical or exclude."
        )
        return Verdict("text", refusal=refusal, settled=False)
    word = None if re.search(r"\d", fit.stray) else fit.stray
    return Verdict("text", doubt=f"{holds}, so it is read as text.", stray=word, settled=False)

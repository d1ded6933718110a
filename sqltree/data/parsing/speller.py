"""Finding how the numbers and dates in text columns are written.

A few cells suggest spellings, the first rows choose one, and a streaming pass confirms it.
Only a column that breaks with its first rows, or leaves a doubt, has all its values surveyed.
"""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqltree.core.cell_reader import MISSING_MARKERS
from sqltree.core.columns import Column
from sqltree.data.limits import in_batches
from sqltree.data.parsing.cells import Cell, Spelling
from sqltree.data.parsing.spellings import (
    PORTABLE_STYLES,
    USUAL_STYLES,
    TextRules,
    allowed_for,
    suggested_by,
)
from sqltree.data.parsing.verdicts import RIVALS, Fit, Question, Survey, Verdict, judge, kind_of
from sqltree.engines.base import Engine, Row
from sqltree.sql import Sql, capabilities

_EXAMPLE_ROWS = 100
_SAMPLE_ROWS = 2000
_FAR_AHEAD_DAYS = 5 * 365


class Speller:
    """Answers questions about the text columns of one relation."""

    def __init__(
        self, engine: Engine, relation: Sql, rules: TextRules | None, cells: Mapping[str, Cell]
    ) -> None:
        self._engine, self._relation, self._rules, self._cells = engine, relation, rules, cells
        self._surveys: dict[str, Survey | None] = {}
        self._sample_is_all = False

    def discover(self, names: Sequence[str]) -> dict[str, Verdict]:
        """What each of these columns holds."""
        questions = self._questions(names)
        verdicts = self._verdicts(questions)
        unseen = [q for q in questions if self._is_usual(v := verdicts[q.name]) and v.gaps is None]
        for batch in in_batches(unseen):
            for name, verified in self._verified(batch, verdicts).items():
                verdicts[name] = replace(verdicts[name], gaps=verified.gaps)
        return dict.fromkeys(names, Verdict("text")) | verdicts

    def _is_usual(self, verdict: Verdict) -> bool:
        return bool(self._rules and verdict.spelling and verdict.spelling.style in USUAL_STYLES)

    def confirm(self, columns: Mapping[str, Column]) -> dict[str, Verdict]:
        """How each named column spells a model's, unless the engine cannot parse that kind."""
        questions = [
            Question(name, self._cells[name], spellings, self._rules, column)
            for name, column in columns.items()
            if (spellings := self._usable(allowed_for(column, self._rules)))
        ]
        return self._verdicts(questions)

    def _usable(self, spellings: list[Spelling]) -> list[Spelling]:
        takes_any = capabilities(self._engine.dialect).parses_any_spelling
        return [s for s in spellings if takes_any or s.style in PORTABLE_STYLES]

    def _questions(self, names: Sequence[str]) -> list[Question]:
        examples = self._examples(names, _EXAMPLE_ROWS)
        examples |= self._examples([name for name in names if not examples[name]], None)
        return [
            Question(name, self._cells[name], spellings, self._rules)
            for name, found in examples.items()
            if found and (spellings := self._usable(suggested_by(found, self._rules)))
        ]

    def _examples(self, names: Sequence[str], first: int | None) -> dict[str, list[str]]:
        """Cells that are not missing: those of the `first` rows, or else the least."""
        if not names:
            return {}
        cells = [self._cells[name] for name in names]
        rows = self._run("examples", cells=cells, first=first)
        return {
            name: [
                text
                for text in dict.fromkeys((row[f"v{place}"] or "").strip() for row in rows)
                if text and text not in cell.missing and text.lower() not in MISSING_MARKERS
            ]
            for place, (name, cell) in enumerate(zip(names, cells, strict=True))
        }

    def _verdicts(self, questions: list[Question]) -> dict[str, Verdict]:
        self._survey(questions, _SAMPLE_ROWS)
        verdicts = self._judged(questions)
        if self._rules and any(v.contested or not v.settled for v in verdicts.values()):
            others = [n for n, c in self._cells.items() if c.trimmed and n not in self._surveys]
            self._survey(self._questions(others), _SAMPLE_ROWS)
            verdicts = self._judged(questions)
        if self._sample_is_all:
            return verdicts
        likely = [q for q in questions if verdicts[q.name].settled and verdicts[q.name].spelling]
        for batch in in_batches(likely):
            verdicts |= self._verified(batch, verdicts)
        unsettled = [question for question in questions if not verdicts[question.name].settled]
        self._survey(unsettled, None)
        return verdicts | self._judged(unsettled)

    def _judged(self, questions: list[Question]) -> dict[str, Verdict]:
        return {q.name: judge(q, self._surveys) for q in questions}

    def _verified(
        self, questions: Sequence[Question], verdicts: Mapping[str, Verdict]
    ) -> dict[str, Verdict]:
        cells = [replace(q.cell, spelling=verdicts[q.name].spelling) for q in questions]
        (row,) = self._run("verify", cells=cells, keeps_codes=not questions[0].expected)
        verified = {}
        for place, (question, cell) in enumerate(zip(questions, cells, strict=True)):
            assert cell.spelling
            words = {row[f"first_gap_{place}"], row[f"last_gap_{place}"]} - {None}
            is_simple = len(words) < 2 and self._is_usual(verdicts[question.name])
            verified[question.name] = Verdict(
                kind_of(cell.spelling.family, row[f"fractional_{place}"]),
                cell.spelling,
                settled=not row[f"differs_{place}"],
                long=row[f"long_{place}"],
                gaps=("", *words) if is_simple else (),
            )
        return verified

    def _survey(self, questions: list[Question], first: int | None) -> None:
        if not questions:
            return
        spellings = list(dict.fromkeys(s for question in questions for s in question.spellings))
        rivals = [replace(s, style=RIVALS.get(s.style, "")) for s in spellings]
        self._surveys.update(dict.fromkeys(question.name for question in questions))
        rows = self._run(
            "survey",
            cells=[question.cell for question in questions],
            spellings=spellings,
            places=[[p for p, q in enumerate(questions) if s in q.spellings] for s in spellings],
            rivals=[spellings.index(rival) if rival in spellings else None for rival in rivals],
            first=first,
        )
        tried = {(row["place"], spellings[row["spelling"]]): row for row in rows}
        for place, question in enumerate(questions if rows else ()):
            row = tried[place, question.spellings[0]]
            self._sample_is_all = row["n_rows"] < _SAMPLE_ROWS
            fits = {
                s: Fit(*(tried[place, s][f"fit_{field}"] for field in Fit.__annotations__))
                for s in question.spellings
            }
            if row["cells"]:
                self._surveys[question.name] = Survey(
                    question, row["cells"], row["example"], row["has_codes"], fits
                )

    def _run(self, template: str, **context: object) -> list[Row]:
        context |= {"markers": MISSING_MARKERS, "far": int(time.time() / 86_400) + _FAR_AHEAD_DAYS}
        return self._engine.run(f"data/parsing/{template}", relation=self._relation, **context)

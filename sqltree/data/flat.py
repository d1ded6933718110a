"""The dataset of one file, frame, table or query."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from sqltree.core.cell_reader import Reading, marked_values
from sqltree.core.columns import Column, folded
from sqltree.core.errors import DataError, UsageError, notice
from sqltree.core.values import as_single
from sqltree.data.dataset import Dataset
from sqltree.data.parsing.cells import FAMILIES, Cell
from sqltree.data.parsing.conversions import Converter
from sqltree.data.parsing.names import Names
from sqltree.data.parsing.precision import lost_precision, merged_cells
from sqltree.data.parsing.speller import Speller
from sqltree.data.parsing.spellings import TextRules, as_reading
from sqltree.data.parsing.verdicts import Verdict, missing_advice
from sqltree.data.parsing.where import check_where, is_compared_with_number, named_in
from sqltree.engines.base import Engine
from sqltree.sql import Sql, identifier
from sqltree.system.origin import Origin


class FlatDataset(Dataset):
    """Reads the columns of any query as the kinds that a model wants.

    With `rules`, the text columns come from a file without types, and are searched for them.
    Without, they are searched only for dates, durations and numbers with a unit.
    """

    def __init__(
        self,
        engine: Engine,
        query: Sql,
        origin: Origin,
        *,
        names: Sequence[str] | None = None,
        rules: TextRules | None = None,
        categories: Collection[str] = (),
        orders: Mapping[str, Sequence[str]] | None = None,
        expected: Sequence[Column] = (),
    ) -> None:
        described = engine.describe(query)
        own_names = names or [name for name, _ in described]
        self.engine, self.rules, self.origin, self.label = engine, rules, origin, origin.label
        known, has_header = [column.name for column in expected], bool(rules and rules.header)
        self._names = Names(own_names, self.label, known, from_first_row=has_header)
        self.names = self._names.unique
        self.slow_to_scan = rules is not None
        self.check_files: Callable[[Origin], Origin] = lambda origin: origin  # those of `where`
        self.categories = frozenset(categories).intersection(self.names)
        self.orders = {name: order for name, order in (orders or {}).items() if name in self.names}
        self.row_labels = frozenset(
            name
            for place, (name, own) in enumerate(zip(self.names, own_names, strict=True))
            if (place == 0 and not own) or re.fullmatch(r"__index_level_\d+__", own)
        )
        self._types = {name: type_ for name, (_, type_) in zip(self.names, described, strict=True)}
        self._expected = {folded(column.name): column for column in expected}
        self._declared: dict[str, tuple[str, ...]] = {}
        self._cells = {name: self._plain_cell(name) for name in self.names}
        self._inputs = [cell.input for cell in self._cells.values()]
        self._relation = engine.render("data/parsing/renamed", query=query, inputs=self._inputs)
        self._speller = Speller(engine, self._relation, rules, self._cells)
        self._converter = Converter(engine, self._relation, self.label, self._tell)
        self._verdicts: dict[str, Verdict] = {}
        self._plans: dict[int, tuple[Column, Cell]] = {}
        self._told: set[str] = set()

    def find(self, name: str) -> str:
        expected = self._expected.get(folded(name)) if isinstance(name, str) else None
        if expected and expected.derivation and not self.has(name):
            table = expected.derivation.link.table
            raise DataError(
                f"The model's feature {name!r} comes from the table {table!r}, and is no column of "
                f"{self.label}. Give sqltree.related(source, {table}=...), or add the column."
            )
        return self._names.find(name)

    def type_of(self, name: str) -> str:
        return self._types[self.find(name)]

    def example(self, name: str, read_as: Column | None = None) -> str | None:
        """The text of one cell that is not missing, perhaps for a column that has been read."""
        cell = self._plans[id(read_as)][1] if read_as else self._cells[self.find(name)]
        return self._converter.example(cell, truth=False)

    def verdict(self, name: str) -> Verdict | None:
        """What a column spells in a file without types. Nothing is told of it yet."""
        if not self.rules or self._cells[name := self.find(name)].kind != "text":
            return None
        self._infer([name])
        return self._verdicts[name]

    def is_single_precision(self, name: str) -> bool:
        return self.engine.storage(self.type_of(name)).float_bits == 32

    def declare_missing(self, name: str, markers: Sequence[str]) -> None:
        cell, markers = self._cells[name], [marker.strip() for marker in markers]
        kind = "text" if cell.is_duration else cell.kind or "text"  # these hold no marker
        odd = [marker for marker in markers if not marked_values(kind, [marker])]
        if odd and cell.kind != "text":
            raise UsageError(
                f"missing_values gives {odd[0]!r} for {name!r}, whose type is "
                f"{self._types[name][:40]}. Give numbers, dates or text, as the column holds."
            )
        for number in marked_values("number", markers):  # a 32-bit float is only near -999.9
            near = as_single(number)
            if near != number and (number % 1 or self.is_single_precision(name)):
                markers.append(repr(near))
        self._declared[name] = tuple(markers)
        self._cells[name] = self._plain_cell(name)

    def columns(
        self,
        names: Sequence[str],
        *,
        as_text: Collection[str] = (),
        as_labels: Collection[str] = (),
    ) -> list[Column | None]:
        names = [self.find(name) for name in names]
        self._infer([name for name in names if name not in as_text])
        found = [self._column(name, name in as_text, name in as_labels) for name in names]
        return [column and self._with_markers(column) for column in found]

    def _with_markers(self, column: Column) -> Column:
        if column.name not in self._declared:
            return column
        reading = column.reading._replace(declared_markers=self._declared[column.name])
        return replace(column, reading=reading)

    def _column(self, name: str, as_text: bool, as_label: bool) -> Column | None:
        cell = self._cells[name]
        if cell.kind != "text":
            is_fine = self._types[name] == "TIMESTAMPTZ_NS"
            reading = Reading(is_duration=cell.is_duration, has_zoned_nanoseconds=is_fine)
            return cell.kind and Column(name, cell.kind, reading=reading)
        verdict = self._verdicts.get(name, Verdict("text"))
        if as_text or (as_label and (verdict.is_amount or not self.rules)):
            verdict = Verdict("text")
        if verdict.doubt and verdict.stray and not as_label:
            verdict = replace(verdict, doubt=verdict.doubt + missing_advice(name, verdict.stray))
        self._announce(verdict)
        if not (self.rules or verdict.spelling):
            return Column(name, verdict.kind)
        reading = as_reading(verdict.spelling, self._file_markers(name))
        return Column(name, verdict.kind, reading=reading._replace(gaps=verdict.gaps or ()))

    def holds_amounts(self, name: str) -> bool:
        self._infer([name])
        return name in self._verdicts and self._verdicts[name].is_amount

    def report_precision(self, columns: Sequence[Column]) -> None:
        plans = {
            column.name: (cell, self._types[column.name])
            for column in columns
            if (cell := self._plans[id(column)][1]).form == "measure"
            and (not cell.spelling or self._verdicts[column.name].long)
        }
        for name, pair in merged_cells(self.engine, self._relation, plans).items():
            self._tell(lost_precision(name, *pair))

    def refusals(self, names: Sequence[str]) -> dict[str, str]:
        self._infer(names)
        verdicts = {name: self._verdicts.get(name) for name in names}
        return {name: v.refusal for name, v in verdicts.items() if v and v.refusal}

    def read(
        self, columns: Sequence[Column], *, where: str | None = None, with_inputs: bool = False
    ) -> Sql:
        self._plan([column for column in columns if id(column) not in self._plans])
        query = self.engine.render(
            "data/parsing/rows",
            relation=self._relation,
            cells=[self._plans[id(column)][1] for column in columns],
            inputs=self._inputs if with_inputs else [],
            named=self.named_in(where) if where else [],
            where=where and self.engine.callers_sql(where),
        )
        if where:
            self.check_predicate(query, where)
        return query

    def check_predicate(self, query: Sql, where: str, derived: Sequence[str] = ()) -> None:
        """Refuse a `query` whose predicate is wrong, and note the files that this reads."""
        quoted = {name: folded(identifier(name, self.engine.dialect)) for name in derived}
        unquoted = [name for name in derived if quoted[name] not in folded(where)]
        check_where(self.engine, query, self.label, self.names, unquoted)
        if "from" in where.casefold():
            origin = self.check_files(self.engine.origin(query, self.label))
            self.origin = self.origin.including([origin])

    def with_own_types(self) -> Sql:
        """A query with every column under its name, as `where` would see it. Keys stay exact."""
        self._infer(self.names if self.rules else [])
        named = dict(self._cells)
        for name, verdict in self._verdicts.items():
            cell = named[name]
            is_key = verdict.long and (self._converter.example(cell, truth=False) or "").isdecimal()
            if verdict.refusal:
                self._tell(f"{verdict.refusal.split('. ')[0]}, so the query sees text.")
            elif verdict.doubt:
                self._tell(verdict.doubt)
            if verdict.spelling and not (verdict.refusal or verdict.is_amount or is_key):
                named[name] = cell.spelled(verdict.kind, verdict.spelling)
        return self.engine.render(
            "data/parsing/named", relation=self._relation, named=named.items()
        )

    def _plain_cell(self, name: str) -> Cell:
        storage = self.engine.storage(self._types[name])
        untyped = self.rules is not None and storage.kind == "text"
        expected = self._expected.get(folded(name))
        trained = expected.reading.declared_markers if expected else ()
        missing = (*self._file_markers(name), *self._declared.get(name, trained))
        return Cell(
            identifier(f"sqltree_c{self._names.places[name]}", self.engine.dialect),
            storage.kind,
            floating=storage.float_bits > 0,
            is_duration=storage.is_duration,
            trimmed=untyped or (storage.kind == "text" and bool(missing)),
            missing=missing,
        )

    def _file_markers(self, name: str) -> tuple[str, ...]:
        """Those that the user gave for this file, or else for the training file."""
        if self.rules and self.rules.missing is not None:
            return self.rules.missing
        expected = self._expected.get(folded(name))
        return expected.reading.file_markers if expected else ()

    def named_in(self, where: str) -> list[tuple[str, Cell]]:
        """The columns that a predicate may speak of, with their types."""
        names = named_in(where, self.names)
        self._infer(names if self.rules else [])  # in one scan
        return [(name, self.as_tested(name, where)) for name in names]

    def as_tested(self, name: str, where: str) -> Cell:
        """A predicate may speak of "36 months" as of text, or as of a number."""
        is_numeric = is_compared_with_number(where, name)
        self._infer([name] if self.rules or is_numeric else [])
        cell, verdict = self._cells[name], self._verdicts.get(name)
        is_parsed = is_numeric if verdict and verdict.is_amount else self.rules
        if verdict and verdict.spelling and is_parsed:
            self._announce(verdict)
            return cell.spelled(verdict.kind, verdict.spelling)
        return cell

    def _infer(self, names: Sequence[str]) -> None:
        """Find the kind that each column of free text holds."""
        self._verdicts |= self._speller.discover(
            [
                name
                for name in dict.fromkeys(names)
                if self._cells[name].kind == "text"
                and name not in self._verdicts
                and not self._types[name].startswith("ENUM")
            ]
        )

    def _announce(self, verdict: Verdict) -> None:
        if verdict.refusal:
            raise DataError(verdict.refusal)
        if verdict.doubt:
            self._tell(verdict.doubt)

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            notice(message)

    def _plan(self, wanted: Sequence[Column]) -> None:
        """Work out how to read each column, or refuse. Plans are kept, since some cost a scan."""
        columns = [column.unranked for column in wanted]
        names = [self.find(column.name) for column in columns]
        unknown = {
            name: column
            for name, column in zip(names, columns, strict=True)
            if self._cells[name].kind == "text" != column.kind
            and not self._is_known_to_hold(name, column)
        }
        known = {name: verdict for name, verdict in self._verdicts.items() if name not in unknown}
        verdicts = known | self._speller.confirm(unknown)
        cells = []
        for name, column in zip(names, columns, strict=True):
            cell = self._cells[name]
            if column.kind != "text" and name in verdicts:
                self._announce(verdicts[name])
                cell = cell.spelled(verdicts[name].kind, verdicts[name].spelling)
            cells.append(
                self._converter.converted(
                    replace(cell, wanted=column.kind), column, name, self._types[name]
                )
            )
        for column, cell in zip(wanted, self._converter.matched(wanted, cells), strict=True):
            # Holding the column keeps its id its own.
            self._plans[id(column)] = column, replace(cell, order=column.order)

    def _is_known_to_hold(self, name: str, column: Column) -> bool:
        verdict = self._verdicts.get(name)
        if not verdict or FAMILIES[verdict.kind] != FAMILIES[column.kind]:
            return False
        own = as_reading(verdict.spelling, ())
        return (own.unit, own.is_duration) == (column.reading.unit, column.reading.is_duration)

"""Where the table is in a file that a person saved: its delimiter, header and real rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from sqltree.core.cell_reader import PLAIN_NUMBER
from sqltree.core.columns import folded
from sqltree.core.errors import DataError, notice
from sqltree.core.figures import counted

Record = tuple[int, list[str]]  # the number of its last line, and its cells

TOTALS = ("total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "合计", "总计")
RECORDS_TO_JUDGE = 100
MOST_NOTES = 20

_DELIMITERS = ";\t|,"  # on a tie the comma loses, as it may be a decimal mark
_TITLE_BLOCK = 10
_ALIGNED_NUMBERS = re.compile(rf" *{PLAIN_NUMBER}  +[-+.\d]")
_SPARSE_LINE = re.compile(rf"[-+\d.,eE]+(\s+(qid|\d+):{PLAIN_NUMBER})+\s*(#.*)?")


def refuse_sparse(lines: Sequence[str], label: str) -> None:
    filled = [line.strip() for line in lines if " " in line.strip() and not line.startswith("#")]
    if (
        filled
        and all(map(_SPARSE_LINE.fullmatch, filled))
        and any(line.count(":") > 1 for line in filled)
        and re.match(r"[-+\d#]", lines[0])
    ):
        raise DataError(
            f"There is no feature to read in {label}, which is in LIBSVM's sparse format. Load it "
            "with sklearn.datasets.load_svmlight_file, and give the rows as a frame."
        )


def find_delimiter(lines: Sequence[str], expected: Sequence[str]) -> str:
    """The delimiter that gives the most lines one same number of fields."""

    def regularity(delimiter: str) -> tuple[int, bool]:
        records = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(record) for record in records if any(map(str.strip, record)))
        agreeing = max((n for width, n in widths.items() if width > 1), default=0)
        if widths[1] > max(agreeing, _TITLE_BLOCK):
            return 0, delimiter == ","  # one column, in which the odd cell holds the mark
        return agreeing, not agreeing and delimiter == ","

    best = max(_DELIMITERS, key=regularity)
    is_mixed = best == "\t" and all(map(_ALIGNED_NUMBERS.match, filter(str.strip, lines[1:])))
    return " " if (is_mixed or not regularity(best)[0]) and _is_spaced(lines, expected) else best


def with_plain_spaces(line: str) -> str:
    return line.replace("\t", " ").strip() + "\n"


def _is_spaced(lines: Sequence[str], expected: Sequence[str]) -> bool:
    """Whether spaces part the columns, rather than the words of a single one."""
    filled = [with_plain_spaces(line) for line in lines if line.strip() and line[0] != "#"]
    first, *others = list(csv.reader(filled, delimiter=" ", skipinitialspace=True)) or [[]]
    alike = [
        record
        for record in others
        if len(record) == len(first) and any(re.fullmatch(PLAIN_NUMBER, cell) for cell in record)
    ]
    is_regular = len(first) > 1 and len(alike) > len(others) / 2
    return is_regular and folded(filled[0]) not in map(folded, expected)


def count_title_records(records: Sequence[list[str]]) -> int:
    """How many records stand above the table: titles, notes and empty lines."""
    lengths = Counter(len(_without_empty_end(record)) for record in records if any(record))
    width = max(lengths, key=lambda length: (lengths[length], length), default=0)
    for place, record in enumerate(records):
        filled = sum(map(bool, record))
        if not filled:
            continue
        names_all_but_row_labels = not record[0] and filled == width - 1
        if filled >= width or names_all_but_row_labels:
            return place
        if (
            filled > width / 2
            and len(record) >= width - 1
            and not _is_set_off(records, place, width)
        ):
            return place
    return 0


def _is_set_off(records: Sequence[list[str]], place: int, width: int) -> bool:
    """Whether an empty line comes between a short record and the next full one."""
    for record in records[place + 1 : place + _TITLE_BLOCK]:
        if not any(record) or sum(map(bool, record)) >= width:
            return not any(record)
    return False


def _without_empty_end(record: list[str]) -> list[str]:
    end = len(record)
    while end and not record[end - 1]:
        end -= 1
    return record[:end]


def find_table(
    records: Iterable[Record], label: str, *, header: bool, find_titles: bool
) -> tuple[list[str], Iterator[list[str]]]:
    """The names of the columns and the rows under them, all of one width."""
    records = iter(records)
    head = list(islice(records, RECORDS_TO_JUDGE))
    cells = [record for _, record in head]
    start = next((place for place, record in enumerate(cells) if any(record)), None)
    if start is None:
        raise DataError(f"There is no table in {label}: it is empty.")
    if find_titles and (titles := count_title_records(cells)) > start:
        notice(
            f"Skipped the lines above line {head[titles][0]} of {label}, which look like a title. "
            "To choose the first line yourself, give the CSV option skip."
        )
        start = titles
    names = cells[start] if header else [f"column{place}" for place in range(len(cells[start]))]
    return names, _rows(
        _without_notes(chain(head[start + header :], records), len(names), label), names, label
    )


def _without_notes(records: Iterable[Record], width: int, label: str) -> Iterator[Record]:
    """Leaves out the sentences and totals that follow the table after an empty line."""
    held: list[Record] = []
    notes: list[Record] = []
    for line, record in records:
        if not any(record) and width > 1:
            held.append((line, record))
        elif held and len(notes) < MOST_NOTES and _is_note(record, width):
            held.append((line, record))
            notes.append((line, record))
        else:
            yield from (*held, (line, record))
            held, notes = [], []
    if not notes:
        yield from held
        return
    line, record = notes[0]
    notice(
        f"Skipped the lines of {label} from line {line:,} on, which look like notes below the "
        f"table: {next(filter(None, record))[:60]!r}."
    )


def _is_note(record: list[str], width: int) -> bool:
    first, *others = filter(None, record)
    words = first.casefold().split()
    is_sentence = len(words) > 1 and not others
    return any(map(str.isalpha, first)) and (
        len(record) != width or is_sentence or words[0].rstrip(":") in TOTALS or ": " in first
    )


def _rows(records: Iterable[Record], names: list[str], label: str) -> Iterator[list[str]]:
    width, least = len(names), len(_without_empty_end(names))
    held: list[list[str]] = []  # rows that are data only if more data follows
    empty_rows = headers = totals = 0
    for line, record in records:
        if not any(record):
            if width == 1 and record:
                yield from (*held, [""])
                held.clear()
            elif width == 1:
                held.append([""])  # in a single column, an empty line is a missing value
            else:
                empty_rows += len(record) > 1
            continue
        is_total = width > 1 and record[0].casefold() in TOTALS
        if len(record) != width:
            if (len(record) < least and not is_total) or any(record[width:]):
                raise DataError(
                    f"In {label}, line {line:,} has {counted(len(record), 'field', 'fields')}, "
                    f"{width:,} expected. Correct the line, or give the CSV option delimiter "
                    "or skip."
                )
            record = record[:width] + [""] * (width - len(record))
        if record == names and width > 1:
            headers += 1
            continue
        if held:
            yield from held
            held.clear()
        totals += is_total
        if is_total and totals == 1:
            held.append(record)
        else:
            yield record
    skipped = {"empty row": empty_rows, "repeated header": headers}
    for what, count in skipped.items():
        if count:
            notice(f"Skipped {counted(count, what, f'{what}s')} in {label}.")
    if held and width > 1:
        notice(f"Skipped the last row of {label}, {held[0][0]!r}, which looks like a total.")

"""The class list and the table of answers, as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from retrograph.graphs.errors import InputError, RefusedError, brief
from retrograph.graphs.sources.digraphs.builder import tidy
from retrograph.graphs.sources.files.decoding import decoded
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.text import spreadsheet_text

LARGEST = 50_000_000  # bytes
LONGEST_NAME, LONGEST_TITLE = 200, 20  # letters, and lines above a header
NAMES = re.compile(
    r"(?:(?:student|pupil|candidate|full|first|last|given|family|sur|user|display|matriculation)"
    r"s?|names?|id|number|no|e-?mail|address|login|nom|nome|nombre|naam|[\s_.#'])+",
    re.IGNORECASE,
)
HEADINGS = {
    "student": ("student", "students", "name", "studentname", "pupil", "candidate"),
    "question": ("question", "q", "questionnumber", "questionno", "exercise"),
    "value": ("value", "rootvalue", "values"),
    "move": ("move", "bestmove", "moves"),
    "cuts": ("cuts", "cut", "pruned", "arcscut", "cutarcs"),
}
COLUMNS = {heading: column for column, headings in HEADINGS.items() for heading in headings}
PARTS = "value", "move", "cuts"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
        if len(data) > LARGEST:
            raise RefusedError("It is over 50 MB. Check that it is the right file.")
        if data.startswith(b"PK\x03\x04"):
            raise InputError("It is a spreadsheet's own file. Save it as CSV.")
        return decoded(data).lstrip("\ufeff")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its name.") from None
    except InputError as error:
        raise type(error)(f"Cannot read {path}. {error}") from None


def name_key(name: str) -> str:
    """Return a name as it is compared. A spreadsheet may add a ', or drop a number's zeros."""
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())
    plain = plain.lstrip("' ")
    return plain.lstrip("0") if plain.isdecimal() else plain


def read_students(path: Path) -> list[str]:
    text = read_text(path)
    first = next(line for line in text.split("\n") if line.strip() and not _is_remark(line))
    delimiter = max("\t;,|", key=re.sub(r'"[^"]*"', "", first).count)
    is_single = delimiter not in re.sub(r'"[^"]*"', "", first)
    rows = _rows(path, text, "\t" if is_single else delimiter)
    headers = [n for n, (_, cells) in enumerate(rows[:LONGEST_TITLE]) if NAMES.fullmatch(cells[0])]
    header = rows[headers[0]][1] if headers else None
    rows = [row for row in rows[headers[0] + 1 if headers else 0 :] if row[1] != header]
    for line, cells in rows:
        if not cells[0]:
            raise InputError(f"{path}, line {line}: the first column has no name. Fill it in.")
    if rows and not header:
        note(f"{path} has no header such as 'name', so {brief(rows[0][1][0], 40)} is a student.")
    return checked_students([cells[0] for _, cells in rows], f"{path}")


def checked_students(names: Iterable[object], source: str = "The class") -> list[str]:
    students: dict[str, str] = {}
    for name in (" ".join(str(name).split()) for name in names):
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(
                f"{source} has the name {brief(name, 40)}. Give 1 to {LONGEST_NAME} letters."
            )
        if name_key(name) in students:
            raise InputError(
                f"{source} has {brief(name, 40)} twice. Put something that tells students apart "
                "in the first column, such as a full name or a number."
            )
        students[name_key(name)] = name
    if not students:
        raise InputError(f"{source} has no students. Give a name on each line.")
    return list(students.values())


def read_answers(path: Path) -> list[Row]:
    text = read_text(path)
    for start, line in enumerate(text.split("\n", LONGEST_TITLE)[:LONGEST_TITLE], 1):
        for delimiter in ",;\t|":
            header = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            columns = [COLUMNS.get(re.sub(r"[\W_]", "", cell.lower())) for cell in header]
            if {"student", "question"} <= set(columns) and not set(columns).isdisjoint(PARTS):
                rows = (row for row in _rows(path, text, delimiter) if row[0] > start)
                repeat = list(map(tidy, header))
                return [_row(path, columns, *row) for row in rows if row[1] != repeat]
    raise InputError(
        f"{path} has no header that names student, question, and any of value, move and cuts. "
        "Fill in the table that came with the key."
    )


def table_text(rows: Iterable[Sequence[object]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows([spreadsheet_text(str(cell)) for cell in row] for row in rows)
    text = file.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # without which Excel garbles the names


def _row(path: Path, columns: list[str | None], line: int, cells: list[str]) -> Row:
    if any(cells[len(columns) :]):
        if columns[-1] != "cuts":
            raise InputError(f"{path}, line {line}: there are more cells than columns. Add quotes.")
        cells[len(columns) - 1 :] = [", ".join(filter(None, cells[len(columns) - 1 :]))]
    found: dict[str, str] = {}
    for column, cell in zip(columns, cells, strict=False):
        if column and cell and found.setdefault(column, cell) != cell:
            raise InputError(f"{path}, line {line}: two columns give the {column}. Keep one.")
    return Row(line, found)


def _rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Return each row that has anything in it, with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=False)
    rows, line = [], 1
    try:
        for row in reader:
            cells = list(map(tidy, row))
            if row and "\n" in row[0].strip():
                raise csv.Error
            if any(cells) and not _is_remark(row[0]):
                rows.append((line, cells))
            line = reader.line_num + 1
        if reader.line_num and rows and rows[-1][1][-1].count("\n") > 1 and text.count('"') % 2:
            line = rows[-1][0]
            raise csv.Error
    except csv.Error:
        raise InputError(
            f"{path}, line {line}: a cell runs on. Close its quotation mark."
        ) from None
    return rows


def _is_remark(text: str) -> bool:
    return text.startswith(("# ", "sep="))

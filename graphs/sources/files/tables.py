"""A game as a table with a move in each row, as spreadsheets save it."""

import csv
import difflib
import io
import re
from itertools import islice

from ...errors import InputError, brief
from ...game import Game
from .builder import Builder, tidy

COLUMNS = {name: name for name in ("from", "to", "move", "turn", "result")}
COLUMNS |= {"source": "from", "target": "to"}
LONGEST_TITLE = 100  # lines above the header


def read(text: str) -> Game:
    lines = io.StringIO(text)
    header_line, delimiter, header = _find_header(lines)
    places = _places(header, header_line)
    builder = Builder()
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    builder.line = header_line + 1
    try:
        for row in rows:
            cells = [tidy(cell) for cell in row]
            if any(cells) and cells != header:
                _read_row(builder, cells, len(header), places, delimiter)
            builder.line = header_line + rows.line_num + 1
    except csv.Error:
        raise builder.error("A cell runs on and on. Close its quotation mark.") from None
    if not builder.graph:
        raise InputError("There is no row under the header. Add one for each move.")
    return builder.game()


def _find_header(lines: io.StringIO) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, LONGEST_TITLE), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if {"from", "to"} <= {COLUMNS.get(tidy(cell).lower()) for cell in cells}:
                return number, delimiter, [tidy(cell) for cell in cells]
    raise InputError(
        "There is no header. Name the columns from and to, and any of move, turn and result."
    )


def _places(header: list[str], line: int) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(header):
        if (column := COLUMNS.get(name.lower())) and places.setdefault(column, place) != place:
            raise InputError(f"line {line}: Two columns say {column!r}. Keep one.")
    absent = [column for column in ("move", "turn", "result") if column not in places]
    for name in header:
        # Other columns are ignored, but ignoring a misspelt one would change the game unseen.
        words = re.findall(r"\w+", name.lower()) if name.lower() not in COLUMNS else []
        if words and (meant := difflib.get_close_matches(words[0], absent, cutoff=0.75)):
            raise InputError(f"line {line}: Is {brief(name)} the column {meant[0]!r}? Rename it.")
    return places


def _read_row(
    builder: Builder, cells: list[str], width: int, places: dict[str, int], delimiter: str
) -> None:
    row = {column: cells[place] if place < len(cells) else "" for column, place in places.items()}
    source, target, result = row["from"], row["to"], row.get("result", "")
    if any("\n" in cell for cell in row.values()):
        raise builder.error("A cell runs over several lines. Close its quotation mark.")
    if not source or not target:
        if cells[0].startswith("#"):
            return
        raise builder.error(f"A move needs from and to, but this is {brief(cells, 60)}.")
    if any(cells[width:]):
        raise builder.error(
            f"There are more cells than columns. Put quotes around a cell with {delimiter!r} in it."
        )
    if delimiter == ";" and re.fullmatch(r"\D?[1-9]\d{0,2}\.\d{3}", result):
        raise builder.error(f"{result} could be thousands or decimals. Write no point.")
    builder.state(source, {"turn": row.get("turn")})
    builder.move(source, target, {"move": row.get("move")})
    if result:
        # Semicolons come with decimal commas.
        builder.state(target, {"result": result.replace(",", ".") if delimiter == ";" else result})

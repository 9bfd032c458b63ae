"""A sweep's table on disk, and the journal beside it that lets a sweep go on after a crash."""

import csv
import hashlib
import io
import json
import os
from collections.abc import Sequence
from pathlib import Path

from retrograph.graphs.errors import InputError, RetrographError, import_extra, option
from retrograph.graphs.support.output import PathLike, check_output, write_file
from retrograph.graphs.support.text import spreadsheet_text
from retrograph.graphs.support.types import Fields
from retrograph.loading.parameters import parameter_text
from retrograph.sweeps.variants import Outcome

SUFFIXES = (".csv", ".jsonl", ".parquet")
JOURNAL_VERSION = 1
NESTED = "search", "bounds", "distances", "hardest", "exits"  # the figures that are lists
Row = Fields


class ResultsFile:
    """The journal has a JSON object on each line: its version, then outcomes and tables written."""

    def __init__(self, path: PathLike, overwrite: bool) -> None:
        self.path, self.suffix = Path(path), check_output(path, SUFFIXES)
        if self.suffix == ".parquet":
            import_extra("pyarrow.parquet", "parquet")
        self.journal = self.path.with_name(f"{self.path.name}.journal")
        entries = self._entries(overwrite)
        self.outcomes = {
            entry["key"]: Outcome(entry["figures"], entry["error"])
            for entry in entries
            if "key" in entry
        }
        own = {entry.get("table") for entry in entries}
        if self.path.exists() and not overwrite and _digest(self.path.read_bytes()) not in own:
            raise InputError(
                f"{path} is not as a sweep left it. "
                f"Choose another name, or {option('overwrite', True)}."
            )
        self._begun = bool(entries)

    def record(self, key: str, outcome: Outcome) -> None:
        self._append({"key": key, "figures": outcome.figures, "error": outcome.error})

    def write(self, rows: Sequence[Row]) -> None:
        content = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}[self.suffix](rows)
        self._append({"table": _digest(content)})  # first, so that the table is never disowned
        write_file(self.path, content)

    def _entries(self, overwrite: bool) -> list[Fields]:
        lines = self.journal.read_bytes().splitlines() if self.journal.is_file() else []
        entries = []
        for line in lines:
            try:
                entries.append(dict(json.loads(line)))
            except (ValueError, TypeError):  # a line that a kill cut short
                continue
        if entries[:1] == [{"retrograph_sweep": JOURNAL_VERSION}]:
            return entries
        if lines and not overwrite:
            raise InputError(
                f"{self.journal} is not a journal that this release reads. "
                f"Choose another name, or {option('overwrite', True)}."
            )
        return []

    def _append(self, entry: Fields) -> None:
        if not self._begun:
            write_file(self.journal, json.dumps({"retrograph_sweep": JOURNAL_VERSION}))
            self._begun = True
        try:
            with self.journal.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(entry))  # a new line, whatever became of the last
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RetrographError(
                f"Cannot write {self.journal}: {error.strerror}. Mend that, and run this again."
            ) from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _flat(name: str, value: object) -> object:
    """Return a value as one cell: a list of moves with spaces, and anything nested as JSON."""
    if name in ("best_moves", "line", "winning_moves") and isinstance(value, list):
        return " ".join(value)
    if isinstance(value, dict) or (name in NESTED and isinstance(value, list)):
        return json.dumps(value, ensure_ascii=False)
    return value if isinstance(value, int | float | None) else parameter_text(value)


def _csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(map(spreadsheet_text, rows[0]))
    for row in rows:
        cells = (_flat(*item) for item in row.items())
        table.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().encode(errors="replace")


def json_row(row: Row) -> Row:
    """Return a row with what JSON cannot hold, such as infinity, as text."""

    def plain(value: object) -> object:
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            return parameter_text(value)
        return value

    return {name: plain(value) for name, value in row.items()}


def _json_lines(rows: Sequence[Row]) -> bytes:
    return "".join(f"{json.dumps(json_row(row))}\n" for row in rows).encode()


def _parquet(rows: Sequence[Row]) -> bytes:
    import pyarrow
    import pyarrow.parquet

    def column(name: str) -> object:
        cells = [_flat(name, row[name]) for row in rows]
        try:
            return pyarrow.array(cells)
        except (pyarrow.ArrowException, OverflowError):  # of mixed types, or too large
            return pyarrow.array([None if cell is None else parameter_text(cell) for cell in cells])

    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({name: column(name) for name in rows[0]}), content)
    return content.getvalue()

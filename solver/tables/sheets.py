"""A table that is made a batch of rows at a time, and its forms: CSV, Parquet and pandas."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...graphs.errors import InputError, brief, import_extra, option, suggest
from ...graphs.kernels.forks import forked_map
from ...graphs.support.output import PathLike, atomic_path
from ...graphs.support.progress import report
from ...graphs.support.text import spreadsheet_text
from ...graphs.support.types import Data
from ..export import TABLES, check_export

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
Types = dict[str, type]  # of a table's columns, in order
Columns = dict[str, list[Data]]  # in which None is an empty cell

COLUMNS = "state", "turn", "depth", "value", "outcome", "distance", "best_moves", "low", "high"
USERS_TEXT = "state", "best_moves", "winning_moves"  # the columns that hold it
MAY_BE_MISSING = "distance", "grundy"  # and are still whole numbers
SURROGATES = re.compile("[\ud800-\udfff]")  # which UTF-8 cannot hold


class Sheet(NamedTuple):
    types: Types
    batches: Sequence[Callable[[], Columns]]
    rows: int
    processes: int = 1  # that may make the batches

    def each(self, convert: Callable[[Columns], T]) -> Iterator[T]:
        def made(batch: Callable[[], Columns]) -> tuple[int, T]:
            columns = batch()
            return len(columns[next(iter(self.types))]), convert(
                {n: columns[n] for n in self.types}
            )

        done = 0
        with closing(forked_map(made, self.batches, self.processes)) as batches:  # type: ignore[type-var]
            for count, converted in batches:
                report("listing", done := done + count, self.rows)
                yield converted


def chosen(types: Types, columns: str | Iterable[str] | None) -> Types:
    """Return the columns that the option names, in its order."""
    if columns is None:
        return types
    if not isinstance(columns, Iterable):
        raise InputError(f"{option('columns')} takes names, such as state,value.")
    items = [columns] if isinstance(columns, str) else columns
    names = [name for item in items for name in str(item).replace(",", " ").split()]
    for name in names or [""]:
        if name not in types:
            raise InputError(f"There is no column {brief(name, 40)}. {suggest(name, types)}")
    return {name: types[name] for name in names}


def write_sheet(sheet: Sheet, path: PathLike) -> None:
    suffix = check_export(path, TABLES)
    with atomic_path(path) as draft:
        (_write_csv if suffix == ".csv" else _write_parquet)(sheet, draft)


def data_frame(sheet: Sheet) -> "pandas.DataFrame":
    pandas, whole = import_extra("pandas", "pandas"), Columns({name: [] for name in sheet.types})
    for columns in sheet.each(_encodable):
        for name, cells in columns.items():
            whole[name] += cells
    may_be_missing = [name for name in MAY_BE_MISSING if name in whole]
    may_be_missing += ["depth"] if None in whole.get("depth", ())[:1] else []
    return pandas.DataFrame(whole).astype(dict.fromkeys(may_be_missing, "Int64"))


def _encodable(columns: Columns) -> Columns:
    for name in columns.keys() & USERS_TEXT:
        if SURROGATES.search("".join(columns[name])):
            columns[name] = [SURROGATES.sub("\ufffd", text) for text in columns[name]]
    return columns


def _write_csv(sheet: Sheet, path: Path) -> None:
    def encoded(columns: Columns) -> bytes:
        for name in columns.keys() & USERS_TEXT:
            columns[name] = list(map(spreadsheet_text, columns[name]))
        csv.writer(text := io.StringIO()).writerows(zip(*columns.values(), strict=True))
        return text.getvalue().encode(errors="replace")

    with path.open("wb") as file:
        file.write(encoded({name: [name] for name in sheet.types}))
        file.writelines(sheet.each(encoded))


def _write_parquet(sheet: Sheet, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema((name, kinds[kind]) for name, kind in sheet.types.items())
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for columns in sheet.each(_encodable):
            writer.write_table(pyarrow.table(columns, schema))

"""Games from data files. No file is ever run."""

from importlib import import_module
from pathlib import Path

from ...errors import InputError, RefusedError
from ...game import Game

LARGEST_FILE = 500_000_000  # bytes
READERS = {
    ".csv": "tables",
    ".tsv": "tables",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
    ".json": "nested",
    ".txt": "nested",
    ".efg": "gambit",
}


def read_game(path: Path) -> Game:
    """Return the game in a file, whose suffix tells its format."""
    if path.suffix.lower() not in READERS:
        raise InputError(
            f"Cannot read {path}: a game file ends in .py, {', '.join(READERS)}, and a saved "
            "solution in .rgs. From a spreadsheet, save as CSV."
        )
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise RefusedError(
                f"{path} is over {LARGEST_FILE // 10**6} MB. Write the rules instead."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        return import_module(f"{__name__}.{READERS[path.suffix.lower()]}").read(_decoded(data))
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _decoded(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("This is not plain text. Save it as UTF-8.")
    if not text.strip():
        raise InputError("The file is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")

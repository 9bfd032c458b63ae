"""Games from data files. No file is ever run."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ...errors import InputError, RefusedError, TooLargeError
from ...game import Game
from ...support.memory import require_room_to_read
from ..digraphs.game import GraphGame
from ..texts import game_in_text
from .decoding import decoded

LARGEST_FILE = 500_000_000  # bytes
COPIES = 6  # of a file's size, while it is decoded
TEXTS = ".json", ".txt"
READERS = {  # each of these modules reads bytes as a `Diagram`
    ".csv": "tables",
    ".tsv": "tables",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
    ".efg": "gambit",
}


def read_game(path: Path, levels: Sequence[int] | None = None) -> Game:
    """Return the game in a file, whose suffix tells its format."""
    suffix = path.suffix.lower()
    if suffix not in (*READERS, *TEXTS):
        raise InputError(
            f"Cannot read {path}: a game file ends in .py, {', '.join([*READERS, *TEXTS])}, and a "
            "saved solution in .rgs. From a spreadsheet, save as CSV."
        )
    try:
        if suffix in TEXTS:
            return game_in_text(decoded(_content(path)), levels)
        reader = import_module(f"{__name__}.{READERS[suffix]}")
        return GraphGame(reader.read(_content(path)), levels)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except MemoryError:
        pass  # raising here would keep all that was read
    raise TooLargeError(f"{path} outgrew the memory available. Write the rules instead.")


def _content(path: Path) -> bytes:
    if (size := path.stat().st_size) > LARGEST_FILE:
        raise RefusedError(f"It is over {LARGEST_FILE // 10**6} MB. Write the rules instead.")
    require_room_to_read(size, COPIES)
    return path.read_bytes()

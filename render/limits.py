"""What a drawing can be saved as, and how large. Cheap to import, for the command line."""

from typing import Literal, TypeAlias, get_args

from ..graphs.errors import option

Format: TypeAlias = Literal["svg", "png", "pdf", "dot", "gv", "tex"]

FORMATS = get_args(Format)
PICTURES = tuple(f".{kind}" for kind in FORMATS)
SUFFIXES = (*PICTURES, ".html")
DECKS = (".pdf", ".tex")
PLOTS = (".svg", ".png", ".pdf")
MAX_NODES = 1000  # in a picture
PAGE_NODES = 300  # in the picture on a page, by default
POSITION_NODES = 30  # in the picture of a position, unless a depth is chosen
GRID_CELLS = 10_000
MAX_PAGE_STATES = 200_000


def view_options() -> str:
    """Return the options that make a picture smaller, for an error to name."""
    return f"the options {option('at')}, {option('depth')} or {option('best')}"

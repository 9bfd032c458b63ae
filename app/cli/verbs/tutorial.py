"""`retrograph tutorial`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import retrograph as rg


def command(
    output: Annotated[
        Path, Option("-o", "--output", metavar="PATH", help="An .html file, or a folder.")
    ],
) -> None:
    """Write six course problems, worked, as one document to hand out."""
    page = rg.write_tutorial(output)
    print(
        f"Wrote {page}." if page == output else f"Wrote {page} and its figures, and tutorial.html."
    )

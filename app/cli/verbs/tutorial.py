"""`retrograph tutorial`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import retrograph as rg


def command(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
) -> None:
    """Write five course problems, worked, as a Markdown page with figures."""
    print(f"Wrote {rg.write_tutorial(output)} and its figures.")

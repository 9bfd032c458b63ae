"""`retrograph tutorial`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from retrograph.teaching.tutorial import write_tutorial


def command(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
) -> None:
    """Write five course problems, worked, as a Markdown page with figures."""
    print(f"Wrote {write_tutorial(output)} and its figures.")

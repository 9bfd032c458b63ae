"""The arguments and options that several verbs share, and opening the GAME that they name."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from retrograph.graphs.errors import InputError
from retrograph.graphs.game import Game
from retrograph.loading import construct, find_class, load_game
from retrograph.parameters import convert_all, split_assignments
from retrograph.solver.solution import Solution

GameSpec = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="A built-in's name, file.py[:Class], a game file, a tree or a saved solution.",
    ),
]
Assignments = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="The game's parameters.")
]
RulesFile = Annotated[
    str | None, Option("--rules", metavar="FILE.py", help="The rules of a saved solution.")
]
Symmetry = Annotated[bool, Option("--symmetry", help="Treat symmetric states as one.")]
MaxStates = Annotated[
    int | None, Option(help="Stop past this many states. By default, before memory runs out.")
]
Engine = Annotated[str, Option(help="auto, python or compiled.")]
Threads = Annotated[int | None, Option(help="By default, one for each core.")]
At = Annotated[str | None, Option(metavar="LABEL", help="Answer for this state.")]
After = Annotated[
    str | None, Option(metavar="MOVES", help="Answer after these moves, separated by spaces.")
]
Outputs = Annotated[
    list[Path] | None,
    Option("-o", "--output", metavar="FILE", help="Write a file, by its suffix. Repeatable."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def open_game(
    spec: str, assignments: list[str] | None, rules: str | None = None
) -> Game | Solution:
    """Return the game or the saved solution that a command line names.

    `solve` returns a solution as it is, and `as_game` gives the rules of either.
    """
    pairs = split_assignments(assignments or ())
    texts = dict(pairs)
    if len(texts) < len(pairs):
        raise InputError("A parameter is given twice. To try several values, use sweep.")
    if rules:
        raise InputError("--rules goes with a saved solution. Name a rules file as the GAME.")
    if maker := find_class(spec):
        return construct(maker, spec, convert_all(maker, texts))
    return load_game(spec, **convert_all(None, texts))


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, allow_nan=False))


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Print indented columns of plain text. It starts quicker than a `rich` table."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())

"""The arguments and options that several verbs share, and opening the GAME that they name."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from retrograph.cli import JSON_OUTPUT
from retrograph.graphs.errors import InputError, require_choice
from retrograph.graphs.game import Game
from retrograph.graphs.support.output import check_output, make_folder
from retrograph.graphs.support.progress import report
from retrograph.loading import construct, find_class, is_saved_solution, load_game, load_solution
from retrograph.parameters import alternatives, convert_all, split_assignments
from retrograph.render.limits import FORMATS
from retrograph.render.themes import THEMES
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


Blank = Annotated[bool, Option("--blank", help="Hide the answers, and keep the layout.")]
ThemeName = Annotated[str, Option("--theme", help="light, dark or print.")]
Frames = Annotated[
    Path | None, Option(metavar="DIR", help="Write a picture for each step, all in one layout.")
]
Format = Annotated[str, Option("--format", help="Of a folder's pictures: svg, png, pdf or tex.")]
Names = Annotated[bool, Option("--names", help="Letter the nodes A, B, C… level by level.")]
Order = Annotated[str, Option(help="Search the moves from the left or the right.")]
Fail = Annotated[str, Option(help="soft, or hard: each node clamps its value to its window.")]
Ties = Annotated[str, Option(help="prune, or keep: no cut on equality.")]
RootWindow = Annotated[str, Option(help="shared, or fresh: a full window for each root move.")]
SearchDepths = Annotated[
    str | None, Option(metavar="A..B", help="Grade depth-limited search at these depths.")
]
Seed = Annotated[int, Option(help="Of the random choices.")]


def check_outputs(
    outputs: list[Path] | None,
    suffixes: Collection[str],
    theme: str,
    frames: Path | None = None,
    kind: str = "svg",
) -> dict[Path, str]:
    """Return each output with its suffix, once all prove writable. Call it before the work."""
    require_choice("theme", theme, list(THEMES))
    require_choice("format", kind, FORMATS)
    checked = {path: check_output(path, suffixes) for path in outputs or ()}
    if frames:
        make_folder(frames)
    return checked


def save_drawing(
    drawing: Any, paths: Iterable[Path], frames: Path | None = None, kind: str = "svg"
) -> None:
    report("drawing", 0)
    for path in paths:
        drawing.save(path)
    if frames:
        drawing.save_frames(frames, kind)


def read_depths(text: str | None) -> list[int]:
    return alternatives("search-depths", text, int) if text else []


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
    if is_saved_solution(spec):
        if texts:
            raise InputError(f"{spec} supplies the parameters, so leave out {', '.join(texts)}.")
        return load_solution(spec, rules)
    if rules:
        raise InputError("--rules goes with a saved solution. Name a rules file as the GAME.")
    if maker := find_class(spec):
        return construct(maker, spec, convert_all(maker, texts))
    return load_game(spec, **convert_all(None, texts))


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, allow_nan=False), file=JSON_OUTPUT.get())


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Print indented columns of plain text. It starts quicker than a `rich` table."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def shortened(words: Sequence[str], most: int = 40) -> str:
    return " ".join(words[:most]) + " …" * (len(words) > most)

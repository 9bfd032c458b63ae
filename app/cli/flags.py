"""The arguments and options that several verbs share."""

import re
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from retrograph.graphs.expansion import expand
from retrograph.graphs.support.text import read_number
from retrograph.loading.parameters import alternatives
from retrograph.render import limits, style, themes
from retrograph.solver.search import options


def choice(choices: object, words: str, *flag: str) -> Any:
    """Return an option for a `Literal`. The library checks its value, and words the error."""
    return Option(*flag, parser=str, metavar="|".join(get_args(choices)), help=words)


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
Engine = Annotated[expand.Engine, choice(expand.Engine, "Interpret the rules, or compile them.")]
Threads = Annotated[int | None, Option(help="By default, one for each core.")]
WorkDir = Annotated[
    str | None, Option(metavar="DIR", help="Solve from disk in this folder, past memory.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Tolerance = Annotated[
    float, Option(help="With chance, the widest gap between bounds, as a share of the payoffs.")
]
At = Annotated[str | None, Option(metavar="LABEL", help="Answer for this state.")]
After = Annotated[
    list[str] | None,
    Option(
        metavar="MOVES", help="Answer after these moves, such as '4 0' or '2,3 0,1'. Repeatable."
    ),
]
Outputs = Annotated[
    list[Path] | None,
    Option("-o", "--output", metavar="FILE", help="Write a file, by its suffix. Repeatable."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


Depth = Annotated[int | None, Option(help="Draw only this many plies.")]
Grid = Annotated[bool, Option("--grid", help="Draw states that are pairs of integers as a table.")]
Labels = Annotated[bool, Option("--names", help="Draw each state's label with its board.")]
Blank = Annotated[bool, Option("--blank", help="Hide the answers, and keep the layout.")]
ThemeName = Annotated[themes.ThemeName, choice(themes.ThemeName, "The colours.", "--theme")]
Fit = Annotated[
    str | None,
    Option(metavar="SPACE", help="Lay a picture out for a slide, page, column or 120x60mm."),
]
Direction = Annotated[style.Direction | None, choice(style.Direction, "Which way play runs.")]
Title = Annotated[str | None, Option(metavar="TEXT", help="A picture's heading.")]
Hide = Annotated[
    list[str] | None,
    Option(metavar="PARTS", help=f"Leave out any of {', '.join(style.HIDEABLE)}; use commas."),
]
Colours = Annotated[
    str | None,
    Option("--colours", "--colors", metavar="A,B", help="The players', such as red,#0072b2."),
]
Frames = Annotated[
    Path | None, Option(metavar="DIR", help="Write a picture for each step, all in one layout.")
]
Deck = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write all the steps as one .pdf, or as Beamer's .tex."),
]
Highlight = Annotated[
    list[str] | None, Option(metavar="LABEL", help="Mark this in the picture. Repeatable.")
]
Annotate = Annotated[
    list[str] | None, Option(metavar="LABEL=TEXT", help="Write a note beside it. Repeatable.")
]
Format = Annotated[limits.Format, choice(limits.Format, "Of a folder's pictures.", "--format")]
Names = Annotated[bool, Option("--names", help="Letter the nodes A, B, C… level by level.")]
Order = Annotated[options.Order, choice(options.Order, "The moves to try first.")]
Fail = Annotated[options.Fail, choice(options.Fail, "With hard, a node clamps its value.")]
Ties = Annotated[options.Ties, choice(options.Ties, "With keep, equality makes no cut.")]
RootWindow = Annotated[
    options.RootWindow, choice(options.RootWindow, "With fresh, each root move has a full window.")
]
SearchDepths = Annotated[
    str | None, Option(metavar="A..B", help="Grade depth-limited search at these depths.")
]
Sample = Annotated[int | None, Option(min=1, help="Grade the search on this many states.")]
PayoffRange = Annotated[
    str | None, Option(metavar="LOW,HIGH", help="The least and the most that a finished game pays.")
]
StrategySide = Annotated[
    str | None, Option(help="Whose strategy: first, second or a name. By default the winner's.")
]
Seed = Annotated[int, Option(help="Of the random choices.")]
Show = Annotated[
    str, Option(metavar="FIGURES", show_default=False, help="What to plot, such as value,random.")
]


def read_range(text: str | None) -> Any:
    """What is not two numbers is left as it is, for the library to refuse."""
    ends = tuple(map(read_number, re.split(r",|\.\.", text or "")))
    return text if None in ends else ends


def read_depths(text: str | None) -> list[int]:
    return alternatives("--search-depths", text, int) if text else []

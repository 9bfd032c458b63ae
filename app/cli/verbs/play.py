"""`retrograph play`."""

import sys
from random import Random
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.match import Match
from retrograph.cli.opening import chosen_state, open_game
from retrograph.cli.opponents import Opponent, Perfect, Searching
from retrograph.graphs.errors import require_count, require_seconds
from retrograph.graphs.rules import Rules
from retrograph.solver.methods import TOLERANCE


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    side: Annotated[str, Option(help="Yours: first, second, or a player's name.")] = "first",
    at: flags.At = None,
    after: flags.After = None,
    depth: Annotated[
        int | None, Option(help="Play by searching this many plies, instead of solving.")
    ] = None,
    seconds: Annotated[float | None, Option(help="Play by searching this long a move.")] = None,
    seed: Annotated[
        int | None, Option(help="Of the dice. By default they differ each time.")
    ] = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    tolerance: flags.Tolerance = TOLERANCE,
    rules: flags.RulesFile = None,
) -> None:
    """Play against perfect play or a search, with hints and undo."""
    opened = open_game(game, assignments, rules)
    opponent: Opponent
    if depth is None and seconds is None:
        with rg.showing_progress():
            opened = rg.solve(
                opened,
                symmetry=symmetry,
                max_states=max_states,
                engine=engine,
                threads=threads,
                tolerance=tolerance,
            )
        opponent = Perfect(opened)
    else:
        require_count("--depth", 1 if depth is None else depth, 1)
        require_seconds(seconds)
        opponent = Searching(Rules(rg.load_game(opened)), depth, seconds, symmetry)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    state = chosen_state(opened, at, after)
    Match(Rules(rg.load_game(opened)), state, side, opponent, Random(seed)).play()

"""`retrograph puzzles`."""

from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_json, print_table
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.text import counted
from retrograph.render.limits import PICTURES

SHOWN = 24  # puzzles, unless --count or --json asks for more


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    win_in: Annotated[
        int | None, Option(min=1, help="Plies to the win. By default the most there are.")
    ] = None,
    count: Annotated[
        int | None, Option(min=1, help=f"By default {SHOWN}, or with --json all.")
    ] = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    rules: flags.RulesFile = None,
    outputs: flags.Outputs = None,
    blank: flags.Blank = False,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    as_json: flags.AsJson = False,
) -> None:
    """List and draw the states that are won in exactly so many plies, by a single move.

    In a game for one player, they are all those whose shortest solution is that long.
    """
    look = picture_options(blank, theme, fit, direction, title, hide, colours)
    pictures = check_outputs(outputs, [game, rules], PICTURES)
    opened = open_game(game, assignments, rules)
    with rg.showing_progress():
        found = rg.puzzles(
            opened,
            win_in,
            count=count if count or as_json else SHOWN,
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
        )
        if found:
            save_drawing(lambda: rg.draw(found[: count or SHOWN], **look), pictures)
        elif pictures:
            note("There is no puzzle, so nothing is drawn.")
    rows, total = [(puzzle.label, puzzle.line_labels) for puzzle in found], found.total
    if as_json:
        listed = [{"state": state, "move": line[0], "line": line} for state, line in rows]
        print_json({"win_in": found.win_in, "count": total, "puzzles": listed})
        return
    more = f" The first {len(found)}; --count shows more:" if total > len(found) else ""
    task = f"won in {counted(found.win_in, 'ply', 'plies')} by a single move"
    if len(rg.load_game(opened).players) == 1:
        task = f"solved in {counted(found.win_in, 'move')}" if total or win_in else "left to solve"
    print(f"{counted(total, 'state')} {task}.{more}")
    print_table(
        (f"{number}.", state, " ".join(line)) for number, (state, line) in enumerate(rows, 1)
    )

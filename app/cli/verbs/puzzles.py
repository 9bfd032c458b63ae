"""`retrograph puzzles`."""

import logging
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags as shared
from retrograph.graphs.support.text import counted
from retrograph.render.limits import PICTURES
from retrograph.solver.analysis.puzzles import find_puzzles
from retrograph.solver.solution import solve
from retrograph.status import showing_progress

SHOWN = 24  # puzzles, unless --count or --json asks for more


def command(
    game: shared.GameSpec,
    win_in: Annotated[int, Option(min=1, help="Plies to the win.")],
    assignments: shared.Assignments = None,
    count: Annotated[
        int | None, Option(min=1, help=f"By default {SHOWN}, or with --json all.")
    ] = None,
    symmetry: shared.Symmetry = False,
    max_states: shared.MaxStates = None,
    engine: shared.Engine = "auto",
    threads: shared.Threads = None,
    rules: shared.RulesFile = None,
    outputs: shared.Outputs = None,
    blank: shared.Blank = False,
    theme: shared.ThemeName = "light",
    as_json: shared.AsJson = False,
) -> None:
    """List and draw the states that are won in exactly so many plies, by a single move."""
    pictures = shared.check_outputs(outputs, PICTURES, theme)
    opened = shared.open_game(game, assignments, rules)
    with showing_progress():
        solution = solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
        found, total = find_puzzles(solution, win_in, count if count or as_json else SHOWN)
        if pictures and found:
            shared.save_drawing(
                rg.draw(found[: count or SHOWN], blank=blank, theme=theme), pictures
            )
        elif pictures:
            logging.getLogger("retrograph").warning("There is no puzzle, so nothing is drawn.")
    names = solution._rules
    rows = [
        (names.label(puzzle.state), names.move_labels(puzzle.state, puzzle.line))
        for puzzle in found
    ]
    if as_json:
        listed = [{"state": state, "move": line[0], "line": line} for state, line in rows]
        shared.print_json({"win_in": win_in, "count": total, "puzzles": listed})
        return
    more = f" The first {len(found)}; --count shows more:" * (total > len(found))
    plies = counted(win_in, "ply", "plies")
    print(f"{counted(total, 'state')} won in {plies} by a single move.{more}")
    shared.print_table(
        (f"{number}.", state, " ".join(line)) for number, (state, line) in enumerate(rows, 1)
    )

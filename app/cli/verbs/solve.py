"""`retrograph solve`."""

from typing import Annotated, Any

from typer import Option

import retrograph as rg
from retrograph.cli import flags as shared
from retrograph.graphs.game import State, overrides
from retrograph.graphs.locate import locate
from retrograph.graphs.rules import Rules
from retrograph.graphs.sources.conversion import as_game
from retrograph.graphs.support.text import counted, number_text
from retrograph.render.limits import MAX_NODES, SUFFIXES
from retrograph.solver.export import SUFFIXES as EXPORT_SUFFIXES
from retrograph.solver.saved import SUFFIX as SAVED_SUFFIX
from retrograph.solver.solution import Solution, solve
from retrograph.solver.words import headline, verdict
from retrograph.status import showing_progress

DATA_SUFFIXES = (*EXPORT_SUFFIXES, SAVED_SUFFIX)


def command(
    game: shared.GameSpec,
    assignments: shared.Assignments = None,
    at: shared.At = None,
    after: shared.After = None,
    symmetry: shared.Symmetry = False,
    max_states: shared.MaxStates = None,
    engine: shared.Engine = "auto",
    threads: shared.Threads = None,
    rules: shared.RulesFile = None,
    verify: Annotated[bool, Option("--verify", help="Check every label afresh.")] = False,
    verify_all: Annotated[
        bool, Option("--verify-all", help="Verify, and ask the rules again about every state.")
    ] = False,
    outputs: shared.Outputs = None,
    depth: Annotated[int | None, Option(help="Draw only this many plies.")] = None,
    best: Annotated[bool, Option("--best", help="Draw only best play.")] = False,
    max_nodes: Annotated[int, Option(help="The most states in a picture.")] = MAX_NODES,
    blank: shared.Blank = False,
    theme: shared.ThemeName = "light",
    frames: shared.Frames = None,
    kind: shared.Format = "svg",
    as_json: shared.AsJson = False,
) -> None:
    """Solve a game exactly: who wins, how fast, and what each move is worth."""
    files = shared.check_outputs(outputs, (*SUFFIXES, *DATA_SUFFIXES), theme, frames, kind)
    pictures = [path for path, suffix in files.items() if suffix in SUFFIXES]
    opened = shared.open_game(game, assignments, rules)
    # A mistake is best found before solving, but some labels can only be sought afterwards.
    findable = at is None or overrides(as_game(opened), "parse")
    state = locate(as_game(opened), at, after) if findable else None
    chosen = at is not None or bool(after)
    if findable and not best and not isinstance(opened, Solution) and (pictures or frames):
        from retrograph.render.figures.view import View

        view = View(Rules(opened, symmetry), None, state if chosen else None, depth)
        only_pages = not frames and all(files[path] == ".html" for path in pictures)
        view.for_page() if only_pages else view.for_picture(max_nodes)  # refuses one too large
    with showing_progress():
        solution = solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
        state = locate(solution.game, at, after, solution)
        if verify := verify or verify_all:
            rg.verify(solution, rules="all" if verify_all else "sample")
        for path in files.keys() - pictures:
            solution.save(path) if files[path] == SAVED_SUFFIX else rg.export(solution, path)
        summary = solution.summary(state)
        if pictures or frames:
            looks: dict[str, Any] = {"blank": blank, "theme": theme, "max_nodes": max_nodes}
            drawing = rg.draw(
                solution, at=state if chosen else None, depth=depth, best=best, **looks
            )
            shared.save_drawing(drawing, pictures, frames, kind)
    if as_json:
        shared.print_json({**summary, "verified": True} if verify else summary)
        return
    _print_answer(solution, state, summary)
    if verify:
        print("Verified: every label follows from the moves.")


def _print_answer(solution: Solution, state: State, summary: dict) -> None:
    rules, position = solution._rules, solution[state]
    print(headline(rules, position.value, position.distance))
    if position.distance == 0:
        print(f"\nThe game is over at {summary['state']}.")
    else:
        print(f"\nMoves for {rules.players[position.turn]} at {summary['state']}:")
        shared.print_table(
            (
                rules.move_label(state, option.move),
                number_text(option.label[0], signed=True),
                verdict(rules, *option.label),
                "best" if option.best else "",
            )
            for option in position._ranked
        )
        repeats = " and so on" * (position.distance is None)
        print(f"Best play: {shared.shortened(summary['line'])}{repeats}")
    print(
        f"\n{counted(summary['states'], 'state')}{' up to symmetry' * rules.symmetry} "
        f"({summary['terminal']:,} finished) and {counted(summary['moves'], 'move')}. "
        f"For the mover: {summary['wins']:,} won, {summary['losses']:,} lost, "
        f"{summary['draws']:,} drawn."
    )

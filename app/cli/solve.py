"""`retrograph solve`."""

from typing import Annotated

from typer import Option

from retrograph.cli import shared
from retrograph.cli.status import showing_progress
from retrograph.graphs.expand import as_game
from retrograph.graphs.game import State, overrides
from retrograph.graphs.locate import locate
from retrograph.graphs.text import counted, number_text
from retrograph.solver.solution import Solution, solve
from retrograph.solver.words import verdict

LONGEST_LINE = 40  # moves of best play that are printed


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
    outputs: shared.Outputs = None,
    as_json: shared.AsJson = False,
) -> None:
    """Solve a game exactly: who wins, how fast, and what each move is worth."""
    opened = shared.open_game(game, assignments, rules)
    # A mistake is best found before solving, but some labels can only be sought afterwards.
    findable = at is None or overrides(as_game(opened), "parse")
    state = locate(as_game(opened), at, after) if findable else None
    with showing_progress():
        solution = solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
        if not findable:
            state = locate(solution.game, at, after, solution)
        summary = solution.summary(state)
        if verify:
            from retrograph.solver.verify import verify as check_labels

            check_labels(solution)
    if as_json:
        shared.print_json({**summary, "verified": True} if verify else summary)
        return
    _print_answer(solution, state, summary)
    if verify:
        print("Verified: every label follows from the moves.")


def _print_answer(solution: Solution, state: State, summary: dict) -> None:
    rules, position = solution._rules, solution[state]
    words = verdict(rules, position.value, position.distance)
    if position.distance:
        words += " ply" if position.distance == 1 else " plies"
    if position.value == 0 or (rules.relative and rules.players[0] == "mover"):
        words = words.capitalize()
    print(f"{words} (value {number_text(position.value, signed=True)}).")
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
        line = summary["line"]
        more = len(line) > LONGEST_LINE or position.distance is None
        print(f"Best play: {' '.join(line[:LONGEST_LINE])}{' …' * more}")
    print(
        f"\n{counted(summary['states'], 'state')}{' up to symmetry' * rules.symmetry} "
        f"({summary['terminal']:,} finished) and {counted(summary['moves'], 'move')}. "
        f"For the mover: {summary['wins']:,} won, {summary['losses']:,} lost, "
        f"{summary['draws']:,} drawn."
    )

"""`retrograph grade`."""

from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.printing import print_json, print_table
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.text import counted, read_number, short_text
from retrograph.graphs.support.types import Fields
from retrograph.loading.rules_files import function_in
from retrograph.solver.methods import TOLERANCE
from retrograph.solver.position import labelling_of
from retrograph.solver.words import shortened

MOST_ROWS = 30


def command(
    game: flags.GameSpec,
    agent: Annotated[
        str, Option(metavar="FILE.py:NAME", help="A function from a state to a move.")
    ],
    assignments: flags.Assignments = None,
    sample: Annotated[
        int | None, Option(min=1, help="Ask it at this many states. By default up to 10,000.")
    ] = None,
    seed: flags.Seed = 0,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    tolerance: flags.Tolerance = TOLERANCE,
    rules: flags.RulesFile = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure a player of yours against perfect play, and find how to beat it."""
    opened = open_game(game, assignments, rules)
    player = function_in(agent)
    with rg.showing_progress():
        solution = rg.solve(
            opened,
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
            tolerance=tolerance,
        )
        marks = rg.grade(solution, player, sample=sample, seed=seed)
    if as_json:
        print_json(marks)
        return
    states = counted(marks["states"], "state")
    scope = f"a sample of {states}" if marks["sampled"] else f"all {states} where a player moves"
    print(f"It keeps the value at {_share(marks['keeps_value'])} of {scope}.")
    print(f"It plays a best move at {_share(marks['plays_best'])}.")
    if marks["random"]:
        print("It chooses at random, so these are averages, and the values below are estimates.")
    for fault in marks["faults"]:
        where = counted(fault["states"], "state")
        print(f"It fails at {where}. At {fault['state']} it {fault['fault']}.")
    _print_mistakes(marks["mistakes"])
    for side, name in (rg.MAX, "as_max"), (rg.MIN, "as_min"):
        if marks[name]:
            _print_side(labelling_of(solution).rules, side, marks[name], marks["random"])


def _share(share: float) -> str:
    """A share that is not whole is never rounded up to that."""
    return f"{min(share, 0.999) if share < 1 else 1:.1%}"


def _print_mistakes(rows: list[Fields]) -> None:
    if not rows:
        return
    print("\nMistakes")
    table = [("distance from the end", "states", "mistakes", "for example")]
    for row in rows[:MOST_ROWS]:
        examples = (
            f"at {one['state']} it plays {one['move']}"
            + "".join(f", not {move}" for move in one["best_moves"][:1])
            for one in row["examples"]
        )
        distance = "none" if row["distance"] is None else f"{row['distance']:,}"
        table.append(
            (distance, f"{row['states']:,}", f"{row['mistakes']:,.0f}", next(examples, ""))
        )
    print_table(table)
    if rows[MOST_ROWS:]:
        print(f"  and at {len(rows) - MOST_ROWS:,} greater distances, which --json lists")


def _print_side(rules: Rules, side: int, found: Fields, is_random: bool) -> None:
    """Values are told as the agent sees them."""
    found = found | {"value": round(float(found["value"]), 2)} if is_random else found
    value, perfect = (
        short_text((read_number(str(found[name])) or 0) * (-1 if side else 1) + 0, signed=True)
        for name in ("value", "perfect")
    )
    who = ("the first player", "the second player")[side] if rules.relative else rules.players[side]
    opening = "From the start" if rules.is_puzzle else f"As {who}, against the best reply,"
    limit = ("" if found["complete"] else "at most ") + ("about " if is_random else "")
    print(f"\n{opening} it gets {limit}{value}. Perfect play gets {perfect}.")
    if value != perfect:
        ending = " and so on for ever" if found["endless"] else ""
        ending = f" and then it {found['fault']}" if found["fault"] else ending
        print(f"  {shortened(found['line'], 200) or 'The game begins'}{ending}")

"""`retrograph prove`."""

import sys
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import chosen_side, chosen_state, open_game
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_assumed, print_json
from retrograph.cli.terminal import tame
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.failures import dispensable
from retrograph.render.limits import MAX_NODES, SUFFIXES
from retrograph.solver.export import TABLES, check_export
from retrograph.solver.proof.proof import proof_answer
from retrograph.solver.strategy import strategy_summary
from retrograph.solver.words import strategy_size


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    at: flags.At = None,
    after: flags.After = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    payoff_range: flags.PayoffRange = None,
    all_moves: Annotated[bool, Option("--all-moves", help="Also prove each legal move.")] = False,
    who_wins: Annotated[
        bool, Option("--who-wins", help="Prove only who wins, and not by how much.")
    ] = False,
    seconds: Annotated[float | None, Option(help="Stop after so long, with what is known.")] = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    rules: flags.RulesFile = None,
    verify: Annotated[bool, Option("--verify", help="Check the proof against the rules.")] = False,
    outputs: flags.Outputs = None,
    strategy: Annotated[
        bool, Option("--strategy", help="Work out the strategy, as -o does to draw or tabulate it.")
    ] = False,
    side: flags.StrategySide = None,
    depth: Annotated[int | None, Option(help="Draw only this many plies.")] = None,
    max_nodes: Annotated[
        int | None, Option(help=f"The most states in a picture, by default {MAX_NODES:,}.")
    ] = None,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    highlight: flags.Highlight = None,
    annotate: flags.Annotate = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find one state's exact value, expanding only what the proof needs."""
    look = picture_options(
        False, theme, fit, direction, title, hide, colours, highlight=highlight, annotate=annotate
    )
    files = check_outputs(outputs, [game, rules], (*SUFFIXES, *TABLES))
    tables = [path for path, suffix in files.items() if suffix in TABLES]
    for path in tables:
        check_export(path, TABLES)
    opened = rg.load_game(open_game(game, assignments, rules))
    state = chosen_state(opened, at, after)
    player = chosen_side(Rules(opened).examine(state)[0], opened, side) if side else None
    with rg.showing_progress():
        try:
            proof = rg.prove(
                opened,
                at=state,
                symmetry=symmetry,
                max_states=max_states,
                payoff_range=flags.read_range(payoff_range),
                all_moves=all_moves,
                who_wins=who_wins,
                seconds=seconds,
                engine=engine,
                threads=threads,
            )
        except KeyboardInterrupt as stop:
            print(*map(tame, getattr(stop, "__notes__", ())), file=sys.stderr)
            raise
        summary = proof.summary()
        if not as_json:  # first, since the rest may take long
            print(*proof_answer(proof), sep="\n")
        if verify:
            with dispensable():
                rg.verify(proof)
                summary["verified"] = True
        if strategy or side or files:
            with dispensable():
                plan = proof.strategy(player)
                summary["strategy"] = strategy_summary(plan)
                for path in tables:
                    with dispensable():
                        rg.export(plan, path)
                pictures = [path for path in files if path not in tables]
                look |= {"depth": depth, "max_nodes": max_nodes}
                save_drawing(lambda: rg.draw(plan, **look), pictures)
    if as_json:
        print_json(summary)
        return
    if "strategy" in summary:
        print(strategy_size(summary["strategy"]))
    print_assumed(opened)
    if "verified" in summary:
        print("Verified: the rules bear out the proof.")

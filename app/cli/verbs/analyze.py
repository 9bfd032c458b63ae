"""`retrograph analyze`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.printing import print_json, print_table
from retrograph.graphs.support.output import spare_inputs
from retrograph.graphs.support.text import counted, short_text
from retrograph.graphs.support.types import Fields
from retrograph.render.plots.canvas import check_plots
from retrograph.render.plots.measures import measures_named
from retrograph.solver.methods import TOLERANCE
from retrograph.solver.position import headline_of

Rows = list[tuple[str, ...]]
MOST_DISTANCES = 60  # rows of a puzzle's table, past which each has several


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    search_depths: flags.SearchDepths = None,
    sample: flags.Sample = None,
    seed: flags.Seed = 0,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    tolerance: flags.Tolerance = TOLERANCE,
    rules: flags.RulesFile = None,
    plots: Annotated[
        list[Path] | None,
        Option("-o", "--output", "--plot", metavar="FILE", help="Write a plot. Repeatable."),
    ] = None,
    show: flags.Show = "",
    theme: flags.ThemeName = "light",
    as_json: flags.AsJson = False,
) -> None:
    """Report a game's shape, balance and sharpness."""
    depths, opened = flags.read_depths(search_depths), open_game(game, assignments, rules)
    measures_named(show, depths, bool(check_plots(plots, theme)))  # finds a mistake before solving
    spare_inputs(plots or (), game, rules)
    with rg.showing_progress():
        solution = rg.solve(
            opened,
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
            tolerance=tolerance,
        )
        figures = rg.analyze(
            solution,
            search_depths=depths,
            sample=sample,
            seed=seed,
            plot=plots,
            show=show,
            theme=theme,
        )
    if as_json:
        print_json(figures)
        return
    _print_report(solution, figures)
    if figures.get("search"):
        _print_grades(figures)


def _print_report(solution: rg.Solution, figures: Fields) -> None:
    print(headline_of(solution))
    openings: Rows = [
        (
            solution.move_label(option.move),
            option.verdict,
            short_text(option.value, signed=True, digits=6),
        )
        for option in solution.options
    ]
    sections = {
        "Opening outcomes" if solution.turn == rg.CHANCE else "Opening moves": openings,
        "Shape": _shape(figures),
        "Balance": _balance(solution.game, figures),
        "Sharpness": _sharpness(figures),
    }
    if len(solution.game.players) == 1:
        sections |= {"Balance": [], "Sharpness": [], **_puzzle(figures)}
    for title, rows in sections.items():
        if rows:
            print(f"\n{title}")
            print_table(rows)


def _shape(figures: Fields) -> Rows:
    longest, cyclic = figures["longest_win"], counted(figures["cyclic_states"], "state")
    win = f"{counted(longest or 0, 'ply', 'plies')}, from {figures['longest_win_state']}"
    rows: Rows = [
        ("states", f"{figures['states']:,}, of which {figures['terminal']:,} are finished"),
        ("moves", f"{figures['moves']:,}, or {figures['branching'] or 0:.2f} an unfinished state"),
        ("greatest depth", f"{figures['max_depth']:,}"),
        ("cycles", f"{counted(figures['back_edges'], 'back-edge')}, {cyclic} on a cycle"),
        ("distinct games", _games(figures)),
    ]
    if "bounds" not in figures and "distances" not in figures:
        rows.append(("longest win", "none" if longest is None else win))
    return rows


def _puzzle(figures: Fields) -> dict[str, Rows]:
    difficulty: Rows = [("random play", f"solves it {figures['random_max']:.1%} of the time")]
    if not (counts := figures.get("distances")):
        return {"Difficulty": difficulty}
    width = -(-len(counts) // MOST_DISTANCES)
    spans = (range(len(counts))[first : first + width] for first in range(0, len(counts), width))
    table: Rows = [
        (
            " to ".join(dict.fromkeys(map(str, (one[0], one[-1])))),
            f"{sum(counts[n] for n in one):,}",
        )
        for one in spans
    ]
    hardest = f"{counted(counts[-1], 'state')} at {counted(len(counts) - 1, 'move')}"
    difficulty.insert(0, ("hardest", f"{hardest}, such as {figures['hardest'][0]}"))
    table.append(("never", f"{figures['states'] - figures['wins']:,}"))
    return {"Difficulty": difficulty, "Shortest solutions": [("moves", "states"), *table]}


def _games(figures: Fields) -> str:
    if figures["games"] is not None:
        return f"{figures['games']:,}"
    return (
        "no end of them, since play can loop" if figures["cyclic_states"] else "too many to count"
    )


def _balance(game: rg.Game, figures: Fields) -> Rows:
    if game.relative:
        first, second = "the first player", "the second player"
        won = f"{figures['wins']:,} by the mover, {figures['losses']:,} by the opponent"
    else:
        first, second = game.players[0], game.players[-1]
        won = f"{figures['max_wins']:,} by {first}, {figures['min_wins']:,} by {second}"
    chances = f"{figures['random_max']:.1%} {first}, {figures['random_min']:.1%} {second}"
    unsettled = f", {figures['unsettled']:,} unsettled" if figures.get("unsettled") else ""
    return [
        ("states led", f"{won}, {figures['draws']:,} even{unsettled}")
        if "bounds" in figures
        else ("states won", f"{won}, {figures['draws']:,} drawn"),
        ("random play", f"{chances}, {figures['random_draw']:.1%} drawn"),
    ]


def _sharpness(figures: Fields) -> Rows:
    mistakes, only = figures["mistake_share"] or 0, figures["only_move_share"] or 0
    return [
        ("mistakes", f"{mistakes:.1%} of moves throw away the value"),
        ("only moves", f"{only:.1%} of winning states have one winning move"),
    ]


def _print_grades(figures: Fields) -> None:
    states = counted(figures["search"][0]["states"], "unfinished state")
    scope = (
        f"a sample of {states}, with seed {figures['seed']}"
        if figures["sampled"]
        else f"all {states}"
    )
    print(f"\nDepth-limited search, on {scope}")
    rows = [("depth", "keeps the value", "minimax nodes", "alpha-beta nodes", "goes wrong at")]
    for row in figures["search"]:
        wrong = row["example"]
        example = (
            f"{wrong['state']}: plays {wrong['move']}, not {wrong['best_moves'][0]}"
            if wrong
            else ""
        )
        nodes = f"{row['minimax_nodes']:,.1f}", f"{row['alphabeta_nodes']:,.1f}"
        rows.append((str(row["depth"]), f"{row['keeps_value']:.1%}", *nodes, example))
    print_table(rows)

"""`retrograph analyze`."""

from typing import Annotated, Any

from typer import Option

from retrograph.cli import flags as shared
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.text import counted, number_text
from retrograph.render.plots import winners as plots
from retrograph.render.themes import THEMES
from retrograph.solver.analysis.figures import analyze
from retrograph.solver.solution import Solution, solve
from retrograph.solver.words import headline, verdict
from retrograph.status import showing_progress

Rows = list[tuple[str, ...]]


def command(
    game: shared.GameSpec,
    assignments: shared.Assignments = None,
    search_depths: shared.SearchDepths = None,
    sample: Annotated[
        int | None, Option(min=1, help="Grade the search on this many states.")
    ] = None,
    seed: shared.Seed = 0,
    symmetry: shared.Symmetry = False,
    max_states: shared.MaxStates = None,
    engine: shared.Engine = "auto",
    threads: shared.Threads = None,
    rules: shared.RulesFile = None,
    outputs: shared.Outputs = None,
    theme: shared.ThemeName = "light",
    as_json: shared.AsJson = False,
) -> None:
    """Report a game's shape, balance and sharpness."""
    charts = shared.check_outputs(outputs, plots.SUFFIXES, theme)
    if charts:
        plots.require_matplotlib()
    depths, opened = shared.read_depths(search_depths), shared.open_game(game, assignments, rules)
    with showing_progress():
        solution = solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
        figures = analyze(solution, search_depths=depths, sample=sample, seed=seed)
        for path in charts:
            plots.plot_solution(solution, path, THEMES[theme])
    if as_json:
        shared.print_json(figures)
        return
    _print_report(solution, figures)
    if figures.get("search"):
        _print_grades(figures)


def _print_report(solution: Solution, figures: dict[str, Any]) -> None:
    rules = solution._rules
    print(headline(rules, solution.value, solution.distance))
    openings: Rows = [
        (
            rules.move_label(solution.state, move),
            verdict(rules, *label),
            number_text(label[0], signed=True),
        )
        for move, _, label, _ in solution._ranked
    ]
    sections = {
        "Opening moves": openings,
        "Shape": _shape(figures),
        "Balance": _balance(rules, figures),
        "Sharpness": _sharpness(figures),
    }
    for title, rows in sections.items():
        if rows:
            print(f"\n{title}")
            shared.print_table(rows)


def _shape(figures: dict[str, Any]) -> Rows:
    longest, cyclic = figures["longest_win"], counted(figures["cyclic_states"], "state")
    win = f"{counted(longest or 0, 'ply', 'plies')}, from {figures['longest_win_state']}"
    return [
        ("states", f"{figures['states']:,}, of which {figures['terminal']:,} are finished"),
        ("moves", f"{figures['moves']:,}, or {figures['branching'] or 0:.2f} an unfinished state"),
        ("greatest depth", f"{figures['max_depth']:,}"),
        ("cycles", f"{counted(figures['back_edges'], 'back-edge')}, {cyclic} on a cycle"),
        ("longest win", "none" if longest is None else win),
    ]


def _balance(rules: Rules, figures: dict[str, Any]) -> Rows:
    if rules.relative:
        first, second = "the first player", "the second player"
        won = f"{figures['wins']:,} by the mover, {figures['losses']:,} by the opponent"
    else:
        first, second = rules.players
        won = f"{figures['max_wins']:,} by {first}, {figures['min_wins']:,} by {second}"
    chances = f"{figures['random_max']:.1%} {first}, {figures['random_min']:.1%} {second}"
    return [
        ("states won", f"{won}, {figures['draws']:,} drawn"),
        ("random play", f"{chances}, {figures['random_draw']:.1%} drawn"),
    ]


def _sharpness(figures: dict[str, Any]) -> Rows:
    mistakes, only = figures["mistake_share"] or 0, figures["only_move_share"] or 0
    return [
        ("mistakes", f"{mistakes:.1%} of moves throw away the value"),
        ("only moves", f"{only:.1%} of winning states have one winning move"),
    ]


def _print_grades(figures: dict[str, Any]) -> None:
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
    shared.print_table(rows)

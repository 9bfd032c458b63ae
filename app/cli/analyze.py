"""`retrograph analyze`."""

from typing import Annotated, Any

from typer import Option

from retrograph.cli import shared
from retrograph.cli.status import showing_progress
from retrograph.graphs.text import counted, number_text
from retrograph.render import plots
from retrograph.render.themes import THEMES
from retrograph.solver.analysis import analyze
from retrograph.solver.solution import Solution, solve
from retrograph.solver.words import headline, verdict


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
    first, second = ("the first player", "the second player") if rules.relative else rules.players
    won = (
        ("the mover", "wins", "the opponent", "losses")
        if rules.relative
        else (first, "max_wins", second, "min_wins")
    )
    longest = figures["longest_win"]
    sections = {
        "Opening moves": [
            (
                rules.move_label(solution.state, option.move),
                verdict(rules, *option.label),
                number_text(option.label[0], signed=True),
            )
            for option in solution._ranked
        ],
        "Shape": [
            ("states", f"{figures['states']:,}, of which {figures['terminal']:,} are finished"),
            (
                "moves",
                f"{figures['moves']:,}, or {figures['branching'] or 0:.2f} from an unfinished state",
            ),
            ("greatest depth", f"{figures['max_depth']:,}"),
            (
                "cycles",
                f"{counted(figures['back_edges'], 'back-edge')}, {counted(figures['cyclic_states'], 'state')} on a cycle",
            ),
            (
                "longest win",
                "none"
                if longest is None
                else f"{counted(longest, 'ply', 'plies')}, from {figures['longest_win_state']}",
            ),
        ],
        "Balance": [
            (
                "states won",
                f"{figures[won[1]]:,} by {won[0]}, {figures[won[3]]:,} by {won[2]}, {figures['draws']:,} drawn",
            ),
            (
                "random play",
                f"{figures['random_max']:.1%} {first}, {figures['random_min']:.1%} {second}, {figures['random_draw']:.1%} drawn",
            ),
        ],
        "Sharpness": [
            ("mistakes", f"{figures['mistake_share'] or 0:.1%} of moves throw away the value"),
            (
                "only moves",
                f"{figures['only_move_share'] or 0:.1%} of winning states have one winning move",
            ),
        ],
    }
    for title, rows in sections.items():
        if rows:
            print(f"\n{title}")
            shared.print_table(rows)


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

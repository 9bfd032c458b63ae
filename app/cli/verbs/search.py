"""`retrograph search`."""

from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import chosen_state, open_game
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_assumed, print_json, print_table
from retrograph.graphs.errors import naming_flags, require_choice
from retrograph.graphs.support.failures import dispensable
from retrograph.graphs.support.types import Fields
from retrograph.render import limits
from retrograph.solver.search.options import MAX_NODES, Loops, Prefer
from retrograph.solver.words import search_answer

MOST_EXPLAINED = 200_000  # nodes


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    algorithm: Annotated[str, Option(help="alphabeta or minimax.")] = "alphabeta",
    depth: Annotated[int | None, Option(help="Estimate after this many plies.")] = None,
    at: flags.At = None,
    after: flags.After = None,
    symmetry: Annotated[bool, Option("--symmetry", help="Drop symmetric moves.")] = False,
    loops: Annotated[Loops, flags.choice(Loops, "With mark, a repeat is a leaf.")] = "error",
    order: flags.Order = "left",
    fail: flags.Fail = "soft",
    ties: flags.Ties = "prune",
    root_window: flags.RootWindow = "shared",
    payoff_range: flags.PayoffRange = None,
    prefer: Annotated[
        Prefer, flags.choice(Prefer, "Among equal moves; quick hurries to win.")
    ] = "first",
    table: Annotated[bool, Option("--table", help="Use a transposition table.")] = False,
    table_size: Annotated[
        int | None, Option(min=1, metavar="N", help="Use one of N entries, not a million.")
    ] = None,
    deepen: Annotated[bool, Option("--deepen", help="Search to depth 1, then 2, and on.")] = False,
    seconds: Annotated[float | None, Option(help="Deepen for at most this long.")] = None,
    max_nodes: Annotated[
        int | None, Option(help=f"Stop past this many nodes, by default {MAX_NODES:,}.")
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Print a table of node, α, β, value and cut.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Tell each step, and why each cut is safe.")
    ] = False,
    names: flags.Names = False,
    rules: flags.RulesFile = None,
    outputs: flags.Outputs = None,
    max_drawn: Annotated[
        int | None, Option(help=f"The most nodes in a picture, by default {limits.MAX_NODES:,}.")
    ] = None,
    blank: flags.Blank = False,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    highlight: flags.Highlight = None,
    annotate: flags.Annotate = None,
    frames: flags.Frames = None,
    deck: flags.Deck = None,
    kind: flags.Format = "svg",
    as_json: flags.AsJson = False,
) -> None:
    """Search a game or a tree by alpha-beta or minimax."""
    algorithm = "minimax" if algorithm in ("expectimax", "expectiminimax") else algorithm
    require_choice("algorithm", algorithm, ("alphabeta", "minimax"))
    look = picture_options(
        blank, theme, fit, direction, title, hide, colours, highlight=highlight, annotate=annotate
    )
    pictures = check_outputs(outputs, [game, rules], limits.SUFFIXES, frames, kind, deck)
    opened = rg.load_game(open_game(game, assignments, rules))
    options: Fields = {"symmetry": symmetry, "loops": loops, "order": order}
    options |= {"at": chosen_state(opened, at, after), "prefer": prefer}
    options |= {"table": table_size or table, "deepen": deepen, "seconds": seconds}
    options["max_nodes"] = max_nodes
    with rg.showing_progress():
        if algorithm == "alphabeta":
            options["payoff_range"] = flags.read_range(payoff_range)
            search = rg.alphabeta(
                opened, depth, fail=fail, ties=ties, root_window=root_window, **options
            )
        elif (fail, ties, root_window, payoff_range) == ("soft", "prune", "shared", None):
            search = rg.minimax(opened, depth, **options)
        else:
            raise rg.InputError(
                "Minimax has no window. Leave out --fail, --ties, --root-window and --payoff-range."
            )
        if (explain or trace or names) and search.node_count > MOST_EXPLAINED:
            explain = trace = names = False
            with dispensable():
                raise rg.RefusedError(
                    f"Over {MOST_EXPLAINED:,} nodes are too many to name. Use --depth."
                )
        with naming_flags(max_nodes="--max-drawn"):
            look |= {"names": names, "max_nodes": max_drawn}
            save_drawing(lambda: rg.draw(search, **look), pictures, frames, kind, deck)
        # Listing the cuts takes a second search, in the interpreter, and few would be printed.
        has_cuts = as_json or algorithm == "minimax" or search.node_count <= MOST_EXPLAINED
        summary = search.summary(names=names, cuts=has_cuts)
    if as_json:
        summary |= {"steps": search.explain(names=names)} if explain else {}
        print_json(summary | {"trace": search.trace(names=names)} if trace else summary)
        return
    if explain:
        print(*search.explain(names=names, indent=True), "", sep="\n")
    if trace:
        _print_trace(search.trace(names=names))
    print(*search_answer(search.value, summary, prunes=algorithm == "alphabeta"), sep="\n")
    if not (has_cuts or seconds or "pruned" in summary):
        print("To list the cuts and the ties of so long a search, add --json.")
    print_assumed(opened)


def _print_trace(rows: list[Fields]) -> None:
    headings = [{"alpha": "α", "beta": "β"}.get(key, key) for key in rows[0]]
    cells = [[*map(str, (row | {"cut": ", ".join(row["cut"])}).values())] for row in rows]
    print_table([headings, *cells])
    print()

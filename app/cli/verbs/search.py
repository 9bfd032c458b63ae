"""`retrograph search`."""

from typing import Annotated, Any

from typer import Option

import retrograph as rg
from retrograph.cli import flags as shared
from retrograph.graphs.errors import InputError, RefusedError, naming_flags, require_choice
from retrograph.graphs.locate import locate
from retrograph.graphs.sources.conversion import as_game
from retrograph.graphs.support.text import counted, number_text
from retrograph.render import limits as formats
from retrograph.solver.search.search import MAX_NODES, Search, alphabeta, minimax
from retrograph.status import showing_progress

MOST_CUTS = 12  # that are printed without --json
MOST_EXPLAINED = 200_000  # nodes


def command(
    game: shared.GameSpec,
    assignments: shared.Assignments = None,
    algorithm: Annotated[str, Option(help="alphabeta or minimax.")] = "alphabeta",
    depth: Annotated[int | None, Option(help="Estimate after this many plies.")] = None,
    at: shared.At = None,
    after: shared.After = None,
    symmetry: Annotated[bool, Option("--symmetry", help="Drop symmetric moves.")] = False,
    loops: Annotated[str, Option(help="error, or mark: a repeat is a leaf.")] = "error",
    order: shared.Order = "left",
    fail: shared.Fail = "soft",
    ties: shared.Ties = "prune",
    root_window: shared.RootWindow = "shared",
    max_nodes: Annotated[int, Option(help="Stop past this many nodes.")] = MAX_NODES,
    explain: Annotated[
        bool, Option("--explain", help="Tell each step, and why each cut is safe.")
    ] = False,
    names: shared.Names = False,
    rules: shared.RulesFile = None,
    outputs: shared.Outputs = None,
    max_drawn: Annotated[int, Option(help="The most nodes in a picture.")] = formats.MAX_NODES,
    blank: shared.Blank = False,
    theme: shared.ThemeName = "light",
    frames: shared.Frames = None,
    kind: shared.Format = "svg",
    as_json: shared.AsJson = False,
) -> None:
    """Search a game or a tree by alpha-beta or minimax."""
    require_choice("algorithm", algorithm, ("alphabeta", "minimax"))
    pictures = shared.check_outputs(outputs, formats.SUFFIXES, theme, frames, kind)
    opened = as_game(shared.open_game(game, assignments, rules))
    options: dict[str, Any] = {"symmetry": symmetry, "loops": loops, "order": order}
    options |= {"at": locate(opened, at, after), "max_nodes": max_nodes}
    with showing_progress():
        if algorithm == "alphabeta":
            search = alphabeta(
                opened, depth, fail=fail, ties=ties, root_window=root_window, **options
            )
        elif (fail, ties, root_window) == ("soft", "prune", "shared"):
            search = minimax(opened, depth, **options)
        else:
            raise InputError("Minimax has no window. Leave out --fail, --ties and --root-window.")
        if (explain or names) and search.node_count > MOST_EXPLAINED:
            raise RefusedError(f"Over {MOST_EXPLAINED:,} nodes are too many to name. Use --depth.")
        if pictures or frames:
            with naming_flags(max_nodes="--max-drawn"):
                drawing = rg.draw(
                    search, names=names, blank=blank, theme=theme, max_nodes=max_drawn
                )
                shared.save_drawing(drawing, pictures, frames, kind)
        summary = search.summary()
    if names:
        summary["names"] = search._trace.lettered()
    if as_json:
        shared.print_json(summary | ({"steps": search.explain(names=names)} if explain else {}))
        return
    if explain:
        for step, sentence in zip(search._trace.steps, search.explain(names=names), strict=True):
            print("  " * min(step.visit.ply, 20) + sentence)
        print()
    _print_answer(search, summary, algorithm == "alphabeta")


def _print_answer(search: Search, summary: dict[str, Any], prunes: bool) -> None:
    print(f"Value {number_text(search.value)}.")
    letters = summary.get("names")
    if summary["line"]:
        print(f"Move: {summary['move']}{', to ' + letters['line'][1] if letters else ''}")
        line = letters["line"] if letters else summary["line"]
        print(f"Line: {shared.shortened(line)}")
        print(f"Target leaf: {line[-1] if letters else summary['target']}")
    visited = counted(search.node_count, "node"), counted(search.leaf_count, "leaf", "leaves")
    print("Visited {}, with {}.".format(*visited))
    if prunes:
        arcs = (
            letters["pruned"]
            if letters
            else [f"({' '.join(arc)})" for arc in summary["pruned"][: MOST_CUTS + 1]]
        )
        listed = f": {shared.shortened(arcs, MOST_CUTS)}" if arcs else "."
        print(f"Cut {counted(len(summary['pruned']), 'arc')}{listed}")

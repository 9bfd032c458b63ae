"""`retrograph exercise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from retrograph.cli import flags as shared
from retrograph.graphs.errors import InputError, require_choice
from retrograph.graphs.support.output import make_folder, write_file
from retrograph.graphs.support.progress import report
from retrograph.graphs.support.text import counted
from retrograph.parameters import alternatives
from retrograph.render.drawing import draw, rendered
from retrograph.solver.search.search import Search, alphabeta
from retrograph.solver.solution import Solution, solve
from retrograph.status import showing_progress
from retrograph.teaching.exercises import GraphMaker, TreeMaker, distinct_exercises

TREE_TASK = (
    "Search each tree by alpha-beta. Give each visited node its value, mark the arcs that are "
    "cut, and name MAX's move."
)
GRAPH_TASK = (
    "Players take turns to move along an arrow, starting at A, and whoever cannot move loses. "
    "Label each state as won, lost or drawn for its mover, and name the best first move."
)


def command(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    kind: Annotated[str, Option(help="tree, or graph: a small looping graph to label.")] = "tree",
    count: Annotated[int, Option(help="How many.")] = 10,
    seed: shared.Seed = 0,
    depth: Annotated[int, Option(help="Of a tree, in plies.")] = 3,
    branching: Annotated[str, Option(metavar="A..B", help="Moves at a node.")] = "2..3",
    cuts: Annotated[str | None, Option(metavar="A..B", help="Arcs that are cut.")] = None,
    deep_cut: Annotated[
        bool, Option("--deep-cut", help="Demand a cut by a distant ancestor.")
    ] = False,
    states: Annotated[str, Option(metavar="A..B", help="Of a graph.")] = "6..8",
    order: shared.Order = "left",
    fail: shared.Fail = "soft",
    ties: shared.Ties = "prune",
    root_window: shared.RootWindow = "shared",
    theme: shared.ThemeName = "light",
    file_format: shared.Format = "svg",
) -> None:
    """Write random exercises as question and answer figures, with a key."""
    require_choice("kind", kind, ("tree", "graph"))
    shared.check_outputs([], (), theme, kind=file_format)
    options: dict[str, Any] = {
        "order": order,
        "fail": fail,
        "ties": ties,
        "root_window": root_window,
    }
    answers: list[Any]
    with showing_progress():
        if kind == "tree":
            counts = alternatives("cuts", cuts, int) if cuts else None
            maker = TreeMaker(
                depth, alternatives("branching", branching, int), counts, deep_cut, options
            )
            trees = distinct_exercises(maker.attempts, count, seed)
            answers = [alphabeta(tree, **options) for tree in trees]
            key = _tree_key(trees, answers, options)
        elif cuts or deep_cut:
            raise InputError("A graph to label has no cuts. Leave out --cuts and --deep-cut.")
        else:
            graphs = GraphMaker(alternatives("states", states, int)).attempts
            answers = list(map(solve, distinct_exercises(graphs, count, seed)))
            key = _graph_key(answers)
        folder, sources = make_folder(output), {}
        for number, answer in enumerate(answers, 1):
            report("drawing", number, count, "exercises")
            for title in "question", "answer":
                drawing = draw(answer, names=True, blank=title == "question", theme=theme)
                sources[f"{title}-{number:0{max(len(str(count)), 2)}}.{file_format}"] = (
                    drawing.source
                )
        for name, picture in zip(
            sources, rendered(list(sources.values()), f".{file_format}"), strict=True
        ):
            write_file(folder / name, picture)
    write_file(folder / "key.md", key)
    print(f"{counted(count, 'exercise')} in {folder}, with the key in key.md.")


def _tree_key(trees: list[Any], searches: list[Search], options: dict[str, str]) -> str:
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    rows = []
    for tree, search in zip(trees, searches, strict=True):
        letters = search._trace.lettered()
        move = f"{search.move}, to {letters['line'][1]}"
        rows.append(
            (
                f"`{tree}`".replace(" ", ""),
                search.value,
                move,
                search.leaf_count,
                " ".join(letters["pruned"]),
            )
        )
    task = f"{TREE_TASK}\n\nFor the steps, run `retrograph search TREE --names --explain {flags}`."
    return _key(task, ("tree", "value", "move", "leaves visited", "arcs cut"), rows)


def _graph_key(solutions: list[Solution]) -> str:
    def labelled(solution: Solution, outcome: str) -> str:
        states = [solution[state] for state in sorted(solution)]
        return ", ".join(
            one.state + f" in {one.distance}" * (outcome != "draw")
            for one in states
            if one.outcome == outcome
        )

    rows = [
        (
            " ".join(map("{0[0]}→{0[1]}".format, sorted(solution.graph.edges))),
            solution.best_moves[0],
            *(labelled(solution, outcome) for outcome in ("win", "loss", "draw")),
        )
        for solution in solutions
    ]
    return _key(GRAPH_TASK, ("moves", "best first move", "won", "lost", "drawn"), rows)


def _key(task: str, header: tuple[str, ...], rows: list[Any]) -> str:
    lines: list[Any] = [("exercise", *header), ["---"] * (len(header) + 1)]
    lines += [(number, *row) for number, row in enumerate(rows, 1)]
    return f"# Answer key\n\n{task}\n\n" + "".join(
        f"| {' | '.join(map(str, line))} |\n" for line in lines
    )

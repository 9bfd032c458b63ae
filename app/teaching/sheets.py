"""`write_exercises`: a figure for each question and each answer, and the key."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from retrograph.graphs.errors import InputError, option, require_choice
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.output import PathLike, make_folder, write_file
from retrograph.graphs.support.progress import report
from retrograph.parameters import whole_numbers
from retrograph.render.drawing import draw, rendered
from retrograph.render.limits import FORMATS, Format
from retrograph.render.themes import THEMES, ThemeName
from retrograph.solver.search.options import Fail, Order, RootWindow, Ties
from retrograph.solver.search.search import Search, alphabeta
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve
from retrograph.teaching.exercises import GraphMaker, TreeMaker, distinct_exercises

Kind: TypeAlias = Literal["tree", "graph"]

TREE_TASK = (
    "Search each tree by alpha-beta. Give each visited node its value, mark the arcs that are "
    "cut, and name MAX's move."
)
GRAPH_TASK = (
    "Players take turns to move along an arrow, starting at A, and whoever cannot move loses. "
    "Label each state as won, lost or drawn for its mover, and name the best first move."
)


def write_exercises(
    folder: PathLike,
    *,
    kind: Kind = "tree",
    count: int = 10,
    seed: int = 0,
    depth: int = 3,
    branching: int | Iterable[int] = (2, 3),
    cuts: int | Iterable[int] | None = None,
    deep_cut: bool = False,
    states: int | Iterable[int] = (6, 7, 8),
    order: Order = "left",
    fail: Fail = "soft",
    ties: Ties = "prune",
    root_window: RootWindow = "shared",
    theme: ThemeName = "light",
    format: Format = "svg",
) -> Path:
    """Write random exercises, each as a question figure and an answer figure, with a key.

    They all differ, and each has a unique best move.

    Args:
        folder: It is created if need be.
        kind: A "tree" to search by alpha-beta, or a small looping "graph" to label.
        count: How many exercises.
        seed: One seed always gives the same files.
        depth: Of a tree, in plies.
        branching: The numbers of moves that a tree's node may have.
        cuts: The numbers of arcs that may be cut. By default, any.
        deep_cut: Demand a cut that is due to a distant ancestor.
        states: The numbers of states that a graph may have.
        order: As for `alphabeta`.
        fail: As for `alphabeta`.
        ties: As for `alphabeta`.
        root_window: As for `alphabeta`.
        theme: As for `draw`.
        format: The kind of file for the figures.

    Returns:
        The path of the key, `key.md`.

    Raises:
        InputError: Too few such exercises can be found, or the folder cannot be written.
        RefusedError: A tree could have over 256 leaves.
    """
    require_choice("kind", kind, get_args(Kind))
    require_choice("theme", theme, list(THEMES))
    require_choice("format", format, FORMATS)
    options: dict[str, Any] = {"order": order, "fail": fail, "ties": ties}
    options["root_window"] = root_window
    answers: list[Any]
    if kind == "tree":
        cut_counts = None if cuts is None else _numbers("cuts", cuts)
        maker = TreeMaker(depth, _numbers("branching", branching), cut_counts, deep_cut, options)
        trees = distinct_exercises(maker.attempts, count, seed)
        answers = [alphabeta(tree, **options) for tree in trees]
        key = _tree_key(trees, answers, options)
    elif cuts is not None or deep_cut:
        raise InputError(
            f"A graph to label has no cuts. Leave out {option('cuts')} and {option('deep_cut')}."
        )
    else:
        graphs = distinct_exercises(GraphMaker(_numbers("states", states)).attempts, count, seed)
        answers = list(map(solve, graphs))
        key = _graph_key(answers)

    folder, sources, digits = make_folder(folder), {}, max(len(str(count)), 2)
    for number, answer in enumerate(answers, 1):
        report("drawing", number, count, "exercises")
        for title in "question", "answer":
            drawing = draw(answer, names=True, blank=title == "question", theme=theme)
            sources[f"{title}-{number:0{digits}}.{format}"] = drawing.source
    for name, picture in zip(sources, rendered([*sources.values()], f".{format}"), strict=True):
        write_file(folder / name, picture)
    write_file(folder / "key.md", key)
    if others := sorted(
        path.name for path in folder.glob("question-*") if path.name not in sources
    ):
        note(
            f"{folder} also has earlier exercises, such as {others[0]}, which this key is not for."
        )
    return folder / "key.md"


def _numbers(keyword: str, given: int | Iterable[int]) -> list[int]:
    if not (numbers := whole_numbers(keyword, given)):
        raise InputError(f"{option(keyword)} has no values. Give it at least one.")
    return numbers


def _tree_key(trees: list[Any], searches: list[Search], options: dict[str, str]) -> str:
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    rows = []
    for tree, search in zip(trees, searches, strict=True):
        letters = search.summary(names=True)["names"]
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
            one.state if outcome == "draw" else f"{one.state} in {one.distance}"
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

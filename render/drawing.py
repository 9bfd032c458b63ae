"""`draw`, and the `Drawing` that it returns."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import networkx as nx

from ..graphs.constraints.binarize import is_constraint_graph
from ..graphs.errors import InputError, option, require_choice, require_count
from ..graphs.game import State
from ..graphs.graph import GameGraph
from ..graphs.rules import Rules
from ..graphs.sources.conversion import as_game
from ..graphs.support.output import PathLike, check_output, make_folder, write_file
from ..solver.labels import GraphLabels, Worth
from ..solver.search.search import Search
from ..solver.solution import Position, Solution
from .figures.constraints import ConstraintFigure
from .figures.graph import GraphFigure
from .figures.puzzles import PuzzleFigure
from .figures.tree import TreeFigure
from .figures.view import View
from .formats.layout import run_graphviz
from .formats.tikz import to_tikz
from .limits import FORMATS, MAX_NODES, SUFFIXES
from .themes import THEMES

if TYPE_CHECKING:
    import pydot


class Figure(Protocol):
    def source(self) -> str: ...
    def frames(self) -> list[str]: ...
    def page(self) -> str: ...


class Drawing:
    """A picture, which shows itself in a notebook. `draw` makes one.

    Nothing is laid out until it is used, because a page can hold far more than a picture. One
    that is too large is refused then, with an `InputError` that is also a `TooLargeError`.
    """

    def __init__(self, figure: Figure) -> None:
        self._figure = figure

    @cached_property
    def source(self) -> str:
        """The picture in Graphviz's DOT language."""
        return self._figure.source()

    def save(self, path: PathLike) -> None:
        """Write .svg, .png, .pdf, .dot, .gv, .tex (TikZ) or .html (a page to explore)."""
        suffix = check_output(path, SUFFIXES)
        page = suffix == ".html"
        write_file(path, self._figure.page() if page else rendered([self.source], suffix)[0])

    def save_frames(self, folder: PathLike, format: str = "svg") -> list[Path]:
        """Write a picture for each step of a search or of retrograde analysis, in one layout."""
        require_choice("format", format, FORMATS)
        frames = rendered(self._figure.frames(), f".{format}")
        folder = make_folder(folder)
        paths = [folder / f"step-{number:03}.{format}" for number in range(len(frames))]
        for path, frame in zip(paths, frames, strict=True):
            write_file(path, frame)
        return paths

    def to_pydot(self) -> "pydot.Dot":
        import pydot

        return (pydot.graph_from_dot_data(self.source) or [])[0]

    def _repr_svg_(self) -> str:
        return run_graphviz([self.source], "svg")[0].decode()


def rendered(sources: list[str], suffix: str) -> Sequence[str | bytes]:
    """Return the contents of a picture file for each DOT source."""
    if suffix in (".dot", ".gv"):
        return sources
    return list(map(to_tikz, sources)) if suffix == ".tex" else run_graphviz(sources, suffix[1:])


def draw(
    thing: Any,
    *,
    at: State = None,
    depth: int | None = None,
    best: bool = False,
    names: bool = False,
    blank: bool = False,
    theme: str = "light",
    max_nodes: int = MAX_NODES,
) -> Drawing:
    """Return a picture of a game, a graph, a solution, a search, puzzles or a constraint graph.

    A graph can be viewed from the state `at`, to a `depth`, and along `best` moves only. `names`
    letters a search's nodes. `blank` hides the answers and keeps the layout. `theme` is "light",
    "dark" or "print". A picture has at most `max_nodes`.

    >>> import retrograph as rg
    >>> "A wins in 3" in draw(rg.solve(rg.load_game("line"))).source
    True
    """
    require_choice("theme", theme, list(THEMES))
    require_count(option("max_nodes"), max_nodes, 1)
    shared = THEMES[theme], max_nodes, blank
    if isinstance(thing, Search):
        if at is not None or depth is not None or best:
            raise InputError("A search is drawn whole. Give at and depth to the search itself.")
        return Drawing(TreeFigure(thing, *shared, names))
    if isinstance(thing, list) and thing and all(isinstance(item, Position) for item in thing):
        return Drawing(PuzzleFigure(thing, *shared))
    if isinstance(thing, nx.DiGraph) and is_constraint_graph(thing):
        return Drawing(ConstraintFigure(thing, *shared))
    rules, label_of = _rules_and_labels(thing)
    if best and not label_of:
        raise InputError("Best moves are known only once a game is solved. Draw its solution.")
    return Drawing(GraphFigure(View(rules, label_of, at, depth, best), *shared))


def _rules_and_labels(thing: Any) -> tuple[Rules, Callable[[State], Worth] | None]:
    if isinstance(thing, GameGraph):
        if not isinstance(thing._annotations, GraphLabels):
            return thing._store.rules, None
        thing = Solution(thing._store, thing._annotations.labels)
    if isinstance(thing, Solution):
        return thing._rules, thing._label
    rules = Rules(as_game(thing))
    if _all_nodes_have(thing, "value") and _all_nodes_have(thing, "outcome"):  # a solution's copy
        labels = {node: (data["value"], data.get("distance")) for node, data in thing.nodes.items()}
        return rules, labels.__getitem__
    return rules, None


def _all_nodes_have(thing: Any, key: str) -> bool:
    plain = isinstance(thing, nx.DiGraph) and not isinstance(thing, GameGraph)
    return plain and len(thing) > 0 and all(key in data for data in thing.nodes.values())

"""`draw`, and the `Drawing` that it returns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast, get_args

import networkx as nx

from ..graphs.constraints.binarize import is_constraint_graph
from ..graphs.errors import InputError, option, require_choice, require_count
from ..graphs.game import State
from ..graphs.graph import GameGraph, annotations_of, store_of
from ..graphs.rules import Rules, as_payoff
from ..graphs.sources.conversion import GameLike, as_game
from ..graphs.support.output import PathLike, check_output, make_folder, write_file
from ..solver.labels import GraphLabelling, Labelling, Outcome, confirmed_worth
from ..solver.position import Option, Position, labelling_of, state_of
from ..solver.search.search import Search
from ..solver.solution import Solution
from ..solver.strategy import strategy_in
from .figures.constraints import ConstraintFigure
from .figures.graph import GraphFigure
from .figures.puzzles import PuzzleFigure
from .figures.tree import TreeFigure
from .figures.view import View
from .formats.layout import run_graphviz
from .formats.tikz import to_tikz
from .limits import FORMATS, MAX_NODES, POSITION_NODES, SUFFIXES, Format
from .pages.pages import search_page, solution_page
from .themes import THEMES, ThemeName

if TYPE_CHECKING:
    import pydot


Drawable: TypeAlias = GameLike | Position | Option | Search | list[Position]


class Figure(Protocol):
    def source(self) -> str: ...
    def frames(self) -> list[str]: ...


class Drawing:
    """A picture, which shows itself in a notebook. `draw` makes one.

    Nothing is laid out until it is used, because a page can hold far more than a picture. One
    that is too large is refused then, with `RefusedError`.
    """

    def __init__(self, figure: Figure, page: Callable[[Any], str] | None = None) -> None:
        self._figure, self._page = figure, page

    @cached_property
    def source(self) -> str:
        """The picture in Graphviz's DOT language."""
        return self._figure.source()

    @property
    def svg(self) -> str:
        """The picture as SVG."""
        return run_graphviz([self.source], "svg")[0].decode()

    def save(self, path: PathLike) -> None:
        """Write the picture to a file, whole or not at all.

        Args:
            path: It ends in .svg, .png, .pdf, .dot, .gv, .tex (TikZ) or .html (a page to explore).

        Raises:
            InputError: The path has another suffix, or cannot be written.
            RefusedError: The picture has too many nodes.
            TooLargeError: Graphviz needs over two minutes.
        """
        suffix = check_output(path, SUFFIXES)
        if suffix != ".html":
            write_file(path, rendered([self.source], suffix)[0])
        elif self._page:
            write_file(path, self._page(self._figure))
        else:
            raise InputError(
                "Only a solution or a search has a page to explore. Save this as .svg or .pdf."
            )

    def save_frames(self, folder: PathLike, format: Format = "svg") -> list[Path]:
        """Write a picture for each step of a search or of retrograde analysis, all in one layout.

        Args:
            folder: It is created if need be.
            format: The kind of file.

        Returns:
            The files' paths, in order.

        Raises:
            InputError: What is drawn has no steps, or the folder cannot be written.
            RefusedError: There would be too many nodes or frames.
        """
        require_choice("format", format, FORMATS)
        frames = rendered(self._figure.frames(), f".{format}")
        folder = make_folder(folder)
        paths = [folder / f"step-{number:03}.{format}" for number in range(len(frames))]
        for path, frame in zip(paths, frames, strict=True):
            write_file(path, frame)
        return paths

    def to_pydot(self) -> "pydot.Dot":
        """Return the picture as a `pydot.Dot`, to edit."""
        import pydot

        return (pydot.graph_from_dot_data(self.source) or [])[0]

    def _repr_svg_(self) -> str:
        return self.svg


def rendered(sources: list[str], suffix: str) -> Sequence[str | bytes]:
    """Return the contents of a picture file for each DOT source."""
    if suffix in (".dot", ".gv"):
        return sources
    return list(map(to_tikz, sources)) if suffix == ".tex" else run_graphviz(sources, suffix[1:])


def draw(
    thing: Drawable,
    *,
    at: State = None,
    depth: int | None = None,
    best: bool = False,
    names: bool = False,
    blank: bool = False,
    theme: ThemeName = "light",
    max_nodes: int = MAX_NODES,
) -> Drawing:
    """Return a picture of a game or of a result.

    Args:
        thing: A game, a graph, a solution, a position, a strategy, a search, puzzles or a
            constraint graph. A position is drawn with what follows it, for as many plies as fit in
            30 states, and for one at least.
        at: View a graph from this state or position.
        depth: Show only this many plies.
        best: Follow only the best moves.
        names: Letter a search's nodes, level by level.
        blank: Hide the answers, and keep the layout.
        theme: The colours. "print" has black, white and grey.
        max_nodes: Refuse a picture with more nodes than this, when it is first used.

    Returns:
        The drawing, to save or to show in a notebook.

    Raises:
        InputError: A search is given `at`, `depth` or `best`, or an unsolved game `best`.

    Examples:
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
        return Drawing(TreeFigure(thing, *shared, names), search_page)
    if isinstance(thing, list) and thing and all(isinstance(item, Position) for item in thing):
        return Drawing(PuzzleFigure(thing, *shared))
    if isinstance(thing, nx.DiGraph) and is_constraint_graph(thing):
        return Drawing(ConstraintFigure(thing, *shared))
    if strategy := strategy_in(thing):
        if at is not None:
            raise InputError("A strategy is drawn from its start. Ask that position for its own.")
        view = replace(_solved_view(strategy.labelling), at=strategy.state, depth=depth, best=best)
        view.plan = cast(nx.DiGraph, thing)
        return Drawing(GraphFigure(view, *shared), solution_page)
    if isinstance(thing, Option):
        thing = thing.position
    at = state_of(at)
    view = replace(view_of(thing), at=at, depth=depth, best=best)
    if isinstance(thing, Position) and not isinstance(thing, Solution):
        view.at = thing.state if at is None else at
        view.fit = POSITION_NODES if depth is None else None
    if best and not view.worth_of:
        raise InputError("Best moves are known only once a game is solved. Draw its solution.")
    return Drawing(GraphFigure(view, *shared), solution_page)


def view_of(thing: GameLike | Position) -> View:
    """Return the whole of a game, with its worths if they are known."""
    if isinstance(thing, Position):
        return _solved_view(labelling_of(thing))
    if isinstance(thing, GameGraph):
        solved = annotations_of(thing)
        if isinstance(solved, GraphLabelling):
            return _solved_view(solved)
        return View(store_of(thing).rules)
    rules = Rules(as_game(thing))
    if isinstance(thing, nx.DiGraph) and all(map(_is_solved_node, thing.nodes.values())):
        worths = {node: (data["value"], data.get("distance")) for node, data in thing.nodes.items()}
        return View(rules, worths.__getitem__)
    return View(rules)


def _solved_view(labelling: Labelling) -> View:
    return View(labelling.rules, partial(confirmed_worth, labelling))


def _is_solved_node(data: dict[str, Any]) -> bool:
    """Return whether a plain graph's node has what a solution's copy would."""
    return as_payoff(data.get("value")) is not None and data.get("outcome") in get_args(Outcome)

"""`draw`, and the `Drawing` that it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast, get_args

import networkx as nx

from ..graphs.constraints.binarize import is_constraint_graph
from ..graphs.errors import InputError, RulesError, option, require_choice
from ..graphs.game import State
from ..graphs.graph import GameGraph, annotations_of, store_of
from ..graphs.rules import Rules, as_payoff
from ..graphs.sources.conversion import GameLike, as_game
from ..graphs.support.notes import note, note_once
from ..graphs.support.output import PathLike, as_path, check_output, make_folder, write_file
from ..graphs.support.types import Fields
from ..graphs.traits import has_chance
from ..solver.grundy.nimbers import outcome_of_value
from ..solver.grundy.table import Table
from ..solver.labels import GraphLabelling, Labelling, Outcome, Worth, confirmed_worth, shown
from ..solver.position import Option, Position, labelling_of, state_of
from ..solver.proof.proof import Proof
from ..solver.search.cases import SearchByCases
from ..solver.search.search import Search
from ..solver.solution import Solution
from ..solver.solve import solve
from ..solver.strategy import strategy_in
from ..solver.values import GrundyAttributes, GrundyValues, table_in
from .figures.cases import CasesFigure
from .figures.constraints import ConstraintFigure
from .figures.frame import LEGIBLE
from .figures.graph import GraphFigure
from .figures.grid import GridFigure
from .figures.poster import PosterFigure
from .figures.puzzles import PuzzleFigure
from .figures.tree import TreeFigure
from .figures.view import View
from .formats.canvas import smallest_text, unpinned
from .formats.layout import inline_svg, run_graphviz
from .formats.pdf import joined
from .formats.tikz import beamer_file, tikz_files
from .limits import DECKS, FORMATS, POSITION_NODES, SUFFIXES, Format
from .pages.search import search_page
from .pages.solution import solution_page
from .style import Annotations, Bold, Direction, Style, checked_style, space_of
from .themes import ThemeName

if TYPE_CHECKING:
    import pydot


Drawable: TypeAlias = GameLike | Position | Option | Search | Proof | GrundyValues | list[Position]


class Figure(Protocol):
    def parts(self) -> list[str]: ...
    def frames(self) -> list[str]: ...


class Drawing:
    """A picture, which shows itself in a notebook. `draw` makes one.

    Nothing is laid out until it is used, because a page can hold far more than a picture. One
    that is too large is refused then, with `RefusedError`.
    """

    def __init__(
        self,
        figure_for: Callable[[Style], Figure],
        style: Style,
        page: Callable[[], str] | None = None,
    ) -> None:
        self._figure_for, self._style, self._page = figure_for, style, page

    @cached_property
    def sources(self) -> list[str]:
        """Each part in Graphviz's DOT language. There is one, unless `fit` splits the picture."""
        return noting_size(self._figure.parts())

    @property
    def source(self) -> str:
        """The picture, or its first part, in Graphviz's DOT language."""
        return self.sources[0]

    @property
    def svg(self) -> str:
        """The picture, or its first part, as SVG."""
        return run_graphviz([self.source], "svg")[0].decode()

    def save(self, path: PathLike) -> None:
        """Write the picture to a file, whole or not at all.

        If it is split, a PDF has a page for each part. In other formats the later parts go beside
        the first, as NAME-part2.svg and so on.

        Args:
            path: It ends in .svg, .png, .pdf, .dot, .gv, .tex (TikZ) or .html (a page to explore).

        Raises:
            InputError: The path has another suffix, or cannot be written.
            RefusedError: The picture has too many nodes.
            TooLargeError: Graphviz needs over two minutes.
        """
        suffix = check_output(path, SUFFIXES)
        if suffix != ".html":
            write_parts(as_path(path), rendered(self.sources, suffix))
        elif self._page:
            write_file(path, self._page())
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
        frames = rendered(self._frames_of(self._figure), f".{format}")
        folder = make_folder(folder)
        paths = [folder / f"step-{number:03}.{format}" for number in range(len(frames))]
        for path, frame in zip(paths, frames, strict=True):
            write_file(path, frame)
        return paths

    def save_deck(self, path: PathLike) -> None:
        """Write the same frames as one file, each with its sentence.

        Args:
            path: It ends in .pdf, or in .tex for Beamer frames, which by default fit a slide.

        Raises:
            InputError: What is drawn has no steps, or the file cannot be written.
            RefusedError: There would be too many nodes or frames.
        """
        if check_output(path, DECKS) == ".pdf":
            write_file(path, joined(run_graphviz(self._frames_of(self._figure), "pdf")))
        else:
            style = self._style._replace(space=self._style.space or space_of("slide"))
            write_file(path, beamer_file(self._frames_of(self._figure_for(style))))

    def to_pydot(self) -> "pydot.Dot":
        """Return the picture, or its first part, as a `pydot.Dot` to edit.

        A graph is left for Graphviz to lay out afresh, so that nodes and edges can be added. In
        other pictures, and with boards of points and lines, everything is pinned in its place.
        """
        import pydot

        is_graph = isinstance(self._figure, GraphFigure | ConstraintFigure)
        source = unpinned(self.source) if is_graph else self.source
        return (pydot.graph_from_dot_data(source) or [])[0]

    @cached_property
    def _figure(self) -> Figure:
        return self._figure_for(self._style)

    def _frames_of(self, figure: Figure) -> list[str]:
        frames = figure.frames()
        noting_size([min(frames, key=smallest_text)])
        if self._style.blank or "values" in self._style.hidden:
            note_once("The steps tell the answers, whatever the picture hides.")
        return frames

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str | None:
        """A notebook prefers this, so it is only for a picture in several parts."""
        parts = run_graphviz(self.sources, "svg") if self.sources[1:] else []
        return "".join(f"<div>{inline_svg(part)}</div>" for part in parts) or None


def noting_size(sources: list[str]) -> list[str]:
    """Return a picture's parts, with a note if there are several, or if they are hard to read."""
    if len(sources) > 1:
        note_once(
            f"The picture is split into {len(sources)} parts, to keep its text at {LEGIBLE} pt or "
            f"more. To have it whole, show less or give {option('fit')} more room."
        )
    if (size := min(map(smallest_text, sources))) < LEGIBLE:
        note_once(
            f"In that space the smallest text is {int(10 * size) / 10} pt, and under {LEGIBLE} is "
            f"hard to read. Show less, as with {option('depth')} or {option('hide')}, "
            f"or give {option('fit')} more room."
        )
    return sources


def write_parts(path: Path, parts: Sequence[str | bytes]) -> list[Path]:
    """Write a picture, and return its files."""
    count = len(parts)
    if path.suffix.lower() == ".pdf":
        parts = [joined(cast(list[bytes], parts))]
    paths = [path, *(path.with_stem(f"{path.stem}-part{n + 2}") for n in range(len(parts)))]
    for one, part in zip(paths, parts, strict=False):
        write_file(one, part)
    if count > 1:
        later = " to ".join(dict.fromkeys((paths[1].name, paths[-2].name)))
        note(
            f"The other parts are in {later}." if parts[1:] else f"{path.name} has a page for each."
        )
    if paths[-1].exists():
        note(f"{paths[-1].name} is left from an earlier picture, and is no part of this one.")
    return paths[:-1]


def rendered(sources: list[str], suffix: str) -> Sequence[str | bytes]:
    """Return the contents of a picture file for each DOT source."""
    if suffix in (".dot", ".gv"):
        return sources
    return tikz_files(sources) if suffix == ".tex" else run_graphviz(sources, suffix[1:])


def draw(
    thing: Drawable,
    *,
    at: State = None,
    depth: int | None = None,
    best: bool = False,
    names: bool = False,
    blank: bool = False,
    theme: ThemeName = "light",
    max_nodes: int | None = None,
    fit: str | None = None,
    direction: Direction | None = None,
    title: str | None = None,
    hide: str | Iterable[str] = (),
    colours: str | Sequence[str] | None = None,
    highlight: Iterable[State] | State = None,
    annotate: Annotations | None = None,
    bold: Bold = "best",
    grid: bool = False,
    pn: bool = False,
    tokens: Iterable[State] = (),
) -> Drawing:
    """Return a picture of a game or of a result.

    Args:
        thing: A game, a graph, a solution, a position, a strategy, a proof, a search, Grundy
            values, puzzles or a constraint graph. A position is drawn with what follows it, for as
            many plies as fit in 30 states, and for one at least.
        at: View a graph from this state or position.
        depth: Show only this many plies.
        best: Follow only the best moves.
        names: Letter a search's nodes, level by level. In a graph, label each board.
        blank: Hide the answers, and keep the layout.
        theme: The colours. "print" has black, white and grey.
        max_nodes: Refuse a picture with more nodes than this, when it is first used. By default
            1,000, and a page has its graph up to 300.
        fit: Lay it out for a "slide", a "page", a "column", or a size such as "120x60mm". To keep
            its text at 6 pt, it may lose the moves' names or be split into parts. A note says so.
        direction: Whether play runs "down" or to the "right". By default, whichever fits better.
        title: A heading.
        hide: Any of "legend", "moves", "boards", "values" and "windows" (α and β). With `blank`,
            boards and values leave room to fill them in.
        colours: MAX's and MIN's, by name or as "#rrggbb". By default, a player who is called by a
            colour has it.
        highlight: A list of states, positions or labels to mark. A search's nodes may also be given
            by their letters.
        annotate: A dict from any of those to a text, which is written beside it.
        bold: Which of a solution's moves are bold: the "best", which win soonest or lose latest, or
            with "winning" all that keep the value.
        grid: Draw a game whose states are pairs of integers as a table.
        pn: Draw Grundy values only as P and N, for whether the previous player wins or the next.
        tokens: With Grundy values, states to mark as a sum. Only its winning moves are then bold.

    Returns:
        The drawing, to save or to show in a notebook.

    Raises:
        InputError: An option does not suit what is drawn, as `at`, `depth`, `best`, `bold` and
            `grid` do not suit a search.

    Examples:
        >>> import retrograph as rg
        >>> "A wins in 3" in draw(rg.solve(rg.load_game("line"))).source
        True
    """
    style = checked_style(
        theme=theme,
        fit=fit,
        direction=direction,
        title=title,
        hide=hide,
        colours=colours,
        blank=blank,
        names=names,
        max_nodes=max_nodes,
        highlight=highlight,
        annotate=annotate,
        bold=bold,
    )
    if (tokens := list(tokens)) or pn:
        if not isinstance(thing, GrundyValues):
            raise InputError("pn and tokens are for Grundy values. Draw what grundy returns.")
        style = style._replace(highlight=(*style.highlight, *tokens))
    if isinstance(thing, Search):
        if at is not None or depth is not None or best:
            raise InputError("A search is drawn whole. Give at and depth to the search itself.")
        if grid or bold != "best":
            raise InputError("A search is drawn as a tree, with its line bold. Solve the game.")
        page = partial(search_page, thing, style)
        if isinstance(thing, SearchByCases):
            return Drawing(partial(CasesFigure, thing), style, page)
        return Drawing(partial(TreeFigure, thing), style, page)
    if isinstance(thing, list) and thing and all(isinstance(item, Position) for item in thing):
        return Drawing(partial(PuzzleFigure, thing), style)
    if isinstance(thing, nx.DiGraph) and is_constraint_graph(thing):
        return Drawing(partial(ConstraintFigure, thing), style)
    view = _chosen_view(thing.strategy() if isinstance(thing, Proof) else thing, at, depth, best)
    view.pn, view.tokens = pn, list(map(view.rules.freeze, tokens))
    if blank and (best or view.plan is not None):
        note("This blank leaves out moves that are not best, and so gives away which are.")

    def figure_for(style: Style) -> Figure:
        if grid:
            return GridFigure(view, style)
        figure = GraphFigure(view, style)
        return PosterFigure(figure) if view.plan is not None and view.worth_of else figure

    return Drawing(figure_for, style, partial(solution_page, view, style))


def _chosen_view(thing: Any, at: State, depth: int | None, best: bool) -> View:
    if strategy := strategy_in(thing):
        if at is not None:
            raise InputError("A strategy is drawn from its start. Ask that position for its own.")
        whole = (
            _solved_view(strategy.labelling)
            if strategy.labelling is not None
            else View(strategy.rules)
        )
        best = best and bool(whole.worth_of)
        return replace(whole, at=strategy.state, depth=depth, best=best, plan=thing)
    if isinstance(thing, Option):
        thing = thing.position
    at = state_of(at)
    view = replace(view_of(thing), at=at, depth=depth, best=best)
    if isinstance(thing, Position) and not isinstance(thing, Solution):
        view.at = thing.state if at is None else at
        view.most = POSITION_NODES if depth is None else None
    if best and (view.values or not view.worth_of):
        raise InputError("Best moves are known only once a game is solved. Draw its solution.")
    return view


def view_of(thing: GameLike | Position) -> View:
    """Return the whole of a game, with its worths if they are known."""
    if isinstance(thing, Position):
        return _solved_view(labelling_of(thing))
    if isinstance(thing, GrundyValues):
        return _valued_view(table_in(thing))
    if isinstance(thing, GameGraph):
        solved = annotations_of(thing)
        if isinstance(solved, GrundyAttributes):
            return _valued_view(solved.table)
        if isinstance(solved, GraphLabelling):
            return _solved_view(solved)
        return View(store_of(thing).rules)
    rules = Rules(as_game(thing))
    if not (isinstance(thing, nx.DiGraph) and all(map(_is_solved_node, thing.nodes.values()))):
        return View(rules)
    if has_chance(rules.game):  # whose best moves do not follow from the values alone
        return view_of(solve(rules.game))
    worths = {node: (data["value"], data.get("distance")) for node, data in thing.nodes.items()}
    is_part = isinstance(getattr(thing, "_graph", None), GameGraph)  # as `subgraph` gives, unedited
    if is_part or _still_hold(rules, worths):
        return View(rules, worths.__getitem__)
    note("The graph's values no longer follow from its moves, so none is drawn. Solve it again.")
    return View(rules)


def _still_hold(rules: Rules, worths: dict[State, Worth]) -> bool:
    try:
        solved = labelling_of(solve(rules.game))
    except RulesError:  # such as for a state that has lost all its moves
        return False
    return all(shown(rules, confirmed_worth(solved, state)) == worths[state] for state in solved)


def _solved_view(labelling: Labelling) -> View:
    return View(labelling.rules, partial(confirmed_worth, labelling), labelling=labelling)


def _valued_view(table: Table) -> View:
    def worth_of(state: State) -> Worth:
        return {"win": 1, "loss": -1, "draw": 0}[outcome_of_value(table.value_of(state))], None

    return View(table.graph.rules, worth_of, values=table)


def _is_solved_node(data: Fields) -> bool:
    """Return whether a plain graph's node has what a solution's copy would."""
    return as_payoff(data.get("value")) is not None and data.get("outcome") in get_args(Outcome)

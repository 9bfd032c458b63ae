"""The public functions that take a solution, or in its place a game or a graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, get_args

import networkx as nx

from retrograph.graphs import locate as locating
from retrograph.graphs.errors import InputError, brief, option, require_choice
from retrograph.graphs.game import State
from retrograph.graphs.graph import GameGraph, annotations_of
from retrograph.graphs.sources.conversion import GameLike, as_game
from retrograph.graphs.support.output import PathLike
from retrograph.solver.export import TABLES, check_export, require_room, write_graph
from retrograph.solver.labels import Asked, GraphLabelling
from retrograph.solver.position import Position, labelling_of, stored
from retrograph.solver.proof.proof import Proof, verify_proof
from retrograph.solver.solution import Solution
from retrograph.solver.strategy import strategy_in, strategy_rows
from retrograph.solver.values import GrundyValues, table_in
from retrograph.solver.verify.grundy import verify_table
from retrograph.solver.verify.worths import verify_attributes, verify_labelling

if TYPE_CHECKING:
    from retrograph.solver.tables.sheets import Sheet


def verify(
    solution: Solution | Proof | GrundyValues | nx.DiGraph, *, rules: Asked = "sample"
) -> None:
    """Check a solution, with code that the solver does not share.

    Args:
        solution: A solution, or a graph whose nodes carry `value` and, where they have one,
            `distance`. Any `outcome` and `best` are checked too. Or a proof, whose strategies are
            checked. Or Grundy values, or a graph whose nodes carry them as `grundy`.
        rules: At which states the graph itself is held to the interpreted rules: at a "sample"
            from all depths, which in a small game is every state, at "all", or at "none".

    Raises:
        VerificationError: A state is wrong. The message names it.

    Examples:
        >>> import retrograph as rg
        >>> graph = rg.solve(rg.load_game("line")).graph.copy()
        >>> verify(graph)
        >>> graph.nodes[1, 4, "A"]["distance"] = 5
        >>> verify(graph)
        Traceback (most recent call last):
        retrograph.graphs.errors.VerificationError: State (1, 4, 'A') has distance 5, but its moves
        give 3.
    """
    require_choice("rules", rules, get_args(Asked))
    solved = annotations_of(solution) if isinstance(solution, GameGraph) else None
    if isinstance(solved, GraphLabelling):
        verify_labelling(solved, rules)
    elif isinstance(solution, Solution):
        verify_labelling(labelling_of(solution), rules)
    elif isinstance(solution, Proof):
        verify_proof(solution)
    elif isinstance(solution, GrundyValues):
        verify_table(table_in(solution), rules)
    elif isinstance(solution, nx.Graph):
        verify_attributes(solution)
    else:
        raise InputError(f"verify takes a solution or a labelled graph, not {brief(solution)}.")


def export(
    solution: Solution | list[Position] | GrundyValues | nx.DiGraph,
    path: PathLike,
    *,
    columns: str | Iterable[str] | None = None,
) -> None:
    """Write a solution for other programs. States and moves are written as their labels.

    Args:
        solution: What `solve`, `load_solution` or `grundy` gave. Or, for a table only, a `sample`,
            or a position's `strategy`, which has a row wherever its player moves.
        path: `.csv` or `.parquet` for a table with a row for each state. `.graphml` or `.json`
            for the solved graph, which `load_game` reads back.
        columns: Those of a table, by default all: state, turn, depth, value, outcome, distance and
            best_moves. The first and the last take most of the time.

    Raises:
        InputError: The path has another suffix or cannot be written, there is no such column, or
            Parquet lacks its extra.
        RefusedError: A graph file would have over 2,000,000 moves.
        TooLargeError: There is too little memory to build one.
    """
    if check_export(path) in TABLES or not isinstance(solution, Solution | GrundyValues):
        from retrograph.solver.tables.sheets import write_sheet

        write_sheet(_sheet_of(solution, columns), path)
        return
    if columns is not None:
        raise InputError(f"Only a table has {option('columns')}. Write .csv or .parquet.")
    if isinstance(solution, Solution):  # which may have to be expanded
        require_room(*labelling_of(solution).tally[:2], path)
    write_graph(solution.graph, path)


def _sheet_of(thing: object, columns: str | Iterable[str] | None) -> "Sheet":
    from retrograph.solver.tables import rows

    if isinstance(thing, Solution):
        return rows.solution_sheet(labelling_of(thing), columns)
    if isinstance(thing, GrundyValues):
        return rows.grundy_sheet(table_in(thing), columns)
    if isinstance(thing, nx.DiGraph) and (strategy := strategy_in(thing)):
        return rows.strategy_sheet(strategy_rows(thing, strategy), columns)
    if isinstance(thing, list) and all(isinstance(one, Position) for one in thing):
        if len(labellings := {id(labelling_of(one)) for one in thing}) != 1:
            problem = "are of several solutions" if labellings else "are none"
            raise InputError(f"The positions {problem}. Export some of one solution.")
        return rows.positions_sheet(labelling_of(thing[0]), list(map(stored, thing)), columns)
    raise InputError(
        f"export takes a whole solution, a sample, Grundy values or a strategy, not {brief(thing)}."
    )


def locate(game: GameLike, *, at: str | None = None, after: str | None = None) -> State:
    """Return the state that a label or some moves name, without solving the game.

    Args:
        game: A game, a graph, a tree or a solution.
        at: The label of a state. By default, the start is meant.
        after: The labels of moves to play from there, with spaces between them.

    Raises:
        UnknownStateError: No state has that label.
        InputError: A move is not legal, or a label fits several states or moves.

    Examples:
        >>> import retrograph as rg
        >>> locate(rg.load_game("line"), after="right left")
        (2, 3, 'A')
    """
    return locating.locate(as_game(game), at, after, game if isinstance(game, Solution) else ())

"""The public functions that take a solution, or in its place a game or a graph."""

from typing import get_args

import networkx as nx

from retrograph.graphs import locate as locating
from retrograph.graphs.errors import InputError, brief, require_choice
from retrograph.graphs.game import State
from retrograph.graphs.graph import GameGraph, annotations_of
from retrograph.graphs.sources.conversion import GameLike, as_game
from retrograph.graphs.support.output import PathLike
from retrograph.solver.export import (
    TABLES,
    check_export,
    grundy_sheet,
    strategy_sheet,
    write_export,
    write_graph,
    write_sheet,
)
from retrograph.solver.labels import Asked, GraphLabelling
from retrograph.solver.position import labelling_of
from retrograph.solver.proof.proof import Proof, verify_proof
from retrograph.solver.solution import Solution
from retrograph.solver.strategy import strategy_in
from retrograph.solver.values import GrundyValues, table_in
from retrograph.solver.verify.grundy import verify_table
from retrograph.solver.verify.worths import verify_attributes, verify_labelling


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


def export(solution: Solution | GrundyValues | nx.DiGraph, path: PathLike) -> None:
    """Write a solution for other programs. States and moves are written as their labels.

    Args:
        solution: What `solve`, `load_solution` or `grundy` gave, or a position's `strategy`. That
            is written as a table of the states at which its player moves.
        path: `.csv` or `.parquet` for a table with a row for each state. `.graphml` or `.json`
            for the solved graph, which `load_game` reads back.

    Raises:
        InputError: The path has another suffix or cannot be written, or Parquet lacks its extra.
        RefusedError: A graph file would have over 2,000,000 moves.
        TooLargeError: There is too little memory to build one.
    """
    if isinstance(solution, Solution):
        write_export(labelling_of(solution), path)
    elif isinstance(solution, GrundyValues) and check_export(path) in TABLES:
        write_sheet(grundy_sheet(table_in(solution)), path)
    elif isinstance(solution, GrundyValues):
        write_graph(solution.graph, path)
    elif strategy := strategy_in(solution):
        write_sheet(strategy_sheet(solution, strategy), path)
    else:
        raise InputError(
            f"export takes a whole solution, Grundy values or a strategy, not {brief(solution)}."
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

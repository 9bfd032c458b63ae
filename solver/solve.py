"""`solve`, and opening what was solved before."""

from collections.abc import Callable
from typing import Any

from ..graphs.expansion.expand import Engine, expand
from ..graphs.game import Game
from ..graphs.graph import store_of
from ..graphs.sources.conversion import GameLike
from ..graphs.support.output import PathLike
from .methods import TOLERANCE, labelled, require_tolerance
from .position import labelling_of
from .solution import Solution


def solve(
    game: GameLike,
    *,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
    tolerance: float = TOLERANCE,
) -> Solution:
    """Find the exact value of every state of a game, loops included.

    Args:
        game: A game, a graph or a tree. A solution is returned as it is, unless it lacks the
            `symmetry` or the `tolerance` that is asked for; then its game is solved again.
        symmetry: Keep one state of each class that the game's `canonical` gives.
        max_states: Stop past this many states. By default it stops before memory runs out.
        engine: Whether to interpret the rules or compile them. "auto" compiles a game that proves
            large. The answers are the same either way.
        threads: How many to use. By default, one for each core.
        tolerance: In a game with chance, how far apart the bounds on any value may be, as a share
            of the range of the payoffs and `endless`.

    Returns:
        The solution, which answers for the start and for any other state.

    Raises:
        TooLargeError: The game passes `max_states` or the memory available, or its bounds close too
            slowly.
        RulesError: The rules break their contract, or raise.
        CompileError: `engine` is "compiled", and the rules do not compile.

    Examples:
        The cycle cannot save the player at "a", because the one at "b" leaves it.

        >>> import networkx as nx
        >>> solution = solve(nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")]))
        >>> solution.outcome, solution.distance, solution["b"].best_moves
        ('loss', 2, ('c',))
    """
    require_tolerance(tolerance)
    if isinstance(game, Solution):
        is_loose = tolerance != TOLERANCE and tolerance < _tolerance_of(game)
        if (game.symmetry or not symmetry) and not is_loose:
            return game
        symmetry |= game.symmetry
    graph = expand(game, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads)
    return Solution(labelled(store_of(graph), tolerance))


def _tolerance_of(solution: Solution) -> float:
    stakes = labelling_of(solution).stakes
    return 0 if stakes is None else labelling_of(solution).in_memory().worths.tolerance  # type: ignore[attr-defined]


def open_solution(
    path: PathLike, game_for: Callable[[dict[str, Any]], Game], is_its_own: bool
) -> Solution:
    """Return the solution in a file. `game_for` makes its game from what the file says of that."""
    from .saved.file import SavedFile  # which a plain solve can start without
    from .saved.reading import FileLabelling

    file = SavedFile(path)
    labelling = FileLabelling(file, game_for(file.origin), is_its_own)
    return Solution(labelling.in_memory() if file.lacks_fractions else labelling)

"""Positions that make good puzzles."""

from ...graphs.compilers.interface import Engine
from ...graphs.errors import InputError, option, require_count
from ...graphs.sources.conversion import GameLike
from ..distances import Distances
from ..position import Position, labelling_of, position_at
from ..solve import solve
from .figures import solving_spans, winning_moves


class Puzzles(list[Position]):
    """The list that `puzzles` returns."""

    total: int = 0
    """How many puzzles the game has, even past `count`."""
    win_in: int = 0
    """The plies that they take."""


def puzzles(
    game: GameLike,
    win_in: int | None = None,
    *,
    count: int | None = None,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
) -> Puzzles:
    """Find the states that are won in exactly so many plies, by a single winning move.

    In a game for one player, they are all those whose shortest solution has so many moves.

    Args:
        game: A game, a graph, a tree or a solution.
        win_in: The plies to the win. By default the most there are, which gives the hardest.
        count: The most to return. By default, all of them.
        symmetry: As for `solve`. It leaves one puzzle of each symmetry class.
        max_states: As for `solve`.
        engine: As for `solve`.
        threads: As for `solve`.

    Returns:
        A list of positions, those nearest the start first, which `draw` takes. Its attribute
        `total` is how many the game has, even past `count`.

    Raises:
        InputError: The game has chance.
        TooLargeError: The game passes `max_states` or the memory available.
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> import retrograph as rg
        >>> [(puzzle.state, puzzle.best_moves) for puzzle in puzzles(rg.load_game("line"), 1)]
        [((2, 3, 'A'), ('right',)), ((3, 2, 'B'), ('left',))]
    """
    import numpy as np

    if win_in is not None:
        require_count(option("win_in"), win_in, 1)
    if count is not None:
        require_count(option("count"), count, 1)
    solution = solve(game, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads)
    if labelling_of(solution).stakes is not None:
        raise InputError("With chance, no state is a fixed way from the end. Use analyze instead.")
    solved = labelling_of(solution).in_memory()
    assert isinstance(solved.worths, Distances)
    if solved.rules.is_puzzle:
        spans = solving_spans(solved)
    else:
        spans = np.asarray(solved.worths.spans) * (np.asarray(winning_moves(solved)) == 1)
    win_in = win_in or max(int(spans.max()) - 1, 1)
    indices = np.flatnonzero(spans == win_in + 1)
    found = Puzzles(position_at(solved, index) for index in indices[:count].tolist())
    found.total, found.win_in = len(indices), win_in
    return found

"""Positions that make good puzzles."""

from typing import Any

from ...graphs.errors import option, require_count
from ..solution import Position, Solution, solve
from .figures import winning_moves


def puzzles(game: Any, win_in: int, *, count: int | None = None, **options: Any) -> list[Position]:
    """Return the states won in exactly `win_in` plies by a single winning move.

    They come nearest the start first, and at most `count` of them. It takes a game or a
    solution, and the options of `solve`.

    >>> import retrograph as rg
    >>> [(puzzle.state, puzzle.best_moves) for puzzle in puzzles(rg.load_game("line"), 1)]
    [((2, 3, 'A'), ('right',)), ((3, 2, 'B'), ('left',))]
    """
    require_count(option("win_in"), win_in, 1)
    if count is not None:
        require_count(option("count"), count, 1)
    return find_puzzles(solve(game, **options), win_in, count)[0]


def find_puzzles(solution: Solution, win_in: int, count: int | None) -> tuple[list[Position], int]:
    """Return the first `count` puzzles, and how many there are in all."""
    import numpy as np

    solved = solution._solved
    single = np.asarray(winning_moves(solved)) == 1
    indices = np.flatnonzero(single & (np.asarray(solved.labels.spans) == win_in + 1))
    return solution._positions(indices[:count].tolist()), len(indices)

"""Solve, search and draw two-player games exactly, loops included.

The names here, with those in `retrograph.testing`, are the public interface. Each is imported
on first use, so that a small game starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "graphs.errors": "CompileError InputError LoopError RetrographError RulesError TooLargeError "
    "UnknownStateError VerificationError",
    "graphs.game": "Game MAX MIN",
    "graphs.graph": "GameGraph",
    "graphs.expansion.expand": "expand",
    "graphs.constraints.binarize": "binarize",
    "solver.solution": "Position Solution solve",
    "solver.verify": "verify",
    "solver.search.search": "Search alphabeta minimax",
    "solver.export": "export",
    "solver.analysis.figures": "analyze",
    "solver.analysis.puzzles": "puzzles",
    "render.drawing": "Drawing draw",
    "loading": "load_game load_solution",
    "sweeps": "sweep",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name == "testing":
        return import_module("retrograph.testing")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'retrograph' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"retrograph.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__", "testing"]


if TYPE_CHECKING:  # what `__getattr__` gives, for editors and type checkers
    from retrograph.graphs.constraints.binarize import binarize
    from retrograph.graphs.errors import (
        CompileError,
        InputError,
        LoopError,
        RetrographError,
        RulesError,
        TooLargeError,
        UnknownStateError,
        VerificationError,
    )
    from retrograph.graphs.expansion.expand import expand
    from retrograph.graphs.game import MAX, MIN, Game
    from retrograph.graphs.graph import GameGraph
    from retrograph.loading import load_game, load_solution
    from retrograph.render.drawing import Drawing, draw
    from retrograph.solver.analysis.figures import analyze
    from retrograph.solver.analysis.puzzles import puzzles
    from retrograph.solver.export import export
    from retrograph.solver.search.search import Search, alphabeta, minimax
    from retrograph.solver.solution import Position, Solution, solve
    from retrograph.solver.verify import verify
    from retrograph.sweeps import sweep

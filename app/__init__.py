"""Solve, search and draw two-player games exactly, loops included.

The names here, with those in `retrograph.testing`, are the public interface. Each is imported
on first use, so that a small game starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from retrograph.graphs.support.version import VERSION as __version__
from retrograph.solver import display as _display

_HOMES = {
    "graphs.errors": "CompileError InputError LoopError RefusedError RetrographError RulesError "
    "TooLargeError UnknownStateError VerificationError",
    "graphs.compilers.interface": "DisagreementError",
    "graphs.views": "ReadOnlyError",
    "graphs.board": "Board",
    "graphs.game": "CHANCE Game MAX MIN",
    "graphs.graph": "GameGraph",
    "graphs.expansion.expand": "expand",
    "graphs.constraints.binarize": "binarize",
    "solver.position": "Option Position",
    "solver.solution": "Solution",
    "solving": "solve",
    "solver.grundy.nimbers": "Loopy",
    "solver.values": "GrundyValues",
    "valuing": "grundy",
    "solver.search.search": "Search",
    "solver.search.textbook": "alphabeta minimax",
    "solver.proof.proof": "Proof prove",
    "solver.analysis.forecast": "forecast",
    "solver.analysis.grading": "grade",
    "solver.analysis.puzzles": "puzzles",
    "render.drawing": "Drawing draw",
    "loading.games": "load_game load_solution",
    "solutions": "export locate verify",
    "analysis": "analyze",
    "status": "showing_progress",
    "sweeps.running": "sweep",
    "teaching.marking": "mark",
    "teaching.sheets": "write_exercises",
    "teaching.tutorial": "write_tutorial",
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


def _as_html(result: object) -> str:
    from retrograph.render.notebook import as_html

    return as_html(result)


_display.show_with(_as_html)

if TYPE_CHECKING:  # what `__getattr__` gives, for editors and type checkers
    from retrograph.analysis import analyze
    from retrograph.graphs.board import Board
    from retrograph.graphs.compilers.interface import DisagreementError
    from retrograph.graphs.constraints.binarize import binarize
    from retrograph.graphs.errors import (
        CompileError,
        InputError,
        LoopError,
        RefusedError,
        RetrographError,
        RulesError,
        TooLargeError,
        UnknownStateError,
        VerificationError,
    )
    from retrograph.graphs.expansion.expand import expand
    from retrograph.graphs.game import CHANCE, MAX, MIN, Game
    from retrograph.graphs.graph import GameGraph
    from retrograph.graphs.views import ReadOnlyError
    from retrograph.loading.games import load_game, load_solution
    from retrograph.render.drawing import Drawing, draw
    from retrograph.solutions import export, locate, verify
    from retrograph.solver.analysis.forecast import forecast
    from retrograph.solver.analysis.grading import grade
    from retrograph.solver.analysis.puzzles import puzzles
    from retrograph.solver.grundy.nimbers import Loopy
    from retrograph.solver.position import Option, Position
    from retrograph.solver.proof.proof import Proof, prove
    from retrograph.solver.search.search import Search
    from retrograph.solver.search.textbook import alphabeta, minimax
    from retrograph.solver.solution import Solution
    from retrograph.solver.values import GrundyValues
    from retrograph.solving import solve
    from retrograph.status import showing_progress
    from retrograph.sweeps.running import sweep
    from retrograph.teaching.marking import mark
    from retrograph.teaching.sheets import write_exercises
    from retrograph.teaching.tutorial import write_tutorial
    from retrograph.valuing import grundy

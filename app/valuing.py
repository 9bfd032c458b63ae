"""`grundy`: the values of an impartial game, and the plot of their sequence."""

from collections.abc import Iterable
from functools import partial

from retrograph.graphs.compilers.interface import Engine
from retrograph.graphs.errors import InputError, brief
from retrograph.graphs.game import State
from retrograph.graphs.graph import GameGraph
from retrograph.graphs.sources.conversion import GameLike, as_game
from retrograph.graphs.support.failures import dispensable
from retrograph.graphs.support.output import PathLike
from retrograph.render.plots.canvas import check_plots
from retrograph.render.plots.sequence import plot_sequence
from retrograph.render.themes import THEMES, ThemeName
from retrograph.solver.grundy.valuing import valued
from retrograph.solver.solution import Solution
from retrograph.solver.values import GrundyValues, sequence_states


def grundy(
    game: GameLike,
    *,
    roots: Iterable[State] = (),
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
    plot: PathLike | Iterable[PathLike] | None = None,
    theme: ThemeName = "light",
) -> GrundyValues:
    """Find the Grundy value of every state of an impartial game, loops included.

    The game is `relative`, and whoever is to move at a finished state has lost. If it has `parts`,
    only those are expanded.

    Args:
        game: A game, a graph or a solution.
        roots: Further states to value, which the start need not reach.
        symmetry: As for `solve`.
        max_states: As for `solve`. With `parts`, it counts those.
        engine: As for `solve`. A game with `parts` is interpreted.
        threads: As for `solve`.
        plot: A file to plot the `sequence` in, or several: .svg, .png or .pdf.
        theme: The plot's colours.

    Returns:
        The values, which answer for the start and for any other state.

    Raises:
        InputError: The game is partisan, misère or scored, or has chance or one player.
        TooLargeError: The game passes `max_states` or the memory available.
        RulesError: The rules break their contract, or a state is not the sum of its `parts`.

    Examples:
        >>> import retrograph as rg
        >>> grundy(rg.load_game("octal", code="0.77", heap=8)).sequence()["sequence"]
        [0, 1, 2, 3, 1, 4, 3, 2, 1]
    """
    own, paths = as_game(game), check_plots(plot, theme)
    if isinstance(roots, str) or not isinstance(roots, Iterable):
        raise InputError(f"roots takes a list of states, not {brief(roots)}.")
    roots = [*roots, *(sequence_states(own) if paths else ())]
    symmetry |= game.symmetry if isinstance(game, Solution) else False
    symmetry |= game.graph["symmetry"] if isinstance(game, GameGraph) else False
    value = partial(
        valued, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
    )
    table = value(game if isinstance(game, GameGraph) else own, roots)
    values = GrundyValues(own, table, partial(value, own))
    if paths:
        with dispensable():
            plot_sequence(values.sequence(), paths, THEMES[theme])
    return values

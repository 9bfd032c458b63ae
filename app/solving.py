"""`solve`, which chooses between memory and disk."""

from retrograph.graphs.compilers.interface import ENGINES, Engine
from retrograph.graphs.errors import InputError, option, require_choice, require_count
from retrograph.graphs.graph import GameGraph
from retrograph.graphs.kernels.workers import thread_count
from retrograph.graphs.sources.conversion import GameLike, as_game
from retrograph.graphs.support.output import PathLike
from retrograph.solver.methods import TOLERANCE
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve as solve_in_memory


def solve(
    game: GameLike,
    *,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
    tolerance: float = TOLERANCE,
    work_dir: PathLike | None = None,
    jobs: int | None = None,
    client: object = None,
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
        work_dir: A folder in which to solve from disk, for a game that does not fit in memory.
            The same call goes on from what an earlier one left there, and the solution answers
            from a file in it.
        jobs: With `work_dir`, how many tasks run at once. By default, one for each core.
        client: With `work_dir`, a `dask.distributed.Client` to run them on instead. Its workers
            must see the folder under the same path.

    Returns:
        The solution, which answers for the start and for any other state.

    Raises:
        TooLargeError: The game passes `max_states` or the memory available, or its bounds close too
            slowly.
        InputError: Another run is using `work_dir`, or the game cannot be solved there.
        RulesError: The rules break their contract, or raise.
        CompileError: `engine` is "compiled", and the rules do not compile.

    Examples:
        The cycle cannot save the player at "a", because the one at "b" leaves it.

        >>> import networkx as nx
        >>> solution = solve(nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")]))
        >>> solution.outcome, solution.distance, solution["b"].best_moves
        ('loss', 2, ('c',))
    """
    if work_dir is None and (jobs is not None or client is not None):
        given = option("client" if jobs is None else "jobs")
        raise InputError(f"{given} is for solving from disk. Add {option('work_dir')}.")
    if work_dir is None or (isinstance(game, Solution) and (game.symmetry or not symmetry)):
        return solve_in_memory(
            game,
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
            tolerance=tolerance,
        )
    require_choice("engine", engine, ENGINES)
    for name, count, most in ("max_states", max_states, None), ("jobs", jobs, 1024):
        if count is not None:
            require_count(option(name), count, 1, most)

    from retrograph.cluster.executor import DaskExecutor  # these load Numba
    from retrograph.solver.tiers.solving import solve_in_tiers
    from retrograph.solver.tiers.tasks import ThreadExecutor

    symmetry = symmetry or (isinstance(game, GameGraph) and game.graph["symmetry"])
    game = as_game(game)
    executor = (
        ThreadExecutor(jobs or thread_count(threads))
        if client is None
        else DaskExecutor(client, game)
    )
    return Solution(solve_in_tiers(game, work_dir, executor, symmetry, engine, max_states))

"""How large a game is, what solving it would cost here, and which way to do that."""

import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from time import perf_counter

from ...graphs.errors import CompileError, InputError, require_count, require_seconds
from ...graphs.expansion.interpreted import Interpreter
from ...graphs.expansion.spot_checks import spot_checks
from ...graphs.game import overrides
from ...graphs.kernels.workers import numba_obstacle, thread_count
from ...graphs.rules import Rules
from ...graphs.sources.conversion import GameLike, as_game
from ...graphs.store.store import MOST_STATES
from ...graphs.support.memory import available_memory
from ...graphs.support.types import Fields
from ...graphs.traits import has_chance, traits_of
from .sizes import Size

INTERPRETING = 0.04  # the share of the time in which a small game is counted without compiling
SEEDS = 1000  # states of the interpreter's that guide a trace
UNKNOWN = 10  # times its lower bound, that a game is taken to be where nothing more is known
PATIENCE = 7 * 24 * 3600  # seconds, past which a solve is not advised


def forecast(
    game: GameLike,
    seconds: float = 20,
    *,
    symmetry: bool = False,
    threads: int | None = None,
    seed: int = 0,
) -> Fields:
    """Say how large a game is, and what solving it would cost on this machine, without solving it.

    Args:
        game: A game, a graph or a tree.
        seconds: About how long it may take. More time gives a narrower range.
        symmetry: As for `solve`.
        threads: As for `solve`.
        seed: For its random choices.

    Returns:
        A dict. "states" and "moves" each have a "low" and a "high", with a "likely" figure between,
        or with "exact" if they were counted. "memory" has the same in bytes for a solve in memory,
        "disk" for one with `work_dir`, and "seconds" for the way that "use" advises: "solve",
        "work-dir", "prove", or None for a game with dice that memory cannot hold. Where no honest
        bound is known, "high" and "likely" are None, and the advice is for ten times the low.
        "available" has this machine's "memory" and "disk".

    Raises:
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> import retrograph as rg
        >>> found = forecast(rg.load_game("tictactoe"))
        >>> found["states"]["exact"], found["use"]
        (5478, 'solve')
    """
    if seconds is None:
        raise InputError("seconds must be a length of time, such as 20.")
    require_seconds(seconds)
    require_count("seed", seed)
    rules, room = Rules(as_game(game), symmetry), available_memory()
    size = _size_of(rules, seconds, thread_count(threads), seed)
    return _costs(size, rules, {"memory": room, "disk": shutil.disk_usage(".").free})


def _size_of(rules: Rules, seconds: float, threads: int, seed: int) -> Size:
    began, interpreter = perf_counter(), Interpreter(rules, MOST_STATES)
    steps = interpreter.steps()

    def interpreted(share: float) -> Size:
        is_whole = False
        with suppress(MemoryError), spot_checks(rules, interpreter.twin_of):
            is_whole = all(perf_counter() < began + share * seconds for _ in steps)
        found, done = len(interpreter.states), max(len(interpreter.kinds), 1)
        pace = (perf_counter() - began) / (done + len(interpreter.targets))
        whole = found if is_whole else None
        return Size(found, whole, whole, len(interpreter.targets) / done, pace, None, True)

    with closing(interpreter):
        size = interpreted(INTERPRETING)
        if size.high is not None:
            return size
        if traits_of(rules.game).compilable and not numba_obstacle():
            from .surveying import surveyed  # which loads Numba

            with suppress(CompileError):
                seeds = interpreter.states[-SEEDS:]
                if found := surveyed(rules, seeds, began + seconds, threads, seed):
                    return found
                return size
        return interpreted(1)


def _costs(size: Size, rules: Rules, available: dict[str, int]) -> Fields:
    """The figures for each state and each move are those that docs/speed.md measures."""
    has_dice, moves = has_chance(rules.game), size.branching
    in_one_pass = overrides(rules.game, "tier") and not size.goes_back
    held: float = 400 if size.words is None or not size.is_compiled else 8 * size.words + 13
    held += 4 * moves + (45 + 5 * moves if has_dice else 5 + 3 * moves if size.goes_back else 0)
    stored = (1.5 if in_one_pass else 4 + 2 * moves) * (size.words or 1)
    expanding = size.pace * (1 + moves)
    in_memory = expanding + (1e-6 if has_dice else 25e-9 if size.goes_back else 5e-9) * moves
    on_disk = 2 * expanding + (0 if in_one_pass else expanding + 100e-9 * moves)

    def scaled(cost: Callable[[float], float], doubt: float = 1) -> Fields:
        ends = size.low / doubt, size.likely, size.high and size.high * doubt
        named = zip(("low", "likely", "high"), ends, strict=True)
        return {name: None if states is None else round(cost(states)) for name, states in named}

    def memory(states: float) -> float:
        return (250e6 if size.words else 60e6) + held * states

    states, use, each = size.likely or UNKNOWN * size.low, "solve", in_memory
    if states > MOST_STATES or memory(states) > available["memory"]:
        fits = stored * states < available["disk"] and on_disk * states < PATIENCE
        use, each = "work-dir", on_disk
        if not (fits and size.words):
            use = "prove"
        if has_dice:  # which only a solve in memory takes
            use, each = None, in_memory  # type: ignore[assignment]
    counts = {
        "states": scaled(float),
        "moves": scaled(lambda states: moves * states, 1 if size.low == size.high else 1.3),
    }
    for one in counts.values() if size.low == size.high else ():
        one["exact"] = one["low"]
    return counts | {
        "memory": scaled(memory, 1.3),
        "disk": scaled(lambda states: stored * states, 2),
        "seconds": scaled(lambda states: (3 if size.words else 0) + each * states, 2),
        "use": use,
        "engine": "compiled" if size.is_compiled else "python",
        "available": available,
    }

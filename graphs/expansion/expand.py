"""From rules to a `GameGraph`, interpreted or compiled."""

from contextlib import closing
from dataclasses import replace
from itertools import chain

from ..compilers.interface import ENGINES, Engine
from ..errors import option, require_choice, require_count
from ..faults import idle_canonical
from ..game import overrides
from ..graph import GameGraph, store_of
from ..identity.fingerprint import Fingerprint
from ..kernels.workers import thread_count
from ..rules import Rules
from ..sources.conversion import GameLike, as_game
from ..store.store import MOST_STATES, Store, too_large
from ..support.notes import note_once
from ..traits import traits_of
from .choice import Choice
from .interpreted import Interpreter
from .spot_checks import spot_checks

SAMPLED = 500  # states


def expand(
    game: GameLike,
    *,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
) -> GameGraph:
    """Return the graph of every state that a game can reach.

    Args:
        game: A game, a plain digraph or a tree.
        symmetry: Keep one state of each class that the game's `canonical` gives.
        max_states: Stop past this many states. By default it stops before memory runs out.
        engine: Whether to interpret the rules or compile them. "auto" compiles a game that proves
            large. The answers are the same either way.
        threads: How many to use. By default, one for each core.

    Returns:
        A read-only NetworkX graph whose nodes are the states.

    Raises:
        TooLargeError: The game passes `max_states` or the memory available.
        RulesError: The rules break their contract, or raise.
        CompileError: `engine` is "compiled", and the rules do not compile.

    Examples:
        >>> import retrograph as rg
        >>> graph = rg.expand(rg.load_game("line"))
        >>> len(graph), sum(back for _, _, back in graph.edges(data="back"))
        (9, 2)
    """
    require_choice("engine", engine, ENGINES)
    if max_states is not None:
        require_count(option("max_states"), max_states, 1)
    limit, threads = min(max_states or MOST_STATES, MOST_STATES), thread_count(threads)
    if isinstance(game, GameGraph) and (game.graph["symmetry"] or not symmetry):
        store = store_of(game)
        if len(store) > limit:
            raise too_large(limit, len(store), store.layers)
    else:
        rules = Rules(as_game(game), symmetry)
        traits = traits_of(rules.game)
        fingerprint = None if traits.is_data else Fingerprint(rules.game)
        limit = limit if max_states else traits.most_states or limit
        store = _expand(rules, limit, engine, threads)
        if rules.froze_late:  # so some states may have been stored several times
            del store
            store = _expand(rules, limit, engine, threads)
        store = replace(store, fingerprint=fingerprint)
        if traits.compilable:  # any other game is ours, and does not change
            rules.seal()
        if symmetry and not traits.reduced:
            _note_idle_symmetry(store)
    return GameGraph(replace(store, threads=threads))


def _note_idle_symmetry(store: Store) -> None:
    """A symmetry that merges anything nearly always does so near the start, or near the end."""
    rules, count = store.rules, len(store)
    if not overrides(rules.game, "canonical"):
        note_once(f"{option('symmetry', True)} merges nothing, since the game has no canonical.")
        return
    indices = dict.fromkeys([*range(min(count, SAMPLED)), *range(0, count, 1 + count // SAMPLED)])
    children = (child for index in indices for _, child in rules.examine(store.states[index])[2])
    if all(rules.canonical(state) == state for state in chain([rules.start], children)):
        scope = "" if len(indices) == count else f" among {len(indices):,} states of all depths"
        note_once(
            f"{option('symmetry', True)} merged nothing{scope}. {idle_canonical(rules.start)}"
        )


def _expand(rules: Rules, limit: int, engine: Engine, threads: int) -> Store:
    interpreter = Interpreter(rules, limit, threads)
    may_compile = engine == "auto" and traits_of(rules.game).compilable
    choice = Choice(interpreter, threads)
    with spot_checks(rules, interpreter.twin_of), closing(choice), closing(interpreter):
        try:
            if engine == "compiled" and (store := choice.insist()) is not None:
                return store
            for work in interpreter.steps():
                if may_compile and (store := choice.consider(work)) is not None:
                    return store
        except MemoryError:
            raise too_large(None, len(interpreter.states), interpreter.layers, rules) from None
        choice.explain()
    return interpreter.store()

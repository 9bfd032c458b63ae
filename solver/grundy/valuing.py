"""From a game to its `Table`."""

import copy
from collections.abc import Sequence
from functools import partial
from itertools import chain
from random import Random

from ...graphs.compilers.interface import ENGINES, Engine
from ...graphs.errors import (
    CompileError,
    TooLargeError,
    option,
    require_choice,
    require_count,
)
from ...graphs.expansion.expand import expand
from ...graphs.expansion.spot_checks import spot_checks
from ...graphs.game import Game, State, has_parts
from ...graphs.graph import GameGraph, store_of
from ...graphs.kernels.workers import thread_count
from ...graphs.rules import Rules
from ...graphs.store.store import MOST_STATES
from .claims import claims_at, claims_in_play, other_states, require_true, small_states
from .graphs import Parts, WholeStates, too_many
from .impartial import require_impartial
from .table import Table, table_of

CHECKED, SHARE = (
    20_000,
    40,
)  # moves of each kind at which parts are checked; and one in so many more


def valued(
    game: Game | GameGraph,
    roots: Sequence[State],
    symmetry: bool,
    max_states: int | None,
    engine: Engine,
    threads: int | None,
) -> Table:
    own = game.game if isinstance(game, GameGraph) else game
    require_impartial(Rules(own))
    require_choice("engine", engine, ENGINES)
    if max_states is not None:
        require_count(option("max_states"), max_states, 1)
    if roots:
        game = own = _with_roots(own, roots)
    try:
        if has_parts(own):
            return _by_parts(Rules(own, symmetry), max_states or MOST_STATES, engine, threads)
        try:
            graph = expand(
                game, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
            )
        except TooLargeError as error:  # whose remedies are for solving
            raise too_many(error.limit, "states") from None
        return table_of(WholeStates(store_of(graph)))
    except MemoryError:
        raise too_many(None, "parts" if has_parts(own) else "states") from None


def _with_roots(game: Game, more: Sequence[State]) -> Game:
    twin = copy.copy(game)
    vars(twin)["roots"] = partial(_roots, game, more)
    return twin


def _roots(game: Game, more: Sequence[State]) -> chain[State]:
    return chain(game.roots(), more)


def _by_parts(rules: Rules, limit: int, engine: Engine, threads: int | None) -> Table:
    if engine == "compiled":
        raise CompileError(f"A game with parts is interpreted. Leave out {option('engine')}.")
    parts, chance = Parts(rules, limit, thread_count(threads)), Random(0)
    with spot_checks(rules, parts.twin_of):
        for state in chain([rules.start], rules.roots()):
            parts.add(state)
        parts.expand()
        claims = claims_at(parts, small := small_states(parts, chance, CHECKED))
        if rules.start not in small:
            budget = CHECKED + len(parts.ends) // SHARE
            claims += claims_at(parts, other_states(parts, chance), budget)
        parts.expand()
    if rules.froze_late:  # so some parts may have been stored several times
        rules.froze_late = False
        return _by_parts(rules, limit, engine, threads)
    table = table_of(parts)
    if rules.start not in small:
        claims += claims_in_play(table, rules.start, chance, CHECKED)
    require_true(claims, table)
    rules.seal()
    return table

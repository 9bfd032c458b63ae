"""`minimax` and `alphabeta`: their options, checked."""

from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any, TypeAlias, TypeVar, get_args

from ...graphs.compilers.interface import WidenedError
from ...graphs.compilers.later import LaterExaminer
from ...graphs.errors import (
    CompileError,
    InputError,
    RulesError,
    UnknownLeafError,
    UnknownStateError,
    brief,
    option,
    require_choice,
    require_count,
    require_seconds,
)
from ...graphs.expansion.spot_checks import spot_checks
from ...graphs.game import MAX, Payoff, State
from ...graphs.graph import GameGraph, store_of
from ...graphs.rules import Rules, checked_range
from ...graphs.sources.conversion import GameLike, as_game
from ...graphs.traits import has_chance
from ..labels import confirmed_worth, regret
from ..position import labelling_of, state_of
from ..solve import solve
from .algorithms import Conventions, Node
from .deepening import iterations
from .options import MAX_NODES, Fail, Loops, Order, Prefer, RootWindow, Ties
from .ordering import Ordering
from .ranges import Range
from .search import Search
from .spaces import OnGraph, OnRules
from .table import ENTRIES, Capacity
from .walk import CompiledError, MetChanceError, MetMutableError, Run, Walk

T = TypeVar("T")
Evaluate: TypeAlias = Callable[[State], Payoff]


def minimax(
    game: GameLike,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: Loops = "error",
    order: Order = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int | None = None,
    prefer: Prefer = "first",
    table: bool | int = False,
    deepen: bool = False,
    seconds: float | None = None,
) -> Search:
    """Search depth first, by minimax, averaging at any chance nodes.

    Args:
        game: A game, a graph or a tree.
        depth: The plies after which states are estimated. By default it searches to the end.
        at: The state or the position to search from, by default the start.
        symmetry: Drop a move whose state is symmetric to that of an earlier move.
        loops: What becomes of a state that is already on the path, if there is no `depth`: an
            "error", or with "mark" a leaf that is worth the game's `endless`.
        order: Whether moves are tried from the "left", from the "right", or "best" first. That is
            by the last iteration and the estimates, or in a tree with none by the true values.
        evaluate: A function from a state to its estimate for MAX. By default, the game's.
        max_nodes: Stop past this many nodes. By default 2,000,000, or no limit with `seconds`.
        prefer: Among moves of equal value, the "first", or with "quick" the quickest win and the
            slowest loss.
        table: Reuse what was found for a state that is met again. The value stays the same. A
            number is how many entries to keep, and True is a million.
        deepen: Search to depths 1, 2 and so on, up to `depth`, or else until nothing is estimated.
        seconds: Deepen for at most this long. Depth 1 is always finished.

    Returns:
        The value, the move, and what was visited.

    Raises:
        LoopError: Play can loop, and there is neither a `depth` nor `loops="mark"`.
        TooLargeError: The search passes `max_nodes`.
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> search = minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
        >>> search.value, search.move, search.leaf_count
        (3, 0, 9)
    """
    walk = _walk(game, depth, at, symmetry, loops, order, evaluate, max_nodes, None)
    return _search(walk, order, prefer, table, deepen, seconds)


def alphabeta(
    game: GameLike,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: Loops = "error",
    order: Order = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int | None = None,
    fail: Fail = "soft",
    ties: Ties = "prune",
    root_window: RootWindow = "shared",
    prefer: Prefer = "first",
    table: bool | int = False,
    deepen: bool = False,
    seconds: float | None = None,
    payoff_range: tuple[Payoff, Payoff] | None = None,
) -> Search:
    """Find the value, move and target of `minimax`, without visiting what cannot matter.

    Args:
        game: A game, a graph or a tree.
        depth: The plies after which states are estimated. By default it searches to the end.
        at: The state or the position to search from, by default the start.
        symmetry: Drop a move whose state is symmetric to that of an earlier move.
        loops: What becomes of a state that is already on the path, if there is no `depth`: an
            "error", or with "mark" a leaf that is worth the game's `endless`.
        order: Whether moves are tried from the "left", from the "right", or "best" first. That is
            by the last iteration and the estimates, or in a tree with none by the true values.
        evaluate: A function from a state to its estimate for MAX. By default, the game's.
        max_nodes: Stop past this many nodes. By default 2,000,000, or no limit with `seconds`.
        fail: With "hard", each node clamps the value that it returns to its window.
        ties: With "keep", α = β makes no cut.
        root_window: With "fresh", each of the root's moves gets a full window.
        prefer: Among moves of equal value, the "first", or with "quick" the quickest win and the
            slowest loss.
        table: Reuse what was found for a state that is met again. The value stays the same. A
            number is how many entries to keep, and True is a million.
        deepen: Search to depths 1, 2 and so on, up to `depth`, or else until nothing is estimated.
        seconds: Deepen for at most this long. Depth 1 is always finished.
        payoff_range: The least and the most that a leaf can be worth, which allows cuts at chance
            nodes.

    Returns:
        The value, the move, and what was visited and cut.

    Raises:
        LoopError: Play can loop, and there is neither a `depth` nor `loops="mark"`.
        TooLargeError: The search passes `max_nodes`.
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> search = alphabeta([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
        >>> search.value, search.move, search.pruned
        (3, 0, [(1, 1), (1, 2)])
    """
    require_choice("fail", fail, get_args(Fail))
    require_choice("ties", ties, get_args(Ties))
    require_choice("root_window", root_window, get_args(RootWindow))
    conventions = Conventions(
        fail == "hard", ties == "keep", root_window == "fresh", checked_range(payoff_range)
    )
    walk = _walk(game, depth, at, symmetry, loops, order, evaluate, max_nodes, conventions)
    return _search(walk, order, prefer, table, deepen, seconds)


def _search(walk: Walk, *options: Any) -> Search:
    try:
        return _plain_search(walk, *options)
    except UnknownLeafError as leaf:
        if not leaf.name:
            raise
        name = leaf.name
    from .cases import SearchByCases  # few trees need it

    def search_with(x: Payoff) -> Search:
        space = OnRules(Rules(walk.traits.supposing(name, x)))
        return _plain_search(replace(walk, space=space), *options)

    ends = walk.has_chance and walk.conventions and walk.conventions.payoff_range
    return SearchByCases(Range(name, *ends, True, True) if ends else Range(name), search_with)


def _plain_search(
    walk: Walk, order: Order, prefer: Prefer, table: bool | int, deepen: bool, seconds: float | None
) -> Search:
    require_choice("prefer", prefer, get_args(Prefer))
    if table and table is not True:
        require_count(option("table"), table, 1)
    room = Capacity(ENTRIES if table is True else table) if table else None
    walk = replace(walk, quick=prefer == "quick", table_capacity=room)
    if order == "best":
        is_bare_tree = walk.traits.is_tree and not walk.has_estimates
        walk = replace(walk, ordering=Ordering(_true_values(walk) if is_bare_tree else None))
    require_seconds(seconds)
    if seconds is not None:
        walk = replace(walk, must_end=False)
    elif walk.max_nodes == inf:
        walk = replace(walk, max_nodes=MAX_NODES)
    while True:
        try:
            return _run(walk, deepen, seconds)
        except MetChanceError:
            walk = replace(walk, has_chance=True)
        except MetMutableError:
            walk = replace(walk)  # which forgets the states that it has judged


def _run(walk: Walk, deepen: bool, seconds: float | None) -> Search:
    deadline, rules = None if seconds is None else perf_counter() + seconds, walk.space.rules

    def run(walk: Walk) -> Iterable[tuple[Walk, Run]]:
        return iterations(walk, deadline) if deepen or deadline else [(walk, walk.run())]

    is_on_rules = type(walk.space) is OnRules
    with spot_checks(rules) if is_on_rules else nullcontext():
        is_plain = not (walk.has_chance or walk.symmetry or walk.mark_loops or walk.must_end)
        done = (
            _compiling(walk, run) if is_on_rules and is_plain and walk.conventions else [*run(walk)]
        )
    if not deepen and seconds is None:
        return Search(*done[0])
    return Search(*done[-1], [Search(*one) for one in done], is_timed=seconds is not None)


def _compiling(walk: Walk, run: Callable[[Walk], Iterable[T]]) -> list[T]:
    """Begin again on compiled rules if the search proves long.

    Those are asked about states that are not visited. So after any fault there, the interpreter
    begins again, and says what is wrong if it meets that too.
    """
    rules = walk.space.rules
    rules.evaluate = (walk.evaluate or rules.game.evaluate) if walk.has_estimates else None
    attempts: list[list[T]] = []

    def attempt(**changes: Any) -> list[T]:
        """If the time runs out, an earlier attempt may have gone deeper."""
        attempts.insert(0, [])
        ordering = walk.ordering and Ordering(walk.ordering.true_value)
        attempts[0].extend(run(replace(walk, ordering=ordering, **changes)))
        return max(attempts, key=len)

    with closing(later := LaterExaminer(rules)):
        while True:
            try:
                return attempt(later=later)
            except CompiledError as news:
                (examiner,) = news.args
            from .compiled import CompiledWalks  # which loads NumPy

            examiner.may_give_up = True
            try:
                return attempt(compiled=CompiledWalks(examiner, walk.root))
            except WidenedError:
                later.may_compile = True
            except (CompileError, RulesError, MemoryError):
                later.close()


def _true_values(walk: Walk) -> Callable[[Node], Any]:
    if walk.traits.has_unknowns:
        raise InputError(
            f"{option('order', 'best')} ranks this tree by its true values, but some are unknown. "
            "Search from the left or the right."
        )
    labelling = labelling_of(solve(walk.space.rules.game))

    def merit(node: Node) -> Any:
        value, distance = confirmed_worth(labelling, walk.space.state(node))
        loss, delay = regret(labelling.rules, MAX, (value, distance))
        return (-loss, -delay) if walk.quick else value

    return merit


def _walk(
    game: GameLike,
    depth: int | None,
    at: State,
    symmetry: bool,
    loops: Loops,
    order: Order,
    evaluate: Evaluate | None,
    max_nodes: int | None,
    conventions: Conventions | None,
) -> Walk:
    if depth is not None:
        require_count(option("depth"), depth)
    if max_nodes is not None:
        require_count(option("max_nodes"), max_nodes, 1)
    require_choice("loops", loops, get_args(Loops))
    require_choice("order", order, get_args(Order))
    if evaluate is not None and not callable(evaluate):
        raise InputError(f"evaluate must be a function of a state, not {brief(evaluate)}.")
    space, root = _starting_point(game, state_of(at))
    ways = symmetry, loops == "mark", depth is None, order == "right"
    chance = has_chance(space.rules.game)
    return Walk(
        space, root, conventions, depth, *ways, evaluate, max_nodes or inf, has_chance=chance
    )


def _starting_point(game: GameLike, at: State) -> tuple[OnRules, Node]:
    rules = Rules(as_game(game))
    if not isinstance(game, GameGraph):
        return OnRules(rules), rules.origin(at)
    store = store_of(game)
    index = (
        0 if at is None else store.states.find(store.rules.representative(store.rules.freeze(at)))
    )
    if index is None:
        raise UnknownStateError(f"{brief(at)} is not a state of this graph. Search its .game.")
    # A reduced graph's edges are those of other orientations, so there the rules lead the way.
    return (OnRules(rules), rules.origin(at)) if store.rules.symmetry else (OnGraph(store), index)

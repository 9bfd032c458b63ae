"""An independent check of a solution. It shares no code with the solver.

Every worth must follow from those one move on. That local check also proves progress: a
value other than `endless` must come with a distance, and distances fall along best play, so no
cycle of "wins" can support itself.
"""

import math
from array import array
from collections.abc import Callable

import networkx as nx

from ...graphs.errors import VerificationError, brief
from ...graphs.expansion.expand import expand
from ...graphs.game import MAX, Payoff, State
from ...graphs.graph import store_of
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.primitives import prefetch_ahead, wide
from ...graphs.rules import as_payoff
from ...graphs.sources.digraphs.diagram import diagram_of
from ...graphs.sources.digraphs.game import GraphGame
from ...graphs.store.arena import Arena
from ...graphs.store.kinds import payoff_place_of, side_of
from ...graphs.store.store import Store
from ...graphs.support.bounded import bounds_of
from ...graphs.support.types import Fields
from ..chance.expectations import Expectations
from ..distances import Distances
from ..grundy.graphs import WholeStates
from ..grundy.table import table_of
from ..labels import Asked, GraphLabelling, Labelling, as_tiered
from ..methods import TOLERANCE, labelled
from .grundy import verify_table
from .rules import check_graph

NEVER = 1 << 40  # the span of play that does not finish
SOUND, WRONG_VALUE, NO_PROGRESS, WRONG_DISTANCE = range(4)


def verify_labelling(labelling: Labelling, rules: Asked) -> None:
    """Raise `VerificationError` unless the worths fit the graph, and the graph the `rules`."""
    if tiered := as_tiered(labelling):
        tiered.verify(rules)
        return
    solved = labelling.in_memory()
    store, worths = solved.store, solved.worths
    check_graph(store, rules)
    if isinstance(worths, Distances):
        check_worths(store, worths, store.states.__getitem__)
    else:
        from .chance import verify_bounds  # which a game without chance can start without

        assert isinstance(worths, Expectations)
        verify_bounds(store, worths)


def verify_attributes(graph: nx.DiGraph) -> None:
    """Raise `VerificationError` unless the attributes of a plain graph are its solution."""
    store = store_of(expand(GraphGame(diagram_of(graph), literal=True)))
    names = {name for data in graph.nodes.values() for name in data}
    if "grundy" in names and "value" not in names:
        _compare_grundy(graph, store)
    elif store.has_chance:
        _compare(graph, labelled(store, TOLERANCE))
    elif store.rules.is_puzzle:
        _compare_puzzle(graph, labelled(store, TOLERANCE))
    else:
        check_worths(store, _read_worths(graph, store), store.states.__getitem__)
        _check_words(graph, store)


def _compare(graph: nx.DiGraph, solved: GraphLabelling) -> None:
    """Values alone prove nothing where there is chance, so they are held to bounds that do."""
    verify_labelling(solved, "none")
    unit = min((abs(payoff) for payoff in solved.store.payoffs if payoff), default=0)
    for index, state in enumerate(solved):
        value = as_payoff(graph.nodes[state].get("value"))
        low, high = bounds_of(solved.worth(index)[0])
        room = TOLERANCE * max(float(unit), abs(value)) if isinstance(value, float) else 0
        if value is None or not low - room <= value <= high + room:
            raise VerificationError(
                f"State {brief(state)} has value {brief(value)}, but it is from {low} to {high}."
            )
        outcome = solved.node_attributes(index)["outcome"]
        if (claimed := graph.nodes[state].get("outcome", outcome)) not in (outcome, "unsettled"):
            raise VerificationError(
                f"State {brief(state)} has outcome {claimed!r}, but its bounds give {outcome!r}."
            )


def _compare_puzzle(graph: nx.DiGraph, solved: GraphLabelling) -> None:
    """It lacks the distances of failure, so it is held to a checked solution that has them."""
    verify_labelling(solved, "none")
    right = solved.graph()
    for state, data in right.nodes.items():
        own = {"outcome": data["outcome"], **graph.nodes[state]}
        pairs = [(name, own.get(name), data.get(name)) for name in ("value", "distance", "outcome")]
        for child, edge in right[state].items():
            marked = graph[state][child].get("best", edge["best"])
            pairs.append((f"on its move to {brief(child)} best", marked, edge["best"]))
        for name, claimed, given in pairs:
            if claimed != given:
                raise VerificationError(
                    f"State {brief(state)} has {name} {brief(claimed)}, but its moves give {given}."
                )


def _compare_grundy(graph: nx.DiGraph, store: Store) -> None:
    """Values alone prove nothing round a cycle, so they are held to some that have been checked."""
    verify_table(table := table_of(WholeStates(store)), "none")
    for node, state in enumerate(store.states):
        if str(claimed := graph.nodes[state].get("grundy")) != str(table[node]):
            raise VerificationError(
                f"State {brief(state)} has the value {claimed}, but its moves give {table[node]}."
            )


def check_worths(arena: Arena, worths: Distances, state_at: Callable[[int], State]) -> None:
    """The `values` of these worths may be in any order."""
    values, ranks, spans = worths.values, worths.ranks, worths.spans
    results = [0 if payoff is None else payoff for payoff in arena.payoffs]
    numbers = {*values, *results, arena.endless}
    order = sorted(numbers | {-number for number in numbers})
    # Scores are integers in the order of the values, and negate as they do.
    score = {number: 2 * place + 1 - len(order) for place, number in enumerate(order)}
    scores, result_scores = (
        memoryview(array("q", map(score.__getitem__, some))) for some in (values, results)
    )
    arguments = arena.offsets, arena.targets, arena.kinds, ranks, spans, scores, result_scores
    blocks = arena.workers().run(
        _first_fault,
        0,
        len(arena),
        *arguments,
        score[arena.endless],
        arena.relative,
        phase="verifying",
    )
    faults = [block for block in blocks if block[0] != SOUND]
    if not faults:
        return
    fault, index, expected = min(faults)
    value, distance = values[ranks[index]], spans[index] - 1 if spans[index] else None
    source = "its moves give" if arena.result(index) is None else "it is finished, which gives"
    if fault == WRONG_VALUE:
        complaint = f"has value {value}, but {source} {order[(expected + len(order)) // 2]}"
    elif fault == NO_PROGRESS:
        complaint = (
            f"has value {value}, but best play from it never ends, which is worth {arena.endless}"
        )
    else:
        complaint = f"has distance {distance}, but {source} {expected - 1 if expected else None}"
    raise VerificationError(f"State {brief(state_at(index))} {complaint}.")


def _first_fault(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    ranks: Array,
    spans: Array,
    scores: Array,
    result_scores: Array,
    endless: int,
    relative: bool,
) -> tuple[int, int, int]:
    """Return the gravest kind of fault, its first state, and the score or span expected.

    `scores` has an integer for each rank, and `result_scores` one for each of the store's payoffs.
    `endless` is a score too. It writes nothing.
    """
    fault = SOUND, 0, 0
    for state in range(start, stop):
        claimed, sign = scores[ranks[state]], side_of(kinds[state])
        best, shortest, longest = result_scores[payoff_place_of(kinds[state])], 0, 0
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(ranks, targets, move)
            prefetch_ahead(spans, targets, move)
            score = scores[ranks[targets[move]]] * (-1 if relative else 1)
            span = wide(spans[targets[move]]) if spans[targets[move]] else NEVER
            if move == offsets[state] or sign * score > sign * best:
                best, shortest, longest = score, span, span
            elif score == best:
                shortest, longest = min(shortest, span), max(longest, span)
        if claimed != best:
            return WRONG_VALUE, state, best
        gain = sign * (claimed - endless if claimed != endless else claimed)
        span = shortest if gain >= 0 else longest
        expected = 0 if span == NEVER else span + 1
        if expected == 0 and claimed != endless and fault[0] != NO_PROGRESS:
            fault = NO_PROGRESS, state, 0
        elif spans[state] != expected and fault[0] == SOUND:
            fault = WRONG_DISTANCE, state, expected
    return fault


def _read_worths(graph: nx.Graph, store: Store) -> Distances:
    places: dict[Payoff, int] = {}
    ranks, spans = array("q"), array("q")
    for state in store.states:
        data = graph.nodes[state]
        value, distance = as_payoff(data.get("value")), data.get("distance")
        if value is None:
            raise VerificationError(f"State {brief(state)} needs a number as its value.")
        plies = as_payoff(distance)
        if distance is not None and (plies is None or not 0 <= plies < NEVER - 1 or plies % 1):
            raise VerificationError(f"State {brief(state)} has distance {brief(distance)}.")
        ranks.append(places.setdefault(value, len(places)))
        spans.append(0 if plies is None else int(plies) + 1)
    return Distances(list(places), memoryview(ranks), memoryview(spans))


def _check_words(graph: nx.Graph, store: Store) -> None:
    """Check the attributes that follow from values and distances: `outcome` and `best`."""
    rules = store.rules
    for index, state in enumerate(store.states):
        data = graph.nodes[state]
        gain = data["value"] if store.turn(index) == MAX else -data["value"]
        outcome = "win" if gain > 0 else "loss" if gain < 0 else "draw"
        if data.get("outcome", outcome) != outcome:
            raise VerificationError(
                f"State {brief(state)} has outcome {data['outcome']!r}, but is a {outcome}."
            )
        for _, child, edge in graph.edges(state, data=True):
            after, marked = graph.nodes[child], edge.get("best")
            keeps_value = after["value"] * (-1 if rules.relative else 1) == data["value"]
            keeps_distance = _plies(after) + 1 == _plies(data)
            best = keeps_value and (keeps_distance or data["value"] == 0 == rules.endless)
            if marked is not None and marked != best:
                raise VerificationError(
                    f"State {brief(state)} has best={marked} on its move to {brief(child)}."
                )


def _plies(data: Fields) -> float:
    return math.inf if data.get("distance") is None else data["distance"]

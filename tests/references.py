"""Slow and obvious solvers, written from the definitions. They share no code with the product."""

import math
from fractions import Fraction
from itertools import product

import networkx as nx

MAX, MIN = 0, 1


def graph_from(text):
    """Return the graph of "r>a b; a>r", where r has moves to a and b."""
    graph = nx.DiGraph()
    for clause in text.split(";"):
        source, targets = clause.strip().split(">")
        for number, target in enumerate(targets.split()):
            earlier = graph.get_edge_data(source, target, {}).get("moves", ())
            graph.add_edge(
                source, target, moves=(*earlier, f"{target}{number}" if earlier else target)
            )
    return graph


def moves_of(graph, state):
    return [(move, child) for child, data in graph[state].items() for move in data["moves"]]


def result_of(graph, state):
    data = graph.nodes[state]
    if "result" in data or graph[state]:
        return data.get("result")
    return {"loss": -1, "draw": 0, "win": 1}[graph.graph["stuck"]] * (1 - 2 * data["turn"])


def values_of(graph):
    """Play for so long that stopping, at the price of endless play, makes no difference."""
    sign = -1 if graph.graph["relative"] else 1
    values = dict.fromkeys(graph, graph.graph["endless"])
    for _ in range(2 * len(graph) + 1):
        values = {
            state: (min if turn == MIN else max)(sign * values[child] for child in graph[state])
            if graph[state]
            else result_of(graph, state)
            for state, turn in graph.nodes(data="turn")
        }
    return values


def labels_of(graph):
    """Return each state's (value, distance, best moves)."""
    sign, endless, values = (
        -1 if graph.graph["relative"] else 1,
        graph.graph["endless"],
        values_of(graph),
    )

    def keeping(state):
        return [
            (m, child)
            for m, child in moves_of(graph, state)
            if sign * values[child] == values[state]
        ]

    def hurries(state):
        value = values[state]
        if value == endless:
            return value == 0 or graph.nodes[state]["turn"] == (MAX if value > 0 else MIN)
        return graph.nodes[state]["turn"] == (MAX if value > endless else MIN)

    plies = dict.fromkeys(graph, math.inf)
    for _ in range(len(graph) + 1):
        plies = {
            state: 1 + (min if hurries(state) else max)(plies[child] for _, child in keeping(state))
            if graph[state]
            else 0
            for state in graph
        }
    return {
        state: (
            values[state],
            None if plies[state] == math.inf else plies[state],
            tuple(
                move
                for move, child in keeping(state)
                if values[state] == 0 == endless or plies[child] + 1 == plies[state]
            ),
        )
        for state in graph
    }


def depths_of(graph):
    depths = nx.single_source_shortest_path_length(graph, graph.graph["start"])
    return {state: depths.get(state, 0) for state in graph}


def tree_minimax(tree, maximising=True):
    """Return the value, and the first path of indices that attains it."""
    if not isinstance(tree, list):
        return tree, ()
    answers = [tree_minimax(child, not maximising) for child in tree]
    value = (max if maximising else min)(value for value, _ in answers)
    move = [value for value, _ in answers].index(value)
    return value, (move, *answers[move][1])


def random_play_of(graph):
    """Return the exact chances of a win for MAX, for MIN and of a draw, by Gauss-Jordan."""
    relative = graph.graph["relative"]
    places = [(state, side) for state in graph for side in (0, 1)]
    finished = {state for state in graph if not graph[state]}
    rows = []
    for state, side in places:
        row = [Fraction(place == (state, side)) for place in places] + [Fraction(0)] * 3
        if state in finished or not nx.descendants(graph, state) & finished:
            payoff = result_of(graph, state) if state in finished else graph.graph["endless"]
            payoff = -payoff if side else payoff
            row[-3 if payoff > 0 else -2 if payoff < 0 else -1] = Fraction(1)
        else:
            moves = moves_of(graph, state)
            for _, child in moves:
                row[places.index((child, side ^ relative))] -= Fraction(1, len(moves))
        rows.append(row)
    for pivot in range(len(places)):
        rows[pivot] = [entry / rows[pivot][pivot] for entry in rows[pivot]]
        for other, row in enumerate(rows):
            if other != pivot and row[pivot]:
                rows[other] = [a - row[pivot] * b for a, b in zip(row, rows[pivot], strict=True)]
    return tuple(rows[places.index((graph.graph["start"], 0))][-3:])


def expectation_of(graph, choices):
    """Return each state's exact expected payoff once every player's move is fixed."""
    states = list(graph)
    walk = nx.DiGraph()
    walk.add_nodes_from(states)
    for state in states:
        if state in choices:
            walk.add_edge(state, choices[state], odds=1)
        else:
            walk.add_edges_from(graph.edges(state, data=True))
    finished, rows = {state for state in states if not graph[state]}, []
    for state in states:
        row = [Fraction(other == state) for other in states] + [Fraction(0)]
        if state in finished:
            row[-1] = Fraction(graph.nodes[state]["result"])
        elif not nx.descendants(walk, state) & finished:
            row[-1] = Fraction(graph.graph["endless"])
        else:
            odds = {child: Fraction(data["odds"]) for child, data in walk[state].items()}
            for child, weight in odds.items():
                row[states.index(child)] -= weight / sum(odds.values())
        rows.append(row)
    # Play that can still end may also fall into a trap, whose states have their rows already.
    for pivot in range(len(states)):
        rows[pivot] = [entry / rows[pivot][pivot] for entry in rows[pivot]]
        for other, row in enumerate(rows):
            if other != pivot and row[pivot]:
                rows[other] = [a - row[pivot] * b for a, b in zip(row, rows[pivot], strict=True)]
    return {state: row[-1] for state, row in zip(states, rows, strict=True)}


def strategies_of(graph, player, allowed=None):
    own = [state for state, turn in graph.nodes(data="turn") if turn == player and graph[state]]
    options = (graph[state] if allowed is None else allowed(state) for state in own)
    return [dict(zip(own, moves, strict=True)) for moves in product(*options)]


def secured_by(graph, player, strategy):
    """Return what a strategy gets from each state, against every reply."""
    replies = [expectation_of(graph, strategy | one) for one in strategies_of(graph, 1 - player)]
    return {
        state: (min if player == MAX else max)(one[state] for one in replies) for state in graph
    }


def expected_values_of(graph):
    """Try every pair of strategies."""
    secured = [secured_by(graph, MAX, one) for one in strategies_of(graph, MAX)]
    return {state: max(one[state] for one in secured) for state in graph}

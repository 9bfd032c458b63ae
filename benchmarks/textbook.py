"""The baseline: Connect Four solved as a textbook would, on a plain NetworkX graph.

python benchmarks/textbook.py WIDTH HEIGHT
"""

import json
import sys
from collections import deque

import networkx as nx


def lines_of_four(width, height):
    """Return every four cells in a line. Cells are numbered up each column in turn."""
    return [
        [(column + i * across) * height + row + i * up for i in range(4)]
        for column in range(width)
        for row in range(height)
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1))
        if column + 3 * across < width and 0 <= row + 3 * up < height
    ]


def expand(width, height):
    lines = lines_of_four(width, height)
    start = ("." * (width * height), "X")
    graph, queue = nx.DiGraph(), deque([start])
    graph.add_node(start)
    while queue:
        state = board, mover = queue.popleft()
        other = "O" if mover == "X" else "X"
        if any(board[a] == board[b] == board[c] == board[d] == other for a, b, c, d in lines):
            graph.nodes[state].update(outcome="loss", distance=0)
            continue
        for column in range(width):
            cell = board.find(".", column * height, (column + 1) * height)
            if cell >= 0:
                child = (board[:cell] + mover + board[cell + 1 :], other)
                if child not in graph:
                    queue.append(child)
                graph.add_edge(state, child, move=column)
    return graph


def retrograde(graph):
    hopes = dict(graph.out_degree)
    queue = deque(state for state, data in graph.nodes(data=True) if data)
    while queue:
        state = queue.popleft()
        data = graph.nodes[state]
        for parent in graph.predecessors(state):
            hopes[parent] -= 1
            if not graph.nodes[parent] and (data["outcome"] == "loss" or hopes[parent] == 0):
                outcome = "win" if data["outcome"] == "loss" else "loss"
                graph.nodes[parent].update(outcome=outcome, distance=data["distance"] + 1)
                queue.append(parent)


if __name__ == "__main__":
    game = expand(*map(int, sys.argv[1:]))
    retrograde(game)
    outcomes = [outcome for _, outcome in game.nodes(data="outcome")]
    counts = {"wins": outcomes.count("win"), "losses": outcomes.count("loss")}
    print(json.dumps({"states": len(game), **counts}))

"""The peers that install from PyPI, each doing the same job as Retrograph.

python benchmarks/peers.py value-iteration    # Connect Four 4×4, by OpenSpiel
python benchmarks/peers.py alphabeta          # all of tic-tac-toe, by everyone, as JSON
"""

import json
import sys
import timeit

REPEATS = 15


def value_iteration():
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    game = pyspiel.load_game("connect_four", {"rows": 4, "columns": 4})
    return {"states": len(value_iteration(game, -1, 0.01, cyclic_game=True))}


def openspiel_search():
    import pyspiel
    from open_spiel.python.algorithms import minimax

    game = pyspiel.load_game("tic_tac_toe")
    return lambda: minimax.alpha_beta_search(game)


def easyai_search():
    from easyAI import AI_Player, Negamax
    from easyAI.games import TicTacToe

    negamax = Negamax(9)
    game = TicTacToe([AI_Player(negamax), AI_Player(negamax)])
    return lambda: negamax(game)


def calls_of(name, search):
    """Count a peer's nodes: the calls of its recursive function, in a run that is not timed."""
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append((event, frame.f_code.co_name)))
    search()
    sys.setprofile(None)
    return calls.count(("call", name))


def alphabeta():
    import retrograph as rg

    game = rg.load_game("tictactoe")
    graph = rg.expand(game)
    searches = {
        "rules": lambda: rg.alphabeta(game),
        "graph": lambda: rg.alphabeta(graph),
        "OpenSpiel": openspiel_search(),
        "easyAI": easyai_search(),
    }
    nodes = {name: searches[name]().node_count for name in ("rules", "graph")}
    nodes["OpenSpiel"] = calls_of("_alpha_beta", searches["OpenSpiel"])
    nodes["easyAI"] = calls_of("negamax", searches["easyAI"])
    # Taking turns spreads any slow spell of the machine over all of them.
    rounds = [[timeit.timeit(run, number=1) for run in searches.values()] for _ in range(REPEATS)]
    best = map(min, zip(*rounds, strict=True))
    return {name: [seconds, nodes[name]] for name, seconds in zip(searches, best, strict=True)}


if __name__ == "__main__":
    print(json.dumps({"value-iteration": value_iteration, "alphabeta": alphabeta}[sys.argv[1]]()))

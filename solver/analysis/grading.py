"""How well depth-limited search plays, judged by the exact solution."""

import random
from typing import Any

from ...graphs.support.progress import listening, report
from ...graphs.support.text import json_number
from ..labels import GraphLabelling
from ..position import Position, position_at
from ..search.textbook import alphabeta, minimax

NODE_BUDGET = 15_000_000  # roughly what the deepest minimax may visit, over all the states
FEWEST, MOST = 10, 5_000  # states graded, unless the caller chooses


def grade_search(
    solved: GraphLabelling, depths: list[int], sample: int | None, seed: int
) -> dict[str, Any]:
    """Return a row for each depth under "search", and whether the states were "sampled"."""
    store, tally = solved.store, solved.tally
    unfinished = tally.states - tally.terminal
    if sample is None:
        nodes = max(tally.moves / max(unfinished, 1), 1) ** min(max(depths), 20)
        sample = min(max(int(NODE_BUDGET / nodes), FEWEST), MOST)
    if sample >= unfinished:
        indices = [index for index in range(len(store)) if store.result(index) is None]
    else:
        chance, chosen = random.Random(seed), set[int]()
        while len(chosen) < sample:
            if store.result(index := chance.randrange(len(store))) is None:
                chosen.add(index)
        indices = sorted(chosen)
    positions = [position_at(solved, index) for index in indices]
    rows = [_grade(solved, positions, depth) for depth in depths if positions]
    return {"search": rows, "sampled": sample < unfinished, "seed": seed}


def _grade(solved: GraphLabelling, positions: list[Position], depth: int) -> dict[str, Any]:
    rules, kept, plain_nodes, pruned_nodes, example = solved.rules, 0, 0, 0, None
    game = rules.game if rules.symmetry else solved.graph()
    for done, position in enumerate(positions):
        report(f"searching to depth {depth}", done, len(positions))
        with listening(None):
            search = alphabeta(game, depth, at=position.state, max_nodes=10 * NODE_BUDGET)
            plain_nodes += minimax(
                game, depth, at=position.state, max_nodes=10 * NODE_BUDGET
            ).node_count
        pruned_nodes += search.node_count
        value = position.move_values[search.move][0]
        kept += value == position.value
        if value != position.value and not example:
            example = {
                "state": position.label,
                "value": json_number(position.value),
                "move": position.move_label(search.move),
                "move_value": json_number(value),
                "best_moves": list(map(position.move_label, position.best_moves)),
            }
    return {
        "depth": depth,
        "states": len(positions),
        "keeps_value": kept / len(positions),
        "minimax_nodes": plain_nodes / len(positions),
        "alphabeta_nodes": pruned_nodes / len(positions),
        "example": example,
    }

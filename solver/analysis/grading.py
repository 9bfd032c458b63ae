"""How well an agent or a depth-limited search plays, judged by the exact solution."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from ...graphs.errors import InputError, brief, option, require_count
from ...graphs.game import CHANCE, MAX, MIN, Move, State
from ...graphs.sources.conversion import GameLike
from ...graphs.support.bounded import bounds_of
from ...graphs.support.progress import listening, report
from ...graphs.support.text import json_number
from ...graphs.support.types import Fields
from ..labels import GraphLabelling, Labelling, Worth
from ..position import Position, labelling_of, position_at, stored
from ..search.textbook import alphabeta, minimax
from ..solve import solve
from .agents import Agent, Player
from .exploiting import exploited

NODE_BUDGET = 15_000_000  # roughly what the deepest minimax may visit, over all the states
FEWEST, MOST = 10, 5_000  # states at which a search is graded, unless the caller chooses
SAMPLE, REPLIES = 10_000, 5  # the same for an agent; and for each, those that a reply may explore
EXAMPLES = 3  # of each distance's mistakes


def grade(solution: GameLike, agent: Agent, *, sample: int | None = None, seed: int = 0) -> Fields:
    """Measure a player against perfect play.

    An illegal move or an exception is a mistake, and forfeits that game. An agent that chooses at
    random is asked 16 times at each state, and is taken to choose as often as it did there.

    Args:
        solution: A solution, or a game to solve.
        agent: A function from a state to a move, or to its label.
        sample: At how many states to ask it, by default up to 10,000. The best reply to it is
            sought among five times as many, and at least 50,000.
        seed: For choosing them.

    Returns:
        A dict. "keeps_value" is the share of "states" at which its move keeps the value, and
        "plays_best" where that is a best move. "mistakes" has a row for each "distance" from the
        end, with "examples". "faults" lists what went wrong, and how often. "as_max" and "as_min"
        have the "value" for MAX that the best reply forces when it plays that side, and the "line".
        If not every reply could be tried, "complete" is false, and the agent may do worse still.
        For a "random" agent the values are estimates. "exact" is true when neither doubt applies.
        A puzzle has no "as_min".

    Raises:
        InputError: The agent is no function.

    Examples:
        >>> import retrograph as rg
        >>> report = grade(rg.load_game("tictactoe"), lambda state: 4)  # which is soon illegal
        >>> report["as_max"]["value"], report["as_max"]["fault"]
        (-1, 'returns 4, which is no legal move')
    """
    if not callable(agent):
        raise InputError(
            f"The agent must be a function from a state to a move, not {brief(agent)}."
        )
    if sample is not None:
        require_count(option("sample"), sample, 1)
    labelling = labelling_of(solve(solution))
    player, budget = Player(labelling.rules, agent), REPLIES * max(sample or 0, SAMPLE)
    positions, is_sampled = _choices(labelling, sample or SAMPLE, seed)
    marks = _marks(player, positions, "asking the agent")
    sides = {
        name: None
        if side == MIN and labelling.rules.is_puzzle
        else exploited(labelling, player, side, budget, seed)
        for name, side in (("as_max", MAX), ("as_min", MIN))
    }
    return marks | {"sampled": is_sampled, "seed": seed, "random": player.is_random, **sides}


def grade_search(
    solved: GraphLabelling, depths: list[int], sample: int | None, seed: int
) -> Fields:
    """Return a row for each depth under "search", and whether the states were "sampled"."""
    if sample is None:
        tally = solved.tally
        nodes = max(tally.moves / max(tally.states - tally.terminal, 1), 1) ** min(max(depths), 20)
        sample = min(max(int(NODE_BUDGET / nodes), FEWEST), MOST)
    positions, is_sampled = _choices(solved, sample, seed)
    rows = [_searched(solved, positions, depth) for depth in depths if positions]
    return {"search": rows, "sampled": is_sampled, "seed": seed}


def _searched(solved: GraphLabelling, positions: list[Position], depth: int) -> Fields:
    game = solved.rules.game if solved.rules.symmetry else solved.graph()
    moves, plain_nodes, pruned_nodes = dict[State, Move](), 0, 0
    for done, position in enumerate(positions):
        report(f"searching to depth {depth}", done, len(positions))
        options: Fields = {"at": position.state, "max_nodes": 10 * NODE_BUDGET}
        with listening(None):
            search, plain = alphabeta(game, depth, **options), minimax(game, depth, **options)
        moves[stored(position)[0]] = search.move
        plain_nodes, pruned_nodes = plain_nodes + plain.node_count, pruned_nodes + search.node_count
    player = Player(solved.rules, lambda state: moves[solved.rules.freeze(state)])
    marks = _marks(player, positions, "grading")
    return {
        "depth": depth,
        "states": len(positions),
        "keeps_value": marks["keeps_value"],
        "minimax_nodes": plain_nodes / len(positions),
        "alphabeta_nodes": pruned_nodes / len(positions),
        "example": next((one for row in marks["mistakes"] for one in row["examples"]), None),
    }


def _choices(labelling: Labelling, count: int, seed: int) -> tuple[list[Position], bool]:
    """Return some positions at which a player moves, and whether there are more."""
    from ..tables.sampling import sampled  # which loads NumPy

    def is_choice(worth: Worth, turn: int) -> bool:
        return turn != CHANCE and worth[1] != 0

    labelling, tally = labelling.listed(), labelling.tally
    # With chance there are no distances to tell the finished states by, so more are drawn.
    share = 1 if labelling.stakes is None else tally.states / max(tally.states - tally.terminal, 1)
    size = count + 1
    while True:
        size = int(size * share)
        indices = sampled(labelling, size, seed, is_choice)
        found = {index: position_at(labelling, index) for index in sorted(indices)}
        kept = [index for index in indices if labelling.stakes is None or found[index].moves]
        if len(kept) > count or len(indices) < size:
            return [found[index] for index in sorted(kept[:count])], len(kept) > count
        size *= 2


def _marks(player: Player, positions: Sequence[Position], phase: str) -> Fields:
    rows: dict[int | None, Fields] = defaultdict(
        lambda: {"states": 0, "mistakes": 0, "examples": []}
    )
    faults: dict[str, Fields] = {}
    best = 0.0
    for done, position in enumerate(positions):
        report(phase, done, len(positions))
        row, options = (
            rows[position.distance],
            {stored(one.position)[0]: one for one in position.options},
        )
        row["states"] += 1
        for choice, times in (choices := player.choices(stored(position)[0])).items():
            share, played = times / choices.total(), options.get(choice.child)
            best += share * bool(played and played.best)
            if played and _overlap(bounds_of(played.value), position.bounds):
                continue
            row["mistakes"] += share if share < 1 else 1
            if played is None:
                kind = (
                    choice.words.partition(":")[0]
                    if choice.words.startswith("raises")
                    else "illegal"
                )
                first = {"fault": choice.words, "state": position.label, "states": 0}
                faults.setdefault(kind, first)["states"] += 1
            elif len(row["examples"]) < EXAMPLES:
                row["examples"].append(_example(position, choice.words, played.value))
    wrong, count = sum(row["mistakes"] for row in rows.values()), len(positions)
    order = sorted(rows, key=lambda distance: inf if distance is None else distance)
    return {
        "states": count,
        "keeps_value": (count - wrong) / count if count else 1.0,
        "plays_best": best / count if count else 1.0,
        "mistakes": [{"distance": one, **rows[one]} for one in order if rows[one]["mistakes"]],
        "faults": list(faults.values()),
    }


def _overlap(*bounds: Iterable[float]) -> bool:
    lows, highs = zip(*bounds, strict=True)
    return max(lows) <= min(highs)


def _example(position: Position, move: str, value: float) -> Fields:
    return {
        "state": position.label,
        "value": json_number(position.value),
        "move": move,
        "move_value": json_number(value),
        "best_moves": list(map(position.move_label, position.best_moves)),
    }

"""`prove` against `solve`, and a search with a table against easyAI's. It prints Markdown tables.

python benchmarks/searching.py    # about five minutes; or name some of: proofs large engines
"""

import json
import shlex
import sys
import timeit
from functools import partial

from easyAI import AI_Player, Negamax, TranspositionTable, TwoPlayerGame
from easyAI.games import ConnectFour

import retrograph as rg
from run import HERE, medians, retrograph, row, size, table

DEPTH, WIDTH, HEIGHT = 8, 7, 6
LINES = [
    [(r + step * dr, c + step * dc) for step in range(4)]
    for r in range(HEIGHT)
    for c in range(WIDTH)
    for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1))
    if r + 3 * dr < HEIGHT and 0 <= c + 3 * dc < WIDTH
]
# The one estimate: a disc is worth the number of lines through its cell.
WEIGHTS = [[sum((r, c) in line for line in LINES) for c in range(WIDTH)] for r in range(HEIGHT)]


def dropped(state, column):
    """The rules that both searches use. A state is seen by its mover, and carries its estimate."""
    mine, filled, estimate = state
    cells = filled | (filled + (1 << (column * (HEIGHT + 1))))
    row = (cells ^ filled).bit_length() - 1 - column * (HEIGHT + 1)
    return mine ^ filled, cells, -estimate - WEIGHTS[row][column]


def is_lost(state):
    theirs = state[0] ^ state[1]
    for step in 1, HEIGHT, HEIGHT + 1, HEIGHT + 2:
        pairs = theirs & (theirs >> step)
        if pairs & (pairs >> (2 * step)):
            return True
    return False


def is_free(state, column):
    return not state[1] >> (column * (HEIGHT + 1) + HEIGHT - 1) & 1


class Ours(rg.Game):
    relative, stuck = True, "draw"

    def start(self):
        return 0, 0, 0

    def moves(self, state):
        return ((c, dropped(state, c)) for c in range(WIDTH) if is_free(state, c))

    def result(self, state):
        return -1 if is_lost(state) else None

    def evaluate(self, state):
        return state[2]


class Lean(TwoPlayerGame):
    """The same rules for easyAI, with the `unmake_move` that spares it a copy of each position."""

    visits = 0

    def __init__(self):
        self.states, self.current_player = [(0, 0, 0)], 1

    def possible_moves(self):
        return [column for column in range(WIDTH) if is_free(self.states[-1], column)]

    def make_move(self, column):
        Lean.visits += 1
        self.states.append(dropped(self.states[-1], column))

    def unmake_move(self, column):
        self.states.pop()

    def is_over(self):
        return is_lost(self.states[-1])

    def scoring(self):
        return -1000 if self.is_over() else self.states[-1][2]

    def ttentry(self):
        return self.states[-1]


class Bundled(ConnectFour):
    """easyAI's own Connect Four, with that estimate and a key for the table."""

    def __init__(self):
        super().__init__([AI_Player(None), AI_Player(None)])

    def make_move(self, column):
        Lean.visits += 1
        super().make_move(column)

    def scoring(self):
        discs = (self.board == self.current_player) * 1 - (self.board == self.opponent_index)
        return -1000 if self.lose() else int((discs * WEIGHTS).sum())

    def ttentry(self):
        return self.board.tobytes()


def easyai(game):
    Lean.visits, negamax = 1, Negamax(DEPTH, tt=TranspositionTable())
    negamax(game())
    return round(negamax.alpha), Lean.visits


def ours(**options):
    search = rg.alphabeta(Ours(), DEPTH, table=True, deepen=True, **options)
    return search.value, search.node_count


def engines():
    jobs = {
        "easyAI's `Negamax` and table, on the same rules": (partial(easyai, Lean), 5),
        "the same, on its own `ConnectFour`": (partial(easyai, Bundled), 1),
        "`table`, `deepen`": (ours, 5),
        'the same, with `order="best"`': (partial(ours, order="best"), 5),
    }
    table(f"Connect Four 7×6 to depth {DEPTH}", "value", "nodes", "seconds", "× the first")
    baseline = None
    for title, (job, repeats) in jobs.items():
        found = []
        seconds = min(timeit.repeat(partial(run_into, found, job), number=1, repeat=repeats))
        baseline = baseline or seconds
        row(title, found[0][0], f"{found[0][1]:,}", f"{seconds:.2f}", f"{baseline / seconds:.2f}")


def run_into(found, job):
    found.append(job())


def path_of(words):
    name, _, rest = words.partition(" ")
    found = next(HERE.rglob(name), None) if name.endswith(".py") else None
    return f"{shlex.quote(str(found))} {rest}" if found else words


def proofs():
    table("game", "value", "states to prove", "share", "seconds", "to solve")
    for words in (
        "breakthrough.py width=4 height=4",
        "breakthrough.py width=3 height=5",
        "hex.py size=4",
        "connect-four width=5 height=4",
    ):
        jobs = (partial(retrograph, f"{verb} {path_of(words)}") for verb in ("prove", "solve"))
        proof, solution = medians(*jobs, repeats=1 if "5" in words or "hex" in words else 3)
        value = json.loads(proof.output)["value"]
        assert value == json.loads(solution.output)["value"]
        share, times = f"{proof.states / solution.states:.2%}", (proof.seconds, solution.seconds)
        row(f"`{words}`", value, f"{proof.states:,}", share, *(f"{one:.1f}" for one in times))


def large():
    table("game", "winner", "states to prove", "seconds", "peak memory")
    for side in 6, 7:
        words = f"domineering.py rows={side} columns={side}"
        run = retrograph(f"prove {path_of(words)} --symmetry")
        winner = json.loads(run.output)["winner"]
        row(f"`{words}`", winner, f"{run.states:,}", f"{run.seconds:.0f}", size(run.peak))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("proofs", "large", "engines"):
        {"proofs": proofs, "large": large, "engines": engines}[name]()

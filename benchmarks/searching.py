"""`prove` against `solve`, and a search with a table against easyAI's. It prints Markdown tables.

python benchmarks/searching.py    # about five minutes; or name some of: proofs large engines
"""

import json
import shlex
import sys
import timeit
from functools import partial

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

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
    """The same rules for easyAI."""

    visits = 0

    def __init__(self):
        self.state, self.before, self.current_player = (0, 0, 0), None, 1

    def possible_moves(self):
        return [column for column in range(WIDTH) if is_free(self.state, column)]

    def make_move(self, column):
        Lean.visits += 1
        self.state = dropped(self.state, column)

    def is_over(self):
        return is_lost(self.state)

    def scoring(self):
        return -1000 if self.is_over() else self.state[2]

    def ttentry(self):
        return self.state


class Undoing(Lean):
    """The optional `unmake_move` spares easyAI a copy of each position."""

    def make_move(self, column):
        Lean.visits += 1
        self.state, self.before = dropped(self.state, column), (self.state, self.before)

    def unmake_move(self, column):
        self.state, self.before = self.before


def easyai(game):
    Lean.visits, negamax = 1, Negamax(DEPTH, tt=TranspositionTable())
    negamax(game())
    return round(negamax.alpha), Lean.visits


def ours(**options):
    search = rg.alphabeta(Ours(), DEPTH, table=True, deepen=True, **options)
    return search.value, search.node_count


def engines():
    jobs = {
        "easyAI's `Negamax` and table, undoing moves": partial(easyai, Undoing),
        "the same, copying positions": partial(easyai, Lean),
        "`table`, `deepen`": ours,
        'the same, with `order="best"`': partial(ours, order="best"),
    }
    # Taking turns spreads any slow spell of the machine over all of them.
    rounds = [[timeit.timeit(job, number=1) for job in jobs.values()] for _ in range(3)]
    times = list(map(min, zip(*rounds, strict=True)))
    table(
        f"Connect Four 7×6 to depth {DEPTH}", "value", "nodes", "seconds", "× undoing", "× copying"
    )
    for (title, job), seconds in zip(jobs.items(), times, strict=True):
        value, nodes = job()
        row(
            title,
            value,
            f"{nodes:,}",
            *(f"{n:.2f}" for n in (seconds, times[0] / seconds, times[1] / seconds)),
        )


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
    for columns in 6, 7:
        words = f"domineering.py rows=6 columns={columns}"
        run = retrograph(f"prove {path_of(words)} --symmetry")
        winner = json.loads(run.output)["winner"]
        row(f"`{words}`", winner, f"{run.states:,}", f"{run.seconds:.0f}", size(run.peak))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("proofs", "large", "engines"):
        {"proofs": proofs, "large": large, "engines": engines}[name]()

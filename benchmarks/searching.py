"""Proofs, and alpha-beta against easyAI's. It prints Markdown tables.

python benchmarks/searching.py engines threads    # or with no names, all that need no other file
python benchmarks/searching.py proofs             # over half an hour, in 4 GB
python benchmarks/searching.py pons=PROGRAM       # Pascal Pons' solver, built for 6×5
python benchmarks/searching.py positions=FILE     # each line has columns from 0, and a score
"""

import json
import shlex
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

import retrograph as rg
from retrograph.games.connect_four import ConnectFour
from run import ENVIRONMENT, HERE, medians, retrograph, row, size, table

ENVIRONMENT.setdefault("RETROGRAPH_MEMORY", "4")
PUBLISHED = {
    "breakthrough.py width=5 height=5": -1,  # Saffidine, Jouandeau and Cazenave
    "connect.py width=6 height=6": -1,  # Tromp
    "domineering.py rows=7 columns=7 --symmetry": 1,  # Breuker, Uiterwijk and van den Herik
    "hex.py size=5": 1,  # Nash
    "kalah holes=5 seeds=4": 12,  # Irving, Donkers and Uiterwijk
    "kalah holes=6 seeds=3": 2,
}
DEPTH, WIDTH, HEIGHT = 10, 7, 6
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


class Packed(ConnectFour):
    """The built-in rules, with the same estimate."""

    def __init__(self):
        super().__init__(WIDTH, HEIGHT)
        cells = [(WEIGHTS[r][c], c * self.stride + r) for r in range(HEIGHT) for c in range(WIDTH)]
        self.masks = [sum((weight >> n & 1) << bit for weight, bit in cells) for n in range(4)]

    def evaluate(self, state):
        filled, total = self.filled(state), 0
        for n, mask in enumerate(self.masks):
            total += (
                (filled & mask & state).bit_count() - (filled & mask & ~state).bit_count()
            ) << n
        return total


class OnPacked(TwoPlayerGame):
    """Those rules for easyAI, whose moves are the states that they lead to."""

    rules = Packed()

    def __init__(self):
        self.line, self.current_player = [self.rules.start()], 1

    def possible_moves(self):
        return [child for _, child in self.rules.moves(self.line[-1])]

    def make_move(self, child):
        Lean.visits += 1
        self.line.append(child)

    def unmake_move(self, child):
        self.line.pop()

    def is_over(self):
        return self.rules.result(self.line[-1]) is not None

    def scoring(self):
        sign = 1 - 2 * self.rules.turn(self.line[-1])
        return -1000 if self.is_over() else sign * self.rules.evaluate(self.line[-1])

    def ttentry(self):
        return self.line[-1]


def easyai(game):
    Lean.visits, negamax = 1, Negamax(DEPTH, tt=TranspositionTable())
    negamax(game())
    return round(negamax.alpha), Lean.visits


def ours(game):
    search = rg.alphabeta(game, DEPTH, table=True, max_nodes=10**8)
    return search.value, search.node_count


def engines():
    """Within one process. A new game has to be compiled, and the same one again does not."""
    table(f"Connect Four 7×6 to depth {DEPTH}", "value", "nodes", "seconds", "× easyAI")
    for rules, kind, peer in ("packed", Packed, OnPacked), ("tuples", Ours, Undoing):
        game, times = kind(), []
        jobs = {
            "easyAI": partial(easyai, peer),
            "a new game": lambda kind=kind: ours(kind()),
            "the same game again": partial(ours, game),
        }
        for title, job in jobs.items():
            value, nodes = job()
            times.append(min(timeit.repeat(job, number=1, repeat=2)))
            figures = f"{nodes:,}", f"{times[-1]:.2f}", f"{times[0] / times[-1]:.1f}"
            row(f"{rules}: {title}", value, *figures)


def path_of(words):
    name, _, rest = words.partition(" ")
    found = next(HERE.rglob(name), None) if name.endswith(".py") else None
    return f"{shlex.quote(str(found))} {rest}" if found else words


def interpreted_rate(words):
    """Return the states a second of a proof that is stopped, less the time to start."""
    runs = [stopped(f"{words} --engine python --max-states {count}") for count in (1, 30_000)]
    return 30_000 / (runs[1] - runs[0])


def stopped(words):
    began, command = time.perf_counter(), [sys.executable, "-m", "retrograph", "prove"]
    run = subprocess.run([*command, *shlex.split(words)], capture_output=True, text=True)
    assert "reached --max-states" in run.stderr, run.stderr
    return time.perf_counter() - began


def proofs(only=""):
    table("game", "value", "states", "seconds", "× interpreted, a state", "peak memory")
    for words, value in PUBLISHED.items():
        if only in words:
            run, rate = retrograph(f"prove {path_of(words)}"), interpreted_rate(path_of(words))
            assert json.loads(run.output)["value"] == value
            figures = f"{run.states:,}", f"{run.seconds:.0f}", f"{run.rate / rate:.0f}"
            row(f"`{words}`", f"{value:+}", *figures, size(run.peak))


def threads():
    table("game", "seconds on one thread", "on two", "×")
    for words in "connect-four width=6 height=5", "breakthrough.py width=4 height=6":
        jobs = (partial(retrograph, f"prove {path_of(words)} --threads {n}") for n in (1, 2))
        one, two = (run.seconds for run in medians(*jobs, repeats=1 if "py" in words else 3))
        row(f"`{words}`", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}")


def pons(program):
    def theirs():
        began = time.perf_counter()
        run = subprocess.run(
            [program, "-w"], input="\n", capture_output=True, text=True, check=True
        )
        assert run.stdout.split() == ["0"], run.stdout
        return time.perf_counter() - began

    def mine():
        run = retrograph("prove connect-four width=6 height=5 --who-wins")
        assert json.loads(run.output)["outcome"] == "draw"
        return run.seconds

    peer, own = medians(theirs, mine)
    table("who wins Connect Four 6×5", "seconds", "× Pons")
    row("Pons' solver", f"{peer:.2f}", 1)
    row("`prove --who-wins`", f"{own:.2f}", f"{own / peer:.1f}")


def positions(path):
    game, lines, began = (
        ConnectFour(7, 6),
        Path(path).read_text().splitlines(),
        time.perf_counter(),
    )
    for columns, score in map(str.split, lines):
        proof = rg.prove(game, at=rg.locate(game, after=" ".join(columns)), who_wins=True)
        assert proof.outcome == ["loss", "draw", "win"][(int(score) >= 0) + (int(score) > 0)], (
            columns
        )
    table("positions", "all right", "seconds")
    row(Path(path).stem, f"{len(lines):,}", f"{time.perf_counter() - began:.1f}")


if __name__ == "__main__":
    groups = {one.__name__: one for one in (engines, threads, proofs, pons, positions)}
    for name, *given in (word.split("=", 1) for word in sys.argv[1:] or [*groups][:3]):
        groups[name](*given)

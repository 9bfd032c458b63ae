"""Measures Grundy values and puzzles, and prints Markdown tables. It takes about two minutes."""

import json
import shlex
import sys
from functools import partial
from time import perf_counter

import numpy as np

from retrograph.graphs.kernels.arrays import zeros
from retrograph.graphs.kernels.workers import Workers
from retrograph.solver.grundy.kernels import FINITE, LOOPY, label_by_stages
from run import HERE, medians, retrograph, row, size, table

IMPARTIAL = shlex.quote(str(HERE / "impartial.py"))
PUZZLES = {  # OEIS A079761, A079762 and A112737
    "analyze {}/cube.py": {"states": 3_674_160, "longest_win": 11},
    "analyze {}/cube.py quarters=True": {"states": 3_674_160, "longest_win": 14},
    "solve {}/pegs.py --symmetry": {"states": 23_475_688, "distance": 31},
}


def checked(words, expected):
    answer = json.loads((run := retrograph(words)).output)
    if (found := {name: answer[name] for name in expected}) != expected:
        sys.exit(f"{words} gave {found}, and not {expected}.")
    return run


def against_solve():
    table("game", "states", "seconds to solve", "for Grundy values", "ratio")
    for game in "Cram rows=5 columns=5", "Cram rows=4 columns=7", "Chomp rows=11 columns=12":
        runs = (partial(retrograph, f"{verb} {IMPARTIAL}:{game}") for verb in ("solve", "grundy"))
        (solved,), (valued,) = medians(*(lambda run=run: [run()] for run in runs))
        times = f"{solved.seconds:.2f}", f"{valued.seconds:.2f}"
        row(game, f"{solved.states:,}", *times, f"{valued.seconds / solved.seconds:.2f}")


def with_cycles():
    """Smith's rule alone, on graphs whose moves mostly go a little way down, and sometimes up."""
    table("nodes", "moves", "largest value", "loopy", "seconds", "ns a move and value")
    for count, degree in (1_000, 8), (10**6, 8), (10**7, 8), (10**5, 80), (10**6, 80):
        chance, nodes = np.random.default_rng(0), np.repeat(np.arange(count), degree)[degree:]
        steps = chance.integers(1, 2 * degree, len(nodes))
        steps[chance.random(len(nodes)) < 0.002 / degree] *= -1
        block = nodes // 1000 * 1000  # so that one loop does not make all above it loopy
        targets = np.clip(nodes - steps, block, block + 999).astype(np.int32)
        keeps = nodes % 1000 > 0
        offsets = np.searchsorted(nodes[keeps], np.arange(count + 1)).astype(np.int32)
        codes, targets, began = zeros(count, "B"), targets[keeps], perf_counter()
        label_by_stages(memoryview(offsets), memoryview(targets), codes, Workers(10**9))
        seconds, found = perf_counter() - began, np.asarray(codes)
        largest, loopy = int(found.max()) - FINITE, f"{np.mean(found == LOOPY):.0%}"
        if count > 1_000:  # the first only loads the kernels
            pace = f"{1e9 * seconds / len(targets) / largest:.1f}"
            row(f"{count:,}", f"{len(targets):,}", str(largest), loopy, f"{seconds:.2f}", pace)


def whole_runs():
    table("work", "states or parts", "seconds", "peak memory")
    kayles = {"period": 12, "period_from": 71}
    games = {"grundy octal heap=2000 --sequence": kayles}
    games[f"grundy {IMPARTIAL}:Kayles heap=2000 --sequence"] = kayles
    for words, expected in (games | PUZZLES).items():
        run = checked(words.format(shlex.quote(str(HERE / "puzzles"))), expected)
        title = words.replace("{}/", "").replace(IMPARTIAL, "impartial.py")
        row(f"`{title}`", f"{run.states:,}", f"{run.seconds:.1f}", size(run.peak))


if __name__ == "__main__":
    against_solve()
    whole_runs()
    with_cycles()  # last, since a child would be charged with this process's peak

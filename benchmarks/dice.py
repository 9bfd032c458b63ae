"""Games with chance, against OpenSpiel and against expanding alone. It prints Markdown tables.

python benchmarks/dice.py    # about five minutes and 13 GB; or name some of: peer large huge random
"""

import json
import sys
from functools import partial

from run import medians, python, retrograph, row, size, table

EXPAND = "import retrograph as rg; rg.expand(rg.load_game({!r}, {}))"
OPENSPIEL = """
import sys, pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration
sys.setrecursionlimit(100_000)
game = pyspiel.load_game("pig", {"winscore": 20})
print(value_iteration(game, -1, 1e-9, cyclic_game=True)[str(game.new_initial_state())])
"""


def peer():
    theirs, ours = medians(
        partial(python, "-c", OPENSPIEL), partial(retrograph, "solve pig goal=20"), repeats=1
    )
    table("Pig to 20", "value", "seconds", "× OpenSpiel")
    row("OpenSpiel's `value_iteration`", f"{float(theirs.output):.9f}", f"{theirs.seconds:.1f}", 1)
    value, speed = json.loads(ours.output)["value"], theirs.seconds / ours.seconds
    row("`solve pig goal=20`", f"{value:.9f}", f"{ours.seconds:.1f}", f"{speed:.1f}")


def solving(*games, repeats):
    table("work", "states", "chance", "seconds", "to expand", "ratio", "memory", "bytes a state")
    for name, parameter in games:
        jobs = partial(python, "-c", EXPAND.format(name, parameter))
        expanded, run = medians(
            jobs, partial(retrograph, f"solve {name} {parameter}"), repeats=repeats
        )
        times = (
            f"{run.seconds:.1f}",
            f"{expanded.seconds:.1f}",
            f"{run.seconds / expanded.seconds:.1f}",
        )
        chance, each = json.loads(run.output)["win_chance"], f"{run.peak / run.states:.0f}"
        row(
            f"`{name} {parameter}`",
            f"{run.states:,}",
            f"{chance:.8f}",
            *times,
            size(run.peak),
            each,
        )


def random_play():
    table("work", "seconds", "to solve", "ratio")
    for squares in 100, 200, 400:
        jobs = (
            partial(retrograph, f"{verb} line squares={squares}") for verb in ("analyze", "solve")
        )
        analysed, solved = (run.seconds for run in medians(*jobs, repeats=1))
        row(
            f"`analyze line squares={squares}`",
            f"{analysed:.1f}",
            f"{solved:.1f}",
            f"{analysed / solved:.1f}",
        )


GROUPS = {
    "peer": peer,
    "large": partial(solving, ("pig", "goal=100"), ("ur", "men=4"), repeats=1),
    "huge": partial(solving, ("ur", "men=5"), repeats=1),
    "random": random_play,
}

if __name__ == "__main__":
    retrograph("analyze ur")  # fills the cache of the engine's own kernels
    for group in sys.argv[1:] or GROUPS:
        GROUPS[group]()

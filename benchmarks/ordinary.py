"""Measures compiled rules on ordinary states against the interpreter, and prints Markdown tables.

python benchmarks/ordinary.py                 # everything: about 25 minutes, and 6 GB
python benchmarks/ordinary.py rules small     # some of the groups
python benchmarks/ordinary.py FILE.py …       # the rules alone, of your own games

The groups are: rules packing small solving breadth twins.
"""

import json
import random
import shlex
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import retrograph as rg
from retrograph.graphs.compilers.circuits.rules import CircuitRules
from retrograph.graphs.compilers.interface import DECLINED
from retrograph.graphs.compilers.pacing import Deadline, OutOfTime
from retrograph.graphs.compilers.referee import Referee
from retrograph.graphs.rules import Rules
from run import HERE, medians, retrograph, row, size, table

RULES = HERE / "rules"
STATES, COPIES = 1000, 8
BASELINE = "--engine python --threads 1"
LARGE = """loa.py size=4 men=4; tak.py stones=4; pentago.py marbles=4; santorini.py rows=2 cols=4
    mills.py men=4 flying=False; quoridor.py size=4 walls=3; reversi_lists.py width=5
    checkers.py ranks=1"""
LARGE = [work.strip() for line in LARGE.splitlines() for work in line.split(";")]
PATIENCE = 12  # the interpreter is stopped after this many times the default's time


def random_states(rules):
    """Return states of random games other than those that the compiler samples."""
    chance, states = random.Random(1), {}
    for _ in range(STATES):
        state = rules.start
        while state not in states or chance.random() < 0.99:
            states[state] = None
            if not (moves := rules.examine(state)[2]) or len(states) == STATES:
                break
            state = chance.choice(moves)[1]
        if len(states) == STATES:
            break
    return list(states)


def best_seconds(job, repeats):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def speed_of(path):
    """Print a game's row, and return its speed. Declined states cost the interpreter's time."""
    rules = Rules(rg.load_game(str(path)))
    try:
        began = time.perf_counter()
        circuits = CircuitRules(rules, deadline=Deadline(60))
    except (rg.CompileError, OutOfTime):
        row(path.stem, "", "", "", "all", 1)
        return 1
    tracing = time.perf_counter() - began
    states, referee = random_states(rules), Referee(rules, circuits)
    referee.check_all(states)
    keys = np.concatenate([referee.keys_of(states)] * (COPIES * STATES // len(states)))
    batch = circuits.examine(keys, 16)
    declined, branching = np.mean(batch.degrees == DECLINED), len(batch.children) / len(keys)
    interpreted = best_seconds(lambda: [rules.examine(state, False) for state in states], 3)
    compiled = best_seconds(lambda: circuits.examine(keys, branching), 7)
    speed = 1 / (compiled / len(keys) / (interpreted / len(states)) + declined)
    gates = len(circuits.answers[0].program)
    bits = circuits.layout.bits.used.bit_count()
    row(path.stem, bits, f"{gates:,}", f"{tracing:.1f}", f"{declined:.1%}", f"{speed:.0f}")
    return speed


def rules(paths=()):
    table("game", "bits", "gates", "seconds to compile", "declined", "× the interpreter")
    speeds = [speed_of(path) for path in paths or sorted(RULES.glob("*.py"))]
    print(
        f"\nThe median is {statistics.median(speeds):.0f}, and "
        f"{sum(speed >= 20 for speed in speeds)} of {len(speeds)} reach 20."
    )


def solve(work):
    name, _, rest = work.partition(" ")
    game = shlex.quote(str(RULES / name)) if name.endswith(".py") else name
    return f"solve {game} {rest}"


def compare(work, other, repeats):
    jobs = (partial(retrograph, solve(words)) for words in (work, other or f"{work} {BASELINE}"))
    ours, theirs = medians(*jobs, repeats=repeats)
    answers = [json.loads(run.output) | {"engine": None} for run in (ours, theirs)]
    assert answers[0] == answers[1] or (other and ours.states == theirs.states)
    figures = [f"{run.seconds:.1f} s, {size(run.peak)}" for run in (ours, theirs)]
    ratios = theirs.seconds / ours.seconds, theirs.peak / ours.peak
    against = f"`{other}`" if other else "the interpreter"
    row(
        f"`{work}`",
        f"{ours.states:,}",
        figures[0],
        against,
        figures[1],
        *map("{:.3g}".format, ratios),
    )


def comparisons(works, other=None, repeats=3):
    table("work", "states", "takes", "against", "takes", "× speed", "× less memory")
    for work in works:
        compare(work, other, repeats)


def packing():
    comparisons(["connect.py width=5 height=5"], "connect-four width=5 height=5")


def small():
    """Games that are about large enough to compile, where the default might lose."""
    works = ["achi.py", "hex.py", "breakthrough.py", "connect.py width=4", "kayles.py heap=35"]
    comparisons([*works, "kayles.py heap=45", "quoridor.py size=4", "line squares=300"])


def solving():
    works = ["breakthrough.py width=4", "othello.py cols=5", "hex.py size=4"]
    comparisons([*works, "konane.py rows=5 cols=5", "nogo.py cols=5", "shannon.py"], repeats=1)


def breadth():
    """Games that the interpreter would take too long to finish."""
    table("work", "states", "takes", "× speed")
    for work in LARGE:
        ours = retrograph(solve(work))
        command = [sys.executable, "-m", "retrograph", *shlex.split(f"{solve(work)} {BASELINE}")]
        began = time.perf_counter()
        try:
            subprocess.run(
                command, capture_output=True, check=True, timeout=PATIENCE * ours.seconds
            )
            speed = f"{(time.perf_counter() - began) / ours.seconds:.3g}"
        except subprocess.TimeoutExpired:
            speed = f"over {PATIENCE}"
        row(f"`{work}`", f"{ours.states:,}", f"{ours.seconds:.1f} s, {size(ours.peak)}", speed)


def twins():
    """One game, with states that can change against states that cannot."""
    table("states", "seconds", "× frozen")
    styles = "Tuples", "Lists", "Dicts", "Objects", "Arrays"
    runs = medians(*(partial(retrograph, f"solve {HERE / 'twins.py'}:{name}") for name in styles))
    assert len({run.states for run in runs}) == 1
    for name, run in zip(styles, runs, strict=True):
        row(name, f"{run.seconds:.1f}", f"{run.seconds / runs[0].seconds:.2f}")


if __name__ == "__main__":
    groups = {group.__name__: group for group in (rules, packing, small, solving, breadth, twins)}
    if files := [Path(word) for word in sys.argv[1:] if word not in groups]:
        rules(files)
    for name in [word for word in sys.argv[1:] or groups if word in groups]:
        groups[name]()

"""Measures Retrograph against a textbook solver and its peers, and prints Markdown tables.

python benchmarks/run.py             # everything: about 17 minutes, and 14 GB
python benchmarks/run.py small search

The groups are: small large huge bitboards search shapes analysis sweeps.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SHAPES, BITBOARDS = (shlex.quote(str(HERE / name)) for name in ("shapes.py", "bitboards.py"))
# Installed packages start from bytecode, so the programs here may write theirs.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
}


class Run(NamedTuple):
    seconds: float
    peak: int  # bytes
    output: str

    @property
    def states(self):
        return json.loads(self.output)["states"]

    @property
    def rate(self):
        return self.states / self.seconds


def python(*arguments):
    """Run a whole process, and measure it from outside."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if status:
            sys.exit(f"{shlex.join(command)} failed:\n{errors.read()}")
        return Run(
            seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), output.read()
        )


def retrograph(words):
    return python("-m", "retrograph", *shlex.split(words), "--json")


def textbook():
    return python(HERE / "textbook.py", 4, 4)


def medians(*jobs, repeats=3):
    """Return each job's median run. They take turns, so a slow spell of the machine hits all."""
    rounds = [[job() for job in jobs] for _ in range(repeats)]
    return [statistics.median_high(runs) for runs in zip(*rounds, strict=True)]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*titles):
    print()
    row(*titles)
    row("---", *["--:"] * (len(titles) - 1))


def size(peak):
    return f"{peak / 1e9:.2f} GB" if peak >= 1e9 else f"{peak / 1e6:.0f} MB"


def solving_table():
    table("work", "states", "seconds", "× baseline", "peak memory", "bytes a state")


def solving_row(title, run, baseline):
    speed = f"{run.rate / baseline.rate:.3g}"
    row(
        title,
        f"{run.states:,}",
        f"{run.seconds:.2f}",
        speed,
        size(run.peak),
        f"{run.peak / run.states:,.1f}",
    )


def solving(words):
    baseline, run = medians(textbook, lambda: retrograph(f"solve {words}"))
    solving_row(f"`{words}`", run, baseline)


def small():
    jobs = (
        textbook,
        lambda: python(HERE / "peers.py", "value-iteration"),
        lambda: retrograph("solve connect-four --engine python"),
    )
    baseline, openspiel, ours = medians(*jobs)
    solving_table()
    solving_row("the baseline, Connect Four 4×4", baseline, baseline)
    solving_row("OpenSpiel's `value_iteration`, the same", openspiel, baseline)
    solving_row("`connect-four --engine python`", ours, baseline)
    importing, line = medians(
        lambda: python("-c", "import networkx"), lambda: retrograph("solve line"), repeats=15
    )
    print(
        f"\n`solve line` takes {line.seconds:.2f} s, which is "
        f"{line.seconds / importing.seconds:.2f} times `import networkx`."
    )


def large():
    solving_table()
    solving("connect-four width=5")
    solving("connect-four height=6")
    words = "connect-four width=5 height=5"
    jobs = (partial(retrograph, f"solve {words} --threads {threads}") for threads in (2, 1))
    baseline, two, one = medians(textbook, *jobs, repeats=5)
    solving_row(f"`{words}`", two, baseline)
    solving_row("the same, `--threads 1`", one, baseline)
    solving("chess pieces=KQKR --symmetry")
    print(f"\nTwo threads are {one.seconds / two.seconds:.2f} times as fast as one.")


def huge():
    solving_table()
    for words in "connect-four width=6", "dodgem size=5", "dobutsu --symmetry":
        before, run, after = textbook(), retrograph(f"solve {words}"), textbook()
        solving_row(f"`{words}`", run, min(before, after))
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "dobutsu.rgs")
        steps = json.loads(python(HERE / "steps.py", "dobutsu --symmetry", saved).output)
        (query,) = medians(lambda: retrograph(f"solve {saved} --after 'c1-c2 b2-b3'"))
        print(
            f"\nAfter solving Dobutsu in {steps['solve']:.0f} s, "
            f"verifying takes {steps['verify']:.0f} s and saving {steps['save']:.0f} s. "
            f"The file has {saved.stat().st_size / query.states:.1f} bytes a state, "
            f"and one query takes {query.seconds:.2f} s and {size(query.peak)}."
        )


def bitboards():
    solving_table()
    for words, repeats in ("Connect", 5), ("Dobutsu --symmetry", 1):
        job = partial(retrograph, f"solve {BITBOARDS}:{words}")
        baseline, run, again = medians(textbook, job, textbook, repeats=repeats)
        solving_row(f"`bitboards.py:{words}`", run, min(baseline, again))


def search():
    results = json.loads(python(HERE / "peers.py", "alphabeta").output)
    titles = {
        "OpenSpiel": "OpenSpiel's Python `alpha_beta_search`",
        "easyAI": "easyAI's `Negamax`",
        "rules": "Retrograph, from the rules",
        "graph": "Retrograph, on the expanded graph",
    }
    table("alpha-beta on all of tic-tac-toe", "nodes", "ms", "× OpenSpiel", "× easyAI")
    for name, title in titles.items():
        seconds, nodes = results[name]
        ratios = (f"{results[peer][0] / seconds:.2f}" for peer in ("OpenSpiel", "easyAI"))
        row(title, f"{nodes:,}", f"{seconds * 1000:.1f}", *ratios)


def shapes():
    table("shape", "seconds at 250,000", "at 1,000,000", "ratio (linear: 4)")
    for name, title in ("Deep", "plies deep"), ("Payoffs", "distinct payoffs"):
        less, more = (retrograph(f"solve {SHAPES}:{name} size={n}") for n in (250_000, 1_000_000))
        row(
            title,
            f"{less.seconds:.1f}",
            f"{more.seconds:.1f}",
            f"{more.seconds / less.seconds:.1f}",
        )


def analysis():
    table("game", "seconds to solve", "to verify", "to analyse", "analysis ÷ solve")
    for words in "connect-four height=6", "dodgem size=4", "chess pieces=KQKR --symmetry":
        steps = json.loads(python(HERE / "steps.py", words, "analyze").output)
        row(
            f"`{words}`",
            *(f"{seconds:.1f}" for seconds in steps.values()),
            f"{steps['analyze'] / steps['solve']:.1f}",
        )


def sweeps():
    def loop():
        return Run(sum(retrograph(f"solve line squares={n}").seconds for n in range(3, 101)), 0, "")

    table("work", "seconds", "against", "seconds", "ratio")
    looped, swept = medians(loop, lambda: retrograph("sweep line squares=3..100"))
    row(
        "`sweep line squares=3..100`",
        f"{swept.seconds:.1f}",
        "a loop over `solve`",
        f"{looped.seconds:.1f}",
        f"{looped.seconds / swept.seconds:.1f}",
    )
    grid = f"sweep {SHAPES}:Equal number=1..8 --jobs"
    one, two = medians(lambda: retrograph(f"{grid} 1"), lambda: retrograph(f"{grid} 2"))
    row(
        "8 equal variants, `--jobs 2`",
        f"{two.seconds:.1f}",
        "`--jobs 1`",
        f"{one.seconds:.1f}",
        f"{one.seconds / two.seconds:.2f}",
    )


if __name__ == "__main__":
    groups = {
        group.__name__: group
        for group in (small, large, huge, bitboards, search, shapes, analysis, sweeps)
    }
    if unknown := set(sys.argv[1:]) - set(groups):
        sys.exit(f"There is no group {', '.join(unknown)}. Choose from: {', '.join(groups)}.")
    for game in "connect-four", "dodgem size=4":  # fill the cache of the engine's own kernels
        retrograph(f"analyze {game}")
        retrograph(f"solve {game} --verify")
    for name in sys.argv[1:] or groups:
        groups[name]()

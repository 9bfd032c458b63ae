"""Measures what is done with a solution, and prints Markdown tables.

python benchmarks/using.py           # tables: about four minutes
python benchmarks/using.py FILE.rgs  # serving that Connect Four solution, of any size
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil

import retrograph as rg
from run import HERE, medians, retrograph, row, size, table

PLAIN = "turn,value,outcome,distance"
GAMES = {
    "`connect-four width=5`": partial(rg.load_game, "connect-four", width=5),
    "`connect.py`, 5×4": partial(rg.load_game, HERE / "rules" / "connect.py", width=5, height=4),
}
SAMPLED = 20_000  # rows that the baseline writes


def seconds_of(work):
    began = perf_counter()
    work()
    return perf_counter() - began


def row_by_row(positions, path):
    """The baseline: a loop that asks each position, as a user would write it."""
    with path.open("w", newline="") as file:
        for one in positions:
            best = " ".join(map(one.move_label, one.best_moves))
            csv.writer(file).writerow(
                [one.label, one.turn, one.value, one.outcome, one.distance, best]
            )


def tables(folder):
    table(
        "game", "from", "file", "rows a second", "× a loop", "without labels and moves", "× a loop"
    )
    for title, make in GAMES.items():
        solution = rg.solve(game := make())
        solution.save(folder / "s.rgs")
        loop = SAMPLED / seconds_of(partial(row_by_row, solution.sample(SAMPLED), folder / "t.csv"))
        saved = rg.load_solution(folder / "s.rgs", game)
        for source, name in (solution, "t.csv"), (solution, "t.parquet"), (saved, "t.csv"):
            writes = (
                partial(rg.export, source, folder / name, columns=one) for one in (None, PLAIN)
            )
            paces = [len(solution) / seconds_of(write) for write in writes]
            cells = (text for pace in paces for text in (f"{pace:,.0f}", f"{pace / loop:.0f}"))
            row(title, "memory" if source is solution else "`.rgs`", name[2:], *cells)


def random_lines(game, count):
    chance = random.Random(0)
    for _ in range(count):
        state, line = game.start(), []
        while game.result(state) is None and len(line) < chance.randint(1, 30):
            move, state = chance.choice(list(game.moves(state)))
            line.append(str(move))
        yield " ".join(line)


def serving(path):
    solution = rg.load_solution(path)
    lines = list(random_lines(solution.game, 600))
    (command,) = medians(lambda: retrograph(f"solve {path} --after '{lines[0]}'"))
    words = sys.executable, "-m", "retrograph", "serve", path, "--port", "0"
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]

            def ask(line):
                return json.load(urlopen(f"{address}position?{urlencode({'after': line})}"))

            times = sorted(seconds_of(partial(ask, line)) for line in lines[:200])
            with ThreadPoolExecutor(8) as clients:
                answers = list(clients.map(ask, lines[200:]))
            held = psutil.Process(server.pid).memory_info().rss
        finally:
            server.terminate()
    for line, answer in zip(lines[200:], answers, strict=True):
        if answer != solution.summary(solution.after(*line.split())) | {"engine": solution.engine}:
            sys.exit(f"The answer after {line} is wrong.")
    table(
        "states", "`solve --after`", "a question", "9 in 10", "slowest", "memory", "sample of 1,000"
    )
    waits = (f"{1000 * one:.0f} ms" for one in (median(times), times[179], times[-1]))
    sampling = f"{seconds_of(partial(rg.load_solution(path).sample, 1000)):.1f} s"
    row(f"{len(solution):,}", f"{command.seconds:.2f} s", *waits, size(held), sampling)


if __name__ == "__main__":
    if sys.argv[1:]:
        serving(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as name:
            tables(Path(name))

"""Measures solving from disk, and prints Markdown tables.

python benchmarks/tiers.py           # Connect Four 5×5, here and on Dask: about 5 minutes
python benchmarks/tiers.py --large   # and 5×6 and 6×5: 25 minutes more, and 5 GB of disk
python benchmarks/tiers.py --huge    # only 5×7: about 45 minutes, and 22 GB of disk
python benchmarks/tiers.py --cycles dobutsu six-men dask  # or other games with cycles: see --help

The work is done in the system's folder for temporary files, which TMPDIR can move.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

from retrograph.solver.saved.file import SavedFile
from run import BITBOARDS, ENVIRONMENT, HERE, medians, retrograph, row, size, table

ORDINARY = shlex.quote(str(HERE / "rules" / "connect.py"))
# By Markus Böck and John Tromp. A game's name is its width and its height.
PUBLISHED = {
    (5, 5): {"states": 69_763_700, "outcome": "draw"},
    (5, 6): {"states": 1_044_334_437, "outcome": "draw"},
    (6, 5): {
        "states": 2_818_972_642,
        "outcome": "draw",
        "wins": 1_197_631_916,
        "losses": 1_325_883_893,
        "draws": 295_456_833,
    },
    (5, 7): {"states": 14_171_315_454, "outcome": "draw"},
}
MORRIS = shlex.quote(str(HERE / "morris.py"))
# Each has gigabytes of memory and of disk, and what is published of it.
CYCLIC = {
    "dobutsu": (  # Tanaka
        f"{BITBOARDS}:Dobutsu",
        2,
        4,
        {"states": 246_803_167, "outcome": "loss", "distance": 77},
    ),
    "gobblers": (  # the gobblet-cuda and possibly-wrong/gobblet projects
        "gobblers sizes=3",
        4,
        10,
        {"states": 341_024_631, "outcome": "win", "distance": 13, "draws": 104_150},
    ),
    "chess": ("chess pieces=KRBKR", 4, 25, {"longest mate": 65}),  # Nalimov
    "six-men": (f"{MORRIS}:Symmetric", 2, 1, {}),
    "four-of-nine": (f"{MORRIS}:Symmetric rings=3 men=4 flying=True", 2, 2, {}),
    "five-of-nine": (f"{MORRIS}:Tiered rings=3 men=5 flying=True", 4, 15, {}),
}


@contextmanager
def watched_folder(needed):
    """Yield a new folder, and a list that comes to hold its size each second."""
    with tempfile.TemporaryDirectory() as name:
        if shutil.disk_usage(name).free < needed:
            sys.exit(f"This needs {size(needed)} free in {name}.")
        sizes, done = [0], threading.Event()

        def watch():
            while not done.wait(1):
                with suppress(OSError):  # a file has just gone
                    sizes.append(sum(path.stat().st_size for path in Path(name).rglob("*")))

        (watcher := threading.Thread(target=watch)).start()
        try:
            yield Path(name), sizes
        finally:
            done.set()
            watcher.join()


def from_disk(game, board, options=""):
    """Return the run, the most disk that it took, the size of its answer, and one query's run."""
    words, expected = "{} width={} height={}".format(game, *board), PUBLISHED[board]
    with watched_folder(1.5 * expected["states"]) as (folder, sizes):
        run = retrograph(f"solve {words} --work-dir {shlex.quote(str(folder))} {options}")
        answer = json.loads(run.output)
        if (found := {name: answer[name] for name in expected}) != expected:
            sys.exit(f"{words} gave {found}, and not {expected}.")
        (saved,) = folder.glob("*/solution.rgs")
        rules = f"--rules {game}" if game == ORDINARY else ""
        (query,) = medians(lambda: retrograph(f"solve {saved} {rules} --after '2 2 1 3'"))
        return run, max(sizes), saved.stat().st_size, query


def longest_mate(path):
    """Return in moves the longest win among the labels, which each shard lists."""
    worths = (worth for shard in SavedFile(path).sharded.shards for worth in shard.worths)
    return (max(distance for value, distance in worths if value) + 1) // 2


def with_cycles(words, memory, disk, expected, options=""):
    with watched_folder(disk * 1e9) as (folder, sizes), patch.dict(ENVIRONMENT):
        ENVIRONMENT["RETROGRAPH_MEMORY"] = str(memory)
        run = retrograph(
            f"solve {words} --symmetry --work-dir {shlex.quote(str(folder))} {options}"
        )
        (saved,) = folder.glob("*/solution.rgs")
        answer = json.loads(run.output) | {"longest mate": longest_mate(saved)}
        if (found := {name: answer[name] for name in expected}) != expected:
            sys.exit(f"{words} gave {found}, and not {expected}.")
        return run, max(sizes), saved.stat().st_size


def cycles(name):
    if name == "dask":
        for workers in 1, 2:
            with patch.dict(os.environ, RETROGRAPH_MEMORY="2"), cluster_of(workers) as address:
                found = with_cycles(*CYCLIC["dobutsu"], f"--scheduler {address}")
            report(f"dobutsu, Dask workers: {workers}", *found)
        return
    report(name, *with_cycles(*CYCLIC[name]))
    if name == "dobutsu":
        report("the same in memory", retrograph(f"solve {CYCLIC[name][0]} --symmetry"))


def heading():
    titles = "states", "seconds", "ns a move", "peak memory", "peak disk", "saved, bytes a state"
    table("work", *titles, "one query")


def report(title, run, disk=None, saved=None, query=None):
    pace = 1e9 * run.seconds / json.loads(run.output)["moves"]
    rest = [size(disk), f"{saved / run.states:.2f}"] if disk else ["", ""]
    rest.append(f"{query.seconds:.2f} s" if query else "")
    row(title, f"{run.states:,}", f"{run.seconds:,.1f}", f"{pace:.0f}", size(run.peak), *rest)


def small():
    memory, disk, ordinary = medians(
        lambda: [retrograph("solve connect-four width=5 height=5")],
        partial(from_disk, "connect-four", (5, 5)),
        partial(from_disk, ORDINARY, (5, 5)),
        repeats=5,
    )
    report("5×5 in memory", *memory)
    report("5×5 from disk", *disk)
    report("the same, from `connect.py`", *ordinary)


def large():
    report("6×5", *from_disk("connect-four", (6, 5)))
    report("the same, from `connect.py`", *from_disk(ORDINARY, (6, 5)))


@contextmanager
def cluster_of(workers):
    from distributed import LocalCluster

    with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def on_dask(board, workers):
    with cluster_of(workers) as address:
        return from_disk("connect-four", board, f"--scheduler {address}")


def dask(board, repeats):
    one, two = medians(partial(on_dask, board, 1), partial(on_dask, board, 2), repeats=repeats)
    for title, run in ("one Dask worker", one[0]), ("two", two[0]):
        row(
            "{}×{}, on {}".format(*board, title), f"{run.states:,}", f"{run.seconds:.1f}", *[""] * 5
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--huge", action="store_true")
    parser.add_argument("--cycles", nargs="+", choices=[*CYCLIC, "dask"])
    options = parser.parse_args()
    heading()
    if options.cycles:
        for name in options.cycles:
            cycles(name)
    elif options.huge:
        report("5×7", *from_disk("connect-four", (5, 7)))
    else:
        small()
        dask((5, 5), repeats=3)
        if options.large:
            large()
            dask((5, 6), repeats=1)

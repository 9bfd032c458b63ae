"""Measures solving from disk, and prints Markdown tables.

python benchmarks/tiers.py           # Connect Four 5×5, here and on Dask: about 6 minutes
python benchmarks/tiers.py --large   # and 5×6 and 6×5: 25 minutes more, and 5 GB of disk
python benchmarks/tiers.py --huge    # only 5×7: about 45 minutes, and 22 GB of disk

The work is done in the system's folder for temporary files, which TMPDIR can move.
"""

import argparse
import json
import shlex
import shutil
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from run import HERE, medians, retrograph, row, size, table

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


def heading():
    titles = "states", "seconds", "ns a move", "peak memory", "peak disk", "saved, bytes a state"
    table("work", *titles, "one query")


def report(title, run, disk=None, saved=None, query=None):
    pace = 1e9 * run.seconds / json.loads(run.output)["moves"]
    rest = (
        (size(disk), f"{saved / run.states:.2f}", f"{query.seconds:.2f} s") if query else [""] * 3
    )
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


def on_dask(board, workers):
    from distributed import LocalCluster

    with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
        return from_disk("connect-four", board, f"--scheduler {cluster.scheduler_address}")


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
    options = parser.parse_args()
    heading()
    if options.huge:
        report("5×7", *from_disk("connect-four", (5, 7)))
    else:
        small()
        dask((5, 5), repeats=3)
        if options.large:
            large()
            dask((5, 6), repeats=1)

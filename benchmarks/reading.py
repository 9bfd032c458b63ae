"""Reading files and odd shapes, each against a baseline in the same run.

Usage: python benchmarks/reading.py
"""

import csv
import logging
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx

import retrograph as rg

MOVES = 1_000_000


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def tables(folder: Path) -> dict[str, Path]:
    chance, states = random.Random(0), MOVES // 4
    shapes = {
        "random graph": ["from,to"]
        + [f"s{n // 4},s{chance.randrange(states * 5 // 4)}" for n in range(MOVES)],
        "tree, with every column": ["from,to,move,turn,result"]
        + [
            f"s{n // 4},s{n + 1},m{n % 4},{chance.choice(['MAX', 'MIN']) if n % 4 == 0 else ''},"
            f"{chance.randrange(-9, 10) if n + 1 >= states else ''}"
            for n in range(MOVES)
        ],
    }
    paths = {name: folder / f"{number}.csv" for number, name in enumerate(shapes)}
    for name, lines in shapes.items():
        paths[name].write_text("\n".join(lines))
    return paths


def baseline(path: str) -> None:
    with open(path, newline="") as file:
        nx.DiGraph().add_edges_from((row[0], row[1]) for row in csv.reader(file))


def ours(path: str) -> None:
    rg.solve(rg.load_game(path))


def in_a_new_process(work: str, path: Path) -> float:
    command = [sys.executable, __file__, work, str(path)]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def deep_tree(depth: int) -> float:
    tree: object = 0
    for ply in range(depth):
        tree = [tree, ply % 7]
    return seconds(lambda: rg.solve(tree))  # type: ignore[arg-type]


def lookups(width: int) -> float:
    graph = rg.expand(nx.star_graph(width, nx.DiGraph))
    return seconds(lambda: [graph.edges[0, other] for other in range(1, width + 1)])


if __name__ == "__main__":
    logging.disable()
    if sys.argv[1:]:
        print(seconds(lambda: {"ours": ours, "baseline": baseline}[sys.argv[1]](sys.argv[2])))
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        for name, path in tables(Path(folder)).items():
            base, own = (in_a_new_process(work, path) for work in ("baseline", "ours"))
            print(f"CSV, {name}: {own:.1f} s against {base:.1f} s, {own / base:.1f}×")
    for name, work in ("tree's depth", deep_tree), ("lookups among neighbours", lookups):
        small, large = (min(work(size) for _ in range(3)) for size in (1125, 4500))
        print(f"{name}: {large:.3f} s for 4,500, {large / small:.1f}× that for a quarter as many")

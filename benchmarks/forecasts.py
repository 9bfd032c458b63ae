"""Holds `forecast` to games whose sizes are known, and on which it was not tuned. Three minutes."""

import json
import shlex
import sys

import retrograph as rg
from run import HERE, retrograph, row, table


class LightsOut(rg.Game):
    """On 5×6, every pattern can be reached."""

    players = ("solver",)

    def __init__(self):
        self.presses = [
            sum(1 << j for j in range(30) if abs(j // 6 - i // 6) + abs(j % 6 - i % 6) <= 1)
            for i in range(30)
        ]

    def start(self):
        return 1

    def result(self, lights):
        return None if lights else 1

    def moves(self, lights):
        for cell, press in enumerate(self.presses):
            yield cell, lights ^ press


def kayles_states(heap):
    """The rows, each with a gap after it, take up no more than the heap and one gap."""
    ways = [1] + [0] * (heap + 1)
    for size in range(2, heap + 2):
        for room in range(size, heap + 2):
            ways[room] += ways[room - size]
    return sum(ways)


GAMES = {  # by `solve`, unless there is a formula
    "chess pieces=KQKR --symmetry": 2_564_197,
    "{}/puzzles/cube.py": 3_674_160,
    "{}/rules/hex.py size=4": 9_386_235,
    "{}/rules/tak.py stones=4": 12_532_072,
    "{}/rules/checkers.py ranks=1": 14_439_864,
    "{}/rules/reversi_lists.py width=5": 13_979_489,
    "octal heap=80": kayles_states(80),
    "chess pieces=KRBKR --symmetry": 161_125_773,
    "gobblers sizes=3 --symmetry": 341_024_631,
    "{}/forecasts.py": 2**30,
    "{}/rules/connect.py width=6 height=5": 2_818_972_642,
    "nim piles=8,9,10,11,12,13,14,15,16": 9 * 10 * 11 * 12 * 13 * 14 * 15 * 16 * 17,
}

if __name__ == "__main__":
    table("game", "states", "low", "likely", "high", "seconds")
    for words, count in GAMES.items():
        if sys.argv[1:] and not any(name in words for name in sys.argv[1:]):
            continue
        run = retrograph(f"forecast {words.format(shlex.quote(str(HERE)))}")
        found = json.loads(run.output)["states"]
        ends = (found[name] for name in ("low", "likely", "high"))
        cells = ["none" if end is None else f"{end / count:.2f}" for end in ends]
        cells = ["", "exact", ""] if found.get("exact") == count else cells
        title = words.replace("{}/forecasts.py", "Lights Out 5×6").rpartition("/")[2]
        row(f"`{title}`", f"{count:,}", *cells, f"{run.seconds:.0f}")

"""Times the steps that follow a solve, within one process, and prints them as JSON.

python benchmarks/steps.py "dodgem size=4" analyze
python benchmarks/steps.py "dobutsu --symmetry" FILE.rgs
"""

import json
import sys
import time

import retrograph as rg
from retrograph.cli.opening import open_game

seconds = {}


def timed(function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    seconds[function.__name__] = time.perf_counter() - began
    return result


if __name__ == "__main__":
    (name, *words), last = sys.argv[1].split(), sys.argv[2]
    game = open_game(name, [word for word in words if "=" in word])
    solution = timed(rg.solve, game, symmetry="--symmetry" in words)
    timed(rg.verify, solution)
    timed(rg.analyze, solution) if last == "analyze" else timed(solution.save, last)
    print(json.dumps(seconds))

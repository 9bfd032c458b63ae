"""Measures what exactness costs rules on packed integers, and prints Markdown tables.

python benchmarks/packed.py                     # everything: about 15 minutes, and 11 GB
python benchmarks/packed.py compiling large     # some of: compiling rules large huge
python benchmarks/packed.py --against FOLDER    # also a version whose package is in that folder
"""

import argparse
import random
import shlex
import sys
import time
from contextlib import suppress
from functools import partial

from run import medians, python, row, table

GAMES = "connect-four width=5 height=5", "dobutsu --symmetry", "chess pieces=KQKR --symmetry"
BARE_KINGS = "8/8/8/8/8/8/8/K1k5 w"


def drop_checks():
    """Let arithmetic wrap. These games never need it to, so only the time changes."""
    from retrograph.graphs.compilers.packed.base.emitter import RAISES, Emitter
    from retrograph.graphs.compilers.packed.numbers import scalars

    require = Emitter.require

    def require_the_rest(out, flag, problem=RAISES):
        if flag == "false" or problem not in (scalars.OVERFLOW, scalars.WIDE_SHIFT, scalars.NARROW):
            require(out, flag, problem)

    Emitter.require = require_the_rest


def load(words):
    from retrograph.cli.opening import open_game

    name, *rest = words.split()
    return open_game(name, [word for word in rest if "=" in word]), "--symmetry" in rest


def solve(words):
    from retrograph.cli import main

    main(["solve", *shlex.split(words), "--json"])


def time_compiling(words):
    """Print the seconds until a few states are expanded, with the engine already loaded."""
    import retrograph as rg

    rg.expand(rg.load_game("connect-four"), engine="compiled")
    game, symmetry = load(words)
    if words.startswith("chess"):  # a finished start leads straight on to compiling `roots`
        game.start = partial(game.parse, BARE_KINGS)
    began = time.perf_counter()
    with suppress(rg.TooLargeError):
        rg.expand(game, symmetry=symmetry, engine="compiled", max_states=1)
    print(time.perf_counter() - began)


def time_rules(words):
    """Print the seconds that the compiled rules take for a state met in random play."""
    import numpy as np

    from retrograph.graphs.compilers.packed.rules import PackedRules
    from retrograph.graphs.rules import Rules

    rules, chance = Rules(*load(words)), random.Random(0)
    states = [rules.start]
    while len(states) < 20_000:
        moves = rules.examine(states[-1])[2]
        states.append(chance.choice(moves)[1] if moves else rules.start)
    compiled, keys, times = PackedRules(rules), np.array(states), []
    for _ in range(30):
        began = time.perf_counter()
        compiled.examine(keys, 16)
        times.append(time.perf_counter() - began)
    print(min(times) / len(keys))


def job(function, words, before="pass"):
    """Return a job that calls a function of this file in a process of its own."""
    code = f"import sys; sys.path[:1] = {sys.path[:1]}; import packed; {before}"
    return partial(python, "-c", f"{code}; packed.{function.__name__}({words!r})")


def jobs(function, words, against):
    """Return the jobs for this version, for it without checks, and for another, if one is given."""
    others = [f"sys.path.insert(0, {against!r})"] if against else []
    return [job(function, words, before) for before in ("pass", "packed.drop_checks()", *others)]


def heading(unit, against):
    table("work", unit, "unchecked", "ratio", *(("other version", "ratio") if against else ()))


def compare(words, ours, *others):
    cells = [cell for other in others for cell in (f"{other:.3g}", f"{ours / other:.2f}")]
    row(f"`{words}`", f"{ours:.3g}", *cells)


def printed(job):
    return float(job().output)


def compiling(against):
    heading("seconds to compile", against)
    for words in GAMES:
        timers = (partial(printed, one) for one in jobs(time_compiling, words, against))
        compare(words, *medians(*timers))


def rules(_):
    heading("ns a state, rules alone", None)
    for words in GAMES:
        timers = (partial(printed, one) for one in jobs(time_rules, words, None))
        compare(words, *(1e9 * seconds for seconds in medians(*timers)))


def large(against):
    heading("seconds to solve", against)
    for words in GAMES[0], GAMES[2]:
        compare(words, *(run.seconds for run in medians(*jobs(solve, words, against), repeats=5)))


def huge(against):
    heading("seconds to solve", against)
    compare(GAMES[1], *(one().seconds for one in jobs(solve, GAMES[1], against)))


if __name__ == "__main__":
    groups = {group.__name__: group for group in (compiling, rules, large, huge)}
    parser = argparse.ArgumentParser()
    parser.add_argument("groups", nargs="*")
    parser.add_argument("--against", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        sys.exit(f"There is no group {', '.join(unknown)}. Choose from: {', '.join(groups)}.")
    for warming in jobs(solve, "connect-four width=5", options.against):  # the kernels' cache
        warming()
    for name in options.groups or groups:
        groups[name](options.against)

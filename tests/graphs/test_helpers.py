"""Interpreting in several processes gives the graph, or the error, that one process does."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from test_mutable_states import Arrays, Constants, History, Objects, OwnEquality, Slide

import retrograph as rg
from retrograph.graphs.expansion import helpers, interpreted
from retrograph.graphs.graph import store_of

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="helpers are forked")
RULES = Path(__file__).parents[2] / "benchmarks" / "rules"


@pytest.fixture
def helped(monkeypatch):
    """Has helpers take every layer, and lists how many states they have done in each expansion."""
    for name, value in ("UNAIDED", 0), ("WORTH_FORKING", 0), ("FEWEST", 4), ("STRIDE", 16):
        monkeypatch.setattr(interpreted, name, value)
    monkeypatch.setattr(helpers, "LEAD", 2)
    monkeypatch.setattr(helpers, "NEAR", 1)
    counts, share_out = [], interpreted.Interpreter._share_out  # noqa: SLF001

    def after_a_wait(self):
        self._forking = 0
        if self.helpers and self.helpers.starts and len(self.kinds) == self.helpers.starts[1]:
            time.sleep(0.05)
        counts.append(self.helped)
        return share_out(self)

    monkeypatch.setattr(interpreted.Interpreter, "_share_out", after_a_wait)
    return counts


def arrays_of(game, threads, **options):
    store = store_of(rg.expand(game, engine="python", threads=threads, **options))
    arrays = store.offsets, store.targets, store.kinds, store.layers, store.odds or ()
    states = list(map(store.rules.label, store.states))
    return states, store.payoffs, store.weights, *map(list, arrays)


@pytest.mark.parametrize("threads", [pytest.param(2, marks=pytest.mark.big), 4])
@pytest.mark.parametrize(
    ("game", "symmetry"),
    [
        *((style(6), False) for style in (Arrays, Constants, History, Objects, OwnEquality)),
        (Slide(7), True),
        (rg.load_game("pig", goal=12), False),
        (rg.load_game(RULES / "achi.py"), False),
    ],
)
def test_the_graph_is_the_same(helped, game, symmetry, threads):
    assert arrays_of(game, threads, symmetry=symmetry) == arrays_of(game, 1, symmetry=symmetry)
    assert max(helped) > 0 and not psutil.Process().children()[len(EARLIER) :]


EARLIER = []


@pytest.fixture(autouse=True)
def earlier_children():
    EARLIER[:] = psutil.Process().children()


class Faulty(rg.Game):
    relative, stuck = True, "loss"

    def __init__(self, fault):
        self.fault, self.home = fault, os.getpid()

    def start(self):
        return 1

    def moves(self, n):
        if n in (1000, 1020):
            yield from self.fault(self, n)
        if n < 1024:
            yield from enumerate([2 * n, 2 * n + 1])


@pytest.mark.parametrize(
    "fault", [lambda game, n: 1 / 0, lambda game, n: [(0, None)], lambda game, n: [n]]
)
def test_the_first_error_is_the_same(helped, fault):
    messages = []
    for threads in 1, 2:
        with pytest.raises(rg.RulesError) as caught:
            rg.expand(Faulty(fault), engine="python", threads=threads)
        messages.append(str(caught.value))
    assert messages[0] == messages[1] and "1000" in messages[0]
    assert len(psutil.Process().children()) == len(EARLIER)


@pytest.mark.parametrize("mishap", [lambda: os._exit(1), lambda: time.sleep(1000)])
def test_a_helper_that_dies_or_hangs_costs_nothing(helped, mishap):
    game = Faulty(lambda game, n: [] if os.getpid() == game.home else mishap())
    assert arrays_of(game, 2) == arrays_of(game, 1)


class Numbering(Slide):
    """Its states are places in a table that it fills as it goes."""

    def __init__(self, size):
        self.size, self.table, self.places = size, [], {}

    def pack(self, cells, mover):
        if (key := (tuple(cells), mover)) not in self.places:
            self.places[key] = len(self.table)
            self.table.append(key)
        return self.places[key]

    def unpack(self, state):
        return super().unpack(self.table[state])


def test_rules_with_a_memory_are_left_to_one_process(helped):
    ours, theirs = (
        rg.solve(Numbering(7), engine="python", threads=2),
        rg.solve(Slide(7), engine="python", threads=1),
    )
    assert ours.summary() | {"state": ""} == theirs.summary() | {"state": ""} and max(helped) == 0


SCRIPT = """
import os, retrograph as rg
print("begun")
homes = open("homes", "a", buffering=1)
class Slow(rg.Game):
    relative, stuck = True, "loss"
    def start(self): return (1,)
    def moves(self, state):
        homes.write(f"{os.getpid()}\\n")
        sum(range(5000))
        return [(i, (2 * state[0] + i,)) for i in (0, 1) if state[0] < 4096]
print(len(rg.solve(Slow(), engine="python", threads=THREADS)))
"""


@pytest.mark.parametrize("threads", [1, 2])
def test_a_script_with_no_guard(tmp_path, threads):
    command = [sys.executable, "-c", SCRIPT.replace("THREADS", str(threads))]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "begun\n8191\n"
    assert (len(set((tmp_path / "homes").read_text().split())) > 1) == (threads > 1)

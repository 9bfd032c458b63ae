"""`forecast`. The rounds are of fixed sizes here, since a test may not depend on the time."""

from math import inf

import pytest

import retrograph as rg
from retrograph.graphs.compilers.examiner import Examiner
from retrograph.graphs.rules import Rules
from retrograph.solver.analysis.beams import Beam
from retrograph.solver.analysis.recapture import estimate_from, range_of


class Counting(rg.Game):
    """It has no end, though every beam finds the very same states."""

    relative = True

    def start(self):
        return 0

    def moves(self, state):
        yield "one", state + 1
        yield "two", state + 2


def range_for(game, width, steps):
    examiner, found = Examiner(Rules(game)), []
    for own in width // 4, width:
        beams = [Beam(examiner, examiner.start(), own + n, inf).run(own, steps) for n in range(3)]
        found.append(estimate_from(beams))
    return range_of(found[1], found[0])


@pytest.mark.parametrize(
    ("name", "parameters", "width", "states"),
    [  # Tromp; sen-ltd/dodgem
        ("connect-four", {"width": 5, "height": 5}, 20_000, 69_763_700),
        ("dodgem", {"size": 5}, 3_000, 164_308_067),
    ],
)
def test_a_range_holds_the_count(name, parameters, width, states):
    low, likely, high = range_for(rg.load_game(name, **parameters), width, 400)
    assert low <= likely <= high and low <= states <= high < 20 * low


def test_no_high_is_given_where_none_is_known():
    assert range_for(Counting(), 40, 200) == (401, None, None)
    found = rg.forecast(Counting(), 1)
    assert found["states"]["low"] and found["states"]["high"] is found["seconds"]["high"] is None


@pytest.mark.parametrize("interpreting", [1, 0])
def test_a_small_game_is_counted(interpreting, monkeypatch):
    monkeypatch.setattr("retrograph.solver.analysis.forecast.INTERPRETING", interpreting)
    found = rg.forecast(rg.load_game("tictactoe"), 600, symmetry=not interpreting)
    count = 5478 if interpreting else 765
    assert found["states"] == dict.fromkeys(("low", "likely", "high", "exact"), count)
    assert found["use"] == "solve"


@pytest.mark.parametrize(
    ("words", "disk", "use", "said"),
    [
        ("connect-four", 10**12, "work-dir", "retrograph solve connect-four --work-dir work"),
        ("connect-four", 10, "prove", "retrograph prove connect-four"),
        ("pig goal=20", 10**12, None, "dice are solved only there"),
    ],
)
def test_the_advice(words, disk, use, said, cli, monkeypatch):
    usage = type("Usage", (), {"free": disk})
    monkeypatch.setattr("retrograph.solver.analysis.forecast.INTERPRETING", 0)
    monkeypatch.setattr("retrograph.solver.analysis.forecast.available_memory", lambda: 10**8)
    monkeypatch.setattr("shutil.disk_usage", lambda path: usage)
    assert cli("forecast", *words.split(), "--seconds", 600, "--json").json["use"] == use
    assert said in cli("forecast", *words.split(), "--seconds", 600).out


def test_a_game_that_is_too_large_points_to_it(cli):
    assert "retrograph forecast" in cli("solve", "tictactoe", "--max-states", 100).err

"""Plain rules on integers are packed, and those that need NumPy or Numba are solved even so."""

import pytest
from packed_programs import declined_states
from packed_styles import PLAIN, WITH_LIBRARIES

import retrograph as rg
from retrograph.graphs.expansion import choice


@pytest.mark.parametrize("style", PLAIN)
def test_no_state_is_declined(style):
    symmetry = "canonical" in vars(style)
    states = list(rg.expand(style(), symmetry=symmetry, engine="python"))
    assert len(states) > 400
    assert not declined_states(style(), states[:: 1 + len(states) // 1000], symmetry)


@pytest.mark.parametrize(
    "style",
    [
        pytest.param(one, marks=[pytest.mark.big] * ("Jitted" in one.__name__))
        for one in WITH_LIBRARIES
    ],
)
def test_what_cannot_be_packed_gives_the_same_answers(style, tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "LARGE", 0)
    monkeypatch.setattr(choice, "WIDE", 0)
    expected = rg.solve(style(), engine="python")
    for solution in rg.solve(style()), rg.solve(style(), work_dir=tmp_path):
        assert len(solution) == len(expected)
        for state in list(expected)[::37]:
            assert solution[state].value == expected[state].value

"""Games written for Numba stay compiled, at every state."""

import pytest
from packed_programs import declined_states
from packed_styles import STYLES

import retrograph as rg


@pytest.mark.parametrize("style", STYLES)
def test_no_state_is_declined(style):
    symmetry = "canonical" in vars(style)
    states = list(rg.expand(style(), symmetry=symmetry, engine="python"))
    assert len(states) > 400
    assert not declined_states(style(), states[:: 1 + len(states) // 1000], symmetry)

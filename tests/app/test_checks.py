import itertools
from dataclasses import dataclass

import pytest
from sample_games import TAKE_AWAY_FILE, TakeAway, variant

from retrograph.testing import CheckError, check_game

TICKS = itertools.count()


@dataclass(unsafe_hash=True)
class Pile:
    size: int


def spending(self, state):
    if state.size == 8:
        state.size -= 1
    return [(1, Pile(state.size - 1))] * (state.size > 0)


@pytest.mark.parametrize(
    ("members", "kind", "words", "label", "moves"),
    [
        (
            {"result": lambda self, s: next(TICKS) if s == 5 else None},
            "determinism",
            "not deterministic",
            "5",
            ("2", "3"),
        ),
        (
            {"start": lambda self: Pile(9), "moves": spending},
            "mutation",
            "mutate",
            "Pile(size=8)",
            ("1",),
        ),
        (
            {"canonical": lambda self, s: max(s - 4, 0) if s > 8 else s % 4},
            "canonical",
            "not idempotent",
            "10",
            (),
        ),
        (
            {"canonical": lambda self, s: 5 if s == 6 else s},
            "canonical",
            "not a true symmetry",
            "6",
            ("1", "3"),
        ),
        ({"label": lambda self, s: str(min(s, 9))}, "labels", "collide", "9", ("1",)),
        ({"parse": lambda self, text: int(text[-1])}, "labels", "parse back", "10", ()),
        (
            {"move_label": lambda self, s, m: str(m if s > 7 else 0)},
            "moves",
            "one name",
            "7",
            ("3",),
        ),
        (
            {"result": lambda self, s: next(iter({1, -1, s})) if s == 4 else None},
            "order",
            "order of a set",
            "4",
            ("3", "3"),
        ),
        ({"stuck": None}, "rules", "no move and no result", "0", ("1", "3", "3", "3")),
    ],
)
def test_faults_come_with_a_smallest_witness(members, kind, words, label, moves):
    with pytest.raises(CheckError) as caught:
        check_game(variant(**members))
    (found,) = (found for found in caught.value.findings if words in found.problem)
    assert (found.kind, found.label, found.moves) == (kind, label, moves)


def test_a_big_game_is_sampled_to_its_depths():
    assert not check_game(TakeAway(50)).sampled
    assert "a sample of" in str(check_game(TakeAway(300), max_states=20))
    with pytest.raises(CheckError, match="State 0 has no move"):
        check_game(variant(start=lambda self: 300, stuck=None), max_states=20)


def test_the_command(cli, write):
    write("bad.py", TAKE_AWAY_FILE.replace("yield take,", "yield 'take',"))
    run = cli("check", "bad.py")
    assert (run.status, "Two moves have one name" in run.out) == (1, True)
    assert "The rules compile." in cli("check", "nim").out
    assert cli("check", "line", "--json").json["findings"] == []

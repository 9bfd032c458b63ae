from array import array

import pytest
from sample_games import TakeAway, variant

import retrograph as rg

FAULTS = [
    ({"start": lambda self: None}, "not None"),
    (
        {"start": lambda self: [array("b")]},
        "holds an object of the class array, which is not plain data.*state_key",
    ),
    ({"moves": lambda self, s: [(1, None)]}, "leads to None"),
    ({"moves": lambda self, s: [s - 1]}, r"moves\(10\) yielded 9.*pairs"),
    ({"moves": lambda self, s: ["ab"]}, "yielded 'ab'"),
    ({"moves": lambda self, s: [(1, 2, 3)]}, r"yielded \(1, 2, 3\)"),
    (
        {"start": lambda self: (1, 2), "moves": lambda self, s: [(s[0], s[1] - 1)]},
        "no tuple like the start",
    ),
    ({"moves": lambda self, s: None}, r"moves\(10\) returned None"),
    ({"result": lambda self, s: s == 0}, r"result\(10\) returned False.*never a bool"),
    ({"result": lambda self, s: float("nan")}, "returned nan"),
    ({"result": lambda self, s: "win"}, "returned 'win'"),
    ({"relative": False}, "needs turn"),
    ({"relative": False, "turn": lambda self, s: True}, r"turn\(10\) returned True"),
    ({"relative": False, "turn": lambda self, s: -1}, "returned -1"),
    ({"stuck": None}, "State 0 has no move and no result.*stuck"),
    ({"stuck": "lose"}, "stuck is 'lose'"),
    ({"endless": 1}, "0 in a relative game"),
    ({"players": "AB"}, "two names"),
    ({"moves": lambda self, s: 1 / 0}, "ZeroDivisionError at state 10"),
]


@pytest.mark.parametrize("use", [rg.solve, rg.alphabeta])
@pytest.mark.parametrize(("members", "complaint"), FAULTS)
def test_bad_rules_get_an_error_with_the_state(use, members, complaint):
    with pytest.raises(rg.RulesError, match=complaint):
        use(variant(**members))


def test_a_bad_later_move_is_named_by_the_quickest_search_too():
    members = {"relative": False, "turn": lambda self, s: s % 2}
    game = variant(moves=lambda self, s: [(1, 0), (2, None)] if s else [], **members)
    with pytest.raises(rg.RulesError, match=r"moves\(10\) leads to"):
        rg.minimax(game)


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize(
    ("members", "changed"),
    [
        ({"result": lambda self, s: 1 if s == 0 else None}, "result"),
        ({"relative": False, "turn": lambda self, s: s % 2}, "turn"),
    ],
)
def test_canonical_must_keep_turn_and_result(engine, members, changed):
    game = variant(canonical=lambda self, s: s - s % 2, **members)
    with pytest.raises(rg.RulesError, match=f"changes the {changed}"):
        rg.expand(game, symmetry=True, engine=engine)


def test_any_hashable_is_a_state_compared_as_dict_keys_are():
    game = variant(
        start=lambda self: frozenset(),
        moves=lambda self, s: [(0, 1), (1, 1.0), (2, "")] * (s == frozenset()),
    )
    assert list(rg.expand(game)) == [frozenset(), 1, ""]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: rg.solve(TakeAway), r"not its class: TakeAway\(\)"),
        (lambda: rg.solve("line"), "load_game"),
        (lambda: rg.solve(TakeAway(), engine="fast"), "auto, python, compiled"),
        (lambda: rg.solve(TakeAway(), max_states=0), "at least 1"),
        (lambda: rg.load_game("tictactoe", widht=3), "Did you mean 'width'"),
        (lambda: rg.load_game("conect-four"), "Did you mean 'connect-four'"),
        (lambda: rg.load_game([1], depth=3), "Only rules take parameters"),
    ],
)
def test_bad_arguments(call, complaint):
    with pytest.raises(rg.InputError, match=complaint):
        call()


def test_every_public_name_exists():
    assert all(getattr(rg, name) is not None for name in rg.__all__)

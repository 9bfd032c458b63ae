from collections import namedtuple

import pyspiel
import pytest
from easyAI import AI_Player, Negamax
from easyAI.games import Nim, TicTacToe

import retrograph as rg

Position = namedtuple("Position", "to_move board")
LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


class TextbookTicTacToe:
    """With the textbook's interface, and like its own game with a dict in each state."""

    initial = Position("X", {})

    def actions(self, state):
        return [cell for cell in "012345678" if cell not in state.board]

    def result(self, state, action):
        return Position("XO"[state.to_move == "X"], {**state.board, action: state.to_move})

    def utility(self, state, player):
        owners = [{state.board.get(cell) for cell in line} for line in LINES]
        return ({player} in owners) - ({"XO"[player == "X"]} in owners)

    def terminal_test(self, state):
        return bool(self.utility(state, "X")) or len(state.board) == 9

    def to_move(self, state):
        return state.to_move


def easyai_tictactoe():
    return TicTacToe([AI_Player(Negamax(1)), AI_Player(Negamax(1))])


@pytest.mark.parametrize(
    "make", [lambda: pyspiel.load_game("tic_tac_toe"), easyai_tictactoe, TextbookTicTacToe]
)
def test_tictactoe_through_each_adapter(make, tmp_path):
    solution, own = rg.solve(rg.load_game(make())), rg.solve(rg.load_game("tictactoe")).summary()
    keys = "states", "moves", "terminal", "wins", "losses", "value", "distance"
    assert [solution.summary()[key] for key in keys] == [own[key] for key in keys]
    assert rg.alphabeta(rg.load_game(make()), 2).leaf_count < 72
    assert "draw in 8" in rg.draw(solution, depth=1).source
    solution.save(tmp_path / "saved.rgs")
    assert rg.load_solution(tmp_path / "saved.rgs", make()).summary() == solution.summary()


def test_easyai_scores_are_the_movers():
    assert rg.solve(rg.load_game(Nim(piles=(1, 1)))).value == 100
    assert rg.solve(rg.load_game(Nim(piles=(2, 2)))).value == -100


def test_openspiel_on_the_command_line(cli):
    arguments = "solve", "openspiel:connect_four", "rows=3", "columns=3", "--json"
    assert (
        cli(*arguments).json["states"]
        == cli("solve", "connect-four", "width=3", "height=3", "--json").json["states"]
    )
    assert (
        cli("solve", "openspiel:nim(is_misere=False)", "pile_sizes=1;2;3", "--json").json["outcome"]
        == "loss"
    )
    assert "Did you mean 'rows'" in cli("solve", "openspiel:connect_four", "row=3").err
    assert "Did you mean 'tic_tac_toe'" in cli("solve", "openspiel:tictactoe").err


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("backgammon", "chance"),
        ("phantom_ttt", "hidden information"),
        ("quoridor(players=4)", "more than two players"),
    ],
)
def test_other_kinds_of_game_are_refused_by_name(name, reason):
    with pytest.raises(rg.InputError, match=reason):
        rg.load_game(pyspiel.load_game(name))


def test_a_key_can_merge_more_or_prove_too_coarse():
    history = rg.load_game(
        pyspiel.load_game("nim", {"pile_sizes": "2;2"}), key=lambda s: s.history()
    )
    assert len(rg.expand(history)) > len(rg.expand(rg.load_game("openspiel:nim", pile_sizes="2;2")))
    with pytest.raises(rg.RulesError, match="have the key 1 but differ in their moves"):
        rg.solve(rg.load_game(TextbookTicTacToe(), key=lambda state: len(state.board)))


def test_a_third_player_is_refused():
    game = TextbookTicTacToe()
    game.to_move = lambda state: "XOZ"[len(state.board) % 3]
    with pytest.raises(rg.InputError, match="more than two players"):
        rg.solve(rg.load_game(game))

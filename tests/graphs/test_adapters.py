import random
from collections import defaultdict, namedtuple

import pyspiel
import pytest
from easyAI import AI_Player, Negamax
from easyAI.games import Nim, TicTacToe
from open_spiel.python.algorithms import minimax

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


AMAZONS = (
    "29;35;7;6;0;12;35;23;29;11;10;5;34;6;34;4;14;28;6;27;21;10;30;15;23;11;4;0;6;20;11;16;22;6;"
    "13;25;16;17;10;13;18;8;27;26;27;14;13;6;31;32;31;18;19;9;26;33;26;13;18;13;17;23;11;19;14;19;"
    "23;16"
)


@pytest.mark.parametrize(
    "name",
    [
        "oware(num_houses_per_player=2,num_seeds_per_house=1)",
        "go(board_size=2,komi=0.5,max_game_length=7)",
        "quoridor(board_size=3,wall_count=0)",
        f"start_at(game=amazons(board_size=6),history={AMAZONS})",
        "checkers(rows=10,columns=2)",
        "chinese_checkers(max_moves=2)",
        "misere(game=nim(pile_sizes=1;2;3))",
        "hex(num_rows=3,num_cols=2,swap=True)",
        "havannah(board_size=2,swap=True)",
        "y(board_size=3)",
        "dots_and_boxes(num_rows=1,num_cols=2)",
        "clobber(rows=2,columns=4)",
        "breakthrough(rows=4,columns=2)",
        "mnk(m=3,n=2,k=3)",
    ],
    ids=lambda name: name[:16],
)
def test_inner_states_are_worth_what_openspiels_own_search_says(name):
    game, chance = pyspiel.load_game(name), random.Random(0)
    solution = rg.solve(rg.load_game(game))
    for _ in range(40):
        state, position = game.new_initial_state(), solution
        while not state.is_terminal():
            # Without a table, its search cannot manage the whole of Quoridor.
            if "quoridor" not in name or state.move_number() > 26:
                theirs = minimax.alpha_beta_search(game, state, None, 500, 0)[0]
                assert position.value == theirs, state.history()
            state.apply_action(action := chance.choice(state.legal_actions()))
            position = position.after(action)
        assert position.value == state.returns()[0]


def test_a_game_that_needs_its_history_says_so_and_stops(notes, monkeypatch):
    monkeypatch.setattr("retrograph.graphs.sources.adapters.openspiel.MOST_HISTORIES", 50)
    with pytest.raises(rg.TooLargeError, match="over 50 states"):
        rg.solve(rg.load_game("openspiel:go", board_size=3))
    assert "history" in notes()
    shuffled = rg.load_game("openspiel:chess(chess960=True)")  # which declares no chance
    assert shuffled.turn(shuffled.start()) == rg.CHANCE


class Race:
    """Whoever says 3 wins, which the second player can force."""

    initial = (0, "P")

    def __init__(self, pays):
        self.pays = pays

    def to_move(self, spot):
        return spot[1]

    def actions(self, spot):
        return [step for step in (1, 2) if spot[0] + step <= 3]

    def result(self, spot, step):
        return spot[0] + step, "PQ"[spot[1] == "P"]

    def terminal_test(self, spot):
        return spot[0] == 3

    def utility(self, spot, player):
        return self.pays(spot[1], player)


@pytest.mark.parametrize(
    ("pays", "value", "words"),
    [
        (lambda loser, player: int(player != loser), -0.5, ""),
        (lambda loser, player: -1 if loser == "P" else 1, -1, "both players the same"),
        (
            lambda loser, player: 0 if player == loser else 2 + 2 * (player == "P"),
            -1,
            "not opposite",
        ),
    ],
)
def test_textbook_utilities(pays, value, words, notes):
    assert rg.solve(rg.load_game(Race(pays))).value == value
    said = notes()
    assert words in said and bool(words) == bool(said)


class Grid(defaultdict):
    """Like the fourth edition's boards, it keeps the mover beside its squares."""

    def __init__(self, to_move=None, squares=()):
        self.to_move = to_move
        self.update(squares)

    def __repr__(self):
        return "\n".join(" ".join(self.get(cell, ".") for cell in row) for row in LINES[:3])


class FourthEdition:
    initial = Grid("X")

    def actions(self, grid):
        return {cell for cell in "012345678" if cell not in grid}

    def result(self, grid, cell):
        return Grid("XO"[grid.to_move == "X"], {**grid, cell: grid.to_move})

    def utility(self, grid, player):
        return TextbookTicTacToe().utility(Position(None, grid), player)

    def is_terminal(self, grid):
        return bool(self.utility(grid, "X")) or len(grid) == 9


def test_the_fourth_edition_and_its_way_of_showing_a_state():
    solution = rg.solve(rg.load_game(FourthEdition))
    position = solution.after("4", "1")
    assert (len(solution), position.verdict) == (5478, "X wins in 5")
    assert position.label == ". O ./. X ./. . ., X to move"
    assert position.picture == [["", "O", ""], ["", "X", ""], ["", "", ""]]
    assert solution.at(". O ./. X ./. . .") == solution.at(str(position.state)) == position


PICK = """
from easyAI import AI_Player, Negamax, TwoPlayerGame

class Pick(TwoPlayerGame):
    def __init__(self, players, last: int = 2):
        self.players, self.current_player, self.row, self.lead = players, 1, [3, 9, 1, last], 0
    def possible_moves(self): return [0, -1]
    def make_move(self, end): self.lead = -self.lead - self.row.pop(end)
    def is_over(self): return not self.row
    def lose(self): return self.lead < 0
    def show(self): print("left:", *self.row)

ai = Negamax(6, lambda game: game.lead)
"""
TEXTBOOK = """
class Game:
    def actions(self, state): raise NotImplementedError
    def result(self, state, move): raise NotImplementedError
    def utility(self, state, player): raise NotImplementedError
    def terminal_test(self, state): return not self.actions(state)
    def to_move(self, state): return state[1]

class Take(Game):
    def __init__(self, pile=4): self.initial = pile, "A"
    def actions(self, state): return [take for take in (1, 2) if take <= state[0]]
    def result(self, state, take): return state[0] - take, "AB"[state[1] == "A"]
    def utility(self, state, player): return -1 if player == state[1] else 1
    def display(self, state): print("|" * state[0] or "none")
"""


def test_the_command_takes_another_librarys_class(cli, write):
    write("pick.py", PICK), write("take.py", TEXTBOOK)
    answer = cli("solve", "pick.py", "-o", "pick.rgs", "--json").json
    assert (answer["value"], answer["state"]) == (7, "left: 3 9 1 2, MAX to move")
    assert cli("solve", "pick.py", "last=4", "--json").json["value"] == 9
    assert cli("solve", "pick.rgs", "--rules", "pick.py", "--json").json == answer
    assert cli("solve", "take.py", "--at", "|||, B to move", "--json").json["winner"] == "A"
    rows = cli("sweep", "take.py", "pile=3..5", "--json").json["rows"]
    assert [row["winner"] for row in rows] == ["B", "A", "A"]
    assert cli("check", "pick.py").status == cli("check", "take.py").status == 0

import copy

import pytest
from sample_games import variant

import retrograph as rg
from retrograph.graphs.board import owner_of


def test_a_board_is_its_rows():
    board = rg.Board(["ab", (None, 3)], coordinates=True, chequered=True)
    assert board == [["a", "b"], ["", "3"]] == copy.deepcopy(board)
    assert (board.files, board.ranks) == (["a", "b"], ["2", "1"])


def test_lines_take_numbers_or_pairs():
    numbered = rg.Board(["ab", "cd"], lines=[(0, 1, 3)])
    paired = rg.Board(["ab", "cd"], lines=[[(0, 0), (0, 1)], [[0, 1], [1, 1]]])
    assert numbered.links == paired.links == [((0, 0), (0, 1)), ((0, 1), (1, 1))]


def test_pieces_hands_and_stores_have_owners():
    board = rg.Board([["sM", "x"], ["m", ""]], pieces=("SM", "sm"), hands=(["S", "S"], ""))
    assert board == [["sM", "x", " "], ["m", "", "SS"]]
    cells = (0, 0), (0, 1), (1, 0), (1, 2)
    assert [owner_of(board, cell, "xy") for cell in cells] == [0, None, 1, 0]


def test_stores_are_columns_of_the_rows():
    game = rg.load_game("kalah", holes=2, seeds=3)
    assert game.picture(game.start()) == [["0", "3", "3", " "], [" ", "3", "3", "0"]]


@pytest.mark.parametrize("name", ["dobutsu", "gobblers", "l-game"])
def test_a_turned_board_shows_a_move_from_the_movers_side(name):
    game = rg.load_game(name)
    before = game.picture(game.start())
    for _, child in game.moves(game.start()):
        after = game.picture(child).turned
        theirs = [
            {
                (r, c)
                for r, row in enumerate(board)
                for c in range(len(row))
                if owner_of(board, (r, c), game.players) == rg.MIN
            }
            for board in (before, after)
        ]
        assert theirs[1] <= theirs[0] and len(theirs[0] - theirs[1]) <= 1  # but for a capture


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"lines": [(0, 9)]}, "not one of its cells"),
        ({"coordinates": ("a", "12")}, "its 2 columns"),
        ({"pieces": "XO"}, "must be a pair"),
        ({"stores": 3}, "must be a pair"),
    ],
)
def test_a_bad_board_names_its_fault(keywords, words):
    game = variant(picture=lambda self, state: rg.Board(["ab", "cd"], **keywords))
    with pytest.raises(rg.RulesError, match=words):
        _ = rg.solve(game).picture

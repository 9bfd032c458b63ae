"""The built-in games against published figures, or figures computed by another program."""

import random
import re
from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import permutations, product
from operator import xor
from pathlib import Path

import chess
import pytest

import retrograph as rg
from retrograph.games import REGISTRY
from retrograph.solver.position import labelling_of
from retrograph.testing import check_game


def known(name, parameters, symmetry=False, big=False, **figures):
    title = " ".join([name, *map(str, parameters.values()), *["symmetry"] * symmetry])
    return pytest.param(
        name, parameters, symmetry, figures, id=title, marks=[pytest.mark.big] * big
    )


def counts(wins, losses, draws):
    return {"wins": wins, "losses": losses, "draws": draws, "states": wins + losses + draws}


@pytest.mark.parametrize(
    ("name", "parameters", "symmetry", "figures"),
    [
        known("tictactoe", {}, states=5478, terminal=958, outcome="draw", distance=9),
        known("tictactoe", {}, True, states=765),
        known(
            "tictactoe", {"width": 4, "height": 4, "k": 4}, True, states=1_217_977, outcome="draw"
        ),
        known("tictactoe", {"width": 4, "height": 4, "k": 4}, big=True, states=9_722_011),
        known("connect-four", {}, **counts(38_675, 32_234, 90_120), outcome="draw"),
        known(
            "connect-four", {"width": 5}, **counts(1_390_516, 1_251_559, 1_303_636), outcome="draw"
        ),
        known("connect-four", {"height": 6}, big=True, states=15_835_683),
        known(
            "connect-four",
            {"width": 5, "height": 5},
            big=True,
            **counts(27_296_634, 28_047_793, 14_419_273),
        ),
        known("connect-four", {"width": 6}, big=True, states=94_910_577, outcome="loss"),
        known("dodgem", {}, **counts(1123, 840, 0), outcome="win", distance=19),
        known("dodgem", {"size": 4}, states=393_900, draws=35_281, outcome="draw"),
        known(
            "dodgem", {"size": 5}, big=True, states=164_308_067, draws=52_703_322, outcome="draw"
        ),
        known("gobblers", {}, True, states=252_238, outcome="draw"),
        known("hexapawn", {}, states=135, outcome="loss", distance=6),
        known("pong-hau-ki", {}, **counts(8, 4, 44), outcome="draw"),
        known("mu-torere", {}, **counts(208, 128, 844), outcome="draw"),
        known("l-game", {}, True, **counts(1006, 29, 1261), outcome="draw"),
        known("three-mens-morris", {}, **counts(2997, 1185, 1208), distance=9, best_moves=["b2"]),
        *(
            known("kalah", {"holes": holes, "seeds": seeds}, value=value)
            for holes, seeds, value in [
                (2, 4, -12),
                (2, 6, 8),
                (3, 2, 4),
                (3, 3, 2),
                (4, 2, 6),
                (6, 1, 2),
            ]
        ),
        known(
            "dobutsu",
            {},
            True,
            big=True,
            **counts(196_773_087, 47_347_380, 2_682_700),
            terminal=246_803_167 - 99_485_568,
            outcome="loss",
            distance=77,
        ),
    ],
)
def test_known_figures(name, parameters, symmetry, figures):
    solution = rg.solve(rg.load_game(name, **parameters), symmetry=symmetry)
    summary = solution.summary()
    assert {key: summary[key] for key in figures} == figures
    rg.verify(solution)


def in_the_manual():
    text = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+?)` \| ([\d,]+) \| (.+?) \|", text, re.MULTILINE)
    assert len(rows) > 20
    for game, states, result in rows:
        count = int(states.replace(",", ""))
        marks = [pytest.mark.big] if count > 1_900_000 else []
        yield pytest.param(game, count, result, id=game, marks=marks)


@pytest.mark.parametrize(("game", "states", "result"), list(in_the_manual()))
def test_the_table_in_the_manual(cli, game, states, result):
    summary = cli("solve", *game.split(), "--json").json
    assert summary["states"] == states
    if result.startswith("draw"):
        assert summary["outcome"] == "draw"
    elif said := re.match(r"(the second player |.*?)(wins|loses)", result):
        is_lost = said[1] == "the second player " or said[2] == "loses"
        assert summary["outcome"] == ("loss" if is_lost else "win")
    if said := re.search(r"chance is ([\d./]+)(%?)", result):
        chance = Fraction(said[1]) / (100 if said[2] else 1)
        assert summary["win_chance"] == pytest.approx(chance, abs=5e-5)
    if plies := re.search(r"(?:draw|wins|loses) in (\d+)", result):
        assert summary["distance"] == int(plies[1])


def test_the_states_of_kalah_by_a_plain_search():
    game = rg.load_game("kalah", holes=6, seeds=1)
    seen = frontier = {game.start()}
    while frontier:
        moves = (game.moves(state) for state in frontier if game.result(state) is None)
        frontier = {child for some in moves for _, child in some} - seen
        seen = seen | frontier
    assert len(seen) == 179_589


def test_the_positions_of_king_and_rook_against_king_by_python_chess():
    def images(square):
        file, rank = square % 8, square // 8
        mirrored = [(f, r) for f in (file, 7 - file) for r in (rank, 7 - rank)]
        return [8 * r + f for f, r in mirrored] + [8 * f + r for f, r in mirrored]

    count, board = 0, chess.Board(None)
    for men, turns in ("kK", [chess.WHITE]), ("kKR", chess.COLORS):  # Black takes the rook
        for squares in permutations(range(64), len(men)):
            if squares[0] < 28 and squares == min(zip(*map(images, squares), strict=True)):
                board.set_piece_map(
                    dict(zip(squares, map(chess.Piece.from_symbol, men), strict=True))
                )
                for board.turn in turns:
                    count += board.is_valid()
    assert count == 50_477


@pytest.mark.parametrize("name", REGISTRY)
def test_every_built_in_passes_the_checks(name):
    assert len(REGISTRY) >= 13
    report = check_game(name, max_states=600)
    assert report.compiles, report.compiler
    game = rg.load_game(name)
    assert game.picture(game.start())
    assert not any(
        " " in game.move_label(game.start(), move) for move, _ in game.moves(game.start())
    )
    for nonsense in "", "x", "1,2,3,4,5,6/7", "././.":
        with pytest.raises(ValueError):
            game.parse(nonsense)


@pytest.mark.parametrize(
    ("squares", "distance", "back_edges"),
    [
        (3, 2, 0),
        (4, 3, 2),
        (5, 8, 5),
        (6, 9, 9),
        (7, 12, 14),
        (8, 13, 20),
        (9, 16, 27),
        (10, 17, 35),
    ],
)
def test_line(squares, distance, back_edges):
    solution = rg.solve(rg.load_game("line", squares=squares))
    assert (solution.winner, solution.distance) == ("AB"[squares % 2], distance)
    assert len(solution) == (3 if squares == 3 else (squares - 1) ** 2)
    assert sum(back for _, _, back in solution.graph.edges(data="back")) == back_edges


def test_every_state_of_the_four_square_game():
    graph = rg.solve(rg.load_game("line")).graph
    assert dict(graph.nodes(data="value")) == {
        **dict.fromkeys([(1, 4, "A"), (2, 4, "B"), (2, 3, "A"), (4, 3, "B"), (3, 4, "A")], 1),
        **dict.fromkeys([(1, 3, "B"), (1, 2, "A"), (3, 2, "B"), (3, 1, "A")], -1),
    }
    back = {(u, v) for u, v, is_back in graph.edges(data="back") if is_back}
    assert back == {((1, 3, "B"), (1, 4, "A")), ((3, 4, "A"), (2, 4, "B"))}


def test_tictactoe_by_ply():
    graph = rg.expand(rg.load_game("tictactoe"), symmetry=True)
    by_ply = Counter(depth for _, depth in graph.nodes(data="depth"))
    assert list(by_ply.values()) == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]


@pytest.mark.parametrize("misere", [False, True])
def test_nim_follows_bouton(misere):
    solution = rg.solve(rg.load_game("nim", misere=misere), symmetry=True)
    for piles in product(range(4), range(5), range(6)):
        lost = reduce(xor, piles) == (1 if misere and max(piles) < 2 else 0)
        assert (solution[piles].outcome == "loss") == lost


def test_the_longest_win_of_the_l_game():
    assert rg.analyze(rg.load_game("l-game"), symmetry=True)["longest_win"] == 9


@pytest.mark.parametrize("name", ["hexapawn", "pong-hau-ki", "mu-torere", "three-mens-morris"])
def test_symmetry_makes_the_graph_smaller_and_keeps_every_label(name):
    plain, reduced = (rg.solve(rg.load_game(name), symmetry=on) for on in (False, True))
    assert len(reduced) < 0.6 * len(plain)
    assert all(
        (reduced[s].value, reduced[s].distance) == (plain[s].value, plain[s].distance)
        for s in plain
    )


@pytest.mark.parametrize(
    ("pieces", "moves"),
    [
        ("KQK", 10),
        ("KPK", 28),
        pytest.param("KBNK", 33, marks=pytest.mark.big),
        pytest.param("KQKR", 35, marks=pytest.mark.big),
    ],
)
def test_longest_mates(pieces, moves):
    solution = rg.solve(rg.load_game("chess", pieces=pieces), symmetry=True)
    assert max(labelling_of(solution).worths.spans) - 1 in (2 * moves - 1, 2 * moves)


def test_king_and_rook_against_king_matches_bains_data():
    solution = rg.solve(rg.load_game("chess", pieces="KRK"), symmetry=True)
    nodes = solution.graph.nodes.values()
    black = [node for node in nodes if node["turn"] == rg.MIN]
    mates = Counter(node["distance"] // 2 for node in black if node["value"])
    assert sum(not node["value"] for node in black) == 2796
    assert [mates[moves] for moves in range(18)] == [
        27, 78, 246, 81, 198, 471, 592, 683, 1433, 1712, 1985, 2854, 3597, 4194, 4553, 2166, 390, 0,
    ]  # fmt: skip


@pytest.mark.parametrize("pieces", ["KQKR", "KBNKN", "KPPKPP", "KRPKP", "KNNKBB"])
def test_chess_moves_agree_with_python_chess(pieces):
    game, chance, seen = rg.load_game("chess", pieces=pieces), random.Random(1), Counter()
    for _ in range(40):
        state = game.start()
        board = chess.Board(game.label(state))
        for _ in range(40):
            assert game.label(state).split()[:4] == board.fen(en_passant="xfen").split()[:4]
            assert game.parse(board.fen(en_passant="fen")) == state
            mate = board.is_checkmate() and (-1 if board.turn else 1)
            assert game.result(state) == (0 if len(board.piece_map()) == 2 else mate or None)
            moves = {game.move_label(state, move): child for move, child in game.moves(state)}
            assert sorted(moves) == sorted(move.uci() for move in board.legal_moves)
            if not moves:
                break
            pawn_moves = [
                m for m in board.legal_moves if board.piece_type_at(m.from_square) == chess.PAWN
            ]
            move = chance.choice(
                pawn_moves if pawn_moves and chance.random() < 0.7 else list(board.legal_moves)
            )
            seen.update(passant=board.is_en_passant(move), promotion=bool(move.promotion))
            state = moves[move.uci()]
            board.push(move)
    assert pieces != "KPPKPP" or min(seen["passant"], seen["promotion"]) > 0


DOBUTSU_STEPS = {
    "C": "N", "E": "NW NE SW SE", "G": "N S W E", "L": "N S W E NW NE SW SE", "H": "N S W E NW NE",
}  # fmt: skip


def dobutsu_successors(label):
    """Return the result and the successors' labels, by the written rules, on plain text."""
    text, _, hands = label.partition("+")
    board = {(r, c): a for r, row in enumerate(text.split("/")) for c, a in enumerate(row)}
    after = []
    for (row, column), animal in board.items():
        for way in DOBUTSU_STEPS.get(animal, "").split():
            to = row + ("S" in way) - ("N" in way), column + ("E" in way) - ("W" in way)
            if board.get(to) == "l":
                return 1, []
            if to in board and not board[to].isupper():
                placed = "H" if animal == "C" and to[0] == 0 else animal
                caught = board[to].strip(".").upper().replace("H", "C")
                after.append(({**board, (row, column): ".", to: placed}, hands + caught))
        for held in set(hands) & set("CEG") if animal == "." else ():
            after.append(({**board, (row, column): held}, hands.replace(held, "", 1)))
    if "l" in text.split("/")[3]:
        return -1, []
    turned = [
        "/".join("".join(cells[r, c] for c in (2, 1, 0)) for r in (3, 2, 1, 0)).swapcase()
        + f"+{''.join(sorted(held.swapcase()))}".rstrip("+")
        for cells, held in after
    ]
    return None, sorted(turned)


def test_dobutsu_agrees_with_its_written_rules():
    game, chance, labels = rg.load_game("dobutsu"), random.Random(0), set()
    layer = {game.start()}
    for depth in range(60):  # every state of the first plies, and then a sample of each
        following = set()
        for state in layer:
            result = game.result(state)
            children = [child for _, child in game.moves(state)] if result is None else []
            assert (result, sorted(map(game.label, children))) == dobutsu_successors(
                game.label(state)
            )
            following.update(children)
            labels.add(game.label(state))
        layer = (
            following if depth < 4 else chance.sample(sorted(following), min(len(following), 150))
        )
    assert any("H" in label for label in labels)
    assert any(label.endswith("+CC") or "+CC" in label for label in labels)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("connect-four", {"width": 9, "height": 7}), ("tictactoe", {"width": 6, "height": 6}),
        ("dodgem", {"size": 6}), ("line", {"squares": 2}), ("nim", {"piles": (1, -1)}),
        ("chess", {"pieces": "KQQ"}), ("chess", {"pieces": "KQQQKRR"}), ("kalah", {"holes": 0}),
    ],
)  # fmt: skip
def test_sizes_that_do_not_fit_are_refused(name, parameters):
    with pytest.raises(rg.InputError):
        rg.load_game(name, **parameters)

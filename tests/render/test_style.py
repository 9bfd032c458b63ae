"""The options of a figure, its legend, and its boards."""

import re
from xml.etree import ElementTree

import networkx as nx
import pytest
from sample_games import variant

import retrograph as rg
from retrograph.render.formats.layout import laid_out
from retrograph.render.themes import THEMES

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


def elements(drawing):
    return list(ElementTree.fromstring(drawing.svg).iterfind(".//{*}text"))


def texts(drawing):
    return [text.text for text in elements(drawing)]


def contrast(*codes):
    """As WCAG 2 defines it."""

    def luminance(code):
        shares = [channel / 255 for channel in bytes.fromhex(code[1:])]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    low, high = sorted(map(luminance, codes))
    return (high + 0.05) / (low + 0.05)


def test_direction_and_title():
    for direction, axis, sign in ("down", 1, -1), ("right", 0, 1):
        for thing in rg.solve(rg.load_game("line")), rg.minimax(TEXTBOOK):
            source = rg.draw(thing, direction=direction, title="<Q & A>").source
            at = {n["name"]: n["pos"].split(",") for n in laid_out([source])[0]["objects"]}
            assert sign * float(at["n1"][axis]) > sign * float(at["n0"][axis]) + 30
    assert "<Q & A>" in texts(rg.draw(thing, title="<Q & A>"))


@pytest.mark.parametrize(
    ("part", "gone"),
    [
        ("legend", "estimate"),
        ("moves", "#4"),
        ("boards", "X"),
        ("values", "5 − 4 = 1"),
        ("windows", "α 1"),
    ],
)
def test_each_part_can_be_hidden(part, gone):
    search = rg.alphabeta(rg.load_game("tictactoe"), 2, symmetry=True)
    marks = {"estimate", "#4", "X", "5 − 4 = 1", "α 1"}
    assert marks - set(texts(rg.draw(search, hide=[part]))) == {gone}


def test_the_tictactoe_question_leaves_boards_and_estimates_to_fill_in():
    search = rg.minimax(rg.load_game("tictactoe"), 2, symmetry=True)
    question = rg.draw(search, blank=True, hide="boards, values")
    assert not [text for text in texts(question) if re.fullmatch(r"[XO]|−?\d.*", text)]
    assert question.source.count('border="1"') == 9 * search.node_count
    assert "#4" in texts(question)


def test_a_legend_lists_what_appears_and_a_blanks_no_answer():
    assert "cut" not in texts(rg.draw(rg.alphabeta([[1, 2], [3, 4]])))
    assert {"cut", "on leaving a node"} <= set(texts(rg.draw(rg.alphabeta(TEXTBOOK))))
    assert not {"cut", "the line chosen"} & set(texts(rg.draw(rg.alphabeta(TEXTBOOK), blank=True)))
    solution = rg.solve(nx.DiGraph(["ab", "ba", "bc", "cd"]))
    answers = {"draw", "mover wins", "quickest win or slowest loss"}
    assert answers <= set(texts(rg.draw(solution))) - set(texts(rg.draw(solution, blank=True)))


@pytest.mark.parametrize("theme", THEMES)
def test_cut_leaves_are_readable(theme):
    (leaf,) = (
        t for t in elements(rg.draw(rg.alphabeta([[5], [1, 77]]), theme=theme)) if t.text == "77"
    )
    assert contrast(leaf.get("fill"), THEMES[theme].paper) > 4.5


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(
    ("players", "colours"),
    [(("Red", "Yellow"), None), (("The reds' Red", "Bob"), None), (("A", "B"), "crimson,#0a0")],
)
def test_red_is_drawn_red(theme, players, colours):
    game = variant(players=players, picture=lambda self, state: [players])
    shown = elements(rg.draw(game, depth=0, theme=theme, colours=colours))
    first, second = (next(t.get("fill") for t in shown if t.text == name) for name in players)
    red, green, blue = bytes.fromhex(first[1:])
    assert red > 2 * max(green, blue) and first != second
    assert min(contrast(colour, THEMES[theme].paper) for colour in (first, second)) > 3


def test_chessmen_keep_their_colours_and_shapes(tmp_path):
    game = rg.load_game("chess")
    drawing = rg.draw(game, at=game.parse("7k/8/8/8/8/8/8/K1R5 w - - 0 1"), depth=0, theme="dark")
    kings = [text.get("fill") for text in elements(drawing) if text.text in "♔♚"]
    assert len(kings) == 2 and all(contrast(king, "#ffffff") > 15 for king in kings)
    assert {*"abcdefgh12345678"} <= set(texts(drawing))
    drawing.save(tmp_path / "a.tex")
    tikz = (tmp_path / "a.tex").read_text()
    assert tikz.count("fill=white") == 2 and not re.search(r"\{[KRk]\}", tikz)


def test_a_relative_game_is_shown_from_one_side():
    game = rg.load_game("dobutsu")
    for thing in game, rg.minimax(game, 1):
        source = rg.draw(thing, **{"depth": 1} if thing is game else {}).source
        boards = [re.findall(r"<b>([a-zA-Z])</b>", line) for line in source.splitlines()]
        assert {"".join(marks[:3]) for marks in boards if len(marks) >= 8} == {"gle"}


def test_the_poster_answers_every_move_and_never_loses():
    solution = rg.solve(rg.load_game("tictactoe"), symmetry=True)
    game = solution.game
    layout = laid_out([rg.draw(solution.strategy(rg.MIN)).source])[0]

    def state_of(node):
        cells = re.findall(r'border="1"[^>]*>(?:<font[^>]*><b>(.)</b></font>)?</td>', node["label"])
        return game.parse("/".join("".join(c or "." for c in cells[r : r + 3]) for r in (0, 3, 6)))

    cards = {n["_gvid"]: state_of(n) for n in layout["objects"] if n["name"][0] == "n"}
    answered = {}
    for edge in layout["edges"]:
        before, after = cards[edge["tail"]], cards[edge["head"]]
        (moved,) = (child for _, child in game.moves(before) if child & after == child)
        answered.setdefault(game.canonical(before), set()).add(game.canonical(moved))
    for state in cards.values():
        assert solution[state].value <= 0
        if game.result(state) is None:
            assert answered[game.canonical(state)] == {
                game.canonical(c) for _, c in game.moves(state)
            }


def test_a_graph_can_be_edited_and_laid_out_again():
    import pygraphviz

    edited = rg.draw(rg.solve(rg.load_game("line"))).to_pydot()
    graph = pygraphviz.AGraph(string=edited.to_string())
    graph.add_edge("n0", "more")
    assert b">more<" in graph.draw(format="svg", prog="dot")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--fit poster", "slide, page, column"),
        ("--fit 120x60", "such as 120x60mm"),
        ("--fit 1x1mm", "from 10 to 5000 mm"),
        ("--direction up", "down, right"),
        ("--hide legend,edges", "--hide cannot be 'edges'"),
        ("--colours red", "MAX's and MIN's"),
        ("--colours red,blurple", "by name or in hexadecimal"),
    ],
)
def test_a_bad_option_is_refused_before_the_work(cli, flags, words):
    run = cli("solve", "dobutsu", "--best", "-o", "a.svg", *flags.split())
    assert run.status == 2 and words in run.err


def test_a_blank_of_only_the_best_moves_says_that_it_tells(notes):
    solution = rg.solve(rg.load_game("line"))
    rg.draw(solution, blank=True)
    assert not notes()
    rg.draw(solution, blank=True, best=True)
    assert "gives away" in notes()
    rg.draw(solution.strategy(), blank=True)
    assert "gives away" in notes()


def test_a_page_opens_with_its_values_hidden_if_asked(tmp_path):
    rg.draw(rg.solve(rg.load_game("line")), hide="values").save(tmp_path / "a.html")
    assert '"blank":true' in (tmp_path / "a.html").read_text()

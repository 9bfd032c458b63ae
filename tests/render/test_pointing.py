"""Highlights, notes, bold moves, odds as typed, and grids."""

import re

import networkx as nx
import pytest
from drawn import collisions, drawn

import retrograph as rg

TREE = [[3, 12, 8], [2, 4, 6]]
DETOUR = nx.DiGraph(["az", "ab", "bc", "cz", "ad", "dz"], relative=True, stuck="loss")


class Wythoff(rg.Game):
    relative, stuck = True, "loss"

    def start(self):
        return 7, 7

    def moves(self, state):
        for take in range(1, 8):
            for a, b in (take, 0), (0, take), (take, take):
                if a <= state[0] and b <= state[1]:
                    yield (a, b), (state[0] - a, state[1] - b)


def texts_of(drawing):
    """Return each node's texts, once it is sure that none touches another."""
    (picture,), texts = drawn([drawing.source]), {}
    assert not collisions(picture)
    for owner, text, _ in picture.texts:
        texts.setdefault(owner, []).append(text)
    return texts


def test_states_are_pointed_at_by_state_position_or_label():
    solution = rg.solve(rg.load_game("line"))
    second = solution.after("right")
    for one in second, second.state, second.label, "2, 4, b":
        drawing = rg.draw(solution, highlight=[one], annotate={one: "<here> & now"}, names=True)
        assert re.findall(r"halo_(n\d+)", drawing.source)[:1] == ["n1"]
    assert {"<here> & now", "2,4,B"} <= set(texts_of(drawing)["n1"])


def test_a_searchs_nodes_are_pointed_at_by_letter(cli, tmp_path):
    flags = "--highlight", "B", "--highlight", "H", "--annotate", "C=β = 2", "-o", "a.dot"
    assert cli("search", TREE, "--names", *flags).status == 0
    source = (tmp_path / "a.dot").read_text()
    assert set(re.findall(r"halo_(n\d+)", source)) == {"n1", "n7"} and "β = 2" in source
    assert not collisions(drawn([source])[0])


def test_pointing_at_nothing_is_refused(cli, tmp_path):
    run = cli("solve", "line", "--highlight", "2,9,B", "-o", "a.svg")
    assert run.status and "--highlight names '2,9,B'" in run.err
    assert not (tmp_path / "a.svg").exists()


@pytest.mark.parametrize(
    ("bold", "count", "legend"), [("best", 1, "quickest win"), ("winning", 2, "keeps the value")]
)
def test_the_legend_says_which_moves_are_bold(bold, count, legend):
    source = rg.draw(rg.solve(DETOUR), bold=bold).source
    assert len(re.findall(r'class=best .*id="e0-', source)) == count and legend in source


def test_a_repeat_names_its_ancestor():
    search = rg.minimax(nx.DiGraph(["ab", "bc", "ca", "cb"]), loops="mark")
    said = [text for texts in texts_of(rg.draw(search)).values() for text in texts]
    assert {"repeats A", "repeats B"} <= set(said)


def test_odds_appear_as_typed(cli, tmp_path):
    for verb in "search", "solve":
        cli(verb, "max(chance(0.9: 2, 0.1: 3), chance(1/4: 1, 3/4: 0))", "-o", "a.svg")
        svg = (tmp_path / "a.svg").read_text()
        assert "0.9<" in svg and "3/4<" in svg and "9/10" not in svg


def test_tikz_warns_of_what_it_cannot_print(tmp_path, notes):
    rg.draw(nx.DiGraph([("é", "α")])).save(tmp_path / "a.tex")
    assert "cannot print" not in notes()
    rg.draw(nx.DiGraph([("é", "将")])).save(tmp_path / "a.tex")
    assert "cannot print 将" in notes()


def test_a_grid_has_wythoffs_cold_positions():
    drawing = rg.draw(rg.solve(Wythoff()), grid=True)
    (picture,) = drawn([drawing.source])
    assert not collisions(picture)
    boxes = [box for _, text, box in picture.texts if text == "−1"]
    heads = {
        (owner[0], int(text)): box[0] for owner, text, box in picture.texts if owner[0] in "rc"
    }

    def nearest(box, kind, axis):
        return min(range(8), key=lambda n: abs(heads[kind, n][axis] - box[0][axis]))

    cold = {(0, 0), (1, 2), (2, 1), (3, 5), (5, 3), (4, 7), (7, 4)}
    assert {(nearest(box, "r", 1), nearest(box, "c", 0)) for box in boxes} == cold


def test_a_grid_needs_pairs(cli):
    assert "pairs of integers" in cli("solve", "tictactoe", "--grid", "-o", "a.svg").err

"""Results in a notebook, and pictures of positions."""

import networkx as nx
import pytest
from bs4 import BeautifulSoup
from sample_games import variant

import retrograph as rg

HOSTILE = "<script>$x$ & </table>"


def shown(result):
    return BeautifulSoup(result._repr_html_(), "html.parser")


def test_a_solution_shows_its_verdict_moves_counts_and_picture():
    page = shown(rg.solve(rg.load_game("line")))
    for words in "A wins in 3 plies", "Best play: right left right", "9 states":
        assert words in page.text
    assert len(page.select("svg .node")) == 9


def test_a_large_result_goes_without_a_picture():
    game = rg.load_game("tictactoe")
    position, search = rg.solve(game).after(4, 1), rg.alphabeta(game)
    assert [cell.text for cell in shown(position).table.select("td")][:5] == ["", "O", "", "", "X"]
    assert "Visited 18,297 nodes" in shown(search).text
    assert not shown(search).svg and not shown(rg.solve(game)).svg


def test_a_search_shows_its_cuts():
    page = shown(rg.alphabeta([[3, 12, 8], [2, 4, 6], [14, 5, 2]]))
    assert "Cut 2 arcs" in page.text and page.svg.text.count("✕") == 3  # one is the legend's


@pytest.mark.parametrize("use", [rg.solve, rg.minimax, lambda game: rg.solve(game).after(1)])
def test_labels_stay_text(use):
    game = variant(
        start=lambda self: 3,
        players=(HOSTILE, "B"),
        label=lambda self, s: f"{HOSTILE}{s}",
        move_label=lambda self, s, m: f"{HOSTILE}{m}",
        picture=lambda self, s: [[HOSTILE]],
    )
    page = shown(use(game))
    assert not page.script and f"{HOSTILE}" in page.text


def test_a_position_is_drawn_with_as_much_as_fits(tmp_path):
    solution = rg.solve(rg.load_game("tictactoe"))
    late, early = solution.after(4, 0, 1, 7, 6, 2), solution.after(4)
    assert rg.draw(late).source == rg.draw(solution, at=late.state).source
    assert rg.draw(early).source == rg.draw(solution, at=early.state, depth=1).source
    assert rg.draw(early, depth=2).source == rg.draw(solution, at=early.state, depth=2).source
    for name, drawing in ("a", rg.draw(early)), ("b", rg.draw(solution, at=early.state)):
        drawing.save(tmp_path / f"{name}.html")
    assert (tmp_path / "a.html").read_text() == (tmp_path / "b.html").read_text()


def test_attributes_of_a_users_own_do_not_change_what_a_graph_is():
    graph = nx.DiGraph([("a", "b")], stuck="loss")
    plain = rg.draw(graph).source
    nx.set_node_attributes(
        graph, {n: {"domain": "sea", "value": 7, "outcome": "calm"} for n in graph}
    )
    assert rg.draw(graph).source == plain

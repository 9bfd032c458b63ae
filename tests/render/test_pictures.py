import os
import re
import subprocess
import sys
import time
from xml.etree import ElementTree

import networkx as nx
import psutil
import pytest
from sample_games import TakeAway, variant

import retrograph as rg
from retrograph.render.formats import layout

AWKWARD = [
    "node",
    "a:b",
    '"q"',
    "<b>&amp;</b>",
    r"\N\n\\",
    "a_b%",
    "]]>",
    "$x^{#}~",
    "é ж 象",
    "-->",
]
FINISHED = "[[[4,inf,2],[-inf,6]],[[3,-inf],[8,9]],[-inf,[7,1]]]"


def line():
    return rg.solve(rg.load_game("line"))


def awkward_game():
    return variant(
        start=lambda self: len(AWKWARD) - 1,
        moves=lambda self, s: [(s, s - 1)] * (s > 0),
        label=lambda self, s: AWKWARD[s],
        move_label=lambda self, s, move: f"{AWKWARD[move]}!",
        players=("<i>", "&"),
    )


def texts(drawing):
    return [text.text for text in ElementTree.fromstring(drawing.svg).iterfind(".//{*}text")]


def places(source):
    figure = layout.laid_out([source])[0]
    nodes = [node for node in figure["objects"] if node["name"][0] == "n"]
    return figure["viewport"], {
        node["name"]: (node["pos"], node["width"], node["height"]) for node in nodes
    }


def test_the_four_square_figure():
    drawing = rg.draw(line())
    figure = layout.laid_out([drawing.source])[0]
    nodes = [node for node in figure["objects"] if "pos" in node]
    assert sum(node.get("peripheries") == "2" for node in nodes) == 2
    assert sum(edge.get("style") == "dashed" for edge in figure["edges"]) == 2
    assert sum(edge["penwidth"] == "2.2" for edge in figure["edges"]) == 7
    assert max(nodes, key=lambda node: float(node["pos"].split(",")[1]))["name"] == "n0"
    assert {"A wins in 3", "B to move", "loops back", "right"} <= set(texts(drawing))
    assert len(drawing.to_pydot().get_edges()) == 10


@pytest.mark.parametrize(
    ("suffix", "magic"),
    [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph")],
)
def test_formats_need_no_system_graphviz(tmp_path, monkeypatch, capfd, suffix, magic):
    monkeypatch.setenv("PATH", "")
    rg.draw(line()).save(tmp_path / f"line.{suffix}")
    assert (tmp_path / f"line.{suffix}").read_bytes().startswith(magic)
    assert capfd.readouterr() == ("", "")


def test_an_unsolved_graph_shows_only_terminal_values():
    shown = texts(rg.draw(rg.expand(rg.load_game("line"))))
    assert (shown.count("+1"), shown.count("−1")) == (1, 1)


def test_a_solutions_graph_and_its_copy_draw_as_solved():
    assert rg.draw(line().graph).source == rg.draw(line()).source
    assert "B wins in 3" in texts(rg.draw(line().graph.copy()))


def test_views_show_where_they_are_clipped():
    solution = rg.solve(rg.load_game("tictactoe"), symmetry=True)
    assert texts(rg.draw(solution, depth=1)).count("⋯ 8 more moves") == 3
    best = texts(rg.draw(line(), at=(2, 3, "A"), best=True))
    assert ("⋯ 1 more move" in best, "B wins in 3" in best) == (True, False)
    with pytest.raises(rg.InputError, match=r"over 100 states.* at, depth or best"):
        _ = rg.draw(solution, max_nodes=100).source
    with pytest.raises(rg.InputError, match="over 1,000 nodes"):
        _ = rg.draw(rg.alphabeta(solution.game)).source


def test_the_same_bytes_on_every_run(tmp_path, write):
    write(
        "game.csv",
        "from,to\n" + "\n".join(f"s{n},s{n * k % 11}" for n in range(1, 11) for k in (2, 3)),
    )
    for seed in "12":
        command = [
            sys.executable,
            "-m",
            "retrograph",
            "solve",
            "game.csv",
            "-o",
            f"{seed}.dot",
            "-o",
            f"{seed}.pdf",
        ]
        subprocess.run(
            command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": seed}, check=True
        )
    assert b"CreationDate" not in (tmp_path / "1.pdf").read_bytes()
    for suffix in "dot", "pdf":
        assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"2.{suffix}").read_bytes()


@pytest.mark.parametrize("use", [rg.solve, rg.alphabeta])
def test_users_text_stays_text(use):
    shown = texts(rg.draw(use(awkward_game())))
    assert set(AWKWARD) | {f"{text}!" for text in AWKWARD[1:]} <= set(shown)


def test_empty_long_and_unprintable_labels():
    graph = nx.DiGraph([("", "\0\n"), ("\0\n", "x" * 50_000)])
    assert max(map(len, texts(rg.draw(rg.solve(graph))))) < 50
    assert (
        texts(rg.draw(variant(picture=lambda self, s: [["", " "], [], ["wide"]]))).count("wide")
        == 11
    )


def test_a_search_tree_shows_bounds_cuts_and_move_order():
    assert {"≥ 7", "90", "✕"} <= set(texts(rg.draw(rg.alphabeta([[5, [7, 90]]]))))
    assert texts(rg.draw(rg.minimax(rg.load_game("line"), loops="mark"))).count("?") == 3
    assert "6 − 5 = 1" in texts(rg.draw(rg.minimax(rg.load_game("tictactoe"), 2, symmetry=True)))
    source = rg.draw(rg.alphabeta(rg.load_game(FINISHED), order="right")).source
    nodes = layout.laid_out([source])[0]["objects"]
    leaves = sorted(
        (float(n["pos"].split(",")[0]), n["label"], n["shape"])
        for n in nodes
        if n["shape"] in ("box", "ellipse")
    )
    assert " ".join(label for _, label, _ in leaves) == "4 +∞ 2 −∞ 6 3 −∞ 8 9 −∞ 7 1"
    assert all((shape == "box") == ("∞" in label) for _, label, shape in leaves)


@pytest.mark.parametrize(
    ("thing", "answers"),
    [
        (line(), {"A wins in 3"}),
        (rg.solve(rg.load_game("pong-hau-ki")), {"draw, endless"}),
        (rg.alphabeta(rg.load_game(FINISHED)), {"≤ 3", "α 6"}),
        (rg.binarize(dict.fromkeys("ABC", range(3)), ["A + B = C"]), {"A is the first of AB"}),
    ],
)
def test_blank_hides_the_answers_in_the_same_layout(thing, answers):
    full, blank = rg.draw(thing), rg.draw(thing, blank=True)
    assert places(full.source) == places(blank.source)
    assert answers <= set(texts(full)) - set(texts(blank))


def test_a_blank_tree_does_not_show_which_nodes_are_visited():
    one, other = ([[[1, 2], [3, 4]], [[x, 1], [1, 1]]] for x in (1, 9))
    assert rg.alphabeta(one).pruned != rg.alphabeta(other).pruned
    blanks = [rg.draw(rg.alphabeta(tree), blank=True).source for tree in (one, other)]
    assert blanks[0] == blanks[1].replace("label=9", "label=1")


@pytest.mark.parametrize(("thing", "count"), [(line(), 5), (rg.alphabeta([[3, 12], [2, 4]]), 16)])
def test_frames_share_one_layout(tmp_path, thing, count):
    sources = [path.read_text() for path in rg.draw(thing).save_frames(tmp_path, "dot")]
    assert len(set(sources)) == count
    assert all(places(source) == places(sources[0]) for source in sources)


def test_the_print_theme_has_no_colour():
    colours = re.findall("#([0-9a-f]{6})", rg.draw(line(), theme="print").source)
    assert colours
    assert all(colour == colour[:2] * 3 for colour in colours)


def test_graphviz_has_a_time_limit(monkeypatch, tmp_path):
    with monkeypatch.context() as hurried, pytest.raises(rg.TooLargeError, match="Show less"):
        hurried.setattr(layout, "TIME_LIMIT", 0)
        rg.draw(TakeAway(60)).save(tmp_path / "late.png")
    assert rg.draw(TakeAway()).svg


def test_graphviz_is_started_again_after_a_crash():
    drawing = rg.draw(line())
    before = drawing.svg
    for child in psutil.Process().children():
        if "graphviz_child" in " ".join(child.cmdline()):
            child.kill()
            while child.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)
    assert drawing.svg == before


@pytest.mark.parametrize("use", [rg.solve, rg.alphabeta])
def test_tikz_compiles_alone_and_as_input(tmp_path, write, use, program):
    rg.draw(use(awkward_game())).save(tmp_path / "figure.tex")
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{tikz}\begin{document}"
        r"\input{figure}\input{figure}\par The end\end{document}",
    )
    for name in "figure", "paper":
        subprocess.run(
            [program("pdflatex"), "-halt-on-error", name],
            cwd=tmp_path,
            check=True,
            stdin=subprocess.DEVNULL,
        )
    figure, paper = (
        subprocess.check_output([program("pdftotext"), tmp_path / name, "-"], text=True)
        for name in ("figure.pdf", "paper.pdf")
    )
    assert figure.count("\f") == 1
    assert "a_b%" in figure.replace(" ", "")
    assert "The end" in paper


def test_an_edited_copy_is_drawn_without_its_old_values(notes):
    graph = line().graph
    part = graph.subgraph(list(graph)[:4])
    assert any("wins in" in text for text in texts(rg.draw(part)))
    for edited in graph.copy(), part.copy():
        for _, attributes in edited.nodes(data=True):
            attributes.update({"result": -attributes["result"]} if "result" in attributes else {})
        assert not any("wins in" in text for text in texts(rg.draw(edited)))
        assert "Solve it again" in notes()

"""Figures fit their spaces, and nothing in them touches anything else."""

import random
import re
import subprocess

import networkx as nx
import pytest
from drawn import collisions, drawn
from sample_games import variant

import retrograph as rg

WIDE = [[[[5, 6], [7, 4, 5]], [[3]]], [[[6], [6, 9]], [[7]]], [[[5]], [[9, 8], [6]]]]
POINTS = {"slide": (425.2, 212.6), "page": (481.9, 680.3)}
DOCUMENTS = {
    "slide": (r"\documentclass[aspectratio=169]{beamer}", r"\begin{frame}\input{%s}\end{frame}"),
    "page": (
        r"\documentclass[a4paper]{article}\usepackage[margin=20mm]{geometry}\pagestyle{empty}",
        r"\noindent\input{%s}\newpage",
    ),
}


def solved(name, symmetry=False, **parameters):
    return rg.solve(rg.load_game(name, **parameters), symmetry=symmetry)


def random_tree(chance, leaves, widest=4):
    if leaves == 1:
        return chance.choice([chance.randint(-9, 99), chance.randint(0, 9)])
    cuts = sorted(chance.sample(range(1, leaves), chance.randint(1, min(widest, leaves) - 1)))
    shares = zip([0, *cuts], [*cuts, leaves], strict=True)
    return [random_tree(chance, high - low, widest) for low, high in shares]


def lecture(space):
    if space == "slide":
        tictactoe = rg.minimax(rg.load_game("tictactoe"), 2, symmetry=True)
        things = solved("line"), rg.alphabeta(rg.load_game("line"), loops="mark")
        return [rg.draw(thing, fit=space) for thing in (*things, rg.alphabeta(WIDE), tictactoe)]
    even = [[[9 * a + 3 * b + c for c in range(3)] for b in range(3)] for a in range(3)]
    return [
        rg.draw(solved("line", squares=5), fit=space),
        rg.draw(solved("hexapawn", True), best=True, fit=space),
        rg.draw(rg.alphabeta(even), names=True, blank=True, fit=space),
    ]


def measured(program, pdf):
    """Return the size of a PDF's first page, and of its smallest text, as Poppler finds them."""
    command = [program("pdftohtml"), "-xml", "-stdout", "-zoom", "3", "-noroundcoord", pdf]
    xml = subprocess.check_output(command, text=True)
    page = re.search(r'<page .*height="([\d.]+)" width="([\d.]+)"', xml)
    sizes = [float(size) / 3 for size in re.findall(r'<fontspec id="\d+" size="([\d.]+)"', xml)]
    return (float(page[2]) / 3, float(page[1]) / 3), min(sizes)


@pytest.mark.parametrize("space", POINTS)
def test_a_lectures_figures_fit_in_pdf_and_in_a_real_document(space, tmp_path, program, notes):
    drawings, (preamble, use) = lecture(space), DOCUMENTS[space]
    for number, drawing in enumerate(drawings):
        drawing.save(tmp_path / f"{number}.pdf")
        drawing.save(tmp_path / f"{number}.tex")
        size, smallest = measured(program, tmp_path / f"{number}.pdf")
        assert size[0] <= POINTS[space][0] and size[1] <= POINTS[space][1] and smallest >= 6
    assert not any(map(collisions, drawn(drawing.source for drawing in drawings)))
    assert all(len(drawing.sources) == 1 for drawing in drawings) and "hard to read" not in notes()
    body = "".join(use % number for number in range(len(drawings)))
    text = rf"{preamble}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(text)
    command = [program("pdflatex"), "-halt-on-error", "all"]
    log = subprocess.check_output(command, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    assert "Overfull" not in log and f"({len(drawings)} pages" in log
    assert measured(program, tmp_path / "all.pdf")[1] >= 6


def test_any_tree_of_27_leaves_fits_a_page(notes):
    chance, comb = random.Random(1), 1
    for leaf in range(26):
        comb = [leaf, comb]
    trees = [comb, list(range(27)), *(random_tree(chance, 27, 2 + n % 4) for n in range(60))]
    for tree in trees:
        assert rg.draw(rg.alphabeta(tree), names=True, blank=True, fit="page").source
        assert "hard to read" not in notes(), tree


def test_nothing_touches_in_random_trees():
    chance, sources = random.Random(2), []
    for _ in range(40):
        search = rg.alphabeta(
            random_tree(chance, chance.randint(2, 24)), fail=chance.choice(["soft", "hard"])
        )
        options = {"fit": [None, "slide", "column"], "direction": ["down", "right"]}
        options |= {"names": [False, True], "blank": [False, False, True]}
        sources.append(rg.draw(search, **{k: chance.choice(v) for k, v in options.items()}).source)
    assert [found for found in map(collisions, drawn(sources)) if found] == []


def test_nothing_touches_in_random_graphs():
    chance, sources = random.Random(3), []
    for _ in range(14):
        count = chance.randint(2, 12)
        moves = {state: [state + 1] for state in range(count)} | {count: []}
        for state in chance.choices(range(count), k=count):
            moves[state].append(chance.randint(0, count))
        game = variant(
            start=lambda self: 0,
            moves=lambda self, s, moves=moves: [
                ("go" * (1 + n), t) for n, t in enumerate(moves[s])
            ],
        )
        fit, way = chance.choice([None, "slide", "column"]), chance.choice(["down", "right"])
        sources.append(rg.draw(rg.solve(game), fit=fit, direction=way).source)
    assert [found for found in map(collisions, drawn(sources)) if found] == []


def test_nothing_touches_in_the_small_built_ins():
    tictactoe = solved("tictactoe", True)
    drawings = [
        rg.draw(solved("line", squares=5)),
        rg.draw(solved("pong-hau-ki")),
        rg.draw(solved("pong-hau-ki", True), fit="page"),
        rg.draw(solved("hexapawn", True), depth=3, direction="right"),
        rg.draw(solved("nim", piles=[1, 2, 2])),
        rg.draw(solved("kalah", holes=2, seeds=1), title="Kalah"),
        rg.draw(tictactoe, depth=2, fit="page"),
        rg.draw(tictactoe.strategy(rg.MIN)),
        rg.draw(rg.alphabeta(rg.load_game("dobutsu"), 2), names=True),
        rg.draw(rg.alphabeta(rg.load_game("line"), loops="mark"), names=True, direction="right"),
        rg.draw(rg.binarize(dict.fromkeys("ABCD", range(3)), ["A + B + C = D", "A < D"])),
    ]
    assert [
        found for found in map(collisions, drawn(one.source for one in drawings)) if found
    ] == []


def test_the_check_for_collisions_can_fail():
    source = rg.draw(rg.alphabeta([[1, 2], [3, 4]])).source
    place = re.search(r'id=n1 .*?(pos="[^"]*")', source)[1]
    moved = re.sub(r'(id=a2 .*?)pos="[^"]*"', rf"\1{place}", source)
    assert any("touches" in found for found in collisions(drawn([moved])[0]))


@pytest.mark.parametrize(
    "make", [lambda: nx.path_graph(40, nx.DiGraph), lambda: solved("tictactoe").after(4)]
)
def test_a_long_or_a_wide_graph_is_no_strip(make):
    width, height = drawn([rg.draw(make(), depth=None).source])[0].size
    assert max(width, height) < 3.2 * min(width, height)


def test_text_that_is_too_small_gets_a_note(cli, notes):
    cli("solve", "line", "--fit", "40x30mm", "-o", "a.svg")
    assert re.search(r"smallest text is [12]\.\d pt.*--fit", notes())

"""Fitted figures read in one direction, and are split before their text gets too small."""

import re
import subprocess

import networkx as nx
import pypdf
import pytest
from drawn import collisions, drawn

import retrograph as rg
from retrograph.render.formats.canvas import smallest_text


def places(source):
    """Return each state's centre, with y growing downwards."""
    found = re.findall(r'id=n(\d+) .*?pos="([-\d.]+),([-\d.]+)', source)
    return {int(number): (float(x), -float(y)) for number, x, y in found}


def edges(sources):
    found = re.findall(r'id="e(\d+)-(\d+)"', "".join(sources))
    return sorted((int(source), int(target)) for source, target in found)


@pytest.mark.parametrize(("direction", "axis"), [("down", 1), ("right", 0)])
def test_a_strategy_on_a_slide_is_whole_legible_and_runs_one_way(direction, axis, notes):
    strategy = rg.solve(rg.load_game("hexapawn")).strategy()
    sources = rg.draw(strategy, fit="slide", direction=direction).sources
    assert f"split into {len(sources)} parts" in notes()
    assert min(map(smallest_text, sources)) >= 6
    assert len(set(edges(sources))) == len(edges(sources)) == len(strategy.edges)
    plies = nx.shortest_path_length(nx.DiGraph(edges(sources)), 0)
    for source in sources:
        at = places(source)
        assert all(at[a][axis] < at[b][axis] for a, b in edges([source]))
        assert len({(plies[n], round(at[n][axis])) for n in at}) == len({plies[n] for n in at})
    assert not any(map(collisions, drawn(sources)))


def test_parts_refer_to_one_another():
    sources = rg.draw(nx.path_graph(30, nx.DiGraph), fit="column", direction="right").sources
    assert edges(sources) == [(n, n + 1) for n in range(29)]
    for number, source in enumerate(sources, 1):
        assert (f"→ part {number + 1}" in source) == (number < len(sources))
        assert (f"← part {number - 1}" in source) == (number > 1)


def test_detail_goes_before_a_figure_is_split(notes):
    (source,) = rg.draw(rg.solve(rg.load_game("line")), fit="150x65mm").sources
    assert smallest_text(source) >= 6 and "names are left out" in notes()


def test_a_wide_tree_is_split_and_keeps_every_leaf(tmp_path, notes):
    tree = [[[100 * a + 10 * b + c for c in range(4)] for b in range(4)] for a in range(1, 5)]
    drawing = rg.draw(rg.minimax(tree), fit="slide")
    texts = [text for picture in drawn(drawing.sources) for _, text, _ in picture.texts]
    assert {str(leaf) for branch in tree for twig in branch for leaf in twig} <= set(texts)
    assert min(map(smallest_text, drawing.sources)) >= 6
    drawing.save(tmp_path / "a.pdf")
    drawing.save(tmp_path / "a.svg")
    count = len(drawing.sources)
    assert len(pypdf.PdfReader(tmp_path / "a.pdf").pages) == len([*tmp_path.glob("*.svg")]) == count
    assert "a-part2.svg" in notes()


@pytest.mark.parametrize("fit", [None, "slide", "150x65mm"])
def test_frames_have_the_figures_layout_and_outline_their_wave(fit, tmp_path):
    solution = rg.solve(rg.load_game("line"))
    drawing = rg.draw(solution, fit=fit)

    def shape(source):
        at = places(source)
        return {n: (round(x - at[0][0]), round(y - at[0][1])) for n, (x, y) in at.items()}

    frames = [path.read_text() for path in drawing.save_frames(tmp_path, "dot")]
    assert all(shape(frame) == shape(drawing.source) for frame in frames)
    outlined = [len(re.findall(r"id=n\d+ .*penwidth=\"?4", frame)) for frame in frames]
    distances = [solution[state].distance for state in solution]
    assert outlined == [distances.count(wave) for wave in range(len(frames))]


def test_a_deck_has_a_page_and_a_sentence_for_each_step(cli, tmp_path, program):
    tree = "[[3,12],[2,4]]"
    steps = cli("search", tree, "--names", "--frames", "steps", "--deck", "a.pdf")
    cli("search", tree, "--names", "--deck", "b.tex")
    command = [program("pdflatex"), "-halt-on-error", "b"]
    log = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    assert steps.status == 0 and "Overfull" not in log
    for name in "a.pdf", "b.pdf":
        pages = subprocess.check_output([program("pdftotext"), name, "-"], text=True).split("\f")
        assert len(pages) - 1 == len([*(tmp_path / "steps").iterdir()])
        assert "Enter A" in pages[0] + pages[1] and "chooses move 0" in " ".join(pages[-2].split())


def test_steps_say_that_they_are_split_or_tell_what_is_hidden(cli, notes):
    cli("solve", "line", "--fit", "100x65mm", "--direction", "down", "--blank", "--deck", "a.pdf")
    said = notes()
    assert "the steps go from one to another" in said and "tell the answers" in said

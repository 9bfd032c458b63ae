import json
import random
import re
import subprocess

import pytest
from bs4 import BeautifulSoup
from references import labels_of, tree_minimax

import retrograph as rg
from retrograph.teaching.exercises import distinct_exercises
from retrograph.teaching.graphs import GraphMaker


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("flags", "options"),
    [("", {}), ("--ties keep --order right", {"ties": "keep", "order": "right"})],
)
def test_trees_meet_the_request_and_the_key_is_right(cli, tmp_path, flags, options):
    request = f"exercise --depth 3 --branching 2..3 --cuts 2..4 --count 12 --format dot {flags}"
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        assert cli(*request.split(), "--seed", seed, "-o", folder).status == 0
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "c")
    rows = re.findall(r"`(\[.*\])` \| (\d+) \| (\d)", (tmp_path / "a/key.md").read_text())
    assert (len({text for text, _, _ in rows}), len(files(tmp_path / "a"))) == (12, 25)
    for text, value, move in rows:
        tree = json.loads(text)
        values = [tree_minimax(branch, False)[0] for branch in tree]
        assert sorted(values)[-2] < values[int(move)] == int(value)
        assert 2 <= len(rg.alphabeta(tree, **options).pruned) <= 4


def test_a_deep_cut_is_one_that_the_parent_alone_would_not_make(cli, tmp_path):
    def leaves_with_shallow_cuts(tree, sign, limit):
        if not isinstance(tree, list):
            return sign * tree, 1
        best, leaves = -99, 0
        for child in tree:
            value, count = leaves_with_shallow_cuts(child, -sign, -best)
            best, leaves = max(best, -value), leaves + count
            if best >= limit:
                break
        return best, leaves

    cli(
        "exercise",
        "--depth",
        4,
        "--branching",
        2,
        "--deep-cut",
        "--count",
        5,
        "--format",
        "dot",
        "-o",
        "a",
    )
    trees = [
        json.loads(text) for text in re.findall(r"`(\[.*\])`", (tmp_path / "a/key.md").read_text())
    ]
    assert len(trees) == 5
    assert all(
        rg.alphabeta(tree).leaf_count < leaves_with_shallow_cuts(tree, 1, 99)[1] for tree in trees
    )


def test_graphs_loop_and_their_questions_are_blank(cli, tmp_path):
    assert cli("exercise", "--kind", "graph", "--count", 2, "-o", "a").status == 0
    question, answer = (
        (tmp_path / f"a/{name}-02.svg").read_text() for name in ("question", "answer")
    )
    assert ("stroke-dasharray" in question, "wins in" in question, "wins in" in answer) == (
        True,
        False,
        True,
    )


def test_more_exercises_than_exist_are_refused(cli):
    assert (
        "Only 380 of 400"
        in cli("exercise", "--depth", 1, "--branching", 2, "--count", 400, "-o", "a").err
    )


def test_graph_exercises_take_thought():
    for exercise in distinct_exercises([GraphMaker([6, 7, 8])], 20, random.Random(0)):
        labels = labels_of(graph := rg.expand(exercise.game).copy())
        value, distance, _ = labels["A"]
        assert distance is None or distance >= 3
        assert any(-labels[child][0] < value for child in graph["A"])


@pytest.mark.parametrize("kind", ["tree", "graph"])
def test_a_sheet_and_its_key_compile_on_a4(cli, tmp_path, program, notes, kind):
    run = cli("exercise", "--kind", kind, "--count", 4, "--title", "Q&A_1 100%", "--sheet", "a.tex")
    assert run.out == "4 exercises in a.tex, with the key in a-key.tex.\n" and not notes()
    texts = []
    for name in "a", "a-key":
        command = [program("pdflatex"), "-halt-on-error", name]
        assert "Overfull" not in subprocess.check_output(
            command, stdin=subprocess.DEVNULL, text=True
        )
        texts.append(subprocess.check_output([program("pdftotext"), f"{name}.pdf", "-"], text=True))
    assert all("Question 4." in text and "100%" in text for text in texts)
    assert [bool(re.search("line chosen|quickest win", text)) for text in texts] == [False, True]


def test_a_sheet_states_its_conventions_and_its_key_is_right(cli, tmp_path):
    flags = "--order right --fail hard --ties keep --count 3 --seed 4 --format dot"
    assert cli("exercise", *flags.split(), "--sheet", "a.html", "-o", "a").status == 0
    sheet, key = (
        BeautifulSoup((tmp_path / n).read_text(), "html.parser") for n in ("a.html", "a-key.html")
    )
    for question in sheet.select("section"):
        assert re.search(
            "from (right to left|bottom to top).*not at α = β.*fail-hard", question.text
        )
        assert question.svg and not question.select(".answer b")
    trees = map(json.loads, re.findall(r"`(\[.*\])`", (tmp_path / "a/key.md").read_text()))
    values = [int(question.select(".answer b")[0].text) for question in key.select("section")]
    assert values == [tree_minimax(tree, True)[0] for tree in trees]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--sheet, or -o"),
        ("--sheet a.pdf", ".tex, .html"),
        ("--sheet a.tex --hide values", "Hide less"),
    ],
)
def test_a_sheet_that_cannot_be_made(cli, flags, words):
    assert words in cli("exercise", *flags.split()).err

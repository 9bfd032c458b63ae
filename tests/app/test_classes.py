"""Exams for a class, and marking them."""

import csv
import json
import re
import subprocess

import pytest
from bs4 import BeautifulSoup
from references import tree_minimax

import retrograph as rg

KINDS = ["tree", "graph", "chance", "unknown"]
NAMES = ["Zoë O'Neil", r"\input{x} 100% & $_#", "<b>Lee</b>", "=1+1", "Kay, Sam"]
HEADER = "student,question,value,move,cuts\n"
TREE = {"kind": "tree", "game": "[[3,12,8],[2,4,6],[14,5,2]]", "value": 3, "move": "0"}
QUESTIONS = [
    TREE | {"pruned": [["1", "1"], ["1", "2"]]},
    {
        "kind": "chance",
        "game": "max(chance(3,12,8), 1)",
        "value": 23 / 3,
        "move": "0",
        "pruned": [],
    },
    {"kind": "graph", "game": "A: [B, C]; B: [C]", "value": 1, "move": "C", "pruned": []}
    | {"distance": 1},
    {"kind": "unknown", "game": "[[5],[?x,9]]", "value": None, "move": None, "pruned": []}
    | {"arc": "C–F", "range": "x ≤ 5"},
]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    rg.write_exercises(sheet=folder / "exam.html", students=NAMES, kind=KINDS, count=4)
    return folder, json.loads((folder / "exam-key.json").read_text())["students"]


def test_papers_differ_and_are_equally_hard(exam):
    papers = list(exam[1].values())
    assert list(exam[1]) == NAMES
    for kind, versions in zip(KINDS, zip(*papers, strict=True), strict=True):
        assert {one["kind"] for one in versions} == {kind}
        assert len({one["game"] for one in versions}) == len(NAMES)
        if kind != "graph":
            assert len({re.sub(r"-?\d+", "0", one["game"]) for one in versions}) == 1
    assert len({len(paper[0]["pruned"]) for paper in papers}) == 1


def test_the_key_is_right_and_its_games_can_be_typed(exam, cli):
    for tree, graph, chance, unknown in exam[1].values():
        assert tree["value"] == tree_minimax(json.loads(tree["game"]), True)[0]
        for one in tree, chance:
            found = cli("search", one["game"], "--json").json
            assert (found["value"], found["move"]) == (one["value"], one["move"])
        assert cli("solve", graph["game"], "--json").json["value"] == graph["value"]
        for x in (n / 2 for n in range(43)):
            search = rg.alphabeta(json.loads(unknown["game"].replace("?x", str(x))))
            is_cut = unknown["arc"] in search.summary(names=True)["names"]["pruned"]
            condition = unknown["range"].replace("≤", "<=").replace("≥", ">=").replace(" = ", "==")
            assert is_cut == eval(condition, {"x": x})


def test_each_paper_shows_its_own_leaves(exam):
    papers = BeautifulSoup((exam[0] / "exam.html").read_text(), "html.parser")("article")
    for paper, (name, (tree, *_)) in zip(papers, exam[1].items(), strict=True):
        assert paper.b.text == name
        leaves = [one for one in paper.svg("text") if one.text.isdigit()]
        leaves.sort(key=lambda one: (float(one["x"]), float(one["y"])))
        assert [one.text for one in leaves] == re.findall(r"\d+", tree["game"])


def test_the_printed_key_earns_full_marks(exam, tmp_path):
    rows = rows_of(exam[0] / "exam-answers.csv")
    assert [row[0] for row in rows[1::4]] == [name.replace("=", "'=") for name in NAMES]
    key = BeautifulSoup((exam[0] / "exam-key.html").read_text(), "html.parser")
    for row, item in zip(rows[1:], key("li"), strict=True):
        answers = [one.text for one in item("b")]
        row[2:] = ["", "", *answers] if row[1] == "4" else answers
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    marks = rg.mark(exam[0] / "exam-key.json", tmp_path / "a.csv")["students"]
    full = {"right": 8, "wrong": 0, "unanswered": 0, "mistakes": []}
    assert marks == dict.fromkeys(NAMES, full)


def test_a_class_does_not_share_a_graphs_value(tmp_path):
    rg.write_exercises(sheet=tmp_path / "e.tex", students=range(30), kind="graph", count=1)
    papers = json.loads((tmp_path / "e-key.json").read_text())["students"].values()
    assert {paper[0]["value"] for paper in papers} == {0, 1}


def test_an_exam_on_grundy_values(tmp_path):
    rg.write_exercises(sheet=tmp_path / "e.html", students=range(12), kind="grundy", count=1)
    papers = json.loads((tmp_path / "e-key.json").read_text())["students"]
    rows = [["student", "question", "value", "move"]]
    for name, (entry,) in papers.items():
        graph = {line[0]: re.findall(r"\w", line[1:]) for line in entry["game"].split("; ")}

        def value(node, graph=graph):
            return min(set(range(9)) - {value(to) for to in graph.get(node, ())})

        assert (entry["value"], [entry["move"]]) == (
            value("A"),
            [n for n in graph["A"] if not value(n)],
        )
        assert rg.grundy(rg.load_game(entry["game"])).value == entry["value"]
        wrong = next(to for to in graph["A"] if value(to))
        rows.append([name, 1, *([9, wrong] if name == "0" else [f"*{value('A')}", entry["move"]])])
    assert len({paper[0]["value"] for paper in papers.values()}) > 1
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    marks = rg.mark(tmp_path / "e-key.json", tmp_path / "a.csv")["students"]
    assert [own["right"] for own in marks.values()] == [0, *[2] * 11]
    words = [mistake["words"] for mistake in marks["0"]["mistakes"]]
    assert "mex{0" in words[0] and "whose value is 0, and not" in words[1]


def test_a_class_in_latex(cli, write, program):
    write("class.csv", "Name;Group\r\n" + "".join(f"{name};1\r\n" for name in NAMES))
    kinds = "--kind", "tree", "--kind", "unknown"
    run = cli("exercise", "--students", "class.csv", "--sheet", "e.tex", "--count", 2, *kinds)
    assert "retrograph mark e-key.json e-answers.csv" in run.out
    for name in "e", "e-key":
        command = [program("pdflatex"), "-halt-on-error", name]
        subprocess.check_output(command, stdin=subprocess.DEVNULL)
        text = subprocess.check_output([program("pdftotext"), f"{name}.pdf", "-"], text=True)
        assert "input{x} 100% & $" in text and text.count("is cut if") == len(NAMES)


def test_a_new_exam_never_replaces_answers(cli, write, tmp_path):
    write("class.csv", "name\nAda\n")
    command = "exercise", "--students", "class.csv", "--sheet", "e.html", "--count", 1
    assert cli(*command).status == cli(*command).status == 0
    key = (tmp_path / "e-key.json").read_bytes()
    write("e-answers.csv", f"{HEADER}Ada,1,7,,\n")
    assert "has been edited" in cli(*command, "--seed", 2).err
    assert "has been edited" in cli("exercise", "--sheet", "e.html").err
    assert (tmp_path / "e-key.json").read_bytes() == key


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "is empty"), ("name\n", "no students"), ("name\nAda\nada\n", "twice")],
)
def test_a_bad_class_list(cli, write, text, words):
    write("class.csv", text)
    assert words in cli("exercise", "--students", "class.csv", "--sheet", "e.html").err


@pytest.fixture
def marked(write):
    key = write("key.json", json.dumps({"students": {"Ada": QUESTIONS}}))

    def mark(text):
        return rg.mark(key, write("answers.csv", text))["students"]["Ada"]

    return mark


@pytest.mark.parametrize(
    ("question", "column", "right", "wrong"),
    [
        (
            1,
            "value",
            ["3", "+3.0", " 3 ", "v = 3", "6/2"],
            {"2": "value of", "3/": "be read", ">=3": "worth 3"},
        ),
        (1, "move", ["B", "b", "A-B", "0", "A → B"], {"C": "not", "?": "be read"}),
        (1, "cuts", ["C-I, C-J", "j i", "CI; CJ", "(1,1) (1,2)"], {"I": "C–J", "none": "C–I"}),
        (2, "value", ["23/3", "7.67", "7,667", "7 2/3"], {"7.66": "23/3", "8": "23/3"}),
        (3, "value", ["win", "wins in 1", "+1", "W"], {"wins in 3": "wins in 1", "draw": "wins"}),
        (4, "cuts", ["x<=5", "5 ≥ x", "at most 5", "(-inf,5]"], {"x<5": "only at x = 5"}),
    ],
)
def test_answers_as_people_type_them(marked, question, column, right, wrong):
    for typed in *right, *wrong:
        marks = marked(f'Student,Question,{column}\nada,{question},"{typed}"\n')
        assert (marks["right"], marks["wrong"]) == (typed in right, typed in wrong), typed
        assert all(wrong[typed] in one["words"] for one in marks["mistakes"]), marks


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Adda,1,3,,", "line 2: 'Adda' is not in the key"),
        ("Ada,5,3,,", "from 1 to 4"),
        ("Ada,1,3,,\nAda,1,4,,", "answers that question too"),
    ],
)
def test_a_table_that_does_not_suit_its_key(marked, rows, words):
    with pytest.raises(rg.InputError, match=words):
        marked(f"{HEADER}{rows}\n")


def test_the_command_prints_and_writes_marks(cli, write, tmp_path):
    write("key.json", json.dumps({"students": {"=Ada": QUESTIONS[:1]}}))
    write("answers.csv", f"{HEADER}'=Ada,1,3,C,I J\n")
    run = cli("mark", "key.json", "answers.csv", "-o", "marks.csv")
    assert run.out.startswith("=Ada: 2 right, 1 wrong\n  Question 1: ")
    assert rows_of(tmp_path / "marks.csv")[1][:4] == ["'=Ada", "2", "1", "0"]
    assert "not an exam's key" in cli("mark", "answers.csv", "key.json").err

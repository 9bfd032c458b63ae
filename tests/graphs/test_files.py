import csv
import json
from fractions import Fraction
from math import inf

import networkx as nx
import pydot
import pytest
from hypothesis import given, settings
from sample_games import variant

import retrograph as rg
from retrograph.graphs.sources.digraphs import builder
from retrograph.testing import game_graphs

TABLE = """from,to,move,turn,result
007,NA,café,MAX,
007,end,quit,MAX,-1.5
NA,007,back,MIN,
NA,won,blunder,MIN,inf
"""
ANSWER = {
    "state": "007",
    "states": 4,
    "value": 0,
    "move_values": {"café": [0, None], "quit": [-1.5, 1]},
}
EFG = """EFG 2 R "A game" { "Ann" "Bo" } "A comment"
p "" 2 1 "" { "left" "right" } 0
p "" 1 1 "" { "up" "down" } 1 "toll" { 1/2, -1/2 }
t "" 2 "" { 3, 1 }
t "" 3 "" { 1.5 2.5 }
t "" 2
"""


def answer(game):
    summary = rg.solve(game).summary()
    return {key: summary[key] for key in ANSWER}


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\n", "\r").encode("cp1252"),
        TABLE.replace("-1.5", '"−1,5"')
        .replace("inf", "+∞")
        .replace("MAX", " max ")
        .replace("MIN", "1"),
        TABLE.replace("from,to,move", " Source , TARGET,Move").replace("é", "e\u0301"),
        TABLE.replace("-1.5", "－１．５").replace("MIN", "ＭＩＮ").replace("inf", "1\xa0200"),
        "My game, second try\n\n" + TABLE.replace("\n", "\n,,,,\n\n"),
        "\n".join(",".join(["note", *line.split(",")[::-1], ""]) for line in TABLE.splitlines()),
    ],
    ids=range(10),
)
def test_tables_as_people_save_them(write, content):
    assert answer(rg.load_game(write("game.CSV", content))) == ANSWER


def test_dot_with_subgraphs_and_defaults(write):
    text = """digraph { start="007"; node [turn=MIN]; NA; node [turn=max]; "007"
        subgraph cluster_ends { node [turn=""] end [result="−1.5"]; won [result=inf] }
        "007" -> NA [label="café"]; edge [label=quit]; "007" -> end; NA -> {"007" won} }"""
    assert answer(rg.load_game(write("game.gv", text))) == ANSWER
    assert answer(rg.load_game(pydot.graph_from_dot_data(text)[0])) == ANSWER


def test_dot_keeps_the_order_of_its_edges(write):
    game = rg.load_game(write("game.dot", "digraph { r; a; b; c; r -> c; r -> a; r -> b }"))
    assert [move for move, _ in game.moves("r")] == ["c", "a", "b"]


def test_graphml_with_nested_graphs_and_defaults(write):
    text = """<?xml version="1.0" encoding="UTF-8"?>
    <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="t" for="node" attr.name="turn" attr.type="string"><default>MIN</default></key>
    <key id="r" for="node" attr.name="result" attr.type="double"/><key id="l" attr.name="label"/>
    <graph edgedefault="directed"><node id="007"><data key="t">MAX</data></node>
    <node id="group"><graph><node id="NA"/><node id="end"><data key="r">-1.5</data></node>
    <node id="won"><data key="r">INF</data></node><edge source="NA" target="won"/></graph></node>
    <edge source="007" target="NA"><data key="l">café</data></edge><edge source="NA" target="007"/>
    <edge source="007" target="end"><data key="l">quit</data></edge></graph></graphml>"""
    assert answer(rg.load_game(write("game.graphml", text))) == ANSWER


@pytest.mark.parametrize("edges", ["edges", "links"])
def test_networkx_json_with_tuples_as_states(write, edges):
    solution = rg.solve(rg.load_game("line"))
    path = write("line.json", json.dumps(nx.node_link_data(solution.graph, edges=edges)))
    again = rg.solve(rg.load_game(path))
    assert (again.winner, again.line) == ("A", solution.line)


@pytest.mark.parametrize("name", ["tree.json", "tree.txt"])
def test_trees_in_files(write, name):
    path = write(name, '{"nodes": [3, "inf"],\r\n "edges": [2, -Infinity]}'.encode("utf-16"))
    assert rg.solve(rg.load_game(path)).move_values == {"nodes": (3, 2), "edges": (-inf, 2)}


def test_gambit_with_inner_payoffs_and_the_second_player_first(write):
    solution = rg.solve(rg.load_game(write("game.efg", EFG)))
    assert solution.move_values == {"right": (1, 1), "left": (Fraction(3, 2), 2)}
    assert (len(solution), solution.winner, solution.outcome) == (5, "Ann", "loss")


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        (
            "a.csv",
            TABLE + "NA,end,x,MAX,",
            "line 6: State 'NA' has two turns: MIN on line 4, and MAX",
        ),
        ("a.csv", TABLE + "NA,end,x,MIN,2", "line 6: State 'end' has two results: -1.5 on line 3"),
        ("a.csv", TABLE + "end,NA,x,MIN,", r"line 6: State 'end' has a result.*line 3"),
        ("a.csv", TABLE + "NA,x,x,white,", "line 6: State 'NA' has turn 'white'"),
        ("a.csv", TABLE + "NA,x,x,MIN,NaN", "line 6: The result of 'x' is 'NaN'"),
        ("a.csv", TABLE + 'NA,x,x,MIN,"1,000"', "thousands or decimals"),
        ("a.csv", "from;to;result\na;b;1.000", "thousands or decimals"),
        ("a.csv", TABLE + "NA,x,x,MIN,1,5", "more cells than columns"),
        ("a.csv", TABLE + "NA,ends,x,MIN,", "line 6: State 'ends' has no move and no result"),
        ("a.csv", TABLE + "NA,,x", "line 6: A move needs from and to"),
        ("a.csv", 'from,to\na,"b\nb,c\nc,d', "line 2.*quotation mark"),
        ("a.csv", TABLE.replace("result", "reslut"), "Is 'reslut' the column 'result'"),
        ("a.csv", "from,to,source\na,b,c", "Two columns"),
        ("a.csv", "a,b\nb,c", "no header"),
        ("a.csv", "from,to\n", "no row"),
        ("a.csv", "", "empty"),
        ("a.csv", b"PK\3\4\0\0", "not plain text"),
        ("a.xlsx", "", "save as CSV"),
        ("a.dot", "graph { a -- b }", "undirected"),
        ("a.dot", "digraph {\n a -> }", "syntax error in line 2"),
        ("a.dot", "digraph " + "{" * 100_000, "nest over 100"),
        ("a.dot", "digraph { a [result=1]; a -> b }", "'a' has a result"),
        ("a.graphml", "<graphml><graph>", "not XML"),
        ("a.graphml", '<!DOCTYPE a [<!ENTITY b "c">]><graphml/>', "entities"),
        (
            "a.graphml",
            '<graphml><graph edgedefault="undirected"><edge/></graph></graphml>',
            "undirected",
        ),
        ("a.json", '{"directed": false, "nodes": [], "edges": []}', "undirected"),
        ("a.json", '{"nodes": [{"id": 1}], "edges": [{"source": 1}]}', "needs source and target"),
        ("a.json", '{"edges": [], "nodes": [{"id": ' + "[" * 100_000, "nests over"),
        ("a.json", '{"nodes": [{"id": 1}], "edges": [{"sour', "not JSON"),
        ("a.efg", EFG.replace('p "" 1 1', 'c "" 1'), "line 3.*chance"),
        ("a.efg", EFG.replace('p "" 1 1', 'p "" 2 1'), "hidden information"),
        ("a.efg", EFG.replace("2.5", "2"), "line 5.*not zero-sum"),
        ("a.efg", EFG.replace('"Bo"', '"Bo" "Cy"'), "3 players"),
        ("a.efg", EFG.replace("3, 1", "1e999999999 1"), "two payoffs"),
        ("a.efg", EFG[:-8], "ends in the middle"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_files_name_the_cause(cli, write, name, content, complaint):
    with pytest.raises(rg.InputError, match=f"{name}.*{complaint}"):
        rg.load_game(write(name, content))
    run = cli("solve", name)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


def test_too_many_moves_are_refused(write, monkeypatch):
    monkeypatch.setattr(builder, "MOST_MOVES", 3)
    with pytest.raises(rg.TooLargeError, match="over 3 moves"):
        rg.load_game(write("a.csv", TABLE))


@pytest.mark.parametrize("suffix", [".json", ".graphml"])
@settings(max_examples=60)
@given(graph=game_graphs())
def test_exported_graphs_read_back_to_the_same_answers(tmp_path, suffix, graph):
    solution, path = rg.solve(graph), tmp_path / f"out{suffix}"
    rg.export(solution, path)
    again = rg.solve(rg.load_game(path))
    assert all(again.summary(str(state)) == solution.summary(state) for state in graph)


def test_exports_open_in_networkx_whatever_the_labels(tmp_path):
    solution = rg.solve(variant(label=lambda self, state: "<&\0>" if state > 8 else str(state)))
    for name in "out.graphml", "out.json":
        rg.export(solution, tmp_path / name)
        assert rg.solve(rg.load_game(tmp_path / name)).move_values == {
            "2": (1, 5),
            "1": (-1, 6),
            "3": (-1, 4),
        }
    data = json.loads((tmp_path / "out.json").read_text())
    for graph in nx.read_graphml(tmp_path / "out.graphml"), nx.node_link_graph(data, edges="edges"):
        assert (len(graph), graph.nodes["8"]["distance"], graph.edges["3", "0"]["best"]) == (
            11,
            4,
            True,
        )


def test_the_table_of_states_is_safe_in_a_spreadsheet(tmp_path):
    rg.export(rg.solve(nx.DiGraph([("=1+1", "@x"), ("loop", "loop")])), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["state", "turn", "depth", "value", "outcome", "distance", "best_moves"],
            ["'=1+1", "0", "0", "1", "win", "1", "'@x"],
            ["'@x", "0", "1", "-1", "loss", "0", ""],
            ["loop", "0", "0", "0", "draw", "", "loop"],
        ]

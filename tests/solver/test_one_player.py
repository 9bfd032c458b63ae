"""Puzzles, against NetworkX's shortest paths and published counts."""

import csv
import io
import json
import random
import runpy
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retrograph as rg
from retrograph.testing import check_game

RULES = Path(__file__).parents[2] / "benchmarks" / "puzzles"
JUGS = """
import retrograph as rg

class Jugs(rg.Game):
    players = ["solver"]

    def __init__(self, small: int = 3, large: int = 5):
        self.sizes = small, large

    def start(self):
        return 0, 0

    def result(self, state):
        return 1 if state[1] == 4 else None

    def moves(self, state):
        (a, b), (small, large) = state, self.sizes
        there, back = min(a, large - b), min(b, small - a)
        after = {"fill-a": (small, b), "fill-b": (a, large), "empty-a": (0, b), "empty-b": (a, 0)}
        after |= {"a-b": (a - there, b + there), "b-a": (a + back, b - back)}
        return [(move, to) for move, to in after.items() if to != state]
"""


class Maze(rg.Game):
    players = ("walker",)

    def __init__(self, seed):
        chance = random.Random(seed)
        count = chance.randint(2, 14)
        self.onward = [
            chance.sample(range(count), chance.choice([0, 1, 2, 2])) for _ in range(count)
        ]
        self.ends = [chance.choice([1, 1, 0, -1, *[None] * 12]) for _ in range(count)]

    def start(self):
        return 0

    def roots(self):
        return range(len(self.ends))

    def result(self, room):
        return self.ends[room]

    def moves(self, room):
        for to in self.onward[room]:
            yield to, to

    def shortest(self):
        back = nx.DiGraph([("out", "out")])
        for room, end in enumerate(self.ends):
            before = ["out"] if end == 1 else self.onward[room] if end is None else []
            back.add_edges_from((one, room) for one in before)
        lengths = nx.single_source_shortest_path_length(back, "out")
        return [lengths[room] - 1 if room in lengths else None for room in self.roots()]


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_distances_are_shortest_paths(seed):
    maze = Maze(seed)
    solution, right = rg.solve(maze), maze.shortest()
    rg.verify(solution)
    rg.verify(solution.graph.copy())
    for room, distance in enumerate(right):
        position = solution[room]
        assert position.distance == distance == solution.graph.nodes[room].get("distance")
        assert len(position.line) == (distance or 0)
        assert position.winner == (None if distance is None else "walker")
        assert (position.verdict == "cannot be solved") == (distance is None)
        nearer = [to for to in position.moves if distance and right[to] == distance - 1]
        assert list(position.best_moves) == nearer
        assert rg.prove(maze, at=room).winner == position.winner
    figures, longest = rg.analyze(solution), max(one or 0 for one in right)
    counts = [right.count(distance) for distance in range(longest + 1)]
    assert figures["distances"] == (counts if any(counts) else [])
    assert all(right[int(label)] == longest for label in figures["hardest"])
    assert {one.distance for one in rg.puzzles(solution)} == ({longest} if longest else set())


@pytest.mark.parametrize("seed", range(5, 9))
def test_every_way_of_solving_and_keeping(seed, tmp_path):
    maze = Maze(seed)
    solution = rg.solve(maze)
    solution.save(tmp_path / "maze.rgs")
    ways = [rg.solve(maze, engine="compiled"), rg.solve(maze, work_dir=tmp_path / "work")]
    for way in *ways, rg.load_solution(tmp_path / "maze.rgs", maze):
        assert [way[room].distance for room in maze.roots()] == maze.shortest()
        rg.verify(way)
    for name in "maze.json", "maze.graphml":
        rg.export(solution, tmp_path / name)
        rg.solve(rg.load_game(tmp_path / name)).save(tmp_path / "graph.rgs")
        again = rg.load_solution(tmp_path / "graph.rgs")
        assert [again.at(str(room)).distance for room in maze.roots()] == maze.shortest()


def test_the_game_may_say_otherwise():
    class Loop(rg.Game):
        players = ("one",)

        def start(self):
            return 0

        def moves(self, state):
            return [("on", 0), ("off", 1)] if state == 0 else []

    def verdict(**members):
        return rg.solve(type("Variant", (Loop,), members)()).verdict

    assert verdict() == "cannot be solved"
    assert verdict(stuck="win") == "solved in 1 move"
    assert verdict(endless=1) == "solved by endless play"
    assert rg.solve(type("Variant", (Loop,), {"endless": 0})()).value == 0
    for members, words in (
        ({"relative": True}, "Leave out relative"),
        ({"turn": lambda self, state: state}, "one name"),
        ({"players": "one"}, "for a puzzle"),
    ):
        with pytest.raises(rg.RulesError, match=words):
            verdict(**members)


@pytest.mark.parametrize("failure", ["loss", "draw"])
def test_with_dice(failure):
    class Throw(rg.Game):
        players, stuck = ("one",), failure

        def start(self):
            return "choose"

        def turn(self, state):
            return rg.CHANCE if state in ("coin", "die") else rg.MAX

        def result(self, state):
            return 1 if state == 0 else None

        def moves(self, state):
            onward = {"choose": ["die", "coin"], "coin": range(2), "die": range(6)}
            return [(to, to) for to in onward.get(state, ())]

    solution = rg.solve(Throw())
    assert (solution.verdict, solution.best_moves) == ("solved with chance 1/2", ("coin",))
    assert "chance of solving it" in rg.draw(solution).source


def test_the_verbs(cli, write, tmp_path):
    write("jugs.py", JUGS)
    out = cli("solve", "jugs.py", "-o", "j.dot", "-o", "j.html", "-o", "j.csv", "--verify").out
    assert out.startswith("Solved in 6 moves.")
    assert "Solution: fill-b b-a empty-a b-a fill-b b-a" in out
    assert not cli("solve", "jugs.py", "--grid", "--frames", "steps", "--format", "dot").status
    assert not cli("solve", "jugs.py", "--strategy", "-o", "s.dot").status
    assert cli("solve", "jugs.py", "large=6", "-o", "k.csv").out.startswith("Cannot be solved.")
    assert {row["distance"] for row in csv.DictReader((tmp_path / "k.csv").open())} == {""}
    assert "has no strategy" in cli("solve", "jugs.py", "large=6", "--strategy").err
    texts = [out, *(path.read_text() for path in tmp_path.glob("**/*.dot"))]
    texts += [cli("analyze", "jugs.py", "--plot", "a.svg").out, cli("puzzles", "jugs.py").out]
    texts += [cli("prove", "jugs.py", "--verify").out, cli("prove", "jugs.py", "large=6").out]
    texts += [cli("sweep", "jugs.py", "large=5..7", "--plot", "p.svg").out]
    texts += [(tmp_path / name).read_text() for name in ("a.svg", "p.svg")]
    page = (tmp_path / "j.html").read_text()
    assert "solved in 6 moves" in page and "solver wins" not in page
    for text in texts:
        assert "olve" in text or "olvable" in text
        assert not any(word in text for word in ("wins", "MAX", "MIN", "plies", "draw "))
    assert "a puzzle" in cli("grundy", "jugs.py").err
    assert cli("search", "jugs.py", "--depth", "6", "--json").json["value"] == 1
    assert not check_game(tmp_path / "jugs.py").findings


def test_play(cli, write, monkeypatch):
    write("jugs.py", JUGS)
    typed = "fill-a\nundo\nhint\nfill-b\nb-a\nempty-a\nb-a\nfill-b\nb-a\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    out = cli("play", "jugs.py").out
    assert "You play alone. With best play: solved in 6 moves." in out
    assert "That makes the solution 2 moves longer." in out
    assert "You solved it in 6 moves." in out
    assert "only one side" in cli("play", "jugs.py", "--side", "second").err


def test_a_maze_in_a_file(cli, write):
    edges = [{"source": a, "target": b} for a, b in ("ab", "ba", "bc", "ad")]
    nodes = [{"id": "a"}, {"id": "b"}, {"id": "c", "result": 1}, {"id": "d"}]
    write("m.json", json.dumps({"graph": {"players": ["me"]}, "nodes": nodes, "edges": edges}))
    answer = cli("solve", "m.json", "--json").json
    assert (answer["line"], answer["move_values"]["d"]) == (["b", "c"], [-1, None])


@pytest.mark.big
@pytest.mark.parametrize(("quarters", "longest", "count"), [(False, 11, 2644), (True, 14, 276)])
def test_the_pocket_cube(quarters, longest, count):  # OEIS A079761, A079762
    figures = rg.analyze(runpy.run_path(RULES / "cube.py")["Cube"](quarters))
    assert (figures["states"], figures["wins"]) == (3_674_160, 3_674_160)
    assert (len(figures["distances"]) - 1, figures["distances"][-1]) == (longest, count)


@pytest.mark.big
def test_peg_solitaire():  # OEIS A112737
    solution = rg.solve(runpy.run_path(RULES / "pegs.py")["Pegs"](), symmetry=True)
    assert (len(solution), solution.distance) == (23_475_688, 31)

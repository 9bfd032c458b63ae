"""Tables, arrays and samples, held to the positions one at a time."""

import csv
import random
import runpy
from collections import Counter
from pathlib import Path

import pandas
import pytest

import retrograph as rg
from retrograph.graphs.kernels.forks import forked_map
from retrograph.solver.saved.shards import Shard

ROOT = Path(__file__).parents[2]


class Shuffled(rg.Game):
    """Its moves come in another order each time."""

    relative, stuck = True, "loss"

    def start(self):
        return 5, 6

    def moves(self, state):
        takes = [(a, b) for a in range(3) for b in range(3) if a <= state[0] and b <= state[1]][1:]
        random.shuffle(takes)
        return [(f"{a}{b}", (state[0] - a, state[1] - b)) for a, b in takes]


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in (
        ("saved.shards.BLOCK", 50),
        ("saved.writing.SHARD", 400),
        ("tables.blocks.BLOCK", 70),
        ("tables.blocks.WORTH_COMPILING", 0),
        ("tables.rows.EXPANDED", 0),
        ("tables.sampling.BLOCK", 8),
    ):
        monkeypatch.setattr(f"retrograph.solver.{name}", size)


@pytest.fixture(params=["memory", "compiled", "file", "tiers", "layout"])
def solution(request, small_blocks, tmp_path):
    if request.param == "layout":
        rg.solve(rg.load_game("nim", piles=(4, 5, 6)), engine="compiled").save(tmp_path / "s.rgs")
        return rg.load_solution(tmp_path / "s.rgs")
    options = {"compiled": {"engine": "compiled"}, "tiers": {"work_dir": tmp_path / "work"}}
    solved = rg.solve(rg.load_game("tictactoe"), symmetry=True, **options.get(request.param, {}))
    if request.param == "file":
        solved.save(tmp_path / "s.rgs")
        return rg.load_solution(tmp_path / "s.rgs")
    return solved


def row_of(position):
    best = sorted(map(position.move_label, position.best_moves))
    distance = "" if position.distance is None else position.distance
    return [
        position.label,
        *map(str, (position.turn, position.value, position.outcome, distance)),
        best,
    ]


def rows_in(path):
    names = "state", "turn", "value", "outcome", "distance"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [[*map(row.get, names), sorted(row["best_moves"].split())] for row in rows]


def test_tables_and_arrays(solution, tmp_path, expansions):
    positions = [solution[state] for state in solution]
    rg.export(solution, tmp_path / "t.csv")
    assert rows_in(tmp_path / "t.csv") == list(map(row_of, positions))
    rg.export(solution, tmp_path / "t.parquet", columns="distance, outcome")
    frame = pandas.read_parquet(tmp_path / "t.parquet")
    assert frame.to_numpy().tolist() == [[one.distance, one.outcome] for one in positions]
    arrays = solution.to_arrays()
    for name in "turn", "value", "distance":
        assert arrays[name].tolist() == [getattr(one, name) for one in positions]
    assert not expansions
    depths = solution.to_pandas(["depth"]).depth
    assert Counter(depths) == Counter(dict(solution.graph.nodes(data="depth")).values())


def test_a_large_file_says_that_it_has_no_depths(small_blocks, tmp_path, notes):
    rg.solve(rg.load_game("hexapawn")).save(tmp_path / "s.rgs")
    assert rg.load_solution(tmp_path / "s.rgs").to_pandas().depth.isna().all()
    assert "depths are left empty" in notes()


def test_a_sample_has_depths_if_they_are_named(tmp_path):
    rg.solve(rg.load_game("tictactoe")).save(tmp_path / "s.rgs")
    sample = rg.load_solution(tmp_path / "s.rgs").sample(30)
    rg.export(sample, tmp_path / "t.csv", columns="state,depth")
    rows = pandas.read_csv(tmp_path / "t.csv")
    assert list(rows.depth) == [label.count("X") + label.count("O") for label in rows.state]
    assert list(rows.state) == [one.label for one in sample]


def test_moves_that_come_in_another_order(small_blocks, tmp_path):
    rg.export(solution := rg.solve(Shuffled()), tmp_path / "t.csv")
    assert rows_in(tmp_path / "t.csv") == [row_of(solution[state]) for state in solution]


def test_arrays_of_other_solutions(tmp_path):
    rg.solve(rg.load_game("pong-hau-ki")).save(tmp_path / "s.rgs")
    rg.solve(rg.load_game("line")).save(tmp_path / "digests.rgs")
    rg.solve(rg.load_game("pig", goal=4)).save(tmp_path / "dice.rgs")
    for solution in map(rg.load_solution, tmp_path.glob("*.rgs")):
        arrays, positions = solution.to_arrays(), [solution[state] for state in solution]
        assert arrays["turn"].tolist() == [one.turn for one in positions]
        assert arrays["value"].tolist() == [float(one.value) for one in positions]
        assert arrays["distance"].tolist() == [
            -1 if p.distance is None else p.distance for p in positions
        ]
        assert len(set(solution.sample(5))) == 5


def test_samples(solution, notes):
    positions = [solution[state] for state in solution]
    assert solution.sample(20, 3) == solution.sample(20, 3) != solution.sample(20, 4)
    assert set(solution.sample(10**6)) == set(positions) and "sample is short" in notes()
    for outcomes, distances in (["win"], range(2, 9)), (["loss", "draw"], None), (["win"], [2]):
        fitting = {
            one
            for one in positions
            if one.outcome in outcomes and (distances is None or one.distance in distances)
        }
        for count in 3, len(positions):
            sample = solution.sample(count, outcome=outcomes, distance=distances)
            assert len(set(sample)) == min(count, len(fitting)) and set(sample) <= fitting


@pytest.mark.parametrize("count", [1, 40])  # by trying states, and by reading all
def test_a_narrowed_sample_is_uniform(small_blocks, count):
    solution = rg.solve(rg.load_game("tictactoe"), symmetry=True)
    lost = [state for state in solution if solution[state].outcome == "loss"]
    quarters = {state: 4 * place // len(lost) for place, state in enumerate(lost)}
    samples = (solution.sample(count, seed, outcome="loss") for seed in range(800 // count))
    drawn = Counter(quarters[one.state] for sample in samples for one in sample)
    assert all(150 < drawn[quarter] < 250 for quarter in range(4))


def test_a_sample_reads_only_its_blocks(small_blocks, tmp_path, monkeypatch):
    rg.solve(rg.load_game("tictactoe")).save(tmp_path / "s.rgs")
    solution, read, unpacked = rg.load_solution(tmp_path / "s.rgs"), [], Shard._unpacked  # noqa: SLF001
    monkeypatch.setattr(Shard, "_unpacked", lambda *given: read.append(given) or unpacked(*given))
    solution.sample(4)
    assert 0 < len(read) <= 8  # of 220
    solution.sample(2, outcome="win")
    assert len(read) < 70


def test_the_command(cli, tmp_path):
    words = "solve", "tictactoe", "-o", "t.csv"
    assert not cli(*words, "--sample", 7, "--columns", "value,state").status
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[0] == "value,state" and len(set(lines)) == 8
    assert "Did you mean 'value'" in cli(*words, "--columns", "valeu").err
    assert "for a table" in cli("solve", "line", "--sample", 3).err
    assert "suffix" in cli("solve", "line", "--sample", 3, "-o", "t.json").err
    with pytest.raises(rg.InputError, match="outcome cannot be"):
        rg.solve(rg.load_game("line")).sample(1, outcome="won")


def test_a_fork_that_fails_changes_nothing():
    assert list(forked_map(lambda n: n * n, range(7), 3)) == [n * n for n in range(7)]
    assert [one() for one in forked_map(lambda n: lambda: n, range(4), 2)] == [0, 1, 2, 3]
    with pytest.raises(ZeroDivisionError):
        list(forked_map(lambda n: 1 / (n - 3), range(7), 2))


def test_the_example_for_training():
    arrays = runpy.run_path(ROOT / "examples" / "training.py")["training_set"]
    solution = rg.solve(rg.load_game("tictactoe"))
    found = arrays(solution, 50)
    assert found["boards"].shape == (50, 2, 3, 3)
    own, other = found["boards"].sum(axis=(2, 3)).T
    assert set(other - own) == {0, 1}
    assert not (found["best"].reshape(50, 3, 3) & found["boards"].any(axis=1)).any()

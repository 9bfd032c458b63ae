"""Large tiers that moves stay in, with sizes cut so that small games take the same way."""

import shutil
from collections import Counter
from unittest.mock import Mock

import pytest
from sample_games import Scatter, variant
from test_tiers import Stairs, assert_as_in_memory
from test_work_folder import FORMATS, files_in, interrupt, tasks  # noqa: F401

import retrograph as rg
from retrograph.graphs.support.progress import listening
from retrograph.solver.tiers import columns, links


class Tangle(Stairs):
    """It has more moves, so that it reaches most of its states."""

    def moves(self, state):
        floor = state // self.step * self.step
        for move in range(2 + state % 3):
            yield move, floor + self.noise(state, 5 + move) % (self.size - floor)


@pytest.fixture
def cut(monkeypatch):
    def cut(grain, room, block=16):
        monkeypatch.setattr("retrograph.solver.saved.shards.BLOCK", block)
        monkeypatch.setattr("retrograph.solver.tiers.ledger.GRAIN", grain)
        monkeypatch.setattr("retrograph.solver.tiers.tasks.MOST_ROOM", room)
        monkeypatch.setattr("retrograph.solver.tiers.ledger.MOST_STATES", room // 8)

    return cut


def kinds(names):
    return Counter(name.partition("/")[2].partition("-")[0] for name in names)


@pytest.mark.parametrize(
    ("game", "grain"),  # with a small grain most waves go to several tasks, and otherwise to one
    [
        (Scatter(1500, 3, 4, 0), 8),
        (Scatter(400, 12, 4, 2), 100),
        (Tangle(500, step=250, endless=-2), 16),
        (rg.load_game("three-mens-morris"), 200),
    ],
)
def test_it_agrees_with_memory(cut, tmp_path, tasks, game, grain):  # noqa: F811
    cut(grain, 512)
    assert_as_in_memory(game, tmp_path, engine="compiled", jobs=2)
    assert min(kinds(tasks)[kind] for kind in ("layer", "links", "sources", "wave")) > 0


@pytest.mark.parametrize(("name", "parameters"), [("l-game", {}), ("chess", {"pieces": "KRK"})])
def test_symmetry_and_further_roots(cut, tmp_path, monkeypatch, tasks, name, parameters):  # noqa: F811
    cut(8000, 1 << 15, 2048)
    monkeypatch.setattr(columns, "PAGE", 256)
    monkeypatch.setattr(columns, "GULP", 4096)
    monkeypatch.setattr("retrograph.solver.tiers.waves.WORTH_THREADS", 1)
    assert_as_in_memory(rg.load_game(name, **parameters), tmp_path, symmetry=True)
    assert kinds(tasks)["wave"]


@pytest.mark.big
def test_a_long_thread_takes_far_fewer_tasks_than_plies(cut, tmp_path, tasks):  # noqa: F811
    cut(512, 1024, 256)
    game = variant(
        start=lambda self: 0,
        moves=lambda self, s: [(1, s + 1), (2, max(s - 2, 0))] if s < 801 else [],
        relative=False,
        turn=lambda self, s: rg.MAX if s < 801 else rg.MIN,
    )
    assert assert_as_in_memory(game, tmp_path).distance == 801
    assert kinds(tasks)["wave"] and len(tasks) < 150


def test_a_state_that_has_more_sources_and_moves_than_a_task_has_room(cut, tmp_path):
    cut(16, 32, 4)
    game = variant(
        start=lambda self: -1,
        moves=lambda self, s: (
            [(n, n) for n in range(1, 300)] if s < 0 else [(0, 0), (1, -1), (2, 0)][: 3 * (s > 0)]
        ),
    )
    assert assert_as_in_memory(game, tmp_path).outcome == "loss"


def test_it_goes_on_from_any_task_and_repeats_none(cut, tmp_path, tasks):  # noqa: F811
    cut(6, 24)
    game = Tangle(40, 3, step=20)
    assert_as_in_memory(game, tmp_path / "whole", jobs=1, engine="python")
    whole = list(tasks)
    assert kinds(whole)["wave"] > 3 and kinds(whole)["sources"] > 2
    interrupt(game, tmp_path / "parts", tasks, 0)
    for name in whole[:-1]:
        interrupt(game, tmp_path / "parts", tasks, 1)
        assert tasks == [name]
    assert_as_in_memory(game, tmp_path / "parts", jobs=1, engine="python")


@pytest.mark.parametrize(
    "stage", [pytest.param("onward", marks=pytest.mark.big), "sources", "labels"]
)
def test_a_lost_file_is_made_again_with_other_memory(cut, tmp_path, tasks, stage):  # noqa: F811
    cut(8, 32)
    game = Tangle(50, 3, step=25) if stage == "onward" else Scatter(50, 3, 4, 0)
    rg.solve(game, work_dir=tmp_path / "whole", jobs=1, engine="python")
    last = max(place for place, name in enumerate(tasks) if stage in name)
    interrupt(game, tmp_path / "work", tasks, last)
    for number, path in enumerate(files_in(tmp_path / "work")):
        copy = shutil.copytree(tmp_path / "work", tmp_path / str(number))
        (copy / path.relative_to(tmp_path / "work")).write_bytes(path.read_bytes()[:-1])
        cut(*[(8, 32), (16, 48), (8, 1024)][number % 3])
        assert_as_in_memory(game, copy, engine="python", jobs=1 + number % 2)


def test_work_that_was_stored_among_the_waves_goes_on(tmp_path, tasks):  # noqa: F811
    folder = shutil.copytree(FORMATS / "version-1-waves", tmp_path / "work")
    assert_as_in_memory(rg.load_game("line", squares=6), folder)
    assert set(kinds(tasks)) == {"wave", "labels"}


def test_a_tier_that_proves_too_large_for_memory_goes_in_waves(tmp_path, tasks, monkeypatch):  # noqa: F811
    monkeypatch.setattr(
        "retrograph.solver.tiers.backward.retrograde", Mock(side_effect=MemoryError)
    )
    assert_as_in_memory(Scatter(50, 3, 4, 0), tmp_path)
    assert kinds(tasks)["wave"]


def test_rules_that_change_between_the_passes_are_caught(cut, tmp_path, monkeypatch):
    cut(16, 64)
    link, beyond = links.link, []
    monkeypatch.setattr(links, "link", lambda *given: beyond.append(1) or link(*given))
    for stray in -5, 1000:
        game = variant(
            start=lambda self: 99,
            moves=lambda self, s, n=stray: [(0, n if beyond and s == 40 else s - 1), (1, 99)][:s],
        )
        with pytest.raises(rg.RulesError, match="from 40 are not those"):
            rg.solve(game, work_dir=tmp_path, engine="python")
        beyond.clear()


def test_a_disk_that_is_too_small_is_found_out_early(cut, tmp_path, tasks, monkeypatch):  # noqa: F811
    cut(64, 256)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: (10**9, 0, 5000))
        with pytest.raises(rg.TooLargeError, match=r"needs at least .* more disk"):
            rg.solve(Scatter(1500, 3, 4, 0), work_dir=tmp_path, jobs=1)
    assert not kinds(tasks)["links"]
    assert_as_in_memory(Scatter(1500, 3, 4, 0), tmp_path, jobs=1)
    assert len(set(tasks)) == len(tasks)


def test_progress_tells_the_wave_and_the_open_states(cut, tmp_path):
    cut(4, 64)
    remarks = []
    with listening(lambda *report: remarks.append(report[-1])):
        solution = rg.solve(game := Scatter(300, 3, 4, 0), work_dir=tmp_path)
    endless = sum(solution[state].distance is None for state in rg.solve(game))
    assert f", {endless} states open" in [remark for remark in remarks if "wave" in remark][-1]


def test_an_endless_game_stops_at_the_limit(cut, tmp_path):
    cut(64, 256)
    game = variant(start=lambda self: 0, moves=lambda self, s: [(0, s + 1), (1, s // 2)])
    with pytest.raises(rg.TooLargeError, match="over 300 states"):
        rg.solve(game, work_dir=tmp_path, max_states=300)


@pytest.mark.big
@pytest.mark.parametrize(
    ("name", "parameters", "gigabytes", "published"),
    [
        ("dobutsu", {}, 2, {"states": 246_803_167, "distance": 77, "draws": 2_682_700}),  # Tanaka
        ("gobblers", {"sizes": 3}, 4, {"states": 341_024_631, "distance": 13, "draws": 104_150}),
    ],
)
def test_famous_games(tmp_path, monkeypatch, name, parameters, gigabytes, published):
    monkeypatch.setenv("RETROGRAPH_MEMORY", str(gigabytes))
    summary = rg.solve(rg.load_game(name, **parameters), symmetry=True, work_dir=tmp_path).summary()
    assert {key: summary[key] for key in published} == published

"""The work folder: going on after a mishap, here or on a cluster, and what it leaves."""

import errno
import json
import os
import pickle
import re
import shlex
import shutil
import subprocess
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from processes import LOCAL, scheduler_in, started, wait_until, workers_for
from sample_games import TAKE_AWAY_FILE, TakeAway, variant
from test_tiers import Growing, Stairs, assert_as_in_memory

import retrograph as rg
from retrograph.solver.saved import shards
from retrograph.solver.tiers import reading
from retrograph.solver.tiers.folder import Folder
from retrograph.solver.tiers.tasks import TaskRunner

FORMATS = Path(__file__).parents[1] / "formats"

# Whoever works on the state 12 says so, and waits until the file "go" exists.
WAITING = """
import glob, os, time
import retrograph as rg

class Waiting(rg.Game):
    relative, stuck = True, "loss"

    def start(self):
        return 30

    def moves(self, state):
        is_under_way = glob.glob(FOLDER + "/work/Waiting*/tier-20/plan")
        if state == 12 and is_under_way and not os.path.exists(FOLDER + "/go"):
            with open(FOLDER + "/waiting", "w") as file:
                file.write(str(os.getpid()))
            while not os.path.exists(FOLDER + "/go"):
                time.sleep(0.05)
        return [(take, state - take) for take in (1, 2, 3) if take <= state]

    def tier(self, state):
        return -state
"""


class Interruption(Exception):
    pass


@pytest.fixture
def tasks(monkeypatch):
    """Lists the tasks that are performed. Past `tasks.most` of them, the solve is interrupted."""

    class Performed(list):
        most = None

    performed, perform = Performed(), TaskRunner.perform

    def counted(runner, task, *arguments):
        if len(performed) == performed.most:
            performed.most = None
            raise Interruption
        performed.append(task.name)
        return perform(runner, task, *arguments)

    monkeypatch.setattr(TaskRunner, "perform", counted)
    return performed


def interrupt(game, folder, tasks, most):
    tasks.clear()
    tasks.most = most
    with pytest.raises(Interruption):
        rg.solve(game, work_dir=folder, jobs=1, engine="python")


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)


@pytest.mark.parametrize("stays", [True, False])
def test_a_solve_goes_on_from_any_task_and_repeats_none(tmp_path, tasks, stays):
    game = Stairs(60, step=12, stays=stays)
    assert_as_in_memory(game, tmp_path / "whole", jobs=1, engine="python")
    whole = list(tasks)
    assert len(whole) > 12
    for most in range(len(whole)):
        interrupt(game, tmp_path / str(most), tasks, most)
        assert_as_in_memory(game, tmp_path / str(most), jobs=1, engine="python")
        assert tasks == whole


def test_a_solve_goes_on_with_other_jobs_and_another_engine(tiny_shards, tmp_path, tasks):
    for most in 7, 30, 30:
        interrupt(Growing(), tmp_path, tasks, most)
    assert_as_in_memory(Growing(), tmp_path, jobs=3)


@pytest.mark.parametrize("most", [9, 19])
def test_any_damaged_or_lost_file_is_made_again(tmp_path, tasks, notes, most):
    game = Stairs(60, step=12)
    interrupt(game, tmp_path / "work", tasks, most)
    for number, path in enumerate(files_in(tmp_path / "work")):
        content = path.read_bytes()
        for harm in content[:-9], content[:70] + bytes([content[70] ^ 1]) + content[71:], None:
            copy = shutil.copytree(tmp_path / "work", tmp_path / f"{number}-{len(harm or '')}")
            victim = copy / path.relative_to(tmp_path / "work")
            victim.write_bytes(harm) if harm else victim.unlink()
            assert_as_in_memory(game, copy, engine="python")
    assert "is damaged, so it is made again" in notes()


def test_a_finished_solve_is_only_opened_unless_it_is_damaged(tmp_path, tasks, notes):
    rg.solve(rg.load_game("nim"), work_dir=tmp_path)
    (path,), count = files_in(tmp_path), len(tasks)
    assert (rg.solve(rg.load_game("nim"), work_dir=tmp_path).outcome, len(tasks)) == (
        rg.solve(rg.load_game("nim")).outcome,
        count,
    )
    assert len(rg.load_solution(path)) == len(rg.solve(rg.load_game("nim")))
    path.write_bytes(path.read_bytes()[:-1])
    assert_as_in_memory(rg.load_game("nim"), tmp_path)
    assert len(tasks) == 2 * count and "damaged" in notes()
    assert len(list(path.parent.glob("solution.rgs.*.old"))) == 1


def test_trouble_that_is_not_damage_leaves_the_answer_alone(tmp_path, monkeypatch):
    def pread(*_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    rg.solve(rg.load_game("nim"), work_dir=tmp_path)
    (path,) = files_in(tmp_path)
    content = path.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(rg.InputError, match="Input/output"):
        patch.setattr(os, "pread", pread)
        rg.solve(rg.load_game("nim"), work_dir=tmp_path)
    assert path.read_bytes() == content
    path.write_bytes(newer := content[:8] + b"\x63" + content[9:])
    with pytest.raises(rg.InputError, match="version 99"):
        rg.solve(rg.load_game("nim"), work_dir=tmp_path)
    assert [one.read_bytes() for one in files_in(tmp_path)] == [newer]


def test_a_file_that_shows_late_on_a_shared_disk_is_waited_for(tmp_path):
    late = Folder(tmp_path, "stamp")
    (writer := threading.Timer(0.3, late.write, ["plan", {}])).start()
    assert late.shards("plan") == []
    writer.join()


def test_the_work_of_other_rules_is_neither_used_nor_touched(tmp_path, tasks, notes):
    def tiered(**members):
        return variant(tier=lambda self, s: -s, **members)

    interrupt(tiered(), tmp_path, tasks, 25)
    (tmp_path / "tier0").mkdir()
    for folder in [*filter(Path.is_dir, tmp_path.rglob("*")), tmp_path]:
        (folder / "keys.txt").write_text("mine")
    before = {path: path.read_bytes() for path in files_in(tmp_path)}
    for other in tiered(stuck="win"), variant(tier=lambda self, s: -s // 2):
        assert_as_in_memory(other, tmp_path)
    assert "unfinished work, perhaps of other rules" in notes()
    assert {path: path.read_bytes() for path in before} == before
    assert_as_in_memory(tiered(), tmp_path)
    assert all(path.exists() == (path.name == "keys.txt") for path in before)


READING = """
import retrograph as rg

class Reading(rg.Game):
    relative, stuck = True, "loss"
    def start(self): return 900
    def tier(self, pile): return -pile // 30
    def moves(self, pile):
        most = {most} if pile == 451 else 2
        return [(take, pile - take) for take in range(1, most + 1) if take <= pile]
"""


@pytest.mark.parametrize(
    ("most", "in_memory"),
    [("int(open({!r}).read())", 0), ("__import__('os').path.getsize({!r})", 10**6)],
)
def test_work_that_read_a_file_is_verified(write, tmp_path, tasks, monkeypatch, most, in_memory):
    monkeypatch.setattr(reading, "CHECKED_IN_MEMORY", in_memory)
    rules = write("reading.py", READING.format(most=most.format(str(tmp_path / "most"))))
    work, had_tasks = tmp_path / "work", []
    write("most", "1")
    interrupt(rg.load_game(rules), work, tasks, 100)
    for text in "02", "02", "003", "02":
        write("most", text)
        tasks.clear()
        assert_as_in_memory(rg.load_game(rules), work)
        had_tasks.append(bool(tasks))
    assert had_tasks == [True, False, True, False]


def test_a_finished_answer_is_adopted_and_verified_once(write, tmp_path, tasks, notes, monkeypatch):
    monkeypatch.setattr(reading, "CHECKED_IN_MEMORY", 0)
    text, work = READING.format(most=3), tmp_path / "work"
    rg.solve(rg.load_game(write("reading.py", text)), work_dir=work)
    tasks.clear()
    for is_checked in True, False:
        assert_as_in_memory(rg.load_game(write("reading.py", text + "UNUSED = 1")), work)
        assert ("has been checked" in notes(), tasks) == (is_checked, [])


def test_an_answer_with_states_that_are_no_longer_reached_is_not_adopted(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "CHECKED_IN_MEMORY", 0)
    for first in 0, 1:  # the states 0 and 1 lead to each other, and so do 2 and 3
        game = variant(
            start=lambda self, n=first: 2 * n, moves=lambda self, s: [(0, s ^ 1), (1, 3)]
        )
        assert len(rg.solve(game, work_dir=tmp_path)) == 4 - 2 * first


def test_where_locks_do_not_hold_the_later_run_alone_goes_on(tmp_path, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    def intrude(*arguments):
        monkeypatch.setattr(TaskRunner, "perform", perform)
        assert_as_in_memory(Stairs(), tmp_path)
        return perform(*arguments)

    perform = TaskRunner.perform
    monkeypatch.setattr("filelock.FileLock.acquire", no_locks)
    monkeypatch.setattr(TaskRunner, "perform", intrude)
    with pytest.raises(rg.RetrographError, match="taken over"):
        rg.solve(Stairs(), work_dir=tmp_path)
    assert_as_in_memory(Stairs(), tmp_path)


def test_a_tilde_is_the_home_folder(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert cli("solve", "nim", "--work-dir=~/work").status == 0
    assert os.listdir(tmp_path) == ["home"]


def test_a_full_disk_loses_nothing(tmp_path, tasks, monkeypatch):
    def fsync(file):
        if len(tasks) == 12:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(rg.RetrographError, match=r"No space left.*same solve goes on"):
            rg.solve(rg.load_game("tictactoe"), work_dir=tmp_path, jobs=1)
    assert not list(tmp_path.rglob("*.part"))
    assert_as_in_memory(rg.load_game("tictactoe"), tmp_path, jobs=1)
    assert len(tasks) == len(set(tasks)) + 1


@pytest.mark.parametrize("name", ["tictactoe", "dodgem"])
def test_a_higher_limit_goes_on_from_a_lower(tmp_path, name):
    count = len(rg.solve(rg.load_game(name)))
    for limit in 100, count - 1:
        with pytest.raises(rg.TooLargeError, match=f"over {limit:,} states"):
            rg.solve(rg.load_game(name), work_dir=tmp_path, max_states=limit)
    assert_as_in_memory(rg.load_game(name), tmp_path, max_states=count)
    with pytest.raises(rg.TooLargeError):
        rg.solve(rg.load_game(name), work_dir=tmp_path, max_states=count - 1)
    assert len(files_in(tmp_path)) == 1


@pytest.fixture
def waiting(write, tmp_path):
    """Writes waiting.py, and gives a function that returns the id of whoever waits in it."""
    write("waiting.py", WAITING + f"\nFOLDER = {str(tmp_path)!r}\n")

    def waiter():
        wait_until(lambda: (tmp_path / "waiting").exists() and (tmp_path / "waiting").read_text())
        return int((tmp_path / "waiting").read_text())

    return waiter


def test_a_second_run_is_refused_until_the_first_is_killed(cli, waiting, write, tmp_path):
    words = "solve", "waiting.py", "--work-dir", "work", "--json"
    with ExitStack() as stack:
        first = started(stack, "retrograph", *words, folder=tmp_path)
        assert waiting() == first.pid
        assert "Another run is using" in cli(*words).err
    write("go", "")
    assert cli(*words, "--verify").json["distance"] == rg.solve(TakeAway(30)).distance


def with_local_states():
    @dataclass(frozen=True)
    class Heap:
        size: int

    return variant(
        start=lambda self: Heap(5),
        moves=lambda self, s: [(1, Heap(s.size - 1))][: s.size],
        tier=lambda self, s: -s.size,
    )


def test_a_cluster(waiting, write, tmp_path, tiny_shards, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:
        client = scheduler_in(stack, elsewhere)
        workers = workers_for(stack, client, elsewhere)
        client.wait_for_workers(2, 60)
        with monkeypatch.context() as patch:
            patch.setattr("retrograph.solver.tiers.ledger.MOST_STATES", 0)  # which forces waves
            assert_as_in_memory(Stairs(60, step=12), tmp_path / "work", client=client)
        monkeypatch.setattr("retrograph.solver.tiers.tasks.MOST_ROOM", 512)
        for game in Stairs(), Growing(), rg.load_game("tictactoe"), rg.load_game([[1, 2], [3]]):
            assert_as_in_memory(game, tmp_path / "work", client=client)
        assert_as_in_memory(with_local_states(), tmp_path / "work", client=client)
        monkeypatch.setenv("PILE", "7")
        for where, complaint in ('os.getenv("PILE", 9)', "variable PILE"), ("PILE", "as it loads"):
            text = TAKE_AWAY_FILE.replace("return self.pile", f"return int({where})")
            path = write("own.py", f'import os\nPILE = os.getenv("PILE", 9)\n{text}')
            with pytest.raises(rg.InputError, match=complaint):
                rg.solve(rg.load_game(path), work_dir=tmp_path / "work", client=client)
        with pytest.raises(rg.RulesError, match="lowers the tier"):
            rg.solve(variant(tier=lambda self, s: s), work_dir=tmp_path / "work", client=client)
        if Path("/proc/self/cwd").exists():  # which is another folder to each process
            with (
                pytest.raises(rg.InputError, match="A worker cannot see"),
                pytest.MonkeyPatch.context() as patch,
            ):
                patch.chdir(tmp_path)
                patch.setattr(Path, "resolve", lambda path, strict=False: path)
                rg.solve(rg.load_game("nim"), work_dir="/proc/self/cwd/own", client=client)

        words = "solve", "waiting.py", "--work-dir", "work", "--json", "--verify", "--scheduler"
        options = {"folder": tmp_path, "stdout": subprocess.PIPE}
        solve = started(stack, "retrograph", *words, client.scheduler.address, **options)
        workers[waiting()].kill()
        write("go", "")
        answer = json.loads(solve.communicate(timeout=90)[0])
    assert (answer["states"], answer["distance"]) == (31, rg.solve(TakeAway(30)).distance)


@pytest.mark.parametrize(
    "words",
    [
        "solve {} --after '4 0' -o a.svg -o a.html --depth 1",
        "solve {} --at X../.O./...",
        "solve {} -o a.graphml",
        "search {} --after '4 0 1'",
        "solve {} --strategy -o a.csv",
        "analyze {}",
    ],
)
def test_the_saved_answer_is_a_solution_like_any_other(cli, words):
    cli("solve", "tictactoe", "--symmetry", "--work-dir", "work", "-o", "disk.rgs")
    cli("solve", "tictactoe", "--symmetry", "-o", "memory.rgs")
    shutil.rmtree("work")
    ours, theirs = (
        cli(*shlex.split(words.format(n)), "--json") for n in ("disk.rgs", "memory.rgs")
    )
    assert ours.json | {"engine": None} == theirs.json | {"engine": None}


def test_a_saved_answer_is_held_to_the_rules_that_open_it(tmp_path, monkeypatch):
    monkeypatch.setattr("retrograph.solver.saved.reading.CHECKED_IN_FULL", 0)
    solution = rg.solve(variant(tier=lambda self, s: -s), work_dir=tmp_path)
    solution.save(path := tmp_path / "saved.rgs")
    assert rg.load_solution(path, variant(tier=lambda self, s: 0 - s))[4].outcome == "loss"
    with pytest.raises(rg.InputError, match="no longer agree"):
        rg.load_solution(path, variant(tier=lambda self, s: -s, stuck="win"))


def test_the_answer_pickles(tmp_path):
    copy = pickle.dumps(rg.solve(rg.load_game("nim"), work_dir=tmp_path / "work"))
    shutil.rmtree(tmp_path / "work")
    assert pickle.loads(copy).summary() == rg.solve(rg.load_game("nim")).summary()


@pytest.mark.parametrize("tier", [0, 4, 9])
def test_verifying_finds_a_wrong_label_in_any_shard(tmp_path, monkeypatch, tier):
    labelled = shards.Shard.labelled

    def mislabelled(shard, labels, worths):
        if shard.entry.tier == tier:
            (value, distance), labels = worths[labels[-1]], labels.copy()
            labels[-1], worths = len(worths), [*worths, (value, distance + 2)]
        return labelled(shard, labels, worths)

    monkeypatch.setattr(shards.Shard, "labelled", mislabelled)
    monkeypatch.setattr("retrograph.solver.saved.reading.CHECKED_IN_FULL", 0)
    monkeypatch.setattr("retrograph.solver.saved.reading.SAMPLED_MOVES", 0)
    solution = rg.solve(rg.load_game("tictactoe"), work_dir=tmp_path)
    with pytest.raises(rg.VerificationError):
        rg.verify(solution)


def test_what_needs_the_whole_graph_refuses_when_it_cannot_fit(tmp_path, monkeypatch):
    solution = rg.solve(rg.load_game("connect-four"), work_dir=tmp_path)
    monkeypatch.setattr("retrograph.solver.saved.reading.available_memory", lambda: 1000)
    for ask in lambda: solution.graph, lambda: rg.analyze(solution):
        with pytest.raises(rg.TooLargeError, match="needs the whole graph"):
            ask()
    rg.verify(solution)
    assert len(solution.line) == solution.distance == 16


def test_stored_work_and_answers_still_open(tmp_path, tasks):
    folder = shutil.copytree(FORMATS / "version-1-work", tmp_path / "work")
    assert_as_in_memory(rg.load_game("nim", piles=(1, 1)), folder)
    assert tasks and all("labels" in name for name in tasks)
    solution = rg.load_solution(FORMATS / "version-3-tiers.rgs")
    assert (solution.winner, solution.distance, len(solution)) == ("O", 6, 135)
    rg.verify(solution, rules="all")


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes a certificate")
def test_the_cluster_of_the_manual_admits_only_those_with_its_key(cli, tmp_path, monkeypatch):
    manual = (FORMATS.parents[1] / "docs/tiers.md").read_text(encoding="utf-8")
    recipe = re.search(r"```sh\n(openssl.*?)```", manual, re.S)[1]
    subprocess.run(recipe, shell=True, check=True, cwd=tmp_path, capture_output=True)
    settings = re.search(r"```yaml.*?\n(.*?)```", manual, re.S)[1].replace(
        "/home/you", str(tmp_path)
    )
    (tmp_path / "tls.yaml").write_text(settings)
    contact = tmp_path / "scheduler.json"
    options = {"folder": tmp_path, "env": os.environ | {"DASK_CONFIG": str(tmp_path / "tls.yaml")}}
    with ExitStack() as stack:
        words = "--protocol", "tls", "--scheduler-file", contact, "--port", 0, *LOCAL
        started(stack, "distributed.cli.dask_scheduler", *words, **options)
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        started(stack, "distributed.cli.dask_worker", address, "--no-nanny", *LOCAL, **options)
        words = "solve", "nim", "--work-dir", "work", "--scheduler", address
        assert started(stack, "retrograph", *words, **options).wait(90) == 0
        run = cli(*words)
        assert (run.status, "key" in run.err) == (2, True)


@pytest.mark.parametrize("verb", ["solve", "sweep"])
def test_work_that_a_cluster_cancels_ends_in_a_message(tmp_path, monkeypatch, verb):
    import distributed

    def cancelling(futures, *arguments, **options):
        client.cancel(list(futures))
        return as_completed(futures, *arguments, **options)

    as_completed = distributed.as_completed
    monkeypatch.setattr(distributed, "as_completed", cancelling)
    with ExitStack() as stack:
        client = scheduler_in(stack, tmp_path)
        workers_for(stack, client, tmp_path)
        with pytest.raises(rg.RetrographError, match="cancelled the work"):
            if verb == "solve":
                rg.solve(Stairs(), work_dir=tmp_path / "work", client=client)
            else:
                rg.sweep("line", {"squares": [3, 4]}, client=client)

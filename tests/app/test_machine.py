"""Faults of the machine give one clear line, or are got round."""

import os
import subprocess
import sys

import pytest

import retrograph as rg
from retrograph.graphs.support import container, memory, output
from retrograph.sweeps import running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits")


def command(*arguments, before=None, stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [sys.executable, "-m", "retrograph", *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | variables,
        preexec_fn=before,
        encoding="cp1252",
    )


def files_of_at_most(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("more", [(), ("--json",)])
def test_a_full_standard_output(more):
    with open("/dev/full", "w") as full:
        run = command("solve", "line", *more, stdout=full)
    assert (run.returncode, run.stderr) == (
        1,
        "error: Cannot write the output: No space left on device.\n",
    )


@pytest.mark.parametrize("suffix", ["svg", "dot", "csv", "parquet", "graphml", "rgs"])
def test_no_room_for_an_output(tmp_path, suffix):
    run = command("solve", "line", "-o", tmp_path / f"a.{suffix}", before=files_of_at_most(150))
    assert (run.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "Cannot write" in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    arguments = "solve", "tictactoe", "--engine", "compiled"
    run = command(*arguments, before=files_of_at_most(150), NUMBA_CACHE_DIR=str(tmp_path))
    assert (run.returncode, run.stderr.count("note: Numba cannot write")) == (0, 1)


def test_numba_switched_off(cli, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert "NUMBA_DISABLE_JIT" in cli("solve", "tictactoe", "--engine", "compiled").err
    assert "NUMBA_DISABLE_JIT" in cli("check", "line").out
    run = command("solve", "connect-four", "width=4", "height=4", NUMBA_DISABLE_JIT="1")
    assert (run.returncode, run.stderr.count("NUMBA_DISABLE_JIT")) == (0, 1)


def test_a_pipe_on_windows_keeps_its_signs():
    run = command("search", "[[-3,-inf],[-1,5]]", "--explain", PYTHONIOENCODING="cp1252")
    assert "Value -1." in run.stdout
    assert "alpha = -inf" in run.stdout


def test_control_characters_do_not_reach_the_terminal(cli, write):
    write("a.csv", "from,to\n\x1b[2Ja,b\x07\x9b\nb\x07\x9b,c")
    for verb in "solve", "search", "analyze":
        assert r"b\x07\x9b" in cli(verb, "a.csv").out
    run = cli("solve", "a.csv", "--after", "x")
    assert not set("\x1b\x07\x9b") & set(run.err + cli("solve", "a.csv").out)
    assert cli("solve", "a.csv", "--json").json["state"] == "\x1b[2Ja"


def test_a_containers_quota_and_soft_limit_count(tmp_path, write, monkeypatch):
    (tmp_path / "cpu").mkdir()
    files = {"memory.max": "max", "memory.high": 1_000_000_000, "memory.current": 10**8}
    files |= {"cpu.max": "150000 100000", "cpu/cpu.cfs_quota_us": 50, "cpu/cpu.cfs_period_us": 100}
    for name, content in files.items():
        write(name, str(content))
    monkeypatch.setattr(container, "CGROUPS", tmp_path)
    monkeypatch.setattr(container, "MEMBERSHIP", write("cgroup", "0::/\n3:cpu,cpuacct:/"))
    assert (list(container.core_quotas()), memory.available_memory()) == ([2, 1], 850_000_000)
    monkeypatch.setattr(running, "thread_count", lambda jobs: 64)
    assert running._default_jobs() == 2  # noqa: SLF001


def test_a_draft_left_by_a_kill_goes_but_one_in_use_stays(write, tmp_path):
    left = write(".a.rgs.0123abcd.part", "half")
    with output.atomic_path(tmp_path / "a.rgs") as in_use:
        rg.solve(rg.load_game("line")).save(tmp_path / "a.rgs")
        assert (left.exists(), in_use.exists()) == (False, True)


def test_networkx_writers_point_to_export(tmp_path):
    import networkx as nx

    with pytest.raises(rg.RetrographError, match=r"rg\.export"):
        nx.write_graphml(rg.solve(rg.load_game("line")).graph, tmp_path / "a.graphml")


def test_an_export_keeps_to_the_memory_bound(tmp_path, monkeypatch):
    solution = rg.solve(rg.load_game("tictactoe"))
    monkeypatch.setattr(memory, "available_memory", lambda: memory.MARGIN + 10**6)
    with pytest.raises(rg.TooLargeError, match="too little memory"):
        rg.export(solution, tmp_path / "a.graphml")

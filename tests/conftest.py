import gc
import json
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

import retrograph as rg
from retrograph.cli import main
from retrograph.graphs.compilers.circuits.tracing import frames
from retrograph.graphs.kernels import workers
from retrograph.graphs.support.notes import note_once

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
frames.BUGS_DECLINE = False
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    """Tests write thousands of files, and none needs to outlast a power cut."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def notes(caplog):
    """Returns the notes since it was last called, as one text."""
    note_once.cache_clear()

    def recent():
        text = "\n".join(caplog.messages)
        caplog.clear()
        note_once.cache_clear()
        return text

    return recent


@pytest.fixture
def expansions(monkeypatch):
    """Lists the games that saved solutions have expanded again."""
    games = []

    def expand(game, **options):
        games.append(game)
        return rg.expand(game, **options)

    monkeypatch.setattr("retrograph.solver.saved.reading.expand", expand)
    return games


@pytest.fixture
def write(tmp_path):
    """Writes a file in the folder that `cli` runs from."""

    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def kernels_as(monkeypatch):
    """Makes every kernel run as "python", or "compiled" in tiny blocks that threads share."""

    def choose(mode):
        threshold = 0 if mode == "compiled" else float("inf")
        for name in "WORTH_LOADING_NUMBA", "WORTH_COMPILING":
            monkeypatch.setattr(workers, name, threshold)
        if mode == "compiled":
            monkeypatch.setattr(workers, "WORTH_CALLING", 0)
            monkeypatch.setattr(workers, "BLOCK", 5)

    return choose


@pytest.fixture
def tiny_shards(monkeypatch):
    """Cuts the work from disk so fine that a few states fill many blocks, shards and rounds."""
    for name, size in (
        ("saved.shards.BLOCK", 2),
        ("tiers.ledger.GRAIN", 1),
        ("tiers.tasks.MOST_ROOM", 9),
        ("tiers.backward.PIECE", 3),
    ):
        monkeypatch.setattr(f"retrograph.solver.{name}", size)
    monkeypatch.setattr("retrograph.graphs.compilers.examiner.BATCH", 12)


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test is skipped, except where CI has installed them all."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        return (pytest.fail if os.environ.get("RETROGRAPH_ALL_TESTS") else pytest.skip)(
            f"no {names[0]}"
        )

    return find


@pytest.fixture(scope="module")
def browser(program):
    from playwright.sync_api import sync_playwright  # which most runs of the tests can do without

    path = program("chromium", "google-chrome", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(autouse=True)
def impatient_exercises(monkeypatch):
    """An impossible request for exercises is given up sooner than a user's would be."""
    monkeypatch.setattr("retrograph.teaching.exercises.EFFORT", 40_000)


@pytest.fixture(autouse=True, scope="module")
def old_objects_left_alone():
    """Numba and the other libraries leave millions, which each full collection would go through."""
    gc.collect()
    gc.freeze()

"""Running the tasks of a solve from disk on a Dask cluster."""

import ctypes
import os
import platform
import threading
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from retrograph import __version__
from retrograph.cluster.shipping import Recipe, recipe_for, unlike_worker
from retrograph.graphs.compilers.interface import Engine
from retrograph.graphs.errors import (
    InputError,
    RetrographError,
    TooLargeError,
    brief,
    names_flags,
    naming_flags,
)
from retrograph.graphs.game import Game
from retrograph.graphs.identity.fingerprint import Fingerprint
from retrograph.graphs.identity.walk import ENVIRONMENT
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.memory import NUMBA_TAKES, available_memory, limited_to
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.types import Fields
from retrograph.graphs.traits import traits_of
from retrograph.solver.tiers.folder import ATTEMPT, Folder, wait_for
from retrograph.solver.tiers.tasks import Outcome, Outcomes, Task, TaskRunner

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # options of glibc's allocator
WHOLE = 1 << 29  # bytes, past which a tier is spread over the workers even if one could hold it
GLANCE = 2  # seconds in which a worker should come to see a shared folder

_opening = threading.Lock()


class Shipment(NamedTuple):
    """All that a worker needs to take part in one solve."""

    recipe: Recipe
    parameters: Fields
    digest: str | None  # that the game must have, if it is made from its file
    symmetry: bool
    engine: Engine
    folder: Folder
    names_flags: bool
    version: str
    run: bytes  # tells this solve from any other

    def __hash__(self) -> int:
        return hash(self.run)

    def __eq__(self, other: Any) -> bool:
        return self.run == other.run


class DaskExecutor:
    """An `Executor`. Dask schedules the tasks, and runs those of a lost worker again."""

    def __init__(self, client: Any, game: Game) -> None:
        if not hasattr(client, "nthreads"):
            raise InputError(f"client must be a dask.distributed.Client, not {brief(client)}.")
        self.client = client
        # Before any play, which may fill the rules' caches.
        (recipe, parameters), fingerprint = recipe_for(game), Fingerprint(Rules(game).game)
        recipe = replace(recipe, digest=os.urandom(16).hex())  # so workers load the file afresh
        self._rules = recipe, parameters, fingerprint.digest if recipe.files else None

    @property
    def size(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def prepare(self, runner: TaskRunner, folder: Folder) -> None:
        work = runner.rules.symmetry, runner.engine, folder
        self._shipment = Shipment(*self._rules, *work, names_flags(), __version__, os.urandom(8))
        if not self.client.nthreads():
            note("The cluster has no worker yet. Waiting for one.")
            self.client.wait_for_workers(1)
        self.client.run(_require_sharing, self._shipment)
        self.memory = min(self.client.run(_memory_for_each).values())
        self.whole = min(self.memory, WHOLE)

    def perform(self, tasks: list[Task], layout: str) -> Outcomes:
        from distributed import KilledWorker, as_completed

        # Dask would look inside arguments that are tuples, so each task travels in an object.
        errands = [_RemoteTask(self._shipment, task, layout, self.memory) for task in tasks]
        futures = self.client.map(_RemoteTask.run, errands, pure=False, key="retrograph-tier")
        task_of = dict(zip(futures, tasks, strict=True))
        try:
            for future, outcome in as_completed(futures, self.client.loop, with_results=True):
                if isinstance(outcome, BaseException) and future.cancelled():
                    raise cancelled()
                yield task_of[future], outcome
        except KilledWorker as error:
            name = next(task.name for future, task in task_of.items() if future.key == error.task)
            raise TooLargeError(
                f"Workers keep dying at {name}, most likely for want of memory. Give each more, "
                "or fewer threads."
            ) from None
        finally:
            if unfinished := [future for future in futures if not future.done()]:
                self.client.cancel(unfinished)


def cancelled() -> RetrographError:
    return RetrographError(
        "The cluster cancelled the work, as it does when it is restarted or shut down. "
        "Run this again, and it goes on from what is done."
    )


class _RemoteTask:
    def __init__(self, shipment: Shipment, task: Task, layout: str, memory: int) -> None:
        self.shipment, self.task, self.layout, self.memory = shipment, task, layout, memory

    def run(self) -> Outcome:
        from distributed import get_worker

        host, shipment = get_worker(), self.shipment
        with naming_flags() if shipment.names_flags else nullcontext():
            with _opening:
                runner = _runner(shipment)
            means = host.state.nthreads, self.memory
            with limited_to(_limit_of(host)):
                return runner.perform(self.task, shipment.folder, self.layout, *means)


def _limit_of(worker: Any) -> int | None:
    """Near its own limit, Dask pauses a worker or kills it."""
    limit = worker.memory_manager.memory_limit
    return limit and limit * 9 // 10


def _memory_for_each(dask_worker: Any) -> int:
    with limited_to(_limit_of(dask_worker)):
        return (available_memory() - NUMBA_TAKES) // dask_worker.state.nthreads


@lru_cache(maxsize=2)
def _runner(shipment: Shipment) -> TaskRunner:
    _require_sharing(shipment)  # it may have joined late
    _reuse_pages()
    recipe = shipment.recipe
    # Where the whole environment may count, the answer is verified in the end.
    for difference in (name for name in recipe.differences() if name != ENVIRONMENT):
        raise unlike_worker(difference)
    rules = Rules(recipe.make(shipment.parameters), shipment.symmetry, tiered=True)
    fingerprint = None if traits_of(rules.game).is_data else Fingerprint(rules.game)
    if fingerprint and shipment.digest not in (None, fingerprint.digest):
        raise unlike_worker(f"what {recipe.title}() makes")
    return TaskRunner(rules, shipment.engine, fingerprint)


def _reuse_pages() -> None:
    """Set glibc's thresholds to those that it would reach by itself.

    Dask pins them so low that every array gets fresh pages, which takes as long as the work.
    """
    if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
        for name, size in (M_MMAP_THRESHOLD, 32 << 20), (M_TRIM_THRESHOLD, 64 << 20):
            ctypes.CDLL(None).mallopt(name, size)


def _require_sharing(shipment: Shipment) -> None:
    path = shipment.folder.path
    if shipment.version != __version__:
        raise InputError(
            f"A worker has Retrograph {__version__}, and not {shipment.version}. Install the same."
        )
    wait_for(path / ATTEMPT, GLANCE)
    if not (os.access(path, os.W_OK) and shipment.folder.is_ours()):
        raise InputError(
            f"A worker cannot see {path.parent}, or cannot write there. Choose a folder that all "
            "the workers share, under the same path."
        )

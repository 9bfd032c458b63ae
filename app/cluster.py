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
from retrograph.graphs.errors import (
    InputError,
    TooLargeError,
    brief,
    names_flags,
    naming_flags,
    option,
)
from retrograph.graphs.expansion.expand import Engine
from retrograph.graphs.game import Game
from retrograph.graphs.identity.fingerprint import Fingerprint
from retrograph.graphs.rules import Rules
from retrograph.graphs.sources.traits import traits_of
from retrograph.graphs.support.memory import limited_to
from retrograph.graphs.support.notes import note
from retrograph.shipping import Recipe, recipe_for
from retrograph.solver.tiers.folder import ATTEMPT, Folder
from retrograph.solver.tiers.tasks import Outcome, Outcomes, Task, Workshop

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # options of glibc's allocator

_opening = threading.Lock()


class Shipment(NamedTuple):
    """All that a worker needs to take part in one solve."""

    recipe: Recipe
    parameters: dict[str, Any]
    digest: str | None  # that the game must have, if it is made from its file
    environment: dict[str, str | None]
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


class Cluster:
    """A `Crew`. Dask schedules the tasks, and runs those of a lost worker again."""

    def __init__(self, client: Any, game: Game) -> None:
        if not hasattr(client, "nthreads"):
            raise InputError(f"client must be a dask.distributed.Client, not {brief(client)}.")
        self.client = client
        # Before any play, which may fill the rules' caches.
        (recipe, parameters), fingerprint = recipe_for(game), Fingerprint(Rules(game).game)
        digest, doubt = fingerprint.verdict
        if doubt and not traits_of(game).is_data:
            note(f"The rules {doubt}, so the workers' may differ unseen. Verify the answer.")
        recipe = replace(recipe, digest=os.urandom(16).hex())  # so workers load the file afresh
        digest = digest if recipe.files else None
        self._rules = recipe, parameters, digest, fingerprint.environment()

    @property
    def size(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def prepare(self, workshop: Workshop, folder: Folder) -> None:
        work = workshop.rules.symmetry, workshop.engine, folder
        self._shipment = Shipment(*self._rules, *work, names_flags(), __version__, os.urandom(8))
        if not self.client.nthreads():
            note("The cluster has no worker yet. Waiting for one.")
            self.client.wait_for_workers(1)
        self.client.run(_require_sharing, self._shipment)

    def perform(self, tasks: list[Task], layout: str) -> Outcomes:
        from distributed import KilledWorker, as_completed

        # Dask would look inside arguments that are tuples, so each task travels in an object.
        errands = [_Errand(self._shipment, task, layout) for task in tasks]
        futures = self.client.map(_Errand.run, errands, pure=False, key="retrograph-tier")
        task_of = dict(zip(futures, tasks, strict=True))
        try:
            for future, outcome in as_completed(futures, self.client.loop, with_results=True):
                yield task_of[future], outcome
        except KilledWorker as error:
            name = next(task.name for future, task in task_of.items() if future.key == error.task)
            raise TooLargeError(
                f"Workers keep dying at {name}, most likely for want of memory. Give each more, "
                f"refine tier, or try {option('symmetry', True)}."
            ) from None
        finally:
            if unfinished := [future for future in futures if not future.done()]:
                self.client.cancel(unfinished)


class _Errand:
    def __init__(self, shipment: Shipment, task: Task, layout: str) -> None:
        self.shipment, self.task, self.layout = shipment, task, layout

    def run(self) -> Outcome:
        from distributed import get_worker

        host, shipment = get_worker(), self.shipment
        limit = host.memory_manager.memory_limit  # near which Dask pauses a worker, or kills it
        with naming_flags() if shipment.names_flags else nullcontext():
            with _opening:
                workshop = _workshop(shipment)
            with limited_to(limit and limit * 9 // 10):
                return workshop.perform(
                    self.task, shipment.folder, self.layout, host.state.nthreads
                )


@lru_cache(maxsize=2)
def _workshop(shipment: Shipment) -> Workshop:
    _require_sharing(shipment)  # it may have joined late
    _reuse_pages()
    for name, value in shipment.environment.items():
        if os.environ.get(name) != value:
            raise InputError(
                f"The rules read the variable {name}, which has another value on a worker. "
                "Give it the same everywhere, or make it a parameter."
            )
    rules = Rules(shipment.recipe.make(shipment.parameters), shipment.symmetry, tiered=True)
    if shipment.digest and Fingerprint(rules.game).verdict.digest != shipment.digest:
        raise InputError(
            "The rules come out differently on a worker. Give the workers the same libraries, "
            "environment and data as here, seed any random tables, and restart them."
        )
    return Workshop(rules, shipment.engine)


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
    if not (os.access(path, os.W_OK) and shipment.folder.facts(ATTEMPT)):
        raise InputError(
            f"A worker cannot see {path.parent}, or cannot write there. Choose a folder that all "
            "the workers share, under the same path."
        )

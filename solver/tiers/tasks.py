"""Tasks, and running them here. A task reads files and writes one, and may run twice."""

import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from typing import NamedTuple, Protocol, TypeAlias

from ...graphs.compilers.interface import Engine
from ...graphs.errors import TooLargeError, option
from ...graphs.identity.fingerprint import Fingerprint
from ...graphs.rules import Rules
from ...graphs.support.memory import available_memory, require_memory
from ...graphs.support.types import Function
from ..saved.shards import Shard
from .examiner import TierExaminer
from .folder import OUTSIDE, Facts, Folder

LEAST_ROOM, MOST_ROOM = 1 << 16, 1 << 24  # keys
BYTES = 64  # that a task takes for each word of its room


def room_for(memory: int, words: int) -> int:
    """Return how many keys a task with so many bytes sorts together. It is a power of two."""
    return min(max(1 << max(memory // (BYTES * words), 1).bit_length() - 1, LEAST_ROOM), MOST_ROOM)


class TaskContext(NamedTuple):
    """What a task works with."""

    examiner: TierExaminer
    folder: Folder
    threads: int  # for a task that runs alone
    memory: int  # bytes
    facts: Facts  # for it to fill in

    @property
    def room(self) -> int:
        return room_for(self.memory, self.examiner.codec.words)

    def shards(self, names: Iterable[str]) -> Iterator[Shard]:
        return (shard for name in names for shard in self.folder.shards(name))


class Task(NamedTuple):
    name: str  # of its file. That says all that there is in the file
    work: Function  # of a context and the arguments, which yields shards
    arguments: tuple[object, ...] = ()


class LayoutGrew(Exception):
    """A task has met values that the agreed layout has no code for, and has written nothing.

    Its arguments are that layout, and one that goes on from it. If each worker kept its own, a key
    would come to mean different things.
    """


Outcome: TypeAlias = Facts | LayoutGrew
Outcomes: TypeAlias = Generator[tuple[Task, Outcome], None, None]


class TaskRunner:
    """Performs the tasks of one solve in one process, on any of its threads."""

    def __init__(
        self,
        rules: Rules,
        engine: Engine,
        fingerprint: Fingerprint | None,
        examiner: TierExaminer | None = None,
    ) -> None:
        self.rules, self.engine, self._examiner = rules, engine, examiner
        self._fingerprint = fingerprint
        self._layouts = {examiner.layout()} if examiner else set()  # that its own has grown from
        self._lock = threading.Lock()

    def perform(
        self, task: Task, folder: Folder, layout: str, threads: int, memory: int
    ) -> Outcome:
        with self._lock:
            if self._examiner is None or layout not in self._layouts:
                self._examiner = TierExaminer(self.rules, self.engine, layout)
                self._layouts = {layout}
            context = TaskContext(self._examiner, folder, threads, memory, {})
            layouts = self._layouts

        def require_agreement() -> None:
            if (own := context.examiner.layout()) != layout:
                layouts.add(own)
                raise LayoutGrew(layout, own)

        def shards() -> Iterator[Shard]:
            require_agreement()
            for shard in task.work(context, *task.arguments):
                require_memory(0)
                yield shard
            require_agreement()
            folder.require_ours()
            self.declare_doubt(folder)

        try:
            return folder.write(task.name, context.facts, shards())
        except LayoutGrew as grown:
            return grown.with_traceback(None)
        except MemoryError:
            raise TooLargeError(
                f"The work outgrew the memory available. Give it more, or fewer {option('jobs')}, "
                "and the same solve goes on."
            ) from None

    def declare_doubt(self, folder: Folder) -> None:
        """This comes before any file that outside input may have gone into."""
        with self._lock:
            if self._fingerprint and (doubt := self._fingerprint.doubt):
                folder.write(OUTSIDE, {"doubt": doubt})
                self._fingerprint = None


class Executor(Protocol):
    """Whoever performs the tasks."""

    # Once it is prepared: the bytes for each task, and for a tier that one task labels in memory.
    memory: int
    whole: int

    @property
    def size(self) -> int:
        """How many it can perform at once."""

    def prepare(self, runner: TaskRunner, folder: Folder) -> None:
        """Get ready for one attempt, or raise."""

    def perform(self, tasks: list[Task], layout: str) -> Outcomes:
        """Yield each task's outcome as it comes. Closing this gives up the rest."""


class ThreadExecutor:
    """Runs tasks in this process. Compiled rules, kernels and compression let go of the GIL."""

    def __init__(self, size: int) -> None:
        self.size = size

    def prepare(self, runner: TaskRunner, folder: Folder) -> None:
        self._runner, self._folder = runner, folder
        self.whole = available_memory()
        self.memory = self.whole // self.size

    def perform(self, tasks: list[Task], layout: str) -> Outcomes:
        def perform(task: Task) -> tuple[Task, Outcome]:
            return task, self._runner.perform(task, self._folder, layout, self.size, self.memory)

        if self.size == 1 or len(tasks) == 1:  # which may take long, so here, where Ctrl-C is heard
            yield from map(perform, tasks)
            return
        pool = ThreadPoolExecutor(self.size)
        try:
            futures = [pool.submit(copy_context().run, perform, task) for task in tasks]
            yield from (future.result() for future in as_completed(futures))
        finally:
            pool.shutdown(cancel_futures=True)

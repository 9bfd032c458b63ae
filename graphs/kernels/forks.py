"""An ordered map over forked processes, for work that is bound to the interpreter."""

import gc
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, TypeVar

from ..support.progress import listening

T = TypeVar("T")
R = TypeVar("R")


def forked_map(work: Callable[[T], R], items: Sequence[T], processes: int) -> Iterator[R]:
    """Yield `work(item)` for each item. This process takes its turn with the others.

    What a fork fails at is done here, so the errors are those of one process.
    """
    others = (
        thread for thread in threading.enumerate() if thread is not threading.current_thread()
    )
    may_fork = hasattr(os, "fork") and all(
        thread.daemon for thread in others
    )  # or locks could stay shut
    count = min(processes, len(items)) if may_fork else 1
    with ExitStack() as stack:
        pipes: dict[int, IO[bytes]] = {}
        with suppress(OSError):
            for turn in range(1, count):
                pipes[turn] = _forked(work, items[turn::count], stack)
        for number, item in enumerate(items):
            if pipe := pipes.get(number % count):
                try:
                    result = pickle.load(pipe)  # from our own fork
                except (EOFError, pickle.UnpicklingError):
                    del pipes[number % count]
                else:
                    yield result
                    continue
            yield work(item)


def _forked(work: Callable[[T], R], items: Sequence[T], stack: ExitStack) -> IO[bytes]:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    reading, writing = os.pipe()
    pipe = stack.enter_context(os.fdopen(reading, "rb"))
    with os.fdopen(writing, "wb") as output:
        with warnings.catch_warnings(action="ignore"):  # of threads
            child = os.fork()
        if not child:
            try:
                pipe.close()
                gc.freeze()  # or collecting would copy every page
                with listening(None):
                    for item in items:
                        pickle.dump(work(item), output, pickle.HIGHEST_PROTOCOL)
                        output.flush()
            finally:
                os._exit(0)
    stack.callback(_end, child)
    return pipe


def _end(child: int) -> None:
    with suppress(OSError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)

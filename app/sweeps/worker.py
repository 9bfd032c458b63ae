"""Runs variants in a child process, so that one that hangs or crashes costs only its own row.

The parent and its child exchange pickles over the child's standard input and output.
"""

import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from retrograph.graphs.support.memory import LIMIT_VARIABLE
from retrograph.shipping import remove_scratch
from retrograph.sweeps.variants import Outcome, Variant
from retrograph.tuning import tune_process

GLANCE = 0.1  # seconds between two looks at whether a variant should stop


class Worker:
    """A child that is started when it is needed, and again after it has died."""

    def __init__(self, memory: int | None = None) -> None:
        self.memory = memory  # bytes
        self._child: Any = None
        self._sweep = b""

    def run(self, variant: Variant, is_cancelled: Callable[[], bool] = bool) -> Outcome:
        done, late = threading.Event(), threading.Event()

        def watch() -> None:
            deadline = time.monotonic() + (variant.timeout or math.inf)
            while not done.wait(min(GLANCE, variant.timeout or GLANCE)):
                if time.monotonic() >= deadline:
                    late.set()
                if late.is_set() or is_cancelled():
                    self.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        try:
            # A child from an earlier sweep would still have the modules that it imported then.
            if not self._child or self._child.poll() is not None or self._sweep != variant.sweep:
                self._sweep = variant.sweep
                self._start()
            self._send(variant)
            watcher.start()
            return pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
            status = self._child.wait()
        finally:
            done.set()
        if late.is_set():
            return Outcome(
                {}, f"Timed out after {variant.timeout:g} seconds. Raise the timeout.", False
            )
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return Outcome({}, f"The worker died: it {how}.", False)

    def kill(self) -> None:
        if self._child:
            self._child.kill()

    def close(self) -> None:
        if self._child:
            with suppress(OSError), self._child:  # the child leaves as its input closes
                self._child.stdin.close()

    def _start(self) -> None:
        self.close()
        limit = {LIMIT_VARIABLE: str(self.memory / 1e9)} if self.memory else {}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **limit},
        )
        self._send(sys.path)
        pickle.load(self._child.stdout)  # it is ready, so starting counts against no timeout

    def _send(self, message: Any) -> None:
        pickle.dump(cloudpickle.dumps(message), self._child.stdin)
        self._child.stdin.flush()


_of_thread = threading.local()


def run_on_cluster(variant: Variant) -> Outcome:
    """The task that a Dask worker runs. Each of its threads keeps a child."""
    from distributed import get_worker

    host = get_worker()
    if not hasattr(_of_thread, "worker"):
        limit = host.memory_manager.memory_limit
        _of_thread.worker = Worker(limit and limit // host.state.nthreads)
    task = host.state.tasks[host.get_current_task()]  # which Dask marks, but cannot stop
    return _of_thread.worker.run(variant, lambda: task.state == "cancelled")


def serve() -> None:
    """Be the child."""
    tune_process()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the rules print must not get among the replies
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    sys.path += [folder for folder in pickle.loads(inbox.get()) if folder not in sys.path]
    reply = None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        reply = pickle.loads(inbox.get()).run()


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    """Pass requests on, and end the process when the parent goes, even in the midst of work."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    remove_scratch()
    os._exit(0)

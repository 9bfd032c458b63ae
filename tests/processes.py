"""Running other processes in tests."""

import json
import subprocess
import sys
import time

from distributed import Client

LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def started(stack, *arguments, folder, **options):
    process = stack.enter_context(
        subprocess.Popen([sys.executable, "-m", *map(str, arguments)], cwd=folder, **options)
    )
    stack.callback(process.kill)
    return process


def scheduler_in(stack, folder):
    """Start a scheduler on loopback, and return a client of it."""
    contact = folder / "scheduler.json"
    arguments = "--scheduler-file", contact, *LOCAL, "--port", 0
    started(stack, "distributed.cli.dask_scheduler", *arguments, folder=folder)
    wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
    return stack.enter_context(Client(json.loads(contact.read_text())["address"], timeout=30))


def workers_for(stack, client, folder):
    """Start two workers, and return them by their ids."""
    arguments = client.scheduler.address, *LOCAL, "--no-nanny", "--nthreads", 1
    workers = [
        started(stack, "distributed.cli.dask_worker", *arguments, folder=folder) for _ in "ab"
    ]
    return {worker.pid: worker for worker in workers}

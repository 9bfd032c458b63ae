"""How long work tells whoever is listening where it has got to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, int, int | None, str, str], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(
    phase: str, done: int, total: int | None = None, unit: str = "states", remark: str = ""
) -> None:
    """Say that `done` units of a phase are finished. It costs little when nobody listens."""
    if listener := _listener.get():
        listener(phase, done, total, unit, remark)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the reports of the enclosed work to `listener`, or with None to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def during(task: str) -> Iterator[None]:
    """Put a task's name before the phases of the enclosed work, to say why it is being done."""
    outer = _listener.get()

    def forward(phase: str, done: int, total: int | None, unit: str, remark: str) -> None:
        if outer:
            outer(f"{task}: {phase}", done, total, unit, remark)

    with listening(forward):
        yield

"""Progress on standard error, once the work has proved long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from retrograph.graphs.support.progress import listening

QUIET = 1.0  # seconds before the first report
TERMINAL_PERIOD, LOG_PERIOD = 0.2, 5.0  # seconds between reports


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show on standard error how the work in a `with` block goes, once it has taken a second.

    A terminal gets one live line, and anything else a line every five seconds.
    """
    with ExitStack() as cleanup, listening(_Display(cleanup).update):
        yield


class _Display:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.live: Any = None
        self.phase = ""
        self.began, self.done_before = time.monotonic(), 0  # the phase
        self.due = self.began + QUIET

    def update(self, phase: str, done: int, total: int | None, unit: str, remark: str) -> None:
        now = time.monotonic()
        if phase != self.phase:
            self.phase, self.began, self.done_before = phase, now, done
        if now < self.due:
            return
        import psutil

        parts = [f"{done:,}{f' of {total:,}' if total else ''} {unit}"] if done > 1 else []
        if done > self.done_before and now > self.began:
            rate = (done - self.done_before) / (now - self.began)
            parts.append(f"{rate:,.{0 if rate >= 10 else 2}f} a second")
        parts.append(f"{psutil.Process().memory_info().rss / 1e9:.2f} GB of memory")
        self.show(f"{phase}: {', '.join(parts)}{f'; {remark}' if remark else ''}")
        self.due = now + (TERMINAL_PERIOD if self.live else LOG_PERIOD)

    def show(self, line: str) -> None:
        if not sys.stderr.isatty():
            print(line, file=sys.stderr, flush=True)
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if not self.live:
            live = Live(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.live = self.cleanup.enter_context(live)
        self.live.update(Text(line))

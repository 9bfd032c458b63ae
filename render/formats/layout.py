"""Runs Graphviz in child processes, where a time limit and Ctrl-C can stop it.

A child takes as long to start as to draw fifty small pictures, so it is kept for the next ones.
"""

import atexit
import json
import math
import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ...graphs.errors import RetrographError, TooLargeError
from ...graphs.support.notes import note_once
from ...graphs.support.types import Fields
from ..limits import view_options
from .canvas import viewport_of

TIME_LIMIT = 120  # seconds, for each picture
SHARE, MOST_CHILDREN = 40, 8  # pictures that are worth a child of their own
DPI, PRINT_DPI = 144, 300  # the second is for a picture that is scaled to a space
LONGEST_PNG, LARGEST_PNG = 16_000, 60_000_000  # pixels along a side, and in all
PDF_DATE = re.compile(rb"/CreationDate \(D:[^)]*\)")


class _Child:
    def __init__(self) -> None:
        # -P keeps this folder's modules from shadowing the child's imports.
        command = [sys.executable, "-P", str(Path(__file__).with_name("graphviz_child.py"))]
        pipe, self.owner, self.is_late = subprocess.PIPE, os.getpid(), False
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def picture(self, source: str, kind: str) -> bytes:
        asking, answers = self.process.stdin, self.process.stdout
        assert asking and answers
        timer = threading.Timer(TIME_LIMIT, self._give_up)
        timer.start()
        try:
            with suppress(OSError):  # it has ended, which the lack of an answer shows
                asking.write(json.dumps([kind, source]).encode() + b"\n")
                asking.flush()
            length = answers.readline().decode().strip()
            if length.isdigit() and len(picture := answers.read(int(length))) == int(length):
                return picture
        finally:
            timer.cancel()
        if self.is_late:
            raise TooLargeError(
                f"Graphviz needs over {TIME_LIMIT} seconds for this picture. "
                f"Show less of it, with {view_options()}."
            )
        if length.startswith("[Errno"):
            raise RetrographError(
                f"Cannot write Graphviz's temporary files: {length}. Make room, or set TMPDIR."
            )
        raise RetrographError(f"Graphviz failed: {length or 'it crashed'}. Try a smaller picture.")

    def end(self) -> None:
        if self.owner == os.getpid():
            with suppress(OSError), self.process:
                self.process.kill()

    def _give_up(self) -> None:
        self.is_late = True
        self.process.kill()


_idle: list[_Child] = []


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().end()


def _child() -> _Child:
    with suppress(IndexError):
        while child := _idle.pop():
            if child.owner == os.getpid() and child.process.poll() is None:
                return child
            child.end()
    return _Child()


def run_graphviz(sources: Sequence[str], kind: str) -> list[bytes]:
    """Return each DOT source in one of Graphviz's output formats."""
    if kind == "png":
        sources = [source.replace("{", f"{{ dpi={_dpi(source)}", 1) for source in sources]
    count = min(1 + len(sources) // SHARE, os.cpu_count() or 1, MOST_CHILDREN)
    children, pictures = [_child() for _ in range(count)], [b""] * len(sources)

    def draw_share(first: int) -> None:
        pictures[first::count] = [children[first].picture(s, kind) for s in sources[first::count]]

    with ThreadPoolExecutor(count) as threads:
        try:
            list(threads.map(draw_share, range(count)))
        except BaseException:
            for child in children:
                child.end()
            raise
    _idle.extend(children)
    if kind == "pdf":  # without its date, the same picture is the same bytes; offsets must stay
        return [PDF_DATE.sub(lambda date: b" " * len(date[0]), picture) for picture in pictures]
    return pictures


def _dpi(source: str) -> float:
    width, height, scale = viewport_of(source)
    wanted = DPI if scale == 1 else PRINT_DPI
    most = 72 * min(LONGEST_PNG / max(width, height), math.sqrt(LARGEST_PNG / (width * height)))
    if most < DPI:
        note_once("The picture is too large for a sharp PNG, and is shrunk. Use SVG or PDF.")
    return math.floor(100 * min(wanted, most)) / 100


def inline_svg(file: bytes) -> str:
    """Return an SVG file as an element of a page."""
    svg = file[file.index(b"<svg") :].decode()
    return re.sub(r"<!--.*?-->\n|<title>.*?</title>\n", "", svg, flags=re.S)


def laid_out(sources: Sequence[str], kind: str = "json") -> list[Fields]:
    """Return Graphviz's JSON for each source: its places and, but for "json0", how to draw it."""
    return [json.loads(text, strict=False) for text in run_graphviz(sources, kind)]

"""Runs Graphviz in a child process, where a time limit and Ctrl-C can stop it."""

import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...graphs.errors import RetrographError, TooLargeError
from ...graphs.support.notes import note
from ..limits import view_options

TIME_LIMIT = 120  # seconds, and one more for each picture
DPI, LARGEST_PNG = 144, 16_000  # pixels along either side
PDF_DATE = re.compile(rb"/CreationDate \(D:[^)]*\)")


def run_graphviz(sources: Sequence[str], kind: str) -> list[bytes]:
    """Return each DOT source in one of Graphviz's output formats."""
    try:
        return _pictures(sources, kind)
    except OSError as error:
        raise RetrographError(
            f"Cannot write Graphviz's temporary files: {error.strerror}. Make room, or set TMPDIR."
        ) from None


def _pictures(sources: Sequence[str], kind: str) -> list[bytes]:
    if kind == "png":
        settings = f"{{ graph [dpi={DPI} size={LARGEST_PNG // DPI}]"
        sources = [source.replace("{", settings, 1) for source in sources]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.dot") for number in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_text(source, encoding="utf-8")
        # -P keeps this folder's modules from shadowing the child's imports.
        command = [sys.executable, "-P", str(Path(__file__).with_name("graphviz_child.py"))]
        try:
            child = subprocess.run(
                [*command, kind, folder],
                capture_output=True,
                timeout=TIME_LIMIT + len(sources),
            )
        except subprocess.TimeoutExpired:
            raise TooLargeError(
                f"Graphviz needs over {TIME_LIMIT} seconds for this picture. "
                f"Show less of it, with {view_options()}."
            ) from None
        if child.returncode:
            complaint = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            if found := re.match(r"OSError: \[Errno (\d+)\] ([^:]*)", complaint):
                raise OSError(int(found[1]), found[2])
            raise RetrographError(f"Graphviz failed: {complaint[:200]}. Try a smaller picture.")
        pictures = [path.with_suffix(".out").read_bytes() for path in paths]
    if kind == "png" and max(struct.unpack(">II", pictures[0][16:24])) > LARGEST_PNG - DPI:
        note(f"The picture is shrunk to {LARGEST_PNG} pixels. SVG and PDF keep it sharp.")
    if kind == "pdf":  # without its date, the same picture is the same bytes; offsets must stay
        return [PDF_DATE.sub(lambda date: b" " * len(date[0]), picture) for picture in pictures]
    return pictures


def laid_out(source: str) -> dict[str, Any]:
    """Return Graphviz's JSON for a source: places, sizes and drawing operations, in points."""
    return json.loads(run_graphviz([source], "json")[0], strict=False)

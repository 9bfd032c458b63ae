"""The files that a verb writes."""

from collections.abc import Collection, Iterable
from pathlib import Path

import retrograph as rg
from retrograph.graphs.errors import require_choice
from retrograph.graphs.support.output import check_output, make_folder
from retrograph.graphs.support.progress import report
from retrograph.render.limits import FORMATS, Format
from retrograph.render.themes import THEMES


def check_outputs(
    outputs: list[Path] | None,
    suffixes: Collection[str],
    theme: str,
    frames: Path | None = None,
    kind: str = "svg",
) -> dict[Path, str]:
    """Return each output with its suffix, once all prove writable. Call it before the work."""
    require_choice("theme", theme, list(THEMES))
    require_choice("format", kind, FORMATS)
    checked = {path: check_output(path, suffixes) for path in outputs or ()}
    if frames:
        make_folder(frames)
    return checked


def save_drawing(
    drawing: "rg.Drawing", paths: Iterable[Path], frames: Path | None = None, kind: Format = "svg"
) -> None:
    report("drawing", 0)
    for path in paths:
        drawing.save(path)
    if frames:
        drawing.save_frames(frames, kind)

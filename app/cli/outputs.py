"""The files that a verb writes."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import retrograph as rg
from retrograph.graphs.errors import require_choice
from retrograph.graphs.support.output import check_output, make_folder
from retrograph.graphs.support.progress import report
from retrograph.render.limits import FORMATS, Format
from retrograph.render.style import Direction, checked_style
from retrograph.render.themes import ThemeName


def picture_options(
    blank: bool,
    theme: ThemeName,
    fit: str | None,
    direction: Direction | None,
    title: str | None,
    hide: list[str] | None,
    colours: str | None,
) -> dict[str, Any]:
    """Return the options for `draw`, once they prove sound. Call it before the work."""
    options: dict[str, Any] = {"blank": blank, "theme": theme, "fit": fit, "direction": direction}
    options |= {"title": title, "hide": hide or (), "colours": colours}
    checked_style(**options)
    return options


def check_outputs(
    outputs: list[Path] | None,
    suffixes: Collection[str],
    frames: Path | None = None,
    kind: str = "svg",
) -> dict[Path, str]:
    """Return each output with its suffix, once all prove writable. Call it before the work."""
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

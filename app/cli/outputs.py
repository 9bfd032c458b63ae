"""The files that a verb writes."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import retrograph as rg
from retrograph.graphs.errors import require_choice
from retrograph.graphs.support.failures import dispensable
from retrograph.graphs.support.output import check_output, make_folder, spare_inputs
from retrograph.graphs.support.progress import report
from retrograph.graphs.support.types import Fields
from retrograph.loading.games import is_saved_solution
from retrograph.render.limits import DECKS, FORMATS, Format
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
    **pointing: object,
) -> Fields:
    """Return the options for `draw`, once they prove sound. Call it before the work."""
    options: Fields = {"blank": blank, "theme": theme, "fit": fit, "direction": direction}
    options |= {"title": title, "hide": hide or (), "colours": colours, **pointing}
    checked_style(**options)
    return options


def check_outputs(
    outputs: list[Path] | None,
    inputs: Iterable[str | None],
    suffixes: Collection[str],
    frames: Path | None = None,
    kind: str = "svg",
    deck: Path | None = None,
) -> dict[Path, str]:
    """Return each output with its suffix, once all prove writable. Call it before the work."""
    require_choice("format", kind, FORMATS)
    checked = {path: check_output(path, suffixes) for path in outputs or ()}
    decks = [deck] if deck and check_output(deck, DECKS) else []
    if deck in checked:
        raise rg.InputError(f"{deck} is named for both the deck and a picture. Choose another.")
    # A saved solution may replace itself, which loses nothing and brings it up to date.
    read = [one for one in inputs if not is_saved_solution(one)]
    spare_inputs([*checked, *decks, *(frames.glob(f"step-*.{kind}") if frames else ())], *read)
    if frames:
        make_folder(frames)
    return checked


def save_drawing(
    draw: Callable[[], "rg.Drawing"],
    paths: Collection[Path],
    frames: Path | None = None,
    kind: Format = "svg",
    deck: Path | None = None,
) -> None:
    """Draw, if a picture is wanted, and write as many of the files as can be written."""
    if not (paths or frames or deck):
        return
    with dispensable():
        report("drawing", 0)
        drawing = draw()
        for path in paths:
            with dispensable():
                drawing.save(path)
        if deck:
            with dispensable():
                drawing.save_deck(deck)
        if frames:
            drawing.save_frames(frames, kind)

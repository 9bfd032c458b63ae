"""`write_exercises`: a sheet to hand out, or a folder of figures, with the key."""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import get_args

from retrograph.graphs.errors import InputError, option, require_choice, require_count
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.output import (
    PathLike,
    as_path,
    check_output,
    make_folder,
    spare_inputs,
    write_file,
)
from retrograph.graphs.support.progress import report
from retrograph.loading.parameters import whole_numbers
from retrograph.render.drawing import noting_size, rendered, write_parts
from retrograph.render.limits import FORMATS, Format
from retrograph.render.style import Direction, Style, checked_style, words_in
from retrograph.render.themes import ThemeName
from retrograph.solver.search.options import Fail, Order, RootWindow, Ties
from retrograph.teaching import documents
from retrograph.teaching.classes import (
    check_class,
    files_of,
    papers_for,
    spare_answers,
    write_class,
)
from retrograph.teaching.exercises import (
    MOST_LEAVES,
    ChanceMaker,
    Kind,
    Maker,
    TreeMaker,
    UnknownMaker,
    distinct_exercises,
)
from retrograph.teaching.graphs import GraphMaker, GrundyMaker
from retrograph.teaching.questions import Worked, markdown_key
from retrograph.teaching.tables import checked_students, read_students

TITLES = {"tree": "Alpha-beta search", "graph": "Games with loops", "chance": "Expectiminimax"}
TITLES |= {"unknown": TITLES["tree"], "grundy": "Grundy values"}


def write_exercises(
    folder: PathLike | None = None,
    *,
    sheet: PathLike | None = None,
    students: PathLike | Iterable[str] | None = None,
    kind: Kind | Iterable[Kind] = "tree",
    count: int = 10,
    seed: int = 0,
    depth: int = 3,
    branching: int | Iterable[int] = (2, 3),
    cuts: int | Iterable[int] | None = None,
    deep_cut: bool = False,
    states: int | Iterable[int] = (6, 7, 8),
    order: Order = "left",
    fail: Fail = "soft",
    ties: Ties = "prune",
    root_window: RootWindow = "shared",
    theme: ThemeName = "light",
    format: Format = "svg",
    fit: str | None = None,
    direction: Direction | None = None,
    title: str | None = None,
    hide: str | Iterable[str] = (),
    colours: str | Sequence[str] | None = None,
) -> Path:
    """Write random exercises, as a sheet to hand out or as a folder of figures, with a key.

    They all differ, and each that asks for a move has just one that is best.

    Args:
        folder: For each exercise's question figure and answer figure. It is created if need be.
        sheet: A .tex or .html file for one finished document. Its key goes beside it, as NAME-key.
        students: A list of names, or a CSV file that has them in its first column. The sheet then
            has a different paper for each. Beside it go NAME-key.json and NAME-answers.csv, which
            `mark` takes.
        kind: A "tree" to search by alpha-beta, a small looping "graph" to label, a tree with
            "chance" nodes to evaluate, a tree with an "unknown" leaf x, or a graph to give "grundy"
            values. Several take turns.
        count: How many exercises, or how many on each paper.
        seed: One seed always gives the same files.
        depth: Of a tree, in plies.
        branching: The numbers of moves that a tree's node may have.
        cuts: The numbers of arcs that may be cut. By default, any.
        deep_cut: Demand a cut that is due to a distant ancestor.
        states: The numbers of states that a graph may have.
        order: As for `alphabeta`.
        fail: As for `alphabeta`.
        ties: As for `alphabeta`.
        root_window: As for `alphabeta`.
        theme: As for `draw`.
        format: The kind of file for the folder's figures.
        fit: As for `draw`. On a sheet, a figure by default takes half a page if that will do.
        direction: As for `draw`.
        title: The heading of the sheet, or of each figure in the folder.
        hide: As for `draw`, but for the values, without which there is no question.
        colours: As for `draw`.

    Returns:
        The path of the key: the folder's `key.md`, or else the sheet's.

    Raises:
        InputError: Too few such exercises can be found, or the files cannot be written.
        RefusedError: A tree could have over 256 leaves.
    """
    kinds = words_in(kind)
    for one in kinds or [""]:
        require_choice("kind", one, get_args(Kind))
    for keyword, value, choices in (
        ("order", order, Order),
        ("fail", fail, Fail),
        ("ties", ties, Ties),
        ("root_window", root_window, RootWindow),
    ):
        require_choice(keyword, value, get_args(choices))
    require_choice("format", format, FORMATS)
    style = checked_style(
        theme=theme,
        fit=fit,
        direction=direction,
        title=title,
        hide=hide,
        colours=colours,
        names=True,
    )
    if "values" in style.hidden or ({"graph", "grundy"} & set(kinds) and "boards" in style.hidden):
        raise InputError(f"The question needs what {option('hide')} would leave out. Hide less.")
    if folder is None and sheet is None:
        raise InputError(f"Say where to write: give {option('sheet')}, or {option('folder')}.")
    if (cuts is not None or deep_cut) and "tree" not in kinds:
        raise InputError(
            f"Only {option('kind', 'tree')} takes {option('cuts')} and {option('deep_cut')}. "
            "Leave them out."
        )
    if sheet is not None:
        for path in (sheet := as_path(sheet)), files_of(sheet)[0]:
            check_output(path, documents.FORMATS)
        spare_answers(sheet)
    names = [] if students is None else _class(students, sheet, folder, count)
    options: dict[str, str] = {
        "order": order,
        "fail": fail,
        "ties": ties,
        "root_window": root_window,
    }
    if names and cuts is None and depth > (2 if root_window == "fresh" else 1):
        cuts = range(1, MOST_LEAVES)  # a whole class should not be asked for no cuts
    cut_counts = None if cuts is None else _numbers("cuts", cuts)
    widths, chance = _numbers("branching", branching), random.Random(seed)
    making: dict[str, Callable[[], Maker]] = {
        "tree": lambda: TreeMaker(depth, widths, cut_counts, deep_cut, options),
        "graph": lambda: GraphMaker(_numbers("states", states)),
        "grundy": lambda: GrundyMaker(_numbers("states", states)),
        "chance": lambda: ChanceMaker(depth, widths),
        "unknown": lambda: UnknownMaker(depth, widths, options),
    }
    makers = [making[one]() for one in kinds]
    exercises = distinct_exercises(makers, count, chance)
    if left_out := [one for one in kinds[count:] if one not in kinds[:count]]:
        note(f"There is no room for the kind {left_out[0]!r}. Raise {option('count')}.")
    worked = [Worked(exercise, options) for exercise in exercises]
    titles = {TITLES[one] for one in kinds}
    title = style.title or (titles.pop() if len(titles) == 1 else "Game trees and graphs")
    if sheet is not None:
        written = files_of(sheet)[0]
        if names:
            write_class(sheet, title, papers_for(names, exercises, makers, chance), options, style)
        else:
            _write_sheet(sheet, title, worked, style)
    if folder is not None:
        written = _write_folder(make_folder(folder), worked, style, format)
    return written


def _class(
    students: PathLike | Iterable[str], sheet: Path | None, folder: PathLike | None, count: int
) -> list[str]:
    if sheet is None or folder is not None:
        raise InputError(
            f"A class's papers go in one document. Give {option('sheet')}, "
            f"and no {option('folder')}."
        )
    require_count(option("count"), count, 1)
    spare_inputs([sheet, *files_of(sheet)], students, what="the class")
    is_file = isinstance(students, str | os.PathLike)
    names = read_students(as_path(students)) if is_file else checked_students(students)  # type: ignore[arg-type]
    check_class(sheet, len(names) * count)
    return names


def _counted(worked: list[Worked]) -> Iterator[tuple[int, Worked]]:
    for number, one in enumerate(worked, 1):
        report("drawing", number, len(worked), "exercises")
        yield number, one


def _write_sheet(sheet: Path, title: str, worked: list[Worked], style: Style) -> None:
    document, texts = documents.FORMATS[sheet.suffix.lower()], []
    for heading, is_key in (title, False), (f"{title}: key", True):
        questions = [one.question(style, is_key) for _, one in _counted(worked)]
        paper = documents.Paper("", documents.drawn(questions, document))
        texts.append(document.sheet(heading, [paper], is_key))
    for path, text in zip((sheet, files_of(sheet)[0]), texts, strict=True):
        write_file(path, text)


def _write_folder(folder: Path, worked: list[Worked], style: Style, format: str) -> Path:
    written, digits = [], max(len(str(len(worked))), 2)
    for number, one in _counted(worked):
        for name, blank in ("question", True), ("answer", False):
            parts = noting_size(one.figure(style._replace(blank=blank)).parts())
            path = folder / f"{name}-{number:0{digits}}.{format}"
            written += write_parts(path, rendered(parts, path.suffix))
    write_file(folder / "key.md", markdown_key(worked))
    if others := sorted(path.name for path in folder.glob("question-*") if path not in written):
        note(
            f"{folder} also has earlier exercises, such as {others[0]}, which this key is not for."
        )
    return folder / "key.md"


def _numbers(keyword: str, given: int | Iterable[int]) -> list[int]:
    if not (numbers := whole_numbers(keyword, given)):
        raise InputError(f"{option(keyword)} has no values. Give it at least one.")
    return numbers

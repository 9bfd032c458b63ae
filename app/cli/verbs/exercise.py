"""`retrograph exercise`."""

import shlex
from pathlib import Path
from typing import Annotated, cast

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.graphs.errors import naming_flags
from retrograph.graphs.support.text import counted
from retrograph.loading.parameters import alternatives
from retrograph.teaching.classes import files_of
from retrograph.teaching.exercises import Kind


def command(
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="Write a folder of figures.")
    ] = None,
    sheet: Annotated[
        Path | None, Option(metavar="FILE", help="Write one document, .tex or .html, and its key.")
    ] = None,
    students: Annotated[
        Path | None,
        Option(metavar="FILE", help="With --sheet, a different paper for each name in this list."),
    ] = None,
    kind: Annotated[
        list[str] | None,
        flags.choice(
            Kind,
            "A tree to search, a looping graph, a tree with dice, one with an unknown leaf x, or "
            "a graph to give Grundy values. Repeat it to mix them.",
        ),
    ] = None,
    count: Annotated[int, Option(help="How many, or how many on each paper.")] = 10,
    seed: flags.Seed = 0,
    depth: Annotated[int, Option(help="Of a tree, in plies.")] = 3,
    branching: Annotated[str, Option(metavar="A..B", help="Moves at a node.")] = "2..3",
    cuts: Annotated[str | None, Option(metavar="A..B", help="Arcs that are cut.")] = None,
    deep_cut: Annotated[
        bool, Option("--deep-cut", help="Demand a cut by a distant ancestor.")
    ] = False,
    states: Annotated[str, Option(metavar="A..B", help="Of a graph.")] = "6..8",
    order: flags.Order = "left",
    fail: flags.Fail = "soft",
    ties: flags.Ties = "prune",
    root_window: flags.RootWindow = "shared",
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    file_format: flags.Format = "svg",
) -> None:
    """Write random exercises as a sheet or as figures, with a key."""
    with rg.showing_progress(), naming_flags(folder="-o"):
        key = rg.write_exercises(
            output,
            sheet=sheet,
            students=students,
            kind=cast(list[Kind], kind or ["tree"]),
            count=count,
            seed=seed,
            depth=depth,
            branching=alternatives("--branching", branching, int),
            cuts=alternatives("--cuts", cuts, int) if cuts else None,
            deep_cut=deep_cut,
            states=alternatives("--states", states, int),
            order=order,
            fail=fail,
            ties=ties,
            root_window=root_window,
            theme=theme,
            format=file_format,
            fit=fit,
            direction=direction,
            title=title,
            hide=hide or (),
            colours=colours,
        )
    if students and sheet:
        _, data, answers = files_of(sheet)
        print(
            f"Each student's {counted(count, 'exercise')} in {sheet}, with the key in {key.name}."
        )
        marking = shlex.join(["retrograph", "mark", str(data), str(answers)])
        print(f"Fill in {answers.name}, and then run: {marking}")
        return
    print(f"{counted(count, 'exercise')} in {output or sheet}, with the key in {key.name}.")

"""`retrograph sweep`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import connected
from retrograph.cli.printing import print_json, print_table
from retrograph.cli.terminal import tame
from retrograph.graphs.support.text import counted
from retrograph.loading.games import find_class
from retrograph.loading.parameters import (
    alternatives,
    parameter_text,
    parameters_of,
    split_assignments,
    type_of,
)
from retrograph.render.plots.measures import GRUNDY_MEASURES, MEASURES
from retrograph.solver.methods import TOLERANCE
from retrograph.sweeps.tables import Row, json_row


def command(
    game: flags.GameSpec,
    assignments: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUES]...", help="Values as a..b or x,y, or by repeating a name."),
    ] = None,
    outputs: flags.Outputs = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file that no sweep wrote.")
    ] = False,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Plot who wins, and how fast, or what --show names."),
    ] = None,
    show: flags.Show = "",
    draw: Annotated[
        Path | None, Option(metavar="DIR", help="Write each variant's diagram.")
    ] = None,
    jobs: Annotated[
        int | None, Option(help="Local processes. By default, one for each core.")
    ] = None,
    scheduler: flags.Scheduler = None,
    timeout: Annotated[float | None, Option(help="Seconds for each variant.")] = None,
    grundy: Annotated[
        bool, Option("--grundy", help="Give Grundy values and periods, in place of the analysis.")
    ] = False,
    search_depths: flags.SearchDepths = None,
    sample: flags.Sample = None,
    seed: flags.Seed = 0,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: Annotated[int, Option(help="For each variant.")] = 1,
    tolerance: flags.Tolerance = TOLERANCE,
    theme: flags.ThemeName = "light",
    as_json: flags.AsJson = False,
) -> None:
    """Analyse every combination of a game's parameters, a row each."""
    grid = _grid(game, assignments or [])
    with connected(scheduler) as client, rg.showing_progress():
        rows = rg.sweep(
            game,
            grid,
            output=outputs or (),
            overwrite=overwrite,
            draw=draw,
            jobs=jobs,
            client=client,
            timeout=timeout,
            grundy=grundy,
            search_depths=flags.read_depths(search_depths),
            sample=sample,
            seed=seed,
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
            tolerance=tolerance,
            plot=plot,
            show=show,
            theme=theme,
        )
    if as_json:
        print_json({"rows": list(map(json_row, rows))})
    elif outputs:
        print(f"{counted(len(rows), 'row')} in {', '.join(map(str, outputs))}.")
    else:
        _print_rows(rows, len(grid))
    if failed := [row for row in rows if row["error"]]:
        first = tame(failed[0]["error"])
        print(
            f"error: {len(failed)} of {len(rows)} variants failed. The first: {first}",
            file=sys.stderr,
        )
        raise Exit(1)


def _grid(game: str, assignments: list[str]) -> dict[str, list[object]]:
    maker = find_class(game)
    known = parameters_of(maker) if maker else {}
    grid: dict[str, list[object]] = {}
    for name, text in split_assignments(assignments):
        grid.setdefault(name, []).extend(alternatives(name, text, type_of(known.get(name))))
    return grid


def _print_rows(rows: list[Row], parameters: int) -> None:
    names, table = list(rows[0])[:parameters], []
    headings = next((list(_cells(row)) for row in rows if not row["error"]), ["states"])
    for row in rows:
        cells = ["failed"] if row["error"] else _cells(row).values()
        table.append((*(parameter_text(row[name]) for name in names), *cells))
    print_table([(*names, *headings), *table])
    for row in filter(lambda row: row["error"], rows):
        print(
            f"{' '.join(f'{name}={parameter_text(row[name])}' for name in names)}: {row['error']}"
        )


def _cells(row: Row) -> dict[str, str]:
    """Return what the terminal shows of a row, by its headings."""
    cells = {"states": f"{row['states']:,}"}
    if "grundy" in row:
        value = row["grundy"] if row["exits"] is None else rg.Loopy(row["exits"])
        cells |= {"value": str(value), "largest": GRUNDY_MEASURES["largest"].text(row)}
        proof = "proved" if row["proved"] else "seen"
        period = f"{row['period']} from {row['period_from']}, {proof}" if row["period"] else "–"
        return cells | {"period": period}
    if row.get("distances") is not None:
        cells |= {"solvable": f"{row['wins']:,}", "shortest": MEASURES["distance"].text(row)}
        return cells | {"hardest": MEASURES["longest_win"].text(row)}
    if "distances" in row:  # of a puzzle with chance
        cells |= {"value": MEASURES["value"].text(row), "solved": MEASURES["win_chance"].text(row)}
        return cells | {"by random play": MEASURES["random_max"].text(row)}
    cells |= {"value": MEASURES["value"].text(row), "winner": row["winner"] or row["outcome"]}
    heading, length = ("MAX wins", "win_chance") if "bounds" in row else ("plies", "distance")
    shares = {"random MAX": "random_max", "MIN": "random_min", "draw": "random_draw"}
    shares["mistakes"] = "mistake_share"
    cells[heading] = MEASURES[length].text(row)
    return cells | {title: f"{row[name] or 0:.1%}" for title, name in shares.items()}

"""`retrograph solve`."""

from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import chosen_side, chosen_state, connected, open_game
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_assumed, print_json, print_table
from retrograph.graphs.game import overrides
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.failures import dispensable
from retrograph.graphs.traits import traits_of
from retrograph.render.limits import MAX_NODES, PAGE_NODES, SUFFIXES
from retrograph.render.style import Bold
from retrograph.solver.export import SUFFIXES as EXPORTS
from retrograph.solver.export import TABLES, check_export
from retrograph.solver.methods import TOLERANCE
from retrograph.solver.position import (
    headline_of,
    labelling_of,
    line_words,
    option_rows,
    options_heading,
)
from retrograph.solver.saved import SUFFIX as SAVED
from retrograph.solver.strategy import strategy_summary
from retrograph.solver.tables.sheets import COLUMNS, chosen
from retrograph.solver.words import census, strategy_size

ENGINES = {"python": "interpreted", "compiled": "compiled"}


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    at: flags.At = None,
    after: flags.After = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    tolerance: flags.Tolerance = TOLERANCE,
    work_dir: flags.WorkDir = None,
    jobs: Annotated[
        int | None, Option(help="With --work-dir, tasks at once. By default, one for each core.")
    ] = None,
    scheduler: flags.Scheduler = None,
    rules: flags.RulesFile = None,
    verify: Annotated[bool, Option("--verify", help="Check every label afresh.")] = False,
    verify_all: Annotated[
        bool, Option("--verify-all", help="Verify, and ask the rules again about every state.")
    ] = False,
    outputs: flags.Outputs = None,
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="Of a table, such as state,value,distance.")
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, help="Put only this many states in a table, chosen at random.")
    ] = None,
    seed: flags.Seed = 0,
    depth: flags.Depth = None,
    best: Annotated[bool, Option("--best", help="Draw only best play.")] = False,
    strategy: Annotated[
        bool, Option("--strategy", help="Draw or tabulate one side's answer to every move.")
    ] = False,
    side: flags.StrategySide = None,
    max_nodes: Annotated[
        int | None,
        Option(help=f"The most states in a picture: {MAX_NODES:,}, or {PAGE_NODES} on a page."),
    ] = None,
    names: flags.Labels = False,
    blank: flags.Blank = False,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    highlight: flags.Highlight = None,
    annotate: flags.Annotate = None,
    bold: Annotated[
        Bold, flags.choice(Bold, "The quickest moves, or all that keep the value.")
    ] = "best",
    grid: flags.Grid = False,
    frames: flags.Frames = None,
    deck: flags.Deck = None,
    kind: flags.Format = "svg",
    as_json: flags.AsJson = False,
) -> None:
    """Solve a game exactly: who wins, how fast, and what each move is worth."""
    look = picture_options(
        blank,
        theme,
        fit,
        direction,
        title,
        hide,
        colours,
        highlight=highlight,
        annotate=annotate,
        bold=bold,
    )
    files = check_outputs(outputs, [game, rules], (*SUFFIXES, *EXPORTS, SAVED), frames, kind, deck)
    pictures = [path for path, suffix in files.items() if suffix in SUFFIXES]
    exports = [path for path, suffix in files.items() if suffix in EXPORTS]
    for path in exports:
        check_export(path, TABLES if strategy or sample or columns is not None else EXPORTS)
    if (sample or columns is not None) and not exports:
        raise rg.InputError("--sample and --columns are for a table. Add -o FILE.csv or .parquet.")
    if sample and strategy:
        raise rg.InputError("A strategy is written whole. Leave out --sample.")
    chosen(dict.fromkeys(COLUMNS, str), columns)  # finds a mistake before solving
    if side and not strategy:
        raise rg.InputError("--side says whose strategy is meant. Add --strategy.")
    if scheduler and work_dir is None:
        raise rg.InputError("--scheduler is for solving from disk. Add --work-dir.")
    opened = open_game(game, assignments, rules)
    is_chosen = at is not None or bool(after)
    # A mistake is best found before solving, but some labels can only be sought afterwards.
    if isinstance(opened, rg.Game) and (at is None or overrides(opened, "parse")):
        state = chosen_state(opened, at, after)
        if (pictures or frames or deck) and not (best or strategy or grid):
            from retrograph.render.figures.view import View  # most solves draw nothing

            only_pages = not (frames or deck) and all(files[path] == ".html" for path in pictures)
            view = View(Rules(opened, symmetry), at=state if is_chosen else None, depth=depth)
            most = MAX_NODES if max_nodes is None else max_nodes
            view.for_page() if only_pages else view.for_picture(most)  # refuses one too large
    checks = {}
    with rg.showing_progress():
        with connected(scheduler) as client:
            solution = rg.solve(
                opened,
                symmetry=symmetry,
                max_states=max_states,
                engine=engine,
                threads=threads,
                tolerance=tolerance,
                work_dir=work_dir,
                jobs=jobs,
                client=client,
            )
        if verify or verify_all:
            with dispensable():
                rg.verify(solution, rules="all" if verify_all else "sample")
                checks["verified"] = True
        for path in (path for path, suffix in files.items() if suffix == SAVED):
            with dispensable():
                solution.save(path)
        listed = solution.sample(sample, seed) if sample else solution
        for path in () if strategy else exports:
            with dispensable():
                rg.export(listed, path, columns=columns)
        state = chosen_state(solution, at, after)
        position, summary = solution[state], solution.summary(state)
        look |= {"depth": depth, "best": best, "names": names, "max_nodes": max_nodes}
        look["grid"] = grid
        if strategy:
            with dispensable():
                player = chosen_side(position.turn, solution.game, side) if side else None
                plan = position.strategy(player)
                summary["strategy"] = strategy_summary(plan)
                for path in exports:
                    with dispensable():
                        rg.export(plan, path, columns=columns)
                save_drawing(lambda: rg.draw(plan, **look), pictures, frames, kind, deck)
        else:
            look["at"] = state if is_chosen else None
            save_drawing(lambda: rg.draw(solution, **look), pictures, frames, kind, deck)
    if as_json:
        print_json(summary | {"engine": solution.engine} | checks)
        return
    _print_position(position)
    print(f"\n{census(labelling_of(solution).rules, summary)}")
    if solution.engine and not traits_of(solution.game).is_data:
        print(f"The rules were {ENGINES[solution.engine]} (engine {solution.engine}).")
    if "strategy" in summary:
        print(strategy_size(summary["strategy"]))
    print_assumed(solution.game)
    if checks:
        print("Verified: every label follows from the moves.")


def _print_position(position: rg.Position) -> None:
    print(headline_of(position))
    if not position.moves:
        print(f"\nThe game is over at {position.label}.")
        return
    print(f"\n{options_heading(position)}")
    print_table(option_rows(position))
    for line in line_words(position):
        print(line)

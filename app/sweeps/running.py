"""`sweep`: handing the variants out, and gathering their rows."""

import os
import queue
import re
import time
import zlib
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any

from retrograph.analysis import checked_depths
from retrograph.cluster.shipping import Recipe, unlike_worker
from retrograph.graphs.compilers.interface import ENGINES, Engine
from retrograph.graphs.errors import (
    InputError,
    RefusedError,
    brief,
    names_flags,
    option,
    require_choice,
    require_count,
)
from retrograph.graphs.game import Game
from retrograph.graphs.kernels.workers import thread_count
from retrograph.graphs.support.failures import deferring_failures, dispensable
from retrograph.graphs.support.memory import available_memory
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.output import (
    PathLike,
    make_folder,
    paths_in,
    spare_inputs,
    write_file,
)
from retrograph.graphs.support.progress import report
from retrograph.graphs.support.types import Fields
from retrograph.loading.games import find_class
from retrograph.loading.parameters import MOST_ALTERNATIVES, check_names, parameter_text
from retrograph.render.plots.canvas import check_plots
from retrograph.render.plots.measures import GRUNDY_MEASURES, MEASURES, Measure, measures_named
from retrograph.render.plots.variants import Variants, plot_measures, plot_winners
from retrograph.render.themes import ThemeName, theme_for
from retrograph.solver.analysis.figures import CHANCE_FIGURES, FIGURES, GRADES, PUZZLE_FIGURES
from retrograph.solver.methods import TOLERANCE, require_tolerance
from retrograph.sweeps.tables import ResultsFile, Row
from retrograph.sweeps.variants import GRUNDY_FIGURES, Outcome, Variant
from retrograph.sweeps.worker import Worker, run_on_cluster

JOB_MEMORY = 400 << 20  # bytes in which a worker can start, and load Numba
Outcomes = Generator[tuple[int, Outcome], None, None]


def sweep(
    game: object,
    grid: Mapping[str, Iterable[object]],
    *,
    output: PathLike | Iterable[PathLike] = (),
    overwrite: bool = False,
    draw: PathLike | None = None,
    jobs: int | None = None,
    client: object = None,
    timeout: float | None = None,
    grundy: bool = False,
    search_depths: Iterable[int] = (),
    sample: int | None = None,
    seed: int = 0,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: Engine = "auto",
    threads: int = 1,
    tolerance: float = TOLERANCE,
    plot: PathLike | Iterable[PathLike] | None = None,
    show: str | Iterable[str] = (),
    theme: ThemeName = "light",
) -> list[Row]:
    """Analyse a game for every combination of its parameters.

    Args:
        game: A built-in's name, `file.py`, a class, or a function that returns a game.
        grid: The values to try for each parameter. There are at most 100,000 combinations.
        output: A file for the rows, or several: .csv, .jsonl or .parquet. A journal is kept
            beside it, so that a second call does only what is missing.
        overwrite: Replace an output that is not as a sweep left it.
        draw: A folder for each variant's diagram.
        jobs: The number of local processes. By default, one for each core, if memory allows.
        client: A `dask.distributed.Client` to run the variants on instead.
        timeout: The seconds that each variant may take.
        grundy: Give each variant's Grundy value, and any period, in place of its analysis.
        search_depths: As for `analyze`.
        sample: As for `analyze`.
        seed: As for `analyze`.
        symmetry: As for `solve`.
        max_states: As for `solve`, for each variant.
        engine: As for `solve`.
        threads: For each variant.
        tolerance: As for `solve`.
        plot: A file to plot in, or several: .svg, .png or .pdf. One or two parameters may vary.
        show: The keys of the figures to plot, or "random" for all three chances of random play.
            By default the plot has who wins, and how fast.
        theme: The plot's colours.

    Returns:
        A dict for each variant, with its parameters, the figures of `analyze`, and `error`. That
        is None unless the variant failed. The last parameter varies fastest.

    Raises:
        InputError: The game has no such parameter, or an output cannot be written.
        RefusedError: The grid is too large.

    Examples:
        >>> [row["winner"] for row in sweep("line", {"squares": range(3, 7)})]
        ['B', 'A', 'B', 'A']
    """
    _check_options(jobs, timeout, max_states, engine, threads)
    if maker := find_class(os.fspath(game) if isinstance(game, os.PathLike) else game):
        check_names(maker, maker.__name__, grid)
    if isinstance(game, Game) and grid:
        raise InputError(
            f"A sweep makes each variant itself, so pass the class, {type(game).__name__}."
        )
    axes, depths = _axes(grid), checked_depths(search_depths, sample)
    plots = check_plots(plot, theme)
    if grundy and depths:
        raise InputError(f"{option('grundy', True)} grades no search. Leave one of them out.")
    known = GRUNDY_MEASURES if grundy else MEASURES
    measures = measures_named(
        show or ("grundy" if grundy and plots else ()), depths, bool(plots), known
    )
    varied = _varied(axes)
    if plots and len(varied) not in (1, 2):
        raise InputError(f"{option('plot')} shows one or two parameters, but {len(varied)} vary.")
    solving: Fields = {
        "symmetry": symmetry,
        "max_states": max_states,
        "engine": engine,
        "threads": threads,
        "tolerance": tolerance,
    }
    require_tolerance(tolerance)
    analysing = None if grundy else {"search_depths": depths, "sample": sample, "seed": seed}
    spare_inputs([*paths_in(output), *plots], game)
    recipe = Recipe.of(game)
    points = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
    shared = solving, analysing, timeout, bool(draw), names_flags(), os.urandom(8), bool(client)
    variants = [Variant(recipe, point, *shared) for point in points]
    tables = [ResultsFile(path, overwrite) for path in paths_in(output)]
    with deferring_failures():
        rows = _gather(variants, tables, make_folder(draw) if draw else None, jobs, client)
        with dispensable():
            if plots:
                _plot(Variants(rows, varied), measures, plots, theme)
    return rows


def _plot(swept: Variants, measures: list[Measure], plots: list[Path], theme: ThemeName) -> None:
    if not measures and "bounds" in swept.rows[0]:  # there are no plies to show
        has_chances = all(row["win_chance"] is not None or row["error"] for row in swept.rows)
        measures = measures_named("win_chance" if has_chances else "value", (), True)
    if measures:
        plot_measures(swept, measures, plots, theme_for(theme, swept.players))
    else:
        plot_winners(swept, plots, theme_for(theme, swept.players))


def _gather(
    variants: list[Variant],
    tables: list[ResultsFile],
    folder: Path | None,
    jobs: int | None,
    client: object,
) -> list[Row]:
    """Run the variants that no journal has, and keep the tables and diagrams up to date."""
    known = {key: outcome for table in tables for key, outcome in table.outcomes.items()}
    rows: dict[int, Row] = {}
    for number, variant in enumerate(variants):
        outcome = known.get(variant.key)
        if outcome and (outcome.error or not folder or _diagram_path(folder, variant).exists()):
            rows[number] = _row(variant, outcome)
    missing = {number: variant for number, variant in enumerate(variants) if number not in rows}

    def write_tables() -> None:
        if rows:
            for table in tables:
                with dispensable():
                    table.write(_alike([rows[number] for number in sorted(rows)]))

    due, is_noted = 0.0, False
    outcomes = (
        _on_cluster(missing, client) if client else _locally(missing, jobs or _default_jobs())
    )
    with closing(outcomes):
        for number, outcome in outcomes:
            if folder and outcome.diagram:
                with dispensable():
                    write_file(_diagram_path(folder, variants[number]), outcome.diagram)
            if outcome.doubt and tables and not is_noted:
                is_noted = True
                note(
                    f"The rules {outcome.doubt}, so a change would go unseen. "
                    "Such rows are worked out again each time."
                )
            if outcome.lasting and not outcome.doubt:
                for table in tables:
                    table.record(variants[number].key, outcome)
            rows[number] = _row(variants[number], outcome)
            report("sweeping", len(rows), len(variants), "variants")
            if (began := time.monotonic()) >= due:
                write_tables()
                due = began + 20 * (time.monotonic() - began)  # rewriting stays a small share
    write_tables()
    return _alike([rows[number] for number in range(len(variants))])


def _alike(rows: list[Row]) -> list[Row]:
    """Give every row the same columns, where only some variants have chance or have failed."""
    columns = max(rows, key=len)
    return [row if len(row) == len(columns) else dict.fromkeys(columns) | row for row in rows]


def _check_options(
    jobs: int | None, timeout: float | None, max_states: int | None, engine: str, threads: int
) -> None:
    """Find a mistake once, and not in every row."""
    require_choice("engine", engine, ENGINES)
    for name, count in ("jobs", jobs), ("max_states", max_states), ("threads", threads):
        if count is not None:
            require_count(option(name), count, 1)
    if timeout is not None and not 0 < timeout < 1e9:
        raise InputError(
            f"{option('timeout')} must be a positive number of seconds, not {timeout}."
        )


def _axes(grid: Mapping[str, Iterable[object]]) -> dict[str, list[Any]]:
    axes = {}
    for name, values in grid.items():
        single = isinstance(values, str) or not isinstance(values, Iterable)
        some = [values] if single else list(islice(values, MOST_ALTERNATIVES + 1))
        axes[name] = [value.item() if hasattr(value, "item") else value for value in some]
        if not some:
            raise InputError(f"{name} has no values: {brief(values)}. Give it at least one.")
    if prod(map(len, axes.values())) > MOST_ALTERNATIVES:
        raise RefusedError(f"The grid has over {MOST_ALTERNATIVES:,} variants. Split it.")
    return axes


def _varied(axes: dict[str, list[Any]]) -> dict[str, list[str]]:
    """Return the parameters that have several values, or else the first, with those as text."""
    names = [name for name, values in axes.items() if len(values) > 1] or [*axes][:1]
    return {name: list(map(parameter_text, axes[name])) for name in names}


def _row(variant: Variant, outcome: Outcome) -> Row:
    columns = list(GRUNDY_FIGURES)
    if variant.analysing is not None:
        columns = [*FIGURES, *(GRADES if variant.analysing["search_depths"] else ())]
        columns += CHANCE_FIGURES if "bounds" in outcome.figures else []
        columns += PUZZLE_FIGURES if "distances" in outcome.figures else []
    row = {
        f"parameter_{name}" if name in (*columns, "error") else name: value
        for name, value in variant.parameters.items()
    }
    row |= {name: outcome.figures.get(name) for name in columns}
    if isinstance(row.get("value"), str):  # "inf": keep the column numeric
        row["value"] = float(row["value"])
    return row | {"error": outcome.error}


def _diagram_path(folder: Path, variant: Variant) -> Path:
    name = "_".join(f"{key}={parameter_text(value)}" for key, value in variant.parameters.items())
    safe = re.sub(r"[^\w=,.+-]", "-", name)[:150]
    if safe != name:  # other names may have become the same
        safe += f"-{zlib.crc32(name.encode()):08x}"
    return folder / f"{safe or 'game'}.svg"


def _default_jobs() -> int:
    return min(thread_count(None), available_memory() // JOB_MEMORY)


def _locally(variants: dict[int, Variant], jobs: int) -> Outcomes:
    jobs = max(min(jobs, len(variants)), 1)
    workers = [Worker(max(available_memory(), 1) // jobs) for _ in range(jobs)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(number: int) -> tuple[int, Outcome]:
        worker = idle.get()
        try:
            return number, worker.run(variants[number])
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(run, number) for number in variants]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        pool.shutdown()
        for worker in workers:
            worker.close()


def _on_cluster(variants: dict[int, Variant], client: Any) -> Outcomes:
    import distributed

    from retrograph.cluster.executor import cancelled

    futures = {
        client.submit(run_on_cluster, variant, pure=False): n for n, variant in variants.items()
    }
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise cancelled()
            try:
                outcome = future.result()
            except Exception as error:  # such as KilledWorker, once Dask has given up retrying
                outcome = Outcome({}, f"The worker died: {type(error).__name__}.", False)
            if outcome.refusal:
                raise unlike_worker(outcome.refusal)
            yield futures[future], outcome
    finally:
        client.cancel(list(futures))

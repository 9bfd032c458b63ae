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

from retrograph.graphs.errors import (
    InputError,
    RefusedError,
    brief,
    names_flags,
    option,
    require_choice,
    require_count,
)
from retrograph.graphs.expansion.expand import ENGINES
from retrograph.graphs.kernels.workers import thread_count
from retrograph.graphs.support.memory import available_memory
from retrograph.graphs.support.output import PathLike, make_folder, write_file
from retrograph.graphs.support.progress import report
from retrograph.loading import find_class
from retrograph.parameters import MOST_ALTERNATIVES, check_names, parameter_text
from retrograph.solver.analysis.figures import FIGURES, GRADES
from retrograph.sweeps.tables import Row, Table
from retrograph.sweeps.variants import Outcome, Recipe, Variant
from retrograph.sweeps.worker import Worker, run_on_cluster

Outcomes = Generator[tuple[int, Outcome], None, None]


def sweep(
    game: Any,
    grid: Mapping[str, Iterable[Any]],
    *,
    output: PathLike | Iterable[PathLike] = (),
    overwrite: bool = False,
    draw: PathLike | None = None,
    jobs: int | None = None,
    client: Any = None,
    timeout: float | None = None,
    search_depths: Iterable[int] = (),
    sample: int | None = None,
    seed: int = 0,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: str = "auto",
    threads: int = 1,
) -> list[Row]:
    """Analyse a game for every combination of its parameters, and return a row for each.

    `game` is a built-in's name, `file.py`, a class, or a function that returns a game. A row has
    the parameters, the figures of `analyze`, and `error`. Rows are in grid order, the last
    parameter varying fastest. Variants run in `jobs` processes, by default one a core, or on a
    Dask `client`. With an `output` (.csv, .jsonl or .parquet), a second call does only what is
    missing. `draw` is a folder for each variant's diagram.

    >>> [row["winner"] for row in sweep("line", {"squares": range(3, 7)})]
    ['B', 'A', 'B', 'A']
    """
    _check_options(jobs, timeout, max_states, engine, threads)
    if maker := find_class(os.fspath(game) if isinstance(game, os.PathLike) else game):
        check_names(maker, maker.__name__, grid)
    solving = {"symmetry": symmetry, "max_states": max_states, "engine": engine, "threads": threads}
    analysing = {"search_depths": list(search_depths), "sample": sample, "seed": seed}
    recipe = Recipe.of(game)
    variants = [
        Variant(recipe, point, solving, analysing, timeout, bool(draw), names_flags())
        for point in _points(grid)
    ]
    paths = [output] if isinstance(output, str | os.PathLike) else list(output or ())
    tables = [Table(path, overwrite) for path in dict.fromkeys(paths)]
    folder = make_folder(draw) if draw else None

    known = {key: outcome for table in tables for key, outcome in table.outcomes.items()}
    rows: dict[int, Row] = {}
    for number, variant in enumerate(variants):
        outcome = known.get(variant.key)
        if outcome and (outcome.error or not folder or _diagram_path(folder, variant).exists()):
            rows[number] = _row(variant, outcome)
    missing = {number: variant for number, variant in enumerate(variants) if number not in rows}

    def write_tables() -> None:
        for table in tables if rows else ():
            table.write([rows[number] for number in sorted(rows)])

    due = 0.0
    outcomes = _on_cluster(missing, client) if client else _locally(missing, thread_count(jobs))
    with closing(outcomes):
        for number, outcome in outcomes:
            if folder and outcome.diagram:
                write_file(_diagram_path(folder, variants[number]), outcome.diagram)
            for table in tables if outcome.lasting else ():
                table.record(variants[number].key, outcome)
            rows[number] = _row(variants[number], outcome)
            report("sweeping", len(rows), len(variants), "variants")
            if (began := time.monotonic()) >= due:
                write_tables()
                due = began + 20 * (time.monotonic() - began)  # rewriting stays a small share
    write_tables()
    return [rows[number] for number in range(len(variants))]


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


def _points(grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    axes = []
    for name, values in grid.items():
        single = isinstance(values, str) or not isinstance(values, Iterable)
        some = [values] if single else list(islice(values, MOST_ALTERNATIVES + 1))
        axes.append([value.item() if hasattr(value, "item") else value for value in some])
        if not some:
            raise InputError(f"{name} has no values: {brief(values)}. Give it at least one.")
    if prod(map(len, axes)) > MOST_ALTERNATIVES:
        raise RefusedError(f"The grid has over {MOST_ALTERNATIVES:,} variants. Split it.")
    return [dict(zip(grid, point, strict=True)) for point in product(*axes)]


def _row(variant: Variant, outcome: Outcome) -> Row:
    columns = (*FIGURES, *(GRADES if variant.analysing["search_depths"] else ()))
    row = {
        f"parameter_{name}" if name in (*columns, "error") else name: value
        for name, value in variant.parameters.items()
    }
    row |= {name: outcome.figures.get(name) for name in columns}
    if isinstance(row["value"], str):  # "inf": keep the column numeric
        row["value"] = float(row["value"])
    return row | {"error": outcome.error}


def _diagram_path(folder: Path, variant: Variant) -> Path:
    name = "_".join(f"{key}={parameter_text(value)}" for key, value in variant.parameters.items())
    safe = re.sub(r"[^\w=,.+-]", "-", name)[:150]
    return folder / f"{safe or 'game'}{f'-{zlib.crc32(name.encode()):08x}' * (safe != name)}.svg"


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
            worker.kill()
        pool.shutdown()
        for worker in workers:
            worker.close()


def _on_cluster(variants: dict[int, Variant], client: Any) -> Outcomes:
    import distributed

    futures = {
        client.submit(run_on_cluster, variant, pure=False): n for n, variant in variants.items()
    }
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # such as KilledWorker, once Dask has given up retrying
                outcome = Outcome({}, f"The worker died: {type(error).__name__}.", False)
            yield futures[future], outcome
    finally:
        client.cancel(list(futures))

"""The tables of a solution, of some positions, of a strategy, and of Grundy values."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from ...graphs.errors import option
from ...graphs.game import CHANCE, Payoff, State
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import thread_count
from ...graphs.rules import Rules
from ...graphs.support.bounded import bounds_of
from ...graphs.support.memory import if_memory_runs_out, require_memory
from ...graphs.support.notes import note_once
from ...graphs.support.progress import report
from ...graphs.support.text import json_number
from ...graphs.support.types import Data
from ...graphs.traits import traits_of
from ..chance.expectations import floats_around
from ..grundy.nimbers import Loopy, outcome_of_value
from ..grundy.table import Table
from ..labels import GraphLabelling, Labelling, confirmed_index, outcome_of, shown
from ..saved.reading import FileLabelling
from .blocks import BLOCK, Block, ListedBlock, blocks_of
from .sheets import Columns, Sheet, Types, chosen

Names = str | Iterable[str] | None
EXPANDED = 1_000_000  # states of a file, up to which it is expanded again for their depths


def solution_sheet(labelling: Labelling, columns: Names = None) -> Sheet:
    types = chosen(_types_of(labelling), columns)
    streams = isinstance(labelling, FileLabelling) and labelling.streams
    if not streams or ("depth" in types and (columns is not None or len(labelling) <= EXPANDED)):
        labelling = labelling.in_memory()
    elif "depth" in types:
        note_once(
            "The depths are left empty, since they need the whole graph in memory. To have them, "
            f"name them in {option('columns')}."
        )
    return _sheet(labelling, types, blocks_of(labelling), len(labelling))


def positions_sheet(
    labelling: Labelling, positions: Sequence[tuple[State, int]], columns: Names = None
) -> Sheet:
    """The positions are pairs of a state and its number."""
    types = chosen(_types_of(labelling), columns)
    if "depth" in types and columns is not None and isinstance(labelling, FileLabelling):
        labelling = labelling.in_memory()
        positions = [(state, confirmed_index(labelling, state)) for state, _ in positions]
    some = (positions[first : first + BLOCK // 4] for first in range(0, len(positions), BLOCK // 4))
    blocks = [
        partial(ListedBlock, labelling, [n for _, n in one], [s for s, _ in one]) for one in some
    ]
    return _sheet(labelling, types, blocks, len(positions))


def strategy_sheet(rows: Sequence[Sequence[Data]], columns: Names = None) -> Sheet:
    types = _types(row[3] for row in rows)
    whole = {name: [row[place] for row in rows] for place, name in enumerate(types)}
    whole["value"] = [_cell(value, types) for value in whole["value"]]
    return Sheet(chosen(types, columns), [lambda: whole], len(rows))


def grundy_sheet(table: Table, columns: Names = None) -> Sheet:
    types: Types = {"state": str, "grundy": int, "exits": str, "outcome": str, "winning_moves": str}
    types, count = chosen(types, columns), len(table.codes)
    spans = (range(count)[first : first + BLOCK] for first in range(0, count, BLOCK))
    batches = [partial(_grundy_columns, table, span, types) for span in spans]
    return Sheet(types, batches, count, _processes(table.graph.rules, None))


def arrays_of(labelling: Labelling) -> dict[str, Array]:
    """Return each state's turn, value and distance, which is −1 where there is none."""
    labelling = labelling.listed()
    kind = np.int64 if _types_of(labelling)["value"] is int else np.float64
    with if_memory_runs_out("The arrays do not fit in memory. Take a sample, or export a table."):
        require_memory(13 * len(labelling))
    kinds = {"turn": np.int8, "value": kind, "distance": np.int32}
    arrays = {name: np.empty(len(labelling), kind) for name, kind in kinds.items()}
    for block in (make() for make in blocks_of(labelling)):
        own = slice(block.indices[0], block.indices[-1] + 1)
        values, distances = zip(*(shown(labelling.rules, one) for one in block.worths), strict=True)
        arrays["turn"][own] = block.turns(...)
        arrays["value"][own] = np.array(values, kind)[block.codes]
        arrays["distance"][own] = np.array([-1 if one is None else one for one in distances])[
            block.codes
        ]
        report("listing", own.stop, len(labelling))
    return arrays


def _sheet(
    labelling: Labelling, types: Types, blocks: Sequence[Callable[[], Block]], rows: int
) -> Sheet:
    batches = [partial(_columns, labelling.rules, make, types) for make in blocks]
    threads = labelling.store.threads if isinstance(labelling, GraphLabelling) else None
    return Sheet(types, batches, rows, _processes(labelling.rules, threads))


def _processes(rules: Rules, threads: int | None) -> int:
    """Another library's game learns its states as it goes, which a fork would keep to itself."""
    return thread_count(threads) if traits_of(rules.game).has_keys else 1


def _columns(rules: Rules, make: Callable[[], Block], types: Types) -> Columns:
    block = make()
    worths = [shown(rules, worth) for worth in block.worths]
    turns = block.turns(...) if "turn" in types or "outcome" in types else None

    def spread(cells: Iterable[Data]) -> list[Data]:
        """Give each state the cell of its worth."""
        return np.fromiter(cells, object)[block.codes].tolist()

    def outcomes() -> list[str]:
        used, places = np.unique(block.codes * np.int64(CHANCE + 1) + turns, return_inverse=True)
        pairs = (divmod(pair, CHANCE + 1) for pair in used.tolist())
        found = np.fromiter((outcome_of(worths[code][0], turn) for code, turn in pairs), object)
        return found[places].tolist()

    def best_moves() -> list[str]:
        return [
            " ".join([rules.move_label(state, move) for move in moves])
            for state, moves in zip(block.states, block.best_moves(), strict=True)
        ]

    makers: dict[str, Callable[[], list[Data]]] = {
        "state": lambda: rules.labels(block.states),
        "turn": lambda: np.asarray(turns).tolist(),
        "depth": block.depths,
        "value": lambda: spread(_cell(value, types) for value, _ in worths),
        "outcome": outcomes,
        "distance": lambda: spread(distance for _, distance in worths),
        "best_moves": best_moves,
        "low": lambda: spread(floats_around(bounds_of(value)[0])[0] for value, _ in worths),
        "high": lambda: spread(floats_around(bounds_of(value)[1])[1] for value, _ in worths),
    }
    return {name: makers[name]() for name in types}


def _grundy_columns(table: Table, nodes: range, types: Types) -> Columns:
    rules, states = table.graph.rules, list(map(table.graph.states.__getitem__, nodes))
    values = list(map(table.__getitem__, nodes))
    outcomes = list(map(outcome_of_value, values))

    def winning_moves(node: int, state: State, outcome: str) -> str:
        steps = table.steps([state], [(node,)]) if outcome == "win" else ()
        return " ".join(rules.move_label(state, step.move) for step in steps if step.wins)

    lazy = {
        "state": map(rules.label, states),
        "grundy": (None if isinstance(one, Loopy) else one for one in values),
        "exits": (
            " ".join(map(str, sorted(one.exits))) if isinstance(one, Loopy) else None
            for one in values
        ),
        "outcome": iter(outcomes),
        "winning_moves": map(winning_moves, nodes, states, outcomes),
    }
    return {name: list(lazy[name]) for name in types}


def _types_of(labelling: Labelling) -> Types:
    if labelling.stakes is None:
        return _types(labelling.values())
    return _types([0.5]) | {"low": float, "high": float}


def _types(values: Iterable[Payoff | None]) -> Types:
    types: Types = {"state": str, "turn": int, "depth": int, "value": _value_type(values)}
    return types | {"outcome": str, "distance": int, "best_moves": str}


def _value_type(values: Iterable[Payoff | None]) -> type:
    """Return int, float, or for whole numbers that either would change, str."""
    numbers = [json_number(value) for value in values if value is not None]
    whole = [number for number in numbers if isinstance(number, int)]
    if len(whole) == len(numbers) and all(abs(number) < 2**63 for number in whole):
        return int
    return float if all(abs(number) <= 2**53 for number in whole) else str


def _cell(value: Payoff | None, types: Types) -> Data:
    """A whole number among floats stays whole, as a CSV file shows it."""
    if value is None:
        return None
    number, kind = json_number(value), types["value"]
    return number if isinstance(number, int) and kind is float else kind(number)

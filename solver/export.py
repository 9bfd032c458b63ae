"""A solution or Grundy values as a table of states, or as a solved graph for other programs."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx

from ..graphs.errors import RefusedError, import_extra
from ..graphs.game import Payoff, State
from ..graphs.graph import GameGraph, store_of
from ..graphs.support.memory import if_memory_runs_out, require_memory
from ..graphs.support.output import PathLike, atomic_path, check_output
from ..graphs.support.parts import steady_text
from ..graphs.support.progress import report
from ..graphs.support.text import json_number, spreadsheet_text
from ..graphs.support.types import Data, Fields
from ..graphs.traits import traits_of
from .chance.expectations import Expectations
from .distances import Distances
from .grundy.nimbers import Loopy, outcome_of_value
from .grundy.table import Table
from .labels import GraphLabelling, Labelling, outcome_of, shown
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas

TABLES, GRAPHS = (".csv", ".parquet"), (".graphml", ".json")
SUFFIXES = (*TABLES, *GRAPHS)
MOST_MOVES = 2_000_000  # in a graph file, which is built in memory
GROWTH = {".json": 1_100, ".graphml": 3_400}  # bytes of that for each state and each move
ROW_GROUP = 100_000  # rows of Parquet that are in memory at once
USERS_TEXT = "state", "best_moves", "winning_moves"  # the columns that hold it
MAY_BE_MISSING = "distance", "grundy"  # and are still whole numbers
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
SURROGATES = re.compile("[\ud800-\udfff]")  # which UTF-8 cannot hold


class Sheet(NamedTuple):
    """A table. A cell that is None is empty."""

    types: dict[str, type]  # of its columns
    rows: Iterable[Sequence[Data]]


def check_export(path: PathLike, suffixes: Sequence[str] = SUFFIXES) -> str:
    """Return the path's suffix, or raise `InputError` if a solution could not be written there."""
    suffix = check_output(path, suffixes)
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet")
    return suffix


def write_export(labelling: Labelling, path: PathLike) -> None:
    if check_export(path) in TABLES:
        write_sheet(solution_sheet(labelling), path)
    else:
        _require_room(*labelling.tally[:2], path)
        write_graph(labelling.in_memory().graph(), path)


def write_sheet(sheet: Sheet, path: PathLike) -> None:
    suffix = check_export(path, TABLES)
    with atomic_path(path) as draft:
        (_write_csv if suffix == ".csv" else _write_parquet)(sheet, draft)


def write_graph(graph: GameGraph, path: PathLike) -> None:
    _require_room(len(graph), len(store_of(graph).targets), path)
    with atomic_path(path) as draft:
        (_write_json if check_export(path) == ".json" else _write_graphml)(graph, draft)


def data_frame(sheet: Sheet) -> "pandas.DataFrame":
    frame = import_extra("pandas", "pandas").DataFrame(_columns(list(sheet.rows), sheet.types))
    return frame.astype({name: "Int64" for name in MAY_BE_MISSING if name in sheet.types})


def solution_sheet(labelling: Labelling) -> Sheet:
    solved = labelling.in_memory()
    if isinstance(solved.worths, Distances):
        return Sheet(_types(solved.worths.values), _rows(solved))
    return Sheet(_types([0.5]) | {"low": float, "high": float}, _rows(solved))


def strategy_sheet(graph: nx.DiGraph, strategy: Strategy) -> Sheet:
    """Return a row for each state at which the player moves, with their one move."""
    rules, rows = strategy.rules, []
    for node, depth in nx.single_source_shortest_path_length(graph, graph.graph["start"]).items():
        data, state = graph.nodes[node], strategy.state_of(node)
        if data["turn"] == strategy.player:
            worth = data.get("value"), data.get("outcome"), data.get("distance")  # a proof has none
            for edge in graph[node].values():
                move = rules.move_label(state, edge["moves"][0])
                rows.append((rules.label(state), data["turn"], depth, *worth, move))
    return Sheet(_types([row[3] for row in rows]), rows)


def grundy_sheet(table: Table) -> Sheet:
    types = {"state": str, "grundy": int, "exits": str, "outcome": str, "winning_moves": str}
    return Sheet(types, _grundy_rows(table))


def _require_room(states: int, moves: int, path: PathLike) -> None:
    remedy = "Write .csv, .parquet or .rgs."
    if moves > MOST_MOVES:
        raise RefusedError(f"A graph file holds {MOST_MOVES:,} moves at most. {remedy}")
    with if_memory_runs_out(f"There is too little memory to build the graph file. {remedy}"):
        require_memory((states + moves) * GROWTH[check_export(path)])


def _rows(solved: GraphLabelling) -> Iterator[Sequence[Data]]:
    store, rules, worths = solved.store, solved.rules, solved.worths
    for index, state in enumerate(store.states):
        report("listing", index, len(store))
        (value, distance), turn = shown(rules, solved.worth(index)), store.turn(index)
        best = [move for move, target in store.moves(index) if solved.is_best(index, target)]
        names = " ".join(rules.move_label(state, move) for move in best)
        outcome = outcome_of(value, turn)
        facts = turn, store.depth(index), value, outcome, distance
        bounds = (
            worths.bounds[2 * index : 2 * index + 2] if isinstance(worths, Expectations) else ()
        )
        yield rules.label(state), *facts, names, *bounds


def _grundy_rows(table: Table) -> Iterator[Sequence[Data]]:
    rules = table.graph.rules
    for node, state in enumerate(table.graph.states):
        report("listing", node, len(table.codes))
        value = table[node]
        outcome = outcome_of_value(value)
        steps = table.steps([state], [(node,)]) if outcome == "win" else ()
        names = " ".join(rules.move_label(state, step.move) for step in steps if step.wins)
        if isinstance(value, Loopy):
            yield rules.label(state), None, " ".join(map(str, sorted(value.exits))), outcome, names
        else:
            yield rules.label(state), value, None, outcome, names


def _types(values: Sequence[Payoff | None]) -> dict[str, type]:
    types: dict[str, type] = {"state": str, "turn": int, "depth": int, "value": _value_type(values)}
    return types | {"outcome": str, "distance": int, "best_moves": str}


def _value_type(values: Sequence[Payoff | None]) -> type:
    """Return int, float, or for whole numbers that either would change, str."""
    numbers = [json_number(value) for value in values if value is not None]
    whole = [number for number in numbers if isinstance(number, int)]
    if len(whole) == len(numbers) and all(abs(number) < 2**63 for number in whole):
        return int
    return float if all(abs(number) <= 2**53 for number in whole) else str


def _columns(rows: Sequence[Sequence[Data]], types: dict[str, type]) -> dict[str, list[Data]]:
    columns = {name: [row[place] for row in rows] for place, name in enumerate(types)}
    if "value" in columns:
        kind = types["value"]
        columns["value"] = [v if v is None else kind(json_number(v)) for v in columns["value"]]
    for name in columns.keys() & USERS_TEXT:
        columns[name] = [SURROGATES.sub("\ufffd", text) for text in columns[name]]
    return columns


def _write_csv(sheet: Sheet, path: Path) -> None:
    forms: Fields = {"value": json_number} | dict.fromkeys(USERS_TEXT, spreadsheet_text)
    changes = [(place, forms[name]) for place, name in enumerate(sheet.types) if name in forms]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(sheet.types)
        for cells in map(list, sheet.rows):
            for place, form in changes:
                cells[place] = None if cells[place] is None else form(cells[place])
            table.writerow(cells)


def _write_parquet(sheet: Sheet, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema((name, kinds[kind]) for name, kind in sheet.types.items())
    rows = iter(sheet.rows)
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, ROW_GROUP)):
            writer.write_table(pyarrow.table(_columns(group, sheet.types), schema))


def _write_json(source: GameGraph, path: Path) -> None:
    data = nx.node_link_data(_as_text(source), edges="edges")
    path.write_text(json.dumps(data, allow_nan=False), encoding="utf-8")


def _write_graphml(source: GameGraph, path: Path) -> None:
    graph = _as_text(source)
    for data in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        for key, value in data.items():
            if isinstance(value, list):
                data[key] = json.dumps(value)
            elif key in ("value", "result", "endless") and isinstance(value, str):
                data[key] = float(value)
    nx.write_graphml_xml(graph, path, named_key_ids=False)


def _as_text(source: GameGraph) -> nx.DiGraph:
    """Return the graph with labels for states and moves, and only what JSON and XML can hold."""
    rules = store_of(source).rules
    has_ids = traits_of(rules.game).has_ids
    names: dict[State, str] = {}
    graph: nx.DiGraph = nx.DiGraph()
    for state, data in source.nodes.items():
        name = NOT_XML.sub("\ufffd", steady_text(state) if has_ids else rules.label(state))
        while name in graph:  # two states with one label
            name += f" #{len(graph) + 1}"
        names[state] = name
        graph.add_nodes_from([(name, _simple(data, "id"))])
    for state, child, data in source.edges(data=True):
        moves = [
            steady_text(move) if has_ids else rules.move_label(state, move)
            for move in data["moves"]
        ]
        edge = _simple(data, "source", "target") | {"moves": moves}
        graph.add_edges_from([(names[state], names[child], edge)])
    graph.graph.update(_simple(source.graph), start=names[source.graph["start"]])
    graph.graph["players"] = list(rules.names)
    return graph


def _simple(data: Fields, *reserved: str) -> Fields:
    def simple(key: str, value: Data) -> Data:
        if key in ("value", "result", "endless"):
            return json_number(value)
        plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        return value if plain else NOT_XML.sub("\ufffd", str(value))

    return {
        str(key): simple(key, value)
        for key, value in data.items()
        if value is not None and key not in reserved
    }

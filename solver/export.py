"""A solution as a table of states, or as a solved graph for other programs."""

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx

from ..graphs.errors import RefusedError, import_extra
from ..graphs.game import Payoff, State
from ..graphs.support.memory import if_memory_runs_out, require_memory
from ..graphs.support.output import PathLike, atomic_path, check_output
from ..graphs.support.parts import steady_text
from ..graphs.support.progress import report
from ..graphs.support.text import json_number, spreadsheet_text
from ..graphs.support.types import Data, Fields
from ..graphs.traits import traits_of
from .chance.expectations import Expectations
from .distances import Distances
from .labels import GraphLabelling, Labelling, Outcome, outcome_of
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas

TABLES, GRAPHS = (".csv", ".parquet"), (".graphml", ".json")
SUFFIXES = (*TABLES, *GRAPHS)
MOST_MOVES = 2_000_000  # in a graph file, which is built in memory
GROWTH = {".json": 1_100, ".graphml": 3_400}  # bytes of that for each state and each move
ROW_GROUP = 100_000  # rows of Parquet that are in memory at once
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
SURROGATES = re.compile("[\ud800-\udfff]")  # which UTF-8 cannot hold


Types = dict[str, type]  # of a table's columns


class Row(NamedTuple):
    """A state in a table."""

    state: str
    turn: int
    depth: int
    value: Payoff | None
    outcome: Outcome | None
    distance: int | None
    best_moves: str
    low: float | None = None  # these two are only for a game with chance
    high: float | None = None


def check_export(path: PathLike, suffixes: Sequence[str] = SUFFIXES) -> str:
    """Return the path's suffix, or raise `InputError` if a solution could not be written there."""
    suffix = check_output(path, suffixes)
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet")
    return suffix


def write_export(labelling: Labelling, path: PathLike) -> None:
    suffix = check_export(path)
    if suffix in GRAPHS and labelling.tally.moves > MOST_MOVES:
        raise RefusedError(
            f"A graph file holds {MOST_MOVES:,} moves at most. Write .csv, .parquet or .rgs."
        )
    if suffix in GRAPHS:
        _require_room(labelling.tally.states + labelling.tally.moves, suffix)
    solved = labelling.in_memory()
    with atomic_path(path) as draft:
        if suffix in TABLES:
            _write_table(_rows(solved), _types_of(solved), suffix, draft)
        else:
            (_write_json if suffix == ".json" else _write_graphml)(solved, draft)


def write_strategy(graph: nx.DiGraph, strategy: Strategy, path: PathLike) -> None:
    """Write a row for each state at which the player moves, with their one move."""
    suffix, rules = check_export(path, TABLES), strategy.rules
    depths = nx.single_source_shortest_path_length(graph, graph.graph["start"])
    rows = []
    for node, depth in depths.items():
        data, state = graph.nodes[node], strategy.state_of(node)
        if data["turn"] == strategy.player:
            worth = data.get("value"), data.get("outcome"), data.get("distance")  # a proof has none
            for edge in graph[node].values():
                move = rules.move_label(state, edge["moves"][0])
                rows.append(Row(rules.label(state), data["turn"], depth, *worth, move))
    with atomic_path(path) as draft:
        _write_table(iter(rows), _types([row.value for row in rows]), suffix, draft)


def _write_table(rows: Iterator[Row], types: Types, suffix: str, path: Path) -> None:
    if suffix == ".csv":
        _write_csv(rows, types, path)
    else:
        _write_parquet(rows, types, path)


def _require_room(items: int, suffix: str) -> None:
    remedy = "Write .csv, .parquet or .rgs."
    with if_memory_runs_out(f"There is too little memory to build the graph file. {remedy}"):
        require_memory(items * GROWTH[suffix])


def data_frame(labelling: Labelling) -> "pandas.DataFrame":
    pandas, solved = import_extra("pandas", "pandas"), labelling.in_memory()
    frame = pandas.DataFrame(_columns(list(_rows(solved)), _types_of(solved)))
    return frame.astype({"distance": "Int64"})  # which can be missing, and still whole


def _rows(solved: GraphLabelling) -> Iterator[Row]:
    store, rules, worths = solved.store, solved.rules, solved.worths
    for index, state in enumerate(store.states):
        report("listing", index, len(store))
        (value, distance), turn = solved.worth(index), store.turn(index)
        best = [move for move, target in store.moves(index) if solved.is_best(index, target)]
        names = " ".join(rules.move_label(state, move) for move in best)
        outcome = outcome_of(value, turn)
        facts = turn, store.depth(index), value, outcome, distance
        bounds = (
            worths.bounds[2 * index : 2 * index + 2] if isinstance(worths, Expectations) else ()
        )
        yield Row(rules.label(state), *facts, names, *bounds)


def _types_of(solved: GraphLabelling) -> Types:
    if isinstance(solved.worths, Distances):
        return _types(solved.worths.values)
    return _types([0.5]) | {"low": float, "high": float}


def _types(values: Sequence[Payoff | None]) -> Types:
    kinds = str, int, int, _value_type(values), str, int, str
    return dict(zip(Row._fields, kinds, strict=False))


def _value_type(values: Sequence[Payoff | None]) -> type:
    """Return int, float, or for whole numbers that either would change, str."""
    numbers = [json_number(value) for value in values if value is not None]
    whole = [number for number in numbers if isinstance(number, int)]
    if len(whole) == len(numbers) and all(abs(number) < 2**63 for number in whole):
        return int
    return float if all(abs(number) <= 2**53 for number in whole) else str


def _columns(rows: Sequence[Row], types: Types) -> dict[str, list[Data]]:
    columns: Fields = dict(zip(types, map(list, zip(*rows, strict=True)), strict=False))
    columns["value"] = [
        v if v is None else types["value"](json_number(v)) for v in columns["value"]
    ]
    for name in "state", "best_moves":
        columns[name] = [SURROGATES.sub("\ufffd", text) for text in columns[name]]
    return columns


def _write_csv(rows: Iterator[Row], types: Types, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(types)
        for state, turn, depth, value, outcome, distance, best_moves, *bounds in rows:
            facts = turn, depth, None if value is None else json_number(value), outcome, distance
            cells = [spreadsheet_text(state), *facts, spreadsheet_text(best_moves), *bounds]
            table.writerow(cells[: len(types)])


def _write_parquet(rows: Iterator[Row], types: Types, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema((name, kinds[kind]) for name, kind in types.items())
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, ROW_GROUP)):
            writer.write_table(pyarrow.table(_columns(group, types), schema))


def _write_json(solved: GraphLabelling, path: Path) -> None:
    data = nx.node_link_data(_as_text(solved), edges="edges")
    path.write_text(json.dumps(data, allow_nan=False), encoding="utf-8")


def _write_graphml(solved: GraphLabelling, path: Path) -> None:
    graph = _as_text(solved)
    for data in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        for key, value in data.items():
            if isinstance(value, list):
                data[key] = json.dumps(value)
            elif key in ("value", "result", "endless") and isinstance(value, str):
                data[key] = float(value)
    nx.write_graphml_xml(graph, path, named_key_ids=False)


def _as_text(solved: GraphLabelling) -> nx.DiGraph:
    """Return the graph with labels for states and moves, and only what JSON and XML can hold."""
    source, rules = solved.graph(), solved.rules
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
    graph.graph["players"] = list(rules.players)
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

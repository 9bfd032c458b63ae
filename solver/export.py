"""The kinds of file for other programs, and writing a solved graph as one."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

import networkx as nx

from ..graphs.errors import RefusedError, import_extra
from ..graphs.game import State
from ..graphs.graph import GameGraph, store_of
from ..graphs.support.memory import if_memory_runs_out, require_memory
from ..graphs.support.output import PathLike, atomic_path, check_output
from ..graphs.support.parts import steady_text
from ..graphs.support.text import json_number
from ..graphs.support.types import Data, Fields
from ..graphs.traits import traits_of

TABLES, GRAPHS = (".csv", ".parquet"), (".graphml", ".json")
SUFFIXES = (*TABLES, *GRAPHS)
MOST_MOVES = 2_000_000  # in a graph file, which is built in memory
GROWTH = {".json": 1_100, ".graphml": 3_400}  # bytes of that for each state and each move
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def check_export(path: PathLike, suffixes: Sequence[str] = SUFFIXES) -> str:
    """Return the path's suffix, or raise `InputError` if a solution could not be written there."""
    suffix = check_output(path, suffixes)
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet")
    return suffix


def write_graph(graph: GameGraph, path: PathLike) -> None:
    require_room(len(graph), len(store_of(graph).targets), path)
    with atomic_path(path) as draft:
        (_write_json if check_export(path) == ".json" else _write_graphml)(graph, draft)


def require_room(states: int, moves: int, path: PathLike) -> None:
    remedy = "Write .csv, .parquet or .rgs."
    if moves > MOST_MOVES:
        raise RefusedError(f"A graph file holds {MOST_MOVES:,} moves at most. {remedy}")
    with if_memory_runs_out(f"There is too little memory to build the graph file. {remedy}"):
        require_memory((states + moves) * GROWTH[check_export(path)])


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

"""A solution as a table of states, or as a labelled graph for other programs."""

import csv
import json
import re
from pathlib import Path
from typing import Any

import networkx as nx

from ..graphs.errors import InputError, RefusedError, brief
from ..graphs.game import State
from ..graphs.support.output import PathLike, atomic_path, check_output
from ..graphs.support.progress import report
from ..graphs.support.text import json_number, spreadsheet_text
from .labels import outcome_of
from .solution import Solution

SUFFIXES = (".csv", ".graphml", ".json")
MOST_MOVES = 2_000_000  # in a graph file, which is built in memory
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def export(solution: Solution, path: PathLike) -> None:
    """Write a solution to .csv, a state a row, or to .graphml or .json, as a labelled graph.

    States and moves are written as their labels. `load_game` reads the graphs back.
    """
    if not isinstance(solution, Solution):
        raise InputError(f"export takes a solution, not {brief(solution)}. Solve the game first.")
    suffix = check_output(path, SUFFIXES)
    if suffix != ".csv" and solution._tally.moves > MOST_MOVES:
        raise RefusedError(f"A graph file holds {MOST_MOVES:,} moves at most. Write .csv or .rgs.")
    with atomic_path(path) as draft:
        {".csv": _write_table, ".graphml": _write_graphml, ".json": _write_json}[suffix](
            solution, draft
        )


def _write_table(solution: Solution, path: Path) -> None:
    solved, rules = solution._solved, solution._rules
    store = solved.store
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["state", "turn", "depth", "value", "outcome", "distance", "best_moves"])
        for index, state in enumerate(store.states):
            (value, distance), turn = solved.labels[index], store.turn(index)
            best = [move for move, target in store.moves(index) if solved.is_best(index, target)]
            name = spreadsheet_text(rules.label(state))
            names = spreadsheet_text(" ".join(rules.move_label(state, move) for move in best))
            label = json_number(value), outcome_of(value, turn), distance
            table.writerow([name, turn, store.depth(index), *label, names])
            report("writing", index, len(store))


def _write_json(solution: Solution, path: Path) -> None:
    data = nx.node_link_data(_as_text(solution), edges="edges")
    path.write_text(json.dumps(data, allow_nan=False), encoding="utf-8")


def _write_graphml(solution: Solution, path: Path) -> None:
    graph = _as_text(solution)
    for data in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        for key, value in data.items():
            if isinstance(value, list):
                data[key] = json.dumps(value)
            elif key in ("value", "result", "endless") and isinstance(value, str):
                data[key] = float(value)
    nx.write_graphml_xml(graph, path, named_key_ids=False)


def _as_text(solution: Solution) -> nx.DiGraph:
    """Return the graph with labels for states and moves, and only what JSON and XML can hold."""
    source, rules = solution.graph, solution._rules
    names: dict[State, str] = {}
    graph: nx.DiGraph = nx.DiGraph()
    for state, data in source.nodes.items():
        name = NOT_XML.sub("\ufffd", rules.label(state))
        while name in graph:  # two states with one label
            name += f" #{len(graph) + 1}"
        names[state] = name
        graph.add_nodes_from([(name, _simple(data, "id"))])
    for state, child, data in source.edges(data=True):
        moves = [rules.move_label(state, move) for move in data["moves"]]
        edge = _simple(data, "source", "target") | {"moves": moves}
        graph.add_edges_from([(names[state], names[child], edge)])
    graph.graph.update(_simple(source.graph), start=names[source.graph["start"]])
    graph.graph["players"] = list(rules.players)
    return graph


def _simple(data: dict[str, Any], *reserved: str) -> dict[str, Any]:
    def simple(key: str, value: Any) -> Any:
        if key in ("value", "result", "endless"):
            return json_number(value)
        plain = isinstance(value, int) or (isinstance(value, float) and value - value == 0)
        return value if plain else NOT_XML.sub("\ufffd", str(value))

    return {
        str(key): simple(key, value)
        for key, value in data.items()
        if value is not None and key not in reserved
    }

"""Solving constraint problems by brute force, to check that two have the same solutions."""

from collections.abc import Hashable
from typing import Any

import networkx as nx

from ..errors import RefusedError, VerificationError
from .problems import MOST_COMBINATIONS, Constraint, Domains


def count_solutions(domains: Domains, constraints: list[Constraint], binary: nx.DiGraph) -> int:
    """Return how many solutions a problem has, once those of its binary form prove the same."""
    before, after = _solve_problem(domains, constraints), _solve_binary(binary)
    projected = {tuple(solution[name] for name in domains) for solution in after}
    if len(after) != len(before) or projected != {tuple(row.values()) for row in before}:
        raise VerificationError("The two problems have different solutions. Please report this.")
    return len(before)


def _solve_problem(domains: Domains, constraints: list[Constraint]) -> list[dict[Hashable, Any]]:
    """Return every solution, by trying each variable's values in turn."""
    partial: list[dict[Hashable, Any]] = [{}]
    assigned = set()
    for name, domain in domains.items():
        _require_enumerable(len(partial) * len(domain))
        assigned.add(name)
        due = [c for c in constraints if name in c.names and assigned.issuperset(c.names)]
        extended = ({**given, name: value} for given in partial for value in domain)
        partial = [row for row in extended if all(c.holds(*map(row.get, c.names)) for c in due)]
    return partial


def _solve_binary(graph: nx.DiGraph) -> list[dict[Hashable, Any]]:
    """Return every solution of a binary problem, from its `domain`s and `allowed` pairs alone."""
    partial: list[dict[Hashable, Any]] = [{}]
    assigned = set()
    links = graph.to_undirected(as_view=True)
    for part in nx.connected_components(links):
        # Each variable follows a neighbour, whose value leaves it few candidates.
        for name in nx.dfs_preorder_nodes(links, next(node for node in graph if node in part)):
            supports = {
                other: _supports(graph, other, name) for other in links[name] if other in assigned
            }
            assigned.add(name)
            extended: list[dict[Hashable, Any]] = []
            for given in partial:
                options = sorted(
                    (table.get(given[o], set()) for o, table in supports.items()), key=len
                )
                values = set.intersection(*options) if options else graph.nodes[name]["domain"]
                extended += [{**given, name: value} for value in values]
                _require_enumerable(len(extended))
            partial = extended
    return partial


def _supports(graph: nx.DiGraph, known: Hashable, wanted: Hashable) -> dict[Any, set[Any]]:
    """Return, for each value of one variable, the values that it allows its neighbour."""
    if graph.has_edge(known, wanted):
        pairs = graph.edges[known, wanted]["allowed"]
    else:
        pairs = {pair[::-1] for pair in graph.edges[wanted, known]["allowed"]}
    table: dict[Any, set[Any]] = {}
    for given, allowed in pairs:
        table.setdefault(given, set()).add(allowed)
    return table


def _require_enumerable(count: int) -> None:
    if count > MOST_COMBINATIONS:
        raise RefusedError(
            f"Enumerating the solutions takes over {MOST_COMBINATIONS:,} combinations at once. "
            "Narrow the domains."
        )

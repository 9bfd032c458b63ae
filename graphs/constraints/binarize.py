"""Turning constraints on any number of variables into binary ones."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Literal, TypeAlias, get_args

import networkx as nx

from ..errors import RefusedError, brief, require_choice
from .enumeration import count_solutions
from .problems import LARGEST_DOMAIN, MOST_COMBINATIONS, Constraint, Given, read_problem

Method: TypeAlias = Literal["pairs", "hidden"]

KIND = "binary constraints"  # what the graph says it is


def binarize(
    domains: Mapping[Any, Iterable[Any]],
    constraints: Given | Iterable[Given],
    method: Method = "pairs",
    *,
    check: bool = False,
) -> nx.DiGraph:
    """Return an equivalent problem whose constraints are all binary.

    Args:
        domains: Each variable's values.
        constraints: Texts such as "A + B = C", or `(names, predicate)` pairs.
        method: For a constraint on n > 2 variables, "pairs" adds n − 2 variables whose values are
            pairs, and "hidden" adds one whose values are the satisfying tuples.
        check: Solve both problems by enumeration, and see that their solutions correspond one to
            one. Their number is then the graph's attribute `solutions`.

    Returns:
        A graph whose nodes carry `domain` and `hidden`. An edge (u, v) carries `allowed`, the set
        of (value of u, value of v), and `words`.

    Raises:
        InputError: A constraint cannot be read, or names a variable that has no domain.
        RefusedError: A domain or a constraint is too large.

    Examples:
        >>> graph = binarize({name: range(4) for name in "ABC"}, ["A + B = C"])
        >>> [words for _, _, words in graph.edges(data="words")]
        ['A is the first of AB', 'B is the second of AB', 'A + B = C, with (A, B) from AB']
    """
    require_choice("method", method, get_args(Method))
    values, given = read_problem(domains, constraints)
    whole_domains = dict(values)
    for (name, *others), holds, _ in given:
        if not others:
            values[name] = list(filter(holds, values[name]))
    for constraint in given:
        _require_small(constraint, [len(values[name]) for name in constraint.names], method)
    graph: nx.DiGraph = nx.DiGraph(kind=KIND)
    for name, domain in values.items():
        graph.add_node(name, domain=domain, hidden=False)
    for constraint in given:
        if len(constraint.names) == 2:
            _constrain(graph, constraint.names, _satisfying(graph, constraint), constraint.words)
        elif len(constraint.names) > 2:
            (_add_pairs if method == "pairs" else _add_hidden)(graph, constraint)
    if check:
        graph.graph["solutions"] = count_solutions(whole_domains, given, graph)
    return graph


def is_constraint_graph(graph: nx.Graph) -> bool:
    """Return whether a graph says that it is one, or else has all that `binarize` gives one."""
    if graph.graph.get("kind") == KIND:
        return True
    if not graph or not all("domain" in data for data in graph.nodes.values()):
        return False
    return all("allowed" in data for *_, data in graph.edges(data=True))


def _require_small(constraint: Constraint, sizes: list[int], method: str) -> None:
    paired = prod(size or 1 for size in sizes[:-1]) if method == "pairs" else 0
    if paired > LARGEST_DOMAIN or prod(sizes) > MOST_COMBINATIONS:
        raise RefusedError(
            f"{brief(constraint.words)} is too large: a new variable has at most "
            f"{LARGEST_DOMAIN:,} values, and a constraint {MOST_COMBINATIONS:,} combinations. "
            "Narrow the domains, or split the constraint."
        )


def _satisfying(graph: nx.DiGraph, constraint: Constraint) -> list[tuple[Any, ...]]:
    rows = product(*(graph.nodes[name]["domain"] for name in constraint.names))
    return [row for row in rows if constraint.holds(*row)]


def _add_pairs(graph: nx.DiGraph, constraint: Constraint) -> None:
    left, *middle, last = constraint.names
    rows = {value: (value,) for value in graph.nodes[left]["domain"]}  # each value, flattened
    for right in middle:
        pairs = product(rows, graph.nodes[right]["domain"])
        rows = {(first, second): (*rows[first], second) for first, second in pairs}
        left = _add_tuples(graph, (left, right), list(rows))
    candidates = product(rows, graph.nodes[last]["domain"])
    allowed = [(pair, value) for pair, value in candidates if constraint.holds(*rows[pair], value)]
    inside = ", ".join(map(str, constraint.names[:-1]))
    _constrain(graph, (left, last), allowed, f"{constraint.words}, with ({inside}) from {left}")


def _add_hidden(graph: nx.DiGraph, constraint: Constraint) -> None:
    rows = _satisfying(graph, constraint)
    if len(rows) > LARGEST_DOMAIN:
        raise RefusedError(
            f"{brief(constraint.words)} holds for over {LARGEST_DOMAIN:,} tuples. "
            "Narrow the domains."
        )
    graph.nodes[_add_tuples(graph, constraint.names, rows)]["words"] = constraint.words


def _add_tuples(graph: nx.DiGraph, parts: Sequence[Hashable], rows: list[Any]) -> str:
    """Add a variable whose values are tuples, tie each part to its place, and return its name."""
    texts = list(map(str, parts))
    name = ("" if all(text.isupper() for text in texts) else "_").join(texts)
    while name in graph:
        name += "'"
    graph.add_node(name, domain=rows, hidden=True)
    ordinals = ["first", "second", "third", "fourth", "fifth", "sixth"]
    for place, part in enumerate(parts):
        which = f"the {ordinals[place]}" if place < len(ordinals) else f"item {place + 1}"
        allowed = [(row[place], row) for row in rows]
        _constrain(graph, (part, name), allowed, f"{part} is {which} of {name}")
    return name


def _constrain(graph: nx.DiGraph, ends: Sequence[Hashable], pairs: list[Any], words: str) -> None:
    first, second = ends
    if graph.has_edge(second, first):
        first, second, pairs = second, first, [pair[::-1] for pair in pairs]
    allowed = set(pairs)
    if earlier := graph.get_edge_data(first, second):
        allowed, words = allowed & earlier["allowed"], f"{earlier['words']} and {words}"
    graph.add_edge(first, second, allowed=allowed, words=words)

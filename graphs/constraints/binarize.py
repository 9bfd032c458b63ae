"""Turning constraints on any number of variables into binary ones."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

import networkx as nx

from ..errors import InputError, RefusedError, brief, require_choice
from .expressions import parse_constraint

LARGEST_DOMAIN = 100_000  # values of a variable, old or new
MOST_COMBINATIONS = 2_000_000  # of values, tried for one constraint or one step of an enumeration

Domains = dict[Hashable, list[Any]]


class Constraint(NamedTuple):
    names: Sequence[Hashable]
    holds: Callable[..., Any]
    words: str


def binarize(
    domains: Mapping[Any, Iterable[Any]], constraints: Any, method: str = "pairs"
) -> nx.DiGraph:
    """Return an equivalent problem whose constraints are all binary.

    A constraint is a text or a `(names, predicate)` pair. For one on n > 2 variables, "pairs"
    adds n − 2 variables whose values are pairs, and "hidden" adds one whose values are the
    satisfying tuples. Nodes carry `domain` and `hidden`. An edge (u, v) carries `allowed`, the
    set of (value of u, value of v), and `words`.

    >>> graph = binarize({name: range(4) for name in "ABC"}, ["A + B = C"])
    >>> [words for _, _, words in graph.edges(data="words")]
    ['A is the first of AB', 'B is the second of AB', 'A + B = C, with (A, B) from AB']
    """
    require_choice("method", method, ("pairs", "hidden"))
    values, given = read_problem(domains, constraints)
    for (name, *others), holds, _ in given:
        if not others:
            values[name] = list(filter(holds, values[name]))
    for constraint in given:
        _require_small(constraint, [len(values[name]) for name in constraint.names], method)
    graph: nx.DiGraph = nx.DiGraph()
    for name, domain in values.items():
        graph.add_node(name, domain=domain, hidden=False)
    for constraint in given:
        if len(constraint.names) == 2:
            _constrain(graph, constraint.names, _satisfying(graph, constraint), constraint.words)
        elif len(constraint.names) > 2:
            (_add_pairs if method == "pairs" else _add_hidden)(graph, constraint)
    return graph


def read_problem(
    domains: Mapping[Any, Iterable[Any]], constraints: Any
) -> tuple[Domains, list[Constraint]]:
    """Return a problem's domains as lists and its constraints as predicates, both checked."""
    values: Domains = {}
    for name, domain in domains.items():
        try:
            some = list(islice(domain, LARGEST_DOMAIN + 1))
            values[name] = list(dict.fromkeys(some))
        except TypeError:
            raise InputError(f"The domain of {name} must list hashable values.") from None
        if len(some) > LARGEST_DOMAIN:
            raise RefusedError(f"{name} has over {LARGEST_DOMAIN:,} values. Narrow its domain.")
    items = [constraints] if isinstance(constraints, str) else list(constraints)
    if len(items) == 2 and callable(items[1]):
        items = [tuple(items)]
    return values, [_read_constraint(item, values) for item in items]


def _read_constraint(item: Any, values: Domains) -> Constraint:
    if isinstance(item, str):
        constraint = Constraint(*parse_constraint(item), " ".join(item.split()))
    elif isinstance(item, tuple | list) and len(item) == 2 and callable(item[1]):
        names = [item[0]] if isinstance(item[0], str) and item[0] in values else list(item[0])
        distinct, title = list(dict.fromkeys(names)), getattr(item[1], "__name__", "")
        places = [distinct.index(name) for name in names]
        words = f"{title if title.isidentifier() else 'holds'}({', '.join(map(str, names))})"
        constraint = Constraint(distinct, lambda *row: item[1](*(row[i] for i in places)), words)
    else:
        raise InputError(f"{brief(item)} is no constraint. Give a text or (names, predicate).")
    if not constraint.names:
        raise InputError(f"{brief(constraint.words)} has no variable. Leave it out.")
    for name in constraint.names:
        if name not in values:
            raise InputError(
                f"{name} in {brief(constraint.words)} has no domain. Give it one, such as "
                f"{name}=0..3."
            )
    return constraint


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


def solve_problem(domains: Domains, constraints: list[Constraint]) -> list[dict[Hashable, Any]]:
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


def solve_binary(graph: nx.DiGraph) -> list[dict[Hashable, Any]]:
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
    forward, table = graph.has_edge(known, wanted), dict[Any, set[Any]]()
    for pair in graph.edges[(known, wanted) if forward else (wanted, known)]["allowed"]:
        table.setdefault(pair[not forward], set()).add(pair[forward])
    return table


def _require_enumerable(count: int) -> None:
    if count > MOST_COMBINATIONS:
        raise RefusedError(
            f"Enumerating the solutions takes over {MOST_COMBINATIONS:,} combinations at once. "
            "Narrow the domains."
        )

"""A graph in bands, where every node, label and passing edge has a slot of its own.

Graphviz orders and spaces the slots. Left to route the edges too, it runs them through labels.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import graphviz
import networkx as nx

from ...graphs.support.types import Fields
from ..formats.canvas import inches
from ..geometry import Size, turned
from ..style import Direction

APART, NODES_APART = 5, 12  # points between two slots, and between two nodes
LOOP = 20  # how far an edge from a node to itself stands out
PORTS_APART, CORNER = 10, 9
CROWDED = 1500  # slots, past which Graphviz is told to hurry


class Link(NamedTuple):
    source: int
    target: int
    label: Size | None = None


@dataclass(eq=False)
class Slot:
    band: int  # nodes are in the even ones, and labels in the odd
    breadth: float = 1
    depth: float = 0
    across: float = 0


def ranks_of(count: int, links: Sequence[Link]) -> list[int]:
    """Return ranks that every link changes. Within a cycle, earlier nodes rank first."""
    graph: nx.DiGraph = nx.DiGraph([link[:2] for link in links])
    part_of = {n: i for i, part in enumerate(nx.strongly_connected_components(graph)) for n in part}
    onward: nx.DiGraph = nx.empty_graph(count, nx.DiGraph)
    for source, target, _ in links:
        if part_of[source] != part_of[target] or source < target:
            onward.add_edge(source, target)
        elif source != target:
            onward.add_edge(target, source)
    ranks = [0] * count
    for rank, nodes in enumerate(nx.topological_generations(onward)):
        for node in nodes:
            ranks[node] = rank
    for node in range(1, count):  # a further root goes just above what it leads to
        if onward.succ[node] and not onward.pred[node]:
            ranks[node] = min(ranks[child] for child in onward.succ[node]) - 1
    return ranks


def wrapped(ranks: Sequence[int], widest: int) -> list[int]:
    """Return ranks with at most so many nodes, dealing those of a wider one into several."""
    members = defaultdict(list)
    for node, rank in enumerate(ranks):
        members[rank].append(node)
    narrow, first = list(ranks), 0
    for _, nodes in sorted(members.items()):
        rows = math.ceil(len(nodes) / widest)
        for place, node in enumerate(nodes):
            narrow[node] = first + place % rows
        first += rows
    return narrow


class Layers:
    """The slots of a graph. Until `place` is called, its measures are the least they can be."""

    def __init__(
        self,
        sizes: Sequence[Size],
        links: Sequence[Link],
        ranks: Sequence[int],
        direction: Direction,
        rounds: Collection[int] = (),
        tight: bool = False,
    ) -> None:
        """The nodes among the `rounds` are ellipses, and the others boxes."""
        self.links, self.direction, self.rounds, self.tight = links, direction, rounds, tight
        self.sizes = [turned(size, direction) for size in sizes]
        self.nodes = [Slot(2 * rank, *size) for rank, size in zip(ranks, self.sizes, strict=True)]
        self.bands: dict[int, list[Slot]] = defaultdict(list)
        for slot in self.nodes:
            slot.breadth += 2 if tight else NODES_APART - APART
            self.bands[slot.band].append(slot)
        self.labels = [self._label(link) for link in links]
        self.chains = [self._chain(*pair) for pair in zip(links, self.labels, strict=True)]
        self.bands = dict(sorted(self.bands.items()))
        self.depths = {n: max(slot.depth for slot in band) for n, band in self.bands.items()}
        self.spans: dict[int, tuple[float, float]] = {
            n: (APART, sum(slot.breadth + APART for slot in band)) for n, band in self.bands.items()
        }
        self.runs = dict.fromkeys(self.bands, 0.0)  # the farthest that an edge runs across to each
        self.leaving = Counter(slot.band for chain in self.chains for slot in chain[:-1])
        self.ports: dict[tuple[int, Slot], float] = {}  # where each link meets its nodes

    @property
    def count(self) -> int:
        return sum(map(len, self.bands.values()))

    def source(self) -> str:
        """Return DOT whose layout `place` takes."""
        names = {slot: str(number) for number, slot in enumerate(self._slots())}
        hurry = {"nslimit": "1", "mclimit": "0.2"} if len(names) > CROWDED else {}
        graph = graphviz.Digraph(graph_attr={"nodesep": inches(APART), "splines": "none", **hurry})
        graph.node_attr.update(shape="box", fixedsize="true", label="", height="0.02")
        for slot, name in names.items():
            graph.node(name, width=inches(slot.breadth))
        nodes = set(self.nodes)
        for chain in self.chains:
            for upper, lower in pairwise(chain):
                passing = upper not in nodes and lower not in nodes  # long edges run straight
                graph.edge(names[upper], names[lower], weight="4" if passing else "1")
        # Unseen edges hold each part that hangs from nothing in its band.
        above = {lower for chain in self.chains for lower in chain[1:]}
        levels = {band: level for level, band in enumerate(self.bands, 1)}
        for slot in self.nodes:
            if slot not in above:
                graph.edge("top", names[slot], minlen=str(levels[slot.band]), weight="0")
        return graph.source

    def place(self, layout: Fields) -> None:
        for slot, box in zip(self._slots(), layout["objects"], strict=False):
            slot.across = float(box["pos"].split(",")[0])
        for number, band in self.bands.items():
            low = min(slot.across - slot.breadth / 2 for slot in band)
            self.spans[number] = low, max(slot.across + slot.breadth / 2 for slot in band)
        self._add_ports()
        for link, chain in enumerate(self.chains):
            for upper, lower in pairwise(chain):
                run = abs(self.across(link, upper) - self.across(link, lower))
                self.runs[lower.band] = max(self.runs[lower.band], run)

    def across(self, link: int, slot: Slot) -> float:
        return self.ports.get((link, slot), slot.across)

    def rim(self, link: int, node: int) -> float:
        """Return how far along from a node's centre a link meets it."""
        slot, (breadth, depth) = self.nodes[node], self.sizes[node]
        aside = (self.across(link, slot) - slot.across) / (breadth / 2)
        return depth / 2 * (math.sqrt(1 - aside**2) if node in self.rounds else 1)

    def _slots(self) -> list[Slot]:
        return [slot for band in self.bands.values() for slot in band]

    def _label(self, link: Link) -> Slot | None:
        breadth, depth = turned(link.label or (0, 0), self.direction)
        source, target = self.nodes[link.source], self.nodes[link.target]
        if source is target:
            source.breadth += 2 * (LOOP + breadth)
            source.depth = max(source.depth, depth)
        if source is target or not link.label:
            return None
        step = 1 if source.band < target.band else -1
        ends = source.band + step, target.band - step
        band = min(ends, key=lambda end: len(self.bands.get(end, ())))
        self.bands[band].append(Slot(band, breadth, depth))
        return self.bands[band][-1]

    def _chain(self, link: Link, label: Slot | None) -> list[Slot]:
        """Return a link's slots from the top down, adding one in each band that it passes."""
        upper, lower = sorted((self.nodes[end] for end in link[:2]), key=lambda slot: slot.band)
        chain = [upper]
        for band in range(upper.band + 1, lower.band):
            if label and label.band == band:
                chain.append(label)
            elif band in self.bands:
                chain.append(Slot(band))
                self.bands[band].append(chain[-1])
        return chain if upper is lower else [*chain, lower]

    def _add_ports(self) -> None:
        """Have each edge meet a node as straight as it can, and apart from the others."""
        numbers = {slot: node for node, slot in enumerate(self.nodes)}
        sides = defaultdict(list)
        for link, chain in enumerate(self.chains):
            for end, beside in (chain[:2], chain[:-3:-1]) if len(chain) > 1 else ():
                wish = (beside.across + end.across) / 2 if beside in numbers else beside.across
                sides[end, beside.band].append((wish, link))
        for (slot, _), wishes in sides.items():
            node = numbers[slot]
            breadth = self.sizes[node][0]
            reach = breadth / 4 if node in self.rounds else max(breadth / 2 - CORNER, 0)
            wishes.sort()
            places = _spread([wish for wish, _ in wishes], slot.across - reach, slot.across + reach)
            for (_, link), place in zip(wishes, places, strict=True):
                self.ports[link, slot] = place


def _spread(wishes: list[float], low: float, high: float) -> list[float]:
    """Return places between two limits, in order and apart, and near to those wished for."""
    step = min(PORTS_APART, (high - low) / max(len(wishes) - 1, 1))

    def pushed(wishes: list[float], low: float, high: float) -> list[float]:
        places = [low - step]
        for done, wish in enumerate(wishes, 1):
            places.append(min(max(wish, places[-1] + step), high - (len(wishes) - done) * step))
        return places[1:]

    back = pushed([-wish for wish in reversed(wishes)], -high, -low)
    return [(a - b) / 2 for a, b in zip(pushed(wishes, low, high), reversed(back), strict=True)]

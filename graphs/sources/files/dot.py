"""A game as a digraph in Graphviz's DOT language, read by Graphviz's own parser."""

import ctypes
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pygraphviz

from ...errors import InputError, RefusedError
from ...game import Game
from .builder import UNDIRECTED, Builder

DEEPEST = 100  # subgraphs within subgraphs
BRACES = re.compile(r'"(?:[^"\\]|\\.)*+"|([{}])', re.DOTALL)


def read(text: str) -> Game:
    graph, builder = _parsed(text), Builder()
    if not graph.is_directed():
        raise InputError(UNDIRECTED)
    graph.encoding = "utf-8"  # whatever its charset says, the text is decoded by now
    builder.settings(dict(graph.graph_attr))
    node_keys, edge_keys = list(graph.node_attr), list(graph.edge_attr)
    for node in graph.nodes_iter():
        given = {key: node.attr[key] for key in node_keys}
        builder.state(str(node), {key: value for key, value in given.items() if value != r"\N"})
    for edge in sorted(graph.edges_iter(), key=_place_in_file):
        builder.move(str(edge[0]), str(edge[1]), {key: edge.attr[key] for key in edge_keys})
    return builder.game()


def _place_in_file(edge: pygraphviz.Edge) -> int:
    """Graphviz lists a node's edges by their heads, but the order of moves decides the cuts.

    This is cgraph's AGSEQ, which pygraphviz does not wrap: 28 bits of an object's first word.
    """
    return ctypes.c_uint32.from_address(int(edge.handle)).value >> 4


def _parsed(text: str) -> pygraphviz.AGraph:
    depth = 0
    for match in BRACES.finditer(text):
        depth += {"{": 1, "}": -1, None: 0}[match[1]]
        if depth > DEEPEST:
            raise RefusedError(f"Subgraphs nest over {DEEPEST} deep. Flatten them.")
    with tempfile.TemporaryFile() as source, _standard_error() as complaints:
        source.write(text.encode())
        source.seek(0)
        graph = pygraphviz.AGraph()
        try:
            graph.read(source)
        except pygraphviz.DotError:
            complaints.seek(0)
            said = re.search("syntax error.*", complaints.read().decode(errors="replace"))
            raise InputError(
                f"This is not DOT: {said[0][:120] if said else 'it has no graph'}. "
                "It should look like digraph { a -> b }."
            ) from None
    return graph


@contextmanager
def _standard_error() -> Iterator[IO[bytes]]:
    """Catch what Graphviz's C code prints, which is the only place that it names the line."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as caught:
        os.dup2(caught.fileno(), 2)
        try:
            yield caught
        finally:
            os.dup2(original, 2)
            os.close(original)

"""A game as GraphML. NetworkX's reader is not used: it drops nested graphs and defaults."""

from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...errors import InputError, brief
from ...game import Game
from ...support.text import TRUTH, read_number
from .builder import UNDIRECTED, Builder


def read(text: str) -> Game:
    if "<!ENTITY" in text:
        raise InputError("The file declares entities, which GraphML does not need. Remove them.")
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"This is not XML: {error}. Check that the file is whole.") from None
    graphs, builder = root.findall("{*}graph"), Builder()
    if len(graphs) != 1:
        raise InputError(f"A GraphML game has one graph, but this has {len(graphs)}.")
    keys = {key.get("id"): key for key in root.findall("{*}key")}
    builder.settings(_attributes(graphs[0], "graph", keys))
    for node in root.findall(".//{*}node"):
        if node.find("{*}graph") is None:  # one that holds a graph only groups others
            builder.state(_required(node, "id"), _attributes(node, "node", keys))
    for graph in root.findall(".//{*}graph"):
        directed = str(graph.get("edgedefault") != "undirected")
        for edge in graph.findall("{*}edge"):
            if not TRUTH.get(edge.get("directed", directed).lower()):
                raise InputError(UNDIRECTED)
            ends = _required(edge, "source"), _required(edge, "target")
            builder.move(*ends, _attributes(edge, "edge", keys))
    return builder.game()


def _required(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise InputError(f"The element with {brief(element.attrib)} needs its {name}.")
    return value


def _attributes(element: Element, kind: str, keys: dict[Any, Element]) -> dict[str, Any]:
    texts = {
        name: default
        for name, key in keys.items()
        if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
    }
    texts |= {data.get("key"): data.text or "" for data in element.findall("{*}data")}
    found: dict[str, Any] = {}
    for name, text in texts.items():
        key = keys.get(name, Element("key"))
        title = key.get("attr.name", str(name))
        value: Any = None
        if key.get("attr.type") == "boolean":
            value = TRUTH.get(text.strip().lower())
        elif key.get("attr.type", "string") != "string" and title != "start":
            value = read_number(text)
        found[title] = text.strip() if value is None else value
    if kind == "edge" and (label := element.findtext(".//{*}EdgeLabel")):  # as yEd writes it
        found.setdefault("label", label)
    return found

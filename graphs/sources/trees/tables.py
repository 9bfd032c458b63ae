"""A table of each node's children: `{"A": ["B", "C"], "B": 3, …}`, or the same as lines."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import InputError, brief
from ...support.types import Data, Fields
from ..digraphs.builder import Builder
from ..digraphs.diagram import Diagram
from ..vocabulary import listed, number_in, plain_key
from .calls import Named
from .model import Sketch
from .records import CONTAINERS, fields, is_record
from .syntax import Lines
from .unknown import leaf_in, named_leaf

ROOT_KEYS = "root", "start", "initial"


@dataclass
class ChildTable:
    entries: Fields  # each node's children, value or record
    root: str

    def items(self) -> Fields:
        """Return each node as an item of a tree."""
        return {name: _item(name, entry) for name, entry in self.entries.items()}

    def has_payoffs(self) -> bool:
        """Where the nodes themselves are numbers, a number in a list is one of them."""
        if not all(isinstance(entry, list | tuple) for entry in self.entries.values()):
            return True
        children = [child for entry in self.entries.values() for child in entry]
        if any(isinstance(child, CONTAINERS) for child in children):
            return True
        is_numbered = None not in map(number_in, self.entries)
        return not is_numbered and not all(map(_is_word, children))

    def diagram(self) -> Diagram:
        """Return it as a digraph, which may have cycles."""
        builder, has_payoffs = Builder(), self.has_payoffs()
        builder.state(self.root, {})
        for name, entry in self.entries.items():
            if not isinstance(entry, CONTAINERS):
                builder.state(name, {"result": entry})
                continue
            builder.state(name, {})
            pairs = entry.items() if isinstance(entry, dict) else ((None, one) for one in entry)
            for move, child in pairs:
                if isinstance(child, CONTAINERS):
                    raise InputError(f"Play can loop, so list only names under {brief(name)}.")
                builder.move(name, str(child), move)
                if has_payoffs and str(child) not in self.entries and not _is_word(child):
                    builder.state(str(child), {"result": child})
        return builder.finished()


def table_in(data: object) -> ChildTable | None:
    """Return the table that some data is, or None if it is nested."""
    if isinstance(data, list | tuple) and not isinstance(data, Lines):
        parts = _parts(list(data)) if len(data) == 2 else []
        return _joined(parts, []) if parts else _flat_records(data)
    if not isinstance(data, dict | Lines):
        return None
    pairs = [(str(name), item) for name, item in (data.items() if isinstance(data, dict) else data)]
    roots = [str(item) for name, item in pairs if _names_root(name, item)]
    rest = [(name, item) for name, item in pairs if not _names_root(name, item)]
    if parts := _parts([item for _, item in rest]):
        return _joined(parts, roots)
    if isinstance(data, Lines) or (not is_record(data) and _refers(dict(rest))):
        return _joined(rest, roots)
    return None if is_record(data) else _numbered(pairs)


def _numbered(pairs: list[tuple[str, Data]]) -> ChildTable | None:
    """Where nodes are numbers, a list of them could also be a list of payoffs."""
    entries, lists = dict(pairs), [item for _, item in pairs if isinstance(item, CONTAINERS)]
    if any(len(_children(item)) < len(item) or isinstance(item, dict) for item in lists):
        return None
    mentions = {str(child) for item in lists for child in item}
    if mentions.isdisjoint(entries):
        return None
    is_linked = len(pairs) > 1 and len(entries.keys() - mentions) <= 1
    has_values = len(lists) < len(pairs)
    if not all(lists) or (is_linked and has_values and mentions <= entries.keys()):
        return _joined(pairs, [])
    if is_linked:
        raise InputError(
            "The keys could be the states of a graph, or moves with payoffs under them. For a "
            "graph, give each dead end an empty list. For a tree, name the moves with words."
        )
    return None


def _names_root(name: str, item: object) -> bool:
    return plain_key(name) in ROOT_KEYS and _is_word(item)


def _is_word(item: object) -> bool:
    return isinstance(item, str) and named_leaf(item)[1] is None


def _children(item: object) -> list[Data]:
    """Return those of an item's children that could be names."""
    if isinstance(item, dict) and is_record(item):
        item = next(iter(fields(item, "children")), fields(item, "side"))
    if isinstance(item, Named):
        return []
    some = item.values() if isinstance(item, dict) else item if isinstance(item, CONTAINERS) else ()
    return [child for child in some if isinstance(child, str | int)]


def _refers(entries: Fields) -> bool:
    """Return whether some entry lists another by name."""
    for item in entries.values():
        children = _children(item)
        if children and isinstance(item, list | tuple) and all(map(_is_word, children[:2])):
            is_flat = not any(isinstance(child, CONTAINERS) for child in item)
            if is_flat and _is_word(item[0]):
                return True
        is_node = isinstance(item, dict) and is_record(item)
        if any(str(child) in entries and (is_node or _is_word(child)) for child in children):
            return True
    return False


def _parts(items: list[Data]) -> list[tuple[str, Data]]:
    """Return the entries of a table inside a wrapper, or of one with its values apart."""
    if not 0 < len(items) <= 2 or not all(isinstance(item, dict) for item in items):
        return []
    if any(map(is_record, items)):
        return []
    first, *others = ({str(name): entry for name, entry in item.items()} for item in items)
    if not others:
        return list(first.items()) if _refers(first) else []
    for links, values in (first, others[0]), (others[0], first):
        mentions = {str(child) for entry in links.values() for child in _children(entry)}
        is_linked = all(isinstance(entry, CONTAINERS) for entry in links.values())
        are_numbers = values and None not in map(leaf_in, values.values())
        is_named = any(map(_is_word, mentions)) or mentions & links.keys()
        if is_linked and are_numbers and is_named and mentions & values.keys():
            return [*links.items(), *values.items()]
    return []


def _flat_records(data: Data) -> ChildTable | None:
    """Records side by side, which name their children or their parent."""
    if not data or not all(isinstance(item, dict) and fields(item, "name") for item in data):
        return None
    names = [str(item.get("id", fields(item, "name")[0])) for item in data]
    parents = [item.get("parent", item.get("parent_id")) for item in data]
    listing = (item for item in data if fields(item, "children"))
    mentions = {str(child) for item in listing for child in _children(item)}
    if mentions.isdisjoint(names) and all(parent is None for parent in parents):
        return None
    children: dict[str, list[str]] = {name: [] for name in names}
    for name, parent in zip(names, parents, strict=True):
        if parent not in (None, ""):
            if str(parent) not in children:
                raise InputError(f"The parent {brief(parent)} is not a node. Check its spelling.")
            children[str(parent)].append(name)
    records = [
        ({"children": children[name]} if not _children(item) else {})
        | {key: value for key, value in item.items() if key not in ("parent", "parent_id")}
        for name, item in zip(names, data, strict=True)
    ]
    return _joined(zip(names, records, strict=True), [])


def _joined(pairs: Iterable[tuple[str, Data]], roots: list[str]) -> ChildTable:
    """A name may come twice: with more children, or with children and an estimate."""
    entries: Fields = {}
    estimates, further = {}, dict[str, list[Data]]()
    for name, item in pairs:
        earlier = entries.setdefault(name, item)
        kinds = {isinstance(one, list | tuple) for one in (earlier, item)}
        if earlier is item or (kinds == {False} and earlier == item):
            continue
        if kinds == {True}:
            further.setdefault(name, []).extend(item)
        elif len(kinds) == 2 and name not in estimates and dict not in (type(earlier), type(item)):
            entries[name], estimates[name] = sorted((earlier, item), key=_is_value)
        else:
            raise InputError(f"{brief(name)} is given twice. Keep one.")
    for name, more in further.items():
        entries[name] = [*entries[name], *more]
        if len(words := list(filter(_is_word, entries[name]))) > len(set(words)):
            raise InputError(f"{brief(name)} is given the same child twice. Keep one.")
    mentions = {name for entry in entries.values() for name in _mentions(entry)}
    tops = [name for name in entries if name not in mentions and name not in roots]
    root = (roots or [name for name in tops if not _is_value(entries[name])] or [*entries, ""])[0]
    if root not in entries:
        raise InputError(f"The root {brief(root)} has no children. Add a line such as A: [B, C].")
    for name, estimate in estimates.items():
        entries[name] = {"children": entries[name], "estimate": estimate}
    table = ChildTable(entries, root)
    if (strays := [name for name in tops if name != root]) and table.has_payoffs():
        raise InputError(
            f"No node has {listed(strays)} as a child, and the root is {brief(root)}. "
            "Check the spelling."
        )
    return table


def _is_value(item: object) -> bool:
    return not isinstance(item, CONTAINERS)


def _mentions(entry: Data) -> list[str]:
    """Return the names in an entry, however deep."""
    found, seen = list[str](), set[int]()
    pending = [] if _is_value(entry) else [entry]
    for item in pending:
        found += map(str, _children(item))
        some = item.values() if isinstance(item, dict) else item
        inner = [one for one in some if isinstance(one, CONTAINERS) and id(one) not in seen]
        seen |= set(map(id, inner))
        pending += inner
    return found


def _item(name: str, entry: object) -> Data:
    if _is_word(entry):  # an only child
        return Sketch([entry], name=name)
    return Named(name, entry)

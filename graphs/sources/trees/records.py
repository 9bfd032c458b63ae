"""Nodes as records: `{"name": "B", "children": [{"value": 3}, …]}`."""

from collections.abc import Mapping

from ...errors import brief
from ...game import CHANCE, MAX, MIN, Payoff
from ...support.types import Data
from ..vocabulary import (
    CHANCE_KEYS,
    ESTIMATE_KEYS,
    IS_MAX_KEYS,
    PAYOFF_KEYS,
    TURN_KEYS,
    is_like_odds,
    listed,
    mover_in,
    number_in,
    odds_in,
    plain_key,
    refuse_unread,
)
from .model import FaultError, Sketch
from .unknown import Unknown, leaf_in, named_leaf

ROLES = {
    "children": ("children", "childs", "childnodes", "kids", "branches", "subtrees", "successors"),
    "side": ("left", "middle", "right"),
    "name": ("name", "label", "title", "id", "node", "key"),
    "value": ("result", *PAYOFF_KEYS, "val", "reward", *ESTIMATE_KEYS),
    "turn": ("turn", *TURN_KEYS, "nodetype"),
    "is max": IS_MAX_KEYS,
    "move": ("move", "action"),
    "odds": (*CHANCE_KEYS, "p"),
}
ROLE_OF = {key: role for role, keys in ROLES.items() for key in keys}
NO_MOVERS = "leaf", "terminal", "none"
CONTAINERS = list, tuple, dict


def fields(record: Mapping[object, object], role: str) -> list[Data]:
    """Return the values that a record has in a role, the most telling first."""
    given = {plain_key(key): value for key, value in record.items()}
    keys = [
        *ROLES[role],
        *(plain_key(key) for key in _strays(record) if role_of(record, key) == role),
    ]
    return [given[key] for key in keys if given.get(key) not in (None, "")]


def role_of(record: Mapping[object, object], key: object) -> str | None:
    """A key of any name has the children, if it lists records and its own dict has a name."""
    if role := ROLE_OF.get(plain_key(key)):
        return role
    if is_like_odds(key) or plain_key(key) == "weights":
        return "odds"
    some = record[key]
    if not (isinstance(some, list | tuple) and some and _has_role(record, "name", "turn")):
        return None
    return "children" if all(_has_role(one, "name", "value", "turn") for one in some) else None


def _has_role(item: object, *roles: str) -> bool:
    return isinstance(item, dict) and any(ROLE_OF.get(plain_key(key)) in roles for key in item)


def _strays(record: Mapping[object, object]) -> list[Data]:
    return [key for key in record if plain_key(key) not in ROLE_OF]


def is_record(item: Mapping[object, object], among_records: bool = False) -> bool:
    """Return whether a dict describes a node. Otherwise its keys are moves."""
    roles = {key: role_of(item, key) for key in item}
    if not {"children", "name", "value"} & set(roles.values()):
        return among_records and set(roles.values()) == {"side"}
    if any(isinstance(name, str) and number_in(name) is None for name in fields(item, "name")):
        return True
    if any(isinstance(value, CONTAINERS) for value in fields(item, "value")):
        return among_records
    has_branches = any(isinstance(item[key], CONTAINERS) for key in roles if roles[key] is None)
    if "children" in roles.values() and all(
        isinstance(some, CONTAINERS) for some in fields(item, "children")
    ):
        return among_records or not has_branches or bool(fields(item, "value"))
    numbers = [item[key] for key, role in roles.items() if role not in ("value", "odds")]
    is_alone = len(fields(item, "value")) <= 1 and all(number_in(one) is None for one in numbers)
    return among_records or ("value" in roles.values() and is_alone and not has_branches)


class Records:
    """Reads records, and gathers what is worth a note."""

    def __init__(self) -> None:
        self.unread: dict[Data, None] = {}
        self.remarks: dict[str, None] = {}

    def sketch(self, record: Mapping[object, object]) -> Sketch:
        sketch = Sketch(is_record=True, turn=self._turn(record), value=_value(record))
        unread = [key for key in record if role_of(record, key) is None and record[key] != []]
        self.unread |= dict.fromkeys(unread)
        lists = fields(record, "children")
        if sides := fields(record, "side"):
            lists.append(sides)
        if len(lists := [some for some in lists if some != []]) > 1:
            raise FaultError("The node at {} has two lists of children. Keep one.")
        if lists and isinstance(lists[0], dict):
            sketch.moves, sketch.children = list(lists[0]), list(lists[0].values())
        elif lists:
            sketch.children = lists[0] if isinstance(lists[0], list | tuple) else lists
        names = [" ".join(str(name).split()) for name in fields(record, "name")]
        has_label = any(plain_key(key) in ROLES["name"][:3] for key in record)  # an id is no payoff
        if not sketch.children and sketch.value is None and has_label:
            self._payoff_from(names, sketch)
        sketch.name = next(filter(None, names), None)
        sketch.move = next((one for one in fields(record, "move") if one.__hash__), None)
        _take_odds(record, sketch)
        unread += [key for key in record if sketch.children and plain_key(key) == "reward"]
        refuse_unread((key for key in unread if record[key]), "on a node")
        keys = {plain_key(key) for key in record}
        if sketch.children and sketch.value is not None and keys.isdisjoint(ESTIMATE_KEYS):
            self.remarks["An inner node's value is only an estimate, for a depth limit."] = None
        return sketch

    def notes(self) -> list[str]:
        unread = (
            f"Not read: {listed(list(self.unread))}. A node has name, children, value and turn."
        )
        return [*self.remarks, unread] if self.unread else [*self.remarks]

    def _payoff_from(self, names: list[str], sketch: Sketch) -> None:
        for place, text in enumerate(names):
            name, number = named_leaf(text)
            if number is not None:
                names[place], sketch.value = name, number
                self.remarks["A leaf with no value takes its label as its payoff."] = None
                return

    def _turn(self, record: Mapping[object, object]) -> int | None:
        turns: set[int | None] = set()
        for key, value in record.items():
            role = ROLE_OF.get(plain_key(key))
            if role == "is max" and value in (True, False):
                turns.add(MAX if value else MIN)
            elif role == "turn" and mover_in(value) is not None:
                turns.add(mover_in(value))
            elif plain_key(key) in ("chance", "ischance") and value is True:
                turns.add(CHANCE)
            elif plain_key(key) == "turn" and type(value) is int and value in (MAX, MIN, CHANCE):
                turns.add(value)
            elif role in ("turn", "is max") and str(value).lower() not in NO_MOVERS:
                self.remarks[f"Not read: {key!r}, since it is not MAX or MIN."] = None
        if len(turns) > 1:
            raise FaultError("The node at {} is both MAX's and MIN's. Keep one.")
        return turns.pop() if turns else None


def _take_odds(record: Mapping[object, object], sketch: Sketch) -> None:
    """One number is for the move to this node. A list, or a dict by move, is for its children."""
    for given in (one for one in fields(record, "odds") if not isinstance(one, bool)):
        if not isinstance(given, CONTAINERS):
            sketch.odds = _weight(given)
            continue
        if isinstance(given, dict):
            names = sketch.moves or [
                next(iter(fields(one, "move") + fields(one, "name")), None)
                for one in sketch.children
                if isinstance(one, dict)
            ]
            is_whole = len(names) == len(given) and all(name in given for name in names)
            given = [given[name] for name in names] if is_whole else []
        if len(given) != len(sketch.children) or sketch.odds_below:
            raise FaultError("The odds at {} do not match its children. Give one for each.")
        sketch.odds_below = list(map(_weight, given))


def _weight(given: object) -> Data:
    """What is no number is kept as text, to be named in an error."""
    return str(given) if (odds := odds_in(given)) is None else odds


def _value(record: Mapping[object, object]) -> Payoff | Unknown | None:
    """An estimate yields to a payoff at a leaf, and the other way round at an inner node."""
    given = {
        key: value
        for key, value in record.items()
        if ROLE_OF.get(plain_key(key)) == "value" and value not in (None, "")
    }
    is_inner = any(fields(record, "children") + fields(record, "side"))
    fitting = {key: given[key] for key in given if (plain_key(key) in ESTIMATE_KEYS) == is_inner}
    numbers = {(number_in if is_inner else leaf_in)(value) for value in (fitting or given).values()}
    if len(numbers) > 1 or (None in numbers and not is_inner):
        raise FaultError(
            f"The tree has {brief(given, 60)} at {{}}. A node's value is one number or ±inf."
        )
    return numbers.pop() if numbers else None

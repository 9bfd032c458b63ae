"""A game's fingerprint: its class, its attributes, and all of the user's code that those reach.

It is taken from what is in memory, since that is what runs, whatever has become of the files.
"""

import dataclasses
import dis
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import cached_property, lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, UnionType
from typing import Any, NamedTuple

from ..game import Game
from ..sources.traits import Traits
from ..support.notes import note_once
from ..support.parts import ATOMS, attributes_of, steady_text
from .sources import READS, outside_input, probe_in, spelt

MOST_VALUES = 500_000
WRAPPED = "__wrapped__", "func", "args", "keywords"
# Of the standard library, these reach outside the program whatever is done with them.
OUTWARD = frozenset(
    """configparser ctypes dbm fileinput ftplib glob gzip http importlib linecache mmap pkgutil
    runpy shelve socket sqlite3 subprocess tarfile urllib zipfile""".split()  # noqa: SIM905
)


class Verdict(NamedTuple):
    digest: str | None  # equal digests mean equal rules; None if that cannot be told
    doubt: str = ""  # why not, as what "the rules" do


class _Installed(str):
    """A package, whose version is looked up only when it is needed."""


class Fingerprint:
    """Of a game, or of a class or function that makes games. It is cheap until it is asked."""

    def __init__(self, thing: Any) -> None:
        walk = _Walk(thing)
        self._facts, self._doubt = walk.facts, walk.doubt
        self.modules = list(walk.modules.values())
        """The user's own, of those that it reaches."""
        self.classes = walk.classes

    @cached_property
    def verdict(self) -> Verdict:
        digest, probe = hashlib.sha256(), None
        for fact in self._facts:
            if isinstance(fact, CodeType):
                doubt, variables = outside_input(fact)
                values = "" if variables is None else repr(list(map(os.environ.get, variables)))
                self._doubt, probe = self._doubt or doubt, probe or probe_in(fact)
                fact = spelt(fact) + values
            elif isinstance(fact, _Installed):
                fact = _version(fact)
            digest.update(fact if isinstance(fact, bytes) else fact.encode(errors="surrogatepass"))
            digest.update(b"\0")
        if probe and not self._doubt:  # which is more often to pause or to log than to decide
            note_once(
                f"The rules use {probe}, and a change to the files would go unseen. If it can "
                "change an answer, delete what was stored before it."
            )
        return Verdict(None, self._doubt) if self._doubt else Verdict(digest.hexdigest())

    def environment(self) -> dict[str, str | None]:
        """Return the variables that the rules look up, with their values here."""
        codes = (fact for fact in self._facts if isinstance(fact, CodeType))
        return {name: os.environ.get(name) for c in codes for name in outside_input(c)[1] or ()}

    def __getstate__(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "modules": [], "classes": []}  # code does not pickle


class _Walk:
    def __init__(self, thing: Any) -> None:
        self.facts: list[str | bytes | CodeType] = []
        self.doubt = ""
        self.modules: dict[str, ModuleType] = {}
        self.classes: list[type] = []
        self._seen: dict[int, tuple[int, Any]] = {}
        kinds = thing.__mro__ if isinstance(thing, type) else type(thing).__mro__
        # The game's own package is the user's, even where it is installed.
        self._own = {_package(kind) for kind in kinds if issubclass(kind, Game)}
        # What a constructor read or worked out is in the attributes by now.
        self._made = () if callable(thing) else kinds
        try:
            self.value(thing)
        except Exception as error:
            self.doubt = f"hold something that cannot be compared ({type(error).__name__})"

    def value(self, value: Any) -> None:
        kind, facts = type(value), self.facts
        if len(facts) > MOST_VALUES:
            raise OverflowError
        if kind is bytes:
            facts.append(_digest(value))
        elif kind in ATOMS:
            facts.append(hex(value) if kind is int else repr(value))
        elif kind in (tuple, frozenset):  # whether equal ones are shared is no part of the rules
            self._collection(value)
        elif id(value) in self._seen:
            facts.append(f"again {self._seen[id(value)][0]}")
        else:
            self._seen[id(value)] = len(self._seen), value
            self._object(value)

    def _object(self, value: Any) -> None:
        if type(value) in (list, set, dict, MappingProxyType):
            self._collection(value)
        elif isinstance(value, type):
            self._class(value)
        elif isinstance(value, ModuleType):
            self._module(value)
        elif isinstance(value, FunctionType):
            self._function(value)
        elif isinstance(value, MethodType):
            self.value((value.__func__, value.__self__))
        elif isinstance(value, property):
            self.value((value.fget, value.fset))
        elif not self._is_users(type(value).__module__) and hasattr(type(value), "__get__"):
            # A slot, a field, or a library's wrapper around a function.
            self.value(tuple(getattr(value, name, None) for name in WRAPPED))
        elif isinstance(value, Enum):
            self.value((type(value), value.name, value.value))
        elif isinstance(value, Game):
            self._game(value)
        elif type(value).__module__.startswith(("retrograph.solver", "retrograph.graphs.graph")):
            self.doubt = "hold a solution or its graph"  # which may be gigabytes
        elif _package(type(value)) == "numpy" and getattr(value, "dtype", "O") != "O":
            self.facts += [f"{value.dtype} {value.shape}", _digest(value.ravel().view("u1").data)]
        elif _package(type(value)) in ("typing", "logging") or isinstance(value, UnionType):
            self.facts.append(type(value).__name__)
        else:
            self._by_its_pickle(value)

    def _collection(self, items: Any) -> None:
        self.facts.append(f"{type(items).__name__} {len(items)}")
        if isinstance(items, Mapping):
            items = [part for pair in items.items() for part in pair]
        elif isinstance(items, set | frozenset):
            items = sorted(items, key=lambda item: steady_text(item, repr))
        if len(items) > 8 and set(map(type, items)) <= ATOMS:  # a table, which may be long
            self.facts.append(_digest(repr(list(items)).encode(errors="surrogatepass")))
        else:
            for item in items:
                self.value(item)

    def _named(self, pairs: Iterable[tuple[str, Any]]) -> None:
        for name, value in sorted(pairs, key=lambda pair: pair[0]):
            self.facts.append(name)
            self.value(value)
        self.facts.append("end")

    def _game(self, game: Game) -> None:
        self.value(type(game))
        _keep_quick(game)
        own = game.essence() if isinstance(game, Traits) else vars(game) | attributes_of(game)
        self._named(pair for pair in own.items() if pair[0] != "_arguments")

    def _class(self, kind: type) -> None:
        self.classes.append(kind)
        if not self._is_users(kind.__module__):
            self._library(_package(kind), kind.__qualname__)
            return
        self.facts.append(kind.__qualname__)
        self.value(tuple(base for base in kind.__bases__ if base is not object))
        if dataclasses.is_dataclass(kind):
            self.value(tuple((f.name, f.compare, f.hash, f.init) for f in dataclasses.fields(kind)))
            self.value(kind.__dataclass_params__.eq)  # type: ignore[attr-defined]
        members = (pair for pair in vars(kind).items() if _is_written(*pair))
        self._named(pair for pair in members if pair[0] != "__init__" or kind not in self._made)

    def _module(self, module: ModuleType) -> None:
        if self._is_users(module.__name__, module):
            self._named(pair for pair in vars(module).items() if not pair[0].startswith("__"))
        else:
            self._library(module.__name__.partition(".")[0], "")

    def _function(self, function: FunctionType) -> None:
        names = function.__globals__
        if not self._is_users(names.get("__name__", "")):
            self._library(_package(function), function.__name__)
            if hasattr(function, "__wrapped__"):
                self.value((function.__wrapped__, getattr(function, "registry", None)))
            return
        self.facts.append(function.__code__)
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        self.value((function.__defaults__, function.__kwdefaults__, cells))
        self._named(vars(function).items())
        used, imports = _uses(function.__code__)
        self._named((name, names[name]) for name in used if name in names)
        for name, level, wanted in imports:
            self._import(name, level, wanted, function)

    def _import(self, name: str, level: int, wanted: Any, function: FunctionType) -> None:
        """Import now what the rules would import later, if it is the user's."""
        package = name.partition(".")[0]
        if not level and package not in sys.modules:
            found = importlib.util.find_spec(package)
            if found is None and "path" in function.__code__.co_names:
                self.doubt = f"import {name} from a place that they choose"
            if found is None or _is_library(package, found.origin):
                self._library(package, "")
                return
        if level or self._is_users(package) or package not in sys.modules:
            self.value(__import__(name, function.__globals__, None, wanted, level))
        else:
            self._library(package, "")

    def _library(self, package: str, name: str) -> None:
        if package.lstrip("_") in OUTWARD or READS.fullmatch(name):
            self.doubt = f"use {name or package}"
        is_steady = package in sys.stdlib_module_names or package == "retrograph"
        self.facts.append(f"{package.lstrip('_')}.{name}")
        if not is_steady:
            self.facts.append(_Installed(package))

    def _by_its_pickle(self, value: Any) -> None:
        """Whatever would rebuild an object is all that there is to it."""
        import copyreg

        reduce = copyreg.dispatch_table.get(type(value))
        parts = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(parts, str):  # a name, such as that of a function in C
            self._library(_package(value), parts)
        else:
            self.value(tuple(list(part) if isinstance(part, Iterator) else part for part in parts))

    def _is_users(self, name: str, module: ModuleType | None = None) -> bool:
        module, package = module or sys.modules.get(name), name.partition(".")[0]
        path = getattr(module, "__file__", None)
        if _is_library(package, None if package in self._own else path):
            return False
        if module is not None:
            self.modules[name] = module
        return True


def _keep_quick(game: Game) -> None:
    """Once its `vars` are seen, CPython reads an object's attributes slowly: rules by a third.

    `popitem` gives the dict its own table of keys, which is quick again.
    """
    vars(game)["not an attribute"] = None
    vars(game).popitem()


def _digest(content: bytes | memoryview) -> bytes:
    """Long tables are not kept."""
    return hashlib.sha256(content).digest()


def _package(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def _is_library(package: str, path: str | None) -> bool:
    is_installed = any(f"{kind}-packages" in (path or "") for kind in ("site", "dist"))
    return (
        package == "retrograph"
        or package in sys.stdlib_module_names
        or (is_installed and package != "__main__")
    )


@lru_cache
def _version(package: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(package)
    except (metadata.PackageNotFoundError, ValueError):
        return ""


def _is_written(name: str, member: Any) -> bool:
    """Return whether a member of a class is the user's, and not one that Python's version adds."""
    if not (name.startswith("_") and name.endswith("_")):
        return name not in ("_abc_impl", "_is_protocol", "_make", "_replace", "_asdict")
    function = getattr(member, "__func__", member)
    if not isinstance(function, FunctionType) or name.startswith("__annotate"):
        return False
    home = function.__globals__.get("__name__", "")
    is_generated = "__create_fn__" in function.__code__.co_qualname or home.startswith(
        "namedtuple_"
    )
    return not is_generated and home.partition(".")[0] not in sys.stdlib_module_names


@lru_cache(maxsize=2048)
def _uses(code: CodeType) -> tuple[frozenset[str], tuple[tuple[str, int, Any], ...]]:
    """Return the globals that some code reads, and each import as its name, level and items."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    imports = [
        (step.argval, level.argval, wanted.argval)
        for (level, wanted), step in zip(pairwise(steps), steps[2:], strict=False)
        if step.opname == "IMPORT_NAME"
    ]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= _uses(inner)[0]
            imports += _uses(inner)[1]
    return frozenset(names), tuple(imports)

"""Finding the game class in a user's Python file."""

import re
import sys
import types
import zlib
from inspect import isabstract, isfunction
from pathlib import Path

from retrograph.graphs.errors import InputError, RetrographError, RulesError, brief, suggest
from retrograph.graphs.game import Game
from retrograph.graphs.support.types import Function
from retrograph.loading.neighbours import open_folder, open_package

RULES_MODULES = "retrograph_rules_"  # how their names begin


def split_rules_spec(spec: str) -> tuple[Path, str] | None:
    """Return the path and the class's name, or "", if the spec is `file.py` or `file.py:Class`."""
    path, _, title = spec.rpartition(":")
    if path.lower().endswith(".py"):
        return Path(path), title
    return (Path(spec), "") if spec.lower().endswith(".py") else None


def game_class(path: Path, title: str = "", usually: str = "") -> type:
    """Run a rules file, and return its class called `title`, or `usually`, or its only game."""
    module = _run(path)
    classes = {name: item for name, item in vars(module).items() if isinstance(item, type)}
    games = {
        name: item for name, item in classes.items() if issubclass(item, Game) and item is not Game
    }
    if not games or (title and title not in games):
        games |= _foreign_games(module, classes)
    if title := title or (usually if usually in games else ""):
        if title not in games:
            raise InputError(f"{path} has no game class {title!r}. {suggest(title, games)}")
        return games[title]
    own = [game for game in games.values() if game.__module__ == module.__name__]
    candidates = list(dict.fromkeys(own or games.values()))
    if not candidates:
        raise _no_game(path, module)
    bases = {base for game in candidates if not issubclass(game, Game) for base in game.__mro__[1:]}
    candidates = [game for game in candidates if game not in bases]  # such as AIMA's own Game
    if len(candidates) > 1:
        names = ", ".join(game.__name__ for game in candidates)
        raise InputError(f"{path} has several games: {names}. Name one, as {path}:CLASS.")
    return candidates[0]


def function_in(spec: str) -> Function:
    """Return what `file.py:name` names. A file that has been run as the rules is not run again."""
    path, name = split_rules_spec(spec) or (None, "")
    if path is None or not name:
        raise InputError(f"Name a function in a file, such as player.py:choose, not {brief(spec)}.")
    module = _run(path, again=False)
    found = {key: item for key, item in vars(module).items() if callable(item) and key[:1] != "_"}
    if not callable(function := vars(module).get(name)):
        raise InputError(f"{path} has no function {name!r}. {suggest(name, found)}")
    if isinstance(function, type):
        raise InputError(
            f"{name} is a class. In {path}, add a function that calls one, and name that."
        )
    return function


def top_of(path: Path, source: bytes) -> Path:
    """Return the folder that holds a file's outermost package, or else the file's own folder."""
    dots, folders = _dots(source), enumerate(path.parents)
    outside = (one for n, one in folders if n >= dots and not (one / "__init__.py").is_file())
    return next(outside, path.parent)


def _dots(source: bytes) -> int:
    """Return how far up its relative imports go."""
    return max(map(len, re.findall(rb"(?m)^[ \t]*from[ \t]+(\.+)", source)), default=0)


def _foreign_games(module: types.ModuleType, classes: dict[str, type]) -> dict[str, type]:
    """A module of functions becomes a class that holds them."""
    from retrograph.graphs.sources.adapters import adapter_for  # which most files do not need
    from retrograph.graphs.sources.adapters.conventions import convention_for

    games = {k: item for k, item in classes.items() if adapter_for(item) and not isabstract(item)}
    if games or not (convention := convention_for(module)):
        return games
    names = [*convention.names_in(module).values(), *vars(module).keys() & {"X"}]
    members = {k: staticmethod(v) if callable(v := vars(module)[k]) else v for k in names}
    return {"Rules": type("Rules", (), {**members, "__module__": module.__name__})}


def _no_game(path: Path, module: types.ModuleType) -> InputError:
    from retrograph.graphs.sources.adapters.conventions import wrapper_for

    own = {k: v for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__}
    names = [name for name, item in own.items() if isfunction(item)]
    for title, kind in own.items():
        members = vars(kind).items() if isinstance(kind, type) else ()
        names += [f"{title}().{name}" for name, item in members if isfunction(item)]
    names = [name for name in names if not name.split(".")[-1].startswith("_")]
    found = f"It has {', '.join(names[:20])}. " if names else ""
    return InputError(
        f"{path} has no game that Retrograph knows how to call. {found}"
        f"Add a subclass of rg.Game like this to it, and fill it in:\n\n{wrapper_for(names)}"
    )


def _run(path: Path, again: bool = True) -> types.ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    path = path.resolve()
    # A name of its own, so that a file called chess.py or json.py shadows nothing.
    name = f"{RULES_MODULES}{zlib.crc32(bytes(path) + source):08x}"
    if not again and name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    open_folder(path.parent)
    if (top := top_of(path, source)) != path.parent:
        module.__package__ = open_package(path.parent, top, is_needed=bool(_dots(source)))
    try:
        # From the source each time: cached bytecode can miss an edit made within a second.
        exec(compile(source, path, "exec"), vars(module))
    except RetrographError:
        raise
    except EOFError:
        raise RulesError(
            f"{path.name} asks for input as it is loaded. "
            'Put its play under if __name__ == "__main__":'
        ) from None
    except Exception as error:
        raise RulesError(f"{path.name} raised {type(error).__name__}: {error}") from error
    return module

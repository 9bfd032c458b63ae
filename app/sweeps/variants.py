"""One variant of a sweep: what is sent to a worker, and what the worker does with it."""

import hashlib
import inspect
import os
import re
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from retrograph import __version__
from retrograph.analysis import analyze
from retrograph.graphs.errors import RefusedError, RetrographError, TooLargeError, naming_flags
from retrograph.graphs.game import Game
from retrograph.loading import construct, find_class, load_game
from retrograph.render.themes import THEMES
from retrograph.rules_files import game_class, split_rules_spec
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve

CLASS_TAG = re.compile(rb"\x8c [0-9a-f]{32}")  # cloudpickle gives each class a random one
MOST_DRAWN = 150  # states in a variant's diagram


class Outcome(NamedTuple):
    figures: dict[str, Any]
    error: str | None = None
    lasting: bool = True  # whether running it again would give the same
    diagram: str | None = None


@dataclass(frozen=True)
class Recipe:
    """All that a worker, on any machine, needs to make a game."""

    spec: str = ""  # a name that `load_game` knows, or the name of a rules file
    title: str = ""  # of the class in that file
    files: tuple[tuple[str, bytes], ...] = ()  # the rules file, and the neighbours it imports
    folder: str = ""  # where those came from
    pickled: bytes = b""  # or a class, a function or a game from Python
    digest: str = ""  # changes when the rules do

    @staticmethod
    def of(game: Any) -> "Recipe":
        if not isinstance(game, str | os.PathLike):
            pickled = _by_value(game)
            home = getattr(inspect.getmodule(game), "__file__", None)
            helpers = _neighbours(Path(home).parent) if home else {}
            steady = CLASS_TAG.sub(b"", pickled)
            return Recipe(pickled=pickled, digest=_digest(steady, sorted(helpers.items())))
        spec = os.fspath(game)
        maker, rules_file = find_class(spec), split_rules_spec(spec)
        if maker and rules_file:
            path = rules_file[0].resolve()
            files = {path.name: path.read_bytes(), **_neighbours(path.parent)}
            digest = _digest(maker.__name__, sorted(files.items()))
            return Recipe(
                path.name, maker.__name__, tuple(files.items()), str(path.parent), digest=digest
            )
        if maker or spec.lower().startswith("openspiel:"):
            return Recipe(spec, digest=_digest(spec))
        pickled = _by_value(load_game(spec))  # a data file, or a tree as text
        content = Path(spec).read_bytes() if os.path.isfile(spec) else spec
        return Recipe(pickled=pickled, digest=_digest(content))

    def make(self, parameters: dict[str, Any]) -> Game:
        maker = _maker(self)
        if isinstance(maker, type) and find_class(maker):
            return construct(maker, self.spec or maker.__name__, parameters)
        if inspect.isroutine(maker) or isinstance(maker, type):
            return load_game(maker(**parameters))
        return load_game(maker, **parameters)


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    parameters: dict[str, Any]
    solving: dict[str, Any]  # the options of `solve`
    analysing: dict[str, Any]  # and of `analyze`
    timeout: float | None
    draws: bool = False
    names_flags: bool = False  # whether its errors are for the command

    @property
    def key(self) -> str:
        """The same exactly for variants that give the same row."""
        options = {name: value for name, value in self.solving.items() if name != "threads"}
        parameters = sorted(self.parameters.items())
        return _digest(self.recipe.digest, parameters, options, self.analysing, self.timeout)

    def run(self) -> Outcome:
        with naming_flags() if self.names_flags else nullcontext():
            return self._outcome()

    def _outcome(self) -> Outcome:
        try:
            solution = solve(self.recipe.make(self.parameters), **self.solving)
            figures = analyze(solution, **self.analysing)
            return Outcome(figures, diagram=_diagram(solution) if self.draws else None)
        except Exception as error:
            ours = isinstance(error, RetrographError)
            words = str(error) if ours else f"{type(error).__name__}: {error}"
            out_of_memory = isinstance(error, TooLargeError) and error.limit is None
            return Outcome({}, " ".join(words.split()), not out_of_memory)


def _diagram(solution: Solution) -> str:
    """Return the whole graph as SVG, or as many plies of it as make a readable picture."""
    from retrograph.render.drawing import Drawing, view_of  # which most workers never need
    from retrograph.render.figures.graph import GraphFigure

    def svg(**view: Any) -> str:
        return Drawing(
            GraphFigure(replace(view_of(solution), **view), THEMES["light"], MOST_DRAWN)
        ).svg

    try:
        return svg(fit=MOST_DRAWN)
    except RefusedError:
        return svg(depth=0)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr((__version__, parts)).encode(errors="replace")).hexdigest()[:32]


def _neighbours(folder: Path) -> dict[str, bytes]:
    """Return the files of the modules that have been imported from a folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        stem = folder.joinpath(*name.split("."))
        path = Path(getattr(module, "__file__", None) or "")
        if name != "__main__" and path in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            found[path.relative_to(folder).as_posix()] = path.read_bytes()
    return found


def _by_value(maker: Any) -> bytes:
    """Pickle rules with their code, which a worker may have no way to import."""
    module = inspect.getmodule(maker if callable(maker) else type(maker))
    installed = "site-packages" in str(getattr(module, "__file__", "site-packages"))
    if module is None or installed or module.__name__.partition(".")[0] == "retrograph":
        return cloudpickle.dumps(maker)
    cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(maker)
    finally:
        cloudpickle.unregister_pickle_by_value(module)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def remove_scratch() -> None:
    """Remove the rules that were shipped here."""
    _scratch().cleanup()


@cache
def _maker(recipe: Recipe) -> Any:
    if recipe.pickled:
        return cloudpickle.loads(recipe.pickled)
    if not recipe.files:
        return find_class(recipe.spec) or recipe.spec
    folder = Path(recipe.folder)
    # Run the rules where they are if they are here, since they may read files beside them.
    if not all(
        (folder / name).is_file() and (folder / name).read_bytes() == text
        for name, text in recipe.files
    ):
        folder = Path(_scratch().name, recipe.digest)
        for name, text in recipe.files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text)
    return game_class(folder / recipe.spec, recipe.title)

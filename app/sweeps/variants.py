"""One variant of a sweep: what is sent to a worker, and what the worker does with it."""

import hashlib
import inspect
import os
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from retrograph import __version__
from retrograph.analysis import analyze
from retrograph.graphs.errors import RefusedError, RetrographError, TooLargeError, naming_flags
from retrograph.graphs.game import Game
from retrograph.graphs.identity.fingerprint import Fingerprint
from retrograph.graphs.support.parts import steady_text
from retrograph.loading import construct, find_class, load_game
from retrograph.neighbours import Pinned, imported_from
from retrograph.render.style import Style
from retrograph.rules_files import game_class, split_rules_spec
from retrograph.solver.saved.codec import encode
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve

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
    doubt: str = ""  # why a change could go unseen, so that the digest is new each time

    @staticmethod
    def of(game: Any) -> "Recipe":
        if not isinstance(game, str | os.PathLike):
            fingerprint = Fingerprint(game)
            home = getattr(inspect.getmodule(game), "__file__", None)
            helpers = imported_from(Path(home).parent) if home else {}
            return Recipe(pickled=_by_value(game, fingerprint)).identified(fingerprint, helpers)
        spec = os.fspath(game)
        maker, rules_file = find_class(spec), split_rules_spec(spec)
        if maker and rules_file:
            path = rules_file[0].resolve()
            fingerprint = Fingerprint(maker)  # which also imports what the rules would import late
            files = {path.name: path.read_bytes(), **imported_from(path.parent)}
            recipe = Recipe(path.name, maker.__name__, tuple(files.items()), str(path.parent))
            return recipe.identified(fingerprint, {})
        if maker:
            return Recipe(spec, digest=_digest(spec))
        if spec.lower().startswith("openspiel:"):
            return Recipe(spec, digest=_digest("keyed by history", spec))
        return Recipe.of(load_game(spec))  # a data file, or a tree as text

    def identified(self, fingerprint: Fingerprint, files: dict[str, bytes]) -> "Recipe":
        """Workers import from the files, which may have changed since this process did."""
        digest, doubt = fingerprint.verdict
        files = files | {name: text for name, text in self.files if name != self.spec}
        return replace(
            self, digest=_digest(digest or os.urandom(16), sorted(files.items())), doubt=doubt
        )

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
    sweep: bytes = b""  # tells the variants of one sweep from those of any other

    @cached_property
    def key(self) -> str:
        """The same exactly for variants that give the same row."""
        options = {name: value for name, value in self.solving.items() if name != "threads"}
        parameters = sorted((name, _steady(value)) for name, value in self.parameters.items())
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
            of_machine = isinstance(error.__cause__ or error, ImportError | OSError)
            return Outcome({}, " ".join(words.split()), not (out_of_memory or of_machine))


def _diagram(solution: Solution) -> str:
    """Return the whole graph as SVG, or as many plies of it as make a readable picture."""
    from retrograph.render.drawing import Drawing, view_of  # which most workers never need
    from retrograph.render.figures.graph import GraphFigure

    def svg(**view: Any) -> str:
        style = Style(max_nodes=MOST_DRAWN)
        return Drawing(GraphFigure(replace(view_of(solution), **view), style)).svg

    try:
        return svg(most=MOST_DRAWN)
    except RefusedError:
        return svg(depth=0)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr((__version__, parts)).encode(errors="replace")).hexdigest()[:32]


def _steady(value: Any) -> Any:
    """Return a parameter as something whose `repr` tells it from any other."""
    try:
        encode(value)
    except (TypeError, RecursionError):
        return Fingerprint(value).verdict.digest or os.urandom(16)
    return value if "{" not in repr(value) else steady_text(value, repr)


def _by_value(maker: Any, fingerprint: Fingerprint) -> bytes:
    """Pickle rules with their code as it is here, which a worker may have no way to import."""
    home = inspect.getmodule(maker if callable(maker) else type(maker))
    modules = [
        module
        for module in fingerprint.modules
        if module is home
        or (fingerprint.verdict.digest and sys.modules.get(module.__name__) is module)
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(maker)
    finally:
        for module in modules:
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
    helpers = (name for name, _ in recipe.files if name != recipe.spec)
    sys.meta_path.insert(0, Pinned(helpers, folder))
    maker = game_class(folder / recipe.spec, recipe.title)
    Fingerprint(maker)  # which imports now what might be edited later
    return maker

"""One variant of a sweep: what is sent to a worker, and what the worker does with it."""

import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from retrograph.analysis import analyze
from retrograph.cluster.shipping import Recipe, digest_of
from retrograph.games import REGISTRY
from retrograph.graphs.errors import (
    InputError,
    RefusedError,
    RetrographError,
    TooLargeError,
    naming_flags,
)
from retrograph.graphs.identity.fingerprint import Fingerprint
from retrograph.graphs.support.parts import steady_text
from retrograph.graphs.support.types import Fields
from retrograph.render.style import Style
from retrograph.solver.saved.codec import encode
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve
from retrograph.solver.values import GrundyValues
from retrograph.valuing import grundy

MOST_DRAWN = 150  # states in a variant's diagram
GRUNDY_FIGURES = """
    states moves zeros loopy largest state grundy exits outcome winning_moves
    period period_from proved
""".split()  # noqa: SIM905


class Outcome(NamedTuple):
    figures: Fields
    error: str | None = None
    lasting: bool = True  # whether running it again would give the same
    diagram: str | None = None
    doubt: str = ""  # why the rules might give another outcome next time
    refusal: str = ""  # what was different on a cluster's worker, which therefore did not run it


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    parameters: Fields
    solving: Fields  # the options of `solve`
    analysing: Fields | None  # and of `analyze`; or None, for Grundy values
    timeout: float | None
    draws: bool = False
    names_flags: bool = False  # whether its errors are for the command
    sweep: bytes = b""  # tells the variants of one sweep from those of any other
    is_remote: bool = False

    @cached_property
    def key(self) -> str:
        """The same exactly for variants that give the same row."""
        options = {name: value for name, value in self.solving.items() if name != "threads"}
        parameters = sorted((name, _steady(value)) for name, value in self.parameters.items())
        return digest_of(self.recipe.digest, parameters, options, self.analysing, self.timeout)

    def run(self) -> Outcome:
        doubts: list[str] = []
        watched: list[Fingerprint] = []

        def watch(thing: object) -> None:
            if isinstance(thing, str | os.PathLike) and thing not in REGISTRY:
                doubts.append("name another game")  # which is read when nobody watches
            watched.append(Fingerprint(thing))

        with naming_flags() if self.names_flags else nullcontext():
            outcome = self._outcome(doubts, watch)
        doubts = [self.recipe.doubt, *(one.doubt for one in watched), *doubts]
        return outcome._replace(doubt=next(filter(None, doubts), ""))

    def _outcome(self, doubts: list[str], watch: Callable[[Any], None]) -> Outcome:
        try:
            for difference in self.recipe.differences():
                if self.is_remote:
                    return Outcome({}, refusal=difference)
                doubts.append(f"differ from one run to the next in {difference}")
            watch(game := self.recipe.make(self.parameters, watch))
            answer: Solution | GrundyValues
            if self.analysing is None:
                options = {name: one for name, one in self.solving.items() if name != "tolerance"}
                figures = _grundy_figures(answer := grundy(game, **options))
            else:
                figures = analyze(answer := solve(game, **self.solving), **self.analysing)
            return Outcome(figures, diagram=_diagram(answer) if self.draws else None)
        except Exception as error:
            ours = isinstance(error, RetrographError)
            words = str(error) if ours else f"{type(error).__name__}: {error}"
            out_of_memory = isinstance(error, TooLargeError) and error.limit is None
            of_machine = isinstance(error.__cause__ or error, ImportError | OSError)
            return Outcome({}, " ".join(words.split()), not (out_of_memory or of_machine))


def _grundy_figures(values: GrundyValues) -> Fields:
    figures = values.summary() | {"grundy": values.value if isinstance(values.value, int) else None}
    with suppress(InputError):  # its states make no sequence
        figures |= values.sequence()
    return {name: figures.get(name) for name in GRUNDY_FIGURES}


def _diagram(solution: Solution | GrundyValues) -> str:
    """Return the whole graph as SVG, or as many plies of it as make a readable picture."""
    from retrograph.render.drawing import Drawing, view_of  # which most workers never need
    from retrograph.render.figures.graph import GraphFigure

    def svg(**view: Any) -> str:
        style = Style(max_nodes=MOST_DRAWN)
        return Drawing(partial(GraphFigure, replace(view_of(solution), **view)), style).svg

    try:
        return svg(most=MOST_DRAWN)
    except RefusedError:
        return svg(depth=0)


def _steady(value: object) -> Any:
    """Return a parameter as something whose `repr` tells it from any other."""
    try:
        encode(value)
    except (TypeError, RecursionError):
        return Fingerprint(value).digest or os.urandom(16)
    return value if "{" not in repr(value) else steady_text(value, repr)

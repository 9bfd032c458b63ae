"""The figure of a tree with an unknown leaf: what holds for every x, and when each arc is cut."""

from functools import cached_property

from ...graphs.errors import RefusedError
from ...graphs.game import State
from ...solver.search.cases import SearchByCases, supposition
from ...solver.search.ranges import Linear, joined
from ...solver.search.search import Case, Search, trace_of
from ...solver.search.trace import Visit
from ...solver.words import case_line
from ..style import Style
from .frame import Entry
from .pointers import Pointers
from .tree import MOST_FRAMES, TreeFigure
from .tree_looks import Look, first_look, last_looks

MOST_CASES = 12  # that are listed under the tree


class CasesFigure(TreeFigure):
    def __init__(self, search: SearchByCases, style: Style) -> None:
        x = Linear.unknown(search.whole.name, search.cases[-1].example)
        super().__init__(search.search_with(x), style._replace(names=True))
        self.whole = search

    @cached_property
    def pointers(self) -> Pointers:
        pointed = super().pointers
        for visit, number in () if self.style.blank else self.numbers.items():
            ranges = joined(
                case.range for case in self.whole.cases if visit.state in self._cut(case)
            )
            if ranges and ranges != [self.whole.whole]:
                said = "cut if " + " or ".join(str(one).replace(" ", "\xa0") for one in ranges)
                pointed.notes[number] = "; ".join(filter(None, (pointed.notes.get(number), said)))
        return pointed

    def answer(self) -> tuple[dict[Visit, Look], str]:
        """Each node shows only what is the same for every x."""
        seen = [looks for _, looks in self.whole.for_each_piece(_looks_by_state)]
        looks = {}
        for visit in self.trace.visits:
            first = first_look(visit)
            columns = zip(*(some.get(visit.state, first) for some in seen), strict=True)
            pairs = zip(columns, first, strict=True)
            looks[visit] = Look(*(one[0] if len(set(one)) == 1 else plain for one, plain in pairs))
        prunes, cases = bool(self.trace.walk.conventions), self.whole.summary(names=True)["cases"]
        lines = [case_line(case, prunes) for case in cases]
        return looks, "\n".join(lines if len(lines) <= MOST_CASES else [*lines[:MOST_CASES], "…"])

    def legend(self, answers: bool, stepped: bool) -> tuple[list[Entry], list[Entry]]:
        shown, possible = super().legend(answers, stepped)
        lacking = {"━━": self.whole.move is None, "✕": not self.whole.pruned}
        return [entry for entry in shown if not lacking.get(entry.symbol)], possible

    def frames(self) -> list[str]:
        """Return the search of each case's example, under a heading that says which."""
        cases, style = self.whole.cases, self.style
        if sum(len(trace_of(case.search).steps) for case in cases) >= MOST_FRAMES:
            raise RefusedError(f"That would be over {MOST_FRAMES:,} frames. Search a smaller tree.")
        titles = (" ".join(filter(None, (style.title, supposition(case)))) for case in cases)
        figures = map(
            TreeFigure, (case.search for case in cases), (style._replace(title=t) for t in titles)
        )
        return [frame for figure in figures for frame in figure.frames()]

    def _cut(self, case: Case) -> list[State]:
        return [(*self.search.state, *arc) for arc in case.pruned]


def _looks_by_state(search: Search) -> dict[State, Look]:
    return {visit.state: look for visit, look in last_looks(trace_of(search)).items()}

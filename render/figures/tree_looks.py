"""How each node of a search tree looks after each step. Pictures, frames and pages share it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...graphs.game import MAX
from ...solver.search.haste import value_text
from ...solver.search.trace import BACK_UP, CUT, LEAVE, SIGNS, Step, Trace, Visit

PLAIN, FADED, CHOSEN = "plain", "faded", "chosen"


class Look(NamedTuple):
    status: str
    text: str
    alpha: str = ""
    beta: str = ""


def first_look(visit: Visit) -> Look:
    """Return a node's look before the search: only the leaves have values."""
    return Look(PLAIN, visit.text if visit.kind else "")


def last_looks(trace: Trace) -> dict[Visit, Look]:
    looks = {visit: first_look(visit) for visit in trace.visits}
    for changed in changes(trace):
        looks |= changed
    return looks


def changes(trace: Trace) -> Iterator[dict[Visit, Look]]:
    """Yield, for each step, the looks that it changes."""
    looks = {visit: first_look(visit) for visit in trace.visits}
    for step in trace.steps:
        visit = step.visit
        changed = {visit: looks[visit]._replace(text=_text(step, looks[visit].text))}
        if trace.has_window(visit):
            window = {
                "alpha": f"α {value_text(step.alpha)}",
                "beta": f"β {value_text(step.beta)}",
            }
            changed[visit] = changed[visit]._replace(**window)
        if step.action == CUT:
            skipped = [child for child in visit.children if not child.visited]
            for below in skipped:  # grows to everything under the cut
                changed[below] = looks[below]._replace(status=FADED)
                skipped += below.children
        if step is trace.steps[-1]:
            looks |= changed
            changed |= {node: looks[node]._replace(status=CHOSEN) for node in looks if node.chosen}
        looks |= changed
        yield changed


def _text(step: Step, before: str) -> str:
    if step.action == LEAVE:
        return step.visit.text
    if step.action == BACK_UP and step.improves and step.child:
        # The best so far is a bound on the node, unless the child's own bound points the other way.
        bound = "lower" if step.visit.turn == MAX else "upper"
        if step.child.bound in ("exact", bound) and not step.child.unknown:
            return SIGNS[bound] + value_text(step.value)
    return before

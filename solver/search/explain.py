"""The steps of a search, in words."""

from ...graphs.game import CHANCE, MAX
from ...graphs.support.types import Fields
from .haste import value_text
from .trace import BACK_UP, CUT, ENTER, LEAF, LEAVE, Step, Trace, Visit
from .walk import ESTIMATE, REPEAT, Walk

LONGEST_PATH = 8  # moves that name a node
BOUNDS = {"exact": "", "lower": "at least ", "upper": "at most "}


def conventions_of(walk: Walk, sideways: bool = False, windows: bool = True) -> list[str]:
    """Return what a student must know to get the same answer. A `sideways` tree has no left."""
    ends = ("top", "bottom") if sideways else ("left", "right")
    first, last = ends[::-1] if walk.from_right else ends
    said = [f"Moves are searched from {first} to {last}."]
    if walk.ordering:
        said = [f"Moves are searched {_ranking(walk)}, and equal ones from {first} to {last}."]
    if walk.quick:
        said.append(
            "A win counts more the sooner it comes: 1 in 3 is 1, three plies from the root."
        )
    if walk.table_capacity:
        said.append("A state that is met again takes its value from the table, where that is safe.")
    if walk.mark_loops:
        counts_as = value_text(walk.space.rules.endless)
        said.append(f"A repeat counts as {counts_as}, and a value due only to repeats is marked ?.")
    if walk.has_chance:
        said.append(
            "A chance node is worth its children's values, weighted by their probabilities."
        )
    if not (followed := walk.conventions):
        return said
    if followed.keep_ties:
        said.append("A node's other moves are cut once α > β, and not at α = β.")
    else:
        said.append("A node's other moves are cut once α ≥ β.")
    if followed.fail_hard:
        said.append(
            "An inner node returns its best value clamped to the window that it was entered with "
            "(fail-hard). A leaf's value is not clamped."
        )
    else:
        said.append("A node returns the best value it saw, even outside its window (fail-soft).")
    if walk.has_chance and followed.payoff_range:
        low, high = map(value_text, followed.payoff_range)
        said.append(
            f"Leaves lie from {low} to {high}, and a chance node is cut once its other children "
            "cannot bring it inside its window."
        )
    elif walk.has_chance:
        said.append("Each child of a chance node starts afresh from α = −∞ and β = +∞.")
    if followed.fresh_root:
        said.append("Each of the root's moves starts afresh from α = −∞ and β = +∞.")
    if windows:
        said.append("Give α and β as they stand on leaving a node, after the last child it visits.")
    return said


def _ranking(walk: Walk) -> str:
    assert walk.ordering
    if walk.ordering.true_value:
        return "best first by their true values"
    last = "the last iteration and then " if walk.ordering.earlier else ""
    return f"best first by {last}their estimates"


class Narrator:
    """Calls a node by its own name, by its letter, or else by the moves that reach it."""

    def __init__(self, trace: Trace, letters: bool) -> None:
        self.trace, self.letters = trace, letters
        self.has_names = trace.walk.traits.names_nodes
        self.players = ("MAX", "MIN") if trace.rules.relative else trace.rules.players

    def name(self, visit: Visit) -> str:
        if self.has_names:
            return self.trace.rules.label(visit.state)
        if self.letters:
            return self.trace.letters[visit]
        moves: list[str] = []
        while visit.parent and len(moves) < LONGEST_PATH:
            moves.insert(0, self.trace.move_label(visit))
            visit = visit.parent
        if visit.parent:
            moves.insert(0, "…")
        return f"({' '.join(moves)})" if moves else "the root"

    def sentence(self, step: Step) -> str:
        tell = {ENTER: self._enter, LEAF: self._leaf, BACK_UP: self._back_up, CUT: self._cut}
        words = tell.get(step.action, self._leave)(step)
        return words[0].upper() + words[1:] if words.startswith("the root") else words

    def row(self, step: Step) -> Fields:
        """Return a step as a row of a table."""
        visit, action = step.visit, step.action
        window = map(value_text, (step.alpha, step.beta)) if self.trace.has_window(visit) else ()
        alpha, beta = [*window] or ("", "")
        value = "" if step.value is None else value_text(step.value)
        if visit.reuses:
            action = f"reuse {self.name(visit.reuses)}"
        elif action == LEAF and visit.kind in (ESTIMATE, REPEAT):
            action = visit.kind
        elif step.child:
            action = f"back up {self.name(step.child)}"
        return {
            "step": action,
            "node": self.name(visit),
            "alpha": alpha,
            "beta": beta,
            "value": visit.text if step.action in (LEAF, LEAVE) else value,
            "cut": [self.name(child) for child in visit.children if child.is_cut and action == CUT],
        }

    def unknowns(self) -> list[str]:
        """Return why the leaves that have no value cannot matter, for each cut above some."""
        traits, said = self.trace.walk.traits, []
        for step in (step for step in self.trace.steps if step.action == CUT):
            skipped = [child for child in step.visit.children if not child.visited]
            leaves = [child for child in skipped if child.unread]
            above = [child for child in skipped if traits.has_unknown_below(child.state)]
            which = [self._listed(leaves)] if leaves else []
            which += [f"any leaf under {self._listed(above)}"] if above else []
            if which:
                said.append(f"The search never reads {' or '.join(which)}: {self._reason(step)}")
        return said

    def _listed(self, visits: list[Visit]) -> str:
        names = list(map(self.name, visits[:6]))
        return ", ".join([*names, "…"] if len(visits) > 6 else names)

    def _enter(self, step: Step) -> str:
        visit, walk = step.visit, self.trace.walk
        mover = "chance decides" if visit.turn == CHANCE else f"{self.players[visit.turn]} moves"
        words = f"Enter {self.name(visit)}, where {mover}"
        if self.trace.has_window(visit):
            words += f", with α = {value_text(step.alpha)} and β = {value_text(step.beta)}"
        if walk.ordering and visit.turn != CHANCE and len(visit.children) > 1:
            ranked = sorted(visit.children, key=lambda child: child.rank)
            words += f". Try {self._listed(ranked)}, {_ranking(walk)}"
        return f"{words}."

    def _leaf(self, step: Step) -> str:
        name, value = self.name(step.visit), value_text(step.value)
        if source := step.visit.reuses:
            found = f"{name} is the same state as {self.name(source)}, and the table has"
            if (bound := step.visit.bound) == "exact":
                return f"{found} its value, {value}."
            end = "β" if bound == "lower" else "α"
            return f"{found} it as {BOUNDS[bound]}{value}. Given {end}, that bound is enough."
        if step.visit.kind == REPEAT:
            above = self.name(step.visit.repeats or step.visit)
            same = "is already on its path" if above == name else f"repeats {above}, on its path"
            return f"{name} {same}. Mark it ?, and count it as {value}."
        if step.visit.kind == ESTIMATE:
            return f"{name} is at the depth limit, and is estimated at {value}."
        if unknown := self.trace.walk.traits.unknown_at(step.visit.state):
            return f"{name} is the leaf {unknown}, here worth {value}."
        return f"{name} is a leaf worth {value}."

    def _back_up(self, step: Step) -> str:
        visit, value = step.visit, value_text(step.value)
        if visit.turn == CHANCE and step.child:
            term = f"{value_text(step.child.chance)} × {value_text(step.child.value)}"
            return f"That adds {term} at {self.name(visit)}, which makes {value} so far."
        player, name = self.players[visit.turn], self.name(visit)
        if not step.improves:
            return f"That is no better for {player}, who keeps {value} at {name}."
        window = f", so {'α' if visit.turn == MAX else 'β'} = {value}" if step.narrows else ""
        return f"{player}'s best at {name} is now {value}{window}."

    def _cut(self, step: Step) -> str:
        visit = step.visit
        skipped = self._listed([child for child in visit.children if not child.visited])
        return (
            f"Cut {skipped}: {self._reason(step)} "
            "No value in the skipped part could change the root's choice."
        )

    def _chance_reason(self, step: Step) -> str:
        visit, conventions = step.visit, self.trace.walk.conventions
        assert conventions and conventions.payoff_range
        least, most = map(value_text, conventions.payoff_range)
        if visit.bound == "upper":
            best, limit = most, f"α = {value_text(step.alpha)}"
        else:
            best, limit = least, f"β = {value_text(step.beta)}"
        return (
            f"even if the rest were all worth {best}, {self.name(visit)} would be worth "
            f"{BOUNDS[visit.bound]}{value_text(visit.value)}, and {limit}."
        )

    def _reason(self, step: Step) -> str:
        visit, value = step.visit, value_text(step.value)
        if visit.turn == CHANCE:
            return self._chance_reason(step)
        mover, other = self.players[visit.turn], self.players[1 - visit.turn]
        if visit.turn == MAX:
            bound, window, limit, ancestor = "at least", "β", step.beta, visit.beta_from
        else:
            bound, window, limit, ancestor = "at most", "α", step.alpha, visit.alpha_from
        if ancestor is None:
            return f"{mover} has {value} at {self.name(visit)}, and nothing is better than that."
        worth = f"{self.name(visit)} is worth {bound} {value}, since {mover} moves there."
        if ancestor.turn == CHANCE:
            return (
                f"{worth} With {window} = {value_text(limit)}, that already keeps the average at "
                f"{self.name(ancestor)} outside its window."
            )
        return (
            f"{worth} {other} already has {window} = {value_text(limit)} at {self.name(ancestor)}, "
            f"which is {'as good' if limit == step.value else 'better'} for {other}, "
            f"and so gains nothing by letting play come here."
        )

    def _leave(self, step: Step) -> str:
        visit, name = step.visit, self.name(step.visit)
        if visit.unknown:
            return f"{name} has its value only from repeats, so mark it ?."
        worth = f"{name} is worth {BOUNDS[visit.bound]}{value_text(visit.value)}"
        if visit.turn == CHANCE and visit.bound == "exact" and len(visit.children) <= 6:
            terms = (
                f"{value_text(one.chance)} × {value_text(one.value)}" for one in visit.children
            )
            return f"{name} is worth {' + '.join(terms)} = {value_text(visit.value)}."
        if visit.best and visit.best.value != visit.value:
            best, end = visit.best.value, "α" if visit.best.value < visit.value else "β"
            return f"{worth}: its best, {value_text(best)}, is clamped to {end}."
        if visit.parent or not visit.best:
            return f"{worth}."
        choice = f"move {self.trace.move_label(visit.best)}"
        if self.has_names and visit.best.move == self.name(visit.best):
            choice = self.name(visit.best)
        elif self.letters or self.has_names:
            choice += f", to {self.name(visit.best)}"
        return f"{worth}, and {self.players[visit.turn]} chooses {choice}."

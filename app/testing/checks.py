"""Looks for the faults in rules that solving would not notice."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from retrograph.graphs.compilers.interface import DisagreementError, LuckError
from retrograph.graphs.errors import (
    CompileError,
    RetrographError,
    RulesError,
    TooLargeError,
    UnknownStateError,
    brief,
    option,
    require_count,
)
from retrograph.graphs.faults import (
    idle_canonical,
    require_alike,
    require_equality,
    require_faithful,
    require_no_mutation,
    require_rising,
)
from retrograph.graphs.game import CHANCE, Move, State, has_parts, overrides
from retrograph.graphs.kernels.workers import numba_obstacle
from retrograph.graphs.locate import locate
from retrograph.graphs.rules import Rules, shares
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.progress import report
from retrograph.graphs.support.text import counted
from retrograph.graphs.traits import traits_of
from retrograph.loading.games import load_game
from retrograph.solver.grundy.claims import claims_at, false_claim, small_states
from retrograph.solver.grundy.graphs import Parts
from retrograph.solver.grundy.impartial import obstacle_to_values
from retrograph.solver.grundy.table import table_of

MAX_STATES = 10_000
MOVES_PER_STATE = 6  # a game with many moves is checked at fewer states
LONGEST_GAME = 200  # plies of a sampled game
NAMING = {"labels", "moves"}  # the kinds of fault that leave play as it should be


@dataclass(frozen=True)
class Finding:
    """A fault, with the state nearest the start that shows it."""

    kind: str
    """One of rules, determinism, mutation, canonical, labels, moves, tier, parts, order and
    compiled."""
    problem: str
    """What is wrong, and the remedy."""
    state: State
    """The state that shows it."""
    label: str
    """That state as text."""
    moves: tuple[str, ...] | None
    """The labels of the moves that reach it, or None if it is reached from another root."""

    def __str__(self) -> str:
        way = "from one of the roots" if self.moves is None else f"after {' '.join(self.moves)}"
        return (
            f"{self.problem}\n  Seen at {self.label}, {'the start' if self.moves == () else way}."
        )


@dataclass(frozen=True)
class Report:
    """What `check_game` did. As text, it is what `retrograph check` prints."""

    states: int
    """How many states were checked."""
    sampled: bool
    """Whether the game has more."""
    compiles: bool
    """Whether the rules compile."""
    compiler: str
    """That in words, with each line that keeps states from compiling."""
    findings: list[Finding]
    """The faults."""

    def __str__(self) -> str:
        states = counted(self.states, "state")
        scope = (
            f"a sample of {states}: those nearest the start, and random games"
            if self.sampled
            else f"all {states}"
        )
        verdict = (
            f"{counted(len(self.findings), 'fault')} found." if self.findings else "No fault found."
        )
        return "\n".join([*map(str, self.findings), f"Checked {scope}. {verdict}", self.compiler])


class CheckError(RetrographError, AssertionError):
    """Rules with faults."""

    findings: list[Finding]
    """The faults."""
    report: Report | None
    """All that was checked."""

    def __init__(
        self, message: str, findings: list[Finding] | None = None, report: Report | None = None
    ) -> None:
        super().__init__(message)
        self.findings, self.report = findings or [], report


def check_game(game: object, *, max_states: int = MAX_STATES, seed: int = 0) -> Report:
    """Look for the faults in a game's rules that solving would not notice.

    It finds rules that are not deterministic or that change a state, states that lack equality,
    a `canonical` that is no symmetry or that merges nothing, labels that collide or do not parse
    back, two moves with one name, a move that lowers the `tier`, a small state that is not the
    sum of its `parts`, answers that go by the order of a set, and compiled rules that disagree with
    interpreted ones.

    Args:
        game: Anything that `load_game` takes.
        max_states: Past this many states it goes on with random games.
        seed: For those games.

    Returns:
        What was checked.

    Raises:
        CheckError: The rules have a fault.

    Examples:
        >>> check_game("line").states
        9
    """
    require_count(option("max_states"), max_states, 1)
    result = _Inspection(Rules(load_game(game)), max_states).run(random.Random(seed))
    if result.findings:
        raise CheckError(str(result), result.findings, result)
    return result


class _Inspection:
    def __init__(self, rules: Rules, max_states: int) -> None:
        self.rules, self.max_states = rules, max_states
        self.origins: dict[State, tuple[State, Move] | None] = {rules.start: None}
        self.answers: dict[State, tuple[Any, Any, list[tuple[Move, State]]]] = {}
        self.objects: dict[State, State] = {}  # the first of each set of equal states
        self.labels: dict[str, State] = {}
        self.findings: dict[tuple[str, str], Finding] = {}
        self.moves_seen = 0
        self.merges = False  # whether `canonical` has changed any state
        self.tiered = Rules(rules.game, symmetry=True) if overrides(rules.game, "tier") else None

    def run(self, chance: random.Random) -> Report:
        whole = self.explore()
        if not whole and not self.findings:
            self.sample(chance)
        if not self.findings:
            for state in self.answers:  # some answers change only later
                self.attempt("determinism", self.determinism, state)
        # A built-in's is right even for a variant that has no symmetry.
        home = getattr(self.rules.game.canonical, "__module__", "")
        if not (str(home).startswith("retrograph.") or self.findings or self.merges):
            problem = f"No states are merged: {idle_canonical(self.rules.start)}"
            self.findings["canonical", "idle"] = self.finding(
                "canonical", problem, self.rules.start
            )
        if has_parts(self.rules.game) and {kind for kind, _ in self.findings} <= NAMING:
            self.parts(chance)
        compiles, words = self.compare_compiled()
        return Report(len(self.answers), not whole, compiles, words, list(self.findings.values()))

    def explore(self) -> bool:
        """Check breadth first, so that witnesses are smallest. Return whether that was all."""
        queue, roots, done = [self.rules.start], self.rules.roots(), 0
        while True:
            if done == len(queue):
                queue.append(next((root for root in roots if root not in self.origins), None))
                if queue[-1] is None:
                    return True
                self.origins[queue[-1]] = None
            if done >= self.max_states or self.moves_seen > MOVES_PER_STATE * self.max_states:
                return False
            queue += self.visit(queue[done])
            done += 1

    def sample(self, chance: random.Random) -> None:
        budget = self.max_states * MOVES_PER_STATE // 4
        while budget > 0:
            state = self.rules.start
            for _ in range(LONGEST_GAME):
                if state not in self.answers:
                    self.visit(state)
                moves = self.answers.get(state, (0, 0, []))[2]
                budget -= 1 + len(moves)
                if not moves:
                    break
                state = chance.choice(moves)[1]

    def visit(self, state: State) -> list[State]:
        """Check a state, and return those that it is the first to reach."""
        report("checking", len(self.answers))
        if not self.attempt("mutation", self.mutation, state):
            return []
        checks = {
            "determinism": self.determinism,
            "canonical": self.symmetry,
            "labels": self.label,
            "moves": self.names,
            "rules": self.equality,
            "tier": self.tier,
        }
        for kind, check in checks.items():
            self.attempt(kind, check, state)
        moves = self.answers[state][2]
        self.moves_seen += len(moves)
        new = {child: (state, move) for move, child in reversed(moves) if child not in self.origins}
        self.origins |= new
        return [child for child in dict.fromkeys(child for _, child in moves) if child in new]

    def attempt(
        self, kind: str, check: Callable[[State], Iterator[tuple[str, str]]], state: State
    ) -> bool:
        """Note the first witness of each fault. Return whether the state passed."""
        try:
            faults = list(check(state))
        except RetrographError as error:
            kind, faults = "rules" if kind == "mutation" else kind, [("error", str(error))]
        for fault, problem in faults:
            if (kind, fault) not in self.findings:
                self.findings[kind, fault] = self.finding(kind, problem, state)
        return not faults

    def finding(self, kind: str, problem: str, state: State) -> Finding:
        steps: list[tuple[State, Move]] = []
        origin = state
        while (step := self.origins.get(origin)) is not None:
            steps.insert(0, step)
            origin = step[0]
        try:
            label, moves = self.rules.label(state), tuple(self.rules.move_label(*s) for s in steps)
        except RetrographError:
            label, moves = brief(state), tuple(str(move) for _, move in steps)
        return Finding(
            kind,
            problem,
            self.rules.thaw(state),
            label,
            moves if origin is self.rules.start or origin == self.rules.start else None,
        )

    def mutation(self, state: State) -> Iterator[tuple[str, str]]:
        try:
            require_no_mutation(self.rules, state)
        except RulesError as error:
            if error.__cause__:
                raise
            yield "mutation", str(error)
            return
        before = deepcopy(state)
        is_comparable = before == state
        answers = self.rules.examine(state)
        if answers[0] == CHANCE:
            self.rules.weights(state, (move for move, _ in answers[2]))
        if answers[1] is None:
            estimate = self.rules.ask(self.rules.game.evaluate, state)
            self.rules.checked_payoff(estimate, "evaluate", state)
        if is_comparable and before != state:  # by `evaluate`, or in a part that is not hashed
            getattr(state, "__dict__", {}).update(getattr(before, "__dict__", {}))
            yield "mutation", "The rules mutate the state that they are given. Build a new one."
        else:
            require_equality(self.rules, state)
            self.answers[state] = answers

    def determinism(self, state: State) -> Iterator[tuple[str, str]]:
        again = self.rules.examine(state)
        for name, first, second in zip(
            ("turn", "result", "moves"), self.answers[state], again, strict=True
        ):
            if first != second:
                yield (
                    name,
                    (
                        f"The rules are not deterministic: {name} gave {brief(first, 60)} and then "
                        f"{brief(second, 60)}. Let it depend on the state alone, and let equal "
                        "states compare equal."
                    ),
                )

    def equality(self, state: State) -> Iterator[tuple[str, str]]:
        """An `__eq__` that overlooks a part of a state merges states that play differently."""
        if self.rules.freezer:
            require_faithful(self.rules, state)
        for _, child in self.answers[state][2]:
            twin = self.objects.setdefault(child, child)
            require_alike(self.rules, twin, child)
        yield from ()

    def symmetry(self, state: State) -> Iterator[tuple[str, str]]:
        rules = self.rules
        image = rules.canonical(state)
        if image == state:
            return
        self.merges = True
        if (twice := rules.canonical(image)) != image:
            yield (
                "idempotent",
                (
                    f"canonical is not idempotent: it gives {brief(image)}, and from that "
                    f"{brief(twice)}. Return one state for the whole class, such as the least."
                ),
            )
        if self.classes_after(state) != self.classes_after(image):
            yield (
                "symmetry",
                (
                    f"canonical is not a true symmetry: it gives {rules.label(image)}, whose moves "
                    "lead to other classes of states, or by other odds. Merge only like states."
                ),
            )

    def classes_after(self, state: State) -> dict[State, Any]:
        """Return the classes that a state's moves lead to, each with its probability or 0."""
        rules, found = self.rules, dict[State, Any]()
        turn, _, moves = rules.examine(state)
        weights = rules.weights(state, (move for move, _ in moves)) if turn == CHANCE else []
        for (_, child), chance in zip_longest(moves, shares(weights, exactly=True), fillvalue=0):  # type: ignore[misc]
            image = rules.image_of(child)
            found[image] = found.get(image, 0) + chance
        return found

    def label(self, state: State) -> Iterator[tuple[str, str]]:
        label = self.rules.label(state)
        self.rules.picture(state)
        if not traits_of(self.rules.game).labels_differ:
            return
        if (other := self.labels.setdefault(label, state)) != state:
            yield (
                "collision",
                f"Labels collide: {brief(state)} and {brief(other)} share one. Show more in it.",
            )
        if "\n" in label:
            yield (
                "lines",
                "A label has several lines. Keep it to one, and draw the board in picture.",
            )
        if not overrides(self.rules.game, "parse"):
            return
        try:
            back = locate(self.rules.game, label)
        except UnknownStateError:
            yield "parse", f"A label does not parse back: parse refuses {label!r}."
            return
        if back != state:
            yield (
                "parse",
                f"A label does not parse back: parse gives {brief(back)} for {brief(state)}.",
            )

    def names(self, state: State) -> Iterator[tuple[str, str]]:
        names = Counter(self.rules.move_label(state, move) for move, _ in self.answers[state][2])
        for name, count in names.items():
            if count > 1:
                yield "names", f"Two moves have one name, {name!r}. Give each its own."

    def tier(self, state: State) -> Iterator[tuple[str, str]]:
        if self.tiered and not any(kind == "canonical" for kind, _ in self.findings):
            require_rising(self.tiered, state)
        yield from ()

    def parts(self, chance: random.Random) -> None:
        """A game that has no Grundy values may mean something else by the name."""
        if obstacle_to_values(self.rules, (answers[1] for answers in self.answers.values())):
            return
        parts = Parts(Rules(self.rules.game), self.max_states)
        try:
            states = small_states(parts, chance, 3 * MOVES_PER_STATE * self.max_states)
            claims = claims_at(parts, states or list(self.answers))
            parts.expand()
            fault = false_claim(claims, table_of(parts))
        except TooLargeError:
            note(f"No state is small enough to test its parts. Raise {option('max_states')}.")
            return
        except RetrographError as error:
            fault = self.rules.start, str(error)
        if fault:
            self.findings["parts", ""] = self.finding("parts", fault[1], fault[0])

    def compare_compiled(self) -> tuple[bool, str]:
        """Note where compiled rules disagree. Return whether they compile, and that in words."""
        if not traits_of(self.rules.game).compilable:
            return False, "Only a subclass of rg.Game is compiled."
        if obstacle := numba_obstacle():
            return False, obstacle
        from retrograph.graphs.compilers.audit import obstacles_in  # which loads Numba

        is_tiered = bool(self.tiered) and not self.findings
        rules = Rules(self.rules.game, overrides(self.rules.game, "canonical"), is_tiered)
        try:
            compiles, obstacles = obstacles_in(rules, list(self.answers) or [rules.start])
        except (DisagreementError, LuckError) as error:
            kind = "order" if isinstance(error, LuckError) else "compiled"
            self.findings[kind, ""] = self.finding(kind, str(error), error.state)
            return False, "Compiled rules cannot be used."
        except CompileError as error:
            return False, str(error)
        except RetrographError:
            return False, "Mend the rules to compile them."
        if not obstacles:
            return True, "The rules compile."
        verdict = "compile, but some states are interpreted" if compiles else "do not compile"
        return compiles, "\n  ".join([f"The rules {verdict}:", *map(str, obstacles)])

"""`GrundyValues`: the value of every state of an impartial game."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from random import Random
from typing import TYPE_CHECKING

from ..graphs.errors import InputError, brief, option
from ..graphs.expansion.expand import expand
from ..graphs.game import Game, Move, State
from ..graphs.graph import GameGraph, store_of
from ..graphs.locate import locate, spelt_by
from ..graphs.rules import Rules
from ..graphs.store.store import Store
from ..graphs.support.text import counted
from ..graphs.support.types import Fields
from ..graphs.traits import traits_of
from .display import ShowsItself
from .grundy.claims import claims_in_play, require_true
from .grundy.explain import explanation
from .grundy.graphs import WholeStates
from .grundy.nimbers import LETTERS, Loopy, Value, json_value, nim_sum, outcome_of_value
from .grundy.periods import period_of
from .grundy.table import Step, Table
from .labels import Outcome

if TYPE_CHECKING:
    import pandas

MOST_TESTED = 8


class GrundyValues(ShowsItself):
    """The Grundy values of an impartial game. `grundy` makes them.

    `values[state]` is the value of any state: an `int`, or where there is none a `Loopy`. It raises
    `UnknownStateError` for anything else. Looping over it gives the states that were expanded,
    which in a game with `parts` are the parts. It pickles.

    Examples:
        >>> import retrograph as rg
        >>> values = rg.grundy(rg.load_game("nim", piles=(3, 4, 5)))
        >>> values.value, values[1, 2, 3], values.winning_moves()
        (2, 0, [(0, 2)])
    """

    game: Game
    """The game that they are of."""

    def __init__(self, game: Game, table: Table, again: Callable[[Sequence[State]], Table]) -> None:
        """`again` values the game with some further roots."""
        self.game, self._table, self._again = game, table, again
        self._rules = table.graph.rules

    @property
    def value(self) -> Value:
        """The value of the start."""
        return self[self._rules.start]

    @property
    def outcome(self) -> Outcome:
        """What that means for the mover: "win", "loss" or "draw"."""
        return outcome_of_value(self.value)

    @property
    def engine(self) -> str:
        """What applied the rules to most states: "compiled" or "python"."""
        graph = self._table.graph
        return graph.store.engine if isinstance(graph, WholeStates) else "python"

    @cached_property
    def graph(self) -> GameGraph:
        """The graph of whole states, which a game with `parts` is expanded for. Nodes carry
        `grundy` and `outcome`, and edges `best` if they are winning moves."""
        graph, rules = self._table.graph, self._rules
        if isinstance(graph, WholeStates):
            return GameGraph(graph.store, GrundyAttributes(graph.store, self._table))
        store = store_of(expand(rules.game, symmetry=rules.symmetry))
        return GameGraph(store, GrundyAttributes(store, self._table))

    def __getitem__(self, state: State) -> Value:
        return self._table.value_of(state)

    def __contains__(self, state: State) -> bool:
        return self._table.graph.nodes_of(state) is not None

    def __iter__(self) -> Iterator[State]:
        return iter(self._table.graph.states)

    def __len__(self) -> int:
        return len(self._table.codes)

    def __repr__(self) -> str:
        return f"<GrundyValues of {type(self.game).__name__}: value {self.value}>"

    def winning_moves(self, state: State = None) -> list[Move]:
        """Return the moves to the value 0, which win.

        Where play can loop, some of those only go round it. They are left out, so that any choice
        among the others ends the game.

        Args:
            state: By default, the start.
        """
        return [move for _, move in self.winning_moves_of_sum(self._states([state]))]

    def winning_moves_of_sum(self, states: Iterable[State]) -> list[tuple[int, Move]]:
        """Return the same for several states that are played at once, like tokens on a graph.

        Args:
            states: A move is made in any one of them.

        Returns:
            Pairs of a state's place among them and its move.

        Examples:
            >>> import networkx as nx, retrograph as rg
            >>> values = rg.grundy(nx.DiGraph(["ab", "ac", "bc"]))
            >>> values["a"] ^ values["b"], values.winning_moves_of_sum(["a", "b"])
            (3, [(0, 'b')])
        """
        return [(step.place, step.move) for step in self._steps(list(states)) if step.wins]

    def explain(self, *states: State) -> str:
        """Return the working: each mex up to a state, and the nim-sum if it is a sum.

        Args:
            *states: By default the start. Several are added.
        """
        return "\n".join(explanation(self._table, self._states(states)))

    def sequence(self) -> Fields:
        """Return the values of the game's `roots` in order, or of the heaps up to the start.

        Returns:
            A dict with the "sequence", its "period" and "period_from", the first index of the
            periodic part. Those two are None unless it is seen twice over. "proved" says whether
            it must go on for ever, which is known only for the built-in `octal`. "labels" names
            each root, or each heap by its size.

        Raises:
            InputError: The game has no roots, and its start is no single number.
        """
        states, table = sequence_states(self.game), self._table
        if missing := [state for state in states if state not in self]:
            table = self._again(missing)
        values = list(map(table.value_of, states))
        period, first = period_of(values) or (None, None)
        proves = traits_of(self.game).proves_period
        is_proved = period is not None and first is not None and proves(period, first, len(values))
        has_roots = next(Rules(self.game).roots(), None) is not None
        labels = map(self._rules.label, states) if has_roots else map(str, range(len(states)))
        found = {"sequence": values, "labels": list(labels), "period": period}
        return found | {"period_from": first, "proved": is_proved}

    def summary(self, *states: State) -> Fields:
        """Return the counts and the answers that `retrograph grundy --json` prints.

        Args:
            *states: By default the start. Several are added.
        """
        table, rules, states = self._table, self._rules, tuple(self._states(states))
        value, (zeros, loopy, largest) = nim_sum(map(table.value_of, states)), table.tally
        options = [
            {
                "from": rules.label(states[step.place]),
                "move": rules.move_label(states[step.place], step.move),
                "to": rules.label(step.child),
                **json_value(step.value),
                "wins": step.wins,
            }
            for step in self._steps(states)
        ]
        form = "{from}: {move}" if states[1:] else "{move}"
        return {
            "states": len(self),
            "moves": table.graph.offsets[-1],
            "by_parts": not isinstance(table.graph, WholeStates),
            "zeros": zeros,
            "loopy": loopy,
            "largest": largest,
            "state": " + ".join(map(rules.label, states)),
            **json_value(value),
            "outcome": outcome_of_value(value),
            "winning_moves": [form.format_map(one) for one in options if one["wins"]],
            "options": options,
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each state or part, with the columns that `export` gives a table.

        Raises:
            InputError: pandas is not installed.
        """
        from .tables.rows import grundy_sheet  # which loads NumPy
        from .tables.sheets import data_frame

        return data_frame(grundy_sheet(self._table))

    def _steps(self, states: Sequence[State]) -> list[Step]:
        """What `parts` claims is first tested at these states, and after a few winning moves."""
        steps, table = self._table.steps(states), self._table
        winning = [step.child for step in steps if step.wins][:MOST_TESTED]
        for state in *map(self._rules.freeze, states), *winning:
            require_true(claims_in_play(table, state, Random(0), 1), table)
        return steps

    def _states(self, states: Sequence[State]) -> list[State]:
        return [self._rules.start if one is None else one for one in states or [None]]


@dataclass
class GrundyAttributes:
    """What the values add to the attributes of a graph of whole states."""

    store: Store
    table: Table

    def node_attributes(self, index: int) -> Fields:
        value = self.table.value_of(self.store.states[index])
        return {"grundy": value, "outcome": outcome_of_value(value)}

    def is_best(self, source: int, target: int) -> bool:
        states, stored = self.store.states, self.store.rules.representative
        if self.table.value_of(states[target]) != 0 or self.table.counters is None:
            return self.table.value_of(states[target]) == 0
        steps = self.table.steps([states[source]])
        return any(step.wins and stored(step.child) == states[target] for step in steps)


def table_in(values: GrundyValues) -> Table:
    """Return what the values read from. It is no attribute, since those are promised to users."""
    return values._table  # noqa: SLF001


def sequence_states(game: Game) -> list[State]:
    """Return the game's roots, or else each heap up to the start, and in a tuple if that is."""
    rules = Rules(game)
    if roots := list(rules.roots()):
        return roots
    start = rules.thaw(rules.start)
    is_wrapped = type(start) in (tuple, list) and len(start) == 1
    if not isinstance(size := start[0] if is_wrapped else start, Integral) or size < 0:
        raise InputError(
            f"{option('sequence')} needs a start that is one heap, and {brief(start, 40)} is not. "
            "Yield the states of the sequence from roots(), in order."
        )
    return [type(start)([heap]) if is_wrapped else heap for heap in range(int(size) + 1)]


def state_labelled(values: GrundyValues, label: str) -> State:
    """A sum that the start never reaches has a value too, so a label is first read as one."""
    spelt = [one for one in spelt_by(Rules(values.game), label.strip()) if one in values]
    states = [one for one in spelt if type(one) is type(table_in(values).graph.rules.start)]
    if len(states) == 1 and not traits_of(values.game).is_data:
        return states[0]
    return locate(values.game, label, known=values)


def value_words(value: Value) -> str:
    """Return a value and what it means, as a sentence."""
    outcome = outcome_of_value(value)
    meaning = {"win": "the mover wins", "loss": "the mover loses", "draw": "a draw by endless play"}
    position = "" if outcome == "draw" else f" ({LETTERS[outcome]}-position)"
    name = "Loopy value" if isinstance(value, Loopy) else "Grundy value"
    return f"{name} {value}: {meaning[outcome]}{position}."


def values_census(summary: Fields) -> str:
    size = counted(summary["states"], "part" if summary["by_parts"] else "state")
    facts = [f"{summary['zeros']:,} with the value 0"]
    facts += [f"{summary['loopy']:,} loopy"] if summary["loopy"] else []
    largest = "" if summary["largest"] is None else f" The largest value is {summary['largest']:,}."
    return f"{size} ({', '.join(facts)}) and {counted(summary['moves'], 'move')}.{largest}"


def period_words(found: Fields) -> str:
    last = found["labels"][-1]
    if found["period"] is None:
        return f"No period is seen up to {last}."
    period = f"Period {found['period']:,} from {found['labels'][found['period_from']]}"
    if found["proved"]:
        return f"{period}, which is proved to go on for ever."
    return f"{period}, as far as {last}. That is only seen, and not proved."

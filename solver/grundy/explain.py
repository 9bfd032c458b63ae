"""Each mex and each nim-sum, as a student would write them."""

from collections.abc import Iterable, Iterator, Sequence

from ...graphs.game import State
from ...graphs.support.notes import note
from ...graphs.support.text import set_text
from .graphs import Nodes
from .nimbers import Loopy, Value, mex, nim_sum
from .table import Table

MOST_LINES = 1_000  # nodes, past which only those that were asked about are explained
MOST_OPTIONS, MOST_VALUES = 12, 40  # that one line names; and that its set of values shows


def explanation(table: Table, states: Sequence[State]) -> list[str]:
    """Return a line for each node that the sum of these states rests on, and then for that sum."""
    asked = [node for state in states for node in table.nodes_of(state)]
    if (nodes := _below(table, asked)) is None:
        note(f"Over {MOST_LINES:,} values lead up to this one, so only the last step is explained.")
        nodes = list(dict.fromkeys(asked))
    lines = _Lines(table, nodes)
    return [*map(lines.of_node, nodes), *lines.of_sum(states)]


def _below(table: Table, asked: list[int]) -> list[int] | None:
    """Return the nodes that these lead to, in an order in which they can be worked out."""
    heights, queue = dict.fromkeys(asked, 0), list(dict.fromkeys(asked))
    for node in queue:  # grows
        fresh = dict.fromkeys(
            (n for nodes in table.onward(node) for n in nodes if n not in heights), 0
        )
        heights |= fresh
        queue += fresh
        if len(queue) > MOST_LINES:
            return None
    components, by_component = table.graph.components, dict[int, int]()
    for node in sorted(queue, key=components.__getitem__, reverse=True):
        onward = {components[n] for nodes in table.onward(node) for n in nodes} - {components[node]}
        height = max((1 + by_component[one] for one in onward), default=0)
        by_component[components[node]] = max(height, by_component.get(components[node], 0))

    def moment(node: int) -> tuple[int, int, bool, int, int]:
        counter = 0 if table.counters is None else table.counters[node]
        is_loopy, component = isinstance(table[node], Loopy), components[node]
        return by_component[component], -component, is_loopy, counter, -node

    return sorted(queue, key=moment)


class _Lines:
    def __init__(self, table: Table, nodes: list[int]) -> None:
        self.table, self.rules = table, table.graph.rules
        self.places = {node: place for place, node in enumerate(nodes)}

    def of_node(self, node: int) -> str:
        table, value = self.table, self.table[node]
        options = list(dict.fromkeys(table.onward(node)))
        if not options:
            return f"{self._g([node])} = mex{{}} = 0, since it has no move."
        doubts = [one for one in options if self._is_doubtful(one, node)]
        sure = [one for one in options if one not in doubts]
        values = sorted({table.sum_of(one) for one in sure})  # type: ignore[type-var]
        steps = [set_text(values, MOST_VALUES)]
        if len(sure) <= MOST_OPTIONS:
            sums = (" ⊕ ".join(str(table[n]) for n in one) or "0" for one in sure)
            forms = map(self._g, sure), sums, (str(table.sum_of(one)) for one in sure)
            steps = list(dict.fromkeys("{" + ", ".join(form) + "}" for form in forms))
        working = " = ".join([*(f"mex{step}" for step in steps), str(least := mex(values))])
        if isinstance(value, Loopy):
            culprit = next(one for one in doubts if not self._answer(one, least))
            return (
                f"{self._g([node])} = {value}. It would be {working}, but after the move to "
                f"{self._name(culprit)} no move leads back to {least}."
            )
        answers = (
            f"a move to {self._name(one)} is answered by {self._answer(one, least)}"
            for one in doubts
        )
        since = "; ".join(answers)
        return f"{self._g([node])} = {working}" + (f", since {since}." if doubts else "")

    def of_sum(self, states: Sequence[State]) -> Iterator[str]:
        table = self.table
        nodes = [node for state in states for node in table.nodes_of(state)]
        if len(nodes) < 2:
            return
        values = [table[node] for node in nodes]
        whole, total = " + ".join(map(self.rules.label, states)), nim_sum(values)
        yield f"g({whole}) = {self._g(nodes)} = {' ⊕ '.join(map(str, values))} = {total}"
        if isinstance(total, Loopy):
            loops = sum(isinstance(value, Loopy) for value in values)
            yield (
                "With two loopy parts, a move in one leaves the other looping."
                if loops > 1
                else "A finite value is added to each exit of a loopy one."
            )
            return
        width = max(max(values).bit_length(), 1)  # type: ignore[type-var,union-attr]
        for place, value in enumerate(values):
            yield f"  {'⊕' if place else ' '} {value:0{width}b}  ({value})"
        yield f"  = {total:0{width}b}  ({total}), adding each column without carrying"
        for node, value in dict(zip(nodes, values, strict=True)).items():
            if (goal := value ^ total) < value:  # type: ignore[operator]
                yield (
                    f"{value} ⊕ {total} = {goal}, so a move from {self._name([node])} to the value "
                    f"{goal} makes the sum 0."
                )

    def _is_doubtful(self, option: Nodes, node: int) -> bool:
        """Return whether a move leads to what is loopy, or has no value yet."""
        is_later = any(self.places.get(one, -1) >= self.places[node] for one in option)
        is_later &= isinstance(self.table[node], int)
        return is_later or isinstance(self.table.sum_of(option), Loopy)

    def _answer(self, option: Nodes, value: Value) -> str | None:
        """Return in words the earliest move from a sum to this value, if there is one."""
        table = self.table
        replies = (
            (*option[:place], *nodes, *option[place + 1 :])
            for place, node in enumerate(option)
            for nodes in table.onward(node)
        )
        fitting = [one for one in replies if table.sum_of(one) == value]
        fitting.sort(key=lambda one: max((self.places.get(n, -1) for n in one), default=-1))
        return f"one to {self._name(fitting[0])}" if fitting else None

    def _name(self, nodes: Iterable[int]) -> str:
        return " + ".join(map(self._label, nodes)) or "nothing"

    def _g(self, nodes: Iterable[int]) -> str:
        labels = map(self._label, nodes)
        terms = (f"g{one}" if one[:1] + one[-1:] == "()" else f"g({one})" for one in labels)
        return " ⊕ ".join(terms) or "0"

    def _label(self, node: int) -> str:
        return self.rules.label(self.table.graph.states[node])

"""An expanded game: its arena, with the states and the rules that it came from."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..errors import NeedsDiskError, RulesError, TooLargeError, brief, names_flags, option
from ..game import Move, State
from ..identity.fingerprint import Fingerprint
from ..rules import Rules
from ..support.text import counted
from ..traits import has_chance, traits_of
from .arena import Arena
from .states import States

MOST_STATES = 1_250_000_000  # what a table of 2³¹ slots can number


@dataclass(eq=False, repr=False, kw_only=True)
class Store(Arena):
    """States are numbered as a breadth-first search finds them, from the start, then the roots."""

    rules: Rules
    states: States
    root_layer: int  # the first layer that the start does not reach; depths begin again there
    engine: str = "python"  # which expanded most of it
    fingerprint: Fingerprint | None = None  # of the game, as it was before it was expanded

    def __post_init__(self) -> None:
        self.relative, self.endless = self.rules.relative, self.rules.endless

    @property
    def reached(self) -> int:
        """The number of states that the start leads to. They come first."""
        return self.layers[self.root_layer]

    def depth(self, index: int) -> int:
        layer = bisect_right(self.layers, index) - 1
        return layer if layer < self.root_layer else layer - self.root_layer

    def moves(self, index: int) -> list[tuple[Move, int]]:
        """Return each move with its target. Moves are not stored: the rules give them again.

        They may do so in another order, if they go through a set, so targets pair them off.
        """
        state, targets = self.states[index], self.successors(index)
        numbers = {self.states[target]: target for target in targets}
        names: dict[int | None, list[Move]] = {}
        for move, child in reversed(self.rules.examine_again(state)[2]):
            stored = child if child in numbers else self.rules.representative(child)
            names.setdefault(numbers.get(stored), []).append(move)
        if {target: len(some) for target, some in names.items()} != Counter(targets):
            raise changed_rules(state)
        return [(names[target].pop(), target) for target in targets]

    def is_back_edge(self, source: int, target: int) -> bool:
        return (
            self.depth(target) <= self.depth(source)
            and self.components[source] == self.components[target]
        )


def changed_rules(state: State) -> RulesError:
    return RulesError(
        f"The moves from {brief(state)} are not those that were expanded. Rules must give the "
        "same answers every time, and canonical must be a true symmetry; `retrograph check` "
        "tests both."
    )


def too_large(
    limit: int | None, found: int, layers: Sequence[int], rules: Rules | None = None
) -> TooLargeError:
    """Describe work that passed `limit` states, or with None the memory available.

    The `rules` are given if solving them from disk would do as well.
    """
    sizes = [stop - start for start, stop in pairwise(layers[-5:])]
    cause = "outgrew the memory available" if limit is None else f"has over {limit:,} states"
    remedies = [] if rules and rules.symmetry else [option("symmetry", True)]
    remedies += ["a smaller variant", "prove for one state's value alone", "a search to a depth"]
    kind = TooLargeError
    if limit not in (None, MOST_STATES):
        remedies.append(f"a higher {option('max_states')}")
    elif rules and not has_chance(rules.game) and traits_of(rules.game).has_keys:
        remedies.append(f"solving from disk, with {option('work_dir', 'work')}")
        kind = NeedsDiskError
    error = kind(
        f"The game {cause}: stopped with {counted(found, 'state')} found, "
        f"{counted(len(layers) - 1, 'layer')} deep. "
        f"The last whole layers had {', '.join(f'{size:,}' for size in sizes) or 'no'} states. "
        f"To learn its size, use {'retrograph ' if names_flags() else 'rg.'}forecast.\n"
        f"Try {', '.join(remedies[:-1])}, or {remedies[-1]}."
    )
    error.limit = limit
    return error

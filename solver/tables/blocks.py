"""The states of a solution in blocks, with what is known of each as arrays.

A block works out only what is asked of it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ...graphs.game import MAX, Move, State
from ...graphs.kernels.arrays import Array
from ...graphs.keys.arrays import as_integers, joined
from ...graphs.rules import Rules
from ...graphs.store.keyed_states import KeyedStates
from ...graphs.store.kinds import TURN_MASK
from ...graphs.store.store import changed_rules
from ..distances import Distances
from ..labels import GraphLabelling, Labelling, Worth, backed_up, is_best, steps_from
from ..saved.reading import FileLabelling
from ..saved.shards import Shard
from ..saved.writing import coded

if TYPE_CHECKING:
    from ..tiers.examiner import TierExaminer
    from ..tiers.looking import ShardIndex

BLOCK = 1 << 13  # states
WORTH_COMPILING = 50_000  # states of a file
ROOM = 1 << 21  # moves that are looked up at once


class Block(Protocol):
    @property
    def indices(self) -> Sequence[int]:
        """The numbers of its states."""

    @property
    def worths(self) -> list[Worth]:
        """Every worth that they may have."""

    @property
    def codes(self) -> Array:
        """Each state's place in `worths`."""

    @property
    def states(self) -> list[State]: ...

    def turns(self, which: Array) -> Array: ...

    def depths(self) -> list[int] | list[None]: ...

    def best_moves(self) -> Iterator[Sequence[Move]]: ...


class Onward(NamedTuple):
    """The moves of a block's states, in the order in which they were expanded."""

    offsets: list[int]
    are_best: Array
    children: Callable[[Array], list[State]]  # where some of them lead, as it is stored


class ListedBlock:
    """Any states of any labelling, one at a time."""

    def __init__(
        self, labelling: Labelling, indices: Sequence[int], states: Sequence[State] = ()
    ) -> None:
        self.labelling, self.indices, self._states = labelling, indices, states

    @cached_property
    def worths(self) -> list[Worth]:
        return list(map(self.labelling.worth, self.indices))

    @property
    def codes(self) -> Array:
        return np.arange(len(self.indices))

    @cached_property
    def states(self) -> list[State]:
        return list(self._states or map(self.labelling.state, self.indices))

    def turns(self, which: Array) -> Array:
        examine, places = self.labelling.rules.examine, self.codes[which].tolist()
        return np.array([examine(self.states[place], most=1)[0] for place in places], np.uint8)

    def depths(self) -> list[int] | list[None]:
        if isinstance(self.labelling, GraphLabelling):
            return list(map(self.labelling.store.depth, self.indices))
        return [None] * len(self.indices)

    def best_moves(self) -> Iterator[Sequence[Move]]:
        return map(partial(_best_by_rules, self.labelling), self.states, self.indices)


class GraphBlock:
    def __init__(self, solved: GraphLabelling, indices: range) -> None:
        self.solved, self.store, self.indices = solved, solved.store, indices
        self._own = slice(indices.start, indices.stop)

    @cached_property
    def _coded(self) -> tuple[Array, list[Worth]]:
        if isinstance(worths := self.solved.worths, Distances):
            return coded(worths, self._own)
        return np.arange(len(self.indices)), list(map(worths.__getitem__, self.indices))

    codes = property(lambda self: self._coded[0])
    worths = property(lambda self: self._coded[1])

    @cached_property
    def states(self) -> list[State]:
        return self._states_at(np.arange(self.indices.start, self.indices.stop))

    def turns(self, which: Array) -> Array:
        return np.asarray(self.store.kinds)[self._own][which] & TURN_MASK

    def depths(self) -> list[int]:
        numbers, root = np.arange(self.indices.start, self.indices.stop), self.store.root_layer
        layers = np.searchsorted(np.asarray(self.store.layers), numbers, "right") - 1
        return np.where(layers < root, layers, layers - root).tolist()

    def best_moves(self) -> Iterator[Sequence[Move]]:
        solved, store = self.solved, self.store
        offsets = np.asarray(store.offsets[self.indices.start : self.indices.stop + 1])
        targets, degrees = np.asarray(store.targets[offsets[0] : offsets[-1]]), np.diff(offsets)
        if isinstance(solved.worths, Distances):
            are_best = _are_best(store.rules, self, degrees, *coded(solved.worths, targets))
        else:
            moves = (np.repeat(one, degrees).tolist() for one in (self.turns(...), self.indices))
            are_best = np.array([*map(solved.is_best_move, *moves, targets.tolist())], bool)
        onward = Onward(
            (offsets - offsets[0]).tolist(), are_best, lambda some: self._states_at(targets[some])
        )
        return _named(solved, self, onward)

    def _states_at(self, indices: Array) -> list[State]:
        if isinstance(states := self.store.states, KeyedStates):
            return states.codec.decode_all(as_integers(states.keys[indices]))
        return list(map(states.__getitem__, indices.tolist()))


class FileRules:
    """Compiled rules for the keys of a file. They are made when they are first needed."""

    def __init__(self, labelling: FileLabelling) -> None:
        self.labelling = labelling

    @cached_property
    def examiner(self) -> "TierExaminer":
        from ..tiers.examiner import TierExaminer  # which loads Numba

        rules, file = self.labelling.rules, self.labelling.file
        return TierExaminer(Rules(rules.game, rules.symmetry, file.is_tiered), "auto", file.layout)

    @cached_property
    def indexes(self) -> "dict[int, ShardIndex]":
        from ..tiers.looking import indexes_of

        return indexes_of(self.labelling.file.sharded.shards)


class FileBlock:
    def __init__(self, rules: FileRules, shard: Shard, block: int, first: int) -> None:
        self.rules, self.labelling, self.shard, self.block = rules, rules.labelling, shard, block
        start = block * shard.index["block"]
        self.indices = range(first + start, first + min(start + shard.index["block"], len(shard)))

    @property
    def worths(self) -> list[Worth]:
        return self.shard.worths

    @cached_property
    def codes(self) -> Array:
        return self.shard.labels(self.block)

    @cached_property
    def _keys(self) -> Array:
        return self.shard.keys(self.block)

    @cached_property
    def states(self) -> list[State]:
        keys, layout = as_integers(self._keys), self.labelling.layout
        return layout.decode_all(keys) if layout else keys

    def turns(self, which: Array) -> Array:
        if not self.labelling.rules.asks_turn:
            return np.full(len(self.indices), MAX, np.uint8)[which]
        batches = self.rules.examiner.rounds(self._keys[which], ROOM)
        return np.concatenate([np.empty(0, np.uint8), *(batch.turns for batch in batches)])

    def depths(self) -> list[None]:
        return [None] * len(self.indices)

    def best_moves(self) -> Iterator[Sequence[Move]]:
        from ..tiers.looking import WorthLookup, source_of

        examiner = self.rules.examiner
        lookup, codes = WorthLookup(examiner, self.rules.indexes), []
        for batch in (batches := list(examiner.rounds(self._keys, ROOM))):
            codes.append(lookup.codes(batch.children.copy()))
            if (place := source_of(batch, codes[-1])) is not None:
                raise changed_rules(examiner.state(batch.keys, place))
        degrees = np.concatenate([batch.degrees for batch in batches])
        children = joined([batch.children for batch in batches])
        are_best = _are_best(
            examiner.rules, self, degrees, np.concatenate(codes), list(lookup.worth_codes)
        )
        offsets = [0, *degrees.cumsum().tolist()]
        onward = Onward(
            offsets, are_best, lambda some: examiner.codec.decode_all(as_integers(children[some]))
        )
        return _named(self.labelling, self, onward)


def blocks_of(labelling: Labelling) -> list[Callable[[], Block]]:
    """Return what makes each block, in the order of the numbers. The labelling must be `listed`."""
    if (
        isinstance(labelling, FileLabelling)
        and labelling.streams
        and len(labelling) > WORTH_COMPILING
    ):
        rules, first, blocks = FileRules(labelling), 0, list[Callable[[], Block]]()
        for shard in labelling.file.sharded.shards:
            blocks += [partial(FileBlock, rules, shard, block, first) for block in shard.blocks]
            first += len(shard)
        return blocks
    spans = [range(len(labelling))[n : n + BLOCK] for n in range(0, len(labelling), BLOCK)]
    if isinstance(labelling, GraphLabelling):
        return [partial(GraphBlock, labelling, span) for span in spans]
    return [partial(ListedBlock, labelling, span) for span in spans]


def _are_best(
    rules: Rules, block: Block, degrees: Array, codes: Array, worths: list[Worth]
) -> Array:
    """Return whether each move is best. `codes` has the place in `worths` of where it leads."""
    pairs = np.repeat(block.codes.astype(np.int64), degrees) * len(worths) + codes
    used, places = np.unique(pairs, return_inverse=True)
    parts = (divmod(pair, len(worths)) for pair in used.tolist())
    found = [is_best(rules, block.worths[own], backed_up(rules, worths[to])) for own, to in parts]
    return np.array(found, bool)[places]


def _named(labelling: Labelling, block: Block, onward: Onward) -> Iterator[Sequence[Move]]:
    """Only the rules know the moves. If they come in another order now, each is looked up."""
    rules, best = labelling.rules, np.flatnonzero(onward.are_best)
    children, places = onward.children(best), best.tolist()
    ends = pairwise(np.searchsorted(best, onward.offsets).tolist())
    rules.examine_again(block.states[0])
    for state, index, (start, stop), (first, last) in zip(
        block.states, block.indices, pairwise(onward.offsets), ends, strict=True
    ):
        found = []
        if first < last and len(moves := rules.examine(state, False)[2]) == stop - start:
            for item in range(first, last):
                move, child = moves[places[item] - start]
                if child == children[item] or rules.representative(child) == children[item]:
                    found.append(move)
        yield found if len(found) == last - first else _best_by_rules(labelling, state, index)


def _best_by_rules(labelling: Labelling, state: State, index: int) -> list[Move]:
    turn, _, moves = labelling.rules.examine_again(state)
    steps = steps_from(labelling, state, index, moves)
    return [step.move for step in steps if labelling.is_best_move(turn, index, step.target)]

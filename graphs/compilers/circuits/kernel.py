"""Runs any circuit on 1,024 states at once. It is the same for all games, so it is cached on disk.

A *row* is 16 words that hold one bit of each state: bit j of word w belongs to state 16j + w.
Turning 64 rows about, as 16 squares of 64 × 64 bits, gives one word for each state, in order.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic

from ...kernels.arrays import Array
from ...kernels.primitives import helper
from ...keys.layout import WORD
from ...support.types import Function
from ..interface import DECLINED
from .lanes import INPUTS, LANES, ROW, ZEROS

SPARSE = 400  # bits, up to which copying each to its child is quicker than turning them all about


@helper
def run(
    gates: Array,
    fact_wires: Array,
    guard_wires: Array,
    slots: Array,
    child_wires: Array,
    rows: Array,
    scratch: Array,
    keys: Array,
    facts: Array,
    degrees: Array,
    children: Array,
    sites: Array,
    done: int,
    used: int,
) -> tuple[int, int]:
    """Go on from state `done` and child `used`, until `children` is full. Return those two.

    The gates and wires are a `Program`'s. `keys` and `children` have a row of words for each.
    `slots` has each site's place in `child_wires`, or −1 if it has no child but is a stage's item.
    It writes `degrees`, `children`, and `facts`, whose lowest bit says that a state is declined.
    Unless `sites` is empty, it writes there the site of each child.
    """
    ends, answered = (
        scratch[:LANES],
        scratch[LANES : LANES + ROW],
    )  # of each state's children; a row
    while done < len(keys):
        count = min(LANES, len(keys) - done)
        for word in range(keys.shape[1]):
            for state in range(count):
                rows[state] = keys[done + state, word]
            _turn_about(rows)
            for bit in range(WORD):
                _gate(rows, ROW * (INPUTS + WORD * word + bit), ROW * bit, ROW * ZEROS, 0, -1, 0)
        for gate in gates:
            _gate(rows, gate[0], gate[1], gate[2], gate[3], gate[4], gate[5])

        _gather(rows, fact_wires)
        answered[:] = 0
        for state in range(count):
            facts[done + state] |= rows[state]
            answered[state % ROW] |= (~facts[done + state] & 1) << (state // ROW)
            ends[state] = 0
        for wire in guard_wires:
            for word in range(ROW):
                moving = _word(rows, wire, word) & answered[word]
                while moving:
                    ends[ROW * _lowest(moving) + word] += 1
                    moving &= moving - 1
        total = used
        for state in range(count):
            degrees[done + state] = DECLINED if facts[done + state] & 1 else ends[state]
            ends[state], total = total, total + ends[state]
        if total > len(children):
            break

        for site, wire in enumerate(guard_wires):
            if len(sites):
                for word in range(ROW):
                    moving = _word(rows, wire, word) & answered[word]
                    while moving:
                        state = ROW * _lowest(moving) + word
                        sites[ends[state]] = site
                        ends[state] += slots[site] < 0
                        moving &= moving - 1
            if slots[site] >= 0:
                _emit(rows, wire, child_wires[slots[site]], scratch, keys[done:], children)
        done, used = done + count, total
    return done, used


@helper
def _emit(
    rows: Array, guard: int, wires: Array, scratch: Array, keys: Array, children: Array
) -> None:
    """Write out the child of each state that moves at one site."""
    ends, answered, changed = scratch[:LANES], scratch[LANES : LANES + ROW], scratch[LANES + ROW :]
    movers = 0
    for word in range(ROW):
        movers += _ones(_word(rows, guard, word) & answered[word])
    for part in range(len(wires) if movers else 0):
        kept = count = 0
        for bit in range(WORD):
            is_kept = wires[part, bit] == 2 * (INPUTS + WORD * part + bit)
            kept |= is_kept << bit
            changed[count] = bit
            count += not is_kept and wires[part, bit] != 2 * ZEROS
        is_sparse, is_last = movers * count < SPARSE, part == len(wires) - 1
        if not is_sparse:
            _gather(rows, wires[part])
        for word in range(ROW):
            moving = _word(rows, guard, word) & answered[word]
            while moving:
                lane = _lowest(moving)
                state = ROW * lane + word
                child = keys[state, part] & kept if is_sparse else rows[state]
                for bit in changed[: count if is_sparse else 0]:
                    child |= (_word(rows, wires[part, bit], word) >> lane & 1) << bit
                children[ends[state], part] = child
                ends[state] += is_last
                moving &= moving - 1


@helper
def _word(rows: Array, wire: int, word: int) -> int:
    return rows[ROW * (wire >> 1) + word] ^ -(wire & 1)


@helper
def _gather(rows: Array, wires: Array) -> None:
    """Leave at the start of the rows a word for each state, with the bits of 64 wires."""
    for bit in range(WORD):
        _gate(rows, ROW * bit, ROW * (wires[bit] >> 1), ROW * ZEROS, -(wires[bit] & 1), -1, 0)
    _turn_about(rows)


@helper
def _turn_about(rows: Array) -> None:
    """Transpose by swapping ever smaller blocks (Warren, Hacker's Delight, section 7-3)."""
    span, mask = WORD // 2, 0xFFFFFFFF
    while span:
        for pair in range(WORD // 2):
            row = pair + (pair & -span)
            _exchange(rows, ROW * row, ROW * (row + span), span, mask)
        span >>= 1
        mask ^= mask << span


def _on_rows(body: Callable[..., None]) -> Function:
    """Return the code for an intrinsic whose arguments are an array and some integers."""

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = ir.VectorType(ir.IntType(WORD), ROW)

        def row(start: ir.Value) -> ir.Value:
            return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())

        def spread(number: ir.Value) -> ir.Value:
            first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(
                first, vector(None), ir.VectorType(ir.IntType(32), ROW)(None)
            )

        pairs = zip(arguments[1:], signature.args[1:], strict=True)
        body(
            builder,
            row,
            spread,
            *(context.cast(builder, x, kind, types.int64) for x, kind in pairs),
        )
        return context.get_dummy_value()

    return lower


@intrinsic
def _gate(
    typing: Context,
    rows: types.Type,
    to: types.Type,
    a: types.Type,
    b: types.Type,
    not_a: types.Type,
    not_b: types.Type,
    xor: types.Type,
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Write the AND of two rows, or their XOR. The last three are masks: 0 for no, -1 for yes."""

    def body(
        builder: ir.IRBuilder,
        row: Callable[[ir.Value], ir.Value],
        spread: Callable[[ir.Value], ir.Value],
        to: ir.Value,
        a: ir.Value,
        b: ir.Value,
        not_a: ir.Value,
        not_b: ir.Value,
        xor: ir.Value,
    ) -> None:
        x = builder.xor(builder.load(row(a), align=8), spread(not_a))
        y = builder.xor(builder.load(row(b), align=8), spread(not_b))
        either = builder.and_(builder.or_(x, y), spread(xor))
        builder.store(builder.xor(builder.and_(x, y), either), row(to), align=8)

    return types.none(rows, to, a, b, not_a, not_b, xor), _on_rows(body)


@intrinsic
def _exchange(
    typing: Context,
    rows: types.Type,
    a: types.Type,
    b: types.Type,
    span: types.Type,
    mask: types.Type,
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Swap the bits of row b that are under a mask with those `span` places higher in row a."""

    def body(
        builder: ir.IRBuilder,
        row: Callable[[ir.Value], ir.Value],
        spread: Callable[[ir.Value], ir.Value],
        a: ir.Value,
        b: ir.Value,
        span: ir.Value,
        mask: ir.Value,
    ) -> None:
        x, y = builder.load(row(a), align=8), builder.load(row(b), align=8)
        change = builder.and_(builder.xor(builder.lshr(x, spread(span)), y), spread(mask))
        builder.store(builder.xor(x, builder.shl(change, spread(span))), row(a), align=8)
        builder.store(builder.xor(y, change), row(b), align=8)

    return types.none(rows, a, b, span, mask), _on_rows(body)


@intrinsic
def _lowest(typing: Context, word: types.Type) -> tuple[Signature, Callable[..., ir.Value]]:
    """Return the place of the lowest bit that is set."""

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


@intrinsic
def _ones(typing: Context, word: types.Type) -> tuple[Signature, Callable[..., ir.Value]]:
    return types.int64(types.int64), lambda context, builder, _, words: builder.ctpop(*words)

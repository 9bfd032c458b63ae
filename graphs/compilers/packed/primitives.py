"""What the drivers need beyond Python: arrays, and the rules' answers held to their contract.

A driver calls these without their first argument, and the compiler emits their code in place.
"""

import inspect
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from ..interface import PLAYING
from .base.emitter import NOWHERE, Emitter, Give, Place, primitive
from .base.kinds import (
    INT,
    NONE,
    Constant,
    Kind,
    List,
    Number,
    Position,
    Record,
    Unsupported,
    Value,
    constant,
    describe,
    integer,
    join,
    record,
    type_of,
)
from .base.source import SINK
from .containers import sequences
from .containers.iterators import advance
from .containers.tables import as_table
from .numbers import scalars
from .numbers.lookalikes import plain


def buffer(out: Emitter, place: int, cell: str) -> Value:
    """Return one of the arrays that `Machine.run` was given, of integers such as "i32"."""
    return out.load("%words", Record(cell, (INT, INT)), 16 * place)


@primitive
def size(out: Emitter, array: Value) -> Value:
    return array.parts[1]


@primitive
def read(out: Emitter, array: Value, index: Value) -> Value:
    """Read from an array of int64. Neither this nor `write` checks the index."""
    return integer(out.get(f"load i64, {_cell(out, array, index)[1]}"))


@primitive
def write(out: Emitter, array: Value, index: Value, number: Value) -> Value:
    word, (cell, pointer) = _as_integer(out, number).word, _cell(out, array, index)
    if cell != "i64":
        word = out.get(f"trunc i64 {word} to {cell}")
    out.do(f"store {cell} {word}, {pointer}")
    return NONE


def _cell(out: Emitter, array: Value, index: Value) -> tuple[str, str]:
    assert isinstance(array.kind, Record)
    cell = str(array.kind.name)
    offset = out.compute("mul", index.word, int(cell[1:]) // 8)
    return cell, out.pointer(array.word, offset, cell)


@primitive
def attempt(out: Emitter, function: Value, *arguments: Value) -> Value:
    """Return what a function does, or None where it declines."""

    def paths(give: Give) -> None:
        declined, outer = out.new_block(), out.on_decline
        out.on_decline = declined.label
        with out.path():
            give(out.program.call(out, function, arguments))
        out.block, out.on_decline = declined, outer
        give(NONE)

    return out.gather(paths)


@primitive
def ask_integer(out: Emitter, method: Value, state: Value) -> Value:
    return out.cases(partial(_as_integer, out), _ask(out, method, state))


@primitive
def ask_payoff(out: Emitter, method: Value, state: Value) -> Value:
    """Return PLAYING, or the bits of the payoff as a float."""
    return out.cases(partial(payoff_bits, out), _ask(out, method, state))


@primitive
def ask_odds(out: Emitter, method: Value, state: Value, pair: Value) -> Value:
    """Return the bits of an outcome's odds as a float."""
    move = sequences.unpack(out, as_table(out, plain(pair)), 2)[0]
    return out.cases(partial(payoff_bits, out), _ask(out, method, state, move))


@primitive
def payoff_bits(out: Emitter, payoff: Value) -> Value:
    payoff = plain(payoff)
    if payoff == NONE:
        return constant(PLAYING)
    if isinstance(payoff.kind, Constant) and type(payoff.kind.value) is not int:
        raise Unsupported(f"a payoff is {describe(payoff.kind)}. Return an int or a float.")
    if not isinstance(payoff.kind, Number) or payoff.kind.is_bool:
        raise out.dead_end("a payoff is not a float or a 64-bit integer. Return one.")
    double = scalars.as_double(out, payoff)
    out.require(out.get(f"fcmp ord double {double}, 0.0"), scalars.NOT_A_NUMBER)
    unsigned_zero = out.get(f"fadd double {double}, 0.0")  # −0.0 has bits of its own
    return integer(scalars.from_double(out, unsigned_zero).word)


@primitive
def ask_each(out: Emitter, method: Value, state: Value, sink: Value) -> Value:
    """Hand each item of a method's answer to a sink: a function and its first argument."""

    def drain(items: Value) -> Value:
        position = items.kind.name if isinstance(items.kind, Record) else None
        if not isinstance(position, Position):
            return out.call(_pour, items, sink)
        # A generator that calls the sink itself never has to pause.
        names, parts = position.source.live[position.step], items.parts
        if SINK in names:
            parts[names.index(SINK)] = sink
        return out.program.run(out, record(position, parts))

    return out.cases(drain, _ask(out, method, state))


def _pour(items: Any, sink: Any) -> None:
    function, arguments = sink
    for item in items:
        function(arguments, item)


@primitive
def child_of(out: Emitter, pair: Value) -> Value:
    pair = as_table(out, plain(pair))
    # A list could be changed after it is yielded, and before the interpreter reads it.
    if isinstance(pair.kind, List) or type_of(pair.kind) not in (tuple, list):
        if pair == NONE:
            raise out.dead_end()
        raise Unsupported(f"a move is {describe(pair.kind)}. Yield a tuple: (move, next_state).")
    return out.cases(partial(_as_integer, out), sequences.unpack(out, pair, 2)[1])


@primitive
def next_integer(out: Emitter, method: Value, saved: Value) -> Value:
    """Return a generator's next item, or None. Its frame is kept in an array, of zeros at first."""

    def step(out: Emitter, kind: Kind, give: Give, keep: Give) -> None:
        def on_item(item: Value, rest: Value) -> None:
            keep(rest)
            give(out.cases(partial(_as_integer, out), item))

        def go_on(paused: Value) -> None:
            generator = _ask(out, method) if paused == NONE else paused
            advance(out, generator, on_item, lambda: give(NONE))

        out.split(out.load(saved.word, kind), go_on)

    kinds, kind = [NONE], None
    while kind != (wider := _joined(kinds)):
        kind = wider
        trial = Emitter(out.program, out.place)
        with trial.path():
            step(trial, kind, lambda _: None, kinds.append)
    return out.gather(
        lambda give: step(
            out, wider, give, lambda rest: out.store(saved.word, out.widen(rest, wider))
        )
    )


def _joined(values: list[Value]) -> Kind:
    return reduce(join, (value.kind for value in values))


def _ask(out: Emitter, method: Value, *arguments: Value) -> Value:
    assert isinstance(method.kind, Constant)
    out.place = place_of(method.kind.value)
    return out.program.call(out, method, arguments)


def _as_integer(out: Emitter, number: Value) -> Value:
    number = plain(number)
    if not (isinstance(number.kind, Number) and number.kind.is_integer):
        raise out.dead_end(f"{describe(number.kind)} is given for an int. Convert it with int().")
    return integer(scalars.as_int(out, number))


def place_of(method: Callable[..., object]) -> Place:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else NOWHERE

"""Calls to helpers that the user has compiled with `numba.njit`.

The interpreter runs such a helper's machine code, with Numba's types, its wrapping and its frozen
globals. So compiled rules run that same code, through a bridge that Numba compiles too. The bridge
takes words, and leaves its answer in the arena's free space:

    def bridge(space, room, w0):
        words = numba.carray(space, room, np.int64)
        answer = helper(np.int64(w0))
        end = 1
        words[0] = answer
        return end
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numba
import numpy as np
from numba import types
from numba.np.numpy_support import as_dtype

from ...kernels import bits  # noqa: F401  (so that helpers may call int.bit_count)
from .base.emitter import Emitter
from .base.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER_TYPES,
    UINT64,
    Cells,
    Constant,
    List,
    Number,
    Unsupported,
    Value,
    Word,
    describe,
    is_named_tuple,
    is_record,
    record,
    type_of,
)
from .base.machine import ANSWER, ARENA, END, ERROR, TOP
from .containers import arrays, sequences
from .containers.tables import as_table
from .numbers.scalars import convert

NumbaType: TypeAlias = Any
Reader: TypeAlias = Callable[[Emitter, Word], Value]  # given the address of an answer's words

OPTIONS = {"boundscheck": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
REMEDY = "Remove its decorator, since plain helpers are compiled too."


def is_jitted(thing: Any) -> bool:
    return isinstance(thing, numba.core.registry.CPUDispatcher)


def call(out: Emitter, helper: Any, keywords: Sequence[str], *arguments: Value) -> Value:
    """Call a helper, of whose arguments the last are given by these keywords."""
    bridge = _Bridge(helper)
    spelt = [bridge.argument(out, argument) for argument in arguments]
    key = helper, keywords, tuple(argument.kind for argument in arguments)
    if key not in out.program.kept:
        out.program.kept[key] = bridge.compile(spelt, keywords)
    _, address, read = out.program.kept[key]

    top, end, answer, error = (
        out.get(f"getelementptr i64, i64* %arena, i64 {word}") for word in (TOP, END, ANSWER, ERROR)
    )
    space = out.get(f"load i64, i64* {top}")
    room = out.compute("lshr", out.compute("sub", out.get(f"load i64, i64* {end}"), space), 3)
    # Numba's functions take the places for their answer and their error, and return a status.
    words = [space, room, *bridge.words]
    function = out.get(f"inttoptr i64 {address} to i32 (i64*, i64*{', i64' * len(words)})*")
    listed = "".join(f", i64 {word}" for word in words)
    status = out.get(f"call i32 {function}(i64* {answer}, i64* {error}{listed})")
    out.require(out.get(f"icmp eq i32 {status}, 0"))
    return read(out, out.allocate(out.compute("mul", out.get(f"load i64, i64* {answer}"), 8)))


class _Bridge:
    """Writes the bridge for one helper and one set of kinds of argument."""

    def __init__(self, helper: Any) -> None:
        self.helper, self.names = helper, {"helper": helper, "numba": numba, "np": np}
        self.words: list[Word] = []
        self.parameters: list[NumbaType] = [types.voidptr, types.int64]
        self.lines: list[str] = []
        self.variables: dict[str, NumbaType] = {}  # that are converted to a type when assigned
        self.shares_memory = False  # whether the helper is given an array that may change

    def name(self, thing: Any) -> str:
        self.names[name := f"g{len(self.names)}"] = thing
        return name

    def parameter(self, word: Word, found: NumbaType = types.int64) -> str:
        self.words.append(word)
        self.parameters.append(found)
        return f"w{len(self.words) - 1}"

    def argument(self, out: Emitter, value: Value) -> tuple[str, NumbaType]:
        """Return the expression that makes a value again from its words, and its type."""
        found = type_of(value.kind)
        if isinstance(value.kind, Number):
            word = self.parameter(value.word)
            if value.kind.is_float:
                word = f"np.int64({word}).view(np.float64)"
            return f"{self.name(np.dtype(found).type)}({word})", numba.from_dtype(np.dtype(found))
        if found is np.ndarray:
            view = arrays.view_of(as_table(out, value))
            out.require(view.is_contiguous(out), arrays.SCATTERED)
            self.shares_memory |= view.cells.writable
            address = self.parameter(view.address, types.voidptr)
            shape = "".join(f"{self.parameter(size)}, " for size in view.sizes)
            dtype = view.cells.number.type
            # Calling a table read-only makes Numba refuse a helper that would change it.
            array = types.Array(numba.from_dtype(dtype), len(view.sizes), "C")
            text = f"numba.carray({address}, ({shape}), {self.name(dtype)})"
            if not view.cells.turned:
                return text, array.copy(readonly=not view.cells.writable)
        elif is_record(value, tuple) or is_named_tuple(found):
            parts = [self.argument(out, part) for part in value.parts]
            maker = "" if found is tuple else self.name(found)
            whole = types.BaseTuple.from_types([part for _, part in parts], found)
            return f"{maker}({''.join(f'{text}, ' for text, _ in parts)})", whole
        elif isinstance(value.kind, Constant) and found not in (list, set, dict):
            with suppress(ValueError):
                return self.name(value.kind.value), numba.typeof(value.kind.value)
        raise Unsupported(f"passing {describe(value.kind)} to Numba is not compiled. {REMEDY}")

    def compile(
        self, arguments: list[tuple[str, NumbaType]], keywords: Sequence[str]
    ) -> tuple[Any, int, Reader]:
        """Return the bridge, the address of its code, and the reader of its answers."""
        labels = [""] * (len(arguments) - len(keywords)) + [f"{name}=" for name in keywords]
        listed = ", ".join(label + text for label, (text, _) in zip(labels, arguments, strict=True))
        found = [found for _, found in arguments]
        split = len(found) - len(keywords)
        context = self.helper.typingctx
        try:
            named = dict(zip(keywords, found[split:], strict=True))
            signature = context.resolve_function_type(
                numba.typeof(self.helper), found[:split], named
            )
            width, read = self.answer(signature.return_type)
            head = [
                f"def bridge(space, room{''.join(f', w{i}' for i in range(len(self.words)))}):",
                "words = numba.carray(space, room, np.int64)",
                f"answer, end = helper({listed}), {width}",
            ]
            exec("\n ".join([*head, *self.lines, "return end"]), self.names)
            jit = numba.njit(types.int64(*self.parameters), locals=self.variables, **OPTIONS)
            bridge = jit(self.names["bridge"])
        except Unsupported:
            raise
        except Exception:  # Numba raises many kinds
            raise Unsupported(f"Numba does not compile this call. {REMEDY}") from None
        (done,) = bridge.overloads.values()
        return bridge, done.library.get_pointer_to_function(done.fndesc.llvm_func_name), read

    def answer(self, found: NumbaType) -> tuple[int, Reader]:
        """Add the lines that store the answer. Return the words in its head, and a reader."""
        if isinstance(found, types.Array):
            return self.array(found, "answer", 0, found.mutable and found.layout == "C")
        is_list = isinstance(found, types.List)
        # A generator is run to its end at once, which could show if it has an array that changes.
        if not (is_list or (isinstance(found, types.Generator) and not self.shares_memory)):
            return self.fixed(found, "answer", 0, "")
        self.lines += "words[0] = 0", "for item in answer:"
        item = found.dtype if is_list else found.yield_type
        width, read_item = self.fixed(item, "item", 0, " ", "end + ")
        self.lines.append(f" words[0], end = words[0] + 1, end + {width}")

        def read(out: Emitter, address: Word) -> Value:
            def add(index: Word) -> None:
                offset = out.compute("add", out.compute("mul", index, 8 * width), 8)
                sequences.append(out, items, read_item(out, out.compute("add", address, offset)))

            items = sequences.new_list(out, List((out.place, self)))
            out.repeat(out.load(address, INT).word, add)
            return items if is_list else out.call(iter, items)

        return 1, read

    def fixed(
        self, found: NumbaType, text: str, place: int, indent: str, base: str = ""
    ) -> tuple[int, Reader]:
        """Store an expression from a place on. Return the place after it, and a reader."""
        found, target = types.unliteral(found), f"{indent}words[{base}{place}]"
        if found == types.none:
            return place, lambda out, address: NONE
        if isinstance(found, types.Boolean | types.Integer | types.Float):
            is_float = isinstance(found, types.Float)
            word = f"np.float64({text}).view(np.int64)" if is_float else f"np.int64({text})"
            self.lines.append(f"{target} = {word}")
            boxed = FLOAT if is_float else BOOL if isinstance(found, types.Boolean) else INT
            stored = UINT64 if found == types.uint64 else boxed
            return place + 1, lambda out, at: convert(out, out.load(at, stored, 8 * place), boxed)
        if isinstance(found, types.Optional):
            self.variables[given := f"given{place}"] = found.type
            self.lines += f"{target} = {text} is not None", f"{indent}if {text} is not None:"
            self.lines.append(f"{indent} {given} = {text}")
            end, read = self.fixed(found.type, given, place + 1, indent + " ", base)
            return end, partial(_read_optional, place, read)
        if isinstance(found, types.BaseTuple):
            name, readers = getattr(found, "instance_class", tuple), []
            for index, part in enumerate(found):
                place, read = self.fixed(part, f"{text}[{index}]", place, indent, base)
                readers.append(read)
            if name is tuple or is_named_tuple(name):
                return place, lambda out, at: record(name, [read(out, at) for read in readers])
        if isinstance(found, types.Array) and not indent:
            return self.array(found, text, place, False)  # it could be another of the answers too
        raise Unsupported(f"a {found} from Numba is not compiled. {REMEDY}")

    def array(self, found: NumbaType, text: str, place: int, writable: bool) -> tuple[int, Reader]:
        """Store where an array's items begin, and its sizes. The items go at the end."""
        dtype = as_dtype(found.dtype)
        if not found.ndim or dtype.type not in NUMBER_TYPES:
            raise Unsupported(f"an {found} from Numba is not compiled. {REMEDY}")
        self.lines += [
            # If it is part of an argument in the arena, a copy would not change with that.
            f"if 0 < np.int64(words.ctypes.data - {text}.ctypes.data) <= 8 * ({ARENA} - room):",
            " raise ValueError",
            f"words[{place}], cells{place} = end, words[end:].view({self.name(dtype.type)})",
            *(f"words[{place + 1 + axis}] = {text}.shape[{axis}]" for axis in range(found.ndim)),
            f"for index, item{place} in enumerate({text}.flat): cells{place}[index] = item{place}",
            f"end += ({text}.nbytes + 7) // 8",
        ]
        cells = Cells(Number(dtype.type), writable, turned=found.layout != "C")

        def read(out: Emitter, address: Word) -> Value:
            words = (out.load(address, INT, 8 * (place + i)).word for i in range(1 + found.ndim))
            first = out.compute("add", address, out.compute("mul", next(words), 8))
            return arrays.view_at(out, cells, first, list(words)).value

        return place + 1 + found.ndim, read


def _read_optional(place: int, read: Reader, out: Emitter, address: Word) -> Value:
    is_given = out.load(address, INT, 8 * place).word
    return out.gather(
        lambda give: out.branch(is_given, lambda: give(read(out, address)), partial(give, NONE))
    )

"""Numba's side of the kernels: compiling them, and the instructions that Python lacks."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, overload, register_jitable, type_callable

from ..support.notes import note_once
from ..support.types import Function
from . import bits  # noqa: F401  (teaches Numba int.bit_length)
from .caching import named_by_sources
from .primitives import (
    AHEAD,
    acquire,
    ask,
    fetch_add,
    prefetch,
    prefetch_ahead,
    release,
    swap_if,
    unregistered_helpers,
)

# Kernels allocate nothing, so they can do without counting references to their arrays.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
UNCACHED = "Numba cannot write its cache, so each run compiles again. Set NUMBA_CACHE_DIR."
WORD = ir.IntType(64)
BUCKET = 16  # items that `matching` tests at once


def compile_kernel(kernel: Callable[..., object]) -> Function:
    while unregistered_helpers:
        register_jitable(forceinline=True, **OPTIONS)(unregistered_helpers.pop())
    native = numba.njit(kernel, nogil=True, **OPTIONS)
    try:
        native = numba.njit(named := named_by_sources(kernel), nogil=True, **OPTIONS)
        native._cache = _OptionalCache(named)  # noqa: SLF001  (what cache=True does, with its class)
    except (RuntimeError, OSError):  # there is no folder for the cache, or no source to key it on
        note_once(UNCACHED)
    return native


class _KeyedFiles(IndexDataCacheFile):
    """Stores each key with its machine code, since Numba takes no lock.

    Two processes that compile for different types or processors at once can pick the same file.
    The index would then lead one's key to the other's code.
    """

    def save(self, key: object, data: object) -> None:
        super().save(key, ((numba.__version__, key), data))

    def load(self, key: object) -> object:
        own, data = super().load(key) or (None, None)
        return data if own == (numba.__version__, key) else None


class _OptionalCache(FunctionCache):
    """Numba's own lets a full disk, or a file that one has cut short, end the work."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _KeyedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Signature, context: BaseContext) -> Any:
        """Numba's own would first import all that it can compile, which takes half a second."""
        try:
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Signature, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            note_once(UNCACHED)


def _item(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> tuple[Any, ...]:
    """Return the address of `array[index]`, and the other arguments in the type of an item."""
    array_type, index_type, *other_types = signature.args
    array, index, *others = arguments
    data = context.make_array(array_type)(context, builder, array).data
    address = builder.gep(data, [context.cast(builder, index, index_type, types.intp)])
    return address, *(
        context.cast(builder, other, kind, array_type.dtype)
        for other, kind in zip(others, other_types, strict=True)
    )


type_callable(prefetch)(lambda context: lambda array, index: types.none)
type_callable(fetch_add)(lambda context: lambda array, index, amount: types.int64)
type_callable(swap_if)(lambda context: lambda array, index, expected, new: types.boolean)
type_callable(ask)(lambda context: lambda port, question, arrays: types.int64)
type_callable(acquire)(lambda context: lambda array, index: array.dtype)
type_callable(release)(lambda context: lambda array, index, item: types.none)


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    (address,) = _item(context, builder, signature, arguments)
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, keep_close, is_data = word(0), word(3), word(1)
    address = builder.bitcast(address, cgutils.voidptr_t)
    builder.call(function, [address, for_reading, keep_close, is_data])
    return context.get_dummy_value()


@overload(prefetch_ahead, jit_options={"forceinline": True, **OPTIONS})
def _prefetch_ahead(array, indices, place):  # type: ignore[no-untyped-def]  # as Numba requires
    return lambda array, indices, place: prefetch(
        array, indices[min(place + AHEAD, len(indices) - 1)]
    )


@lower_builtin(fetch_add, types.Array, types.Integer, types.Integer)
def _fetch_add(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    address, amount = _item(context, builder, signature, arguments)
    before = builder.atomic_rmw("add", address, amount, "monotonic")
    return context.cast(builder, before, signature.args[0].dtype, types.int64)


@lower_builtin(swap_if, types.Array, types.Integer, types.Integer, types.Integer)
def _swap_if(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    address, expected, new = _item(context, builder, signature, arguments)
    return builder.extract_value(builder.cmpxchg(address, expected, new, "monotonic"), 1)


@lower_builtin(acquire, types.Array, types.Integer)
def _acquire(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    return builder.load_atomic(*_item(context, builder, signature, arguments), "acquire", 8)


@lower_builtin(release, types.Array, types.Integer, types.Integer)
def _release(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    address, item = _item(context, builder, signature, arguments)
    builder.store_atomic(item, address, "release", 8)
    return context.get_dummy_value()


@lower_builtin(ask, types.Array, types.Integer, types.BaseTuple)
def _ask(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
) -> ir.Value:
    port, words = (
        context.make_array(signature.args[0])(context, builder, arguments[0]),
        [arguments[1]],
    )
    for kind, one in zip(
        signature.args[2], cgutils.unpack_tuple(builder, arguments[2]), strict=True
    ):
        array = context.make_array(kind)(context, builder, one)
        words += [builder.ptrtoint(array.data, WORD), array.nitems]
    for place, word in enumerate(words, 1):
        builder.store(word, builder.gep(port.data, [WORD(place)]))
    return _call(builder, builder.load(port.data), builder.ptrtoint(port.data, WORD))


def _call(builder: ir.IRBuilder, address: ir.Value, *words: ir.Value) -> ir.Value:
    kind = ir.FunctionType(WORD, [WORD] * len(words))
    return builder.call(builder.inttoptr(address, kind.as_pointer()), words)


@intrinsic
def call(
    typing: Context, address: types.Type, first: types.Type, second: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Call the C function at an address, which takes two words and returns one."""
    signature = types.int64(types.int64, types.int64, types.int64)
    return signature, lambda context, builder, _, words: _call(builder, *words)


@intrinsic
def array_at(
    typing: Context, address: types.Type, shape: types.Type, kind: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Return the memory at an address as an array. Its shape is a tuple, and its kind NumPy's."""
    made = types.Array(kind.dtype, len(shape), "C")

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        sizes = cgutils.unpack_tuple(builder, arguments[1])
        return _array(context, builder, made, arguments[0], sizes)

    return made(types.int64, types.UniTuple(types.int64, len(shape)), kind), lower


@intrinsic
def array_in(
    typing: Context, words: types.Type, place: types.Type, kind: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """The same for a flat array whose address and length stand at a place in another."""
    made = types.Array(kind.dtype, 1, "C")

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        at = builder.gep(
            context.make_array(words)(context, builder, arguments[0]).data, arguments[1:2]
        )
        return _array(
            context, builder, made, builder.load(at), [builder.load(builder.gep(at, [WORD(1)]))]
        )

    return made(words, types.int64, kind), lower


def _array(
    context: BaseContext,
    builder: ir.IRBuilder,
    kind: types.Array,
    address: ir.Value,
    sizes: list[ir.Value],
) -> ir.Value:
    array, strides = context.make_array(kind)(context, builder), [WORD(kind.dtype.bitwidth // 8)]
    for size in sizes[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(
        array, data=data, shape=sizes, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()  # noqa: SLF001


def address_of(native: Any) -> int:
    """Return that of a compiled kernel which takes one word, as a C function."""
    native.compile((types.int64,))
    made = native.overloads[types.int64,]
    return made.library.get_pointer_to_function(made.fndesc.llvm_cfunc_wrapper_name)


@intrinsic
def matching(
    typing: Context, array: types.Type, index: types.Type, mask: types.Type, value: types.Type
) -> tuple[Signature, Callable[..., ir.Value]]:
    """Return a bit for each item of the bucket at `index` for which (item & mask) == value."""

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        address, *numbers = _item(context, builder, signature, arguments)
        vector = ir.VectorType(numbers[0].type, BUCKET)
        lanes = ir.VectorType(ir.IntType(32), BUCKET)
        masks, values = (
            builder.shuffle_vector(
                builder.insert_element(vector(None), number, lanes.element(0)),
                vector(None),
                lanes(None),
            )
            for number in numbers
        )
        items = builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
        equal = builder.icmp_unsigned("==", builder.and_(items, masks), values)
        return builder.zext(builder.bitcast(equal, ir.IntType(BUCKET)), ir.IntType(64))

    return types.int64(array, index, mask, value), lower

"""Turns a module's text into machine code, with the LLVM that Numba brings, and calls it."""

import ctypes
from collections.abc import Iterable
from typing import TypeAlias

import llvmlite.binding as llvm
import numpy as np

from ....kernels.arrays import Array
from ....support.types import Function

Driver: TypeAlias = Function  # a Python function that the module exports by its name

# An arena begins with five words: the address of its free space, that of its end, the number of
# the obstacle that was last met, and two for the answer or the error of a function of Numba's.
TOP, END, OBSTACLE, ANSWER, ERROR, HEADER = range(6)
ARENA = 1 << 21  # further words, for the lists of one state
RUNTIME = """
declare {i64, i1} @llvm.sadd.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.ssub.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.uadd.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.usub.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.umul.with.overflow.i64(i64, i64)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.floor.f64(double)
declare double @llvm.ceil.f64(double)
declare double @llvm.trunc.f64(double)
declare double @llvm.rint.f64(double)
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.ctlz.i64(i64, i1)
declare i1 @llvm.expect.i1(i1, i1)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)

define internal void @explain(i64* %arena, i1 %passed, i64 %obstacle) {
  %at = getelementptr i64, i64* %arena, i64 2
  %before = load i64, i64* %at
  %after = select i1 %passed, i64 %before, i64 %obstacle
  store i64 %after, i64* %at
  ret void
}

; Returns the address of so many bytes, or 0.
define internal i64 @allocate(i64* %arena, i64 %size) {
  %top = load i64, i64* %arena
  %end.at = getelementptr i64, i64* %arena, i64 1
  %end = load i64, i64* %end.at
  %next = add i64 %top, %size
  %fits = icmp ule i64 %next, %end
  %kept = select i1 %fits, i64 %next, i64 %top
  store i64 %kept, i64* %arena
  %address = select i1 %fits, i64 %top, i64 0
  ret i64 %address
}

; Returns whether a list, of items of this size, now has room for one more.
define internal i1 @make_room(i64* %arena, i64 %list, i64 %size) {
  %length.at = inttoptr i64 %list to i64*
  %capacity.at = getelementptr i64, i64* %length.at, i64 1
  %length = load i64, i64* %length.at
  %capacity = load i64, i64* %capacity.at
  %has.room = icmp slt i64 %length, %capacity
  br i1 %has.room, label %done, label %grow
grow:
  %twice = shl i64 %length, 1
  %larger = add i64 %twice, 16
  %bytes = mul i64 %larger, %size
  %new = call i64 @allocate(i64* %arena, i64 %bytes)
  %failed = icmp eq i64 %new, 0
  br i1 %failed, label %full, label %move
move:
  %items.at = getelementptr i64, i64* %length.at, i64 2
  %old = load i64, i64* %items.at
  %from = inttoptr i64 %old to i8*
  %to = inttoptr i64 %new to i8*
  %used = mul i64 %length, %size
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %from, i64 %used, i1 false)
  store i64 %new, i64* %items.at
  store i64 %larger, i64* %capacity.at
  br label %done
done:
  ret i1 true
full:
  ret i1 false
}
"""
SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)  # frees the GIL


class Machine:
    """A module's machine code, which is freed with this object."""

    def __init__(self, text: str, functions: Iterable[Driver]) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), jit=True
        )
        module = llvm.parse_assembly(RUNTIME + text)
        module.triple, module.data_layout = target.triple, str(target.target_data)
        module.verify()
        passes = llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(module, passes)
        self._engine = llvm.create_mcjit_compiler(module, target)
        self._engine.finalize_object()
        self._functions = {function: SIGNATURE(self.address_of(function)) for function in functions}

    def address_of(self, function: Driver) -> int:
        return self._engine.get_function_address(function.__name__)

    def run(self, function: Driver, arena: Array, *arrays: Array) -> int:
        """Call a function on contiguous arrays, of which it gets the addresses and the lengths."""
        words = np.array([(array.ctypes.data, len(array)) for array in arrays], np.int64)
        return self._functions[function](arena.ctypes.data, words.ctypes.data)


def new_arena(words: int) -> Array:
    arena = np.empty(HEADER + words, np.int64)
    arena[[TOP, END, OBSTACLE]] = (
        arena.ctypes.data + 8 * HEADER,
        arena.ctypes.data + arena.nbytes,
        0,
    )
    return arena


def last_obstacle(arena: Array) -> int:
    return int(arena[OBSTACLE])

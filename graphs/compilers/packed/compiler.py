"""Compiles the methods of an ordinary game class with Numba.

The game gets a Numba type of its own that carries no data: its attributes become constants, and
its methods functions. Nothing here is cached on disk, since no key could cover everything that
rules can reach.
"""

import inspect
import itertools
import os
import re
import types as python_types
import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_getattr_generic,
    models,
    overload,
    overload_method,
    register_model,
    typeof_impl,
)
from numba.np.arrayobj import populate_array

from retrograph.graphs.engine import bits  # noqa: F401  (teaches Numba int.bit_count)
from retrograph.graphs.errors import CompileError
from retrograph.graphs.game import Game

# Python raises on an index out of bounds, so compiled rules must too.
OPTIONS = {"boundscheck": True, "no_cfunc_wrapper": True}
NOISE = "Failed in", "- Resolution failure", "During:", "Pass ", "Internal error"
LONGEST_TUPLE = 8  # longer or nested ones become arrays, which compile faster


class StandIn:
    """Stands for a game in compiled code."""

    serial = itertools.count()

    def __init__(self, game: Game) -> None:
        self.game = game
        self.constants: dict[str, Any] = {}  # also keeps arrays alive while code points to them
        name = f"{type(game).__name__}{next(self.serial)}"
        self.type = type(name, (_GameType,), {"owner": self})(name)
        register_model(type(self.type))(models.OpaqueModel)
        for name in dir(type(game)):
            method = inspect.getattr_static(game, name)
            if inspect.isfunction(method) and name not in vars(game) and not name.endswith("__"):
                _teach_helpers(method)
                _teach(overload_method(type(self.type), name, **_HOW), method)
            elif isinstance(method, staticmethod) and not name.endswith("__"):
                _teach_function(method.__func__)

    def constant(self, name: str) -> Any:
        if name not in self.constants:
            self.constants[name] = _frozen(getattr(self.game, name))
        return self.constants[name]


class _GameType(types.Dummy):
    owner: StandIn


typeof_impl.register(StandIn)(lambda stand_in, context: stand_in.type)
_HOW = {"jit_options": OPTIONS, "strict": False}


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _GameType

    def generic_resolve(self, kind: _GameType, name: str) -> Any:
        if not hasattr(kind.owner.game, name) or inspect.ismethod(getattr(kind.owner.game, name)):
            return None
        constant = kind.owner.constant(name)
        try:
            found = self.context.resolve_value_type(constant)
        except (NumbaError, ValueError):
            found = None
        if found is None or isinstance(found, types.List | types.Set):
            raise CompileError(
                f"The rules do not compile: self.{name} is a {type(constant).__name__}. "
                "Use numbers, or tables of them with rows of one length."
            )
        return found.copy(readonly=True) if isinstance(found, types.Array) else found


@lower_getattr_generic(_GameType)
def _lower_attribute(context: Any, builder: Any, kind: _GameType, value: Any, name: str) -> Any:
    constant = kind.owner.constant(name)
    found = context.typing_context.resolve_getattr(kind, name)
    if not isinstance(constant, np.ndarray):
        return context.get_constant_generic(builder, found, constant)
    # Point to the array. Numba would copy it into each function that uses it, which is slow.
    array = context.make_array(found)(context, builder)
    address = context.get_constant(types.uintp, constant.ctypes.data).inttoptr(array.data.type)
    shape, strides = (
        [context.get_constant(types.intp, size) for size in sizes]
        for sizes in (constant.shape, constant.strides)
    )
    populate_array(array, address, shape, strides, constant.itemsize, meminfo=None)
    return array._getvalue()


def _frozen(value: Any) -> Any:
    """Return an attribute as compiled code can hold it: a table of numbers as an array."""
    if isinstance(value, np.ndarray):
        return np.array(value, order="C")
    if isinstance(value, list | tuple | range) and not hasattr(value, "_fields"):
        short = isinstance(value, tuple) and 0 < len(value) <= LONGEST_TUPLE
        if not (short and all(isinstance(item, int | float | str) for item in value)):
            try:
                table = np.array(value, dtype=None if len(value) else np.int64)
            except ValueError:  # rows of different lengths
                return value
            return table if table.dtype.kind in "bif" else value
    return value


def _teach(decorator: Callable[..., Any], function: Callable[..., Any]) -> None:
    def implementation(*arguments: Any, **keywords: Any) -> Callable[..., Any]:
        return function

    implementation.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    decorator(implementation)


_taught: set[Callable[..., Any]] = set()


def _teach_function(function: Callable[..., Any]) -> None:
    if function not in _taught:
        _taught.add(function)
        _teach(overload(function, **_HOW), function)
        _teach_helpers(function)


def _teach_helpers(function: Callable[..., Any]) -> None:
    """Let compiled code call the plain functions that this one names."""
    codes = [function.__code__]
    for code in codes:  # grows with the comprehensions and inner functions
        codes += [item for item in code.co_consts if isinstance(item, python_types.CodeType)]
        for name in code.co_names:
            named = function.__globals__.get(name)
            if inspect.isfunction(named) and not named.__module__.startswith(("numba", "numpy")):
                _teach_function(named)


def compile_function(function: Callable[..., Any], signature: str, **options: Any) -> Any:
    """Return a function that uses a `StandIn` as machine code, or raise `CompileError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return numba.njit(signature, **OPTIONS, **options)(function)
    except CompileError:
        raise
    except Exception as error:  # Numba raises many kinds, some of them by accident
        raise CompileError(f"The rules do not compile: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    """Return the innermost reason, and its line, from Numba's pages of complaint."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    # Each of the user's functions on the way in wraps the complaint of the next.
    wrappers = list(re.finditer(r"_teach.<locals>.implementation': .*?specific error:", text, re.S))
    text = text[wrappers[-1].end() :] if wrappers else text
    lines = [re.sub(r"^\w+Error: ?", "", line.strip()) for line in text.splitlines()]
    reasons = [line for line in lines if line and not line.startswith(NOISE)]
    reason = reasons[0][:200] if reasons else type(error).__name__
    if reason.startswith("No implementation") and len(reasons) > 1:
        reason = f"Numba has no {reasons[1].removeprefix('>>> ')[:200]}"
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    ours = os.path.dirname(__file__), os.path.dirname(numba.__file__)
    for path, line in places:
        if not os.path.abspath(path).startswith(ours):
            return f"{reason} ({path}, line {line})"
    return reason

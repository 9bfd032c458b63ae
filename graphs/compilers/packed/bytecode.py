"""Reads a function's bytecode as a few kinds of step, the same for every version of Python.

Handlers of exceptions are never reached, since whatever would raise declines the state.
"""

import dis
import inspect
import operator
import sys
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType
from typing import Any, NamedTuple

VERSION = sys.version_info[:2]
NEWEST = 3, 14  # a later Python may give the same instructions another meaning
NULL = object()  # the filler that Python puts beside a function that it is about to call
SINK = ".sink"  # a generator's hidden variable: the function that takes what it yields, or None

SYMBOLS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<": "lt",
    "<=": "le",
    "==": "eq",
    "!=": "ne",
    ">": "gt",
    ">=": "ge",
    "@": "matmul",
    "[]": "getitem",
}
APPLIED = {
    "UNARY_POSITIVE": (operator.pos, 1),
    "INTRINSIC_UNARY_POSITIVE": (operator.pos, 1),
    "UNARY_NEGATIVE": (operator.neg, 1),
    "UNARY_INVERT": (operator.invert, 1),
    "UNARY_NOT": (operator.not_, 1),
    "TO_BOOL": (bool, 1),
    "GET_ITER": (iter, 1),
    "BINARY_SUBSCR": (operator.getitem, 2),
    "FORMAT_SIMPLE": (format, 1),
    "FORMAT_WITH_SPEC": (format, 2),
    "CONVERT_VALUE": (repr, 1),
}
SIMPLE = {
    **dict.fromkeys(("LOAD_CONST", "LOAD_SMALL_INT"), "constant"),
    **dict.fromkeys(("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_DEREF"), "load"),
    **dict.fromkeys(("STORE_FAST", "STORE_DEREF"), "store"),
    **dict.fromkeys(("POP_TOP", "POP_ITER"), "pop"),
    **dict.fromkeys(("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"), "jump"),
    **dict.fromkeys(("RAISE_VARARGS", "RERAISE"), "fail"),
    "DELETE_FAST": "delete",
    "LOAD_CLOSURE": "capture",
    "LOAD_FAST_AND_CLEAR": "set_aside",
    "COPY": "copy",
    "SWAP": "swap",
    "BUILD_TUPLE": "build_tuple",
    "BUILD_LIST": "build_list",
    "BUILD_STRING": "build_string",
    "UNPACK_SEQUENCE": "unpack",
    "FOR_ITER": "next",
    "RETURN_VALUE": "finish",
}
IGNORED = {
    *("NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "NOT_TAKEN"),
    *("KW_NAMES", "MAKE_CELL", "COPY_FREE_VARS"),
}
JUMPS = "jump", "jump_if", "jump_unless", "next"
STOPS = "jump", "finish", "fail"  # after which the next step does not follow
ENDS = {*JUMPS, *STOPS, "pause"}  # of a block

CONSTRUCTS = {
    ("STORE_ATTR", "STORE_GLOBAL"): "changing an attribute or a global. Keep it in the state",
    ("BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET"): "a dict or a set. Use a list, or bits",
    ("GET_YIELD_FROM_ITER",): "`yield from`. Yield from a `for` loop",
    ("UNPACK_EX", "LIST_TO_TUPLE", "INTRINSIC_LIST_TO_TUPLE"): "a starred list. Use indices",
    ("MATCH_CLASS", "MATCH_SEQUENCE", "MATCH_MAPPING"): "this pattern. Use `if`",
    ("IMPORT_NAME",): "an import. Move it to the top of the file",
}


class Step(NamedTuple):
    action: str  # a method of `Frame`
    argument: Any
    line: int


class Source:
    """A function's steps, cut into blocks that are entered only at the top."""

    def __init__(self, code: CodeType, namespace: dict[str, Any]) -> None:
        self.code, self.namespace = code, namespace
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.steps = _steps(code)
        starts = {0, len(self.steps)}
        for index, step in enumerate(self.steps):
            if step.action in JUMPS:
                starts.add(step.argument)
            if step.action in ENDS:
                starts.add(index + 1)
        self.blocks = {start: range(start, end) for start, end in pairwise(sorted(starts))}
        self.live = self._live_variables()

    def _live_variables(self) -> dict[int, list[str]]:
        """Return, for each block, the variables whose values on entering it may yet be read."""
        live: dict[int, set[str]] = {start: set() for start in self.blocks}
        changed = True
        while changed:
            changed = False
            for start, block in reversed(self.blocks.items()):
                last = self.steps[block[-1]]
                names = set() if last.action in STOPS else set(live.get(block.stop, ()))
                if last.action in JUMPS:
                    names |= live[last.argument]
                for action, name, _ in reversed(self.steps[start : block.stop]):
                    if action == "store":
                        names.discard(name)
                    elif action in ("load", "capture", "set_aside", "delete", "pause"):
                        names.add(name)
                changed |= names != live[start]
                live[start] = names
        return {start: sorted(names) for start, names in live.items()}


def _steps(code: CodeType) -> list[Step]:
    instructions = list(dis.get_instructions(code))
    if problem := _unreadable(code, {instruction.opname for instruction in instructions}):
        return [Step("refuse", problem, code.co_firstlineno)]
    steps: list[Step] = []
    indices, line, keywords = {}, code.co_firstlineno, ()
    for instruction in instructions:
        indices[instruction.offset] = len(steps)
        line = (instruction.positions and instruction.positions.lineno) or line
        steps += [Step(*step, line) for step in _translate(instruction, code, keywords)]
        if instruction.opname == "KW_NAMES":
            keywords = code.co_consts[instruction.arg or 0]
        elif instruction.opname == "CALL":
            keywords = ()
    return [
        step._replace(argument=indices[step.argument]) if step.action in JUMPS else step
        for step in steps
    ]


def _unreadable(code: CodeType, names: set[str]) -> str | None:
    if VERSION > NEWEST:
        return "this Python is too new for packed rules. Use Python {}.{}.".format(*NEWEST)
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        return "`async` is not compiled. Use a plain function."
    if code.co_flags & inspect.CO_GENERATOR and "PUSH_EXC_INFO" in names:
        # Its handlers would also run when a loop leaves it unfinished.
        return "`try` in a generator is not compiled. Move it to a helper."
    return None


def _translate(
    instruction: dis.Instruction, code: CodeType, keywords: tuple[str, ...]
) -> Iterator[tuple[str, Any]]:
    name, number, argument = instruction.opname, instruction.arg or 0, instruction.argval
    if name == "CALL_INTRINSIC_1":
        name = instruction.argrepr
    if name.count("_FAST") == 2:  # two loads or stores in one
        for verb, variable in zip(name.split("_FAST"), argument, strict=False):
            yield _access("store" if "STORE" in verb else "load", variable, code)
    elif name in SIMPLE:
        is_fast = "_FAST" in name
        yield _access(SIMPLE[name], argument, code) if is_fast else (SIMPLE[name], argument)
    elif name in APPLIED:
        yield "apply", APPLIED[name]
    elif "JUMP" in name and "_IF_" in name:
        yield from _conditional_jump(name, argument)
    elif name not in IGNORED:
        yield from _compound(name, number, argument, instruction.argrepr, keywords)


def _access(action: str, variable: str, code: CodeType) -> tuple[str, str]:
    """From Python 3.13, a plain load of a closure's variable is how it is captured."""
    is_cell = variable in code.co_cellvars + code.co_freevars
    return "capture" if action == "load" and is_cell and VERSION >= (3, 13) else action, variable


def _conditional_jump(name: str, target: int) -> list[tuple[str, Any]]:
    jump = "jump_unless" if "FALSE" in name or "NOT_NONE" in name else "jump_if", target
    if name.endswith("NONE"):
        return [("constant", None), ("apply", (operator.is_, 2)), jump]
    return [("copy", 1), jump, ("pop", None)] if name.endswith("OR_POP") else [jump]


def _compound(
    name: str, number: int, argument: Any, symbol: str, keywords: tuple[str, ...]
) -> list[tuple[str, Any]]:
    null, pop = ("constant", NULL), ("pop", None)
    negation = [("apply", (operator.not_, 1))] if number else []
    match name:
        case "BINARY_OP":
            word = f"i{SYMBOLS[symbol[:-1]]}" if symbol.endswith("=") else SYMBOLS[symbol]
            return [("apply", (getattr(operator, f"__{word}__"), 2))]
        case "COMPARE_OP":
            comparison = "apply", (getattr(operator, SYMBOLS[argument]), 2)
            return [comparison, ("apply", (bool, 1))] if "bool" in symbol else [comparison]
        case "IS_OP":
            return [("apply", (operator.is_, 2)), *negation]
        case "CONTAINS_OP":
            return [("swap", 2), ("apply", (operator.contains, 2)), *negation]
        case "BUILD_SLICE":
            return [("apply", (slice, number))]
        case "BINARY_SLICE":
            return [("apply", (slice, 2)), ("apply", (operator.getitem, 2))]
        case "STORE_SUBSCR":  # the item lies below the list and the index
            return [("swap", 2), ("swap", 3), ("apply", (operator.setitem, 3)), pop]
        case "LIST_APPEND" | "LIST_EXTEND":
            method = list.append if name == "LIST_APPEND" else list.extend
            return [("copy", number + 1), ("swap", 2), ("apply", (method, 2)), pop]
        case "FORMAT_VALUE":
            count = 2 if number & 4 else 1
            converted = [("swap", count), ("apply", (repr, 1)), ("swap", count)]
            return [*(converted if number & 3 else []), ("apply", (format, count))]
        case "LOAD_GLOBAL":
            steps = [("load_global", argument), null] if number & 1 else [("load_global", argument)]
            return steps if VERSION >= (3, 13) else steps[::-1]
        case "LOAD_COMMON_CONSTANT":
            return [("constant", dis._common_constants[number])]  # type: ignore[attr-defined]
        case "LOAD_ATTR" | "LOAD_METHOD":
            is_method = name == "LOAD_METHOD" or (VERSION >= (3, 12) and number & 1)
            return [("attribute", argument), null] if is_method else [("attribute", argument)]
        case "PUSH_NULL":
            return [null]
        case "CALL":
            return [("constant", keywords), ("call", number)]
        case "CALL_KW":
            return [("call", number)]
        case "CALL_FUNCTION_EX" if not number:
            return [("call_spread", 4 if VERSION >= (3, 14) else 3)]
        case "MAKE_FUNCTION":  # below the code lie the extras that the bits of the number name
            extras = [("equip", bit) for bit in (8, 4, 2, 1) if number & bit]
            return [("make_function", None), *extras]
        case "SET_FUNCTION_ATTRIBUTE":
            return [("equip", number)]
        case "RETURN_GENERATOR":
            return [("constant", None)]
        case "RETURN_CONST":
            return [("constant", argument), ("finish", None)]
        case "YIELD_VALUE":
            return [("pause", SINK)]
        case "END_FOR":  # `next` drops a spent iterator, which from 3.13 is popped after this
            return [("constant", None)] if VERSION >= (3, 13) else []
    found = (text for names, text in CONSTRUCTS.items() if name in names)
    construct, _, remedy = next(found, "this construct. Use plain loops and tests").partition(". ")
    return [("refuse", f"{construct} is not compiled. {remedy}.")]

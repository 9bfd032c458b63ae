"""A function's code as text that no version of Python changes, and what it reads from outside."""

import ast
import linecache
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

from ..support.parts import steady_text

RUNS_CODE = "eval", "exec", "globals", "input", "__import__"
READS = re.compile(
    r"read(lines?|_\w+)?|(safe_)?load(txt|mat|_workbook)?|genfromtxt|fromfile|memmap|urlopen|connect"
    r"|listdir|scandir|r?glob|iterdir|import_module|popen|environ|getenv|argv|modules|open"
    r"|__subclasses__"
)
PROBES = frozenset("exists lexists isfile isdir is_file is_dir getsize getmtime".split())  # noqa: SIM905
WRITING = re.compile(r"[wax][bt]?")
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def spelt(code: CodeType) -> str:
    """Return the syntax of some code, or its bytecode if its file no longer gives that code."""
    if (found := _syntax(code)) is not None:
        return _dumped(found)
    constants = (
        spelt(one) if isinstance(one, CodeType) else steady_text(one, repr)
        for one in code.co_consts
    )
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_flags
    return repr((code.co_code, code.co_exceptiontable, names, *constants))


def outside_input(code: CodeType) -> tuple[str, list[str] | None]:
    """Return how some code may read what is outside the program, and any variables that it names.

    Writing a file is harmless, and a variable of the environment can simply be looked at. Without
    the source, the variables are None.
    """
    if (found := _syntax(code)) is None:
        words = [name for inner in _nested(code) for name in inner.co_names]
        suspects = [word for word in words if word in RUNS_CODE or READS.fullmatch(word)]
        return f"use {suspects[0]}" if suspects else "", None
    harmless, variables = set(), []
    own = {name for inner in _nested(code) for name in (*inner.co_varnames, *inner.co_cellvars)}
    own -= {name for inner in _nested(code) for name in inner.co_names}  # as imports are
    for node in (node for function in found[1:] for node in ast.walk(function)):
        if (word := _word(node)) and word not in own and id(node) not in harmless:
            return f"use {word} (in {code.co_name})", None
        if isinstance(node, ast.Call) and _word(node.func) == "open" and _writes(node):
            harmless.add(id(node.func))
        elif lookup := _variable(node):
            harmless.add(id(lookup[0]))
            variables.append(lookup[1])
    return "", variables


def probe_in(code: CodeType) -> str | None:
    """Return a name by which some code may ask about files without reading them."""
    return next(
        (name for inner in _nested(code) for name in inner.co_names if name in PROBES), None
    )


def _word(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name) and (node.id in RUNS_CODE or READS.fullmatch(node.id)):
        return node.id
    if not isinstance(node, ast.Attribute) or getattr(node.value, "id", "") == "self":
        return None  # the game's own members are looked at for what they are
    return node.attr if READS.fullmatch(node.attr) else None


def _writes(call: ast.Call) -> bool:
    place = 1 if isinstance(call.func, ast.Name) or len(call.args) > 1 else 0
    modes = [*call.args[place : place + 1], *(k.value for k in call.keywords if k.arg == "mode")]
    return any(isinstance(m, ast.Constant) and WRITING.fullmatch(str(m.value)) for m in modes)


def _variable(node: ast.AST) -> tuple[ast.AST, str] | None:
    """Return the `environ` or `getenv` in a lookup of a named variable, and that name."""
    match node:
        case (
            ast.Subscript(value=source, slice=ast.Constant(str(name)))
            | ast.Call(
                func=ast.Attribute(value=source, attr="get"), args=[ast.Constant(str(name)), *_]
            )
            | ast.Call(func=source, args=[ast.Constant(str(name)), *_])
        ) if getattr(source, "attr", getattr(source, "id", "")) in ("environ", "getenv"):
            return source, name
    return None


def _syntax(code: CodeType) -> list[Any] | None:
    """Return which of the functions that begin on its line this is, and then all of those."""
    linecache.checkcache(code.co_filename)
    compiled, functions = _parsed("".join(linecache.getlines(code.co_filename)))
    alike = compiled.get(code.co_firstlineno, [])
    place = next((place for place, other in enumerate(alike) if _same(code, other)), None)
    if place is None or code.co_firstlineno not in functions:
        return None
    return [place if code.co_name == "<lambda>" else 0, *functions[code.co_firstlineno]]


def _same(code: CodeType, other: CodeType) -> bool:
    return code.replace(co_flags=other.co_flags) == other  # a notebook adds flags of its own


@lru_cache(maxsize=32)
def _parsed(text: str) -> tuple[dict[int, list[CodeType]], dict[int, list[Function]]]:
    """Return a file's functions by their first lines: compiled, and as syntax."""
    compiled: dict[int, list[CodeType]] = {}
    functions: dict[int, list[Function]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # they were given when it was imported
            tree = ast.parse(text)
            module = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return compiled, functions
    for code in _nested(module):
        if code.co_name == "<lambda>" or not code.co_name.startswith("<"):
            compiled.setdefault(code.co_firstlineno, []).append(code)
    for node in ast.walk(tree):
        if isinstance(node, Function):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            functions.setdefault(first, []).append(node)
    return compiled, functions


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _dumped(node: Any) -> str:
    """Like `ast.dump`, but without docstrings, or the empty fields that new versions add."""
    if isinstance(node, list):
        return f"[{','.join(_dumped(one) for one in node if not _is_docstring(one))}]"
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if not isinstance(node, ast.AST):
        return ascii(node)
    given = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    fields = (f"{name}={_dumped(value)}" for name, value in given)
    return f"{type(node).__name__}({','.join(fields)})"

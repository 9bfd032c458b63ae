"""Writes reference.md from the docstrings: python docs/write_reference.py"""

import ast
import inspect
import re
import textwrap
from itertools import pairwise
from pathlib import Path

from docstring_parser import google

import retrograph
from retrograph import testing

HEAD = """# Reference

Every public name. `python docs/write_reference.py` writes this page from the docstrings. The
[glossary](glossary.md) has the terms. The examples assume:

```python
import retrograph as rg
```
"""
HIDDEN_BASES = "object", "tuple", "ShowsItself"
CONSTANTS = "`rg.MAX` (0) and `rg.MIN` (1) are the two players, as `turn` returns them."


def public_names():
    """Return each public function and class, under the name by which it is written."""
    return {
        f"{prefix}.{name}": getattr(home, name)
        for prefix, home in (("rg", retrograph), ("rg.testing", testing))
        for name in sorted(home.__all__, key=str.lower)
        if callable(getattr(home, name))
    }


def parsed(thing):
    """Return a docstring's parts. `examples` is the doctest that ends it."""
    text, _, examples = (inspect.getdoc(thing) or "").partition("\n\nExamples:\n")
    return google.parse(text), textwrap.dedent(examples)


def one_line(text):
    return " ".join((text or "").split())


def signature(function):
    shown = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(shown)).replace("'", '"')


def described(thing):
    """Yield the paragraphs about a function or a class."""
    parts, examples = parsed(thing)
    yield one_line(parts.short_description)
    yield from map(one_line, filter(None, (parts.long_description or "").split("\n\n")))
    if parts.params:
        rows = [f"| `{one.arg_name}` | {one_line(one.description)} |" for one in parts.params]
        yield "\n".join(["| parameter | meaning |", "|---|---|", *rows])
    if parts.returns:
        yield f"**Returns.** {one_line(parts.returns.description)}"
    if parts.raises:
        rows = [f"| `{one.type_name}` | {one_line(one.description)} |" for one in parts.raises]
        yield "\n".join(["| raises | when |", "|---|---|", *rows])
    if examples:
        words, start, code = examples.partition(">>>")
        yield from filter(None, [one_line(words)])
        code = f"{start}{code}".replace(">>> import retrograph as rg\n", "")
        for name in public_names():  # a docstring's examples run beside the function
            code = re.sub(rf"(?<![\w.]){name.split('.')[-1]}\(", f"{name}(", code)
        yield f"```pycon\n{code}\n```"


def attributes(kind):
    """Yield the name and the meaning of each attribute that a class itself declares."""
    (tree,) = ast.parse(inspect.getsource(kind)).body
    for node, following in pairwise([*tree.body, None]):
        if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
            has_text = isinstance(following, ast.Expr)
            yield node.target.id, following.value.value if has_text else ""
    for name, member in vars(kind).items():
        if not name.startswith("_") and type(member).__name__ in ("property", "cached_property"):
            yield name, inspect.getdoc(member)


def methods(kind):
    return {
        name: member
        for name, member in vars(kind).items()
        if inspect.isfunction(member) and name == member.__name__ and not name.startswith("_")
    }


def entry(name, thing):
    yield f"### {name}"
    if inspect.isfunction(thing):
        yield (
            "```text\n"
            + textwrap.fill(name + signature(thing), 96, subsequent_indent="    ")
            + "\n```"
        )
        yield from described(thing)
        return
    if bases := [base.__name__ for base in thing.__bases__ if base.__name__ not in HIDDEN_BASES]:
        yield f"A kind of {' and '.join(f'`{base}`' for base in bases)}."
    yield from described(thing)
    if rows := [f"| `{key}` | {one_line(text)} |" for key, text in attributes(thing)]:
        yield "\n".join(["| attribute | meaning |", "|---|---|", *rows])
    for key, method in methods(thing).items():
        yield f"#### `{thing.__name__}.{key}{signature(method)}`"
        yield from described(method)


def section_of(name, thing):
    if name.startswith("rg.testing"):
        return "Testing"
    if inspect.isfunction(thing):
        return "Functions"
    return "Errors" if issubclass(thing, Exception) else "Classes"


def reference():
    sections = {title: {} for title in ("Functions", "Classes", "Errors", "Testing")}
    for name, thing in public_names().items():
        sections[section_of(name, thing)][name] = thing
    paragraphs = [HEAD.strip(), CONSTANTS]
    for title, things in sections.items():
        links = (f"[{name.split('.')[-1]}](#{name.lower().replace('.', '')})" for name in things)
        paragraphs += [f"## {title}", ", ".join(links)]
        paragraphs += [text for item in things.items() for text in entry(*item)]
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")

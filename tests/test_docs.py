"""Runs the examples in docstrings and in the manual, and checks that the gallery is fresh.

In Markdown, a `pycon` block is a doctest and a `console` block holds commands with their output,
where ... stands for anything. A block whose fence also names a file is written to that file.
"""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PACKAGES = [
    "retrograph",
    *(f"retrograph.{name}" for name in ("games", "graphs", "render", "solver")),
]
MODULES = {
    module.name
    for name in PACKAGES
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}.")
}


def test_docstrings():
    results = [
        doctest.testmod(importlib.import_module(name), optionflags=FLAGS) for name in MODULES
    ]
    assert sum(result.attempted for result in results) > 40
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual(page, cli, write, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text, names = page.read_text(encoding="utf-8"), {"__name__": "manual"}
    for kind, file, block in re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```", text, re.M | re.S):
        if file:
            write(file, block)
        if kind == "python":
            exec(block, names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "console":
            for command, shown in re.findall(r"^\$ retrograph (.*)\n((?:[^$].*\n)*)", block, re.M):
                run = cli(*shlex.split(command))
                assert bool(run.status) == shown.startswith("error"), run.err
                got = run.err if run.status else run.out
                assert doctest.OutputChecker().check_output(shown or "...", got, FLAGS), got
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M) if heading else ()
        anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
        assert not heading or heading in anchors, (target, heading)


def test_the_reference_is_whole_and_not_stale():
    writer = runpy.run_path(ROOT / "docs/write_reference.py")
    things = writer["public_names"]()
    errors = {name.split(".")[-1] for name in things}
    functions = [thing for thing in things.values() if inspect.isfunction(thing)]
    for kind in filter(inspect.isclass, things.values()):
        assert kind.__doc__ and all(text for _, text in writer["attributes"](kind)), kind
        for method in writer["methods"](kind).values():
            assert method.__doc__, method
            if "Args:" in method.__doc__:
                functions.append(method)
    assert len(functions) > 25
    for function in functions:
        parts = writer["parsed"](function)[0]
        names = [name for name in inspect.signature(function).parameters if name != "self"]
        assert [one.arg_name.lstrip("*") for one in parts.params] == names, function
        assert {one.type_name for one in parts.raises} <= errors, function
    page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert page == writer["reference"](), "Run: python docs/write_reference.py"


def test_the_batch_example(cli, capsys):
    runpy.run_path(ROOT / "examples/batch.py")
    assert "3×3, 3 in a row: nobody wins\n" in capsys.readouterr().out


def essence(path):
    """Return a file without its coordinates, which vary with the fonts installed."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".tex":
        return re.sub(r"-?\d+\.\d+", "", text)

    def words_and_colours(svg):
        return str(re.findall(r">([^<>\n]+)</text>|(#[0-9a-f]{6})\b", svg[0]))

    return re.sub(r"(<\?xml|<svg).*</svg>", words_and_colours, text, flags=re.S)


def test_the_gallery_is_not_stale(tmp_path):
    runpy.run_path(ROOT / "examples/gallery.py")["write_gallery"](tmp_path)
    fresh, committed = (
        {path.relative_to(folder): essence(path) for path in folder.rglob("*.*")}
        for folder in (tmp_path, ROOT / "outputs")
    )
    stale = [name for name in fresh | committed if fresh.get(name) != committed.get(name)]
    assert not stale, "Run: python examples/gallery.py outputs"

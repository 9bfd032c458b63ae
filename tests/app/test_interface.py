"""The public interface: what was released stays, and errors speak the caller's language.

To list the interface of the Retrograph that is installed: python tests/app/test_interface.py
"""

import inspect
import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import pytest

import retrograph as rg
from retrograph import testing
from retrograph.cli import VERBS
from retrograph.games import REGISTRY, built_in

ROOT = Path(__file__).parents[2]


def from_the_reference():
    """Yield a line for each name, base class, attribute and parameter that the reference shows."""
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, entry in re.findall(r"^### (\S+)\n(.*?)(?=^##+ rg|^## |\Z)", text, re.M | re.S):
        yield name
        for bases in re.findall(r"^A kind of (.*)\.$", entry, re.M):
            yield from (f"{name} is a {base}" for base in re.findall(r"`(\w+)`", bases))
        for table in re.findall(r"^\| attribute \|.*\n((?:\|.*\n)+)", entry, re.M):
            yield from (f"{name}.{one}" for one in re.findall(r"^\| `(\w+)`", table, re.M))
        thing = attrgetter(name.removeprefix("rg."))(rg)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
        for method in re.findall(r"^#### `\w+\.(\w+)\(", entry, re.M):
            yield from parameters(f"{name}.{method}", getattr(thing, method))


def parameters(name, function):
    yield f"{name}()"
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL) and one.name != "self":
            where = "" if one.kind is one.KEYWORD_ONLY else f"{place}: "
            yield f"{name}({where}{one.name}{'' if one.default is one.empty else '=...'})"


def interface():
    """Yield the lines of the reference, the built-in games' parameters, and the flags."""
    yield from from_the_reference()
    for game in map(built_in, REGISTRY):
        yield from parameters(f"rg.games.{game.__name__}", game.__init__)
    for verb in VERBS:
        command = [sys.executable, "-P", "-m", "retrograph", verb, "--help"]
        options = subprocess.check_output(command, text=True).partition("Options:")[2]
        for flags in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", options, re.MULTILINE):
            yield from (f"retrograph {verb} {flag}" for flag in flags.split(", "))


def test_what_was_released_is_still_there():
    released = ROOT / "tests" / "formats" / "interface.txt"
    lines = released.read_text(encoding="utf-8").splitlines()
    now = set(interface())
    now |= {line.replace("=...", "") for line in now}  # a parameter may gain a default
    assert len(lines) > 400 and not set(lines) - now


def test_every_error_that_reaches_users_has_a_public_name():
    def family(error):
        return [error, *(one for child in error.__subclasses__() for one in family(child))]

    public = {getattr(home, name) for home in (rg, testing) for name in home.__all__}
    caught_within = {
        "DamagedError",
        "LuckError",
        "OrderError",
        "NeedsDiskError",
        "NoHasteError",
        "UnknownLeafError",
    }  # users catch these by their public bases
    assert {error.__name__ for error in set(family(rg.RetrographError)) - public} <= caught_within


@pytest.mark.parametrize(
    ("call", "arguments", "keyword", "flag"),
    [
        (lambda game: rg.minimax(game), "search line", 'loops="mark"', "--loops mark"),
        (
            lambda game: rg.solve(game, max_states=2),
            "solve line --max-states 2",
            "max_states",
            "--max-states",
        ),
        (lambda game: rg.solve(game, threads=0), "solve line --threads 0", "threads", "--threads"),
        (lambda game: rg.solve(game, engine="c"), "solve line --engine c", "engine", "--engine"),
        (
            lambda game: rg.draw(rg.minimax(game, 3), max_nodes=1).source,
            "search line --depth 3 --max-drawn 1 -o a.svg",
            "raise max_nodes",
            "raise --max-drawn",
        ),
        (
            lambda game: rg.write_exercises("sheet", deep_cut=True),
            "exercise --deep-cut -o sheet",
            "depth=4",
            "--depth 4",
        ),
    ],
)
def test_errors_name_keywords_in_python_and_flags_at_the_command(
    cli, call, arguments, keyword, flag
):
    assert flag in cli(*arguments.split()).err
    with pytest.raises(rg.RetrographError) as caught:
        call(rg.load_game("line"))
    assert keyword in str(caught.value) and "--" not in str(caught.value)


def test_the_errors_of_a_sweeps_workers_do_too(cli):
    assert "--max-states" in cli("sweep", "line", "--max-states", 2).err
    assert "higher max_states" in rg.sweep("line", {}, max_states=2)[0]["error"]


def test_exercises_from_python_are_those_of_the_command(cli, tmp_path, caplog):
    assert cli("exercise", "--count", 2, "--cuts", "2..3", "--format", "dot", "-o", "a").status == 0
    key = rg.write_exercises("b", count=2, cuts=range(2, 4), format="dot")
    files = [{path.name: path.read_bytes() for path in (tmp_path / x).iterdir()} for x in "ab"]
    assert files[0] == files[1] and len(files[0]) == 5 and key.name in files[0]
    assert not caplog.text
    rg.write_exercises("b", count=1, format="dot")
    assert "earlier exercises, such as question-02.dot" in caplog.text


if __name__ == "__main__":
    print(*interface(), sep="\n")

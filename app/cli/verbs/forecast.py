"""`retrograph forecast`."""

import shlex
from collections.abc import Callable
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.printing import print_json, print_table
from retrograph.graphs.support.text import bytes_text, duration_text
from retrograph.graphs.support.types import Fields

SCALES = "", " thousand", " million", " billion", " trillion"


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    seconds: Annotated[float, Option(help="How long to look. More gives a narrower range.")] = 20,
    symmetry: flags.Symmetry = False,
    threads: flags.Threads = None,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Say how many states a game has, what solving it would cost here, and which way to do it."""
    opened = open_game(game, assignments)
    with rg.showing_progress():
        found = rg.forecast(opened, seconds, symmetry=symmetry, threads=threads, seed=seed)
    if as_json:
        print_json(found)
        return
    states, moves, room = found["states"], found["moves"], found["available"]
    if "exact" in states:
        print(f"The game has exactly {states['exact']:,} states and {moves['exact']:,} moves.")
    else:
        print(f"The game has {_told(states, _count)} states, and {_told(moves, _count)} moves.")
    if states["high"] is None:
        print("No upper bound is known, so it may be far larger. More --seconds might find one.")
    way = "in memory" if found["use"] in ("solve", None) else "from disk"
    rows = [
        ("memory, to solve it there", _told(found["memory"], bytes_text), _free(room["memory"])),
        ("disk, with --work-dir", _told(found["disk"], bytes_text), _free(room["disk"])),
        (f"time, {way}", _told(found["seconds"], duration_text), ""),
    ]
    print()
    print_table(rows)
    words = shlex.join([game, *(assignments or ()), *(["--symmetry"] if symmetry else [])])
    print(f"\n{_advice(found, words)}")


def _advice(found: Fields, words: str) -> str:
    solve, memory = f"retrograph solve {words}", found["memory"]
    room = found["available"]["memory"]
    if found["use"] == "solve":
        is_sure = memory["high"] is not None and memory["high"] <= room
        opening = (
            "It fits in memory" if is_sure else "It may fit in memory, and stops if it does not"
        )
        return f"{opening}:\n  {solve}"
    opening = "It does not fit in memory" if memory["low"] > room else "It may not fit in memory"
    if found["use"] == "work-dir":
        return f"{opening}. Solve it from disk:\n  {solve} --work-dir work"
    if found["use"] == "prove":
        return (
            f"{opening}, nor suit the disk. A proof may find who wins:\n  retrograph prove {words}"
        )
    return f"{opening}, and dice are solved only there. Try search with --depth."


def _told(figure: Fields, text: Callable[[int], str]) -> str:
    if figure["high"] is None:
        return f"at least {text(figure['low'])}"
    low, likely, high = (text(figure[name]) for name in ("low", "likely", "high"))
    return f"about {likely}" + ("" if low == high else f" ({low} to {high})")


def _count(number: int) -> str:
    rounded = float(f"{number:.2g}")
    power = (len(str(int(rounded))) - 1) // 3
    if power >= len(SCALES):
        return f"{rounded:.1e}"
    return f"{rounded:,.0f}" if power < 2 else f"{rounded / 1000**power:g}{SCALES[power]}"


def _free(size: int) -> str:
    return f"{bytes_text(size)} is free"

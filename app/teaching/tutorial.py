"""Writes the tutorial. Its text is `tutorial.md`; its commands are run and its numbers computed."""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template

from retrograph.graphs.errors import RetrographError
from retrograph.graphs.locate import locate
from retrograph.graphs.support.output import PathLike, make_folder, write_file
from retrograph.graphs.support.text import number_text
from retrograph.loading import load_game
from retrograph.solver.position import Position
from retrograph.solver.search.search import alphabeta, minimax
from retrograph.solver.solve import solve

TWO_PLIES = "[[5,8],[3,9],[6,7]]"
FINISHED_GAMES = "[[[4,inf,2],[-inf,6]],[[3,-inf],[8,9]],[-inf,[7,1]]]"
SILENCED = " >/dev/null"


def write_tutorial(folder: PathLike) -> Path:
    """Write five course problems, worked, as a Markdown page with figures.

    Args:
        folder: It is created if need be.

    Returns:
        The path of the page, `tutorial.md`.

    Raises:
        InputError: The folder cannot be written.
    """
    text = Template(files(__package__).joinpath("tutorial.md").read_text(encoding="utf-8"))
    page = text.substitute(_line() | _two_plies() | _tictactoe() | _finished_games())
    folder = make_folder(folder)
    page = re.sub(r"^!(retrograph .*)$", partial(_shown, folder), page, flags=re.MULTILINE)
    write_file(folder / "tutorial.md", page)
    return folder / "tutorial.md"


def _shown(folder: Path, line: re.Match[str]) -> str:
    """Run a command as a reader would, and return it in Markdown with what it prints and draws."""
    command = line[1].removesuffix(SILENCED)
    words = shlex.split(command)
    run = subprocess.run(
        [sys.executable, "-P", "-m", *words],
        cwd=folder,
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    error = "".join(run.stderr.partition("error: ")[1:])  # without any progress
    picture = words[words.index("-o") + 1] if "-o" in words else None
    if run.returncode and (picture or not error):  # one command is there to show its error
        raise RetrographError((error or run.stderr).removeprefix("error: ").strip())
    output = error if line[1].endswith(SILENCED) else run.stdout + error
    image = f"\n\n![{Path(picture).stem.replace('-', ' ')}]({picture})" if picture else ""
    return f"```console\n$ {command}\n{output}```{image}"


def _line() -> dict[str, object]:
    game = load_game("line")
    solution, marked = solve(game), minimax(game, loops="mark")
    graph, nodes = solution.graph, marked.tree.nodes.values()
    (unknown,) = (node["state"] for node in nodes if node["unknown"] and "kind" not in node)
    ends = {state: node["result"] for state, node in graph.nodes.items() if "result" in node}

    def signed(value: float) -> str:
        return number_text(value, signed=True)

    def row(one: Position) -> str:
        return f"| {one.label} | {signed(one.value)} | {one.verdict} |"

    rows = [row(solution[state]) for state in solution]
    return {
        "line_states": len(graph),
        "line_back_edges": sum(edge["back"] for edge in graph.edges.values()),
        "line_terminal": len(ends),
        "line_terminal_values": " and ".join(f"{signed(ends[s])} at {game.label(s)}" for s in ends),
        "line_marked_value": signed(marked.value),
        "line_unknown": game.label(unknown),
        "line_unknown_value": signed(solution[unknown].value),
        "line_table": "\n".join(
            ["| A's square, B's square, mover | value | with best play |", "|---|--:|---|", *rows]
        ),
    }


def _two_plies() -> dict[str, object]:
    nodes = alphabeta(load_game(TWO_PLIES)).tree.nodes
    return {
        "two_plies": TWO_PLIES,
        "first_branch": nodes[0,]["value"],
        "second_branch": nodes[1, 0]["value"],
    }


def _tictactoe() -> dict[str, object]:
    game = load_game("tictactoe")

    def answer(moves: str) -> str:
        search = minimax(game, 2, at=locate(game, after=moves), symmetry=True)
        values = {path[0]: search.tree.nodes[path]["value"] for path in search.tree[()]}
        listed = ", ".join(
            f"{number_text(value)} for cell {cell}" for cell, value in values.items()
        )
        place = ["a corner", "an edge"][search.move % 2] if search.move != 4 else "the centre"
        tied = ", the first of the best" if [*values.values()].count(search.value) > 1 else ""
        return f"The backed-up values are {listed}. X plays in {place}, cell {search.move}{tied}."

    return {"first_move": answer(""), "after_edge": answer("4 1"), "after_corner": answer("4 0")}


def _finished_games() -> dict[str, object]:
    plain, pruning = (search(load_game(FINISHED_GAMES)) for search in (minimax, alphabeta))
    plain_line = plain.summary(names=True)["names"]["line"]
    letters = pruning.summary(names=True)["names"]
    return {
        "finished_games": FINISHED_GAMES,
        "minimax_move": plain_line[1],
        "minimax_target": plain_line[-1],
        "minimax_value": number_text(plain.value),
        "all_leaves": plain.leaf_count,
        "cut_arcs": ", ".join(letters["pruned"]),
        "pruned_leaves": pruning.leaf_count,
        "alphabeta_move": letters["line"][1],
        "alphabeta_target": letters["line"][-1],
    }

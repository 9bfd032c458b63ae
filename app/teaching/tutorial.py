"""Writes the tutorial. Its text is `tutorial.md`; its commands are run and its numbers computed."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt

from retrograph.graphs.errors import RetrographError
from retrograph.graphs.locate import locate
from retrograph.graphs.support.output import (
    PathLike,
    as_path,
    check_output,
    make_folder,
    write_file,
)
from retrograph.graphs.support.text import number_text
from retrograph.loading.games import load_game
from retrograph.solver.position import Position
from retrograph.solver.search.search import trace_of
from retrograph.solver.search.textbook import alphabeta, minimax
from retrograph.solver.solve import solve
from retrograph.teaching.documents import html_document, html_figure

TWO_PLIES = "[[5,8],[3,9],[6,7]]"
FINISHED_GAMES = "[[[4,inf,2],[-inf,6]],[[3,-inf],[8,9]],[-inf,[7,1]]]"
DICE = "[[[2,2],[1,2]],[[0,2],[-1,0]]]"
SILENCED = " >/dev/null"


def write_tutorial(folder: PathLike) -> Path:
    """Write six course problems, worked, as one document to hand out.

    Args:
        folder: It is created if need be, for `tutorial.html`, and for `tutorial.md` with its
            figures. A path that ends in .html gets that document alone.

    Returns:
        The path of `tutorial.md`, or of the document alone.

    Raises:
        InputError: The files cannot be written.
    """
    path = as_path(folder)
    if path.suffix.lower() != ".html":
        markdown = _markdown(make_folder(path))
        write_file(path / "tutorial.html", _html(markdown, path))
        write_file(path / "tutorial.md", markdown)
        return path / "tutorial.md"
    check_output(path, [".html"])
    with tempfile.TemporaryDirectory() as scratch:
        write_file(path, _html(_markdown(Path(scratch)), Path(scratch)))
    return path


def _markdown(folder: Path) -> str:
    """Return the page, and write its figures."""
    text = Template(files(__package__).joinpath("tutorial.md").read_text(encoding="utf-8"))
    page = text.substitute(_line() | _two_plies() | _tictactoe() | _finished_games() | _dice())
    return re.sub(r"^!(retrograph .*)$", partial(_shown, folder), page, flags=re.MULTILINE)


def _html(markdown: str, folder: Path) -> str:
    body = MarkdownIt().enable("table").render(markdown)
    image = re.compile(r'<p><img src="([^"]*)"[^>]*></p>')
    body = image.sub(lambda found: html_figure((folder / found[1]).read_bytes()), body)
    return html_document(markdown.partition("\n")[0].lstrip("# "), body)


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
    parts = [Path(picture), *sorted(folder.glob(f"{Path(picture).stem}-part*"))] if picture else []
    images = (f"\n\n![{part.stem.replace('-', ' ')}]({part.name})" for part in parts)
    return f"```console\n$ {command}\n{output}```{''.join(images)}"


def _line() -> dict[str, object]:
    game = load_game("line")
    solution, marked = solve(game), minimax(game, loops="mark")
    graph, trace = solution.graph, trace_of(marked)
    (visit,) = (visit for visit in trace.visits if visit.unknown and not visit.kind)
    unknown = visit.state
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
        "line_unknown_node": trace.letters[visit],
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
        "unseen": TWO_PLIES.replace("9", "?"),
        "with_x": TWO_PLIES.replace("3", "?x"),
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


def _dice() -> dict[str, object]:
    game = load_game(DICE, levels=("max", "chance", "min"))
    plain, pruning = minimax(game), alphabeta(game, payoff_range=(-2, 2))
    first, second = (plain.tree.nodes[move,]["value"] for move in (0, 1))
    return {
        "dice": DICE,
        "dice_first": number_text(first),
        "dice_second": number_text(second),
        "dice_best_case": number_text(pruning.tree.nodes[1,]["value"]),
        "dice_unread": plain.leaf_count - pruning.leaf_count,
    }

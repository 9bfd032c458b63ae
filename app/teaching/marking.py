"""`mark`: a class's answers, held to their key."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from retrograph.graphs.errors import InputError, brief, suggest
from retrograph.graphs.game import Game
from retrograph.graphs.sources.texts import game_in_text
from retrograph.graphs.support.output import PathLike, as_path
from retrograph.graphs.support.text import number_text, set_text
from retrograph.graphs.support.types import Fields
from retrograph.solver.search.search import trace_of
from retrograph.solver.search.textbook import alphabeta, minimax
from retrograph.solver.solve import solve
from retrograph.teaching.answers import arcs_in, is_number, node_in, outcome_in, range_in
from retrograph.teaching.exercises import Exercise
from retrograph.teaching.nested import Arc
from retrograph.teaching.questions import letters_of
from retrograph.teaching.tables import PARTS, Row, name_key, read_answers, read_text
from retrograph.valuing import grundy

ASKED = {"tree": PARTS, "chance": PARTS[:2], "graph": PARTS[:2], "unknown": PARTS[2:]}
ASKED["grundy"] = PARTS[:2]
OUTCOMES = {1: "wins", -1: "loses", 0: "draws"}
SLIPS = {  # other conventions that a student may have followed
    ("ties", "keep"): "α = β makes no cut",
    ("ties", "prune"): "α = β makes a cut",
    ("order", "right"): "the search goes from the right",
    ("order", "left"): "the search goes from the left",
    ("root_window", "fresh"): "each of the root's moves starts afresh",
}


def mark(key: PathLike, answers: PathLike) -> Fields:
    """Mark a class's answers, and say what each mistake was.

    Each value, move and list of cuts counts as one answer. A column that is empty for everyone is
    not marked.

    Args:
        key: The NAME-key.json that `write_exercises` wrote for the `students`.
        answers: A CSV file with the columns student, question, and any of value, move and cuts.

    Returns:
        A dict whose "students" gives each name's counts of "right", "wrong" and "unanswered", and
        its "mistakes". A mistake has the "question", its "part", what was "given", the right
        "answer", and "words" that explain it.

    Raises:
        InputError: A file cannot be read, or a row is for no student or question of the key's.
    """
    options, papers = _read_key(as_path(key))
    given = _by_question(as_path(answers), papers)
    used = {part for row in given.values() for part in PARTS if part in row.cells} or set(PARTS)
    students = {}
    for name, entries in papers.items():
        own: Fields = {"right": 0, "wrong": 0, "unanswered": 0, "mistakes": []}
        for number, entry in enumerate(entries, 1):
            cells = dict(given[name, number].cells) if (name, number) in given else {}
            parts = [part for part in ASKED[entry["kind"]] if part in used]
            if entry["kind"] == "unknown" and (text := cells.get("cuts") or cells.get("value")):
                parts, cells["cuts"] = ["cuts"], text
            if cells.keys().isdisjoint(parts):
                own["unanswered"] += len(parts)
                continue
            for part in parts:
                answer, words = getattr(_Question(entry, options), part)(cells.get(part, ""))
                own["wrong" if words else "right"] += 1
                if words:
                    mistake = {"question": number, "part": part, "given": cells.get(part, "")}
                    own["mistakes"].append(mistake | {"answer": answer, "words": words})
        students[name] = own
    return {"students": students}


def _read_key(path: Path) -> tuple[Fields, dict[str, list[Fields]]]:
    needed = {"game": str, "value": int | float | None, "move": str | None, "pruned": list}
    try:
        key = json.loads(read_text(path))
        if key.get("format", 1) != 1:
            raise InputError(f"{path} is from a later Retrograph. Upgrade to read it.")
        for entry in (entry for entries in key["students"].values() for entry in entries):
            is_sound = all(isinstance(entry[name], kind) for name, kind in needed.items())
            is_sound &= entry["kind"] == "unknown" or None not in (entry["value"], entry["move"])
            if not (is_sound and ASKED[entry["kind"]]):
                raise TypeError
            if entry["kind"] == "unknown" and not (range_in(entry["range"]) and entry["arc"]):
                raise TypeError
        return {name: key["options"][name] for name, _ in SLIPS if "options" in key}, key[
            "students"
        ]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not an exam's key. Name the NAME-key.json that was written with the papers."
        ) from None


def _by_question(path: Path, papers: dict[str, list[Fields]]) -> dict[tuple[str, int], Row]:
    names, given, name = {name_key(name): name for name in papers}, dict[tuple[str, int], Row](), ""
    for row in read_answers(path):
        where = f"{path}, line {row.line}"
        typed, question = row.cells.get("student", name), row.cells.get("question", "")
        if (name := names.get(name_key(typed), "")) == "":  # a blank one is the row above's
            raise InputError(
                f"{where}: {brief(typed, 40)} is not in the key. {suggest(typed, papers)}"
            )
        found = re.fullmatch(r"(?i)(?:q|question|#)?\s*(\d{1,6})(?:[.,]0*|\))?", question)
        if not found or not 1 <= int(found[1]) <= len(papers[name]):
            raise InputError(
                f"{where}: {brief(question, 20)} is no question. "
                f"They are from 1 to {len(papers[name])}."
            )
        if row.cells.keys().isdisjoint(PARTS):
            continue
        earlier = given.setdefault((name, int(found[1])), row)
        if any(earlier.cells.get(part) != row.cells.get(part) for part in PARTS):
            raise InputError(f"{where}: line {earlier.line} answers that question too. Keep one.")
    return given


class _Question:
    """Each part returns its right answer, and what is wrong with the one given, or else ""."""

    def __init__(self, entry: Fields, options: Fields) -> None:
        self.entry, self.options, self.kind = entry, options, entry["kind"]

    def value(self, text: str) -> tuple[str, str]:
        if self.kind == "graph":
            return self._outcome(text)
        if self.kind == "grundy":
            return self._grundy_value(text)
        value = self.entry["value"]
        right = number_text(value if value % 1 == 0 else Fraction(value).limit_denominator(10**6))  # type: ignore[arg-type]
        if verdict := is_number(text, value):
            return right, ""
        if verdict is None:
            return right, f"{_unread(text, 'a number', 'value')} The root is worth {right}."
        return right, f"The root is worth {right}, not {text}.{next(self._value_slips(text), '')}"

    def move(self, text: str) -> tuple[str, str]:
        is_graph = Exercise(self.kind, "").is_graph
        moves = (
            {}
            if is_graph
            else {str(path[0]): self.letters[path] for path in self.letters if len(path) == 1}
        )
        right, node = (
            str(moves.get(self.entry["move"], self.entry["move"])),
            node_in(text, "A", moves),
        )
        if node == right:
            return right, ""
        if node is None or node not in self._worths:
            return right, f"{_unread(text, 'a move from A', 'move')} The best is to {right}."
        best, chosen = (f"{one}, {self._worths.get(one, 'by the key')}" for one in (right, node))
        return right, f"The best move is to {best}, and not to {chosen}."

    def cuts(self, text: str) -> tuple[str, str]:
        if self.kind == "unknown":
            return self._range(text)
        cut = {tuple(map(int, arc)) for arc in self.entry["pruned"]}
        right = self._named(cut) or "none"
        if (given := arcs_in(text, self.letters)) is None:
            return right, f"{_unread(text, 'arcs of this tree', 'cuts')} The cuts are: {right}."
        # Marking what lies under a cut as well is no mistake.
        given = {arc for arc in given if not any(arc[:n] in given for n in range(len(arc)))}
        extra = {arc for arc in given if not any(arc[: len(above)] == above for above in cut)}
        if given == cut:
            return right, ""
        said = [f"Missed the cut at {self._named(cut - given)}."] if cut - given else []
        said += [f"Marked {self._named(extra)}, which the search does visit."] if extra else []
        for (name, other), words in SLIPS.items():
            options: Fields = {**self.options, name: other}
            if set(alphabeta(self.game, **options).pruned) == given != set():
                return right, " ".join([*said, f"Those would be the cuts if {words}."])
        return right, " ".join(said)

    @cached_property
    def game(self) -> Game:
        return Exercise(self.kind, self.entry["game"]).game

    @cached_property
    def letters(self) -> dict[Arc, str]:
        return letters_of(self.entry["game"])

    @cached_property
    def _values(self) -> dict[str, float]:
        trace = trace_of(minimax(self.game))
        return {trace.letters[child]: child.value for child in trace.root.children}

    @cached_property
    def _worths(self) -> dict[str, str]:
        """What each first move is worth, in words."""
        if self.kind == "grundy":
            values = grundy(self.game)
            return {to: f"whose value is {values[to]}" for _, to in self.game.moves("A")}
        if self.kind != "graph":
            return {node: f"worth {number_text(value)}" for node, value in self._values.items()}
        options = solve(self.game).options
        return {one.move: f"which {_verdict(one.value, one.distance)}" for one in options}

    def _value_slips(self, text: str) -> Iterator[str]:
        for node, value in self._values.items():
            if is_number(text, value):
                yield f" That is the value of {node}."
        if self.kind == "tree" and is_number(
            text, minimax(game_in_text(self.entry["game"], (1, 0))).value
        ):
            yield " That would be its value if MIN moved first."

    def _grundy_value(self, text: str) -> tuple[str, str]:
        right, values = str(self.entry["value"]), grundy(self.game)
        number = text.replace("*", "").replace("∗", "").strip() or ("1" if text else "")  # as in *2
        if verdict := is_number(number, self.entry["value"]):
            return right, ""
        if verdict is None:
            return right, f"{_unread(text, 'a number', 'value')} The value of A is {right}."
        onward = sorted(
            {one for _, to in self.game.moves("A") if isinstance(one := values[to], int)}
        )
        said = f"The value of A is mex{set_text(onward, 30)} = {right}, not {text}."
        if is_number(number, onward[-1] + 1):
            said += " The mex is the least value that is missing, and not the greatest plus 1."
        return right, said

    def _outcome(self, text: str) -> tuple[str, str]:
        value, distance = self.entry["value"], self.entry.get("distance")
        right = _verdict(value, distance)
        if (given := outcome_in(text)) is None:
            return (
                right,
                f"{_unread(text, 'a win, a loss or a draw', 'value')} The first player {right}.",
            )
        if given in ((value, None), (value, distance)):
            return right, ""
        return right, f"The first player {right}, and not: {_verdict(*given)}."

    def _range(self, text: str) -> tuple[str, str]:
        right, given = self.entry["range"], range_in(text)
        said, cut = f"{self.entry['arc']} is cut if {right}", range_in(right)
        assert cut
        if given is None:
            return right, f"{_unread(text, 'a range of x', 'range')} {said}."
        if given[1:3] == cut[1:3] and given != cut:
            end = number_text(cut.low if given.has_low != cut.has_low else cut.high)
            return right, f"{said}, not {given}. The answer is wrong only at x = {end}."
        return right, "" if given == cut else f"{said}, not {given}."

    def _named(self, arcs: set[Arc]) -> str:
        ordered = sorted(arcs, key=lambda arc: (len(arc), arc))
        return ", ".join(f"{self.letters[arc[:-1]]}–{self.letters[arc]}" for arc in ordered)


def _verdict(value: float, distance: int | None) -> str:
    return OUTCOMES[int(value)] + (f" in {distance}" if distance is not None else "")


def _unread(text: str, kind: str, part: str) -> str:
    return f"{brief(text, 40)} cannot be read as {kind}." if text else f"No {part} is given."

"""An exam for a class: a paper for each student, the keys, and a table for the answers."""

import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from retrograph.graphs.errors import InputError, RefusedError, option
from retrograph.graphs.support.output import check_output, write_file
from retrograph.graphs.support.progress import listening, report
from retrograph.graphs.support.types import Fields
from retrograph.render.style import Style
from retrograph.teaching.documents import FORMATS, Paper, Question, drawn, filled_in
from retrograph.teaching.exercises import Exercise, Maker, versions
from retrograph.teaching.questions import Worked
from retrograph.teaching.tables import HEADINGS, read_text, table_text

MOST_QUESTIONS = 20_000  # on all the papers
UNFILLED = re.compile(r'("([^"]|"")*"|[^,"]*),\d+,,,')


def files_of(sheet: Path) -> tuple[Path, Path, Path]:
    """Return the printable key, the key in JSON, and the table for the answers."""
    endings = f"key{sheet.suffix}", "key.json", "answers.csv"
    key, data, answers = (sheet.with_name(f"{sheet.stem}-{ending}") for ending in endings)
    return key, data, answers


def check_class(sheet: Path, questions: int) -> None:
    """Refuse, before any work, what is too large or cannot be written."""
    if questions > MOST_QUESTIONS:
        raise RefusedError(
            f"That is over {MOST_QUESTIONS:,} questions in all. Lower {option('count')}."
        )
    _, data, answers = files_of(sheet)
    check_output(data, [".json"])
    check_output(answers, [".csv"])


def spare_answers(sheet: Path) -> None:
    """Refuse to replace an exam whose marking has begun."""
    answers = files_of(sheet)[2]
    rows = (
        read_text(answers).splitlines()[1:] if answers.exists() and answers.stat().st_size else []
    )
    if not all(map(UNFILLED.fullmatch, filter(str.strip, rows))):
        raise InputError(
            f"{answers} has been edited, and a new exam would replace its papers and its key. "
            f"Move those files, or give {option('sheet')} another name."
        )


def papers_for(
    students: Sequence[str],
    models: Sequence[Exercise],
    makers: Sequence[Maker],
    chance: random.Random,
) -> dict[str, Sequence[Exercise]]:
    columns = []
    for number, model in enumerate(models):
        report("setting", number, len(models), "questions")
        with listening(None):  # to the many small solves
            columns.append(versions(makers[number % len(makers)], model, len(students), chance))
    papers = list(zip(*columns, strict=True))
    if (count := len({tuple(one.text for one in paper) for paper in papers})) < len(papers):
        raise InputError(
            f"Only {count} different papers could be found for {len(papers)} students. Raise "
            f"{option('count')}, {option('depth')}, {option('branching')} or {option('states')}."
        )
    return dict(zip(students, papers, strict=True))


def write_class(
    sheet: Path, title: str, papers: dict[str, Sequence[Exercise]], options: Fields, style: Style
) -> None:
    document, forms = FORMATS[sheet.suffix.lower()], dict[tuple[int, str], Question]()
    asked, entries = list[Paper](), dict[str, list[Fields]]()
    for student, exercises in papers.items():
        report("writing", len(asked), len(papers), "papers")
        worked, questions = [Worked(exercise, options) for exercise in exercises], []
        with listening(None):
            entries[student] = [one.entry for one in worked]
        for number, one in enumerate(worked):
            if (name := (number, one.exercise.original)) not in forms:
                (forms[name],) = drawn([one.form(style)], document)
            figures = [filled_in(figure, one.filling, document) for figure in forms[name].figures]
            questions.append(forms[name]._replace(figures=figures, fields=one.fields))
        asked.append(Paper(student, questions))
    rows = [
        [student, n, "", "", ""] for student in papers for n in range(1, len(papers[student]) + 1)
    ]
    texts = [
        document.sheet(title, asked, is_key=False),
        document.answers(f"{title}: key", asked),
        json.dumps({"format": 1, "options": options, "students": entries}, ensure_ascii=False)
        + "\n",
        table_text([list(HEADINGS), *rows]),
    ]
    for path, text in zip((sheet, *files_of(sheet)), texts, strict=True):
        write_file(path, text)

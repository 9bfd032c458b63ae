"""`retrograph mark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.printing import print_json
from retrograph.graphs.support.output import check_output, spare_inputs, write_file
from retrograph.teaching.tables import table_text

COUNTS = "right", "wrong", "unanswered"


def command(
    key: Annotated[Path, Argument(metavar="KEY", help="NAME-key.json, from exercise --students.")],
    answers: Annotated[Path, Argument(metavar="ANSWERS", help="NAME-answers.csv, filled in.")],
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE.csv", help="Write the marks as a table."),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Mark a class's answers, and say what each mistake was."""
    if output:
        check_output(output, [".csv"])
        spare_inputs([output], key, answers, what="the exam")
    marks = rg.mark(key, answers)
    mistakes = {
        name: [f"Question {one['question']}: {one['words']}" for one in own["mistakes"]]
        for name, own in marks["students"].items()
    }
    if output:
        rows = [
            [name, *map(own.get, COUNTS), " ".join(mistakes[name])]
            for name, own in marks["students"].items()
        ]
        write_file(output, table_text([["student", *COUNTS, "mistakes"], *rows]))
    if as_json:
        print_json(marks)
        return
    for name, own in marks["students"].items():
        counts = (
            f"{own[count]} {count}" for count in COUNTS if own[count] or count != "unanswered"
        )
        print(f"{name}: {', '.join(counts)}", *mistakes[name], sep="\n  ")

"""`retrograph check`."""

from typing import Annotated

from typer import Exit, Option

from retrograph.cli import flags as shared
from retrograph.status import showing_progress
from retrograph.testing.checks import MAX_STATES, inspect_game


def command(
    game: shared.GameSpec,
    assignments: shared.Assignments = None,
    max_states: Annotated[int, Option(help="Sample a game with more states.")] = MAX_STATES,
    seed: shared.Seed = 0,
    rules: shared.RulesFile = None,
    as_json: shared.AsJson = False,
) -> None:
    """Look for faults in a game's rules, and say whether they compile."""
    with showing_progress():
        report = inspect_game(shared.open_game(game, assignments, rules), max_states, seed)
    if as_json:
        findings = [
            {
                "kind": found.kind,
                "problem": found.problem,
                "state": found.label,
                "moves": found.moves,
            }
            for found in report.findings
        ]
        shared.print_json(vars(report) | {"findings": findings})
    else:
        print(report)
    if report.findings:
        raise Exit(1)

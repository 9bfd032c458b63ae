"""`retrograph check`."""

from typing import Annotated

from typer import Exit, Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.printing import print_json
from retrograph.testing.checks import MAX_STATES, CheckError, check_game


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    max_states: Annotated[int, Option(help="Sample a game with more states.")] = MAX_STATES,
    seed: flags.Seed = 0,
    rules: flags.RulesFile = None,
    as_json: flags.AsJson = False,
) -> None:
    """Look for faults in a game's rules, and say whether they compile."""
    opened = open_game(game, assignments, rules)
    try:
        with rg.showing_progress():
            report = check_game(opened, max_states=max_states, seed=seed)
    except CheckError as error:
        assert error.report
        report = error.report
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
        print_json(vars(report) | {"findings": findings})
    else:
        print(report)
    if report.findings:
        raise Exit(1)

"""`retrograph grundy`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_assumed, print_json, print_table
from retrograph.graphs.game import State, overrides
from retrograph.graphs.support.failures import dispensable
from retrograph.graphs.support.output import spare_inputs
from retrograph.graphs.support.types import Fields
from retrograph.render.limits import MAX_NODES, SUFFIXES
from retrograph.solver.export import SUFFIXES as EXPORTS
from retrograph.solver.export import check_export
from retrograph.solver.grundy.nimbers import LETTERS, Loopy, nim_sum, outcome_of_value
from retrograph.solver.values import (
    period_words,
    sequence_states,
    state_labelled,
    table_in,
    value_words,
    values_census,
)

MOST_LISTED = 40  # states, or winning moves
ROW = 20  # values of a sequence on a line, or the nearest number of whole periods


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    at: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="Answer for this state. Repeat it for a sum of several."),
    ] = None,
    after: flags.After = None,
    explain: Annotated[bool, Option("--explain", help="Show each mex and nim-sum.")] = False,
    sequence: Annotated[
        bool, Option("--sequence", help="List the values by heap, and find their period.")
    ] = False,
    plots: Annotated[
        list[Path] | None, Option("--plot", metavar="FILE", help="Plot the sequence. Repeatable.")
    ] = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    rules: flags.RulesFile = None,
    verify: Annotated[bool, Option("--verify", help="Check every value afresh.")] = False,
    outputs: flags.Outputs = None,
    pn: Annotated[bool, Option("--pn", help="Draw P and N in place of the values.")] = False,
    grid: flags.Grid = False,
    depth: flags.Depth = None,
    max_nodes: Annotated[
        int | None, Option(help=f"The most states in a picture: {MAX_NODES:,}.")
    ] = None,
    names: flags.Labels = False,
    blank: flags.Blank = False,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    highlight: flags.Highlight = None,
    annotate: flags.Annotate = None,
    frames: flags.Frames = None,
    deck: flags.Deck = None,
    kind: flags.Format = "svg",
    as_json: flags.AsJson = False,
) -> None:
    """Find the Grundy values of an impartial game, loops and sums included."""
    pointing = {"highlight": highlight, "annotate": annotate}
    look = picture_options(blank, theme, fit, direction, title, hide, colours, **pointing)
    files = check_outputs(outputs, [game, rules], (*SUFFIXES, *EXPORTS), frames, kind, deck)
    exports = [path for path, suffix in files.items() if suffix in EXPORTS and check_export(path)]
    spare_inputs(plots or (), game, rules)
    labels, played = at or [], " ".join(after or ())
    if labels[1:] and played:
        raise rg.InputError("With several states, --after could be in any. Name each with --at.")
    opened = rg.load_game(open_game(game, assignments, rules))
    parses = overrides(opened, "parse")  # so a state that the start does not reach can be named
    roots = [rg.locate(opened, at=label) for label in labels if parses]
    with rg.showing_progress():
        values = rg.grundy(
            opened,
            roots=[*roots, *(sequence_states(opened) if sequence else ())],
            symmetry=symmetry,
            max_states=max_states,
            engine=engine,
            threads=threads,
            plot=plots,
            theme=theme,
        )
        states = roots or [state_labelled(values, label) for label in labels]
        if played:
            states = [rg.locate(opened, at=labels[0] if labels else None, after=played)]
        summary = values.summary(*states) | (values.sequence() if sequence or plots else {})
        if explain:
            summary["explanation"] = values.explain(*states).splitlines()
        if verify:
            with dispensable():
                rg.verify(values)
                summary["verified"] = True
        for path in exports:
            with dispensable():
                rg.export(values, path)
        look |= {"pn": pn, "grid": grid, "depth": depth, "names": names, "max_nodes": max_nodes}
        if states[1:]:
            look["tokens"] = states
        elif states:
            look["at"] = states[0]
        pictures = [path for path in files if path not in exports]
        save_drawing(lambda: rg.draw(values, **look), pictures, frames, kind, deck)
    if as_json:
        if "sequence" in summary:
            listed = summary["sequence"]
            summary["sequence"] = [str(one) if isinstance(one, Loopy) else one for one in listed]
        print_json(summary | {"engine": values.engine})
    else:
        _print_answer(values, states, summary)


def _print_answer(values: rg.GrundyValues, states: list[State], summary: Fields) -> None:
    tokens = [values[state] for state in states] or [values.value]
    print(value_words(total := nim_sum(tokens)))
    if tokens[1:]:
        print(f"g({summary['state']}) = {' ⊕ '.join(map(str, tokens))} = {total}")
    if wins := [one for one in summary["options"] if one["wins"]]:
        print(f"\nWinning moves at {summary['state']}:")
        rows = [_move_row(one, bool(tokens[1:])) for one in wins[:MOST_LISTED]]
        more = [(f"and {len(wins) - MOST_LISTED:,} more",)] if wins[MOST_LISTED:] else []
        print_table([*rows, *more])
    if "explanation" in summary:
        print("", *summary["explanation"], sep="\n")
    if "sequence" in summary:
        _print_sequence(summary)
    elif len(values) <= MOST_LISTED and "explanation" not in summary:
        print()
        _print_states(values, "part" if summary["by_parts"] else "state")
    print(f"\n{values_census(summary)}")
    print_assumed(values.game)
    if "verified" in summary:
        print("Verified: every value follows from the moves.")


def _move_row(option: Fields, is_sum: bool) -> list[str]:
    row = [f"from {option['from']}"] if is_sum else []
    return [
        *row,
        *([option["move"]] if option["move"] != option["to"] else []),
        f"to {option['to']}",
    ]


def _print_states(values: rg.GrundyValues, heading: str) -> None:
    table = table_in(values)
    rows = (
        (table.graph.rules.label(state), str(table[node]), LETTERS[outcome_of_value(table[node])])
        for node, state in enumerate(values)
    )
    print_table([(heading, "value"), *sorted(rows, key=lambda row: (len(row[0]), row[0]))])


def _print_sequence(summary: Fields) -> None:
    texts, period = list(map(str, summary["sequence"])), summary["period"] or ROW
    count = period * max(ROW // period, 1) if period <= 2 * ROW else ROW
    width, labels = max(map(len, texts)), summary["labels"]
    count = count if labels == list(map(str, range(len(labels)))) else 1  # each beside its state
    print()
    margin = max(map(len, labels))
    for first in range(0, len(texts), count):
        row = (text.rjust(width) for text in texts[first : first + count])
        print(f"  {labels[first]:>{margin}}:", *row)
    print(period_words(summary))

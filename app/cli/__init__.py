"""The `retrograph` command."""

import gc
import shlex
import sys
import types
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

from retrograph import __version__
from retrograph.cli.printing import JSON_OUTPUT
from retrograph.cli.terminal import Output, prepare_streams, tame
from retrograph.graphs.errors import (
    InputError,
    NeedsDiskError,
    RetrographError,
    RulesError,
    naming_flags,
)
from retrograph.graphs.support.failures import deferring_failures
from retrograph.graphs.support.notes import note_once
from retrograph.tuning import tune_process

VERBS = (
    "solve",
    "forecast",
    "search",
    "prove",
    "grundy",
    "play",
    "serve",
    "analyze",
    "puzzles",
    "grade",
    "sweep",
    "check",
    "exercise",
    "mark",
    "binarize",
    "tutorial",
    "games",
)


def run() -> None:
    """Be the whole process."""
    tune_process()
    try:
        main()
    finally:
        gc.freeze()  # what is about to vanish need not be collected


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line and exit: with 2 for bad input, and 1 for any other failure."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    prepare_streams()
    note_once.cache_clear()
    try:
        JSON_OUTPUT.set(output := Output(sys.stdout))
        # With --json, whatever the rules print goes to standard error.
        chatter = Output(sys.stderr) if "--json" in arguments else output
        try:
            with redirect_stdout(chatter), naming_flags(game="--rules"), deferring_failures():
                _application(arguments)(arguments, prog_name="retrograph")
        finally:
            output.flush()
    except RetrographError as error:
        crashed = isinstance(error, RulesError) and error.__cause__ is not None
        if crashed:
            _print_users_frames(error.__cause__)
        for text in error, *getattr(error, "__notes__", ()):
            print(tame(f"error: {text}"), file=sys.stderr)
        is_plain = not any(word.startswith("--work-dir") for word in arguments)
        if isinstance(error, NeedsDiskError) and arguments[0] == "solve" and is_plain:
            command = shlex.join(["retrograph", *arguments, "--work-dir", "work"])
            print(tame(f"This solves it from disk:\n  {command}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | RulesError) and not crashed else 1)
    except OSError as error:
        sys.exit(tame(f"error: {error.strerror or error}: {error.filename or 'a file'}."))
    except MemoryError:
        sys.exit("error: The work outgrew the memory available. Try a smaller game.")
    except KeyboardInterrupt:
        sys.exit(130)


def _application(arguments: list[str]) -> Any:
    import typer

    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @application.callback()
    def overview(
        version: bool = typer.Option(False, "--version", callback=_print_version, help="Print it."),
    ) -> None:
        """Solve, search and draw two-player games exactly, loops included."""

    # Importing only the verb that is asked for keeps the start quick.
    for verb in [verb for verb in VERBS if verb in arguments[:1]] or VERBS:
        application.command(verb)(import_module(f"{__name__}.verbs.{verb}").command)
    return application


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"retrograph {__version__}")
        sys.exit(0)


def _print_users_frames(error: BaseException | None) -> None:
    import traceback

    def is_ours(frame: types.FrameType) -> bool:
        return frame.f_globals.get("__name__", "").partition(".")[0] == "retrograph"

    assert error is not None
    frames = [step for step in traceback.walk_tb(error.__traceback__) if not is_ours(step[0])]
    lines = traceback.StackSummary.extract(iter(frames)).format()
    lines += traceback.format_exception_only(error)
    print(
        "Traceback (most recent call last):\n", *map(tame, lines), sep="", end="", file=sys.stderr
    )

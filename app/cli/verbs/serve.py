"""`retrograph serve`."""

from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import open_game
from retrograph.graphs.errors import import_extra
from retrograph.render.style import checked_style
from retrograph.solver.methods import TOLERANCE


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    host: Annotated[str, Option(help="Listen here. 0.0.0.0 lets in other machines.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="With 0, any that is free.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name that clients call it by. Repeatable."),
    ] = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    tolerance: flags.Tolerance = TOLERANCE,
    work_dir: flags.WorkDir = None,
    rules: flags.RulesFile = None,
    blank: Annotated[bool, Option("--blank", help="Begin with the values hidden.")] = False,
    theme: flags.ThemeName = "light",
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    colours: flags.Colours = None,
) -> None:
    """Serve a solution of any size: a page to explore, and answers as JSON."""
    for library in "starlette", "uvicorn":
        import_extra(library, "serve")
    from retrograph.serving.server import address_of, listening_socket, run
    from retrograph.serving.site import Site

    style = checked_style(theme=theme, title=title, colours=colours, blank=blank)
    with listening_socket(host, port) as listener:  # first, since solving may take long
        opened = open_game(game, assignments, rules)
        with rg.showing_progress():
            solution = rg.solve(
                opened,
                symmetry=symmetry,
                max_states=max_states,
                engine=engine,
                threads=threads,
                tolerance=tolerance,
                work_dir=work_dir,
            )
        site = Site(solution, style)
        print(f"Serving {address_of(listener)}", "Press Ctrl-C to stop.", sep="\n", flush=True)
        run(site.application(), listener, [host, *(allow_host or ())])

"""`retrograph binarize`."""

import re
from typing import Annotated, Any

from typer import Argument

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.outputs import check_outputs, picture_options, save_drawing
from retrograph.cli.printing import print_json, print_table
from retrograph.graphs.constraints.binarize import Method
from retrograph.graphs.support.text import counted, set_text
from retrograph.loading.parameters import alternatives
from retrograph.render.limits import PICTURES

DOMAIN = re.compile(r"(\w+)\s*=\s*\{?([^=<>()*/{}]+)\}?")


def command(
    words: Annotated[
        list[str],
        Argument(
            metavar="CONSTRAINT... NAME=VALUES...",
            help="Constraints such as 'A + B = C', and domains such as A=0..3 or B=1,5.",
        ),
    ],
    method: Annotated[Method, flags.choice(Method, "What the new variables hold.")] = "pairs",
    outputs: flags.Outputs = None,
    blank: flags.Blank = False,
    theme: flags.ThemeName = "light",
    fit: flags.Fit = None,
    direction: flags.Direction = None,
    title: flags.Title = None,
    hide: flags.Hide = None,
    colours: flags.Colours = None,
    highlight: flags.Highlight = None,
    annotate: flags.Annotate = None,
    as_json: flags.AsJson = False,
) -> None:
    """Turn constraints on many variables into binary ones."""
    look = picture_options(
        blank, theme, fit, direction, title, hide, colours, highlight=highlight, annotate=annotate
    )
    pictures = check_outputs(outputs, [], PICTURES)
    domains, constraints = _sorted_out(words)
    graph = rg.binarize(domains, constraints, method, check=True)
    solutions = graph.graph["solutions"]
    save_drawing(lambda: rg.draw(graph, **look), pictures)
    if as_json:
        counts = {"variables": len(graph), "constraints": len(graph.edges), "solutions": solutions}
        print_json(counts | {"one_to_one": True})
        return
    print(f"{counted(len(graph), 'variable')}:")
    print_table(
        (
            str(name),
            set_text(data["domain"], 6),
            f"new, {counted(len(data['domain']), 'value')}" if data["hidden"] else "",
        )
        for name, data in graph.nodes.items()
    )
    print(f"{counted(len(graph.edges), 'binary constraint')}:")
    print_table(
        (f"{first}, {second}", data["words"]) for (first, second), data in graph.edges.items()
    )
    print(
        f"By enumeration, the given problem has {counted(solutions, 'solution')} and the new "
        f"one {solutions:,}. They correspond one to one."
    )


def _sorted_out(words: list[str]) -> tuple[dict[str, list[Any]], list[str]]:
    """Return the domains and the constraints. "A=B" is a constraint where B has a domain too."""
    matches = {word: match for word in words if (match := DOMAIN.fullmatch(word.strip()))}
    variables = {match[1] for match in matches.values()}
    domains: dict[str, list[Any]] = {}
    constraints = []
    for word in words:
        name, values = matches[word].groups() if word in matches else ("", "")
        lists_values = "," in values or ".." in values
        others = set(re.findall(r"\w+", values)) & variables
        if not name or (not lists_values and (others or " " in word.strip() or name in domains)):
            constraints.append(word)
        elif name in domains:
            raise rg.InputError(f"{name} has two domains. Give it one.")
        else:
            domains[name] = alternatives(name, values, Any)
    if not constraints:
        raise rg.InputError("There is no constraint. Give one in quotes, such as 'A + B = C'.")
    return domains, constraints

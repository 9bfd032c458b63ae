"""What a lecturer points at: the nodes that are highlighted, and the notes beside them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...graphs.errors import UnknownStateError, brief, option, suggest
from ...graphs.game import State
from ...graphs.locate import PUNCTUATION
from ...solver.position import state_of
from ..formats.canvas import OVERLAY, Canvas
from ..formats.parts import Part, words
from ..geometry import Point, Size
from ..style import Style
from ..themes import Theme

HALO = 3  # points all round a highlighted shape
WRAP = 18


class Pointers(NamedTuple):
    highlighted: set[int]
    notes: dict[int, str]

    def note(self, number: int, theme: Theme) -> Part:
        return words(self.notes.get(number, ""), theme.note, 10, "b", WRAP)


def pointers(
    style: Style,
    namings: Callable[[], Sequence[Sequence[str]]],
    holding: Callable[[State], list[int]] = lambda state: [],
) -> Pointers:
    """Return what the style points at.

    Each of the `namings` has a name for every node, and the first that fits is meant. `holding`
    gives the nodes that show a state, or a label that is spelt some other way.
    """
    found = Pointers(set(), {})
    if not (style.highlight or style.annotate):
        return found
    names = namings()

    def named(text: str, bare: Callable[[str], str] = str.strip) -> list[int]:
        fitting = ([n for n, one in enumerate(some) if bare(one) == bare(text)] for some in names)
        return next(filter(None, fitting), [])

    def nodes(wanted: State) -> list[int]:
        exact = named(wanted) if isinstance(wanted, str) else []
        return exact or holding(state_of(wanted)) or named(str(wanted), _bare)

    def required(keyword: str, wanted: State) -> list[int]:
        if not (numbers := nodes(wanted)):
            raise UnknownStateError(
                f"{option(keyword)} names {brief(wanted, 60)}, which is not in the picture. "
                + suggest(str(wanted), dict.fromkeys(filter(None, names[0])))
            )
        return numbers

    for wanted in style.highlight:
        found.highlighted.update(required("highlight", wanted))
    for given in style.annotate:
        if isinstance(given, str):  # both the label and the text may have = in them
            cuts = [at for at, character in enumerate(given[:500]) if character == "="] or [500]
            at = next((at for at in cuts if nodes(given[:at])), cuts[0])
            given = given[:at], given[at + 1 :].strip()
        for number in required("annotate", given[0]):
            found.notes[number] = "; ".join(filter(None, (found.notes.get(number), given[1])))
    return found


def add_halo(canvas: Canvas, name: str, centre: Point, size: Size, **look: str) -> None:
    """Draw a ring just outside a shape."""
    wider, higher = (3.2, 3.7) if "triangle" in look["shape"] else (1.4, 1.4)
    look["style"] = "rounded" if "rounded" in look.get("style", "") else "solid"
    look |= {"color": canvas.theme.highlight, "penwidth": str(HALO), "class": OVERLAY}
    canvas.shape(f"halo_{name}", centre, (size[0] + wider * HALO, size[1] + higher * HALO), **look)


def _bare(label: str) -> str:
    return label.translate(PUNCTUATION).rstrip(",")

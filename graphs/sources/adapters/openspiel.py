"""Games of OpenSpiel."""

from collections.abc import Callable, Hashable
from typing import Any

from ...errors import InputError, import_extra, suggest
from ...game import MAX, Board, Move, State
from ..traits import Converter
from .keyed import Facts, KeyedGame


class OpenSpielGame(KeyedGame):
    """MAX is player 0. A state is the position's text and, until the end, who moves."""

    interface = "new_initial_state get_type num_players"

    def __init__(self, source: Any, key: Callable[[Any], Hashable] | None = None) -> None:
        super().__init__(source, key)
        kind = source.get_type()
        obstacles = {
            "chance": kind.chance_mode.name != "DETERMINISTIC",
            "hidden information": kind.information.name != "PERFECT_INFORMATION",
            "simultaneous moves": kind.dynamics.name != "SEQUENTIAL",
            "one player": source.num_players() < 2,
            "more than two players": source.num_players() > 2,
            "payoffs that are not zero-sum": kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM"),
        }
        if found := [name for name, present in obstacles.items() if present]:
            raise InputError(f"{kind.short_name} cannot be solved: it has {' and '.join(found)}.")

    def origin(self, encode: Converter) -> dict[str, Any] | None:
        return {"kind": "openspiel", "name": str(self.source)} if self.key is None else None

    def initial(self) -> Any:
        return self.source.new_initial_state()

    def facts(self, position: Any) -> Facts:
        if not position.is_terminal():
            actions = {action: action for action in position.legal_actions()}
            return Facts(position, position.current_player(), None, actions)
        first, second = position.returns()
        history, margin = position.full_history(), (first - second) / 2
        turn = 1 - history[-1].player if history else MAX
        return Facts(position, turn, int(margin) if margin % 1 == 0 else margin, {})

    def after(self, position: Any, action: Any) -> Any:
        return position.child(action)

    def default_key(self, position: Any) -> Hashable:
        text = "/".join(str(position).strip("\n").split("\n"))
        return text if position.is_terminal() else f"{text},{position.current_player()}"

    def move_label(self, state: State, move: Move) -> str:
        return self.known(state).position.action_to_string(move)

    def picture(self, state: State) -> Board | None:
        """Return the position's text as a grid, if it is a plain rectangle of marks."""
        rows = str(self.known(state).position).split()
        if len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
            return None
        return [[mark.strip(".") for mark in row] for row in rows]


def load_openspiel(name: str, parameters: dict[str, Any]) -> OpenSpielGame:
    """Return a game by its name, or by OpenSpiel's own form `name(parameter=value)`."""
    pyspiel = import_extra("pyspiel", "openspiel")
    parameters = dict(parameters)
    games = {kind.short_name: kind for kind in pyspiel.registered_games()}
    key, short_name = parameters.pop("key", None), name.partition("(")[0]
    if short_name not in games:
        raise InputError(f"OpenSpiel has no game {short_name!r}. {suggest(short_name, games)}")
    defaults = games[short_name].parameter_specification
    for parameter, value in parameters.items():
        if parameter not in defaults:
            raise InputError(
                f"{short_name} has no parameter {parameter!r}. {suggest(parameter, defaults)}"
            )
        if isinstance(defaults[parameter], str | float) and not isinstance(value, bool):
            parameters[parameter] = type(defaults[parameter])(value)
    try:
        given = pyspiel.game_parameters_from_string(name) | parameters
        given.pop("name", None)
        return OpenSpielGame(pyspiel.load_game(short_name, given), key)
    except (pyspiel.SpielError, TypeError) as error:
        raise InputError(
            f"OpenSpiel refuses {name}: {str(error).strip().splitlines()[0]}"
        ) from None

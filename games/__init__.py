"""The built-in games, a file each. A game is imported only when it is asked for."""

from importlib import import_module

from ..graphs.game import Game

REGISTRY = {
    "line": "line.Line",
    "tictactoe": "tictactoe.TicTacToe",
    "nim": "nim.Nim",
    "octal": "octal.Octal",
    "wythoff": "wythoff.Wythoff",
    "connect-four": "connect_four.ConnectFour",
    "dodgem": "dodgem.Dodgem",
    "hexapawn": "hexapawn.Hexapawn",
    "pong-hau-ki": "pong_hau_ki.PongHauKi",
    "mu-torere": "mu_torere.MuTorere",
    "l-game": "l_game.LGame",
    "three-mens-morris": "three_mens_morris.ThreeMensMorris",
    "gobblers": "gobblers.Gobblers",
    "kalah": "kalah.Kalah",
    "chess": "chess.Chess",
    "dobutsu": "dobutsu.Dobutsu",
    "pig": "pig.Pig",
    "ur": "ur.Ur",
}


def built_in(name: str) -> type[Game]:
    """Return the class that is registered under a name."""
    module, _, title = REGISTRY[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), title)

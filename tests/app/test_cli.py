import io
import signal
import subprocess
import sys
from typing import Literal

import pytest
from sample_games import TAKE_AWAY_FILE

from retrograph.cli import VERBS
from retrograph.loading.parameters import convert_all

COMMAND = [sys.executable, "-m", "retrograph"]


def test_solve_as_json(cli):
    assert cli("solve", "line", "squares=4", "--after", "right left", "--json").json == {
        "states": 9, "moves": 10, "terminal": 2, "wins": 5, "losses": 4, "draws": 0,
        "state": "2,3,A", "value": 1, "outcome": "win", "winner": "A", "distance": 1,
        "best_moves": ["right"], "move_values": {"right": [1, 1], "left": [-1, 4]},
        "line": ["right"], "engine": "python",
    }  # fmt: skip


def test_search_as_json(cli):
    assert cli("search", "[[3,inf],[2,4]]", "--json").json == {
        "best_moves": ["0"],
        "possible_ties": [],
        "value": 3, "move": "0", "line": ["0", "0"], "target": "(0, 0)",
        "node_count": 6, "leaf_count": 3, "pruned": [["1", "1"]],
    }  # fmt: skip


def test_a_users_file_and_its_labels(cli, write):
    write("json.py", TAKE_AWAY_FILE + "print('chatter')")
    assert cli("solve", "json.py", "pile=9", "most=2", "--at", 5, "--json").json["best_moves"] == [
        "2"
    ]
    write("two.py", TAKE_AWAY_FILE + "class Other(TakeAway):\n    label = lambda self, s: s // 2\n")
    assert "TakeAway, Other" in cli("solve", "two.py").err
    assert "fits both" in cli("solve", "two.py:Other", "--at", 2).err


def test_parameters_are_converted_by_annotation_or_default():
    class Rules:
        def __init__(
            self,
            a: str,
            b: float,
            c: tuple[int, ...],
            d: int | None,
            e: Literal["x", "y"],
            f=False,
            g=(1,),
            h=None,
            i=None,
        ):
            pass

    texts = dict(
        zip("abcdefghi", ["007", "2", "3", "none", "Y", "TRUE", "1,2", "2.5", "word"], strict=True)
    )
    assert list(convert_all(Rules, texts).values()) == [
        "007",
        2.0,
        (3,),
        None,
        "y",
        True,
        (1, 2),
        2.5,
        "word",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ("solve lien", 2, "Did you mean 'line'"),
        ("solve line sqares=4", 2, "Did you mean 'squares'"),
        ("solve line squares=four", 2, "a whole number"),
        ("solve line 4", 2, "name=value"),
        ("solve nim misere=perhaps", 2, "true or false"),
        ("solve missing.py", 2, "Cannot read missing.py"),
        ("solve missing.csv", 2, "Cannot read missing.csv"),
        ("solve line --at nowhere", 2, "Labels look like '1,4,A'"),
        ("solve line --at 1,4,B", 2, "1,4,B"),
        ("solve line --after rihgt", 2, "Did you mean 'right'"),
        ("solve line --threads 0", 2, "threads must be"),
        ("solve dobutsu -o out.jpg", 2, ".svg, .png, .pdf"),
        ("solve dobutsu -o no/out.svg", 2, "create the folder"),
        ("solve dobutsu -o out.svg", 2, "--at, --depth or --best"),
        ("solve dobutsu -o out.svg --theme pink", 2, "light, dark, print"),
        ("solve tictactoe --max-states 100", 1, "over 100 states"),
        ("search line", 2, "--loops mark"),
        ("search line --algorithm minimax --ties keep", 2, "no window"),
        ("search tictactoe --max-nodes 10", 1, "--depth"),
        ("search [[1,2]", 2, "never closed"),
        ("play line --side C", 2, "first, second, A or B"),
        ("exercise -o out --depth 2 --branching 2 --cuts 5", 2, "impossible"),
        ("exercise -o out --deep-cut", 2, "--depth 4"),
        ("exercise -o out --depth 30", 2, "Lower --depth"),
    ],
)
def test_errors_are_short_and_name_the_remedy(cli, tmp_path, arguments, status, complaint):
    run = cli(*arguments.split())
    message = run.err[run.err.index("error: ") :]
    assert (run.status, run.out, complaint in message) == (status, "", True), message
    assert message.count("\n") <= 2
    assert not list(tmp_path.iterdir())


def test_a_crash_in_the_rules_shows_only_the_users_frames(cli, write):
    write("rules.py", TAKE_AWAY_FILE.replace("state - take", "state - take + 0 // (state - 4)"))
    run = cli("solve", "rules.py")
    assert (run.status, run.err.count('File "')) == (1, 1)
    assert "in moves" in run.err
    assert "ZeroDivisionError at state 4" in run.err


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(cli, verb):
    assert verb in cli("--help").out
    assert f"Usage: retrograph {verb}" in cli(verb, "--help").out


def test_a_small_game_imports_neither_numba_nor_numpy():
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    script += "from retrograph.cli import run; run()"
    modules = subprocess.check_output(
        [sys.executable, "-c", script, "solve", "line"], text=True
    ).split()
    assert "networkx" in modules
    assert not {"numba", "numpy"} & set(modules)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_long_work_quietly():
    command = [*COMMAND, "solve", "dobutsu", "--max-states", "100000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("expanding") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), "Traceback" in process.stderr.read()) == (130, False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
@pytest.mark.parametrize("kilobytes", [400_000, 1_500_000])
def test_a_game_too_large_for_ulimit_is_stopped(kilobytes):
    command = [
        "bash",
        "-c",
        f'ulimit -v {kilobytes}; exec "$@"',
        "-",
        *COMMAND,
        "solve",
        "dobutsu",
        "--threads",
        "2",
    ]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (run.returncode, "outgrew the memory" in run.stderr) == (1, True), run.stderr


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        finished = cli("play", *arguments)
        assert finished.status == 0
        return finished.out

    return run


def test_playing_with_a_blunder_a_hint_and_undo(play):
    out = play("right\n²\n99\n\nLEFT\nundo\nhint\n2\n", "line")
    assert "it was you win in 1, and is now you lose in 4" in out
    assert out.count("is not a move here") == 2
    assert "right  you win in 1   best" in out
    assert "Game over: you win." in out


def test_playing_second_in_a_relative_game_and_from_a_file(cli, play):
    cli("solve", "nim", "piles=1,2", "-o", "nim.rgs")
    out = play("1\nundo\nundo\nquit\n", "nim.rgs", "--side", "second")
    assert ("I play 1:1." in out, "Game over: you lose." in out, "no move of yours" in out) == (
        True,
    ) * 3


def test_a_machine_that_moves_for_ever_stops(play, write):
    write("loop.csv", "from,to,turn\na,a,MIN")
    assert "for ever" in play("", "loop.csv", "--side", "max")

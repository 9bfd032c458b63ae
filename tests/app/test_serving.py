"""`retrograph serve`, as a process on the loopback address."""

import http.client
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import product
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from processes import started

import retrograph as rg

TOKENS = """
import retrograph as rg

class Tokens(rg.Game):
    relative, stuck = True, "loss"

    def start(self):
        return 90, 90

    def moves(self, state):
        a, b = state
        moves = ("<b>a", (a - 1, b)), ("b &", (a, b - 2))
        return [(name, to) for name, to in moves if min(to) >= 0]

    def label(self, state):
        return "{} and {}".format(*state)

    def roots(self):
        yield 120, 120
"""


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    folder, addresses = tmp_path_factory.mktemp("served"), {}
    (folder / "tokens.py").write_text(TOKENS)
    rg.solve(rg.load_game("tictactoe"), symmetry=True).save(folder / "t.rgs")
    with ExitStack() as stack:

        def address(*words):
            if words not in addresses:
                options = {"folder": folder, "stdout": subprocess.PIPE, "text": True}
                process = started(stack, "retrograph", "serve", *words, "--port", 0, **options)
                addresses[words] = process.stdout.readline().split()[-1]
            return addresses[words]

        yield address


def ask(address, path="/position", method="GET", headers=None, body=None, **query):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        connection.request(method, f"{path}?{urlencode(query, doseq=True)}", body, headers or {})
        reply = connection.getresponse()
        return reply.status, json.load(reply)


def test_answers_are_those_of_solve(serving, cli):
    address = serving("t.rgs")
    assert address.startswith("http://127.0.0.1:")
    for query in {}, {"after": "8 5"}, {"at": "..X/.../...", "after": "4"}:
        words = [word for name, text in query.items() for word in (f"--{name}", text)]
        right = cli("solve", "tictactoe", "--symmetry", "--json", *words).json
        assert ask(address, **query) == (200, right)


def test_eight_clients_at_once(serving):
    solution, address = rg.solve(rg.load_game("tictactoe")), serving("t.rgs")
    lines = [line for line in product("012345678", repeat=2) if line[0] != line[1]]
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda line: ask(address, after=line)[1], lines))
    for line, answer in zip(lines, answers, strict=True):
        right = solution.summary(solution.after(*line))
        assert all(answer[name] == right[name] for name in ("state", "move_values", "line"))


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"after": "4 4"}, 400, "not a move"),
        ({"at": "nonsense"}, 404, "Labels look like"),
        ({"at": "XXX/OOO/X.."}, 404, "never reaches"),
        ({"at": ["a", "b"]}, 400, "twice"),
        ({"move": "4"}, 400, "Use at or after"),
        ({"path": "/t.rgs"}, 404, "only answers"),
        ({"method": "POST", "body": b"x"}, 405, "only answers"),
        ({"body": b"x"}, 413, "no body"),
        ({"after": "4 " * 9_000}, 414, "16,384"),
        ({"headers": {"X-Filler": "x" * 17_000}}, 431, "16,384"),
        ({"headers": {"Host": "elsewhere.example"}}, 400, "--allow-host"),
        ({"headers": {"Host": "localhost.elsewhere.example"}}, 400, "--allow-host"),
        ({"headers": {"Host": "elsewhere.example@localhost"}}, 400, "--allow-host"),
        ({"headers": {"Host": "192.0.2.1"}}, 400, "--allow-host"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests(serving, request_, status, words):
    found = ask(serving("t.rgs"), **request_)
    assert found[0] == status and words in found[1]["error"]


def test_labels_of_a_game_with_no_parse(serving):
    address = serving("tokens.py", "--allow-host", "Games.example")
    assert ask(address, at="3 and 2", headers={"Host": "games.example:80"})[1]["distance"] == 4
    assert ask(address, at="3 and 3")[0] == 404


def test_what_stops_it_from_starting(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli("serve", "line", "--port", taken.getsockname()[1]).err
    assert "is empty" in cli("serve", "line", "--host", "").err
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in cli("serve", "line").err


def test_in_a_browser(serving, browser):
    page, complaints = browser.new_page(), []
    page.on("pageerror", complaints.append)
    page.goto(serving("t.rgs"))
    expect(page.locator("#back")).to_be_disabled()
    page.locator("#cell-2-2").click()
    expect(page.locator("#label")).to_have_text(".../.../..X")  # which is not turned
    page.locator("#moves button").last.click()
    expect(page.locator("#verdict")).to_have_text("X wins in 5 (+1)")
    label = page.locator("#label").text_content()
    page.reload()
    expect(page.locator("#label")).to_have_text(label)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#last-move")).to_have_text("Last move: 8")
    page.go_back()
    expect(page.locator("#label")).to_have_text(label)
    page.goto(serving("t.rgs") + "#after=9")
    expect(page.locator("#lost")).to_contain_text("not a move")

    page.goto(serving("tokens.py", "--allow-host", "Games.example") + "#at=3+and+2")
    expect(page.locator("#label")).to_have_text("3 and 2")
    page.locator("#moves button", has_text="b &").click()
    expect(page.locator("#label")).to_have_text("3 and 0")
    page.locator("#moves button", has_text="<b>a").click()
    expect(page.locator("#label")).to_have_text("2 and 0")

    page.goto(serving("line"))  # which is small enough to have its graph
    expect(page.locator("#graph")).to_be_visible()
    page.close()
    assert not complaints

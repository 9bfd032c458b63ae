"""The pages in headless Chromium. Every test also fails on a console error or a request."""

import itertools
import os
import re
import subprocess

import networkx as nx
import pytest
from playwright.sync_api import expect

import retrograph as rg

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
DEEP = [
    [[[27 * a + 9 * b + 3 * c - d for d in range(3)] for c in range(3)] for b in range(3)]
    for a in range(3)
]
FIREFOX = 'user_pref("browser.dom.window.dump.enabled", true);'
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def opened(browser, tmp_path):
    complaints, pages = [], []

    def open_page(thing, browsing=None, **options):
        rg.draw(thing, **options).save(tmp_path / "page.html")
        page = browser.new_context(offline=True, **browsing or {}).new_page()
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request",
            lambda request: request.url.startswith("file:") or complaints.append(request.url),
        )
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert not complaints


def test_exploring_all_of_tictactoe(opened, tmp_path):
    page = opened(rg.solve(rg.load_game("tictactoe")))
    assert os.path.getsize(tmp_path / "page.html") < 1_000_000
    expect(page.locator("#graph")).to_be_hidden()
    expect(page.locator("#missing")).to_contain_text("5,478 states")
    page.locator("#moves button", has_text="4").first.click()
    expect(page.locator("#moves button").first).to_contain_text("draw in 8")
    page.locator("#moves button").last.click()
    expect(page.locator("#verdict")).to_have_text("X wins in 5 (+1)")
    page.reload()
    expect(page.locator("#label")).to_have_text(".../.X./.O.")
    for _ in range(6):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#mover")).to_have_text("finished")
    page.click("#back")
    expect(page.locator("#verdict")).to_have_text("X wins in 1 (+1)")
    page.keyboard.press("Home")
    page.keyboard.press("4")
    expect(page.locator("#label")).to_have_text(".../.X./...")
    page.go_back()
    expect(page.locator("#label")).to_have_text(".../.../...")


def test_waves_end_with_the_draws(opened):
    page = opened(rg.solve(nx.DiGraph(["ab", "ba", "bc", "cd", "ec"])))
    page.click("#wave-first")
    for pending in 4, 3, 2:
        expect(page.locator(".node.pending")).to_have_count(pending)
        expect(page.locator("#n0 text:visible")).to_have_text(["a"])
        page.click("#wave-next")
    expect(page.locator("#sentence")).to_contain_text("2 states, left as draws")
    expect(page.locator("#n0").get_by_text("draw")).to_be_visible()
    page.click("#n2")
    expect(page.locator("#label")).to_have_text("c")


def test_panning_and_zooming(opened):
    page = opened(rg.solve(rg.load_game("line")))
    before = page.locator("#n1").bounding_box()
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] + 120, before["y"] + 20, steps=5)
    page.mouse.up()
    assert page.locator("#n1").bounding_box()["x"] == pytest.approx(before["x"] + 100, abs=2)
    expect(page.locator("#label")).to_have_text("1,4,A")
    page.click("#zoom-in")
    assert page.locator("#n1").bounding_box()["width"] > 1.3 * before["width"]


def test_stepping_through_a_search(opened):
    search = rg.alphabeta(TEXTBOOK)
    page = opened(search, names=True)
    expect(page.locator("#n0")).to_have_text("")
    for sentence in search.explain(names=True)[:14]:
        page.click("#next")
        expect(page.locator("#sentence")).to_have_text(sentence)
    expect(page.locator("#a0")).to_have_text("α 3")
    expect(page.locator("#n2 text")).to_have_text("≤ 2")
    expect(page.locator(".cross:visible")).to_have_count(2)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".cross:visible")).to_have_count(0)
    page.keyboard.press("End")
    expect(page.locator(".shape.chosen")).to_have_count(3)


def fill(page, **values):
    for name, value in values.items():
        page.get_by_label(f"The value of {name}", exact=True).fill(value)


def in_sight(page, thing):
    box, seen = thing.bounding_box(), page.locator("#viewer").bounding_box()
    sides = ("x", "width"), ("y", "height")
    return all(0 <= box[at] - seen[at] <= seen[size] - box[size] for at, size in sides)


def test_practice_marks_mistakes_and_tells_no_answer(opened):
    page = opened(rg.alphabeta(TEXTBOOK), names=True, blank=True)
    page.click("#check")
    expect(page.locator("#sentence")).to_contain_text("has no value yet")
    expect(page.locator(".wrong, #mistakes li")).to_have_count(0)
    fill(page, A="3", B="+3.0", C="<= 2", D="5")
    page.get_by_label("α at C").fill("2")
    for name in "IK":
        page.get_by_label(f"Cut the arc to {name}").click()
    page.keyboard.press("Enter")
    expect(page.locator("#mistakes li")).to_have_text(
        [
            "α at C is not 2.",
            "An arc from C is cut, and not yet marked.",
            "The value of D is not 5.",
            "The arc to K is searched, not cut.",
        ]
    )
    expect(page.locator("svg .wrong")).to_have_count(4)
    fill(page, D="2")
    page.get_by_label("α at C").fill("3")
    for name in "JK":
        page.get_by_label(f"Cut the arc to {name}").press("Space")
    page.click("#leave")
    page.keyboard.press("End")
    page.click("#practise")
    page.reload()
    page.click("#check")
    expect(page.locator("#sentence")).to_have_text("All correct.")
    fill(page, A="4")
    expect(page.locator("#sentence")).not_to_have_text("All correct.")


def test_practice_states_its_conventions_and_tabs_in_search_order(opened):
    search = rg.alphabeta([[1, 2], [3, 4]], order="right", fail="hard", ties="keep")
    page = opened(search, names=True, blank=True, hide="windows")
    for words in "from right to left", "fail-hard", "not at α = β":
        expect(page.locator("#conventions")).to_contain_text(words)
    page.focus("#viewer")
    order = []
    for _ in range(9):
        page.keyboard.press("Tab")
        order.append(page.evaluate("document.activeElement.ariaLabel").split()[-1])
    assert "".join(order) == "CGFCBEDBA"


@pytest.mark.parametrize(
    ("typed", "right"), [(">=inf", 1), ("+∞", 1), ("≥ Infinity", 1), ("<=inf", 0), ("-inf", 0)]
)
def test_ways_to_type_infinity(opened, typed, right):
    page = opened(rg.minimax([float("inf"), 2]), names=True, blank=True)
    fill(page, A=typed)
    page.keyboard.press("Enter")
    expect(page.locator("#mistakes li")).to_have_count(1 - right)


def test_a_tap_on_an_arcs_name_marks_it(opened):
    page = opened(rg.alphabeta({"a": {"x": 1, "y": 2}, "b": {"x": 0, "y": 3}}), PHONE, blank=True)
    page.click("#zoom-fit")
    box = page.locator("#m6").bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".edge.cut")).to_have_id("e6")
    assert page.evaluate("getComputedStyle(document.querySelector('.grip rect')).fill").endswith(
        " 0)"
    )


def test_a_deep_tree_on_a_phone_is_readable_and_followed(opened):
    page = opened(rg.alphabeta(DEEP), PHONE, names=True)
    assert page.locator("#l0 text").bounding_box()["height"] >= 14
    assert in_sight(page, page.locator("#n0"))
    for _ in range(30):
        page.tap("#next")
        assert in_sight(page, page.locator(".shape.active"))
    page.tap("#practise")
    page.focus("#viewer")
    for _ in range(25):
        page.keyboard.press("Tab")
        assert in_sight(page, page.locator(":focus"))
    box = page.get_by_label("The value of A", exact=True)
    box.fill(">=-inf")
    assert box.bounding_box()["height"] >= 35
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_pinch_zooms_about_the_fingers(opened):
    page = opened(rg.alphabeta(DEEP), PHONE)
    before, touch = page.locator("#n0").bounding_box(), page.context.new_cdp_session(page)
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    for kind, apart in ("touchStart", 80), ("touchMove", 60), ("touchMove", 40), ("touchEnd", 0):
        points = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    after = page.locator("#n0").bounding_box()
    assert after["width"] == pytest.approx(before["width"] / 2, rel=0.05)
    assert after["x"] + after["width"] / 2 == pytest.approx(x, abs=3)


def test_tapping_the_board_moves_and_symmetry_never_turns_it(opened):
    page = opened(rg.solve(rg.load_game("tictactoe"), symmetry=True), PHONE)
    for cell in "2-2", "1-2", "2-0":
        page.tap(f"#cell-{cell}")
    expect(page.locator("#label")).to_have_text(".../..O/X.X")
    page.reload()
    page.tap("#back")
    expect(page.locator("#label")).to_have_text(".../..O/..X")


def test_a_piece_is_moved_with_two_clicks(opened):
    page = opened(rg.solve(rg.load_game("hexapawn"), symmetry=True))
    for cell in "2-0", "2-2", "1-2", "0-1", "1-2":  # a change of mind, a step, and a capture
        page.click(f"#cell-{cell}")
    expect(page.locator("#label")).to_have_text("O.O/..O/XX.,X")


def test_hidden_values_give_nothing_away_and_outlast_a_reload(opened):
    page = opened(rg.solve(rg.load_game("line")), PHONE)
    page.tap("#hide")
    page.tap("#theme")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    expect(page.locator("#moves button")).to_have_text(["left", "right"])
    looks = (
        "all => new Set(all.map(one => [getComputedStyle(one).fill, one.offsetHeight] + '')).size"
    )
    for things in ".edge > polygon", "#moves button":
        assert page.locator(things).evaluate_all(looks) == 1
    page.keyboard.press("2")
    expect(page.locator("#verdict")).to_have_text("A wins (+1)")


def test_a_page_says_what_it_lacks(opened):
    page = opened(rg.solve(rg.load_game("line")), depth=2)
    page.click("#wave-first")
    expect(page.locator("#sentence")).to_contain_text("Only the states on this page")
    page.goto(page.url + "#at=9,9,A")
    expect(page.locator("#lost")).to_be_visible()
    page.goto(page.url.replace("9,9,A", "2,3,A"))
    page.click("#back")
    expect(page.locator("#label")).to_have_text("2,4,B")


def test_max_nodes_is_taken_at_its_word(cli, tmp_path, write):
    write("chain.csv", "from,to\n" + "\n".join(f"s{n},s{n + 1}" for n in range(310)))
    for name, flags in ("a.html", []), ("b.html", ["--max-nodes", 1000]):
        assert cli("solve", "chain.csv", "-o", name, *flags).status == 0
        assert ('id="n310"' in (tmp_path / name).read_text()) == bool(flags)


@pytest.mark.parametrize(
    ("thing", "clicks", "place", "words"),
    [
        (rg.alphabeta(TEXTBOOK), "next next practise check", "sentence", "Nothing is wrong so far"),
        (rg.solve(rg.load_game("line")), "cell-0-0 cell-0-1 zoom-in wave-first", "label", "2,4,B"),
    ],
)
def test_firefox_runs_the_pages(tmp_path, program, thing, clicks, place, words):
    """Debian's Firefox has no driver, so a script in a copy of the page clicks, and then prints."""
    rg.draw(thing).save(page := tmp_path / "page.html")
    script = f"""for (const id of {clicks.split()}) byId(id).click();
        dump(`saw ${{byId("{place}").textContent}} at ${{camera.scale >= 1.2}}\\n`)"""
    page.write_text(page.read_text().replace("</body>", f"<script>{script}</script></body>"))
    (tmp_path / "user.js").write_text(FIREFOX)
    command = [program("firefox-esr", "firefox"), "--headless", "--offline", "--profile", tmp_path]
    command += ["--screenshot", tmp_path / "shot.png", page.as_uri()]
    out = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert f"saw {words}" in out and "at true" in out


@pytest.mark.parametrize("use", [rg.solve, rg.alphabeta])
def test_hostile_labels_on_a_dark_phone(opened, use):
    first, second = "</script><img src=x onerror=f()>", "<!-- $body #&=%"
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page = opened(use(nx.DiGraph([(first, second)])), phone)
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator("svg").get_by_text(first)).to_be_visible()
    expect(page.locator("#label" if use is rg.solve else "#h1")).to_have_text(second)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_page_rolls_the_dice(opened):
    page = opened(rg.solve(rg.load_game("pig", goal=2, sides=2)), PHONE)
    expect(page.locator("#verdict")).to_have_text("A wins with chance 4/7 (+1/7)")
    expect(page.locator("#moves button").first).to_contain_text("tails (1/2)")
    expect(page.locator("#wave-first")).to_be_hidden()
    for _ in range(200):  # a game is all but sure to end sooner
        page.keyboard.press("ArrowRight")
    expect(page.locator("#mover")).to_have_text("finished")


def test_practice_at_chance_nodes(opened):
    game = rg.load_game([[3, 12], [2, 4]], levels="max,chance")
    page = opened(rg.minimax(game), blank=True)
    for name, value in ("B", "15/2"), ("C", "3"), ("A", "7.5"):
        page.get_by_label(f"The value of {name}").fill(value)
    page.click("#check")
    expect(page.locator("#sentence")).to_have_text("All correct.")


def click(page, *cells):
    for cell in cells:
        page.click(f"#cell-{cell}")


class Chomp(rg.Game):
    relative, stuck = True, "win"

    def start(self):
        return 3, 3

    def moves(self, state):
        for row, length in enumerate(state):
            for column in range(length):
                yield f"{row}{column}", (*state[:row], *(min(n, column) for n in state[row:]))

    def picture(self, state):
        return [["o"] * length for length in state]


class Dominoes(rg.Game):
    relative, stuck = True, "loss"

    def start(self):
        return "....."

    def moves(self, state):
        for at in range(4):
            if state[at : at + 2] == "..":
                yield at, f"{state[:at]}##{state[at + 2 :]}"

    def picture(self, state):
        return [list(state)]


class Arrows(rg.Game):
    """A man moves along a row and then blocks a square, as in Amazons. Cells hold numbers."""

    relative, stuck = True, "loss"

    def start(self):
        return 1, 0, 0, 0

    def moves(self, state):
        free = [at for at, mark in enumerate(state) if not mark]
        for to, arrow in itertools.permutations(free, 2):
            marks = {state.index(1): 0, to: 1, arrow: 2}
            yield f"{to}x{arrow}", tuple(marks.get(at, mark) for at, mark in enumerate(state))

    def picture(self, state):
        return [state]


@pytest.mark.parametrize(
    ("game", "at", "cells", "reached"),
    [
        (rg.load_game("kalah", holes=3, seeds=1), None, "1-3 1-2", "1,0,0,3/0,1,1,0/N"),
        (rg.load_game("kalah", holes=3, seeds=1), None, "0-1 1-1 0-3", "0,2,1,0/0,2,1,0/S"),
        (rg.load_game("kalah", holes=3, seeds=1), "1,1,0,1/1,1,1,0/S", "0-3", "1,1,0,1/1,1,1,0/S"),
        (rg.load_game("ur", men=1), "0/0/L2", "2-2", "2/0/D"),
        (rg.load_game("ur", men=1), "0/0/L4", "2-8 2-0", "4/0/L"),
        (rg.load_game("ur", men=1), "4/0/L4", "2-0 1-3", "8/0/L"),
        (rg.load_game("ur", men=1), "4/6/L2", "2-0 1-1", "6/0/D"),
        (rg.load_game("ur", men=1), "14/0/L1", "2-6", "/0/D"),
        (rg.load_game("ur", men=1), "14/0/L3", "1-1", "14/0/D"),
        (rg.load_game("connect-four", width=3, height=3), None, "0-1 2-1 1-0", ".../.O./XX."),
        (rg.load_game("tictactoe"), "XOX/OXO/...", "0-0", "XOX/OXO/..."),
        (rg.load_game("dodgem"), "..X/XO./.O.,X", "0-2 1-2", ".../XOX/.O.,O"),
        (rg.load_game("dodgem"), "..X/XO./.O.,X", "0-2 0-2", ".../XO./.O.,O"),
        (Chomp(), None, "0-2 1-1", "(2, 1)"),
        (Dominoes(), None, "0-2 0-1 0-4", ".####"),
        (Arrows(), None, "0-0 0-2 0-3", "(0, 0, 1, 2)"),
    ],
)
def test_clicks_on_the_board(opened, game, at, cells, reached):
    page = opened(rg.solve(game), at=at and game.parse(at), depth=3)
    click(page, *cells.split())
    expect(page.locator("#label")).to_have_text(reached)


def test_clicks_where_a_move_turns_the_board(opened, monkeypatch):
    monkeypatch.setattr("retrograph.render.pages.solution.MOST_UNFOLDED", (0, 0))
    page = opened(rg.solve(rg.load_game("hexapawn"), symmetry=True))
    expect(page.locator("#note")).to_contain_text("may turn the board")
    for column, name in (0, "a1-a2"), (2, "c1-c2"):
        page.click("#start")
        click(page, f"2-{column}", f"1-{column}")
        expect(page.locator("#last-move")).to_have_text(f"Last move: {name}")


def test_a_click_that_could_mean_several_moves_lists_just_those(opened):
    page = opened(rg.solve(rg.load_game("nim", piles=(3, 2))))
    click(page, "0-1")
    expect(page.locator("#moves button:visible")).to_have_count(2)
    page.locator("#moves button:visible").first.click()
    expect(page.locator("#cell-0-0")).to_have_text("3")
    expect(page.locator("#cell-0-1")).not_to_have_text("2")


def test_a_page_says_what_was_rolled(opened):
    page = opened(rg.solve(rg.load_game("pig", goal=4)))
    for face in "56":  # which lead to the same state
        page.keyboard.press("Home")
        page.keyboard.press(face)
        page.reload()
        expect(page.locator("#last-move")).to_have_text(f"Rolled: {face}")
    page.keyboard.press("Home")
    click(page, "0-0")
    expect(page.locator("#last-move")).to_have_text(re.compile("Rolled: [1-6]"))


def test_a_blank_graph_hides_the_values_of_chance_and_no_more(opened):
    page = opened(rg.solve(rg.load_game([[3, 12, 8], [-2, -4]], levels="max,chance")), blank=True)
    expect(page.locator(".playing text:visible")).to_have_text(
        ["MAX to move", "()", "(0,)", "(1,)"]
    )
    fills = page.locator(".playing > :first-child").evaluate_all(
        "all => all.map(one => getComputedStyle(one).fill)"
    )
    assert fills == ["rgb(255, 255, 255)"] * 3


def test_a_blank_tree_has_no_answer_in_its_picture(tmp_path):
    game = rg.load_game([[3, 12, 8], [2, 4, 6]], levels="max,chance")
    rg.draw(rg.minimax(game), blank=True).save(tmp_path / "page.html")
    assert "23/3" not in (tmp_path / "page.html").read_text().partition("</svg>")[0]


def test_rounded_and_malformed_numbers(opened):
    game = rg.load_game([[3, 12, 8], [1, 2]], levels="max,chance")
    page = opened(rg.alphabeta(game), blank=True)
    for name, right, wrong in (
        (
            "The value of B",
            ["7.67", "7,667", "≈ 7.67", "46 / 6", "7 2/3", "7⅔"],
            ["7.66", "7.7", "8", "23/", "23/3/1", "7 .67"],
        ),
        ("β at A", ["inf"], ["5/", "5/0", "1e999", "/"]),
    ):
        for typed in *right, *wrong, "":
            page.get_by_label(name).fill(typed)
            page.keyboard.press("Enter")
            assert page.locator("#mistakes li").count() == (typed in wrong), typed


@pytest.mark.parametrize("typed", ["zz", "99"])
def test_guessing_uncovers_no_cut(opened, typed):
    page = opened(rg.alphabeta([[[5, 6], [7, 4]], [[3, 2], [9, 8]]]), names=True, blank=True)
    fill(page, **dict.fromkeys("ABCDEFG", typed))
    page.keyboard.press("Enter")
    said = page.locator("#mistakes li").all_inner_texts()
    assert len(said) == 7 and len({re.sub("of [A-G]", "", one) for one in said}) == 1
    expect(page.locator(".shape.wrong, .edge.wrong")).to_have_count(0)
    for spot in page.get_by_role("checkbox").all():
        spot.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator(".edge.wrong")).to_have_count(1)
    fill(page, C="3")
    page.keyboard.press("Enter")
    expect(page.locator("#mistakes")).to_contain_text("never visits G")


def test_two_tabs_share_their_work(opened):
    first = opened(rg.alphabeta(TEXTBOOK), names=True, blank=True)
    fill(first, B="3")
    second = first.context.new_page()
    second.goto(first.url)
    fill(first, C="2")
    expect(second.get_by_label("The value of C", exact=True)).to_have_value("2")
    second.click("#theme")
    fill(second, D="2")
    expect(first.get_by_label("The value of D", exact=True)).to_have_value("2")
    first.reload()
    for name, value in zip("BCD", "322", strict=True):
        expect(first.get_by_label(f"The value of {name}", exact=True)).to_have_value(value)


def test_a_phone_shows_the_whole_explanation_and_feedback(opened):
    page = opened(rg.alphabeta(TEXTBOOK), PHONE, names=True)
    for _ in range(16):
        page.tap("#next")
        assert page.locator("#sentence").evaluate("one => one.scrollHeight <= one.clientHeight")
    page.tap("#practise")
    fill(page, A="1", B="1", C="1", D="1")
    page.keyboard.press("Enter")
    expect(page.locator("#mistakes li").last).to_be_in_viewport(ratio=1)


def test_documents_are_readable_on_a_phone(browser, tmp_path):
    key = rg.write_exercises(sheet=tmp_path / "sheet.html", kind=["tree", "graph"], count=2)
    page = browser.new_page(offline=True, **PHONE)
    for path in tmp_path / "sheet.html", key:
        page.goto(path.as_uri())
        sizes = page.locator("svg text").evaluate_all(
            "all => all.map(one => one.getScreenCTM().a * one.getAttribute('font-size'))"
        )
        assert min(sizes) >= 10.5
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.close()

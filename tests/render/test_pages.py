"""The pages in headless Chromium. Every test also fails on a console error or a request."""

import os

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright

import retrograph as rg

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "google-chrome", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    complaints, pages = [], []

    def open_page(thing, browsing=None, **options):
        rg.draw(thing, **options).save(tmp_path / "page.html")
        page = browser.new_page(offline=True, **browsing or {})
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
        page.close()
    assert not complaints


def test_exploring_all_of_tictactoe(opened, tmp_path):
    page = opened(rg.solve(rg.load_game("tictactoe")))
    assert os.path.getsize(tmp_path / "page.html") < 1_000_000
    expect(page.locator("#graph")).to_be_hidden()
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
    page.keyboard.press("2")
    expect(page.locator("#label")).to_have_text(".X./.../...")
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


def test_practice_shows_the_mistakes(opened):
    page = opened(rg.alphabeta(TEXTBOOK), names=True, blank=True)
    for name, value in zip("ABCD", ["3", "+3.0", "<= 2", "5"], strict=True):
        page.get_by_label(f"The value of {name}").fill(value)
    page.get_by_label("Cut the arc to I").click()
    page.click("#check")
    expect(page.locator("#mistakes li")).to_have_text(
        ["At D the value is 2; you wrote 5.", "The arc to J is cut."]
    )
    page.get_by_label("The value of D").fill("2")
    page.get_by_label("Cut the arc to J").press("Space")
    page.click("#check")
    expect(page.locator("#sentence")).to_have_text("All correct.")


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

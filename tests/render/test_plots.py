"""Plots of an analysis and of a sweep. SVG keeps their words and numbers as text."""

from math import inf
from xml.etree import ElementTree

import pytest

import retrograph as rg
from retrograph.render.plots.measures import MEASURES


@pytest.fixture
def plot(tmp_path):
    return tmp_path / "plot.svg"


def texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_an_analysis_plots_its_outcomes_unless_told_otherwise(plot):
    game = rg.load_game("tictactoe")
    assert rg.analyze(game, plot=[plot, plot.with_suffix(".png")]) == rg.analyze(game)
    assert "Outcomes by depth" in texts(plot)
    assert plot.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    rg.analyze(game, plot=plot, show=["random", "games", "search"], search_depths=[1], sample=9)
    assert {"random play: X wins", "58.5%", "28.8%", "12.7%", "255,168"} <= set(texts(plot))
    assert "depth 1: keeps the value" in texts(plot)


def test_the_margin_of_each_opening(plot):
    rg.analyze({"$a$": [3, 5], "b": [-inf], "c": 0}, plot=plot, show="margin")
    assert {"after $a$", "+3", "after b", "−∞"} <= set(texts(plot))


def test_every_number_in_an_analysis_can_be_shown(plot):
    figures = rg.analyze(rg.load_game("kalah", holes=2))
    numbers = [name for name, figure in figures.items() if isinstance(figure, int | float)]
    assert sorted([*numbers, "win_chance"]) == sorted(MEASURES)
    rg.analyze(rg.load_game("pong-hau-ki"), plot=plot, show=numbers)
    assert {"56", "∞"} <= set(texts(plot))


@pytest.mark.parametrize("holes", [[2], [0, 2]])
def test_a_sweep_plots_any_figure(plot, holes):
    grid = {"holes": holes, "seeds": [4, 6]}
    rg.sweep("kalah", grid, plot=plot, show=["value", "random", *MEASURES], jobs=1)
    assert {"−12", "+8", "seeds"} <= set(texts(plot))
    assert ("!" in texts(plot)) == (0 in holes)


def test_the_command_and_python_plot_alike(cli, plot):
    rg.sweep("line", {"squares": range(3, 6)}, plot=plot, show="states", theme="dark")
    cli("sweep", "line", "squares=3..5", "--plot", "b.svg", "--show", "states", "--theme", "dark")
    assert plot.read_bytes() == plot.with_name("b.svg").read_bytes()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"plot": "a.svg", "show": "valu"}, "Did you mean 'value'"),
        ({"show": "value"}, "Add plot"),
        ({"plot": "a.svg", "show": "search"}, "Add search_depths"),
        ({"plot": "a.gif"}, ".svg, .png, .pdf"),
    ],
)
def test_mistakes_are_found_before_solving(cli, options, complaint):
    with pytest.raises(rg.InputError, match=complaint):
        rg.analyze(rg.load_game("dobutsu"), **options)
    with pytest.raises(rg.InputError, match=complaint):
        rg.sweep("dodgem", {"size": [5]}, **options)

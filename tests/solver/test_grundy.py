"""Grundy values against published figures, and sums against `solve` on the whole game."""

import csv
import pickle
import random
from functools import reduce
from itertools import combinations_with_replacement, product
from operator import xor

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retrograph as rg
from retrograph.solver.grundy.kernels import FINITE, LOOPY
from retrograph.solver.grundy.periods import period_of
from retrograph.solver.values import table_in
from retrograph.testing import CheckError, check_game

KAYLES = [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4, 1, 2, 7, 1, 4, 3, 2, 1, 4, 6, 7]  # OEIS A002186


class Impartial(rg.Game):
    relative, stuck = True, "loss"


class Tokens(Impartial):
    """`options[node]` lists what one token there can become: no tokens, one or several."""

    def __init__(self, options, first, others=()):
        self.options, self.first, self.others = options, first, others

    def start(self):
        return self.first

    def roots(self):
        return self.others

    def moves(self, tokens):
        for place, token in enumerate(tokens):
            for number, left in enumerate(self.options[token]):
                yield (place, number), tuple(sorted((*tokens[:place], *left, *tokens[place + 1 :])))


class SplitTokens(Tokens):
    def parts(self, tokens):
        return [(token,) for token in tokens]


class Cram(Impartial):
    def __init__(self, rows, columns):
        self.rows, self.columns = rows, columns

    def start(self):
        return frozenset(product(range(self.rows), range(self.columns)))

    def moves(self, free):
        for row, column in sorted(free):
            for other in (row + 1, column), (row, column + 1):
                if other in free:
                    yield ((row, column), other), free - {(row, column), other}


class SplitCram(Cram):
    def parts(self, free):
        left = set(free)
        while left:
            region = [left.pop()]
            for row, column in region:
                near = {(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)}
                region += left & near
                left -= near
            top, edge = map(min, zip(*region, strict=True))
            yield frozenset((row - top, column - edge) for row, column in region)


class Subtraction(Impartial):
    def __init__(self, heap: int = 40, takes: tuple[int, ...] = (2, 4)):
        self.heap, self.takes = heap, takes

    def start(self):
        return self.heap

    def moves(self, heap):
        return [(take, heap - take) for take in self.takes if take <= heap]


def random_digraph(seed):
    chance = random.Random(seed)
    count = chance.randint(2, 9)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(count))
    downwards, upwards = chance.uniform(0.3, 0.8), chance.choice([0, 0.05, 0.15, 0.4])
    pairs = product(range(count), repeat=2)
    graph.add_edges_from((a, b) for a, b in pairs if chance.random() < (upwards, downwards)[b < a])
    return graph


def random_splits(seed):
    """Tokens may go round within their level, and split only into lower ones."""
    chance, options = random.Random(seed), []
    for node in range(7):
        first = node // 3 * 3 if node < 6 else 6
        own = [(to,) for to in range(min(first + 3, 7)) if chance.random() < (0.2, 0.6)[to < node]]
        pairs = combinations_with_replacement(range(first), 2)
        options.append(own + [pair for pair in [(), *pairs] if chance.random() < 0.15])
    return options


def outcome(value):
    return value.outcome if isinstance(value, rg.Loopy) else "win" if value else "loss"


def require_an_end(positions, moves, winning):
    """Whichever winning move is chosen and whatever the reply, no position comes again."""
    play = nx.DiGraph()
    for position in positions:
        for after in winning(position):
            play.add_edges_from((position, reply) for reply in moves(after))
    assert all(map(winning, play))
    assert nx.is_directed_acyclic_graph(play)


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_sums_on_graphs_with_cycles(seed):
    graph = random_digraph(seed)
    values, size = rg.grundy(graph), 3 if len(graph) < 6 else 2
    rg.verify(values)
    sums = list(combinations_with_replacement(graph, size))
    game = Tokens([[(to,) for to in graph[node]] for node in graph], sums[0], sums)
    solution = rg.solve(game)
    for tokens in sums:
        assert outcome(reduce(xor, map(values.__getitem__, tokens))) == solution[tokens].outcome

    def winning(tokens):
        moved = values.winning_moves_of_sum(tokens)
        assert bool(moved) == (solution[tokens].outcome == "win")
        return [tuple(sorted((*tokens[:n], to, *tokens[n + 1 :]))) for n, to in moved]

    require_an_end(sums, lambda tokens: [to for _, to in game.moves(tokens)], winning)
    if nx.is_directed_acyclic_graph(graph):
        for node in graph:
            assert values.winning_moves(node) == [to for to in graph[node] if values[to] == 0]


@pytest.fixture(autouse=True)
def fewer_checks(monkeypatch):
    monkeypatch.setattr("retrograph.solver.grundy.valuing.CHECKED", 3_000)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_parts_that_loop_and_split(seed):
    options = random_splits(seed)
    singles = [(node,) for node in range(7)]
    split = rg.grundy(SplitTokens(options, (3, 6), singles))
    whole = rg.grundy(game := Tokens(options, (3, 6), singles))
    rg.verify(split)
    assert len(split) == 7
    assert [split[state] for state in whole] == [whole[state] for state in whole]
    require_an_end(
        whole,
        lambda tokens: [to for _, to in game.moves(tokens)],
        lambda tokens: [dict(game.moves(tokens))[move] for move in split.winning_moves(tokens)],
    )
    lines = split.explain().splitlines()
    assert all(any(line.startswith(f"g({node},) = ") for line in lines) for node in (3, 6))


def test_compiled_kernels_agree(kernels_as):
    games = [*map(random_digraph, range(40))]
    games += [SplitTokens(random_splits(seed), (5, 6)) for seed in range(20)]
    found = []
    for mode in "python", "compiled":
        kernels_as(mode)
        every = list(map(rg.grundy, games))
        found.append([[(one[state], one.winning_moves(state)) for state in one] for one in every])
        for values in every:
            rg.verify(values)
    assert found[0] == found[1]
    assert any(isinstance(value, rg.Loopy) for some in found[0] for value, _ in some)


@pytest.mark.parametrize("seed", range(30))
def test_verify_finds_any_wrong_value(seed):
    game = random_digraph(seed) if seed % 3 else SplitTokens(random_splits(seed), (5, 6))
    codes = table_in(values := rg.grundy(game)).codes
    for node, right in enumerate(list(codes)):
        for codes[node] in {LOOPY, FINITE, FINITE + 1, FINITE + 2} - {right}:
            with pytest.raises(rg.VerificationError):
                rg.verify(values)
        codes[node] = right


def test_verify_refuses_values_that_only_support_each_other():
    values = rg.grundy(nx.DiGraph(["ab", "ba"]))
    assert values["a"] == values["b"] == rg.Loopy()
    table_in(values).codes[0], table_in(values).codes[1] = FINITE, FINITE + 1
    with pytest.raises(rg.VerificationError, match="gets nearer the end"):
        rg.verify(values)


def test_loopy_values_add():
    one = rg.Loopy([0, 2])
    assert (one ^ 1, 2 ^ one, one ^ one) == (rg.Loopy([1, 3]), one, rg.Loopy())
    assert [value.outcome for value in (one, one ^ 1, one ^ one)] == ["win", "draw", "draw"]
    assert (str(one), str(one ^ one), len({one, 2 ^ one})) == ("∞(0,2)", "∞", 1)
    with pytest.raises(TypeError):
        one ^ 0.5


@pytest.mark.parametrize(
    ("code", "heap", "period", "first", "proved"),
    [  # Guy and Smith (1956)
        ("0.77", 167, 12, 71, True),
        ("0.77", 166, 12, 71, False),
        ("0.77", 60, None, None, False),
        ("0.137", 200, 34, 52, True),
        ("0.07", 200, 34, 53, True),
        ("0.333", 12, 4, 0, True),
        ("0.6", 300, None, None, False),
    ],
)
def test_periods(code, heap, period, first, proved):
    found = rg.grundy(rg.load_game("octal", code=code, heap=heap)).sequence()
    assert (found["period"], found["period_from"], found["proved"]) == (period, first, proved)
    assert len(found["sequence"]) == heap + 1
    assert code != "0.77" or found["sequence"][:24] == KAYLES


def plain_octal(code, most):
    digits, values = [int(digit) for digit in code.replace(".", "")], []
    for heap in range(most + 1):
        options = set()
        for taken, digit in enumerate(digits):
            rest = heap - taken
            options |= {0} if digit & 1 and rest == 0 else set()
            options |= {values[rest]} if digit & 2 and rest > 0 else set()
            options |= {values[a] ^ values[rest - a] for a in range(1, rest) if digit & 4}
        values.append(min(set(range(len(options) + 1)) - options))
    return values


def test_no_proved_period_ever_breaks():
    proved = 0
    for code in (f"{first}.{rest:02o}" for first in (0, 4) for rest in range(1, 64)):
        right, game = plain_octal(code, 120), rg.load_game("octal", code=code, heap=8)
        assert rg.grundy(game).sequence()["sequence"] == right[:9]
        for count in range(1, 60):
            if (found := period_of(right[:count])) and game.proves_period(*found, count):
                period, first = found
                assert right[first + period :] == right[first:-period]
                proved += 1
    assert proved > 1000


def test_the_sequence_of_a_users_game_is_only_seen():
    found = rg.grundy(Subtraction()).sequence()  # whose start reaches no odd heap
    assert found["sequence"][:8] == [0, 0, 1, 1, 2, 2, 0, 0]
    assert (found["period"], found["period_from"], found["proved"]) == (6, 0, False)
    with pytest.raises(rg.InputError, match="roots"):
        rg.grundy(rg.load_game("wythoff")).sequence()


@pytest.mark.parametrize("options", [{}, {"symmetry": True}, {"engine": "compiled"}])
def test_wythoff(options):
    values = rg.grundy(rg.load_game("wythoff"), **options)
    assert [values[3, n] for n in range(10)] == [3, 4, 5, 6, 2, 0, 1, 9, 10, 12]  # OEIS A004481
    assert values.winning_moves((9, 3)) == [(4, 0)]
    assert pickle.loads(pickle.dumps(values))[3, 9] == 12


def test_cram():  # Schneider; Lemoine and Viennot
    assert [rg.grundy(SplitCram(3, columns)).value for columns in range(3, 7)] == [0, 1, 1, 4]


@pytest.mark.big
@pytest.mark.parametrize(
    ("rows", "columns", "value"), [(3, 7, 1), (3, 8, 3), (4, 5, 2), (5, 5, 0), (4, 7, 3)]
)
def test_larger_cram(rows, columns, value):
    assert rg.grundy(Cram(rows, columns)).value == value


def test_parts_answer_for_any_sum_of_them():
    values = rg.grundy(rg.load_game("octal", heap=20))
    assert (len(values), values[3, 11, 15, 20]) == (21, 3 ^ 6 ^ 7 ^ 1)
    assert (21,) not in values and "x" not in values and None not in values
    with pytest.raises(rg.UnknownStateError, match="roots"):
        values[3, 21]
    assert pickle.loads(pickle.dumps(values)).value == 1


class Heaps(Impartial):
    def start(self):
        return [3, 5]

    def moves(self, heaps):
        for place, heap in enumerate(heaps):
            for left in range(heap):
                yield (place, left), [*heaps[:place], left, *heaps[place + 1 :]]


@pytest.mark.parametrize(
    "parts",
    [
        lambda heaps: [[heap] for heap in heaps],
        lambda heaps: [[heaps[0], 0], [0, heaps[1]]],
        lambda heaps: [heaps[:1], heaps[1:]] if heaps[1:] else [heaps],
        lambda heaps: [[heap] for heap in heaps if heap and heaps.count(heap) % 2],
    ],
)
def test_ways_to_write_parts(parts):
    game = type("Split", (Heaps,), {"parts": staticmethod(parts)})()
    values = rg.grundy(game)
    assert (values.value, values[[2, 2]], values.winning_moves()) == (6, 0, [(1, 3)])
    assert not check_game(game).findings
    rg.verify(values)


class FalseSum(Heaps):
    def moves(self, heaps):
        yield from super().moves(heaps)
        if len(heaps) == 2 and min(heaps):
            yield "both", [heap - 1 for heap in heaps]

    def parts(self, heaps):
        return [[heap] for heap in heaps]


@pytest.mark.parametrize("start", [[3, 5], [70, 90]])
def test_a_false_sum_is_found(start):
    game = type("Game", (FalseSum,), {"start": lambda self: list(start)})()
    with pytest.raises(rg.RulesError, match=r"\[1, 1\] is not the sum of its parts"):
        rg.grundy(game)
    with pytest.raises(CheckError) as caught:
        check_game(game, max_states=500)
    assert [(one.kind, one.state) for one in caught.value.findings] == [("parts", [1, 1])]


def test_a_false_sum_that_only_best_play_meets():
    class Twins(FalseSum):
        def start(self):
            return [150, 110]

        def moves(self, heaps):
            yield from Heaps.moves(self, heaps)
            if len(heaps) == 2 and heaps[0] == heaps[1] > 100:
                yield "both", [0, 0]

    with pytest.raises(rg.RulesError, match="is not the sum"):
        rg.grundy(Twins())
    values = rg.grundy(type("Small", (Twins,), {"start": lambda self: [2, 1]})(), roots=[[150]])
    with pytest.raises(rg.RulesError, match="is not the sum"):
        values.winning_moves([150, 110])


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (lambda heaps: heaps, "such as \\(3,\\)"),
        (lambda heaps: None, "not None"),
        (lambda heaps: [[*heaps[1:], heaps[0]]], "without end"),
    ],
)
def test_faulty_parts(parts, words):
    with pytest.raises(rg.RulesError, match=words):
        rg.grundy(type("Split", (Heaps,), {"parts": staticmethod(parts)})())


def test_limits():
    with pytest.raises(rg.InputError, match="grows without end"):
        rg.grundy(SplitTokens([[()], [(0, 1), ()]], (1,)))
    for name, words in ("octal", "over 5 parts"), ("wythoff", "giving it parts"):
        with pytest.raises(rg.TooLargeError, match=words):
            rg.grundy(rg.load_game(name), max_states=5)


def ending(result):
    members = {"result": lambda self, heap: result(heap) if heap < 2 else None}
    return type("Game", (Subtraction,), members)(9, (2, 3))


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (rg.load_game("tictactoe"), "partisan"),
        (rg.load_game("nim", misere=True), "misère"),
        (rg.load_game("pig"), "chance"),
        (ending(lambda heap: 1), "misère"),
        (ending(lambda heap: -1 - heap), "scored"),
        (ending(lambda heap: -heap), "draw"),
        (ending(lambda heap: 1 - 2 * heap), "not normal play"),
    ],
)
def test_other_games_are_refused(game, words):
    with pytest.raises(rg.InputError, match=f"{words}.*Use solve"):
        rg.grundy(game)


def test_the_working():
    lines = rg.grundy(rg.load_game("octal", heap=4)).explain((3,), (4,)).splitlines()
    assert lines[3] == ("g(3) = mex{g(2), g(1) ⊕ g(1), g(1)} = mex{2, 1 ⊕ 1, 1} = mex{2, 0, 1} = 3")
    assert lines[5] == "g(3 + 4) = g(3) ⊕ g(4) = 3 ⊕ 1 = 2"
    assert lines[-1] == "3 ⊕ 2 = 1, so a move from 3 to the value 1 makes the sum 0."
    text = rg.grundy(nx.DiGraph(["ab", "ba", "ac", "dd", "dc"])).explain("a", "d")
    assert "g(b) = mex{} = 0, since a move to a is answered by one to c." in text
    assert "g(d) = ∞(0). It would be mex{g(c)} = mex{0} = 1, but after the move to d" in text


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_the_working_uses_only_what_it_has_shown(seed):
    values, shown = rg.grundy(graph := random_digraph(seed)), set()
    for line in values.explain(len(graph) - 1).splitlines():
        node, used = int(line[2]), {int(part[0]) for part in line.split("g(")[2:]}
        assert used <= shown
        assert f" = {values[node]}" in line
        shown.add(node)


LOOPS = "a -> b\nb -> a\nb -> c\nc -> d\nc -> e\ne -> d\na -> d\nf -> f\nf -> d\nf -> e\n"


def test_tokens_on_a_file(cli, write):
    write("g.txt", LOOPS)
    answer = cli("grundy", "g.txt", "--at", "a", "--at", "f", "--verify", "--json").json
    assert (answer["value"], answer["exits"], answer["outcome"]) == ("inf", [0, 1], "win")
    assert (answer["winning_moves"], answer["loopy"], answer["verified"]) == (["f: e"], 1, True)
    assert "g(c + e) = 2 ⊕ 1 = 3" in cli("grundy", "g.txt", "--at", "c", "--at", "e").out
    assert cli("grundy", "g.txt", "--at", "a", "--after", "b c", "--json").json["value"] == 2
    assert cli("grundy", "g.txt", "--at", "z").status == 2


def test_a_state_past_the_start_is_valued_too(cli):
    assert cli("grundy", "octal", "heap=3", "--at", "11+15", "--json").json["value"] == 6 ^ 7


def test_exports(cli, write, tmp_path):
    write("g.txt", LOOPS)
    names = "v.csv", "v.parquet", "v.json", "v.graphml"
    assert not cli("grundy", "g.txt", *(word for name in names for word in ("-o", name))).status
    rows = {row["state"]: row for row in csv.DictReader((tmp_path / "v.csv").open())}
    assert list(rows["f"].values()) == ["f", "", "0 1", "win", "d"]
    assert list(rows["c"].values()) == ["c", "2", "", "win", "d"]
    for name in names[2:]:
        again = rg.grundy(rg.load_game(name))
        assert (again["c"], again["f"]) == (2, rg.Loopy([0, 1]))
    frame = again.to_pandas().set_index("state")
    assert (frame.grundy["c"], frame.grundy.isna().sum(), frame.exits["f"]) == (2, 1, "0 1")
    graph = again.graph.copy()
    assert [to for to in graph["a"] if graph["a"][to]["best"]] == ["d"]
    rg.verify(graph)
    graph.nodes["b"]["grundy"] = 1
    with pytest.raises(rg.VerificationError, match="'b' has the value 1"):
        rg.verify(graph)


def test_pictures(cli, write, tmp_path):
    values = rg.grundy(rg.load_game(write("g.txt", LOOPS)))
    assert all(text in rg.draw(values).source for text in ("g = 2", "g = ∞(0,1)", "winning move"))
    assert "g = " not in rg.draw(values, pn=True).source
    assert rg.draw(values, blank=True).source.count("g = ") == 1  # at the finished state
    assert len(rg.draw(values).save_frames(tmp_path / "steps", "dot")) == 5
    bold = [line for line in rg.draw(values, tokens="af").source.splitlines() if "best" in line]
    assert len(bold) == 1 and "n5 -> n4" in bold[0].replace('"', "")  # from f to e
    assert "Grundy value 1" in values._repr_html_()
    assert not cli("grundy", "wythoff", "piles=3,9", "--grid", "-o", "w.dot", "-o", "w.html").status
    assert ">12<" in (tmp_path / "w.dot").read_text()
    assert not cli("grundy", "octal", "heap=170", "--plot", "k.svg").status
    assert "Period 12 from 71" in (tmp_path / "k.svg").read_text()
    with pytest.raises(rg.InputError, match="for Grundy values"):
        rg.draw(rg.solve(rg.load_game("line")), pn=True)


def test_a_sweep(cli, tmp_path):
    run = cli("sweep", "octal", "code=0.77,0.07", "heap=180", "--grundy", "--plot", "p.svg")
    assert "12 from 71, proved" in run.out and "34 from 53, proved" in run.out
    rows = rg.sweep("octal", {"heap": range(6)}, grundy=True, output=tmp_path / "k.csv")
    assert [row["grundy"] for row in rows] == KAYLES[:6]

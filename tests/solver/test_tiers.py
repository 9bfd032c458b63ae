"""Solving from disk gives what solving in memory does."""

import random
import shlex
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import labels_of, moves_of
from sample_games import Scatter, TakeAway, variant

import retrograph as rg
from retrograph.graphs.compilers import examiner
from retrograph.graphs.compilers.circuits import rules as circuit_rules
from retrograph.graphs.keys.arrays import as_array, as_integers
from retrograph.graphs.rules import Rules
from retrograph.solver.tiers import ledger, sorting, tasks
from retrograph.testing import CheckError, check_game, game_graphs


class Layered(rg.Game):
    """A graph as rules. Each state comes as 2n and as 2n + 1, which are symmetric."""

    def __init__(self, graph, tiers):
        self.tiers, self.relative = tiers, graph.graph["relative"]
        self.stuck, self.endless = graph.graph["stuck"], graph.graph["endless"]
        self.nodes = [(data["turn"], data.get("result")) for _, data in graph.nodes(data=True)]
        self.edges = [moves_of(graph, state) for state in graph]

    def start(self):
        return 1

    def roots(self):
        return range(0, 2 * len(self.nodes), 2)

    def result(self, state):
        return self.nodes[state // 2][1]

    def moves(self, state):
        return [(move, 2 * child + 1 - state % 2) for move, child in self.edges[state // 2]]

    def canonical(self, state):
        return state - state % 2

    def tier(self, state):
        return self.tiers[state // 2]


class LayeredWithTurns(Layered):
    def turn(self, state):
        return self.nodes[state // 2][0]


class Stairs(Scatter):
    """Moves skip tiers or stay in them, with cycles, unless there is one state to a `step`."""

    def __init__(self, size=3000, payoffs=7, endless=0, step=400, stays=True):
        super().__init__(size, payoffs, 4, endless)
        self.step, self.stays = step, stays

    def moves(self, state):
        for move in range(self.noise(state, 4) % 5 if state > 9 else 4):
            floor = (state // self.step + (not self.stays)) * self.step
            child = floor + self.noise(state, 5 + move) % (3 * self.step)
            if child < self.size:
                yield move, child

    def tier(self, state):
        return state // self.step - 3


class Suit(Enum):
    CUPS, COINS = range(2)


@dataclass(frozen=True)
class Hand:
    cards: tuple
    suit: Suit
    purse: Fraction


class Growing(rg.Game):
    """Its states come to hold ever new values, and need keys of several words."""

    stuck = "loss"

    def start(self):
        return Hand((), Suit.CUPS, Fraction(0))

    def turn(self, state):
        return state.suit.value

    def result(self, state):
        return state.purse - 2 if len(state.cards) == 40 else None

    def moves(self, state):
        count = len(state.cards)
        for card in range(1 + (count % 13 == 12)):
            cards = (*state.cards, f"{count}-{card}", count**9)[: count + 2 - count % 2]
            yield card, Hand(cards[:40], Suit(card), state.purse + Fraction(card, 3))
        if count > 20 and state.suit is Suit.CUPS:
            yield "swap", Hand(state.cards, Suit.COINS, state.purse)

    def tier(self, state):
        return len(state.cards) // 3


def labels(solution, states):
    return {
        s: (p.value, type(p.value), p.distance, p.best_moves) for s in states for p in [solution[s]]
    }


def assert_as_in_memory(game, folder, symmetry=False, **options):
    expected = rg.solve(game, symmetry=symmetry)
    solution = rg.solve(game, symmetry=symmetry, work_dir=folder, **options)
    assert solution.summary() == expected.summary()
    assert set(solution) == set(expected)
    some = random.Random(0).sample(list(expected), min(len(expected), 300))
    assert labels(solution, some) == labels(expected, some)
    rg.verify(solution)
    return solution


def tiers_for(graph, rises):
    """Return a tier for each state. With no rise the graph is one tier."""
    parts, tiers, tier = nx.condensation(graph), {}, -2
    for part, rise in zip(nx.topological_sort(parts), rises, strict=False):
        tiers[part] = tier = tier + rise
    return [tiers[parts.graph["mapping"][state]] for state in graph]


@pytest.mark.parametrize("cycles", [True, False])
@settings(max_examples=20)
@given(data=st.data())
def test_random_graphs_agree_with_brute_force(
    tiny_shards, tmp_path_factory, monkeypatch, cycles, data
):
    monkeypatch.setattr(tasks, "MOST_ROOM", data.draw(st.sampled_from([2, 9, 64])))
    monkeypatch.setattr(ledger, "MOST_STATES", data.draw(st.sampled_from([0, 0, 1000])))
    graph = data.draw(game_graphs(cycles=cycles, max_states=12))
    rises = data.draw(st.lists(st.sampled_from([1, 0, 0, 5]), min_size=12, max_size=12))
    game = (Layered if graph.graph["relative"] else LayeredWithTurns)(
        graph, tiers_for(graph, rises)
    )
    symmetry, jobs = data.draw(st.booleans()), data.draw(st.integers(1, 3))
    folder = tmp_path_factory.mktemp("work")
    solution = assert_as_in_memory(game, folder, symmetry, jobs=jobs, engine="python")
    positions = {state: solution[2 * state] for state in graph}
    assert {s: (p.value, p.distance, p.best_moves) for s, p in positions.items()} == labels_of(
        graph
    )


@pytest.mark.parametrize(
    "options", [{}, {"stays": False, "step": 100}, {"payoffs": 1000, "endless": 17}]
)
def test_compiled_rules_in_many_shards(tmp_path, monkeypatch, options):
    monkeypatch.setattr("retrograph.solver.saved.shards.BLOCK", 16)
    monkeypatch.setattr("retrograph.solver.tiers.ledger.GRAIN", 16)
    assert len(assert_as_in_memory(Stairs(**options), tmp_path, engine="compiled")) > 250


@pytest.mark.parametrize("engine", ["auto", "python"])
def test_states_that_outgrow_their_first_layout(tiny_shards, tmp_path, monkeypatch, engine):
    monkeypatch.setattr(ledger, "MOST_STATES", 1000 * (engine == "auto"))  # 0 forces waves
    solution = assert_as_in_memory(Growing(), tmp_path, engine=engine, jobs=3)
    solution.save(tmp_path / "saved.rgs")
    assert set(rg.load_solution(tmp_path / "saved.rgs", Growing())) == set(solution)


@pytest.mark.parametrize("is_tiered", [True, False])
def test_keys_of_several_words_are_in_order_as_integers(tiny_shards, tmp_path, is_tiered):
    game = variant(
        start=lambda self: (0, 1),
        moves=lambda self, s: [
            (n, (s[0] + 1, s[1] * n % 3**90)) for n in (7**50, 11**45) * (s[0] < 5)
        ][:2],
        tier=lambda self, s: s[0],
    )
    solution = rg.solve(game, engine="compiled", work_dir=tmp_path if is_tiered else None)
    solution.save(tmp_path / "saved.rgs")
    expected = rg.solve(game)
    assert labels(rg.load_solution(tmp_path / "saved.rgs", game), expected) == labels(
        expected, expected
    )


def test_integers_that_outgrow_a_word(tmp_path, notes):
    game = variant(
        start=lambda self: 1,
        moves=lambda self, s: [(n, s * n) for n in (2**20, 2**30) if s < 2**100],
        tier=lambda self, s: s.bit_length(),
    )
    assert_as_in_memory(game, tmp_path)
    assert "begins again" in notes()


@pytest.mark.parametrize(
    ("name", "parameters", "symmetry"),
    [
        ("tictactoe", {}, True),
        ("connect-four", {"width": 3}, False),
        ("nim", {}, True),
        ("gobblers", {"sizes": 1}, True),
        ("three-mens-morris", {}, False),
        ("kalah", {"holes": 3, "seeds": 2}, False),
        ("hexapawn", {"width": 4}, True),
        ("dodgem", {}, False),
        ("chess", {"pieces": "KPK"}, True),
    ],
)
def test_the_built_ins_have_tiers(tmp_path, name, parameters, symmetry):
    game = rg.load_game(name, **parameters)
    assert Rules(game, tiered=True).tiered
    assert_as_in_memory(game, tmp_path, symmetry)


@pytest.mark.parametrize("game", ["line", [[1, 2], [0.5, [3]]], nx.cycle_graph("abc", nx.DiGraph)])
def test_a_game_without_tiers_is_one(tmp_path, game):
    assert_as_in_memory(rg.load_game(game), tmp_path)


@pytest.mark.parametrize("stays", [True, False])
def test_a_move_that_lowers_the_tier_is_shown(tmp_path, stays):
    game = variant(tier=lambda self, s: -99 if s == 2 else -s // (1 + stays))
    with pytest.raises(rg.RulesError, match=r"to '2' lowers the tier from -. to -99"):
        rg.solve(game, work_dir=tmp_path)
    with pytest.raises(CheckError, match=r"to '2' lowers the tier from -. to -99"):
        check_game(game)
    assert rg.solve(game).outcome == "win"


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"tier": lambda self, s: 0.5}, r"tier\(10\) returned 0.5"),
        ({"tier": lambda self, s: None if s == 4 else -s}, r"tier\(4\) returned None"),
        ({"tier": lambda self, s: 0 // (s - 4)}, "ZeroDivisionError at state 4"),
        ({"tier": "gold"}, "Make it a method"),
        ({"tier": lambda self, s: -s, "canonical": lambda self, s: s // 2 * 2}, "canonical"),
    ],
)
def test_a_faulty_tier_is_an_error(tmp_path, members, complaint):
    for engine in "python", "compiled":
        with pytest.raises(rg.RulesError, match=complaint):
            symmetry = "canonical" in members
            rg.solve(variant(**members), work_dir=tmp_path, symmetry=symmetry, engine=engine)


@pytest.mark.parametrize("member", ["gold", lambda self: 3, lambda self, a, b: 3])
def test_check_finds_a_tier_that_cannot_be_asked(member):
    with pytest.raises(rg.testing.CheckError, match="TypeError"):
        check_game(variant(tier=member))


def test_what_cannot_be_solved_from_disk_is_refused(cli, tmp_path):
    for words, complaint in (
        ("pig --work-dir w", "chance is solved only in memory"),
        ("openspiel:tic_tac_toe --work-dir w", "another library's game"),
        ("nim --work-dir=", "is empty"),
        (f"nim --work-dir {__file__}", "it is a file"),
        ("nim --jobs 2", "Add --work-dir"),
        ("nim --work-dir w --jobs 0", "--jobs"),
    ):
        run = cli("solve", *words.split())
        assert (run.status, complaint in run.err) == (2, True), run.err
    odd = variant(start=lambda self: (1, len), moves=lambda self, state: [])
    with pytest.raises(rg.RetrographError, match="cannot be kept on disk: a state holds"):
        rg.solve(odd, work_dir=tmp_path)


def test_rules_that_go_by_the_order_of_a_set_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(examiner, "GRACE", 60)
    game = variant(
        start=lambda self: frozenset(range(0, 80, 8)),
        moves=lambda self, s: [(n, s - {n}) for n in sorted(s)],
        result=lambda self, s: next(iter(s)) if len(s) == 3 else None,
    )
    with pytest.raises(rg.CompileError, match="order"):
        rg.solve(game, work_dir=tmp_path)


def test_rules_are_interpreted_until_a_trace_is_in_time(tiny_shards, tmp_path, monkeypatch):
    tries, circuits = [], circuit_rules.CircuitRules

    def slow(rules, seeds, deadline, layout):
        tries.append(deadline)
        if len(tries) < 3:
            raise examiner.OutOfTime
        return circuits(rules, seeds, None, layout)

    monkeypatch.setattr(circuit_rules, "CircuitRules", slow)
    monkeypatch.setattr(examiner, "FIRST_TRY", 1e-4)
    assert_as_in_memory(rg.load_game("nim"), tmp_path, jobs=3)
    assert len(tries) >= 3


def test_a_solve_from_disk_stops_rather_than_pass_the_memory(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(rg.TooLargeError, match="goes on"):
        patch.setenv("RETROGRAPH_MEMORY", "0.01")
        rg.solve(Stairs(), work_dir=tmp_path)
    assert_as_in_memory(Stairs(), tmp_path)


def test_a_solve_in_memory_that_stops_offers_the_disk(monkeypatch):
    monkeypatch.setenv("RETROGRAPH_MEMORY", "0.01")
    with pytest.raises(rg.TooLargeError, match='work_dir="work"'):
        rg.solve(TakeAway(10**6))
    with pytest.raises(rg.TooLargeError, match=r"or a search to a depth\.$"):
        rg.solve(rg.load_game("pig"))


def test_the_command_for_the_disk_can_be_run_as_it_is_given(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("RETROGRAPH_MEMORY", "0.01")
        run = cli("solve", "connect-four", "--after", "1 2", "--json")
    name, *words = shlex.split(run.err.splitlines()[-1])
    assert (run.status, name, cli(*words).json["states"]) == (1, "retrograph", 161_029)


def test_a_plain_label_is_read_rather_than_sought_among_very_many(tmp_path, monkeypatch, notes):
    for name in "MOST_SCANNED", "MOST_KNOWN":
        monkeypatch.setattr(f"retrograph.graphs.locate.{name}", 5)
    pairs = variant(
        start=lambda self: (9, "a"),
        moves=lambda self, s: [(1, (s[0] - 1, "b"))][: s[0]],
        canonical=lambda self, s: (s[0], s[1].lower()),
    )
    solution = rg.solve(pairs, work_dir=tmp_path, symmetry=True)
    assert rg.locate(solution, at=" (4, 'b')") == (4, "b")
    for text in "(4, 'c')", "[4]", "(4", "4":
        with pytest.raises(rg.InputError, match="parse method"):
            rg.locate(solution, at=text)


@pytest.mark.parametrize("words", [1, 2, 3])
@settings(max_examples=60)
@given(data=st.data())
def test_sorting_agrees_with_python(monkeypatch, words, data):
    monkeypatch.setattr(sorting, "CACHED", data.draw(st.sampled_from([4, 1 << 15])))
    chance, count = random.Random(data.draw(st.integers())), data.draw(st.integers(0, 300))
    mask = chance.getrandbits(chance.randint(1, 64 * words - (words > 1)))
    keys = [chance.getrandbits(64 * words) & mask for _ in range(count)]
    keys = [key - (key >> 63 << 64) for key in keys] if words == 1 else keys
    found, order = sorting.ordered(as_array(keys, words))
    assert as_integers(found) == sorted(keys)
    assert order.tolist() == sorted(range(count), key=keys.__getitem__)
    known = sorted(set(keys[::2]))
    assert as_integers(sorting.distinct(as_array(keys[::2], words))) == known
    places = sorting.places_in(as_array(known, words), found, exactly=True)
    assert np.array_equal(places, [known.index(k) if k in known else -1 for k in sorted(keys)])

"""Proofs and alpha-beta on compiled rules, held to `solve` and to the interpreter."""

import random
import signal
import threading
from math import inf

import pytest
from sample_games import variant

import retrograph as rg
from retrograph.graphs.compilers import later
from retrograph.solver.proof import knowledge, planning, prover
from retrograph.solver.search.search import walk_of


class Maze(rg.Game):
    """Random moves among so many rooms, with loops, extra turns and scores."""

    scored = True

    def __init__(self, seed, rooms=40, endless=0, relative=False, loops=True, declines=False):
        chance, self.endless, self.relative = random.Random(seed), endless, relative
        self.stuck, self.declines = chance.choice(["loss", "win", "draw"]), declines
        self.turns = [chance.randrange(2) for _ in range(rooms)]
        self.ends = [chance.choice([-3, -1, 0, 0.5, 1, 2]) for _ in range(rooms)]
        self.is_end = [room > 2 and chance.random() < 0.15 for room in range(rooms)]
        self.guesses = [chance.randrange(-4, 5) for _ in range(rooms)]
        self.doors = []
        for room in range(rooms):
            others = range(rooms) if loops else range(room + 1, min(room + 30, rooms))
            count = chance.choice([0, 1, 2, 2, 3, 3, 3, 4]) if room else 3
            self.doors.append(chance.choices(others, k=count) if others else [])

    def start(self):
        return 0

    def turn(self, room):
        return self.turns[room]

    def result(self, room):
        return self.ends[room] if self.is_end[room] else None

    def moves(self, room):
        if self.declines and room % 7 == 3:
            room = (room << 70) >> 70
        yield from enumerate(self.doors[room])

    def evaluate(self, room):
        return self.guesses[room] / 2


class Unpacked(Maze):
    """The same, for circuits."""

    def start(self):
        return (0,)

    def turn(self, state):
        return self.turns[state[0]]

    def result(self, state):
        return self.ends[state[0]] if self.is_end[state[0]] else None

    def moves(self, state):
        return [(n, (room,)) for n, room in enumerate(self.doors[state[0]])]

    def evaluate(self, state):
        return self.guesses[state[0]] / 2


def maze(seed, **options):
    relative = seed % 3 == 1
    endless = 0 if relative else [0, 1, -2, 0][seed % 4]
    kind = Unpacked if seed % 2 else Maze
    return kind(seed, endless=endless, relative=relative, declines=seed % 4 == 2, **options)


@pytest.fixture
def full_table(monkeypatch):
    monkeypatch.setattr(knowledge, "MOST_BUCKETS", 2)
    monkeypatch.setattr(prover, "WORTH_THREADS", -1)


@pytest.fixture
def eager(monkeypatch):
    for name in "FIRST", "LOADED", "KEPT":
        monkeypatch.setattr(later, name, -1)
    monkeypatch.setattr(later, "GRACE", 100)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("engine", "threads"), [("compiled", 1), ("compiled", 2), ("python", 1)])
def test_every_state_with_a_full_table(full_table, seed, engine, threads):
    game = maze(seed)
    solution = rg.solve(game, engine="python")
    for number, state in enumerate(solution):
        proof = rg.prove(game, at=state, engine=engine, threads=threads, all_moves=True)
        values = {move: value for move, (value, _) in solution[state].move_values.items()}
        assert (proof.value, proof.move_values, proof.engine) == (
            solution[state].value,
            values,
            engine,
        )
        assert not values or values[proof.move] == proof.value
        if number % 4 == 0:
            rg.verify(proof)


@pytest.mark.parametrize("seed", [0, 4, 6, 8])
@pytest.mark.parametrize("loops", [True, False])
def test_threads_share_larger_games(monkeypatch, seed, loops):
    monkeypatch.setattr(prover, "WORTH_THREADS", -1)
    monkeypatch.setattr(knowledge, "MOST_BUCKETS", 64)
    game = maze(seed, rooms=1500 if loops else 400, loops=loops)
    solution = rg.solve(game, engine="python")
    for state in list(solution)[:30]:
        proof = rg.prove(game, at=state, engine="compiled", threads=2)
        assert proof.value == solution[state].value
    rg.verify(rg.prove(game, engine="compiled"))


@pytest.mark.parametrize(
    ("name", "options", "value"),
    [
        ("connect-four", {"width": 5, "height": 5}, 0),  # Tromp
        ("connect-four", {"width": 6, "height": 4}, -1),
        ("kalah", {"holes": 4, "seeds": 4}, 2),  # Irving, Donkers and Uiterwijk
    ],
)
def test_published_results(name, options, value):
    proof = rg.prove(rg.load_game(name, **options), symmetry=name != "kalah")
    assert (proof.value, proof.engine) == (value, "compiled")


@pytest.mark.parametrize("name", ["tictactoe", "mu-torere", "three-mens-morris"])
def test_circuits_with_symmetry(name):
    solution = rg.solve(rg.load_game(name))
    for state in list(solution)[:12]:
        proof = rg.prove(solution.game, at=state, symmetry=True, engine="compiled")
        assert proof.value == solution[state].value == solution[state].move_values[proof.move][0]
    rg.verify(proof)


def test_states_that_outgrow_their_keys():
    def moves(self, n):
        return [(step, n << step) for step in (1, 2) if n << step < 2**150]

    assert rg.prove(variant(start=lambda self: 1, moves=moves), engine="compiled").value == 1


def test_rules_that_are_kept_notice_a_change():
    game = Maze(0, rooms=4)
    game.doors, game.is_end, game.turns = [[1], [], [], []], [False, True, False, False], [0] * 4
    for payoff in 1, 2, 2, -1:
        game.ends[1] = payoff
        assert rg.prove(game, engine="compiled").value == payoff


def test_who_wins_leaves_the_margin_open():
    game = rg.load_game("kalah", holes=3, seeds=3)
    proof, solution = rg.prove(game, who_wins=True, all_moves=True), rg.solve(game)
    assert (proof.value, proof.winner, proof.outcome) == (None, solution.winner, solution.outcome)
    assert proof.move_outcomes == {
        one.move: ["loss", "draw", "win"][(one.value > 0) + (one.value >= 0)]
        for one in solution.options
    }
    rg.verify(proof)


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_limits_give_the_bounds_so_far(engine):
    game = rg.load_game("connect-four", width=7, height=6)
    for option, limit in ("seconds", 0.3), ("max_states", 2000):
        with pytest.raises(rg.TooLargeError, match=f"reached {option}") as caught:
            rg.prove(game, engine=engine, **{option: limit})
        assert caught.value.bounds == (-1, 1)


def test_ctrl_c_prints_what_is_established(cli, monkeypatch):
    def report(phase, done):
        if "draw" in phase:
            raise KeyboardInterrupt

    monkeypatch.setattr(prover, "report", report)
    run = cli("prove", "connect-four")
    assert run.status == 130 and "So far: at least a draw for O" in run.err


def test_a_large_strategy_is_refused(cli, monkeypatch):
    monkeypatch.setattr(planning, "MOST_STATES", 50)
    run = cli("prove", "tictactoe", "--verify", "--all-moves", "--engine", "compiled")
    assert run.status == 1 and "over 50 states" in run.err
    assert run.out.startswith("Draw") and run.out.count(" draw ") == 9


def facts(search):
    counts = search.node_count, search.leaf_count, search.table_hits, search.depth
    return search.value, type(search.value), search.line, counts


@pytest.mark.parametrize("seed", range(8))
def test_alphabeta_visits_the_same_nodes(eager, monkeypatch, seed):
    chance, game = random.Random(seed), maze(seed, rooms=60)
    game.scored, game.rooms = seed % 5 > 2, list(rg.expand(game, engine="python"))
    choices = {
        "order": ["left", "right", "best"],
        "fail": ["soft", "hard"],
        "ties": ["prune", "keep"],
        "root_window": ["shared", "fresh"],
        "prefer": ["first", "quick"],
        "table": [False, True, 5],
        "deepen": [False, True],
    }
    for _ in range(40):
        options = {name: chance.choice(values) for name, values in choices.items()}
        options |= {"depth": chance.randint(1, 7), "at": chance.choice(game.rooms)}
        search = rg.alphabeta(game, **options)
        with monkeypatch.context() as patch:
            patch.setattr(later, "KEPT", inf)
            patch.setattr(later, "LOADED", inf)
            expected = rg.alphabeta(game, **options)
        assert bool(walk_of(search).compiled) and not walk_of(expected).compiled, options
        assert (facts(search), search.pruned) == (facts(expected), expected.pruned), options


def test_alphabeta_minds_no_fault_in_a_state_that_it_cuts(eager):
    game = variant(
        relative=False,
        start=lambda self: 1,
        turn=lambda self, n: (n.bit_length() + 1) % 2,
        moves=lambda self, n: [(0, 2 * n), (1, 2 * n + 1)],
        evaluate=lambda self, n: 21 // (7 - n) if n != 6 else 0,
    )
    assert rg.alphabeta(game, 2).value == 7


def test_ctrl_c_is_heard_inside_compiled_code(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    game = rg.load_game("connect-four", width=7, height=6)
    with pytest.raises(rg.TooLargeError):
        rg.prove(game, engine="compiled", max_states=100)
    for delay in 0.3, 0.35, 0.4:
        threading.Timer(delay, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            rg.prove(game, engine="compiled", threads=1, seconds=20)


def test_the_command_lists_the_cuts_of_a_long_search_only_as_json(cli, monkeypatch):
    monkeypatch.setattr("retrograph.cli.verbs.search.MOST_EXPLAINED", 100)
    assert "add --json" in (text := cli("search", "tictactoe").out) and "Cut" not in text
    assert cli("search", "tictactoe", "--json").json["pruned"]

"""Rules on ordinary states give the interpreter's graph, or its error, whatever the samples."""

import logging
import pickle
import random
import re
import threading
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations
from pathlib import Path

import array_programs
import networkx as nx
import pytest
import stand_ins
from circuit_programs import Trial, Writer

import retrograph as rg
from retrograph.graphs.compilers import examiner, sampling
from retrograph.graphs.compilers.circuits.rules import CircuitRules
from retrograph.graphs.compilers.referee import Referee
from retrograph.graphs.expansion import choice
from retrograph.graphs.expansion.compiled import expand_compiled
from retrograph.graphs.expansion.interpreted import Interpreter
from retrograph.graphs.game import overrides
from retrograph.graphs.graph import store_of
from retrograph.graphs.keys.layout import Layout
from retrograph.graphs.rules import Rules
from retrograph.testing import CheckError, check_game

RULES = Path(__file__).parents[3] / "benchmarks" / "rules"
LEAVES = 1 << 12
RARE = 2777


def load(name, **parameters):
    return rg.load_game(str(RULES / f"{name}.py"), **parameters)


def is_compiled(solution):
    return isinstance(getattr(store_of(solution.graph).states, "codec", None), Layout)


def whole(graph):
    """Return all that a graph says, with the exact types of its states and results."""
    nodes = {state: (repr(type(state)), data) for state, data in graph.nodes.items()}
    return nodes, {(a, b): Counter(moves) for a, b, moves in graph.edges(data="moves")}


def outcome(game, engine, **options):
    try:
        return whole(rg.expand(game, engine=engine, **options))
    except rg.RulesError as error:
        return str(error)


class Walk(rg.Game):
    """MAX picks a leaf of a binary tree. Few leaves are sampled, so `RARE` is not."""

    def start(self):
        return 1, "walk"

    def turn(self, state):
        return rg.MAX

    def moves(self, state):
        return [(side, (2 * state[0] + side, state[1])) for side in (0, 1)]

    def result(self, state):
        return self.payoff(state[0] - LEAVES) if state[0] >= LEAVES else None

    def payoff(self, leaf):
        return -1


def walk(**members):
    return type("Variant", (Walk,), members)()


@pytest.fixture
def few_samples(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLES", 40)


@pytest.mark.parametrize("first", [0, 100, pytest.param(200, marks=pytest.mark.big)])
def test_random_programs_do_what_cpython_does(first):
    trial = Trial()
    counts = [trial.compare(Writer(seed).program()) for seed in range(first, first + 100)]
    possible, answered = map(sum, zip(*counts, strict=True))
    assert answered > 0.9 * possible > 5000


@pytest.mark.parametrize(
    ("program", "count", "share"), [(stand_ins.call, 400, 0.4), (stand_ins.loop, 150, 0.35)]
)
def test_stand_ins_and_loops_through_sets_do_what_cpython_does(program, count, share):
    counts = [stand_ins.trial().compare(program(seed)) for seed in range(count)]
    possible, answered = map(sum, zip(*counts, strict=True))
    assert answered > share * possible > 2000


@pytest.mark.filterwarnings("ignore")
def test_arrays_and_bytes_do_what_numpy_and_cpython_do():
    counts = [array_programs.trial().compare(array_programs.program(seed)) for seed in range(250)]
    possible, answered = map(sum, zip(*counts, strict=True))
    assert answered > 0.6 * possible > 5000


def of_cells(body):
    """Return how many states are answered. Their `cells` are not in the order of the trace."""
    lines = "".join(f"        {line}\n" for line in body.split("¶"))
    source = stand_ins.LOOP.format(near="{v // 2, v ^ 9}", body=lines, answer="n", outside="m")
    possible, answered = stand_ins.trial().compare(source)
    return answered / possible


@pytest.mark.parametrize(
    "body",
    [
        "for x in cells: n += x if x % 2 else 1¶for x in cells: n = max(n, x * x)",
        "for x in cells:¶ if x == a: return x + 1",
        "for x in cells: row[x] = 1; d[x] = -x¶n = row, sorted(d.items())",
        "n = sorted(cells, key=lambda x: -x), min(cells, key=abs), sum(map(abs, cells))",
        "n = next((x for x in cells if x == a), None), any(x > 9 for x in cells)",
        "xs.extend(cells)¶while xs:¶ x = xs.pop()¶ if x in seen: continue"
        "¶ seen.add(x); n += 1; xs.extend(near(x))",
        "todo = set(cells); seen.update(cells)¶while todo:¶ for y in near(todo.pop()) - seen:"
        "¶  seen.add(y); todo.add(y)¶n = seen",
        "xs.extend(cells)¶for x in xs:¶ for y in near(x):¶  if y not in xs: xs.append(y)"
        "¶n = len(xs)",
    ],
)
def test_where_the_order_of_a_set_cannot_matter_it_compiles(body):
    assert of_cells(body) > 0.8


@pytest.mark.parametrize(
    "body",
    [
        "n = list(cells)[len(cells) // 2]",
        "n = max(cells, key=lambda x: x >= 0)",
        "for x in cells: n = x",
        "for x in cells: n = 2 * n + x",
        "for x in cells:¶ if x - 1 not in seen and x + 1 not in seen: seen.add(x)¶n = len(seen)",
        "for x in {11, 3, 8, 0}:¶ if x == 3: break¶ m += 1",
        "it = iter(range(9))¶for x in cells: n += x * next(it)",
    ],
)
def test_where_it_may_matter_states_with_several_items_are_declined(body):
    assert of_cells(body) < 0.1


@pytest.mark.parametrize(
    "body",
    [
        "n = steps(a + 1) is steps(b)",
        "sheet = Sheet(a); sheet.marks.append(b); n = sheet.marks",
        "it = iter(fixed); mark = copy.copy(it); next(it); n = next(mark)",
        "recent = RECENT.copy(); recent.append(a); n = recent[0]",
        "n = list(CAPPED.values()), next(reversed(Short(fixed)))",
        "it = iter(fixed)¶try: x, y = it¶except ValueError: n = next(it, None)",
        "free = n = fs - {1: 0}.keys(); free |= {9}",
        "_, g = next(itertools.groupby(fixed, lambda v: v > m)); m = 3; n = list(g)",
        "it = iter(fixed); heapq.nsmallest(a, it); n = next(it, None)",
        "n = list(fixed); n.sort(key=lambda v: -n.count(v))",
        "n = sum(reused(fixed), [])",
        "n = s % ()",
    ],
)
def test_corners_of_python_are_answered_as_it_does_or_not_at_all(body):
    of_cells(body)  # which asserts that they agree


@pytest.mark.parametrize(
    "body",
    [
        "for i in sorted(set(fs) - frozenset(t)): s = repr(t[::-1])",
        "s = repr(t[-1:b:2])",
    ],
)
def test_a_row_with_gaps_is_tabulated_with_its_gaps(body):
    program = f"""
def program(state):
    _, b, _, _, t, _, s, fs, _, p, _, _ = state
    {body}
    i, *xs = itertools.chain(deque(t), ROWS[b])
    return s, xs
"""
    possible, answered = Trial().compare(program)
    assert answered > 0.5 * possible > 0


@pytest.mark.parametrize(
    ("container", "change", "all_answered"),
    [
        ("{1: 0, 2: 0}", "d[key] += 1", True),
        ("{1: 0, 2: 0}", "d[2] = d.pop(2)", False),
        ("{1: 0}", "d.clear(); d[1] = 0", False),
        ("{1: 0, 2: 0}", "d[7] = 0; del d[7]", False),
        ("{0, 8}", "d.discard(0); d.discard(8); d.add(8); d.add(0)", False),
        ("{0, 8}", "d |= set(range(99)); d &= {0, 8}", False),
    ],
)
def test_keys_that_are_put_back_during_a_loop(container, change, all_answered):
    possible, answered = Trial().compare(
        "def program(state):\n"
        f"    d, steps = {container}, 0\n"
        "    for key in d:\n"
        "        steps += 1\n"
        f"        if state[3] and steps < 4: {change}\n"
        "    return steps, d\n"
    )
    assert answered == possible if all_answered else answered < len(Trial().states)


@pytest.mark.parametrize("name", sorted({path.stem for path in RULES.glob("*.py")} - {"shannon"}))
def test_games_in_many_styles_compile(name):
    game, chance, states = load(name), random.Random(7), {}
    rules = Rules(game, overrides(game, "canonical"))
    for _ in range(30):
        state = rules.representative(rules.start)
        while state not in states or chance.random() < 0.9:
            states[state] = None
            if not (moves := rules.examine(state)[2]) or len(states) > 300:
                break
            state = rules.representative(chance.choice(moves)[1])
    circuits = CircuitRules(rules)
    assert len(Referee(rules, circuits).check_all(list(states))) < 0.2 * len(states)


@pytest.mark.parametrize(
    ("name", "parameters", "states", "value", "distance"),
    [
        ("breakthrough", {"width": 4}, 3_212_224, -1, 14),
        pytest.param("othello", {"cols": 5}, 4_990_592, 16, 19, marks=pytest.mark.big),
        pytest.param("hex", {"size": 4}, 9_386_235, 1, 9, marks=pytest.mark.big),
        pytest.param("connect", {"height": 5}, 69_763_700, 0, 25, marks=pytest.mark.big),
    ],
)
def test_large_games_compile_unasked(name, parameters, states, value, distance):
    solution = rg.solve(load(name, **parameters))
    assert (len(solution), solution.value, solution.distance) == (states, value, distance)
    assert is_compiled(solution)
    rg.verify(solution)


@pytest.mark.parametrize(
    ("name", "parameters", "symmetry"),
    [
        ("achi", {}, False),
        ("connect", {"width": 4, "height": 3}, True),
        ("gobblet", {"sizes": 1}, True),
        ("kalah", {"holes": 3, "seeds": 2}, False),
        ("kayles", {"heap": 9}, False),
        ("tolls", {}, False),
    ],
)
def test_both_engines_give_one_graph_from_few_samples(
    name, parameters, symmetry, few_samples, monkeypatch
):
    monkeypatch.setattr(examiner, "BATCH", 1 << 11)
    game = load(name, **parameters)
    expected = rg.expand(game, symmetry=symmetry, engine="python")
    for threads in 1, 3:
        graph = rg.expand(game, symmetry=symmetry, engine="compiled", threads=threads)
        assert whole(graph) == whole(expected)
        assert name == "kayles" or list(graph.edges) == list(expected.edges)  # it walks a set


def tidy(self, leaf):
    def steps():
        try:
            yield from range(3)
        finally:
            done.append(leaf)

    done = []
    return len(done) if any(step == leaf - RARE for step in steps()) else -1


def caught(self, leaf):
    try:
        return 0 // (leaf - RARE)
    except ZeroDivisionError:
        return 0.5


@pytest.mark.parametrize(
    "members",
    [
        {"payoff": lambda self, leaf: int(leaf >> (64 if leaf == RARE else 0) == 0)},
        {"payoff": lambda self, leaf: 2 ** (-1 if leaf == RARE else 1)},
        {"payoff": lambda self, leaf: leaf**9 if leaf == RARE else 0},
        {"payoff": lambda self, leaf: hash((leaf,)) % 5 if leaf == RARE else 0},
        {"payoff": lambda self, leaf: leaf == RARE or 0},
        {"payoff": lambda self, leaf: (0, 0)[2 * (leaf == RARE)]},
        {"payoff": lambda self, leaf: -1 if leaf != RARE else float("nan")},
        {"payoff": tidy},
        {"payoff": caught},
        {"turn": lambda self, state: state[0] == RARE or 0},
        {"moves": lambda self, s: [(f"{1 // (s[0] - RARE)}", (2 * s[0] + n, "")) for n in (0, 1)]},
        {"moves": lambda self, s: [(n, (2 * s[0] + n, "")) for n in (0, 1) if s[0] != RARE]},
        {
            "moves": lambda self, s: [
                (n, (2 * s[0] + n, [] if s[0] == RARE else "")) for n in (0, 1)
            ]
        },
        {
            "moves": lambda self, s: [
                (n, (2 * s[0] + n, (1 << 99,) * (s[0] == RARE))) for n in (0, 1)
            ]
        },
        {
            "canonical": lambda self, s: (s[0] - (s[0] == LEAVES + RARE), s[1]),
            "payoff": lambda self, leaf: leaf % 2,
        },
    ],
)
def test_what_happens_at_one_rare_state(members, few_samples):
    game, symmetry = walk(**members), "canonical" in members
    expected = outcome(game, "python", symmetry=symmetry)
    assert expected != outcome(Walk(), "python")
    assert outcome(game, "compiled", symmetry=symmetry) == expected


def any_of(self, leaf):
    return next(iter({leaf % 3, 3 + leaf % 2})) if leaf == RARE else 0


def first_two(self, state):
    children = {(2 * state[0] + side, state[1]) for side in range(2 + (state[0] == RARE))}
    return list(enumerate(children))[:2]


@pytest.mark.parametrize(
    ("members", "function"), [({"payoff": any_of}, any_of), ({"moves": first_two}, first_two)]
)
def test_answers_that_go_by_the_order_of_a_set_are_interpreted(members, function, caplog):
    solution = rg.solve(walk(**members), engine="compiled")
    assert not is_compiled(solution)
    assert "order of a set" in caplog.text
    with pytest.raises(CheckError) as caught:
        check_game(walk(**members))
    (finding,) = caught.value.findings
    assert finding.kind == "order"
    assert (
        f"line {function.__code__.co_firstlineno + 1 + (function is first_two)}" in finding.problem
    )


@dataclass(frozen=True)
class Table:
    free: frozenset
    score: int = 0

    @cached_property
    def mover(self):
        return len(self.free) % 2


class Draft(rg.Game):
    """Its moves come in the order of a set of strings, which differs between processes."""

    def start(self):
        return Table(frozenset("abcdefg"))

    def roots(self):
        return (Table(frozenset(some), 900) for some in combinations("abcdefgh", 3))

    def turn(self, table):
        return table.mover

    def result(self, table):
        return None if table.free else table.score

    @staticmethod
    @lru_cache
    def worth(card):
        return (ord(card) - 96) ** 3

    def moves(self, table):
        for card in table.free:
            gain = self.worth(card) * (-1 if table.mover else 1)
            yield card, replace(table, free=table.free - {card}, score=table.score + gain)


def test_all_else_works_on_a_compiled_graph(tmp_path):
    solution, expected = (rg.solve(Draft(), engine=engine) for engine in ("compiled", "python"))
    assert is_compiled(solution)
    assert whole(solution.graph) == whole(expected.graph)
    assert whole(pickle.loads(pickle.dumps(solution)).graph) == whole(expected.graph)
    assert nx.dag_longest_path_length(solution.graph) == 7
    assert rg.alphabeta(solution.graph).move == "g" == solution.line[0][0]
    assert rg.analyze(solution) == rg.analyze(expected)
    assert "best" in rg.draw(solution, depth=1).source
    assert Table(frozenset("z")) not in solution
    solution.save(tmp_path / "draft.rgs")
    again = rg.load_solution(tmp_path / "draft.rgs", Draft())
    assert [again[state].value for state in expected] == [expected[s].value for s in expected]


def test_othello_has_its_known_value():
    solution = rg.solve(load("othello"), engine="compiled")
    assert (len(solution), solution.value, solution.distance) == (62_789, -8, 10)


def test_a_trace_that_is_not_needed_leaves_no_thread(monkeypatch):
    monkeypatch.setattr(choice, "WORTH_TRACING", 0)
    monkeypatch.setattr(choice, "GRACE", 0.01)
    before = set(threading.enumerate())
    assert not is_compiled(rg.solve(load("kayles", heap=25)))
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
    assert set(threading.enumerate()) <= before


def test_a_saved_solution_opens_without_expanding(tmp_path, expansions):
    solution = rg.solve(rg.load_game("gobblers"), symmetry=True, engine="compiled")
    solution.save(tmp_path / "gobblers.rgs")
    again, (_, state) = rg.load_solution(tmp_path / "gobblers.rgs"), solution.line[5]
    assert again[state].move_values == solution[state].move_values
    assert not expansions
    rg.verify(again)


def test_a_class_with_no_source_compiles_with_the_globals_of_the_moment():
    names = {"Walk": Walk, "GOAL": -1}
    exec("class Cell(Walk):\n def payoff(self, leaf): return int(leaf == GOAL)", names)
    assert rg.solve(names["Cell"](), engine="compiled").value == 0
    names["GOAL"] = RARE
    solution = rg.solve(names["Cell"](), engine="compiled")
    assert (solution.value, is_compiled(solution)) == (1, True)


class Awkward(Walk):
    def __init__(self):
        self.seen = {}

    def moves(self, state):
        self.seen["last"] = state
        step = hash(state[0]) and 1
        return [(side, (2 * state[0] + side * step, state[1])) for side in (0, 1)]

    def payoff(self, leaf):
        return random.Random(0).randrange(1)


def test_check_names_every_line_that_does_not_compile():
    report, first = check_game(Awkward(), max_states=200), Awkward.moves.__code__.co_firstlineno
    assert not report.compiles
    assert f"line {first + 1}: this changes something that outlives the call" in report.compiler
    assert f"line {first + 2}: hash() is not compiled" in report.compiler
    assert f"line {first + 6}: " in report.compiler


def test_one_note_names_the_line_that_slows_a_solve(monkeypatch, caplog):
    monkeypatch.setattr(examiner, "NOTICED", 0)
    monkeypatch.setattr(examiner, "SLOWED", 0)
    game = walk(payoff=lambda self, leaf: hash(leaf) if leaf % 4 == 0 else 0)
    assert is_compiled(rg.solve(game, engine="compiled"))
    (note,) = (record for record in caplog.records if record.levelno == logging.WARNING)
    assert f"line {game.payoff.__code__.co_firstlineno}: hash() is not" in note.message


def test_rules_that_hardly_compile_are_interpreted(monkeypatch, caplog):
    monkeypatch.setattr(choice, "WORTH_TRACING", 0)
    monkeypatch.setattr(choice, "GRACE", 60)
    solution = rg.solve(Awkward())
    assert (len(solution), is_compiled(solution)) == (2 * LEAVES - 1, False)
    assert caplog.text.count("Interpreting them instead") == 1
    with pytest.raises(rg.CompileError, match="outlives the call"):
        rg.solve(Awkward(), engine="compiled")


def test_a_library_is_named_as_the_obstacle():
    (obstacle, *_) = CircuitRules(Rules(load("shannon"))).obstacles()
    assert "use of networkx" in obstacle.problem and obstacle.file.endswith("shannon.py")
    assert "nx." in Path(obstacle.file).read_text().splitlines()[obstacle.line - 1]


def test_rules_that_take_too_long_to_compile_get_a_note_with_a_line(monkeypatch, notes):
    for name, value in ("WORTH_TRACING", 0), ("EXPLAINED", 0), ("SHARE", 0), ("GRACE", 0.4):
        monkeypatch.setattr(choice, name, value)
    solution = rg.solve(load("quoridor", size=4), threads=1)
    assert solution.engine == "python"
    assert re.search(r"too long to compile.*quoridor.py, line \d+", notes())


class Listing(rg.Game):
    """Its states are integers, but its rules build lists and sets."""

    relative, stuck = True, "loss"

    def start(self):
        return 0

    def result(self, bits):
        cells = [(bits >> i) & 1 for i in range(14)]
        return 0.5 if cells[:3] == [1, 1, 1] else None

    def moves(self, bits):
        cells = [(bits >> i) & 1 for i in range(14)]
        for i in range(14):
            if not cells[i]:
                after = cells[:i] + [1] + cells[i + 1 :]  # noqa: RUF005
                yield i, sum(cell << n for n, cell in enumerate(after))


def test_circuits_take_over_from_packed_rules_that_are_slower(monkeypatch):
    for name, value in ("FIRST_RACE", 0), ("QUICK", 0), ("GRACE", 60), ("BATCH", 1 << 13):
        monkeypatch.setattr(examiner, name, value)
    chooser = examiner.Examiner(Rules(Listing()))
    assert type(chooser.compiled).__name__ == "PackedRules"
    ours, theirs = (
        expand_compiled(chooser, 10**6, 2),
        store_of(rg.expand(Listing(), engine="python")),
    )
    assert type(chooser.compiled) is CircuitRules and chooser.is_packed
    assert list(ours.states) == list(theirs.states) and ours.payoffs == theirs.payoffs
    assert (list(ours.targets), list(ours.kinds)) == (list(theirs.targets), list(theirs.kinds))


@pytest.mark.parametrize("name", ["achi", "pig"])
def test_the_states_found_so_far_are_kept_when_the_engine_switches(name):
    game = load(name) if name == "achi" else rg.load_game("pig", goal=20)
    begun = Interpreter(rules := Rules(game), 10**6)
    next(begun.steps())
    assert begun.waiting and begun.layers[-1] < len(begun.kinds)
    ours = expand_compiled(examiner.Examiner(rules), 10**6, 2, begun)
    theirs = store_of(rg.expand(game, engine="python"))
    for part in "states", "offsets", "targets", "kinds", "layers", "payoffs", "weights", "odds":
        assert list(getattr(ours, part) or ()) == list(getattr(theirs, part) or ()), part

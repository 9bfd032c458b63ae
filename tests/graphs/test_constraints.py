from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrograph as rg


def solutions(graph):
    """Extend assignments a variable at a time, keeping those that every edge allows."""
    rows = [{}]
    for name, domain in graph.nodes(data="domain"):
        rows = [
            row
            for row in ({**earlier, name: value} for earlier in rows for value in domain)
            if all(
                (row[u], row[v]) in ok
                for u, v, ok in graph.edges(data="allowed")
                if u in row and v in row
            )
        ]
    given = [name for name, hidden in graph.nodes(data="hidden") if not hidden]
    return sorted(tuple(row[name] for name in given) for row in rows)


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from("ABCD"), min_size=1, max_size=4, unique=True))
    forbidden = draw(st.sets(st.tuples(*[st.integers(0, 1)] * len(names))))
    return names, lambda *values: values not in forbidden


@given(st.lists(tables(), max_size=3), st.sampled_from(["pairs", "hidden"]))
def test_solutions_correspond_one_to_one(constraints, method):
    graph = rg.binarize(dict.fromkeys("ABCD", range(2)), constraints, method)
    assert solutions(graph) == [
        row
        for row in product(range(2), repeat=4)
        if all(holds(*(row["ABCD".index(name)] for name in names)) for names, holds in constraints)
    ]
    arities = [len(names) for names, _ in constraints if len(names) > 2]
    assert len(graph) - 4 == sum(n - 2 if method == "pairs" else 1 for n in arities)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("A + B = C", lambda a, b, c: a + b == c),
        (
            "A ≠ B and not (B ≥ C or A × 2 == C)",
            lambda a, b, c: a != b and not (b >= c or a * 2 == c),
        ),
        ("A < B <= C", lambda a, b, c: a < b <= c),
        ("A / B = C", lambda a, b, c: b != 0 and a == b * c),
        ("A^2 − abs(-B) = C % 3", lambda a, b, c: a * a - b == c % 3),
        ("0.1 * A + 0.2 * B = 0.3 * C", lambda a, b, c: a + 2 * b == 3 * c),
    ],
)
def test_constraints_as_text(text, holds):
    graph = rg.binarize(dict.fromkeys("ABC", range(4)), [text])
    assert solutions(graph) == [row for row in product(range(4), repeat=3) if holds(*row)]


def test_a_new_variable_never_takes_an_old_name():
    graph = rg.binarize(dict.fromkeys(["A", "B", "AB"], range(2)), ["A + B = AB"])
    assert (len(graph), len(solutions(graph))) == (4, 3)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("__import__('os').system('x') = A", "cannot hold"),
        ("A.real = 1", "cannot hold"),
        ("A + = B", "Cannot read"),
        ("A + B", "compares nothing"),
        ("A = Z", "Z in 'A = Z' has no domain"),
        ("9^9^9^9 = A", "A power needs"),
        ("'x' * 99999999999 = A", "arithmetic needs numbers"),
        ("(" * 5000, "at most 400 characters"),
        ("A + B + C + D = 1", "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_constraints(text, complaint):
    with pytest.raises(rg.InputError, match=complaint):
        rg.binarize(dict.fromkeys("ABCD", range(100)), [text])


def test_a_huge_domain_is_refused_before_it_is_built(cli):
    with pytest.raises(rg.InputError, match="over 100,000 values"):
        rg.binarize({"A": range(10**15)}, [])
    assert cli("binarize", "A > 1", "A=0..999999999999").status == 2


@pytest.mark.parametrize(("method", "sum_"), [("pairs", "A + B = C"), ("hidden", "C=A+B")])
def test_the_command(cli, tmp_path, method, sum_):
    arguments = "binarize", sum_, "A=0..3", "B=0..3", "C=0,1,2,3", "--method", method
    counts = cli(*arguments, "--json").json
    assert (counts["variables"], counts["constraints"], counts["solutions"]) == (4, 3, 10)
    assert "one to one" in cli(*arguments, "-o", "sum.svg").out
    assert "is the first of" in (tmp_path / "sum.svg").read_text()

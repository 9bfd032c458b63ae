import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import graph_from
from sample_games import Scatter

import retrograph as rg
from retrograph.graphs.graph import store_of
from retrograph.solver.position import labelling_of
from retrograph.testing import game_graphs


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"value": -1}, "has value -1, but its moves give 1"),
        ({"distance": 5}, "has distance 5, but its moves give 3"),
        ({"distance": None}, "has distance None"),
        ({"distance": "3"}, "has distance '3'"),
        ({"value": None}, "needs a number"),
        ({"outcome": "loss"}, "has outcome 'loss'"),
    ],
)
def test_a_spoiled_label_is_caught(change, complaint):
    graph = rg.solve(rg.load_game("line")).graph.copy()
    graph.nodes[1, 4, "A"].update(change)
    with pytest.raises(rg.VerificationError, match=rf"\(1, 4, 'A'\) {complaint}"):
        rg.verify(graph)


def test_a_wrong_best_move_is_caught():
    graph = rg.solve(rg.load_game("line")).graph.copy()
    graph.edges[(2, 3, "A"), (1, 3, "B")]["best"] = True
    with pytest.raises(rg.VerificationError, match="best=True"):
        rg.verify(graph)


@pytest.mark.parametrize(
    ("distances", "complaint"), [((None, None), "never ends"), ((3, 2), "distance")]
)
def test_a_cycle_of_wins_that_never_ends_is_caught(distances, complaint):
    graph = graph_from("a>b; b>a")
    graph.nodes["a"].update(value=1, distance=distances[0])
    graph.nodes["b"].update(value=-1, distance=distances[1])
    with pytest.raises(rg.VerificationError, match=complaint):
        rg.verify(graph)


@given(game_graphs(), st.data())
def test_only_the_true_labels_pass(graph, data):
    labelled = rg.solve(graph).graph.copy()
    for _, _, edge in labelled.edges(data=True):
        del edge["best"]
    before = {
        state: (node["value"], node.get("distance")) for state, node in labelled.nodes.items()
    }
    for node in labelled.nodes.values():
        del node["outcome"]
        if data.draw(st.booleans()):
            node["value"] = data.draw(st.sampled_from([node["value"], -1, 0, 1]))
            node["distance"] = data.draw(st.none() | st.integers(0, 3))
    if before == {
        state: (node["value"], node.get("distance")) for state, node in labelled.nodes.items()
    }:
        rg.verify(labelled)
    else:
        with pytest.raises(rg.VerificationError):
            rg.verify(labelled)


@pytest.mark.parametrize("array", ["ranks", "spans"])
def test_the_compiled_verifier_catches_a_spoiled_array(kernels_as, array):
    kernels_as("compiled")
    solution = rg.solve(Scatter(200))
    numbers = getattr(labelling_of(solution).worths, array)
    numbers[57] = 2 if numbers[57] == 1 else 1
    with pytest.raises(rg.VerificationError):
        rg.verify(solution)


def spoilt(size, change):
    """Return a solution whose labels are right for a graph that is not the game's."""
    store = store_of(rg.expand(Scatter(size)))
    change(store)
    return rg.solve(rg.GameGraph(store))


def redirect(index):
    def change(store):
        state = next(n for n in range(index, len(store)) if len(store.successors(n)))
        store.targets[store.offsets[state]] ^= 1

    return change


def flip_a_turn(store):
    store.kinds[5] ^= 1


@pytest.mark.parametrize(
    ("change", "complaint"), [(redirect(100), "a move to"), (flip_a_turn, "has turn")]
)
def test_a_spoilt_graph_is_caught_by_the_rules(change, complaint):
    solution = spoilt(3001, change)
    rg.verify(solution, rules="none")
    with pytest.raises(rg.VerificationError, match=complaint):
        rg.verify(solution)


def test_a_large_graph_is_sampled_at_every_depth_or_checked_whole(cli):
    deep = store_of(rg.expand(Scatter(100_000))).layers[12]
    with pytest.raises(rg.VerificationError):
        rg.verify(
            spoilt(100_000, lambda store: store.kinds.__setitem__(deep, store.kinds[deep] ^ 1))
        )
    with pytest.raises(rg.VerificationError, match="a move to"):
        rg.verify(spoilt(100_000, redirect(deep + 77)), rules="all")
    with pytest.raises(rg.InputError, match="sample"):
        rg.verify(rg.solve(Scatter(50)), rules="some")
    assert cli("solve", "line", "--verify-all", "--json").json["verified"]

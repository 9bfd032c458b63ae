import copy
import pickle

import networkx as nx
import pytest
from hypothesis import given
from references import depths_of
from sample_games import Scatter, TakeAway

import retrograph as rg
from retrograph.graphs.store.states import HashedStates
from retrograph.testing import game_graphs


def contents(graph):
    return dict(graph.nodes.items()), dict(graph.edges.items()), dict(graph.graph)


def start(graph):
    return graph.graph["start"]


ALGORITHMS = {
    "components": lambda g: sorted(map(sorted, nx.strongly_connected_components(g))),
    "weak": nx.number_weakly_connected_components,
    "paths": lambda g: nx.shortest_path(g, start(g)),
    "dijkstra": lambda g: nx.single_source_dijkstra_path_length(g, start(g)),
    "ancestors": lambda g: nx.ancestors(g, start(g)),
    "cycle": nx.find_cycle,
    "condensation": lambda g: list(nx.condensation(g).edges),
    "dominators": lambda g: nx.immediate_dominators(g, start(g)),
    "betweenness": nx.betweenness_centrality,
    "degrees": lambda g: (list(g.in_degree), list(g.out_degree), g.number_of_edges()),
    "predecessors": lambda g: [list(g.predecessors(state)) for state in g],
    "reverse": lambda g: contents(g.reverse()),
    "reverse view": lambda g: contents(g.reverse(copy=False)),
    "undirected": lambda g: contents(g.to_undirected()),
    "directed": lambda g: contents(g.to_directed()),
    "subgraph": lambda g: contents(g.subgraph(list(g)[:12])),
    "subgraph copy": lambda g: contents(g.subgraph(list(g)[:12]).copy()),
    "edge subgraph": lambda g: contents(g.edge_subgraph(list(g.edges)[:9])),
    "ego": lambda g: contents(nx.ego_graph(g, start(g), 2)),
    "relabel": lambda g: contents(nx.relabel_nodes(g, str)),
    "compose": lambda g: contents(nx.compose(g, g)),
    "constructor": lambda g: contents(nx.DiGraph(g)),
    "node-link": lambda g: nx.node_link_data(g, edges="edges"),
    "dict of dicts": nx.to_dict_of_dicts,
    "line graph": lambda g: set(nx.line_graph(g).edges),
    "pickle": lambda g: contents(pickle.loads(pickle.dumps(g))),
    "deepcopy": lambda g: contents(copy.deepcopy(g)),
    "membership": lambda g: (
        None in g,
        [] in g,
        "x" in g,
        1.5 in g,
        2**80 in g,
        g.has_edge(0, "x"),
    ),
}


@pytest.fixture(scope="module", params=["python", "compiled"])
def graph(request):
    game = rg.load_game("line", squares=6) if request.param == "python" else Scatter(60)
    return rg.solve(game, engine=request.param).graph


@pytest.mark.parametrize("name", ALGORITHMS)
def test_networkx_gives_the_same_answers_as_on_a_copy(graph, name):
    assert isinstance(graph, nx.DiGraph)
    assert type(graph.copy()) is nx.DiGraph
    assert ALGORITHMS[name](graph) == ALGORITHMS[name](graph.copy())


@pytest.mark.parametrize(
    "write",
    [
        lambda g: g.add_edge(1, 2),
        lambda g: g.remove_node(start(g)),
        lambda g: g.clear(),
        lambda g: g.nodes[start(g)].update(colour="red"),
        lambda g: g.graph.pop("start"),
        lambda g: nx.set_node_attributes(g, 1, "x"),
        lambda g: nx.set_edge_attributes(g, 1, "x"),
    ],
)
def test_a_write_points_to_copy(graph, write):
    with pytest.raises(rg.RetrographError, match=r"\.copy\(\)"):
        write(graph)
    write(graph.copy())


@pytest.mark.parametrize("mode", ["python", "compiled"])
@given(plain=game_graphs())
def test_depths_and_back_edges_follow_their_definitions(kernels_as, mode, plain):
    kernels_as(mode)
    graph, depths = rg.expand(plain), depths_of(plain)
    assert dict(graph.nodes(data="depth")) == depths
    back = {(u, v) for u, v, is_back in graph.edges(data="back") if is_back}
    assert back == {
        (u, v) for u, v in plain.edges if depths[v] <= depths[u] and nx.has_path(plain, v, u)
    }
    assert nx.is_directed_acyclic_graph(nx.restricted_view(graph, [], back))


@given(game_graphs())
def test_a_copy_solves_as_its_original_and_is_not_altered(plain):
    solution = rg.solve(plain)
    duplicate = solution.graph.copy()
    before = copy.deepcopy(contents(duplicate))
    assert contents(rg.solve(duplicate).graph) == contents(solution.graph)
    assert contents(duplicate) == before


def test_a_lookup_does_not_list_the_neighbours_again(monkeypatch):
    graph, asked = rg.expand(nx.star_graph(200, nx.DiGraph)), []
    monkeypatch.setattr(HashedStates, "__getitem__", lambda self, n: asked.append(n) or n)
    assert all(
        graph.edges[0, n]["moves"] == (n,) == tuple(graph[0][n]["moves"]) for n in range(1, 201)
    )
    assert len(asked) < 20 * 200


def test_attributes():
    graph = rg.solve(TakeAway(2)).graph
    assert graph.graph == {
        "start": 2, "relative": True, "stuck": "loss", "endless": 0, "scored": False,
        "players": ("mover", "opponent"), "symmetry": False,
    }  # fmt: skip
    assert graph.nodes[2] == {"turn": 0, "depth": 0, "value": 1, "outcome": "win", "distance": 1}
    assert graph.nodes[0]["result"] == -1
    assert graph.edges[2, 1] == {"moves": (1,), "back": False, "best": False}


def test_a_plain_graphs_own_attributes_come_along():
    plain = nx.DiGraph(title="mine")
    plain.add_edge("a", "b", weight=3)
    plain.add_node("alone", colour="red", distance=99)
    graph = rg.solve(plain).graph
    assert (graph.graph["title"], graph.edges["a", "b"]["weight"]) == ("mine", 3)
    assert graph.edges["a", "b"]["moves"] == ("b",)
    assert (graph.nodes["alone"]["colour"], graph.nodes["alone"]["distance"]) == ("red", 0)


def plain_graph(edges, turns=(), results=()):
    graph = nx.DiGraph([tuple(edge) for edge in edges.split()])
    nx.set_node_attributes(graph, dict(turns), "turn")
    nx.set_node_attributes(graph, dict(results), "result")
    return graph


def test_missing_turns_are_filled_in():
    alternating = rg.expand(plain_graph("ab bc", results={"c": 1}))
    assert dict(alternating.nodes(data="turn")) == {"a": 0, "b": 1, "c": 0}
    assert rg.expand(plain_graph("ab", turns={"a": 1})).nodes["b"]["turn"] == 0


@pytest.mark.parametrize(
    ("graph", "complaint"),
    [
        (plain_graph("ab bc ac cd", results={"d": 1}), "both players move at state 'c'"),
        (plain_graph("ab cb", results={"b": 1}), "does not lead to state 'c'"),
        (plain_graph("ab bc", turns={"a": 0}), "'b' has no turn"),
        (plain_graph("ab", results={"a": 1}), "also has moves"),
        (plain_graph("ab", turns={"a": True}), "has turn True"),
        (plain_graph("ab ac", results={"b": 1}), "'c' has no move and no result"),
        (nx.path_graph(2), "undirected"),
        (nx.DiGraph(), "empty"),
        (nx.DiGraph([(1, 2)], start=3), "start 3 is not a node"),
    ],
)
def test_unclear_plain_graphs_are_refused(graph, complaint):
    with pytest.raises(rg.RetrographError, match=complaint):
        rg.solve(graph)

"""The work that is done follows the size of the job. It is counted here, and never timed."""

import tracemalloc

import pytest
import scipy.sparse.linalg
from sample_games import variant

import retrograph as rg
from retrograph.graphs.support import memory
from retrograph.solver.proof.prover import Prover


@pytest.mark.parametrize("rungs_apart", [300, 10**9])
def test_moves_back_to_a_hub_do_not_fill_the_factors_in(monkeypatch, rungs_apart):
    def counted(*arguments, **options):
        factors = splu(*arguments, **options)
        sizes.append(factors.nnz)
        return factors

    splu, sizes = scipy.sparse.linalg.splu, []
    monkeypatch.setattr(scipy.sparse.linalg, "splu", counted)
    ladder = variant(
        start=lambda self: 0,
        moves=lambda self, s: [(0, s + 1), (1, s - s % rungs_apart)] * (s < 2000),
    )
    assert rg.analyze(ladder)["random_max"] == pytest.approx(0.5)
    assert 0 < max(sizes) < 20 * 4000


@pytest.mark.parametrize("sign", [1, -1])
def test_rising_payoffs_take_few_questions(monkeypatch, sign):
    answer, calls = Prover.answer, []
    monkeypatch.setattr(Prover, "answer", lambda *given: calls.append(0) or answer(*given))
    offers = variant(
        relative=False,
        start=lambda self: (0, 0),
        turn=lambda self, s: (s[0] + (sign < 0)) % 2,
        result=lambda self, s: sign * 2 ** s[1] if s[0] == 2 else None,
        moves=lambda self, s: [(n, (s[0] + 1, n)) for n in ([s[1]] if s[0] else range(500))],
    )
    assert rg.prove(offers).value == sign * 2**499
    assert len(calls) < 100


@pytest.mark.parametrize("verb", [rg.solve, rg.prove])
def test_large_states_stop_near_the_limit(verb):
    psutil = pytest.importorskip("psutil")
    fat = variant(
        start=lambda self: "." * 900_000,
        moves=lambda self, s: [(n, f"{n}{s[:-1]}") for n in range(10) if s[4] == "."],
    )
    room = 300 << 20
    tracemalloc.start()
    try:
        with (
            memory.limited_to(psutil.Process().memory_info().rss + room),
            pytest.raises(rg.TooLargeError),
        ):
            verb(fat, **({"engine": "python"} if verb is rg.solve else {}))
        assert tracemalloc.get_traced_memory()[1] < 1.5 * room
    finally:
        tracemalloc.stop()

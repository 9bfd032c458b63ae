"""Samples solved positions as arrays to train on: python examples/training.py

It suits a game whose `picture` has the players' names as marks, and whose moves are small numbers.
"""

import numpy as np

import retrograph as rg


def training_set(solution, count, seed=0):
    """Return boards, with a plane for the mover's marks and one for the other's, and labels."""
    positions = solution.sample(count, seed, distance=range(1, 1000))  # so that none is finished
    marks = np.array([one.picture for one in positions])
    movers = np.array([one.mover for one in positions])[:, None, None]
    best = np.zeros((len(positions), 1 + max(solution.moves)), bool)
    for row, one in zip(best, positions, strict=True):
        row[list(one.best_moves)] = True
    return {
        "boards": np.stack([marks == movers, (marks != movers) & (marks != "")], axis=1),
        "values": np.array([one.value if one.turn == rg.MAX else -one.value for one in positions]),
        "distances": np.array([one.distance for one in positions]),
        "best": best,
    }


if __name__ == "__main__":
    arrays = training_set(rg.solve(rg.load_game("connect-four")), 10_000)
    np.savez_compressed("positions.npz", **arrays)
    print("positions.npz:", ", ".join(f"{name} {one.shape}" for name, one in arrays.items()))

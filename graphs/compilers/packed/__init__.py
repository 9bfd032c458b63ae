"""Rules on states that are 64-bit integers, compiled by Numba."""

"""Games that are given as a digraph, in Python or in a file."""

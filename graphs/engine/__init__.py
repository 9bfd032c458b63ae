"""Expansion into flat arrays, interpreted or compiled, and the tools that run over them."""

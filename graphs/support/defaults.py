"""Defaults that depend on the other options."""


class Default(int):
    """A number in a signature, which can be told from the same number given by a caller."""

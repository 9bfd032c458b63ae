"""Follows a function's bytecode down both sides of every branch."""

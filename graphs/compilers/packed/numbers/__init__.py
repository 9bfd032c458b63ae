"""Checked arithmetic on integers and floats."""

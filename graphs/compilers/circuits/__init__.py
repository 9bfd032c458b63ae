"""Rules on ordinary states, traced into circuits of gates. See docs/internals/circuits.md."""

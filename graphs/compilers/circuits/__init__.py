"""Rules on ordinary states, traced into circuits of gates. docs/circuits.md explains how."""

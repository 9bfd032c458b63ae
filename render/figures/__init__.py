"""What is drawn: game graphs, search trees, puzzles and constraint graphs, as DOT."""

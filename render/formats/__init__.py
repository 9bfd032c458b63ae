"""DOT, its layout by Graphviz, and TikZ."""

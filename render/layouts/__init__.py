"""Where things go. A layout knows sizes and links, and nothing of games."""

"""What becomes a `Game`: trees, plain digraphs, files and other libraries' games."""

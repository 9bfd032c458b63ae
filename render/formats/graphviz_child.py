"""The process in which Graphviz runs.

Usage: python graphviz_child.py FORMAT FOLDER, which turns each FOLDER/*.dot into *.out.
"""

import sys
from pathlib import Path

import pygraphviz

if __name__ == "__main__":
    kind, folder = sys.argv[1:]
    for source in Path(folder).glob("*.dot"):
        picture = pygraphviz.AGraph(filename=str(source)).draw(format=kind, prog="dot")
        source.with_suffix(".out").write_bytes(picture)

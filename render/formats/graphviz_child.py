"""The process in which Graphviz runs.

Each line of its input is a format and a DOT source, as JSON. It answers with a line that has the
picture's length, and then the picture. If it fails, that line has the reason.
"""

import json
import sys

import pygraphviz

if __name__ == "__main__":
    for line in sys.stdin:
        kind, source = json.loads(line)
        try:
            picture = pygraphviz.AGraph(string=source).draw(format=kind, prog="dot")
            sys.stdout.buffer.write(b"%d\n%b" % (len(picture), picture))
        except (OSError, ValueError) as error:
            sys.stdout.buffer.write(f"{ascii(str(error))[1:-1]:.200}\n".encode())
        sys.stdout.buffer.flush()

"""What Graphviz would put on paper for a picture, read from its own drawing operations."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import cos, dist, sin, tau

from retrograph.render.formats.layout import laid_out


@dataclass
class Drawn:
    texts: list = field(default_factory=list)  # (owner, text, polygon)
    shapes: list = field(default_factory=list)  # (owner, polygon)
    edges: list = field(default_factory=list)  # (owner, its ends, points a point apart)
    size: tuple = ()


def drawn(sources):
    return list(map(_read, laid_out(list(sources))))


def _read(layout):
    width, height, scale = map(float, layout["viewport"].split(",")[:3])
    found, nodes = Drawn(size=(width / scale, height / scale)), layout["objects"]
    for item in layout, *nodes, *layout.get("edges", []):
        if item.get("class") == "overlay":
            continue
        owner = item.get("id", "legend")
        for op in item.get("_ldraw_", []):
            if op["op"] == "F":
                size = op["size"]
            elif op["op"] == "T" and op["text"].strip() not in ("", "✕"):  # a ✕ belongs on its arc
                (x, y), wide = op["pt"], op["width"]
                x -= wide * {"l": 0, "c": 0.5, "r": 1}[op["align"]]
                found.texts.append((owner, op["text"], _box(x, y - size / 6, wide, size * 0.9)))
            elif op["op"] == "P" and owner[0] == "h":  # a square of a tree's board
                found.shapes.append((owner, op["points"]))
        if "tail" in item:
            curves = [op["points"] for op in item["_draw_"] if op["op"] == "b"]
            ends = nodes[item["tail"]]["name"], nodes[item["head"]]["name"]
            found.edges.append((owner, ends, [point for one in curves for point in _walked(one)]))
        elif owner[0] == "n":
            found.shapes += [
                (owner, _outline(op)) for op in item.get("_draw_", []) if op["op"] in "PpEeBb"
            ]
    return found


def _box(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def _outline(op):
    if "rect" not in op:
        return op["points"][::3] if op["op"] in "Bb" else op["points"]
    x, y, across, up = op["rect"]
    return [(x + across * cos(n * tau / 16), y + up * sin(n * tau / 16)) for n in range(16)]


def _walked(points):
    for first in range(0, len(points) - 1, 3):
        curve = points[first : first + 4]
        steps = 1 + int(sum(dist(a, b) for a, b in pairwise(curve)) / 2)
        for t in (step / steps for step in range(steps + 1)):
            weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3
            yield tuple(
                sum(w * p[axis] for w, p in zip(weights, curve, strict=True)) for axis in (0, 1)
            )


def gap(one, other):
    """Return how far apart two convex polygons are at least. It is negative if they overlap."""
    gaps = []
    for polygon in one, other:
        for (x, y), (x2, y2) in pairwise([*polygon, polygon[0]]):
            if length := dist((x, y), (x2, y2)):
                a, b = (
                    [((y2 - y) * p[0] + (x - x2) * p[1]) / length for p in side]
                    for side in (one, other)
                )
                gaps += [min(a) - max(b), min(b) - max(a)]
    return max(gaps)


def _tiles(polygon):
    xs, ys = ([int(point[axis] // 16) for point in polygon] for axis in (0, 1))
    return [(x, y) for x in range(min(xs), max(xs) + 1) for y in range(min(ys), max(ys) + 1)]


def collisions(picture):
    """Return all that touches something else, or lies outside the picture."""
    things = [(owner, text, box) for owner, text, box in picture.texts]
    things += [(owner, None, polygon) for owner, polygon in picture.shapes]
    near, found = {}, set()
    for thing in things:
        owner, text, polygon = thing
        if not all(-1 <= p[axis] <= picture.size[axis] + 1 for p in polygon for axis in (0, 1)):
            found.add(f"{owner} {text} is outside")
        others = {id(one): one for tile in _tiles(polygon) for one in near.get(tile, ())}
        for other, words, outline in others.values():
            if other != owner and gap(polygon, outline) < 0.5:
                found.add(f"{owner} {text} touches {other} {words}")
        for tile in _tiles(polygon):
            near.setdefault(tile, []).append(thing)
    for edge, ends, points in picture.edges:
        for point in points:
            for owner, text, polygon in near.get(_tiles([point])[0], ()):
                if gap([point], polygon) < (-1 if owner in ends and text is None else 0):
                    found.add(f"{edge} runs through {owner} {text}")
    return sorted(found)

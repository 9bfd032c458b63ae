"""Python values as JSON and back, and states as 64-bit keys. Both are part of the format."""

import dataclasses
import hashlib
import math
import numbers
from decimal import Decimal
from enum import Enum
from fractions import Fraction

from ...graphs.game import State
from ...graphs.support.typed import Typed
from ...graphs.support.types import Data

COLLECTIONS: dict[str, type] = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}
NUMBERS: dict[str, type] = {"float": float, "fraction": Fraction, "decimal": Decimal}


def encode(value: Data) -> Data:
    """Return plain data as JSON can hold it, with a tag where JSON would lose the type.

    Raises `TypeError` for anything else.

    >>> encode((1, Fraction(1, 3), math.inf))
    ['tuple', 1, ['fraction', '1/3'], ['float', 'inf']]
    """
    kind = Fraction if type(value) is Typed else type(value)  # its spelling is not kept
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind in NUMBERS.values():
        return [kind.__name__.lower(), str(value)]
    if kind in COLLECTIONS.values():
        return [kind.__name__, *map(encode, value)]
    if kind is dict:
        return ["dict", *map(encode, value.items())]
    if kind is bytes:
        return ["bytes", value.hex()]
    if isinstance(value, numbers.Real) and hasattr(value, "item"):  # one of NumPy's
        return encode(value.item())
    raise TypeError(f"a {kind.__name__} is not plain data")


def decode(data: object) -> Data:
    if not isinstance(data, list):
        return data
    tag, *items = data
    if tag in NUMBERS or tag == "bytes":
        return bytes.fromhex(*items) if tag == "bytes" else NUMBERS[tag](*items)
    return (dict if tag == "dict" else COLLECTIONS[tag])(map(decode, items))


def digest(state: State) -> int:
    """Return a key that is the same for equal states, in every process and release.

    Raises `TypeError` for a state whose equality only its own class understands.
    """
    text = _spelt(state).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little", signed=True)


def _spelt(value: object) -> str:
    match value:
        case None:
            return "-"
        case str():
            return f"s{len(value)}:{str.__str__(value)}"
        case int():
            return f"n{int(value):x}"
        case Fraction():
            return _spelt(value.numerator) if value.denominator == 1 else f"r{value}"
        case numbers.Integral():
            return _spelt(int(value))
        case numbers.Real():
            return _spelt(Fraction(float(value))) if math.isfinite(value) else f"r{float(value)}"
        case bytes():
            return f"b{value.hex()}"
        case Enum():
            return f"e{value.name}"
        case type():
            return f"c{value.__name__}"
        case tuple():
            return f"({','.join(map(_spelt, value))})"
        case frozenset():
            return f"{{{','.join(sorted(map(_spelt, value)))}}}"
    if dataclasses.is_dataclass(value):
        fields = (
            getattr(value, field.name) for field in dataclasses.fields(value) if field.compare
        )
        return _spelt(tuple(fields))
    raise TypeError(f"a {type(value).__name__} has no digest")

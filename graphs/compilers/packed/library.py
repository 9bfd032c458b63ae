"""Python's built-ins, written in the Python that compiles. They are compiled, never run."""

# mypy: ignore-errors
# ruff: noqa: C416, SIM110


def whole(number):
    """Return an integer or a bool as it is. Anything else is refused."""


def shorten(items):
    """Drop a list's last item."""


def power(base, exponent):
    if exponent < 0:
        raise ValueError  # the answer is a float, or for NumPy an error
    total = 1
    while exponent:
        if exponent & 1:
            total *= base
        exponent >>= 1
        if exponent:
            base *= base
    return total


def divide(left, right):
    return left // right, left % right


def lesser(first, second):
    return second if second < first else first


def greater(first, second):
    return second if second > first else first


def best(choose, items):
    found, leader = False, None
    for item in items:
        found, leader = True, choose(leader, item) if found else item
    if not found:
        raise ValueError
    return leader


def total(items, start=0, /):
    for item in items:
        start = whole(start) + whole(item)  # Python adds up floats in a way of its own
    return start


def any_of(items, /):
    for item in items:
        if item:
            return True
    return False


def all_of(items, /):
    for item in items:
        if not item:
            return False
    return True


def numbered(iterable, start=0):
    return zip(range(start, 2**63 - 1), iterable)  # noqa: B905


def backwards(items, /):
    return (items[index] for index in range(len(items) - 1, -1, -1))


def range_length(numbers):
    return max(0, -((numbers.start - numbers.stop) // numbers.step))


def range_item(numbers, index):
    size = len(numbers)
    if not -size <= index < size:
        raise IndexError
    return numbers.start + index % size * numbers.step


def range_contains(numbers, number):
    steps, remainder = divmod(number - numbers.start, numbers.step)
    return remainder == 0 and 0 <= steps < len(numbers)


def contains(items, wanted):
    for item in items:
        if item == wanted:
            return True
    return False


def equal(first, second):
    if len(first) != len(second):
        return False
    for index in range(len(first)):
        if first[index] != second[index]:
            return False
    return True


def compare(test, first, second):
    for index in range(min(len(first), len(second))):
        if first[index] != second[index]:
            return test(first[index], second[index])
    return test(len(first), len(second))


def index_of(items, wanted, /):
    for index, item in enumerate(items):
        if item == wanted:
            return index
    raise ValueError


def count_of(items, wanted, /):
    count = 0
    for item in items:
        if item == wanted:
            count += 1
    return count


def as_list(items=(), /):
    return [item for item in items]


def extend(items, more, /):
    for item in more:
        items.append(item)


def extended(items, more):
    extend(items, more)
    return items


def concatenated(first, second):
    return extended(list(first), second)


def repeated(items, times):
    return [item for _ in range(times if items else 0) for item in items]


def sliced(items, start, stop):
    first = 0 if start is None else _clipped(items, start)
    end = len(items) if stop is None else _clipped(items, stop)
    return [items[index] for index in range(first, end)]


def _clipped(items, index):
    index = range(index).stop  # an int, whatever integer it was
    return max(0, index + len(items)) if index < 0 else min(index, len(items))


def pop(items, index=-1, /):
    item = items[index]
    for place in range(int(index) % len(items), len(items) - 1):
        items[place] = items[place + 1]
    shorten(items)
    return item


def remove(items, wanted, /):
    pop(items, index_of(items, wanted))


def insert(items, index, item, /):
    index = _clipped(items, index)
    items.append(item)
    for place in range(len(items) - 1, index, -1):
        items[place] = items[place - 1]
    items[index] = item


def turn_round(items, /):
    for place in range(len(items) // 2):
        items[place], items[~place] = items[~place], items[place]


def sort(items, /, *, reverse=False):
    for end in range(1, len(items)):
        item, place = items[end], end
        while place and (items[place - 1] < item if reverse else item < items[place - 1]):
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


def in_order(items, /, *, reverse=False):
    ordered = list(items)
    sort(ordered, reverse=reverse)
    return ordered

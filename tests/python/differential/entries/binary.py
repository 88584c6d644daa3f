"""Element-wise operators of two operands."""

import torch

from differential.entry import OUT, Entry


def with_tensor(name, reference, *numbers, **options):
    def samples(make):
        for shape in make.shapes:
            yield make(shape), make(shape), *map(make.number, numbers), OUT

    def bad(make):
        yield (make(2, 3), make(4), *numbers, make(2, 3)), "do not broadcast"

    return Entry(name, samples, reference, bad, broadcasts=(0, 1), **options)


def with_scalar(name, reference, *numbers, **options):
    def samples(make):
        for shape in make.shapes:
            yield make(shape), make.number(1.75), *map(make.number, numbers), OUT

    def bad(make):
        yield (make(2, 3), 2, *numbers, make(3, 2)), "out has shape [3, 2]"

    return Entry(name, samples, reference, bad, **options)


def both(name, reference, *numbers):
    return [with_tensor(name, reference, *numbers), with_scalar(f"{name}s", reference, *numbers)]


# With a power of two the product is exact, so fusing it with the sum changes nothing; with one below 1 it
# cannot overflow either.
ALPHA = 0.5

ENTRIES = [
    *both("Add", lambda x, y, alpha: torch.add(x, y, alpha=alpha), ALPHA),
    *both("Sub", lambda x, y, alpha: torch.sub(x, y, alpha=alpha), ALPHA),
    *both("Mul", torch.mul),
    *both("Div", torch.div),
    with_tensor("Maximum", torch.maximum),
    with_tensor("Minimum", torch.minimum),
]

"""The generic tests give these lists of one. test_foreach.py has longer ones."""

import torch

from ops.core.entry import OUT, Entry

ENTRIES = [
    Entry(
        "ForeachAddListV2",
        lambda make: ((make(shape), make(shape), make.number(0.5), OUT) for shape in make.shapes),
        lambda x, y, alpha: torch.add(x, y, alpha=alpha),
        lambda make: [
            (([make(3), make(2)], [make(3)], 1, [make(3), make(2)]), "x1 has length 2 and x2 has length 1"),
            (([make(3)], [make(3)], 1, []), "x1 has length 1 and out has length 0"),
            (([], [], 1, []), "x1 is an empty list"),
            (([make(3), make(2)], [make(3), make(2)], 1, [make(3), make(4)]), "out[1] has shape [4]"),
        ],
    ),
    Entry(
        "ForeachDivScalarList",
        lambda make: ((make(shape), -2.5, OUT) for shape in make.shapes),
        torch.div,
        lambda make: [(([make(3)], [1, 2], [make(3)]), "x has length 1 and scalars has length 2")],
    ),
    Entry(
        "ForeachZero",
        lambda make: ((make(shape), OUT) for shape in make.shapes),
        torch.zeros_like,
        lambda make: [(([],), "x is an empty list")],
        in_place_name="ForeachZeroInplace",
        fills=True,
    ),
]

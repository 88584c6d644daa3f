"""self[indices], read and written."""

import math

import torch

from ops.core.entry import OUT, Entry

# A shape of self, and for each of its first axes the shape of an index, or None for a colon.
CASES = [
    ((9,), [(5,)]),
    ((9, 70), [(2, 3)]),
    ((5, 9), [None, (4,)]),
    ((4, 5, 6), [(3, 1), (2,)]),
    ((4, 5, 6), [(3,), None, (2, 1)]),
    ((3, 4, 5, 2), [None, (2, 3), (3,)]),
    ((3, 4, 5, 2), [None, (3,), None, (1,)]),
    ((4, 5, 3), [None, ()]),
    ((4, 5), [(), ()]),
    ((4, 5), [(3,), None]),
    ((300, 40), [(3,)]),
]
EMPTY_CASES = [((4, 0), [(3,)]), ((4, 5), [(2, 0)]), ((0, 5), [None, (3,)])]


def colon(x):
    return x.new_empty(0)


def subscript(indices):
    return tuple(slice(None) if index.shape == (0,) else index for index in indices)


def subscripted(make, is_distinct=False):
    """Negative indices count from the end. Distinct ones never pick an element twice."""
    for number, (shape, index_shapes) in enumerate(EMPTY_CASES if make.is_empty else CASES):
        x, indices = make(shape), []
        for extent, each in zip(shape, index_shapes, strict=False):
            if each is None:
                indices.append(colon(x))
                continue
            count = torch.Size(each).numel()
            values = (
                torch.randperm(max(extent, count))[:count] if is_distinct else torch.randint(extent, [count])
            )
            values = values % extent - extent * torch.randint(2, [count])
            indices.append(values.view(each).to((torch.int64, torch.int32)[number % 2]))
        yield x, indices


def places(x, indices):
    return torch.arange(x.numel()).view(x.shape)[subscript(indices)]


def put_samples(make):
    for x, indices in subscripted(make, is_distinct=True):
        picked = places(x, indices)
        if picked.unique().numel() == picked.numel():
            yield x, indices, make(picked.shape), False, False, OUT
        yield x, indices, make(()), False, True, OUT
    for x, indices in subscripted(make) if not make.dtype.is_complex else ():
        yield x, indices, make(places(x, indices).shape), True, False, OUT


def put(x, indices, values, accumulate, _):
    picked = places(x, indices)
    flat = x.flatten().index_put((picked.flatten(),), values.expand(picked.shape).flatten(), accumulate)
    return flat.view(x.shape)


def bad_indices(make, call):
    def index(*values):
        return torch.tensor(values)

    return [
        (call([index(0, 4)]), "index 4 is out of the range [-4, 4)"),
        (call([index(0, 1), index(-(2**63), 0)]), "is out of the range [-3, 3)"),
        (call([index(0, 1), index(0, 1, 2)]), "do not broadcast"),
        (call([index(0)] * 3), "has only 2 axes"),
        (call([make(2)]), "indices[0] has dtype float32"),
        (call([index(True, False)]), "indices[0] has dtype bool"),
        (call([make(0)]), "no index tensor"),
    ]


def nd_samples(make):
    for depth, lead in [(1, [3]), (2, [2, 2]), (3, [])]:
        lead = [0] if make.is_empty else lead
        shape = (5, 4, 3)
        flat = torch.randperm(math.prod(shape[:depth]))[: math.prod(lead)].view(lead)
        yield (
            make(shape),
            torch.stack(torch.unravel_index(flat, shape[:depth]), -1),
            make([*lead, *shape[depth:]]),
            OUT,
        )


def window_samples(make):
    length = 0 if make.is_empty else 2
    yield make(3, 2, 6, 5), torch.tensor([4, 0, 1]), make(3, 2, length, 5), -2, OUT
    yield make(3, 7), torch.tensor([[2, 5], [0, 1], [2, 4]], dtype=torch.int32), make(3, length), 1, OUT


def update_windows(x, starts, updates, axis):
    for number, start in enumerate(starts.tolist()):
        entry, position = start if starts.dim() == 2 else (number, start)
        x[entry : entry + 1].narrow(axis, position, updates.shape[axis]).copy_(updates[number : number + 1])
    return x


ENTRIES = [
    Entry(
        "Index",
        lambda make: ((x, indices, OUT) for x, indices in subscripted(make)),
        lambda x, indices: x[subscript(indices)],
        lambda make: bad_indices(
            make, lambda indices: (make(4, 3), indices, make(2, 3) if len(indices) == 1 else make(2))
        ),
    ),
    Entry(
        "IndexPut",
        put_samples,
        put,
        lambda make: [
            *bad_indices(make, lambda indices: (make(4, 3), indices, make(1), False, False)),
            ((make(4, 3), [torch.tensor([0, 1])], make(3, 3), False, False), "does not broadcast"),
            ((make(4), [torch.tensor([0])], make(1, dtype=torch.float64), False, False), "values has dtype"),
        ],
        in_place_name="IndexPutImpl",
        no_huge_values="whether a sum of huge terms overflows depends on their order",
    ),
    Entry(
        "ScatterNd",
        nd_samples,
        lambda x, positions, updates: x.index_put(positions.unbind(-1), updates),
        lambda make: [
            ((make(4, 3), torch.tensor([[0], [4]]), make(2, 3)), "index 4 is out of the range"),
            ((make(4), torch.tensor([[0, 0]]), make(1)), "from 1 to the rank"),
            ((make(4, 3), torch.tensor([[0]]), make(3)), "call for shape [1, 3]"),
        ],
        in_place_name="ScatterNdUpdate",
    ),
    Entry(
        "ScatterUpdate",
        window_samples,
        update_windows,
        lambda make: [
            ((make(2, 4), torch.tensor([0, 3]), make(2, 2), 1), "index 3 is out of the range [0, 3)"),
            ((make(2, 4), torch.tensor([[2, 0]]), make(1, 2), 1), "index 2 is out of the range [0, 2)"),
            ((make(2, 4), torch.tensor([[0, 0, 0]]), make(1, 2), 1), "2 columns"),
            ((make(2, 4), torch.tensor([0, 0]), make(2, 4), 0), "must not be the first"),
            ((make(2, 4), torch.tensor([0, 0]), make(2, 5), 1), "does not fit"),
            ((make(2, 4), torch.tensor([0, 0, 0]), make(3, 1), 1), "does not fit"),
        ],
    ),
]

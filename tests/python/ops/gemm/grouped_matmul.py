"""Grouped matrix products, and the split of a joint projection into heads."""

import itertools

import torch

from ops.core.entry import OUT, Entry
from ops.gemm.matmul import SUMS_OVERFLOW, unit

ENDS, SIZES, INDEXED_SIZES = range(3)
NO_AXIS, ROWS, DEPTH = -1, 0, 2


def call(x, weight, bias, groups, split_item, group_type, list_type, y, *tuning, activation=0, scale=None):
    """The arguments of GroupedMatmulV4, or with `tuning` those of V5."""
    modes = split_item, group_type, list_type, activation, *tuning
    return x, weight, bias, scale, *[None] * 4, groups, *[None] * 3, *modes, y, None, None


def listed_samples(make, *tuning):
    sizes, k, n = ([0, 0, 0], 3, 2) if make.is_empty else ([3, 0, 14], 9, 20)
    counts, m = torch.tensor(sizes), sum(sizes)
    xs, weights = [unit(make, size, k) for size in sizes], [unit(make, k, n) for _ in sizes]
    biases = [unit(make, n) for _ in sizes]
    x, stacked = [torch.cat(xs)], [torch.stack(weights)]
    indexed = torch.tensor([[2, sizes[0]], [0, sizes[2]]])
    depths = [unit(make, n, m)], [unit(make, m, k)]
    for arguments in [
        (x, stacked, [torch.stack(biases)], counts.cumsum(0), 3, ROWS, ENDS, [OUT]),
        ([unit(make, m + 2, k)], weights, None, counts.int(), 2, ROWS, SIZES, [OUT]),
        (x, weights, biases, indexed, 3, ROWS, INDEXED_SIZES, [OUT]),
        (xs, weights, None, counts, 2, ROWS, SIZES, [OUT]),
        (x, stacked, None, counts.cumsum(0), 1, ROWS, ENDS, [OUT] * 3),
        (
            [unit(make, 2, 3, k), xs[0]],
            [weights[0], unit(make, k, 1)],
            None,
            None,
            0,
            NO_AXIS,
            ENDS,
            [OUT] * 2,
        ),
        (*depths, None, counts, 3, DEPTH, SIZES, [OUT]),
        (depths[0], [unit(make, size, 2) for size in sizes], None, counts, 0, DEPTH, SIZES, [OUT] * 3),
    ]:
        yield call(*arguments, *tuning)


def grouped_product(x, weight, bias, groups, split_item, group_type, list_type):
    sizes = groups
    if groups is not None and list_type != SIZES:
        sizes = groups[:, 1] if list_type == INDEXED_SIZES else groups.diff(prepend=groups.new_zeros(1))
    if group_type == DEPTH:
        pairs = zip(x[0].split(sizes.tolist(), 1), torch.cat(weight).split(sizes.tolist()), strict=True)
        products = [a @ b for a, b in pairs]
        return products if split_item < 2 else torch.stack(products)
    weight = weight[0] if weight[0].dim() == 3 else weight
    bias = bias[0] if bias and bias[0].dim() == 2 else bias
    *parts, rest = x[0].tensor_split(sizes.cumsum(0)) if len(x) == 1 else (*x, x[0][:0])
    indices = groups[:, 0] if list_type == INDEXED_SIZES else range(len(parts))
    products = [
        part @ weight[index] + (0 if bias is None else bias[index])
        for part, index in zip(parts, indices, strict=True)
    ]
    return (
        products if split_item < 2 else torch.cat([*products, rest.new_zeros(len(rest), weight[0].shape[1])])
    )


def listed_product(x, weight, bias, *others):
    return grouped_product(x, weight, bias, others[5], *others[9:12])


def bad_listed(make, *tuning):
    def rows(groups, list_type=ENDS, x=None, split_item=3, group_type=ROWS, **named):
        x = x or [make(5, 3)]
        arguments = (
            x,
            [make(2, 3, 4)],
            None,
            torch.tensor(groups),
            split_item,
            group_type,
            list_type,
            [make(5, 4)],
        )
        return call(*arguments, *tuning, **named)

    depths = [make(4, 5)], [make(5, 3)], None, torch.tensor([2, 4]), 3, DEPTH, SIZES, [make(2, 4, 3)]
    return [
        (rows([2, 6]), "groupList[1] is 6"),
        (rows([3, 2]), "its end must be from 3 to 5"),
        (rows([-1, 2], SIZES), "groupList[0] is -1"),
        (rows([2, 2**63 - 1], SIZES), "its size must be from 0 to 3"),
        (rows([[2, 1]], INDEXED_SIZES), "names group 2"),
        (rows([1, 2, 5]), "weight is for 2 groups, but there are 3"),
        (rows([2, 5], x=[make(3, 3), make(2, 3)]), "the shapes give group 0 the size 3"),
        (rows([2, 5], x=[make(5, 2)]), "weight[0] has shape [2, 3, 4]"),
        (rows([2, 5], 3), "groupListType is 3"),
        (rows([2, 5], split_item=4), "splitItem is 4"),
        (rows([2, 5], group_type=1), "groupType is 1"),
        (rows([2, 5], activation=1), "actType is 1"),
        (rows([2, 5], scale=[make(4)]), "scale is given"),
        (call(*depths, *tuning), "groupList[1] is 4"),
    ]


def host_samples(make):
    sizes = [0, 0] if make.is_empty else [3, 7]
    xs, weights = [unit(make, size, 5) for size in sizes], [unit(make, 5, 4) for _ in sizes]
    biases, ends = [unit(make, 4) for _ in sizes], list(itertools.accumulate(sizes))
    for x, groups, split_item in [
        ([torch.cat(xs)], ends, 3),
        ([torch.cat(xs)], ends, 1),
        (xs, None, 0),
        (xs, ends, 2),
    ]:
        yield x, weights, biases, None, None, None, None, groups, split_item, [OUT] * (2 - split_item // 2)


def host_product(x, weight, bias, *others):
    *_, ends, split_item = others
    return grouped_product(x, weight, bias, ends and torch.tensor(ends), split_item, ROWS, ENDS)


def bad_host(make):
    return [
        (([make(5, 3)], [make(3, 4), make(3, 4)], *[None] * 5, ends, 3, [make(5, 4)]), cause)
        for ends, cause in [([3, 2], "groupList[1] is 2"), ([2, 6], "the groups have 6 positions")]
    ]


def heads_samples(make):
    for batch, tokens, heads, size in (
        [(0, 2, 2, 3), (2, 2, 2, 0)] if make.is_empty else [(2, 5, 3, 7), (1, 1, 1, 1)]
    ):
        yield make(batch, tokens, 3 * heads * size), make(3 * heads * size), heads, OUT, OUT, OUT


def split_heads(qkv, bias, heads):
    q, k, v = (qkv + bias).unflatten(2, (3, heads, len(bias) // 3 // heads)).permute(2, 0, 3, 1, 4)
    return q / q.shape[-1] ** 0.5, k, v


ENTRIES = [
    Entry("GroupedMatmul", host_samples, host_product, bad_host, no_huge_values=SUMS_OVERFLOW),
    Entry("GroupedMatmulV4", listed_samples, listed_product, bad_listed, no_huge_values=SUMS_OVERFLOW),
    Entry(
        "GroupedMatmulV5",
        lambda make: itertools.islice(listed_samples(make, [64]), 1),
        listed_product,
        lambda make: bad_listed(make, None),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "TransformBiasRescaleQkv",
        heads_samples,
        split_heads,
        lambda make: [
            ((make(1, 2, 12), make(12), heads, *(make(1, 2, 2, 2) for _ in range(3))), f"numHeads is {heads}")
            for heads in (0, 3)
        ],
    ),
]

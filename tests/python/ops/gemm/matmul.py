"""Matrix products. Operands lie in [-1, 1], so that PyTorch's absolute tolerance covers a sum's rounding."""

import torch

from ops.core.entry import OUT, Entry

KEEP_DTYPE = 0
USE_FP32_ADD = 4
SUMS_OVERFLOW = "whether a sum of huge terms overflows depends on their order"


def sizes(make):
    """Batches, rows, columns and depth."""
    if make.is_empty:
        return [(0, 2, 3, 4), (2, 0, 3, 4), (2, 3, 0, 4), (2, 3, 4, 0)]
    return [(2, 3, 4, 5), (1, 1, 1, 1), (3, 8, 8, 8), (2, 1, 70, 33), (1, 67, 35, 50)]


def unit(make, *shape):
    return make(*shape, low=-1, high=1)


def baddbmm_samples(make):
    for b, m, n, k in sizes(make):
        for beta in (0.75, 0):
            yield unit(make, b, m, n), unit(make, b, m, k), unit(make, b, k, n), beta, -1.5, OUT, KEEP_DTYPE


def batch_samples(make):
    for b, m, n, k in sizes(make):
        yield unit(make, b, m, k), unit(make, b, k, n), OUT, KEEP_DTYPE
        yield unit(make, b, m, k), unit(make, 1, k, n), OUT, USE_FP32_ADD


def matmul_samples(make):
    for b, m, n, k in sizes(make):
        for left, right in [
            ((b, m, k), (k, n)),
            ((m, k), (b, k, n)),
            ((k,), (b, k, n)),
            ((b, m, k), (k,)),
            ((k,), (k,)),
            ((2, 1, b, m, k), (3, 1, k, n)),
        ]:
            yield unit(make, *left), unit(make, *right), OUT, KEEP_DTYPE
    yield unit(make, 2, 3, 1, 2, 5, 2, 3, 4), unit(make, 2, 1, 3, 2, 1, 2, 4, 4), OUT, KEEP_DTYPE


def scaled_samples(shapes, *last, alpha_first=False):
    """`shapes` takes the four sizes, and gives those of self and of the two factors."""

    def samples(make):
        for each in sizes(make):
            alpha = make.number(-1.5 if make.is_float else 1)
            for beta in (make.number(0.75), False if make.dtype == torch.bool else 0):
                scalars = (alpha, beta) if alpha_first else (beta, alpha)
                yield *(unit(make, *shape) for shape in shapes(*each)), *scalars, OUT, *last

    return samples


def quantized_samples(make):
    """The scales are powers of two, which keeps the terms small and exact."""
    cases = [
        (3, 5, 7, 0),
        (1, 70, 96, 32),
        (4, 33, 160, 64),
        (2, 9, 64, 0),
        (13, 131, 300, 32),
        (5, 3, 10, 4),
    ]
    for m, n, k, group in [(0, 2, 3, 0), (2, 0, 3, 0), (2, 3, 0, 0)] if make.is_empty else cases:
        groups = (-(-k // group), n) if group else (n,)
        x = unit(make, m, k)
        scale = (2.0 ** torch.randint(-10, -7, groups)).to(make.dtype)
        offset = torch.randint(-4, 4, groups).to(make.dtype)
        weight = torch.randint(-128, 128, (n, k), dtype=torch.int8).T
        yield x, weight, scale, None, None, None, None, group, OUT
        yield x, weight, scale, None, None, None, unit(make, n).float(), group, OUT
        yield x, weight.contiguous(), scale, offset, None, None, unit(make, 1, n), group, OUT
        yield x, weight, torch.tensor([2.0**-8], dtype=make.dtype), None, None, None, None, 0, OUT


def quantized_product(x, weight, scale, offset, _scale, _offset, bias, group):
    def per_row(values):
        return values.repeat_interleave(group, 0)[: len(weight)] if group else values

    product = x @ ((weight.float() + (0 if offset is None else per_row(offset))) * per_row(scale))
    return product if bias is None else product + bias


def bad_quantized(make):
    def call(weight=None, scale=(4,), quant_scale=None, group=0):
        weight = make(6, 4, dtype=torch.int8) if weight is None else weight
        return make(2, 6), weight, make(*scale), None, quant_scale, None, None, group, make(2, 4)

    return [
        (call(weight=make(5, 4, dtype=torch.int8)), "inner sizes are 6 and 5"),
        (call(weight=make(6, 4)), "int4"),
        (call(scale=(2, 4), group=2), "need shape [3, 4]"),
        (call(group=-1), "antiquantGroupSize is -1"),
        (call(quant_scale=make(4)), "quantScale is given"),
    ]


ENTRIES = [
    Entry(
        "Baddbmm",
        baddbmm_samples,
        lambda x, a, b, beta, alpha, _: torch.baddbmm(x, a, b, beta=beta, alpha=alpha),
        lambda make: [
            ((make(2, 3, 4), make(2, 3, 5), make(1, 5, 4), 1, 1, make(2, 3, 4), 0), "different batch sizes"),
            ((make(2, 3, 4), make(1, 3, 5), make(1, 5, 4), 1, 1, make(1, 3, 4), 0), "does not broadcast"),
            ((make(1, 3, 4), make(1, 3, 5), make(1, 5, 4), 1, 1, make(1, 3, 4), 5), "cubeMathType is 5"),
        ],
        broadcasts=(0,),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "BatchMatMul",
        batch_samples,
        lambda a, b, _: a @ b,
        lambda make: [((make(2, 3, 5), make(3, 5, 4), make(3, 3, 4), 0), "different batch sizes")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Mm",
        lambda make: ((unit(make, m, k), unit(make, k, n), OUT, KEEP_DTYPE) for _, m, n, k in sizes(make)),
        lambda a, b, _: a @ b,
        lambda make: [((make(3, 5), make(4, 4), make(3, 4), 0), "inner sizes are 5 and 4")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Matmul",
        matmul_samples,
        lambda a, b, _: a @ b,
        lambda make: [
            ((make(2, 3, 5), make(3, 5, 4), make(3, 3, 4), 0), "different batch sizes"),
            ((make(3, 5), make(4), make(3), 0), "inner sizes are 5 and 4"),
            ((make(()), make(4), make(4), 0), "self has rank 0"),
            ((make(3, 5), make(5), make(3, 1), 0), "the product has shape [3]"),
        ],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Mv",
        lambda make: ((unit(make, m, k), unit(make, k), OUT, KEEP_DTYPE) for _, m, _, k in sizes(make)),
        lambda a, b, _: torch.mv(a, b),
        lambda make: [((make(3, 5), make(5, 1), make(3), 0), "must have rank 1")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Dot",
        lambda make: ((unit(make, k), unit(make, k), OUT) for *_, k in sizes(make)),
        torch.dot,
        lambda make: [((make(3), make(4), make(())), "inner sizes are 3 and 4")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Addmm",
        scaled_samples(lambda _, m, n, k: [(m, n), (m, k), (k, n)], KEEP_DTYPE),
        lambda x, a, b, beta, alpha, _: torch.addmm(x, a, b, beta=beta, alpha=alpha),
        lambda make: [((make(2, 4), make(3, 5), make(5, 4), 1, 1, make(3, 4), 0), "does not broadcast")],
        broadcasts=(0,),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Addbmm",
        scaled_samples(lambda b, m, n, k: [(m, n), (b, m, k), (b, k, n)], KEEP_DTYPE),
        lambda x, a, b, beta, alpha, _: alpha * (a @ b).sum(0) + (beta * x if beta else 0),
        lambda make: [
            ((make(3, 4), make(2, 3, 5), make(1, 5, 4), 1, 1, make(3, 4), 0), "different batch sizes")
        ],
        broadcasts=(0,),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Addmv",
        scaled_samples(lambda _b, m, _n, k: [(m,), (m, k), (k,)], KEEP_DTYPE, alpha_first=True),
        lambda x, a, b, alpha, beta, _: alpha * (a @ b) + (beta * x if beta else 0),
        lambda make: [((make(3), make(3, 5), make(4), 1, 1, make(3), 0), "inner sizes are 5 and 4")],
        broadcasts=(0,),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Addr",
        scaled_samples(lambda _b, m, n, _k: [(m, n), (m,), (n,)]),
        lambda x, u, v, beta, alpha: torch.addr(x, u, v, beta=beta, alpha=alpha),
        lambda make: [((make(3, 4), make(3, 1), make(4), 1, 1, make(3, 4)), "must have rank 1")],
        broadcasts=(0,),
        no_huge_values="whether a product of three factors overflows depends on their order",
    ),
    Entry(
        "WeightQuantBatchMatmulV2",
        quantized_samples,
        quantized_product,
        bad_quantized,
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "PreparedWeight",
        lambda make: [(make(0 if make.is_empty else 3, 5), OUT)],
        lambda weight: weight,
        lambda make: [((make(3),), "rank 2 or more")],
        in_place_name="TransMatmulWeight",
    ),
]

"""The generic tests give these lists of one. test_foreach.py has longer ones.

Most entries are made from that of the operator on tensors, which has the larger samples.
"""

import dataclasses

import torch

from ops.core.entry import OUT, Entry, Make
from ops.core.runner import with_outputs
from ops.elementwise import binary, ternary, unary

PLAIN = {entry.name: entry for module in (unary, binary, ternary) for entry in module.ENTRIES}


def on_last_shape(samples):
    def fewer(make):
        make.shapes = make.shapes[-1:]
        return samples(make)

    return fewer


def with_empty_lists(samples):
    def bad(make):
        (sample, *_) = samples(Make(make.dtype, [(3,)]))
        sample = with_outputs(sample, [make(3)])
        yield [[] if getattr(each, "shape", ()) == (3,) else each for each in sample], "is an empty list"
        yield [*sample[:-1], [make(3), make(3)]], "out has length 2"
        yield [*sample[:-1], make(4)], "[0] "

    return bad


def entry(name, samples, reference, **options):
    return Entry(f"Foreach{name}", on_last_shape(samples), reference, with_empty_lists(samples), **options)


def lifted(name, plain):
    model = PLAIN[plain]
    return entry(name, model.samples, model.reference, no_huge_values=model.no_huge_values)


def in_tensor(made):
    """The same, but the last scalar is in a tensor of one element, and of the same dtype as the others."""

    def samples(make):
        for *tensors, number, out in made.samples(make):
            yield *tensors, torch.tensor([number]).to(make.dtype), out

    return dataclasses.replace(
        made,
        name=made.name.removesuffix("V2"),
        samples=samples,
        reference=lambda *arguments: made.reference(*arguments[:-1], arguments[-1].item()),
        bad=lambda make: [
            ((*sample[:-2], make(2), make(3)), "scalar" if "Scalar" in made.name else "must have one element")
            for sample in samples(Make(make.dtype, [(3,)]))
        ],
    )


def with_scalar(name, reference):
    def samples(make):
        return ((make(shape), make.number(1.75), OUT) for shape in make.shapes)

    number = entry(f"{name}ScalarV2", samples, reference)
    listed = dataclasses.replace(
        number,
        name=f"Foreach{name}ScalarList",
        bad=lambda make: [(([make(3)], [1, 2], [make(3)]), "x has length 1 and scalars has length 2")],
    )
    return [number, in_tensor(number), listed]


def round_off(x, mode):
    return {1: torch.round, 2: torch.floor, 3: torch.ceil, 5: torch.trunc, 7: torch.frac}[mode](x)


UNARY = (
    "Abs Neg Sign Reciprocal Sqrt Exp Expm1 Log Log2 Log10 Log1p Erf Erfc "
    "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Sigmoid"
)
ROUND_OFF = Entry(
    "ForeachRoundOffNumberV2",
    lambda make: ((make(make.shapes[-1]), mode, OUT) for mode in (1, 2, 3, 5, 7)),
    round_off,
    lambda make: [((make(2), 4, make(2)), "roundMode is 4")],
)
SUMS = [lifted(f"{name}ListV2", name) for name in ("Add", "Sub")]
PRODUCTS = [lifted(f"{name}ScalarV2", name) for name in ("Addcmul", "Addcdiv")]

ENTRIES = [
    *(lifted(name, name) for name in UNARY.split()),
    *(lifted(f"{name}List", name) for name in ("Mul", "Div", "Maximum", "Minimum", "Lerp")),
    lifted("PowList", "PowTensorTensor"),
    lifted("PowScalarAndTensor", "PowScalarTensor"),
    lifted("LerpScalar", "Lerps"),
    *with_scalar("Pow", binary.power),
    *(
        each
        for name in ("Add", "Sub", "Mul", "Div")
        for each in with_scalar(name, getattr(torch, name.lower()))
    ),
    *with_scalar("Maximum", lambda x, limit: torch.maximum(x, torch.full_like(x, limit))),
    *with_scalar("Minimum", lambda x, limit: torch.minimum(x, torch.full_like(x, limit))),
    *(each for made in (*SUMS, *PRODUCTS, ROUND_OFF) for each in (made, in_tensor(made))),
    *(dataclasses.replace(in_tensor(made), name=made.name.replace("V2", "List")) for made in PRODUCTS),
    entry("Copy", lambda make: ((make(shape), OUT) for shape in make.shapes), torch.clone),
    Entry(
        "ForeachNorm",
        lambda make: ((make(make.shapes[-1]), p, OUT) for p in (1, 2.0)),
        lambda x, p: torch.linalg.vector_norm(x.double(), p).to(x.dtype),
        lambda make: [((make(3), torch.nan, make(())), "p is NaN")],
        no_huge_values="the reference's squares overflow in float64",
    ),
    Entry(
        "ForeachZero",
        lambda make: ((make(shape), OUT) for shape in make.shapes[-1:]),
        torch.zeros_like,
        lambda make: [(([],), "x is an empty list")],
        in_place_name="ForeachZeroInplace",
        fills=True,
    ),
]

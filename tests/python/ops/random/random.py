"""Random operators, against the generator as its paper states it."""

import dataclasses
import math

import numpy as np
import torch

from ops.core.entry import OUT, Entry, Out
from ops.core.runner import prototype, widened


def philox(counter, key):
    """Philox4x32-10. Each of the four words of the counter may be an array."""
    low = np.uint64(2**32 - 1)
    x0, x1, x2, x3 = (np.asarray(word, np.uint64) for word in counter)
    k0, k1 = key
    for _ in range(10):
        a, b = x0 * np.uint64(0xD2511F53), x2 * np.uint64(0xCD9E8D57)
        x0, x1, x2, x3 = (b >> 32) ^ x1 ^ np.uint64(k0), b & low, (a >> 32) ^ x3 ^ np.uint64(k1), a & low
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return np.stack(np.broadcast_arrays(x0, x1, x2, x3), -1)


def words(count, seed, offset):
    def halves(number):
        return number % 2**32, (number >> 32) % 2**32

    return philox((np.arange(count // 4 + 1), 0, *halves(offset)), halves(seed)).ravel()[:count]


def long_words(count, seed, offset):
    both = words(2 * count, seed, offset)
    return both[0::2] | both[1::2] << 32


def unit_interval(like, seed, offset):
    if like.dtype == torch.float64:
        units = (long_words(like.numel(), seed, offset) >> 11) * 2.0**-53
    else:
        units = (words(like.numel(), seed, offset) >> 8) * 2.0**-24
    return torch.from_numpy(units).to(like.dtype).reshape(like.shape)


def normal(x, mean, deviation, seed, offset):
    if not x.is_floating_point():
        numbers = normal(x.float(), mean, deviation, seed, offset)
        return (numbers if x.dtype == torch.bool else numbers.long().clamp(min=torch.iinfo(x.dtype).min)).to(
            x.dtype
        )
    half_step = 2.0**-53 if x.dtype == torch.float64 else 2.0**-24
    centred = 2 * unit_interval(x, seed, offset).double() - 1 + half_step
    return (mean + deviation * 2**0.5 * centred.erfinv()).to(x.dtype)


def normal_of(mean_kind, deviation_kind):
    """Each kind is Float or Tensor."""

    def parameters(make, shape):
        return make(shape) if mean_kind == "Tensor" else 1.5, make(
            shape, low=0
        ) if deviation_kind == "Tensor" else 2

    def reference(mean, deviation, seed, offset):
        return mean + deviation * normal(torch.as_tensor(mean + deviation), 0, 1, seed, offset)

    return Entry(
        f"Normal{mean_kind}{deviation_kind}",
        lambda make: ((*parameters(make, shape), 7, 12, OUT) for shape in make.shapes),
        reference,
        lambda make: [((*parameters(make, [3]), 0, 0, make(2, 3)), "out has shape [2, 3]")],
        broadcasts=(0, 1) if mean_kind == deviation_kind else (),
        no_huge_values="a fused product does not overflow where the sum does not",
    )


def integers(x, low, high, seed, offset):
    values = [low + (int(word) * (high - low) >> 64) for word in long_words(x.numel(), seed, offset)]
    return torch.tensor(values, dtype=torch.int64).view(x.shape).to(x.dtype)


def integer_ranges(dtype):
    widest = [(-(2**63), 2**63 - 1)] if dtype == torch.int64 else []
    return [(0, 2)] if dtype == torch.bool else [(3, 100), (5, 6), *widest]


def any_integer_samples(make):
    """The tensor holds the largest result, since the reference does not see a half type."""
    dtype = make.dtype
    highest = (
        2 / torch.finfo(dtype).eps if make.is_float else 1 if dtype == torch.bool else torch.iinfo(dtype).max
    )
    return ((torch.full(shape, highest, dtype=dtype), 3, 12, OUT) for shape in make.shapes[:4])


def dropout(x, _, p, seed, offset):
    mask = keep_bits(x.shape, p, seed, offset, None)
    return x * (unpacked(mask, x.shape).to(x.dtype) * (1 / (1 - p))), mask


def bernoulli(x, p, seed, offset):
    return (unit_interval(x if x.dtype == torch.float64 else x.float(), seed, offset) < p).to(x.dtype)


def permutation(count, seed, offset):
    values = []
    for at, word in enumerate(long_words(count, seed, offset)):
        values.append(at)
        other = int(word) * (at + 1) >> 64
        values[at], values[other] = values[other], at
    return torch.tensor(values, dtype=torch.int64)


def multinomial_samples(make):
    for shape in [(0, 5)] if make.is_empty else [(5,), (3, 200), (7, 64)]:
        weights = make(shape, low=0.5) * (torch.arange(shape[-1]) % 3 != 1)
        for count, replaces in [(1, False), (50, True), (3, False), (shape[-1], False)]:
            yield weights, count, replaces, 9, 12, OUT


def multinomial(weights, count, replaces, seed, offset):
    weights = weights.double()
    if not replaces and count > 1:
        keys = -(1 - unit_interval(weights, seed, offset)).log() / weights
        return keys.sort(stable=True).indices[..., :count]
    ends = weights.cumsum(-1)
    targets = unit_interval(weights.new_empty(*weights.shape[:-1], count), seed, offset) * ends[..., -1:]
    return torch.searchsorted(ends, targets, right=True)


def keep_bits(shape, p, seed, offset, _):
    keeps = unit_interval(torch.empty(-(-math.prod(shape) // 128) * 128), seed, offset) < 1 - p
    return torch.from_numpy(np.packbits(keeps.numpy(), bitorder="little"))


def unpacked(mask, shape):
    bits = np.unpackbits(mask.contiguous().numpy(), count=math.prod(shape), bitorder="little")
    return torch.from_numpy(bits).view(shape)


def mask_for(shape):
    return torch.randint(256, [-(-math.prod(shape) // 128) * 16], dtype=torch.uint8)


def and_from_tensors(entry):
    """The entry, and that of the form which reads the seed, and a part of the offset, from tensors."""
    names = [each.name for each in prototype(entry).parameters]
    at = names.index("seed")

    def changed(call):
        return *call[:at], torch.tensor([call[at]]), torch.tensor([call[at + 1] - 5]), 5, *call[at + 2 :]

    def bad(make):
        calls = [(changed(call), cause) for call, cause in entry.bad(make)]
        wrong_seed = [*calls[0][0][:at], torch.zeros(2, dtype=torch.int64), *calls[0][0][at + 1 :]]
        return [*calls, (wrong_seed, "seedTensor has shape [2]")]

    return entry, dataclasses.replace(
        entry,
        name=f"{entry.name}Tensor",
        samples=lambda make: map(changed, entry.samples(make)),
        reference=lambda *call: entry.reference(
            *call[:at], call[at].item(), call[at + 1].item() + call[at + 2], *call[at + 3 :]
        ),
        bad=bad,
    )


DISTRIBUTIONS = [
    Entry(
        "Uniform",
        lambda make: (
            (make(shape), *rest, OUT)
            for shape in make.shapes
            for rest in [(0, 1, 7, 0), (-3, 0.5, -(2**62) - 5, 2**40 + 12), (2, 2, 0, 12)]
        ),
        lambda x, low, high, seed, offset: low + unit_interval(x, seed, offset) * (high - low),
        lambda make: [
            ((make(3), 1, 0.5, 0, 0), "from is 1 and to is 0.5, so the range is empty"),
            ((make(3), math.nan, 1, 0, 0), "the range is empty"),
            ((make(3), 0, math.inf, 0, 0), "must be finite"),
            ((make(3), -3e38, 3e38, 0, 0), "must be finite in float32"),
            ((make(3, dtype=torch.float16), 0, 1e5, 0, 0), "must be finite in float16"),
        ],
    ),
    Entry(
        "Normal",
        lambda make: (
            (make(shape), *rest, OUT)
            for shape in make.shapes
            for rest in [(0, 1, 7, 0), (-3, 0.5, -1, 24), (2, 0, 0, 0)]
        ),
        normal,
        lambda make: [
            ((make(3), 0, -1, 0, 0), "std is -1"),
            ((make(3), math.inf, 1, 0, 0), "must be finite"),
        ],
    ),
    Entry(
        "Random",
        lambda make: (
            (make(shape), *ends, 3, 12, OUT)
            for shape in make.shapes[:4]
            for ends in integer_ranges(make.dtype)
        ),
        integers,
        lambda make: [
            ((make(3), 2, 2, 0, 0), "the range is empty"),
            ((make(3, dtype=torch.int8), 0, 129, 0, 0), "cannot hold 128"),
            ((make(3, dtype=torch.bool), 0, 3, 0, 0), "cannot hold 2"),
            ((make(3, dtype=torch.float16), 0, 10**5, 0, 0), "cannot hold 99999"),
            ((make(3, dtype=torch.bfloat16), 257, 258, 0, 0), "has no value in that range"),
        ],
    ),
    Entry(
        "RandomWithoutFromTo",
        any_integer_samples,
        lambda x, *rest: integers(x, 0, int(max(x.flatten().tolist(), default=0)) + 1, *rest),
        lambda make: [((make(1).expand(3), 0, 0), "stride 0")],
    ),
    Entry(
        "Multinomial",
        multinomial_samples,
        multinomial,
        lambda make: [
            ((torch.tensor(weights), count, replaces, 0, 0, torch.zeros(count, dtype=torch.int64)), cause)
            for weights, count, replaces, cause in [
                ([1.0, 2], 0, True, "numsamples is 0"),
                ([1.0, 2], 3, False, "has only 2 categories"),
                ([], 1, True, "has only 0 categories"),
                ([1.0, -1e-9], 1, True, "it has a negative weight"),
                ([0.0, 0], 2, False, "all its weights are 0"),
                ([1, math.nan], 1, False, "an infinity or a NaN"),
                ([1, math.inf], 2, True, "an infinity or a NaN"),
            ]
        ],
        no_special_values="they are no weights",
    ),
    Entry(
        "DropoutGenMaskV2",
        lambda make: (
            (list(shape), p, 7, 24, torch.float16, OUT) for shape in make.shapes for p in (0.3, 0, 1)
        ),
        keep_bits,
        lambda make: [
            (([3, 3], 0.5, 0, 0, torch.float32, make(1)), "takes 2 bytes"),
            (([3], 1.5, 0, 0, torch.float32, make(16)), "prob is 1.5"),
            (([-3], 0.5, 0, 0, torch.float32, make(16)), "negative extent"),
            (([2**40] * 2, 0.5, 0, 0, torch.float32, make(16)), "overflow"),
        ],
    ),
]

ENTRIES = [
    *(form for entry in DISTRIBUTIONS for form in and_from_tensors(entry)),
    *(normal_of(*kinds) for kinds in [("Tensor", "Float"), ("Float", "Tensor"), ("Tensor", "Tensor")]),
    Entry(
        "NormalFloatFloat",
        lambda make: (
            (-1, 3, 7, 12, Out(make.dtype, normal(widened(make(shape)), -1, 3, 7, 12).double(), 1e-5))
            for shape in make.shapes
        ),
        None,
        lambda make: [((0, -1, 0, 0, make(3)), "std is -1")],
    ),
    Entry(
        "Bernoulli",
        lambda make: ((make(shape), p, 5, 36, OUT) for shape in make.shapes for p in (0.3, 0, 1)),
        bernoulli,
        lambda make: [((make(3), p, 0, 0), "must be from 0 to 1") for p in (-0.1, 2, math.nan)],
    ),
    Entry(
        "BernoulliTensor",
        lambda make: (
            (make(shape), make(shape, low=0, high=1, dtype=make.dtype), 5, 36, OUT) for shape in make.shapes
        ),
        bernoulli,
        lambda make: [
            ((make(3), make(2), 0, 0), "does not broadcast"),
            *(((make(2), torch.tensor([0.5, p]), 0, 0), "prob has the value") for p in (-0.1, 2, math.nan)),
        ],
        broadcasts=(1,),
        no_special_values="they are no probabilities",
    ),
    Entry(
        "Randperm",
        lambda make: (
            (count, 4, 12, Out(make.dtype)) for count in ([0] if make.is_empty else [2, 1, 37, 128])
        ),
        permutation,
        lambda make: [
            ((-1, 0, 0, make(0)), "n is -1"),
            ((258, 0, 0, make(258, dtype=torch.bfloat16)), "every integer up to 257"),
            ((129, 0, 0, make(129, dtype=torch.int8)), "every integer up to 128"),
        ],
    ),
    Entry(
        "Exponential",
        lambda make: ((make(shape), math.prod(shape), 2.5, 7, 12, OUT) for shape in make.shapes[-2:]),
        lambda x, _, rate, seed, offset: -(-unit_interval(x, seed, offset)).log1p() / rate,
        lambda make: [((make(3), 2, 1, 0, 0), "count is 2"), ((make(3), 3, 0, 0, 0), "lambd is 0")],
        in_place_name="SimThreadExponential",
    ),
    Entry(
        "RReluWithNoise",  # test_random.py has its training mode
        lambda make: ((make(shape), make(0), 0.25, 0.5, False, 7, 12, OUT) for shape in make.shapes[-2:]),
        lambda x, _, lower, upper, *rest: torch.rrelu(x, lower, upper),
        lambda make: [
            ((make(3), make(3), 0.5, 0.25, True, 0, 0, make(3)), "finite and in order"),
            ((make(3), make(2), 0.25, 0.5, True, 0, 0, make(3)), "noise has shape [2]"),
        ],
    ),
    Entry(
        "DropoutGenMask",
        lambda make: ((list(shape), 0.3, 7, 24, OUT) for shape in make.shapes),
        lambda *arguments: keep_bits(*arguments, None),
        lambda make: [(([3, 3], 0.5, 0, 0, make(1)), "takes 2 bytes")],
    ),
    Entry(
        "DropoutV3",
        lambda make: ((make(shape), None, 0.3, 7, 24, OUT, OUT) for shape in make.shapes[-2:]),
        dropout,
        lambda make: [
            ((make(9), None, 0.5, 0, 0, make(9), mask_for([9])[:1]), "maskOut [1] is too short"),
            ((make(9), make(1), 0.5, 0, 0, make(9), mask_for([9])), "noiseShape is not supported"),
        ],
    ),
    Entry(
        "MaskedScale",
        lambda make: (
            (make(shape), make(shape, low=0, high=1, dtype=torch.uint8), 1.5, OUT)
            for shape in make.shapes[-2:]
        ),
        lambda x, mask, scale: x * (mask * scale),
        lambda make: [((make(2), make(3), 2, make(2)), "do not broadcast")],
        broadcasts=(1,),
    ),
    Entry(
        "DropoutDoMask",
        lambda make: ((make(shape), mask_for(shape), p, OUT) for shape in make.shapes for p in (0.2, 0, 1)),
        lambda x, mask, p: x * (unpacked(mask, x.shape).to(x.dtype) * (1 / (1 - p) if p < 1 else 0)),
        lambda make: [
            ((make(9), mask_for([9])[:1], 0.5, make(9)), "takes 2 bytes"),
            ((make(9), make(16), 0.5, make(9)), "mask has dtype float32"),
            ((make(9), mask_for([9]), -1, make(9)), "prob is -1"),
        ],
    ),
]

"""Random numbers, results whose size depends on the data, and resampling."""

from collections.abc import Iterator
from functools import partial

import torch

import foothill
from cases.inference import subscript, unique
from contest import MI, Case, Contest, Prepare, Returning, looped, size
from native import Native

aten = torch.ops.aten
FP32 = torch.float32
RANDOM, SELECTED = 16 * MI, 4 * MI
IMAGES, DOUBLED = [8, 64, 64, 64], [8, 64, 128, 128]


def random_fill(name: str, native: Native) -> Contest:
    out = native.random([RANDOM], FP32)
    ours = partial(getattr(foothill.aclnn, f"Inplace{name.capitalize()}"), out, 0, 1, 1, 0)
    return Contest(out, looped(ours), {"PyTorch": [looped(getattr(out, f"{name}_"))]}, [], is_random=True)


def dropout(native: Native) -> Contest:
    x, out = (native.random([RANDOM], FP32) for _ in range(2))
    mask = torch.empty(RANDOM // 8, dtype=torch.uint8)

    def ours() -> None:
        foothill.aclnn.DropoutGenMaskV2([RANDOM], 0.1, 1, 0, FP32, mask)
        foothill.aclnn.DropoutDoMask(x, mask, 0.1, out)

    ways = [
        Returning(partial(torch.dropout, x, 0.1, True)),
        Returning(lambda: torch.native_dropout(x, 0.1, True)[0]),
    ]
    return Contest(out, looped(ours), {"PyTorch": ways}, [x], is_random=True)


def nonzero(_: Native) -> Contest:
    mask = torch.rand(SELECTED) < 0.5
    room = torch.empty(SELECTED, 1, dtype=torch.int64)
    out = room[: mask.sum()]
    peer = looped(partial(torch.nonzero, mask, out=out))
    return Contest(out, looped(partial(foothill.aclnn.Nonzero, mask, room)), {"PyTorch": [peer]}, [mask])


def masked_select(native: Native) -> Contest:
    x, room = (native.random([SELECTED], FP32) for _ in range(2))
    mask = torch.rand(SELECTED) < 0.5
    out = room[: mask.sum()]
    peer = looped(partial(torch.masked_select, x, mask, out=out))
    return Contest(
        out, looped(partial(foothill.aclnn.MaskedSelect, x, mask, room)), {"PyTorch": [peer]}, [x, mask]
    )


def upsample(native: Native) -> Contest:
    x, out = native.random(IMAGES, FP32), native.random(DOUBLED, FP32)
    peers = {
        "PyTorch": [looped(partial(aten.upsample_bilinear2d.out, x, DOUBLED[2:], False, out=out))],
        "oneDNN": native.onednn.upsampling(x, out),
    }
    return Contest(
        out, looped(partial(foothill.aclnn.UpsampleBilinear2d, x, DOUBLED[2:], False, 0, 0, out)), peers, [x]
    )


def upsample_backward(native: Native) -> Contest:
    gradient, out = native.random(DOUBLED, FP32), native.random(IMAGES, FP32)
    arguments = gradient, DOUBLED[2:], IMAGES, False
    peers = {
        "PyTorch": [
            looped(partial(aten.upsample_bilinear2d_backward.grad_input, *arguments, grad_input=out))
        ],
        "oneDNN": native.onednn.upsampling_backward(gradient, out),
    }
    return Contest(
        out,
        looped(partial(foothill.aclnn.UpsampleBilinear2dBackward, *arguments, 0, 0, out)),
        peers,
        [gradient],
    )


def grid_sample(native: Native) -> Contest:
    x, out = native.random(IMAGES, FP32), native.random(DOUBLED, FP32)
    arguments = x, native.random([DOUBLED[0], *DOUBLED[2:], 2], FP32), 0, 0, False
    peer = Returning(partial(aten.grid_sampler_2d, *arguments))
    return Contest(
        out, looped(partial(foothill.aclnn.GridSampler2D, *arguments, out)), {"PyTorch": [peer]}, [x]
    )


def cases() -> Iterator[Case]:
    families: dict[str, dict[str, Prepare]] = {
        "Random": {
            "uniform 16M": partial(random_fill, "uniform"),
            "normal 16M": partial(random_fill, "normal"),
            "dropout 16M": dropout,
        },
        "Data-dependent": {
            "nonzero, half of 4M": nonzero,
            "masked select, half of 4M": masked_select,
            "unique, 2M values among 4M": partial(unique, SELECTED, SELECTED // 2),
            "index 100000 rows of 256": partial(subscript, [100_000, 256], 1, False),
            "index put 100000 rows of 256": partial(subscript, [100_000, 256], 1, True),
        },
        "Resampling": {
            f"bilinear {size(IMAGES)}, doubled": upsample,
            f"backward bilinear {size(IMAGES)}, doubled": upsample_backward,
            f"grid sample {size(IMAGES)}, doubled": grid_sample,
        },
    }
    for family, named in families.items():
        yield from (Case(family, name, prepare, False) for name, prepare in named.items())

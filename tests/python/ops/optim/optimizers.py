"""The steps of optimizers. Each updates its first tensor in place, and those marked with `state`."""

import torch

from ops.core.entry import OUT, Entry, Out

NO_SPECIAL_VALUES = "the reference is in float64, where squares neither overflow nor underflow"


def state(tensor):
    return Out(initial=tensor)


def in_double(function):
    """Float parameters are rounded to float32, as the C interface has them."""

    def reference(*arguments):
        def exact(value):
            if isinstance(value, float):
                return torch.tensor(value, dtype=torch.float32).item()
            return value.double() if isinstance(value, torch.Tensor) else value

        return [each.to(arguments[0].dtype) for each in function(*map(exact, arguments))]

    return reference


def moments(make, shape):
    return make(shape), OUT, state(make(shape)), state(make(shape, low=0.5))


def adamw_samples(make):
    for shape, amsgrad in zip(make.shapes[-2:] * 2, (False, True, True, False), strict=False):
        peak = state(make(shape, low=0.5)) if amsgrad else None
        step = torch.tensor([3]) if amsgrad else torch.tensor(0.0).to(make.dtype)
        yield (
            *moments(make, shape),
            peak,
            make(shape),
            step,
            0.25,
            0.75,
            0.9,
            0.1,
            0.01,
            amsgrad,
            len(shape) == 2,
        )


def adamw(param, mean, square, peak, grad, step, lr, beta1, beta2, decay, eps, amsgrad, maximize):
    torch.optim._functional.adamw(
        *([each] for each in (param, grad, mean, square)),
        [peak] if amsgrad else [],
        [step.reshape(())],
        foreach=False,
        amsgrad=amsgrad,
        beta1=beta1,
        beta2=beta2,
        lr=lr,
        weight_decay=decay,
        eps=eps,
        maximize=maximize,
    )
    return param, mean, square, *[peak] * amsgrad


def bad_adamw(make):
    def call(m=None, step=0, beta2=0.9):
        tensors = make(3), make(3) if m is None else m, make(3), None, make(3)
        return *tensors, torch.tensor(step), 0.1, 0.9, beta2, 0, 0, False, False

    yield call(m=make(4)), "var [3] and m [4] must have the same shape"
    yield call(step=[1, 2]), "step [2] must have one element"
    yield call(step=-1), "step is -1"
    yield call(beta2=1), "beta2 is 1"


def numbers(make, *values):
    return [torch.tensor([value]).to(make.dtype) for value in values]


def adamw_by_powers(
    param, mean, square, power1, power2, lr, decay, beta1, beta2, eps, grad, peak, amsgrad, maximize
):
    grad = -grad if maximize else grad
    mean, square = mean.lerp(grad, 1 - beta1[0]), square.lerp(grad**2, 1 - beta2[0])
    root = ((torch.maximum(peak, square) if amsgrad else square) / (1 - power2 * beta2)[0]).sqrt()
    return param * (1 - lr * decay)[0] - (lr / (1 - power1 * beta1))[0] * mean / (root + eps[0]), mean, square


def adam_by_powers(param, mean, square, power1, power2, lr, beta1, beta2, eps, grad, _, nesterov):
    mean, square = mean.lerp(grad, 1 - beta1[0]), square.lerp(grad**2, 1 - beta2[0])
    direction = mean.lerp(grad, 1 - beta1[0]) if nesterov else mean
    rate = lr * (1 - power2).sqrt() / (1 - power1)
    return param - rate[0] * direction / (square.sqrt() + eps[0]), mean, square


def sgd_samples(make):
    shape = make.shapes[-1]
    for momentum, scale, is_first in ((0.9, None, False), (0.9, 4, True), (0.0, 3, False)):
        buffer = state(make(shape).fill_(torch.nan) if is_first else make(shape)) if momentum else None
        grad, scale = (state(make(shape)), *numbers(make, scale)) if scale else (make(shape), None)
        yield (
            make(shape),
            OUT,
            grad,
            buffer,
            scale,
            0.1,
            momentum,
            0.25,
            0.2,
            is_first,
            not is_first,
            is_first,
        )


def sgd(param, grad, buffer, scale, decay, momentum, lr, dampening, nesterov, maximize, is_first):
    grad = grad if scale is None else grad / scale[0]
    buffers = [None if is_first else buffer]
    options = {"weight_decay": decay, "momentum": momentum, "lr": lr, "dampening": dampening}
    torch.optim._functional.sgd(
        [param], [grad.clone()], buffers, foreach=False, nesterov=nesterov, maximize=maximize, **options
    )
    return param, *[grad] * (scale is not None), *buffers * (momentum != 0)


def unscale(grad, found, inverse):
    return grad * inverse[0], found if grad.isfinite().all() else torch.ones_like(found)


def scale_samples(make):
    largest = torch.finfo(make.dtype).max
    for scale, steps, found in ((8, 0, 0), (8, 2, 0), (8, 2, 1), (largest, 2, 0)):
        scale, found = torch.tensor([[scale], [found]], dtype=make.dtype)
        yield scale, torch.tensor([steps], dtype=torch.int32), found, 2.0, 0.25, 3, Out(make.dtype), OUT


def update_scale(scale, steps, found, growth, backoff, interval):
    if found:
        return scale * backoff, steps * 0
    # The samples' one huge scale is the largest of its dtype.
    return scale * (growth if steps + 1 == interval and scale < 60000 else 1), (steps + 1) % interval


def in_place(name, samples, reference, bad, **options):
    return Entry(f"{name}Step", samples, reference, bad, in_place_name=name, **options)


ENTRIES = [
    in_place("ApplyAdamWV2", adamw_samples, in_double(adamw), bad_adamw, no_special_values=NO_SPECIAL_VALUES),
    in_place(
        "ApplyAdamW",
        lambda make: (
            (
                *moments(make, shape),
                *numbers(make, 0.5, 0.8, 0.25, 0.1, 0.75, 0.9, 0.01),
                make(shape),
                make(shape, low=0.5),
                flag,
                flag,
            )
            for shape in make.shapes[-1:]
            for flag in (False, True)
        ),
        in_double(adamw_by_powers),
        lambda make: [
            (
                (make(3), make(3), make(3), *numbers(make, *[1] * 7), make(3), None, False, False),
                "beta1Power * beta1 is 1",
            )
        ],
        no_special_values=NO_SPECIAL_VALUES,
    ),
    in_place(
        "ApplyAdam",
        lambda make: (
            (*moments(make, shape), *numbers(make, 0.5, 0.8, 0.25, 0.75, 0.9, 0.01), make(shape), flag, flag)
            for shape in make.shapes[-1:]
            for flag in (False, True)
        ),
        in_double(adam_by_powers),
        lambda make: [
            ((make(3), make(3), make(3), *numbers(make, *[1] * 6), make(3), False, False), "beta1Power is 1")
        ],
        no_special_values=NO_SPECIAL_VALUES,
    ),
    in_place(
        "FusedSgd",
        sgd_samples,
        in_double(sgd),
        lambda make: [
            (
                (make(3), make(3), [], None, 0, 0.9, 0.1, 0, False, False, False),
                "momentumBuffers has length 0",
            ),
            (
                (make(3), make(2), None, None, 0, 0, 0.1, 0, False, False, False),
                "grads[0] [2] must have the same shape",
            ),
        ],
        no_huge_values="the reference is in float64, where sums do not overflow",
    ),
    in_place(
        "ForeachNonFiniteCheckAndUnscale",
        lambda make: (
            (make(shape), OUT, state(*numbers(make, len(shape) == 2)), *numbers(make, 0.375))
            for shape in make.shapes
        ),
        unscale,
        lambda make: [((make(3), make(2), make(1)), "foundInf [2] must have one element")],
    ),
    Entry(
        "AmpUpdateScale",
        scale_samples,
        update_scale,
        lambda make: [
            ((make(1), make(1).int(), make(1), 2, 0.5, 0, make(1), make(1).int()), "growthInterval is 0"),
        ],
    ),
]

"""The routing of tokens to experts. The references are dense products with a matrix of slots by tokens."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry, Out
from ops.index.indexing import exact, indices

EXPERTS, TOP_K, HIDDEN = 4, 2, 19
INT32 = Out(torch.int32)
SPREADS_NAN = "the reference multiplies every token by 0 or 1, which spreads NaN and infinities"


def token_count(make):
    return 0 if make.is_empty else 7


def ones_at(positions, extent):
    """A row for each position. One that is past the extent has only zeros."""
    return functional.one_hot(positions.long().clamp(max=extent), extent + 1)[:, :extent].double()


def gradients(function, inputs, grads):
    """Of the first outputs, as many as there are gradients, for the inputs that are not None."""
    given = [None if each is None else each.double().clone().requires_grad_() for each in inputs]
    grads = [each.double() for each in grads if each is not None]
    found = torch.autograd.grad(
        function(*given)[: len(grads)], [each for each in given if each is not None], grads
    )
    return [each.to(inputs[0].dtype) for each in found]


def permute(tokens, experts, count, _):
    order = experts.flatten().argsort(stable=True)
    top_k = experts.shape[1] if experts.dim() == 2 else 1
    return tokens[order[: count or None] // top_k], order.argsort()


def unpermute(slots, places, probs):
    rows = ones_at(places, len(slots)) @ slots.double()
    if probs is not None:
        rows = (rows.unflatten(0, probs.shape) * probs[..., None]).sum(1)
    return [rows.to(slots.dtype)]


def routed(make):
    """The slot of each route, probabilities or None, and the slots that are kept."""
    tokens = token_count(make)
    for probs, dropped in [(exact(make, tokens, TOP_K), 0), (None, 0), (exact(make, tokens, TOP_K), 3)]:
        yield (
            torch.randperm(tokens * TOP_K).int(),
            probs,
            exact(make, max(tokens * TOP_K - dropped, 0), HIDDEN),
        )


def unpermute_grad_samples(make):
    for places, probs, slots in routed(make):
        grad = exact(make, len(places if probs is None else probs), HIDDEN)
        yield slots, grad, places, probs, False, None, OUT, None if probs is None else OUT


def permute_grad(grad, places, top_k, _):
    tokens = grad.new_zeros(len(places) // top_k, HIDDEN)
    return gradients(lambda x: [x[places.argsort()[: len(grad)] // top_k]], [tokens], [grad])


def mapped(make):
    """A map, whether it is padded, the number of slots, and probabilities or None."""
    tokens = token_count(make)
    for pads, has_probs in [(False, True), (True, True), (False, False), (True, False)]:
        chosen = torch.rand(tokens, EXPERTS).argsort() < TOP_K
        count = EXPERTS * min(tokens, 4) if pads else tokens * TOP_K
        yield (
            chosen.to(torch.int8 if pads else torch.bool),
            pads,
            count,
            exact(make, tokens, EXPERTS) if has_probs else None,
        )


def slots_of_map(chosen, count, pads):
    """The token and the expert of each slot, and what sortedIndices has."""
    if pads:
        tokens = chosen.T.argsort(descending=True, stable=True)[:, : count // EXPERTS].flatten()
        return tokens, torch.arange(EXPERTS).repeat_interleave(count // EXPERTS), tokens
    experts, tokens = chosen.T.nonzero().T
    return tokens, experts, tokens.argsort(stable=True)


def permute_by_map(x, chosen, probs, count, pads):
    tokens, experts, listed = slots_of_map(chosen, count, pads)
    return [x[tokens], *([] if probs is None else [probs[tokens, experts]]), listed]


def unpermute_by_map(slots, listed, chosen, probs, pads, shape):
    tokens, experts, _ = slots_of_map(chosen, len(listed), pads)
    weights = torch.ones(len(tokens)) if probs is None else probs[tokens, experts]
    merged = (ones_at(tokens, shape[0]).T @ (slots.double() * weights[:, None])).to(slots.dtype)
    ordered, order = tokens.sort(stable=True)
    return [merged, order, ordered, *([] if probs is None else [weights if pads else weights[order]])]


def permute_by_map_samples(make):
    for chosen, pads, count, probs in mapped(make):
        yield (
            make(len(chosen), HIDDEN),
            chosen,
            probs,
            count + 1,
            pads,
            OUT,
            None if probs is None else OUT,
            INT32,
        )


def permute_by_map_grad_samples(make):
    for chosen, pads, count, probs in mapped(make):
        grads = exact(make, count, HIDDEN), None if probs is None else exact(make, count)
        listed = slots_of_map(chosen, count, pads)[2]
        yield *grads, listed, chosen, EXPERTS, len(chosen), pads, OUT, None if probs is None else OUT


def permute_by_map_grad(grad, probs_grad, listed, chosen, experts, tokens, pads):
    inputs = [grad.new_zeros(tokens, HIDDEN), None if probs_grad is None else grad.new_zeros(tokens, experts)]
    return gradients(
        lambda x, probs: permute_by_map(x, chosen, probs, len(listed), pads), inputs, [grad, probs_grad]
    )


def unpermute_by_map_samples(make):
    for chosen, pads, count, probs in mapped(make):
        listed = slots_of_map(chosen, count, pads)[2].int()
        outputs = OUT, INT32, INT32, None if probs is None else OUT
        yield exact(make, count, HIDDEN), listed, chosen, probs, pads, [len(chosen), HIDDEN], *outputs


def unpermute_by_map_grad_samples(make):
    for slots, listed, chosen, probs, pads, shape, *outputs in unpermute_by_map_samples(make):
        _, order, ordered, *_ = unpermute_by_map(slots, listed, chosen, probs, pads, shape)
        yield exact(make, shape), order, ordered, chosen, slots, probs, pads, shape, OUT, outputs[-1]


def unpermute_by_map_grad(grad, order, _, chosen, slots, probs, pads, shape):
    return gradients(lambda x, p: unpermute_by_map(x, order, chosen, p, pads, shape), [slots, probs], [grad])


def leading_arguments(reference):
    """A reference also gets options that it has no use for, and None for each output that is left out."""

    def called(*arguments):
        return reference(*arguments[: reference.__code__.co_argcount])

    return called


PLACES = torch.arange(4)
PAST = torch.tensor([0, 1, 2, 4])
BOTH = torch.ones(2, 2, dtype=torch.bool)
UNEVEN = torch.tensor([[True, True], [True, False]])


def bad_unpermute_by_map(make):
    def call(listed=PLACES, chosen=BOTH, pads=False, shape=(2, 3)):
        numbers = indices(1, len(listed)), indices(1, len(listed))
        return make(len(listed), 3), listed, chosen, make(2, 2), pads, list(shape), make(2, 3), *numbers, None

    return [
        (call(listed=PAST), "index 4 is out of the range [0, 4)"),
        (call(pads=True), "index 2 is out of the range [0, 2)"),
        (call(listed=PLACES[:3]), "equally among 2 tokens"),
        (call(listed=PLACES[:3], pads=True), "equally among 2 experts"),
        (call(listed=torch.arange(6)), "there are 2 experts"),
        (call(chosen=UNEVEN), "row 1 of routingMap chooses 1 experts"),
        (call(shape=(3, 3)), "restoreShape is [3, 3]"),
    ]


ENTRIES = [
    Entry(
        "MoeTokenPermute",
        lambda make: (
            (
                make(token_count(make), HIDDEN),
                indices(EXPERTS, token_count(make), *top_k),
                count,
                False,
                OUT,
                INT32,
            )
            for top_k, count in [([TOP_K], 0), ([], 5), ([3], -2)]
        ),
        permute,
        lambda make: [
            ((make(2, 3), PLACES[:2], 0, True, make(2, 3), indices(1, 2)), "paddedMode is true"),
            ((make(2, 3), PLACES, 0, False, make(4, 3), indices(1, 4)), "a row for each"),
            ((make(2, 3), PLACES[:2], 0, False, make(2, 3), indices(1, 3)), "sortedIndicesOut has shape [3]"),
        ],
    ),
    Entry(
        "MoeTokenPermuteGrad",
        lambda make: ((slots, places, TOP_K, False, OUT) for places, _, slots in routed(make)),
        permute_grad,
        lambda make: [
            ((make(4, 3), PAST, 2, False, make(2, 3)), "index 4 is out of the range [0, 4)"),
            ((make(4, 3), PLACES, 0, False, make(2, 3)), "numTopk is 0"),
            ((make(4, 3), PLACES, 3, False, make(1, 3)), "cannot be shared equally"),
        ],
    ),
    Entry(
        "MoeTokenUnpermute",
        lambda make: ((slots, places, probs, False, None, OUT) for places, probs, slots in routed(make)),
        leading_arguments(unpermute),
        lambda make: [
            ((make(4, 3), PAST, None, False, None, make(4, 3)), "index 4 is out of the range [0, 4)"),
            ((make(4, 3), PLACES, make(2, 3), False, None, make(2, 3)), "equally many"),
        ],
        no_special_values=SPREADS_NAN,
    ),
    Entry(
        "MoeTokenUnpermuteGrad",
        unpermute_grad_samples,
        lambda slots, grad, places, probs, *_: gradients(
            lambda x, p: unpermute(x, places, p), [slots, probs], [grad]
        ),
        lambda make: [
            (
                (make(4, 3), make(2, 3), PAST, make(2, 2), False, None, make(4, 3), make(2, 2)),
                "index 4 is out",
            ),
            (
                (make(4, 3), make(2, 3), PLACES, make(2, 2), False, None, make(4, 3), make(4)),
                "probsGradOut has shape",
            ),
        ],
        no_special_values=SPREADS_NAN,
    ),
    Entry(
        "MoeTokenPermuteWithRoutingMap",
        permute_by_map_samples,
        leading_arguments(permute_by_map),
        lambda make: [
            ((make(2, 3), chosen, None, count, False, make(4, 3), None, indices(1, 4)), cause)
            for chosen, count, cause in [
                (UNEVEN, 4, "row 1 of routingMap chooses 1 experts"),
                (BOTH, 6, "numOutTokens is 6"),
                (BOTH, -1, "numOutTokens is -1"),
                (make(2, 2), 4, "routingMap has dtype float32"),
            ]
        ],
    ),
    Entry(
        "MoeTokenPermuteWithRoutingMapGrad",
        permute_by_map_grad_samples,
        leading_arguments(permute_by_map_grad),
        lambda make: [
            ((make(4, 3), make(4), PLACES, UNEVEN, 2, 2, False, make(2, 3), make(2, 2)), "chooses 1 experts"),
            ((make(4, 3), make(4), PLACES, BOTH, 3, 2, False, make(2, 3), make(2, 2)), "give shape [2, 3]"),
        ],
        no_huge_values="whether a sum of huge terms overflows depends on its precision",
    ),
    Entry(
        "MoeTokenUnpermuteWithRoutingMap",
        unpermute_by_map_samples,
        leading_arguments(unpermute_by_map),
        bad_unpermute_by_map,
        no_special_values=SPREADS_NAN,
    ),
    Entry(
        "MoeTokenUnpermuteWithRoutingMapGrad",
        unpermute_by_map_grad_samples,
        leading_arguments(unpermute_by_map_grad),
        lambda make: [
            (
                (make(2, 3), PAST, PLACES // 2, None, None, None, pads, [2, 3], make(4, 3), None),
                "index 4 is out",
            )
            for pads in (False, True)
        ],
        no_special_values=SPREADS_NAN,
    ),
]

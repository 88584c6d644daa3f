"""What a PyTorch program does besides running a model."""

import io
import threading

import pytest
import torch
import torch.nn.functional as F
import torch_npu


def same_on_both(function, *tensors, **tolerances):
    result = function(*(tensor.npu() for tensor in tensors))
    torch.testing.assert_close(result, function(*tensors), check_device=False, **tolerances)


def test_the_device_describes_itself():
    assert torch.npu.is_available() and torch_npu.utils.get_cann_version() == "9.2.0"
    properties = torch.npu.get_device_properties(0)
    assert (properties.name, properties.cube_core_num, properties.vector_core_num) == ("Ascend910B3", 20, 40)


def test_a_new_thread_has_the_default_device():
    torch.ones(1).npu()
    sizes = []
    thread = threading.Thread(target=lambda: sizes.append(torch.npu.mem_get_info()))
    thread.start()
    thread.join()
    assert 0 < sizes[0][0] <= sizes[0][1]


def test_printing_and_saving():
    x = torch.tensor([[1.5, -2], [0, 1e-3]])
    assert str(x.npu()) == str(x)[:-1] + ", device='npu:0')"
    file = io.BytesIO()
    torch.save({"x": x.npu()}, file)
    file.seek(0)
    loaded = torch.load(file)["x"]
    assert loaded.is_npu and torch.equal(loaded.cpu(), x)


ROWS, PAIRS, NONE = torch.tensor([2, -1, 0]), torch.tensor([[0], [3]]), torch.tensor([], dtype=torch.int64)
ALL = slice(None)
SUBSCRIPTS = [
    (ROWS,),
    (ALL, ROWS.int()),
    (PAIRS, ROWS),
    (ROWS, ALL, PAIRS),
    (..., ROWS),
    (1, ALL, ROWS),
    (torch.arange(20).view(4, 5) % 3 == 0,),
    (ALL, torch.arange(5) > 1),
    (torch.zeros(4, dtype=torch.bool),),
    (torch.zeros(4, dtype=torch.bool), [1]),
    (NONE,),
    (ALL, NONE),
    (NONE, ALL, NONE),
]


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64], ids=str)
@pytest.mark.parametrize("subscript", SUBSCRIPTS)
def test_subscripts(subscript, dtype):
    def assign(x, values):
        x = x.clone()
        x[subscript] = values
        return x

    x = torch.randint(100, (4, 5, 6)).to(dtype)
    same_on_both(lambda x: x[subscript], x)
    same_on_both(assign, x, -x[subscript])
    same_on_both(lambda x: assign(x, 7), x)


def test_sums_at_indices():
    x, index = torch.randn(5, 4), torch.randint(4, (5, 4))
    same_on_both(
        lambda x, index: (x.scatter_add(1, index, x), x.index_add(-1, index[0], x, alpha=0.5)), x, index
    )


def test_nearest_by_a_scale_factor():
    same_on_both(lambda x: F.interpolate(x, scale_factor=(0.7, 1.5)), torch.randn(1, 2, 7, 7))


def test_sizes_that_depend_on_data():
    x = torch.randint(5, (7, 9))
    same_on_both(lambda x: (x.nonzero(), x.masked_select(x > 2), torch.where(x == 0)), x)
    same_on_both(lambda x: torch.unique(x, return_inverse=True, return_counts=True), x)
    same_on_both(lambda x: torch.histc(x, 4), x.float())


def test_factories():
    def make(like):
        device = like.device
        return (
            torch.eye(3, 5, device=device),
            torch.linspace(-1, 2, 7, device=device),
            torch.arange(0, 4, 1.0, dtype=torch.long, device=device),
            torch.stack([like, like + 1], -1),
        )

    same_on_both(make, torch.randn(2, 3))


def test_calls_as_op_plugin_makes_them():
    x = torch.randn(2, 3, 4)
    for slopes in (1, 3):
        same_on_both(F.prelu, x, torch.randn(slopes))
    same_on_both(lambda x: F.gelu(x, approximate="tanh"), x)
    same_on_both(lambda x: x.logsumexp(1), torch.randint(9, (2, 3)))
    same_on_both(lambda x: F.layer_norm(x, (4,)), torch.randn(2, 0, 4))
    same_on_both(torch.addr, torch.randint(9, (2, 3)), torch.randint(9, (2,)), torch.randint(9, (3,)))


def test_batch_norm_learns_the_statistics():
    def run(x):
        layer = torch.nn.BatchNorm2d(3).to(x.device)
        return layer(x).detach(), layer.running_mean, layer.running_var, layer.eval()(x).detach()

    same_on_both(run, torch.randn(4, 3, 5, 6) * 2 + 1)


@pytest.mark.parametrize("key_heads", [4, 2])
@pytest.mark.parametrize("kind", ["plain", "causal", "mask"])
def test_attention(kind, key_heads):
    def attend(q, k, v, mask):
        mask = mask if kind == "mask" else None
        return F.scaled_dot_product_attention(q, k, v, mask, is_causal=kind == "causal", enable_gqa=True)

    q, (k, v) = torch.randn(2, 4, 70, 16), torch.randn(2, 2, key_heads, 300, 16)
    same_on_both(attend, q, k, v, torch.rand(2, 1, 70, 300) < 0.5)


def test_attention_with_dropout():
    """With the identity for values, the result is the weights."""
    q, k = torch.randn(2, 1, 2, 64, 64)
    v = torch.eye(64).expand(1, 2, 64, 64)
    weights = F.scaled_dot_product_attention(q, k, v)
    result = F.scaled_dot_product_attention(q.npu(), k.npu(), v.npu(), dropout_p=0.25).cpu()
    assert abs((result == 0).float().mean() - 0.25) < 0.03
    torch.testing.assert_close(result, weights * (result != 0) / 0.75)


def test_paged_attention_as_a_server_calls_it():
    """Two requests: a prompt of 5 tokens, and one new token after 199. Most of the cache is never written."""
    lengths, pages, heads = [(5, 5), (1, 200)], [[3, -1], [0, 2]], 4
    q = torch.randn(6, heads, 32).half()
    tokens = [torch.randn(2, keys, 2, 32).half() for _, keys in lengths]
    cache = torch.empty(2, 5, 128, 2 * 32, dtype=torch.half, device="npu")
    for own, values in zip(pages, tokens, strict=True):
        for page, part in zip(own, values.split(128, 1), strict=False):
            cache[:, page, : part.shape[1]] = part.flatten(2).npu()
    result, _ = torch_npu.npu_fused_infer_attention_score(
        q.npu(),
        *cache,
        atten_mask=torch.ones(2048, 2048, dtype=torch.bool, device="npu").triu(1),
        block_table=torch.tensor(pages, dtype=torch.int32).npu(),
        block_size=128,
        actual_seq_lengths=[5, 6],
        actual_seq_lengths_kv=[5, 200],
        input_layout="TND",
        num_heads=heads,
        num_key_value_heads=2,
        scale=32**-0.5,
        sparse_mode=3,
    )
    for got, queries, (k, v) in zip(result.cpu().split([5, 1]), q.split([5, 1]), tokens, strict=True):
        by_heads = (each.float().transpose(0, 1) for each in (queries, k, v))
        wanted = F.scaled_dot_product_attention(*by_heads, is_causal=len(queries) > 1, enable_gqa=True)
        torch.testing.assert_close(got, wanted.transpose(0, 1).half())


DRAWS = {
    "rand": (lambda n: torch.rand(n, device="npu"), 1 / 2, 1 / 12),
    "randn": (lambda n: torch.randn(n, device="npu"), 0, 1),
    "normal": (lambda n: torch.normal(2, torch.full([n], 3.0, device="npu")), 2, 9),
    "randint": (lambda n: torch.randint(-3, 4, (n,), device="npu"), 0, 4),
    "bernoulli_": (lambda n: torch.empty(n, device="npu").bernoulli_(0.2), 0.2, 0.16),
    "bernoulli": (lambda n: torch.full([n], 0.2, device="npu").bernoulli(), 0.2, 0.16),
    "exponential_": (lambda n: torch.empty(n, device="npu").exponential_(2), 1 / 2, 1 / 4),
    "dropout": (lambda n: F.dropout(torch.ones(n, device="npu"), 0.2), 1, 1 / 4),
    "multinomial": (lambda n: torch.tensor([1.0, 0, 3]).npu().multinomial(n, replacement=True), 3 / 2, 3 / 4),
    "randperm": (lambda n: torch.randperm(n, device="npu")[: n // 2] / n, 1 / 2, 1 / 12),
}


@pytest.mark.parametrize("name", DRAWS)
def test_random_numbers(name):
    draw, mean, variance = DRAWS[name]
    state = torch.npu.get_rng_state()
    first, second = draw(100_000).cpu(), draw(100_000).cpu()
    torch.npu.set_rng_state(state)
    assert torch.equal(draw(100_000).cpu(), first) and not torch.equal(second, first)
    assert abs(first.double().mean() - mean) < 0.02 * variance**0.5
    assert abs(first.double().var() / variance - 1) < 0.04


def test_dropout_in_place_drops_the_same():
    results = []
    for inplace in (False, True):
        torch.manual_seed(5)
        results.append(F.dropout(torch.ones(999, device="npu"), 0.3, inplace=inplace).cpu())
    torch.testing.assert_close(*results)


def test_deterministic_algorithms():
    torch.use_deterministic_algorithms(True)
    try:
        same_on_both(lambda x: x @ x, torch.randn(5, 5))
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("private_format", [3, 29], ids=["NC1HWC0", "FRACTAL_NZ"])
@pytest.mark.filterwarnings("ignore:Cannot create tensor with internal format")
def test_a_format_cast_is_a_copy_by_default(private_format):
    x = torch.randn(2, 3, 16, 16)
    assert torch.equal(torch_npu.npu_format_cast(x.npu(), private_format).cpu(), x)

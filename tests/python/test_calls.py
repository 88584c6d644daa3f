"""How arguments reach an operator, and what comes back."""

import array
import inspect
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

import foothill
from foothill import aclnn

NUMPY_DTYPES = [
    "?",
    "i1",
    "i2",
    "i4",
    "i8",
    "u1",
    "u2",
    "u4",
    "u8",
    "f2",
    "f4",
    "f8",
    "c8",
    "c16",
    ml_dtypes.bfloat16,
]


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_numpy_views_are_written_in_place(dtype):
    whole, expected = np.zeros((4, 6), dtype), np.zeros((4, 6), dtype)
    source = np.arange(6, dtype=np.float32).reshape(2, 3)
    aclnn.Cast(source.T, np.dtype(dtype), whole[::-1, 1::2].T[:, :2])
    expected[::-1, 1::2].T[:, :2] = source.T.astype(dtype)
    assert whole.tobytes() == expected.tobytes()


def test_kinds_of_array_mix():
    class OnlyDLPack:
        def __dlpack__(self, **options):
            return np.float32([1, 2]).__dlpack__(**options)

    out = array.array("f", [0, 0])
    aclnn.Add(
        OnlyDLPack(), torch.nn.Parameter(torch.tensor([10, 20], dtype=torch.bfloat16)), np.float16(2), out
    )
    assert out.tolist() == [21, 42]
    aclnn.Mul(np.broadcast_to(np.float32(3), [2]), np.float64(2), out)
    assert out.tolist() == [6, 6]


@pytest.mark.parametrize("spelling", [1, np.float16, np.dtype("f2"), torch.float16, "float16"])
def test_spellings_of_a_dtype(spelling):
    out = np.zeros(1, np.float16)
    aclnn.Cast(np.float32([1.5]), spelling, out)
    assert out[0] == 1.5


def test_scalars_keep_their_kind_and_every_digit():
    out = np.zeros(1, np.uint64)
    for value in (2**64 - 1, 2**53 + 1, True, np.int8(3), torch.tensor(4)):
        aclnn.InplaceFillScalar(out, value)
        assert int(out[0]) == int(value)
    complex_out = np.zeros(1, np.complex128)
    aclnn.InplaceFillScalar(self=complex_out, value=0.1 - 2j)
    assert complex_out[0] == 0.1 - 2j


def test_a_failure_has_the_code_and_the_message():
    with pytest.raises(
        foothill.Error, match=r"aclnnMulGetWorkspaceSize: the shapes of self \[2\] and other \[3\]"
    ) as caught:
        aclnn.Mul(np.ones(2), np.ones(3), np.ones(3))
    assert pickle.loads(pickle.dumps(caught.value)).code == 161002


def read_only(values):
    values.flags.writeable = False
    return values


X = np.ones(4, np.float32)
RECORDS = np.zeros(4, [("tag", "u1"), ("value", "f4")])


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: aclnn.Mul(X, X), TypeError, r"Mul\(self, other, out\) takes 3 arguments, but was given 2"),
        (lambda: aclnn.Mul(X, X, other=X), TypeError, "was given no out"),
        (lambda: aclnn.Mul(X, [1, 2, 3, 4], X), TypeError, "other must be an array or a tensor, not list"),
        (lambda: aclnn.Muls(X, "2", X), TypeError, "other must be a number, not str"),
        (lambda: aclnn.Muls(X, 2**64, X), ValueError, "does not fit in 64 bits"),
        (lambda: aclnn.Cat(X, 0, X), TypeError, "tensors must be a list or a tuple"),
        (lambda: aclnn.Cat([X], 0.5, X), TypeError, "dim must be an integer"),
        (lambda: aclnn.Mm(X, X, X, 256), ValueError, "cubeMathType is 256, which does not fit in int8_t"),
        (lambda: aclnn.Cast(X, "real", X), TypeError, "must be a dtype"),
        (lambda: aclnn.Mul(X, None, X), foothill.Error, "other is null"),
        (lambda: aclnn.Mul(X, X, read_only(X.copy())), ValueError, "out is read-only"),
        (lambda: aclnn.InplaceOne(b"abc"), ValueError, "self is read-only"),
        (lambda: aclnn.InplaceOne(np.float32(0)), ValueError, "self is read-only"),
        (lambda: aclnn.InplaceOne(np.array(["a"])), TypeError, "dtype <U1"),
        (lambda: aclnn.InplaceOne(np.array([None])), TypeError, "dtype object"),
        (lambda: aclnn.InplaceOne(X.astype(">f4")), ValueError, "other order"),
        (lambda: aclnn.InplaceOne(RECORDS["value"]), ValueError, "stride of 5 bytes"),
        (lambda: aclnn.InplaceOne(np.zeros([1] * 9)), foothill.Error, "rank 9"),
        (
            lambda: aclnn.InplaceOne(torch.zeros(2, dtype=torch.float8_e5m2)),
            foothill.Error,
            "dtype float8_e5m2",
        ),
        (lambda: aclnn.InplaceOne(np.zeros(2, ml_dtypes.float8_e5m2)), foothill.Error, "dtype float8_e5m2"),
        (lambda: aclnn.InplaceOne(torch.zeros(2, dtype=torch.cfloat).conj()), ValueError, "resolve_conj"),
        (lambda: aclnn.InplaceOne(torch.zeros(2, dtype=torch.cfloat).conj().imag), ValueError, "resolve_neg"),
        (lambda: aclnn.InplaceOne(torch.zeros(2, device="meta")), (RuntimeError, ValueError), "(?i)meta|CPU"),
        (
            lambda: aclnn.InplaceOne(torch.zeros(2).to_sparse()),
            (RuntimeError, TypeError),
            "(?i)sparse|storage",
        ),
        (lambda: aclnn.aclnnBadbmm, AttributeError, "did you mean Baddbmm"),
    ],
)
def test_bad_arguments(call, error, text):
    with pytest.raises(error, match=text):
        call()
    assert X.tolist() == [1] * 4


@pytest.mark.parametrize("start", [0, 4])
def test_a_fake_tensor_is_refused(start):
    with FakeTensorMode():
        fake = torch.ones(8)[start:]
    with pytest.raises(ValueError, match="self has no memory"):
        aclnn.InplaceOne(fake)
    with pytest.raises(ValueError, match="tensors has no memory"):
        aclnn.Cat([fake], 0, torch.empty(8 - start))


@pytest.mark.parametrize("view", [slice(None), slice(3, None, 2), 7], ids=str)
def test_a_tensor_must_lie_within_its_storage(view):
    x = torch.ones(8)[view]
    aclnn.InplaceMuls(x, 2)
    assert (foothill.to_device(x) == 2).all()
    x.untyped_storage().resize_(31)
    for call in (aclnn.InplaceOne, foothill.to_device):
        with pytest.raises(ValueError, match="needs 32 bytes of storage, but its storage has 31"):
            call(x)
    x.untyped_storage().resize_(0)
    with pytest.raises(ValueError, match="self has no memory"):
        aclnn.InplaceOne(x)
    with pytest.raises(ValueError, match="its storage has 0"):
        foothill.to_device(x)


def test_help():
    assert list(inspect.signature(aclnn.Add).parameters) == ["self", "other", "alpha", "out"]
    assert "out = self + alpha * other" in aclnn.Add.__doc__


def test_no_reference_is_kept():
    x, tensor = np.ones(2), torch.ones(2)
    before = sys.getrefcount(x), sys.getrefcount(tensor)
    aclnn.Cat([x, tensor], 0, np.ones(4))
    with pytest.raises(TypeError):
        aclnn.Cat([x, tensor, "3"], 0, np.ones(4))
    assert (sys.getrefcount(x), sys.getrefcount(tensor)) == before


def doubled(value):
    x = np.full(1 << 20, value, np.float32)
    for _ in range(10):
        aclnn.InplaceMuls(x, 2)
    return set(x.tolist())


def test_threads_and_forked_workers():
    expected = [{1024 * value} for value in range(6)]
    with ThreadPoolExecutor(3) as threads:
        results = threads.map(doubled, range(6))
        assert doubled(1) == {1024}
        with multiprocessing.get_context("fork").Pool(2) as workers:
            assert workers.map_async(doubled, range(6)).get(60) == expected
        assert list(results) == expected


def test_python_may_exit_while_a_daemon_thread_is_in_an_operator():
    script = """import threading, time, foothill, numpy as np
x, out = np.ones((2, 100, 100), np.float32)
def work():
    while True:
        foothill.aclnn.Mm(x, x, out, 0)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""
    assert [subprocess.call([sys.executable, "-c", script], timeout=120) for _ in range(3)] == [0] * 3

"""Results and statuses that depend on the chip."""

import math

import pytest

HALF, FLOAT = 65504, 3.40282347e38


def values(probe, call, chip="Ascend910B3"):
    (outcome,) = probe.record([call], chip)
    assert outcome["status"] == 0
    return [float(each) for each in outcome["values"].split()]


OVERFLOWS = [
    ("Exp self=float16[2].values(12,0) out=>float16[2]", [math.inf, 1], [HALF, 1]),
    ("Exp self=float32[40].values(100) out=>float32[40]", [math.inf] * 40, [FLOAT] * 40),
    ("Sqrt self=float32[1].values(-1) out=>float32[1]", [math.nan], [0]),
    ("InplaceMuls self=>float16[2].values(300,-300) other=300", [math.inf, -math.inf], [HALF, -HALF]),
    (
        "Cast self=float32[2].values(inf,-7e4) dtype=float16 out=>float16[2]",
        [math.inf, -math.inf],
        [HALF, -HALF],
    ),
    ("Mm self=float16[1,2].values(300) mat2=float16[2,1].values(300) out=>float16[1,1]", [math.inf], [HALF]),
    ("ReduceSum self=float16[2].values(6e4) dims=[0] dtype=float16 out=>float16[]", [math.inf], [HALF]),
    # The gap of a strided output, a value that is only moved, and float64 stay as they are.
    (
        "Exp self=float16[2].values(12) out=>float16[2].strides(2).values(-inf)",
        [math.inf, -math.inf, math.inf],
        [HALF, -math.inf, HALF],
    ),
    (
        "InplaceCopy self=>float16[2] src=float16[2].values(inf,nan)",
        [math.inf, math.nan],
        [math.inf, math.nan],
    ),
    ("InplaceFillScalar self=>float32[1] value=-inf", [-math.inf], [-math.inf]),
    ("Exp self=float64[1].values(1000) out=>float64[1]", [math.inf], [math.inf]),
    ("Softmax self=float32[2].values(-inf,1) out=>float32[2]", [0, 1], [0, 1]),
]


@pytest.mark.parametrize(("call", "with_infinity", "saturated"), OVERFLOWS)
def test_chips_without_infinity_saturate(probe, call, with_infinity, saturated):
    assert values(probe, "aclnn" + call) == pytest.approx(with_infinity, nan_ok=True)
    for chip in ("Ascend910A", "Ascend310P3"):
        assert values(probe, "aclnn" + call, chip) == pytest.approx(saturated, nan_ok=True)


def test_gelu_is_the_tanh_form(probe):
    x = -2.5
    by_tanh = x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    (result,) = values(probe, f"aclnnGelu self=float32[1].values({x}) out=>float32[1]")
    assert result == pytest.approx(by_tanh, abs=1e-6)
    assert abs(result - x / 2 * math.erfc(-x / math.sqrt(2))) > 4e-4


@pytest.mark.parametrize(("index", "status"), [(2938, 507035), (2937, 0)])
def test_an_index_out_of_range_is_an_exception_of_a_vector_core(probe, index, status):
    calls = [
        f"aclnnIndexSelect self=float32[2938] index=int64[1].values({index}) out=float32[1]",
        f"aclnnEmbedding weight=float32[2938,2] indices=int64[1].values({index}) out=float32[1,2]",
    ]
    assert [each["status"] for each in probe.record(calls)] == [status, status]


def test_wide_unsigned_values_stay_exact(probe):
    """As int64, -2 would be the less."""
    less = "aclnnLtScalar self=uint64[3].values(4,5,-2) other=5 out=>bool[3]"
    assert values(probe, less) == [1, 0, 0]
    chosen = "aclnnSWhere condition=bool[2].values(1,0) self=uint32[2].values(4e9) other=uint32[2].values(7)"
    assert values(probe, chosen + " out=>uint32[2]") == [4e9, 7]
    assert probe.record([chosen + " out=float32[2]"])[0]["status"] == 161002

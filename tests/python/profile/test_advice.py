"""Each kind of advice, on a slow kernel and its fast twin."""

import itertools
import subprocess
from pathlib import Path

import pytest

import foothill

HERE = Path(__file__).parent


def advice_of(kernel):
    return {advice["kind"]: advice for advice in kernel["advice"]}


def check_twins(kind, slow, fast):
    assert kind not in advice_of(fast)
    advice = advice_of(slow)[kind]
    saved = slow["estimate"]["us"] - fast["estimate"]["us"]
    assert saved > 0
    assert advice["estimated_gain_us"] == pytest.approx(saved, rel=0.3)
    assert advice["lines"]
    for place in advice["lines"]:
        line = Path(place["file"]).read_text().splitlines()[place["line"] - 1]
        # Advice on cores names the launch.
        assert kind in line.partition("//")[2].split() or (kind.endswith("cores") and "[blocks](" in line)


@pytest.mark.parametrize(
    ("kind", "slow", "fast"),
    [
        ("small-copies", {"tile": 512, "tiles": 512}, {"tile": 4096, "tiles": 64}),
        ("misaligned-copies", {"offset": 8}, {"offset": 128}),
        ("misaligned-copies", {"offset": 8, "blocks": 40}, {"blocks": 40}),
        ("single-buffer", {"buffers": 1, "adds": 6}, {"adds": 6}),
        ("wide-barrier", {"has_barrier": True, "adds": 6}, {"adds": 6}),
        ("bank-conflicts", {"gap": 512, "adds": 16}, {"adds": 16}),
        ("idle-cores", {"blocks": 2, "tiles": 640, "adds": 8}, {"blocks": 40, "tiles": 32, "adds": 8}),
        (
            "uneven-cores",
            {"blocks": 40, "tiles": 8, "extra": 40, "adds": 64},
            {"blocks": 40, "tiles": 9, "adds": 64},
        ),
        ("uneven-cores", {"blocks": 41, "tiles": 40, "adds": 64}, {"blocks": 40, "tiles": 41, "adds": 64}),
    ],
)
def test_on_a_stream_of_tiles(stream, kind, slow, fast):
    check_twins(kind, stream(**slow), stream(**fast))


@pytest.mark.parametrize(
    ("kind", "name", "blocks", "arrays", "slow", "fast"),
    [
        ("single-buffer", "flagged", 1, 2, (32, 1), (32, 2)),
        ("copy-loop", "rows", 1, 2, (1,), (0,)),
        ("scalar-loop", "doubled", 1, 2, (True,), (False,)),
        ("shared-lines", "columns", 16, 1, (False,), (True,)),
    ],
)
def test_on_other_kernels(profiled, memory, kind, name, blocks, arrays, slow, fast):
    check_twins(kind, *(profiled(name, blocks, *memory[:arrays], *each) for each in (slow, fast)))


def test_on_a_loop_with_one_large_buffer(profiled, memory):
    def kinds(tile, reads_back):
        return set(advice_of(profiled("serial", 1, *memory[:2], tile, reads_back))) - {"idle-cores"}

    assert kinds(128, False) == {"small-copies", "single-buffer"}
    assert kinds(8192, False) == {"single-buffer"}
    assert kinds(8192, True) == set()


def test_a_good_kernel_gets_none(stream):
    assert stream(blocks=40)["advice"] == []
    assert stream(blocks=40, adds=64)["advice"] == []
    assert stream(blocks=80, tiles=16, adds=64)["advice"] == []


def test_what_cannot_be_helped_gets_none(stream, profiled, memory):
    assert stream(tiles=1, tile=256, buffers=1)["advice"] == []  # it has no more data
    assert "small-copies" not in advice_of(stream(tile=2048, buffers=7))  # nor this more room
    assert not {"copy-loop", "small-copies"} & set(advice_of(profiled("rows", 1, *memory[:2], 2)))
    assert "scalar-loop" not in advice_of(profiled("busy", 1, 10000))


def test_a_fault_that_the_memory_hides_gets_none(stream):
    kernel = stream(blocks=40, buffers=1, gap=512)
    assert kernel["estimate"]["limit"] == "memory"
    assert kernel["counts"]["bank_conflicts"] > 0
    assert kernel["advice"] == []


def test_the_templates_get_none(command):
    lengths = (1, 1000, 200003, 4 << 20)
    vectors = itertools.product(("add", "divide", "relu", "sum"), ("half", "float", "int32"), lengths)
    shapes = (
        "1 16 16 16",
        "1 512 512 512",
        "1 1024 1024 256",
        "1 1 4096 1024",
        "12 512 512 64",
        "1 799 887 123",
    )
    products = itertools.product(("matmul", "matmul_bias"), ("half", "float"), shapes)
    cases = [" ".join(map(str, case)) for case in (*vectors, *products)]
    subprocess.run(
        [foothill.ROOT / "bin" / "foothill", "cc", HERE / "templates.cpp", "-o", "templates"], check=True
    )
    result = command("--", "./templates", input="\n".join(cases))
    assert result.returncode == 0, result.stderr
    assert {each["name"]: list(advice_of(each)) for each in result.report["kernels"]} == {
        case: [] for case in cases
    }

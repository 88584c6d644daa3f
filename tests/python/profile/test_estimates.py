"""The estimate, against the published runs and against what the chip's limits dictate."""

from pathlib import Path

import numpy as np
import pytest

import foothill

CYCLES_PER_MICROSECOND = 1800
BYTES_PER_MICROSECOND = 1.75e6
TILE_BYTES = 4 * 32768


def after_launch(kernel):
    return kernel["estimate"]["us"] - kernel["estimate"]["launch_us"]


def test_of_the_published_runs(folder, checkout, monkeypatch):
    monkeypatch.syspath_prepend(checkout / "bench")
    from programs import kernels, profiling

    program = Path("add").absolute()
    kernels.compile_seconds(foothill.ROOT, profiling.SOURCE, program)
    measured = profiling.PUBLISHED
    estimated = {
        run: profiling.estimate(foothill.ROOT / "bin" / "foothill", program, run) for run in measured
    }
    assert len(measured) == 6
    for run, times in measured.items():
        assert estimated[run]["total"] == pytest.approx(times["total"], rel=0.25), run
        assert max(("MTE2", "V", "MTE3"), key=estimated[run].get) == max(
            ("MTE2", "V", "MTE3"), key=times.get
        ), run
    assert sorted(measured, key=lambda run: estimated[run]["total"]) == sorted(
        measured, key=lambda run: measured[run]["total"]
    )


def test_cores_share_the_memory(stream):
    one, forty = stream(), stream(blocks=40)
    assert (one["estimate"]["limit"], one["estimate"]["bounding_pipe"]) == ("pipe", "MTE2")
    assert forty["estimate"]["limit"] == "memory"
    at_peak = 40 * 32 * 3 * 4 * 7168 / BYTES_PER_MICROSECOND
    assert forty["estimate"]["roofline"]["memory_us"] == pytest.approx(at_peak, rel=0.001)
    assert 0.6 < at_peak / after_launch(forty) < 0.8
    assert forty["estimate"]["roofline"]["reached"] == pytest.approx(
        at_peak / forty["estimate"]["us"], abs=0.001
    )


def test_blocks_beyond_the_cores_wait_their_turn(stream):
    waves = [after_launch(stream(blocks=blocks, tiles=4, adds=200)) for blocks in (1, 40, 41, 120)]
    assert [each / waves[0] for each in waves] == pytest.approx([1, 1, 2, 3], rel=0.01)


def test_what_is_read_again_comes_from_l2(profiled, memory):
    kernel = profiled("reread", 40, *memory[:2], 64, 0, False)
    assert kernel["bytes_in"] == 40 * 64 * TILE_BYTES
    assert kernel["estimate"]["roofline"]["memory_bytes"] == 64 * TILE_BYTES


def test_a_stream_pushes_it_out_unless_it_bypasses_l2(profiled, memory):
    long = np.zeros(10 * 300 * TILE_BYTES, np.uint8)
    through, past = (
        profiled("reread", 10, memory[0], long, 100, 300, bypasses)["estimate"] for bypasses in (False, True)
    )
    assert past["roofline"]["memory_bytes"] == (100 + 10 * 300) * TILE_BYTES
    assert through["roofline"]["memory_bytes"] > 1.1 * past["roofline"]["memory_bytes"]


@pytest.mark.parametrize("manner", [0, 1], ids=["SyncAll", "flags"])
def test_cores_wait_for_each_other(profiled, manner):
    kernel = profiled("relay", 4, np.zeros(256, np.int32), manner, 500)
    assert after_launch(kernel) == pytest.approx(4 * 500 * 256 / CYCLES_PER_MICROSECOND, rel=0.1)

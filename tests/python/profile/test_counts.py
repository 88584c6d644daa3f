"""The counts, against what the kernels' source says."""

import collections
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import foothill

SOURCE = Path(__file__).with_name("kernels.cpp")


def script(body):
    start = f"import foothill, numpy as np; k = foothill.compile({str(SOURCE)!r})\n"
    start += "x, y, z = np.zeros((3, 1 << 21), 'f')\n"
    return [sys.executable, "-c", start + body]


def test_of_pipes_lines_memories_and_cores(stream):
    kernel = stream(blocks=3, tiles=4, tile=1000, adds=2, offset=128, extra=3, has_barrier=True)
    tiles = 3 * 4 + 3
    misaligned = sum(index * 4000 % 512 != 0 for index in range(tiles))
    copies_in, vector, copies_out = (kernel["pipes"][pipe] for pipe in ("MTE2", "V", "MTE3"))
    assert set(kernel["pipes"]) == {"MTE2", "V", "MTE3"}
    assert (kernel["bytes_in"], kernel["bytes_out"]) == (2 * tiles * 4000, tiles * 4000)
    assert (copies_in["copies"], copies_in["small_copies"]) == (2 * tiles, 2 * tiles)
    assert (copies_in["smallest_copy"], copies_in["largest_copy"]) == (4000, 4000)
    assert (copies_in["misaligned_copies"], copies_out["misaligned_copies"]) == (2 * misaligned, misaligned)
    assert (vector["instructions"], vector["repeats"]) == (2 * tiles, 2 * tiles * 16)
    assert (vector["lanes_used"], vector["lanes_offered"]) == (2 * tiles * 1000, 2 * tiles * 1024)
    assert kernel["counts"]["instructions"] == 6 * tiles
    assert kernel["peak_bytes"] == {
        "UB": 6 * 4000 + 512,
        "L1": 0,
        "L0A": 0,
        "L0B": 0,
        "L0C": 0,
        "BT": 0,
        "FB": 0,
    }
    assert [core["instructions"] for core in kernel["longest_launch"]["cores"]] == [42, 24, 24]
    assert kernel["longest_launch"]["vector_cores"]["evenness"] == pytest.approx(30 / 42, abs=1e-4)
    source = SOURCE.read_text().splitlines()
    assert [(line["instruction"], line["counts"]["instructions"] // tiles) for line in kernel["lines"]] == [
        ("DataCopy", 1),
        ("DataCopy", 1),
        ("Add", 2),
        ("PipeBarrier", 1),
        ("DataCopy", 1),
    ]
    assert all(line["instruction"] in source[line["line"] - 1] for line in kernel["lines"])


def test_of_scalar_accesses(profiled, memory):
    scalar = profiled("doubled", 2, *memory[:2], True)["pipes"]["S"]
    assert (scalar["scalar_accesses"], scalar["bytes"]) == (2 * 2 * 4096, 2 * 2 * 4096 * 4)


def test_a_loop_that_reads_one_element_again_is_no_poll(profiled, memory):
    assert profiled("above", 1, *memory[:2])["counts"]["scalar_accesses"] == 2001


def has_conflict(target, *sources):
    """By the manual's rule, for the blocks of one repeat."""
    reads = [block for source in sources for block in set(source)]
    for blocks in (set(target), reads):
        if max(collections.Counter(block % 16 for block in blocks).values()) > 1:
            return True
    banks = [{(block % 16, blocks[0] // 2048) for block in blocks} for blocks in (target, *sources)]
    return bool(banks[0] & (banks[1] | banks[2]))


def test_of_bank_conflicts(kernels):
    choose = random.Random(5)
    expected = []
    with foothill.profile() as profile:
        for _ in range(300):
            lanes, repeats = choose.choice((8, 30, 64, 64)), choose.randint(1, 40)
            layout = [
                (
                    choose.choice((0, 1900, 4000)) + choose.randrange(0, 64, 4),
                    choose.choice((1, 1, 1, 0, 2, 8, 16, 3)),
                    choose.choice((8, 8, 8, 1, 16, 24)),
                )
                for _ in range(3)
            ]
            if len({start for start, _, _ in layout}) < 3:
                continue
            kernels.placed[1](np.array(layout, np.uint16), lanes, repeats)
            for repeat in range(repeats):
                blocks = range((lanes + 7) // 8)
                expected.append(
                    has_conflict(
                        *(
                            [start + repeat * far + block * near for block in blocks]
                            for start, near, far in layout
                        )
                    )
                )
    counts = profile.kernels["placed"]["counts"]
    assert 0.2 < sum(expected) / len(expected) < 0.9
    assert (counts["bank_conflicts"], counts["repeats"]) == (sum(expected), len(expected))


def test_of_the_cube(command, checkout):
    subprocess.run(["foothill", "cc", checkout / "examples" / "mmad_matmul.cpp", "-o", "mmad"], check=True)
    (kernel,) = command("--", "./mmad").report["kernels"]
    assert {"cube MTE2", "MTE1", "M", "FIX"} == set(kernel["pipes"])
    assert all(kernel["peak_bytes"][memory] > 0 for memory in ("L1", "L0A", "L0B", "L0C"))
    assert kernel["estimate"]["launch_us"] == 5


def test_a_chip_without_figures_has_only_counts(command):
    result = command("--chip=310P3", "--", *script("k.doubled[2](x, z, True)"))
    (kernel,) = result.report["kernels"]
    assert "no costs are published for Ascend310P3" in result.stderr
    assert (kernel["estimate"], kernel["advice"], kernel["counts"]["bank_conflicts"]) == (None, [], None)
    assert kernel["counts"]["scalar_accesses"] == 4 * 4096


def test_all_numbers_are_the_same_on_any_threads(command):
    program = script(
        "k.stream[43](x, y, z, 5, 1000, 1, 2, 8, 32, 3, True); k.columns[16](x, False)\n"
        "k.reread[7](x, y, 9, 3, False)\n"
        "for manner in range(4): k.relay[5](np.zeros(256, 'i'), manner, 10 + manner)"
    )
    outputs = []
    for threads in ("1", "2", "7"):
        result = command("--", *program, env={**os.environ, "FOOTHILL_THREADS": threads})
        assert len(result.report["kernels"]) == 4, result.stderr
        outputs.append(
            [
                result.report,
                result.stderr,
                *(file.read_text() for file in sorted(Path("foothill-profile").iterdir())),
            ]
        )
    assert outputs[0] == outputs[1] == outputs[2]


def test_a_hundred_million_instructions_take_no_more_memory(command):
    peak = "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    result = command(
        "--", *script(f"import resource; k.busy[2](10**4); {peak}; k.busy[2](5 * 10**7); {peak}")
    )
    assert result.report["kernels"][0]["counts"]["instructions"] == 10**8 + 2 * 10**4
    before, after = map(int, result.stdout.split())
    assert after - before < 16 * 1024

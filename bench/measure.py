"""Times the contestants of one case against each other."""

import math
import statistics
import time
from dataclasses import dataclass

import torch

from contest import Contest
from native import Repeat

SAMPLE_SECONDS = 0.02
# A peer's other way is dropped after one try if it is this many times slower than its first.
HOPELESS = 3.0


@dataclass
class Result:
    seconds: float
    """Foothill's median time for one call."""
    speedups: dict[str, float]
    """For each peer, the median over the rounds of its time divided by Foothill's."""


def seconds_per_call(repeat: Repeat, repeats: int) -> float:
    start = time.perf_counter()
    repeat(repeats)
    return (time.perf_counter() - start) / repeats


def wait_until_quiet() -> None:
    """Thread pools spin for a while after their work, which would slow the next contestant."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


class Contestant:
    def __init__(self, repeat: Repeat) -> None:
        self.repeat = repeat
        self.estimate = seconds_per_call(repeat, 1)
        self.samples: list[float] = []

    def sample(self) -> None:
        wait_until_quiet()
        repeats = math.ceil(SAMPLE_SECONDS / self.estimate)
        if self.estimate < 2 * SAMPLE_SECONDS:
            self.repeat(math.ceil(repeats / 4))  # wakes the threads and warms the caches
        self.estimate = seconds_per_call(self.repeat, repeats)
        self.samples.append(self.estimate)


def entered(repeat: Repeat, out: torch.Tensor, expected: torch.Tensor) -> Contestant:
    """Runs a peer once, and makes sure that it and Foothill compute the same thing."""
    out.fill_(math.nan if out.is_floating_point() else -1)
    contestant = Contestant(repeat)
    tolerance = 1e-3 if out.dtype == torch.float32 else 5e-2
    if not torch.equal(out, expected):
        torch.testing.assert_close(expected, out, rtol=tolerance, atol=tolerance, equal_nan=True)
    return contestant


def measure(contest: Contest, rounds: int) -> Result:
    ours = Contestant(contest.foothill)
    expected = contest.out.clone()
    peers: dict[str, list[Contestant]] = {}
    for peer, (first, *others) in contest.peers.items():
        ways = [entered(first, contest.out, expected), *map(Contestant, others)]
        peers[peer] = [way for way in ways if way.estimate <= HOPELESS * ways[0].estimate]
    for _ in range(rounds + 1):  # the first round only calibrates
        for contestant in (ours, *(way for ways in peers.values() for way in ways)):
            contestant.sample()

    def speedup(way: Contestant) -> float:
        return statistics.median(
            theirs / mine for theirs, mine in zip(way.samples[1:], ours.samples[1:], strict=True)
        )

    return Result(
        statistics.median(ours.samples[1:]), {peer: min(map(speedup, ways)) for peer, ways in peers.items()}
    )

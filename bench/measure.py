"""Times the contestants of one case against each other, and against the machine's limits."""

import math
import statistics
import time
from collections.abc import Iterable

import torch

from agreement import check_same, percentiles, spoil
from contest import Case, Contest, Returning
from native import Native, Repeat
from results import Result

SAMPLE_SECONDS = 0.02
# A way is dropped once it has been this many times slower than another to the same end.
HOPELESS = 2.0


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
        if self.estimate < 2 * SAMPLE_SECONDS:  # wakes the threads and warms the caches
            self.estimate = seconds_per_call(self.repeat, math.ceil(SAMPLE_SECONDS / 4 / self.estimate))
        self.estimate = seconds_per_call(self.repeat, math.ceil(SAMPLE_SECONDS / self.estimate))
        self.samples.append(self.estimate)

    def over(self, other: "Contestant") -> float:
        """The median, over the rounds that it ran in, of its time divided by the other's."""
        pairs = zip(self.samples or [self.estimate], other.samples, strict=False)
        return statistics.median(own / theirs for own, theirs in pairs)


def hopeful(ways: list[Contestant]) -> list[Contestant]:
    """A quick way has two rounds to prove itself. A very slow one has only its first call."""
    best = min((way.estimate for way in ways), default=0)

    def has_hope(way: Contestant) -> bool:
        if len(way.samples) < 2:
            return way.estimate <= max(5 * HOPELESS * best, 5 * SAMPLE_SECONDS)
        return min(way.samples) <= HOPELESS * best

    return list(filter(has_hope, ways))


def first_run(contest: Contest, way: Repeat) -> tuple[Contestant, torch.Tensor]:
    """The contestant, and what is compared of its result."""
    spoil(contest.out)
    if contest.restart:
        contest.restart()
    contestant = Contestant(way)
    result = way.call() if isinstance(way, Returning) else contest.out
    return contestant, percentiles(result) if contest.is_random else result


def entered(peer: str, way: Repeat, contest: Contest, ours: torch.Tensor) -> Contestant:
    """Runs one way of a peer, and makes sure that it and Foothill compute the same thing."""
    contestant, theirs = first_run(contest, way)
    check_same(peer, theirs, ours)
    return contestant


def total_bytes(tensors: Iterable[torch.Tensor]) -> int:
    """Of the memory that they span: a cache line moves whole."""
    return sum(
        (1 + sum((extent - 1) * step for extent, step in zip(each.shape, each.stride(), strict=True)))
        * each.element_size()
        for each in tensors
    )


def limits_of(contest: Contest, native: Native) -> dict[str, list[Repeat]]:
    read, written = total_bytes(contest.reads), total_bytes([contest.out])
    if not contest.out.is_contiguous():
        read -= written  # it is read only to be written back, which an ordinary store does by itself
    limits = {"bandwidth": native.moves(read, written)[: 2 if contest.out.is_contiguous() else 1]}
    return (
        {**limits, "FMA": native.multiply_adds(contest.flops, contest.out.dtype)} if contest.flops else limits
    )


def measure(case: Case, native: Native, rounds: int) -> Result:
    contest = case.prepare(native)
    ours, result = first_run(contest, contest.foothill)
    expected = result.clone()
    peers = {
        peer: [entered(peer, way, contest, expected) for way in ways]
        for peer, ways in contest.peers.items()
        if ways
    }
    limits = {name: list(map(Contestant, ways)) for name, ways in limits_of(contest, native).items()}
    fields = [[way for ways in peers.values() for way in ways], *limits.values()]
    for _ in range(rounds):
        fields = list(map(hopeful, fields))
        for contestant in (ours, *(way for field in fields for way in field)):
            contestant.sample()
    speedups, shares = (
        {name: min(way.over(ours) for way in ways) for name, ways in group.items()}
        for group in (peers, limits)
    )
    moved = total_bytes([*contest.reads, contest.out])
    native.release()
    seconds = statistics.median(ours.samples)
    return Result(case.family, case.name, case.is_core, seconds, moved, contest.flops, speedups, shares)

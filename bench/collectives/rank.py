"""One rank, for torchrun. For each size, rank 0 prints the time of a call and the memory that one adds."""

import json
import os
import statistics
import sys
import time

import torch
import torch.distributed as dist

from memory import forget_peak, status_bytes

SECONDS_PER_SIZE = 0.25


def measure(backend: str, size: int) -> tuple[float, int]:
    """Each call is waited for, as gloo's are."""
    device = "npu" if backend == "hccl" else "cpu"
    wait = torch.npu.current_stream().synchronize if backend == "hccl" else lambda: None
    pattern = torch.arange(size // 4, dtype=torch.float32) % 1021
    values = (pattern + dist.get_rank()).to(device)

    def call() -> float:
        start = time.perf_counter()
        dist.all_reduce(values)
        wait()
        return time.perf_counter() - start

    wait()
    forget_peak()
    before = status_bytes("VmRSS")
    call()
    added = status_bytes("VmHWM") - before
    if not values.cpu().equal(2 * pattern + 1):
        sys.exit(f"{backend} gives a wrong sum of {size} bytes")
    values.zero_()
    count = torch.tensor([SECONDS_PER_SIZE / min(call() for _ in range(3))], device=device)
    dist.broadcast(count, 0)
    return statistics.median(call() for _ in range(max(int(count), 5))), added


def main(backend: str, sizes: list[int]) -> None:
    if backend == "hccl":
        torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group(backend)
    measure(backend, sizes[0])  # the first call connects the ranks
    measured = [measure(backend, size) for size in sizes]
    if dist.get_rank() == 0:
        print(json.dumps(measured))
    dist.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1], list(map(int, sys.argv[2:])))

"""Lets the two backends take turns, each in a job of its own."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

# In bytes. Every other one is odd.
SIZES = (4 << 10, 20_004, 64 << 10, 300_004, 1 << 20, 5_000_004, 16 << 20, 40_000_004, 64 << 20)


def run_job(build: Path, backend: str) -> list[tuple[float, int]]:
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", "collectives.rank"]
    job = subprocess.run(
        [
            build / "bin" / "foothill",
            "run",
            "--devices=2",
            sys.executable,
            *torchrun,
            backend,
            *map(str, SIZES),
        ],
        cwd=Path(__file__).parent.parent,
        env=os.environ
        | {"TORCH_DEVICE_BACKEND_AUTOLOAD": str(int(backend == "hccl")), "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
    )
    if job.returncode != 0:
        sys.exit(f"the job with {backend} has failed:\n{job.stderr}")
    return [tuple(each) for each in json.loads(job.stdout.splitlines()[-1])]


def report_collectives(build: Path, rounds: int) -> None:
    jobs = [(run_job(build, "hccl"), run_job(build, "gloo")) for _ in range(rounds)]
    print(
        f"\n{'all-reduce, 2 ranks, bytes':28}{'hccl us':>10}{'gloo us':>10}{'speed-up':>10}{'added KiB':>11}"
    )
    for index, size in enumerate(SIZES):
        times = [(ours[index][0], theirs[index][0]) for ours, theirs in jobs]
        hccl, gloo = (1e6 * statistics.median(each) for each in zip(*times, strict=True))
        speedup = statistics.median(theirs / ours for ours, theirs in times)
        added = max(ours[index][1] for ours, _ in jobs) // 1024
        print(f"{size:28,}{hccl:10.0f}{gloo:10.0f}{speedup:9.1f}x{added:11}", flush=True)

"""For torchrun: torch.distributed with the hccl backend, against one process on the CPU.

The arguments name the parts to run; there are none for all.
"""

import copy
import os
import sys

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.testing import assert_close

RANK, SIZE = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
RANKS = range(SIZE)
BEFORE, AFTER = (RANK - 1) % SIZE, (RANK + 1) % SIZE


def held_by(rank, count=1001, dtype=torch.float32):
    return (torch.arange(count) * (rank + 2) % 13 - 6).to(dtype)


def empty(count=1001):
    return torch.empty(count, device="npu")


def reductions():
    every = torch.stack([held_by(rank) for rank in RANKS])
    for dtype in (torch.float32, torch.float16, torch.bfloat16, torch.int32, torch.int64, torch.uint8):
        values = held_by(RANK).abs().to(dtype).npu()
        dist.all_reduce(values)
        assert_close(values.cpu(), every.abs().sum(0).to(dtype))
    kinds = dist.ReduceOp
    for op, expected in (
        (kinds.MAX, every.amax(0)),
        (kinds.PRODUCT, every.prod(0)),
        (kinds.AVG, every.mean(0)),
    ):
        values = held_by(RANK).npu()
        dist.all_reduce(values, op, async_op=True).wait()
        assert_close(values.cpu(), expected)
    values = held_by(RANK).npu()
    dist.reduce(values, SIZE - 1, kinds.MIN)
    assert RANK != SIZE - 1 or values.cpu().equal(every.amin(0))
    own = empty(7)
    dist.reduce_scatter_single(own, held_by(RANK, 7 * SIZE).npu())
    assert_close(own.cpu(), every.sum(0)[7 * RANK : 7 * RANK + 7])


def moves():
    every = [held_by(rank) for rank in RANKS]
    own, got = every[RANK].npu(), [empty() for _ in RANKS]
    dist.all_gather(got, own)
    assert_close(got, every, check_device=False)
    uneven = [empty(3 + rank) for rank in RANKS]
    dist.all_gather(uneven, own[: 3 + RANK])
    assert_close(uneven, [every[rank][: 3 + rank] for rank in RANKS], check_device=False)
    got = [empty() for _ in RANKS] if RANK == 0 else None
    dist.gather(own, got)
    assert_close(got, every if RANK == 0 else None, check_device=False)
    dist.scatter(own, got[::-1] if RANK == 0 else None)
    assert_close(own.cpu(), every[SIZE - 1 - RANK])
    dist.broadcast(own, 0)
    assert_close(own.cpu(), every[-1])
    counts = [rank + 1 for rank in RANKS]
    mixed = empty(SIZE * counts[RANK])
    dist.all_to_all_single(mixed, every[RANK][: sum(counts)].npu(), [counts[RANK]] * SIZE, counts)
    assert_close(mixed.cpu(), torch.cat([each[: sum(counts)].split(counts)[RANK] for each in every]))
    objects = [None] * SIZE
    dist.all_gather_object(objects, {"rank": "秩" * RANK})
    assert objects == [{"rank": "秩" * rank} for rank in RANKS]
    dist.barrier()


def messages_and_groups():
    own, got = held_by(RANK).npu(), empty()
    for work in dist.batch_isend_irecv(
        [dist.P2POp(dist.isend, own, AFTER), dist.P2POp(dist.irecv, got, BEFORE)]
    ):
        work.wait()
    assert_close(got.cpu(), held_by(BEFORE))
    if RANK > 0:
        dist.recv(own, BEFORE)
    if RANK < SIZE - 1:
        dist.send(own, AFTER)
    assert_close(own.cpu(), held_by(0))
    ends = dist.new_group([0, SIZE - 1])
    if RANK in (0, SIZE - 1):
        dist.all_reduce(own, group=ends)
        assert_close(own.cpu(), 2 * held_by(0))


def graphs():
    values = held_by(RANK).npu()
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        doubled = values * 2
        dist.all_reduce(doubled)
        result = doubled + 1
    for step in range(2):
        values.copy_(held_by(RANK + step))
        graph.replay()
        assert_close(result.cpu(), 2 * sum(held_by(rank + step) for rank in RANKS) + 1)


def expect_training_to_match(wrap, splits_batch):
    torch.manual_seed(0)
    alone = nn.Sequential(nn.Linear(13, 48), nn.Tanh(), nn.Linear(48, 11), nn.LayerNorm(11), nn.Linear(11, 5))
    spread = wrap(copy.deepcopy(alone).npu())
    optimizers = [torch.optim.SGD(each.parameters(), 0.1, 0.9, foreach=False) for each in (alone, spread)]
    for _ in range(4):
        batch = torch.randn(4 * SIZE, 13), torch.randint(5, (4 * SIZE,))
        inputs, labels = ((each.chunk(SIZE)[RANK] if splits_batch else each).npu() for each in batch)
        F.cross_entropy(alone(batch[0]), batch[1]).backward()
        F.cross_entropy(spread(inputs), labels).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    for ours, expected in zip(spread.parameters(), alone.parameters(), strict=True):
        assert_close((ours.full_tensor() if isinstance(ours, DTensor) else ours).cpu(), expected)


def ddp():
    expect_training_to_match(
        lambda model: nn.parallel.DistributedDataParallel(model, bucket_cap_mb=0.001), True
    )


def fsdp2():
    def shard(model):
        for part in (model[0], model[2], model):
            fully_shard(part)
        return model

    expect_training_to_match(shard, True)


def tensor_parallel():
    plan = {"0": ColwiseParallel(), "2": RowwiseParallel()}
    expect_training_to_match(
        lambda model: parallelize_module(model, init_device_mesh("npu", (SIZE,)), plan), False
    )


PARTS = (reductions, moves, messages_and_groups, graphs, ddp, fsdp2, tensor_parallel)

torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
dist.init_process_group("hccl")
for part in PARTS:
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
dist.destroy_process_group()
os.write(1, b"done\n")

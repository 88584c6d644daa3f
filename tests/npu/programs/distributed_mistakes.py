"""For torchrun with two ranks. The argument names the mistake."""

import os
import sys

import torch
import torch.distributed as dist

RANK = int(os.environ["RANK"])


def early_use():
    values = torch.ones(64, device="npu")
    work = dist.all_reduce(values, async_op=True)
    values * 2  # missing-sync
    work.wait()
    values * 3


def order_of_groups():
    values = torch.ones(4, device="npu")
    groups = [dist.group.WORLD, dist.new_group()]
    for group in groups + groups[:: 1 - 2 * RANK]:
        dist.all_reduce(values, group=group)
    values.cpu()


torch.npu.set_device(RANK)
dist.init_process_group("hccl")
globals()[sys.argv[1]]()
dist.destroy_process_group()

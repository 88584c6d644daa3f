"""Each mistake, and then its fix. A comment has the kind of finding for its line, or a note's first words."""

import contextlib
import os
import subprocess

import torch


def reading_empty(is_fixed):
    torch.ones(1000, device="npu")  # the next tensor gets its memory
    x = torch.empty(1000, device="npu")  # note: the tensor was made here
    x[: 1000 if is_fixed else 900] = 1
    return x.sum()  # uninitialized


def adding_to_empty(is_fixed):
    x = (torch.zeros if is_fixed else torch.empty)(9, device="npu")
    x.index_put_([torch.tensor([0]).npu()], torch.ones(1, device="npu"), accumulate=True)
    return x[0].item()  # uninitialized


def a_target_in_the_padding(is_fixed):
    scores = torch.empty(2, 200, device="npu")
    scores[0] = 1
    targets = torch.tensor([5, -100 if is_fixed else 5]).npu()
    return torch.nn.functional.nll_loss(scores, targets)  # uninitialized


def copy_read_too_early(is_fixed):
    x = torch.ones(1000, device="npu").to("cpu", non_blocking=True)  # note: aclrtMemcpyAsync was launched
    if is_fixed:
        torch.npu.current_stream().synchronize()
    return x.sum()  # missing-sync


def no_wait_stream(is_fixed):
    side = torch.npu.Stream()
    x = torch.ones(1000, device="npu")  # note: aclnnInplaceOne, which writes
    if is_fixed:
        side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = x * 2  # missing-sync
    side.synchronize()
    return y


def no_record_stream(is_fixed):
    side = torch.npu.Stream()
    x = torch.ones(1000, device="npu")
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = x * 2  # note: aclnnMuls, which reads
    if is_fixed:
        x.record_stream(side)
    del x
    return y, torch.zeros(1000, device="npu")  # missing-sync


def on_autograds_thread(is_fixed):
    x = torch.ones(1000, device="npu", requires_grad=True)
    y = x * 3
    y.backward(torch.ones_like(x) if is_fixed else torch.empty_like(x))  # uninitialized


def graph_input_freed(is_fixed):
    x, graph = torch.ones(1000, device="npu"), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        y = (x + 1) * 2
    if not is_fixed:
        del x  # note: and freed here
    graph.replay()  # use-after-free
    return y


def refused_call(is_fixed):
    x = torch.ones(3, dtype=torch.float32 if is_fixed else torch.int64, device="npu")
    with contextlib.suppress(RuntimeError):
        x += 0.5  # failed-call


MISTAKES = [
    reading_empty,
    adding_to_empty,
    a_target_in_the_padding,
    copy_read_too_early,
    no_wait_stream,
    no_record_stream,
    on_autograds_thread,
    graph_input_freed,
    refused_call,
]
for mistake in MISTAKES:
    mistake(is_fixed=True)  # no finding comes by way of this line
    torch.npu.synchronize()
    mistake(is_fixed=False)
    torch.npu.synchronize()
print(subprocess.getoutput("echo $LD_PRELOAD") == os.environ.get("LD_PRELOAD", ""))

"""Streams, events, memory, graphs and errors, with the task queue and allocator of the environment."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
import torch_npu

IS_CHECKED = "FOOTHILL_CHECK" in os.environ


def streams_and_events():
    x = torch.randn(512, 512)
    side, start, end = torch.npu.Stream(), *(torch.npu.Event(enable_timing=True) for _ in range(2))
    a = x.npu() * 2
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        start.record()
        b = a @ a
        end.record()
    a.record_stream(side)
    del a
    torch.zeros(512, 512, device="npu")
    torch.npu.current_stream().wait_event(end)
    torch.testing.assert_close(b.cpu(), 4 * x @ x, rtol=1e-4, atol=1e-3)
    end.synchronize()
    assert end.query() and side.query() and start.elapsed_time(end) > 0


def threads():
    def work(x):
        with torch.npu.stream(torch.npu.Stream()):
            on_npu = x.npu()
            return torch.equal(on_npu[on_npu > 0].sort()[0].cpu(), x[x > 0].sort()[0])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, torch.randn(200, 50)))


def pinned_memory():
    x = torch.randn(1000, 100).pin_memory()
    back = (x.to("npu", non_blocking=True) + 1).to("cpu", non_blocking=True)
    torch.npu.current_stream().synchronize()
    assert x.is_pinned() and torch.equal(back, x + 1)
    loader = torch.utils.data.DataLoader(x, batch_size=250, num_workers=1, pin_memory=True)
    assert torch.equal(torch.cat([batch.npu(non_blocking=True) for batch in loader]).cpu(), x)


def growing_and_shrinking():
    tensors = [torch.full([size << 18], float(size), device="npu") for size in (1, 30, 7, 50)]
    del tensors[1]
    torch.npu.empty_cache()
    tensors.append(torch.full([45 << 18], 45.0, device="npu"))
    assert [(each.min().item(), each.max().item()) for each in tensors] == [(n, n) for n in (1, 7, 50, 45)]
    if not IS_CHECKED:
        with pytest.raises(torch.OutOfMemoryError):
            torch.empty(torch.npu.mem_get_info()[1], device="npu")


def two_devices():
    x = torch.arange(6.0)
    assert torch.equal(((x.to("npu:1") * 2).to("npu:0") + 1).cpu(), 2 * x + 1)


def graphs():
    def step(x):
        noise = torch.rand_like(x), torch.randn_like(x), torch.randint(9, x.shape, device="npu")
        return layer(x).relu(), *noise, F.dropout(x, 0.5), x.softmax(-1).multinomial(3)

    layer, x = torch.nn.Linear(16, 8).npu().requires_grad_(False), torch.zeros(4, 16, device="npu")
    graph = torch.npu.NPUGraph()
    step(x)  # the capture gets memory that tensors have had before
    with torch.npu.graph(graph):
        outputs = step(x)
    inputs = torch.randn(3, 4, 16).npu()
    torch.npu.manual_seed(5)
    replayed = []
    for each in inputs:
        x.copy_(each)
        graph.replay()
        replayed.append([output.cpu() for output in outputs])
    torch.npu.manual_seed(5)
    torch.testing.assert_close(replayed, [step(each) for each in inputs], check_device=False, rtol=0, atol=0)


def private_format(x):
    torch.npu.config.allow_internal_format = True
    try:
        return torch_npu.npu_format_cast(x, 29)
    finally:
        torch.npu.config.allow_internal_format = False


def on_another_stream(x):
    side = torch.npu.Stream()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        result = x[torch.tensor([99])]
    torch.npu.current_stream().wait_stream(side)
    return result


def poll(_):
    while not torch.npu.current_stream().query():
        pass


def errors():
    """Each names its cause, however the result is read, and then the process goes on with right values."""
    x = torch.randn(32, 32)
    faults = {
        "aclnnMoeInitRoutingV[23]": lambda x: torch_npu.npu_moe_init_routing_v2(x, x.int(), expert_num=2)[0],
        "no aclop operator Sort": lambda x: torch_npu.npu_sort_v2(x),
        "cannot convert format ND to FRACTAL_NZ": private_format,
        "can't be cast to the desired output type": lambda x: x.long().add_(x),
        "aclnnMatmul.*self has dtype int64": lambda x: x.long()[None] @ x.long()[None],
        r"index 99 is out of the range \[-32, 32\)": on_another_stream,
    }
    readers = (
        torch.Tensor.cpu,
        lambda result: result.flatten()[0].item(),
        lambda _: torch.npu.synchronize(),
        poll,
    )
    for cause, fault in faults.items():
        for factor, read in enumerate(readers, 2):
            with pytest.raises(RuntimeError, match=cause):
                read(fault(x.npu()))
            assert torch.equal((x.npu() * factor).cpu(), x * factor)


streams_and_events()
threads()
pinned_memory()
growing_and_shrinking()
two_devices()
if os.environ.get("TASK_QUEUE_ENABLE") != "2":  # with which the wheel refuses to capture
    graphs()
if not IS_CHECKED:
    errors()
print("done")

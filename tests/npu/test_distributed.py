"""torch.distributed with the hccl backend, under torchrun."""

import json
import re
from pathlib import Path

MISTAKES = Path(__file__).with_name("programs") / "distributed_mistakes.py"


def test_on_one_machine_and_on_one_timeline(run_program, tmp_path):
    result = run_program("distributed.py", "trace", "-o", tmp_path / "trace.json", ranks=2)
    assert (result.returncode, result.stdout) == (0, "done\n" * 2), result.stderr
    events = json.loads((tmp_path / "trace.json").read_text())
    names = {each["pid"]: each["args"]["name"] for each in events if each["name"] == "process_name"}
    spans = {}
    for each in events:
        if each.get("cat") == "collective" and each["name"] == "HcclAllReduce":
            spans.setdefault(names[each["pid"]].split(":")[0], []).append(each)
    assert sorted(spans) == ["rank 0", "rank 1"]
    assert "(count 1001, float32, sum) as rank 1 of 2" in spans["rank 1"][0]["args"]["details"]
    begins, ends, *_ = zip(*spans.values(), strict=True)
    assert max(each["ts"] for each in begins) <= min(each["ts"] for each in ends)


def test_three_ranks(run_program):
    result = run_program("distributed.py", "run", ranks=3)
    assert (result.returncode, result.stdout) == (0, "done\n" * 3), result.stderr


def test_over_the_network_beside_the_gloo_of_pytorch(run_program):
    """On this chip, torch_npu uses the V forms."""
    settings = {"HCCL_IF_IP": "127.0.0.1", "TORCH_USE_RTLD_GLOBAL": "1", "FOOTHILL_SOC": "Ascend910_9391"}
    result = run_program("distributed.py", "check", "--strict", ranks=2, **settings)
    assert (result.returncode, result.stdout) == (0, "done\n" * 2), result.stderr


def test_a_result_that_is_used_too_early_is_found(run_program, tmp_path):
    report = tmp_path / "findings.json"
    result = run_program(MISTAKES.name, "check", "--json", report, ranks=2, arguments=["early_use"])
    (finding,) = json.loads(report.read_text())["findings"]
    line = MISTAKES.read_text().splitlines()[finding["stack"][0]["line"] - 1]
    assert line.endswith(f"# {finding['kind']}") and finding["count"] == 2, result.stderr


def test_groups_in_the_wrong_order_end_with_a_message(run_program):
    result = run_program(MISTAKES.name, "run", ranks=2, arguments=["order_of_groups"])
    assert result.returncode != 0
    for rank in (0, 1):
        assert re.search(rf"rank {rank} of \w+ .* waits in collective 2, HcclAllReduce", result.stderr), (
            result.stderr
        )

"""How much memory this process holds."""

import re
from pathlib import Path


def status_bytes(field: str) -> int:
    """The field is VmRSS for what is resident now, or VmHWM for the peak of that."""
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def forget_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")

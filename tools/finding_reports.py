"""Writes docs/reference/findings.md from what `foothill check` says of the tests' faulty programs."""

import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
INTRODUCTION = """# Findings

One report of [`foothill check`](../guide/checking.md) for each kind, as it is printed, without the
folders of the files. The programs are in `tests/check/programs/`, each with the line that fixes it.
`tools/finding_reports.py` writes this page.
"""


def first_case_of_each_kind() -> dict[str, str]:
    cases: dict[str, str] = {}
    for name in ("memory", "calls", "instructions", "ordering", "cube", "waits", "definedness", "limits"):
        source = (CHECKOUT / "tests/check/programs" / f"{name}.cc").read_text()
        for case, kind in re.findall(r'CASE\((\w+), "([\w-]+)"', source):
            cases.setdefault(kind, case)
    return cases


def main(build: Path) -> None:
    foothill = build / "bin/foothill"
    cases = first_case_of_each_kind()
    page = INTRODUCTION
    for line in subprocess.check_output([foothill, "check", "--list"], text=True).splitlines():
        kind, severity, meaning = line.split(maxsplit=2)
        command = [str(foothill), "check", "--", str(build / "tests/check/check_cases"), cases[kind]]
        output = subprocess.run(command, capture_output=True, text=True).stderr
        # A note is not printed as it is found, but in the summary.
        report = output if severity == "note" else output.partition("foothill check: ")[0]
        report = re.sub(r"(?<![\w:/])/\S*/", "", report)
        page += f"\n## {kind}\n\n{severity.capitalize()}. {meaning}.\n\n```\n{report}```\n"
    (CHECKOUT / "docs/reference/findings.md").write_text(page)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

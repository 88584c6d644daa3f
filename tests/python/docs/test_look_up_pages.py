"""The snippets of the manual's look-up pages run as they are written."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from docs.pages import blocks

CHECKOUT = Path(__file__).resolve().parents[3]
PAGES = sorted(CHECKOUT.glob("docs/*/*.md"))


def snippets(page, language):
    return [block.text for block in blocks(page) if block.language == language]


def shell(script):
    return subprocess.run(["bash", "-ec", script], capture_output=True, text=True)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if snippets(page, "python")], ids=lambda page: page.name
)
def test_python(page, examples):
    assert shell("foothill new my_op").returncode == 0
    subprocess.run(["foothill", "run", sys.executable, "-c", "\n".join(snippets(page, "python"))], check=True)


def test_the_profile_of_the_guide(examples):
    page = CHECKOUT / "docs/guide/profiling.md"
    result = shell("".join(snippets(page, "sh")))
    shown = re.search(r"^```\n(foothill profile: .*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)[1]
    assert result.returncode == 0 and result.stderr.startswith(shown), result.stderr


def test_the_jobs_of_several_ranks(examples):
    guide, reference = CHECKOUT / "docs/guide/distributed.md", CHECKOUT / "docs/reference/hccl.md"
    Path("train.py").write_text(snippets(guide, "py")[0])
    on_loopback = "--rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    result = shell(snippets(guide, "sh")[0].replace("--standalone", on_loopback))
    assert "rank 0: 1.5" in result.stdout and "rank 1: 1.5" in result.stdout, result.stderr
    result = shell("P=$(foothill env --prefix)\n" + snippets(reference, "sh")[0])
    assert result.stdout == "".join(f"rank {rank}: 4 6 14\n" for rank in range(4)), result.stderr


def test_the_manual_lists_the_functions_that_only_refuse():
    groups = re.findall(
        r'^refuse\(".*?"(.*?)\)', (CHECKOUT / "src/clients/CMakeLists.txt").read_text(), re.M | re.S
    )
    page = (CHECKOUT / "docs" / "reference" / "fidelity.md").read_text()
    assert groups and all(", ".join(f"`{name}`" for name in group.split()) in page for group in groups)


def test_the_tutorial(folder):
    page = CHECKOUT / "docs" / "authoring" / "operator-tutorial.md"
    (start, call), (functor, reference) = snippets(page, "sh"), snippets(page, "cpp")
    assert shell(start).returncode == 0

    def edit(name, pattern, replacement):
        path = Path("squared_gap") / name
        path.write_text(re.sub(pattern, replacement, path.read_text(), count=1, flags=re.DOTALL))
        return shell("foothill test squared_gap -o out").stdout

    assert "2 of 5 tests passed" in edit("op_kernel/squared_gap.cpp", r"AscendC::Muls.*?Add\(.*?;", functor)
    (golden,) = snippets(page, "py")
    Path("squared_gap/tests/gen_data.py").write_text(
        re.sub("def reference.*\n.*\n", golden, Path("squared_gap/tests/gen_data.py").read_text())
    )
    assert "5 of 5 tests passed" in edit("tests/squared_gap_test.cpp", r"float Reference.*?}", reference)
    assert shell('eval "$(foothill env)"\n' + call).stdout == "SquaredGap: 40.5 162 364.5 648\n"


def test_the_operator_table_is_current():
    description = shell("foothill ops --json --chip all").stdout
    table = subprocess.check_output(
        [sys.executable, CHECKOUT / "tools/operator_table.py"], input=description, text=True
    )
    assert table == (CHECKOUT / "docs" / "operators" / "operator-table.md").read_text(), "run ./dev format"


def test_the_composite_of_the_contributors_page_is_the_real_one_and_is_short():
    page = CHECKOUT / "docs" / "internals" / "contributing.md"
    operator, entry = snippets(page, "cpp")[0], textwrap.indent(snippets(page, "py")[0], "    ")
    assert operator in (CHECKOUT / "src/ops/loss/regression.cc").read_text()
    assert entry in (CHECKOUT / "tests/python/ops/norm/softmax.py").read_text()
    assert len((operator + entry).splitlines()) <= 25

"""The three walk-throughs work as they are written, and a wrong page would be noticed."""

import json
import re
from pathlib import Path

import pytest

from docs.pages import PageError, follow

TEXT = "```text\n{}\n```\n".format
SH = "```sh\n{}\n```\n".format
NOTE = "```c\n// note.c\nold\n```\n"
EDIT = "```diff\n// note.c\n-{}\n+new\n```\n".format


def test_the_walk_through_for_pytorch(checkout, folder):
    outputs = follow(checkout / "docs/guide/pytorch.md")
    first, last = map(float, re.findall(r"step \d+: loss (\S+)", "".join(outputs)))
    assert last < first / 10


def test_the_walk_through_for_back_ends(checkout, folder):
    follow(checkout / "docs/guide/backends.md")
    assert "aclnnMatmul" in {event["name"] for event in json.loads(Path("trace.json").read_text())}


def test_the_walk_through_for_kernels(checkout, folder):
    outputs = follow(checkout / "docs/guide/first-kernel.md")
    before, after = map(float, re.findall(r"^square +1 +\d+ +(\S+)", "".join(outputs), re.MULTILINE))
    assert after < before / 3
    assert "square.cpp" in Path("foothill-profile/profile.html").read_text()


def test_the_failing_test_of_the_ci_guide(checkout, folder):
    """`./dev release-check` runs its workflows."""
    (output,) = follow(checkout / "docs/guide/ci.md", skip_language="yaml")
    assert "1 failed" in output


def test_the_troubleshooting_page_has_every_code_that_the_sources_return(checkout):
    def text_of(name):
        paths = (checkout / name).rglob("*")
        return "".join(path.read_text() for path in paths if path.suffix in (".h", ".cc", ".in"))

    # Only the foothill command fails with ACL_ERROR_FAILURE, and it prints no code.
    names = set(re.findall(r"\bACL(?:NN)?_ERR\w+", text_of("src"))) - {"ACL_ERROR_FAILURE"}
    numbers = dict(re.findall(r"\b(ACL(?:NN)?_ERR\w+)[ =(]+(\d{6})\b", text_of("include")))
    page = (checkout / "docs/guide/troubleshooting.md").read_text()
    listed = re.findall(r"\d{6}", " ".join(re.findall(r"^\| ([\d, ]+) \|", page, re.MULTILINE)))
    assert set(listed) == {numbers[name] for name in names}


def follow_text(text, **options):
    Path("page.md").write_text(text)
    return follow(Path("page.md"), **options)


def test_a_page_keeps_its_files_variables_and_folder(folder):
    page = SH("mkdir sub && cd sub\nA=1\npip install x") + NOTE + EDIT("old")
    page += SH("echo $A; cat note.c; realpath note.c; false  # exits with status 1") + TEXT(
        "1\n...\nn...\nnote.c"
    )
    page += "```python\nprint(open('../sub/note.c').read().split()[-1])\n```\n"
    assert follow_text(page, skip=("pip ",)) == ["", "1\n// note.c\nnew\nnote.c\n", "new\n"]


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```c\nint x;\n```\n", "page.md:1: this block is neither"),
        ("```\nfoothill info\n```\n", "neither"),
        ("- An item\n\n    ```bash\n    true\n    ```\n", "page.md:3: this block is neither"),
        (NOTE + SH("true"), "no later command uses note.c"),
        (NOTE + SH("cat note.c") + EDIT("old"), "no later command uses note.c"),
        (NOTE + EDIT("other") + SH("cat note.c"), "has the old lines 0 times"),
        (TEXT("1"), "follows no command"),
        (SH("echo 1") + TEXT("2"), "the output was\n1"),
        (SH("echo 1; echo 2") + TEXT("1..."), "the output was"),
        (SH("false && true\ntrue"), "exit status 1"),
        (SH("false | cat"), "exit status 1"),
        (SH("true  # exits with status 1"), "exit status 0"),
    ],
)
def test_a_wrong_page_fails(page, complaint, folder):
    with pytest.raises(PageError, match=complaint):
        follow_text(page)

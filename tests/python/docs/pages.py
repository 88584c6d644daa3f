"""Follows a page of the manual as a reader would: its fenced blocks in order, in the current folder.

A block's language and first line say what it is:

- A block whose first line is a comment with a file's name, such as `// app.c` or `# app.py`, is that file.
- A `diff` block with such a first line edits the file. Its old lines must stand there exactly once.
- A `sh` block is run by bash, and keeps its variables and its folder for the next one. Every command must
  succeed, unless the block ends with the comment `# exits with status N`.
- A `python` block that names no file is run under `foothill run`.
- A `text` block is the whole output of the block before it, standard error included. `...` stands for any
  part of a line, or on a line of its own for any number of lines. Paths leave out the current folder.

Any other block is an error, and so is a file or an edit that no later command uses.
"""

import os
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(
    r"^(?P<fence>[ >]*(?:`{3,}|~{3,})) *(?P<language>[^\n]*)\n(?P<text>.*?)^(?P=fence)$", re.M | re.S
)
FILE_NAME = re.compile(r"(?://|#) ([\w./-]+\.\w+)\n")
STATUS = re.compile(r"# exits with status (\d+)\n\Z")
# A tool reads these files without being given their names.
IMPLIED_BY = {"CMakeLists.txt": "cmake", "conftest.py": "pytest"}
# torch_npu's task queue now and then logs its state, as information, depending on how its threads are timed.
QUEUE_LOG = re.compile(r"^I\d{4} [\d:.]+ +\d+ \S*/torch_npu/csrc/\S+\] .*\n", re.M)
TIMEOUT_S = 1800  # the README builds Foothill


class PageError(AssertionError):
    """The page does not do what it says, or has a block that nothing would run."""


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    @property
    def file(self) -> str | None:
        named = self.language != "text" and FILE_NAME.match(self.text)
        return named[1] if named else None

    @property
    def is_command(self) -> bool:
        return self.language in ("sh", "python") and self.file is None

    def require(self, holds: object, complaint: str) -> None:
        if not holds:
            raise PageError(f"{self.place}: {complaint}")


def blocks(page: Path) -> list[Block]:
    source = page.read_text()
    found = []
    for match in FENCE.finditer(source):
        line = source.count("\n", 0, match.start()) + 1
        found.append(Block(f"{page.name}:{line}", match["language"], textwrap.dedent(match["text"])))
    return found


def follow(page: Path, skip: tuple[str, ...] = (), skip_language: str | None = None) -> list[str]:
    """Returns each command block's output. Shell lines that start with one of `skip` are left out."""
    steps = [block for block in blocks(page) if block.language != skip_language]
    require_that_all_run(steps)
    shell = Shell()
    outputs = []
    for block in steps:
        if block.is_command:
            outputs.append(shell.run(block, skip))
        elif block.language == "text":
            block.require(matches(block.text, outputs[-1]), f"the output was\n{outputs[-1]}")
        elif block.language == "diff":
            edit(shell.folder / block.file, block)
        else:
            path = shell.folder / block.file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text)
    return outputs


def require_that_all_run(steps: list[Block]) -> None:
    for index, block in enumerate(steps):
        if block.language == "text":
            block.require(index > 0 and steps[index - 1].is_command, "this output follows no command")
        elif not block.is_command:
            block.require(block.file, "this block is neither a command, an output nor a named file")
            block.require(is_used(block.file, steps, index), f"no later command uses {block.file}")


def is_used(file: str, steps: list[Block], written_at: int) -> bool:
    """Whether a later command names the file, or names another file of the page that does."""
    text = "".join(block.text for block in steps[written_at:] if block.is_command)
    unused = {block.file for block in steps if block.file}
    while named := {each for each in unused if IMPLIED_BY.get(Path(each).name, Path(each).name) in text}:
        unused -= named
        text += "".join(block.text for block in steps if block.file in named)
    return file not in unused


def matches(shown: str, output: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in output.splitlines())) is not None


def edit(path: Path, diff: Block) -> None:
    lines = diff.text.splitlines()[1:]
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-")
    text = path.read_text()
    diff.require(text.count(old) == 1, f"{path.name} has the old lines {text.count(old)} times")
    path.write_text(text.replace(old, new))


class Shell:
    """The variables and the folder of a reader's terminal."""

    def __init__(self) -> None:
        # Unbuffered, Python's output keeps the order in which a terminal shows it.
        self.variables = os.environ | {"PWD": os.getcwd(), "PYTHONUNBUFFERED": "1"}
        self.variables.pop("TORCH_DEVICE_BACKEND_AUTOLOAD", None)

    @property
    def folder(self) -> Path:
        return Path(self.variables["PWD"])

    def run(self, block: Block, skip: tuple[str, ...]) -> str:
        if block.language == "python":
            script = f"foothill run python - <<'END_OF_BLOCK'\n{block.text}END_OF_BLOCK"
        else:
            # Bash would go on after a command that fails before `&&`.
            lines = [line.replace(" && ", "; ") for line in block.text.splitlines()]
            script = "\n".join(line for line in lines if not line.startswith(skip))
        with tempfile.NamedTemporaryFile() as state:
            result = subprocess.run(
                [
                    "bash",
                    "-aeo",
                    "pipefail",
                    "-c",
                    f"trap 'env -0 > \"$1\"' EXIT\n{script}",
                    "sh",
                    state.name,
                ],
                cwd=self.folder,
                env=self.variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=TIMEOUT_S,
            )
            self.variables = dict(each.split("=", 1) for each in os.fsdecode(state.read()).split("\0")[:-1])
        output = QUEUE_LOG.sub("", result.stdout).replace(f"{self.folder}/", "")
        expected = int(status[1]) if (status := STATUS.search(block.text)) else 0
        block.require(result.returncode == expected, f"exit status {result.returncode}, after\n{output}")
        return output

import json
import os
import subprocess
from pathlib import Path

import pytest

import foothill


class Probe:
    """The program of `foothill probe`, which makes any call from its text, through the C API."""

    def __init__(self, folder):
        self.source = folder / "probe.cpp"
        self.program = folder / "probe"
        subprocess.run(["foothill", "probe", "-o", self.source], check=True)
        # As its first lines say, with nothing of Foothill's but the toolkit's headers and libraries.
        root = foothill.ROOT
        flags = [
            f"-I{root}/include",
            f"-L{root}/lib64",
            f"-Wl,-rpath,{root}/lib64",
            "-Wl,--disable-new-dtags",
        ]
        strict = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]
        libraries = ["-lascendcl", "-lnnopbase", "-ldl"]
        subprocess.run(["c++", *strict, self.source, "-o", self.program, *flags, *libraries], check=True)
        lines = (root / "share/foothill/probe/samples.txt").read_text().splitlines()
        self.samples = {line.split()[0].removeprefix("aclnn"): line for line in lines if line[0] != "#"}

    def run(self, calls, launcher=(), **settings):
        """Leaves recording.json in the current folder."""
        arguments = ["recording.json"]
        if calls is not None:
            Path("calls.txt").write_text("\n".join(calls))
            arguments.append("calls.txt")
        command = [*launcher, self.program, *arguments]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    def record(self, calls, chip="Ascend910B3", refuse="0"):
        result = self.run(calls, FOOTHILL_SOC=chip, FOOTHILL_REFUSE=refuse)
        assert result.returncode == 0, result.stderr
        return json.loads(Path("recording.json").read_text())["calls"]

    def findings(self, calls, *options, chip="Ascend910B3", refuse="0"):
        launcher = ["foothill", "check", "--json", "findings.json", *options, "--"]
        result = self.run(calls, launcher, FOOTHILL_SOC=chip, FOOTHILL_REFUSE=refuse)
        report = json.loads(Path("findings.json").read_text())
        assert report["program_status"] == 0, result.stderr
        assert result.returncode == any(each["severity"] == "error" for each in report["findings"])
        return report["findings"]


@pytest.fixture(scope="session")
def probe(tmp_path_factory, _private_settings):
    return Probe(tmp_path_factory.mktemp("probe"))


@pytest.fixture(autouse=True)
def _in_folder(folder):
    pass

"""The action and the workflows, as far as they can be tried without GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import conda_forge
import pytest
import yaml
from conda_forge import CHECKOUT

from docs.pages import blocks

PAGE = blocks(CHECKOUT / "docs/guide/ci.md")
PYTORCH, CPP = (block.text for block in PAGE if block.language == "yaml")
OUR_ACTION = re.compile(r"OWNER/foothill@(\S+)")


def test_actionlint_accepts_our_workflows_and_those_of_the_manual():
    shutil.copytree(CHECKOUT / ".github", ".github")
    shutil.copy(CHECKOUT / "action.yml", ".")
    subprocess.run(["git", "init", "--quiet"], check=True)
    # As a local action, its inputs are checked too.
    for name, text in (("pytorch", PYTORCH), ("cpp", CPP)):
        Path(f".github/workflows/{name}.yml").write_text(OUR_ACTION.sub("./", text))
    subprocess.run([conda_forge.prefix_with("actionlint", "actionlint") / "bin/actionlint"], check=True)


class Runner:
    """Runs the shell steps of a job, and those of our action. Others' actions do nothing."""

    def __init__(self, home, wheel):
        self.files = {name: home / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT")}
        self.variables = os.environ | {name: str(path) for name, path in self.files.items()}
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, "action"], check=True)
        self.variables |= {
            "RUNNER_TEMP": str(home / "runner temp"),
            "GITHUB_ACTION_PATH": str(home / "action"),
        }
        # In place of GitHub's command, which would download this version's wheel.
        tag = f"v{wheel.name.split('-')[1]}"
        Path("venv/bin/gh").write_text(
            f'#!/bin/bash\n[[ "$1 $2 $3" == "release download {tag}" && {wheel.name} == $7 ]] &&\n'
            f'mkdir -p "$9" && cp "{wheel}" "$9"\n'
        )
        Path("venv/bin/gh").chmod(0o755)

    def run(self, steps, context):
        """Returns the exit status."""
        for step in steps:
            if ours := OUR_ACTION.fullmatch(step.get("uses", "")):
                action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
                given = {name: each["default"] for name, each in action["inputs"].items()} | step.get(
                    "with", {}
                )
                values = {f"inputs.{name}": str(value).lower() for name, value in given.items()}
                values |= {
                    "github.action_ref": ours[1],
                    "github.action_repository": "o/r",
                    "github.token": "",
                }
                assert self.run(action["runs"]["steps"], values) == 0
            elif "run" in step and (status := self.run_shell(step, context)):
                return status
        return 0

    def run_shell(self, step, context):
        own = {name: context[value.strip("${} ")] for name, value in step.get("env", {}).items()}
        for path in self.files.values():
            path.write_text("")
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        status = subprocess.run(command, env=self.variables | own, cwd="project").returncode
        self.variables |= dict(
            line.split("=", 1) for line in self.files["GITHUB_ENV"].read_text().splitlines()
        )
        for folder in self.files["GITHUB_PATH"].read_text().splitlines():
            self.variables["PATH"] = f"{folder}:{self.variables['PATH']}"
        return status


@pytest.fixture
def run_workflow(home, wheel, activate):
    """Of the folder `project`. Returns the exit status, and the file and line of each finding."""

    def run(text):
        activate(sys.executable)
        (job,) = yaml.safe_load(text)["jobs"].values()
        status = Runner(home, wheel).run(job["steps"], {})
        (report,) = json.loads(Path("project", job["steps"][-1]["with"]["sarif_file"]).read_text())["runs"]
        assert report["invocations"][0]["executionSuccessful"]
        places = [each["locations"][0]["physicalLocation"] for each in report["results"]]
        return status, [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places]

    Path("project").mkdir()
    return run


def test_the_workflow_for_pytorch_fails_at_the_line_of_a_mistake(run_workflow):
    (test,) = (block for block in PAGE if block.file == "test_scale.py")
    Path("project/test_scale.py").write_text(test.text)
    assert run_workflow(PYTORCH) == (1, [("test_scale.py", 6)])


@pytest.mark.parametrize("ref", ["the release", "main"])
def test_the_workflow_for_cpp_passes_a_sound_project(run_workflow, ref):
    shutil.copy(CHECKOUT / "examples/baddbmm.c", "project")
    Path("project/CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.16)
        project(app C)
        include_directories($ENV{ASCEND_HOME_PATH}/include)
        link_directories($ENV{ASCEND_HOME_PATH}/lib64)
        add_executable(app baddbmm.c)
        target_link_libraries(app ascendcl nnopbase opapi)
        enable_testing()
        add_test(NAME app COMMAND app)"""
    )
    assert run_workflow(CPP if ref != "main" else OUR_ACTION.sub("OWNER/foothill@main", CPP)) == (0, [])

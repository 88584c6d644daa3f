import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urljoin, urlparse


def sarif_run(*command, status=1, **options):
    sarif = Path("out.sarif").absolute()
    result = subprocess.run(["foothill", "check", "--sarif", sarif, "--", *command], **options)
    report = json.loads(sarif.read_text())
    assert (result.returncode, report["version"], len(report["runs"])) == (status, "2.1.0", 1)
    return report["runs"][0]


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def test_a_finding_has_its_line_in_the_checkout_its_rule_and_its_notes(project):
    Path("a #1 中").mkdir()
    for name in ("k.cpp", "mistakes.py"):
        Path(name).rename(Path("a #1 中") / name)
    script = "import mistakes\nfor _ in range(3): mistakes.twice(False)\nmistakes.warn()"
    run = sarif_run(sys.executable, "-c", script, cwd="a #1 中")
    race, call = run["results"]
    kernel = "a%20%231%20%E4%B8%AD/k.cpp"
    # Each launch races twice: Muls reads the buffer, and writes it.
    assert (race["ruleId"], race["level"], race["occurrenceCount"]) == ("pipe-race", "error", 6)
    assert [place(each) for each in race["locations"] + race["relatedLocations"][:1]] == [
        (kernel, 11),
        (kernel, 9),
    ]
    assert race["message"]["text"].startswith("Muls reads") and "\nFix: " in race["message"]["text"]
    assert (call["level"], place(call["locations"][0])) == ("warning", (kernel[:-5] + "mistakes.py", 7))
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
    base = run["originalUriBaseIds"][
        race["locations"][0]["physicalLocation"]["artifactLocation"]["uriBaseId"]
    ]
    assert Path(unquote(urlparse(urljoin(base["uri"], kernel)).path)) == project / "a #1 中" / "k.cpp"


def test_a_finding_in_an_installed_library_is_shown_at_its_caller(project):
    library = Path("venv/site-packages")
    library.mkdir(parents=True)
    for name in ("k.cpp", "mistakes.py"):
        Path(name).rename(library / name)
    Path("app.py").write_text(f"import sys\nsys.path.append('{library}')\nimport mistakes\nmistakes.warn()\n")
    (result,) = sarif_run(sys.executable, "app.py", status=0)["results"]
    assert place(result["locations"][0]) == ("app.py", 4)
    assert place(result["stacks"][0]["frames"][0]["location"]) == (f"{library}/mistakes.py", 7)


def test_a_finding_in_generated_code_is_shown_at_a_real_file(project):
    Path("my-packages").mkdir()
    Path("my-packages/app.py").write_text(
        'exec(open("mistakes.py").read().replace("__file__", "\'m\'"))\nwarn()\n'
    )
    (result,) = sarif_run(sys.executable, "my-packages/app.py", status=0)["results"]
    assert place(result["locations"][0]) == ("my-packages/app.py", 2)


def test_a_crash_without_debug_information_still_gives_each_finding_a_place(folder):
    Path("app.c").write_text(
        '#include <stdlib.h>\n#include "acl/acl.h"\n'
        "int main() { aclInit(0); aclrtSetDevice(0); aclrtFree((void*)64); abort(); }"
    )
    subprocess.run(["foothill", "cc", "-g0", "app.c", "-o", "app"], check=True)
    run = sarif_run("./app", status=134)
    assert [place(each["locations"][0]) for each in run["results"]] == [("app", None)]
    assert run["invocations"][0]["exitCode"] == 134


def test_a_run_that_checked_nothing_does_not_pass_for_a_clean_one(folder):
    run = sarif_run("true", status=0)
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], False)


def test_a_file_that_cannot_be_written_is_refused_before_the_run(folder):
    command = ["foothill", "check", "--sarif", "no/such.sarif", "--", "touch", "ran"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "cannot write no/such.sarif" in result.stderr and not Path("ran").exists()

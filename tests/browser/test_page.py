"""The profile's page in Chromium. `./dev browser` runs these."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FOOTHILL = Path(sys.executable).with_name("foothill")
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"

# It comes before the page's own script, so that it sees that one's errors.
WATCHER = (
    "<script>const errors = []; addEventListener('error', (event) => errors.push(event.message));</script>"
)
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((each) => each.textContent);
const press = (name) => all("button").find((each) => each.textContent === name).click();
"""


@pytest.fixture
def profile(tmp_path, monkeypatch):
    """Builds and profiles a source. Gives the report."""
    monkeypatch.chdir(tmp_path)

    def run(source, *options):
        subprocess.run([FOOTHILL, "cc", f"-I{EXAMPLES}", source, "-o", "app"], check=True)
        subprocess.run(
            [FOOTHILL, "profile", "-o.", "--json=report.json", *options, "--", "./app"], check=True
        )
        return json.loads(Path("report.json").read_text())

    return run


def evaluate(body):
    """Gives what a function with this body returns once the page has loaded."""
    script = f"""<script>{{ {HELPERS}
        const result = (() => {{ {body} }})();
        document.body.textContent = `RESULT${{JSON.stringify([errors, result])}}END`; }}</script>"""
    page = Path("profile.html").read_text().replace("<body>", "<body>" + WATCHER, 1)
    Path("tried.html").write_text(page + script)
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--log-level=3",
        "--user-data-dir=browser",
    ]
    dom = subprocess.check_output(
        [*command, "--dump-dom", Path("tried.html").absolute().as_uri()], text=True, timeout=120
    )
    errors, result = json.loads(html.unescape(re.search("<body>RESULT(.*)END", dom)[1]))
    assert errors == []
    return result


def test_it_shows_advice_timeline_roofline_and_source(profile):
    (kernel,) = profile(EXAMPLES / "slow_exp.cpp")["kernels"]
    shown = evaluate("""return {
        note: texts("#note")[0],
        kinds: texts(".advice div b"),
        targets: all(".advice a")
            .map((link) => document.querySelector(link.hash).querySelector(".text").textContent),
        lanes: texts("#timeline text").filter((text) => /^(MTE.|V)$/.test(text)),
        roof: texts("#roofline text").at(-1),
        cores: all("#cores rect").length,
        exp: [...all(".source tr").find((row) => row.textContent.includes("Exp(result")).cells]
            .map((cell) => cell.textContent),
        requests: performance.getEntriesByType("resource").length,
        broken: /NaN|undefined|null\\b|Infinity/.test(document.querySelector("main").innerHTML),
    }""")
    assert "estimate" in shown["note"]
    assert shown["kinds"] == [advice["kind"] for advice in kernel["advice"]] != []
    assert {re.search("<<<|DataCopy|InitBuffer", line)[0] for line in shown["targets"]} == {
        "<<<",
        "DataCopy",
        "InitBuffer",
    }
    assert shown["lanes"] == ["MTE2", "V", "MTE3"]
    assert shown["roof"] == f"{kernel['estimate']['roofline']['reached']:.0%} of the roof"
    assert shown["exp"][3:7] == ["V", "1,024", "4 MiB", "100%"]
    assert (shown["cores"], shown["requests"], shown["broken"]) == (8, 0, False)


def test_the_timeline_zooms_and_leads_to_lines(profile):
    profile(EXAMPLES / "slow_exp.cpp")
    at_first, closer, whole, pointed, line = evaluate("""
        const boxes = () => all("#timeline rect").length;
        const counts = [boxes(), (press("Zoom in"), boxes()), (press("Show all"), boxes())];
        for (const kind of ["pointerenter", "click"])
            all("#timeline rect")[0].dispatchEvent(new PointerEvent(kind));
        return [...counts, texts("#pointed")[0], document.querySelector(location.hash).textContent];""")
    assert closer < at_first < whole == 3 * 128
    assert pointed.startswith("DataCopy at slow_exp.cpp:") and "DataCopy(tile" in line


def test_source_and_names_stay_text(profile):
    source = Path("<img src=x> 算子.cpp")
    text = (
        (EXAMPLES / "slow_exp.cpp")
        .read_text()
        .replace("Exp(result, tile, kTile);", f"Exp(result, tile, kTile);  // {MARKUP} 注释")
    )
    named = f"FOOTHILL_LAUNCHER({json.dumps(MARKUP)}, 1, slow_exp)(x.data(), z.data());\n  slow_exp<<<"
    source.write_text(text.replace("slow_exp<<<", named), encoding="utf-8-sig", newline="\r\n")
    profile(source.absolute())
    images, title, names, code, cores = evaluate("""
        const cores = all("#kernels button")
            .map((_, index) => (all("#kernels button")[index].click(), all("#cores rect").length));
        return [all("img").length, document.title, texts("#kernels button"), texts("#source")[0], cores];""")
    assert (images, title) == (0, "Foothill profile: estimates")
    assert dict(zip(names, cores, strict=True)) == {MARKUP: 1, "slow_exp": 8}
    assert f"{MARKUP} 注释" in code and source.name in code


@pytest.mark.parametrize(
    ("example", "options", "expected"),
    [
        ("slow_exp.cpp", ["--chip=310P3"], "counts but no estimate"),
        ("matmul.cpp", [], "Matmul"),
        ("mmad_matmul.cpp", [], "cube core 0"),
    ],
)
def test_other_kinds_of_kernel(profile, example, options, expected):
    profile(EXAMPLES / example, *options)
    text, markup = (
        evaluate("""const main = document.querySelector("main"); document.querySelector("#source").remove();
        return [main.textContent, main.innerHTML];""")
    )
    assert expected in text
    assert not re.search("NaN|undefined|null|Infinity", markup)

"""The README works as it is written, and agrees with its translation and with the manual."""

import re

import pytest

import foothill
from docs.pages import blocks, follow


def test_the_commands(checkout, examples):
    """`./dev release-check` runs those that install too, and `./dev bare-root` those that run these tests."""
    outputs = "".join(follow(checkout / "README.md", skip=("./dev ", "python3 -m venv ", "pip install ")))
    assert (
        "Baddbmm: 6 8.2" in outputs and "foothill profile: " in outputs and "5 of 5 tests passed" in outputs
    )


def test_the_translation_has_the_same_snippets_and_links(checkout):
    def parts(name):
        code = [re.sub(r" +# .*", "", block.text) for block in blocks(checkout / name)]
        return code, re.findall(r"\]\((docs/[^)]+)\)", (checkout / name).read_text())

    assert parts("README.zh.md") == parts("README.md")


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_figures_are_those_of_the_manual(name, checkout):
    def found(page, pattern):
        return re.findall(pattern, (checkout / "docs" / page).read_text(), re.MULTILINE)

    speed = "reference/performance.md"
    models, _, training = found(speed, r"^\| \*\*Geometric mean\*\* \| +\| \*\*([\d.]+)")[:3]
    operators = found(speed, r"^\| \*\*All\*\* \| [^|]+ \| \*\*([\d.]+)")[0]
    (resnet,) = found(speed, r"^\| ResNet-50, 1 image (?:\|[^|]+){3}\| ([\d.]+)")
    (conformance,) = found("reference/conformance.md", r"^\| float32 \| values .*\(([\d.]+)%\)")
    (tutorials,) = found("guide/tutorials.md", r"^(\d+) of (\d+) runs pass")
    expected = [f"{float(each):.1f}" for each in (models, training, operators, resnet)]
    expected += [conformance, *tutorials, str(len(dir(foothill.aclnn)))]
    claims = (checkout / name).read_text().partition("benchmark.svg)")[2].rpartition("\n## ")[0]
    assert re.findall(r"(?<![\w.-])(?<!Ascend )\d+(?:\.\d+)?", claims, re.ASCII) == expected


def test_the_manual_names_this_version(checkout):
    pages = "".join(page.read_text() for page in checkout.glob("docs/*/*.md"))
    assert set(re.findall(r"foothill(?:@v|-)(\d+\.\d+\.\d+)", pages)) == {foothill.__version__}

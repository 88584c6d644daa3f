"""MkDocs hooks, which let the manual stay plain files that link to each other and to the source.

The site's menu is the table of contents in docs/index.md, and a file outside docs/ that a page links to
becomes a page of the site.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

# From docs/FOLDER/PAGE.md.
OUTSIDE_LINK = re.compile(r"\]\(\.\./\.\./([^)#]+?)/?\)")
LANGUAGES = {".asc": "cpp", ".cc": "cpp", ".h": "cpp", ".txt": "cmake", ".tsv": "text"}


def on_config(config: MkDocsConfig) -> None:
    contents = (Path(config.docs_dir) / "index.md").read_text().partition("\n## Contents\n")[2]
    config.nav = [{"Foothill": "index.md"}]
    for section in contents.split("\n### ")[1:]:
        pages = re.findall(r"^\| \[([^]]+)\]\(([^)]+)\)", section, re.MULTILINE)
        config.nav.append({section.partition("\n")[0]: [{title: path} for title, path in pages]})


def listing(checkout: Path, name: str) -> str:
    """Of a file, or of all files in a folder."""
    path = checkout / name
    text = f"---\nsearch:\n  exclude: true\n---\n# {name}\n"
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if not file.is_dir() and "__pycache__" not in file.parts:
            text += f"\n## {file.relative_to(path)}\n" if path.is_dir() else ""
            text += f"\n`````{LANGUAGES.get(file.suffix, file.suffix[1:])}\n{file.read_text()}`````\n"
    return text


def on_files(files: Files, config: MkDocsConfig) -> None:
    checkout = Path(config.docs_dir).parent
    linked = {
        name for page in files.documentation_pages() for name in OUTSIDE_LINK.findall(page.content_string)
    }
    for name in sorted(linked):
        page = f"source/{name}.md"
        files.append(
            File.generated(config, page, content=listing(checkout, name), inclusion=InclusionLevel.NOT_IN_NAV)
        )


def on_page_markdown(markdown: str, **_: object) -> str:
    return OUTSIDE_LINK.sub(r"](../source/\1.md)", markdown)

"""What programs, kernels and packages that were built with the first release depend on.

The two lists come from that release's libraries, and from the debug information of its headers.
"""

import ctypes
import subprocess
from pathlib import Path

import foothill

HERE = Path(__file__).parent


def rows(name):
    return [line.split() for line in (HERE / name).read_text().splitlines() if not line.startswith("#")]


def test_each_library_still_exports_its_symbols():
    missing = []
    for (name,) in rows("symbols.txt"):
        if name.endswith(":"):
            library = ctypes.CDLL(str(foothill.ROOT / "lib64" / name[:-1]))
        elif not hasattr(library, name):
            missing.append(name)
    assert not missing


def assertions(kind, name, *facts):
    if kind == "include":
        yield f'#include "{name}"'
    elif kind == "struct":
        yield f"static_assert(sizeof({name}) == {facts[0]});"
        for member, offset in (fact.split("@") for fact in facts[1:]):
            yield f"static_assert(__builtin_offsetof({name}, {member}) == {offset});"
    else:
        if kind == "enum":
            yield f"static_assert(sizeof({name}) == {facts[0]});"
        for member, value in (fact.split("=") for fact in facts if "=" in fact):
            yield f"static_assert(static_cast<long long>({name}::{member}) == {value});"


def test_the_headers_keep_their_numbers_and_layouts(folder):
    lines = [line for row in rows("numbers.txt") for line in assertions(*row)]
    Path("numbers.cpp").write_text("\n".join(lines))
    flags = ["-fno-access-control", "-Wno-invalid-offsetof", "-c"]
    result = subprocess.run(["foothill", "cc", *flags, "numbers.cpp"], capture_output=True, text=True)
    assert result.returncode == 0 and len(lines) > 500, result.stderr

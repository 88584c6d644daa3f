"""Operator projects, and the packages that are built from them."""

import errno
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from foothill import _native, _operators, _prototypes, _toolkit
from foothill._authored import AuthoredOperator
from foothill._errors import Error
from foothill._toolkit import Macros, PathLike

LIBRARY = "op_api/lib/libcust_opapi.so"
LARGEST_HEADER = 16 << 20


def _text_of(header: Path) -> str:
    if header.stat().st_size > LARGEST_HEADER:
        raise Error(f"{header} is larger than 16 MiB, the limit for such a file", _toolkit.INVALID_FILE)
    return header.read_text(encoding="utf-8", errors="replace")


class Package:
    """Has an attribute for each operator, which is named and called like those of `foothill.aclnn`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._library = _toolkit.open_library(folder / LIBRARY)
        self._prototypes: dict[str, _prototypes.Prototype] = {}
        self._generated: set[str] = set()
        for header in sorted(folder.glob("op_api/include/*.h")):
            text = _text_of(header)
            declared = {prototype.name: prototype for prototype in _prototypes.from_header(text)}
            self._prototypes.update(declared)
            if "#define FOOTHILL_GENERATED_" in text:
                self._generated.update(declared)

    def _bind(self, name: str) -> Callable[..., Any]:
        native = _operators.bind(self._library, self._prototypes[name])
        if name in self._generated:
            definitions = _native.definitions_in(os.fsencode(self._library._name))
            # The longest type first, since MyOpV2 may be a type and not a version of MyOp.
            for operator_type in sorted(definitions, key=len, reverse=True):
                if match := re.fullmatch(rf"(?:Inner)?{operator_type}(?:V(\d+))?", name):
                    return AuthoredOperator(native, definitions[operator_type], int(match[1] or 0))
        return native

    def __getattr__(self, name: str) -> Callable[..., Any]:
        prototypes = vars(self).get("_prototypes", {})
        if name not in prototypes:
            raise _operators.missing("the package", name, prototypes)
        operator = vars(self)[name] = self._bind(name)
        return operator

    def __dir__(self) -> list[str]:
        return list(self._prototypes)

    def __repr__(self) -> str:
        return f"<{self._folder}, with the operators {', '.join(self._prototypes)}>"


def load(
    folder: PathLike,
    *,
    defines: Macros | None = None,
    include_dirs: Iterable[PathLike] = (),
    flags: Iterable[str] = (),
    skip_inference: bool = False,
) -> Package:
    """Loads the output of `foothill build`, or builds a project and loads that.

    The options are those of `compile` and `foothill build`, and apply to a project. Only what has changed is
    rebuilt. Raises CompileError with the builder's text.
    """
    path = Path(folder).resolve()
    if not path.is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such project or package folder", str(folder))
    options = _toolkit.build_options(defines, include_dirs, flags) + ["--skip-inference"] * skip_inference
    if (path / "op_host").is_dir() or not (path / LIBRARY).exists():
        with _toolkit.build("build", path, options) as output:
            return Package(output)
    if options:
        raise ValueError(f"{path} is built already, so build options have no effect")
    return Package(path)

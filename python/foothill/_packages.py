"""Operator projects, and the packages that are built from them."""

import errno
from collections.abc import Iterable
from pathlib import Path

from foothill import _native, _operators, _prototypes, _toolkit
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
        self._prototypes = {
            prototype.name: prototype
            for header in sorted(folder.glob("op_api/include/*.h"))
            for prototype in _prototypes.from_header(_text_of(header))
        }

    def __getattr__(self, name: str) -> _native.Operator:
        prototypes = vars(self).get("_prototypes", {})
        if name not in prototypes:
            raise _operators.missing("the package", name, prototypes)
        operator = vars(self)[name] = _operators.bind(self._library, prototypes[name])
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
        return Package(_toolkit.build("build", path, options))
    if options:
        raise ValueError(f"{path} is built already, so build options have no effect")
    return Package(path)

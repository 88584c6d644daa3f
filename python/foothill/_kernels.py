"""Files of Ascend C kernels."""

import errno
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from foothill import _native, _toolkit
from foothill._errors import CompileError
from foothill._toolkit import Macros, PathLike


class Kernel:
    """`kernel[blocks](arguments...)` runs it on that many blocks, and returns when all are done.

    A pointer takes a contiguous array or tensor, bytes or None. A struct takes its bytes, such as a
    ctypes.Structure.
    """

    def __init__(self, name: str, describe: int) -> None:
        self._kernel = _native.Kernel(name, describe)
        self._signature = f"{name}[blocks]({', '.join(self._kernel.parameter_names())})"

    def __getitem__(self, blocks: int) -> Callable[..., None]:
        return functools.partial(self._kernel.launch, blocks)

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        raise TypeError(f"a launch needs a number of blocks: {self._signature}")

    def __repr__(self) -> str:
        return f"<kernel {self._signature}>"

    __iter__ = None  # or __getitem__ would make it an endless sequence


class KernelModule:
    """Has an attribute for each kernel of a file. `module["a::k"]` gives the kernel of one namespace."""

    def __init__(self, source: Path, kernels: dict[str, Kernel]) -> None:
        self._description = f"{source}, with the kernels {', '.join(kernels)}"
        self._kernels = kernels
        own_names = [name.rpartition("::")[2] for name in kernels]
        for (name, kernel), own_name in zip(kernels.items(), own_names, strict=True):
            if name == own_name or own_names.count(own_name) == 1:
                vars(self)[own_name] = kernel

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"there is no kernel {name!r} in {self._description}")
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if namesakes := [each for each in vars(self).get("_kernels", ()) if each.endswith(f"::{name}")]:
            raise AttributeError(f"several kernels are named {name}; choose one as in [{namesakes[0]!r}]")
        raise AttributeError(f"there is no kernel {name!r} in {vars(self).get('_description')}")

    __iter__ = None

    def __repr__(self) -> str:
        return f"<{self._description}>"


def compile(
    source: PathLike,
    *,
    defines: Macros | None = None,
    include_dirs: Iterable[PathLike] = (),
    flags: Iterable[str] = (),
) -> KernelModule:
    """Builds a file of kernels, unless it and its headers have the contents that they had the last time.

    `defines` maps macros to their values, or to None, and `flags` go to the compiler. Several processes may
    compile one file at once. Raises CompileError with the compiler's text.
    """
    path = Path(source).resolve()
    if not path.is_file():
        raise FileNotFoundError(errno.ENOENT, "no such kernel file", str(source))
    with _toolkit.build(
        "build-kernels", path, _toolkit.build_options(defines, include_dirs, flags)
    ) as output:
        names = _toolkit.functions_in(output)
        if not names:
            raise CompileError(
                f"{path} defines no __global__ function. A template needs a plain one that calls it"
            )
        library = _toolkit.open_library(output / "libkernels.so")
    addresses = (_toolkit.address_of(library, f"foothill_describe_{number}") for number in range(len(names)))
    return KernelModule(
        path, {name: Kernel(name, address) for name, address in zip(names, addresses, strict=True)}
    )

"""The built-in operators, without "aclnn" in their names.

Each takes the arguments of its aclnn<Name>GetWorkspaceSize but for the last two, and returns when its outputs
are written:

    foothill.aclnn.Add(x, y, 1.0, out)

One whose result has a size that depends on the data returns the part of its output that it filled:

    positions = foothill.aclnn.Nonzero(x, out)
"""

import ctypes
import functools
import typing
from pathlib import Path

from foothill import _operators, _prototypes, _toolkit


@functools.cache
def _catalogue() -> dict[str, _prototypes.Prototype]:
    description = Path(__file__).with_name("operators.json").read_text()
    return {prototype.name: prototype for prototype in _prototypes.from_description(description)}


def __getattr__(name: str) -> typing.Any:
    if name == "__all__":
        return __dir__()
    if name.startswith("__") or name not in _catalogue():
        raise _operators.missing(__name__, name, () if name.startswith("__") else _catalogue())
    operator = _operators.bind(ctypes.CDLL(str(_toolkit.ROOT / "lib64" / "libopapi.so")), _catalogue()[name])
    globals()[name] = operator
    return operator


def __dir__() -> list[str]:
    return list(_catalogue())

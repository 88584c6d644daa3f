"""The CANN operator stack on ordinary CPUs.

`foothill.aclnn` has the built-in operators, `compile` builds a file of Ascend C kernels, and `load` an
operator project. All take NumPy arrays and PyTorch tensors without copying them. `profile` estimates how
fast kernels are on a device.
"""

from foothill import aclnn
from foothill._device_memory import to_device
from foothill._errors import CompileError, Error
from foothill._kernels import Kernel, KernelModule, compile
from foothill._packages import Package, load
from foothill._profile import Profile, profile
from foothill._toolkit import ROOT

__all__ = [
    "ROOT",
    "CompileError",
    "Error",
    "Kernel",
    "KernelModule",
    "Package",
    "Profile",
    "aclnn",
    "compile",
    "load",
    "profile",
    "to_device",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'foothill' has no attribute {name!r}")
    from importlib.metadata import version  # slow to import

    return version("foothill")

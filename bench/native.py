"""Foothill's C API and the native timing loops, through ctypes."""

import ctypes
import math
import os
from collections.abc import Callable, Sequence
from ctypes import byref, c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

import torch

from onednn import OneDnn

Repeat = Callable[[int], None]
"""Does one piece of work the given number of times."""

ACL_DTYPES = {torch.float32: 0, torch.float16: 1, torch.bfloat16: 27}
ACL_FORMAT_ND = 2


class Native:
    """One device and one stream. Its tensors are device memory that PyTorch works on too."""

    def __init__(self, build: Path, peers: Path) -> None:
        self._library = ctypes.CDLL(str(build / "bench" / "libbench_native.so"))
        # PyTorch exports MKL's functions under the same names, and holds another version of oneDNN.
        self._openblas, onednn = (
            ctypes.CDLL(str(peers / "lib" / name), mode=os.RTLD_DEEPBIND)
            for name in ("libopenblas.so.0", "libdnnl.so.3")
        )
        self._library.aclGetRecentErrMsg.restype = c_char_p
        self._library.aclCreateTensor.restype = c_void_p
        self._library.aclCreateScalar.restype = c_void_p
        self._openblas.openblas_get_config.restype = c_char_p
        self.onednn = OneDnn(onednn, self._library)
        self._stream = c_void_p()
        self._owned: list[tuple[str, c_void_p]] = []
        self._call("aclInit", None)
        self._call("aclrtSetDevice", 0)
        self._call("aclrtCreateStream", byref(self._stream))

    def _call(self, name: str, *arguments: object) -> None:
        if getattr(self._library, name)(*arguments) != 0:
            raise RuntimeError(self._library.aclGetRecentErrMsg().decode())

    def random(self, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
        """A tensor of values between -1 and 1, valid until `release`."""
        size = math.prod(shape) * dtype.itemsize
        address = c_void_p()
        self._call("aclrtMalloc", byref(address), c_size_t(size), 0)
        self._owned.append(("aclrtFree", address))
        memory = (ctypes.c_byte * size).from_address(address.value or 0)
        return torch.frombuffer(memory, dtype=dtype).view(*shape).uniform_(-1, 1)

    def release(self) -> None:
        self.onednn.release()
        while self._owned:
            self._call(*self._owned.pop())

    def _word(self, argument: torch.Tensor | float | int) -> int:
        if isinstance(argument, int):
            return argument
        if isinstance(argument, float):
            handle: int = self._library.aclCreateScalar(byref(c_float(argument)), ACL_DTYPES[torch.float32])
            self._owned.append(("aclDestroyScalar", c_void_p(handle)))
            return handle
        rank = c_uint64(argument.dim())
        shape = (c_int64 * argument.dim())(*argument.shape)
        strides = (c_int64 * argument.dim())(*argument.stride())
        dtype, data = ACL_DTYPES[argument.dtype], c_void_p(argument.data_ptr())
        handle = self._library.aclCreateTensor(
            shape, rank, dtype, strides, c_int64(0), ACL_FORMAT_ND, shape, rank, data
        )
        self._owned.append(("aclDestroyTensor", c_void_p(handle)))
        return handle

    def operator(self, name: str, *arguments: torch.Tensor | float | int) -> Repeat:
        """aclnn<name>; a float argument becomes an aclScalar."""
        words = (c_size_t * len(arguments))(*map(self._word, arguments))
        first = getattr(self._library, f"aclnn{name}GetWorkspaceSize")
        second = getattr(self._library, f"aclnn{name}")
        return lambda repeats: self._call(
            "RepeatOperator", first, second, words, c_size_t(len(words)), self._stream, c_int64(repeats)
        )

    def openblas(self, addend: torch.Tensor, a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> Repeat:
        sizes = (c_int * 5)(*out.shape, a.shape[2], not b.is_contiguous())
        pointers = [c_void_p(tensor.data_ptr()) for tensor in (addend, a, b, out)]
        names = ("cblas_sgemm", "cblas_sgemv", "openblas_set_num_threads")
        blas = (c_void_p * 3)(*(ctypes.cast(getattr(self._openblas, name), c_void_p) for name in names))

        def repeat(repeats: int) -> None:
            self._library.RepeatOpenBlas(blas, sizes, *pointers, torch.get_num_threads(), c_int64(repeats))

        return repeat

    def openblas_version(self) -> str:
        return str(self._openblas.openblas_get_config().decode().split()[1])

    def multiply_adds(self, flops: int, dtype: torch.dtype) -> list[Repeat]:
        """Only so many operations, with each instruction that takes factors of this dtype."""

        def way(in_pairs: bool) -> Repeat:
            arguments = (c_int64(flops), c_bool(in_pairs), torch.get_num_threads())
            return lambda repeats: self._library.RepeatMultiplyAdds(*arguments, c_int64(repeats))

        return [way(False), way(True)] if dtype == torch.bfloat16 else [way(False)]

    def moves(self, read: int, written: int) -> list[Repeat]:
        """Only reads and writes so many bytes: with ordinary stores, and with ones that pass the cache."""
        memory = c_void_p(self.random([(read + written) // 4 + 1], torch.float32).data_ptr())

        def way(past_cache: bool) -> Repeat:
            arguments = (memory, c_int64(read), c_int64(written), c_bool(past_cache), torch.get_num_threads())
            return lambda repeats: self._library.RepeatMoves(*arguments, c_int64(repeats))

        return [way(False), way(True)]

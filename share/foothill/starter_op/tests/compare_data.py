"""Compares out.bin with golden.bin, and fails if they differ: compare_data.py FOLDER DTYPE"""

import math
import struct
import sys
from pathlib import Path

CODES = {"float32": "f", "float16": "e"}
TOLERANCES = {"float32": 1e-5, "float16": 3e-3}  # relative and absolute


def main(folder: Path, dtype: str) -> None:
    out, golden = (
        [value for (value,) in struct.iter_unpack(f"<{CODES[dtype]}", (folder / name).read_bytes())]
        for name in ("out.bin", "golden.bin")
    )
    if len(out) != len(golden):
        sys.exit(f"out.bin has {len(out)} values, but golden.bin has {len(golden)}")
    tolerance = TOLERANCES[dtype]
    wrong = [
        index
        for index, value in enumerate(out)
        if not math.isclose(value, golden[index], rel_tol=tolerance, abs_tol=tolerance)
    ]
    if wrong:
        first = f"out[{wrong[0]}] is {out[wrong[0]]}, but should be {golden[wrong[0]]}"
        sys.exit(f"{first}; {len(wrong)} of {len(out)} {dtype} elements differ")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])

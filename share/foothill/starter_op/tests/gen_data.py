"""Writes the inputs of StarterOp and the expected output: gen_data.py FOLDER DTYPE LENGTH ALPHA"""

import random
import struct
import sys
from pathlib import Path

CODES = {"float32": "f", "float16": "e"}


def reference(x: float, y: float, alpha: float) -> float:
    return x + alpha * y


def main(folder: Path, dtype: str, length: int, alpha: float) -> None:
    layout = struct.Struct(f"<{length}{CODES[dtype]}")
    generator = random.Random(0)
    inputs = []
    for name in ("x.bin", "y.bin"):
        data = layout.pack(*(generator.uniform(-1, 1) for _ in range(length)))
        (folder / name).write_bytes(data)
        inputs.append(layout.unpack(data))
    golden = (reference(inputs[0][index], inputs[1][index], alpha) for index in range(length))
    (folder / "golden.bin").write_bytes(layout.pack(*golden))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))

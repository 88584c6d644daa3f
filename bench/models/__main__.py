"""Starts a contestant."""

import sys

if "Foothill" not in sys.argv:
    # transformers imports the wheel if it can, and that changes parts of PyTorch which the peers use.
    sys.modules["torch_npu"] = None  # type: ignore[assignment]

from models.contestant import main

main()

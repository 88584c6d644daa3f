"""oneDNN 3 as a peer, through its C API. Primitives are made beforehand, and run from a native loop.

Each operator's method returns the ways in which oneDNN can do the work, which may be none.
"""

from onednn.backward import Backward as OneDnn

__all__ = ["OneDnn"]

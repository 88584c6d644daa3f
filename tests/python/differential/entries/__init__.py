"""Each module has a list ENTRIES."""

import importlib
import pkgutil

ENTRIES = [
    entry
    for module in pkgutil.iter_modules(__path__)
    for entry in importlib.import_module(f"{__name__}.{module.name}").ENTRIES
]

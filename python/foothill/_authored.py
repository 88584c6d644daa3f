"""Operators whose calls were generated from a definition, which gives names, defaults and output shapes."""

import inspect
import keyword
from typing import Any, NamedTuple

from foothill import _device_memory, _native


class Declared(NamedTuple):
    """A parameter, as its definition has it."""

    name: str
    version: int
    is_optional: bool
    default: object
    is_output: bool
    """False for one that is an input too."""
    is_resized: bool


class _Marker:
    """Shown in a signature where there is no value to show."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return f"<{self._text}>"


REQUIRED = _Marker("required")
ALLOCATED = _Marker("allocated")


class AuthoredOperator:
    def __init__(self, native: _native.Operator, definition: _native.Definition, version: int) -> None:
        vars(self).update(vars(native))
        self._native, self._definition, self._version = native, definition, version
        self._name: str = vars(native)["__name__"]
        declared = (Declared(*fields) for fields in definition.parameters())
        self._declared = [each for each in declared if each.version <= version]
        self._defaults = [
            ALLOCATED if each.is_output else each.default if each.is_optional else REQUIRED
            for each in self._declared
        ]
        # The header's names always work, so a definition's name is taken only where it is free.
        self._names = list(inspect.signature(native).parameters)
        self._positions = {name: position for position, name in enumerate(self._names)}
        for position, each in enumerate(self._declared):
            name = each.name + "_" * keyword.iskeyword(each.name)
            if self._positions.setdefault(name, position) == position:
                self._names[position] = name
        self.__signature__ = self._signature()
        self.__doc__ = (
            f"{self._name}{self.__signature__}\n\nRuns aclnn{self._name}, and waits for it. "
            "If an output is left out, it is allocated, and the call returns the outputs."
        )

    def _signature(self) -> inspect.Signature:
        parameters: list[inspect.Parameter] = []
        has_default = False
        for position, name in enumerate(self._names):
            has_default = has_default or self._defaults[position] is not REQUIRED
            default = self._defaults[position] if has_default else inspect.Parameter.empty
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default)
            )
        return inspect.Signature(parameters)

    def _bind(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        if len(arguments) > len(self._names):
            raise TypeError(
                f"{self._name} takes {len(self._names)} arguments, but was given {len(arguments)}"
            )
        given = dict(enumerate(arguments))
        for name, value in named.items():
            if name not in self._positions:
                raise TypeError(f"{self._name} has no parameter {name}; it has {', '.join(self._names)}")
            if self._positions[name] in given:
                raise TypeError(f"{self._name} was given {name} twice")
            given[self._positions[name]] = value
        values = [given.get(position, default) for position, default in enumerate(self._defaults)]
        if missing := [name for position, name in enumerate(self._names) if values[position] is REQUIRED]:
            raise TypeError(f"{self._name} needs {', '.join(missing)}")
        return values

    def _allocate_outputs(self, values: list[Any]) -> None:
        known = [None if value is ALLOCATED else value for value in values]
        absent = [position for position, value in enumerate(values) if value is ALLOCATED]
        inferred = self._native.infer(self._definition, self._version, known, absent)
        for position, (shape, dtype) in zip(absent, inferred, strict=True):
            values[position] = _device_memory.empty_like_inputs(shape, dtype, known)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        if len(arguments) == len(self._names) and not named:
            return self._native(*arguments)
        values = self._bind(arguments, named)
        if not any(value is ALLOCATED for value in values):
            return self._native(*values)
        self._allocate_outputs(values)
        parts = self._native(*values)
        filled = iter(parts if isinstance(parts, tuple) else (parts,))
        results = [
            next(filled) if each.is_resized and values[position] is not None else values[position]
            for position, each in enumerate(self._declared)
            if each.is_output or each.is_resized
        ]
        return results[0] if len(results) == 1 else tuple(results)

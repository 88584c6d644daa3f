"""Operators' C prototypes, and what they become in Python.

The build runs this file by itself, with the path of the `foothill` command, to write the stubs.
"""

import json
import keyword
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# C types, without const, and their annotations. In the order of Operator::Kind.
KINDS = {
    "aclTensor*": "Tensor",
    "aclTensorList*": "Sequence[Tensor]",
    "aclScalar*": "Number",
    "aclScalarList*": "Sequence[Number]",
    "aclIntArray*": "Sequence[int] | int",
    "aclFloatArray*": "Sequence[float]",
    "aclBoolArray*": "Sequence[bool]",
    "char*": "str",
    "aclDataType": "DType",
    "bool": "bool",
    "float": "float",
    "double": "float",
    **{f"{sign}int{bits}_t": "int" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
ALIASES = {"int": "int32_t", "unsigned": "uint32_t", "long": "int64_t", "size_t": "uint64_t"}

STUB_PREAMBLE = '''"""The built-in aclnn operators. Generated from their descriptions."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsFloat, TypeAlias

class _HasDLPack(Protocol):
    def __dlpack__(self) -> object: ...

Tensor: TypeAlias = _HasDLPack | bytes | bytearray | memoryview
Number: TypeAlias = SupportsFloat | complex
DType: TypeAlias = object
'''


@dataclass(frozen=True)
class Parameter:
    c_type: str
    name: str
    may_be_null: bool = False
    is_resized: bool = False
    """An output whose shape depends on the data. The call returns the part that it filled."""

    @property
    def kind(self) -> str:
        plain = re.sub(r"\b(const|struct)\b|std::|\s", "", self.c_type)
        return ALIASES.get(plain, plain)

    @property
    def python_name(self) -> str:
        return self.name + "_" * keyword.iskeyword(self.name)

    def annotated(self) -> str:
        return f"{self.python_name}: {KINDS[self.kind]}{' | None' * self.may_be_null}"


@dataclass(frozen=True)
class Prototype:
    name: str
    """Without "aclnn"."""
    parameters: tuple[Parameter, ...]
    summary: str = ""
    dtypes: tuple[str, ...] = ()

    def signature(self) -> str:
        parameters = ", ".join(parameter.annotated() for parameter in self.parameters)
        result = "Any" if any(parameter.is_resized for parameter in self.parameters) else "None"
        return f"{self.name}({parameters}) -> {result}"

    def documentation(self) -> str:
        dtypes = f"\n\nDtypes, as far as the chip has them: {', '.join(self.dtypes)}." if self.dtypes else ""
        return self.summary + dtypes


def from_description(text: str) -> list[Prototype]:
    """From the output of `foothill ops --json`."""
    return [
        Prototype(
            entry["name"].removeprefix("aclnn"),
            tuple(
                Parameter(each["type"], each["name"], each["may_be_null"], each.get("is_resized", False))
                for each in entry["parameters"]
            ),
            entry["summary"] + ".",
            tuple(entry["dtypes"]),
        )
        for entry in json.loads(text)["operators"]
    ]


def from_header(text: str) -> list[Prototype]:
    code = re.sub(r"/\*.*?(?:\*/|\Z)|//[^\n]*", " ", text, flags=re.DOTALL)
    prototypes = []
    for name, declared in re.findall(r"\baclnnStatus\s+aclnn(\w+)GetWorkspaceSize\s*\(([^()]*)\)", code):
        parameters = []
        for position, declaration in enumerate(declared.split(",")[:-2]):
            named = re.fullmatch(r"\s*(.*[\s*])(\w+)\s*", declaration, flags=re.DOTALL)
            c_type, label = (
                named.groups()
                if named and named[1].strip() != "const"
                else (declaration, f"argument{position}")
            )
            parameters.append(Parameter(c_type.strip(), label, label.endswith("Optional")))
        prototypes.append(Prototype(name, tuple(parameters), f"Runs aclnn{name}, and waits for it."))
    return prototypes


def stub(prototypes: list[Prototype]) -> str:
    def function(prototype: Prototype) -> str:
        text = prototype.documentation().replace("\n\n", "\n\n    ")
        return f'\ndef {prototype.signature()}:\n    """{text}\n    """\n'

    return STUB_PREAMBLE + "".join(map(function, prototypes))


if __name__ == "__main__":
    description = subprocess.check_output([sys.argv[1], "ops", "--json"], text=True)
    Path("operators.json").write_text(description)
    Path("aclnn.pyi").write_text(stub(from_description(description)))

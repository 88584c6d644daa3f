"""Prints docs/operators/operator-table.md, from the output of `foothill ops --json --chip all`."""

import json
import sys
from typing import Any

GROUPS = {
    "floats": ["float32", "float16", "bfloat16", "float64"],
    "complex": ["complex64", "complex128"],
    "integers": ["int8", "int16", "int32", "int64", "uint8"],
    "wide unsigned": ["uint16", "uint32", "uint64"],
}

FAMILIES = {"Ascend910B3": "A2", "Ascend910A": "910", "Ascend310P3": "310P", "Ascend310B1": "310B"}

PREAMBLE = """# Operator table

This page lists every built-in aclnn operator of Foothill, with the dtypes that it accepts and what is known
about it on real chips. [The general rules](operators.md) explain how operators are named and called.
`./dev format` generates the page. To look up one operator, with the details of its limits on each chip, run:

```sh
foothill ops AddRmsNorm --chip all
```

## Reading the table

- **Name** leaves out the prefix `aclnn`. A `+` marks an operator that also has an in-place form, so `Add+`
  stands for `aclnnAdd` and `aclnnInplaceAdd`.
- **Header** is the middle of the header's name, so `add` means `aclnnop/aclnn_add.h`.
- **Dtypes** are those that Foothill accepts for the operator's data, as opposed to its indices or masks.
  bfloat16 is accepted only if [the simulated chip](../reference/settings.md#chips) has it.
- **A2, 910, 310P and 310B** are the chip families Atlas A2 (the default), Atlas training, Atlas inference and
  Atlas 200I A2. These columns say [what is known of a real device](../guide/device-rules.md). The dtypes that
  they name are those of the operator's first tensor.

| In a chip's column | Meaning |
|---|---|
| takes, lacks | The chip accepts, or refuses, these dtypes. Nothing is known about the other dtypes |
| takes all | The chip accepts every dtype under "Dtypes" that it has at all |
| takes the rest | The same, except for the dtypes that the cell says it lacks |
| absent | The chip does not have the operator |
| has limits | The chip has other restrictions, such as on shapes or formats. `foothill ops` lists them |
| ? | The statement is only inferred. Without this mark, it comes from a public log, code or manual |
| An empty cell | Nothing is known |

Four names stand for groups of dtypes:

"""


def dtypes_text(dtypes: list[str]) -> str:
    whole = [name for name, members in GROUPS.items() if set(members) <= set(dtypes)]
    return ", ".join(whole + [dtype for dtype in dtypes if not any(dtype in GROUPS[name] for name in whole)])


def support_text(support: dict[str, Any]) -> str:
    if support["absent"]:
        return "absent?" if support["absent"] == "inferred" else "absent"
    parts = []
    for verb in ("takes", "lacks"):
        for mark in ("", "?"):
            dtypes = [name for name, known in support[verb].items() if (known == "inferred") == bool(mark)]
            is_all = verb == "takes" and len(dtypes) == len(support[verb]) and not support["unknown"]
            if dtypes and is_all:
                parts.append(f"takes{mark} {'the rest' if support['lacks'] else 'all'}")
            elif dtypes:
                parts.append(f"{verb}{mark} {dtypes_text(dtypes)}")
    parts.sort(key=lambda part: part.endswith("the rest"))
    return "; ".join(parts + ["has limits"] * bool(support["limits"]))


def page(operators: list[dict[str, Any]]) -> str:
    by_name = {operator["name"].removeprefix("aclnn"): operator for operator in operators}
    lines = [f'- "{name}" are {", ".join(members)}.' for name, members in GROUPS.items()]
    columns = ["Name", "Header", "What it computes", "Dtypes", *FAMILIES.values()]
    lines += ["", "## All operators", "", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    for name, operator in by_name.items():
        if name.startswith("Inplace") and name.removeprefix("Inplace") in by_name:
            continue
        header = operator["header"].removeprefix("aclnnop/aclnn_").removesuffix(".h")
        summary = operator["summary"].replace("|", "\\|")
        marked = name + "+" * (f"Inplace{name}" in by_name)
        cells = [marked, header, f"`{summary}`", dtypes_text(operator["dtypes"])]
        cells += [support_text(operator["devices"][chip]) for chip in FAMILIES]
        lines.append(f"| {' | '.join(cells)} |")
    return PREAMBLE + "\n".join(lines)


if __name__ == "__main__":
    print(page(json.load(sys.stdin)["operators"]))

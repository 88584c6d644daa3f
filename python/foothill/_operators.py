"""Making callables of the operators in a library."""

import ctypes
import difflib
import inspect
from collections.abc import Iterable

from foothill import _native
from foothill._prototypes import KINDS, Prototype
from foothill._toolkit import address_of


def bind(library: ctypes.CDLL, prototype: Prototype) -> _native.Operator:
    for parameter in prototype.parameters:
        if parameter.kind not in KINDS:
            raise TypeError(
                f"Python cannot pass {parameter.c_type} {parameter.name} to aclnn{prototype.name}"
            )
    names = [parameter.python_name for parameter in prototype.parameters]
    operator = _native.Operator(
        prototype.name,
        address_of(library, f"aclnn{prototype.name}GetWorkspaceSize"),
        address_of(library, f"aclnn{prototype.name}"),
        names,
        [list(KINDS).index(parameter.kind) for parameter in prototype.parameters],
    )
    vars(operator).update(
        __name__=prototype.name,
        __doc__=f"{prototype.signature()}\n\n{prototype.documentation()}",
        __signature__=inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        ),
        prototype=prototype,
    )
    return operator


def missing(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    similar = difflib.get_close_matches(name.removeprefix("aclnn"), list(known), n=3)
    return AttributeError(
        f"{owner} has no operator {name!r}" + (f"; did you mean {' or '.join(similar)}?" if similar else "")
    )

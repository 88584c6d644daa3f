"""gdb's pretty-printers for Ascend C: gdb -x "$ASCEND_HOME_PATH/share/foothill/gdb_printers.py" ./app"""

import math
import re
import struct
from collections.abc import Callable, Iterator

import gdb

SHOWN_WITHOUT_A_SIZE = 8


def binary(exponent_bits: int, mantissa_bits: int, specials: str) -> Callable[[int], float]:
    """Decodes sign, exponent and mantissa. `specials` is what the last codes stand for: ieee, nan or none."""
    width = exponent_bits + mantissa_bits
    bias = max(2 ** (exponent_bits - 1) - 1, 1)

    def decode(bits: int) -> float:
        exponent, mantissa = divmod(bits % 2**width, 2**mantissa_bits)
        value = math.ldexp(
            mantissa + (exponent > 0) * 2**mantissa_bits, max(exponent, 1) - bias - mantissa_bits
        )
        if specials == "ieee" and exponent == 2**exponent_bits - 1:
            value = math.nan if mantissa else math.inf
        if specials == "nan" and (bits + 1) % 2**width == 0:
            value = math.nan
        return -value if bits >> width & 1 else value

    return decode


def e8m0(bits: int) -> float:
    return math.nan if bits == 255 else math.ldexp(1, bits - 127)


def hifloat8(bits: int) -> float:
    """foothill/float_formats.h has the layout."""
    code = bits & 0x7F
    if code == 0:
        return math.nan if bits else 0.0
    if code == 0x6F:
        value = math.inf
    elif code < 8:
        value = math.ldexp(1, code - 23)
    elif code < 0x20:
        value = math.ldexp(8 + code % 8, (0, 1, -1)[code // 8 - 1] - 3)
    else:
        mantissa_bits = 4 - (code >> 5)
        size, mantissa = divmod(16 + code % 16, 2**mantissa_bits)
        value = math.ldexp(2**mantissa_bits + mantissa, (-size if code & 0x10 else size) - mantissa_bits)
    return -value if bits >> 7 else value


# A part of the real name, the name that programs use, and the format.
NARROW_FLOATS = [
    ("BFloat16BitsOf", "bfloat16_t", binary(8, 7, "ieee")),
    ("Float16BitsOf", "half", binary(5, 10, "ieee")),
    ("Binary<5, 10,", "op::fp16_t", binary(5, 10, "ieee")),
    ("Binary<8, 7,", "op::bfloat16", binary(8, 7, "ieee")),
    ("Binary<5, 2,", "op::Float8E5M2", binary(5, 2, "ieee")),
    ("Binary<4, 3,", "op::Float8E4M3FN", binary(4, 3, "nan")),
    ("Binary<3, 2,", "op::Float6E3M2", binary(3, 2, "none")),
    ("Binary<2, 3,", "op::Float6E2M3", binary(2, 3, "none")),
    ("Binary<2, 1,", "op::Float4E2M1", binary(2, 1, "none")),
    ("Binary<1, 2,", "op::Float4E1M2", binary(1, 2, "none")),
    ("Float8E8M0", "op::Float8E8M0", e8m0),
    ("HiFloat8", "op::HiFloat8", hifloat8),
    ("HiFloat4", "op::HiFloat4", binary(1, 2, "none")),
]
NARROW_TYPE = re.compile(r"foothill::abi::(?:Short|Narrow)Float<(?:[^<>]|<[^<>]*>)*>(?: (?=>))?")


def narrow_float_in(name: str) -> tuple[str, Callable[[int], float]]:
    return next((plain, decode) for part, plain, decode in NARROW_FLOATS if part in name)


def plain_name(of: gdb.Type) -> str:
    name = of.strip_typedefs().unqualified().name or ""
    return NARROW_TYPE.sub(lambda match: narrow_float_in(match[0])[0], name).replace("AscendC::", "")


def position_name(number: int) -> str:
    names = "GM VECIN VECOUT VECCALC A1 B1 A2 B2 C1 C2 CO1 CO2 TSCM C2PIPE2GM"
    return dict(enumerate(names.split())).get(number, f"position {number}")


class NarrowFloat:
    def __init__(self, value: gdb.Value) -> None:
        self._value = value

    def to_string(self) -> str:
        value = self._value
        while value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
            value = value[
                next(field for field in value.type.strip_typedefs().fields() if hasattr(field, "bitpos"))
            ]
        number = narrow_float_in(self._value.type.strip_typedefs().name)[1](int(value))
        # The fewest digits that read back as the same float.
        exact = (f"{number:.{digits}g}" for digits in range(6, 10))
        return next(
            text
            for text in exact
            if struct.pack("f", float(text)) == struct.pack("f", number) or text == "nan"
        )


class Tensor:
    """Its children are its elements, of which gdb shows as many as `set print elements` allows."""

    def __init__(self, value: gdb.Value) -> None:
        self._name = plain_name(value.type)
        self._element = value.type.strip_typedefs().template_argument(0)
        self._is_packed = "int4b_t" in self._name
        if self._name.startswith("Local"):
            address = value["address_"]
            self._data = value["place_"]["data"]
            size = int(address["dataLen"])
            self._count = 2 * size if self._is_packed else size // self._element.sizeof
            position = position_name(int(address["logicPos"]))
            self._text = f"of {self._count} in {position} at {int(address['bufferAddr'])}"
            if not self._data and not address["logicPos"]:
                self._text = "with no memory"
        else:
            self._data, size = value["address_"], int(value["size_"])
            self._count = size if 0 < size < 2**48 else SHOWN_WITHOUT_A_SIZE
            known = size if size == self._count else "unknown size"
            self._text = f"of {known} at {int(self._data):#x}" if self._data else "with no memory"

    def to_string(self) -> str:
        return f"{self._name} {self._text}"

    def children(self) -> Iterator[tuple[str, object]]:
        elements = self._data.cast(self._element.pointer())
        for index in range(self._count if self._data else 0):
            if self._is_packed:
                yield f"[{index}]", ((int(elements[index // 2]["storage"]) >> 4 * (index % 2) & 15) ^ 8) - 8
            else:
                yield f"[{index}]", elements[index]

    def display_hint(self) -> str:
        return "array"


class Buffers:
    """A TQue, a TQueBind or a TBuf."""

    def __init__(self, value: gdb.Value) -> None:
        self._value = value

    def to_string(self) -> str:
        kind = self._value.type.strip_typedefs()
        name = plain_name(kind).partition("<")[0]
        positions = (
            position_name(int(kind.template_argument(index))) for index in range(1 + (name == "TQueBind"))
        )
        name += f"<{', '.join(positions)}>"
        if name.startswith("TBuf"):
            buffer = self._value["buffer_"]
            size = int(buffer["end"]) - int(buffer["data"])
            return f"{name} of {size} bytes" if buffer["data"] else f"{name} before InitBuffer"
        queue = self._value["queue_"]
        if not queue["buffer_count"]:
            return f"{name} before InitBuffer"
        return (
            f"{name} with {int(queue['buffer_count'])} buffers of {int(queue['buffer_size'])} bytes: "
            f"{bin(int(queue['allocated'])).count('1')} allocated, {int(queue['queued_count'])} queued"
        )


def printer_for(value: gdb.Value) -> object:
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    name = value.type.strip_typedefs().unqualified().name or ""
    if NARROW_TYPE.fullmatch(name):
        return NarrowFloat(value)
    if re.fullmatch("AscendC::(Local|Global)Tensor<.*>", name):
        return Tensor(value)
    return Buffers(value) if re.fullmatch("AscendC::(TQue|TQueBind|TBuf)<.*>", name) else None


class TypeNames:
    """Makes `whatis` and `ptype` say half."""

    name = "foothill"
    enabled = True

    def instantiate(self) -> "TypeNames":
        return self

    def recognize(self, of: gdb.Type) -> "str | None":
        plain = NARROW_TYPE.sub(lambda match: narrow_float_in(match[0])[0], of.tag or "")
        return plain if plain != (of.tag or "") else None


gdb.pretty_printers.append(printer_for)
gdb.type_printers.append(TypeNames())

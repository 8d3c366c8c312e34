"""The address of an image instruction: a range of VGPRs, or a list of them in any order (a non-sequential address)."""

from amdgpu_common.profiles.image import ImageAddressLayout, RayProfile
from amdgpu_common.registers import FIRST_VECTOR_CODE, RegisterSet
from amdgpu_core.plugin import (
    Access,
    Argument,
    Choice,
    Encoding,
    Format,
    Items,
    Operand,
    Option,
    Record,
    Register,
    Rejected,
    Rule,
    as_register,
)


class Dimension(Record):
    name: str
    coordinate_count: int
    gradient_axis_count: int
    """The number of coordinates that have derivatives."""
    is_msaa: bool = False


_DIMENSIONS = (
    Dimension("1D", 1, 1),
    Dimension("2D", 2, 2),
    Dimension("3D", 3, 3),
    Dimension("CUBE", 3, 2),
    Dimension("1D_ARRAY", 2, 1),
    Dimension("2D_ARRAY", 3, 2),
    Dimension("2D_MSAA", 3, 2, is_msaa=True),
    Dimension("2D_MSAA_ARRAY", 4, 2, is_msaa=True),
)
_PADDED_WIDTH = 8
"""An address of five to seven registers may be written as a range of this many, as older assemblers required."""


def create_dim_modifier(layout: Format) -> Operand:
    names = {
        prefix + dimension.name: code for prefix in ("SQ_RSRC_IMG_", "") for code, dimension in enumerate(_DIMENSIONS)
    }
    return Option(Choice("dim", layout.dim, names), None)


def _add_padded_width(widths: range) -> list[int]:
    return [*widths, _PADDED_WIDTH] if 4 < widths[-1] < _PADDED_WIDTH else list(widths)


def _get_maximum_width(address: ImageAddressLayout) -> int:
    """Return the width in dwords of the address of a 3D image."""
    return address.extra_dwords + 6 * bool(address.gradient_bits) + 3 + address.has_lod


class _VectorAddress(Operand):
    name = "vaddr"

    def __init__(self, registers: RegisterSet, layout: Format) -> None:
        self.registers, self.field, self.mask = registers, layout.vaddr, layout.vaddr.mask

    def parse_vgprs(self, argument: Argument) -> Register:
        register = as_register(argument)
        if register is None or register.file is not self.registers.vgprs or register.half is not None:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        self.registers.encode_register(register, register.width)
        return register

    def decode_slot(self, instruction: int, slot: int, width: int) -> Register:
        index = self.field.extract(instruction) >> 8 * slot & 0xFF
        return self.registers.decode_register(FIRST_VECTOR_CODE + index, width)


class UnsizedAddress(_VectorAddress):
    """The address in a format without a `dim` field, where only its first register is encoded."""

    def __init__(self, registers: RegisterSet, layout: Format, address: ImageAddressLayout) -> None:
        super().__init__(registers, layout)
        minimum_width = address.extra_dwords + bool(address.gradient_bits) + 1
        self.widths = _add_padded_width(range(minimum_width, max(4, _get_maximum_width(address)) + 1))

    def encode(self, argument: Argument) -> Encoding:
        register = self.parse_vgprs(argument)
        if register.width not in self.widths:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        return Encoding(self.field.place(register.first))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.decode_slot(instruction, 0, self.widths[0])

    def describe(self) -> str:
        return f"a range of {', '.join(map(str, self.widths[:-1]))} or {self.widths[-1]} VGPRs"


class SizedAddress(_VectorAddress):
    """An address whose width depends on `modifiers`.

    An `nsa` field counts the dwords that a list adds to the instruction. Without one, an address is always a list.
    """

    def __init__(self, registers: RegisterSet, layout: Format, *modifiers: str) -> None:
        super().__init__(registers, layout)
        self.layout, self.modifiers = layout, modifiers
        self.nsa = layout.fields.get("nsa")
        self.slot_count = self.field.width // 8
        self.mask |= self.nsa.mask if self.nsa else 0
        self.context = sum(layout.fields[name].mask for name in modifiers)

    def get_part_widths(self, instruction: int) -> tuple[int, ...]:
        """Return the width in dwords of each element of the list."""
        raise NotImplementedError

    def accepts_widths(self, widths: tuple[int, ...], instruction: int) -> bool:
        parts = self.get_part_widths(instruction)
        return widths == parts or (self.nsa is not None and widths == (sum(parts),))

    def parse_elements(self, argument: Argument) -> list[Register]:
        values = argument.values if isinstance(argument, Items) and argument.values else (argument,)
        if len(values) > self.slot_count:
            raise Rejected(f"{self.name} can list at most {self.slot_count} registers on this target")
        return [self.parse_vgprs(element) for element in values]

    def encode(self, argument: Argument) -> Encoding:
        elements = self.parse_elements(argument)
        bits = self.field.place(sum(element.first << 8 * slot for slot, element in enumerate(elements)))
        if self.nsa:
            bits |= self.nsa.place(self._count_nsa_dwords(len(elements)))
        return Encoding(bits, size=self.size(bits))

    @staticmethod
    def _count_nsa_dwords(count: int) -> int:
        return (count + 2) // 4

    def size(self, instruction: int) -> int:
        return self.layout.size + 4 * self.nsa.extract(instruction) if self.nsa else 0

    def decode(self, instruction: int, literal: int) -> Argument | None:
        parts = self.get_part_widths(instruction)
        if self.nsa and (nsa_dwords := self.nsa.extract(instruction)) != self._count_nsa_dwords(len(parts)):
            if nsa_dwords:
                raise Rejected(f"nsa is {nsa_dwords}, which does not match an address of {len(parts)} parts")
            parts = (sum(parts),)
        elements = tuple(self.decode_slot(instruction, slot, width) for slot, width in enumerate(parts))
        return Items(elements) if len(elements) > 1 else elements[0]

    def show(self, argument: Argument) -> str:
        return str(argument).replace(",", ", ")

    def describe(self) -> str:
        return "a range or a list of VGPRs"


class ImageAddress(SizedAddress):
    def __init__(self, registers: RegisterSet, layout: Format, address: ImageAddressLayout, partial_nsa: bool) -> None:
        super().__init__(registers, layout, "dim", "a16")
        self.address, self.partial_nsa = address, partial_nsa

    def get_part_widths(self, instruction: int) -> tuple[int, ...]:
        address, dimension = self.address, _DIMENSIONS[self.layout.dim.extract(instruction)]
        if address.requires_msaa and not dimension.is_msaa:
            message = f"this instruction cannot have dim:{dimension.name}"
            raise Rejected(message, "it reads MSAA images only", subject="dim")
        coordinate_dwords = dimension.coordinate_count * address.has_coordinates + address.has_lod
        if self.layout.a16.extract(instruction):
            coordinate_dwords = (coordinate_dwords + 1) // 2
        # The derivatives along each of the screen's two axes start in a new register.
        gradient_dwords = 2 * ((dimension.gradient_axis_count * address.gradient_bits + 31) // 32)
        dwords = address.extra_dwords + gradient_dwords + coordinate_dwords
        count = min(dwords, self.slot_count)
        return (1,) * (count - 1) + (dwords - count + 1,)

    def accepts_widths(self, widths: tuple[int, ...], instruction: int) -> bool:
        parts = self.get_part_widths(instruction)
        if self.nsa and len(widths) == 1:
            return widths[0] in _add_padded_width(range(sum(parts), sum(parts) + 1))
        if self.partial_nsa and parts == (1,) * self.slot_count:
            # The last register may start a longer range than the address needs.
            return widths[:-1] == parts[:-1] and sum(widths) <= max(self.slot_count, _get_maximum_width(self.address))
        return widths == parts


class RayAddress(SizedAddress):
    def __init__(self, registers: RegisterSet, layout: Format, ray: RayProfile, partial_nsa: bool) -> None:
        super().__init__(registers, layout, *["a16"] * bool(ray.a16_part_widths))
        self.ray, self.partial_nsa = ray, partial_nsa
        self.access = Access.UPDATE if ray.updates_address else Access.READ

    def get_part_widths(self, instruction: int) -> tuple[int, ...]:
        parts = self.ray.a16_part_widths if instruction & self.context else self.ray.part_widths
        return parts if self.partial_nsa else (1,) * sum(parts)


class AddressSizeRule(Rule):
    def __init__(self, address: SizedAddress) -> None:
        self.address = address
        self.watches = (address.name, *address.modifiers)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        address, vaddr = self.address, arguments[0] or 0
        if address.accepts_widths(tuple(element.width for element in address.parse_elements(vaddr)), bits):
            return
        parts, vgprs = address.get_part_widths(bits), address.registers.vgprs
        example = Items(tuple(Register(vgprs, sum(parts[:index]), width) for index, width in enumerate(parts)))
        examples = [address.show(example)] if len(parts) > 1 else []
        if address.nsa or not examples:
            examples.append(str(Register(vgprs, 0, sum(parts))))
        modifiers = " ".join(str(argument) for argument in arguments[1:] if argument)
        message = f"the address{modifiers and ' with '}{modifiers} is {32 * sum(parts)} bits"
        hint = f"write it like {' or '.join(examples)}"
        raise Rejected(f"{message}, which {address.show(vaddr)} does not match", hint, subject=address.name)

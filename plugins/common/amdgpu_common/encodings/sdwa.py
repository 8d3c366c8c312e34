"""SDWA (sub-dword addressing): an extra dword that selects bytes or words of the sources and the destination."""

from collections.abc import Iterable

from amdgpu_common.constants import B16, restrict_for_sdwa_and_dpp
from amdgpu_common.encodings.valu import SOURCE_NAMES, ValuFeatures
from amdgpu_common.encodings.vop import VopEncoding, add_vcc_operands, create_destination
from amdgpu_common.operands.modifiers import NumberedChoice
from amdgpu_common.operands.vop import LaneMaskDestination, OutputModifier
from amdgpu_common.profiles.valu import F16, LANE_MASK, PKF16, SdwaRules, SdwaSupport, VopProfile
from amdgpu_common.registers import FIRST_VECTOR_CODE, RegisterSet
from amdgpu_common.sources import Source
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Field,
    Flag,
    Format,
    Operand,
    Option,
    Register,
    Rejected,
    Shape,
    Word,
    as_register,
    bit,
    bits,
)

_MARKER = 0xF9
_SELECTS = {"BYTE_0": 0, "BYTE_1": 1, "BYTE_2": 2, "BYTE_3": 3, "WORD_0": 4, "WORD_1": 5, "DWORD": 6}
_UNUSED_MODES = ("UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE")
_DST_SEL, _DST_UNUSED, _CLAMP, _OMOD = bits(42, 40), bits(44, 43), bit(45), bits(47, 46)
_SDST, _HAS_SDST = bits(46, 40), bit(47)
_SOURCE_BYTE_STARTS = (48, 56)
"""Each source has one byte. From bit 0: the select (3 bits), `sext`, `neg`, `abs`, a reserved bit and a scalar flag."""


class SdwaSource(Source):
    """A source whose bit 8 is set for a scalar value, which is the inverse of an operand code."""

    spans = True

    def insert_code(self, code: int) -> int:
        return self.field.place(code ^ FIRST_VECTOR_CODE)

    def extract_code(self, instruction: int) -> int:
        return self.field.extract(instruction) ^ FIRST_VECTOR_CODE


class SdwaCompareDestination(LaneMaskDestination):
    """VCC is encoded as all zeros, and any other register as its operand code with a flag."""

    def __init__(self, registers: RegisterSet, width: int) -> None:
        super().__init__(registers, "sdst", _SDST, width, Access.WRITE)
        self.mask |= _HAS_SDST.mask
        self.vcc = Register(registers.vcc, 0, width)

    def encode(self, argument: Argument) -> Encoding:
        code_bits = super().encode(argument).bits
        return Encoding(0 if as_register(argument) == self.vcc else code_bits | _HAS_SDST.mask)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        register = super().decode(instruction, literal) if instruction & _HAS_SDST.mask else self.vcc
        if register is None or self.encode(register).bits != instruction & self.mask:
            raise Rejected(f"no argument of {self.name} encodes to {instruction & self.mask:#x}")
        return register


def _create_select(name: str, field: Field, selects: dict[str, int]) -> Operand:
    return Option(NumberedChoice(name, field, selects), Word("DWORD"), always_shown=True)


_SOURCE_SELECTS = (
    _create_select("src0_sel", bits(50, 48), _SELECTS),
    _create_select("src1_sel", bits(58, 56), _SELECTS),
)
_DESTINATION_SELECT = _create_select("dst_sel", _DST_SEL, _SELECTS)
_ACCUMULATOR_SELECT = _create_select("dst_sel", _DST_SEL, {"DWORD": _SELECTS["DWORD"]})
_UNUSED_MODE = Option(
    NumberedChoice("dst_unused", _DST_UNUSED, _UNUSED_MODES), Word("UNUSED_PRESERVE"), always_shown=True
)


def _create_source(
    registers: RegisterSet, rules: SdwaRules, profile: VopProfile, index: int, layout: Format
) -> Operand:
    operand_type, name, start = profile.sources[index], SOURCE_NAMES[index], _SOURCE_BYTE_STARTS[index]
    field, kinds = bit(start + 7) + layout.fields[name], operand_type.kinds & rules.source_kinds
    # The class mask of an f16 class compare has 16 bits in SDWA, and 32 in the other encodings.
    is_f16_class_mask = profile.is_compare and profile.src0 == F16 and not operand_type.has_sign_modifiers
    number_type = restrict_for_sdwa_and_dpp(B16 if is_f16_class_mask else operand_type.number_type)
    if operand_type.has_sign_modifiers:
        lossy_syntax = ("sext", "literal") if operand_type == PKF16 else ("sext",)
        return SdwaSource(
            registers, name, field, number_type, kinds, neg=bit(start + 4), abs=bit(start + 5), lost=lossy_syntax
        )
    sext = None if profile.sdwa is SdwaSupport.SOURCE_ONLY else bit(start + 3)
    return SdwaSource(registers, name, field, number_type, kinds, sext=sext)


def _create_sdwa_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterable[Shape]:
    rules = features.sdwa
    if rules is None or not rules.supports_profile(profile):
        return ()
    sources = [
        _create_source(features.registers, rules, profile, index, layout)
        for index, operand_type in enumerate(profile.sources)
        if operand_type is not LANE_MASK
    ]
    destination: Operand | None = None
    modifiers: list[Operand] = []
    is_source_only = profile.sdwa is SdwaSupport.SOURCE_ONLY
    if profile.is_compare:
        if rules.has_compare_clamp:
            modifiers.append(Flag("clamp", _CLAMP))
        if rules.has_compare_destination and profile.dst is LANE_MASK:
            destination = SdwaCompareDestination(features.registers, features.lane_mask_width)
    elif profile.dst:
        destination = create_destination(features, profile, layout.vdst)
        modifiers.append(Flag("clamp", _CLAMP))
        if rules.has_omod and profile.has_float_result:
            modifiers.append(OutputModifier(_OMOD))
        if not is_source_only:
            accumulates_dword = profile.reads_dst and profile.sdwa is SdwaSupport.DEFAULT
            modifiers += _ACCUMULATOR_SELECT if accumulates_dword else _DESTINATION_SELECT, _UNUSED_MODE
    shape = Shape(
        modifiers=(*modifiers, *_SOURCE_SELECTS[: len(sources)]),
        fixed={_DST_SEL: _SELECTS["DWORD"]} if is_source_only else {},
        bare=profile.dst is LANE_MASK and not rules.has_compare_destination,
    )
    return add_vcc_operands(features, profile, destination, sources, shape, is_vcc_optional=features.has_optional_vcc)


def _derive_sdwa_format(base: Format) -> Format:
    return base.derive(f"{base.name}_SDWA", 8, {base.src0: _MARKER}, src0=bits(39, 32))


SDWA = VopEncoding("_sdwa", _create_sdwa_shapes, extend_format=_derive_sdwa_format)

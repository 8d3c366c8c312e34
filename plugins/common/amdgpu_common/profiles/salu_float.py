"""Operand profiles of scalar floating-point instructions, which read their rounding and denormal modes from MODE."""

from amdgpu_common.constants import B16, B32, F16, F32, NumberType, create_integer_caution
from amdgpu_common.profiles.salu import (
    SDST_B32,
    SDST_UPDATE_B32,
    SRC0_B32,
    SSRC0_FIELD,
    SSRC1_FIELD,
    OperandFactory,
    SaluProfile,
    declare_immediate,
    declare_source,
)
from amdgpu_common.sources import LiteralOperand, Source
from amdgpu_core.plugin import Argument, Encoding, Field, Lossy, Modified


class IntegerTypedHalfSource(Source):
    """An f16 source that LLVM types as an integer, so that it encodes a float literal as an f32."""

    def encode(self, argument: Argument) -> Encoding:
        modified = argument if isinstance(argument, Modified) else Modified(argument)
        value = modified.value
        if isinstance(value, float) and (
            modified.lit or self.constants.get_bit_pattern(value) not in self.constants.inline_codes
        ):
            raise Lossy(f"{value} would be encoded as an f32, but read as an f16", "write its 16 bits in hex")
        encoding = super().encode(argument)
        return encoding._replace(caution=create_integer_caution(F16)) if encoding.literal_size else encoding


def _declare_half_source(name: str, field: Field, number_type: NumberType) -> OperandFactory:
    return lambda _, registers: IntegerTypedHalfSource(registers, name, field, number_type)


_SRC0_F32 = declare_source("src0", SSRC0_FIELD, F32)
_SRC1_F32 = declare_source("src1", SSRC1_FIELD, F32)
_SRC0_F16 = declare_source("src0", SSRC0_FIELD, F16)
_SRC1_F16 = declare_source("src1", SSRC1_FIELD, F16)
_LITERAL_F32 = declare_immediate(LiteralOperand, "imm", F32)

UNARY_F32 = SaluProfile(SDST_B32, _SRC0_F32, reads="mode")
UNARY_F16 = SaluProfile(SDST_B32, _declare_half_source("src0", SSRC0_FIELD, B32), reads="mode")
CONVERT_F32_B32 = SaluProfile(SDST_B32, SRC0_B32, reads="mode")
BINARY_F32 = SaluProfile(SDST_B32, _SRC0_F32, _SRC1_F32, reads="mode")
BINARY_F16 = SaluProfile(SDST_B32, _SRC0_F16, _SRC1_F16, reads="mode")
FMAC_F32 = SaluProfile(SDST_UPDATE_B32, _SRC0_F32, _SRC1_F32, reads="mode")
FMAC_F16 = SaluProfile(SDST_UPDATE_B32, _SRC0_F16, _SRC1_F16, reads="mode")
FMAAK_F32 = SaluProfile(SDST_B32, _SRC0_F32, _SRC1_F32, _LITERAL_F32, reads="mode")
FMAMK_F32 = SaluProfile(SDST_B32, _SRC0_F32, _LITERAL_F32, _SRC1_F32, reads="mode")
COMPARE_F32 = SaluProfile(_SRC0_F32, _SRC1_F32, reads="mode", writes="scc")
COMPARE_F16 = SaluProfile(
    _declare_half_source("src0", SSRC0_FIELD, B16),
    _declare_half_source("src1", SSRC1_FIELD, B16),
    reads="mode",
    writes="scc",
)

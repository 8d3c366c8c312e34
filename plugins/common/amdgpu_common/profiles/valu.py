"""The profile of a VOP1, VOP2, VOPC or VOP3 instruction: its operands and modifiers, independent of the encoding."""

import enum

from amdgpu_common import constants
from amdgpu_common.constants import B16, B32, B64, NumberType
from amdgpu_common.sources import SCALAR_KINDS, OperandKinds
from amdgpu_core.plugin import Operand, Record


class VopOperandType(Record):
    """The type of a source or destination. A 16-bit type uses half a VGPR on the targets that have halves."""

    number_type: NumberType
    has_sign_modifiers: bool = False
    """Whether it accepts `neg` and `abs`."""
    kinds: OperandKinds = SCALAR_KINDS | OperandKinds.VGPR | OperandKinds.LDS_DIRECT
    """The arguments that it accepts. An encoding may restrict them further."""
    excluded_files: tuple[str, ...] = ()
    """The scalar register files that it rejects."""
    lossy_syntax: tuple[str, ...] = ()
    """The `lost` parameter of `Source`."""


def create_vgpr_type(width: int) -> VopOperandType:
    return VopOperandType(B32.with_width(width), kinds=OperandKinds.VGPR)


I16 = VopOperandType(B16)
I32 = VopOperandType(B32)
I64 = VopOperandType(B64)
F16 = VopOperandType(constants.F16, True)
BF16 = VopOperandType(constants.BF16, True)
F32 = VopOperandType(constants.F32, True)
F64 = VopOperandType(constants.F64, True)
PKF16 = VopOperandType(constants.V2F16, True)
PKBF16 = VopOperandType(constants.V2BF16, True)
PKF32 = VopOperandType(constants.V2F32, True)
RAW16 = VopOperandType(constants.RAW_F16)
"""A 16-bit integer whose constants are encoded as f16."""
V1, V2, V3, V4, V6, V8, V16, V32 = map(create_vgpr_type, (1, 2, 3, 4, 6, 8, 16, 32))
"""That many VGPRs, and no other kind of argument."""
UNIFORM = VopOperandType(B32, kinds=SCALAR_KINDS)
LANE_INDEX = VopOperandType(B32, kinds=OperandKinds.SGPR | OperandKinds.INLINE)
K16 = VopOperandType(constants.F16, kinds=OperandKinds.LITERAL)
K32 = VopOperandType(constants.F32, kinds=OperandKinds.LITERAL)
K64 = VopOperandType(constants.F64, kinds=OperandKinds.LITERAL)
LANE_MASK = VopOperandType(NumberType("lane mask", 32, "f"), kinds=OperandKinds.SGPR)
"""One bit for each lane. It is VCC in the encodings that have no field for it."""
EXEC_MASK = VopOperandType(NumberType("exec", 32, "f"), kinds=OperandKinds.SGPR)
"""The destination of a compare that writes only EXEC."""


class SdwaSupport(enum.Enum):
    """Whether an instruction has an SDWA form, on the targets that have SDWA."""

    DEFAULT = enum.auto()
    """If no operand exceeds 32 bits, and the target's rules allow its use of the destination."""
    ALWAYS = enum.auto()
    SOURCE_ONLY = enum.auto()
    """Always, without `dst_sel`, `dst_unused` and `sext`."""
    NEVER = enum.auto()


class VopProfile(Record):
    dst: VopOperandType | None = None
    src0: VopOperandType | None = None
    src1: VopOperandType | None = None
    src2: VopOperandType | None = None
    clamp: bool | None = None
    """Whether VOP3 accepts `clamp`. Default: if `dst` is a float."""
    omod: bool | None = None
    """Whether VOP3 accepts `mul` and `div`. Default: if `dst` is a float and `clamp` is accepted."""
    op_sel: bool | tuple[int | None, ...] = False
    """Whether VOP3 accepts `op_sel` with whole VGPRs. A tuple gives a non-standard bit index for each element."""
    extra_modifiers: tuple[Operand, ...] = ()
    """Additional modifiers in VOP3."""
    has_carry_out: bool = False
    """Whether it writes a lane mask in addition to `dst`."""
    requires_explicit_vcc: bool = False
    """Whether the 32-bit encodings require the `vcc` operands in the source text."""
    reads_dst: bool = False
    """Whether it accumulates into `dst`, or preserves a part of it."""
    writes_src0: bool = False
    is_reversed: bool = False
    """Whether the hardware swaps src0 and src1, which excludes `lds_direct`."""
    has_single_constant: bool = False
    """Whether the constant bus is limited to one value even on the targets that have two."""
    is_early_clobber: bool = False
    uses_64_bit_alu: bool = False
    """Whether DPP is restricted as for 64-bit operands, although the operands are narrower."""
    is_e32_only: bool = False
    e32_needs_halves: bool = False
    """Whether a 16-bit source that names a whole VGPR selects VOP3, on a target that prints `.l` and `.h`."""
    omits_suffix: bool = False
    """Whether it is printed without `_e32` or `_e64`, where the text still assembles to the same bytes."""
    dpp: bool = True
    sdwa: SdwaSupport = SdwaSupport.DEFAULT
    bus_reads: tuple[str, ...] = ()
    """The implicit operands that use the constant bus: "vcc" or "m0"."""
    writes_exec: bool = False
    ignores_exec: bool = False
    reads_mode: bool = False
    """Whether it reads MODE although no operand has a float type."""

    @property
    def operand_types(self) -> tuple[VopOperandType, ...]:
        return tuple(filter(None, self[:4]))

    @property
    def sources(self) -> tuple[VopOperandType, ...]:
        return tuple(filter(None, self[1:4]))

    @property
    def is_compare(self) -> bool:
        return self.dst is LANE_MASK or self.dst is EXEC_MASK

    @property
    def has_float_result(self) -> bool:
        return self.dst is not None and self.dst.number_type.is_float

    @property
    def has_clamp(self) -> bool:
        return self.has_float_result if self.clamp is None else self.clamp

    @property
    def has_omod(self) -> bool:
        return self.has_float_result and self.has_clamp if self.omod is None else self.omod

    @property
    def has_wide_operand(self) -> bool:
        """Whether an operand other than a lane mask has more than one register."""
        return any(operand.number_type.width > 1 for operand in self.operand_types)

    @property
    def has_16_bit_operand(self) -> bool:
        return any(operand.number_type.bits == 16 for operand in self.operand_types)


def restrict_to_e32(profile: VopProfile) -> VopProfile:
    """Return `profile` without its VOP3, DPP and SDWA forms."""
    return profile._replace(is_e32_only=True, dpp=False, sdwa=SdwaSupport.NEVER)


class SdwaRules(Record):
    """What SDWA (sub-dword addressing) supports on a target."""

    source_kinds: OperandKinds
    has_omod: bool
    has_compare_clamp: bool
    has_compare_destination: bool
    """Whether a compare can write any SGPRs, and not only VCC."""
    supports_accumulation: bool
    """Whether instructions that read their destination have an SDWA form."""

    def supports_profile(self, profile: VopProfile) -> bool:
        if profile.sdwa is SdwaSupport.DEFAULT:
            return not profile.has_wide_operand and (self.supports_accumulation or not profile.reads_dst)
        return profile.sdwa is not SdwaSupport.NEVER

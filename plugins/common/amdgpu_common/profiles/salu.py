"""Operand profiles of the scalar ALU and of program control.

A name gives the destination type, then the source type if it differs. A final _SCC marks a write of SCC, and _K a
16-bit constant.
"""

from collections.abc import Callable, Mapping

from amdgpu_common.constants import B32, B64, NumberType
from amdgpu_common.operands.immediates import SIMM16, BitPattern, RangeCheckedImmediate, TrailingInteger
from amdgpu_common.registers import RegisterSet, ScalarRegisters
from amdgpu_common.sources import SCALAR_KINDS, OperandKinds, Source
from amdgpu_core.plugin import Access, BranchTarget, Caution, Field, Integer, Operand, Target, bits
lazy from amdgpu_common.operands.hwreg import HardwareRegister
lazy from amdgpu_common.operands.version import MicrocodeVersion

SDST_FIELD, SSRC0_FIELD, SSRC1_FIELD = bits(22, 16), bits(7, 0), bits(15, 8)

type OperandFactory = Callable[[Target, RegisterSet], Operand]
"""Creates an operand when a source first uses it."""


class SaluProfile:
    """The operands of an instruction. `reads` and `writes` list its implicit registers, separated by spaces."""

    def __init__(
        self, *operands: OperandFactory, reads: str = "", writes: str = "", is_last_optional: bool = False
    ) -> None:
        self.operands, self.reads, self.writes = operands, reads, writes
        self.is_last_optional = is_last_optional
        """Whether the last operand may be omitted, which encodes 0."""


def declare_register(name: str, field: Field, width: int, access: Access = Access.READ) -> OperandFactory:
    return lambda _, registers: ScalarRegisters(registers, name, field, width, access)


def declare_source(
    name: str, field: Field, number_type: NumberType, kinds: OperandKinds = SCALAR_KINDS
) -> OperandFactory:
    return lambda _, registers: Source(registers, name, field, number_type, kinds)


def declare_immediate[**P](operand_class: Callable[P, Operand], *args: P.args, **kwargs: P.kwargs) -> OperandFactory:
    """Declare an operand that is the same on every target."""
    return lambda *_: operand_class(*args, **kwargs)


def _create_sign_caution(value: int) -> Caution:
    hint = "the maximum is 32767; write the negative number, or the bit pattern in hex"
    return Caution("sign-extended", f"{value} becomes negative, as it is sign-extended", hint)


SDST_B32 = declare_register("sdst", SDST_FIELD, 1, Access.WRITE)
SDST_B64 = declare_register("sdst", SDST_FIELD, 2, Access.WRITE)
SDST_READ_B32 = declare_register("sdst", SDST_FIELD, 1)
SDST_UPDATE_B32 = declare_register("sdst", SDST_FIELD, 1, Access.UPDATE)
SRC0_B32 = declare_source("src0", SSRC0_FIELD, B32)
SRC0_B64 = declare_source("src0", SSRC0_FIELD, B64)
SRC1_B32 = declare_source("src1", SSRC1_FIELD, B32)
SRC1_B64 = declare_source("src1", SSRC1_FIELD, B64)
HEX_SIMM16 = declare_immediate(BitPattern, "simm16", SIMM16, hexadecimal=True)

_SDST_UPDATE_B64 = declare_register("sdst", SDST_FIELD, 2, Access.UPDATE)
_SRC0_REGISTER = declare_register("src0", SSRC0_FIELD, 1)
_SRC0_PAIR = declare_register("src0", SSRC0_FIELD[:7], 2)  # 7 bits exclude the read-only values, which are not pairs
_SIMM16 = declare_immediate(BitPattern, "simm16", SIMM16)
_SIGNED_SIMM16 = declare_immediate(RangeCheckedImmediate, *SIMM16.bounds(signed=True), _create_sign_caution)
_LABEL = declare_immediate(BranchTarget, "target", SIMM16)
_NO_LITERAL = OperandKinds.SGPR | OperandKinds.INLINE

NO_OPERANDS = SaluProfile()

# SOP1

UNARY_B32 = SaluProfile(SDST_B32, SRC0_B32)
UNARY_B64 = SaluProfile(SDST_B64, SRC0_B64)
UNARY_B32_B64 = SaluProfile(SDST_B32, SRC0_B64)
UNARY_B64_B32 = SaluProfile(SDST_B64, SRC0_B32)
UNARY_B32_SCC = SaluProfile(SDST_B32, SRC0_B32, writes="scc")
UNARY_B64_SCC = SaluProfile(SDST_B64, SRC0_B64, writes="scc")
UNARY_B32_B64_SCC = SaluProfile(SDST_B32, SRC0_B64, writes="scc")
BITSET_B32 = SaluProfile(SDST_UPDATE_B32, SRC0_B32)
BITSET_B64 = SaluProfile(_SDST_UPDATE_B64, SRC0_B32)
CMOV_B32 = SaluProfile(SDST_UPDATE_B32, SRC0_B32, reads="scc")
CMOV_B64 = SaluProfile(_SDST_UPDATE_B64, SRC0_B64, reads="scc")
SAVEEXEC_B32 = SaluProfile(SDST_B32, SRC0_B32, reads="exec", writes="exec scc")
SAVEEXEC_B64 = SaluProfile(SDST_B64, SRC0_B64, reads="exec", writes="exec scc")
MOVRELS_B32 = SaluProfile(SDST_B32, _SRC0_REGISTER, reads="m0")
MOVRELS_B64 = SaluProfile(SDST_B64, _SRC0_PAIR, reads="m0")
MOVRELD_B32 = SaluProfile(SDST_B32, SRC0_B32, reads="m0")
MOVRELD_B64 = SaluProfile(SDST_B64, SRC0_B64, reads="m0")
DESTINATION_B64 = SaluProfile(SDST_B64)
SOURCE_B32 = SaluProfile(SRC0_B32)
SOURCE_B64 = SaluProfile(SRC0_B64)
SOURCE_B32_SCC = SaluProfile(SRC0_B32, writes="scc")
JUMP = SaluProfile(_SRC0_PAIR)
JOIN = SaluProfile(_SRC0_REGISTER, reads="exec mode", writes="exec mode")

# SOP2

BINARY_B32 = SaluProfile(SDST_B32, SRC0_B32, SRC1_B32)
BINARY_B64 = SaluProfile(SDST_B64, SRC0_B64, SRC1_B64)
BINARY_B64_B32 = SaluProfile(SDST_B64, SRC0_B32, SRC1_B32)
BINARY_B32_SCC = SaluProfile(SDST_B32, SRC0_B32, SRC1_B32, writes="scc")
BINARY_B64_SCC = SaluProfile(SDST_B64, SRC0_B64, SRC1_B64, writes="scc")
SHIFT_B64_SCC = SaluProfile(SDST_B64, SRC0_B64, SRC1_B32, writes="scc")
CARRY_B32 = SaluProfile(SDST_B32, SRC0_B32, SRC1_B32, reads="scc", writes="scc")
CSELECT_B32 = SaluProfile(SDST_B32, SRC0_B32, SRC1_B32, reads="scc")
CSELECT_B64 = SaluProfile(SDST_B64, SRC0_B64, SRC1_B64, reads="scc")
FORK = SaluProfile(
    declare_source("src0", SSRC0_FIELD, B64, _NO_LITERAL),
    declare_source("src1", SSRC1_FIELD, B64, _NO_LITERAL),
    reads="exec mode",
    writes="exec mode",
)

# SOPC

COMPARE_B32 = SaluProfile(SRC0_B32, SRC1_B32, writes="scc")
COMPARE_B64 = SaluProfile(SRC0_B64, SRC1_B64, writes="scc")
BIT_TEST_B64 = SaluProfile(SRC0_B64, SRC1_B32, writes="scc")
SET_VSKIP = SaluProfile(SRC0_B32, SRC1_B32, reads="mode", writes="mode")

# SOPK

MOVE_K = SaluProfile(SDST_B32, _SIGNED_SIMM16)
CMOV_K = SaluProfile(SDST_UPDATE_B32, _SIGNED_SIMM16, reads="scc")
UPDATE_K = SaluProfile(SDST_UPDATE_B32, _SIGNED_SIMM16)
UPDATE_K_SCC = SaluProfile(SDST_UPDATE_B32, _SIGNED_SIMM16, writes="scc")
COMPARE_SIGNED_K = SaluProfile(SDST_READ_B32, _SIGNED_SIMM16, writes="scc")
COMPARE_UNSIGNED_K = SaluProfile(
    SDST_READ_B32, declare_immediate(Integer, "simm16", SIMM16, hexadecimal=True), writes="scc"
)
FORK_K = SaluProfile(declare_register("sdst", SDST_FIELD, 2), _LABEL, reads="exec mode", writes="exec mode")
CALL = SaluProfile(SDST_B64, _LABEL)
SUBVECTOR_LOOP = SaluProfile(SDST_UPDATE_B32, _LABEL, reads="exec", writes="exec")
VERSION = SaluProfile(lambda *_: MicrocodeVersion())


def create_hwreg_profiles(
    get_names: Callable[[Target], Mapping[str, int]],
) -> tuple[SaluProfile, SaluProfile, SaluProfile]:
    """Return the profiles of s_getreg_b32, s_setreg_b32 and s_setreg_imm32_b32.

    The operand can select MODE, so each reads it, and the two that may replace some of its bits also write it.
    """

    def create_hwreg(target: Target, _: object) -> Operand:
        return HardwareRegister(get_names(target))

    return (
        SaluProfile(SDST_B32, create_hwreg, reads="mode"),
        SaluProfile(create_hwreg, SDST_READ_B32, reads="mode", writes="mode"),
        SaluProfile(create_hwreg, declare_immediate(TrailingInteger, "imm"), reads="mode", writes="mode"),
    )


# SOPP

IMMEDIATE = SaluProfile(_SIMM16)
HEX_IMMEDIATE = SaluProfile(HEX_SIMM16)
OPTIONAL_IMMEDIATE = SaluProfile(declare_immediate(Integer, "simm16", SIMM16), is_last_optional=True)
SET_MODE = SaluProfile(_SIMM16, reads="mode", writes="mode")
SET_ROUND_MODE = SaluProfile(HEX_SIMM16, reads="mode", writes="mode")
IMPLICIT_M0 = SaluProfile(reads="m0")
BRANCH = SaluProfile(_LABEL)
BRANCH_ON_SCC = SaluProfile(_LABEL, reads="scc")
BRANCH_ON_VCC = SaluProfile(_LABEL, reads="vcc")
BRANCH_ON_EXEC = SaluProfile(_LABEL, reads="exec")


def create_nop_profile(count_bits: int) -> SaluProfile:
    """Return the profile of s_nop, of whose operand the hardware reads the low `count_bits` bits."""
    maximum = (1 << count_bits) - 1

    def create_caution(value: int) -> Caution:
        message = f"the hardware reads only the low {count_bits} bits of {value}, so this is s_nop {value & maximum}"
        hint = f"the range is 0 to {maximum}; use several s_nop instructions for more wait states"
        return Caution("nop-range", message, hint, decimal_only=False)

    return SaluProfile(declare_immediate(RangeCheckedImmediate, 0, maximum, create_caution, hexadecimal=False))


def create_counter_profile(width: int) -> SaluProfile:
    """Return the profile of a wait on one counter of `width` bits."""
    maximum = (1 << width) - 1

    def create_caution(value: int) -> Caution:
        message = f"{value} does not fit in this counter of {width} bits"
        return Caution("counter-range", message, f"the range is 0 to {maximum}")

    return SaluProfile(declare_immediate(RangeCheckedImmediate, 0, maximum, create_caution))

"""The VOP1, VOP2, VOPC and VOP3 profiles that several generations use.

A regular name lists the types of the destination and the sources, and then the differences from the defaults:

    CLAMP, NOCLAMP  has, or lacks, `clamp`          ACC    reads its destination
    OMOD, NOOMOD    has, or lacks, `mul` and `div`  REV    the hardware swaps src0 and src1
    OPSEL           has `op_sel`                    E32    has no VOP3 form
    OPSEL4          its `op_sel` has four elements  NODPP  has no DPP form
    SRCSDWA         SDWA selects only the source    ALU64  has DPP only where 64-bit instructions do
"""

from amdgpu_common.constants import B16, B32, RAW_F16, RAW_F32, V2F16
from amdgpu_common.operands.dpp import BooleanOption
from amdgpu_common.operands.vop import ABS, NEG, OMOD, OP_SEL, TruthTable
from amdgpu_common.profiles.valu import (
    BF16,
    EXEC_MASK,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    K16,
    K32,
    LANE_INDEX,
    LANE_MASK,
    PKBF16,
    PKF16,
    RAW16,
    UNIFORM,
    V1,
    V4,
    SdwaSupport,
    VopOperandType,
    VopProfile,
    restrict_to_e32,
)
from amdgpu_common.sources import SCALAR_KINDS, OperandKinds
from amdgpu_core.plugin import Option

_SIGNED_B16 = VopOperandType(B16, has_sign_modifiers=True)
_SIGNED_B32 = VopOperandType(RAW_F32, has_sign_modifiers=True)
_CLASS_MASK16 = VopOperandType(RAW_F16, has_sign_modifiers=True)
_SPLAT_F16 = VopOperandType(V2F16._replace(is_splat=True), has_sign_modifiers=True)
_VGPR_B16 = VopOperandType(B16, kinds=OperandKinds.VGPR)
_LANE_READ_SRC = VopOperandType(B32, kinds=OperandKinds.VGPR | OperandKinds.LDS_DIRECT)
_LANE_READ_DST = VopOperandType(B32, kinds=OperandKinds.SGPR, excluded_files=("m0",))
_LANE_WRITE_SRC = VopOperandType(B32, kinds=SCALAR_KINDS | OperandKinds.LDS_DIRECT)
_BITOP3 = (Option(TruthTable("bitop3", OMOD + ABS + NEG)),)
_SWAP_CONTROLS = (BooleanOption("bound_ctrl", OP_SEL[1]), BooleanOption("fi", OP_SEL[0]))

# One source

F16_F16 = VopProfile(F16, F16)
F16_F32 = VopProfile(F16, F32)
F16_I16 = VopProfile(F16, I16)
F32_F16 = VopProfile(F32, F16)
F32_F32 = VopProfile(F32, F32)
F32_F64 = VopProfile(F32, F64)
F32_I32 = VopProfile(F32, I32)
F64_F32 = VopProfile(F64, F32)
F64_F64 = VopProfile(F64, F64)
F64_F64_NODPP = VopProfile(F64, F64, dpp=False)
F64_I32 = VopProfile(F64, I32)
I16_F16_CLAMP_OMOD = VopProfile(I16, F16, clamp=True, omod=True)
I16_I16 = VopProfile(I16, I16)
I16_I32 = VopProfile(I16, I32)
I32_F32_CLAMP = VopProfile(I32, F32, clamp=True)
I32_F32_CLAMP_OMOD = VopProfile(I32, F32, clamp=True, omod=True)
I32_F64_CLAMP_OMOD = VopProfile(I32, F64, clamp=True, omod=True)
I32_I16 = VopProfile(I32, I16)
I32_I32 = VopProfile(I32, I32)
I64_I64 = VopProfile(I64, I64)

# Two sources

F16_F16_F16 = VopProfile(F16, F16, F16)
F16_F16_F16_ACC = VopProfile(F16, F16, F16, reads_dst=True)
F16_F16_F16_OPSEL = VopProfile(F16, F16, F16, op_sel=True)
F16_F16_F16_REV = VopProfile(F16, F16, F16, is_reversed=True)
F16_F16_RAW16 = VopProfile(F16, F16, RAW16)
F32_F32_F32 = VopProfile(F32, F32, F32)
F32_F32_F32_ACC = VopProfile(F32, F32, F32, reads_dst=True)
F32_F32_F32_ACC_NODPP = VopProfile(F32, F32, F32, reads_dst=True, dpp=False)
F32_F32_F32_REV = VopProfile(F32, F32, F32, is_reversed=True)
F32_F32_I32 = VopProfile(F32, F32, I32)
F32_PKF16_PKF16_ACC_E32 = VopProfile(F32, PKF16, PKF16, reads_dst=True, is_e32_only=True)
F64_F64_F64 = VopProfile(F64, F64, F64)
F64_F64_F64_ACC = VopProfile(F64, F64, F64, reads_dst=True)
F64_F64_F64_NODPP = VopProfile(F64, F64, F64, dpp=False)
F64_F64_I32 = VopProfile(F64, F64, I32)
F64_F64_I32_NODPP = VopProfile(F64, F64, I32, dpp=False)
I16_I16_I16 = VopProfile(I16, I16, I16)
I16_I16_I16_CLAMP_OPSEL = VopProfile(I16, I16, I16, clamp=True, op_sel=True)
I16_I16_I16_REV = VopProfile(I16, I16, I16, is_reversed=True)
I32_F16_F16_CLAMP_OPSEL = VopProfile(I32, F16, F16, clamp=True, op_sel=True)
I32_F32_F32_CLAMP = VopProfile(I32, F32, F32, clamp=True)
I32_F32_I32_CLAMP_ACC = VopProfile(I32, F32, I32, clamp=True, reads_dst=True)
I32_I32_I32 = VopProfile(I32, I32, I32)
I32_I32_I32_ALU64 = VopProfile(I32, I32, I32, uses_64_bit_alu=True)
I32_I32_I32_CLAMP = VopProfile(I32, I32, I32, clamp=True)
I32_I32_I32_CLAMP_REV = VopProfile(I32, I32, I32, clamp=True, is_reversed=True)
I32_I32_I32_REV = VopProfile(I32, I32, I32, is_reversed=True)
PKBF16_F32_F32 = VopProfile(PKBF16, F32, F32)
PKF16_F32_F32 = VopProfile(PKF16, F32, F32)

# Three sources

F16_F16_F16_F16_OPSEL = VopProfile(F16, F16, F16, F16, op_sel=True)
F32_F32_F32_F32 = VopProfile(F32, F32, F32, F32)
F32_F32_F32_F32_NODPP = VopProfile(F32, F32, F32, F32, dpp=False)
F64_F64_F64_F64 = VopProfile(F64, F64, F64, F64)
I16_I16_I16_I16_CLAMP_OPSEL = VopProfile(I16, I16, I16, I16, clamp=True, op_sel=True)
I32_F32_I32_I32_CLAMP = VopProfile(I32, F32, I32, I32, clamp=True)
I32_I16_I16_I32_CLAMP_OPSEL = VopProfile(I32, I16, I16, I32, clamp=True, op_sel=True)
I32_I32_I32_I16_CLAMP_OPSEL = VopProfile(I32, I32, I32, I16, clamp=True, op_sel=True)
I32_I32_I32_I32 = VopProfile(I32, I32, I32, I32)
I32_I32_I32_I32_CLAMP = VopProfile(I32, I32, I32, I32, clamp=True)
I32_I32_I32_I32_CLAMP_OPSEL = VopProfile(I32, I32, I32, I32, clamp=True, op_sel=True)
I32_I32_I32_I32_OPSEL = VopProfile(I32, I32, I32, I32, op_sel=True)
I64_I64_I32_I64 = VopProfile(I64, I64, I32, I64)

# Compares

CMPX_CLASS_F32 = VopProfile(LANE_MASK, F32, I32, writes_exec=True)
CMPX_CLASS_F64 = VopProfile(LANE_MASK, F64, I32, writes_exec=True)
CMPX_EXEC_ONLY_CLASS_F16_MASK16 = VopProfile(EXEC_MASK, F16, _CLASS_MASK16, writes_exec=True)
CMPX_EXEC_ONLY_CLASS_F32 = VopProfile(EXEC_MASK, F32, I32, writes_exec=True)
CMPX_EXEC_ONLY_CLASS_F64 = VopProfile(EXEC_MASK, F64, I32, writes_exec=True)
CMPX_EXEC_ONLY_F16 = VopProfile(EXEC_MASK, F16, F16, clamp=True, writes_exec=True)
CMPX_EXEC_ONLY_F32 = VopProfile(EXEC_MASK, F32, F32, clamp=True, writes_exec=True)
CMPX_EXEC_ONLY_F64 = VopProfile(EXEC_MASK, F64, F64, clamp=True, writes_exec=True)
CMPX_EXEC_ONLY_I16 = VopProfile(EXEC_MASK, I16, I16, writes_exec=True)
CMPX_EXEC_ONLY_I32 = VopProfile(EXEC_MASK, I32, I32, writes_exec=True)
CMPX_EXEC_ONLY_I64 = VopProfile(EXEC_MASK, I64, I64, writes_exec=True)
CMPX_F32 = VopProfile(LANE_MASK, F32, F32, clamp=True, writes_exec=True)
CMPX_F64 = VopProfile(LANE_MASK, F64, F64, clamp=True, writes_exec=True)
CMPX_I32 = VopProfile(LANE_MASK, I32, I32, writes_exec=True)
CMPX_I64 = VopProfile(LANE_MASK, I64, I64, writes_exec=True)
CMP_CLASS_F16 = VopProfile(LANE_MASK, F16, I32)
CMP_CLASS_F16_MASK16 = VopProfile(LANE_MASK, F16, _CLASS_MASK16)
CMP_CLASS_F32 = VopProfile(LANE_MASK, F32, I32)
CMP_CLASS_F64 = VopProfile(LANE_MASK, F64, I32)
CMP_F16 = VopProfile(LANE_MASK, F16, F16, clamp=True)
CMP_F32 = VopProfile(LANE_MASK, F32, F32, clamp=True)
CMP_F64 = VopProfile(LANE_MASK, F64, F64, clamp=True)
CMP_I16 = VopProfile(LANE_MASK, I16, I16)
CMP_I32 = VopProfile(LANE_MASK, I32, I32)
CMP_I64 = VopProfile(LANE_MASK, I64, I64)

# Instructions with special operands

BITOP3_B16 = VopProfile(I16, I16, I16, I16, op_sel=True, extra_modifiers=_BITOP3)
BITOP3_B32 = VopProfile(I32, I32, I32, I32, extra_modifiers=_BITOP3)
CARRY_IN_OUT = VopProfile(I32, I32, I32, LANE_MASK, clamp=True, has_carry_out=True, requires_explicit_vcc=True)
CARRY_IN_OUT_OPTIONAL_VCC = VopProfile(I32, I32, I32, LANE_MASK, clamp=True, has_carry_out=True)
CARRY_IN_OUT_OPTIONAL_VCC_REV = VopProfile(I32, I32, I32, LANE_MASK, clamp=True, has_carry_out=True, is_reversed=True)
CARRY_IN_OUT_REV = VopProfile(
    I32, I32, I32, LANE_MASK, clamp=True, has_carry_out=True, requires_explicit_vcc=True, is_reversed=True
)
CARRY_OUT = VopProfile(I32, I32, I32, clamp=True, has_carry_out=True, requires_explicit_vcc=True)
CARRY_OUT_REV = VopProfile(I32, I32, I32, clamp=True, has_carry_out=True, requires_explicit_vcc=True, is_reversed=True)
CNDMASK_B16 = VopProfile(I16, _SIGNED_B16, _SIGNED_B16, LANE_MASK)
CNDMASK_B32 = VopProfile(I32, _SIGNED_B32, _SIGNED_B32, LANE_MASK)
DIV_FMAS_F32 = VopProfile(F32, F32, F32, F32, dpp=False, bus_reads=("vcc",))
DIV_FMAS_F64 = VopProfile(F64, F64, F64, F64, bus_reads=("vcc",))
DIV_SCALE_F32 = VopProfile(F32, F32, F32, F32, has_carry_out=True, dpp=False)
DIV_SCALE_F64 = VopProfile(F64, F64, F64, F64, has_carry_out=True)
DOT2_BF16_BF16 = VopProfile(BF16, PKBF16, PKBF16, BF16, clamp=False, op_sel=(None, None, 2, 3))
DOT2_F16_F16 = VopProfile(F16, PKF16, PKF16, F16, clamp=False, op_sel=(None, None, 2, 3))
MADAK_F16 = restrict_to_e32(VopProfile(F16, F16, F16, K16))
MADAK_F32 = restrict_to_e32(VopProfile(F32, F32, F32, K32))
MADMK_F16 = restrict_to_e32(VopProfile(F16, F16, K16, F16))
MADMK_F32 = restrict_to_e32(VopProfile(F32, F32, K32, F32))
MAD_64_32_CARRY_OUT = VopProfile(I64, I32, I32, I64, clamp=True, has_carry_out=True)
MOVRELD = VopProfile(I32, I32, bus_reads=("m0",))
MOVRELS = VopProfile(I32, V1, bus_reads=("m0",))
NOP = VopProfile()
NO_OPERANDS = VopProfile(dpp=False, sdwa=SdwaSupport.NEVER)
# The two elements of op_sel are the fi and bound_ctrl of DPP.
PERMLANE16 = VopProfile(I32, V1, UNIFORM, UNIFORM, op_sel=(0, 1), reads_dst=True, dpp=False)
PERMLANE64 = VopProfile(I32, V1, is_e32_only=True, dpp=False)
PERMLANE_SWAP = VopProfile(
    I32, V1, extra_modifiers=_SWAP_CONTROLS, reads_dst=True, writes_src0=True, dpp=False, sdwa=SdwaSupport.NEVER
)
PK_FMAC_F16_SPLAT = VopProfile(PKF16, _SPLAT_F16, _SPLAT_F16, reads_dst=True, is_e32_only=True, dpp=False)
QSAD_PK_U16 = VopProfile(I64, I64, I32, I64, clamp=True, is_early_clobber=True, dpp=False)
QSAD_U32 = VopProfile(V4, I64, I32, V4, clamp=True, is_early_clobber=True, dpp=False)
READFIRSTLANE = restrict_to_e32(VopProfile(_LANE_READ_DST, _LANE_READ_SRC))
READLANE = restrict_to_e32(VopProfile(_LANE_READ_DST, _LANE_READ_SRC, LANE_INDEX, ignores_exec=True))
SHIFT_B64_REV = VopProfile(I64, I32, I64, is_reversed=True, has_single_constant=True)
SWAPREL_B32 = restrict_to_e32(VopProfile(I32, V1, reads_dst=True, writes_src0=True, bus_reads=("m0",)))
SWAP_B16 = restrict_to_e32(VopProfile(I16, _VGPR_B16, reads_dst=True, writes_src0=True))
SWAP_B32 = restrict_to_e32(VopProfile(I32, V1, reads_dst=True, writes_src0=True))
WRITELANE = restrict_to_e32(VopProfile(I32, _LANE_WRITE_SRC, LANE_INDEX, reads_dst=True, ignores_exec=True))

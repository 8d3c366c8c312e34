"""The instruction classes that hazard declarations refer to.

They test the format or the signature where possible, so that a new row in an existing table is classified correctly.
"""

from collections.abc import Callable
from typing import Any

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles.image import ImageProfile, RayProfile
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_common.profiles.valu import LANE_MASK, VopProfile
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_core.plugin import NOTHING, Field, Kind, Register, bits, in_format, named

VECTOR_FILES = ("vgpr", "agpr")
SGPR_FILES = ("sgpr", "ttmp", "flat_scratch", "xnack_mask")
SCALAR_FILES = (*SGPR_FILES, "vcc", "m0", "exec")
ALL_FILES = (*VECTOR_FILES, *SCALAR_FILES)

ANYTHING = ~NOTHING


def match_signature[S](profile_class: type[S], predicate: Callable[[S], Any] = lambda _: True) -> Kind:
    return Kind(
        lambda instruction: isinstance(signature := instruction.form.signature, profile_class) and predicate(signature)
    )


def match_prefix(*prefixes: str) -> Kind:
    return Kind(lambda instruction: instruction.form.mnemonic.startswith(prefixes))


def match_operand(name: str) -> Kind:
    return Kind(lambda instruction: instruction.form.operand(name))


def match_value(name: str, value: int) -> Kind:
    return Kind(lambda instruction: instruction.value(name, -1) == value)


def match_any_bit(field: Field) -> Kind:
    return Kind(lambda instruction: instruction.field(field))


def _get_vop_formats(*extensions: str) -> tuple[str, ...]:
    return tuple(base + extension for base in ("VOP1", "VOP2", "VOPC", "VOP3", "VOP3P") for extension in extensions)


# Scalar instructions

SOPP = in_format("SOPP")
SALU = in_format("SOP1", "SOP2", "SOPC", "SOPK", "SOPP")
SMEM = in_format("SMEM", "SMRD")
BRANCH = Kind(lambda instruction: any(operand.relative for operand in instruction.form.shape.operands))
CALL = named("s_swappc_b64", "s_swap_pc_i64", "s_call_b64", "s_call_i64")
INDIRECT_JUMP = named("s_setpc_b64", "s_set_pc_i64")
NOP = named("s_nop")
SALU_EXEC_WRITE = SALU.writing("exec")
MESSAGE = match_operand("sendmsg")
GETREG = named("s_getreg_b32")
SETREG = match_operand("hwreg") & ~GETREG
HWREG_ID = bits(5, 0)
"""The field in which those two name the hardware register."""
HWREG_OFFSET, HWREG_SIZE_MINUS_ONE = bits(10, 6), bits(15, 11)
VCCZ_BRANCH = named("s_cbranch_vccz", "s_cbranch_vccnz")


def match_hwreg(*register_ids: int) -> Kind:
    """Combine it with GETREG or SETREG."""
    return Kind(lambda instruction: instruction.field(HWREG_ID) in register_ids)


# Vector ALU instructions

DPP = in_format(*_get_vop_formats("_DPP", "_DPP8"))
SDWA = in_format(*_get_vop_formats("_SDWA"))
VALU = in_format(
    *_get_vop_formats("", "_DPP", "_DPP8", "_SDWA"), "VOP3P_MAI", "VOP3PX2", "VOPD", "VOPD3", "VINTRP", "VINTERP"
)
_TRANSCENDENTAL_FUNCTIONS = (
    "exp",
    "exp_legacy",
    "log",
    "log_legacy",
    "rcp",
    "rcp_iflag",
    "rsq",
    "sqrt",
    "sin",
    "cos",
    "tanh",
)
TRANSCENDENTAL = named(
    *(
        f"v_{unit}{function}_{data_type}"
        for unit in ("", "s_")
        for function in _TRANSCENDENTAL_FUNCTIONS
        for data_type in ("f16", "bf16", "f32", "f64")
    )
)
SELECTS_LANE = named("v_readlane_b32", "v_writelane_b32")
DIV_FMAS = named("v_div_fmas_f32", "v_div_fmas_f64")
READS_LANE_MASK = match_signature(VopProfile, lambda signature: signature.src2 == LANE_MASK)
PERMLANE = named("v_permlane16_b32", "v_permlanex16_b32", "v_permlane64_b32")
MATRIX_PREFIXES = ("v_mfma", "v_smfmac", "v_wmma", "v_swmmac")
WMMA = match_signature(WmmaProfile)

# Memory instructions

BUFFER = in_format("MUBUF", "MTBUF", "VBUFFER")
IMAGE = in_format("MIMG", "VIMAGE", "VSAMPLE")
FLAT = in_format("FLAT", "VFLAT")
"""The address may be in LDS or in global memory."""
SEGMENTED = in_format("GLOBAL", "SCRATCH", "VGLOBAL", "VSCRATCH")
VMEM = BUFFER | IMAGE | FLAT | SEGMENTED
SAMPLE = match_signature(ImageProfile, lambda signature: signature.has_sampler) | named("image_msaa_load")
RAY = match_signature(RayProfile)
LOAD = (
    match_signature(VmemProfile, lambda signature: signature.operation is MemoryOperation.LOAD)
    | match_signature(ImageProfile, lambda signature: signature.data.operation is MemoryOperation.LOAD)
    | RAY
)
STORE = (match_signature(VmemProfile) | match_signature(ImageProfile)) & ~LOAD
"""Includes atomics."""
_WIDE_DATA = match_signature(VmemProfile, lambda signature: signature.data_width > 2) | (
    match_value("r128", 1) & Kind(lambda instruction: instruction.value("dmask").bit_count() > 2)
)
_SGPR_OFFSET = Kind(lambda instruction: isinstance(instruction.argument("soffset"), Register))
WIDE_STORE = STORE & _WIDE_DATA & ~_SGPR_OFFSET
"""A store of more than 64 bits. It reads its data late, unless an SGPR offset or a 256-bit image descriptor delays the
next instruction."""
WIDE_STORE_WITH_SGPR_OFFSET = STORE & _WIDE_DATA & _SGPR_OFFSET
RETURNS_DATA = VMEM.writing(*VECTOR_FILES)
LOAD_TO_LDS = LOAD.reading("m0") & ~RETURNS_DATA
DS = in_format("DS", "VDS") & ~named("ds_nop")
GDS = DS & match_value("gds", 1)
LDS = DS & ~GDS
PARAMETER_LOAD = in_format("LDSDIR", "VDSDIR")
EXPORT = in_format("EXP", "VEXPORT")

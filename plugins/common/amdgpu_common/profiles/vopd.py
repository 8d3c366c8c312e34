"""The profiles of VOPD components. A VOPD instruction has two components, X and Y, which are issued together."""

from amdgpu_common.constants import B32, F32, RAW_F32, V2BF16, V2F16, NumberType
from amdgpu_core.plugin import Record


class VopdProfile(Record):
    number_type: NumberType
    source_names: tuple[str, ...] = ("src0", "vsrc1")
    """`imm` is a constant that is always in the literal."""
    reads_dst: bool = False
    """Whether it accumulates. The destination is then read through the third port."""
    reads_lane_mask: bool = False
    is_move: bool = False
    is_dot_product: bool = False
    has_truth_table: bool = False


F32_BINARY = VopdProfile(F32)
I32_BINARY = VopdProfile(B32)
FMAC_F32 = VopdProfile(F32, reads_dst=True)
FMAAK_F32 = VopdProfile(F32, ("src0", "vsrc1", "imm"))
FMAMK_F32 = VopdProfile(F32, ("src0", "imm", "vsrc1"))
MOV_B32 = VopdProfile(B32, ("src0",), is_move=True)
CNDMASK_B32 = VopdProfile(RAW_F32, reads_lane_mask=True)
DOT2ACC_F16 = VopdProfile(V2F16, reads_dst=True, is_dot_product=True)
DOT2ACC_BF16 = VopdProfile(V2BF16, reads_dst=True, is_dot_product=True)
BITOP2_B32 = VopdProfile(B32, has_truth_table=True)
F32_TERNARY = VopdProfile(F32, ("src0", "vsrc1", "vsrc2"))

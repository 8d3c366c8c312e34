"""The forwarding hazards of gfx940 and later: the VALU does not stall until some results are written back."""

from amdgpu_common.hazards.conditions import is_valu_result
from amdgpu_common.hazards.kinds import (
    DIV_FMAS,
    NOP,
    READS_LANE_MASK,
    SALU_EXEC_WRITE,
    SCALAR_FILES,
    SDWA,
    SELECTS_LANE,
    SGPR_FILES,
    TRANSCENDENTAL,
    VALU,
    match_any_bit,
    match_operand,
    match_value,
)
from amdgpu_common.operands.vop import OP_SEL
from amdgpu_core.plugin import Hazard, in_format, named

_DST_SEL_BYTE_0, _DST_SEL_WORD_0, _DST_SEL_DWORD = 0, 4, 6
_UNUSED_PRESERVE = 2
_WRITES_ANY_BYTE = named(
    *("v_cvt_sr_fp8_f32", "v_cvt_sr_bf8_f32"),
    *(f"v_cvt_scalef32_sr_{result}_{source}" for result in ("fp8", "bf8") for source in ("f32", "f16", "bf16")),
)
_WRITES_NIBBLES = named(*(f"v_cvt_scalef32_sr_pk_fp4_{source}" for source in ("f32", "f16", "bf16")))
_WRITES_PART = (
    (SDWA & match_operand("dst_sel") & ~match_value("dst_sel", _DST_SEL_DWORD))
    | (in_format("VOP3") & match_operand("op_sel") & match_any_bit(OP_SEL[3]))
    | (_WRITES_ANY_BYTE & match_any_bit(OP_SEL[2]))
    | _WRITES_NIBBLES
)
"""The instructions that write their result to a part of the destination register."""
_SHIFTS_RESULT = _WRITES_PART & ~match_value("dst_sel", _DST_SEL_BYTE_0) & ~match_value("dst_sel", _DST_SEL_WORD_0)
_PRESERVES_REST = _WRITES_PART & (~SDWA | match_value("dst_unused", _UNUSED_PRESERVE))
_READLANE = named("v_readlane_b32", "v_readfirstlane_b32")
_PERMLANE_SWAP = named("v_permlane16_swap_b32", "v_permlane32_swap_b32")
_SCALAR_WRITE = VALU.writes(*SCALAR_FILES)
_CONSTANT_READS = (
    (VALU & ~READS_LANE_MASK & ~DIV_FMAS).reads(*SCALAR_FILES, except_implicit=["exec"]),
    READS_LANE_MASK.reads(*SCALAR_FILES, operands=["src0", "src1"]),
    DIV_FMAS.reads(*SGPR_FILES),
)
_MASK_READ = READS_LANE_MASK.reads(*SCALAR_FILES, operands=["src2"])

FORWARDING_HAZARDS = (
    Hazard("trans-result", TRANSCENDENTAL.writes("vgpr"), (VALU & ~TRANSCENDENTAL).reads("vgpr"), 1),
    Hazard("partial-result", _SHIFTS_RESULT.writes("vgpr"), VALU.reads("vgpr"), 1),
    Hazard("partial-result", _SHIFTS_RESULT.writes("vgpr"), _PRESERVES_REST.writes("vgpr"), 1),
    # LLVM also pads after a write to the low part, and before an instruction that only overwrites the result.
    Hazard("partial-result", _WRITES_PART.writes("vgpr"), VALU.touches("vgpr"), 1, is_error=False),
    *(Hazard("sgpr-then-valu", _SCALAR_WRITE, read, 2, only_if=is_valu_result) for read in _CONSTANT_READS),
    # AMD's manual requires no wait states before a read as a mask or carry, and its libraries have none.
    Hazard("mask-habit", _SCALAR_WRITE, _MASK_READ, 2, guarded_by=NOP, is_error=False),
    Hazard("vgpr-then-lane", VALU.writes("vgpr"), _READLANE.reads("vgpr"), 1),
    Hazard("vgpr-then-lane", VALU.writes("vgpr"), _PERMLANE_SWAP.reads("vgpr"), 2),
    Hazard("exec-then-lane", VALU.writes("exec"), _READLANE | SELECTS_LANE | _PERMLANE_SWAP, 4, until=SALU_EXEC_WRITE),
)

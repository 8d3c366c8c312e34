"""Scalar ALU instructions with one source."""

from amdgpu_common.profiles import barrier, salu, salu_float

from .. import sendmsg

SOP1 = (
    (0x03, "s_mov_b32", salu.UNARY_B32),
    (0x04, "s_mov_b64", salu.UNARY_B64),
    (0x05, "s_cmov_b32", salu.CMOV_B32),
    (0x06, "s_cmov_b64", salu.CMOV_B64),
    (0x07, "s_not_b32", salu.UNARY_B32_SCC),
    (0x08, "s_not_b64", salu.UNARY_B64_SCC),
    (0x09, "s_wqm_b32", salu.UNARY_B32_SCC),
    (0x0A, "s_wqm_b64", salu.UNARY_B64_SCC),
    (0x0B, "s_brev_b32", salu.UNARY_B32),
    (0x0C, "s_brev_b64", salu.UNARY_B64),
    (0x0D, "s_bcnt0_i32_b32", salu.UNARY_B32_SCC),
    (0x0E, "s_bcnt0_i32_b64", salu.UNARY_B32_B64_SCC),
    (0x0F, "s_bcnt1_i32_b32", salu.UNARY_B32_SCC),
    (0x10, "s_bcnt1_i32_b64", salu.UNARY_B32_B64_SCC),
    (0x11, "s_get_shader_cycles_u64", salu.DESTINATION_B64),
    (0x13, "s_ctz_i32_b32", salu.UNARY_B32),
    (0x14, "s_ctz_i32_b64", salu.UNARY_B32_B64),
    (0x15, "s_clz_i32_u32", salu.UNARY_B32),
    (0x16, "s_clz_i32_u64", salu.UNARY_B32_B64),
    (0x17, "s_cls_i32", salu.UNARY_B32),
    (0x18, "s_cls_i32_i64", salu.UNARY_B32_B64),
    (0x19, "s_sext_i32_i8", salu.UNARY_B32),
    (0x1A, "s_sext_i32_i16", salu.UNARY_B32),
    (0x1B, "s_bitset0_b32", salu.BITSET_B32),
    (0x1C, "s_bitset0_b64", salu.BITSET_B64),
    (0x1D, "s_bitset1_b32", salu.BITSET_B32),
    (0x1E, "s_bitset1_b64", salu.BITSET_B64),
    (0x1F, "s_get_pc_i64", salu.DESTINATION_B64),
    (0x20, "s_set_pc_i64", salu.JUMP),
    (0x21, "s_swap_pc_i64", salu.UNARY_B64),
    (0x22, "s_rfe_i64", salu.JUMP),
    (0x24, "s_and_saveexec_b64", salu.SAVEEXEC_B64),
    (0x25, "s_or_saveexec_b64", salu.SAVEEXEC_B64),
    (0x26, "s_xor_saveexec_b64", salu.SAVEEXEC_B64),
    (0x27, "s_and_not1_saveexec_b64", salu.SAVEEXEC_B64),
    (0x28, "s_or_not1_saveexec_b64", salu.SAVEEXEC_B64),
    (0x29, "s_nand_saveexec_b64", salu.SAVEEXEC_B64),
    (0x2A, "s_nor_saveexec_b64", salu.SAVEEXEC_B64),
    (0x2B, "s_xnor_saveexec_b64", salu.SAVEEXEC_B64),
    (0x2C, "s_quadmask_b32", salu.UNARY_B32_SCC),
    (0x2D, "s_quadmask_b64", salu.UNARY_B64_SCC),
    (0x2E, "s_movrels_b32", salu.MOVRELS_B32),
    (0x2F, "s_movrels_b64", salu.MOVRELS_B64),
    (0x30, "s_movreld_b32", salu.MOVRELD_B32),
    (0x31, "s_movreld_b64", salu.MOVRELD_B64),
    (0x34, "s_abs_i32", salu.UNARY_B32_SCC),
    (0x37, "s_and_not0_saveexec_b64", salu.SAVEEXEC_B64),
    (0x38, "s_or_not0_saveexec_b64", salu.SAVEEXEC_B64),
    (0x39, "s_and_not0_wrexec_b64", salu.SAVEEXEC_B64),
    (0x3A, "s_and_not1_wrexec_b64", salu.SAVEEXEC_B64),
    (0x3B, "s_bitreplicate_b64_b32", salu.UNARY_B64_B32),
    (0x3C, "s_and_saveexec_b32", salu.SAVEEXEC_B32),
    (0x3D, "s_or_saveexec_b32", salu.SAVEEXEC_B32),
    (0x3E, "s_xor_saveexec_b32", salu.SAVEEXEC_B32),
    (0x3F, "s_and_not1_saveexec_b32", salu.SAVEEXEC_B32),
    (0x40, "s_or_not1_saveexec_b32", salu.SAVEEXEC_B32),
    (0x41, "s_nand_saveexec_b32", salu.SAVEEXEC_B32),
    (0x42, "s_nor_saveexec_b32", salu.SAVEEXEC_B32),
    (0x43, "s_xnor_saveexec_b32", salu.SAVEEXEC_B32),
    (0x44, "s_and_not0_saveexec_b32", salu.SAVEEXEC_B32),
    (0x45, "s_or_not0_saveexec_b32", salu.SAVEEXEC_B32),
    (0x46, "s_and_not0_wrexec_b32", salu.SAVEEXEC_B32),
    (0x47, "s_and_not1_wrexec_b32", salu.SAVEEXEC_B32),
    (0x49, "s_movrelsd_2_b32", salu.MOVRELD_B32),
    (0x4B, "s_add_pc_i64", salu.SOURCE_B64),
    (0x4C, "s_sendmsg_rtn_b32", sendmsg.SENDMSG_RTN_B32),
    (0x4D, "s_sendmsg_rtn_b64", sendmsg.SENDMSG_RTN_B64),
    (0x4E, "s_barrier_signal", barrier.BARRIER),
    (0x4F, "s_barrier_signal_isfirst", barrier.BARRIER_SCC),
    (0x50, "s_get_barrier_state", barrier.GET_STATE),
    (0x51, "s_barrier_init", barrier.INITIALIZE),
    (0x52, "s_barrier_join", barrier.BARRIER),
    (0x53, "s_alloc_vgpr", salu.SOURCE_B32_SCC),
    (0x57, "s_wakeup_barrier", barrier.BARRIER),
    (0x58, "s_sleep_var", salu.SOURCE_B32),
    (0x60, "s_ceil_f32", salu_float.UNARY_F32),
    (0x61, "s_floor_f32", salu_float.UNARY_F32),
    (0x62, "s_trunc_f32", salu_float.UNARY_F32),
    (0x63, "s_rndne_f32", salu_float.UNARY_F32),
    (0x64, "s_cvt_f32_i32", salu_float.CONVERT_F32_B32),
    (0x65, "s_cvt_f32_u32", salu_float.CONVERT_F32_B32),
    (0x66, "s_cvt_i32_f32", salu_float.UNARY_F32),
    (0x67, "s_cvt_u32_f32", salu_float.UNARY_F32),
    (0x68, "s_cvt_f16_f32", salu_float.UNARY_F32),
    (0x69, "s_cvt_f32_f16", salu_float.UNARY_F16),
    (0x6A, "s_cvt_hi_f32_f16", salu_float.UNARY_F16),
    (0x6B, "s_ceil_f16", salu_float.UNARY_F16),
    (0x6C, "s_floor_f16", salu_float.UNARY_F16),
    (0x6D, "s_trunc_f16", salu_float.UNARY_F16),
    (0x6E, "s_rndne_f16", salu_float.UNARY_F16),
)

# The mnemonics of earlier generations.
ALIASES = {
    "s_ff1_i32_b32": "s_ctz_i32_b32",  # 0x13
    "s_ff1_i32_b64": "s_ctz_i32_b64",  # 0x14
    "s_flbit_i32_b32": "s_clz_i32_u32",  # 0x15
    "s_flbit_i32_b64": "s_clz_i32_u64",  # 0x16
    "s_flbit_i32": "s_cls_i32",  # 0x17
    "s_flbit_i32_i64": "s_cls_i32_i64",  # 0x18
    "s_getpc_b64": "s_get_pc_i64",  # 0x1F
    "s_setpc_b64": "s_set_pc_i64",  # 0x20
    "s_swappc_b64": "s_swap_pc_i64",  # 0x21
    "s_rfe_b64": "s_rfe_i64",  # 0x22
    "s_andn2_saveexec_b64": "s_and_not1_saveexec_b64",  # 0x27
    "s_orn2_saveexec_b64": "s_or_not1_saveexec_b64",  # 0x28
    "s_andn1_saveexec_b64": "s_and_not0_saveexec_b64",  # 0x37
    "s_orn1_saveexec_b64": "s_or_not0_saveexec_b64",  # 0x38
    "s_andn1_wrexec_b64": "s_and_not0_wrexec_b64",  # 0x39
    "s_andn2_wrexec_b64": "s_and_not1_wrexec_b64",  # 0x3A
    "s_andn2_saveexec_b32": "s_and_not1_saveexec_b32",  # 0x3F
    "s_orn2_saveexec_b32": "s_or_not1_saveexec_b32",  # 0x40
    "s_andn1_saveexec_b32": "s_and_not0_saveexec_b32",  # 0x44
    "s_orn1_saveexec_b32": "s_or_not0_saveexec_b32",  # 0x45
    "s_andn1_wrexec_b32": "s_and_not0_wrexec_b32",  # 0x46
    "s_andn2_wrexec_b32": "s_and_not1_wrexec_b32",  # 0x47
}

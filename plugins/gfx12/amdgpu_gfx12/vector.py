"""The vector instructions."""

from __future__ import annotations

from functools import cache

from amdgpu_common.constants import B32
from amdgpu_common.dpp import RDNA_CONTROLS, Switch
from amdgpu_common.processors import REAL_TRUE16
from amdgpu_common.renumbering import moved, requiring
from amdgpu_common.sources import Takes
from amdgpu_common.vector import rows
from amdgpu_common.vector.compares import FLOAT_RELATIONS, INTEGER_RELATIONS, Compares, varying
from amdgpu_common.vector.formats import OP_SEL, RDNA_VOP3, Dpp, Unit, rdna_unit
from amdgpu_common.vector.operands import TRUTH_TABLE
from amdgpu_common.vector.signatures import (
    BF16,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    K64,
    MULTIPLY_ADD64,
    PERMUTE,
    PK_BF16,
    PK_F16,
    PK_F32,
    RAW16,
    SWAP,
    UNIFORM,
    Op,
    Value,
    plain,
    vgprs,
)
from amdgpu_common.vector.tables import ILLEGAL, VectorAlu
from amdgpu_core.plugin import Aliases, Instructions, Integer, Option, Target

from .processors import GFX1250, GFX1251
from .registers import registers


@cache
def _unit(target: Target) -> Unit:
    spellings = (True, False) if target.setting(REAL_TRUE16) else (False, True)
    dpp = Dpp(RDNA_CONTROLS, wide_control="row_share" if target.has(GFX1251) else "", scalar_src1=True)
    return rdna_unit(registers(target), target)._replace(spellings=spellings, dpp=dpp)


ALU = VectorAlu(_unit, RDNA_VOP3, vop1_base=0x180, dpp=[16, 8], dpp_everywhere=True)

_PAIR = Value(B32.wide(2))
_SCALAR_FLOAT = F32._replace(takes=Takes.SGPR, without=("exec",))
# This source has no inline constants: every number goes in the literal.
_LITERAL_HALVES = PK_F16._replace(takes=PK_F16.takes & ~Takes.INLINE)
_SOURCE_BYTE = (Option(Integer("byte_sel", OP_SEL[0] + OP_SEL[1])),)
_RESULT_BYTE = (Option(Integer("byte_sel", OP_SEL[2:])),)
_SCALE_SELECT = (Option(Integer("scale_sel", OP_SEL)),)
_ROUND_F16_TO_BYTE = Op(I32, F16, I32, op_sel=(0, 1, None), accumulates=True, extras=_RESULT_BYTE)
_PERMUTE_VARIABLE = PERMUTE._replace(src1=vgprs(1), src2=None)
_PERMUTE_SWAP = SWAP._replace(
    e32_only=False, extras=(Switch("bound_ctrl", OP_SEL[1], (0, 1)), Switch("fi", OP_SEL[0], (0, 1)))
)

TABLES = ALU.tables(
    vop1=(
        *rows.UNARY_SINCE_GFX11,
        *rows.MOVES_AND_CONVERSIONS,
        *rows.F64_ROUNDING,
        *rows.UNARY_SINCE_GFX10,
        (0x1D, "v_mov_b64", Op(I64, I64), GFX1250),
        (0x1E, "v_tanh_f32", Op(F32, F32), GFX1250),
        (0x1F, "v_tanh_f16", Op(F16, F16), GFX1250),
        *rows.F32_ROUNDING,
        *rows.RECIPROCALS,
        *rows.FUNCTIONS_AND_BITS,
        *rows.INDEXED_MOVES,
        (0x49, "v_permlane16_swap_b32", _PERMUTE_SWAP, GFX1250),
        (0x4A, "v_tanh_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x4B, "v_prng_b32", Op(I32, I32), GFX1250),
        *rows.F16_UNARY,
        (0x6C, "v_cvt_f32_fp8", Op(F32, I32, clamp=False, extras=_SOURCE_BYTE), ~GFX1250),
        (0x6C, "v_cvt_f32_fp8", Op(F32, I32, omod=False, extras=_SOURCE_BYTE), GFX1250),
        (0x6D, "v_cvt_f32_bf8", Op(F32, I32, clamp=False, extras=_SOURCE_BYTE)),
        (0x6E, "v_cvt_pk_f32_fp8", Op(PK_F32, RAW16, clamp=False, op_sel=True, dpp=False)),
        (0x6F, "v_cvt_pk_f32_bf8", Op(PK_F32, RAW16, clamp=False, op_sel=True, dpp=False)),
        (0x72, "v_cvt_f32_bf16", Op(F32, BF16, clamp=False, op_sel=True), GFX1250),
        (0x73, "v_sat_pk4_i4_i8", Op(I16, I32), GFX1250),
        (0x74, "v_sat_pk4_u4_u8", Op(I16, I32), GFX1250),
        (0x75, "v_cvt_pk_f16_fp8", Op(PK_F16, I16, clamp=False, op_sel=True, bare=True), GFX1250),
        (0x76, "v_cvt_pk_f16_bf8", Op(PK_F16, I16, clamp=False, op_sel=True, bare=True), GFX1250),
        (0x77, "v_cvt_f16_fp8", Op(F16, I32, clamp=False, op_sel=(None, 3), extras=_SOURCE_BYTE), GFX1250),
        (0x78, "v_cvt_f16_bf8", Op(F16, I32, clamp=False, op_sel=(None, 3), extras=_SOURCE_BYTE), GFX1250),
        (0x79, "v_rcp_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7A, "v_sqrt_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7B, "v_rsq_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7C, "v_log_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7D, "v_exp_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7E, "v_sin_bf16", Op(BF16, BF16, clamp=False), GFX1250),
        (0x7F, "v_cos_bf16", Op(BF16, BF16, clamp=False), GFX1250),
    ),
    vop2=(
        *rows.BINARY_SINCE_GFX10,
        (0x02, "v_add_f64", Op(F64, F64, F64)),
        *rows.F32_SUMS,
        (0x06, "v_mul_f64", Op(F64, F64, F64)),
        *rows.BINARY_SINCE_GFX11,
        *rows.MULTIPLIES,
        (0x0D, "v_min_num_f64", Op(F64, F64, F64)),
        (0x0E, "v_max_num_f64", Op(F64, F64, F64)),
        *rows.INTEGER_EXTREMES,
        (0x15, "v_min_num_f32", Op(F32, F32, F32)),
        (0x16, "v_max_num_f32", Op(F32, F32, F32)),
        (0x17, "v_fmac_f64", Op(F64, F64, F64, accumulates=True), GFX1250),
        *rows.LOGIC,
        (0x1F, "v_lshlrev_b64", Op(I64, I32, I64, reversed=True, one_constant=True)),
        *moved(rows.CARRY_CHAINS, -0x08),
        (0x23, "v_fmamk_f64", plain(Op(F64, F64, K64, F64)), GFX1250),
        (0x24, "v_fmaak_f64", plain(Op(F64, F64, F64, K64)), GFX1250),
        (0x28, "v_add_nc_u64", Op(I64, I64, I64, clamp=True), GFX1250),
        (0x29, "v_sub_nc_u64", Op(I64, I64, I64, clamp=True), GFX1250),
        (0x2A, "v_mul_u64", Op(I64, I64, I64, dpp=False), GFX1250),
        (0x30, "v_min_num_f16", Op(F16, F16, F16)),
        (0x31, "v_max_num_f16", Op(F16, F16, F16)),
        *rows.F16_ARITHMETIC,
    ),
    vopc=Compares(0x80, exec_only=True).sorted_by_type(varying(FLOAT_RELATIONS), varying(INTEGER_RELATIONS)),
    vop3=(
        *rows.VOP3_SINCE_GFX11,
        *moved(rows.TERNARY_ARITHMETIC, 0xC8),
        *moved(rows.MEDIANS_AND_DIFFERENCES, 0xC8),
        (0x229, "v_min3_num_f32", Op(F32, F32, F32, F32)),
        (0x22A, "v_max3_num_f32", Op(F32, F32, F32, F32)),
        (0x22B, "v_min3_num_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x22C, "v_max3_num_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x22D, "v_minimum3_f32", Op(F32, F32, F32, F32)),
        (0x22E, "v_maximum3_f32", Op(F32, F32, F32, F32)),
        (0x22F, "v_minimum3_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x230, "v_maximum3_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x231, "v_med3_num_f32", Op(F32, F32, F32, F32)),
        (0x232, "v_med3_num_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x233, "v_bitop3_b16", Op(I16, I16, I16, I16, op_sel=True, extras=TRUTH_TABLE), GFX1250),
        (0x234, "v_bitop3_b32", Op(I32, I32, I32, I32, extras=TRUTH_TABLE), GFX1250),
        (0x235, "v_mad_u32", Op(I32, I32, I32, I32, double_rate=True), GFX1250),
        *moved(rows.DIVISION_AND_MASKED_DIFFERENCES, 0xC8),
        (0x23F, "v_perm_pk16_b4_u4", Op(_PAIR, I32, I32, _PAIR, dpp=False), GFX1250),
        (0x242, "v_perm_pk16_b6_u4", Op(vgprs(3), I32, I64, _PAIR, dpp=False), GFX1250),
        (0x243, "v_perm_pk16_b8_u4", Op(vgprs(4), I64, I64, _PAIR, dpp=False), GFX1250),
        *moved(rows.I16_MEDIANS, -0x108),
        (0x252, "v_lshl_add_u64", Op(I64, I64, I32, I64), GFX1250),
        (0x25E, "v_add_max_i32", Op(I32, I32, I32, I32, clamp=True), GFX1250),
        (0x25F, "v_add_max_u32", Op(I32, I32, I32, I32, clamp=True), GFX1250),
        (0x260, "v_add_min_i32", Op(I32, I32, I32, I32, clamp=True), GFX1250),
        (0x261, "v_add_min_u32", Op(I32, I32, I32, I32, clamp=True), GFX1250),
        (0x266, "v_dot2_f16_f16", Op(F16, PK_F16, PK_F16, F16, clamp=False, op_sel=(None, None, 2, 3)), ~GFX1250),
        (0x267, "v_dot2_bf16_bf16", Op(BF16, PK_BF16, PK_BF16, BF16, clamp=False, op_sel=(None, None, 2, 3)), ~GFX1250),
        (0x268, "v_minmax_num_f32", Op(F32, F32, F32, F32)),
        (0x269, "v_maxmin_num_f32", Op(F32, F32, F32, F32)),
        (0x26A, "v_minmax_num_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x26B, "v_maxmin_num_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x26C, "v_minimummaximum_f32", Op(F32, F32, F32, F32)),
        (0x26D, "v_maximumminimum_f32", Op(F32, F32, F32, F32)),
        (0x26E, "v_minimummaximum_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x26F, "v_maximumminimum_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x270, "v_permlane_bcast_b32", Op(I32, vgprs(1), UNIFORM, UNIFORM, dpp=False), GFX1250),
        (0x271, "v_permlane_up_b32", Op(I32, vgprs(1), UNIFORM, UNIFORM, dpp=False), GFX1250),
        (0x272, "v_permlane_down_b32", Op(I32, vgprs(1), UNIFORM, UNIFORM, dpp=False), GFX1250),
        (0x273, "v_permlane_xor_b32", Op(I32, vgprs(1), UNIFORM, UNIFORM, dpp=False), GFX1250),
        (0x280, "v_s_exp_f32", Op(_SCALAR_FLOAT, F32, dpp=False)),
        (0x281, "v_s_exp_f16", Op(_SCALAR_FLOAT, F16, dpp=False)),
        (0x282, "v_s_log_f32", Op(_SCALAR_FLOAT, F32, dpp=False)),
        (0x283, "v_s_log_f16", Op(_SCALAR_FLOAT, F16, dpp=False)),
        (0x284, "v_s_rcp_f32", Op(_SCALAR_FLOAT, F32, dpp=False)),
        (0x285, "v_s_rcp_f16", Op(_SCALAR_FLOAT, F16, dpp=False)),
        (0x286, "v_s_rsq_f32", Op(_SCALAR_FLOAT, F32, dpp=False)),
        (0x287, "v_s_rsq_f16", Op(_SCALAR_FLOAT, F16, dpp=False)),
        (0x288, "v_s_sqrt_f32", Op(_SCALAR_FLOAT, F32, dpp=False)),
        (0x289, "v_s_sqrt_f16", Op(_SCALAR_FLOAT, F16, dpp=False)),
        (0x290, "v_ashr_pk_i8_i32", Op(I32, I32, I32, I32, op_sel=True), GFX1250),
        (0x291, "v_ashr_pk_u8_i32", Op(I32, I32, I32, I32, op_sel=True), GFX1250),
        (0x297, "v_cvt_scalef32_sr_pk8_fp4_f32", Op(I32, vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x298, "v_cvt_scalef32_sr_pk8_fp8_f32", Op(_PAIR, vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x299, "v_cvt_scalef32_sr_pk8_bf8_f32", Op(_PAIR, vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x29F, "v_cvt_scale_pk8_f16_fp4", Op(vgprs(4), vgprs(1), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2A0, "v_cvt_scale_pk8_bf16_fp4", Op(vgprs(4), vgprs(1), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2A1, "v_cvt_scale_pk8_f32_fp4", Op(vgprs(8), vgprs(1), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2A8, "v_cvt_scale_pk8_f16_fp8", Op(vgprs(4), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2A9, "v_cvt_scale_pk8_bf16_fp8", Op(vgprs(4), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2AA, "v_cvt_scale_pk8_f32_fp8", Op(vgprs(8), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2AB, "v_cvt_scale_pk8_f16_bf8", Op(vgprs(4), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2AC, "v_cvt_scale_pk8_bf16_bf8", Op(vgprs(4), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2AD, "v_cvt_scale_pk8_f32_bf8", Op(vgprs(8), vgprs(2), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2B0, "v_cvt_scalef32_pk8_fp4_f32", Op(I32, vgprs(8), I32, dpp=False), GFX1250),
        (0x2B3, "v_cvt_scalef32_pk8_fp4_f16", Op(I32, vgprs(4), I32, dpp=False), GFX1250),
        (0x2B4, "v_cvt_scalef32_pk8_fp8_bf16", Op(_PAIR, vgprs(4), I32, dpp=False), GFX1250),
        (0x2B5, "v_cvt_scalef32_pk8_bf8_bf16", Op(_PAIR, vgprs(4), I32, dpp=False), GFX1250),
        (0x2B8, "v_cvt_scalef32_pk8_fp4_bf16", Op(I32, vgprs(4), I32, dpp=False), GFX1250),
        (0x2B9, "v_cvt_scalef32_sr_pk8_fp4_f16", Op(I32, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2BC, "v_cvt_scalef32_sr_pk8_fp4_bf16", Op(I32, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2BF, "v_cvt_scalef32_sr_pk8_fp8_f16", Op(_PAIR, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2C0, "v_cvt_scalef32_sr_pk8_fp8_bf16", Op(_PAIR, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2C1, "v_cvt_scalef32_sr_pk8_bf8_f16", Op(_PAIR, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2C2, "v_cvt_scalef32_sr_pk8_bf8_bf16", Op(_PAIR, vgprs(4), I32, I32, dpp=False), GFX1250),
        (0x2C3, "v_cvt_scalef32_pk8_fp8_f32", Op(_PAIR, vgprs(8), I32, dpp=False), GFX1250),
        (0x2C4, "v_cvt_scalef32_pk8_fp8_f16", Op(_PAIR, vgprs(4), I32, dpp=False), GFX1250),
        (0x2C5, "v_cvt_scalef32_pk8_bf8_f32", Op(_PAIR, vgprs(8), I32, dpp=False), GFX1250),
        (0x2C6, "v_cvt_scalef32_pk8_bf8_f16", Op(_PAIR, vgprs(4), I32, dpp=False), GFX1250),
        (0x2C7, "v_cvt_scale_pk16_f16_fp6", Op(vgprs(8), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2C8, "v_cvt_scale_pk16_bf16_fp6", Op(vgprs(8), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2C9, "v_cvt_scale_pk16_f32_fp6", Op(vgprs(16), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2CA, "v_cvt_scale_pk16_f16_bf6", Op(vgprs(8), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2CB, "v_cvt_scale_pk16_bf16_bf6", Op(vgprs(8), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2CC, "v_cvt_scale_pk16_f32_bf6", Op(vgprs(16), vgprs(3), I32, extras=_SCALE_SELECT, dpp=False), GFX1250),
        (0x2CD, "v_cvt_scalef32_pk16_fp6_f32", Op(vgprs(3), vgprs(16), I32, dpp=False), GFX1250),
        (0x2CE, "v_cvt_scalef32_pk16_bf6_f32", Op(vgprs(3), vgprs(16), I32, dpp=False), GFX1250),
        (0x2CF, "v_cvt_scalef32_pk16_fp6_f16", Op(vgprs(3), vgprs(8), I32, dpp=False), GFX1250),
        (0x2D0, "v_cvt_scalef32_pk16_bf6_f16", Op(vgprs(3), vgprs(8), I32, dpp=False), GFX1250),
        (0x2D1, "v_cvt_scalef32_pk16_fp6_bf16", Op(vgprs(3), vgprs(8), I32, dpp=False), GFX1250),
        (0x2D2, "v_cvt_scalef32_pk16_bf6_bf16", Op(vgprs(3), vgprs(8), I32, dpp=False), GFX1250),
        (0x2D3, "v_cvt_scalef32_sr_pk16_fp6_f32", Op(vgprs(3), vgprs(16), I32, I32, dpp=False), GFX1250),
        (0x2D4, "v_cvt_scalef32_sr_pk16_bf6_f32", Op(vgprs(3), vgprs(16), I32, I32, dpp=False), GFX1250),
        (0x2D5, "v_cvt_scalef32_sr_pk16_fp6_f16", Op(vgprs(3), vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x2D6, "v_cvt_scalef32_sr_pk16_bf6_f16", Op(vgprs(3), vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x2D7, "v_cvt_scalef32_sr_pk16_fp6_bf16", Op(vgprs(3), vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x2D8, "v_cvt_scalef32_sr_pk16_bf6_bf16", Op(vgprs(3), vgprs(8), I32, I32, dpp=False), GFX1250),
        (0x2FA, "v_mad_nc_u64_u32", Op(I64, I32, I32, I64, clamp=True), GFX1250),
        (0x2FB, "v_mad_nc_i64_i32", Op(I64, I32, I32, I64, clamp=True), GFX1250),
        (0x2FE, "v_mad_co_u64_u32", MULTIPLY_ADD64),
        (0x2FF, "v_mad_co_i64_i32", MULTIPLY_ADD64),
        *rows.VOP3_SINCE_GFX10,
        (0x30F, "v_permlane16_var_b32", _PERMUTE_VARIABLE),
        (0x310, "v_permlanex16_var_b32", _PERMUTE_VARIABLE),
        (0x314, "v_permlane_idx_gen_b32", Op(I32, vgprs(1), UNIFORM, dpp=False), GFX1250),
        (0x318, "v_min_u64", Op(I64, I64, I64), GFX1250),
        (0x319, "v_max_u64", Op(I64, I64, I64), GFX1250),
        (0x31A, "v_min_i64", Op(I64, I64, I64), GFX1250),
        (0x31B, "v_max_i64", Op(I64, I64, I64), GFX1250),
        *moved(rows.BIT_COUNTS, -0x46),
        *moved(rows.WIDE_MULTIPLIES, 0x1C3),
        *requiring(~GFX1250, moved(rows.RIGHT_SHIFTS64, 0x3D)),
        (0x33D, "v_lshrrev_b64", Op(I64, I32, I64, reversed=True), GFX1250),
        (0x33E, "v_ashrrev_i64", Op(I64, I32, I64, reversed=True), GFX1250),
        (0x341, "v_minimum_f64", Op(F64, F64, F64)),
        (0x342, "v_maximum_f64", Op(F64, F64, F64)),
        (0x365, "v_minimum_f32", Op(F32, F32, F32)),
        (0x366, "v_maximum_f32", Op(F32, F32, F32)),
        (0x367, "v_minimum_f16", Op(F16, F16, F16, op_sel=True)),
        (0x368, "v_maximum_f16", Op(F16, F16, F16, op_sel=True)),
        (0x369, "v_cvt_pk_fp8_f32", Op(I16, F32, F32, clamp=True, op_sel=True), GFX1250),
        (0x369, "v_cvt_pk_fp8_f32", Op(I16, F32, F32, op_sel=True), ~GFX1250),
        (0x36A, "v_cvt_pk_bf8_f32", Op(I16, F32, F32, op_sel=True)),
        (0x36B, "v_cvt_sr_fp8_f32", Op(I32, F32, I32, accumulates=True, extras=_RESULT_BYTE), ~GFX1250),
        (0x36B, "v_cvt_sr_fp8_f32", Op(I32, F32, I32, clamp=True, accumulates=True, extras=_RESULT_BYTE), GFX1250),
        (0x36C, "v_cvt_sr_bf8_f32", Op(I32, F32, I32, accumulates=True, extras=_RESULT_BYTE)),
        (0x36D, "v_cvt_pk_bf16_f32", Op(PK_BF16, F32, F32), GFX1250),
        (0x36E, "v_cvt_sr_pk_bf16_f32", Op(PK_BF16, F32, F32, I32), GFX1250),
        (0x36F, "v_cvt_pk_f16_f32", Op(PK_F16, F32, F32), GFX1250),
        (0x370, "v_cvt_sr_pk_f16_f32", Op(PK_F16, F32, F32, I32), GFX1250),
        (0x372, "v_cvt_pk_fp8_f16", Op(I16, _LITERAL_HALVES, clamp=True, op_sel=True), GFX1250),
        (0x373, "v_cvt_pk_bf8_f16", Op(I16, _LITERAL_HALVES, clamp=True, op_sel=True), GFX1250),
        (0x374, "v_cvt_sr_fp8_f16", _ROUND_F16_TO_BYTE, GFX1250),
        (0x375, "v_cvt_sr_bf8_f16", _ROUND_F16_TO_BYTE, GFX1250),
    ),
    lanes=rows.LANE_ACCESS,
)

OLD_NAMES = Aliases(
    {
        **rows.OLD_NAMES_SINCE_GFX11,
        "v_mad_i64_i32": "v_mad_co_i64_i32",
        "v_mad_u64_u32": "v_mad_co_u64_u32",
        "v_min_f64": "v_min_num_f64",
        "v_max_f64": "v_max_num_f64",
        **{
            f"v_{stem}_{kind}": f"v_{stem}_num_{kind}"
            for stem in ("min", "max", "min3", "max3", "med3", "minmax", "maxmin")
            for kind in ("f16", "f32")
        },
    }
)

INSTRUCTIONS: tuple[Instructions, ...] = (*TABLES, ILLEGAL, OLD_NAMES)

"""The vector instructions."""

from __future__ import annotations

from functools import cache

from amdgpu_common.dpp import RDNA_CONTROLS
from amdgpu_common.renumbering import requiring
from amdgpu_common.vector import rows
from amdgpu_common.vector.compares import FLOAT_RELATIONS, INTEGER_RELATIONS, Compares, varying
from amdgpu_common.vector.formats import RDNA_VOP3, Dpp, Unit, rdna_unit
from amdgpu_common.vector.signatures import (
    CARRY_OUT,
    DIVIDE_SCALE32,
    DIVIDE_SCALE64,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    MULTIPLY_ADD64,
    PERMUTE,
    PK_F16,
    Op,
    vgprs,
)
from amdgpu_common.vector.tables import ILLEGAL, VectorAlu
from amdgpu_core.plugin import Instructions, Target

from .processors import DOT, GFX10_3
from .registers import registers


@cache
def _unit(target: Target) -> Unit:
    return rdna_unit(registers(target), target)._replace(dpp=Dpp(RDNA_CONTROLS, zero_sets_bound=True), sdwa=True)


ALU = VectorAlu(_unit, RDNA_VOP3, vop1_base=0x180, sdwa=True, dpp=[16, 8])
_COMPARES = Compares(0x10, exec_only=True)

TABLES = ALU.tables(
    vop1=(
        *rows.GCN_CONVERSIONS,
        *rows.MOVES_AND_CONVERSIONS,
        *rows.F64_ROUNDING,
        *rows.UNARY_SINCE_GFX10,
        *rows.F32_ROUNDING,
        *rows.RECIPROCALS,
        *rows.FUNCTIONS_AND_BITS,
        *rows.BIT_SEARCHES,
        *rows.INDEXED_MOVES,
        *rows.F16_UNARY,
    ),
    vop2=(
        *rows.BINARY_SINCE_GFX10,
        (0x02, "v_dot2c_f32_f16", Op(F32, PK_F16, PK_F16, e32_only=True, accumulates=True), DOT),
        *rows.F32_SUMS,
        (0x06, "v_fmac_legacy_f32", Op(F32, F32, F32, accumulates=True, dpp=False), GFX10_3),
        (0x06, "v_mac_legacy_f32", Op(F32, F32, F32, accumulates=True, dpp=False), ~GFX10_3),
        (0x07, "v_mul_legacy_f32", Op(F32, F32, F32)),
        *rows.MULTIPLIES,
        (0x0D, "v_dot4c_i32_i8", Op(I32, I32, I32, e32_only=True, accumulates=True), DOT),
        (0x0F, "v_min_f32", Op(F32, F32, F32)),
        (0x10, "v_max_f32", Op(F32, F32, F32)),
        *rows.INTEGER_EXTREMES,
        (0x16, "v_lshrrev_b32", Op(I32, I32, I32, reversed=True)),
        (0x18, "v_ashrrev_i32", Op(I32, I32, I32, reversed=True)),
        (0x1A, "v_lshlrev_b32", Op(I32, I32, I32, reversed=True)),
        *rows.LOGIC,
        *requiring(~GFX10_3, rows.MULTIPLY_ADDS),
        *rows.CARRY_CHAINS,
        (0x2F, "v_cvt_pkrtz_f16_f32", Op(PK_F16, F32, F32)),
        *rows.F16_ARITHMETIC,
        (0x39, "v_max_f16", Op(F16, F16, F16)),
        (0x3A, "v_min_f16", Op(F16, F16, F16)),
        (0x3C, "v_pk_fmac_f16", Op(PK_F16, PK_F16, PK_F16, e32_only=True, accumulates=True)),
    ),
    vopc=(
        *_COMPARES.original(),
        *_COMPARES.run(0x88, "i16", varying(INTEGER_RELATIONS)),
        *_COMPARES.classify(0x8F, "f16"),
        *_COMPARES.run(0xA8, "u16", varying(INTEGER_RELATIONS)),
        *_COMPARES.run(0xC8, "f16", FLOAT_RELATIONS[:8]),
        *_COMPARES.run(0xE8, "f16", FLOAT_RELATIONS[8:]),
    ),
    vop3=(
        (0x140, "v_fma_legacy_f32", Op(F32, F32, F32, F32, dpp=False), GFX10_3),
        (0x140, "v_mad_legacy_f32", Op(F32, F32, F32, F32), ~GFX10_3),
        (0x141, "v_mad_f32", Op(F32, F32, F32, F32), ~GFX10_3),
        *rows.TERNARY_ARITHMETIC,
        (0x14E, "v_alignbit_b32", Op(I32, I32, I32, I32, clamp=True, op_sel=True)),
        (0x14F, "v_alignbyte_b32", Op(I32, I32, I32, I32, clamp=True, op_sel=True)),
        (0x150, "v_mullit_f32", Op(F32, F32, F32, F32)),
        *rows.F32_MEDIANS,
        *rows.MEDIANS_AND_DIFFERENCES,
        *rows.F64_ARITHMETIC,
        *rows.WIDE_MULTIPLIES,
        (0x16B, "v_mul_lo_i32", Op(I32, I32, I32, double_rate=True), ~GFX10_3),
        (0x16C, "v_mul_hi_i32", Op(I32, I32, I32, double_rate=True)),
        (0x16D, "v_div_scale_f32", DIVIDE_SCALE32),
        (0x16E, "v_div_scale_f64", DIVIDE_SCALE64),
        *rows.DIVISION_AND_MASKED_DIFFERENCES,
        (0x172, "v_qsad_pk_u16_u8", Op(I64, I64, I32, I64, clamp=True, early_clobber=True, dpp=False)),
        (0x174, "v_trig_preop_f64", Op(F64, F64, I32, dpp=False)),
        (0x175, "v_mqsad_u32_u8", Op(vgprs(4), I64, I32, vgprs(4), clamp=True, early_clobber=True, dpp=False)),
        (0x176, "v_mad_u64_u32", MULTIPLY_ADD64),
        (0x177, "v_mad_i64_i32", MULTIPLY_ADD64),
        (0x178, "v_xor3_b32", Op(I32, I32, I32, I32)),
        (0x2FF, "v_lshlrev_b64", Op(I64, I32, I64, reversed=True, one_constant=True)),
        *rows.RIGHT_SHIFTS64,
        *rows.VOP3_SINCE_GFX10,
        (0x305, "v_mul_lo_u16", Op(I16, I16, I16, clamp=True, op_sel=True)),
        (0x307, "v_lshrrev_b16", Op(I16, I16, I16, clamp=True, op_sel=True, reversed=True)),
        (0x308, "v_ashrrev_i16", Op(I16, I16, I16, clamp=True, op_sel=True, reversed=True)),
        (0x309, "v_max_u16", Op(I16, I16, I16, clamp=True, op_sel=True)),
        (0x30A, "v_max_i16", Op(I16, I16, I16, clamp=True, op_sel=True)),
        (0x30B, "v_min_u16", Op(I16, I16, I16, clamp=True, op_sel=True)),
        (0x30C, "v_min_i16", Op(I16, I16, I16, clamp=True, op_sel=True)),
        (0x30F, "v_add_co_u32", CARRY_OUT),
        (0x310, "v_sub_co_u32", CARRY_OUT),
        (0x312, "v_cvt_pknorm_i16_f16", Op(I32, F16, F16, clamp=True, op_sel=True)),
        (0x313, "v_cvt_pknorm_u16_f16", Op(I32, F16, F16, clamp=True, op_sel=True)),
        (0x314, "v_lshlrev_b16", Op(I16, I16, I16, clamp=True, op_sel=True, reversed=True)),
        (0x319, "v_subrev_co_u32", CARRY_OUT._replace(reversed=True)),
        (0x340, "v_mad_u16", Op(I16, I16, I16, I16, clamp=True, op_sel=True)),
        (0x344, "v_perm_b32", Op(I32, I32, I32, I32)),
        (0x345, "v_xad_u32", Op(I32, I32, I32, I32)),
        (0x346, "v_lshl_add_u32", Op(I32, I32, I32, I32)),
        (0x347, "v_add_lshl_u32", Op(I32, I32, I32, I32)),
        (0x34B, "v_fma_f16", Op(F16, F16, F16, F16, op_sel=True)),
        *rows.F16_MEDIANS,
        *rows.I16_MEDIANS,
        (0x35E, "v_mad_i16", Op(I16, I16, I16, I16, clamp=True, op_sel=True)),
        (0x35F, "v_div_fixup_f16", Op(F16, F16, F16, F16, op_sel=True)),
        (0x362, "v_ldexp_f32", Op(F32, F32, I32)),
        (0x363, "v_bfm_b32", Op(I32, I32, I32)),
        *rows.BIT_COUNTS,
        (0x368, "v_cvt_pknorm_i16_f32", Op(I32, F32, F32, clamp=True)),
        (0x369, "v_cvt_pknorm_u16_f32", Op(I32, F32, F32, clamp=True)),
        (0x36A, "v_cvt_pk_u16_u32", Op(I32, I32, I32)),
        (0x36B, "v_cvt_pk_i16_i32", Op(I32, I32, I32)),
        (0x36D, "v_add3_u32", Op(I32, I32, I32, I32)),
        (0x36F, "v_lshl_or_b32", Op(I32, I32, I32, I32)),
        (0x371, "v_and_or_b32", Op(I32, I32, I32, I32)),
        (0x372, "v_or3_b32", Op(I32, I32, I32, I32)),
        (0x373, "v_mad_u32_u16", Op(I32, I16, I16, I32, clamp=True, op_sel=True)),
        (0x375, "v_mad_i32_i16", Op(I32, I16, I16, I32, clamp=True, op_sel=True)),
        (0x376, "v_sub_nc_i32", Op(I32, I32, I32, clamp=True)),
        (0x377, "v_permlane16_b32", PERMUTE),
        (0x378, "v_permlanex16_b32", PERMUTE),
        (0x37F, "v_add_nc_i32", Op(I32, I32, I32, clamp=True)),
    ),
    lanes=rows.LANE_ACCESS,
)

INSTRUCTIONS: tuple[Instructions, ...] = (*TABLES, ILLEGAL)

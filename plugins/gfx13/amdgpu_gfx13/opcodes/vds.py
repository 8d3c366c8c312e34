"""LDS instructions."""

from amdgpu_common.profiles import ds
from amdgpu_core.plugin import WAVE32

VDS = (
    (0x00, "ds_add_u32", ds.ATOMIC_B32),
    (0x01, "ds_sub_u32", ds.ATOMIC_B32),
    (0x02, "ds_rsub_u32", ds.ATOMIC_B32),
    (0x03, "ds_inc_u32", ds.ATOMIC_B32),
    (0x04, "ds_dec_u32", ds.ATOMIC_B32),
    (0x05, "ds_min_i32", ds.ATOMIC_B32),
    (0x06, "ds_max_i32", ds.ATOMIC_B32),
    (0x07, "ds_min_u32", ds.ATOMIC_B32),
    (0x08, "ds_max_u32", ds.ATOMIC_B32),
    (0x09, "ds_and_b32", ds.ATOMIC_B32),
    (0x0A, "ds_or_b32", ds.ATOMIC_B32),
    (0x0B, "ds_xor_b32", ds.ATOMIC_B32),
    (0x0C, "ds_mskor_b32", ds.ATOMIC2_B32),
    (0x0D, "ds_store_b32", ds.STORE_B32),
    (0x0E, "ds_store_2addr_b32", ds.STORE_2ADDR_B32),
    (0x0F, "ds_store_2addr_stride64_b32", ds.STORE_2ADDR_B32),
    (0x10, "ds_cmpstore_b32", ds.ATOMIC2_B32),
    (0x12, "ds_min_num_f32", ds.ATOMIC_F32),
    (0x13, "ds_max_num_f32", ds.ATOMIC_F32),
    (0x14, "ds_nop", ds.NO_OPERANDS),
    (0x15, "ds_add_f32", ds.ATOMIC_F32),
    (0x1E, "ds_store_b8", ds.STORE_B32),
    (0x1F, "ds_store_b16", ds.STORE_B32),
    (0x20, "ds_add_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x21, "ds_sub_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x22, "ds_rsub_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x23, "ds_inc_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x24, "ds_dec_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x25, "ds_min_rtn_i32", ds.ATOMIC_RTN_B32),
    (0x26, "ds_max_rtn_i32", ds.ATOMIC_RTN_B32),
    (0x27, "ds_min_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x28, "ds_max_rtn_u32", ds.ATOMIC_RTN_B32),
    (0x29, "ds_and_rtn_b32", ds.ATOMIC_RTN_B32),
    (0x2A, "ds_or_rtn_b32", ds.ATOMIC_RTN_B32),
    (0x2B, "ds_xor_rtn_b32", ds.ATOMIC_RTN_B32),
    (0x2C, "ds_mskor_rtn_b32", ds.ATOMIC2_RTN_B32),
    (0x2D, "ds_storexchg_rtn_b32", ds.ATOMIC_RTN_B32),
    (0x2E, "ds_storexchg_2addr_rtn_b32", ds.EXCHANGE_2ADDR_B32),
    (0x2F, "ds_storexchg_2addr_stride64_rtn_b32", ds.EXCHANGE_2ADDR_B32),
    (0x30, "ds_cmpstore_rtn_b32", ds.ATOMIC2_RTN_B32),
    (0x32, "ds_min_num_rtn_f32", ds.ATOMIC_RTN_F32),
    (0x33, "ds_max_num_rtn_f32", ds.ATOMIC_RTN_F32),
    (0x35, "ds_swizzle_b32", ds.SWIZZLE),
    (0x36, "ds_load_b32", ds.LOAD_B32),
    (0x37, "ds_load_2addr_b32", ds.LOAD_2ADDR_B32),
    (0x38, "ds_load_2addr_stride64_b32", ds.LOAD_2ADDR_B32),
    (0x39, "ds_load_i8", ds.LOAD_B32),
    (0x3A, "ds_load_u8", ds.LOAD_B32),
    (0x3B, "ds_load_i16", ds.LOAD_B32),
    (0x3C, "ds_load_u16", ds.LOAD_B32),
    (0x3D, "ds_consume", ds.LOAD_AT_M0),
    (0x3E, "ds_append", ds.LOAD_AT_M0),
    (0x40, "ds_add_u64", ds.ATOMIC_B64),
    (0x41, "ds_sub_u64", ds.ATOMIC_B64),
    (0x42, "ds_rsub_u64", ds.ATOMIC_B64),
    (0x43, "ds_inc_u64", ds.ATOMIC_B64),
    (0x44, "ds_dec_u64", ds.ATOMIC_B64),
    (0x45, "ds_min_i64", ds.ATOMIC_B64),
    (0x46, "ds_max_i64", ds.ATOMIC_B64),
    (0x47, "ds_min_u64", ds.ATOMIC_B64),
    (0x48, "ds_max_u64", ds.ATOMIC_B64),
    (0x49, "ds_and_b64", ds.ATOMIC_B64),
    (0x4A, "ds_or_b64", ds.ATOMIC_B64),
    (0x4B, "ds_xor_b64", ds.ATOMIC_B64),
    (0x4C, "ds_mskor_b64", ds.ATOMIC2_B64),
    (0x4D, "ds_store_b64", ds.STORE_B64),
    (0x4E, "ds_store_2addr_b64", ds.STORE_2ADDR_B64),
    (0x4F, "ds_store_2addr_stride64_b64", ds.STORE_2ADDR_B64),
    (0x50, "ds_cmpstore_b64", ds.ATOMIC2_B64),
    (0x52, "ds_min_num_f64", ds.ATOMIC_F64),
    (0x53, "ds_max_num_f64", ds.ATOMIC_F64),
    (0x55, "ds_add_rtn_f32", ds.ATOMIC_RTN_F32),
    (0x60, "ds_add_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x61, "ds_sub_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x62, "ds_rsub_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x63, "ds_inc_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x64, "ds_dec_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x65, "ds_min_rtn_i64", ds.ATOMIC_RTN_B64),
    (0x66, "ds_max_rtn_i64", ds.ATOMIC_RTN_B64),
    (0x67, "ds_min_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x68, "ds_max_rtn_u64", ds.ATOMIC_RTN_B64),
    (0x69, "ds_and_rtn_b64", ds.ATOMIC_RTN_B64),
    (0x6A, "ds_or_rtn_b64", ds.ATOMIC_RTN_B64),
    (0x6B, "ds_xor_rtn_b64", ds.ATOMIC_RTN_B64),
    (0x6C, "ds_mskor_rtn_b64", ds.ATOMIC2_RTN_B64),
    (0x6D, "ds_storexchg_rtn_b64", ds.ATOMIC_RTN_B64),
    (0x6E, "ds_storexchg_2addr_rtn_b64", ds.EXCHANGE_2ADDR_B64),
    (0x6F, "ds_storexchg_2addr_stride64_rtn_b64", ds.EXCHANGE_2ADDR_B64),
    (0x70, "ds_cmpstore_rtn_b64", ds.ATOMIC2_RTN_B64),
    (0x72, "ds_min_num_rtn_f64", ds.ATOMIC_RTN_F64),
    (0x73, "ds_max_num_rtn_f64", ds.ATOMIC_RTN_F64),
    (0x76, "ds_load_b64", ds.LOAD_B64),
    (0x77, "ds_load_2addr_b64", ds.LOAD_2ADDR_B64),
    (0x78, "ds_load_2addr_stride64_b64", ds.LOAD_2ADDR_B64),
    (0x7E, "ds_condxchg32_rtn_b64", ds.ATOMIC_RTN_B64),
    (0x98, "ds_cond_sub_u32", ds.ATOMIC_B32),
    (0x99, "ds_sub_clamp_u32", ds.ATOMIC_B32),
    (0x9A, "ds_pk_add_f16", ds.ATOMIC_F32),
    (0x9B, "ds_pk_add_bf16", ds.ATOMIC_F32),
    (0xA0, "ds_store_b8_d16_hi", ds.STORE_B32),
    (0xA1, "ds_store_b16_d16_hi", ds.STORE_B32),
    (0xA2, "ds_load_u8_d16", ds.LOAD_D16),
    (0xA3, "ds_load_u8_d16_hi", ds.LOAD_D16),
    (0xA4, "ds_load_i8_d16", ds.LOAD_D16),
    (0xA5, "ds_load_i8_d16_hi", ds.LOAD_D16),
    (0xA6, "ds_load_u16_d16", ds.LOAD_D16),
    (0xA7, "ds_load_u16_d16_hi", ds.LOAD_D16),
    (0xA8, "ds_cond_sub_rtn_u32", ds.ATOMIC_RTN_B32),
    (0xA9, "ds_sub_clamp_rtn_u32", ds.ATOMIC_RTN_B32),
    (0xAA, "ds_pk_add_rtn_f16", ds.ATOMIC_RTN_F32),
    (0xAB, "ds_pk_add_rtn_bf16", ds.ATOMIC_RTN_F32),
    (0xB0, "ds_store_addtid_b32", ds.STORE_AT_M0),
    (0xB1, "ds_load_addtid_b32", ds.LOAD_AT_M0),
    (0xB2, "ds_permute_b32", ds.PERMUTE),
    (0xB3, "ds_bpermute_b32", ds.PERMUTE),
    (0xCD, "ds_bpermute_fi_b32", ds.PERMUTE),
    (0xDE, "ds_store_b96", ds.STORE_B96),
    (0xDF, "ds_store_b128", ds.STORE_B128),
    (0xFC, "ds_load_tr16_b128", ds.LOAD_B128, WAVE32),
    (0xFD, "ds_load_tr8_b64", ds.LOAD_B64, WAVE32),
    (0xFE, "ds_load_b96", ds.LOAD_B96),
    (0xFF, "ds_load_b128", ds.LOAD_B128),
)

# The mnemonics of earlier generations.
ALIASES = {
    "ds_subrev_u32": "ds_rsub_u32",  # 0x02
    "ds_write_b32": "ds_store_b32",  # 0x0D
    "ds_write2_b32": "ds_store_2addr_b32",  # 0x0E
    "ds_write2st64_b32": "ds_store_2addr_stride64_b32",  # 0x0F
    "ds_min_f32": "ds_min_num_f32",  # 0x12
    "ds_max_f32": "ds_max_num_f32",  # 0x13
    "ds_write_b8": "ds_store_b8",  # 0x1E
    "ds_write_b16": "ds_store_b16",  # 0x1F
    "ds_subrev_rtn_u32": "ds_rsub_rtn_u32",  # 0x22
    "ds_wrxchg_rtn_b32": "ds_storexchg_rtn_b32",  # 0x2D
    "ds_wrxchg2_rtn_b32": "ds_storexchg_2addr_rtn_b32",  # 0x2E
    "ds_wrxchg2st64_rtn_b32": "ds_storexchg_2addr_stride64_rtn_b32",  # 0x2F
    "ds_min_rtn_f32": "ds_min_num_rtn_f32",  # 0x32
    "ds_max_rtn_f32": "ds_max_num_rtn_f32",  # 0x33
    "ds_read_b32": "ds_load_b32",  # 0x36
    "ds_read2_b32": "ds_load_2addr_b32",  # 0x37
    "ds_read2st64_b32": "ds_load_2addr_stride64_b32",  # 0x38
    "ds_read_i8": "ds_load_i8",  # 0x39
    "ds_read_u8": "ds_load_u8",  # 0x3A
    "ds_read_i16": "ds_load_i16",  # 0x3B
    "ds_read_u16": "ds_load_u16",  # 0x3C
    "ds_subrev_u64": "ds_rsub_u64",  # 0x42
    "ds_write_b64": "ds_store_b64",  # 0x4D
    "ds_write2_b64": "ds_store_2addr_b64",  # 0x4E
    "ds_write2st64_b64": "ds_store_2addr_stride64_b64",  # 0x4F
    "ds_min_f64": "ds_min_num_f64",  # 0x52
    "ds_max_f64": "ds_max_num_f64",  # 0x53
    "ds_subrev_rtn_u64": "ds_rsub_rtn_u64",  # 0x62
    "ds_wrxchg_rtn_b64": "ds_storexchg_rtn_b64",  # 0x6D
    "ds_wrxchg2_rtn_b64": "ds_storexchg_2addr_rtn_b64",  # 0x6E
    "ds_wrxchg2st64_rtn_b64": "ds_storexchg_2addr_stride64_rtn_b64",  # 0x6F
    "ds_min_rtn_f64": "ds_min_num_rtn_f64",  # 0x72
    "ds_max_rtn_f64": "ds_max_num_rtn_f64",  # 0x73
    "ds_read_b64": "ds_load_b64",  # 0x76
    "ds_read2_b64": "ds_load_2addr_b64",  # 0x77
    "ds_read2st64_b64": "ds_load_2addr_stride64_b64",  # 0x78
    "ds_write_b8_d16_hi": "ds_store_b8_d16_hi",  # 0xA0
    "ds_write_b16_d16_hi": "ds_store_b16_d16_hi",  # 0xA1
    "ds_read_u8_d16": "ds_load_u8_d16",  # 0xA2
    "ds_read_u8_d16_hi": "ds_load_u8_d16_hi",  # 0xA3
    "ds_read_i8_d16": "ds_load_i8_d16",  # 0xA4
    "ds_read_i8_d16_hi": "ds_load_i8_d16_hi",  # 0xA5
    "ds_read_u16_d16": "ds_load_u16_d16",  # 0xA6
    "ds_read_u16_d16_hi": "ds_load_u16_d16_hi",  # 0xA7
    "ds_write_addtid_b32": "ds_store_addtid_b32",  # 0xB0
    "ds_read_addtid_b32": "ds_load_addtid_b32",  # 0xB1
    "ds_write_b96": "ds_store_b96",  # 0xDE
    "ds_write_b128": "ds_store_b128",  # 0xDF
    "ds_load_tr_b128": "ds_load_tr16_b128",  # 0xFC
    "ds_load_tr_b64": "ds_load_tr8_b64",  # 0xFD
    "ds_read_b96": "ds_load_b96",  # 0xFE
    "ds_read_b128": "ds_load_b128",  # 0xFF
}

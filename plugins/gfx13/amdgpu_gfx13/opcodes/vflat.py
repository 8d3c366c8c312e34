"""Flat, scratch and global instructions."""

from amdgpu_common.profiles import vmem
from amdgpu_core.plugin import WAVE32

VFLAT = (
    (0x08, "flat_load_u8", vmem.LOAD_B32),
    (0x09, "flat_load_i8", vmem.LOAD_B32),
    (0x0A, "flat_load_u16", vmem.LOAD_B32),
    (0x0B, "flat_load_i16", vmem.LOAD_B32),
    (0x0C, "flat_load_b32", vmem.LOAD_B32),
    (0x0D, "flat_load_b64", vmem.LOAD_B64),
    (0x0E, "flat_load_b128", vmem.LOAD_B128),
    (0x0F, "flat_load_b96", vmem.LOAD_B96),
    (0x18, "flat_store_b8", vmem.STORE_B32),
    (0x19, "flat_store_d16_hi_b8", vmem.STORE_B32),
    (0x1A, "flat_store_b16", vmem.STORE_B32),
    (0x1B, "flat_store_d16_hi_b16", vmem.STORE_B32),
    (0x1C, "flat_store_b32", vmem.STORE_B32),
    (0x1D, "flat_store_b64", vmem.STORE_B64),
    (0x1E, "flat_store_b128", vmem.STORE_B128),
    (0x1F, "flat_store_b96", vmem.STORE_B96),
    (0x20, "flat_load_d16_u8", vmem.LOAD_D16),
    (0x21, "flat_load_d16_hi_u8", vmem.LOAD_D16),
    (0x22, "flat_load_d16_i8", vmem.LOAD_D16),
    (0x23, "flat_load_d16_hi_i8", vmem.LOAD_D16),
    (0x24, "flat_load_d16_b16", vmem.LOAD_D16),
    (0x25, "flat_load_d16_hi_b16", vmem.LOAD_D16),
    (0x30, "flat_atomic_swap_b32", vmem.ATOMIC_B32),
    (0x31, "flat_atomic_cmpswap_b32", vmem.CMPSWAP_B32),
    (0x32, "flat_atomic_add_u32", vmem.ATOMIC_B32),
    (0x33, "flat_atomic_sub_u32", vmem.ATOMIC_B32),
    (0x34, "flat_atomic_sub_clamp_u32", vmem.ATOMIC_B32),
    (0x35, "flat_atomic_min_i32", vmem.ATOMIC_B32),
    (0x36, "flat_atomic_min_u32", vmem.ATOMIC_B32),
    (0x37, "flat_atomic_max_i32", vmem.ATOMIC_B32),
    (0x38, "flat_atomic_max_u32", vmem.ATOMIC_B32),
    (0x39, "flat_atomic_and_b32", vmem.ATOMIC_B32),
    (0x3A, "flat_atomic_or_b32", vmem.ATOMIC_B32),
    (0x3B, "flat_atomic_xor_b32", vmem.ATOMIC_B32),
    (0x3C, "flat_atomic_inc_u32", vmem.ATOMIC_B32),
    (0x3D, "flat_atomic_dec_u32", vmem.ATOMIC_B32),
    (0x3F, "flat_atomic_min_num_f32", vmem.ATOMIC_F32),
    (0x40, "flat_atomic_max_num_f32", vmem.ATOMIC_F32),
    (0x47, "flat_atomic_cond_sub_u32", vmem.ATOMIC_B32),
    (0x4A, "flat_atomic_pk_add_f16", vmem.ATOMIC_F32),
    (0x4B, "flat_atomic_pk_add_bf16", vmem.ATOMIC_F32),
    (0x50, "flat_atomic_swap_b64", vmem.ATOMIC_B64),
    (0x51, "flat_atomic_cmpswap_b64", vmem.CMPSWAP_B64),
    (0x52, "flat_atomic_add_u64", vmem.ATOMIC_B64),
    (0x53, "flat_atomic_sub_u64", vmem.ATOMIC_B64),
    (0x54, "flat_atomic_add_f32", vmem.ATOMIC_F32),
    (0x55, "flat_atomic_min_i64", vmem.ATOMIC_B64),
    (0x56, "flat_atomic_min_u64", vmem.ATOMIC_B64),
    (0x57, "flat_atomic_max_i64", vmem.ATOMIC_B64),
    (0x58, "flat_atomic_max_u64", vmem.ATOMIC_B64),
    (0x59, "flat_atomic_and_b64", vmem.ATOMIC_B64),
    (0x5A, "flat_atomic_or_b64", vmem.ATOMIC_B64),
    (0x5B, "flat_atomic_xor_b64", vmem.ATOMIC_B64),
    (0x5C, "flat_atomic_inc_u64", vmem.ATOMIC_B64),
    (0x5D, "flat_atomic_dec_u64", vmem.ATOMIC_B64),
    (0x5F, "flat_atomic_min_num_f64", vmem.ATOMIC_F64),
    (0x60, "flat_atomic_max_num_f64", vmem.ATOMIC_F64),
)

VSCRATCH = (
    (0x08, "scratch_load_u8", vmem.LOAD_B32),
    (0x09, "scratch_load_i8", vmem.LOAD_B32),
    (0x0A, "scratch_load_u16", vmem.LOAD_B32),
    (0x0B, "scratch_load_i16", vmem.LOAD_B32),
    (0x0C, "scratch_load_b32", vmem.LOAD_B32),
    (0x0D, "scratch_load_b64", vmem.LOAD_B64),
    (0x0E, "scratch_load_b128", vmem.LOAD_B128),
    (0x0F, "scratch_load_b96", vmem.LOAD_B96),
    (0x18, "scratch_store_b8", vmem.STORE_B32),
    (0x19, "scratch_store_d16_hi_b8", vmem.STORE_B32),
    (0x1A, "scratch_store_b16", vmem.STORE_B32),
    (0x1B, "scratch_store_d16_hi_b16", vmem.STORE_B32),
    (0x1C, "scratch_store_b32", vmem.STORE_B32),
    (0x1D, "scratch_store_b64", vmem.STORE_B64),
    (0x1E, "scratch_store_b128", vmem.STORE_B128),
    (0x1F, "scratch_store_b96", vmem.STORE_B96),
    (0x20, "scratch_load_d16_u8", vmem.LOAD_D16),
    (0x21, "scratch_load_d16_hi_u8", vmem.LOAD_D16),
    (0x22, "scratch_load_d16_i8", vmem.LOAD_D16),
    (0x23, "scratch_load_d16_hi_i8", vmem.LOAD_D16),
    (0x24, "scratch_load_d16_b16", vmem.LOAD_D16),
    (0x25, "scratch_load_d16_hi_b16", vmem.LOAD_D16),
    (0x43, "scratch_load_block", vmem.LOAD_BLOCK),
    (0x44, "scratch_store_block", vmem.STORE_BLOCK),
)

VGLOBAL = (
    (0x08, "global_load_u8", vmem.LOAD_B32),
    (0x09, "global_load_i8", vmem.LOAD_B32),
    (0x0A, "global_load_u16", vmem.LOAD_B32),
    (0x0B, "global_load_i16", vmem.LOAD_B32),
    (0x0C, "global_load_b32", vmem.LOAD_B32),
    (0x0D, "global_load_b64", vmem.LOAD_B64),
    (0x0E, "global_load_b128", vmem.LOAD_B128),
    (0x0F, "global_load_b96", vmem.LOAD_B96),
    (0x16, "global_load_addtid_b32", vmem.LOAD_ADDTID),
    (0x17, "global_store_addtid_b32", vmem.STORE_ADDTID),
    (0x18, "global_store_b8", vmem.STORE_B32),
    (0x19, "global_store_d16_hi_b8", vmem.STORE_B32),
    (0x1A, "global_store_b16", vmem.STORE_B32),
    (0x1B, "global_store_d16_hi_b16", vmem.STORE_B32),
    (0x1C, "global_store_b32", vmem.STORE_B32),
    (0x1D, "global_store_b64", vmem.STORE_B64),
    (0x1E, "global_store_b128", vmem.STORE_B128),
    (0x1F, "global_store_b96", vmem.STORE_B96),
    (0x20, "global_load_d16_u8", vmem.LOAD_D16),
    (0x21, "global_load_d16_hi_u8", vmem.LOAD_D16),
    (0x22, "global_load_d16_i8", vmem.LOAD_D16),
    (0x23, "global_load_d16_hi_i8", vmem.LOAD_D16),
    (0x24, "global_load_d16_b16", vmem.LOAD_D16),
    (0x25, "global_load_d16_hi_b16", vmem.LOAD_D16),
    (0x30, "global_atomic_swap_b32", vmem.ATOMIC_B32),
    (0x31, "global_atomic_cmpswap_b32", vmem.CMPSWAP_B32),
    (0x32, "global_atomic_add_u32", vmem.ATOMIC_B32),
    (0x33, "global_atomic_sub_u32", vmem.ATOMIC_B32),
    (0x34, "global_atomic_sub_clamp_u32", vmem.ATOMIC_B32),
    (0x35, "global_atomic_min_i32", vmem.ATOMIC_B32),
    (0x36, "global_atomic_min_u32", vmem.ATOMIC_B32),
    (0x37, "global_atomic_max_i32", vmem.ATOMIC_B32),
    (0x38, "global_atomic_max_u32", vmem.ATOMIC_B32),
    (0x39, "global_atomic_and_b32", vmem.ATOMIC_B32),
    (0x3A, "global_atomic_or_b32", vmem.ATOMIC_B32),
    (0x3B, "global_atomic_xor_b32", vmem.ATOMIC_B32),
    (0x3C, "global_atomic_inc_u32", vmem.ATOMIC_B32),
    (0x3D, "global_atomic_dec_u32", vmem.ATOMIC_B32),
    (0x3F, "global_atomic_min_num_f32", vmem.ATOMIC_F32),
    (0x40, "global_atomic_max_num_f32", vmem.ATOMIC_F32),
    (0x43, "global_load_block", vmem.LOAD_BLOCK),
    (0x44, "global_store_block", vmem.STORE_BLOCK),
    (0x45, "global_load_tr16_b128", vmem.LOAD_B128, WAVE32),
    (0x46, "global_load_tr8_b64", vmem.LOAD_B64, WAVE32),
    (0x47, "global_atomic_cond_sub_u32", vmem.ATOMIC_B32),
    (0x4A, "global_atomic_pk_add_f16", vmem.ATOMIC_F32),
    (0x4B, "global_atomic_pk_add_bf16", vmem.ATOMIC_F32),
    (0x50, "global_atomic_swap_b64", vmem.ATOMIC_B64),
    (0x51, "global_atomic_cmpswap_b64", vmem.CMPSWAP_B64),
    (0x52, "global_atomic_add_u64", vmem.ATOMIC_B64),
    (0x53, "global_atomic_sub_u64", vmem.ATOMIC_B64),
    (0x54, "global_atomic_add_f32", vmem.ATOMIC_F32),
    (0x55, "global_atomic_min_i64", vmem.ATOMIC_B64),
    (0x56, "global_atomic_min_u64", vmem.ATOMIC_B64),
    (0x57, "global_atomic_max_i64", vmem.ATOMIC_B64),
    (0x58, "global_atomic_max_u64", vmem.ATOMIC_B64),
    (0x59, "global_atomic_and_b64", vmem.ATOMIC_B64),
    (0x5A, "global_atomic_or_b64", vmem.ATOMIC_B64),
    (0x5B, "global_atomic_xor_b64", vmem.ATOMIC_B64),
    (0x5C, "global_atomic_inc_u64", vmem.ATOMIC_B64),
    (0x5D, "global_atomic_dec_u64", vmem.ATOMIC_B64),
    (0x5F, "global_atomic_min_num_f64", vmem.ATOMIC_F64),
    (0x60, "global_atomic_max_num_f64", vmem.ATOMIC_F64),
    (0x61, "global_load_async_to_lds_b8", vmem.ASYNC_LOAD_TO_LDS, WAVE32),
    (0x62, "global_load_async_to_lds_b32", vmem.ASYNC_LOAD_TO_LDS, WAVE32),
    (0x63, "global_load_async_to_lds_b64", vmem.ASYNC_LOAD_TO_LDS, WAVE32),
    (0x64, "global_load_async_to_lds_b128", vmem.ASYNC_LOAD_TO_LDS, WAVE32),
    (0x75, "global_atomic_ordered_add_b64", vmem.ATOMIC_B64),
)

VGLOBAL_CACHE_CONTROL = (
    (0x2B, "global_inv", vmem.CACHE_CONTROL),
    (0x2C, "global_wb", vmem.CACHE_CONTROL),
    (0x2E, "global_wbinv", vmem.CACHE_CONTROL),
)

# The mnemonics of earlier generations.
ALIASES = {
    "flat_load_ubyte": "flat_load_u8",  # 0x08
    "flat_load_sbyte": "flat_load_i8",  # 0x09
    "flat_load_ushort": "flat_load_u16",  # 0x0A
    "flat_load_sshort": "flat_load_i16",  # 0x0B
    "flat_load_dword": "flat_load_b32",  # 0x0C
    "flat_load_dwordx2": "flat_load_b64",  # 0x0D
    "flat_load_dwordx4": "flat_load_b128",  # 0x0E
    "flat_load_dwordx3": "flat_load_b96",  # 0x0F
    "flat_store_byte": "flat_store_b8",  # 0x18
    "flat_store_byte_d16_hi": "flat_store_d16_hi_b8",  # 0x19
    "flat_store_short": "flat_store_b16",  # 0x1A
    "flat_store_short_d16_hi": "flat_store_d16_hi_b16",  # 0x1B
    "flat_store_dword": "flat_store_b32",  # 0x1C
    "flat_store_dwordx2": "flat_store_b64",  # 0x1D
    "flat_store_dwordx4": "flat_store_b128",  # 0x1E
    "flat_store_dwordx3": "flat_store_b96",  # 0x1F
    "flat_load_ubyte_d16": "flat_load_d16_u8",  # 0x20
    "flat_load_ubyte_d16_hi": "flat_load_d16_hi_u8",  # 0x21
    "flat_load_sbyte_d16": "flat_load_d16_i8",  # 0x22
    "flat_load_sbyte_d16_hi": "flat_load_d16_hi_i8",  # 0x23
    "flat_load_short_d16": "flat_load_d16_b16",  # 0x24
    "flat_load_short_d16_hi": "flat_load_d16_hi_b16",  # 0x25
    "flat_atomic_swap": "flat_atomic_swap_b32",  # 0x30
    "flat_atomic_cmpswap": "flat_atomic_cmpswap_b32",  # 0x31
    "flat_atomic_add": "flat_atomic_add_u32",  # 0x32
    "flat_atomic_sub": "flat_atomic_sub_u32",  # 0x33
    "flat_atomic_csub_u32": "flat_atomic_sub_clamp_u32",  # 0x34
    "flat_atomic_smin": "flat_atomic_min_i32",  # 0x35
    "flat_atomic_umin": "flat_atomic_min_u32",  # 0x36
    "flat_atomic_smax": "flat_atomic_max_i32",  # 0x37
    "flat_atomic_umax": "flat_atomic_max_u32",  # 0x38
    "flat_atomic_and": "flat_atomic_and_b32",  # 0x39
    "flat_atomic_or": "flat_atomic_or_b32",  # 0x3A
    "flat_atomic_xor": "flat_atomic_xor_b32",  # 0x3B
    "flat_atomic_inc": "flat_atomic_inc_u32",  # 0x3C
    "flat_atomic_dec": "flat_atomic_dec_u32",  # 0x3D
    "flat_atomic_fmin": "flat_atomic_min_num_f32",  # 0x3F
    "flat_atomic_min_f32": "flat_atomic_min_num_f32",  # 0x3F
    "flat_atomic_fmax": "flat_atomic_max_num_f32",  # 0x40
    "flat_atomic_max_f32": "flat_atomic_max_num_f32",  # 0x40
    "flat_atomic_swap_x2": "flat_atomic_swap_b64",  # 0x50
    "flat_atomic_cmpswap_x2": "flat_atomic_cmpswap_b64",  # 0x51
    "flat_atomic_add_x2": "flat_atomic_add_u64",  # 0x52
    "flat_atomic_sub_x2": "flat_atomic_sub_u64",  # 0x53
    "flat_atomic_smin_x2": "flat_atomic_min_i64",  # 0x55
    "flat_atomic_umin_x2": "flat_atomic_min_u64",  # 0x56
    "flat_atomic_smax_x2": "flat_atomic_max_i64",  # 0x57
    "flat_atomic_umax_x2": "flat_atomic_max_u64",  # 0x58
    "flat_atomic_and_x2": "flat_atomic_and_b64",  # 0x59
    "flat_atomic_or_x2": "flat_atomic_or_b64",  # 0x5A
    "flat_atomic_xor_x2": "flat_atomic_xor_b64",  # 0x5B
    "flat_atomic_inc_x2": "flat_atomic_inc_u64",  # 0x5C
    "flat_atomic_dec_x2": "flat_atomic_dec_u64",  # 0x5D
    "flat_atomic_fmin_x2": "flat_atomic_min_num_f64",  # 0x5F
    "flat_atomic_min_f64": "flat_atomic_min_num_f64",  # 0x5F
    "flat_atomic_fmax_x2": "flat_atomic_max_num_f64",  # 0x60
    "flat_atomic_max_f64": "flat_atomic_max_num_f64",  # 0x60
    "scratch_load_ubyte": "scratch_load_u8",  # 0x08
    "scratch_load_sbyte": "scratch_load_i8",  # 0x09
    "scratch_load_ushort": "scratch_load_u16",  # 0x0A
    "scratch_load_sshort": "scratch_load_i16",  # 0x0B
    "scratch_load_dword": "scratch_load_b32",  # 0x0C
    "scratch_load_dwordx2": "scratch_load_b64",  # 0x0D
    "scratch_load_dwordx4": "scratch_load_b128",  # 0x0E
    "scratch_load_dwordx3": "scratch_load_b96",  # 0x0F
    "scratch_store_byte": "scratch_store_b8",  # 0x18
    "scratch_store_byte_d16_hi": "scratch_store_d16_hi_b8",  # 0x19
    "scratch_store_short": "scratch_store_b16",  # 0x1A
    "scratch_store_short_d16_hi": "scratch_store_d16_hi_b16",  # 0x1B
    "scratch_store_dword": "scratch_store_b32",  # 0x1C
    "scratch_store_dwordx2": "scratch_store_b64",  # 0x1D
    "scratch_store_dwordx4": "scratch_store_b128",  # 0x1E
    "scratch_store_dwordx3": "scratch_store_b96",  # 0x1F
    "scratch_load_ubyte_d16": "scratch_load_d16_u8",  # 0x20
    "scratch_load_ubyte_d16_hi": "scratch_load_d16_hi_u8",  # 0x21
    "scratch_load_sbyte_d16": "scratch_load_d16_i8",  # 0x22
    "scratch_load_sbyte_d16_hi": "scratch_load_d16_hi_i8",  # 0x23
    "scratch_load_short_d16": "scratch_load_d16_b16",  # 0x24
    "scratch_load_short_d16_hi": "scratch_load_d16_hi_b16",  # 0x25
    "global_load_ubyte": "global_load_u8",  # 0x08
    "global_load_sbyte": "global_load_i8",  # 0x09
    "global_load_ushort": "global_load_u16",  # 0x0A
    "global_load_sshort": "global_load_i16",  # 0x0B
    "global_load_dword": "global_load_b32",  # 0x0C
    "global_load_dwordx2": "global_load_b64",  # 0x0D
    "global_load_dwordx4": "global_load_b128",  # 0x0E
    "global_load_dwordx3": "global_load_b96",  # 0x0F
    "global_load_dword_addtid": "global_load_addtid_b32",  # 0x16
    "global_store_dword_addtid": "global_store_addtid_b32",  # 0x17
    "global_store_byte": "global_store_b8",  # 0x18
    "global_store_byte_d16_hi": "global_store_d16_hi_b8",  # 0x19
    "global_store_short": "global_store_b16",  # 0x1A
    "global_store_short_d16_hi": "global_store_d16_hi_b16",  # 0x1B
    "global_store_dword": "global_store_b32",  # 0x1C
    "global_store_dwordx2": "global_store_b64",  # 0x1D
    "global_store_dwordx4": "global_store_b128",  # 0x1E
    "global_store_dwordx3": "global_store_b96",  # 0x1F
    "global_load_ubyte_d16": "global_load_d16_u8",  # 0x20
    "global_load_ubyte_d16_hi": "global_load_d16_hi_u8",  # 0x21
    "global_load_sbyte_d16": "global_load_d16_i8",  # 0x22
    "global_load_sbyte_d16_hi": "global_load_d16_hi_i8",  # 0x23
    "global_load_short_d16": "global_load_d16_b16",  # 0x24
    "global_load_short_d16_hi": "global_load_d16_hi_b16",  # 0x25
    "global_atomic_swap": "global_atomic_swap_b32",  # 0x30
    "global_atomic_cmpswap": "global_atomic_cmpswap_b32",  # 0x31
    "global_atomic_add": "global_atomic_add_u32",  # 0x32
    "global_atomic_sub": "global_atomic_sub_u32",  # 0x33
    "global_atomic_csub": "global_atomic_sub_clamp_u32",  # 0x34
    "global_atomic_csub_u32": "global_atomic_sub_clamp_u32",  # 0x34
    "global_atomic_smin": "global_atomic_min_i32",  # 0x35
    "global_atomic_umin": "global_atomic_min_u32",  # 0x36
    "global_atomic_smax": "global_atomic_max_i32",  # 0x37
    "global_atomic_umax": "global_atomic_max_u32",  # 0x38
    "global_atomic_and": "global_atomic_and_b32",  # 0x39
    "global_atomic_or": "global_atomic_or_b32",  # 0x3A
    "global_atomic_xor": "global_atomic_xor_b32",  # 0x3B
    "global_atomic_inc": "global_atomic_inc_u32",  # 0x3C
    "global_atomic_dec": "global_atomic_dec_u32",  # 0x3D
    "global_atomic_fmin": "global_atomic_min_num_f32",  # 0x3F
    "global_atomic_min_f32": "global_atomic_min_num_f32",  # 0x3F
    "global_atomic_fmax": "global_atomic_max_num_f32",  # 0x40
    "global_atomic_max_f32": "global_atomic_max_num_f32",  # 0x40
    "global_load_tr_b128": "global_load_tr16_b128",  # 0x45
    "global_load_tr_b64": "global_load_tr8_b64",  # 0x46
    "global_atomic_swap_x2": "global_atomic_swap_b64",  # 0x50
    "global_atomic_cmpswap_x2": "global_atomic_cmpswap_b64",  # 0x51
    "global_atomic_add_x2": "global_atomic_add_u64",  # 0x52
    "global_atomic_sub_x2": "global_atomic_sub_u64",  # 0x53
    "global_atomic_smin_x2": "global_atomic_min_i64",  # 0x55
    "global_atomic_umin_x2": "global_atomic_min_u64",  # 0x56
    "global_atomic_smax_x2": "global_atomic_max_i64",  # 0x57
    "global_atomic_umax_x2": "global_atomic_max_u64",  # 0x58
    "global_atomic_and_x2": "global_atomic_and_b64",  # 0x59
    "global_atomic_or_x2": "global_atomic_or_b64",  # 0x5A
    "global_atomic_xor_x2": "global_atomic_xor_b64",  # 0x5B
    "global_atomic_inc_x2": "global_atomic_inc_u64",  # 0x5C
    "global_atomic_dec_x2": "global_atomic_dec_u64",  # 0x5D
    "global_atomic_fmin_x2": "global_atomic_min_num_f64",  # 0x5F
    "global_atomic_min_f64": "global_atomic_min_num_f64",  # 0x5F
    "global_atomic_fmax_x2": "global_atomic_max_num_f64",  # 0x60
    "global_atomic_max_f64": "global_atomic_max_num_f64",  # 0x60
}

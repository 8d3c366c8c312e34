"""Buffer instructions."""

from amdgpu_common.profiles import vmem

VBUFFER = (
    (0x00, "buffer_load_format_x", vmem.LOAD_B32),
    (0x01, "buffer_load_format_xy", vmem.LOAD_B64),
    (0x02, "buffer_load_format_xyz", vmem.LOAD_B96),
    (0x03, "buffer_load_format_xyzw", vmem.LOAD_B128),
    (0x04, "buffer_store_format_x", vmem.STORE_B32),
    (0x05, "buffer_store_format_xy", vmem.STORE_B64),
    (0x06, "buffer_store_format_xyz", vmem.STORE_B96),
    (0x07, "buffer_store_format_xyzw", vmem.STORE_B128),
    (0x08, "buffer_load_u8", vmem.LOAD_B32),
    (0x09, "buffer_load_i8", vmem.LOAD_B32),
    (0x0A, "buffer_load_u16", vmem.LOAD_B32),
    (0x0B, "buffer_load_i16", vmem.LOAD_B32),
    (0x0C, "buffer_load_b32", vmem.LOAD_B32),
    (0x0D, "buffer_load_b64", vmem.LOAD_B64),
    (0x0E, "buffer_load_b128", vmem.LOAD_B128),
    (0x0F, "buffer_load_b96", vmem.LOAD_B96),
    (0x18, "buffer_store_b8", vmem.STORE_B32),
    (0x19, "buffer_store_d16_hi_b8", vmem.STORE_B32),
    (0x1A, "buffer_store_b16", vmem.STORE_B32),
    (0x1B, "buffer_store_d16_hi_b16", vmem.STORE_B32),
    (0x1C, "buffer_store_b32", vmem.STORE_B32),
    (0x1D, "buffer_store_b64", vmem.STORE_B64),
    (0x1E, "buffer_store_b128", vmem.STORE_B128),
    (0x1F, "buffer_store_b96", vmem.STORE_B96),
    (0x20, "buffer_load_d16_u8", vmem.LOAD_D16),
    (0x21, "buffer_load_d16_hi_u8", vmem.LOAD_D16),
    (0x22, "buffer_load_d16_i8", vmem.LOAD_D16),
    (0x23, "buffer_load_d16_hi_i8", vmem.LOAD_D16),
    (0x24, "buffer_load_d16_b16", vmem.LOAD_D16),
    (0x25, "buffer_load_d16_hi_b16", vmem.LOAD_D16),
    (0x26, "buffer_load_d16_hi_format_x", vmem.LOAD_D16),
    (0x27, "buffer_store_d16_hi_format_x", vmem.STORE_B32),
    (0x30, "buffer_atomic_swap_b32", vmem.ATOMIC_B32),
    (0x31, "buffer_atomic_cmpswap_b32", vmem.CMPSWAP_B32),
    (0x32, "buffer_atomic_add_u32", vmem.ATOMIC_B32),
    (0x33, "buffer_atomic_sub_u32", vmem.ATOMIC_B32),
    (0x34, "buffer_atomic_sub_clamp_u32", vmem.ATOMIC_B32),
    (0x35, "buffer_atomic_min_i32", vmem.ATOMIC_B32),
    (0x36, "buffer_atomic_min_u32", vmem.ATOMIC_B32),
    (0x37, "buffer_atomic_max_i32", vmem.ATOMIC_B32),
    (0x38, "buffer_atomic_max_u32", vmem.ATOMIC_B32),
    (0x39, "buffer_atomic_and_b32", vmem.ATOMIC_B32),
    (0x3A, "buffer_atomic_or_b32", vmem.ATOMIC_B32),
    (0x3B, "buffer_atomic_xor_b32", vmem.ATOMIC_B32),
    (0x3C, "buffer_atomic_inc_u32", vmem.ATOMIC_B32),
    (0x3D, "buffer_atomic_dec_u32", vmem.ATOMIC_B32),
    (0x3F, "buffer_atomic_min_num_f32", vmem.ATOMIC_F32),
    (0x40, "buffer_atomic_max_num_f32", vmem.ATOMIC_F32),
    (0x47, "buffer_atomic_cond_sub_u32", vmem.ATOMIC_B32),
    (0x4A, "buffer_atomic_pk_add_f16", vmem.ATOMIC_F32),
    (0x4B, "buffer_atomic_pk_add_bf16", vmem.ATOMIC_F32),
    (0x50, "buffer_atomic_swap_b64", vmem.ATOMIC_B64),
    (0x51, "buffer_atomic_cmpswap_b64", vmem.CMPSWAP_B64),
    (0x52, "buffer_atomic_add_u64", vmem.ATOMIC_B64),
    (0x53, "buffer_atomic_sub_u64", vmem.ATOMIC_B64),
    (0x54, "buffer_atomic_add_f32", vmem.ATOMIC_F32),
    (0x55, "buffer_atomic_min_i64", vmem.ATOMIC_B64),
    (0x56, "buffer_atomic_min_u64", vmem.ATOMIC_B64),
    (0x57, "buffer_atomic_max_i64", vmem.ATOMIC_B64),
    (0x58, "buffer_atomic_max_u64", vmem.ATOMIC_B64),
    (0x59, "buffer_atomic_and_b64", vmem.ATOMIC_B64),
    (0x5A, "buffer_atomic_or_b64", vmem.ATOMIC_B64),
    (0x5B, "buffer_atomic_xor_b64", vmem.ATOMIC_B64),
    (0x5C, "buffer_atomic_inc_u64", vmem.ATOMIC_B64),
    (0x5D, "buffer_atomic_dec_u64", vmem.ATOMIC_B64),
    (0x5F, "buffer_atomic_min_num_f64", vmem.ATOMIC_F64),
    (0x60, "buffer_atomic_max_num_f64", vmem.ATOMIC_F64),
    (0x80, "buffer_load_d16_format_x", vmem.LOAD_B32),
    (0x81, "buffer_load_d16_format_xy", vmem.LOAD_B32),
    (0x82, "buffer_load_d16_format_xyz", vmem.LOAD_B64),
    (0x83, "buffer_load_d16_format_xyzw", vmem.LOAD_B64),
    (0x84, "buffer_store_d16_format_x", vmem.STORE_B32),
    (0x85, "buffer_store_d16_format_xy", vmem.STORE_B32),
    (0x86, "buffer_store_d16_format_xyz", vmem.STORE_B64),
    (0x87, "buffer_store_d16_format_xyzw", vmem.STORE_B64),
)

VBUFFER_TYPED = (
    (0x60, "tbuffer_load_format_x", vmem.LOAD_B32),
    (0x61, "tbuffer_load_format_xy", vmem.LOAD_B64),
    (0x62, "tbuffer_load_format_xyz", vmem.LOAD_B96),
    (0x63, "tbuffer_load_format_xyzw", vmem.LOAD_B128),
    (0x64, "tbuffer_store_format_x", vmem.STORE_B32),
    (0x65, "tbuffer_store_format_xy", vmem.STORE_B64),
    (0x66, "tbuffer_store_format_xyz", vmem.STORE_B96),
    (0x67, "tbuffer_store_format_xyzw", vmem.STORE_B128),
    (0x68, "tbuffer_load_d16_format_x", vmem.LOAD_B32),
    (0x69, "tbuffer_load_d16_format_xy", vmem.LOAD_B32),
    (0x6A, "tbuffer_load_d16_format_xyz", vmem.LOAD_B64),
    (0x6B, "tbuffer_load_d16_format_xyzw", vmem.LOAD_B64),
    (0x6C, "tbuffer_store_d16_format_x", vmem.STORE_B32),
    (0x6D, "tbuffer_store_d16_format_xy", vmem.STORE_B32),
    (0x6E, "tbuffer_store_d16_format_xyz", vmem.STORE_B64),
    (0x6F, "tbuffer_store_d16_format_xyzw", vmem.STORE_B64),
)

# The mnemonics of earlier generations.
ALIASES = {
    "buffer_load_ubyte": "buffer_load_u8",  # 0x08
    "buffer_load_sbyte": "buffer_load_i8",  # 0x09
    "buffer_load_ushort": "buffer_load_u16",  # 0x0A
    "buffer_load_sshort": "buffer_load_i16",  # 0x0B
    "buffer_load_dword": "buffer_load_b32",  # 0x0C
    "buffer_load_dwordx2": "buffer_load_b64",  # 0x0D
    "buffer_load_dwordx4": "buffer_load_b128",  # 0x0E
    "buffer_load_dwordx3": "buffer_load_b96",  # 0x0F
    "buffer_store_byte": "buffer_store_b8",  # 0x18
    "buffer_store_byte_d16_hi": "buffer_store_d16_hi_b8",  # 0x19
    "buffer_store_short": "buffer_store_b16",  # 0x1A
    "buffer_store_short_d16_hi": "buffer_store_d16_hi_b16",  # 0x1B
    "buffer_store_dword": "buffer_store_b32",  # 0x1C
    "buffer_store_dwordx2": "buffer_store_b64",  # 0x1D
    "buffer_store_dwordx4": "buffer_store_b128",  # 0x1E
    "buffer_store_dwordx3": "buffer_store_b96",  # 0x1F
    "buffer_load_ubyte_d16": "buffer_load_d16_u8",  # 0x20
    "buffer_load_ubyte_d16_hi": "buffer_load_d16_hi_u8",  # 0x21
    "buffer_load_sbyte_d16": "buffer_load_d16_i8",  # 0x22
    "buffer_load_sbyte_d16_hi": "buffer_load_d16_hi_i8",  # 0x23
    "buffer_load_short_d16": "buffer_load_d16_b16",  # 0x24
    "buffer_load_short_d16_hi": "buffer_load_d16_hi_b16",  # 0x25
    "buffer_load_format_d16_hi_x": "buffer_load_d16_hi_format_x",  # 0x26
    "buffer_store_format_d16_hi_x": "buffer_store_d16_hi_format_x",  # 0x27
    "buffer_atomic_swap": "buffer_atomic_swap_b32",  # 0x30
    "buffer_atomic_cmpswap": "buffer_atomic_cmpswap_b32",  # 0x31
    "buffer_atomic_add": "buffer_atomic_add_u32",  # 0x32
    "buffer_atomic_sub": "buffer_atomic_sub_u32",  # 0x33
    "buffer_atomic_csub": "buffer_atomic_sub_clamp_u32",  # 0x34
    "buffer_atomic_csub_u32": "buffer_atomic_sub_clamp_u32",  # 0x34
    "buffer_atomic_smin": "buffer_atomic_min_i32",  # 0x35
    "buffer_atomic_umin": "buffer_atomic_min_u32",  # 0x36
    "buffer_atomic_smax": "buffer_atomic_max_i32",  # 0x37
    "buffer_atomic_umax": "buffer_atomic_max_u32",  # 0x38
    "buffer_atomic_and": "buffer_atomic_and_b32",  # 0x39
    "buffer_atomic_or": "buffer_atomic_or_b32",  # 0x3A
    "buffer_atomic_xor": "buffer_atomic_xor_b32",  # 0x3B
    "buffer_atomic_inc": "buffer_atomic_inc_u32",  # 0x3C
    "buffer_atomic_dec": "buffer_atomic_dec_u32",  # 0x3D
    "buffer_atomic_fmin": "buffer_atomic_min_num_f32",  # 0x3F
    "buffer_atomic_min_f32": "buffer_atomic_min_num_f32",  # 0x3F
    "buffer_atomic_fmax": "buffer_atomic_max_num_f32",  # 0x40
    "buffer_atomic_max_f32": "buffer_atomic_max_num_f32",  # 0x40
    "buffer_atomic_swap_x2": "buffer_atomic_swap_b64",  # 0x50
    "buffer_atomic_cmpswap_x2": "buffer_atomic_cmpswap_b64",  # 0x51
    "buffer_atomic_add_x2": "buffer_atomic_add_u64",  # 0x52
    "buffer_atomic_sub_x2": "buffer_atomic_sub_u64",  # 0x53
    "buffer_atomic_smin_x2": "buffer_atomic_min_i64",  # 0x55
    "buffer_atomic_umin_x2": "buffer_atomic_min_u64",  # 0x56
    "buffer_atomic_smax_x2": "buffer_atomic_max_i64",  # 0x57
    "buffer_atomic_umax_x2": "buffer_atomic_max_u64",  # 0x58
    "buffer_atomic_and_x2": "buffer_atomic_and_b64",  # 0x59
    "buffer_atomic_or_x2": "buffer_atomic_or_b64",  # 0x5A
    "buffer_atomic_xor_x2": "buffer_atomic_xor_b64",  # 0x5B
    "buffer_atomic_inc_x2": "buffer_atomic_inc_u64",  # 0x5C
    "buffer_atomic_dec_x2": "buffer_atomic_dec_u64",  # 0x5D
    "buffer_atomic_fmin_x2": "buffer_atomic_min_num_f64",  # 0x5F
    "buffer_atomic_min_f64": "buffer_atomic_min_num_f64",  # 0x5F
    "buffer_atomic_fmax_x2": "buffer_atomic_max_num_f64",  # 0x60
    "buffer_atomic_max_f64": "buffer_atomic_max_num_f64",  # 0x60
    "buffer_load_format_d16_x": "buffer_load_d16_format_x",  # 0x80
    "buffer_load_format_d16_xy": "buffer_load_d16_format_xy",  # 0x81
    "buffer_load_format_d16_xyz": "buffer_load_d16_format_xyz",  # 0x82
    "buffer_load_format_d16_xyzw": "buffer_load_d16_format_xyzw",  # 0x83
    "buffer_store_format_d16_x": "buffer_store_d16_format_x",  # 0x84
    "buffer_store_format_d16_xy": "buffer_store_d16_format_xy",  # 0x85
    "buffer_store_format_d16_xyz": "buffer_store_d16_format_xyz",  # 0x86
    "buffer_store_format_d16_xyzw": "buffer_store_d16_format_xyzw",  # 0x87
    "tbuffer_load_format_d16_x": "tbuffer_load_d16_format_x",  # 0x68
    "tbuffer_load_format_d16_xy": "tbuffer_load_d16_format_xy",  # 0x69
    "tbuffer_load_format_d16_xyz": "tbuffer_load_d16_format_xyz",  # 0x6A
    "tbuffer_load_format_d16_xyzw": "tbuffer_load_d16_format_xyzw",  # 0x6B
    "tbuffer_store_format_d16_x": "tbuffer_store_d16_format_x",  # 0x6C
    "tbuffer_store_format_d16_xy": "tbuffer_store_d16_format_xy",  # 0x6D
    "tbuffer_store_format_d16_xyz": "tbuffer_store_d16_format_xyz",  # 0x6E
    "tbuffer_store_format_d16_xyzw": "tbuffer_store_d16_format_xyzw",  # 0x6F
}

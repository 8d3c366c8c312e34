"""Untyped buffer instructions."""

from amdgpu_common.profiles import vmem

from ..processors import GFX10_3

_ATOMIC_B32_NO_DLC = vmem.ATOMIC_B32._replace(missing_flag="dlc")
_ATOMIC_B64_NO_DLC = vmem.ATOMIC_B64._replace(missing_flag="dlc")
_ATOMIC_F32_NO_DLC = vmem.ATOMIC_F32._replace(missing_flag="dlc")
_ATOMIC_F64_NO_DLC = vmem.ATOMIC_F64._replace(missing_flag="dlc")
_CMPSWAP_B32_NO_DLC = vmem.CMPSWAP_B32._replace(missing_flag="dlc")
_CMPSWAP_B64_NO_DLC = vmem.CMPSWAP_B64._replace(missing_flag="dlc")
_CMPSWAP_F32_NO_DLC = vmem.CMPSWAP_F32._replace(missing_flag="dlc")
_CMPSWAP_F64_NO_DLC = vmem.CMPSWAP_F64._replace(missing_flag="dlc")

MUBUF = (
    (0x00, "buffer_load_format_x", vmem.LOAD_B32_OR_LDS),
    (0x01, "buffer_load_format_xy", vmem.LOAD_B64),
    (0x02, "buffer_load_format_xyz", vmem.LOAD_B96),
    (0x03, "buffer_load_format_xyzw", vmem.LOAD_B128),
    (0x04, "buffer_store_format_x", vmem.STORE_B32),
    (0x05, "buffer_store_format_xy", vmem.STORE_B64),
    (0x06, "buffer_store_format_xyz", vmem.STORE_B96),
    (0x07, "buffer_store_format_xyzw", vmem.STORE_B128),
    (0x08, "buffer_load_ubyte", vmem.LOAD_B32_OR_LDS),
    (0x09, "buffer_load_sbyte", vmem.LOAD_B32_OR_LDS),
    (0x0A, "buffer_load_ushort", vmem.LOAD_B32_OR_LDS),
    (0x0B, "buffer_load_sshort", vmem.LOAD_B32_OR_LDS),
    (0x0C, "buffer_load_dword", vmem.LOAD_B32_OR_LDS),
    (0x0D, "buffer_load_dwordx2", vmem.LOAD_B64),
    (0x0E, "buffer_load_dwordx4", vmem.LOAD_B128),
    (0x0F, "buffer_load_dwordx3", vmem.LOAD_B96),
    (0x18, "buffer_store_byte", vmem.STORE_B32),
    (0x19, "buffer_store_byte_d16_hi", vmem.STORE_B32),
    (0x1A, "buffer_store_short", vmem.STORE_B32),
    (0x1B, "buffer_store_short_d16_hi", vmem.STORE_B32),
    (0x1C, "buffer_store_dword", vmem.STORE_B32),
    (0x1D, "buffer_store_dwordx2", vmem.STORE_B64),
    (0x1E, "buffer_store_dwordx4", vmem.STORE_B128),
    (0x1F, "buffer_store_dwordx3", vmem.STORE_B96),
    (0x20, "buffer_load_ubyte_d16", vmem.LOAD_D16),
    (0x21, "buffer_load_ubyte_d16_hi", vmem.LOAD_D16),
    (0x22, "buffer_load_sbyte_d16", vmem.LOAD_D16),
    (0x23, "buffer_load_sbyte_d16_hi", vmem.LOAD_D16),
    (0x24, "buffer_load_short_d16", vmem.LOAD_D16),
    (0x25, "buffer_load_short_d16_hi", vmem.LOAD_D16),
    (0x26, "buffer_load_format_d16_hi_x", vmem.LOAD_D16),
    (0x27, "buffer_store_format_d16_hi_x", vmem.STORE_B32),
    (0x30, "buffer_atomic_swap", _ATOMIC_B32_NO_DLC),
    (0x31, "buffer_atomic_cmpswap", _CMPSWAP_B32_NO_DLC),
    (0x32, "buffer_atomic_add", _ATOMIC_B32_NO_DLC),
    (0x33, "buffer_atomic_sub", _ATOMIC_B32_NO_DLC),
    (0x34, "buffer_atomic_csub", _ATOMIC_B32_NO_DLC, GFX10_3),
    (0x35, "buffer_atomic_smin", _ATOMIC_B32_NO_DLC),
    (0x36, "buffer_atomic_umin", _ATOMIC_B32_NO_DLC),
    (0x37, "buffer_atomic_smax", _ATOMIC_B32_NO_DLC),
    (0x38, "buffer_atomic_umax", _ATOMIC_B32_NO_DLC),
    (0x39, "buffer_atomic_and", _ATOMIC_B32_NO_DLC),
    (0x3A, "buffer_atomic_or", _ATOMIC_B32_NO_DLC),
    (0x3B, "buffer_atomic_xor", _ATOMIC_B32_NO_DLC),
    (0x3C, "buffer_atomic_inc", _ATOMIC_B32_NO_DLC),
    (0x3D, "buffer_atomic_dec", _ATOMIC_B32_NO_DLC),
    (0x3E, "buffer_atomic_fcmpswap", _CMPSWAP_F32_NO_DLC),
    (0x3F, "buffer_atomic_fmin", _ATOMIC_F32_NO_DLC),
    (0x40, "buffer_atomic_fmax", _ATOMIC_F32_NO_DLC),
    (0x50, "buffer_atomic_swap_x2", _ATOMIC_B64_NO_DLC),
    (0x51, "buffer_atomic_cmpswap_x2", _CMPSWAP_B64_NO_DLC),
    (0x52, "buffer_atomic_add_x2", _ATOMIC_B64_NO_DLC),
    (0x53, "buffer_atomic_sub_x2", _ATOMIC_B64_NO_DLC),
    (0x55, "buffer_atomic_smin_x2", _ATOMIC_B64_NO_DLC),
    (0x56, "buffer_atomic_umin_x2", _ATOMIC_B64_NO_DLC),
    (0x57, "buffer_atomic_smax_x2", _ATOMIC_B64_NO_DLC),
    (0x58, "buffer_atomic_umax_x2", _ATOMIC_B64_NO_DLC),
    (0x59, "buffer_atomic_and_x2", _ATOMIC_B64_NO_DLC),
    (0x5A, "buffer_atomic_or_x2", _ATOMIC_B64_NO_DLC),
    (0x5B, "buffer_atomic_xor_x2", _ATOMIC_B64_NO_DLC),
    (0x5C, "buffer_atomic_inc_x2", _ATOMIC_B64_NO_DLC),
    (0x5D, "buffer_atomic_dec_x2", _ATOMIC_B64_NO_DLC),
    (0x5E, "buffer_atomic_fcmpswap_x2", _CMPSWAP_F64_NO_DLC),
    (0x5F, "buffer_atomic_fmin_x2", _ATOMIC_F64_NO_DLC),
    (0x60, "buffer_atomic_fmax_x2", _ATOMIC_F64_NO_DLC),
    (0x80, "buffer_load_format_d16_x", vmem.LOAD_B32),
    (0x81, "buffer_load_format_d16_xy", vmem.LOAD_B32),
    (0x82, "buffer_load_format_d16_xyz", vmem.LOAD_B64),
    (0x83, "buffer_load_format_d16_xyzw", vmem.LOAD_B64),
    (0x84, "buffer_store_format_d16_x", vmem.STORE_B32),
    (0x85, "buffer_store_format_d16_xy", vmem.STORE_B32),
    (0x86, "buffer_store_format_d16_xyz", vmem.STORE_B64),
    (0x87, "buffer_store_format_d16_xyzw", vmem.STORE_B64),
)

MUBUF_CACHE_CONTROL = (
    (0x71, "buffer_gl0_inv", None),
    (0x72, "buffer_gl1_inv", None),
)

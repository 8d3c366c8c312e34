"""Scalar memory instructions."""

from amdgpu_common.profiles import smem

_PC_RELATIVE = 0
_PROBE = smem.PROBE._replace(probe_bits=5)
_BUFFER_PROBE = smem.BUFFER_PROBE._replace(probe_bits=5)

SMEM = (
    (0x00, "s_load_b32", smem.LOAD_B32),
    (0x01, "s_load_b64", smem.LOAD_B64),
    (0x02, "s_load_b128", smem.LOAD_B128),
    (0x03, "s_load_b256", smem.LOAD_B256),
    (0x04, "s_load_b512", smem.LOAD_B512),
    (0x05, "s_load_b96", smem.LOAD_B96),
    (0x08, "s_load_i8", smem.LOAD_B32),
    (0x09, "s_load_u8", smem.LOAD_B32),
    (0x0A, "s_load_i16", smem.LOAD_B32),
    (0x0B, "s_load_u16", smem.LOAD_B32),
    (0x10, "s_buffer_load_b32", smem.BUFFER_LOAD_B32),
    (0x11, "s_buffer_load_b64", smem.BUFFER_LOAD_B64),
    (0x12, "s_buffer_load_b128", smem.BUFFER_LOAD_B128),
    (0x13, "s_buffer_load_b256", smem.BUFFER_LOAD_B256),
    (0x14, "s_buffer_load_b512", smem.BUFFER_LOAD_B512),
    (0x15, "s_buffer_load_b96", smem.BUFFER_LOAD_B96),
    (0x18, "s_buffer_load_i8", smem.BUFFER_LOAD_B32),
    (0x19, "s_buffer_load_u8", smem.BUFFER_LOAD_B32),
    (0x1A, "s_buffer_load_i16", smem.BUFFER_LOAD_B32),
    (0x1B, "s_buffer_load_u16", smem.BUFFER_LOAD_B32),
    (0x21, "s_dcache_inv", smem.NO_OPERANDS),
    (0x22, "s_atc_probe", _PROBE),
    (0x23, "s_atc_probe_buffer", _BUFFER_PROBE),
)

SMEM_PREFETCH = (
    (0x24, "s_prefetch_inst", smem.POINTER_WIDTH),
    (0x25, "s_prefetch_inst_pc_rel", _PC_RELATIVE),
    (0x26, "s_prefetch_data", smem.POINTER_WIDTH),
    (0x27, "s_buffer_prefetch_data", smem.DESCRIPTOR_WIDTH),
    (0x28, "s_prefetch_data_pc_rel", _PC_RELATIVE),
)

ALIASES = {
    "s_load_dword": "s_load_b32",  # 0x00
    "s_load_dwordx2": "s_load_b64",  # 0x01
    "s_load_dwordx4": "s_load_b128",  # 0x02
    "s_load_dwordx8": "s_load_b256",  # 0x03
    "s_load_dwordx16": "s_load_b512",  # 0x04
    "s_buffer_load_dword": "s_buffer_load_b32",  # 0x10
    "s_buffer_load_dwordx2": "s_buffer_load_b64",  # 0x11
    "s_buffer_load_dwordx4": "s_buffer_load_b128",  # 0x12
    "s_buffer_load_dwordx8": "s_buffer_load_b256",  # 0x13
    "s_buffer_load_dwordx16": "s_buffer_load_b512",  # 0x14
}

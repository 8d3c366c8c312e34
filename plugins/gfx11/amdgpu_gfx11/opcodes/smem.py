"""Scalar memory instructions."""

from amdgpu_common.profiles import smem

SMEM = (
    (0x00, "s_load_b32", smem.LOAD_B32),
    (0x01, "s_load_b64", smem.LOAD_B64),
    (0x02, "s_load_b128", smem.LOAD_B128),
    (0x03, "s_load_b256", smem.LOAD_B256),
    (0x04, "s_load_b512", smem.LOAD_B512),
    (0x08, "s_buffer_load_b32", smem.BUFFER_LOAD_B32),
    (0x09, "s_buffer_load_b64", smem.BUFFER_LOAD_B64),
    (0x0A, "s_buffer_load_b128", smem.BUFFER_LOAD_B128),
    (0x0B, "s_buffer_load_b256", smem.BUFFER_LOAD_B256),
    (0x0C, "s_buffer_load_b512", smem.BUFFER_LOAD_B512),
    (0x20, "s_gl1_inv", smem.NO_OPERANDS),
    (0x21, "s_dcache_inv", smem.NO_OPERANDS),
    (0x22, "s_atc_probe", smem.PROBE),
    (0x23, "s_atc_probe_buffer", smem.BUFFER_PROBE),
)

ALIASES = {
    "s_load_dword": "s_load_b32",  # 0x00
    "s_load_dwordx2": "s_load_b64",  # 0x01
    "s_load_dwordx4": "s_load_b128",  # 0x02
    "s_load_dwordx8": "s_load_b256",  # 0x03
    "s_load_dwordx16": "s_load_b512",  # 0x04
    "s_buffer_load_dword": "s_buffer_load_b32",  # 0x08
    "s_buffer_load_dwordx2": "s_buffer_load_b64",  # 0x09
    "s_buffer_load_dwordx4": "s_buffer_load_b128",  # 0x0A
    "s_buffer_load_dwordx8": "s_buffer_load_b256",  # 0x0B
    "s_buffer_load_dwordx16": "s_buffer_load_b512",  # 0x0C
}

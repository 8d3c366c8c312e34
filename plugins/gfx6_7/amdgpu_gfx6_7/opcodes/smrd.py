"""Scalar memory instructions."""

from amdgpu_common.profiles import smem

from ..processors import GFX7

SMRD = (
    (0x00, "s_load_dword", smem.LOAD_B32),
    (0x01, "s_load_dwordx2", smem.LOAD_B64),
    (0x02, "s_load_dwordx4", smem.LOAD_B128),
    (0x03, "s_load_dwordx8", smem.LOAD_B256),
    (0x04, "s_load_dwordx16", smem.LOAD_B512),
    (0x08, "s_buffer_load_dword", smem.BUFFER_LOAD_B32),
    (0x09, "s_buffer_load_dwordx2", smem.BUFFER_LOAD_B64),
    (0x0A, "s_buffer_load_dwordx4", smem.BUFFER_LOAD_B128),
    (0x0B, "s_buffer_load_dwordx8", smem.BUFFER_LOAD_B256),
    (0x0C, "s_buffer_load_dwordx16", smem.BUFFER_LOAD_B512),
    (0x1D, "s_dcache_inv_vol", smem.NO_OPERANDS, GFX7),
    (0x1E, "s_memtime", smem.DESTINATION_B64),
    (0x1F, "s_dcache_inv", smem.NO_OPERANDS),
)

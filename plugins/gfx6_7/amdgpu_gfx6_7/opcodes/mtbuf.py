"""Typed buffer instructions."""

from amdgpu_common.profiles import vmem

MTBUF = (
    (0x00, "tbuffer_load_format_x", vmem.LOAD_B32),
    (0x01, "tbuffer_load_format_xy", vmem.LOAD_B64),
    (0x02, "tbuffer_load_format_xyz", vmem.LOAD_B96),
    (0x03, "tbuffer_load_format_xyzw", vmem.LOAD_B128),
    (0x04, "tbuffer_store_format_x", vmem.STORE_B32),
    (0x05, "tbuffer_store_format_xy", vmem.STORE_B64),
    (0x06, "tbuffer_store_format_xyz", vmem.STORE_B96),
    (0x07, "tbuffer_store_format_xyzw", vmem.STORE_B128),
)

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
    (0x08, "tbuffer_load_d16_format_x", vmem.LOAD_B32),
    (0x09, "tbuffer_load_d16_format_xy", vmem.LOAD_B32),
    (0x0A, "tbuffer_load_d16_format_xyz", vmem.LOAD_B64),
    (0x0B, "tbuffer_load_d16_format_xyzw", vmem.LOAD_B64),
    (0x0C, "tbuffer_store_d16_format_x", vmem.STORE_B32),
    (0x0D, "tbuffer_store_d16_format_xy", vmem.STORE_B32),
    (0x0E, "tbuffer_store_d16_format_xyz", vmem.STORE_B64),
    (0x0F, "tbuffer_store_d16_format_xyzw", vmem.STORE_B64),
)

ALIASES = {
    "tbuffer_load_format_d16_x": "tbuffer_load_d16_format_x",  # 0x08
    "tbuffer_load_format_d16_xy": "tbuffer_load_d16_format_xy",  # 0x09
    "tbuffer_load_format_d16_xyz": "tbuffer_load_d16_format_xyz",  # 0x0A
    "tbuffer_load_format_d16_xyzw": "tbuffer_load_d16_format_xyzw",  # 0x0B
    "tbuffer_store_format_d16_x": "tbuffer_store_d16_format_x",  # 0x0C
    "tbuffer_store_format_d16_xy": "tbuffer_store_d16_format_xy",  # 0x0D
    "tbuffer_store_format_d16_xyz": "tbuffer_store_d16_format_xyz",  # 0x0E
    "tbuffer_store_format_d16_xyzw": "tbuffer_store_d16_format_xyzw",  # 0x0F
}

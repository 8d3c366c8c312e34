"""Parameter interpolation instructions."""

from amdgpu_common.profiles import interpolation

VINTRP = (
    (0x00, "v_interp_p1_f32", interpolation.P1_F32),
    (0x01, "v_interp_p2_f32", interpolation.P2_F32),
    (0x02, "v_interp_mov_f32", interpolation.MOV_F32),
)

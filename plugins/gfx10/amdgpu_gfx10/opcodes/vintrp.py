"""Parameter interpolation instructions."""

from amdgpu_common.profiles import interpolation

VINTRP = (
    (0x00, "v_interp_p1_f32", interpolation.P1_F32),
    (0x01, "v_interp_p2_f32", interpolation.P2_F32),
    (0x02, "v_interp_mov_f32", interpolation.MOV_F32),
)

# These have only a VOP3 encoding.
VOP3_INTERPOLATION = (
    (0x342, "v_interp_p1ll_f16", interpolation.P1LL_F16),
    (0x343, "v_interp_p1lv_f16", interpolation.P1LV_F16),
    (0x35A, "v_interp_p2_f16", interpolation.P2_F16),
)

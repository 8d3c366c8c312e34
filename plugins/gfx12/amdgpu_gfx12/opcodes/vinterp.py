"""Parameter interpolation instructions, which the compute-only gfx125x lacks."""

from amdgpu_common.profiles import interpolation

from ..processors import RDNA4

VINTERP = (
    (0x00, "v_interp_p10_f32", interpolation.VINTERP_F32, RDNA4),
    (0x01, "v_interp_p2_f32", interpolation.VINTERP_F32, RDNA4),
    (0x02, "v_interp_p10_f16_f32", interpolation.VINTERP_P10_F16, RDNA4),
    (0x03, "v_interp_p2_f16_f32", interpolation.VINTERP_P2_F16, RDNA4),
    (0x04, "v_interp_p10_rtz_f16_f32", interpolation.VINTERP_P10_F16, RDNA4),
    (0x05, "v_interp_p2_rtz_f16_f32", interpolation.VINTERP_P2_F16, RDNA4),
)

VINTERP_ALIASES = {
    "v_interp_p2_new_f32": "v_interp_p2_f32",  # 0x01
}

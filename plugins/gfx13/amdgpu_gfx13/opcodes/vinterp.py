"""Parameter interpolation instructions."""

from amdgpu_common.profiles import interpolation

VINTERP = (
    (0x00, "v_interp_p10_f32", interpolation.VINTERP_F32),
    (0x01, "v_interp_p2_f32", interpolation.VINTERP_F32),
    (0x02, "v_interp_p10_f16_f32", interpolation.VINTERP_P10_F16),
    (0x03, "v_interp_p2_f16_f32", interpolation.VINTERP_P2_F16),
    (0x04, "v_interp_p10_rtz_f16_f32", interpolation.VINTERP_P10_F16),
    (0x05, "v_interp_p2_rtz_f16_f32", interpolation.VINTERP_P2_F16),
)

# The mnemonics of earlier generations.
ALIASES = {
    "v_interp_p2_new_f32": "v_interp_p2_f32",  # 0x01
}

"""Parameter interpolation instructions, which gfx90a and its successors lack."""

from amdgpu_common.profiles import interpolation

from ..processors import GFX8_ONLY, GFX9_GRAPHICS, GRAPHICS

_P2_F16_OPSEL = interpolation.P2_F16._replace(has_op_sel=True)

VINTRP = (
    (0x00, "v_interp_p1_f32", interpolation.P1_F32, GRAPHICS),
    (0x01, "v_interp_p2_f32", interpolation.P2_F32, GRAPHICS),
    (0x02, "v_interp_mov_f32", interpolation.MOV_F32, GRAPHICS),
)

# These have only a VOP3 encoding.
VOP3_INTERPOLATION = (
    (0x274, "v_interp_p1ll_f16", interpolation.P1LL_F16, GRAPHICS),
    (0x275, "v_interp_p1lv_f16", interpolation.P1LV_F16, GRAPHICS),
    (0x276, "v_interp_p2_f16", interpolation.P2_F16, GFX8_ONLY),
    (0x276, "v_interp_p2_legacy_f16", interpolation.P2_F16, GFX9_GRAPHICS),
    (0x277, "v_interp_p2_f16", _P2_F16_OPSEL, GFX9_GRAPHICS),
)

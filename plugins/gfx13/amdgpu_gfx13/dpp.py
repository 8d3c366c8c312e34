"""The DPP controls and features of gfx13."""

from amdgpu_common.operands.dpp import QUAD_PERM_CODES, DppControlRow, DppFeatures

_CONTROLS: tuple[DppControlRow, ...] = (
    (0x000, "quad_perm", QUAD_PERM_CODES),
    (0x101, "row_shl", range(1, 16)),
    (0x111, "row_shr", range(1, 16)),
    (0x121, "row_ror", range(1, 16)),
    (0x140, "row_mirror", ()),
    (0x141, "row_half_mirror", ()),
    (0x150, "row_share", range(16)),
    (0x160, "row_xmask", range(16)),
)

GFX13_DPP = DppFeatures(_CONTROLS, has_scalar_src1=True)

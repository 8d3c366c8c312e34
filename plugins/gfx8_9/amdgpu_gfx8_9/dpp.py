"""The DPP controls of gfx8 and gfx9, and their support for 64-bit operands."""

from amdgpu_common.operands.dpp import QUAD_PERM_CODES, DppControl, DppControlRow, DppFeatures
from amdgpu_common.registers import VectorRegisters
from amdgpu_core.plugin import Caution, Form, Shape

_CONTROLS: tuple[DppControlRow, ...] = (
    (0x000, "quad_perm", QUAD_PERM_CODES),
    (0x101, "row_shl", range(1, 16)),
    (0x111, "row_shr", range(1, 16)),
    (0x121, "row_ror", range(1, 16)),
    (0x140, "row_mirror", ()),
    (0x141, "row_half_mirror", ()),
    (0x130, "wave_shl", (1,)),
    (0x134, "wave_rol", (1,)),
    (0x138, "wave_shr", (1,)),
    (0x13C, "wave_ror", (1,)),
    (0x142, "row_bcast", (15, 31)),
)

GFX8_DPP = DppFeatures(_CONTROLS, has_fetch_inactive=False, accepts_64_bit_destination=True)
GFX90A_DPP = DppFeatures(
    (*_CONTROLS, (0x150, "row_newbcast", range(16))), has_fetch_inactive=False, control_for_64_bits="row_newbcast"
)

_UNSUPPORTED_64_BITS = Caution(
    "dpp-64-bit",
    "this processor does not support DPP on an instruction with a 64-bit operand",
    "apply DPP to a v_mov_b32 of the source first",
    decimal_only=False,
)


def warn_about_64_bit_destination(form: Form) -> Shape | None:
    """LLVM accepts DPP on conversions to f64 before gfx90a, although the ISA manuals exclude them."""
    if form.format.name != "VOP1_DPP":
        return None
    destination = form.operand("vdst")
    if not isinstance(destination, VectorRegisters) or destination.width == 1:
        return None
    control = DppControl(form.format.dpp_ctrl, _CONTROLS, caution=_UNSUPPORTED_64_BITS)
    modifiers = [control if modifier.name == control.name else modifier for modifier in form.shape.modifiers]
    return form.shape._replace(modifiers=modifiers)

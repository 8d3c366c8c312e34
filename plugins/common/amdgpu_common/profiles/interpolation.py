"""The profiles of the interpolation encodings: VINTRP up to gfx10, and LDSDIR with VINTERP from gfx11."""

from amdgpu_core.plugin import Access, Record


class VintrpProfile(Record):
    dst_access: Access = Access.WRITE
    is_move: bool = False
    """Whether it takes a parameter slot instead of a coordinate."""
    has_16_bit_attribute: bool = False
    """Whether the `high` modifier selects a half of the attribute."""
    has_src2: bool = False
    has_omod: bool = True
    has_op_sel: bool = False


P1_F32 = VintrpProfile()
P2_F32 = VintrpProfile(Access.UPDATE)
MOV_F32 = VintrpProfile(is_move=True)
P1LL_F16 = VintrpProfile(has_16_bit_attribute=True)
P1LV_F16 = VintrpProfile(has_16_bit_attribute=True, has_src2=True)
P2_F16 = VintrpProfile(Access.UPDATE, has_16_bit_attribute=True, has_src2=True, has_omod=False)


class LdsdirProfile(Record):
    has_attribute: bool


PARAMETER_LOAD = LdsdirProfile(has_attribute=True)
DIRECT_LOAD = LdsdirProfile(has_attribute=False)


class VinterpProfile(Record):
    half_operands: tuple[str, ...] = ()
    """The names of the 16-bit operands."""


VINTERP_F32 = VinterpProfile()
VINTERP_P10_F16 = VinterpProfile(("src0", "src2"))
VINTERP_P2_F16 = VinterpProfile(("vdst", "src0"))

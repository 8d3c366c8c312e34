"""Loads of interpolation parameters from LDS, which the compute-only gfx125x lacks."""

from amdgpu_common.profiles import interpolation

from ..processors import RDNA4

VDSDIR = (
    (0x00, "ds_param_load", interpolation.PARAMETER_LOAD, RDNA4),
    (0x01, "ds_direct_load", interpolation.DIRECT_LOAD, RDNA4),
)

# The mnemonics of gfx11.
VDSDIR_ALIASES = {
    "lds_param_load": "ds_param_load",  # 0x00
    "lds_direct_load": "ds_direct_load",  # 0x01
}

"""Loads of interpolation parameters from LDS."""

from amdgpu_common.profiles import interpolation

VDSDIR = (
    (0x00, "ds_param_load", interpolation.PARAMETER_LOAD),
    (0x01, "ds_direct_load", interpolation.DIRECT_LOAD),
)

# The mnemonics of earlier generations.
ALIASES = {
    "lds_param_load": "ds_param_load",  # 0x00
    "lds_direct_load": "ds_direct_load",  # 0x01
}

"""Loads of interpolation parameters from LDS."""

from amdgpu_common.profiles import interpolation

LDSDIR = (
    (0x00, "lds_param_load", interpolation.PARAMETER_LOAD),
    (0x01, "lds_direct_load", interpolation.DIRECT_LOAD),
)

"""The hardware registers of s_getreg and s_setreg."""

from amdgpu_common.profiles.salu import create_hwreg_profiles
from amdgpu_core.plugin import Target

from .processors import GFX10_3

_NAMES = {
    "HW_REG_MODE": 1,
    "HW_REG_STATUS": 2,
    "HW_REG_TRAPSTS": 3,
    "HW_REG_GPR_ALLOC": 5,
    "HW_REG_LDS_ALLOC": 6,
    "HW_REG_IB_STS": 7,
    "HW_REG_SH_MEM_BASES": 15,
    "HW_REG_TBA_LO": 16,
    "HW_REG_TBA_HI": 17,
    "HW_REG_TMA_LO": 18,
    "HW_REG_TMA_HI": 19,
    "HW_REG_FLAT_SCR_LO": 20,
    "HW_REG_FLAT_SCR_HI": 21,
    "HW_REG_HW_ID1": 23,
    "HW_REG_HW_ID": 23,
    "HW_REG_HW_ID2": 24,
    "HW_REG_POPS_PACKER": 25,
}
"""The first name of an ID is the one printed."""
_RDNA1_NAMES = {"HW_REG_XNACK_MASK": 22}
_RDNA2_NAMES = {"HW_REG_SHADER_CYCLES": 29}


def _get_names(target: Target) -> dict[str, int]:
    return _NAMES | (_RDNA2_NAMES if target.has(GFX10_3) else _RDNA1_NAMES)


GETREG, SETREG, SETREG_IMM32 = create_hwreg_profiles(_get_names)

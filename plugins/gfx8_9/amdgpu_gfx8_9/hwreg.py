"""The hardware registers of s_getreg and s_setreg."""

from amdgpu_common.profiles.salu import create_hwreg_profiles
from amdgpu_core.plugin import Target

from .processors import GFX9, GFX940

_NAMES = {
    "HW_REG_MODE": 1,
    "HW_REG_STATUS": 2,
    "HW_REG_TRAPSTS": 3,
    "HW_REG_HW_ID": 4,
    "HW_REG_GPR_ALLOC": 5,
    "HW_REG_LDS_ALLOC": 6,
    "HW_REG_IB_STS": 7,
}
_GFX9_NAMES = {
    "HW_REG_SH_MEM_BASES": 15,
    "HW_REG_TBA_LO": 16,
    "HW_REG_TBA_HI": 17,
    "HW_REG_TMA_LO": 18,
    "HW_REG_TMA_HI": 19,
}
_GFX940_NAMES = {
    "HW_REG_XCC_ID": 20,
    "HW_REG_SQ_PERF_SNAPSHOT_DATA": 21,
    "HW_REG_SQ_PERF_SNAPSHOT_DATA1": 22,
    "HW_REG_SQ_PERF_SNAPSHOT_PC_LO": 23,
    "HW_REG_SQ_PERF_SNAPSHOT_PC_HI": 24,
}


def _get_names(target: Target) -> dict[str, int]:
    return _NAMES | (_GFX9_NAMES if target.has(GFX9) else {}) | (_GFX940_NAMES if target.has(GFX940) else {})


GETREG, SETREG, SETREG_IMM32 = create_hwreg_profiles(_get_names)

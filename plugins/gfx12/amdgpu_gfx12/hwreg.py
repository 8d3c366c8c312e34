"""The hardware registers of s_getreg and s_setreg."""

from amdgpu_common.profiles.salu import create_hwreg_profiles
from amdgpu_core.plugin import Target

from .processors import GFX1250

_NAMES = {
    "HW_REG_WAVE_MODE": 1,
    "HW_REG_MODE": 1,
    "HW_REG_WAVE_STATUS": 2,
    "HW_REG_STATUS": 2,
    "HW_REG_WAVE_STATE_PRIV": 4,
    "HW_REG_STATE_PRIV": 4,
    "HW_REG_WAVE_GPR_ALLOC": 5,
    "HW_REG_GPR_ALLOC": 5,
    "HW_REG_WAVE_LDS_ALLOC": 6,
    "HW_REG_LDS_ALLOC": 6,
    "HW_REG_IB_STS": 7,
    "HW_REG_PERF_SNAPSHOT_DATA": 10,
    "HW_REG_PERF_SNAPSHOT_PC_LO": 11,
    "HW_REG_PERF_SNAPSHOT_PC_HI": 12,
    "HW_REG_PERF_SNAPSHOT_DATA1": 15,
    "HW_REG_PERF_SNAPSHOT_DATA2": 16,
    "HW_REG_WAVE_EXCP_FLAG_PRIV": 17,
    "HW_REG_EXCP_FLAG_PRIV": 17,
    "HW_REG_WAVE_EXCP_FLAG_USER": 18,
    "HW_REG_EXCP_FLAG_USER": 18,
    "HW_REG_WAVE_TRAP_CTRL": 19,
    "HW_REG_TRAP_CTRL": 19,
    "HW_REG_WAVE_SCRATCH_BASE_LO": 20,
    "HW_REG_SCRATCH_BASE_LO": 20,
    "HW_REG_WAVE_SCRATCH_BASE_HI": 21,
    "HW_REG_SCRATCH_BASE_HI": 21,
    "HW_REG_WAVE_HW_ID1": 23,
    "HW_REG_HW_ID1": 23,
    "HW_REG_WAVE_HW_ID2": 24,
    "HW_REG_HW_ID2": 24,
    "HW_REG_WAVE_SCHED_MODE": 26,
    "HW_REG_SHADER_CYCLES_LO": 29,
    "HW_REG_SHADER_CYCLES_HI": 30,
    "HW_REG_WAVE_DVGPR_ALLOC_LO": 31,
    "HW_REG_DVGPR_ALLOC_LO": 31,
    "HW_REG_WAVE_DVGPR_ALLOC_HI": 32,
    "HW_REG_DVGPR_ALLOC_HI": 32,
}
"""The first name of an ID is the one printed."""
_GFX1250_NAMES = {
    "HW_REG_IB_STS2": 28,
    "HW_REG_XNACK_STATE_PRIV": 33,
    "HW_REG_XNACK_MASK": 34,
}


def _get_names(target: Target) -> dict[str, int]:
    return _NAMES | _GFX1250_NAMES if target.has(GFX1250) else _NAMES


GETREG, SETREG, SETREG_IMM32 = create_hwreg_profiles(_get_names)

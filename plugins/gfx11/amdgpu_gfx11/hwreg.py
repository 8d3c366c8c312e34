"""The hardware registers of s_getreg and s_setreg."""

from amdgpu_common.profiles.salu import create_hwreg_profiles

_NAMES = {
    "HW_REG_MODE": 1,
    "HW_REG_STATUS": 2,
    "HW_REG_TRAPSTS": 3,
    "HW_REG_GPR_ALLOC": 5,
    "HW_REG_LDS_ALLOC": 6,
    "HW_REG_IB_STS": 7,
    "HW_REG_SH_MEM_BASES": 15,
    "HW_REG_PERF_SNAPSHOT_PC_LO": 18,
    "HW_REG_PERF_SNAPSHOT_PC_HI": 19,
    "HW_REG_FLAT_SCR_LO": 20,
    "HW_REG_FLAT_SCR_HI": 21,
    "HW_REG_HW_ID1": 23,
    "HW_REG_HW_ID2": 24,
    "HW_REG_PERF_SNAPSHOT_DATA": 27,
    "HW_REG_SHADER_CYCLES": 29,
}

GETREG, SETREG, SETREG_IMM32 = create_hwreg_profiles(lambda _: _NAMES)

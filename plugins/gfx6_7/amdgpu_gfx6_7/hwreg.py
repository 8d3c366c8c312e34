"""The hardware registers of s_getreg and s_setreg."""

from amdgpu_common.profiles.salu import create_hwreg_profiles

_NAMES = {
    "HW_REG_MODE": 1,
    "HW_REG_STATUS": 2,
    "HW_REG_TRAPSTS": 3,
    "HW_REG_HW_ID": 4,
    "HW_REG_GPR_ALLOC": 5,
    "HW_REG_LDS_ALLOC": 6,
    "HW_REG_IB_STS": 7,
}

GETREG, SETREG, SETREG_IMM32 = create_hwreg_profiles(lambda _: _NAMES)

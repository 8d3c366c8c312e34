"""The operand of s_delay_alu: the dependencies of up to two following instructions."""

from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Choice, NamedFields, bits

DEPENDENCIES = {
    "NO_DEP": 0,
    "VALU_DEP_1": 1,
    "VALU_DEP_2": 2,
    "VALU_DEP_3": 3,
    "VALU_DEP_4": 4,
    "TRANS32_DEP_1": 5,
    "TRANS32_DEP_2": 6,
    "TRANS32_DEP_3": 7,
    "FMA_ACCUM_CYCLE_1": 8,
    "SALU_CYCLE_1": 9,
    "SALU_CYCLE_2": 10,
    "SALU_CYCLE_3": 11,
}
SKIPS = {"SAME": 0, "NEXT": 1, "SKIP_1": 2, "SKIP_2": 3, "SKIP_3": 4, "SKIP_4": 5}

DELAY_ALU = SaluProfile(
    lambda *_: NamedFields(
        "delay",
        SIMM16,
        Choice("instid0", bits(3, 0), DEPENDENCIES),
        Choice("instskip", bits(6, 4), SKIPS),
        Choice("instid1", bits(10, 7), DEPENDENCIES),
        barred=True,
    )
)

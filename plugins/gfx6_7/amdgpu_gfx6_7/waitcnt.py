"""The wait counters, and their fields in the instructions that wait."""

from amdgpu_common.operands.waitcnt import WaitcntFields
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import bits

WAITCNT = SaluProfile(lambda *_: WaitcntFields(vmcnt=bits(3, 0), expcnt=bits(6, 4), lgkmcnt=bits(11, 8)))
